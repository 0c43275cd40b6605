"""Reads a network, in whatever form its user has it, as pieces of an edge list.

A format or a Python object becomes a `Table`; `edges` decides what its columns mean, and takes the edges out
of each part on a worker.
"""

from motifmill.readers.damage import check_ids
from motifmill.readers.files import list_files
from motifmill.readers.opening import all_rows, open_source, read_labels
from motifmill.readers.source import Rows, Source

__all__ = ["Rows", "Source", "all_rows", "check_ids", "list_files", "open_source", "read_labels"]
