"""Compiles the kernel to PTX for sm_90 and assembles it, with no GPU. Needs the extra `cuda`.

python tests/census/gpu/compile_ptx.py [FILE.ptx]
"""

import re
import subprocess
import sys
import tempfile
from importlib.metadata import distribution
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
from numba import cuda, typeof

from motifmill.census.gpu.kernel import REGISTERS, Graphs, Launch, Table, count_pieces

# What each of 32 resident blocks can have of a multiprocessor's 228 KB, less the 1 KB that CUDA keeps per block.
SHARED_BYTES = 228 * 1024 // 32 - 1024


def signature():
    def array(dtype, dimensions=1):
        return np.empty((2,) * dimensions, dtype)

    matrix, vector = array(np.int64, 2), array(np.int64)
    graphs, table = Graphs(matrix, array(np.uint32), array(np.uint8)), Table(vector, array(np.uint64), vector)
    return tuple(map(typeof, (graphs, table, Launch(matrix, matrix, vector, array(np.uint32, 3), *[0] * 6))))


def main(keep=None):
    # numba-cuda asks the current device what to compile device functions for, whatever `cc` says.
    with patch("numba.cuda.dispatcher.get_current_device", lambda: SimpleNamespace(compute_capability=(9, 0))):
        ptx, _ = cuda.compile_ptx(count_pieces, signature(), cc=(9, 0))
    ptxas = distribution("nvidia-cuda-nvcc-cu12").locate_file("nvidia/cuda_nvcc/bin/ptxas")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(keep or f"{folder}/kernel.ptx")
        source.write_text(ptx)
        command = [ptxas, "-arch=sm_90", "-v", f"-maxrregcount={REGISTERS}", source, "-o", f"{folder}/kernel.cubin"]
        report = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    print("\n".join(line for line in report.splitlines() if " bytes " in line))
    checks = {
        "targets sm_90": ".target sm_90" in ptx,
        "has no floats, which mixed signs would bring": not re.search(r"\.f(32|64)\b", ptx),
        "is inlined": not re.search(r"\bcall(\.uni)?\b", ptx),
        "gathers in shared memory": "atom.shared.add.u32" in ptx,
        "adds 64-bit totals atomically": bool(re.search(r"atom(\.global)?\.add\.u64", ptx)),
        "leaves room for 32 blocks": int(re.search(r"(\d+) bytes smem", report)[1]) <= SHARED_BYTES,
    }
    for claim, holds in checks.items():
        print("ok    " if holds else "FAILED", claim)
    return not all(checks.values())


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
