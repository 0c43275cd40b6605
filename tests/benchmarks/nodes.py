"""Labels for nodes: each model's accuracy beside the baselines, and the speed of the default and of the embeddings.

    python tests/benchmarks/nodes.py accuracy FOLDER [NAME...] [--models MODEL...] [--seeds N]
    python tests/benchmarks/nodes.py speed FOLDER [NAME]
    python tests/benchmarks/nodes.py scale [EDGES] [--models MODEL...] [--workers N]

FOLDER/NAME holds edges.tsv.gz, labels.tsv and perhaps features.tsv.gz. If the labels have a `planetoid_split`, its
`train` is known and its `test` is scored. Otherwise each seed scores another random fifth, and knows the rest.
`no-motifs` is the default with every triangle weight zero and the degree as a node's only orbit.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from generated import best_time, write_power_law

import motifmill as mm
from motifmill.learning.embeddings.structure import Structure
from motifmill.learning.labels import matched, numbered
from motifmill.learning.models import Settings
from motifmill.learning.nodes.choice import baselines, classifier
from motifmill.learning.nodes.features import read_features
from motifmill.learning.nodes.task import Task, prepared

DIRECTED = {"cora": True, "citeseer": True, "wiki": True, "airports_usa": False, "airports_europe": False}
MODELS = ("auto", "no-motifs", "motifnet", "motifnet-d", "gcn", "hone", "rum", "deepwalk", "model")


def split(folder, seed):
    labels = pl.read_csv(folder / "labels.tsv", separator="\t", infer_schema=False)
    if "planetoid_split" in labels.columns:
        return [labels.filter(planetoid_split=part).select("node", "label") for part in ("train", "test")]
    scored = np.random.default_rng(seed // 5).permutation(labels.height) % 5 == seed % 5
    return labels.filter(~scored), labels.filter(scored)


def without_motifs(stack):
    def degree(structure, size, directed=False):
        return np.log1p(structure.degrees, dtype=np.float32)[:, None]

    stack.enter_context(patch.object(Structure, "node_orbits", degree))
    stack.enter_context(patch.object(Structure, "triangles", property(lambda structure: 0 * structure.adjacency)))


def accuracies(folder, models, seed):
    """The final model alone is fitted, as `classify-nodes` fits it, since the table `evaluation` is not needed."""
    graph = mm.load(folder / "edges.tsv.gz", directed=DIRECTED[folder.name], quiet=True)
    ids, words, (known, scored) = graph.nodes["node"], folder / "features.tsv.gz", split(folder, seed)
    features = read_features(words, ids) if words.exists() else None
    ids, settings = features.nodes if features else ids, Settings(seed)
    labels = numbered(matched(known, ids, "node", "labels")[0], "node")
    rows = scored["node"].replace_strict(ids.cast(pl.String), np.arange(len(ids))).to_numpy(writable=True)

    def score(fit):
        return (labels.classes.gather(fit(labels.numbers, rows).argmax(1)) == scored["label"]).mean()

    for model in models:
        with ExitStack() as stack:
            began, name, form = time.process_time(), *(model.split("-") if model == "motifnet-d" else (model, "m"))
            if model == "no-motifs":
                name, _ = "auto", without_motifs(stack)
            structure = Structure(graph.network(), nodes=len(ids))
            task = Task(structure, len(labels.classes), known.height, features and prepared(features.matrix), form=form)
            yield model, score(classifier(name, task, settings)), time.process_time() - began
    yield from ((name, score(fit), None) for name, fit in baselines(task, settings).items())


def accuracy(options):
    print(f"{'graph':18}{'model':16}{'accuracy':>9}{'sd':>6}{'CPU s':>8}")
    for name in options.names or DIRECTED:
        runs = [
            each for seed in range(options.seeds) for each in accuracies(options.folder / name, options.models, seed)
        ]
        for (model,), own in pl.DataFrame(runs, ["model", "score", "time"], orient="row").group_by(
            "model", maintain_order=True
        ):
            mean, sd, seconds = 100 * own["score"].mean(), 100 * (own["score"].std() or 0), own["time"].median()
            print(f"{name:18}{model:16}{mean:9.1f}{sd:6.1f}" + (f"{seconds:8.2f}" if seconds else ""), flush=True)


def pyg_gcn(features, edges, numbers):
    """Kipf and Welling's settings, as PyTorch Geometric's own example has them, with no validation."""
    import torch
    from torch.nn.functional import cross_entropy, dropout
    from torch_geometric.nn import GCNConv

    torch.manual_seed(0)
    torch.set_num_threads(1)
    x, y = torch.tensor(features / features.sum(1, keepdims=True).clip(1)).float(), torch.tensor(numbers)
    edges = torch.tensor(np.array(edges)).long()
    first, second = GCNConv(x.shape[1], 16, cached=True), GCNConv(16, int(y.max()) + 1, cached=True)
    groups = [{"params": first.parameters(), "weight_decay": 5e-4}, {"params": second.parameters()}]
    optimizer = torch.optim.Adam(groups, lr=0.01)

    def logits(training):
        return second(dropout(first(dropout(x, 0.5, training), edges).relu(), 0.5, training), edges)

    for _ in range(200):
        optimizer.zero_grad()
        cross_entropy(logits(True)[y >= 0], y[y >= 0]).backward()
        optimizer.step()
    return logits(False).argmax(1).numpy()


def speed(options):
    """Ours reads the files, fits six times to judge itself, and fits its baselines. The peer only trains."""
    import torch_geometric  # noqa: F401

    folder = options.folder / options.name
    (known, scored), words = split(folder, 0), folder / "features.tsv.gz"
    reading = {"directed": DIRECTED[options.name], "workers": 1, "quiet": True}
    graph = mm.load(folder / "edges.tsv.gz", **reading)
    features = read_features(words, graph.nodes["node"])
    labels = numbered(matched(known, features.nodes, "node", "labels")[0], "node")
    arrays = features.matrix.toarray(), Structure(graph.network()).adjacency.nonzero(), labels.numbers

    def ours():
        return mm.classify_nodes(folder / "edges.tsv.gz", labels=known, features=words, **reading).predictions

    def theirs():
        return pl.DataFrame({"node": features.nodes, "label": labels.classes.gather(pyg_gcn(*arrays))})

    ours()
    for name, call, tries in [("motifmill", ours, 3), ("PyG's GCN", theirs, 1)]:
        began, (wall, found) = time.process_time(), best_time(call, tries)
        cpu, found = (time.process_time() - began) / tries, scored.join(found.cast(pl.String), on="node")
        print(f"{name:12}{wall:7.2f} s{cpu:7.2f} CPU s  accuracy {(found['label'] == found['label_right']).mean():.1%}")


def scale(options):
    """Each job starts from a small parent, or it would inherit this process's peak memory."""
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True); "
        "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    with tempfile.TemporaryDirectory() as folder:
        write_power_law(edges := Path(folder) / "edges.tsv", int(options.edges))
        for model in options.models:
            job = ["-m", "motifmill", "embed", edges, "--undirected", "--model", model, "--out", Path(folder) / model]
            began, workers = time.perf_counter(), ["--workers", str(options.workers), "--quiet"]
            cpu, peak = subprocess.check_output([sys.executable, "-c", measure, sys.executable, *job, *workers]).split()
            wall = time.perf_counter() - began
            print(f"{model:10}{wall:8.1f} s{float(cpu):8.1f} CPU s{int(peak) * 1024 / 1e9:6.2f} GB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    parsers = {each: commands.add_parser(each.__name__) for each in (accuracy, speed, scale)}
    for run, each in parsers.items():
        each.set_defaults(run=run)
        if run is not scale:
            each.add_argument("folder", type=Path)
    parsers[accuracy].add_argument("names", nargs="*")
    parsers[accuracy].add_argument("--models", nargs="+", default=MODELS, choices=MODELS)
    parsers[accuracy].add_argument("--seeds", type=int, default=5)
    parsers[speed].add_argument("name", nargs="?", default="cora")
    parsers[scale].add_argument("edges", nargs="?", type=float, default=1e7)
    parsers[scale].add_argument("--models", nargs="+", default=["auto", "hone"])
    parsers[scale].add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
