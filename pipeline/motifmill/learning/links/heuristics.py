"""Scores that need no training, from a pair's common neighbours and its ends' degrees. They ignore directions."""

from dataclasses import dataclass

import numpy as np

from motifmill.graph.csr import Csr, degree, entries, entry_of
from motifmill.graph.plan import cut
from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array, i64, kernel, u64
from motifmill.learning.links.ranking import falling, highest, highest_of
from motifmill.learning.links.view import NO_PAIRS, View
from motifmill.learning.models import Settings

NAMES = ("common-neighbours", "jaccard", "adamic-adar")
_WEDGES_AT_ONCE = 2e6


@dataclass(frozen=True)
class Heuristic:
    name: str

    def __call__(self, view: View, pairs: Array) -> Array:
        sums = np.empty(len(pairs))
        _over_common(view.network.csr, np.array(pairs, np.int64, order="C"), self._weights(view), sums)
        return self._scores(view, pairs, sums)

    def _weights(self, view: View) -> Array:
        """Of each node, as a common neighbour."""
        return 1 / np.log(np.maximum(view.degrees, 2)) if self.name == "adamic-adar" else np.ones(view.nodes)

    def _scores(self, view: View, pairs: Array, sums: Array) -> Array:
        return sums / np.maximum(view.degrees[pairs].sum(1) - sums, 1) if self.name == "jaccard" else sums

    def candidates(self, view: View, top: int, roots: Array | None) -> Array:
        """The open pairs that score highest, of those with a common neighbour: overall, or for each of some roots."""
        matrix, weights, overall = view.matrix, self._weights(view), roots is None
        ceilings = np.ones(view.nodes) if self.name == "jaccard" else matrix @ weights
        roots = falling(ceilings) if roots is None else roots
        found, floor = [(NO_PAIRS, np.empty(0))], 0.0
        for part, _ in cut((matrix @ view.degrees)[roots], _WEDGES_AT_ONCE, shares=False):
            check_interrupt()
            block = roots[part.first : part.stop]
            if overall and ceilings[block[0]] <= floor:
                break
            sums = ((matrix[block] * weights).tocsr() @ matrix).tocoo()
            pairs = np.column_stack([block[sums.row], sums.col]).astype(np.int64)
            scores = self._scores(view, pairs, sums.data)
            rows = np.flatnonzero((scores > floor) & (view.directed | (not overall) | (pairs[:, 0] < pairs[:, 1])))
            rows = rows[view.possible(pairs[rows]) & ~view.linked(pairs[rows])]
            found.append(highest(pairs[rows], scores[rows], top, each=not overall))
            if overall:
                found = [highest_of(found, top)]
                floor = found[0][1][-1] if len(found[0][1]) == top else 0.0
        return np.vstack([pairs for pairs, _ in found])


def attachment(view: View, pairs: Array) -> Array:
    """The baseline in a two-mode network, where no link's ends have a common neighbour."""
    return (view.degrees[pairs] / max(view.degrees.max(), 1)).prod(1)


def fit(view: View, settings: Settings, name: str) -> Heuristic:
    return Heuristic(name)


@kernel
def _over_common(graph: Csr, pairs: Array, weights: Array, sums: Array) -> None:
    for i in range(len(pairs)):
        u, v, total = pairs[i, 0], pairs[i, 1], 0.0
        if degree(graph, u) < degree(graph, v):
            u, v = v, u
        for e in entries(graph, v):
            w = i64(graph.neighbour[u64(e)])
            total += weights[w] * (entry_of(graph, u, w) >= 0)
        sums[i] = total
