"""A sparse matrix times a dense one, in single precision.

A row of the result stays in vector registers until it is whole. SciPy, and numba's own loops, store it after each
entry, and take five times as long.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from scipy import sparse

from motifmill.kernels.jit import Array, kernel, u64
from motifmill.kernels.lanes import aligned_zeros, pointer

WIDTH = 32  # columns at a time: two cache lines for each row


def compact(matrix: Any) -> sparse.csr_array:
    """With the types that the kernels are compiled for."""
    matrix = sparse.csr_array(matrix, dtype=np.float32)
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)
    return matrix


def scaled(rows: Array | float, matrix: sparse.csr_array, columns: Array | float) -> sparse.csr_array:
    """With each row and each column times its factor."""
    down, across = np.broadcast_to(rows, matrix.shape[0]), np.broadcast_to(columns, matrix.shape[1])
    data = matrix.data * np.repeat(down, np.diff(matrix.indptr)) * across[matrix.indices]
    return compact(sparse.csr_array((data, matrix.indices, matrix.indptr), matrix.shape))


def add_product(out: Array, matrix: sparse.csr_array, dense: Array) -> Array:
    """out += matrix @ dense. The matrix is `compact`, and `out` is float32 in C's order."""
    block = aligned_zeros(len(dense) * WIDTH, np.float32).reshape(-1, WIDTH)
    for first in range(0, dense.shape[1], WIDTH):
        width = min(WIDTH, dense.shape[1] - first)
        block[:, :width] = dense[:, first : first + width]
        _add_product(out, first, width, matrix.indptr, matrix.indices, matrix.data, block, np.empty(WIDTH, np.float32))
    return out


def product(matrix: sparse.csr_array, dense: Array) -> Array:
    return add_product(np.zeros((matrix.shape[0], dense.shape[1]), np.float32), matrix, dense)


@kernel
def _add_product(
    out: Array, first: int, width: int, indptr: Array, indices: Array, data: Array, block: Array, total: Array
) -> None:
    for row in range(len(indptr) - 1):
        _sum_rows(total, block, indices, data, indptr[row], indptr[row + 1])
        for column in range(width):
            out[row, u64(first) + u64(column)] += total[column]


@intrinsic
def _sum_rows(typing: Any, out: Any, block: Any, indices: Any, data: Any, first: Any, stop: Any) -> Any:
    """Sets `out` to the sum of data[e] * block[indices[e]], for e from first to stop."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def at(i: int, index: Any, lanes: int = 0) -> Any:
            return pointer(context, builder, signature.args[i], args[i], index, lanes)

        word, lane, floats = ir.IntType(64), ir.IntType(32), ir.VectorType(ir.FloatType(), WIDTH)
        total = cgutils.alloca_once_value(builder, floats(None))
        with cgutils.for_range(builder, args[5], start=args[4]) as loop:
            start = builder.mul(builder.zext(builder.load(at(2, loop.index)), word), word(WIDTH))
            factor = builder.insert_element(floats(None), builder.load(at(3, loop.index)), lane(0))
            factors = builder.shuffle_vector(factor, factor, ir.VectorType(lane, WIDTH)(None))
            term = builder.fmul(builder.load(at(1, start, WIDTH), align=4), factors)
            builder.store(builder.fadd(builder.load(total), term), total)
        builder.store(builder.load(total), at(0, word(0), WIDTH), align=4)
        return context.get_dummy_value()

    return types.void(out, block, indices, data, types.int64, types.int64), emit
