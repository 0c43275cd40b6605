"""Whole processes on generated power-law graphs: time, peak memory, and igraph beside them.

    python tests/benchmarks/scale.py SCRATCH [census|capped|replica|billion|full|workers|switching ...]

`census` goes from text to a directed size-3 census at 10 and 100 million edges, and needs 8 GB in SCRATCH.
`billion` needs 60 GB there.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from generated import power_law, write_power_law

import motifmill as mm

IGRAPH = """
import igraph, sys
graph = igraph.Graph.Read_Edgelist(sys.argv[1], directed=False).simplify()
print(graph.transitivity_undirected())  # igraph's quickest way to count the triangles
"""


def process(*arguments):
    """Wall seconds and peak gigabytes."""
    began = time.perf_counter()
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return time.perf_counter() - began, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def mill(command, path, *options):
    return process("-m", "motifmill", command, path, "--directed", "--quiet", *options)


def graph(scratch, edges):
    path = scratch / f"power-law-{edges}.tsv"
    if not path.exists():
        write_power_law(path, edges)
    return path


def census(scratch):
    mill("count", graph(scratch, 3_000_000), "--size", 3)  # compiles
    times = {}
    for edges in (10_000_000, 100_000_000):
        times[edges], peak = mill("count", graph(scratch, edges), "--size", 3, "--workers", 2)
        print(f"{edges:,} edges, text to size-3 census: {times[edges]:.1f} s, {peak:.2f} GB", flush=True)
    print(f"ten times the edges take {times[100_000_000] / times[10_000_000]:.1f} times as long")
    theirs, peak = process("-c", IGRAPH, graph(scratch, 10_000_000))
    print(f"igraph at 10,000,000: {theirs:.1f} s, {peak:.2f} GB; ours is {theirs / times[10_000_000]:.1f}x as fast")


def saved(scratch, name, *job):
    """Its tables, after printing its time and memory."""
    shutil.rmtree(out := scratch / "out", ignore_errors=True)
    seconds, peak = mill(*job, "--size", 3, "--out", out)
    print(f"{name}: {seconds:.0f} s, {peak:.2f} GB", flush=True)
    return mm.open(out).motifs


def capped(scratch, command=("count",)):
    job = command[0], graph(scratch, 100_000_000), *command[1:]
    free = saved(scratch, f"100,000,000 edges, {command[0]}", *job)
    assert saved(scratch, "the same in 1 GB", *job, "--memory", "1GB").equals(free)


def replica(scratch):
    capped(scratch, ("run", "--replicas", 1))


def billion(scratch):
    (folder := scratch / "billion").mkdir(exist_ok=True)
    for i, chunk in enumerate(power_law(10**9) if len(list(folder.iterdir())) < 200 else ()):
        chunk.write_parquet(folder / f"part-{i:03}.parquet", compression="lz4")
    saved(scratch, "1,000,000,000 edges, with a replica", "run", folder, "--replicas", 1, "--memory", "8GB")


def switching(scratch):
    """The difference between a long chain and a short one leaves out all but the switches."""
    loaded = mm.load(next(power_law(5_000_000)), directed=False, quiet=True)
    for cores in (1, 2):
        job, times = {"replicas": 1, "workers": cores, "quiet": True}, []
        for swaps in (1, 5, 45):  # the first loads the kernels
            began, result = time.perf_counter(), mm.randomize(loaded, swaps_per_edge=swaps, **job)
            times.append((time.perf_counter() - began, result.info["null"]["events"]["attempts"]))
        print(f"{cores} cores: {1e9 * (times[2][0] - times[1][0]) / (times[2][1] - times[1][1]):.1f} ns an attempt")


def full(scratch):
    mill("run", graph(scratch, 200_000), "--size", 4, "--replicas", 2)
    seconds, peak = mill("run", graph(scratch, 10_000_000), "--size", 4, "--replicas", 4, "--workers", 2)
    print(f"10,000,000 edges, size 4, 4 replicas: {seconds:.0f} s, {peak:.2f} GB")


def workers(scratch):
    job = "run", graph(scratch, 200_000), "--size", 4, "--replicas"
    mill(*job, 2)
    one, two = (mill(*job, 270, "--workers", cores)[0] for cores in (1, 2))
    print(f"200,000 edges, size 4, 270 replicas: {one:.1f} s on one core, {two:.1f} s on two, {one / two:.2f}x")


if __name__ == "__main__":
    for name in sys.argv[2:] or ["census", "full", "workers"]:
        globals()[name](Path(sys.argv[1]))
