"""Reading on one core: python tests/benchmarks/reading.py [EDGES]

Times a random edge list from text to a built graph, and a small one as one file and as a thousand.
Set POLARS_MAX_THREADS=1. GAPBS's `converter -f FILE.el -b FILE.sg` does the first job too.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import motifmill as mm

WRITERS = {"csv": pl.DataFrame.write_csv, "parquet": pl.DataFrame.write_parquet}


def edges(count):
    return pl.DataFrame(np.random.default_rng(0).integers(count // 10, size=(count, 2)), ["source", "target"])


def report(name, path):
    seconds = []
    for _ in range(3):
        start = time.process_time()
        mm.load(path, directed=True, workers=1, quiet=True).network()
        seconds.append(time.process_time() - start)
    print(f"{name:45} {min(seconds):6.2f} s")


def main(count):
    with tempfile.TemporaryDirectory() as folder:
        edges(count).write_csv(path := Path(folder, "edges.el"), separator=" ", include_header=False)
        report(f"{count:,} edges as text", path)
        for suffix, write in WRITERS.items():
            for files in (1, 1000):
                (path := Path(folder, f"{suffix}-{files}")).mkdir()
                for number, part in enumerate(edges(100_000).iter_slices(100_000 // files)):
                    write(part, path / f"{number:04}.{suffix}")
                report(f"100,000 edges as {suffix}, files: {files:,}", path)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5_000_000)
