"""How a call travels to a worker, which may have another Python, another motifmill, or none.

A function that Dask pickles by value is bytecode, and another Python's can crash the process that runs it. So what
travels is source text for the builtin `eval`. It unpickles the call only if the versions agree.
"""

import pickle
import sys
from collections.abc import Callable
from typing import Any

from motifmill.version import __version__

_SOURCE = """
import pickle, sys
from distributed import get_worker

def refuse(cause):
    try:
        address = get_worker().address
    except ValueError:  # outside a task
        address = None
    raise ImportError(cause, name="motifmill", path=address) from None

def envoy(python, version, call, *needed):
    if (found := "%d.%d" % sys.version_info[:2]) != python:
        refuse(f"has Python {found}, and this is Python {python}. Use the same version on all machines.")
    try:
        from motifmill.version import __version__ as found
    except ImportError:
        found = None
    if found != version:
        has = f"motifmill {found}" if found else "no motifmill"
        refuse(f"has {has}, and this is motifmill {version}. Install the same version on all workers.")
    try:
        return pickle.loads(call)(*needed)
    except ImportError as error:
        refuse(f"lacks a package: {error}. Install motifmill {version} with its dependencies there.")
"""
_RUN = "exec(source, scope := {}) or scope['envoy'](*arguments)"
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def wrapped(call: Callable[..., Any], *needed: Any) -> tuple[Any, ...]:
    """A function and its arguments, for Dask. A worker that cannot make the call raises an ImportError.

    Its `msg` says why, and in a task its `path` is the worker's address.
    """
    return eval, _RUN, {"source": _SOURCE, "arguments": [PYTHON, __version__, pickle.dumps(call, protocol=5), *needed]}
