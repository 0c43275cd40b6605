"""labels, erdos-renyi, distance, contacts and given, against the lists of all that they may draw."""

import itertools
from collections import Counter

import numpy as np
import polars as pl
import pytest

import motifmill as mm
from motifmill.errors import InputError
from motifmill.example import planted_network
from motifmill.graph import csr
from motifmill.nulls import detours
from motifmill.nulls.contacts import Contacts
from motifmill.nulls.distance import Distance
from motifmill.nulls.erdos_renyi import ErdosRenyi
from motifmill.nulls.labels import Labels
from nulls.spaces import assert_uniform, build, draws, parse, realisations

GRAPHS = [("01 12 20 34 45 53", True), ("01 10 23 32 04 45 52", True), ("01 12 23 34 45 50", False)]


@pytest.mark.parametrize("with_detours", [True, False])
@pytest.mark.parametrize(("text", "directed"), GRAPHS)
def test_contacts_are_uniform(text, directed, with_detours, monkeypatch):
    monkeypatch.setattr(detours, "MOST_EDGES", 64 * with_detours)
    (n, arcs), barred = parse(text, directed), {(0, 3), (3, 0)}
    allowed = np.array([pair for pair in itertools.combinations(range(n), 2) if pair not in barred])
    space = [each for each in realisations(text, directed) if not barred & each.keys()]
    model = Contacts(0, 20, contacts=csr.from_arcs(n, *allowed.T, False))
    drawn = draws(model, build(n, arcs, directed, coloured=False), 15 * len(space))
    reached = [each for each in space if with_detours or each in drawn]  # switches alone may not lead to them all
    assert len(reached) >= len(space) / 2
    assert_uniform(drawn, reached)


@pytest.mark.parametrize(("text", "directed"), GRAPHS)
def test_distances_are_uniform(text, directed):
    n, arcs = parse(text, directed)
    positions = np.array([[0.0, 0], [1, 0], [3, 0], [0, 1], [1, 1], [2, 2]])
    network, model = build(n, arcs, directed, coloured=False), Distance(0, 20, positions=positions, count=2)
    limits = model.calibrate(network)["bands"]

    def bands(arcs):
        return Counter(
            ((v, u) in arcs, np.searchsorted(limits, np.hypot(*positions[u] - positions[v]))) for u, v in arcs
        )

    space = [each for each in realisations(text, directed) if bands(each) == bands(arcs)]
    assert len(space) < len(realisations(text, directed))
    assert_uniform(draws(model, network, 30 * len(space)), space)


def test_erdos_renyi_is_uniform_and_keeps_sides():
    pairs = list(itertools.permutations(range(4), 2))
    space = [{(a, b): 1, (b, a): 2, (c, d): 1} for a, b in pairs for c, d in pairs if {a, b} != {c, d}]
    assert_uniform(draws(ErdosRenyi(0), build(4, space[0], True), 2400), space)
    across = list(itertools.product((0, 3), (1, 2, 4)))
    space = [dict.fromkeys(chosen, 1) for chosen in itertools.combinations(across, 2)]
    assert_uniform(draws(ErdosRenyi(0, sides=np.array([0, 1, 1, 0, 1])), build(5, space[0], True), 400), space)


def test_labels_are_permuted_uniformly_within_sides():
    wiring = [(0, 2), (2, 0), (1, 3)]
    network = build(4, dict(zip(wiring, (1, 2, 3))), True, [0, 1, 2, 3])
    model = Labels(0, sides=np.array([0, 0, 1, 1]))
    assert_uniform(draws(model, network, 200), [dict(zip(wiring, each)) for each in itertools.permutations((1, 2, 3))])
    orders = [dict(enumerate(each.network.node_colours.tolist())) for each in model.replicas(network, {}, range(200))]
    assert_uniform(orders, [dict(enumerate(a + b)) for a in ((0, 1), (1, 0)) for b in ((2, 3), (3, 2))])


def test_a_spatial_network_keeps_its_lengths_and_mixes(tmp_path):
    random = np.random.default_rng(0)
    points = random.random((600, 2))
    lengths = np.linalg.norm(points[:, None] - points, axis=2)
    edges = np.argwhere(np.triu(lengths < 0.1, 1) & (random.random(lengths.shape) < 0.3))
    pl.DataFrame(points).with_row_index().write_csv(tmp_path / "xy.csv", include_header=False)
    result = mm.randomize(edges, directed=False, null="distance", positions=tmp_path / "xy.csv", bands=4, replicas=1)
    drawn, ends = result.graphs.select("source", "target").to_numpy(), [0, *result.info["null"]["calibration"]["bands"]]
    assert np.histogram(lengths[*drawn.T], ends)[0].tolist() == np.histogram(lengths[*edges.T], ends)[0].tolist()
    assert len(set(map(frozenset, drawn.tolist())) & set(map(frozenset, edges.tolist()))) < 0.5 * len(edges)


def test_given_replicas_from_a_table_or_a_function():
    edges = planted_network(60).with_columns(label=pl.int_range(pl.len()) % 2)
    options = {"directed": True, "edge_label": "label"}
    graphs = mm.randomize(edges, **options, replicas=12).graphs
    expected = mm.run(edges, **options, size=3, replicas=12).motifs
    assert mm.run(edges, **options, size=3, null="given", graphs=graphs).motifs.equals(expected)
    parts = iter(graphs.partition_by("replica", include_key=False))
    drawn = mm.run(edges, **options, size=3, null="given", graphs=lambda graph, rng: next(parts), replicas=12)
    assert drawn.motifs.equals(expected)
    for bad, said in ((graphs.drop("label"), "column `label`"), (graphs.with_columns(source=pl.lit("?")), "lacks")):
        with pytest.raises(InputError, match=said):
            mm.run(edges, **options, size=3, null="given", graphs=bad)
