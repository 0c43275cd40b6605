"""The commands that learn about nodes."""

from dataclasses import dataclass

from motifmill.options.census import OnGraph
from motifmill.options.learning import Training
from motifmill.options.randomizing import Seeded


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Embed(Training, OnGraph, Seeded):
    """Give each node a vector."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ClassifyNodes(Training, OnGraph, Seeded):
    """Learn the labels of nodes from those that are known, and predict the others."""
