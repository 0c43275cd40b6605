"""Occurrences by trial and rejection, for a sample where that is far quicker than counting them."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import polars as pl

from motifmill.graph.network import Network
from motifmill.graph.plan import Plan
from motifmill.kernels.jit import Array
from motifmill.kernels.random import SAMPLE, stream
from motifmill.matching.drawing import Trees, count_trees, draw_occurrences
from motifmill.matching.reductions import OnOccurrences
from motifmill.matching.search import Search
from motifmill.patterns.symmetries import symmetries_of

TRIALS, SECONDS = 1 << 19, 0.15  # of a batch


@dataclass(frozen=True)
class Trials(OnOccurrences):
    """A part is a batch's number. Its rows are at `most` so many occurrences, with repeats, and its `estimate`."""

    seed: int
    most: int

    title, streamed = "Drawing", True

    @property
    def preparation(self) -> Hashable:
        return self

    def prepare(self, network: Network, number: int) -> tuple[Search, Trees]:  # type: ignore[override]
        search = super().prepare(network, number)
        return search, count_trees(search)

    def plan_of(self, batches: range) -> Plan:
        return Plan([(batch, SECONDS) for batch in batches])

    def run(self, prepared: tuple[Search, Trees], part: int) -> pl.DataFrame:
        rows = draw_occurrences(*prepared, TRIALS, stream(self.seed, SAMPLE, part))
        # A trial is one of the tree's maps, and each occurrence is met by as many as the motif has symmetries.
        weight = prepared[1].leading[-1] / symmetries_of(self.matcher.pattern.demands)
        found = pl.DataFrame(rows[: self.most], self.columns, orient="row")
        return found.with_columns(batch=part, hits=len(rows), weight=weight)


def estimate(rows: pl.DataFrame, batches: int) -> tuple[float, float]:
    """The number of occurrences from the batches' rows, and its standard error. The hits are binomial."""
    hits, trials = sum(rows.unique("batch")["hits"]), batches * TRIALS
    share, weight = hits / trials, rows["weight"][0]
    return weight * share, weight * (share * (1 - share) / trials) ** 0.5


def distinct(rows: Array, demands: Array) -> Array:
    """The first row of each occurrence: of each set of nodes, with what the pattern `demands` of their pairs."""
    order = np.argsort(rows, axis=1)
    asked = demands[order[:, :, None], order[:, None, :]].reshape(len(rows), demands.size)
    keys = np.hstack([np.sort(rows, axis=1).view(np.uint8), asked])
    return rows[np.sort(np.unique(keys.view(f"V{keys.shape[1]}"), return_index=True)[1])]
