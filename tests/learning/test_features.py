"""Reading the nodes' features."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from motifmill.errors import InputError
from motifmill.learning.nodes.features import read_features

NODES = pl.Series("node", [2, 0, 1])
MATRIX = np.array([[1.5, 0], [0, 2], [3, 1], [1, 0]])
EXPECTED = MATRIX[[2, 0, 1, 3]].tolist()


def read(text, tmp_path, nodes=NODES):
    (tmp_path / "features.csv").write_text(text)
    return read_features(tmp_path / "features.csv", nodes)


@pytest.mark.parametrize(
    "text",
    [
        "node,a,b\n0,1.5,0\n1,0,2\n2,3,1\n3,1,0\n",
        "3,1,0\n0,1.5,0\n1,0,2\n2,3,1\n",
        "paper,0,1\n0,1.5,0\n1,0,2\n2,3,1\n3,1,0\n",
        ",0,1\n0,1.5,0\n1,0,2\n2,3,1\n3,1,0\n",
        ",node,a,b\n0,3,1,0\n1,0,1.5,0\n2,1,0,2\n3,2,3,1\n",
        "Node;A;B;\n0;1,5;0;\n\n1;0;2;\n;;;\n2;3;1;\n2;3;1;\n3;TRUE;false;\n",
        "node,a,b\n0.0,1.5,0\n1.0,0,2\n2.0,3,1\n3.0,1,0\n",
        "node,feature,value\n0,a,1.5\n1,b,2\n2,b,1\n2,a,3\n3,a,1\n",
        "a,node,b\n,-,\n1.5,0,0\n0,1,2\n3,2,1\n1,3,0\n",
        "id,a,Label,b\n0,1.5,1,0\n1,0,2,2\n2,3,1,1\n3,1,,0\n",
        "value,word,node,note\n1.5,a,0,x\n2,b,1,x\n1,b,2,x\n3,a,2,x\n1,a,3,x\n",
        "3 a 1\n0 a 1.5\n1 b 2\n2 b 1\n2 a 3\n",
        "0\t7\t1.5\n1\t8\t1\n1\t8\t1\n2\t8\t1\n2\t7\t3\n3\t7\t1\n",
    ],
)
def test_a_table_gives_the_same_however_it_is_laid_out(text, tmp_path):
    found = read(text, tmp_path)
    assert found.nodes.to_list() == [2, 0, 1, 3] and found.matrix.toarray().tolist() == EXPECTED
    assert found.digest == read_features(MATRIX, NODES).digest


@pytest.mark.parametrize(
    "given",
    [
        MATRIX,
        sparse.coo_matrix(MATRIX),
        dict(enumerate(MATRIX)),
        pl.DataFrame(MATRIX).with_row_index("node"),
        pd.DataFrame(MATRIX).rename_axis("node"),
        pd.DataFrame(MATRIX).reset_index(),
        pd.DataFrame(MATRIX),
    ],
    ids=type,
)
def test_python_objects_give_the_same(given):
    assert read_features(given, NODES).matrix.toarray().tolist() == EXPECTED


def test_a_pandas_table_may_have_its_nodes_as_an_unnamed_index():
    found = read_features(pd.DataFrame(MATRIX, index=list("abcd"), columns=["x", "y"]), pl.Series(list("cab")))
    assert found.nodes.to_list() == list("cabd") and found.matrix.toarray().tolist() == EXPECTED


@pytest.mark.parametrize(
    "text,expected",
    [
        ("node,age\n0,30\n1,40\n2,50\n", [[50], [30], [40]]),
        ("node,word\n0,30\n1,40\n2,30\n", [[1, 0], [1, 0], [0, 1]]),
        ("0,30\n0,40\n1,40\n2,30\n", [[1, 0], [1, 1], [0, 1]]),
        ("who,colour\n0,red\n1,blue\n2,red\n", [[0, 1], [0, 1], [1, 0]]),
        ("node,age\n0,30\n1,NA\n2,50\n", [[50], [30], [40]]),
        ("node,age\n0,30\n2,50\n", [[50], [30], [40]]),
    ],
)
def test_a_second_column_holds_values_or_names_features(text, expected, tmp_path):
    assert read(text, tmp_path).matrix.toarray().tolist() == expected


def test_a_wide_table_may_measure_a_term_and_a_value(tmp_path):
    found = read("node,amount,term,value\n0,5,36,100\n1,6,60,200\n2,7,36,300\n", tmp_path)
    assert found.matrix.toarray().tolist() == [[7, 36, 300], [5, 36, 100], [6, 60, 200]]


def test_whole_numbers_in_a_first_column_are_not_taken_for_a_pandas_tables_ids():
    found = read_features(pd.DataFrame({"rooms": [2, 1, 1], "floor": [3, 4, 5]}), NODES)
    assert found.matrix.toarray().tolist() == [[1, 5], [2, 3], [1, 4]]


def test_a_flat_array_is_one_feature():
    assert read_features(np.array([5, 6, 7]), NODES).matrix.toarray().tolist() == [[7], [5], [6]]


def test_ids_become_text_only_if_a_new_node_needs_it(tmp_path):
    found = read("node,age\n0,1\n1,2\n2,3\nnew,4\n", tmp_path)
    assert found.nodes.to_list() == ["2", "0", "1", "new"] and "such as 'new'" in found.remarks[0]


@pytest.mark.parametrize(
    "text,message",
    [
        ("node,a,b,c\n0,1,2,red\n1,1,2,blue\n", "column 'c' of the node '0' is 'red', which is no number"),
        ("node,a,b,c\n0,1,2,3\n0,1,2,4\n", "rows that differ for the node '0'"),
        ("node,a\n0,1.5\n0,2.5\n", "rows that differ for the node '0'"),
        ("node,town,age\n0,Rome,30\n1,Oslo,40\n", "column 'town' of the node '0' is 'Rome'"),
        ("node,a\n7,1\n8,2\n", "None of the nodes in --features, such as '7'"),
        ("node,a\n1,5\n2,6\n3,7\n", "--features seems to count from 1"),
        ("node,a\n0,inf\n1,2\n", "infinite"),
        ("node,a\n0,0\n1,0\n", "no number but zero"),
        ("node\n0\n1\n", "at least one more cell"),
        ("node,a\n", "--features"),
        ("", "features.csv has no rows: it is empty"),
    ],
)
def test_a_table_that_cannot_serve_is_refused(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(text, tmp_path)


def test_a_matrix_needs_a_row_for_each_node():
    with pytest.raises(InputError, match="from 0 to 1, but the network has the node 2"):
        read_features(MATRIX[:2], NODES)
