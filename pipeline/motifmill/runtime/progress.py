"""Progress: a bar with the time left where someone is watching, and an occasional line in a log."""

import html
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event

from motifmill.notices import console, duration, log, talkative

_DELAY, _REDRAW_EVERY, _LOG_EVERY = 0.5, 0.25, 30.0  # seconds
_TRUSTED = 0.5


class Progress:
    """With no title it shows nothing."""

    def __init__(self, title: str | None, total: float | None, forecast: float = 0.0) -> None:
        self.title, self.total, self.done, self.forecast = title or "", total, 0.0, forecast
        self._began = self._logged = time.monotonic()
        self._bar: Any = None
        self._cell: Any = None  # the bar's place in a notebook

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.stop()
        if self._cell is not None:
            self._cell.update({"text/html": "", "text/plain": ""}, raw=True)

    def advance(self, amount: float) -> None:
        self.done += amount
        now = time.monotonic()
        if now - self._began < _DELAY or not (self.title and talkative()):
            return
        share = min(1.0, self.done / self.total) if self.total else 0.0
        left = f"about {duration(self.seconds_left(now - self._began))} left" if share else ""
        if console().is_jupyter:
            if now - self._logged > _REDRAW_EVERY:
                self._logged = now
                self._show_in_notebook(share, left)
        elif console().is_terminal:
            self._show_in_terminal(left)
        elif now - self._logged > _LOG_EVERY:
            self._logged = now
            log.info(
                f"{self.title}: " + (f"{share:.0%}, {left}." if share else f"{duration(now - self._began)} so far.")
            )

    def seconds_left(self, elapsed: float) -> float:
        """Early on much work is under way and little has landed, so the forecast counts as a part already done."""
        share, trusted = min(1.0, self.done / (self.total or 1)), _TRUSTED * (self.forecast > 0)
        return (1 - share) * (elapsed + trusted * self.forecast) / (share + trusted)

    def _show_in_terminal(self, left: str) -> None:
        from rich import progress as bars

        if self._bar is None:
            title, rest = (bars.TextColumn(text, markup=False) for text in (self.title, "{task.fields[left]}"))
            columns = title, bars.BarColumn(), bars.TaskProgressColumn(), bars.TimeElapsedColumn(), rest
            self._bar = bars.Progress(
                *columns, console=console(), transient=True, refresh_per_second=4, redirect_stdout=False
            )
            self._row = self._bar.add_task(self.title, total=self.total, left=left)
            self._bar.start()
        self._bar.update(self._row, completed=self.done, left=left)

    def _show_in_notebook(self, share: float, left: str) -> None:
        """Plain HTML, because rich's own bar would need ipywidgets in the kernel and in the browser."""
        from IPython.display import display

        value, state = (f' value="{share:.3f}"', f"{share:.0%}, {left}") if share else ("", "")
        bar = f'{html.escape(self.title)} <progress{value} style="width:20em"></progress> {state}'
        shown = {"text/html": bar, "text/plain": f"{self.title} {state}"}
        if self._cell is None:
            self._cell = display(shown, raw=True, display_id=True)
        else:
            self._cell.update(shown, raw=True)


class _Compiling(event.Listener):
    said = False

    def on_start(self, compiling: Any) -> None:
        if not self.said and compiling.data["dispatcher"].py_func.__module__.startswith("motifmill."):
            self.said = True
            log.info("Compiling kernels for this machine. Each is compiled once, when it is first needed.")

    def on_end(self, compiling: Any) -> None:
        pass


@contextmanager
def announcing_compilation() -> Iterator[None]:
    with event.install_listener("numba:compile", _Compiling()):
        yield
