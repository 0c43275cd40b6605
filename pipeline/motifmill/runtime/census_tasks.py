"""What workers do for a census of a network and its replicas."""

import collections
import itertools
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from motifmill.census.counter import Counter, Tally
from motifmill.graph.csr import Part
from motifmill.kernels.interrupts import check_interrupt
from motifmill.nulls.model import NullModel
from motifmill.runtime.worker_cache import Resident
from motifmill.stats.table import ORIGINAL, stored

_ENTRIES_IN_HAND = 1_000_000  # of replicas that are drawn and not yet counted

Events = dict[str, int]
Counted = tuple[pl.DataFrame, Events]


def calibrate(model: NullModel, resident: Resident) -> dict[str, Any]:
    return model.calibrate(resident.network)


def count_part(counter: Counter, part: Part, resident: Resident) -> Counted:
    prepared = resident.shared(counter, partial(counter.bind, replica=ORIGINAL))
    return _rows([(ORIGINAL, counter.size, counter.count(prepared, part))]), {}


def count_replicas(
    model: NullModel, calibration: dict[str, Any], counters: Sequence[Counter], numbers: list[int], resident: Resident
) -> Counted:
    """Draws and counts several replicas of a small graph."""
    tallies: list[tuple[int, int, Tally]] = []
    events, replicas = collections.Counter[str](), zip(numbers, model.replicas(resident.network, calibration, numbers))
    together = _ENTRIES_IN_HAND // len(resident.network.csr.link) + 1
    while drawn := list(itertools.islice(replicas, together)):
        for _, replica in drawn:
            events.update(replica.events)
        for counter in counters:
            for (number, _), tally in zip(drawn, counter.count_whole((i, each.network) for i, each in drawn)):
                check_interrupt()
                tallies.append((number, counter.size, tally))
    return _rows(tallies), dict(events)


def draw_replica(
    model: NullModel, calibration: dict[str, Any], counters: Sequence[Counter], number: int, resident: Resident
) -> tuple[dict[int, Any], Events]:
    """Draws one replica of a large graph, for many tasks to count."""
    (replica,) = model.replicas(resident.network, calibration, [number])
    return {counter.size: counter.bind(replica.network, number) for counter in counters}, replica.events


def count_replica_part(
    counter: Counter, part: Part, number: int, first: bool, resident: Resident, drawn: tuple[dict[int, Any], Events]
) -> Counted:
    prepared, events = drawn
    return _rows([(number, counter.size, counter.count(prepared[counter.size], part))]), events if first else {}


def _rows(tallies: Iterable[tuple[int, int, Tally]]) -> pl.DataFrame:
    replicas, sizes, each = zip(*tallies)
    lengths = [len(tally) for tally in each]
    counts = [count for tally in each for count in tally.values()]
    fits = not counts or (min(counts) >= -(2**63) and max(counts) < 2**63)
    columns = {
        "replica": np.repeat(replicas, lengths).astype(np.int32),
        "size": np.repeat(sizes, lengths).astype(np.int8),
        "key": pl.Series([str(key) for tally in each for key in tally], dtype=pl.String),
        "count": pl.Series(counts, dtype=pl.Int64 if fits else pl.Int128),
    }
    return stored(pl.DataFrame(columns))
