"""HM-GNN's motifs, which are rings and the bonds in no ring, and its graph of molecules and motifs."""

import itertools
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import igraph
import numpy as np
from scipy import sparse

from motifmill.errors import InputError
from motifmill.kernels.jit import Array
from motifmill.learning.graphs.sets import GraphSet

Key = tuple[str, ...]  # the labels of atom, bond, atom, ... along a ring or a bond

_MOST_RINGS = 2000  # in one network: a minimum cycle basis takes about their cube


class Motifs(NamedTuple):
    keys: list[Key]
    counts: sparse.csr_array  # [molecule, motif]
    touching: Array  # [pair, 3]: a molecule, and two motifs that share an atom in it


def motifs_of(sets: Sequence[GraphSet]) -> Motifs:
    """One vocabulary for all sets, whose molecules are numbered on from one set to the next."""
    numbers, cells, touching, count = dict[Key, int](), list[int](), list[int](), 0
    least = cache(canonical)
    for count, (atoms, bonds, kinds) in enumerate(itertools.chain.from_iterable(map(_molecules, sets)), 1):
        at_atom: dict[int, set[int]] = {}
        for key, members in _pieces(atoms, bonds, kinds):
            number = numbers.setdefault(least(key), len(numbers))
            cells += count - 1, number
            for atom in members:
                at_atom.setdefault(atom, set()).add(number)
        for pair in {pair for each in at_atom.values() for pair in itertools.combinations(sorted(each), 2)}:
            touching += count - 1, *pair
    molecule, motif = np.array(cells, np.int32).reshape(-1, 2).T
    counts = sparse.csr_array((np.ones(len(motif)), (molecule, motif)), shape=(count, len(numbers)))
    return Motifs(list(numbers), counts, np.array(touching, np.int32).reshape(-1, 3))


def canonical(key: Key) -> Key:
    """The least reading, from any atom in either direction. A bond has three labels, and a ring an even number."""
    if len(key) == 3:
        return min(key, key[::-1])
    ways = key, key[:1] + key[:0:-1]
    return min(way[i:] + way[:i] for way in ways for i in range(0, len(key), 2))


def _molecules(graphs: GraphSet) -> Iterator[tuple[list[str], list[list[int]], list[str]]]:
    ends = np.searchsorted(graphs.bonds[:, 0], graphs.starts)
    if (rings := (np.diff(ends) - np.diff(graphs.starts)).max()) > _MOST_RINGS:
        raise InputError(
            f"--model hm-gnn is for molecules and other networks of few rings: up to {_MOST_RINGS:,}, and one of "
            f"these has over {rings:,}. Use the default model, or gin."
        )
    names = [""] * len(graphs.atom_names) if graphs.by_degree else graphs.atom_names
    atoms, kinds = np.array(names, object), np.array(graphs.bond_names, object)
    for (first, stop), (low, high) in zip(itertools.pairwise(graphs.starts), itertools.pairwise(ends)):
        bonds = graphs.bonds[low:high]
        yield atoms[graphs.atoms[first:stop]].tolist(), (bonds[:, :2] - first).tolist(), kinds[bonds[:, 2]].tolist()


def _pieces(atoms: list[str], bonds: list[list[int]], kinds: list[str]) -> Iterator[tuple[Key, list[int]]]:
    """The rings of a minimum cycle basis and the other bonds, each with its atoms."""
    rings = igraph.Graph(len(atoms), bonds).minimum_cycle_basis(use_cycle_order=True)
    for ring in rings:
        # Each bond follows the atom that it shares with the bond before.
        members = [
            u if u in bonds[before] else v for before, (u, v) in zip((ring[-1], *ring), (bonds[e] for e in ring))
        ]
        yield tuple(label for atom, bond in zip(members, ring) for label in (atoms[atom], kinds[bond])), members
    for bond in sorted(set(range(len(bonds))).difference(*rings)):
        yield (atoms[bonds[bond][0]], kinds[bond], atoms[bonds[bond][1]]), bonds[bond]


def weights(motifs: Motifs, rows: Array) -> tuple[sparse.csr_array, sparse.csr_array]:
    """TF-IDF [molecule, motif] and positive PMI [motif, motif], over the motifs of the molecules at `rows`.

    Only those molecules are counted, so any other is attached to the graph without changing it.
    """
    holders = np.bincount(motifs.counts[rows].indices, minlength=len(motifs.keys))
    seen, shape = np.flatnonzero(holders), (len(holders),) * 2
    frequency = sparse.diags_array(1 / np.maximum(motifs.counts.sum(1), 1)) @ motifs.counts[:, seen]
    tf_idf = frequency @ sparse.diags_array(np.log((len(rows) + 1) / holders[seen]))
    _, i, j = motifs.touching[np.isin(motifs.touching[:, 0], rows)].T
    pmi = sparse.csr_array((np.ones(len(i)), (i, j)), shape=shape).tocoo()
    pmi.data = np.maximum(np.log(pmi.data * len(rows) / holders[pmi.row] / holders[pmi.col]), 0)
    return sparse.csr_array(tf_idf), sparse.csr_array(pmi + pmi.T)[seen][:, seen]
