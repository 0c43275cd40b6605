"""What motifmill tells its user: through the logger `motifmill` if the program has set up logging, else on stderr."""

import logging
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, Any

from motifmill.redaction import without_secrets

if TYPE_CHECKING:
    from rich.console import Console

_logger = logging.getLogger("motifmill")
# Lists, since calls overlap in threads, and a worker's thread speaks for the call that it serves.
_quiet_calls: list[bool] = []
_silent_calls: list[bool] = []
_command_lines: list[bool] = []
_subjects: list[str] = []
_ours: ContextVar[bool] = ContextVar("inside motifmill's own use of Dask", default=False)


@cache
def console() -> "Console":
    from rich.console import Console

    # Users' ids pass through here, so nothing is read as markup.
    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def printable(text: str) -> str:
    """Spells out control characters, which a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda found: ascii(found[0])[1:-1], text)


class _Log:
    def info(self, text: str) -> None:
        if not _quiet_calls:
            self._say(logging.INFO, text)

    def warning(self, text: str) -> None:
        self._say(logging.WARNING, text)

    def error(self, text: str) -> None:
        self._say(logging.ERROR, text)

    def _say(self, level: int, text: str) -> None:
        if _silent_calls:
            return
        text = "".join(f"[{subject}] " for subject in _subjects[-1:]) + text
        text = printable(without_secrets(text))
        if _logger.hasHandlers() and not _command_lines:
            _logger.log(level, text, stacklevel=3)
        elif _is_shown(level):
            if _subjects:
                text = f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())} {logging.getLevelName(level)} {text}"
            console().print(text, style="yellow" if level > logging.INFO else None)


log = _Log()


def _is_shown(level: int) -> bool:
    return level >= _logger.level and level > _logger.manager.disable and not _logger.disabled


def talkative() -> bool:
    return not _quiet_calls and not _silent_calls and _is_shown(logging.INFO)


@contextmanager
def _among(values: list[Any], value: Any) -> Iterator[None]:
    values.extend([value] * bool(value))
    try:
        yield
    finally:
        if value:
            values.remove(value)


def quietly(quiet: bool) -> Any:
    """A context that lets only warnings through."""
    return _among(_quiet_calls, quiet)


def silently() -> Any:
    """A context for jobs that motifmill runs for its own ends."""
    return _among(_silent_calls, True)


def on_standard_error() -> Any:
    """A context for the command line, whose notices no library's logging may divert."""
    return _among(_command_lines, True)


def as_log(subject: str) -> Any:
    """A context that starts each line with the time in UTC, the level and a subject, for runs that nobody watches."""
    return _among(_subjects, subject)


@contextmanager
def without_dask_logs() -> Iterator[None]:
    """Drops what Dask logs for this code, and for the cluster that it starts, whose coroutines inherit its context.

    Dask's own `silence_logs` would silence the user's handlers, and their other clusters.
    """
    for name in list(logging.root.manager.loggerDict):
        if name.split(".")[0] == "distributed":
            logging.getLogger(name).addFilter(_is_not_ours)
    token = _ours.set(True)
    try:
        yield
    finally:
        _ours.reset(token)


def _is_not_ours(record: logging.LogRecord) -> bool:
    return not _ours.get()


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    for unit, length in (("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{float(f'{seconds / length:.2g}'):,g} {unit}"
    return f"{float(f'{seconds:.2g}'):g} s"
