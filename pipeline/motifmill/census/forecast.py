"""Forecasts of a census, from samples of the work."""

import time
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from motifmill.census.coloured_esu.survey import survey
from motifmill.census.counter import Counter
from motifmill.errors import MotifmillError
from motifmill.graph.csr import Part, whole
from motifmill.graph.network import Network, from_arcs
from motifmill.graph.reduction import ORIGINAL
from motifmill.kernels.interrupts import check_interrupt, interruptible
from motifmill.kernels.jit import Array
from motifmill.patterns.codes import motif_ids

_TIMED_SECONDS, _TIMED_PARTS = 1.0, 12
_PER_CLASS = 4e-6  # seconds to merge, name and write one
_MOST_SHARES = 1000  # smaller shares of a root are too uneven to time


def expected_subgraphs(network: Network, size: int) -> float:
    return survey(network.csr, size).subgraphs


class Trial(NamedTuple):
    seconds: float  # on one core
    classes: float  # at most about so many: the rate at which the last part met new ones, kept up to the end


def try_census(counter: Counter, network: Network) -> Trial:
    """The counter's own forecast of one census, corrected by timing some small parts spread over it."""
    _warm_up(counter.rehearsal(network.csr), network)
    costs = counter.costs(network.csr)
    forecast = float(costs.sum())
    small = max(_TIMED_SECONDS / _TIMED_PARTS, 2e-8 * len(network.csr.link))
    if not counter.divisible and forecast > _TIMED_PARTS * small:
        return Trial(forecast, 0)
    # Each small part pays for merging its classes, so a census that is little longer than they are is timed whole.
    parts = _spread(costs, small) if forecast > 1.5 * _TIMED_PARTS * small else [(whole(network.csr), forecast)]
    began = time.thread_time()
    prepared = counter.bind(network, ORIGINAL)
    preparing, taken, promised, classes = time.thread_time() - began, 0.0, 0.0, 0.0
    seen: set[int] = set()

    def overdue() -> bool:
        return time.thread_time() - began > preparing + (3 if promised else 8) * _TIMED_SECONDS

    with suppress(MotifmillError), interruptible(overdue):
        for part, seconds in parts:
            check_interrupt()
            before = len(seen)
            seen.update(map(counter.class_key, counter.count(prepared, part)))
            taken, promised = time.thread_time() - began - preparing, promised + seconds
            classes = len(seen) + (len(seen) - before) * (forecast - promised) / max(seconds, 1e-9)
    if not promised:  # the first part was cut short, so the forecast is too low by at least this much
        taken, promised = time.thread_time() - began - preparing, parts[0][1] if parts else 0.0
    counting = forecast * taken / promised if promised else forecast
    return Trial(preparing + counting + _PER_CLASS * classes, classes)


def _spread(costs: Array, seconds: float) -> list[tuple[Part, float]]:
    """Parts of about `seconds` at even steps through the work, in an order that may be cut short."""
    before = np.concatenate([[0.0], np.cumsum(costs)])
    parts = []
    for i in np.random.default_rng(0).permutation(_TIMED_PARTS):
        first = int(np.searchsorted(before, (i + 0.5) / _TIMED_PARTS * before[-1], side="right")) - 1
        stop = max(first + 1, int(np.searchsorted(before, before[first] + seconds, side="right")) - 1)
        cost = float(before[stop] - before[first])
        if cost <= _MOST_SHARES * seconds:
            shares = max(1, round(cost / seconds))
            parts.append((Part(first, stop, int(i) % shares, shares), cost / shares))
    return parts


def _warm_up(counter: Counter, network: Network) -> None:
    """Compiles or loads the kernels, which is no part of the forecast."""
    ends = np.array([0, 0, 1], np.uint32), np.array([1, 2, 2], np.uint32)
    node_colours = None if network.node_colours is None else np.zeros(3, np.uint32)
    colours = None if network.arc_colours is None else np.ones(3, np.uint32)
    triangle = from_arcs(3, *ends, colours, network.directed, node_colours)
    counter.count(counter.bind(triangle, ORIGINAL), whole(triangle.csr))
    motif_ids([2], 2)
