"""Runs tasks on a Dask cluster, a bounded number at a time, and again if their worker is lost."""

import collections
import itertools
import pickle
import queue
import time
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from distributed import Client, Future
from distributed.comm import CommClosedError

from motifmill.errors import InputError, MotifmillError
from motifmill.memory import PROCESS_BYTES, memory_limit
from motifmill.notices import log
from motifmill.runtime import worker_cache
from motifmill.runtime.engines import Engine, Resident, Task
from motifmill.runtime.progress import Progress
from motifmill.runtime.window import RESUME, Window
from motifmill.storage.folder import Folder
from motifmill.storage.tables import file_in
from motifmill.version import __version__

_SURVEY_EVERY = 1.0  # seconds
_USABLE = 0.75  # of a worker's limit: Dask pauses it at 80%, and kills it at 95%


def _envoy() -> Callable[..., Any]:
    """What a worker really runs. It is pickled by value, so it can report that motifmill is missing."""

    def envoy(version: str, call: bytes, *needed: Any) -> Any:
        import pickle

        try:
            from motifmill.version import __version__ as found
        except ImportError:
            found = "none"
        if found != version:
            raise ImportError(found, name="motifmill")
        return pickle.loads(call)(*needed)

    return envoy


class DaskEngine(Engine):
    def __init__(self, client: Client, most: int | None = None) -> None:
        """`most` is the memory that the job may use on a machine."""
        self.client, self.most = client, most
        self.resource: str | None = None
        self.job, self._numbers, self._envoy = uuid.uuid4().hex, itertools.count(), _envoy()
        self.in_process = client.scheduler.address.startswith("inproc://")
        self._survey()
        if not self.workers:
            # The plan and the memory check need to know one. An adaptive cluster starts it only for a task.
            log.info("Waiting for the cluster to have a worker.")
            self.gather("Waiting", [int])
            self._survey()
        if not self.in_process:
            self.everywhere(int)

    def __enter__(self) -> "DaskEngine":
        return self

    def __exit__(self, *error: object) -> None:
        worker_cache.end(self.job)
        if not self.in_process and self.client.status == "running":
            with suppress(Exception):  # a worker that cannot be told forgets the job by itself
                self.everywhere(partial(worker_cache.end, self.job), callback_timeout=1)

    def _survey(self) -> None:
        def slots(worker: dict[str, Any]) -> float:
            return worker["resources"].get(self.resource, 0) if self.resource else worker["nthreads"]

        with self._connected():
            self._all = self.client.scheduler_info(n_workers=-1).get("workers", {})
        self.workers = {address: worker for address, worker in self._all.items() if slots(worker)}
        self.threads = max(1, int(sum(map(slots, self.workers.values()))))
        self._surveyed = time.monotonic()

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except (CancelledError, OSError) as error:
            if not isinstance(error, CancelledError | CommClosedError) and self.client.status == "running":
                raise
            raise MotifmillError(f"The Dask scheduler was lost, or cancelled the job. {RESUME}") from None

    def everywhere(self, call: Callable[..., Any], **options: Any) -> dict[str, Any]:
        """Runs a short call on each worker, and returns the answers by address."""
        with self._connected():
            answers = self.client.run(self._envoy, __version__, pickle.dumps(call), on_error="return", **options)
        for address, answer in answers.items():
            if isinstance(answer, ImportError):
                raise _explained(answer, f"The Dask worker at {address}")
        return answers

    def require(self, resource: str, verify: Callable[[], None]) -> None:
        """From now on each task takes one unit of a Dask resource. `verify` runs on the workers that have it."""
        if self.resource == resource:
            return
        self.resource = resource
        self._survey()
        able = list(self.workers)
        if self._all and not able:
            raise InputError(f'No Dask worker has the resource {resource}. Start them with --resources "{resource}=1".')
        self.gather("Checking", [verify])
        for answer in self.everywhere(verify, workers=able).values() if len(able) > 1 else ():
            if isinstance(answer, Exception):
                raise answer

    def reaches(self, folder: Folder) -> bool:
        """Whether all workers see what is written to a folder. It leaves there the mark that `gather_in` looks for."""
        if self.in_process:
            return True
        folder.write(self._mark, b"", durable=False)
        answers = self.everywhere(partial(folder.has, self._mark))
        return bool(answers) and all(answer is True for answer in answers.values())

    @property
    def _mark(self) -> str:
        return f"probe-{self.job}"

    def gather_in(self, folder: Folder, title: str | None, calls: Iterable[Callable[[], Any]]) -> list[Any]:
        """`gather`, for calls that use a folder which the pool `reaches`.

        A worker that joined since may have another folder of that name. Its calls are made here instead.
        """
        if self.in_process:
            return self.gather(title, calls)
        tasks = (
            Task(partial(worker_cache.within, folder, self._mark, call), tag=(i, call)) for i, call in enumerate(calls)
        )
        results = {}
        with Progress(title, len(calls) if isinstance(calls, list) else None) as progress:
            for task, (seen, result) in self.map(tasks, progress, None):
                results[task.tag[0]] = result if seen else task.tag[1]()
        return [results[i] for i in range(len(results))]

    def require_memory(self, need: Callable[[int], int]) -> None:
        if cause := self.shortage(need):
            raise InputError(cause)

    def shortage(self, need: Callable[[int], int]) -> str | None:
        """Why some worker could not hold the bytes that `need` gives for its threads, beside its own process."""
        hosts = collections.Counter(worker["host"] for worker in self.workers.values())
        for address, worker in self.workers.items():
            limits = [_USABLE * worker["memory_limit"], self.most / hosts[worker["host"]] if self.most else 0]
            limit = memory_limit() if self.in_process else min(filter(None, limits), default=0)
            threads = int(worker["resources"][self.resource]) if self.resource else worker["nthreads"]
            if 0 < limit < (needed := PROCESS_BYTES + need(threads)):
                who, least = "this machine" if self.in_process else f"the worker at {address}", PROCESS_BYTES + need(1)
                fewer = f"fewer threads (one would need {least / 1e9:.2f} GB), or " * (least <= limit)
                more = "a larger --memory" if self.most else "workers with more memory"
                return (
                    f"This job needs about {needed / 1e9:.2f} GB of memory on {who}, "
                    f"which may use {limit / 1e9:.2f} GB. Use {fewer}{more}."
                )
        return None

    def map(self, tasks: Iterator[Task], progress: Progress, resident: Resident | None) -> Iterator[tuple[Task, Any]]:
        window = Window(tasks, partial(self._submit, resident), partial(self._send, resident))
        try:
            with self._connected():
                while window.fill(self.threads):
                    for task, result in window.land(self._next(window.landed, progress)):
                        progress.advance(task.seconds)
                        yield task, result
        except ImportError as error:
            raise _explained(error, "A Dask worker") from None
        finally:
            window.release()

    def _submit(self, resident: Resident | None, task: Task, needed: Future | None) -> Future:
        if self.client.status != "running":
            raise CancelledError
        number = next(self._numbers)
        if self.in_process:  # nothing need be copied
            serve = worker_cache.hold(self.job, number, partial(task.call, resident) if resident else task.call)
        elif resident and resident.bare:
            serve = partial(worker_cache.serve, self.job, None, partial(task.call, resident))
        else:
            serve = partial(worker_cache.serve, self.job, resident.graph.address() if resident else None, task.call)
        call = pickle.dumps(serve, protocol=5)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # a piece of the input, one at a time
            return self.client.submit(
                self._envoy,
                __version__,
                call,
                *([] if needed is None else [needed]),
                key=(f"{_name(task.call)}-{self.job}", number),
                priority=-number,
                resources={self.resource: 1} if self.resource else None,
            )

    def _send(self, resident: Resident | None, asking: worker_cache.OutOfReach) -> None:
        """Sends the store, file by file, to a worker that cannot read it."""
        assert resident is not None
        graph, address = resident.graph, resident.graph.address()
        assert address.folder is not None
        for name in address.info["files"]:
            data = file_in(address.folder, address.info, name).read()
            receive = partial(worker_cache.receive, graph.fingerprint, asking.home, name, data)
            if self.everywhere(receive, workers=[asking.worker]).get(asking.worker, False) is not None:
                return  # it has died or its disk is full; its next task will tell

    def _next(self, landed: "queue.SimpleQueue[Future]", progress: Progress) -> Future:
        for waited in itertools.count():
            if not self.in_process and time.monotonic() - self._surveyed > _SURVEY_EVERY:
                self._survey()  # workers come and go
                if not self.workers and waited % 300 == 30:
                    log.warning("The cluster has no worker. The job goes on when one joins.")
            with suppress(queue.Empty):
                return landed.get(timeout=1)
            progress.advance(0)
            if self.client.status != "running":
                break
        raise CancelledError


def _name(call: Callable[..., Any]) -> str:
    while isinstance(call, partial):
        call = call.args[-1] if call.func is worker_cache.within else call.func
    return getattr(call, "__name__", "task").strip("_").replace("_", "-")


def _explained(error: ImportError, who: str) -> Exception:
    if error.name != "motifmill":
        return InputError(
            f"{who} lacks a package: {error}. Install motifmill {__version__} with its dependencies there."
        )
    has = "no motifmill" if error.args[0] == "none" else f"motifmill {error.args[0]}"
    return InputError(f"{who} has {has}, and this is motifmill {__version__}. Install the same version on all workers.")
