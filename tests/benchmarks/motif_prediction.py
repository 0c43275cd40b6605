"""Motif prediction: the default, SEAM and the heuristics, on candidates that hidden edges do or do not complete.

    python tests/benchmarks/motif_prediction.py FOLDER [--cases USAir-clique Power-star] [--models auto seam heuristics]

FOLDER is as for links.py, whose first split is used. A case's candidates are those in GRAPH/SHAPE_queries.tsv, with
the columns a, b, c, d and forms. Without that file they are drawn here, as `evaluation` draws its own.
"""

import argparse
import itertools
import time
from pathlib import Path

import numpy as np
import polars as pl
from links import split_of

import motifmill as mm
from motifmill.ingestion.node_sets import numbered_sets
from motifmill.learning.links.view import View
from motifmill.learning.metrics import auc
from motifmill.learning.motifs.motif import Motif
from motifmill.learning.motifs.near_misses import broken
from motifmill.learning.motifs.occurrences import occurrences
from motifmill.patterns.query import read_query

SHAPES = {
    "clique": "a -- b; a -- c; a -- d; b -- c; b -- d; c -- d",
    "square": "a -- b; b -- c; c -- d; d -- a; a !- c; b !- d",
    "star": "a -- b; a -- c; a -- d; b !- c; b !- d; c !- d",
    "dense": "a -- b; a -- c; a -- d; a -- e; b -- c; b -- d; b -- e; c -- d; c -- e",  # 9 of 10 pairs
    "triangle": "a -- b; b -- c; a -- c",
}
CASES = "USAir-clique Yeast-clique Yeast-square USAir-star Yeast-dense Power-triangle Power-square Power-star"
HEURISTICS = list(itertools.product(("mul", "min", "avg"), ("common-neighbours", "jaccard", "adamic-adar")))


def candidates(folder, graph, shape):
    if (path := folder / graph / f"{shape}_queries.tsv").exists():
        return pl.read_csv(path, separator="\t")
    whole, random = mm.load(folder / graph / "edges.tsv.gz", directed=False, quiet=True), np.random.default_rng(1)
    hidden = split_of(folder, graph, 1)[1].filter(linked=1).select("source", "target")
    hidden, motif = numbered_sets(hidden.cast(pl.String), whole), Motif(read_query(SHAPES[shape]).pattern, False)
    view = View.of(whole.network())
    found = broken(motif, view, view.without(hidden.numbers), occurrences(motif, view, 100_000, random), 500, random)
    return hidden.named(found.pairs, motif.pattern.names).with_columns(forms=found.truth)


def measure(edges, shape, sets, **options):
    began = time.perf_counter(), time.process_time()
    given = {"directed": False, "query": SHAPES[shape], "candidates": sets.drop("forms"), "quiet": True}
    scores = mm.predict_motifs(edges, **given, **options).predictions["score"].to_numpy()
    return auc(sets["forms"].to_numpy(), scores), time.perf_counter() - began[0], time.process_time() - began[1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cases", nargs="+", default=CASES.split())
    parser.add_argument("--models", nargs="+", default=["heuristics", "auto", "seam"])
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    for case, model in itertools.product(options.cases, options.models):
        graph, shape = case.split("-")
        edges, sets = split_of(options.folder, graph, 1)[0], candidates(options.folder, graph, shape)
        rivals = HEURISTICS if model == "heuristics" else [(model, None)]
        found = {
            each: measure(edges, shape, sets, model=each[0], links=each[1], workers=options.workers) for each in rivals
        }
        best = max(found, key=found.get)
        area, wall, cpu = found[best]
        name = " of ".join(filter(None, best))
        print(f"{case:16}{sets.height:6} sets  {name:26}AUC {area:.3f}{wall:8.1f} s{cpu:8.1f} CPU s", flush=True)
