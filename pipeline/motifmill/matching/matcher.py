"""What the executor asks of the search."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from motifmill.graph.csr import Csr
from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array
from motifmill.kernels.random import PROBE, stream
from motifmill.matching.lists import by_link
from motifmill.matching.plans import make_plans
from motifmill.matching.probe import descend
from motifmill.matching.search import EDGE, ROWS_PER_CALL, Search, advance, first_branch
from motifmill.patterns.codes import arcs_of

_STRATA, _DESCENTS = 256, 128  # in each stratum
_SECONDS_PER_ENTRY, _ENTRIES_PER_PLAN = 1.2e-9, 50  # to set out from a root edge
_DOUBT = 4  # standard errors that are taken off an estimate before anything is refused for it


class Forecast(NamedTuple):
    seconds: Array  # [root edge]: to count its occurrences
    occurrences: Array  # [root edge]
    fewest: int  # occurrences in all: there are very likely more
    busiest: int  # the same for the root that has most


@dataclass(frozen=True)
class Matcher:
    """Finds a motif's occurrences, or those that touch `nodes`. It holds options only, so it travels with each task."""

    motif: int
    size: int
    nodes: tuple[int, ...] = ()

    @property
    def complete(self) -> bool:
        """Whether every pair of the motif's nodes is linked."""
        return len(set(map(frozenset, arcs_of(self.motif, self.size)))) == self.size * (self.size - 1) // 2

    def prepare(self, graph: Csr) -> Search:
        chosen = np.zeros(len(graph.split) if self.nodes else 0, bool)
        chosen[list(self.nodes)] = True
        return Search(by_link(graph), make_plans(self.motif, self.size), chosen)

    def memory(self, nodes: int, pairs: int, threads: int) -> int:
        """Roughly the bytes that a worker needs beside the graph. Planning takes the most."""
        return 13 * nodes + 90 * pairs + threads * (4 * nodes + 2**27)

    def blocks(self, search: Search, first: int, stop: int) -> Iterator[Array]:
        """The occurrences of a range of root edges, as rows in the motif's order. Each block overwrites the last."""
        longest = int(np.diff(search.lists.start).max(initial=0))
        rows, branch = np.empty((ROWS_PER_CALL + longest + 1, self.size), np.uint32), first_branch(search, first)
        while branch.place[EDGE] < stop:
            check_interrupt()
            yield rows[: advance(search, branch, stop, rows, np.empty(0, np.int64))]

    def counts(self, search: Search, first: int, stop: int) -> Array:
        """The number of occurrences of each root edge in a range."""
        found, branch = np.zeros(stop - first, np.int64), first_branch(search, first)
        while branch.place[EDGE] < stop:
            check_interrupt()
            advance(search, branch, stop, np.empty((0, self.size), np.uint32), found)
        return found

    def forecast(self, search: Search) -> Forecast:
        """A guess from degrees picks the root edges to probe, and the probes correct it stretch by stretch."""
        guess = self._guess(search)
        if not guess.any():
            return Forecast(guess, guess, 0, 0)
        before, probes = np.cumsum(guess), _STRATA * _DESCENTS
        edges = np.searchsorted(before, (np.arange(probes) + 0.5) / probes * before[-1])
        rates = descend(search, edges, stream(0, PROBE)) / guess[edges]
        shares = rates[0] * before[-1] / probes
        roots = np.unique(np.searchsorted(search.lists.start[::3], edges, side="right"), return_inverse=True)[1]
        by_root = np.bincount(roots, shares) - _DOUBT * np.sqrt(np.bincount(roots, shares**2))
        fewest = shares.sum() - _DOUBT * np.linalg.norm(shares)
        # A root edge may span several strata, so the rate is smoothed between their middles.
        middles, strata = (np.arange(_STRATA) + 0.5) / _STRATA * before[-1], rates.reshape(2, _STRATA, -1).mean(axis=2)
        before -= guess / 2
        occurrences, entries = (np.interp(before, middles, rate) * guess for rate in strata)
        entries += _ENTRIES_PER_PLAN * len(search.plans.position) * (guess > 0)
        entries *= _SECONDS_PER_ENTRY
        return Forecast(entries, occurrences, int(max(fewest, 0)), int(by_root.max(initial=0)))

    def _guess(self, search: Search) -> Array:
        degree, neighbour = np.diff(search.lists.start[::3]), search.lists.neighbour
        root = np.repeat(np.arange(len(degree), dtype=np.uint32), degree)
        guess = degree[neighbour].astype(float)
        if not self.complete:  # the root's list is read again for each root edge
            guess += degree[root]
        guess **= min(self.size - 2, 2)  # a higher power would leave no probes for the nodes beyond the hubs
        return guess * (search.chosen[root] if self.nodes else neighbour > root)
