"""Sparse matrices that multiply tall dense ones, which is where a large graph's time goes."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array, i64, kernel, prefetch, u64

_WORK_PER_CALL = 1 << 25  # multiplications
_AHEAD, _LINE = 8, 16  # entries by which loading leads, and floats in a cache line


def product(matrix: sparse.csr_array, dense: Array, threads: int = 1) -> Array:
    """matrix @ dense, in float32. The threads cannot change it."""
    dense, found = np.require(dense, np.float32, ["C", "W"]), np.zeros((matrix.shape[0], dense.shape[1]), np.float32)
    start, column = (np.require(each, np.int32, ["C", "W"]) for each in (matrix.indptr, matrix.indices))
    values, width = np.require(matrix.data, np.float32, ["C", "W"]), dense.shape[1]
    cuts = [0, *np.searchsorted(start, np.arange(0, matrix.nnz, _WORK_PER_CALL // max(width, 1) + 1)[1:]), len(found)]

    def multiply(rows: tuple[int, int]) -> None:
        _multiply(start, column, values, dense.ravel(), width, *rows, found.ravel())

    with ThreadPoolExecutor(threads) as pool:
        for _ in (pool.map if threads > 1 and cuts[2:] else map)(multiply, itertools.pairwise(cuts)):
            check_interrupt()
    return found


@kernel
def _multiply(
    start: Array, column: Array, values: Array, dense: Array, width: int, first: int, stop: int, found: Array
) -> None:
    """SciPy's loop waits for each row of `dense`. This one asks for it early."""
    for row in range(first, stop):
        for e in range(i64(start[row]), i64(start[row + 1])):
            later = i64(column[min(e + _AHEAD, len(column) - 1)]) * width
            for j in range(0, width, _LINE):
                prefetch(dense, later + j)
            value, source, target = values[e], u64(i64(column[e]) * width), u64(row * width)
            for j in range(width):
                found[target + u64(j)] += value * dense[source + u64(j)]


def symmetric(matrix: sparse.csr_array, threads: int) -> LinearOperator:
    """For sums, products and powers that are applied and never formed."""
    return _self_adjoint(matrix.shape[0], lambda dense: product(matrix, dense, threads))


def diagonal(values: Array) -> LinearOperator:
    column = values.astype(np.float32)[:, None]
    return _self_adjoint(len(values), lambda dense: column * dense)


def _self_adjoint(size: int, apply: Any) -> LinearOperator:
    def vector(values: Array) -> Array:
        return apply(values.reshape(-1, 1))

    return LinearOperator((size, size), vector, vector, apply, np.float32, apply)


def inverse(values: Array, power: float = 1.0) -> Array:
    """values ** -power, and 0 for 0."""
    return np.power(values, -power, out=np.zeros(values.shape, np.float32), where=values > 0)


def scaled(matrix: sparse.csr_array, rows: Array, columns: Array | None = None) -> sparse.csr_array:
    values = matrix.data * np.repeat(rows.astype(np.float32), np.diff(matrix.indptr))
    if columns is not None:
        values *= columns[matrix.indices]
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def transition(matrix: sparse.csr_array) -> sparse.csr_array:
    """D⁻¹ W, which takes the mean over a node's neighbours."""
    return scaled(matrix, inverse(matrix.sum(axis=1)))


def normalised(matrix: sparse.csr_array, loops: float = 0.0) -> sparse.csr_array:
    """D^(-1/2) W D^(-1/2), once each node has a loop of this weight."""
    if loops:
        matrix = matrix + loops * sparse.eye_array(matrix.shape[0], dtype=np.float32, format="csr")
    scale = inverse(matrix.sum(axis=1), 0.5)
    return scaled(matrix, scale, scale)


def diffused(matrix: sparse.csr_array, dense: Array, restart: float, steps: int, threads: int) -> Array:
    """Personalised PageRank, from each column."""
    found, restarted = dense, np.float32(restart / (1 - restart)) * dense
    for _ in range(steps):
        found = product(matrix, found, threads)
        found += restarted
        found *= 1 - restart
    return found
