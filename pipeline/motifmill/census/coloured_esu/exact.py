"""The exact census of a coloured network."""

from dataclasses import dataclass

import numpy as np

from motifmill.census.coloured_esu.counter import ColourCounter, Prepared, walked
from motifmill.census.coloured_esu.patterns import Patterns
from motifmill.census.coloured_esu.survey import survey
from motifmill.census.counter import Tally
from motifmill.graph.csr import Csr, Part
from motifmill.kernels.jit import Array

_PER_ENTRY, _PER_CANDIDATE, _PER_SUBGRAPH = 3e-9, 1e-8, 1e-7  # seconds


@dataclass(frozen=True)
class Coloured(ColourCounter):
    def costs(self, graph: Csr) -> Array:
        found = survey(graph, self.size, np.inf)
        seconds = (found.weight[-1] * (_PER_CANDIDATE + _PER_ENTRY * found.degree[-1])).sum()
        slots, cell = self.cells(found)
        seconds += (found.weight * (_PER_SUBGRAPH + cell * slots**2 / 2))[-2:-1].sum()
        return _PER_SUBGRAPH + seconds * found.roots / max(found.roots.sum(), 1e-9)

    def tally(self, prepared: Prepared, patterns: Patterns, part: Part) -> Tally:
        return {key: count for key, _, count in walked(prepared, patterns, part)}
