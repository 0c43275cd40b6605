"""Lists every graph that a null model may draw, and checks draws against the list."""

import itertools
from collections import Counter
from functools import cache

import numpy as np
from scipy.stats import chisquare

from motifmill.graph.network import arcs_of, from_arcs


def build(n, colour_of, directed, node_colours=None, coloured=True):
    arcs = sorted(arc for arc in colour_of if directed or arc[0] < arc[1])
    source, target = (np.array([arc[side] for arc in arcs], np.uint32) for side in (0, 1))
    colours = np.array([colour_of[arc] for arc in arcs], np.uint32) if coloured else None
    nodes = None if node_colours is None else np.array(node_colours, np.uint32)
    return from_arcs(n, source, target, colours, directed, nodes)


def read(network):
    """Each arc's colour, both ways for an undirected edge."""
    source, target, colour = arcs_of(network)
    found = dict(zip(zip(source.tolist(), target.tolist()), itertools.repeat(1) if colour is None else colour.tolist()))
    return found if network.directed else found | {(v, u): c for (u, v), c in found.items()}


def draws(model, network, count):
    return [read(replica.network) for replica in model.replicas(network, model.calibrate(network), range(count))]


def kept(arcs, labels=None, groups=None, mutual=True):
    """Degrees by the colours of the arc, of any arc back and of the neighbour, and the edges between groups."""
    found = Counter()
    for (u, v), colour in arcs.items():
        kind = colour, mutual and arcs.get((v, u), 0)
        found.update([("out", u, kind, labels and labels[v]), ("in", v, kind, labels and labels[u])])
        found.update([(groups[u], groups[v], kind)] if groups else [])
    return found


@cache
def realisations(text, directed, **what):
    n, arcs = parse(text, directed)
    colours, wanted, found = sorted({0, *arcs.values()}), kept(arcs, **what), []
    states = [(c, d) for c in colours for d in colours if directed or c == d]
    pairs = list(itertools.combinations(range(n), 2))

    def grow(i, chosen, left):
        if i == len(pairs):
            found.extend([chosen] * (not left))
            return
        u, v = pairs[i]
        if v == u + 1 and any(key[0] in ("in", "out") and key[1] < u for key in left):
            return
        for forth, back in states:
            added = {arc: colour for arc, colour in (((u, v), forth), ((v, u), back)) if colour}
            if (used := kept(added, **what)) <= left:
                grow(i + 1, chosen | added, left - used)

    grow(0, {}, wanted)
    return found


def parse(text, directed):
    """`01` is an arc of colour 1, and `012` one of colour 2."""
    arcs = {(int(word[0]), int(word[1])): int(word[2:] or 1) for word in text.split()}
    return max(map(max, arcs)) + 1, arcs if directed else arcs | {(v, u): c for (u, v), c in arcs.items()}


def assert_uniform(drawn, space):
    seen = Counter(frozenset(arcs.items()) for arcs in drawn)
    assert set(seen) == {frozenset(arcs.items()) for arcs in space} and len(space) > 1
    assert chisquare(list(seen.values())).pvalue > 1e-3
