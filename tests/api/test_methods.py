"""Sampling, colours and frequency concepts through the commands."""

import random
from collections import Counter

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import motifmill as mm
from motifmill import cli
from motifmill.census.forecast import Trial
from motifmill.census.reduction import Census
from motifmill.census.sampling import design
from motifmill.errors import InputError
from motifmill.runtime import censuses


@pytest.fixture(scope="module")
def edges():
    rng = random.Random(0)
    arcs = {(0, v) for v in range(1, 30)} | {tuple(rng.sample(range(150), 2)) for _ in range(500)}
    rows = [(f"n{u}", f"n{v}", rng.choice("+-")) for u, v in sorted(arcs)]
    return pl.DataFrame(rows, ["source", "target", "sign"], orient="row")


@pytest.fixture(scope="module")
def plain(edges):
    return mm.load(edges, directed=True)


@pytest.fixture(scope="module")
def coloured(edges):
    return mm.load(edges, directed=True, edge_label="sign", node_labels={f"n{i}": "ab"[i % 2] for i in range(150)})


@pytest.fixture
def slow_census(monkeypatch):
    """A machine on which the exact census is slow, and a sample takes what was forecast, times `pace`."""
    pace = [1000.0]
    monkeypatch.setattr(design._Choices, "exact_seconds", lambda *_: 1e9)

    def trial(counter, network):
        return Trial(pace[0] * counter.costs(network.csr).sum(), 100)

    monkeypatch.setattr(design, "try_census", trial)
    return pace


def test_labels_number_nodes_as_the_motif_does():
    edges = pl.DataFrame({"source": ["x", "y", "x"], "target": ["y", "z", "z"], "sign": ["xy", "yz", "xz"]})
    found = mm.count(edges, directed=True, size=3, edge_label="sign", node_labels={"x": "X", "y": "Y", "z": "Z"})
    assert found.motifs.select("motif", "edges", "labels").rows() == [
        ("38", "0->1 0->2 1->2", "0:X 1:Y 2:Z 0->1:xy 0->2:xz 1->2:yz")
    ]


def test_coloured_replicas_keep_the_degrees_per_label(coloured):
    result = mm.run(coloured, size=[2, 3], replicas=4, null="switch")
    assert (result.motifs.filter(size=2)["null_sd"] == 0).all()
    assert (result.motifs.filter(size=3)["null_sd"] > 0).any()
    graphs = mm.randomize(coloured, replicas=4).graphs
    labels = dict(coloured.nodes.select("node", "label").rows())

    def degrees(edges):
        rows = edges.select("source", "target", "label").rows()
        return Counter((u, sign, labels[v]) for u, v, sign in rows), Counter(
            (v, sign, labels[u]) for u, v, sign in rows
        )

    last = graphs.filter(replica=3).drop("replica")
    assert degrees(last) == degrees(coloured.edges)
    again = mm.count(last, directed=True, size=3, edge_label="label", node_labels=labels).motifs
    columns = ["motif", "labels", "count"]
    assert_frame_equal(result.replicas.filter(replica=3, size=3)[columns], again[columns], check_row_order=False)


@pytest.mark.parametrize(
    "options",
    [{"sample": 0.2, "non_induced": True}, {"sampler": "edge", "samples": 500}, {"frequency": "edge-disjoint"}],
)
def test_a_run_that_grows_equals_a_fresh_one_on_other_workers(coloured, options, tmp_path):
    mm.run(coloured, size=3, replicas=2, workers=1, out=tmp_path, **options)
    grown = mm.run(coloured, size=3, replicas=4, workers=1, out=tmp_path, **options)
    fresh = mm.run(coloured, size=3, replicas=4, workers=2, **options)
    assert_frame_equal(grown.motifs, fresh.motifs, check_exact=True)
    assert_frame_equal(grown.replicas, fresh.replicas, check_exact=True)
    assert ("count_se" in fresh.motifs.columns) == ("frequency" not in options)


def test_the_whole_sample_is_the_exact_census(plain):
    found = mm.count(plain, size=4, sample=1).motifs
    assert_frame_equal(found.drop("count_se"), mm.count(plain, size=4).motifs)
    assert (found["count_se"] == 0).all()


def test_a_tiny_sample_is_flagged(plain):
    assert "too few" in mm.count(plain, size=3, sample=0.001).info["remarks"][0]


def test_a_time_limit_counts_exactly_what_fits(plain):
    result = mm.count(plain, size=3, time_limit=60)
    assert result.info["sampling"][0]["sampler"] == "exact"
    assert_frame_equal(result.motifs.drop("count_se"), mm.count(plain, size=3).motifs)


def test_a_time_limit_keeps_its_fraction_when_resumed(plain, slow_census, monkeypatch, tmp_path):
    options = {"size": 5, "time_limit": 20, "workers": 1}
    first = mm.count(plain, **options)
    fraction = first.info["sampling"][0]["fraction"]
    assert 0 < fraction < 1
    assert_frame_equal(first.motifs, mm.count(plain, size=5, sample=fraction).motifs)
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(Census, "plan", lambda *_: 1 / 0)
        mm.count(plain, out=tmp_path, **options)
    slow_census[0] /= 3
    assert mm.count(plain, **options).info["sampling"][0]["fraction"] > fraction
    assert_frame_equal(mm.count(plain, out=tmp_path, **options).motifs, first.motifs)
    monkeypatch.setattr(censuses, "choose_counters", None)
    assert_frame_equal(mm.count(plain, out=tmp_path, **options).motifs, first.motifs)


def test_a_hopeless_time_limit_is_refused(plain, slow_census):
    with pytest.raises(InputError, match="fewer --replicas"):
        mm.run(plain, size=5, time_limit=1, replicas=1000)


@pytest.mark.parametrize("options", [{"sample": 0.5}, {"non_induced": True}, {"min_disjoint": 2}])
def test_a_size_larger_than_any_component_has_no_rows(edges, options):
    found = mm.run(edges.head(1), directed=True, edge_label="sign", size=4, replicas=2, **options)
    assert found.motifs.is_empty() and "labels" in found.motifs.columns


def test_min_disjoint_rejects_a_motif_that_sits_on_one_edge(tmp_path):
    rng = random.Random(0)
    arcs = [(0, 1), *((u, v) for u in (0, 1) for v in range(2, 14))]
    arcs += [(rng.randrange(20, 200), rng.randrange(200, 400)) for _ in range(300)]
    edges = pl.DataFrame(arcs, ["source", "target"], orient="row")
    loop = pl.col("motif") == "38"
    assert mm.run(edges, directed=True, size=3, replicas=99).motifs.filter(loop)["is_motif"].item()
    for replicas in (50, 99):
        found = mm.run(edges, directed=True, size=3, replicas=replicas, min_disjoint=4, out=tmp_path).motifs
    assert found.filter(loop).select("count", "disjoint", "is_unique", "is_motif").row(0) == (12, 1, False, False)
    assert mm.count(edges, directed=True, size=3, min_disjoint=4).motifs.filter(motif="6")["is_unique"].item()


def test_disjoint_counts_say_that_they_are_bounds(edges, tmp_path, capsys):
    edges.write_csv(tmp_path / "edges.csv")
    cli.invoke(["count", str(tmp_path / "edges.csv"), "--directed", "--size", "3", "--frequency", "node-disjoint"])
    said = capsys.readouterr()
    assert "at least" in said.out and "greedy lower bounds" in said.err


@pytest.mark.parametrize("options", [{"sample": 0.1}, {"frequency": "node-disjoint"}, {"min_disjoint": 2}])
def test_estimate_takes_the_same_options(coloured, plain, options):
    row = mm.estimate(coloured, size=4, **options).estimate.row(0, named=True)
    assert row["subgraphs"] == pytest.approx(mm.count(plain, size=4).motifs["count"].sum(), rel=0.2)
    assert 0 < row["count_seconds"] < row["run_seconds"]
    assert row.get("run_fraction") == options.get("sample")


@pytest.mark.parametrize(
    "options,reason",
    [
        ({"sample": 0}, "must be from"),
        ({"sample": float("nan")}, "must be from"),
        ({"sample": 0.1, "time_limit": 5}, "Give one"),
        ({"samples": 1000}, "--sampler edge"),
        ({"sample": 0.1, "frequency": "edge-disjoint"}, "overlap"),
        ({"sampler": "edge", "min_disjoint": 4}, "overlap"),
        ({"non_induced": True, "frequency": "node-disjoint"}, "without being listed"),
        ({"sample": 0.1, "device": "cuda"}, "--device cuda does not go with --sample"),
        ({"device": "cuda"}, "labels"),
        ({"method": "formulas"}, "labels"),
    ],
)
def test_what_cannot_work_is_refused(coloured, options, reason):
    with pytest.raises(InputError, match=reason):
        mm.count(coloured, size=3, **options)
