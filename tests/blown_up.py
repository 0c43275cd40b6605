"""Graphs whose nodes are blown up into twins, and their censuses."""

import itertools
import math
from collections import Counter

import numpy as np

import naive
from motifmill.graph import csr


def blow_up(sizes, arcs, directed, order=None):
    """Node i becomes sizes[i] twins. A loop links the twins to each other."""
    firsts = np.cumsum([0, *sizes])
    grids = [np.mgrid[firsts[i] : firsts[i + 1], firsts[j] : firsts[j + 1]].reshape(2, -1) for i, j in arcs]
    ends = np.concatenate(grids, axis=1)
    return csr.from_arcs(firsts[-1], *(ends if order is None else order[ends]), directed)


def blown_up_census(sizes, arcs, size, directed):
    arcs, census = set(arcs) if directed else naive.symmetric(arcs), Counter()
    for groups in itertools.combinations_with_replacement(range(len(sizes)), size):
        among = {(i, j) for i, j in itertools.permutations(range(size), 2) if (groups[i], groups[j]) in arcs}
        ways = math.prod(math.comb(sizes[group], taken) for group, taken in Counter(groups).items())
        if ways and naive.connected(among, range(size)):
            census[naive.least(naive.code(among, range(size)), size)] += ways
    return dict(census)
