"""The ways in: a network or a table of labels, from files or from Python."""

import os
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import polars as pl

from motifmill.errors import InputError
from motifmill.options.reading import Reading
from motifmill.readers.edges import edge_source
from motifmill.readers.files import File, list_files
from motifmill.readers.formats import read_file
from motifmill.readers.joining import tables_in
from motifmill.readers.labels import node_labels, one_label_each
from motifmill.readers.objects import read_object
from motifmill.readers.source import Source
from motifmill.readers.table import EmptyInput
from motifmill.redaction import without_secrets


def open_source(network: Any, reading: Reading) -> Source:
    """Decides how to read a network, from its first rows. The rest is read when the pieces are."""
    if locations := _locations(network):
        source = _from_files(locations, reading)
    else:
        source = edge_source(read_object(network, reading), reading, may_be_empty=True)
    # A graph's reader has put the attribute that `node_labels` names among its nodes.
    attribute = source.nodes is not None and "label" in source.nodes.columns and source.about["format"] != "FANMOD"
    if reading.node_labels is None or attribute:
        return source
    return replace(source, labels=read_labels(reading.node_labels, reading.encoding))


def read_labels(table: Any, encoding: str | None = None) -> pl.DataFrame:
    """`node` and `label` as text, from files, a mapping, a pandas Series or a table of two columns."""
    # The header is left to `node_labels`, which knows other words than an edge list has.
    plain = Reading(header=False, source=1, encoding=encoding)
    if locations := _locations(table):
        tables = [read_file(file, plain) for file in _files(locations)]
    elif isinstance(table, Mapping) or (hasattr(table, "items") and not hasattr(table, "columns")):
        tables = [replace(read_object(list(table.items()), plain), names=["node", "label"])]
    else:
        tables = [read_object(table, plain)]
    if not locations:
        tables = [replace(tables[0], origin="The table of labels")]
    return one_label_each(pl.concat(map(node_labels, tables)), tables[0].origin)


def _locations(network: Any) -> list[str]:
    many = network if isinstance(network, list | tuple) else [network]
    return [os.fspath(each) for each in many] if all(isinstance(each, str | os.PathLike) for each in many) else []


def _files(locations: list[str], pipes: bool = False) -> list[File]:
    """Each file once, though two patterns match it, since its weights would otherwise count twice."""
    files = [file for location in dict.fromkeys(locations) for file in list_files(location, pipes)]
    return list({(id(file.system), file.path): file for file in files}.values())


def _from_files(locations: list[str], reading: Reading) -> Source:
    sources, empty, files = [], [], _files(locations, pipes=True)
    for table in tables_in(files, lambda file: read_file(file, reading, network=True)):
        try:
            if isinstance(table, EmptyInput):
                raise table
            sources.append(edge_source(table, reading))
        except EmptyInput as error:
            empty.append(error)
    if not sources:
        raise empty[0]
    if len(files) == 1:
        return sources[0]
    _check_alike(sources)
    first = sources[0]
    about = {**first.about, "input": ", ".join(map(without_secrets, locations)), "files": len(files) - len(empty)}
    remarks = list(dict.fromkeys(remark for source in sources for remark in source.remarks))[:10]
    remarks += [str(error) for error in empty[:3]]
    declared = {source.directed for source in sources}
    pieces = chain.from_iterable(source.pieces for source in sources)
    directed, nodes = first.directed if len(declared) == 1 else None, _nodes(sources, about["input"])
    written = any(source.written for source in sources)
    return replace(first, pieces=pieces, directed=directed, about=about, remarks=remarks, nodes=nodes, written=written)


def _check_alike(sources: list[Source]) -> None:
    """A file that was split has its header in the first part alone, and the others must be read as that is."""
    for source in sources:
        if source.about["columns"].keys() != sources[0].about["columns"].keys():
            raise InputError(f"{source.about['input']} and {sources[0].about['input']} have different layouts.")
    bare = [source for source in sources if isinstance(source.about["columns"]["source"], int)]
    for source in sources:
        if bare and source.about["places"] != bare[0].about["places"]:
            raise InputError(
                f"{bare[0].about['input']} has no header, and its endpoints seem to be in other columns than those "
                f"of {source.about['input']}. Give --source and --target as numbers, or give each file a header."
            )


def _nodes(sources: list[Source], origin: str) -> pl.DataFrame | None:
    declared = [source.nodes for source in sources if source.nodes is not None]
    if not declared:
        return None
    nodes = pl.concat(declared, how="diagonal_relaxed")
    return one_label_each(nodes, origin) if "label" in nodes.columns else nodes.unique()
