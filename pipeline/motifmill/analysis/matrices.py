"""Results as matrices, for learning methods."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from motifmill.errors import InputError
from motifmill.kernels.jit import Array


def symmetric(nodes: int, source: Array, target: Array, weight: Array) -> sparse.csr_array:
    """From each pair once."""
    ends = source.astype(np.int32), target.astype(np.int32)  # scikit-learn takes no wider indices
    half = sparse.csr_array((weight, ends), shape=(nodes, nodes))
    return half + half.T


def matrix_of(result_info: dict[str, Any], tables: Callable[[str], pl.DataFrame]) -> tuple[Any, Any]:
    """A result's matrix, and the ids of its rows as a polars Series.

    `adjacency` gives a symmetric SciPy `csr_array` over all the network's nodes. `orbits` and `roles` give a NumPy
    array of the counts or weights; edge orbits name their rows with a table of source and target.
    """
    command = result_info["command"]
    if command == "adjacency":
        ids, pairs = tables("nodes")["node"], tables("adjacency")
        ends = (pairs[end].replace_strict(ids, np.arange(len(ids))).to_numpy() for end in ("source", "target"))
        return symmetric(len(ids), next(ends), next(ends), pairs["weight"].to_numpy()), ids
    if command not in ("orbits", "roles"):
        raise InputError(f"The results of `{command}` are no matrix. Those of adjacency, orbits, roles and embed are.")
    table = tables(command)
    values = table.drop("network", "node", "source", "target", "role", strict=False)
    # Counts past 64 bits stay exact as Python's integers.
    wide = any(kind.is_decimal() for kind in values.dtypes)
    matrix = np.array(values.cast(pl.Int128).rows(), object) if wide else values.to_numpy()
    rows = table.select("^(network|node|source|target)$")
    return matrix, rows if rows.width > 1 else rows.to_series()
