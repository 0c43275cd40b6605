"""Workbooks of Excel and LibreOffice."""

import fastexcel
import polars as pl

from motifmill.errors import InputError
from motifmill.options.reading import Reading
from motifmill.readers import matrices
from motifmill.readers.files import File
from motifmill.readers.header import FIRST_ROWS, Row, find_layout
from motifmill.readers.names import endpoint_pairs, key
from motifmill.readers.table import Table, by_place, in_memory

_KINDS: tuple[fastexcel.DType, ...] = ("string", "float")
_SHEET_ROWS = 1_048_576


def read(file: File, reading: Reading) -> Table:
    try:
        book, given = fastexcel.read_excel(file.read()), str(reading.sheet).strip().casefold()
        names = [name for name in book.sheet_names if reading.sheet is None or name.strip().casefold() == given]
        names = names or [name for number, name in enumerate(book.sheet_names, 1) if str(number) == given]
        sheets = {name: _cells(book, name) for name in names}
    except fastexcel.FastExcelError as error:
        raise InputError(f"{file.shown} is damaged or no workbook ({str(error).splitlines()[0]}).") from None
    # The one sheet with a table, or with a header that names endpoints, or that is called Edges.
    filled = [name for name in names if sheets[name].width > 2] or names[:1]
    headed = [name for name in filled if any(endpoint_pairs(row.cells) for row in _rows(sheets[name], 20))]
    called = [name for name in filled if key(name) in ("edges", "edgelist", "links")]
    if (name := next((each[0] for each in (filled, headed, called) if len(each) == 1), None)) is None:
        cause = "several tables" if names else f"no sheet {reading.sheet!r}"
        raise InputError(f"{file.shown} has {cause}. Choose with --sheet from: {str(book.sheet_names)[1:-1]}.")
    origin, cells, rows = f"{file.shown}, sheet {name!r}", sheets[name], _rows(sheets[name], FIRST_ROWS)
    if cells.height and cells["line"][-1] == _SHEET_ROWS:
        raise InputError(f"{origin} is full to its last row, so the table was probably truncated. Use its original.")
    layout = matrices.find_matrix(rows, reading, cells.height)
    layout = layout or find_layout(
        rows, reading, origin, lambda cell: sum((each == cell).sum() for each in cells[:, :-1]) > 1
    )
    body = cells.slice(layout.start)
    if cells.width == 2 and body.height:  # in one column, an empty row is a missing value
        first = cells["line"][layout.start - 1] + 1 if layout.names else body["line"][0]
        lines = pl.select(line=pl.int_range(first, body["line"][-1] + 1))
        body = lines.join(body, on="line", how="left", maintain_order="left")[:, ::-1]
    table = in_memory(file.shown, "workbook", layout.names, body, about={"sheet": name})
    return table if layout.margin is None else matrices.from_grid(table, layout.margin, reading)


def _cells(book: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    """The sheet as text, without its empty rows and comments."""
    text, numbers = (book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars() for kind in _KINDS)
    if text.is_empty():
        return pl.DataFrame()
    cells = by_place(pl.DataFrame(list(map(_unrounded, text, numbers))))
    cells = cells.select(pl.all().str.strip_chars().replace("", None), line=pl.int_range(1, pl.len() + 1))
    comment = pl.col("0").str.contains(r"^[#%]+ ").fill_null(False)
    return cells.filter(pl.any_horizontal(pl.exclude("line").is_not_null()) & ~comment)


def _unrounded(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """As text a number has 9 decimals, which would make 0 of a small p-value."""
    rounded = (text.cast(pl.Float64, strict=False) != numbers) & (numbers.abs() < 1)
    return numbers.cast(pl.String).zip_with(rounded.fill_null(False), text)


def _rows(cells: pl.DataFrame, count: int) -> list[Row]:
    return [Row(line, [cell or "" for cell in row]) for *row, line in cells.head(count).iter_rows()]
