from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from motifmill.api.command import command
from motifmill.api.drawing import draw_sample
from motifmill.api.locating import MotifJob
from motifmill.api.result import Result
from motifmill.api.streaming import StreamedTable, require_room, stream_rows
from motifmill.kernels.jit import Array
from motifmill.kernels.random import SAMPLE, stream
from motifmill.matching import Matcher
from motifmill.matching.search import Search
from motifmill.options.locations import Instances
from motifmill.runtime.plan import cut
from motifmill.runtime.pool import Task
from motifmill.storage.folder import as_parquet

_ROWS_PER_PART = 1_000_000
_PILOTS, _ROWS_PER_PILOT = 16, 250_000
_STRETCHES_PER_PART = 32  # each may take as long as a task of the count


class _Stretch(NamedTuple):
    """A range of stems. The search gives every occurrence a rank, and theirs begin at `rank`."""

    first: int
    stop: int
    rank: int
    wanted: Any  # ascending ranks, as a range or an array


@command(Instances)
def instances(network: Any, spec: Instances) -> Result:
    """Counts first, so that the table's size is known, its parts are even, and a sample is a choice of ranks."""
    with MotifJob("instances", network, spec, ["instances"]) as job:
        if job.finished:
            return job.finished
        plan, size, counted, total = job.plan(0), job.matcher.size, [], 0
        mend = "Draw a smaller sample with --limit, or choose some nodes with --node."

        row_bytes = cache(partial(_row_bytes, job))

        def check(rows: int) -> None:
            if spec.limit and rows >= spec.limit:  # a sample's rows have less in common than a pilot's
                require_room(job, spec.limit, size, mend, row_bytes=row_bytes if rows < 2 * spec.limit else None)
            elif rows:
                require_room(job, rows, size, mend, exact=False, row_bytes=row_bytes)

        check(int(plan["fewest"]))
        if spec.limit and (drawn := draw_sample(job, plan, spec.limit, spec.seed)) is not None:
            facts = {"occurrences": None, "estimated_occurrences": plan["likely"], "rows": spec.limit}
            tables = stream_rows(job, "instances", pl.DataFrame(drawn, _columns(size), orient="row"), _columns(size))
            return job.publish(job.result(tables, motif=job.motif, **facts))
        for table in job.executor.tables("Counting", plan["ranges"], job.searching(_count)):
            counted += table.rows()
            total += int(table["rows"].sum())
            check(total)
        wanted = _ranks(total, spec.limit, spec.seed)
        parts = {f"{place:015}-{rows}": part for place, rows, part in _parts(sorted(counted), wanted)}
        listed = StreamedTable(job, "instances", set(parts))
        tasks = [Task(job.searching(_list, part), 1, [unit]) for unit, part in parts.items() if unit not in listed.done]
        listed.fill("Listing", tasks, named=_columns(size))
        return job.publish(job.result(listed.in_memory(), motif=job.motif, occurrences=total, rows=len(wanted)))


def _columns(size: int) -> list[str]:
    return [f"n{i}" for i in range(size)]


def _row_bytes(job: MotifJob) -> float:
    """Rows that follow each other share most of their nodes, so only writing some tells how small they become."""
    (pilots,) = job.pool.gather("Measuring the rows", [job.searching(_pilots)], job.graph)
    sizes = [len(as_parquet(job.graph.named(rows, *rows.columns))) / rows.height for rows in pilots if rows.height]
    return float(np.mean(sizes or [0]))


def _pilots(matcher: Matcher, search: Search) -> list[pl.DataFrame]:
    """Runs of rows, from places spread evenly over the table."""
    before = np.cumsum(matcher.forecast(search).occurrences)
    firsts = np.searchsorted(before, (np.arange(_PILOTS) + 0.5) / _PILOTS * before[-1]).tolist()
    return [_list(matcher, search, [_Stretch(first, len(before), 0, range(_ROWS_PER_PILOT))])[0] for first in firsts]


def _count(matcher: Matcher, search: Search, first: int, stop: int) -> pl.DataFrame:
    counts = matcher.counts(search, first, stop)
    stems = np.flatnonzero(counts)
    stretches = [
        (first + stems[part.first], first + stems[part.stop - 1] + 1, counts[stems[part.first : part.stop]].sum())
        for part, _ in cut(counts[stems], _ROWS_PER_PART, shares=False)
    ]
    return pl.DataFrame(np.array(stretches, np.int64).reshape(-1, 3), ["first", "stop", "rows"], orient="row")


def _ranks(total: int, limit: int | None, seed: int) -> range | Array:
    if limit is None or limit >= total:
        return range(total)
    random, ranks = np.random.default_rng(stream(seed, SAMPLE)), np.empty(0, np.int64)
    if total < 4 * limit:  # NumPy's choice may hold all the ranks
        return np.sort(random.choice(total, limit, replace=False))
    while len(ranks) < limit:
        ranks = np.union1d(ranks, random.integers(total, size=limit - len(ranks)))
    return ranks


def _parts(counted: Sequence[tuple[int, int, int]], wanted: Any) -> Iterator[tuple[int, int, list[_Stretch]]]:
    """The parts of the table: their first rows, their lengths, and where their rows are found."""
    part: list[_Stretch] = []
    began = place = rank = 0
    for first, stop, rows in counted:
        end = bisect_left(wanted, rank + rows)
        for low in range(place, end, _ROWS_PER_PART):
            high = min(low + _ROWS_PER_PART, end)
            if high - began > _ROWS_PER_PART or len(part) == _STRETCHES_PER_PART:
                yield began, low - began, part
                part, began = [], low
            part.append(_Stretch(first, stop, rank, wanted[low:high]))
        place, rank = end, rank + rows
    yield began, place - began, part


def _list(matcher: Matcher, search: Search, part: Sequence[_Stretch]) -> tuple[pl.DataFrame, dict[str, int]]:
    found = [np.empty((0, matcher.size), np.uint32)]
    for first, stop, rank, wanted in part:
        left = np.arange(wanted.start, wanted.stop) if isinstance(wanted, range) else wanted
        for rows in matcher.blocks(search, first, stop):
            here, left = np.split(left, [np.searchsorted(left, rank + len(rows))])
            found.append(rows.take(here - rank, axis=0))
            rank += len(rows)
            if not len(left):
                break
    return pl.DataFrame(np.concatenate(found), _columns(matcher.size), orient="row"), {}
