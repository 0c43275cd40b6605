"""Files that hold a whole graph: GraphML, GML and UCINET's DL, read by igraph; GEXF and node-link JSON, by NetworkX."""

import html
import io
import json
import os
import re
import shlex
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import numpy as np

from motifmill.errors import InputError
from motifmill.options.reading import Reading
from motifmill.readers.files import File
from motifmill.readers.graphs import distinct, from_igraph, from_networkx, with_directions
from motifmill.readers.matrices import from_sparse
from motifmill.readers.table import Table

# In GML: a string, an id that igraph would refuse or round, or Gephi's word that lacks its quotes.
_TOKENS = re.compile(r'\b(id|source|target)\s+("[^"]*"|-?[0-9]+(?![.\w]))|"[^"]*"')
_UNDIRECTED = rb"""edgedefault\s*=\s*["']undirected["']"""


def graphml(file: File, reading: Reading) -> Table:
    data = file.read().lstrip(b" \t\r\n")
    if len(re.findall(rb"<graph[\s>]", data)) > 1 or b"<hyperedge" in data:
        raise InputError(f"{file.shown} has several graphs, nested groups or hyperedges. Export one flat graph.")
    # igraph knows only GraphML's own types, and keeps the order of an edge's ends only in a directed graph.
    plain = re.sub(rb"""attr\.type=(["'])(?!(boolean|int|long|float|double)\1)[^"']*\1""", b'attr.type="string"', data)
    graph = _by_igraph("GraphML", re.sub(_UNDIRECTED, b'edgedefault="directed"', plain), file)
    ids = [str(each).replace("&#38;", "&") for each in graph.vs["id"]] if "id" in graph.vs.attributes() else []
    if ids and isinstance(graph.vs[0]["id"], str):  # igraph leaves an ampersand escaped here
        graph.vs["id"] = ids
    # igraph, yEd and Cytoscape make up the ids, and keep the user's as names.
    made_up = all(re.fullmatch(r"n?[0-9]+(\.0)?", each) for each in ids)
    table = from_igraph(graph, file.shown, "GraphML", reading, ["name", "id"] if made_up else ["id", "name"])
    default = graph.is_directed() and not re.search(_UNDIRECTED, data)
    table = replace(table, directed=default if b"edgedefault" in data.replace(b"\0", b"") else None)
    if not re.search(rb"<edge\s[^>]*\bdirected\s*=", data):
        return table
    with _explained(file, "GraphML"):  # an edge may overrule the default, which igraph does not notice
        edges = ElementTree.fromstring(data).findall(".//{*}edge")
    return with_directions(table, [each.get("directed", str(default)).lower() in ("true", "1") for each in edges])


def gml(file: File, reading: Reading) -> Table:
    with file.text(reading.encoding) as text:
        source = re.sub(r"(?m)^(\s*Creator) +(\w+) *$", r'\1 "\2"', text.read())  # as Gephi writes it
    numbers: dict[str, int] = {}

    def renumbered(token: re.Match[str]) -> str:
        return f"{token[1]} {numbers.setdefault(token[2].strip(chr(34)), len(numbers))}" if token[1] else token[0]

    # igraph refuses or rounds ids that are strings or long numbers.
    source = _TOKENS.sub(renumbered, source) if re.search(r'\bid\s+("|-?[0-9]{10})', source) else source
    # It takes the first `directed`, and only then keeps the order of an edge's ends.
    graph = _by_igraph("GML", re.sub(r"(?m)(^|\s)graph\s*\[", r"\g<0> directed 1 ", source, count=1).encode(), file)
    if originals := list(numbers):
        graph.vs["id"] = [originals[int(number)] for number in graph.vs["id"]]
    for items in (graph.vs, graph.es):
        for name in items.attributes():  # GML is ASCII, and writes any other letter as an entity
            items[name] = [html.unescape(value) if "&#" in str(value) else value for value in items[name]]
    # The ids are only for the edges to refer to. NetworkX keeps a node's own name in `label`, and igraph in `name`.
    table = from_igraph(graph, file.shown, "GML", reading, ["name", "label", "id"])
    outer = re.sub(r'"[^"]*"', "", source) if "directed" in source else ""
    while (shorter := re.sub(r"\b(?!graph\b)\w+\s*\[[^\[\]]*\]", "", outer)) != outer:
        outer = shorter
    stated = re.search(r"\bdirected\s+([01])", outer)
    default = stated[1] == "1" if stated else bool(reading.directed)
    own = graph.es["directed"] if "directed" in graph.es.attributes() else []
    return with_directions(replace(table, directed=default), [each == 1 if each in (0, 1) else default for each in own])


def dl(file: File, reading: Reading) -> Table:
    with file.text(reading.encoding) as text, _explained(file, "DL"):
        head, *sections = re.split(r"(?i)\b(data|(?:row |col\w* |level )?labels(?! embedded))\s*:", text.read())
        parts = {name.lower()[:3]: body for name, body in zip(sections[::2], sections[1::2])}
        sizes = {name.lower(): int(size) for name, size in re.findall(r"(?i)\b(n[rcm]?)\s*=?\s*([0-9]+)", head)}
        listed, embedded = re.search("(?i)(edge|node)list1", head), "embedded" in head.lower()
        if sizes.get("nm", 1) > 1 or re.search("(?i)list2|half|absent|block", head):
            raise ValueError("only one full matrix, edgelist1 and nodelist1 are read. Export the network as one")
        if not (listed or embedded):  # igraph takes no values, no quotes and no second mode here
            shape = [sizes[name] if name in sizes else sizes["n"] for name in ("nr", "nc")]
            names = [shlex.split(parts.get(name, parts.get("lab", "")).replace(",", " ")) for name in ("row", "col")]
            matrix = np.array(parts["dat"].split(), float).reshape([len(each) or n for each, n in zip(names, shape)])
            if "nr" in sizes:  # UCINET's way to declare two modes
                names = [each or [f"{side}{i + 1}" for i in range(n)] for each, side, n in zip(names, "LR", shape)]
            names = [each or max(names) for each in names]
            return from_sparse(matrix, file.shown, "UCINET DL", reading, 1, *names)
        labels = "labels embedded:\n" if embedded else f"labels:\n{parts['lab'].strip()}\n" if "lab" in parts else ""
        head = f"dl n={sizes['n']}\nformat={listed[0] if listed else 'fullmatrix'}\n{labels}data:\n"
        graph = _by_igraph("DL", f"{head}{parts['dat'].strip()}\n".encode(), file)
    graph.vs["id"] = range(1, graph.vcount() + 1)
    return replace(from_igraph(graph, file.shown, "UCINET DL", reading, ["name", "id"]), directed=None)


def gexf(file: File, reading: Reading) -> Table:
    import networkx as nx

    with _explained(file, "GEXF"):
        root = ElementTree.fromstring(file.read().lstrip(b" \t\r\n"))
        top = root.findall("{*}graph")[0]
        # NetworkX refuses a graph with both kinds of edge, so each edge's kind travels as its label does.
        default, top.attrib["defaultedgetype"] = top.get("defaultedgetype", "undirected"), "directed"
        for number, edge in enumerate(top.findall(".//{*}edge")):
            edge.set("id", f"{edge.attrib.pop('type', default)} {number}")
        graph = nx.read_gexf(io.BytesIO(ElementTree.tostring(root)))
    edges = graph.edges(keys=True, data=True) if graph.is_multigraph() else graph.edges(data=True)
    directed = [str(data.pop("id", None) or key[-1]).startswith("directed") for *key, data in edges]
    # Gephi numbers the nodes, and keeps the user's names as labels.
    labels = dict(graph.nodes(data="label"))
    table = from_networkx(graph, file.shown, "GEXF", reading)
    if all(re.fullmatch(r"n?[0-9]+(\.0)?", node) for node in graph) and distinct(list(labels.values())) is not None:
        table = from_networkx(nx.relabel_nodes(graph, labels), file.shown, "GEXF", reading)
    return with_directions(replace(table, directed=default != "undirected"), directed)


def node_link(file: File, reading: Reading) -> Table:
    import networkx as nx

    with file.text(reading.encoding) as text, _explained(file, "node-link JSON"):
        data = json.load(text)
        links = next((name for name in ("links", "edges") if isinstance(data, dict) and name in data), None)
        if links is None or "nodes" not in data:
            raise ValueError("it needs `nodes`, and `links` or `edges`")
        listed = [{**link, "key": number} for number, link in enumerate(data[links])]
        graph = nx.node_link_graph({"nodes": data["nodes"], "edges": listed}, directed=True, multigraph=True)
        if len(graph) != len(data["nodes"]):
            raise ValueError("its edges' endpoints must be the `id` of its nodes, which must all differ")
    names = dict(graph.nodes(data="name"))  # D3 refers to nodes by their places
    if not any("id" in node for node in data["nodes"]) and distinct(list(names.values())) is not None:
        graph = nx.relabel_nodes(graph, names)
    directed = data["directed"] if isinstance(data.get("directed"), bool) else None
    return replace(from_networkx(graph, file.shown, "node-link JSON", reading), directed=directed)


def _by_igraph(format: str, data: bytes, file: File) -> Any:
    """igraph reads only from a file on disk."""
    import igraph

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # about attributes for drawing, which it skips
        with open(path := os.path.join(folder, "graph"), "wb") as copy:
            copy.write(data)
        with _explained(file, format):
            return getattr(igraph.Graph, f"Read_{format}")(path)


@contextmanager
def _explained(file: File, format: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError, UnicodeError):
        raise
    except Exception as error:  # a broken file gets whatever error the library first runs into
        cause = re.sub(
            r"^Error at \S+ | -- .*", "", f"{error} is missing" if isinstance(error, KeyError) else str(error)
        )
        raise InputError(f"{file.shown} is truncated or is broken {format}: {cause}") from None
