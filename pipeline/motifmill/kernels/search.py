"""Binary search in a stretch of an array that ascends."""

from motifmill.kernels.jit import Array, i64, step, u64


@step
def first_above(values: Array, low: int, high: int, bound: float) -> int:
    """The first place from low to high, where the values ascend, that holds more than `bound`."""
    while low < high:
        middle = (low + high) >> 1
        if values[u64(middle)] <= bound:
            low = middle + 1
        else:
            high = middle
    return low


@step
def place_of(values: Array, low: int, high: int, value: int) -> int:
    """In a stretch that is not empty, the place of a whole number if it is there, else another place."""
    return first_above(values, low, high - 1, i64(value) - 1)


@step
def find(values: Array, low: int, high: int, value: int) -> int:
    """The place of a whole number, or -1."""
    at = place_of(values, low, high, value)
    return at if low < high and values[u64(at)] == value else -1
