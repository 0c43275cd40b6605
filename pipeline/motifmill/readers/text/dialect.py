"""Finds the separator and the comment markers from a file's first lines."""

import re
from collections import Counter
from itertools import islice

from motifmill.errors import InputError
from motifmill.options.reading import Reading
from motifmill.readers.names import endpoint_pairs
from motifmill.readers.table import SAMPLE_ROWS
from motifmill.readers.text.cells import tag
from motifmill.readers.text.fields import BRACKETED, SPACES, Dialect

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": SPACES}
_QUOTED = re.compile(rf'(?<![^\s,;|])(?:"(?:[^"]|"")*"|{BRACKETED})(?![^\s,;|])')
# Spaces separate two integers and more, whatever else the line holds.
_SPACED = re.compile(r"\s*[0-9]+ +[0-9]+ +[-0-9][^\t;]*$")


def find_dialect(head: str, reading: Reading) -> Dialect:
    lines = list(filter(str.strip, head.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]))
    plain = list(islice((line for line in lines if not line.lstrip().startswith(("#", "%", "```"))), 400))
    if reading.separator is not None:
        separator = _given(reading.separator)
    elif lines and (hint := re.fullmatch(r'"?sep=(.)"?[,;\t]*', lines[0], re.IGNORECASE)):
        separator = hint[1]
    else:
        separator = _separator(_QUOTED.sub("q", "\n".join((plain or lines)[:400])).split("\n"))
    if reading.comments is not None:
        return Dialect(separator, "#%" if reading.comments else "", insisted=True)
    tags = "".join(marker for marker in "#%" if marker in head and _begins_ids(marker, lines, separator))
    return Dialect(separator, "".join(marker for marker in "#%" if marker not in tags), tags)


def _given(name: str) -> str:
    separator = {**SEPARATORS, "\\t": "\t", "spaces": SPACES, "whitespace": SPACES}.get(name.lower(), name)
    if len(separator) != 1 or separator in '"\n\r':
        raise InputError(f"--separator cannot be {name!r}. Give one character, or one of {', '.join(SEPARATORS)}.")
    return separator


def _split(line: str, separator: str) -> list[str]:
    return line.split() if separator == SPACES else [field.strip() for field in line.split(separator)]


def _agreement(lines: list[str], separator: str) -> float:
    """The share of lines that split into the commonest number of fields."""
    widths = Counter(len(_split(line, separator)) for line in lines)
    return max((count for width, count in widths.items() if width > 1), default=0) / max(len(lines), 1)


def _splits_header(lines: list[str], separator: str) -> bool:
    return bool(endpoint_pairs(_split(lines[0], separator)))


def _separator(lines: list[str]) -> str:
    body = lines[len(lines) // 2 :]  # below any titles
    if all(_SPACED.match(line) for line in body):
        return SPACES
    found = [each for each in "\t;,|" if 2 * sum(each in line for line in body) >= len(body)]
    if "\t" in found and all(re.search(r"[,;]\t", line) for line in body if "\t" in line) and len(found) > 1:
        found.remove("\t")  # tabs that only pad
    if not found:
        return SPACES
    # Titles have commas more often than names have tabs.
    best = max(found, key=lambda each: (_splits_header(lines, each), _agreement(lines, each) + 0.2 * (each == "\t")))
    if best == "\t":
        # Tabs give way to spaces only where the two are mixed, and no name has a space in it.
        cells = [cell for line in lines if "\t" in line for cell in _split(line.strip(), "\t")]
        spaceless = not any(" " in cell for cell in cells)
        return SPACES if spaceless and _agreement(lines, SPACES) > _agreement(lines, best) else best
    padded = any(re.search(rf"\{best} | \{best}", line) for line in body)
    return SPACES if not padded and _agreement(lines, SPACES) == 1 and _agreement(lines, best) < 0.9 else best


def _begins_ids(marker: str, lines: list[str], separator: str) -> bool:
    """Hashtags and escaped titles: some target begins with the marker, or all of many sources do."""
    pattern = re.compile(tag(marker))
    marked = [line for line in lines if marker in line]
    tagged = [line for line in marked if not line.lstrip().startswith(("# ", "% "))]
    rows, count = (
        [row for line in tagged if len(row := _split(line, separator)) > 1],
        len(lines) - len(marked) + len(tagged),
    )
    if any(pattern.match(row[1]) for row in rows):
        return True
    return sum(bool(pattern.match(row[0])) for row in rows) >= max(2, count - 1) and count > 2
