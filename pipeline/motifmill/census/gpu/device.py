"""The GPU of this process: whether there is one, and how much of it a census takes."""

import warnings
from functools import cache
from typing import Any, NamedTuple

import numba
from numba import cuda

from motifmill.census.gpu.kernel import LANES, REGISTERS, count_pieces
from motifmill.errors import InputError, MotifmillError
from motifmill.kernels.cache import redirected

SIMULATED = bool(numba.config.ENABLE_CUDASIM)
_SLOT_BYTES, _MOST_SLOTS = 40, 1 << 28


class Shape(NamedTuple):
    """Counts do not depend on it."""

    warps: int
    lanes: int
    interval: int  # see `Launch`
    budget: int
    slots: int  # of the table at first, a power of two
    most_slots: int


def require_device() -> None:
    if SIMULATED:
        return
    if cuda.implementation == "Built-in":
        raise InputError(
            "--device cuda needs an NVIDIA GPU and the package numba-cuda, which is not installed where the counting "
            "runs. In motifmill's checkout, run: pip install '.[cuda]'. Or leave --device out."
        )
    try:
        cuda.current_context()
    except Exception as error:  # the driver's loader, its bindings and numba each have their own
        reason = " ".join(str(error).split()).rstrip(".: ")
        raise InputError(
            f"--device cuda found no usable NVIDIA GPU where the counting runs: {reason}. "
            "Check the driver with nvidia-smi, and CUDA_VISIBLE_DEVICES. Or leave --device out."
        ) from None
    from numba.cuda.cudadrv import nvvm

    if not nvvm.is_available():
        raise InputError("--device cuda lacks CUDA's compiler, NVVM. In motifmill's checkout: pip install '.[cuda]'.")


@cache
def compiled() -> Any:
    if SIMULATED:
        return cuda.jit(count_pieces)
    warnings.filterwarnings("ignore", "Grid size .* GPU under-utilization")  # a huge graph leaves room for few warps
    with redirected(count_pieces) as cached:
        return cuda.jit(count_pieces, max_registers=REGISTERS, cache=cached)


def shape_for(nodes: int, entries: int) -> Shape:
    """As many warps as can be resident, or as half of the free memory has scratch for. The table may take the rest."""
    if SIMULATED:
        return Shape(warps=2, lanes=1, interval=512, budget=4096, slots=1 << 12, most_slots=1 << 24)
    context = cuda.current_context()
    context.memory_manager.deallocations.clear()  # numba frees arrays late
    free = context.get_memory_info().free - 5 * entries
    # A multiprocessor holds at most half as many blocks as warps.
    resident = context.device.MULTIPROCESSOR_COUNT * context.device.MAX_THREADS_PER_MULTIPROCESSOR // (2 * LANES)
    warps, most_slots = min(resident, free // 2 // (8 * nodes)), min(free // 3 // _SLOT_BYTES, _MOST_SLOTS)
    if warps < 1 or most_slots < 1 << 20:
        raise MotifmillError("The GPU has too little free memory for this network. Free some, or leave --device out.")
    return Shape(warps, LANES, interval=1 << 12, budget=1 << 16, slots=1 << 20, most_slots=most_slots)
