from rich.console import Console

from motifmill.api.result import Result
from motifmill.notices import counted, duration


def show(console: Console, result: Result) -> None:
    for row in result.estimate.iter_rows(named=True):
        console.print(f"Size {row['size']}: about {row['subgraphs']:.2g} subgraphs.", style="bold")
        for job, what in (("count", "count"), ("run", f"run with {counted(row['replicas'], 'replica')}")):
            fraction = row.get(f"{job}_fraction", 1)
            what += f", sampling a fraction of {fraction:g}" * (fraction != 1)
            what += f", by blocks of {row[f'{job}_blocks']} groups" if row.get(f"{job}_blocks") else ""
            console.print(
                f"  {what}: about {duration(row[f'{job}_seconds'])} on {counted(row['cores'], 'core')}, "
                f"in {row[f'{job}_bytes'] / 1e9:.1f} GB of memory per worker"
            )
