"""The null models as users ask for them."""

import random
from collections import Counter
from typing import get_args, get_type_hints

import polars as pl
import pytest

import motifmill as mm
from motifmill.nulls.choice import MODELS
from motifmill.options.randomizing import Randomizing
from motifmill.storage.tables import Tables
from motifmill.views.methods import methods_paragraph
from motifmill.views.report import render_report

RNG = random.Random(0)
EDGES = sorted({(f"n{u}", f"n{v}") for u, v in (RNG.sample(range(30), 2) for _ in range(120))})
GROUPS = {f"n{u}": "abc"[u % 3] for u in range(30)}


def randomize(edges=EDGES, **options):
    return mm.randomize(edges, directed=True, replicas=3, workers=1, **options)


def test_groups_follow_the_content_of_their_table(tmp_path):
    table, out = tmp_path / "types.csv", tmp_path / "out"
    pl.DataFrame({"node": list(GROUPS), "type": list(GROUPS.values())}).write_csv(table)
    graphs = randomize(null="groups", groups=table, out=out).graphs
    for part in graphs.partition_by("replica"):
        arcs = part.select("source", "target").rows()
        assert Counter((GROUPS[u], GROUPS[v]) for u, v in arcs) == Counter((GROUPS[u], GROUPS[v]) for u, v in EDGES)
        assert set(arcs) != set(EDGES)
    reordered = dict(reversed(GROUPS.items()))
    assert randomize(null="groups", groups=reordered, out=out).graphs.equals(graphs)
    assert randomize(
        EDGES[::-1], null="groups", groups={u: f"{'cab'.index(g)}" for u, g in GROUPS.items()}
    ).graphs.equals(graphs)
    table.write_text(table.read_text().replace("n0,a", "n0,b"))
    with pytest.raises(mm.InputError, match="--groups was"):
        randomize(null="groups", groups=table, out=out)


def test_what_a_model_loses_or_assumes_is_said():
    (remark,) = randomize(null="groups", groups={u: g for u, g in GROUPS.items() if u != "n7"}).info["remarks"]
    assert "1 node, such as 'n7'" in remark
    (remark,) = randomize(null="groups", groups={u: u for u in GROUPS}).info["remarks"]
    assert "may all equal" in remark
    result = randomize(null="configuration")
    assert f"{100 * (1 - result.graphs.height / 3 / len(EDGES)):.3g}%" in result.info["remarks"][0]


def test_the_option_names_every_model():
    assert list(MODELS) == list(get_args(get_type_hints(Randomizing)["null"]))


@pytest.mark.parametrize(
    "null,said",
    [("switch-free", "independent chain"), ("configuration", "repeats erased"), ("triads", "then annealed")],
)
def test_a_model_gives_its_own_account(null, said):
    result = mm.run(EDGES, directed=True, size=4, null=null, replicas=2, workers=1)
    info = result.info | {"null": result.info["null"] | {"sides": {"sizes": [12, 18], "reason": "the input says so"}}}
    for text in (methods_paragraph(info), render_report(Tables(info, None, result.held)).decode()):
        assert said in text and "two-mode, as the input says so" in text and "12 and 18 nodes" in text


@pytest.mark.parametrize(
    "options,message",
    [
        ({"null": "groups"}, "needs --groups"),
        ({"groups": GROUPS}, "is for --null groups"),
        ({"null": "groups", "groups": {"x": "a", "y": "b"}}, "None of the nodes"),
        ({"null": "configuration", "swaps_per_edge": 5}, "makes no switches"),
        ({"null": "triads", "size": 3}, "--size 4 and above"),
        ({"null": "triads", "node_labels": GROUPS}, "has colours"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(mm.InputError, match=message):
        mm.run(EDGES, **{"directed": True, "size": 4, "workers": 1} | options)
