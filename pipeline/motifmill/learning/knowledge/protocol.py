"""Judges a model in both cases, on links and on nodes that it never saw."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from motifmill.kernels.jit import Array
from motifmill.learning.knowledge.cases import KNOWN, NEW, ByCase, Learners, as_new, node_folds
from motifmill.learning.links.examples import Examples, held_out
from motifmill.learning.links.protocol import Judged, Learner, likeliest, with_precision
from motifmill.learning.links.view import Scorer, View
from motifmill.learning.metrics import auc, average_precision
from motifmill.learning.models import Settings
from motifmill.notices import counted

_MOST_HELD, _RESAMPLES = 10_000, 100
_SCHEMA = {"model": pl.String, "metric": pl.String, "value": pl.Float64, "sd": pl.Float64}


def judged(
    view: View, name: str, learners: Learners, baseline: Mapping[str, Learner], settings: Settings, top: int | None
) -> Judged:
    """The `baseline` is for known nodes. With `top`, they are also judged by the `precision` of the likeliest links."""
    random = settings.random(0)
    known, nodes = held_out(view, random), node_folds(view, random)[0]
    new = as_new(view, nodes, _MOST_HELD, 1, random)
    # A node whose only edges are held out is new as well, so that model may see neither part.
    gone = np.unique(np.vstack([known.view.hidden, new.view.hidden]), axis=0)
    model = ByCase(learners.known(known.view), learners.new(view.without(gone)))
    scorers = {name: model} | {each: learn(known.view) for each, learn in baseline.items()}
    # A new node's pairs stand or fall together, so its standard errors resample the nodes.
    groups = np.where(np.isin(new.pairs[:, 0], nodes), new.pairs[:, 0], new.pairs[:, 1])
    tables = {
        KNOWN: _evaluation(known, np.arange(len(known.truth)), scorers, random),
        NEW: _evaluation(new, groups, {name: model, "degrees": _by_degrees}, random),
    }
    held = int(known.truth.sum())
    protocol = (
        f"{counted(held, 'hidden edge')} between known nodes and {counted(int(new.truth.sum()), 'edge')} of "
        f"{counted(len(nodes), 'node')} made new, with random non-edges"
    )
    if top := min(top or 0, held):
        hits = {each: view.linked(likeliest(scorer, known.view, top, None)[0]) for each, scorer in scorers.items()}
        listed = with_precision(pl.DataFrame(schema=_SCHEMA), hits)
        tables[KNOWN] = pl.concat(
            [tables[KNOWN], listed.with_columns(prevalence=held / known.view.open_pairs)], how="diagonal"
        )
        protocol += f", and by the hidden edges among the likeliest {counted(top, 'link')}"
    found = {"evaluation": _by_case(tables)}
    if hasattr(model.known, "importance") and hasattr(model.new, "importance"):
        shares = {KNOWN: model.known.importance(known, random), NEW: model.new.importance(new, random)}
        found["features"] = _by_case(shares)
    return Judged(model, found, protocol)


def _by_case(tables: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(table.with_columns(case=pl.lit(case)) for case, table in tables.items())


def _by_degrees(view: View, pairs: Array) -> Array:
    """All that the links alone say of a new node's pair."""
    return view.degrees[pairs].sum(1).astype(float)


def f1(truth: Array, predicted: Array) -> float:
    return float(2 * (truth & predicted).sum() / max(truth.sum() + predicted.sum(), 1))


def best_threshold(truth: Array, scores: Array) -> float:
    """The least score to call a link, for the highest F1."""
    values, place = np.unique(-scores, return_inverse=True)
    hits, called = np.cumsum(np.bincount(place, truth)), np.cumsum(np.bincount(place))
    return float(-values[np.argmax(hits / (called + truth.sum()))]) if len(scores) else np.inf


def _evaluation(
    test: Examples, groups: Array, scorers: Mapping[str, Scorer], random: np.random.Generator
) -> pl.DataFrame:
    """For F1, each half of the groups is cut at the threshold that suits the other half. `threshold` suits both."""
    groups, truth, rows = np.unique(groups, return_inverse=True)[1], test.truth, []
    count, every = groups.max() + 1, np.arange(len(groups))
    half = (random.permutation(count) % 2 == 0)[groups]
    times = random.multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    for name, scorer in scorers.items():
        scores = scorer(test.view, test.pairs)
        called = scores >= np.where(half, *(best_threshold(truth[part], scores[part]) for part in (~half, half)))
        for metric, said in ((average_precision, scores), (f1, called), (auc, scores)):
            again = [metric(truth[drawn], said[drawn]) for drawn in (np.repeat(every, each[groups]) for each in times)]
            threshold = best_threshold(truth, scores) if metric is f1 else None
            rows.append((name, metric.__name__, metric(truth, said), pl.Series(again).fill_nan(None).std(), threshold))
    return (
        pl.DataFrame(rows, _SCHEMA | {"threshold": pl.Float64}, orient="row")
        .fill_nan(None)
        .with_columns(prevalence=truth.mean())
    )
