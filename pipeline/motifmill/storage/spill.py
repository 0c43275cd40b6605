"""Tables on their way from one stage to the next."""

import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from motifmill.kernels.jit import Array
from motifmill.storage.folder import Folder


@dataclass(frozen=True)
class Spilled:
    """A handle that is small enough to pass through the client, or the table itself if there is no folder."""

    rows: int
    place: pl.DataFrame | tuple[Folder, str, int, int]

    def get(self) -> pl.DataFrame:
        if isinstance(self.place, pl.DataFrame):
            return self.place
        folder, name, start, end = self.place
        return pl.read_ipc_stream(folder.read(name, start, end))


def spill(folder: Folder | None, frames: Sequence[pl.DataFrame]) -> list[Spilled]:
    """Writes tables as one file. Its name is new each time, so a retried task disturbs no reader."""
    if folder is None:
        return [Spilled(frame.height, frame) for frame in frames]
    # The old layout for text, since slices of the new one would each carry the whole buffer.
    blobs = [frame.write_ipc_stream(None, compat_level=pl.CompatLevel.oldest()).getvalue() for frame in frames]
    name, ends = uuid.uuid4().hex, np.cumsum([len(blob) for blob in blobs]).tolist()
    folder.write(name, b"".join(blobs), durable=False)
    return [Spilled(frame.height, (folder, name, start, end)) for frame, start, end in zip(frames, [0, *ends], ends)]


def gather(handles: Iterable[Spilled]) -> pl.DataFrame:
    return pl.concat([handle.get() for handle in handles])


def deal(frame: pl.DataFrame, bucket: Array, buckets: int) -> tuple[list[pl.DataFrame], Array]:
    """Splits rows by their bucket. Also returns the order in which they then stand."""
    if buckets == 1:
        return [frame], np.arange(frame.height)
    order = np.argsort(bucket.astype(np.uint16), kind="stable")
    return cut(frame[order], np.bincount(bucket, minlength=buckets).tolist()), order


def cut(frame: pl.DataFrame, lengths: Sequence[int]) -> list[pl.DataFrame]:
    return [frame.slice(int(end) - length, length) for end, length in zip(np.cumsum(lengths), lengths)]
