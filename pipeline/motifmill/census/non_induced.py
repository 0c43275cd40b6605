"""Non-induced counts from any exact counter of uncoloured occurrences."""

from dataclasses import dataclass

import polars as pl

from motifmill.census.counter import Wrapper
from motifmill.census.counts import by_id
from motifmill.patterns.colourings import Palette
from motifmill.patterns.spanning import spanning_copies


@dataclass(frozen=True)
class NonInduced(Wrapper):
    @property
    def name(self) -> str:
        return f"NonInduced({self.inner.name})"

    def classes(self, tallies: pl.DataFrame) -> pl.DataFrame:
        induced = self.inner.classes(tallies).rename({"motif": "key"})
        census = spanning_copies(induced, self.size, self.directed, Palette()).rename({"key": "motif"})
        return census.select("replica", "size", "motif", "count").sort("replica", *by_id(census))
