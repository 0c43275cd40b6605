"""Networks as the models take them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from motifmill.graph.collection import Collection
from motifmill.graph.csr import pairs_of
from motifmill.graph.order import degrees
from motifmill.kernels.jit import Array

_MOST_DEGREE = 31


class GraphSet(NamedTuple):
    """Without directions, as a molecule is: its nodes are atoms and its pairs are bonds."""

    starts: Array  # each network's first atom, and the end
    atoms: Array  # each atom's kind
    atom_names: Sequence[str]
    bonds: Array  # [bond, 3]: the lower atom, the higher atom and the kind, in ascending order
    bond_names: Sequence[str]
    by_degree: bool  # whether the atoms have no labels, so that their degrees stand in

    @classmethod
    def of(cls, collection: Collection) -> "GraphSet":
        network, info = collection.network, collection.graph.info
        (low, high, _), atoms, names = pairs_of(network.csr), network.node_colours, info["node_labels"]
        if atoms is None:
            atoms = np.minimum(degrees(network.csr), _MOST_DEGREE)
            names = [f"degree {degree}" for degree in range(atoms.max(initial=0) + 1)]
        kinds = np.zeros_like(low) if network.arc_colours is None else network.arc_colours.max(1) - 1
        bonds = np.column_stack([low, high, kinds]).astype(np.int64)
        return cls(
            collection.starts,
            atoms.astype(np.int64),
            names,
            bonds,
            info["edge_labels"] or [""],
            network.node_colours is None,
        )

    def composition(self) -> sparse.csr_array:
        """[network, kind of atom] counts."""
        shape = len(self.starts) - 1, len(self.atom_names)
        cells = np.repeat(np.arange(shape[0]), np.diff(self.starts)).astype(np.int32), self.atoms.astype(np.int32)
        return sparse.csr_array((np.ones(len(self.atoms)), cells), shape=shape)


class Task(NamedTuple):
    """What a module of this folder makes its `classifier(task, settings)` from."""

    graphs: GraphSet
    classes: int
    labelled: Array  # the networks among which are those of any training
    fingerprints: Any = None  # sparse [network, class] counts
    others: Sequence[tuple[GraphSet, Array]] = ()  # more sets to train on, each with labels of its own
    motif_edges: bool = True
