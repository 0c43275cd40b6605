"""Calls from a forked process, which a fresh interpreter makes for it.

A fork copies the thread pools of polars and Dask without their threads, and polars cannot start its pool again, so
work in the copy would wait for ever.
"""

import contextlib
import importlib
import os
import pickle
import subprocess
import sys
import threading
from typing import Any

from motifmill.errors import MotifmillError

_servers: dict[int, "subprocess.Popen[bytes]"] = {}  # by the process that each serves
_turns: dict[int, threading.Lock] = {}
_START = "import sys; sys.path[:] = sys.argv[1:]; from motifmill.runtime.forks import serve; serve()"


def call_afresh(module: str, name: str, given: Any, options: dict[str, Any]) -> Any:
    request, pid = pickle.dumps((os.getcwd(), dict(os.environ), module, name, given, options)), os.getpid()
    with _turns.setdefault(pid, threading.Lock()):
        server = _servers.pop(pid, None) or subprocess.Popen(
            [sys.executable, "-c", _START, *sys.path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert server.stdin and server.stdout
        try:
            server.stdin.write(request)
            server.stdin.flush()
            answer = pickle.load(server.stdout)
        except (EOFError, OSError):
            raise MotifmillError("The process that motifmill started for this forked one has died.") from None
        except BaseException:
            server.kill()
            raise
        _servers[pid] = server
    if isinstance(answer, Exception):
        raise answer
    return answer


def serve() -> None:
    """Ends when the forked process does, which closes the pipe."""
    from motifmill.graph.graph import Graph
    from motifmill.storage.tables import Tables

    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not pass for an answer
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        while True:
            folder, environment, module, name, given, options = pickle.load(sys.stdin.buffer)
            try:
                os.chdir(folder)
                os.environ.update(environment)
                answer = getattr(importlib.import_module(module), name)(given, **options)
                if isinstance(tables := answer.tables if isinstance(answer, Graph) else answer, Tables):
                    tables.held = {name: tables.table(name) for name in tables.tables}  # as the fork cannot read them
                if isinstance(answer, Graph) and answer.info["read"].get("ids") != "tuples":
                    answer.known_edges = answer.edges
                data = pickle.dumps(answer)
            except Exception as error:
                data = pickle.dumps(error)
            answers.write(data)
            answers.flush()
