"""The graph with a list of neighbours for each thing that a pattern asks of a pair. A search reads only that."""

from typing import NamedTuple

import numpy as np

from motifmill.errors import InputError
from motifmill.graph.csr import Csr, entries
from motifmill.graph.network import Network
from motifmill.graph.ranked import numbered
from motifmill.kernels.jit import Array, i64, kernel, step, u64
from motifmill.kernels.search import find
from motifmill.matching.rules import Rules


class Lists(NamedTuple):
    start: Array  # uint32 [each * n + 1]: u's lists are those from each * u
    neighbour: Array  # uint32, ascending in each list
    each: int
    able: Array  # uint16 [n]: a bit for each position whose tests and degrees the node has


def make_lists(network: Network, rules: Rules) -> Lists:
    graph, each, kind = network.csr, len(rules.kinds), network.csr.link.astype(np.uint32)
    if len(rules.arc_class) > 1:
        assert network.arc_colours is not None
        arc, classes = numbered(graph).arc, rules.arc_class[network.arc_colours.ravel()]
        kind = classes[arc] + (rules.arc_class.max() + np.uint32(1)) * classes[arc ^ 1]
    node_class = rules.node_class[network.node_colours] if len(rules.node_class) else np.zeros(network.nodes, np.uint32)
    most = int(rules.kinds.sum(axis=0) @ np.bincount(kind, minlength=rules.kinds.shape[1]))
    if most >= 2**32 - 1:
        raise InputError("The network is too large for a query with so many different tests. Use fewer.")
    start, able = np.zeros(each * network.nodes + 1, np.uint32), np.zeros(network.nodes, np.uint16)
    lists = Lists(start, np.empty(most + 1, np.uint32), each, able)
    _fill(graph, kind, node_class, rules, (rules.needed[:, :, None] == np.arange(each)).sum(axis=1), lists)
    return lists._replace(neighbour=lists.neighbour[: start[-1]])


@kernel
def _fill(graph: Csr, kind: Array, node_class: Array, rules: Rules, degree: Array, lists: Lists) -> None:
    made = 0
    for u in range(len(graph.split)):
        for which in range(lists.each):
            for e in entries(graph, u):
                v = lists.neighbour[made] = graph.neighbour[e]
                made += rules.kinds[which, kind[e]] & rules.ends[which, node_class[v]]
            lists.start[lists.each * u + which + 1] = made
        for position in range(len(degree)):
            able = rules.suits[position, node_class[u]]
            for which in range(lists.each):
                able &= length(lists, lists.each * u + which) >= degree[position, which]
            lists.able[u] |= i64(able) << position


@step
def length(lists: Lists, which: int) -> int:
    return i64(lists.start[u64(which + 1)]) - i64(lists.start[u64(which)])


@step
def _holds(lists: Lists, u: int, which: int, v: int) -> bool:
    at = lists.each * u + which
    return find(lists.neighbour, i64(lists.start[at]), i64(lists.start[at + 1]), v) >= 0


@step
def agree(lists: Lists, rules: Rules, first: int, second: int, u: int, v: int) -> bool:
    """Whether u and v may stand in these two positions."""
    if rules.needed[first, second] >= 0:
        return _holds(lists, u, rules.needed[first, second], v)
    for which in range(lists.each):
        if rules.barred[first, second, which] and _holds(lists, u, which, v):
            return False
    return u != v
