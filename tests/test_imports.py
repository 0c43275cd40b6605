"""Imports point one way, as docs/architecture.md says."""

import ast
from pathlib import Path

import motifmill

PACKAGE = Path(motifmill.__file__).parent
# Each may import only from those before it, and from the top-level modules, which import from none of these.
LAYERS = [
    "options",
    "kernels",
    "storage",
    "graph",
    "readers",
    "ingestion",
    "patterns",
    "census",
    "graphlets",
    "matching",
]
LAYERS += ["nulls", "stats", "analysis", "learning", "runtime", "scheduling", "views", "api", "cli"]


def imported(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{file} has a relative import"
            within = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            paths = (f"{within}{each.name}".split(".") for each in node.names)
            yield from (path[1] for path in paths if path[0] == "motifmill" and path[1:] and path[1] in LAYERS)


def test_imports_point_one_way():
    assert {file.parent.name for file in PACKAGE.glob("*/__init__.py")} == set(LAYERS)
    wrong = []
    for file in PACKAGE.rglob("*.py"):
        layer = file.relative_to(PACKAGE).parts[0]
        allowed = set(LAYERS[: LAYERS.index(layer) + 1] if layer in LAYERS else ())
        if layer == "views":
            allowed.remove("runtime")
        if layer not in ("__init__.py", "__main__.py"):
            wrong += [f"{file.relative_to(PACKAGE)} imports {name}" for name in imported(file) if name not in allowed]
    assert not wrong
