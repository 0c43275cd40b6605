"""Which motifs drive each label: the few whose counts best account for a model's score, chosen one after another.

Each is chosen for what it adds to those before, so that the list is not one motif in many disguises.
"""

import numpy as np
import polars as pl
from scipy import sparse

from motifmill.kernels.jit import Array
from motifmill.learning.fingerprints import Fingerprints
from motifmill.learning.labels import Labels, known

_MOST, _MOST_NETWORKS, _LEAST_GAIN = 12, 20_000, 0.005


def drivers(found: Fingerprints, labels: Labels, probabilities: Array, random: np.random.Generator) -> pl.DataFrame:
    """`explained` is the share of the variance of the model's log odds for the label that a motif adds. The shares
    and means are those among the networks that are known to have the label, and to have another.
    """
    rows = np.sort(random.permutation(known(labels.numbers))[:_MOST_NETWORKS])
    counts, chances, tables = sparse.csc_array(found.matrix[rows]), probabilities[rows].clip(0.01, 0.99), []
    logs = counts.log1p()
    for number, label in enumerate(labels.classes):
        chosen, gains = forward_selection(logs, np.log(chances[:, number] / (1 - chances[:, number])))
        own, has = counts[:, chosen].toarray(), labels.numbers[rows] == number
        facts = {"explained": np.array(gains, float)}
        for name, values in (("share", own > 0), ("mean", own)):
            facts |= {
                f"{name}{end}": values[its].sum(0) / max(its.sum(), 1) for end, its in (("", has), ("_others", ~has))
            }
        first = pl.DataFrame(
            {"label": [label] * len(chosen), "rank": np.arange(len(chosen)) + 1}, {"label": pl.String, "rank": pl.Int64}
        )
        tables.append(first.hstack(found.vocabulary[np.array(chosen, int)]).hstack(pl.DataFrame(facts)))
    return pl.concat(tables)


def forward_selection(features: sparse.csc_array, target: Array) -> tuple[list[int], list[float]]:
    """Least squares, among the features that rise with the target both alone and beside those already chosen."""
    rest, basis = target - target.mean(), [np.full(len(target), len(target) ** -0.5)]
    total, chosen, gains = rest @ rest, list[int](), list[float]()
    allowed = (features.T @ rest > 0) & (np.diff(features.indptr) >= 3)
    left = (features**2).sum(0) - (features.T @ basis[0]) ** 2  # each feature's square, outside the basis
    while len(chosen) < _MOST and total > 1e-9 and allowed.any():
        along = np.maximum(features.T @ rest, 0) * (allowed & (left > 1e-6))
        gain = along**2 / np.maximum(left, 1e-6) / total
        best = int(np.argmax(gain >= gain.max() * (1 - 1e-9)))  # among equals, the smallest motif
        if gain[best] < _LEAST_GAIN:
            break
        column = features[:, [best]].toarray().ravel()
        column -= np.array(basis).T @ (np.array(basis) @ column)
        basis.append(column / np.linalg.norm(column))
        rest, left = rest - basis[-1] * (basis[-1] @ rest), left - (features.T @ basis[-1]) ** 2
        chosen.append(best)
        gains.append(float(gain[best]))
    return chosen, gains
