"""What ranks highest. Nodes are numbered by their degrees in the whole network, which tell of hidden edges, so ties
go by a hash of the numbers."""

from collections.abc import Iterable

import numpy as np

from motifmill.kernels.jit import Array

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _lots(rows: Array) -> Array:
    lots = np.zeros(len(rows), np.uint64)
    for column in rows.T.astype(np.uint64):
        lots = (lots + column + np.uint64(1)) * _MIXER
        lots ^= lots >> np.uint64(32)
    return lots


def falling(values: Array) -> Array:
    """The nodes, by a value of each."""
    return np.lexsort((_lots(np.arange(len(values))[:, None]), -values))


def highest(sets: Array, scores: Array, top: int, each: bool = False) -> tuple[Array, Array]:
    """The `top` pairs or sets by falling score, and their scores: overall, or for `each` first node in turn."""
    if not each and len(scores) > top:
        contending = scores >= np.partition(scores, -top)[-top]
        sets, scores = sets[contending], scores[contending]
    first = sets[:, 0] * each
    order = np.lexsort((_lots(sets), -scores, first))
    order = order[np.arange(len(order)) - np.searchsorted(first[order], first[order]) < top]
    return sets[order], scores[order]


def highest_of(found: Iterable[tuple[Array, Array]], top: int, each: bool = False) -> tuple[Array, Array]:
    sets, scores = map(np.concatenate, zip(*found))
    return highest(sets, scores, top, each)
