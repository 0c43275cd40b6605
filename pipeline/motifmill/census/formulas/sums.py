"""Two-word sums: column `term` of an int64 array of two rows holds its low and its high 64 bits, read unsigned.

A term that stays below 2^63 may be added to the low row alone. With fewer than 2^31 pairs, that holds
for whatever two pairs determine, such as every connected shape of four nodes but the star.
"""

import numpy as np

from motifmill.kernels.jit import Array, high_product, i64, step, u64


def empty_sums(terms: int) -> Array:
    return np.zeros((2, terms), np.int64)


@step
def pairs_among(n: int) -> int:
    return i64(n) * (i64(n) - 1) >> 1


@step
def add_product(sums: Array, term: int, a: int, b: int) -> None:
    """Adds a * b. Neither may be negative, unless the other is 0."""
    product = u64(a) * u64(b)
    low = u64(sums[0, term]) + product
    sums[0, term] = i64(low)
    sums[1, term] += i64(high_product(u64(a), u64(b))) + i64(low < product)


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
