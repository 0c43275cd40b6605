"""The command that predicts motifs."""

from dataclasses import dataclass

from motifmill.options.census import OnGraph
from motifmill.options.learning import Training
from motifmill.options.randomizing import Seeded


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PredictMotifs(Training, OnGraph, Seeded):
    """Score the sets of nodes that may come to form a motif."""
