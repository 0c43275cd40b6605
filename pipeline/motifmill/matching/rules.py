"""A pattern in terms of one network's colours: which lists of neighbours a search needs, and what each pair asks.

Colours that pass the same tests form a *class*, and class 0 of the arcs is "no arc". The *kind* of an entry is
`forth + classes * back`, by its two arcs. Without tests that is its link: OUT, IN or MUTUAL.
"""

from typing import NamedTuple

import numpy as np

from motifmill.graph.csr import IN, OUT
from motifmill.kernels.jit import Array
from motifmill.patterns.pattern import Pair, Pattern, Tests


class Passing(NamedTuple):
    """For each of a network's labels, in the order of their colours, the tests of a pattern that it passes."""

    nodes: tuple[Tests, ...] = ()
    edges: tuple[Tests, ...] = ()


class Rules(NamedTuple):
    arc_class: Array  # uint32 [colour, from 1]
    node_class: Array  # uint32 [colour]
    kinds: Array  # bool [list, kind]: the entries that a list holds
    ends: Array  # bool [list, node class]: and the neighbours
    suits: Array  # bool [position, node class]
    needed: Array  # [position, position]: the first node's list that must hold the second, or -1
    barred: Array  # bool [position, position, list]: its lists that must not. They share no entry.


def make_rules(pattern: Pattern, passing: Passing) -> Rules:
    size = pattern.size
    (arcs, arc_class), (nodes, node_class) = _classes(passing.edges), _classes(passing.nodes)
    suits = np.array([[set(tests) <= set(passed) for passed in nodes] for tests in pattern.nodes])
    allowed = {pair: _allowed(pair, arcs) for pair in {pair for row in pattern.pairs for pair in row}}
    lists: list[tuple[frozenset[int], tuple[bool, ...]]] = []
    asked = [(u, v, allowed[pattern.pairs[u][v]]) for u in range(size) for v in range(size) if u != v]
    needed, bars, anyone = np.full((size, size), -1), [], (True,) * len(nodes)
    for u, v, kinds in sorted(asked, key=lambda each: (0 in each[2], sorted(each[2]))):
        if 0 not in kinds:
            own = kinds, tuple(suits[v].tolist())
            lists += [own] * (own not in lists)
            needed[u, v] = lists.index(own)
            continue
        # The lists that exist serve as far as they go, so a plain motif's lists hold each entry once.
        left = frozenset(range((len(arcs) + 1) ** 2)) - kinds
        for number, (held, ends) in enumerate(lists):
            if held and held <= left and ends == anyone:
                left -= held
                bars.append((u, v, number))
        if left:
            bars.append((u, v, len(lists)))
            lists.append((left, anyone))
    barred = np.zeros((size, size, len(lists)), bool)
    for bar in bars:
        barred[bar] = True
    held_kinds = np.array([np.isin(np.arange((len(arcs) + 1) ** 2), list(held)) for held, _ in lists])
    arc_class = np.append(0, arc_class + 1).astype(np.uint32)
    return Rules(arc_class, node_class, held_kinds, np.array([ends for _, ends in lists]), suits, needed, barred)


def _classes(passed: tuple[Tests, ...]) -> tuple[list[Tests], Array]:
    numbers = {tests: number for number, tests in enumerate(sorted(set(passed)) or [()])}
    return list(numbers), np.array([numbers[tests] for tests in passed], np.uint32)


def _allowed(pair: Pair, classes: list[Tests]) -> frozenset[int]:
    back, forth = np.divmod(np.arange((len(classes) + 1) ** 2), len(classes) + 1)
    allowed = pair.links >> (OUT * (forth > 0) + IN * (back > 0)) & 1 == 1
    for way, present, tests in pair.tested:
        passes = np.array([False, *(set(tests) <= set(passed) for passed in classes)])
        allowed &= (passes[forth] & bool(way & OUT) | passes[back] & bool(way & IN)) == present
    return frozenset(np.flatnonzero(allowed).tolist())
