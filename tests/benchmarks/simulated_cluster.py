"""A SIMULATION of large clusters on a hub-heavy census, from task times measured here.

    python tests/benchmarks/simulated_cluster.py FILE.undirected.tsv SIZE [SECONDS]

Tasks of the plan for 256 threads are timed in random order for SECONDS (default 120). Each row then takes the real plan
for its threads and graphs, where a replica costs what the network does. A task takes its forecast, times the error of a
timed task: one with the same first root if there is one. Tasks go to the first free thread, 200 a second at most.
"""

import heapq
import random
import sys
import time

import motifmill as mm
from motifmill.census.esu import Esu
from motifmill.graph.plan import DISPATCH, Pace

THREADS, GRAPHS = (256, 1000), (1, 10, 100)


def forecast_errors(graph, size, parts, budget):
    """Times over their forecasts, by first root."""
    counter, errors = Esu(size, graph.directed), {}
    prepared = counter.prepare(graph.network().csr)
    counter.count(prepared, parts[-1][0])  # compiles
    began = time.process_time()
    for part, forecast in random.Random(0).sample(parts, len(parts)):
        if (now := time.process_time()) - began > budget:
            break
        Esu(size, graph.directed).count(prepared, part)
        errors.setdefault(part.first, []).append((time.process_time() - now) / forecast)
    hub = sum(forecast for part, forecast in parts if part.first == 0) / sum(forecast for _, forecast in parts)
    print(f"{sum(map(len, errors.values())):,} tasks timed; the largest hub holds {hub:.0%} of the work")
    return errors


def makespan(times, threads):
    free = [0.0] * threads
    for i, seconds in enumerate(times):
        heapq.heapreplace(free, max(free[0], (i + 1) * DISPATCH) + seconds)
    return max(free)


def simulate(parts, errors, pace):
    rng, every = random.Random(0), [error for found in errors.values() for error in found]
    times = [forecast * rng.choice(errors.get(part.first, every)) for part, forecast in parts * pace.graphs]
    total, span = sum(times), makespan(times, pace.threads)
    print(
        f"simulated: {pace.threads:>5,} threads, {pace.graphs:>3} graphs, {len(times):>6,} tasks: "
        f"{total:>7,.0f} core-seconds in {span:6.1f} s, {total / span / pace.threads:.0%} efficiency"
    )


def main(path, size, budget=120):
    graph, size = mm.load(path, directed=".directed." in path, quiet=True), int(size)
    costs = Esu(size, graph.directed).costs(graph.network().csr)
    paces = [Pace(threads, graphs) for threads in THREADS for graphs in GRAPHS]
    plans = [pace.plan(costs, graph.info["pairs"], shares=True).parts for pace in paces]
    errors = forecast_errors(graph, size, plans[0], float(budget))
    for pace, parts in zip(paces, plans):
        simulate(parts, errors, pace)


if __name__ == "__main__":
    main(*sys.argv[1:])
