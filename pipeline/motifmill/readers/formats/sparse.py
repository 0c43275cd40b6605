"""Sparse matrices, read by SciPy: Matrix Market, and its own .npz."""

import io
import re
from dataclasses import replace
from zipfile import BadZipFile

from scipy import sparse
from scipy.io import mminfo, mmread

from motifmill.errors import InputError
from motifmill.options.reading import Reading
from motifmill.readers import matrices
from motifmill.readers.files import File
from motifmill.readers.table import Table


def mtx(file: File, reading: Reading) -> Table:
    with file.text(reading.encoding) as text:
        # Network Repository writes the banner with one %.
        data = re.sub(r"(?i)^\s*%+ ?MatrixMarket", "%%MatrixMarket", text.read(4096), count=1) + text.read()
    try:
        rows, columns, entries, _, _, symmetry = mminfo(io.StringIO(data[: 1 << 20]))
        if entries > len(data):
            raise ValueError(f"it promises {entries:,} entries")
        matrix = sparse.coo_array(mmread(io.BytesIO(data.encode() + b"\n"), spmatrix=False))
    except (ValueError, OverflowError) as error:
        raise InputError(f"{file.shown} is truncated or is broken Matrix Market: {error}") from None
    general = symmetry == "general"
    table = matrices.from_sparse(matrix if general else sparse.tril(matrix), file.shown, "Matrix Market", reading, 1)
    # Writers call any matrix general, so one that is symmetric or has two sides declares nothing.
    return replace(table, directed=None if general and (rows != columns or matrices.is_symmetric(matrix)) else general)


def npz(file: File, reading: Reading) -> Table:
    try:
        matrix = sparse.load_npz(io.BytesIO(file.read()))
        if hasattr(matrix, "check_format"):
            matrix.check_format()
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise InputError(f"{file.shown} is damaged, or was not written by scipy.sparse.save_npz: {error}") from None
    return matrices.from_sparse(matrix, file.shown, "sparse matrix", reading, 0)
