"""Looks through all of a network's ids for what a spreadsheet or a float column has done to them."""

from decimal import Decimal

import numpy as np
import polars as pl

from motifmill.errors import InputError
from motifmill.readers.ids import DOUBTFUL

_MEND = "Export the table again with its ids as text."
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DATE = (
    rf"(?i)^([0-9]{{1,2}}-({_MONTH})(-[0-9]{{2,4}})?|({_MONTH})-[0-9]{{2}}|[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}} 00:00:00)$"
)
_GENES = {"Mar": "MARCH|MARCHF|MARC|MTARC", "Sep": "SEPT|SEPTIN|SEP", "Oct": "OCT", "Dec": "DEC|DELEC"}


def check_ids(ids: pl.Series, written: bool = True) -> list[str]:
    """Refuses damage that merges or splits nodes, and returns remarks on what only might. The ids are distinct.

    Ids that were not `written` as text are taken as they are.
    """
    numbers = ids.cast(pl.Int64, strict=False)
    numbers = ids.cast(pl.Int128, strict=False) if numbers.has_nulls() else numbers
    if written:
        _check_rounding(numbers.drop_nulls())
    if not numbers.null_count():
        return _padded(ids, numbers)
    names = ids.filter(numbers.is_null())
    if not written:
        return twins(names, "ids")
    _check_floats(ids, names)
    _check_encodings(names)
    return _strays(ids, names) + _dates(ids, names) + twins(names, "ids")


def check_hubs(ids: pl.Series, degrees: np.ndarray, one_end: np.ndarray) -> None:
    """NA is a name, unless it behaves as a placeholder: often and at one end only, or as the dominant hub."""
    doubtful = ids.is_in(DOUBTFUL).to_numpy()
    for at in np.flatnonzero(doubtful).tolist():
        if degrees[at] >= (3 if one_end[at] else max(10, 1.5 * degrees[~doubtful].max(initial=0))):
            raise InputError(
                f"{ids[at]!r} is an endpoint of {degrees[at]:,} edges. If it marks a missing value, "
                f"give --missing {ids[at]}. If it is a node, give --missing ''."
            )


def _check_rounding(numbers: pl.Series) -> None:
    """Long ids are rounded if all of them have a form that few numbers have."""
    long = numbers.filter(numbers >= 10**15).bottom_k(1000).sort().to_list()
    long = [number for number in long if number < 10**30]
    doubles = np.array(long, dtype=np.float64)
    # Ids that were made as round numbers, or with unused low bits, stop well short of the last digit or bit kept.
    full = any(len(str(number).rstrip("0")) >= 15 for number in long)
    if len(long) >= 8 and long[0] < 10**17:
        printed = all(number % 10 == 0 for number in long)
    else:
        printed = len(long) > 1 and all(n >= 10**17 and n == Decimal(repr(float(n))) for n in long)
    spare_bits = sum(max(number.bit_length() - 53, 0) for number in long)
    exact = len(long) > 1 and spare_bits >= 14 and all(float(number) == number for number in long)
    if (printed and full) or (exact and (doubles.view(np.uint64) & 1).any()):
        raise InputError(
            f"Every long id has been rounded, as {long[0]} has, by a spreadsheet or a floating-point column. "
            f"Different nodes may now have one id. {_MEND}"
        )


def _check_floats(ids: pl.Series, names: pl.Series) -> None:
    rounded = names.filter(names.str.contains(r"^-?[0-9]([.,][0-9]+)?[eE]\+[0-9]+$|^[0-9]{17,}\.0$"))
    if rounded.len():
        raise InputError(
            f"The id {rounded[0]} was written as a floating-point number and may have lost digits, "
            f"which merges or splits nodes. {_MEND}"
        )
    numerals = names.filter(names.str.contains(r"^\d[\d.,\s]*$"))
    narrow = numerals.str.normalize("NFKC")
    integral = narrow.str.contains(r"^[0-9]+(\.0+)?$|^[1-9][0-9]{0,2}([., ][0-9]{3})+$")
    if narrow.filter(~integral).str.contains(".", literal=True).any():
        return  # section or version numbers
    whole = numerals.filter(integral)
    plain = narrow.filter(integral).str.replace_all(r"\.0+$|[., ]", "")
    split = plain.is_in(ids.implode())
    if split.any():
        raise InputError(
            f"The ids {plain.filter(split)[0]} and {whole.filter(split)[0]} both occur, which splits one node in two. "
            "Write each id in one way."
        )


def _check_encodings(names: pl.Series) -> None:
    """Where files of two encodings were joined, José and JosÃ© are one node."""
    garbled = names.filter(names.str.contains(r"[\xc2-\xef][\x80-\xbf\u0152-\u2122]")).sort().head(10_000)
    if garbled.is_empty():
        return
    restored = pl.Series([name.encode("cp1252", "replace").decode(errors="replace") for name in garbled])
    split = restored.is_in(names.implode()) & (restored != garbled)
    if split.any():
        raise InputError(
            f"The ids {restored.filter(split)[0]} and {garbled.filter(split)[0]} both occur: the input mixes UTF-8 "
            "with another encoding, which splits one node in two. Save each of its parts as UTF-8."
        )


def _padded(ids: pl.Series, numbers: pl.Series) -> list[str]:
    if ids.dtype != pl.String or not ids.str.contains(r"^(0.|\+)").any():
        return []
    repeated = numbers.filter(numbers.is_duplicated())
    if repeated.is_empty():
        return []
    first, second, *_ = ids.filter(numbers == repeated.min()).sort()
    return [f"Ids are names, so {first} and {second} are different nodes."]


def _strays(ids: pl.Series, names: pl.Series) -> list[str]:
    """A few words among numbers are often a footer or a second header."""
    if names.len() > 4 or ids.len() < 2 * names.len() + 1:
        return []
    totals = names.filter(names.str.contains(r"(?i)^((grand |sub)?totals?|sum|mean|average|rows?|edges):?$"))
    if totals.len():
        raise InputError(f"The ids are numbers apart from {totals[0]!r}, which looks like a footer. Remove that row.")
    return [
        f"The ids are numbers apart from {', '.join(map(repr, names.sort()))}. Leave a placeholder out with --missing."
    ]


def _dates(ids: pl.Series, names: pl.Series) -> list[str]:
    dates = names.filter(names.str.contains(_DATE)).sort()
    if not dates.len() or 2 * dates.len() > ids.len():
        return []
    for date in dates.head(200):
        month, number = _month_and_number(date)
        if month == "Mar" and number in (1, 2):
            raise InputError(
                f"The id {date} is what a spreadsheet makes of both MARCH{number} and MARC{number}, "
                f"so it may merge two genes. Restore the name. {_MEND}"
            )
        if month not in _GENES:
            continue
        genes = names.filter(names.str.contains(rf"(?i)^({_GENES[month]}){number}$"))
        if genes.len():
            raise InputError(f"The id {date} is what a spreadsheet makes of {genes[0]}, which also occurs. {_MEND}")
    return [f"{dates.len()} of the ids, such as {dates[0]}, look like names that a spreadsheet turned into dates."]


def _month_and_number(date: str) -> tuple[str, int]:
    if date.endswith(":00"):
        return _MONTH.split("|")[(int(date[5:7]) - 1) % 12].title(), int(date[8:10])
    first, second = date.split("-")[:2]
    return (second.title(), int(first)) if first.isdigit() else (first.title(), int(second))


def twins(names: pl.Series, kind: str) -> list[str]:
    folded = names.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
    repeated = folded.is_duplicated()
    if not repeated.any():
        return []
    first, second, *_ = names.filter(folded == folded.filter(repeated).min()).sort()
    return [
        f"{repeated.sum()} {kind}, such as {first!r} and {second!r}, differ only in letter case or form. "
        "They are kept apart here; if they are one, spell it in one way."
    ]
