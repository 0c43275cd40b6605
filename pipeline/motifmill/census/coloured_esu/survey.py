"""What the ESU tree holds, from random descents (Knuth, 1975) that lean towards the larger branches."""

from typing import NamedTuple

import numpy as np

from motifmill.census.coloured_esu.chances import Odds, certainty, guess, reaches
from motifmill.census.descent import BUCKETS, descend_to, distinct_words
from motifmill.graph.csr import Csr, degree
from motifmill.kernels.jit import Array, i64, kernel, step
from motifmill.kernels.random import PROBE, draw, stream, uniform

_FEWEST, _MOST, _BUDGET = 300, 20_000, 20_000_000  # descents, and steps
_EVEN = 0.1  # the share of each choice that ignores the guesses


class Survey(NamedTuple):
    """The first five are [level, descent], for the subgraph of level + 1 nodes, up to one node short."""

    weight: Array  # a weighted sum over the descents estimates the sum over all subgraphs
    guess: Array
    degree: Array  # of the newest node
    candidates: Array
    slots: Array  # about how many ways the candidates attach, colours aside
    roots: Array  # [n]: each root's guess

    @property
    def subgraphs(self) -> float:
        return float((self.weight[-1] * self.candidates[-1]).sum())

    @property
    def short(self) -> float:
        """The subgraphs that lack one node."""
        return float(self.weight[-1].sum())


def survey(graph: Csr, size: int, typical: float = 1.0) -> Survey:
    odds = certainty()._replace(typical=typical, reach=reaches(graph), state=stream(0, PROBE, size))
    roots = _guess_roots(graph, odds, size)
    above = (graph.start[1:] - graph.split).astype(float)
    if not above.any():
        return Survey(*np.zeros((5, size - 1, 1)), roots)  # type: ignore[call-arg]
    chance = (1 - _EVEN) * roots / roots.sum() + _EVEN * above / above.sum()
    most = min(_MOST, _FEWEST + 4 * len(graph.link))
    drawn = np.random.default_rng(stream(0, PROBE)).choice(len(roots), most, p=chance)
    found, made = _descend(graph, odds, size, drawn)
    weight, *rest = found[:, :, :made]
    return Survey(weight / (made * chance[drawn[:made]]), *rest, roots)  # type: ignore[call-arg]


@kernel
def _guess_roots(graph: Csr, odds: Odds, size: int) -> Array:
    guesses, root = np.zeros(len(graph.split)), np.zeros(1, np.uint32)
    for u in range(len(guesses)):
        root[0] = u
        guess(graph, odds, root, u, size - 1, guesses[u : u + 1])
    return guesses


@kernel
def _descend(graph: Csr, odds: Odds, size: int, roots: Array) -> tuple[Array, int]:
    n, found = len(graph.split), np.zeros((5, size - 1, len(roots)))
    words, extension, guesses = np.zeros(n, np.int64), np.empty(n, np.uint32), np.empty(n)
    state, work, made, seen = odds.state, 0, 0, np.full(BUCKETS, -1)
    while made < len(roots) and (made < _FEWEST or work < _BUDGET):
        root = roots[made]
        extension[0], first, stop, weight = root, 0, 1, 1.0
        for level in range(size - 1):
            if first == stop:
                break
            guess(graph, odds, extension[first:stop], root, size - 1 - level, guesses[first:stop])
            state, bits = draw(state)
            at, chance = _pick(guesses[first:stop], uniform(bits))
            v, first, weight = i64(extension[first + at]), first + at + 1, weight / chance
            stop = descend_to(graph, root, v, level, words, extension, stop)
            found[4, level, made] = distinct_words(words, extension[first:stop], seen, made * size + level)
            found[0, level, made], found[1, level, made] = weight, guesses[first - 1]
            found[2, level, made], found[3, level, made] = degree(graph, v), stop - first
            work += degree(graph, v) + 2 * (stop - first)
        for i in range(stop):
            words[extension[i]] = 0
        made += 1
    return found, made


@step
def _pick(guesses: Array, goal: float) -> tuple[int, float]:
    total = 0.0
    for each in guesses:
        total += each
    even, leaning = (_EVEN / len(guesses), (1 - _EVEN) / total) if total else (1 / len(guesses), 0.0)
    at = 0
    while at < len(guesses) - 1 and goal >= even + leaning * guesses[at]:
        goal, at = goal - even - leaning * guesses[at], at + 1
    return at, even + leaning * guesses[at]
