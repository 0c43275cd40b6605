"""The command that recommends."""

from dataclasses import dataclass

from motifmill.options.census import OnGraph
from motifmill.options.learning import Training
from motifmill.options.randomizing import Seeded


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Recommend(Training, OnGraph, Seeded):
    """Offer each user the items that they are likeliest to want."""
