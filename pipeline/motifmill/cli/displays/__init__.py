"""Results on standard output. A command's module here has its `show`; one with none shows its table's first rows."""

import importlib
import importlib.util
import io
import sys
from typing import Any

from rich.console import Console

from motifmill.api.result import Result
from motifmill.cli.tables import print_first_rows
from motifmill.notices import log


def display(command: str, result: Any) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label may have a letter that the terminal lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 400)
    module = f"{__name__}.{command.replace('-', '_')}"
    show = importlib.import_module(module).show if importlib.util.find_spec(module) else print_first_rows
    show(console, result)
    if isinstance(result, Result) and result.folder is not None:
        log.info(f"Results are in {result.folder}.")
