"""What the launchers share: the workers' settings, the command line, and running a command on a new cluster."""

import argparse
import signal
import sys
from collections.abc import Callable
from typing import Any

from distributed import Client

from motifmill.cli import invoke
from motifmill.runtime.cluster import own_client

SETTINGS = {
    # The graph is mapped from a file, and its pages count as the worker's memory. Nothing that could be spilled
    # would free them, so a worker that paused would never go on. motifmill checks the limit before it starts.
    "DASK_DISTRIBUTED__WORKER__MEMORY__TARGET": "False",
    "DASK_DISTRIBUTED__WORKER__MEMORY__SPILL": "False",
    "DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE": "False",
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    # Dask's threads already fill the cores.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


def parser(description: str | None) -> argparse.ArgumentParser:
    found = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    found.add_argument("--workers", type=int, required=True, help="how many workers; give each a whole machine")
    found.add_argument("command", nargs="+", help="after --, a motifmill command")
    return found


def run_on(start: Callable[[], Any], command: list[str]) -> None:
    """Starts a cluster, runs the command on it, closes it however that ends, and exits with the command's status."""
    if {word.partition("=")[0] for word in command} & {"--workers", "--scheduler"}:
        sys.exit("The launcher makes the cluster, so leave --workers and --scheduler out of the command.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with start() as cluster, own_client(lambda: Client(cluster, set_as_default=False)) as client:
        status = invoke(command, client)
    sys.exit(status)
