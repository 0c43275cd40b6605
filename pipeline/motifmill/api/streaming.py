"""Tables too large to hold, which go to the output folder part by part. Each part is its own checkpoint."""

import collections
import shutil
from collections.abc import Callable, Sequence

import polars as pl
import psutil

from motifmill.api.job import Job
from motifmill.errors import InputError
from motifmill.runtime.pool import Task
from motifmill.runtime.progress import Progress
from motifmill.storage.checkpoints import Checkpoint, decode
from motifmill.storage.folder import Folder, as_parquet
from motifmill.storage.manifest import files_of, read_file

_ROWS_PER_PART = 2_000_000
_WORST_GUESS = 50  # long text ids can take this many times the bits of their numbers


class StreamedTable:
    """It starts with those of the `wanted` units that an interrupted run, or one with fewer replicas, has `done`."""

    def __init__(self, job: Job, name: str, wanted: set[str]) -> None:
        self.job, self.name = job, name
        self.done: set[str] = set()
        self.events = collections.Counter[str]()
        self._frames: dict[str, pl.DataFrame] = {}
        if job.earlier is not None and job.output is not None:
            for file in files_of(job.earlier.info, name):
                part = decode(read_file(job.output.folder, job.earlier.info, file))
                self._keep(part, job.earlier.info["files"][file], job.output.folder / file)
        for digest, part in job.checkpoints.load(
            lambda units: wanted.issuperset(units) and self.done.isdisjoint(units)
        ):
            self._keep(part, digest)

    def fill(self, title: str, tasks: Sequence[Task], named: Sequence[str] = ()) -> None:
        """A task returns a frame, with node numbers in the `named` columns, and its events.

        Its tag lists its units. They name its file, and must sort as the parts should.
        """
        job = self.job
        with Progress(title, sum(task.seconds for task in tasks)) as progress:
            for task, (frame, events) in job.pool.map(tasks, progress, job.graph):
                part = Checkpoint(job.graph.named(frame, *named), task.tag, events)
                self._keep(part, job.checkpoints.save(part))

    def in_memory(self) -> dict[str, pl.DataFrame]:
        """For `Job.result`: the table, if there is no folder to hold it."""
        return {self.name: pl.concat(frame for _, frame in sorted(self._frames.items()))} if self._frames else {}

    def _keep(self, part: Checkpoint, digest: str, file: Folder | None = None) -> None:
        self.done.update(part.units)
        self.events.update(part.events)
        output, kept = self.job.output, self.job.checkpoints.folder
        if output is None or kept is None:
            self._frames[part.units[0]] = part.frame
        else:
            output.adopt(
                f"{self.name}.parquet/part-{part.units[0]}.parquet", file or kept / f"{digest}.parquet", digest
            )


def stream_rows(job: Job, name: str, table: pl.DataFrame, named: Sequence[str]) -> dict[str, pl.DataFrame]:
    """Names the nodes of a finished table. A long one goes to the folder in parts; any other is for `Job.result`."""
    if job.output is None or table.height <= _ROWS_PER_PART:
        return {name: job.graph.named(table, *named)}
    for number, part in enumerate(table.iter_slices(_ROWS_PER_PART)):
        job.output.stage(f"{name}.parquet/part-{number:06}.parquet", as_parquet(job.graph.named(part, *named)))
    return {}


def require_room(
    job: Job,
    rows: int,
    columns: int,
    mend: str,
    ids: bool = True,
    exact: bool = True,
    row_bytes: Callable[[], float] | None = None,
) -> None:
    """Refuses a table of node ids, or of sparse counts, that would not fit where it is to go.

    `row_bytes` measures a row as Parquet, and is called only if the disk may be too small.
    """
    if job.output is None:
        need, free = (16 if ids else 8) * rows * columns, psutil.virtual_memory().available
        where = "memory, as there is no --out"
    elif job.output.folder.local:
        # Parquet stores a value's place in a dictionary.
        bits = max(job.graph.info["nodes"], 2).bit_length() if ids else 1
        need, free, where = rows * columns * bits // 8, shutil.disk_usage(job.output.folder.path()).free, "disk"
        if kept := job.checkpoints.folder:  # an interrupted job's parts have their room already
            free += kept.fs.du(kept.path()) if kept.fs.exists(kept.path()) else 0
        if row_bytes and need * _WORST_GUESS > free:
            need = int(rows * row_bytes())
    else:
        return
    if need > free:
        raise InputError(
            f"The table would have {'' if exact else 'at least '}{rows:,} rows and take about {need / 1e9:,.1f} GB "
            f"of {where}, and {free / 1e9:,.1f} GB are free. {mend}"
        )
