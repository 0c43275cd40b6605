"""The largest sizes that formulas reach, cliques, colours, `--null triads` and samples of rare classes, on one core.

    python tests/benchmarks/cliffs.py FOLDER [censuses] [cliques] [colours] [triads] [samples]

FOLDER holds edge lists named as NAME.directed.tsv or NAME.undirected.tsv, which may be gzipped. Times are the
process's CPU seconds, with the graph loaded and the kernels compiled.
"""

import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
from generated import power_law, use_one_core

import motifmill as mm
from motifmill.census.cliques import Cliques
from motifmill.nulls.triads import Triads

QUIET = {"workers": 1, "quiet": True}
CENSUSES = {"email-Eu-core": 5, "wiki-Vote": 5, "soc-Slashdot0902": 5, "as20000102": 6, "email-Eu-links": 6}


def load(folder, name):
    (path,) = Path(folder).glob(f"{name}.*")
    return mm.load(path, directed=".directed" in path.name, **QUIET)


def timed(label, call, *arguments, **options):
    began = time.process_time()
    result = call(*arguments, **options)
    print(f"{label:<44}{time.process_time() - began:8.3f} s", flush=True)
    return result


def censuses(folder):
    mm.count(mm.load(next(power_law(200)), directed=True, **QUIET), size=5, method="formulas", **QUIET)
    for name, size in CENSUSES.items():
        timed(f"{name}, size {size}", mm.count, load(folder, name), size=size, **QUIET)


def cliques(folder):
    graph = load(folder, "ca-AstroPh").network().csr
    Cliques(3, False).census(graph)
    for size in (7, 12):
        timed(f"ca-AstroPh, {size}-cliques", Cliques(size, False).census, graph)


def colours(_):
    edges = pl.concat(power_law(1_000_000)).unique(maintain_order=True)
    edges = edges.with_columns(label=np.random.default_rng(0).integers(3, size=edges.height))
    nodes = {node: node % 3 for node in range(100_000)}
    for label in (None, "label"):
        mm.count(edges[:200], directed=True, size=4, edge_label=label, method="formulas", **QUIET)
    for name, labels in {"plain": {}, "node": {"node_labels": nodes}, "edge": {"edge_label": "label"}}.items():
        graph = mm.load(edges, directed=True, **labels, **QUIET)
        timed(f"1 M edges, size 4, {name} colours", mm.count, graph, size=4, **QUIET)


def triads(_):
    for edges in (1000, 10_000, 100_000):
        network, model = mm.load(next(power_law(edges)), directed=True, **QUIET).network(), Triads(0)
        calibration = timed(f"{edges:,} edges, triads' pilot", model.calibrate, network)
        timed(f"{edges:,} edges, a replica", list, model.replicas(network, calibration, [0]))


def samples(folder):
    for name, size in (("USAir", 6), ("as20000102", 6)):
        graph = load(folder, name)
        exact = mm.count(graph, size=size, **QUIET).motifs.select("motif", truth=pl.col("count").cast(float))
        for seed in range(3):
            found = mm.count(graph, size=size, sample={"USAir": 1e-4}.get(name, 2e-7), seed=seed, **QUIET).motifs
            both = exact.join(found, on="motif", how="left").fill_null(0)
            off = (both["count"] - both["truth"]).abs()
            near, covered = (off <= 0.25 * both["truth"]).sum(), (off <= 1.96 * both["count_se"]).sum()
            print(f"{name}, size {size}: of {both.height} classes, {near} within 25% and {covered} covered")


if __name__ == "__main__":
    use_one_core()
    for each in (censuses, cliques, colours, triads, samples):
        if each.__name__ in sys.argv[2:] or len(sys.argv) == 2:
            each(sys.argv[1])
