"""The Dask client of a job: the caller's, one for a scheduler's address, or that of a cluster inside this process."""

import atexit
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import dask
from dask.system import CPU_COUNT
from distributed import Client, Scheduler, Security, SpecCluster, Worker
from distributed.comm import inproc

from motifmill.census.counter import GPU
from motifmill.errors import InputError
from motifmill.notices import without_dask_logs
from motifmill.options.running import Running
from motifmill.redaction import without_secrets

_QUIET = {
    # Sampling the threads' stacks and watching the event loop take time from the kernels, and report nothing of use.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.interval": "1h",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.scheduler.active-memory-manager.start": False,
    "distributed.scheduler.work-stealing": False,
    # Dask cannot size a message within a process, so its log would keep every piece of the input.
    "distributed.admin.low-level-log-length": 0,
    # A laptop may sleep in the middle of a job.
    "distributed.scheduler.worker-ttl": None,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}
_local: dict[tuple[int, int], Client] = {}
_starting = threading.Lock()


@contextmanager
def connect(running: Running, cores: int | None) -> Iterator[Client]:
    if running.client is not None:
        if not isinstance(running.client, Client) or running.client.status != "running":
            raise InputError("client= needs a connected dask.distributed.Client, such as Client(cluster).")
        if running.client.asynchronous:
            raise InputError("client= needs a blocking Client, and this one was made with asynchronous=True.")
        yield running.client
    elif running.scheduler is not None:
        with own_client(partial(_join, running.scheduler, running)) as client:
            yield client
    else:
        yield local_client(cores)


@contextmanager
def own_client(make: Callable[[], Client]) -> Iterator[Client]:
    """One for a job alone. It logs nothing, since the job says what befell it, and Dask would add tracebacks."""
    with without_dask_logs():
        client = make()
    try:
        yield client
    finally:
        with suppress(OSError), without_dask_logs():  # a lost scheduler takes no goodbye
            client.close(timeout=1)


def _join(address: str, running: Running) -> Client:
    files = {"tls_ca_file": running.tls_ca_file, "tls_client_cert": running.tls_cert, "tls_client_key": running.tls_key}
    given = {name: os.path.expanduser(file) for name, file in files.items() if file}
    by_file = address.endswith(".json")
    for file in (*given.values(), *[address] * by_file):
        if not os.path.isfile(file):  # Dask would wait for a scheduler file for ever
            raise InputError(f"{file} was not found. Check the path.")
    try:
        # Without the options, Dask's own TLS settings apply.
        security = Security(require_encryption=True, **given) if given else None
        return Client(**{"scheduler_file" if by_file else "address": address}, security=security, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            without_secrets(f"Cannot connect to the Dask scheduler at {address} ({error}). ")
            + "Check the address, such as tcp://HOST:8786. A tls:// one needs --tls-ca-file, --tls-cert and --tls-key."
        ) from None


def local_client(workers: int | None) -> Client:
    """One worker with a thread for each core. It is kept for the next job, because starting one takes longer than many.

    Its parts talk through queues, so no port takes tasks from other users of the machine. Dask opens HTTP ports
    all the same; they are on loopback, and serve nothing.
    """
    key = os.getpid(), workers or CPU_COUNT
    with _starting:
        if key not in _local or _local[key].status != "running":
            # Dask would otherwise look for the route to a public address, only to name those queues.
            inproc.global_manager._ip = inproc.global_manager._ip or "127.0.0.1"
            with dask.config.set(_QUIET), without_dask_logs():
                common = {"protocol": "inproc://", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
                # The process is the user's, so its size is no reason for the worker to pause.
                own = {"nthreads": key[1], "memory_limit": 0, "resources": {GPU: 1}}
                cluster = SpecCluster(
                    workers={"local": {"cls": Worker, "options": common | own}},
                    scheduler={"cls": Scheduler, "options": common},
                )
                _local[key] = Client(cluster, set_as_default=False)
            atexit.register(_close, key)
        return _local[key]


def _close(key: tuple[int, int]) -> None:
    client = _local.pop(key, None)
    if client is not None and key[0] == os.getpid():
        cluster = client.cluster
        with without_dask_logs():
            client.close()
            cluster.close()
