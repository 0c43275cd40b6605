"""Reads a table of node and label."""

import polars as pl

from motifmill.errors import InputError
from motifmill.readers import columns
from motifmill.readers.ids import as_ids, find_repair
from motifmill.readers.names import is_familiar, is_index, key, means
from motifmill.readers.table import Table
from motifmill.readers.values import as_labels


def node_labels(table: Table) -> pl.DataFrame:
    """`node` and `label` as text, without the rows that lack either."""
    if table.sample.is_empty():
        raise InputError(f"{table.origin} has no labels: it has no rows of data.")
    names, skipped = table.names, 0
    if names is None and _begins_with_header(table):
        names, skipped = [str(cell or "") for cell in table.sample.row(0)], 1
    node, label = _places(table, names)
    cells = pl.concat(part() for part in table.parts(sorted([node, label]))).slice(skipped)
    # 0, -1 and NA may all be nodes: one that is in no edge does no harm.
    ids = as_ids(cells[str(node)], table.typed, ("",), table.origin).cast(pl.String)
    if not table.typed and (repair := find_repair(ids.drop_nulls(), ())):
        ids = repair._replace(missing=()).apply(ids)
    return pl.DataFrame({"node": ids, "label": as_labels(cells[str(label)])}).drop_nulls()


def one_label_each(labels: pl.DataFrame, origin: str) -> pl.DataFrame:
    labels = labels.unique(maintain_order=True)
    clashes = labels.filter(pl.col("node").is_duplicated()).sort("node", "label")
    if clashes.height:
        (node, first), (_, second) = clashes.head(2).rows()
        raise InputError(f"{origin} labels the node {node!r} both {first!r} and {second!r}. Give each node one label.")
    return labels


def _begins_with_header(table: Table) -> bool:
    """An unfamiliar header does no harm as a row, since it labels a node that is in no edge."""
    first = [str(cell or "").strip() for cell in table.sample.row(0)]
    if any(key(cell) in ("node", "id", "nodeid") for cell in first):
        return True
    return all(is_familiar(cell) or is_index(cell) for cell in first) and any(means(cell, "node") for cell in first)


def _places(table: Table, names: list[str] | None) -> tuple[int, int]:
    places = [place for place in range(table.sample.width) if columns.text(table, place).len()]
    if len(places) == 3 and (is_index(names[places[0]]) if names else _numbers_rows(table, places[0])):
        places = places[1:]
    keys = [key(name) for name in names or []]
    nodes = [keys.index(name) for name in ("node", "nodeid", "id", "name") if name in keys]
    if len(places) == 2:
        first, second = places
        reverse = names is not None and means(names[first], "attribute") and not means(names[second], "attribute")
        return (second, first) if reverse else (first, second)
    # Gephi's Label is a node's display name, so it is no choice among several columns.
    if nodes and "label" in keys and keys[nodes[0]] != "id":
        return nodes[0], keys.index("label")
    found = f" It has: {', '.join(map(repr, names[:40]))}." if names else f" It has {len(places)}."
    raise InputError(f"{table.origin} must have two columns, node and label.{found}")


def _numbers_rows(table: Table, place: int) -> bool:
    """An index has no name, so it is empty in a header that was read as a row."""
    return table.sample[str(place)][0] is None
