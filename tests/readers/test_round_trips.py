"""One random graph, written in every layout as its users' tools write it, comes back as that graph."""

import io
import json
import random
import tarfile

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from scipy import sparse
from scipy.io import mmwrite

import motifmill as mm

SEEDS = range(3)
ANIMALS = "ant bat cat dog eel fox gnu hen ibis jay koi lark mole newt owl pig quail rat seal toad"
WORDS = ANIMALS.split()


def random_graph(seed, ids, kind=nx.DiGraph):
    """Connected, with weights. `ids` is a list of names, or the first number."""
    rng = random.Random(seed)
    size = rng.randint(8, 20)
    nodes = ids[:size] if isinstance(ids, list) else list(range(ids, ids + size))
    ring = rng.sample(nodes, size)
    pairs = [*zip(ring, ring[1:] + ring[:1]), *(rng.sample(nodes, 2) for _ in range(rng.randint(size, 3 * size)))]
    graph = kind()
    graph.add_nodes_from(nodes)
    graph.add_edges_from((u, v, {"weight": rng.randint(1, 9)}) for u, v in pairs)
    return graph


def weighed(edges, directed=True):
    return {(str(u), str(v)) if directed else frozenset(map(str, (u, v))): w for u, v, w in edges}


def lines(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def book(rows):
    with xlsxwriter.Workbook(data := io.BytesIO()) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return data.getvalue()


def by(write, value, **options):
    write(value, data := io.BytesIO(), **options)
    return data.getvalue()


def by_igraph(graph, format, folder):
    named = igraph.Graph.from_networkx(nx.relabel_nodes(graph, str), vertex_attr_hashable="name")
    named.write(str(folder / "written"), format)
    return (folder / "written").read_bytes()


def archived(text):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("./g/edges.txt")
        member.size = len(text)
        archive.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()


def rows(graph):
    return list(graph.edges(data="weight"))


def table(graph):
    return nx.to_pandas_edgelist(graph)


def matrix(graph):
    return nx.to_pandas_adjacency(graph, dtype=int)


def grid(frame, corner="", zero=0):
    return [[corner, *frame.columns], *([name, *(each or zero for each in row)] for name, *row in frame.itertuples())]


def totalled(frame, word):
    frame = frame.assign(**{word or "_": frame.sum(axis=1)}).rename(columns={"_": word})
    return pd.concat([frame, frame.sum().to_frame(word).T])


def grouped(frame):
    """As connectomes are published: classes outside the names, and the names again on the far sides."""
    top, *below = grid(frame, zero=None)
    classes = [None, None, None, "sensory", None, None, "motor"]
    body = [["cells" if at == 0 else None, "motor" if at == 3 else None, *row, row[0]] for at, row in enumerate(below)]
    return [["Table S1"], classes, [None, None, *top], *body, [None, None, *top]]


def quoted(names):
    return [f'"{name}"' for name in names]


def from_r(frame):
    """write.table leaves out the corner."""
    return lines([quoted(frame.columns), *([f'"{name}"', *row] for name, *row in frame.itertuples())])


MATRICES = {
    "pandas": lambda m: m.to_csv(),
    "pandas' floats": lambda m: m.astype(float).to_csv(sep="\t"),
    "a named corner": lambda m: m.to_csv(index_label="from/to"),
    "another order of rows": lambda m: m[::-1].to_csv(),
    "R's write.table": from_r,
    "R's write.csv": lambda m: m.to_csv(quoting=2),
    "German Excel": lambda m: m.astype(float).to_csv(sep=";", decimal=","),
    "empty cells": lambda m: lines(grid(m, zero=""), ","),
    "a title": lambda m: "Visits in 2020\n\n" + m.to_csv(),
    "totals": lambda m: totalled(m, "Total").to_csv(),
    "totals in German": lambda m: totalled(m, "Gesamt").to_csv(),
    "totals with no name": lambda m: totalled(m, "").to_csv(),
    "a sheet": lambda m: book(grid(m, None)),
    "a sheet with groups": lambda m: book(grouped(m)),
    "Parquet": lambda m: m.rename(columns=str).rename_axis("name").reset_index().to_parquet(),
    "a pandas table": lambda m: m,
}
EITHER_IDS = {
    "spaces": (lambda g: lines(rows(g)), 3),
    "aligned": (lambda g: "".join(f"{u:>8} {v:>8} {w:4}\n" for u, v, w in rows(g)), 3),
    "a time too": (lambda g: lines((u, v, w, 10**9 + at) for at, (u, v, w) in enumerate(rows(g))), 3),
    "NetworkX's attributes": (lambda g: by(nx.write_edgelist, g), "weight"),
    "NetworkX's commas": (lambda g: by(nx.write_edgelist, g, delimiter=","), "weight"),
    "pandas": (lambda g: table(g).to_csv(), "weight"),
    "pandas' numbered columns": (lambda g: pd.DataFrame(rows(g)).to_csv(), 4),
    "R's write.table": (lambda g: from_r(table(g).rename(lambda at: at + 1)), "weight"),
    "R's V1": (lambda g: table(g).set_axis(["V1", "V2", "V3"], axis=1).to_csv(quoting=2), "V3"),
    "head and tail": (
        lambda g: lines([("head", "relation", "tail", "n"), *((u, "r", v, w) for u, v, w in rows(g))]),
        4,
    ),
    "Gephi": (lambda g: table(g).rename(columns=str.title).assign(Type="Directed", Label="").to_csv(), "Weight"),
    "a sheet": (lambda g: book([["Edges"], [], ["to", "from", "n"], *((v, u, w) for u, v, w in rows(g))]), "n"),
    "Parquet": (lambda g: table(g).to_parquet(), "weight"),
    "an archive": (lambda g: archived(lines(rows(g))), 3),
    "GEXF": (lambda g: by(nx.write_gexf, g), "weight"),
    "node-link JSON": (lambda g: json.dumps(nx.node_link_data(g)), "weight"),
    "GML": (lambda g: by(nx.write_gml, g), "weight"),
    "GraphML": (lambda g: by(nx.write_graphml, g), "weight"),
    "Pajek": (lambda g: by(nx.write_pajek, g), "weight"),
    "a list of edges": (rows, 3),
    "a view of edges": (lambda g: g.edges(data=True), "weight"),
    "a matrix with a header alone": (lambda g: matrix(g).to_csv(index=False), "weight"),
    **{f"matrix: {name}": (lambda g, write=write: write(matrix(g)), "weight") for name, write in MATRICES.items()},
}
NUMBERED = {
    "a bare matrix": (lambda g: lines(matrix(g).values), 1),
    "savetxt": (lambda g: by(lambda array, file: np.savetxt(file, array), matrix(g).values), 1),
    "Matrix Market": (lambda g: by(lambda m, file: mmwrite(file, m), sparse.coo_array(matrix(g).values)), 1),
    "npz": (lambda g: by(lambda m, file: sparse.save_npz(file, m), sparse.csr_array(matrix(g).values)), 0),
    "an array": (lambda g: matrix(g).values, 0),
    "DL": (lambda g: f"DL n={len(g)}\nformat = edgelist1\ndata:\n" + lines(rows(g)), 1),
    "DL's matrix": (lambda g: f"dl n={len(g)} format=fullmatrix\ndata:\n" + lines(matrix(g).values), 1),
}


@pytest.fixture
def loaded(save):
    def loaded(data, name="g.data", **options):
        return mm.load(save(data, name) if isinstance(data, str | bytes) else data, quiet=True, **options)

    return loaded


def found(graph):
    return weighed(graph.edges.select("source", "target", "weight").rows(), graph.directed)


@pytest.mark.parametrize("layout", EITHER_IDS)
def test_a_directed_graph(loaded, layout):
    write, weight = EITHER_IDS[layout]
    for seed in SEEDS:
        for ids in (WORDS, [1, 0, 101][seed % 3]):
            graph = random_graph(seed, ids)
            if (layout, ids) != ("a matrix with a header alone", 101):
                assert found(loaded(write(graph), directed=True, weight=weight)) == weighed(rows(graph)), (seed, ids)


@pytest.mark.parametrize("layout", NUMBERED)
def test_a_graph_whose_nodes_have_no_names(loaded, layout):
    write, first = NUMBERED[layout]
    for graph in (random_graph(seed, first) for seed in SEEDS):
        assert found(loaded(write(graph), directed=True, weight="weight")) == weighed(rows(graph))


@pytest.mark.parametrize("layout", ["GEXF", "node-link JSON", "GML", "GraphML", "Pajek", "matrix: a sheet with groups"])
def test_an_undirected_graph(loaded, layout):
    for graph in (random_graph(seed, WORDS, nx.Graph) for seed in SEEDS):
        options = {"directed": False} if "matrix" in layout else {}
        assert found(loaded(EITHER_IDS[layout][0](graph), weight="weight", **options)) == weighed(rows(graph), False)


@pytest.mark.parametrize("format", ["gml", "graphml", "pajek", "ncol"])
def test_as_igraph_writes(loaded, tmp_path, format):
    graph = random_graph(0, WORDS)
    assert found(loaded(by_igraph(graph, format, tmp_path), directed=True, weight=3)) == weighed(rows(graph))


@pytest.mark.parametrize("layout", MATRICES)
def test_a_two_mode_matrix(loaded, layout):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        height, width = (6, 6) if seed == 1 else rng.integers(4, 10, 2)
        cells = rng.integers(1, 9, (height, width)) * (rng.random((height, width)) < 0.6)
        web = pd.DataFrame(cells, [f"Plant sp. {at}" for at in range(height)], WORDS[:width])
        expected = weighed((u, v, w) for (u, v), w in web.stack().items() if w)
        graph = loaded(MATRICES[layout](web), directed=False, weight="weight")
        assert weighed(graph.edges.rows()) == expected, seed
        assert graph.info["two_mode"] == "declared" and graph.sides.sum() == width


def metis(graph, weights):
    listed = ([f"{v} {data['weight']}" if weights else v for v, data in graph[u].items()] for u in graph)
    return lines([["% a note"], (len(graph), graph.size(), *["001"] * weights), *listed])


def misleading(graph):
    """Layouts that are refused, with the advice that the refusal gives."""
    edges, columns = rows(graph), {"source": 2, "target": 3}
    events = [(u, v, sign, at) for at, (u, v, _) in enumerate(edges) for sign in (1, -1, 1)]
    yield lines((1 + at % 2, *edge) for at, edge in enumerate(edges)), "--source and --target", columns
    yield lines((at, *edge) for at, edge in enumerate(edges)), "--source and --target", columns
    yield lines((10**9 + at // 3, u, v) for at, (u, v, _) in enumerate(edges)), "--source and --target", columns
    yield lines((u, 0, v) for u, v, _ in edges), "--source and --target", {"source": 1, "target": 3}
    yield "".join(f"{line}\n" for line in nx.generate_adjlist(graph)), "--format adjlist", {"format": "adjlist"}
    yield metis(graph, False), "--format metis", {"format": "metis"}
    yield metis(graph, True), "--format metis", {"format": "metis"}
    konect = "% sym dynamic\n" + lines([*events, (1, 99, 1, 500), (1, 99, -1, 501)])
    yield konect, "--weight 3 --min-weight 1", {"weight": 3, "min_weight": 1}


@pytest.mark.parametrize("case", range(8))
def test_advice_gives_the_right_graph(loaded, case):
    for graph in (random_graph(seed, 1, nx.Graph) for seed in SEEDS):
        text, advice, options = list(misleading(graph))[case]
        with pytest.raises(mm.InputError, match=advice) as caught:
            loaded(text, directed=False)
        assert str(caught.value).count("--format") == ("format" in options)
        edges = loaded(text, directed=False, **options).edges
        assert set(map(frozenset, edges.cast(int).rows())) == set(map(frozenset, graph.edges))


@pytest.mark.parametrize(
    "write",
    [
        lambda g: lines([*((node, WORDS[node - 1]) for node in g), ["#"], *g.edges]),
        lambda g: lines(
            [*((WORDS[node - 1], f"N{node}") for node in g), ["#"], *((WORDS[u - 1], WORDS[v - 1]) for u, v in g.edges)]
        ),
        lambda g: lines(
            [("id", "label"), *((node, WORDS[node - 1]) for node in g), ("source", "target"), *g.edges], ","
        ),
        lambda g: lines([("t", "#", 0), *(("v", node, 1) for node in g), *(("e", u, v) for u, v in g.edges)]),
        lambda g: lines([("cell", "region"), *((WORDS[node - 1], f"r{node % 3}") for node in g)], ","),
        lambda g: lines((node, WORDS[node - 1]) for node in g),
        lambda g: lines([("id", "x", "y"), *((node, node / 7, node / 11) for node in g)], ","),
        lambda g: lines(zip(*g.edges)),
        lambda g: lines(zip(*rows(g))),
        lambda g: lines(zip(*((WORDS[u - 1], WORDS[v - 1]) for u, v in g.edges))),
        lambda g: lines(matrix(g).values[:, :5]),
        lambda g: lines(matrix(g).values[:-1]),
        lambda g: np.array(list(g.edges)).T,
        lambda g: pd.DataFrame(np.array(list(g.edges)).T).to_csv(index=False),
        lambda g: table(g).drop(columns="target").assign(kind="mail").to_csv(index=False),
    ],
)
def test_what_is_no_edge_list_is_not_read_as_one(loaded, write):
    for seed in SEEDS:
        with pytest.raises(mm.InputError):
            loaded(write(random_graph(seed, 1)), directed=True)
