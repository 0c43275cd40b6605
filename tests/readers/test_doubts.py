"""What only all the rows can settle, what is taken as it is, and the options that our messages name."""

import io
import os
import random
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import motifmill as mm
from motifmill.ingestion import stages
from motifmill.options.reading import Reading
from motifmill.readers import open_source
from motifmill.readers.text import blocks, cells
from motifmill.storage.folder import Folder
from motifmill.storage.spill import Site


def text_of(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in [("from", "to"), *rows])


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize(
    "odd,kept",
    [
        ([(-1, 5), (-1, 6)], []),
        ([(-1, 5), (-2, 6)], [("-1", "5"), ("-2", "6")]),
        ([("NA", 5), ("7.0", 90)], [("7", "90")]),
        ([("NA", 5), ("x", 90)], [("NA", "5"), ("x", "90")]),
        ([("007", 90)], [("007", "90")]),
    ],
)
def test_the_order_of_rows_never_decides_what_an_id_is(save, monkeypatch, tmp_path, odd, kept, stored):
    monkeypatch.setattr(blocks, "BLOCK_CHARS", 200)
    monkeypatch.setattr(cells, "_LEAST_NUMERALS", 1)
    monkeypatch.setattr(stages, "_ID_BUCKETS", 3)
    monkeypatch.setattr(stages, "ROWS_IN_MEMORY", 1 if stored else 1000)
    path, reading = [(str(i), str(i + 1)) for i in range(100)], Reading(directed=True)
    for rows in ([odd[0], *path, *odd[1:]], [*odd[1:], *path, odd[0]]):
        site = Site(Folder.at(tmp_path / "store"))
        graph = stages.build_graph(open_source(save(text_of(rows)), reading), reading, lambda site=site: site)
        assert sorted(graph.edges.rows()) == sorted(path + kept)
        assert graph.info["rows"] == len(rows)


@pytest.mark.parametrize("separator,most", [(" ", 3000), ("\t", 10**6), (",", 2**63), (";", 2**64)])
def test_a_long_file_of_numbers_gives_the_graph_of_its_text(save, separator, most):
    rng = random.Random(most)
    ids = [rng.randrange(1, most) for _ in range(3000)]
    rows = [(str(rng.choice(ids)), str(rng.choice(ids))) for _ in range(40_000)]
    graph = mm.load(save(text_of(rows, separator)), directed=True)
    assert set(graph.edges.rows()) == {row for row in rows if row[0] != row[1]}
    order = [(-degree, len(node), node) for node, degree in graph.nodes.select("node", "degree").rows()]
    assert order == sorted(order) and graph.fingerprint == mm.load(rows, directed=True).fingerprint


def test_a_false_hub_is_refused_until_it_is_explained(save):
    path = save("from,to\na,NA\nb,NA\nc,NA\na,b\n")
    with pytest.raises(mm.InputError, match=r"--missing NA.*--missing ''"):
        mm.load(path, directed=True)
    assert [mm.load(path, directed=True, missing=word).info["edges"] for word in ("NA", "")] == [1, 4]


@pytest.mark.parametrize(
    "ids", [(-1, 0, 1, 2), (".", "NA", " a", "a"), tuple(17 * 10**14 + 130 * i for i in range(1, 30))]
)
def test_typed_values_are_taken_as_they_are(tmp_path, ids):
    ring = pl.DataFrame({"source": ids, "target": ids[1:] + ids[:1]})
    ring.write_parquet(tmp_path / "g.parquet")
    for network in (ring, ring.rows(), ring.to_pandas(), nx.DiGraph(ring.rows()), tmp_path / "g.parquet"):
        assert sorted(mm.load(network, directed=True).edges.rows()) == sorted(ring.rows())


def test_a_typed_id_that_may_be_a_placeholder_gets_a_remark():
    rows = [(-1, 1), *((i, i + 1) for i in range(200))]
    assert "--missing -1" in mm.load(rows, directed=True).info["remarks"][0]
    assert mm.load(rows, directed=True, missing="-1").info["edges"] == 200


def test_tuples_come_back(save):
    grid = nx.grid_2d_graph(2, 3).to_directed()
    for network in (grid, list(grid.edges), nx.to_pandas_edgelist(grid)):
        assert set(mm.load(network, directed=True).edges.rows()) == set(grid.edges)
    for separator in " ,":
        nx.write_edgelist(grid, data := io.BytesIO(), delimiter=separator)
        assert set(mm.load(save(data.getvalue()), directed=True).edges.rows()) == {
            (str(u), str(v)) for u, v in grid.edges
        }


def test_an_array_that_is_refused_is_read_as_its_message_says():
    array = np.array([[0, 1, 5], [1, 0, 2], [2, 1, 0]])
    assert set(mm.load(array, directed=True, source=1, target=2).edges.rows()) == {(0, 1), (1, 0), (2, 1)}
    assert mm.load(array, directed=True, format="matrix").info["edges"] == 6


def test_node_labels_may_name_an_attribute(save):
    graph = nx.Graph([(1, 2), (2, 3)])
    nx.set_node_attributes(graph, {1: "Glia", 2: "glia", 3: "neuron"}, "kind")
    nx.write_graphml(graph, data := io.BytesIO())
    for network in (graph, save(data.getvalue())):
        found = mm.load(network, node_labels="kind")
        assert found.nodes.sort("node")["label"].to_list() == ["Glia", "glia", "neuron"]
        assert "node labels, such as 'Glia' and 'glia'" in found.info["remarks"][0]
    with pytest.raises(mm.InputError, match="attributes: \\['kind'\\]"):
        mm.load(graph, node_labels="kin")


def test_the_header_of_pandas(read):
    rows = [(5, 3), (3, 1), (1, 4), (4, 5)]
    assert read(pd.DataFrame(rows).to_csv(index=False)).frame.height == 4
    assert read(pd.DataFrame(rows).to_csv(index=False), header=False).frame.height == 5
    doubtful = pd.DataFrame([*rows, (0, 4)]).to_csv(index=False)
    assert "--header" in read(doubtful).remarks and read(doubtful, header=True).frame.height == 5
    assert read(pd.DataFrame([(0, 1), *rows]).to_csv()).frame.height == 5


GML = "graph [ %s node [ id 1 ] node [ id 2 ] node [ id 3 ] edge [ source 2 target 1 %s ] edge [ source 2 target 3 ] ]"
GEXF = """<gexf xmlns="http://gexf.net/1.3" version="1.3"><graph defaultedgetype="undirected">
<nodes><node id="0" label="a"/><node id="1" label="b"/><node id="2" label="c"/></nodes>
<edges><edge source="0" target="1"/><edge source="2" target="1" type="directed"/></edges></graph></gexf>"""
VECTORS = """<graphml><key id="k" for="node" attr.name="pos" attr.type="vector_float"/><graph edgedefault="directed">
<node id="a"><data key="k">1, 2</data></node><node id="b"/><edge source="b" target="a"/></graph></graphml>"""


@pytest.mark.parametrize(
    "text,edges",
    [
        (GML % ("", ""), "2>1 2>3"),
        (GML % ("directed 0", ""), "2>1 2>3 1>2 3>2"),
        (GML % ("directed 1", "directed 0"), "2>1 2>3 1>2"),
        (GML % ("directed 0", "directed 1"), "2>1 2>3 3>2"),
        (GML % ("\nCreator Gephi\n", ""), "2>1 2>3"),
        (GEXF, "a>b c>b b>a"),
        (VECTORS, "b>a"),
        ("% bip unweighted\n1 1\n1 2\n", "L1>R1 L1>R2"),
        ("*Vertices 3 1\n*Edges\n1 2\n1 3\n", "1>2 1>3"),
        ("*Vertices 3\n*Arcs\n1: 1 2\n2: 2 3 0.5\n", "1>2 2>3"),
        (
            'DL\nN=2\nFORMAT = FULLMATRIX\nROW LABELS:\n"a b"\nc\nCOL LABELS:\n"a b"\nc\nDATA:\n0 12\n0 0',
            "a b>c",
        ),
        ("dl n=3 format=edgelist1\nlabels embedded:\ndata:\na b\nb c\n", "a>b b>c"),
        ('{"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 1, "target": 0}]}', "b>a"),
        ('"","New.York","X7up","b"\n"New York",NA,1,0\n"7up",0,NA,1\n"b",0,0,NA\n', "New York>7up 7up>b"),
        (",a,b\na,0,1\nb,0,0\n", "a>b"),
        (",fox,owl,vole\ngrass,0,0,1\nvole,1,1,0\n", "grass>vole vole>fox vole>owl"),
        ("0,1,1,\n0,0,1,\n0,0,0,\n", "1>2 1>3 2>3"),
    ],
)
def test_edges_with_a_direction(read, text, edges):
    assert read(text, directed=True).edges == edges


@pytest.mark.parametrize(
    "text", ["% bip unweighted\n1 1\n1 2\n", "*Vertices 3 1\n*Edges\n1 2\n1 3\n", "dl nr=1, nc=2\ndata:\n1 1\n"]
)
def test_two_sides_are_declared(save, text):
    graph = mm.load(save(text), directed=True)
    assert (graph.info["two_mode"], graph.sides.tolist()) == ("declared", [0, 1, 1])


@pytest.mark.parametrize(
    "text,edges",
    [
        ("1 0 3\n0 1 0\n2 2 0\n0 0 1\n1 0 0\n", "L1>R1 L1>R3 L2>R2 L3>R1 L3>R2 L4>R3 L5>R1"),
        ("plant,bee,fly\nrose,1,0\nlily,4,1\n", "rose>bee lily>bee lily>fly"),
        ("bee,fly,ant,moth\n1,0,3,0\n0,1,0,0\n", "L1>bee L1>ant L2>fly"),
    ],
)
def test_a_matrix_in_doubt_is_read_as_its_message_says(read, refusal, text, edges):
    assert "--format matrix" in refusal(text) and "It begins:" in refusal(text)
    assert read(text, format="matrix").edges == edges


def test_further_advice(read, refusal):
    events = "% asym dynamic\n1 2 +1 10\n2 3 +1 11\n1 2 -1 12\n"
    assert "--where 3=1" in refusal(events) and read(events, where="3=1").edges == "1>2 2>3"
    sections = "1 ant\n2 bat\n3 cat\n#\n1 2\n2 3\n"
    assert "up to line 4" in refusal(sections) and read(sections.split("\n", 4)[4]).edges == "1>2 2>3"
    assert (
        "--format text" in refusal("1 2\n2 3\n", "g.sif")
        and read("1 2\n2 3\n", "g.sif", format="text").edges == "1>2 2>3"
    )
    assert "--separator" in refusal("1:2\n2:3\n")
    assert "--format metis" in refusal("4 4\n2 4\n1 3\n2 4\n1 3\n")


def test_weights_with_three_decimals(read):
    assert read("a,b,120\nb,c,1.125\nc,a,3\n", weight=3).frame["weight"].to_list() == [120, 1.125, 3]


def test_a_label_that_the_terminal_lacks(save):
    job = [
        sys.executable,
        "-m",
        "motifmill",
        "count",
        save("a,b,β\nb,c,γ\n"),
        "--directed",
        "--size=3",
        "--edge-label=3",
    ]
    done = subprocess.run([*job, "--workers=1"], env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert done.returncode == 0 and b"\\u03b2" in done.stdout
