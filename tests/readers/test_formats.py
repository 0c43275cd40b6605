"""Formats other than plain text, and where files are."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import fsspec
import igraph
import networkx as nx
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from xopen import xopen

from motifmill.errors import InputError
from motifmill.redaction import without_secrets

TEXT = b"1 2\n2 3\n1 3\n"
EDGES = "1>2 2>3 1>3"
TABLE = pl.DataFrame({"w": [5, 6, 7], "target": [2, 3, 3], "source": [1, 2, 1]})


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_compressed(load, read, refusal, tmp_path, suffix):
    path = tmp_path / f"g[1].txt.{suffix}"
    with xopen(path, "wb", threads=0) as file:
        file.write(TEXT)
    assert load(path).edges == read(path.read_bytes(), "unnamed").edges == EDGES
    assert "truncated" in refusal(path.read_bytes()[:-6], f"cut.{suffix}")


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_damaged_in_the_middle(refusal, module):
    data = module.compress(b"".join(b"%d %d\n" % (i, i + 1) for i in range(999)))
    assert "g.txt" in refusal(data[:200] + bytes(50) + data[250:])


def test_folders_globs_and_lists(load, save, tmp_path):
    parts = [save("from,to\n1,2\n", "d/a.csv"), save("to\tfrom\n3\t2\n", "d/b.csv"), save("1 3\n", "d/c.csv")]
    for name in ("d/_SUCCESS", "d/.DS_Store", "d/README.md"):
        save("not an edge list at all", name)
    save("", "d/e.csv")
    assert load(parts[:2]).edges == load(f"{tmp_path}/d/[ab].csv").edges == "1>2 2>3"
    assert load([parts[0], parts[0], parts[2]]).edges == "1>2 1>3"
    with pytest.raises(InputError, match="has no header"):
        load(tmp_path / "d")
    save("from,to\n1,3\n", "d/c.csv")
    assert load(tmp_path / "d").edges == EDGES
    for absent in ("nothing.txt", "*.tsv"):
        with pytest.raises(InputError, match="found"):
            load(tmp_path / absent)


def test_archives(load, save, tmp_path):
    with zipfile.ZipFile(tmp_path / "g.zip", "w") as archive:
        archive.writestr("g/edges.txt", TEXT)
        archive.writestr("__MACOSX/g/._edges.txt", b"\0")
    with tarfile.open(tmp_path / "g.tar.bz2", "w:bz2") as archive:
        archive.add(save(b"% asym unweighted\n" + TEXT), "g/out.g")
        archive.add(save("name: g\n"), "g/meta.g")
    assert load(tmp_path / "g.zip").edges == load(tmp_path / "g.tar.bz2").edges == EDGES


def test_urls(load):
    with fsspec.open("memory://networks/g.txt.gz", "wb", compression="gzip") as file:
        file.write(TEXT)
    assert load("memory://networks/*.gz").edges == EDGES
    assert without_secrets("https://jo:p@ss@example.org/g.txt?token=1") == "https://example.org/g.txt"
    with pytest.raises(InputError) as caught:
        load("nosuch://jo:secret@store/g.txt")
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("write", [pl.DataFrame.write_parquet, pl.DataFrame.write_ipc, pl.DataFrame.write_ipc_stream])
def test_columnar(read, refusal, write):
    write(TABLE, data := io.BytesIO())
    found = read(data.getvalue(), weight="w", min_weight=1)
    assert found.frame.rows() == [(1, 2, 5), (2, 3, 6), (1, 3, 7)]
    assert "truncated" in refusal(data.getvalue()[:-30])


def workbook(**sheets):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return data.getvalue()


def test_workbooks(read, refusal):
    rows = [[], ["Table 1"], [], [None, "Target", "Source", "w"], [None, 2, 1, 1], [], [None, "007", 2.0, "x"]]
    data = workbook(Nodes=[["Id", "Label"], [1, "a"]], Links=rows, Empty=[])
    assert read(data, "g.xlsx").edges == "1>2 2>007"
    assert "row 7" in refusal(data, "g.xlsx", weight="w", min_weight=1)
    two = workbook(May=[[1, 2]], June=[[3, 4]])
    assert "--sheet" in refusal(two, "g.xlsx")
    assert read(two, "g.xlsx", sheet="june").edges == read(two, "g.xlsx", sheet=2).edges == "3>4"
    assert "damaged" in refusal(two[:-40], "g.xlsx")
    assert "rounded" in refusal(workbook(A=[[720575940612345678, 720575940698761234]]), "g.xlsx")
    assert read(workbook(A=[[1, 2, 1e-12], [2, 3, 1e-15]]), "g.xlsx", where="3<1e-13").edges == "2>3"
    assert "no edges" in refusal(workbook(A=[]), "g.xlsx")


def test_konect(read):
    assert read("% sym unweighted\n% 2 3 3\n1 2\n2 3\n").source.directed is False
    assert read("% asym positive\n1 2 5\n").source.directed is True
    assert read("% bip unweighted\n1 1\n1 2\n").edges == "L1>R1 L1>R2"


def test_gephi_declares_direction_by_row(read):
    head = "Source,Target,Type,Weight\na,b,Undirected,2\n"
    assert read(head).source.directed is False
    mixed = head + "b,c,Directed,3\n"
    assert read(mixed).source.directed is True
    assert read(mixed, weight="Weight", min_weight=1).frame.rows() == [("a", "b", 2), ("b", "c", 3), ("b", "a", 2)]
    assert read(mixed, directed=False).edges == "a>b b>c"


def test_matrix_market(read, refusal):
    banner = "%%MatrixMarket matrix coordinate real "
    weighted = {"weight": "weight", "min_weight": 1}
    symmetric = banner + "symmetric\n% note\n4 4 3\n2 1 5\n3 3 1\n3 2 0\n"
    found = read(symmetric, **weighted)
    assert (found.source.directed, found.frame.rows(), found.source.nodes.height) == (False, [(2, 1, 5), (3, 3, 1)], 4)
    assert read(symmetric, directed=True, **weighted).frame.rows() == [(2, 1, 5), (3, 3, 1), (1, 2, 5)]
    both = banner + "general\n2 2 2\n1 2 5\n2 1 5\n"
    assert read(both).source.directed is None
    assert read(both, directed=False, **weighted).frame.rows() == [(1, 2, 5)]
    assert read(banner[1:] + "general\n2 2 1\n1 2 5").source.directed is True
    assert "truncated" in refusal(banner + "general\n3 3 2\n1 2 5\n")
    assert read(banner + "general\n2 3 1\n1 2 5\n").edges == "L1>R2"


@pytest.mark.parametrize(
    "text,edges,directed",
    [
        ('*Vertices 3\n1 "a b" 0.1 0.2\n2 c\n\n% note\n*Arcs\n*Edges\n1 2 0.5\n2 3\n', "a b>c c>3", False),
        ("*vertices 3\n*arcs\n1 2\n*edges\n2 3 1 c Red\n", "1>2 2>3 3>2", True),
        ("*Vertices 3\n*Arcslist\n1 2 3\n2\n", "1>2 1>3", True),
        ("*Vertices 2\n1 a\n2 a\n*Matrix\n0 1\n0 0\n", "1>2", True),
        ("*Vertices 3 1\n*Matrix\n1 1\n", "1>2 1>3", False),
        (
            "*Partition p\n*Vertices 2\n1\n1\n*Network n\n*Vertices 2\n*Arcs\n1 2\n*Vector v\n*Vertices 2\n0\n0\n",
            "1>2",
            True,
        ),
    ],
)
def test_pajek(read, text, edges, directed):
    found = read(text, "g.net")
    assert (found.edges, found.source.directed) == (edges, directed)


def test_pajek_relations_and_refusals(read, refusal):
    text = '*Vertices 3\n*Arcs :1 "likes"\n1 2\n*Arcs :2 "helps"\n2 3\n'
    assert read(text, edge_label="relation").frame["label"].to_list() == ["likes", "helps"]
    assert "line 6" in refusal(text + "2 4\n")
    assert "line 6" in refusal(text + "2")
    assert "truncated" in refusal('*Vertices 3\n1 "a"\n')
    assert "2 networks" in refusal(text + text)


pairs = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=10)


@settings(max_examples=25)
@given(pairs, st.booleans())
def test_pajek_as_igraph_writes_it(load, tmp_path_factory, edges, directed):
    graph = igraph.Graph(6, edges, directed, vertex_attrs={"name": [f"node {i}" for i in range(6)]})
    graph.write_pajek(path := str(tmp_path_factory.getbasetemp() / "g.net"))
    found = load(path)
    assert found.frame.rows() == [(f"node {u}", f"node {v}") for u, v in graph.get_edgelist()]
    assert found.source.directed == directed


@settings(max_examples=25)
@given(st.lists(st.lists(st.integers(0, 9), min_size=2, max_size=4), min_size=1, max_size=6), st.sampled_from(" \t"))
def test_sif_comes_back(load, tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "g.sif"
    path.write_text("".join(separator.join(map(str, [u, "pp", *targets])) + "\n" for u, *targets in rows))
    assert load(path).frame.rows() == [(str(u), str(v)) for u, *targets in rows for v in targets]


def test_adjacency_lists(read, refusal):
    text = "# written by hand\n1 2\n2 3\n3 4 1 2\n4 1\n5\n"
    assert "--format adjlist" in refusal(text)
    assert read(text, "g.adjlist").edges == "1>2 2>3 3>4 3>1 3>2 4>1"
    assert read("a: b c\nb: c\n", format="adjlist").edges == "a>b a>c b>c"


def test_sif(read, refusal):
    found = read("a b\tpd\tc\td\nalone\n", "g.SIF", edge_label="interaction")
    assert found.frame.rows() == [("a b", "c", "pd"), ("a b", "d", "pd")]
    assert found.source.nodes.rows() == [("alone",)]
    assert "line 2" in refusal("a pp b\nb pp\n", "g.sif")
    assert "line 2" in refusal("a\tpp\tb\nb binds c\n", "g.sif")


@pytest.mark.parametrize("write", [nx.write_gml, nx.write_graphml])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_graph_files(read, refusal, write, kind):
    graph = kind([("Zoë & co", "007", {"w": 2.5}), ("007", "720575940600000001", {"w": 1.0})])
    graph.add_node("alone")
    write(graph, data := io.BytesIO())
    found = read(data.getvalue(), weight="w", min_weight=1)
    assert found.frame.rows() == list(graph.edges(data="w"))
    assert (found.source.directed, found.source.nodes.height) == (graph.is_directed(), 4)
    assert "truncated" in refusal(data.getvalue()[:-25])


def test_gml_with_long_or_quoted_ids(read):
    big = 720575940600000001
    text = f'graph [ node [ id {big} ] node [ id "a" ] edge [ source {big} target "a" ] ]'
    assert read(text).edges == f"{big}>a"


def test_graphml_edges_may_overrule_the_default(read):
    nodes = "".join(f'<node id="{name}"/>' for name in "abc")
    edges = '<edge source="b" target="a" directed="true"/><edge source="b" target="c"/>'
    found = read(f'<graphml><graph edgedefault="undirected">{nodes}{edges}</graph></graphml>')
    assert (found.edges, found.source.directed) == ("b>a b>c c>b", True)


def test_fanmod_colours(read, refusal):
    assert read("0 1 2\n1 2 1\n", format="fanmod").frame["label"].to_list() == ["2", "1"]
    assert read("0 1 1\n1 2 1\n0 2 1\n", format="fanmod").edges == "0>1 1>2 0>2"
    found = read("0 1 5 6 1\n1 2 6 5 2\n", format="fanmod")
    assert found.frame.rows() == [("0", "1", "1"), ("1", "2", "2")]
    assert sorted(found.source.nodes.rows()) == [("0", "5"), ("1", "6"), ("2", "5")]
    assert "both '6' and '7'" in refusal("0 1 5 6\n1 2 7 5\n", format="fanmod")
    assert "Choose from" in refusal("0 1\n", format="nope")
