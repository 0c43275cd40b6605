"""Finished parts of a job, as Parquet files named by their checksum. Each says which units of work it holds."""

import io
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import msgspec
import polars as pl

from motifmill.notices import counted, log
from motifmill.storage.folder import Folder, as_json, as_parquet, checksum

# Covers what a part means, too: raise it if a seed gives other replicas or samples, or a range of roots another tally.
# tests/stored fails when that happens.
FORMAT = 1
_KEY = "motifmill"
_READ_TOGETHER = 8  # an object store is slow to answer, not to send


class Checkpoint(NamedTuple):
    frame: pl.DataFrame
    units: list[str]
    events: dict[str, int]


def encode(part: Checkpoint) -> bytes:
    note = msgspec.json.encode({"format": FORMAT, "units": part.units, "events": part.events}).decode()
    return as_parquet(part.frame, metadata={_KEY: note})


def decode(data: bytes) -> Checkpoint:
    note = msgspec.json.decode(pl.read_parquet_metadata(io.BytesIO(data))[_KEY])
    return Checkpoint(pl.read_parquet(data), note["units"], note["events"])


def _read_all(folder: Folder) -> Iterator[tuple[str, bytes]]:
    names = [name for name in folder.files() if name.endswith(".parquet")]
    with ThreadPoolExecutor(_READ_TOGETHER) as readers:
        for first in range(0, len(names), _READ_TOGETHER):
            some = names[first : first + _READ_TOGETHER]
            yield from zip(some, readers.map(folder.read, some))


class Checkpoints:
    """With no folder, nothing is kept."""

    def __init__(self, folder: Folder | None) -> None:
        self.folder = folder
        self.done: set[str] = set()

    def load(self, wanted: Callable[[list[str]], bool]) -> Iterator[tuple[str, Checkpoint]]:
        """Each sound checkpoint whose units are wanted, with its checksum. No unit comes twice."""
        if self.folder is None:
            return
        damaged = kept = 0
        for name, data in _read_all(self.folder):
            if name != f"{checksum(data)}.parquet":
                damaged += 1
                self.folder.remove(name)
            elif wanted((part := decode(data)).units) and self.done.isdisjoint(part.units):
                self.done.update(part.units)
                kept += 1
                yield name.removesuffix(".parquet"), part
        if damaged:
            log.warning(f"{counted(damaged, 'damaged checkpoint')} will be computed again.")
        if kept:
            log.info(f"Resuming after {counted(kept, 'finished part')}.")

    def save(self, part: Checkpoint) -> str:
        if self.folder is None:
            return ""
        data = encode(part)
        # No need to wait for the disk: a torn file fails its checksum.
        self.folder.write(f"{checksum(data)}.parquet", data, durable=False)
        return checksum(data)

    def recall(self, name: str) -> Any:
        """A value that `remember` stored, or None."""
        found = self.folder and self.folder.json(f"{name}.json")
        sound = isinstance(found, dict) and found.get("checksum") == checksum(as_json(found.get("value")))
        return found["value"] if sound and found else None

    def remember(self, name: str, value: Any) -> None:
        if self.folder is not None:
            record = {"format": FORMAT, "checksum": checksum(as_json(value)), "value": value}
            self.folder.write(f"{name}.json", as_json(record))
