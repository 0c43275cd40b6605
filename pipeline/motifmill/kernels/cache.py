"""Where compiled kernels are kept.

Left alone, numba watches only a kernel's own file, so a changed callee would not be compiled again. Here a kernel's
files are named by a digest of all that its module imports. They lie in a folder for one CPU and one set of versions,
because numba's index takes no lock and unlike machines share homes. No name depends on where the package lies.
"""

import atexit
import hashlib
import logging
import os
import re
import shutil
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite import binding
from numba import config
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

_PACKAGE = Path(__file__).parent.parent
_INSTALLED = _PACKAGE / "__pycache__"
_IMPORT = re.compile(r"\n *(?:from (motifmill[\w.]*) import (\([^)]*\)|.*)|import (motifmill[\w.]*))")
# Naming any locator replaces numba's own list, so ours is followed by these.
NUMBAS_LOCATORS = "UserProvidedCacheLocator,InTreeCacheLocator,UserWideCacheLocator,IPythonCacheLocator,ZipCacheLocator"

_claimed: set[Callable[..., Any]] = set()


def claim(function: Callable[..., Any]) -> bool:
    """Has numba ask `Locator` where to cache a function. False if it has no source file, or no folder is writable."""
    if folder() is None or not os.path.isfile(function.__code__.co_filename):
        return False
    _claimed.add(function)
    # numba resets its settings whenever a NUMBA_ variable changes, so this is checked each time.
    ours = f"{__name__}.{Locator.__name__},"
    if not config.CACHE_LOCATOR_CLASSES.startswith(ours):
        config.CACHE_LOCATOR_CLASSES = ours + (config.CACHE_LOCATOR_CLASSES or NUMBAS_LOCATORS)
    return True


class Locator:
    """numba's interface to the place of one function's cache. It declines the functions that were not claimed."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._py_file = file  # numba's warnings read it
        self._name = f"{function.__code__.co_firstlineno}-{digest(function.__module__, file)}"
        _seed(self._name)

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "Locator | None":
        return cls(function, file) if function in _claimed else None

    def get_cache_path(self) -> str:
        return str(folder())

    def ensure_cache_path(self) -> None:
        os.makedirs(self.get_cache_path(), exist_ok=True)

    def get_disambiguator(self) -> str:
        return self._name

    def get_source_stamp(self) -> str:
        return self._name


class QuickCache(FunctionCache):
    """Loads a kernel without first setting up numba's compiler, which would be a quarter of a short job's time.

    numba has no public way to ask for that, so pyproject.toml bounds its version.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError as error:  # the kernel runs all the same
            _report_unsaved(error.strerror)


@cache
def _report_unsaved(cause: str | None) -> None:
    """Once for each cause. Importing `notices` here would make it part of every kernel's digest."""
    logging.getLogger("motifmill").warning(
        f"Compiled code cannot be kept in {folder()}: {cause}. Each run will compile it again. "
        "Make room there, or set NUMBA_CACHE_DIR."
    )


@contextmanager
def redirected(function: Callable[..., Any]) -> Iterator[bool]:
    """As `claim`, for a kernel that numba-cuda decorates meanwhile. That asks no locator, and heeds only CACHE_DIR."""
    theirs, cached = config.CACHE_DIR, claim(function)
    if cached:
        config.CACHE_DIR = f"{folder()}/cuda-{digest(function.__module__, function.__code__.co_filename)}"
    try:
        yield cached
    finally:
        config.CACHE_DIR = theirs


@cache
def folder() -> Path | None:
    """In the first writable of NUMBA_CACHE_DIR, the package, the user's cache, and a folder that goes at exit."""
    for root in _roots():
        with suppress(OSError):
            path = root / _platform()
            path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path).close()
            return path
    return None


def _roots() -> Iterator[Path]:
    if config.CACHE_DIR:
        yield Path(config.CACHE_DIR).absolute()
    yield _INSTALLED
    users = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    if users.is_absolute():  # it is not where the user has no home
        yield users / "motifmill"
    with suppress(OSError):
        private = tempfile.mkdtemp(prefix="motifmill-kernels-")
        atexit.register(shutil.rmtree, private, ignore_errors=True)
        yield Path(private)


@cache
def _platform() -> str:
    """A name for all that shapes machine code but the source."""
    cpu = binding.get_host_cpu_name() if config.CPU_NAME is None else config.CPU_NAME
    features = config.CPU_FEATURES
    if features is None:
        with suppress(RuntimeError):  # LLVM cannot tell them on every system
            features = binding.get_host_cpu_features().flatten(), bool(config.ENABLE_AVX)
    versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__
    facts = binding.get_process_triple(), cpu, features, versions, config.OPT, config.BOUNDSCHECK
    return f"kernels-{hashlib.sha256(repr(facts).encode()).hexdigest()[:12]}"


def _seed(name: str) -> None:
    """Copies a kernel that was compiled into the package, if the cache lies elsewhere and lacks it."""
    files = [file for file in _precompiled() if f"-{name}." in file]
    target = Path(str(folder()))
    # The index (.nbi) sorts after its data (.nbc), so it appears only once that is whole.
    if files and not (target / files[-1]).exists():
        with suppress(OSError):
            for file in files:
                os.replace(shutil.copyfile(_INSTALLED / _platform() / file, target / uuid.uuid4().hex), target / file)


@cache
def _precompiled() -> list[str]:
    with suppress(OSError):
        if folder() != _INSTALLED / _platform():
            return sorted(file for file in os.listdir(_INSTALLED / _platform()) if file.endswith((".nbc", ".nbi")))
    return []


@cache
def digest(module: str, file: str) -> str:
    """Hashes a module's source with all that it imports from motifmill: callees, constants and tuples' layouts."""
    reached, waiting = {file}, [file]
    while waiting:
        waiting += (new := _read(waiting.pop())[1] - reached)
        reached |= new
    return hashlib.sha256(module.encode() + b"".join(sorted(_read(each)[0] for each in reached))).hexdigest()[:16]


@cache
def _read(file: str) -> tuple[bytes, set[str]]:
    """A file's hash, and the package's files that it imports. Parsing it in full would slow every start."""
    with open(file, "rb") as stream:
        source = stream.read()
    modules = set()
    for origin, names, whole in _IMPORT.findall("\n" + re.sub("#.*", "", source.decode())):
        # A name that is taken from a package may be a module, and a plain import gives access to every parent.
        if origin and _file_of(origin).endswith("__init__.py"):
            modules |= {f"{origin}.{name}" for name in re.findall(r"\w+", names)}
        modules |= {origin} if origin else {whole.rsplit(".", up)[0] for up in range(whole.count(".") + 1)}
    return hashlib.sha256(os.path.basename(file).encode() + source).digest(), set(filter(None, map(_file_of, modules)))


@cache
def _file_of(module: str) -> str:
    base = os.path.join(_PACKAGE, *module.split(".")[1:])
    return next(filter(os.path.isfile, [os.path.join(base, "__init__.py"), f"{base}.py"]), "")
