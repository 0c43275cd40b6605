from rich.console import Console

from motifmill.api.result import Result
from motifmill.cli.tables import print_first_rows, print_table


def show(console: Console, result: Result) -> None:
    console.print(f"Judged on {result.info['protocol']}.", style="bold")
    if result.evaluation.height:
        print_table(console, result.evaluation, {"value": "{:.3f}".format, "sd": "{:.3f}".format})
    chosen = ", ".join(f"{name} {value}" for name, value in result.info["settings"].items())
    console.print(f"Recommended with {chosen}.", style="bold")
    print_first_rows(console, result)
