"""What each root costs the sums, from the degrees within two steps of it."""

import numpy as np

from motifmill.census.formulas.work import Rates, seconds
from motifmill.graph.csr import Csr, degree, entries, upper
from motifmill.kernels.jit import Array, i64, kernel

_PER_ENTRY, _PER_LAST_NODE, _PER_SET, _PER_PRODUCT = 1e-9, 1.5e-8, 3e-7, 1.5e-10  # seconds


def root_seconds(graph: Csr, size: int, kinds: int) -> Array:
    """`kinds` is about how many kinds of link there are."""
    nodes, degrees = len(graph.split), np.diff(graph.start).astype(float)
    lanes = kinds * (kinds + 1) ** (size - 3)
    scan = _PER_LAST_NODE + _PER_ENTRY * degrees + _PER_PRODUCT * lanes * np.minimum(degrees, lanes / 3)
    near, near_scans, far, far_scans, scanned = _survey(graph, scan, np.zeros((3, nodes)), np.zeros((5, nodes)))
    sets, scans = (degrees > 1).astype(float), near_scans * (size > 3)
    if size == 5:
        sets, scans = near, scanned * near_scans / 3 + 1.5 * far_scans
    elif size == 6:
        onward = far_scans / _PER_ENTRY / np.maximum(far, 1)  # about the degree of a wedge's far end
        sets, scans = near * near / 2 + far, near * scanned * near_scans / 6 + far_scans * (scanned + onward / 5)
    cliques = seconds(graph, Rates(entry=30.0, down=1.0, triangle=20.0 * (size > 3), tetrahedron=6.0 ** (size - 4)))
    return scans + sets * (_PER_SET + 2 * _PER_PRODUCT * lanes**2) * (size - 3 or 0.5) + cliques


@kernel
def _survey(graph: Csr, scan: Array, onward: Array, found: Array) -> Array:
    """Above each root, and but for leaves: its neighbours and their scans; its wedges and their far ends' scans; and
    how many of its neighbours the baseline leaves to scan beside one of them.
    """
    for v in range(len(graph.split)):
        for e in entries(graph, v):
            onward[2, v] += degree(graph, i64(graph.neighbour[e]))
    for root in range(len(graph.split) - 1, -1, -1):
        for e in upper(graph, root):
            v = i64(graph.neighbour[e])
            if degree(graph, v) > 1 and degree(graph, root) > 1:
                found[0, root] += 1
                found[1, root] += scan[v]
                found[2, root] += onward[0, v]
                found[3, root] += onward[1, v]
                found[4, root] += min(1.0, (onward[2, v] - degree(graph, root)) / (2 * len(upper(graph, root))))
                onward[0, v] += 1
                onward[1, v] += scan[root]
        onward[0, root], onward[1, root] = found[0, root], found[1, root]
    return found
