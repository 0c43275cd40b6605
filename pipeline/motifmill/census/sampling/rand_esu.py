"""RAND-ESU: an unbiased sample of the ESU tree. census/coloured_esu/chances.py says how it is drawn."""

from dataclasses import dataclass

import numpy as np

from motifmill.census.coloured_esu.chances import BATCHES, UNIT, Odds, reaches
from motifmill.census.coloured_esu.counter import Prepared, walked
from motifmill.census.coloured_esu.patterns import Patterns
from motifmill.census.coloured_esu.survey import Survey, survey
from motifmill.census.counter import Tally
from motifmill.census.sampling.counter import SampledCounter, batch_key
from motifmill.graph.csr import Csr, Part
from motifmill.kernels.jit import Array

# Seconds: per root, per subgraph entered, per entry of its newest node, and per candidate.
_PER_ROOT, _PER_SUBGRAPH, _PER_ENTRY, _PER_CANDIDATE = 3e-7, 2e-7, 8e-9, 2e-8
_EAGER_ROOTS = 4  # entering a root costs little more than guessing at it, and missing a hub costs much
_MOST_SIBLINGS = 8  # last choices that share the cost of reaching their parent


def calibrate(graph: Csr, size: int) -> tuple[float, list[float]]:
    """The `typical` and `scale` of the odds: each level's guesses are scaled to add up as the last level's do."""
    rough = survey(graph, size)
    typical = max(rough.subgraphs / max(rough.short, 1), 1.0)
    found = survey(graph, size, typical)
    sums = np.maximum((found.weight * found.guess).sum(axis=1), 1e-9)
    scale = sums[-1] / sums / np.clip(typical / 16, 1, _MOST_SIBLINGS)
    scale[0] = _EAGER_ROOTS * sums[-1] / sums[0]
    return float(f"{typical:.3g}"), [*(float(f"{each:.3g}") for each in scale[:-1]), 1.0]


@dataclass(frozen=True)
class RandEsu(SampledCounter):
    fraction: float
    typical: float
    scale: tuple[float, ...]

    @property
    def unit(self) -> float:
        return 1 / (self.fraction * UNIT)

    def odds(self, graph: Csr, replica: int) -> Odds:
        least, scale = self.fraction / BATCHES, np.array(self.scale)
        return Odds(least, self.typical, scale, reaches(graph), self.stream(replica), replica < 0)

    def tally(self, prepared: Prepared, patterns: Patterns, part: Part) -> Tally:
        return {batch_key(key, batch): count for key, batch, count in walked(prepared, patterns, part)}

    def costs(self, graph: Csr) -> Array:
        found = survey(graph, self.size, self.typical)
        return _PER_ROOT + self._walking(found) * found.roots / max(found.roots.sum(), 1e-9)

    def seconds(self, found: Survey) -> float:
        return _PER_ROOT * len(found.roots) + self._walking(found)

    def draws(self, found: Survey) -> float:
        """The expected number of last choices."""
        return float(self._entered(found)[-1].sum())

    def _entered(self, found: Survey) -> Array:
        wanted = np.minimum(1, self.fraction * np.maximum(1, np.array(self.scale)[:, None] * found.guess))
        return found.weight * np.minimum.accumulate(wanted * (found.guess > 0), axis=0)

    def _walking(self, found: Survey) -> float:
        each = _PER_SUBGRAPH + _PER_ENTRY * found.degree + _PER_CANDIDATE * found.candidates
        slots, cell = self.cells(found)
        each[-1] = _PER_SUBGRAPH + _PER_ENTRY / 2 * found.degree[-1] + cell[-1] * slots[-1]
        return float((self._entered(found) * each).sum())
