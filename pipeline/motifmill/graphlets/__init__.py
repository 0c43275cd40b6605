"""Graphlet degree vectors: how often each node or edge stands in each position of each small connected graph."""

from motifmill.graphlets.catalogue import Graphlet, Orbit, catalogue, graphlets
from motifmill.graphlets.counter import Orbits

__all__ = ["Graphlet", "Orbit", "Orbits", "catalogue", "graphlets"]
