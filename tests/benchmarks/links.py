"""Link prediction on SEAL's eight graphs, and at scale.

    python tests/benchmarks/links.py accuracy FOLDER [--graphs USAir NS] [--models auto seal] [--splits 10]
    python tests/benchmarks/links.py scale [--edges 10000000] [--pairs 1000000 | --top 1000] [--workers 2]

FOLDER has GRAPH/edges.tsv.gz, and GRAPH/test_pairs.tsv.gz with the columns split, source, target and linked.
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from generated import write_power_law

import motifmill as mm
from motifmill.graph.network import pair_keys
from motifmill.learning.metrics import auc

GRAPHS = ["USAir", "NS", "PB", "Yeast", "Celegans", "Power", "Router", "Ecoli"]


def split_of(folder, graph, split):
    """The visible edges, and the pairs to score."""
    edges, pairs = (pl.read_csv(folder / graph / f"{name}.tsv.gz", separator="\t") for name in ("edges", "test_pairs"))
    pairs = pairs.filter(split=split)
    hidden = pair_keys(*pairs.filter(linked=1).select("source", "target").to_numpy().T)
    return edges.filter(~np.isin(pair_keys(*edges.to_numpy().T), hidden)), pairs


def accuracy(options):
    """Times are those of the whole call, with its own evaluation, once the libraries and kernels are loaded."""
    rows = []
    for model in options.models:
        given = {"directed": False, "model": model, "workers": options.workers, "quiet": True}
        edges = split_of(options.folder, "USAir", 1)[0].head(200)
        mm.predict_links(edges, pairs=edges.head(1), **given, epochs=1 if model in ("seal", "model") else None)
        for graph in options.graphs:
            for split in range(1, options.splits + 1):
                edges, pairs = split_of(options.folder, graph, split)
                began = time.perf_counter(), time.process_time()
                scores = mm.predict_links(edges, pairs=pairs.select("source", "target"), **given).links["score"]
                seconds = time.perf_counter() - began[0], time.process_time() - began[1]
                rows.append((model, graph, 100 * auc(pairs["linked"].to_numpy(), scores.to_numpy()), *seconds))
            found = np.array([row[2:] for row in rows[-options.splits :]])
            area, wall, cpu = found.mean(0)
            print(
                f"{model:18}{graph:10}AUC {area:.2f} ± {found[:, 0].std():.2f}{wall:8.1f} s{cpu:8.1f} CPU s", flush=True
            )
    table = pl.DataFrame(rows, ["model", "graph", "auc", "seconds", "cpu_seconds"], orient="row")
    print(table.drop("graph").group_by("model", maintain_order=True).mean())


def scale(options):
    """Half of the pairs are ends of edges, drawn apart, and so often hubs. The others are uniform."""
    with tempfile.TemporaryDirectory() as folder:
        write_power_law(path := Path(folder) / "edges.tsv", options.edges)
        random, half = np.random.default_rng(1), options.pairs // 2
        ends = pl.read_csv(path, separator="\t", has_header=False, n_rows=10**6).to_numpy().ravel()
        pairs = np.vstack([random.choice(ends, (half, 2)), random.integers(options.edges // 10, size=(half, 2))])
        asked = {"top": options.top} if options.top else {"pairs": pl.DataFrame(pairs, ["source", "target"])}
        began = time.perf_counter(), time.process_time()
        result = mm.predict_links(path, directed=options.directed, **asked, workers=options.workers)
    print(result.evaluation)
    print(
        f"{result.links.height:,} links in {time.perf_counter() - began[0]:.0f} s, "
        f"{time.process_time() - began[1]:.0f} CPU s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("case", choices=["accuracy", "scale"])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--graphs", nargs="+", default=GRAPHS)
    parser.add_argument("--models", nargs="+", default=["auto"])
    parser.add_argument("--directed", action="store_true")
    for name, default in {"splits": 10, "edges": 10**7, "pairs": 10**6, "top": None, "workers": None}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    {"accuracy": accuracy, "scale": scale}[options.case](options)
