import polars as pl
from rich.console import Console

from motifmill.api.result import Result
from motifmill.cli.tables import print_first_rows, print_table
from motifmill.notices import counted

_DRIVERS, _ROWS = 3, 12


def show(console: Console, result: Result) -> None:
    console.print(f"Judged on {result.info['protocol']}.", style="bold")
    print_table(console, result.evaluation, {"value": "{:.3f}".format, "sd": "{:.3f}".format})
    if (drivers := result.drivers.filter(pl.col("rank") <= _DRIVERS).head(_ROWS)).height:
        console.print("The motifs that drive each label most.", style="bold")
        shares = ["explained", "share", "share_others"]
        shown = drivers.select("label", "size", "name", "edges", "^labels$", *shares)
        print_table(console, shown, dict.fromkeys(shares, "{:.0%}".format), spare=["name", "edges"])
    if result.predictions.height:
        console.print(f"Predicted {counted(result.predictions.height, 'label')}.", style="bold")
        print_first_rows(console, result)
