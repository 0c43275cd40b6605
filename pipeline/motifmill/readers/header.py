"""Finds where a table begins among the first rows of a text or a sheet, and whether it has a header.

A row is an edge if it has numbers, or ids that recur or are spelled as those below. It is a header if it has the
words that headers use, or a word above a column of numbers. A first row that shows neither is refused.
"""

import re
import string
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import NamedTuple

from motifmill.errors import InputError
from motifmill.options.reading import Reading
from motifmill.readers.ids import DOUBTFUL
from motifmill.readers.names import are_made_up, endpoint_pairs, is_familiar, key, means, naming, words
from motifmill.readers.table import EmptyInput

FIRST_ROWS = 300  # that are looked at one by one
_MOST_TITLES = 50
_FORMS = str.maketrans(string.ascii_letters + string.digits, "a" * 26 + "A" * 26 + "9" * 10)
is_number = re.compile(r"[-+]?([0-9][0-9.,]*|\.[0-9]+)([eE][-+]?[0-9]+)?").fullmatch
Recurs = Callable[[str], bool]  # whether a cell is also further down


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def numeric(self) -> bool:
        return all(map(is_number, self.filled[:2]))


class Layout(NamedTuple):
    names: list[str] | None
    start: int  # the index of the first row of data
    width: int
    margin: int | None = None  # in a matrix, the number of columns before its entries


def find_layout(
    rows: list[Row], reading: Reading, origin: str, recurs: Recurs, spaced: bool = False, comment: Sequence[str] = ()
) -> Layout:
    """`spaced` rows have no empty cells. `comment` is the last comment above the data, which may be the header."""
    if not rows:
        raise EmptyInput(f"{origin} has no edges: it is empty, or holds only comments.")
    width, seen = usual_width(rows), Counter(cell for row in rows for cell in set(row.cells))
    start = next((at for at, row in enumerate(rows[:_MOST_TITLES]) if not _is_title(row, width, spaced, seen)), 0)
    first, above, below = rows[start], rows[max(start - 1, 0)], rows[start + 1 :]
    if reading.header is False or (reading.header and start and above.numeric and first.numeric):
        return Layout(None, start, width)
    at = _named_row(rows, start, reading, origin)
    prose = spaced and not all(map(is_familiar, comment[:2])) and reading.source is None
    if at is None and len(comment) == width and not prose and _names_columns(comment, reading):
        return Layout(list(comment), start, width)
    if at is None and (reading.header or are_made_up(above.cells)) and _lacks_row_names(above, rows[start:], width):
        at = start - 1
    if at is None:
        at = _unnamed_row(rows, start, seen)
    if at is None and not reading.header:
        numbers = any(is_number(cell) or cell in DOUBTFUL for cell in first.filled)
        if not below or numbers or width < 2 or _is_edge(first, below, seen) or any(map(recurs, first.filled[:2])):
            return Layout(None, start, width)
        doubt = f"{str(first.filled[:4])[1:-1]} could be a header or an edge, since no other row has these names"
        raise InputError(f"{origin}, line {first.line}: {doubt}. Give --header or --no-header.")
    at = start if at is None else at
    names, below = rows[at].cells, rows[at + 1 :]
    # Names with spaces in them match no columns, and words that stand apart from the table are a title.
    apart = below and below[0].line > rows[at].line + 1 and not _names_columns(names, reading)
    if (spaced and len(names) > width) or (apart and not reading.header and (spaced or _is_wordy(rows[at]))):
        return Layout(None, at + 1, width)
    names = [""] * _lacks_row_names(rows[at], below, width) + names
    width = max(width, len(names))
    return Layout(names + [""] * (width - len(names)), at + 1 + len(list(takewhile(_is_rule, below[:2]))), width)


def usual_width(rows: list[Row]) -> int:
    """The commonest number of fields. The rows further down weigh more, since titles come first."""
    widths = Counter(len(row.cells) for row in rows[len(rows) // 2 :] + rows if len(row.cells) > 1)
    return widths.most_common(1)[0][0] if widths else 1


def _is_title(row: Row, width: int, spaced: bool, seen: Counter[str]) -> bool:
    """A row of another width than the table, unless it begins as the edges do."""
    filled = row.filled
    if width == 1 or all(map(str.isdigit, filled)):
        return width > len(row.cells) == 1  # a count of nodes
    if len(filled) == 1 or filled[0].endswith(":"):
        parts = re.split(r"[\s,;|]+", filled[0])  # an edge with another separator is a broken row
        return seen[filled[0]] == 1 and not (len(parts) in (2, 3) and (seen[parts[0]] or "".join(parts).isdigit()))
    if len(row.cells) == width or (not spaced and len(row.cells) == width - 1 and not _is_wordy(row)):
        return False
    new = [seen[cell] == 1 and not is_number(cell) for cell in filled[:2]]
    return all(new) or (new[0] and (spaced or len(row.cells) < width))


def _is_wordy(row: Row) -> bool:
    return row.filled[0].count(" ") > 1


def _is_rule(row: Row) -> bool:
    """A row of units or of dashes, below a header."""
    return all(re.fullmatch(r"\([^,]*\)|\[[^,]*\]|:?[-=]{2,}:?", cell) for cell in row.filled)


def _lacks_row_names(header: Row, below: list[Row], width: int) -> bool:
    """R leaves out the name of its column of row numbers. But a header may also lack the name of the weights."""
    if not below or not 1 < len(header.cells) == width - 1 or any(len(row.filled) != width for row in below):
        return False
    labels, second, third = ({row.cells[place] for row in below} for place in range(3))
    weights = all(map(str.isdigit, second)) and (len(third) == 1 or not all(map(str.isdigit, third)))
    ids = len(below) >= 10 or not all(map(str.isdigit, second)) or bool(second & third)
    return len(labels) == len(below) and all(map(str.isdigit, labels)) and ids and not weights


def _names_columns(cells: Sequence[str], reading: Reading) -> bool:
    """Whether a row has the names that the user gave, or names of endpoints that ids such as CDK1 and CDK2 are not."""
    given = (reading.source, reading.target, reading.weight, reading.edge_label)
    wanted = {key(str(name)) for name in given if name is not None and not str(name).isdigit()}
    if reading.two_kinds and all(naming(kind, dict(enumerate(cells))) for kind in ("user", "item")):
        return True
    return bool(wanted and wanted <= set(map(key, cells))) or any(
        all(len(cells[place]) < 60 and means(cells[place], "start", "end", "node") for place in pair)
        for pair in endpoint_pairs(cells)
    )


def _named_row(rows: list[Row], start: int, reading: Reading, origin: str) -> int | None:
    """The first row that names the endpoints, and is not itself an edge as `node1 node2` is above `node3 node4`."""
    for at, row in enumerate(rows):
        if row.numeric and at >= start:
            break
        # SRC and TF are genes too, and `child` may be a node. These words, and longer names, are hardly ever ids.
        usual = sum(key(cell) in ("source", "target", "from", "to") for cell in row.filled) > 1
        if not (usual or at <= start + 2) or not _names_columns(row.cells, reading):
            continue
        sure = usual or sum(len(words(cell)) > 1 and not cell.isupper() for cell in row.filled) > 1
        below = [other for other in rows[at + 1 :] if set(other.cells) != set(row.cells)]
        ids = {cell for other in below for cell in other.filled}
        stems = {re.sub("[0-9]+", "9", cell) for other in below for cell in other.filled[:2]}
        like = [cell in ids or re.sub("[0-9]+", "9", cell) in stems for cell in row.filled[:2]]
        if all(like) or (not sure and (any(like) or any(map(is_number, row.filled)))):
            continue
        if not any(other.filled[0] in ids for other in rows[start:at]):
            return at if at <= start or (below and (sure or _heads_numbers(row, below))) else None
        if usual:
            raise InputError(f"{origin}, line {row.line}: a second table begins. Remove the rows above the edges.")
    return None


def _unnamed_row(rows: list[Row], start: int, seen: Counter[str]) -> int | None:
    """The last row above the edges that looks like a header. Those before it are titles, or group the columns."""
    found = None
    for at, row in enumerate(rows[start:_MOST_TITLES], start):
        below, ends = rows[at + 1 :], row.filled[:2]
        variables = "".join(ends).lower() in ("uv", "ij", "xy", "st") and seen[ends[0]] == seen[ends[-1]] == 1
        labels = {other.cells[0] for other in below} - {""}
        if not row.cells[0] and len(ends) > 1 and len(labels) == len(below) != 1:  # an index has no name
            return at
        if len(ends) < 2 or is_number(ends[0]) or (_is_edge(row, below, seen) and not (variables and below)):
            break
        after_title = at == start or _is_wordy(rows[at - 1]) or row.line > rows[at - 1].line + 1
        if (_heads_numbers(row, below) and not _is_rule(row)) or (after_title and _reads_as_names(row, below)):
            found = at
        elif at > start:
            break
    return found


def _reads_as_names(row: Row, below: list[Row]) -> bool:
    filled, forms = row.filled, _spellings(below)
    if all(map(is_familiar, filled)) or not below or any(is_number(cell) or cell in DOUBTFUL for cell in filled):
        return all(map(is_familiar, filled))
    unlike = forms.isdisjoint(_spellings([row])) and not any(map(str.isupper, filled[:2]))
    # Names such as `hunter1` and `hunter2` may be in capitals too, but then so are genes.
    paired = bool(endpoint_pairs(filled)) and (len(filled[0]) == 1 or not filled[0].isupper())
    return paired or (unlike and len(below) > 2 * len(forms))


def _is_edge(row: Row, below: list[Row], seen: Counter[str]) -> bool:
    if row.numeric or any(seen[cell] > 1 and not is_number(cell) for cell in row.filled):
        return True
    codes = all(re.search("^.$|[0-9]", cell) for cell in row.filled[:2])
    return codes and _spellings([row]) <= _spellings(below) and not _heads_numbers(row, below)


def _spellings(rows: list[Row]) -> set[str]:
    """The forms of the first two cells: CDK1 and TP53 are both A9. A single letter is a form of its own."""
    forms = (cell.translate(_FORMS) for row in rows for cell in row.filled[:2])
    return {form + "." if form in ("a", "A") else re.sub(r"(.)\1+", r"\1", form) for form in set(forms)}


def _heads_numbers(row: Row, below: list[Row]) -> bool:
    """Whether a word stands above a column of numbers."""
    for place, cell in enumerate(row.cells):
        if re.search(r"[^\W\d]", cell) and not is_number(cell) and cell not in DOUBTFUL:
            values = [other.cells[place] for other in below if any(other.cells[place : place + 1])]
            if cell not in values and sum(bool(is_number(value)) for value in values) > 0.8 * len(values):
                return True
    return False
