"""The census on a GPU, beside the CPU's on all cores in the same run. It exits with 1 if any count differs.

    python tests/benchmarks/gpu.py [FOLDER [NAME:SIZE...]]

FOLDER holds edge lists named NAME.directed.* or NAME.undirected.*. Without it, graphs are generated.
Times are of whole jobs on a loaded graph, once the kernels are compiled.
"""

import logging
import sys
from functools import partial
from pathlib import Path

from dask.system import CPU_COUNT
from generated import best_time, power_law
from numba import cuda

import motifmill as mm
from motifmill.census.gpu.device import SIMULATED, require_device

CASES = "p2p-Gnutella08:5", "p2p-Gnutella08:6", "ca-GrQc:6", "ca-GrQc:7"
REPLICAS = 3 if SIMULATED else 200


def generated(edges, directed):
    return mm.load(next(power_law(edges, edges // 3, exponent=3.5)), directed=directed, quiet=True)


def jobs(folder=None, *cases):
    if folder is None:
        for directed, size in (True, 6), (False, 7):
            yield (
                f"generated, size {size}",
                partial(mm.count, generated(24 if SIMULATED else 9000, directed), size=size),
            )
    for case in (cases or CASES) if folder else ():
        name, _, size = case.partition(":")
        paths = sorted(Path(folder).glob(f"{name}.*directed.*"))
        if not paths or not size.isdigit():
            sys.exit(f"{case} is not NAME:SIZE for a file NAME.directed.* or NAME.undirected.* in {folder}.")
        graph = mm.load(paths[0], directed=".directed." in paths[0].name, quiet=True)
        yield f"{name}, size {size}", partial(mm.count, graph, size=int(size))
    if not cases:
        small = generated(24 if SIMULATED else 1500, True)
        yield f"generated, size 5, {REPLICAS} replicas", partial(mm.run, small, size=5, replicas=REPLICAS, seed=1)


def main(*arguments):
    try:
        require_device()
    except mm.InputError as error:
        print(error, file=sys.stderr)
        return 2
    name = "numba's simulator, whose times mean nothing," if SIMULATED else cuda.get_current_device().name
    print(f"{name} beside {CPU_COUNT} cores\n{'':36}{'CPU':>12}{'GPU':>12}{'CPU / GPU':>12}  counts")
    logging.disable(logging.WARNING)
    agree = True
    for case, job in jobs(*arguments):
        # The first try compiles, so the best is one of the others.
        (cpu, expected), (gpu, found) = (best_time(partial(job, device=each, quiet=True)) for each in ("cpu", "cuda"))
        same = found.motifs.equals(expected.motifs)
        print(f"{case:36}{cpu:10.3f} s{gpu:10.3f} s{cpu / gpu:12.2f}  {'same' if same else 'DIFFERENT'}", flush=True)
        agree &= same
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
