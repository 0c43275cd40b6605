"""Networks that are Python objects."""

import dask.dataframe as dd
import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pytest
from scipy import sparse

from motifmill.errors import InputError

PAIRS = [(0, 1), (0, 2), (1, 2)]
COLUMNS = {"w": [5, 6, 7], "target": [1, 2, 2], "source": [0, 0, 1]}
DENSE = np.array([[0, 1, 1], [0, 0, 1], [0, 0, 0]])

OBJECTS = {
    "pairs": lambda: PAIRS,
    "generator": lambda: iter(PAIRS),
    "records": lambda: pl.DataFrame(COLUMNS).to_dicts(),
    "array": lambda: np.array(PAIRS, np.uint8),
    "floats": lambda: np.array(PAIRS, float),
    "objects": lambda: np.array(PAIRS, object),
    "polars": lambda: pl.DataFrame(COLUMNS),
    "lazy": lambda: pl.LazyFrame(COLUMNS),
    "pandas": lambda: pd.DataFrame(COLUMNS),
    "pandas unnamed": lambda: pd.DataFrame(PAIRS),
    "pandas grouped": lambda: pd.DataFrame(COLUMNS).groupby(["source", "target"]).sum(),
    "pandas categories": lambda: pd.DataFrame(COLUMNS).astype("category"),
    "Dask": lambda: dd.from_pandas(pd.DataFrame(COLUMNS), npartitions=2),
    "Arrow": lambda: pa.table(COLUMNS),
    "Arrow dataset": lambda: pyarrow.dataset.dataset(pa.table(COLUMNS)),
    "sparse": lambda: sparse.csr_array(DENSE),
    "dense": lambda: DENSE,
    "booleans": lambda: DENSE.astype(bool),
    "NetworkX": lambda: nx.DiGraph(PAIRS),
    "edge view": lambda: nx.DiGraph(PAIRS).edges,
    "igraph": lambda: igraph.Graph(PAIRS, directed=True),
}


@pytest.mark.parametrize("kind", OBJECTS)
def test_integer_ids_stay_integers(load, kind):
    assert load(OBJECTS[kind]()).frame.rows() == PAIRS


def test_other_ids_become_text(load):
    assert load([(1, "a"), ("a", 10**20)]).edges == f"1>a a>{10**20}"
    assert load(pd.DataFrame({"from": [1, "a"], "to": [2, 10**20]})).edges == f"1>2 a>{10**20}"
    assert load(np.array([[2**63 + 1, 1]], np.uint64)).edges == f"{2**63 + 1}>1"
    assert load(np.array([["a", "b"]])).edges == "a>b"
    assert load(nx.Graph([((0, 0), (0, 1))])).edges == "(0, 0)>(0, 1)"
    assert load(igraph.Graph.TupleList([("a", "b")])).edges == "a>b"
    assert load(pd.DataFrame(DENSE, index=list("abc"), columns=list("abc"))).edges == "a>b a>c b>c"


def test_missing_endpoints_are_dropped(load):
    found = load(pd.DataFrame({"source": [1, 2], "target": [2, None]}))
    assert (found.frame.rows(), found.dropped) == ([(1, 2)], 1)


def test_graphs_declare_direction_and_nodes(load):
    graph = nx.Graph([(-1, "NA", {"w": 2})])
    graph.add_node("alone")
    found = load(graph, directed=True, weight="w", min_weight=1)
    assert found.frame.rows() == [("-1", "NA", 2), ("NA", "-1", 2)]
    assert (found.source.directed, found.source.nodes.height) == (False, 3)


def test_a_symmetric_matrix_keeps_its_weights(load):
    matrix = sparse.coo_array([[0, 4], [4, 0]])
    assert load(matrix, directed=False, weight="weight", min_weight=1).frame.rows() == [(0, 1, 4)]
    assert load(matrix, directed=True).edges == "0>1 1>0"


@pytest.mark.parametrize(
    "network,cause",
    [
        (np.array([[7.205759406e17, 1]]), "floating-point"),
        (np.array([[2**24, 1]], np.float32), "floating-point"),
        (np.arange(10).reshape(2, 5), "Transpose"),
        (np.arange(4), "shape"),
        (np.array([[0, 1, 2], [1, 2, 0]]), "several ways"),
        (np.array([[0, 1, 5], [1, 0, 2], [2, 1, 0]]), "several ways"),
        (np.array([[1, 2], [3, 4]]), "several ways"),
        (nx.Graph([(1, "1")]), "alike"),
        ([(1, 2), (3,)], "row 2"),
        ({1: [2, 3]}, "list of pairs"),
        (7, "no network"),
    ],
)
def test_refusals(load, network, cause):
    with pytest.raises(InputError, match=cause):
        load(network)


def test_an_attribute_does_not_overrule_a_graphs_direction(load):
    found = load(nx.DiGraph([(1, 2, {"type": "mutual"}), (2, 3, {"type": "directed"})]))
    assert (found.edges, found.source.directed) == ("1>2 2>3", True)
    assert load(nx.Graph([(1, 2, {"Type": "Directed"})])).source.directed is False


def test_an_array_of_bytes(load):
    assert load(np.array([["a", "b"], ["b", "c"]], "S")).edges == "a>b b>c"


def test_a_placeholder_may_be_given_as_a_number(load):
    assert load([(1, 2), (2, 99), (2, 3)], missing=99).edges == "1>2 2>3"
