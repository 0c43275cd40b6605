"""What the counters that read colours have in common."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from motifmill.census.coloured_esu.chances import Odds, certainty
from motifmill.census.coloured_esu.colours import Colours, colours_of
from motifmill.census.coloured_esu.patterns import Patterns
from motifmill.census.coloured_esu.survey import Survey
from motifmill.census.coloured_esu.walk import ColouredWalk
from motifmill.census.counter import Counter, Tally
from motifmill.census.counts import by_id
from motifmill.graph.csr import Csr, Part, whole
from motifmill.graph.network import Network
from motifmill.kernels.jit import Array
from motifmill.patterns.colourings import Palette, described
from motifmill.patterns.spanning import spanning_copies

_PER_CELL, _PER_LABEL = 3e-8, 3e-8  # seconds; the latter for each place in a pattern's matrix
_MOST_KEPT = 1_500_000  # states in a trie that the next part inherits


class Prepared(NamedTuple):
    graph: Csr
    colours: Colours
    odds: Odds
    idle: list[Patterns]  # a thread borrows one, so that later parts need not label the same patterns again


@dataclass(frozen=True)
class ColourCounter(Counter):
    """Its tallies are by class, with the keys of patterns/colourings.py."""

    palette: Palette = field(default=Palette(), kw_only=True, repr=False)
    non_induced: bool = field(default=False, kw_only=True)

    canonical = True

    def bind(self, network: Network, replica: int) -> Prepared:
        return Prepared(network.csr, colours_of(network), self.odds(network.csr, replica), [])

    def odds(self, graph: Csr, replica: int) -> Odds:
        return certainty()

    def prepare(self, graph: Csr) -> Prepared:
        return self.bind(Network(graph, self.directed), 0)

    def count_whole(self, replicas: Iterable[tuple[int, Network]]) -> Iterator[Tally]:
        idle: list[Patterns] = []
        for number, network in replicas:
            yield self.count(self.bind(network, number)._replace(idle=idle), whole(network.csr))

    def count(self, prepared: Prepared, part: Part) -> Tally:
        try:
            patterns = prepared.idle.pop()
        except IndexError:
            patterns = None
        if patterns is None or not patterns.serves(prepared.colours):
            patterns = Patterns(self.size, self.palette, prepared.colours)
        tally = self.tally(prepared, patterns, part)
        if patterns.trie.states.size[0] < _MOST_KEPT:
            prepared.idle.append(patterns)
        return tally

    @abstractmethod
    def tally(self, prepared: Prepared, patterns: Patterns, part: Part) -> Tally: ...

    def memory(self, nodes: int, pairs: int, threads: int) -> int:
        return 80 * pairs + 12 * nodes + threads * ((56 + 16 * self.size) * nodes + 100_000_000)

    def cells(self, found: Survey) -> tuple[Array, Array]:
        """Roughly the distinct words among each surveyed subgraph's candidates, and the seconds to tally one."""
        colours = max(len(self.palette.nodes), 1) * max(len(self.palette.edges), 1)
        slots = np.minimum(found.candidates, found.slots * colours)
        # The more ways there are to attach, the more of the patterns met are new and must be labelled.
        novelty = np.minimum((slots / 40) ** 2, 1) * (3 if self.palette.coloured else 1)
        return slots, _PER_CELL + novelty * _PER_LABEL * self.size**2

    def classes(self, tallies: pl.DataFrame) -> pl.DataFrame:
        return self.named(self.matches(tallies))

    def matches(self, census: pl.DataFrame) -> pl.DataFrame:
        return spanning_copies(census, self.size, self.directed, self.palette) if self.non_induced else census

    def named(self, census: pl.DataFrame) -> pl.DataFrame:
        names = described(census["key"].unique(), self.size, self.directed, self.palette)
        census = census.join(names, on="key").select("replica", "size", "motif", "count", "^count_se$", "^labels$")
        return census.sort("replica", *by_id(census))


def walked(
    prepared: Prepared, patterns: Patterns, part: Part, weigh: Callable[[Array], Array] | None = None
) -> list[tuple[int, int, int]]:
    """Each class's key, batch and count."""
    while True:
        walk = ColouredWalk(prepared.graph, prepared.colours, patterns, part, prepared.odds)
        while walk.advance():
            if walk.done:
                return patterns.take_totals(weigh)
