"""Low-rank factors of tall matrices, in float32. Only their small Gram matrices are decomposed."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from motifmill.kernels.jit import Array
from motifmill.learning.embeddings.products import inverse

_CELLS_AT_ONCE = 1 << 20
_NEGLIGIBLE = 1e-11  # of the largest squared singular value: below, float32 holds only its own rounding


def slices(rows: int, width: int) -> Iterator[slice]:
    """Of a tall matrix, to be copied one at a time."""
    step = max(1, _CELLS_AT_ONCE // max(width, 1))
    return (slice(first, first + step) for first in range(0, rows, step))


def right_factors(tall: Array, rank: int) -> tuple[Array, Array]:
    """The largest singular values, and their right vectors as columns. Beyond the matrix's own rank both are zero."""
    gram = np.zeros((tall.shape[1],) * 2)
    for some in slices(*tall.shape):
        rows = tall[some].astype(float)
        gram += rows.T @ rows
    squares, vectors = (each[..., ::-1][..., :rank] for each in np.linalg.eigh(gram))
    kept, lacking = squares > _NEGLIGIBLE * squares[0], rank - len(squares)
    values, vectors = np.sqrt(squares * kept), vectors * kept
    return np.pad(values, (0, lacking)).astype(np.float32), np.pad(vectors, ((0, 0), (0, lacking))).astype(np.float32)


def left_factors(tall: Array, rank: int, power: float = 0.0) -> Array:
    """U Σ^power."""
    values, vectors = right_factors(tall, rank)
    return tall @ (vectors * inverse(values, 1 - power))


def randomised_svd(matrix: Any, rank: int, spare: int, passes: int, random: np.random.Generator) -> tuple[Array, Array]:
    """U and Σ of anything that multiplies, by subspace iteration (Halko, Martinsson and Tropp, 2011)."""
    width = rank + spare
    basis = left_factors(matrix @ random.standard_normal((matrix.shape[1], width), np.float32), width)
    for _ in range(passes):
        basis = left_factors(matrix @ left_factors(matrix.T @ basis, width), width)
    values, vectors = right_factors(matrix.T @ basis, rank)
    return basis @ vectors, values


def unit_rows(dense: Array) -> Array:
    return dense * inverse(np.vecdot(dense, dense), 0.5)[:, None]


def unit_columns(dense: Array) -> Array:
    return dense * inverse(np.einsum("ij,ij->j", dense, dense, dtype=float), 0.5)


def standardised(dense: Array) -> Array:
    """Each column with mean 0 and variance 1, or all zeros."""
    centred = dense - dense.mean(axis=0, dtype=float).astype(dense.dtype)
    centred[:, np.ptp(dense, axis=0) <= 8 * np.spacing(np.abs(dense[0]))] = 0  # they differ by rounding at most
    return (unit_columns(centred) * len(dense) ** 0.5).astype(np.float32, copy=False)
