"""Which of the files in a folder or an archive, or matched by a glob, hold the network."""

import re
from pathlib import PurePosixPath
from typing import Any

from motifmill.storage.folder import Folder
from motifmill.storage.manifest import NAME, read_manifest

_HIDDEN = r"\.|~\$"  # and Office's locks
# What stands beside the data in a folder: Spark's markers, notes, and KONECT's tables of nodes.
_ASIDE = re.compile(
    rf"{_HIDDEN}|_|readme|licen[cs]e(\.(txt|md|rst))?$|meta\.|ent\.|thumbs\.db$|desktop\.ini$", re.IGNORECASE
)


def contents(system: Any, top: str) -> list[str]:
    """The data files at or below a path."""
    return sorted(path for path in system.find(top) if not any(map(_ASIDE.match, _below(top, path))))


def data_files(system: Any, path: str, pattern: bool) -> list[str]:
    """In a folder, or matched by a `pattern`. As in a shell, a wildcard passes over hidden names."""
    top = re.split(r"[*?\[]", path)[0].rpartition("/")[0] if pattern else path
    matches = system.glob(path) if pattern else [path]
    hidden = {each for each in [path, *matches] if any(re.match(_HIDDEN, part) for part in _below(top, each))}
    paths = [found for each in matches if path in hidden or each not in hidden for found in contents(system, each)]
    # What an earlier run wrote among its inputs would add edges to them. Results that stand alone are meant.
    written = set()
    for folder in {"/".join([top, *_below(top, each)[:at]]) for each in paths for at in range(len(_below(top, each)))}:
        if system.isfile(f"{folder}/{NAME}") and (manifest := read_manifest(Folder(system.unstrip_protocol(folder)))):
            written |= {f"{folder}/{name}" for name in (NAME, *manifest["files"])}
    return [each for each in paths if each not in written] or paths


def _below(top: str, path: str) -> tuple[str, ...]:
    return PurePosixPath(path.removeprefix(top).lstrip("/")).parts
