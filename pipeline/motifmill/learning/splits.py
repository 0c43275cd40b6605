"""Random splits. They are stratified; for none, give every row the same stratum."""

import numpy as np

from motifmill.kernels.jit import Array


def folds(strata: Array, count: int, random: np.random.Generator) -> list[Array]:
    """The rows of each fold, ascending. Each stratum is dealt round the folds, so they differ by one row at most."""
    order = np.lexsort((random.random(len(strata)), strata))
    return [np.sort(order[fold::count]) for fold in range(min(count, len(order)))]


def holdout(strata: Array, share: float, random: np.random.Generator) -> tuple[Array, Array]:
    """The rows that are kept, and about a `share` that are held out: one at least, and half at most."""
    held = folds(strata, max(2, round(1 / share)), random)[0]
    return others(held, len(strata)), held


def others(rows: Array, count: int) -> Array:
    return np.delete(np.arange(count), rows)
