"""The workers' side of a job: its graph, fetched once per machine and mapped into memory, and what is prepared from it.

Tasks carry only the store's address and checksums. Scattered data would be lost with its worker.
"""

import os
import shutil
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import locket
import numpy as np
from distributed import get_worker

from motifmill.errors import InputError
from motifmill.graph.csr import Csr
from motifmill.graph.graph import Graph
from motifmill.graph.network import Network
from motifmill.kernels.interrupts import check_interrupt, interruptible
from motifmill.runtime.engines import Resident
from motifmill.storage.folder import Folder
from motifmill.storage.tables import Tables, as_bytes
from motifmill.version import __version__

_KEPT_GRAPHS = 2  # on a worker's disk
_ABANDONED = 900.0  # seconds after which a job whose client vanished is forgotten
_COLOURS = {"node_colours": "node_labels", "arc_colours": "edge_labels"}


@dataclass(frozen=True)
class OutOfReach:
    """A task's answer when its worker cannot read the store. The client then sends it."""

    worker: str
    home: str  # its scratch folder
    inherited: bool = False  # from the task that this one needs


_residents: dict[str, Resident] = {}
_held: dict[str, dict[int, Callable[..., Any]]] = {}  # by job and task, for a worker inside the client's process
_ended: deque[str] = deque(maxlen=100)
_arriving = threading.Lock()


def hold(job: str, number: int, call: Callable[..., Any]) -> Callable[..., Any]:
    """A call that pickles as no more than its number."""
    _held.setdefault(job, {})[number] = call
    return partial(serve, job, None, partial(_call_held, job, number))


def _call_held(job: str, number: int, *needed: Any) -> Any:
    return _held[job].pop(number)(*needed)


def serve(job: str, store: Tables | None, function: Callable[..., Any], *needed: Any) -> Any:
    with interruptible(lambda: job in _ended):
        check_interrupt()
        if store is None:
            return function(*needed)
        for value in needed:
            if isinstance(value, OutOfReach):
                return replace(value, inherited=True)
        resident = _resident(job, Graph(store))
        if resident is None:
            return OutOfReach(get_worker().address, get_worker().local_directory)
        return function(resident, *needed)


def within(folder: Folder, mark: str, call: Callable[[], Any]) -> tuple[bool, Any]:
    """Makes a call if this worker sees the client's mark in a folder, and says whether it did."""
    return (True, call()) if _holds(folder, [mark]) else (False, None)


def end(job: str) -> None:
    _ended.append(job)
    _residents.pop(job, None)
    _held.pop(job, None)


def receive(fingerprint: str, home: str, name: str, data: bytes) -> None:
    _inbox(Path(home), fingerprint).write(name, data, durable=False)


def _inbox(home: Path, fingerprint: str) -> Folder:
    return Folder.at(home / f"motifmill-sent-{fingerprint}")


def _resident(job: str, graph: Graph) -> Resident | None:
    with _arriving:
        resident = _residents.get(job)
        if resident is None:
            for other, idle in list(_residents.items()):
                if time.monotonic() - idle.used > _ABANDONED:
                    _residents.pop(other, None)
            check_interrupt()
            mapped = _mapped(graph, Path(get_worker().local_directory))
            if mapped is None:
                return None
            resident = Resident(mapped)
            if job not in _ended:
                _residents[job] = resident
        resident.used = time.monotonic()
        return resident


def _mapped(graph: Graph, home: Path) -> Graph | None:
    """Workers with one scratch folder share one copy. It lies in a worker's own folder, which Dask clears away."""
    name, user = f"motifmill-csr-{__version__}-{graph.fingerprint}", home.stat().st_uid
    inbox = _inbox(home, graph.fingerprint)
    for sent in home.glob("motifmill-sent-*"):  # for a job that ended before this worker got another of its tasks
        if sent.name != Path(inbox.url).name and time.time() - sent.stat().st_mtime > _ABANDONED:
            shutil.rmtree(sent, ignore_errors=True)
    with locket.lock_file(home.parent / f"motifmill-{user}.lock"):
        for path in home.parent.glob(f"*/{name}"):
            with suppress(FileNotFoundError):  # its worker is just closing
                if path.stat().st_uid == user:
                    shutil.rmtree(inbox.url, ignore_errors=True)  # a neighbour was sent the store too, and was first
                    return _load(path, graph)
        fetched = _fetch(graph, inbox)
        if fetched is None:
            return None
        for old in sorted(home.glob("motifmill-csr-*"), key=os.path.getmtime, reverse=True)[_KEPT_GRAPHS - 1 :]:
            shutil.rmtree(old, ignore_errors=True)
        path = _save(*fetched, home, name)
        inbox.remove()
        return _load(path, graph)


def _fetch(graph: Graph, inbox: Folder) -> tuple[Network, bytes] | None:
    for folder in (inbox, graph.folder):
        # Other content under the same name may be this machine's own file. The client checks its copy as it sends it.
        with suppress(InputError, OSError):
            if folder and _holds(folder, graph.tables.info["files"]):
                store = Tables(graph.tables.info, folder)
                return Graph(store).network(), as_bytes(store.table("nodes"))
    return None


def _holds(folder: Folder, names: Iterable[str]) -> bool:
    try:
        return all(map(folder.has, names))
    except (InputError, OSError):  # no driver, credentials or route on this worker
        return False


def _load(path: Path, graph: Graph) -> Graph:
    def mapped(column: str) -> Any:
        # Copy-on-write, because numba would compile every kernel again for read-only arrays.
        return np.asarray(np.load(path / f"{column}.npy", mmap_mode="c"))

    colours = (None if graph.info[labels] is None else mapped(column) for column, labels in _COLOURS.items())
    network = Network(Csr(*map(mapped, Csr._fields)), graph.directed, *colours)
    return Graph(Tables(graph.tables.info, None, {"nodes": [(path / "nodes.parquet").read_bytes()]}), network)


def _save(network: Network, nodes: bytes, home: Path, name: str) -> Path:
    draft = home / "motifmill-partial"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    (draft / "nodes.parquet").write_bytes(nodes)
    for column, array in (network.csr._asdict() | {column: getattr(network, column) for column in _COLOURS}).items():
        if array is not None:
            np.save(draft / f"{column}.npy", array)
    return draft.rename(home / name)
