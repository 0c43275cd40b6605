"""A SIMULATION of 256 workers on a hub-heavy census, from task times measured here.

    python tests/benchmarks/simulated_cluster.py FILE.undirected.tsv SIZE [SECONDS]

The plan is the real one for 256 cores. Its tasks are timed in random order for SECONDS (default 120). Each task
left untimed takes its forecast, times the error of a timed task: one with the same roots if there is one.
Tasks then go in order to the first free worker, through a client that handles one at a time.
"""

import heapq
import random
import sys
import time

import motifmill as mm
from motifmill.census.esu import Esu
from motifmill.graph.plan import Pace

WORKERS = 256
DISPATCH = 0.003  # seconds of the client's and the scheduler's time for a task


def task_times(graph, size, budget):
    counter, network, rng = Esu(size, graph.directed), graph.network(), random.Random(0)
    parts = Pace(WORKERS).plan(counter.costs(network.csr), graph.info["pairs"], shares=True).parts
    prepared, timed, errors = counter.prepare(network.csr), {}, {}
    counter.count(prepared, parts[-1][0])  # compiles
    for part, forecast in rng.sample(parts, len(parts)):
        if sum(timed.values()) > budget:
            break
        began = time.perf_counter()
        Esu(size, graph.directed).count(prepared, part)
        timed[part] = time.perf_counter() - began
        errors.setdefault(part.first, []).append(timed[part] / forecast)
    every = [error for found in errors.values() for error in found]
    hub = sum(forecast for part, forecast in parts if part.first == 0) / sum(forecast for _, forecast in parts)
    print(f"{len(parts):,} tasks, {len(timed):,} timed; the largest hub holds {hub:.0%} of the work")
    return [timed.get(part) or forecast * rng.choice(errors.get(part.first, every)) for part, forecast in parts]


def makespan(times):
    free = [0.0] * WORKERS
    for i, seconds in enumerate(times):
        heapq.heapreplace(free, max(free[0], (i + 1) * DISPATCH) + seconds)
    return max(free)


def main(path, size, budget=120):
    times = task_times(mm.load(path, directed=".directed." in path, quiet=True), int(size), float(budget))
    total, span = sum(times), makespan(times)
    efficiency = total / span / WORKERS
    print(f"simulated: {total:,.0f} core-seconds in {span:.1f} s on {WORKERS} workers, {efficiency:.0%} efficiency")


if __name__ == "__main__":
    main(*sys.argv[1:])
