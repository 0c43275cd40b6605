"""Runs the stages of an ingest so that one that was stopped goes on: each task leaves a record of what it returned."""

import io
import pickle
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import fields
from functools import partial
from typing import Any

from motifmill.errors import InputError
from motifmill.options.reading import Reading
from motifmill.readers.source import Source
from motifmill.storage.folder import Folder, checksum
from motifmill.storage.spill import PASSING, Site
from motifmill.version import __version__

_RESUMED = "read-"
# All that a record may name. Others may be able to write to its folder, and a pickle could run anything.
_RECORDED = {
    "motifmill.ingestion.edges": {"Merged", "Shard"},
    "motifmill.ingestion.ids": {"Numbered", "Parsed"},
    "motifmill.ingestion.nodes": {"Sorted", "Written"},
    "motifmill.storage.folder": {"Folder"},
    "motifmill.storage.spill": {"Spilled"},
    "motifmill.storage.tables": {"StoredFile"},
}


class Stages:
    """With no folder, all stays in memory and nothing is recorded."""

    def __init__(self, site: Site, source: Source, reading: Reading, *settings: int) -> None:
        """A record holds only for the same files, options and `settings`, in the same place."""
        self.site, self._titles = site, ""
        self.folder = site.folder and site.folder / _stamp(source, reading, site.folder.url, settings)

    def __enter__(self) -> None:
        """Removes what was read from other files, or in another way."""
        parent = self.site.folder
        for name in {file.split("/")[0] for file in parent.files()} if parent else ():
            if parent and name.startswith(_RESUMED) and parent / name != self.folder:
                parent.remove(name)

    def __exit__(self, kind: object, error: object, *trace: object) -> None:
        if self.folder and isinstance(error, InputError):  # it would only be refused again
            self.folder.remove()

    def work(self, name: str) -> Folder | None:
        """For one kind of table."""
        return self.folder and self.folder / "work" / name

    def run(self, title: str, calls: Iterable[Callable[[], Any]]) -> list[Any]:
        self._titles += title  # a record is only for the same stage, after the same ones
        if self.folder is None:
            return self.site.run(title, calls)
        records = self.folder / "records" / checksum(self._titles.encode())[:8]
        recorded = (partial(_recorded, records, str(i), call) for i, call in enumerate(calls))
        return self.site.run(title, list(recorded) if isinstance(calls, list) else recorded)

    def discard(self, *names: str) -> None:
        """Tables that no stage to come will read."""
        for name in names if self.folder else ():
            self.folder.remove(f"work/{name}")  # type: ignore[union-attr]


def _stamp(source: Source, reading: Reading, *more: Any) -> str:
    versions = [file.version() for file in source.files]
    if not versions or None in versions:
        return f"{PASSING}/{uuid.uuid4().hex}"
    options = [getattr(reading, each.name) for each in fields(Reading) if each.name != "node_labels"]
    tables = [checksum(each.write_csv().encode()) for each in (source.nodes, source.labels) if each is not None]
    return _RESUMED + checksum(repr([__version__, versions, options, tables, more]).encode())[:32]


def _recorded(records: Folder, name: str, call: Callable[[], Any]) -> Any:
    with suppress(FileNotFoundError, pickle.UnpicklingError):
        digest, _, data = records.read(name).partition(b"\n")
        if digest == checksum(data).encode():
            return _Records(io.BytesIO(data)).load()
    data = pickle.dumps(result := call(), protocol=5)
    records.write(name, [checksum(data).encode(), b"\n", data], durable=False)
    return result


class _Records(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name not in _RECORDED.get(module, ()):
            raise pickle.UnpicklingError(name)
        return super().find_class(module, name)
