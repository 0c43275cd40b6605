"""From sums over covers, cycles and cliques to the census.

A term is a class whose pattern was seen through a view, which hides some pairs: those among the free nodes of a
minimal connected cover, a cycle's chords, or none of a clique's. Every class is itself in at least one view, and in the
others it shows as classes with fewer links. So the counts follow one by one, from the densest class down.

Only the classes that occur are ever looked at, and each once in a process.
"""

import itertools
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from motifmill.census.counter import Tally
from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array
from motifmill.patterns.colourings import Palette, class_keys, patterns_of
from motifmill.patterns.spanning import connected

_AT_ONCE = 1 << 14  # classes


class Equation(NamedTuple):
    pairs: int  # that the class links
    own: int  # the views that hide none of its links
    seen_as: list[int]  # in each of the others


def is_minimal_cover(patterns: Array, cover: tuple[int, ...]) -> Array:
    """Whether some nodes are connected and touch all others, and each is needed for a link or for the connection."""
    linked = (patterns | patterns.transpose(0, 2, 1)) > 0
    outward = linked[:, cover][:, :, [v for v in range(patterns.shape[1]) if v not in cover]]
    minimal = np.all(outward.any(axis=1), axis=1) & _joined(patterns, cover)
    for i in range(len(cover)):
        idle = np.flatnonzero(minimal & ~outward[:, i].any(axis=1))
        minimal[idle] = ~_joined(patterns[idle], cover[:i] + cover[i + 1 :])
    return minimal


def _joined(patterns: Array, nodes: tuple[int, ...]) -> Array:
    return connected(np.ascontiguousarray(patterns[:, nodes][:, :, nodes]))


def solve(terms: Tally, size: int, palette: Palette) -> Tally:
    """Both are by class key. The terms must be those of a whole graph, or the divisions are not exact."""
    known, left, census, met = _known(size, palette), dict(terms), {}, set(terms)
    while met:
        new = list(met.difference(known))
        for at in range(0, len(new), _AT_ONCE):
            check_interrupt()
            known.update(_derive(new[at : at + _AT_ONCE], size, palette))
        met = set(itertools.chain.from_iterable(known[key].seen_as for key in met)).difference(left)
        left.update(dict.fromkeys(met, 0))
    for key in sorted(left, key=lambda key: -known[key].pairs):
        if count := left[key] // known[key].own:
            census[key] = count
            for other in known[key].seen_as:
                left[other] -= count
    return census


@lru_cache(maxsize=4)
def _known(size: int, palette: Palette) -> dict[int, Equation]:
    return {}


def _derive(keys: list[int], size: int, palette: Palette) -> dict[int, Equation]:
    patterns, apart = patterns_of(keys, size, palette), ~np.eye(size, dtype=bool)
    linked = ((patterns | patterns.transpose(0, 2, 1)) > 0) & apart
    # Views depend only on which pairs are linked, and classes share few such shapes.
    _, first, shape = np.unique(linked.reshape(len(keys), -1) @ (1 << np.arange(size * size)), True, True)
    covers, shown = _views(size)
    fits = [is_minimal_cover(patterns[first], cover) for cover in covers]
    fits += [np.all(linked[first][:, pairs & apart], axis=1) for pairs in shown[len(covers) :]]
    origin, view = np.nonzero(np.transpose(fits)[shape])
    hides = (linked[origin] & ~shown[view]).any(axis=(1, 2))
    own, origin, view = np.bincount(origin[~hides], minlength=len(keys)), origin[hides], view[hides]
    seen_as, ends = class_keys(patterns[origin] * shown[view], palette), np.searchsorted(origin, range(len(keys) + 1))
    others = (seen_as[low:high] for low, high in itertools.pairwise(ends.tolist()))
    return dict(zip(keys, map(Equation, (linked.sum(axis=(1, 2)) // 2).tolist(), own.tolist(), others)))


@cache
def _views(size: int) -> tuple[list[tuple[int, ...]], Array]:
    """The covers; and the cells that each of them shows, then the clique, then each cycle."""
    covers = [cover for nodes in range(1, size - 1) for cover in itertools.combinations(range(size), nodes)]
    cycles = [(0, *rest) for rest in itertools.permutations(range(1, size)) if size > 3 and rest[0] < rest[-1]]
    shown = np.tile(np.eye(size, dtype=bool), (len(covers) + 1 + len(cycles), 1, 1))
    for cells, cover in zip(shown, [*covers, range(size)]):
        cells[list(cover)] = True
    for cells, cycle in zip(shown[len(covers) + 1 :], cycles):
        cells[cycle, np.roll(cycle, 1)] = True
    return covers, shown | shown.transpose(0, 2, 1)
