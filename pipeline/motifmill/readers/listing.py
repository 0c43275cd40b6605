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


def in_folder(system: Any, top: str) -> list[str]:
    return _without_results(system, top, contents(system, top))


def matching(system: Any, pattern: str) -> list[str]:
    """As in a shell, a wildcard passes over hidden names."""
    top = re.split(r"[*?\[]", pattern)[0].rpartition("/")[0]
    spelled = [part for part in _below(top, pattern) if re.match(_HIDDEN, part)]
    matches = [
        match
        for match in system.glob(pattern)
        if spelled or not any(re.match(_HIDDEN, part) for part in _below(top, match))
    ]
    return _without_results(system, top, [path for match in matches for path in contents(system, match)])


def _below(top: str, path: str) -> tuple[str, ...]:
    return PurePosixPath(path.removeprefix(top).lstrip("/")).parts


def _without_results(system: Any, top: str, paths: list[str]) -> list[str]:
    """What an earlier run wrote among its inputs would add edges to them. Results that stand alone are meant."""
    folders = {
        "/".join([top, *parts[:depth]])
        for path in paths
        for parts in [_below(top, path)]
        for depth in range(len(parts))
    }
    written = set()
    for folder in folders:
        if system.isfile(f"{folder}/{NAME}") and (manifest := read_manifest(Folder(system.unstrip_protocol(folder)))):
            written |= {f"{folder}/{name}" for name in (NAME, *manifest["files"])}
    return [path for path in paths if path not in written] or paths
