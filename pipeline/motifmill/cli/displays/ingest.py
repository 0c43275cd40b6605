from rich.console import Console

from motifmill.graph.graph import Graph
from motifmill.notices import counted, printable


def show(console: Console, graph: Graph) -> None:
    sizes = f"{counted(graph.info['nodes'], 'node')} and {counted(graph.info['edges'], 'edge')}"
    kept = "tool" in graph.tables.info
    console.print(printable(f"{graph.folder} holds {sizes}." if kept else f"{sizes}. Add --out DIR to keep the store."))
