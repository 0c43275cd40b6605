"""What workers do for the map-reduce."""

import collections
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from motifmill.graph.network import Network
from motifmill.graph.plan import Pace, Plan
from motifmill.graph.reduction import ORIGINAL, Prepared, Reduction
from motifmill.nulls.model import NullModel
from motifmill.runtime.engines import Resident
from motifmill.storage.checkpoints import Checkpoint
from motifmill.storage.tables import as_frame

Events = dict[str, int]


class Replicas(NamedTuple):
    model: NullModel
    calibration: dict[str, Any]
    numbers: Sequence[int]

    def only(self, numbers: Sequence[int]) -> "Replicas":
        return Replicas(self.model.only(numbers), self.calibration, numbers)


def prepared(reduction: Reduction, resident: Resident) -> Prepared:
    return partial(resident.shared, reduction.preparation, reduction.prepare_own)


def plan(reduction: Reduction, pace: Pace, resident: Resident) -> Plan:
    return reduction.plan(resident.network, prepared(reduction, resident), pace)


def run_network(reduction: Reduction, plan: Plan, unit: str, resident: Resident) -> Checkpoint:
    return _result(reduction.run_whole([(ORIGINAL, resident.network)], plan), [unit], {}, False)


def run_replicas(
    reduction: Reduction, plan: Plan, replicas: Replicas, units: list[str], encode: bool, resident: Resident
) -> Checkpoint:
    events = collections.Counter[str]()

    def drawn() -> Iterator[tuple[int, Network]]:
        for number, replica in zip(replicas.numbers, replicas.model.replicas(resident.network, *replicas[1:])):
            events.update(replica.events)
            yield number, replica.network

    rows = resident.graph.named(reduction.of_replicas(reduction.run_whole(drawn(), plan)), *reduction.node_columns)
    return _result(rows, units, dict(events), encode)


def draw(reduction: Reduction, replicas: Replicas, resident: Resident) -> tuple[Any, Events]:
    """Draws and prepares one large replica, for many tasks to work on."""
    (replica,) = replicas.model.replicas(resident.network, *replicas[1:])
    return reduction.prepare(replica.network, replicas.numbers[0]), replica.events


def run_part(
    reduction: Reduction,
    part: Any,
    unit: str,
    first: bool,
    encode: bool,
    resident: Resident,
    drawn: tuple[Any, Events] | None = None,
) -> Checkpoint:
    """A replica's `first` part carries its events."""
    rows = reduction.run(drawn[0] if drawn else prepared(reduction, resident)(), part)
    if reduction.streamed:
        rows = resident.graph.named(rows, *reduction.node_columns)
    return _result(rows, [unit], drawn[1] if drawn and first else {}, encode)


def combine(reduction: Reduction, results: list[Checkpoint], resident: Resident) -> Checkpoint:
    return _result(reduction.combine(as_frame(each.chunk) for each in results), [], total_events(results), False)


def finish(
    reduction: Reduction, results: list[Checkpoint], number: int, unit: str, encode: bool, resident: Resident
) -> Checkpoint:
    total = combine(reduction, results, resident)
    rows = reduction.finish(as_frame(total.chunk), prepared(reduction, resident))
    if number == ORIGINAL:
        return _result(rows, [unit], total.events, False)
    return _result(
        resident.graph.named(reduction.of_replicas(rows), *reduction.node_columns), [unit], total.events, encode
    )


def total_events(results: Iterable[Checkpoint]) -> Events:
    events = collections.Counter[str]()
    for each in results:
        events.update(each.events)
    return dict(events)


def _result(rows: pl.DataFrame, units: list[str], events: Events, encode: bool) -> Checkpoint:
    result = Checkpoint(rows, units, rows.height, events)
    return result.encoded() if encode else result
