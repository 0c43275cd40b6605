"""The table `evaluation`: a model beside its baselines, on cases that neither training nor tuning saw."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from motifmill.kernels.jit import Array
from motifmill.learning.labels import UNKNOWN, Labels, hidden, known
from motifmill.learning.metrics import METRICS
from motifmill.learning.models import Settings
from motifmill.learning.splits import folds

# Learns from the labels that are not UNKNOWN, tuning among those alone, and gives [row asked, class] probabilities.
Classifier = Callable[[Array, Array], Array]

_RESAMPLES, _FEWEST_RESAMPLES, _MOST_RESAMPLED = 200, 40, 5000
_FEW = 1500  # labels: up to here every one is held out in turn
_SCHEMA = {"model": pl.String, "metric": pl.String, "value": pl.Float64, "sd": pl.Float64}


def evaluation(truth: Array, outputs: Mapping[str, Array], metrics: Sequence[str], settings: Settings) -> pl.DataFrame:
    """`outputs` are the models', by name, with a row for each case. `sd` is a standard error, by the bootstrap."""
    rows, drawn = [], min(len(truth), _MOST_RESAMPLED)
    samples = settings.random(1).integers(len(truth), size=(_RESAMPLES, drawn))
    for model, output in outputs.items():
        for name in metrics:
            # The AUC of many classes sorts the cases once for each.
            some = samples[: max(_FEWEST_RESAMPLES, 2 * _RESAMPLES // output[0].size)] if name == "auc" else samples
            spread = pl.Series([METRICS[name](truth[each], output[each]) for each in some]).fill_nan(None).std()
            sd = None if spread is None else spread * (drawn / len(truth)) ** 0.5
            rows.append((model, name, METRICS[name](truth, output), sd))
    return pl.DataFrame(rows, _SCHEMA, orient="row").fill_nan(None)


class Classified(NamedTuple):
    probabilities: Array  # [thing, class], by the final model
    tables: dict[str, pl.DataFrame]  # `predictions`, `evaluation` and `held_out`
    protocol: str  # completes "Judged on ..."


def classify(
    ids: pl.Series, labels: Labels, classifiers: Mapping[str, Classifier], costly: bool, settings: Settings
) -> Classified:
    """Judges the classifiers, and lets the first predict all that is unknown."""
    numbers, everything, rows = labels.numbers, np.arange(len(ids)), known(labels.numbers)
    once, count = costly and len(rows) > _FEW, 10 if costly and len(rows) > _FEW else 5
    parts = [rows[each] for each in folds(numbers[rows], count, settings.random(0))]
    parts = parts[:1] if costly or len(rows) > _FEW else parts
    (name, model), held = next(iter(classifiers.items())), np.concatenate(parts)
    # A slow model has so many labels here that it is not trained again for the tenth that it missed.
    final = model(hidden(numbers, held) if once else numbers, everything)
    outputs = {
        each: final[held] if once and each == name else np.vstack([fit(hidden(numbers, part), part) for part in parts])
        for each, fit in classifiers.items()
    }
    unknown = np.flatnonzero(numbers == UNKNOWN)
    held_out = _predictions(ids.gather(held), labels, outputs[name]).rename({"label": "predicted"})
    tables = {
        "predictions": _predictions(ids.gather(unknown), labels, final[unknown]),
        "evaluation": evaluation(numbers[held], outputs, ["accuracy", "macro_f1", "auc"], settings),
        "held_out": held_out.insert_column(1, labels.classes.gather(numbers[held]))[np.argsort(held)],
    }
    how = f"all {len(rows):,} labels, by {len(parts)}-fold cross-validation"
    return Classified(final, tables, how if parts[1:] else f"{len(held):,} of the {len(rows):,} labels, held out")


def _predictions(ids: pl.Series, labels: Labels, probabilities: Array) -> pl.DataFrame:
    best = pl.Series("probability", probabilities.max(1), pl.Float64)
    return pl.DataFrame([ids, labels.classes.gather(probabilities.argmax(1)), best])
