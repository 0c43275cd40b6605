"""The file formats. Each has a function `(file, reading) -> Table`, whose module is imported when its format is met."""

import importlib
import re
from dataclasses import replace
from typing import NamedTuple

from motifmill.errors import InputError
from motifmill.options.reading import Reading
from motifmill.readers.files import File
from motifmill.readers.table import Table


class Format(NamedTuple):
    reader: str  # module.function
    signature: bytes | None = None  # a pattern for the file's first bytes, which counts for more than its name
    suffixes: tuple[str, ...] = ()


_NOTES = rb"(?:\s*+[%#][^\r\n]*+)*+\s*+"
FORMATS = {
    "text": Format("delimited.read"),
    "matrix": Format("delimited.read"),
    "adjlist": Format("lists.adjlist", None, (".adjlist",)),
    "fanmod": Format("delimited.fanmod"),
    "parquet": Format("columnar.parquet", rb"PAR1[\x15\x19]", (".parquet", ".pq")),
    "arrow": Format("columnar.arrow", rb"ARROW1|\xff\xff\xff\xff", (".arrow", ".feather", ".ipc")),
    "npz": Format("sparse.npz", rb"(?s)PK\x03\x04.{,40}\.npy"),
    "excel": Format("excel.read", rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    "mtx": Format("sparse.mtx", rb"(?i)\s*%+ ?MatrixMarket"),
    "pajek": Format("pajek.read", rb"(?i)" + _NOTES + rb"\*(network|vertices|partition|vector|cluster|permutation)\b"),
    "gexf": Format("markup.gexf", rb"\s*(<[?!][^>]*>\s*)*<gexf\b", (".gexf",)),
    "graphml": Format("markup.graphml", rb"(?s)\s*<.*?<?graphml\b", (".graphml",)),
    "gml": Format("markup.gml", rb"(?i)" + _NOTES + rb'((creator|version)\s+("[^"]*"|\S+)\s+)*graph\s*\[', (".gml",)),
    "json": Format("markup.node_link", rb'\s*(\{\s*"|\[\s*(\{|\[\s*["0-9]))'),
    "dl": Format("markup.dl", rb"(?i)\s*dl[\s,]+(n[rcm]?\s*=|n\s+[0-9]+\s+format|format\s*=)", (".dl",)),
    "sif": Format("lists.sif", None, (".sif",)),
    "lgl": Format("lists.lgl", None, (".lgl",)),
    "metis": Format("lists.metis", None, (".metis",)),
}
_OTHERS = {
    rb"(?i)\s*<(!doctype )?html": "a web page, as a failed download leaves",
    rb"\s*<\?xml": "XML, but neither GraphML nor GEXF",
    rb"(?i)\s*(strict\s+)?(di)?graph\b[^\n{]*\s*\{": "a Graphviz drawing",
    rb"version https://git-lfs": "a Git LFS pointer, which stands for a file that was not fetched",
    rb"(?i)" + _NOTES + rb"(nodedef>|leda\.graph|(c\b.*\s+)*+p [a-z]+ [0-9]+ [0-9])": "GDF, LEDA or DIMACS",
    rb"(t\s.*\s+)?(v\s[0-9].*\s+){3}": "a list of nodes (lines that begin with v) above one of edges",
    rb"%PDF|\x89PNG|\x89HDF|\x93NUMPY|MATLAB [0-9]|SQLite format|\x80[\x02-\x05]|RD[XA][23]": "no text or table file",
}


def read_file(file: File, reading: Reading) -> Table:
    """A matrix becomes a table of its edges. With `reading.source` set, a table stays as it is written."""
    name = reading.format and reading.format.lower()
    if name is not None and name not in FORMATS:
        raise InputError(f"--format cannot be {reading.format!r}. Choose from {', '.join(FORMATS)}.")
    reading = replace(reading, format=name)
    module, function = FORMATS[_recognise(file) if name in (None, "matrix") else name].reader.split(".")
    return getattr(importlib.import_module(f"{__name__}.{module}"), function)(file, reading)


def _recognise(file: File) -> str:
    head = file.read(1 << 16)
    # Without a byte-order mark and UTF-16's zeros, one signature serves every encoding.
    head = re.sub(rb"^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)", b"", head).replace(b"\0", b"")
    marked = not head[:1].isdigit()  # no signature begins so, and compiling them all takes a while
    for name, format in FORMATS.items():
        if marked and format.signature and re.match(format.signature, head):
            return name
    for what in (what for signature, what in _OTHERS.items() if marked and re.match(signature, head)):
        raise InputError(f"{file.shown} is {what}. Give the network as an edge list, GraphML, GML or Pajek.")
    return next((name for name, format in FORMATS.items() if head and file.suffix in format.suffixes), "text")
