"""Lets a long task notice, between kernel calls, that its job was stopped. Dask cannot stop a running thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from motifmill.errors import MotifmillError

_stopped: ContextVar[Callable[[], bool]] = ContextVar("stopped", default=lambda: False)


def check_interrupt() -> None:
    if _stopped.get()():
        raise MotifmillError("The job was stopped.")


@contextmanager
def interruptible(stopped: Callable[[], bool]) -> Iterator[None]:
    token = _stopped.set(stopped)
    try:
        yield
    finally:
        _stopped.reset(token)
