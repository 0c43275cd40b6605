"""How kernels are compiled, and the few machine instructions that numba does not expose."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from motifmill.kernels.cache import QuickCache, claim

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])

# Casts for kernels. numba turns arithmetic on mixed signs into floats, so kernels say which sign they mean.
i64: Any = np.int64
u64: Any = np.uint64


KERNELS: list[Any] = []  # the dispatcher of every `kernel` that has been imported


def kernel(function: F) -> F:
    """Compiles a function that Python calls. It releases the GIL, and is cached on disk.

    It may allocate, but each kind of allocation is compiled apart and slows the first run. So callers pass scratch in.
    """
    dispatcher = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    if claim(function):
        dispatcher._cache = QuickCache(function)
    KERNELS.append(dispatcher)
    return cast(F, dispatcher)


def step(function: F) -> F:
    """Compiles a small part of a kernel, to be inlined.

    It counts no references, which would cost an atomic operation for each array that it is handed.
    So it may not allocate, assign to a slice, or return an array.
    """
    return cast(F, numba.njit(function, _nrt=False, forceinline=True, error_model="numpy", **_NO_WRAPPERS))


def routine(function: F) -> F:
    """Compiles a larger part of a kernel: a `step` that stays a call."""
    return cast(F, numba.njit(function, _nrt=False, error_model="numpy", **_NO_WRAPPERS))


_NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


@intrinsic
def popcount(typing: Any, word: Any) -> Any:
    """The number of set bits."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.uint64), emit


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    """The position of the lowest set bit of a word that is not 0."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.Constant(ir.IntType(1), 1))

    return types.int64(types.uint64), emit


@intrinsic
def high_product(typing: Any, a: Any, b: Any) -> Any:
    """The upper 64 bits of the product of two unsigned words."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(builder.zext(args[0], wide), builder.zext(args[1], wide))
        return builder.trunc(builder.lshr(product, wide(64)), ir.IntType(64))

    return types.uint64(types.uint64, types.uint64), emit


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Starts loading `array[index]` into the cache."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        address, word = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"),
            [address, word(0), word(3), word(1)],
        )
        return context.get_dummy_value()

    return types.void(array, types.int64), emit
