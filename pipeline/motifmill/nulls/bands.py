"""Bands of pairs, for chains that keep the number of edges in each: by length, or by whether a pair is in contact.

Two edges far apart can seldom switch within their bands, so a partner is mostly drawn from nearby. What is nearby is
fixed before the chain starts, so each move is still as likely as its reverse.
"""

from typing import NamedTuple

import numpy as np

from motifmill.graph.csr import Csr, entry_of
from motifmill.kernels.jit import Array, i64, kernel, step, u64
from motifmill.kernels.random import below
from motifmill.kernels.search import first_above

_NEAREST = 8  # edges on each side, in the narrowest window


class Bands(NamedTuple):
    positions: Array  # float64 [node, axis]; with no axes, the contacts decide
    limits: Array  # float64: the squared lengths at which bands end
    contacts: Csr
    edge_at: Array  # [place]: each pool's edges, in an order that keeps those nearby together
    place: Array  # [edge]


@step
def band_of(bands: Bands, u: int, v: int) -> int:
    if bands.positions.shape[1] == 0:
        return i64(entry_of(bands.contacts, u, v) < 0)
    square = 0.0
    for axis in range(bands.positions.shape[1]):
        square += (bands.positions[u, axis] - bands.positions[v, axis]) ** 2
    return first_above(bands.limits, i64(0), len(bands.limits), square)


@step
def keeps_bands(bands: Bands, a: int, b: int, c: int, d: int) -> bool:
    """Whether a-d and c-b lie in the bands of a-b and c-d."""
    if bands.positions.shape[1] == 0:  # every edge is in contact
        return band_of(bands, a, d) == 0 and band_of(bands, c, b) == 0
    ad, ab, cd = band_of(bands, a, d), band_of(bands, a, b), band_of(bands, c, d)
    return ((ad == ab) | (ad == cd)) and ad + band_of(bands, c, b) == ab + cd


@step
def nearby(bands: Bands, edge: int, first: int, stop: int, bits: int) -> int:
    """Another edge of the pool, from a window whose width is _NEAREST times a random power of 4."""
    size = stop - first
    width = min(_NEAREST << 2 * (i64(u64(bits) >> u64(1)) & 3), size)
    return bands.edge_at[first + (bands.place[edge] - first + size + below(bits, 2 * width + 1) - width) % size]


@kernel
def all_bands(bands: Bands, nodes: int) -> Array:
    """[node, node], for a small graph."""
    found = np.zeros((nodes, nodes), np.int64)
    for u in range(nodes):
        for v in range(nodes):
            found[u, v] = band_of(bands, u, v)
    return found


def with_order(positions: Array, limits: Array, contacts: Csr, bounds: Array, rank: Array) -> Bands:
    """`rank` has a number for each edge, which is alike for those nearby."""
    edge_at = np.lexsort([rank, np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))])
    return Bands(positions, limits, contacts, edge_at, np.argsort(edge_at))
