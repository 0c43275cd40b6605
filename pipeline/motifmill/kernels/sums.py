"""Exact sums of up to 128 bits, in an array or under the keys of a table.

Column `term` of an int64 array of two rows holds a sum's low and its high 64 bits, read unsigned. A term that stays
below 2^63 may be added to the low row alone. With fewer than 2^31 pairs, that holds for whatever two pairs determine,
such as every connected shape of four nodes but the star.
"""

import numpy as np

from motifmill.kernels.jit import Array, high_product, i64, step, u64
from motifmill.kernels.table import Table, locate

CARRIED = -(1 << 63)  # marks the key that holds the high 64 bits of another's sum


def empty_sums(terms: int) -> Array:
    return np.zeros((2, terms), np.int64)


@step
def pairs_among(n: int) -> int:
    return i64(n) * (i64(n) - 1) >> 1


@step
def _plus_product(word: int, a: int, b: int) -> tuple[int, int]:
    """The low and the high 64 bits of word + a * b. No factor may be negative, unless the other is 0."""
    product = u64(a) * u64(b)
    low = u64(word) + product
    return low, high_product(u64(a), u64(b)) + u64(low < product)


@step
def add_product(sums: Array, term: int, a: int, b: int) -> None:
    low, high = _plus_product(sums[0, term], a, b)
    sums[0, term] = i64(low)
    sums[1, term] += i64(high)


@step
def add_under(table: Table, key: int, a: int, b: int) -> None:
    """Adds a * b to the value of a positive key. Few sums outgrow a word, so only those take a second cell."""
    at = locate(table, key)
    table.cells[at], high = _plus_product(table.cells[at], a, b)
    if high:
        table.cells[locate(table, key | CARRIED)] += high


@step
def add_triples(sums: Array, term: int, n: int) -> None:
    """Adds n choose 3."""
    a, b = _cancel(pairs_among(n), n - 2, 3)
    add_product(sums, term, a, b)


@step
def add_quadruples(sums: Array, term: int, n: int) -> None:
    """Adds n choose 4."""
    a, b = _cancel(pairs_among(n), pairs_among(n - 2), 3)
    a, b = _cancel(a, b, 2)
    add_product(sums, term, a, b)


@step
def _cancel(a: int, b: int, prime: int) -> tuple[int, int]:
    return (a // prime, b) if a % prime == 0 else (a, b // prime)
