import inspect
import json
import random
import subprocess
import sys

import networkx as nx
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motifmill as mm
import naive
from motifmill.example import planted_network
from runtime.rig import in_thirds
from strategies import graphs


def census(frame):
    return {int(motif): count for motif, count in frame.select("motif", "count").rows() if count}


@settings(max_examples=20)
@given(graphs().filter(lambda graph: graph[1]), st.booleans(), st.sampled_from(["auto", "esu"]))
def test_count_matches_brute_force_at_each_size(graph, directed, method):
    found = mm.count(sorted(graph[1]), directed=directed, size=[5, 2, 3, 4], method=method, workers=2).motifs
    assert found.columns == ["size", "motif", "name", "edges", "count", "concentration"]
    for size in range(2, 6):
        assert census(found.filter(size=size)) == naive.census(graph[1], size, directed)


def test_the_planted_motifs_are_found(tmp_path):
    result = mm.run(planted_network(), directed=True, size=[3, 4], out=tmp_path)
    motifs = result.motifs.filter("is_motif")
    assert motifs.filter(size=3)["name"].to_list() == ["feed-forward loop"] and "bi-fan" in motifs["name"]
    assert mm.open(tmp_path).motifs.equals(result.motifs)
    null = json.loads((tmp_path / "run.json").read_text())["null"]
    assert null["swaps_per_edge"] >= 10 and 0.5 < null["acceptance_rate"] < 1


def test_run_counts_the_graphs_that_randomize_draws():
    graph = mm.load(planted_network(60), directed=True)
    replicas = mm.run(graph, size=3, replicas=3, seed=4).replicas
    drawn = mm.randomize(graph, replicas=5, seed=4).graphs
    for i in range(3):
        assert census(replicas.filter(replica=i)) == naive.census(drawn.filter(replica=i).drop("replica").rows(), 3)


def test_order_workers_and_tasks_change_nothing(monkeypatch):
    edges, job = planted_network(100), {"directed": True, "size": [4, 5], "replicas": 12}
    expected = mm.run(edges, workers=1, **job)
    in_thirds(monkeypatch.setattr)
    found = mm.run(edges.reverse(), workers=2, **job)
    assert found.motifs.equals(expected.motifs) and found.replicas.equals(expected.replicas)
    assert not mm.run(edges, seed=1, **job).replicas.equals(expected.replicas)


def test_a_network_too_small_for_the_size_has_no_classes(tmp_path):
    assert mm.run([(1, 2)], directed=True, size=4, replicas=3, out=tmp_path).motifs.is_empty()
    assert pl.read_parquet(tmp_path / "motifs.parquet")["motif"].dtype == pl.String


def test_counts_past_64_bits_stay_exact_on_disk(tmp_path):
    star = pl.DataFrame({"source": 0, "target": range(1, 200_001)})
    mm.count(star, directed=False, size=5, out=tmp_path)
    assert pl.read_parquet(tmp_path / "motifs.parquet")["count"].to_list() == [66_664_666_684_999_950_000]


@pytest.mark.parametrize(
    "options,cause",
    [
        ({}, "--size is required"),
        ({"size": 13}, "from 2 to 12"),
        ({"size": 3.5}, "--size cannot be"),
        ({"size": 3, "replica": 5}, "Did you mean 'replicas'"),
        ({"size": 3, "null": "shuffle"}, "Choose from 'switch'"),
        ({"size": 3, "max_q": float("nan")}, "--max-q must be"),
        ({"size": 7, "method": "formulas"}, "Formulas exist"),
        ({"size": 3, "workers": 1, "scheduler": "x"}, "only one of"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(mm.InputError, match=cause):
        mm.run([(1, 2)], directed=True, **options)


def test_functions_show_their_options():
    assert inspect.signature(mm.run).parameters["replicas"].default == 1000
    assert "swaps_per_edge:" in mm.run.__doc__


def test_a_plain_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import motifmill as mm\nprint(mm.count([(1, 2), (2, 3)], directed=True, size=3).motifs[0, 'name'])"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, "chain\n") and "Traceback" not in done.stderr


def web(seed=0):
    rng = random.Random(seed)
    return sorted({(f"plant {int(12 * rng.random() ** 2)}", f"bee {int(40 * rng.random() ** 2)}") for _ in range(200)})


def shuffled_web():
    return [edge[:: 1 if i % 2 else -1] for i, edge in enumerate(web())]


def marked_web():
    graph = nx.Graph(shuffled_web()[::8])
    nx.set_node_attributes(graph, {node: int(node.startswith("bee")) for node in graph}, "bipartite")
    return graph


@pytest.mark.parametrize(
    ("network", "reason"), [(web(), "share no id"), (shuffled_web(), "odd length"), (marked_web(), "input says so")]
)
def test_replicas_keep_the_sides_of_a_two_mode_network(network, reason, tmp_path):
    graph = mm.load(network, directed=False, out=tmp_path)
    for each in (graph, tmp_path):
        drawn = mm.randomize(each, replicas=20)
        assert reason in drawn.info["null"]["sides"]["reason"]
        assert len({(u.split()[0], v.split()[0]) for _, u, v in drawn.graphs.rows()}) == 1
    mixed = mm.randomize(graph, replicas=20, bipartite=False)
    assert "sides" not in mixed.info["null"] and any(u[0] == v[0] for _, u, v in mixed.graphs.rows())


def test_sides_that_are_asked_for_must_exist():
    with pytest.raises(mm.InputError, match=r"odd length.*between '[abc]' and '[abc]'"):
        mm.run([("a", "b"), ("b", "c"), ("c", "a"), ("c", "d")], directed=False, size=3, bipartite=True)


def test_a_two_mode_network_has_no_false_motifs():
    assert not mm.run(web(), directed=False, size=[3, 4], replicas=100).motifs["is_motif"].any()
