"""Refuses a table that would not fit where it is to go."""

import shutil
from collections.abc import Callable
from pathlib import Path

from motifmill.errors import InputError
from motifmill.memory import require_memory
from motifmill.runtime.job import Job
from motifmill.storage.folder import Folder

_WORST_GUESS = 50  # long text ids can take this many times the bits of their numbers


def require_room(
    job: Job,
    rows: int,
    columns: int,
    mend: str,
    ids: bool = True,
    exact: bool = True,
    row_bytes: Callable[[], float] | None = None,
) -> None:
    """For a table of node ids, or of sparse counts. `row_bytes` measures a row as Parquet, if the disk may be small."""
    what = f"A table of {'' if exact else 'at least '}{rows:,} rows"
    if job.output is None:
        require_memory((16 if ids else 8) * rows * columns, f"{what}, with no --out,", mend)
        return
    # Parquet stores a value's place in a dictionary.
    need = rows * columns * (max(job.graph.info["nodes"], 2).bit_length() if ids else 1) // 8
    if row_bytes and need * _WORST_GUESS > _free_disk(job):
        need = int(rows * row_bytes())
    require_disk(job, need, what, mend)


def require_disk(job: Job, need: float, what: str, mend: str, folder: Folder | None = None) -> None:
    """In the job's own folder, unless another is given."""
    if need > (free := _free_disk(job) if folder is None else _free_in(folder)):
        raise InputError(
            f"{what} would take about {need / 1e9:,.1f} GB of disk, and {free / 1e9:,.1f} GB are free. {mend}"
        )


def _free_in(folder: Folder) -> float:
    if not folder.local:
        return float("inf")
    return shutil.disk_usage(next(each for each in Path(folder.path()).parents if each.exists())).free


def _free_disk(job: Job) -> float:
    folder, kept = job.output.folder if job.output else job.checkpoints.folder, job.checkpoints.folder
    if folder is None or not folder.local:
        return float("inf")
    # An interrupted job's parts have their room already.
    return shutil.disk_usage(folder.path()).free + (kept.fs.du(kept.path()) if kept and kept.exists() else 0)
