import sys

from rich.console import Console

from motifmill.api.result import Result
from motifmill.cli.tables import print_first_rows, print_table
from motifmill.notices import counted

_ROWS, _DIMENSIONS = 5, 6


def show(console: Console, result: Result) -> None:
    """Without --out, a pipe takes the whole table."""
    if result.folder is None and not sys.stdout.isatty():
        return print_first_rows(console, result)
    nodes, dimensions = counted(result.info["graph"]["nodes"], "node"), result.info["dimensions"]
    console.print(f"Embedded {nodes} in {dimensions} dimensions. The table begins:", style="bold")
    print_table(console, result.first_rows("embedding")[0][:_ROWS, : 1 + _DIMENSIONS])
    if result.folder is None:
        console.print("--out DIR would keep it all.")
