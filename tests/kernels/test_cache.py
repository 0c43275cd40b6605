"""Each test installs the kernels' folder with a few made-up modules, and runs them in processes of their own."""

import ast
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest
from numba.core.caching import CacheImpl

from motifmill.kernels import cache, jit

PACKAGE = Path(cache.__file__).parent.parent
CALLEE = "from motifmill.kernels.jit import step\n@step\ndef value():\n    return {}\n"
CALLER = """from motifmill.kernels.jit import kernel
from motifmill.parts import (  # through the package (not the module)
    value,
)
@kernel
def answer():
    return value()
"""
REPORT = """import json
from motifmill.caller import answer
print(json.dumps([answer(), bool(answer.stats.cache_misses), answer.stats.cache_path]))
"""


@pytest.fixture
def install(tmp_path):
    package = tmp_path / "site" / "motifmill"
    shutil.copytree(PACKAGE / "kernels", package / "kernels", ignore=shutil.ignore_patterns("__pycache__"))
    (package / "parts").mkdir()
    (package / "__init__.py").touch()
    (package / "parts" / "__init__.py").write_text("from motifmill.parts.callee import value\n")
    (package / "parts" / "callee.py").write_text(CALLEE.format(1))
    (package / "caller.py").write_text(CALLER)
    return package


def run(package, script=REPORT, **variables):
    env = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA_", "XDG_"))}
    env |= {"PYTHONPATH": package.parent, "PYTHONDONTWRITEBYTECODE": 1, "HOME": package.parent.parent / "home"}
    env = {name: str(value) for name, value in (env | variables).items()}
    done = subprocess.run([sys.executable, "-c", script], env=env, cwd=package.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_changed_callee_is_compiled_again_in_a_read_only_install(install, tmp_path):
    (install / "__pycache__").touch()  # permissions would not stop root
    value, compiled, folder = run(install)
    assert (value, compiled, Path(folder).parent) == (1, True, tmp_path / "home" / ".cache" / "motifmill")
    assert run(install) == [1, False, folder]
    (install / "parts" / "callee.py").write_text(CALLEE.format(2))
    assert run(install) == [2, True, folder]


def test_precompiled_kernels_serve_wherever_the_install_is_copied(install, tmp_path):
    assert Path(run(install)[2]).parent == install / "__pycache__"
    moved = shutil.copytree(install, tmp_path / "other" / "motifmill", copy_function=shutil.copyfile)
    shutil.rmtree(install)
    value, compiled, folder = run(moved, NUMBA_CACHE_DIR=tmp_path / "cache")
    assert (value, compiled, Path(folder).parent) == (1, False, tmp_path / "cache")


def test_with_nowhere_to_write_the_cache_is_private_and_goes(install, tmp_path):
    for blocked in (install / "__pycache__", tmp_path / "home", tmp_path / "cache"):
        blocked.touch()
    value, _, folder = run(install, NUMBA_CACHE_DIR=tmp_path / "cache", TMPDIR=tmp_path)
    assert value == 1 and Path(folder).parent.parent == tmp_path and not Path(folder).parent.exists()


def test_each_cpu_and_version_has_its_own_folder(monkeypatch):
    names = [cache._platform.__wrapped__()]
    for owner, name, value in [
        (cache.binding, "get_host_cpu_name", lambda: "another"),
        (numba.config, "CPU_NAME", "named"),
        (numba.config, "CPU_FEATURES", "+sse2"),
        (numba, "__version__", "0.0"),
        (sys.implementation, "cache_tag", "cpython-30"),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(numba.config, "CPU_NAME", None)
            patch.setattr(owner, name, value)
            names.append(cache._platform.__wrapped__())
    assert len(set(names)) == len(names)


def test_kernels_of_one_cpu_are_not_offered_to_another(install):
    folder = run(install)[2]
    value, compiled, other = run(install, NUMBA_CPU_NAME="generic")
    assert (value, compiled) == (1, True) and other != folder


def test_a_users_functions_are_cached_as_ever(install):
    (install.parent / "theirs.py").write_text("import numba\n@numba.njit(cache=True)\ndef f():\n    return 1\n")
    script = "import json, motifmill.caller, theirs; print(json.dumps(theirs.f.stats.cache_path))"
    assert run(install, script) == str(install.parent / "__pycache__")
    assert cache.NUMBAS_LOCATORS.split(",") == [each.__name__ for each in CacheImpl._locator_classes]


def test_cuda_is_pointed_at_the_digest_and_the_setting_is_put_back():
    before = numba.config.CACHE_DIR
    with cache.redirected(run) as cached:
        assert cached and Path(numba.config.CACHE_DIR) == cache.folder() / f"cuda-{cache.digest(__name__, __file__)}"
    assert before == numba.config.CACHE_DIR


def test_the_digest_sees_every_import_that_pythons_parser_does():
    for file in PACKAGE.rglob("*.py"):
        modules = set()
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                modules |= {node.module, *(f"{node.module}.{each.name}" for each in node.names)}
            elif isinstance(node, ast.Import):
                modules |= {each.name for each in node.names}
        paths = [PACKAGE.parent.joinpath(*module.split(".")) for module in modules if module.startswith("motifmill")]
        files = {str(each) for path in paths for each in (path / "__init__.py", Path(f"{path}.py")) if each.is_file()}
        assert files <= cache._read(str(file))[1], file


def test_kernels_are_listed():
    made = jit.kernel(lambda: 1)
    assert jit.KERNELS.pop() is made
