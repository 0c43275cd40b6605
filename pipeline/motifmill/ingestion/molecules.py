"""Molecules as networks: heavy atoms labelled by their element, and bonds by their order. RDKit reads the SMILES."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from motifmill.errors import InputError
from motifmill.extras import require
from motifmill.graph.graph import Graph
from motifmill.ingestion.union import union_of
from motifmill.notices import counted
from motifmill.storage.spill import Runner

_AT_ONCE, _NAMED = 2000, 20  # molecules


def read_molecules(networks: pl.DataFrame, molecules: Sequence[Any], read: dict[str, Any], run: Runner) -> Graph:
    """`molecules` are SMILES or RDKit's objects, one for each row of `networks`."""
    require("Reading molecules", "rdkit")
    firsts = range(0, len(molecules), _AT_ONCE)
    parsed = run("Reading molecules", [partial(_parse, molecules[first : first + _AT_ONCE]) for first in firsts])
    sizes, atoms, bonds = (pl.concat(each) for each in zip(*parsed))
    lost = networks.filter(sizes["atoms"] == 0)["network"]
    if len(lost) == networks.height:
        raise InputError(f"No molecule of {read['input']} can be parsed. The first is {str(molecules[0])[:80]!r}.")
    remarks = []
    if len(lost):
        names = ", ".join(map(str, lost.head(_NAMED))) + " and others, which run.json lists" * (len(lost) > _NAMED)
        remarks.append(f"{counted(len(lost), 'molecule')} cannot be parsed, and will be left out: {names}.")
    networks, sizes = networks.filter(sizes["atoms"] > 0), sizes.filter(pl.col("atoms") > 0)
    count = sizes["atoms"].to_numpy()
    first = np.cumsum(count) - count
    nodes = atoms.with_columns(member=np.repeat(np.arange(len(count)), count))
    nodes = nodes.with_columns(node=np.arange(nodes.height) - np.repeat(first, count))
    edges = bonds.with_columns(pl.col("source", "target") + pl.Series(np.repeat(first, sizes["bonds"].to_numpy())))
    return union_of(networks, nodes, edges, False, read=read | {"left_out": lost.to_list()}, remarks=remarks)


def is_molecule(text: str) -> bool:
    require("Reading molecules", "rdkit")
    return _parse([text])[0]["atoms"][0] > 0


def _parse(molecules: Sequence[Any]) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Each molecule's numbers of atoms and bonds, which are 0 if it cannot be parsed; and those atoms and bonds."""
    from rdkit import Chem, rdBase

    sizes, elements, bonds = [], list[str](), list[tuple[int, int, int]]()
    with rdBase.BlockLogs():
        for given in molecules:
            molecule = Chem.MolFromSmiles(given.strip()) if isinstance(given, str) else given
            if molecule and molecule.GetNumHeavyAtoms() < molecule.GetNumAtoms():
                molecule = Chem.RemoveAllHs(molecule, sanitize=False)
            sizes.append((molecule.GetNumAtoms(), molecule.GetNumBonds()) if molecule else (0, 0))
            if molecule:
                # By index, which is twice as quick as RDKit's iterators.
                elements += (molecule.GetAtomWithIdx(i).GetSymbol() for i in range(sizes[-1][0]))
                own = map(molecule.GetBondWithIdx, range(sizes[-1][1]))
                bonds += ((bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), int(bond.GetBondType())) for bond in own)
    orders = {number: str(kind).lower() for number, kind in Chem.BondType.values.items()}
    edges = pl.DataFrame(np.array(bonds, np.int64).reshape(-1, 3), ["source", "target", "label"], orient="row")
    return (
        pl.DataFrame(sizes, ["atoms", "bonds"], orient="row"),
        pl.Series("label", elements, pl.String).to_frame(),
        edges.with_columns(pl.col("label").replace_strict(orders, return_dtype=pl.String)),
    )
