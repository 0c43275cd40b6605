"""The census of a network and of its replicas: plan the parts, run those not yet done, and add them up."""

import collections
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import polars as pl
from distributed.system import MEMORY_LIMIT

from motifmill.census.counter import Counter
from motifmill.errors import InputError
from motifmill.graph.store import Graph
from motifmill.notices import counted, duration, log
from motifmill.nulls.model import NullModel
from motifmill.runtime import census_tasks
from motifmill.runtime.census_plan import Plan, make_plan, memory_needed, table_bytes
from motifmill.runtime.forecast import expected_subgraphs, time_census
from motifmill.runtime.plan import batches, task_seconds
from motifmill.runtime.pool import Pool, Task
from motifmill.runtime.progress import Progress
from motifmill.stats.table import ORIGINAL, stored, wide
from motifmill.storage.checkpoints import Checkpoint, Checkpoints
from motifmill.storage.folder import as_json, checksum

_WORTH_A_FORECAST, _WORTH_A_TRIAL = 10.0, 120.0  # seconds
_FEWEST_ROWS_TO_FOLD = 2_000_000


class Censuses(NamedTuple):
    by_size: dict[int, pl.DataFrame]  # replica, motif, count
    calibration: dict[str, Any]
    events: dict[str, int]


def require_resources(pool: Pool, counters: Sequence[Counter]) -> None:
    for counter in counters:
        if counter.resource:
            pool.require(counter.resource, counter.verify)


class CensusJob:
    """`numbers` are the graphs to count: replicas' numbers, and ORIGINAL."""

    def __init__(
        self,
        pool: Pool,
        graph: Graph,
        checkpoints: Checkpoints,
        counters: Sequence[Counter],
        numbers: Sequence[int],
        model: NullModel | None = None,
        calibration: dict[str, Any] | None = None,
    ) -> None:
        self.pool, self.graph, self.checkpoints, self.counters, self.model = pool, graph, checkpoints, counters, model
        self.numbers, self.replicas = set(numbers), [number for number in numbers if number != ORIGINAL]
        require_resources(pool, counters)
        pool.require_memory(partial(memory_needed, graph, counters, model, len(self.replicas)))
        plan = f"plan-{checksum(as_json(list(map(repr, counters))))[:8]}"  # --method and --device have their own
        known = {plan: checkpoints.recall(plan), "calibration": calibration or checkpoints.recall("calibration")}
        calls: dict[str, Any] = {plan: partial(make_plan, counters, len(self.replicas), pool.threads)}
        if model is not None:
            calls["calibration"] = partial(census_tasks.calibrate, model)
        calls = {name: call for name, call in calls.items() if known[name] is None}
        for name, value in zip(calls, pool.gather("Planning", list(calls.values()), graph)):
            checkpoints.remember(name, value)
            known[name] = value
        self.plan, self.calibration = Plan.from_json(known[plan]), known["calibration"] or {}
        # Units of another plan are other ranges of roots, or the same ranges as another counter reads them.
        self._stamp = checksum(as_json([self.plan, list(map(repr, counters))]))[:8]
        self._drawing = model.seconds(graph.info["pairs"], self.calibration) if model else 0.0

    def run(self) -> Censuses:
        total, events = _Sum(), collections.Counter[str]()
        for _, part in self.checkpoints.load(self._wanted):
            total.add(part.frame)
            events.update(part.events)
        seconds = sum(task.seconds for task in self._tasks())
        self._announce(seconds)
        unsaved: list[Checkpoint] = []
        with Progress("Counting", seconds) as progress:
            try:
                for task, (frame, happened) in self.pool.map(self._tasks(), progress, self.graph):
                    unsaved.append(Checkpoint(frame, task.tag, happened))
                    total.add(frame)
                    events.update(happened)
                    self._require_room(frame)
                    # Results that land together share a file, or a slow store would hold up a large cluster.
                    if not self.pool.backlog or len(unsaved) > self.pool.threads:
                        self._save(unsaved)
            finally:
                self._save(unsaved)
        by_size = {each.size: each.classes(total.take(each.size)) for each in self.counters}
        return Censuses(by_size, self.calibration, dict(sorted(events.items())))

    def _require_room(self, frame: pl.DataFrame) -> None:
        """The classes of a replica are known only once one is counted. That is soon, and running out comes late."""
        drawn = frame["replica"].filter(frame["replica"] != ORIGINAL)
        classes = len(drawn) // max(drawn.n_unique(), 1)
        if (needed := table_bytes(classes, len(self.replicas))) > MEMORY_LIMIT:
            raise InputError(
                f"A replica has about {classes:,} classes, so the table of {len(self.replicas):,} needs about "
                f"{needed / 1e9:.0f} GB of memory, and this machine has {MEMORY_LIMIT / 1e9:.0f} GB. "
                f"Use a smaller --size, or at most about --replicas {MEMORY_LIMIT // table_bytes(classes, 1) * 3 // 4}."
            )

    def _save(self, parts: list[Checkpoint]) -> None:
        """Empties the list."""
        taken, parts[:] = parts[:], []
        if taken and self.checkpoints.folder is not None:
            frame = stored(pl.concat(wide(part.frame) for part in taken))
            events = collections.Counter[str]()
            for part in taken:
                events.update(part.events)
            self.checkpoints.save(Checkpoint(frame, [unit for part in taken for unit in part.units], dict(events)))

    def _wanted(self, units: list[str]) -> bool:
        named = (unit.split("/") for unit in units)
        return all(stamp == self._stamp and int(number) in self.numbers for stamp, number, *_ in named)

    def _tasks(self) -> Iterator[Task]:
        if ORIGINAL in self.numbers:
            for unit, counter, part, seconds in self._parts(ORIGINAL):
                yield Task(partial(census_tasks.count_part, counter, part), seconds, [unit])
        drawing = self.model, self.calibration, self.counters
        if self.plan.split_replicas:
            for number in self.replicas:
                replica = Task(partial(census_tasks.draw_replica, *drawing, number))  # type: ignore[arg-type]
                for unit, counter, part, seconds in self._parts(number):
                    first = counter is self.counters[0] and part.first == part.share == 0
                    call = partial(census_tasks.count_replica_part, counter, part, number, first)
                    yield Task(call, seconds + first * self._drawing, [unit], replica)
            return
        each = self.plan.seconds + self._drawing
        left = [number for number in self.replicas if f"{self._stamp}/{number}" not in self.checkpoints.done]
        for numbers in batches(left, each, task_seconds(each * len(left), self.pool.threads, 0)) if left else ():
            call = partial(census_tasks.count_replicas, *drawing, numbers)  # type: ignore[arg-type]
            yield Task(call, each * len(numbers), [f"{self._stamp}/{number}" for number in numbers])

    def _parts(self, number: int) -> Iterator[tuple[str, Counter, Any, float]]:
        for counter, parts in zip(self.counters, self.plan.parts):
            for i, (part, seconds) in enumerate(parts):
                if (unit := f"{self._stamp}/{number}/{counter.size}/{i}") not in self.checkpoints.done:
                    yield unit, counter, part, seconds

    def _announce(self, seconds: float) -> None:
        if seconds / self.pool.threads < _WORTH_A_FORECAST:
            return
        sizes = [counter.size for counter in self.counters]
        (subgraphs,) = self.pool.gather("Forecasting", [partial(expected_subgraphs, sizes)], self.graph)
        if seconds / self.pool.threads > _WORTH_A_TRIAL:  # as `estimate` does
            timed = self.pool.gather("Forecasting", [partial(time_census, each) for each in self.counters], self.graph)
            seconds *= (sum(timed) + self._drawing) / (self.plan.seconds + self._drawing)
        replicas = f", and about as many in each of {counted(len(self.replicas), 'replica')}" * bool(self.replicas)
        log.info(
            f"Forecast: {sum(subgraphs):.2g} subgraphs{replicas}; "
            f"about {duration(seconds / self.pool.threads)} on {counted(self.pool.threads, 'core')}."
        )


class _Sum:
    """Adds up tallies as they arrive, in memory that follows the distinct keys and not the parts."""

    def __init__(self) -> None:
        schema = {"replica": pl.Int32, "size": pl.Int8, "key": pl.String, "count": pl.Int128}
        self._frames, self._rows = [pl.DataFrame(schema=schema)], 0

    def add(self, frame: pl.DataFrame) -> None:
        self._frames.append(wide(frame))
        self._rows += frame.height
        if self._rows > max(self._frames[0].height, _FEWEST_ROWS_TO_FOLD):
            self._frames, self._rows = [self._folded()], 0

    def take(self, size: int) -> pl.DataFrame:
        """Hands over one size's sums, and lets go of them."""
        rest, self._frames = self._frames, [frame.filter(size=size) for frame in self._frames]
        rest = [frame.filter(pl.col("size") != size) for frame in rest]
        sums, self._frames = self._folded().drop("size"), rest
        return sums

    def _folded(self) -> pl.DataFrame:
        return pl.concat(self._frames).group_by("replica", "size", "key").agg(pl.col("count").sum())
