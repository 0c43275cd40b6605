"""Collections on one core: counting beside a loop over igraph, classifying, HM-GNN's parts, and growth.

    python tests/benchmarks/many_networks.py FOLDER count
    python tests/benchmarks/many_networks.py FOLDER classify NAME [MODEL [FOLDS]]
    python tests/benchmarks/many_networks.py FOLDER molecules TABLE LABEL [FOLDS]
    python tests/benchmarks/many_networks.py FOLDER ablate [FOLDS]
    python tests/benchmarks/many_networks.py FOLDER grow COUNT [MODEL]

FOLDER holds TU sets: NCI1, and for `ablate` PTC_MR, PTC_FR and PTC_MM with one numbering of their atoms.
TABLE, in that folder, has the column `smiles`: for BBBP, `molecules BBBP/BBBP.csv.gz BBBP`.
"""

import resource
import sys
import time
from pathlib import Path

import igraph
import numpy as np
import polars as pl

import motifmill as mm
from motifmill.graph.collection import Collection
from motifmill.ingestion.union import union_of
from motifmill.learning.graphs.choice import MODELS, baseline
from motifmill.learning.graphs.sets import GraphSet, Task
from motifmill.learning.labels import hidden, known, numbered
from motifmill.learning.metrics import accuracy, auc
from motifmill.learning.models import Settings
from motifmill.learning.splits import folds

QUIET = {"workers": 1, "quiet": True}


def timed(call, repeats=3):
    """The least CPU seconds, and the result."""
    times = []
    for _ in range(repeats):
        began, result = time.process_time(), call()
        times.append(time.process_time() - began)
    return min(times), result


def count(folder):
    coloured = mm.load(folder / "NCI1", quiet=True)
    seconds, found = timed(lambda: mm.fingerprints(coloured, size=range(2, 7), **QUIET))
    print(f"coloured fingerprints, sizes 2 to 6: {seconds:.2f} s, {found.matrix.shape}")
    plain, collection = copies(coloured, coloured.info["networks"], labels=False), Collection(coloured)
    members = map(collection.member, range(collection.count))
    graphs = [igraph.Graph(each.info["nodes"], next(each.shards()).rows()) for each in members]
    ours, found = timed(lambda: mm.count(plain, size=5, **QUIET))
    theirs, counts = timed(lambda: [graph.motifs_randesu(5) for graph in graphs])
    assert np.nansum(counts) == found.motifs["count"].sum()
    print(f"plain size 5: {ours:.3f} s; igraph {theirs:.3f} s")


def copies(graph, count, labels=True):
    """The first `count` of its networks, repeated as often as that takes, with 1% of the atoms changed in each copy."""
    networks, nodes, edges = graph.tables.table("networks"), graph.nodes, next(graph.shards())
    times, random = range(-(-count // networks.height)), np.random.default_rng(0)
    shifted = (nodes.with_columns(pl.col("member") + i * networks.height) for i in times)
    edges = pl.concat(edges.with_columns(pl.col("source", "target") + i * nodes.height) for i in times)
    nodes = pl.concat(shifted).filter(pl.col("member") < count).select("member", "node", *["label"] * labels)
    if labels:
        changed = pl.Series(random.random(nodes.height) < 0.01)
        nodes = nodes.with_columns(nodes["label"].shuffle(0).zip_with(changed, nodes["label"]))
    networks = pl.concat([networks] * len(times)).head(count).select("label").with_row_index("network")
    return union_of(networks, nodes, edges.filter(pl.col("source") < nodes.height), False, read=graph.info["read"])


def labelled(path):
    graph = mm.load(path, quiet=True)
    return graph, GraphSet.of(Collection(graph)), numbered(graph.tables.table("networks")["label"], "network").numbers


def judge(name, classifier, numbers, tried, metric=accuracy):
    """By 10-fold cross-validation, of which the first `tried` folds."""
    parts, began = folds(numbers, 10, np.random.default_rng(1))[: int(tried)], time.process_time()
    scores = [metric(numbers[part], classifier(hidden(numbers, part), part)) for part in parts]
    error, seconds = np.std(scores) / max(len(scores) - 1, 1) ** 0.5, (time.process_time() - began) / len(parts)
    print(f"{name}: {np.mean(scores):.3f} ± {error:.3f} over {len(parts)} folds, {seconds:.1f} s each", flush=True)


def classify(folder, name, model="auto", tried=10):
    beside_baseline(name, *labelled(folder / name), model, tried, accuracy)


def molecules(folder, name, label, tried=10):
    """The default model's AUC."""
    table = pl.read_csv(folder / name)
    graph = mm.load(table, smiles="smiles", **QUIET)
    labels = table[label].gather(graph.tables.table("networks")["network"] - 1)
    beside_baseline(
        name, graph, GraphSet.of(Collection(graph)), numbered(labels, "network").numbers, "auto", tried, auc
    )


def beside_baseline(name, graph, graphs, numbers, model, tried, metric):
    from motifmill.learning.fingerprints import quick_sizes

    matrix = mm.fingerprints(graph, size=quick_sizes(Collection(graph)), **QUIET).matrix
    task = Task(graphs, numbers.max() + 1, known(numbers), matrix)
    judge(f"{name}, no-motifs", baseline(task), numbers, tried, metric)
    judge(f"{name}, {model}", MODELS[model].load().classifier(task, Settings()), numbers, tried, metric)


def ablate(folder, tried=10):
    (_, graphs, numbers), *others = (labelled(folder / name) for name in ("PTC_MR", "PTC_FR", "PTC_MM"))
    task = Task(graphs, 2, known(numbers))
    for name, model, own in [
        ("gin", "gin", task),
        ("hm-gnn without motif edges", "hm-gnn", task._replace(motif_edges=False)),
        ("hm-gnn", "hm-gnn", task),
        ("hm-gnn with PTC_FR and PTC_MM", "hm-gnn", task._replace(others=[each[1:] for each in others])),
    ]:
        judge(f"PTC_MR, {name}", MODELS[model].load().classifier(own, Settings()), numbers, tried)


def grow(folder, count, model="auto"):
    """Only the time and memory mean anything, since near copies fall on both sides of a split."""
    graph = copies(mm.load(folder / "NCI1", quiet=True), int(count))
    seconds, _ = timed(
        lambda: mm.classify_graphs(graph, model=model, epochs=None if model == "auto" else 1, **QUIET), 1
    )
    print(f"{count} molecules: {seconds:.0f} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")


if __name__ == "__main__":
    {each.__name__: each for each in (count, classify, molecules, ablate, grow)}[sys.argv[2]](
        Path(sys.argv[1]), *sys.argv[3:]
    )
