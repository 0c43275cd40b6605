"""Runs the default job on networks drawn from the null model itself, as they are and with a motif planted.

    python tests/benchmarks/false_discoveries.py [NETWORK ...] [--undirected] [--trials 100] [--size 3 --size 4]

Without a plant every motif is false, and the false discovery rate is the share of jobs that find anything. The plant is
some disjoint copies of a dense pattern, which `--null groups` switches only among themselves. So the rest stays a true
sample of the null model, and any other motif is false. The script exits
with 1 if a rate is above the stated one by more than chance explains. The networks come from a much longer chain than
the replicas, so a default chain that is too short would show here.
"""

import argparse
import itertools
import sys

import numpy as np
import polars as pl
from generated import power_law
from scipy.stats import binomtest

import motifmill as mm

RATE, COPIES = 0.05, 20


def plant(size):
    """Transitive tournaments, or cliques if directions are ignored."""
    pairs = [(f"p{i}-{u}", f"p{i}-{v}") for i in range(COPIES) for u, v in itertools.combinations(range(size), 2)]
    return pl.DataFrame(pairs, ["source", "target"], orient="row")


def trials(network, size, options):
    """For each job: its motifs without the plant, whether it found the plant, and its false share with it."""
    shared = {"directed": not options.undirected, "quiet": True}
    edges, planted = mm.load(network, **shared).edges.cast(pl.String), plant(size)
    if options.colours:
        shared["edge_label"] = "label"
        edges = edges.with_columns(label=np.random.default_rng(0).integers(options.colours, size=edges.height))
        planted = planted.with_columns(label=pl.lit("0"))
    keys = ["motif", *["labels"] * bool(options.colours)]
    wanted = mm.count(planted, size=size, **shared).motifs.select(keys)
    shared["bipartite"] = False
    drawn = mm.randomize(edges, replicas=options.trials, swaps_per_edge=500, seed=options.trials, **shared).graphs
    for seed, graph in enumerate(drawn.partition_by("replica", include_key=False)):
        job = {"size": size, "replicas": options.replicas, "seed": seed, **shared}
        both = pl.concat([graph, planted])
        groups = {node: node.startswith("p") for node in (*both["source"], *both["target"])}
        plain = mm.run(graph, **job).motifs
        found = mm.run(both, **job, null="groups", groups=groups).motifs.filter("is_motif")
        true = found.join(wanted, on=keys, how="semi").height
        false = (found.height - true) / max(found.height, 1)
        yield plain["is_motif"].any(), (plain["q"] <= RATE).any(), (plain["z"] > 2).any(), true, false


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("networks", nargs="*", help="edge lists; a generated one by default")
    parser.add_argument("--undirected", action="store_true")
    parser.add_argument("--colours", type=int, default=0, help="random edge labels")
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--replicas", type=int, default=1000)
    parser.add_argument("--size", type=int, action="append")
    options, within = parser.parse_args(), True
    networks = {name: name for name in options.networks} or {"power law": next(power_law(400, 250))}
    for (name, network), size in itertools.product(networks.items(), options.size or [3, 4, 5, 6]):
        motif, q, z, true, false = np.array(list(trials(network, size, options)), float).T
        within &= binomtest(int(q.sum()), len(q), RATE, alternative="greater").pvalue > 0.01
        within &= false.mean() <= RATE + 2.33 * false.std() / np.sqrt(len(false))
        print(
            f"{name}, size {size}, {len(q)} jobs: {motif.sum():.0f} found a motif, {q.sum():.0f} had a q ≤ {RATE}, "
            f"{z.sum():.0f} had a z > 2. With the plant, {true.sum():.0f} found it, "
            f"and {false.mean():.1%} of the motifs were false.",
            flush=True,
        )
    sys.exit(0 if within else 1)


if __name__ == "__main__":
    main()
