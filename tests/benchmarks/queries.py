"""Queries beside igraph's LAD and VF2, and GrandIso. Times are CPU seconds on one core, from a loaded graph.

    python tests/benchmarks/queries.py EDGES.tsv [--limit SECONDS]

EDGES has two integer columns, and is read as directed. The peers list every map of a query, so their number is divided
by its symmetries before it is compared. Each runs in a process of its own, which is stopped at the limit.
"""

import argparse
import multiprocessing
import time
from functools import partial

import igraph
import networkx
import numpy as np

MOST_LISTED = 5_000_000
QUERIES = {
    "feed-forward loop": "01 12 02",
    "4-cycle": "01 12 23 30",
    "bi-fan": "02 03 12 13",
    "three-output loop": "01 02 12 03 13 04 14",
    "5-cycle": "01 12 23 34 40",
    "three stacked loops": "01 12 02 23 13 34 24",
    "four stacked loops": "01 12 02 23 13 34 24 45 35",
}


def timed(call):
    began = time.process_time()
    return call(), time.process_time() - began


def best_of_three(call):
    return min((timed(call) for _ in range(3)), key=lambda each: each[1])


def peer(name, edges, arcs, answers):
    if name == "GrandIso":
        import grandiso

        host, pattern = networkx.DiGraph(edges), networkx.DiGraph(arcs)
        answers.put(timed(lambda: grandiso.find_motifs(pattern, host, count_only=True)))
    else:
        host, pattern = igraph.Graph(edges, directed=True), igraph.Graph(arcs, directed=True)
        lad, vf2 = lambda: len(host.get_subisomorphisms_lad(pattern)), lambda: host.count_subisomorphisms_vf2(pattern)
        answers.put(timed(lad if name == "LAD" else vf2))


def main():
    import motifmill as mm

    parser = argparse.ArgumentParser()
    parser.add_argument("edges")
    parser.add_argument("--limit", type=float, default=60)
    given = parser.parse_args()
    edges, context = np.loadtxt(given.edges, dtype=int), multiprocessing.get_context("spawn")
    graph = mm.load(edges, directed=True, quiet=True)
    for title, shape in QUERIES.items():
        arcs = [(int(u), int(v)) for u, v in shape.split()]
        options = {"query": "; ".join(f"N{u} -> N{v}" for u, v in arcs), "workers": 1, "quiet": True}
        result, seconds = best_of_three(partial(mm.count, graph, **options))
        count, symmetries = result.motifs["count"].item(), igraph.Graph(arcs, directed=True).count_isomorphisms_vf2()
        line = f"{title}: count {seconds:.4f}"
        if count <= MOST_LISTED:
            line += f" instances {best_of_three(partial(mm.instances, graph, **options))[1]:.4f}"
        for name in ("LAD", "VF2", "GrandIso"):
            answers = context.Queue()
            process = context.Process(target=peer, args=(name, edges.tolist(), arcs, answers))
            process.start()
            process.join(given.limit)
            if process.is_alive():
                process.kill()
                line += f" {name} stopped"
            else:
                maps, seconds = answers.get(timeout=1)
                assert maps == count * symmetries
                line += f" {name} {seconds:.3f}"
        print(f"{line}; {count:,} matches", flush=True)


if __name__ == "__main__":
    main()
