"""`motifmill compile` leaves no kernel for a later job to compile."""

import subprocess
import sys

SCRIPT = """
import importlib, pkgutil, motifmill
from motifmill.cli import invoke
from motifmill.kernels.jit import KERNELS
assert invoke(["compile"]) == 0
for module in pkgutil.walk_packages(motifmill.__path__, "motifmill."):
    if "__main__" not in module.name and ".gpu" not in module.name:
        importlib.import_module(module.name)
print("missed:", *(f"{each.py_func.__module__}.{each.__name__}" for each in KERNELS if not each.signatures))
"""


def test_every_kernel_is_compiled():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=800)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("The kernels are in ") and done.stdout.splitlines()[-1] == "missed:"
