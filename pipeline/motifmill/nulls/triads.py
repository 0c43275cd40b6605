"""Random networks with the census of size 3 of the original, by annealing (Milo et al., 2002).

A replica of `switch`, which has forgotten the original, is annealed to its census. That leaves the triangles more
evenly spread than they are in a typical graph with this census, so the graph is then stirred near the census, where
it moves freely, and annealed again over the small gap. Last, it wanders among graphs with that very census.

On a few crowded nodes, switches may not lead to the census at all. But there a replica of `switch` often has it by
chance, so they are drawn until one does. A two-mode network has no triangles, so there `switch` is enough.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np

from motifmill.errors import InputError
from motifmill.graph import csr
from motifmill.graph.csr import IN, MUTUAL, OUT, Csr, Pairs
from motifmill.graph.graph import Graph
from motifmill.graph.network import Network
from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array, u64
from motifmill.kernels.random import PILOT, REPLICA, stream
from motifmill.notices import counted
from motifmill.nulls import annealing
from motifmill.nulls.annealing import CLASSES, SIZE, SQUARE, TILT, Census, Stubs
from motifmill.nulls.detours import MOST_EDGES
from motifmill.nulls.model import Replica, Spec
from motifmill.nulls.switch import Switch, switches
from motifmill.patterns.codes import code_of, motif_ids

_FEWEST_ATTEMPTS = 400  # in a sweep
_MOST_SWEEPS, _PATIENCE = 2000, 100  # of annealing
_SHORTEST_ROUND, _ROUND_PER_TRIANGLE = 2000, 50  # attempts between two coolings
_LIGHTEST, _HEAVIEST, _COOLING, _WARMING = 2.0, 100.0, 1.2, 0.9
_TRIANGLES_PER_VARIANCE = 32  # how soft the well is
_POINTS, _STRIDE = 64, 4  # of the pilot
_LEAST_STIRRING = 16  # sweeps
_LAST_SWEEPS, _MOST_EXCURSIONS = 4, 100_000  # but one sweep at least
_PILOT_TRIALS, _FEWEST_HITS, _MOST_TRIALS = 200, 5, 1000  # of rejection
_PILOT_NUMBER = 2**32 - 1  # no replica's
_LOOKUPS_PER_CALL = 50_000_000
_HUB, _ROW_WORDS_PER_PAIR = 48, 8  # the least degree that gets a row of bits, and the room for those


@dataclass(frozen=True, eq=False)
class Triads(Switch):
    keeps = Switch.keeps + ", and are annealed towards the network's census of size 3"

    @classmethod
    def of(cls, graph: Graph, spec: Spec, sides: Array | None) -> Self:
        if graph.coloured:
            raise InputError(
                "--null triads keeps the uncoloured census of size 3, and this network has colours. "
                "Read it without labels, or choose another --null."
            )
        return super().of(graph, spec, sides)

    @classmethod
    def account(cls, record: dict[str, Any]) -> list[str]:
        said, stirring = super().account(record), record["calibration"].get("stirring")
        if stirring is None:
            return [*said, "With no triangles to anneal, all had the network's census of size 3."]
        how = "Such networks were drawn until one had the network's census of size 3"
        if not record["calibration"]["by_rejection"]:
            how = (
                "Each was then annealed to the network's census of size 3, stirred near it for "
                f"{switches(stirring['sweeps'])} per edge, and annealed again"
            )
        inexact = record["events"].get("inexact_replicas", 0)
        said.append(f"{how}; {f'{inexact:,} did not reach it' if inexact else 'all had it'} exactly.")
        return said + ["The stirring had not levelled off in a pilot run."] * (not stirring["settled"])

    def calibrate(self, network: Network) -> dict[str, Any]:
        if self.sides is not None:
            return super().calibrate(network)
        annealer = Annealer(network)
        found: dict[str, Any] = super().calibrate(network)
        found |= {"triangles": annealer.triangles()[0].tolist(), "lookups": annealer.lookups}
        small = len(network.csr.link) <= 2 * MOST_EDGES
        hits = self._hits(network, found, _PILOT_NUMBER, range(_PILOT_TRIALS))
        found["by_rejection"] = small and len(list(itertools.islice(hits, _FEWEST_HITS))) == _FEWEST_HITS
        if self.swaps_per_edge is not None or found["by_rejection"]:
            return found | {"stirring": {"sweeps": self.swaps_per_edge or _LEAST_STIRRING, "settled": True}}
        (start,) = super().replicas(network, found, [_PILOT_NUMBER])
        return found | {"stirring": _pilot(Annealer(start.network, found["triangles"], stream(self.seed, PILOT, 1)))}

    def replicas(self, network: Network, calibration: dict[str, Any], numbers: Sequence[int]) -> Iterator[Replica]:
        if self.sides is not None:
            yield from super().replicas(network, calibration, numbers)
            return
        trials = range(1, _MOST_TRIALS) if calibration["by_rejection"] else ()
        for number, start in zip(numbers, super().replicas(network, calibration, numbers)):
            if trials and (hit := next(self._hits(network, calibration, number, trials), None)):
                yield Replica(hit.network, hit.events | {"triangles_missed": 0, "inexact_replicas": 0})
                continue
            annealer = Annealer(start.network, calibration["triangles"], stream(self.seed, REPLICA, number, 1))
            annealer.anneal()
            annealer.stir(calibration["stirring"]["sweeps"])
            annealer.anneal()
            annealer.wander(_LAST_SWEEPS)
            missed = int(np.abs(annealer.gap).sum())
            events = {"triangles_missed": missed, "inexact_replicas": int(missed > 0)}
            yield Replica(network._replace(csr=annealer.finish()), start.events | events)

    def _hits(
        self, network: Network, calibration: dict[str, Any], number: int, trials: Sequence[int]
    ) -> Iterator[Replica]:
        """Those of some replicas of `switch` that happen to have the census."""
        # The trial goes above the number's 32 bits, so that no two share a random stream.
        for replica in super().replicas(network, calibration, [trial << 32 | number for trial in trials]):
            if not Annealer(replica.network, calibration["triangles"]).gap.any():
                yield replica

    def seconds(self, pairs: int, calibration: dict[str, Any]) -> float:
        if self.sides is not None:
            return super().seconds(pairs, calibration)
        sweeps = 10 + calibration.get("stirring", {}).get("sweeps", self.swaps_per_edge or 100)
        return 0.002 + sweeps * pairs * (1e-7 + 1.3e-9 * calibration.get("lookups", 80)) * max(1, pairs / 50_000) ** 0.3

    def memory(self, nodes: int, pairs: int) -> int:
        return 3 * super().memory(nodes, pairs)

    def remarks(self, calibration: dict[str, Any], events: dict[str, int], replicas: int) -> list[str]:
        found = super().remarks(calibration, events, replicas)
        if inexact := events.get("inexact_replicas"):
            found.append(
                f"Annealing missed the census of size 3 in {inexact:,} of {counted(replicas, 'replica')}, by "
                f"{events['triangles_missed'] / inexact:,.1f} triangles on average; the network has "
                f"{sum(calibration['triangles']):,}. Classes that hold triangles may look over-represented for that."
            )
        if self.sides is None and not calibration["stirring"]["settled"]:
            found.append(
                f"The triangles of the pilot replica were still rearranging after {_POINTS * _STRIDE} swaps per edge, "
                "so null counts may depend on that length. Compare with a run at a higher --swaps-per-edge."
            )
        return found


class Annealer:
    """One graph under switches that watch its triangles."""

    def __init__(self, network: Network, target: Sequence[int] = (0,) * CLASSES, state: int = 0) -> None:
        graph, self.target, self.state = network.csr, np.array(target), u64(state)
        degrees = np.diff(graph.start)
        owner = np.repeat(np.arange(network.nodes, dtype=np.uint32), degrees)
        # Lists ascend, so ordering the stubs by neighbour puts each in its mate's place.
        mate, by_link = (np.argsort(key, kind="stable").astype(np.uint32) for key in (graph.neighbour, graph.link))
        link_start = np.append(
            0, np.bincount(graph.link * np.int64(network.nodes) + owner, minlength=4 * network.nodes).cumsum()
        )
        own = Csr(*(np.array(column) for column in graph))
        words, row = network.nodes // 32 + 1, np.full(network.nodes, -1)
        room = _ROW_WORDS_PER_PAIR * len(owner) // 2 // words
        hubs = np.argsort(degrees)[::-1][: min(np.count_nonzero(degrees >= _HUB), room)]
        row[hubs] = words * np.arange(len(hubs))
        rows, marks = np.zeros(words * len(hubs), np.int64), np.zeros(network.nodes, np.uint8)
        class_of, ones, forms = _triangle_classes()
        self.stubs = Stubs(own, owner, mate, by_link, link_start, class_of, ones, forms, row, rows, marks)
        self.sweep = max(len(owner) // 2, _FEWEST_ATTEMPTS) if len(owner) else 0
        self.lookups = 4 * int(np.minimum(degrees[owner], degrees[graph.neighbour]).sum()) // max(len(owner), 1) + 1
        annealing.mark(self.stubs)
        self.gap, self.tilt = self.triangles()[0] - self.target, np.zeros(CLASSES)

    def triangles(self) -> tuple[Array, float]:
        """Their numbers by class, and how much they clump."""
        sums, squares, first = np.zeros(CLASSES, np.int64), 0.0, 0
        for count in self._slices(len(self.stubs.mate)):
            squares += annealing.add_corners(self.stubs, first, first + count, sums)
            first += count
        return sums // 3, squares

    def anneal(self) -> None:
        """Closes the gap, or gives up when it has stopped shrinking."""
        census, missed, made = self._census(SIZE, _LIGHTEST), list[int](), 0
        while self.gap.any() and not _stalled(missed):
            # The last few triangles of a large graph need not wait whole sweeps for the cooling.
            attempts = min(self.sweep, _SHORTEST_ROUND + _ROUND_PER_TRIANGLE * int(np.abs(self.gap).sum()))
            for count in self._slices(attempts):
                if self.gap.any():
                    self.state = u64(annealing.anneal(self.stubs, census, count, self.state))
            # Each class cools for as long as it is off, so that a rare one is not outvoted by common ones.
            weight = census.weight[SIZE] * np.where(self.gap != 0, _COOLING, _WARMING)
            census.weight[SIZE] = weight.clip(_LIGHTEST, _HEAVIEST)
            made += attempts
            if made >= self.sweep * (len(missed) + 1):
                missed.append(int(np.abs(self.gap).sum()))

    def stir(self, sweeps: int) -> None:
        """Lets the gap float in a soft well, which is tilted against the pull of randomness until the gap is near 0."""
        census = self._census(SQUARE, 0.5 / (0.5 + self.target / _TRIANGLES_PER_VARIANCE))
        for _ in range(sweeps):
            census.weight[TILT] = self.tilt
            for count in self._slices(self.sweep):
                self.state = u64(annealing.stir(self.stubs, census, count, self.state))
            self.tilt += census.weight[SQUARE] * self.gap / 2

    def wander(self, sweeps: int) -> None:
        """Keeps the census that has been reached, whatever its gap."""
        # Small graphs need to leave the census to get about, and large ones would seldom find their way back.
        census = self._census(SIZE, math.log(np.clip(len(self.stubs.mate) / 16, 2.5, 32)))
        census = census._replace(gap=np.zeros_like(self.gap))
        for count in self._slices(min(sweeps * self.sweep, max(self.sweep, _MOST_EXCURSIONS))):
            self.state = u64(annealing.wander(self.stubs, census, count, self.state))

    def _census(self, term: int, weights: float | Array) -> Census:
        weight = np.zeros((3, CLASSES))
        weight[term] = weights
        return Census(self.gap, weight, np.zeros(CLASSES + 1, np.int64))

    def finish(self) -> Csr:
        graph, owner = self.stubs.graph, self.stubs.owner
        up = owner < graph.neighbour
        return csr.from_pairs(len(graph.split), Pairs(owner[up], graph.neighbour[up], graph.link[up]))

    def _slices(self, attempts: int) -> Iterator[int]:
        most = _LOOKUPS_PER_CALL // (self.lookups + 50) + 1
        for done in range(0, attempts, most):
            check_interrupt()
            yield min(most, attempts - done)


def _pilot(annealer: Annealer) -> dict[str, Any]:
    """Fixes how long replicas are stirred: twice as long as the clumping of triangles takes to level off."""
    annealer.anneal()
    clumping = [annealer.triangles()[1]]
    for _ in range(_POINTS):
        annealer.stir(_STRIDE)
        clumping.append(annealer.triangles()[1])
    later = clumping[_POINTS // 2 + 1 :]
    level = int(np.argmax(np.abs(np.array(clumping) - np.mean(later)) <= 2 * np.std(later, ddof=1)))
    sweeps = max(_STRIDE * min(2 * level, _POINTS), _LEAST_STIRRING)
    return {"sweeps": sweeps, "settled": 3 * level < _POINTS, "clumping": clumping}


def _stalled(missed: list[int]) -> bool:
    if len(missed) <= _PATIENCE:
        return False
    return len(missed) >= _MOST_SWEEPS or min(missed[-_PATIENCE:]) > 0.98 * min(missed[:-_PATIENCE])


@cache
def _triangle_classes() -> tuple[Array, Array, Array]:
    """Numbered by falling id, so that 0 is the one triangle of an undirected graph."""
    codes = {}
    for links in itertools.product((OUT, IN, MUTUAL), repeat=3):
        sides = list(zip(((0, 1), (0, 2), (1, 2)), links))
        arcs = [side for side, link in sides if link != IN] + [(v, u) for (u, v), link in sides if link != OUT]
        codes[links[0] << 4 | links[1] << 2 | links[2]] = code_of(arcs, 3)
    classes = np.full(64, CLASSES, np.uint8)
    classes[list(codes)] = np.unique(-np.array(motif_ids(list(codes.values()), 3)), return_inverse=True)[1]
    forms = np.array([np.resize(np.flatnonzero(classes == k), 6) for k in range(CLASSES)])
    return classes, (classes < CLASSES).astype(np.int64) << annealing.COUNT_BITS * classes, forms
