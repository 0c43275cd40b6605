"""Two loops in vector instructions, which numba would compile to scattered loads and stores."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from motifmill.kernels.jit import Array

LANES, MOST_COUNTED = 64, 255  # of bytes, for counting
STRIDE = 8  # numbers that are multiplied at once

_WORD = ir.IntType(64)


def aligned_zeros(count: int, dtype: type) -> Array:
    """A vector that lies across two cache lines takes twice as long to load."""
    room: Array = np.zeros(count + LANES, dtype)
    return room[-room.ctypes.data % LANES // room.itemsize :][:count]


def lane_table(lanes: Array) -> Array:
    """For `count_cells`, from each cell's lane or -1. Each window is LANES of the lanes."""
    windows, cells = max(int(lanes.max()), 0) // LANES + 1, np.flatnonzero(lanes >= 0)
    table = aligned_zeros(windows * len(lanes) * LANES, np.uint8).reshape(windows, -1)
    table[lanes[cells] // LANES, cells * LANES + lanes[cells] % LANES] = 1
    return table


def pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any, lanes: int = 0) -> Any:
    address = builder.gep(context.make_array(kind)(context, builder, array).data, [index])
    return (
        builder.bitcast(address, ir.VectorType(context.get_data_type(kind.dtype), lanes).as_pointer())
        if lanes
        else address
    )


@intrinsic
def count_cells(
    typing: Any, window: Any, words: Any, nodes: Any, digits: Any, first: Any, stop: Any, counts: Any, again: Any
) -> Any:
    """Counts the cells `words[nodes[e]] + digits[e]` of at most MOST_COUNTED entries into LANES int32 `counts`.

    It adds to them if `again`, and returns the lanes that it met as bits.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def at(i: int, index: Any, lanes: int = 0) -> Any:
            return pointer(context, builder, signature.args[i], args[i], index, lanes)

        def read(i: int, index: Any) -> Any:
            return builder.zext(builder.load(at(i, index)), _WORD)

        nothing, out = ir.VectorType(ir.IntType(8), LANES)(None), at(6, _WORD(0), LANES)
        total = cgutils.alloca_once_value(builder, nothing)
        with cgutils.for_range(builder, args[5], start=args[4]) as loop:
            cell = builder.add(read(1, read(2, loop.index)), read(3, loop.index))
            one = builder.load(at(0, builder.mul(cell, _WORD(LANES)), LANES), align=1)
            builder.store(builder.add(builder.load(total), one), total)
        wide = builder.zext(builder.load(total), ir.VectorType(ir.IntType(32), LANES))
        with builder.if_else(args[7], likely=False) as (adding, storing):
            with adding:
                builder.store(builder.add(builder.load(out, align=1), wide), out, align=1)
            with storing:
                builder.store(wide, out, align=1)
        return builder.bitcast(builder.icmp_unsigned("!=", builder.load(total), nothing), _WORD)

    return types.uint64(window, words, nodes, digits, types.int64, types.int64, counts, types.boolean), emit


@intrinsic
def add_multiple(typing: Any, sums: Any, at: Any, values: Any, first: Any, factor: Any) -> Any:
    """Adds STRIDE values from `first`, times a factor of their own type, to the int64 sums from `at`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        target, source = (pointer(context, builder, signature.args[i], args[i], args[i + 1], STRIDE) for i in (0, 2))
        found, wide = builder.load(source, align=1), ir.VectorType(_WORD, STRIDE)
        factors = builder.insert_element(found.type(None), args[4], ir.IntType(32)(0))
        factors = builder.shuffle_vector(factors, factors, ir.VectorType(ir.IntType(32), STRIDE)(None))
        product = builder.mul(builder.sext(found, wide), builder.sext(factors, wide))
        builder.store(builder.add(builder.load(target, align=1), product), target, align=1)
        return context.get_dummy_value()

    return types.void(sums, types.int64, values, types.int64, values.dtype), emit
