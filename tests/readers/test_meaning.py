"""Ids, placeholders, weights, filters and labels."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from motifmill.errors import InputError
from motifmill.readers import check_ids, read_labels

BIG = 720575940600000000


@pytest.mark.parametrize(
    "rows,edges,dropped",
    [
        ("nan,NA\nNA,007\n007,7", "nan>NA NA>007 007>7", 0),
        ("1e3,1000\n1.10,1.1\n1.1,1e3", "1e3>1000 1.10>1.1 1.1>1e3", 0),
        (f"{BIG + 1},{BIG * 1000 + 1}", f"{BIG + 1}>{BIG * 1000 + 1}", 0),
        ("1e+05,2\n100000,3.0", "100000>2 100000>3", 0),
        ("Zoe\u0308,a\nZo\u00eb,b", "Zo\u00eb>a Zo\u00eb>b", 0),
        ("1,2\n2,NA\n3,nan\n3,\n,\n3,1\n4,-1", "1>2 3>1", 4),
        ("a,b\nb,-\nN/A,c\nc,#REF!\nc,?", "a>b", 4),
        (f"{BIG + 1},{BIG + 2}\n0,{BIG + 3}", f"{BIG + 1}>{BIG + 2}", 1),
        ("a,b\nb,c\nTotal,2", "a>b b>c", 1),
        ("0,1\n1,2\n-1,-2", "0>1 1>2 -1>-2", 0),
    ],
)
def test_ids(read, rows, edges, dropped):
    found = read(f"from,to\n{rows}\n")
    assert (found.edges, found.dropped) == (edges, dropped)


@pytest.mark.parametrize(
    "rows,cause",
    [
        ("7.20576E+17,5\n5,6", "7.20576E+17"),
        ("1.23457e+06,5\n5,6", "1.23457e+06"),
        ("7,a\n7.0,b", "7 and 7.0"),
        ('1200,5\n"1,200",6', "1200 and 1,200"),
        ("1,2\n１,3", "splits one node"),
        ("720575940612345000,720575940698761000", "rounded"),
        ("\n".join(f"{BIG + 256 * i},{BIG + 256 * i + 128}" for i in range(9)), "rounded"),
        ("1-Mar,TP53\nMYC,TP53", "MARCH1"),
        ("2-Sep,TP53\nSEPT2,TP53", "SEPT2"),
        ("1,2\n2,3\nTotal,2\n3,1", "footer"),
    ],
)
def test_damaged_ids_are_refused(refusal, rows, cause):
    assert cause in refusal(f"from,to\n{rows}\n")


def test_missing_settles_what_is_a_placeholder(read):
    text = "from,to\na,NA\nb,NA\nc,NA\na,-\n"
    assert read(text, missing="NA").edges == "a>-"
    assert read(text, missing="").edges == "a>NA b>NA c>NA a>-"


def test_remarks_on_ids():
    assert "letter case" in check_ids(pl.Series(["Myc", "MYC", "b"]))[0]
    assert "dates" in check_ids(pl.Series(["7-Sep", "MYC", "b"]))[0]
    assert "007" in check_ids(pl.Series(["007", "7", "8"]))[0]
    assert check_ids(pl.Series([BIG + (i << 22) for i in range(20)])) == []
    assert check_ids(pl.Series(["a", "b"])) == check_ids(pl.Series([], dtype=pl.String)) == []


@pytest.mark.parametrize(
    "weights,expected",
    [
        ("0,5|1,234|1.234,5", [0.5, 1.234, 1234.5]),
        ("0.5|1,234|1,234,567", [0.5, 1234, 1234567]),
        (" 3 |1e2|−1 000", [3, 100, -1000]),
    ],
)
def test_weights(read, weights, expected):
    text = "from;to;w\n" + "".join(f"a;b;{weight}\n" for weight in weights.split("|"))
    assert read(text, weight="W", min_weight=1).frame["weight"].to_list() == expected


@pytest.mark.parametrize("weight,cause", [("", "empty"), ("NaN", "no number"), ("1,234", "decimals or thousands")])
def test_a_bad_weight_is_named(refusal, weight, cause):
    message = refusal(f"from;to;w\na;b;1\nb;c;{weight}\n", weight=3, min_weight=1)
    assert "line 3" in message and cause in message


def test_points_that_may_mark_thousands_are_refused(refusal):
    assert "line 3" in refusal("from;to;w\na;b;900\nb;c;1.200\n", weight=3, min_weight=1)


def test_where(read, refusal):
    text = "pre,post,area,n\na,b,AL,3\nb,c,MB,5.0\nc,d,LH,9\nd,e,al,\n"
    assert read(text, where="area=AL").edges == "a>b d>e"
    assert read(text, where=["area=MB", "area = LH", "n<9"]).edges == "b>c"
    assert read(text, where=["3!=AL", "n=5"]).dropped == 3
    assert "'area'" in refusal(text, where="region=AL")
    assert "line 2" in refusal(text, where="area>1")
    assert "--where cannot be" in refusal(text, where="area")


def test_edge_labels(read):
    found = read("from,to,sign\na,b, +\nb,c,\nc,d,NA\n", edge_label="sign")
    assert found.frame["label"].to_list() == ["+", None, "NA"]


@pytest.mark.parametrize(
    "text",
    [
        "1 red\n2 blue\n",
        "node\tlabel\n1\tred\n2\tblue\n3\t\n",
        "Cell types\n\nType;Id\nred;1.0\nblue;2.0\n",
        ",node,type\n0,1,red\n1,2,blue\n2,2,blue\n",
        "node,size,label\n1,5,red\n2,6,blue\n",
    ],
)
def test_label_files(save, text):
    assert read_labels(save(text)).rows() == [("1", "red"), ("2", "blue")]


@pytest.mark.parametrize(
    "labels",
    [
        {1: "red", np.int64(2): "blue"},
        [(1, "red"), (2, "blue")],
        pd.Series(["red", "blue"], index=[1, 2]),
        pd.DataFrame({"node": [1.0, 2.0], "label": ["red", "blue"]}),
        pl.DataFrame({"cell": [1, 2], "kind": ["red", "blue"]}),
    ],
)
def test_label_objects(load, labels):
    assert load([(1, 2)], node_labels=labels).source.labels.rows() == [("1", "red"), ("2", "blue")]


@pytest.mark.parametrize(
    "text,cause", [("1 red\n1 blue\n", "both 'blue' and 'red'"), ("1 a b\n2 c d\n", "two columns")]
)
def test_bad_label_files(save, text, cause):
    with pytest.raises(InputError, match=cause):
        read_labels(save(text))


def test_mixed_encodings_do_not_split_a_node(read, refusal):
    assert "mixes UTF-8" in refusal("from,to\nJosé,b\nb,c\n".encode() + "José,c\n".encode("cp1252"))
    assert "Windows-1252" in read("from,to\nJosé,b\nb,c\n".encode("cp1252")).remarks
    assert not read("from,to\nJosé,b\nb,c\n").remarks


@pytest.mark.parametrize("header,row", [("Target,TF,Source", "{1},{0},{2}"), ("Source,TF,Target", "{2},{0},{1}")])
def test_a_cited_source_is_no_node(refusal, header, row):
    rows = [row.format(u, v, 9000 + i) for i, (u, v) in enumerate(["AB", "BC", "AC", "CD"])]
    assert "in doubt" in refusal("\n".join([header, *rows]))


def test_two_kinds_of_number_get_a_remark(read):
    assert "userId 1 and movieId 1 are one node" in read("userId,movieId,rating\n1,1,5\n1,2,4\n2,2,5\n").remarks
    assert not read("from_id,to_id\n1,2\n2,3\n").remarks


@pytest.mark.parametrize("column,value", [("interaction", "pd"), ("selected", "false")])
def test_cytoscape_names_that_the_interaction_does_not_match(read, column, value):
    table = f"SUID,{column},name\n7,{value},A (interacts with) B\n8,{value},B (pp) C\n"
    assert read(table).edges == "A>B B>C"
