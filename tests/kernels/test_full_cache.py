"""A process that can write only small files stands for one whose disk is full."""

import os
import subprocess
import sys

import pytest

SCRIPT = """import resource
from motifmill.kernels.jit import kernel
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
@kernel
def one():
    return 1
@kernel
def two():
    return 2
print(one() + two())
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs setrlimit")
def test_a_full_cache_is_one_line_and_no_failure(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "3\n"), done.stderr
    assert done.stderr.startswith(f"Compiled code cannot be kept in {tmp_path}") and done.stderr.count("\n") == 1
