from rich.console import Console

from motifmill.api.result import Result
from motifmill.cli.displays.locating import occurrences
from motifmill.cli.tables import print_table, rows_shown
from motifmill.notices import counted, printable

_ROWS, _NAMED = 12, 50


def show(console: Console, result: Result) -> None:
    most = rows_shown(result, _ROWS)
    measures, clusters = result.conductance, result.clusters
    left = counted(clusters["cluster"].null_count(), "node")
    console.print(f"{occurrences(result)}: {counted(measures.height, 'cluster')}, and {left} in none.", style="bold")
    print_table(console, measures.head(most))
    if measures.height > most:
        console.print(f"... and {counted(measures.height - most, 'smaller cluster')}.")
    if "sweep" in result.tables:
        nodes = clusters.filter(cluster=0)["node"]
        named = ", ".join(map(str, nodes.head(_NAMED))) + ", ..." * (len(nodes) > _NAMED)
        console.print(printable(f"The sweep cut parts cluster 0 from cluster 1. Cluster 0 is: {named}"))
