import polars as pl
from rich.console import Console

from motifmill.api.result import Result
from motifmill.cli.tables import print_first_rows, print_table
from motifmill.notices import counted

_ROWS = 6


def show(console: Console, result: Result) -> None:
    console.print(f"Judged on {result.info['protocol']}.", style="bold")
    print_table(console, result.evaluation, {"value": "{:.3f}".format, "sd": "{:.3f}".format})
    for name in {"evidence", "motif_weights"} & set(result.tables):
        if (used := result.table(name).filter(pl.col("weight") >= 0.005).head(_ROWS)).height:
            console.print("What the model goes by.", style="bold")
            print_table(console, used.select("^(evidence|name|edges|weight)$"), {"weight": "{:.0%}".format})
    if result.predictions.height:
        console.print(f"Predicted {counted(result.predictions.height, 'label')}.", style="bold")
        print_first_rows(console, result)
