"""RAND-ESU's probabilities (Wernicke, 2006), chosen per branch and not just per level.

A branch is entered with a chance that follows a guess at its size, so a hub's branches are entered for certain and
thinned further down. The guess bears on the variance only: what is found weighs the inverse of its chance. The last
choice is of a subgraph one node short, which is completed by every one of its neighbours. See sampling/parents.py.

Size alone would never lead to a clique among the stars of a hub. So a branch has a second claim, by the rarity of its
stratum (strata.py), and gets the larger of the two chances.

BATCHES independent samples share one walk, each as a bit of a mask, and their spread gives the standard error.
"""

from typing import NamedTuple

import numpy as np

from motifmill.graph.csr import Csr, degree, entries, upper
from motifmill.kernels.jit import Array, i64, kernel, lowest_bit, routine, step, u64
from motifmill.kernels.random import draw, uniform
from motifmill.kernels.search import first_above

BATCHES = 64
_MOST_BOOSTED = 64  # children of an edge or more in a batch, since a replica may be full of what the network lacks


class Odds(NamedTuple):
    least: float  # a subgraph's least chance in one batch; 0 means that nothing is sampled
    typical: float  # the completions of an average subgraph that is one node short
    scale: Array  # float64 [level]: turns a guess into a multiple of the least chance
    reach: Array  # float64 [n]: from `reaches`
    state: int  # uint64
    batched: bool  # whether totals are kept by batch
    unit: float  # the weight of a subgraph that had the least chance; weights are whole, so sums are exact
    boost: Array  # float64 [level, stratum]: the multiple of the least chance that it claims


def certainty() -> Odds:
    return Odds(0.0, 1.0, np.zeros(0), np.zeros(0), u64(0), False, 1.0, np.zeros((0, 0)))


@kernel
def reaches(graph: Csr) -> Array:
    """The paths of two edges from each node, but for those through its busiest neighbour, the likely way in."""
    reach = np.zeros(len(graph.split))
    for u in range(len(reach)):
        most = 0
        for e in entries(graph, u):
            onward = degree(graph, i64(graph.neighbour[e])) - 1
            reach[u], most = reach[u] + onward, max(most, onward)
        reach[u] -= most
    return reach


@routine
def guess(graph: Csr, odds: Odds, candidates: Array, root: int, left: int, guesses: Array) -> None:
    """For each candidate, the last choices below it, where one with many completions counts as several.

    `left` nodes are still to add after the candidate.
    """
    if left == 1:
        for i in range(len(candidates)):
            guesses[i] = max(1.0, (len(candidates) - 2 + degree(graph, i64(candidates[i]))) / odds.typical)
        return
    mass = squares = 0.0
    widest = float(degree(graph, root))
    for i in range(len(candidates) - 1, -1, -1):
        v = i64(candidates[i])
        own = float(degree(graph, v) - 1)
        onward = min(odds.reach[v], own * widest)
        onward_squares = onward * onward / max(own, 1.0)
        if v == root:
            own = onward = onward_squares = 0.0
            for e in upper(graph, v):
                further = float(degree(graph, i64(graph.neighbour[e])) - 1)
                own, onward, onward_squares = own + 1, onward + further, onward_squares + further * further
        slots, paths = len(candidates) - 1 - i + own, mass + onward
        fanout = paths / max(slots, 1.0)
        # A hub among the candidates gives more than the mean fan-out would.
        skew = max(squares + onward_squares - fanout * paths, 0.0) / (paths + slots * slots / 2 + 1)
        guesses[i] = max(_forests(slots, fanout, skew, left - 1), _forests(slots, fanout, skew, left) / odds.typical)
        mass, squares = mass + own, squares + own * own


@step
def _forests(slots: float, fanout: float, skew: float, nodes: int) -> float:
    """The ways to add some nodes in a tree whose every node opens `fanout` further slots."""
    ways, orders = slots, 1.0
    for j in range(1, nodes):
        ways *= max(slots + fanout * nodes - j + skew * (j > 1), 0.5)
        orders *= j + 1
    return ways / orders


@step
def weight_of(odds: Odds, chance: float) -> int:
    return i64(np.ceil(odds.unit * (odds.least / chance)))


@routine
def claim(odds: Odds, level: int, parent: float, guesses: Array, strata: Array) -> None:
    """Turns the candidates' guesses into the multiples of the least chance that they ask for."""
    most, total = parent / odds.least, 0.0
    for i in range(len(guesses)):
        strata[i] = min(most, odds.boost[level, u64(strata[i])] if guesses[i] else 0.0)
        total += strata[i]
    thinned = _MOST_BOOSTED * most / max(total, _MOST_BOOSTED * most) if level > 1 else 1.0
    for i in range(len(guesses)):
        if guesses[i]:
            guesses[i] = max(1.0, max(odds.scale[level] * guesses[i], thinned * strata[i]))


@routine
def select(
    odds: Odds, level: int, parent: float, alive: int, state: int, chances: Array, masks: Array, sums: Array
) -> None:
    """Turns the candidates' claims into their chances, and gives each the batches that take it.

    Each batch takes a systematic sample, which steadies the number taken.
    """
    total, last, inverse = 0.0, level == len(odds.scale) - 1, 1 / parent
    for i in range(len(chances)):
        masks[i] = 0
        if chances[i]:
            chance = chances[i] = min(parent, odds.least * chances[i])
            if last and chance > odds.least:  # lowered to suit a whole weight
                chance = odds.least * odds.unit / weight_of(odds, chance)
            total += chance * inverse
        sums[i] = total
    rest, stream = u64(alive), u64(state)
    while rest:
        batch = u64(1) << u64(lowest_bit(rest))
        rest ^= batch
        stream, bits = draw(stream)
        goal, i = uniform(bits), 0
        while goal < total:
            i = _gallop(sums, i, len(chances), goal)
            masks[i] |= batch
            goal += 1.0


@step
def _gallop(sums: Array, low: int, stop: int, goal: float) -> int:
    """As `first_above`, but in growing strides from `low`, since the next one taken may be near or far."""
    stride = 1
    while low + stride < stop and sums[low + stride - 1] <= goal:
        low, stride = low + stride, 2 * stride
    return first_above(sums, low, min(low + stride, stop) - 1, goal)
