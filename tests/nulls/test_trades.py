"""Networks in which edges of other kinds block nearly every switch."""

import itertools
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motifmill.nulls import detours, switch
from motifmill.nulls.configuration import Configuration
from motifmill.nulls.groups import Groups
from motifmill.nulls.probe import probe
from motifmill.nulls.switch import Switch, SwitchFree
from motifmill.nulls.triads import Triads
from nulls.spaces import assert_uniform, build, draws, kept, parse, read, realisations
from strategies import graphs


def trading(model, network, count):
    """Draws with trades in every pool."""
    calibration = {"swaps_per_edge": 20, "crowded_pools": list(range(len(model.layout(network).pools.symmetric)))}
    return [read(replica.network) for replica in model.replicas(network, calibration, range(count))]


# The model, the direction, the arcs, and each node's colour, group or side.
CASES = {
    "complete, signed": (Switch, False, "01 02 12 34 35 45 032 042 052 132 142 152 232 242 252", {}),
    "signed, with gaps": (Switch, False, "01 12 23 34 40 022 132 242 032", {}),
    "three labels": (Switch, False, "01 23 022 132 033 123", {}),
    "a hub linked to all": (Switch, False, "01 02 032 042 35 162 46 252 05 062", {}),
    "nearly complete": (Switch, False, "02 03 04 05 12 13 14 15 24 25 34 35", {}),
    "tournament": (Switch, True, "01 12 23 34 40 02 13 24 30 41", {}),
    "complete, with mutual pairs": (Switch, True, "01 10 12 21 23 32 34 43 40 04 02 24 41 13 30", {}),
    "mutual pairs and gaps": (Switch, True, "01 10 12 21 34 43 02 24 40 13 30", {}),
    "free, signed": (SwitchFree, True, "01 12 23 30 022 032 102 132 202 212 312 322", {}),
    "free, two triangles": (SwitchFree, True, "01 12 20 102 212 022", {}),
    "free, one triangle": (SwitchFree, True, "01 12 20", {}),
    "colours": (Switch, False, "01 23 022 032 122 132 04 14 242 342 052 152 25 35 45", {"labels": "000011"}),
    "groups": (Groups, False, "01 02 12 34 35 45 032 042 052 132 142 152 232 242 252", {"groups": "001011"}),
    "directed groups": (Groups, True, "01 12 23 34 40 02 13 24 30 41", {"groups": "00101"}),
    "sides": (Switch, False, "03 14 25 042 052 132 152 232 242", {"sides": "000111"}),
}


@pytest.mark.parametrize("name", CASES)
def test_every_realisation_is_equally_likely(name, monkeypatch):
    monkeypatch.setattr(detours, "MOST_EDGES", 0)
    model, directed, text, nodes = CASES[name]
    n, arcs = parse(text, directed)
    given = {key: np.array(list(map(int, value)), np.uint8) for key, value in nodes.items()}
    network = build(n, arcs, directed, given.pop("labels", None), coloured=max(arcs.values()) > 1)
    labels = nodes.get("labels") or nodes.get("sides")
    space = realisations(text, directed, labels=labels, groups=nodes.get("groups"), mutual=model is not SwitchFree)
    assert_uniform(trading(model(0, **given), network, 200 + 15 * len(space)), space)


@given(graphs(most=12), st.booleans(), st.sampled_from([Switch, SwitchFree, Groups]), st.integers(1, 3), st.booleans())
def test_trades_keep_what_the_model_keeps(graph, directed, model, colours, full):
    n, rng = graph[0], random.Random(len(graph[1]))
    arcs = set(itertools.permutations(range(n), 2)) - set(graph[1]) if full else graph[1]
    labels, groups = ([rng.randrange(most) for _ in range(n)] for most in (rng.randint(1, 2), 2))
    network = build(n, {arc: rng.randint(1, colours) for arc in sorted(arcs)}, directed, labels, colours > 1)
    what = labels, groups if model is Groups else None, model is not SwitchFree
    for drawn in trading(Groups(0, groups=np.array(groups)) if model is Groups else model(0), network, 2):
        assert kept(drawn, *what) == kept(read(network), *what)


def factions(n, density=1.0, first=(1, 2)):
    """Colour 1 within each half, and 2 between them."""
    rng, pairs = random.Random(0), itertools.combinations(range(n), 2)
    return {(u, v): first[2 * u // n != 2 * v // n] for u, v in pairs if rng.random() < density}


def triangles(n, arcs, colour):
    matrix = np.zeros((n, n))
    matrix[tuple(zip(*(arc for arc in arcs if arcs[arc] == colour)))] = 1
    return np.trace(np.linalg.matrix_power(np.maximum(matrix, matrix.T), 3)) / 6


def by_plain_exchanges(n, arcs, count):
    """A chain that shares nothing with ours: a matrix of colours, and four random nodes at a time."""
    rng, matrix = random.Random(0), [[arcs.get((min(u, v), max(u, v)), 0) for v in range(n)] for u in range(n)]
    for sample in range(-10, count):
        for _ in range(2 * n * n):
            a, b, c, d = (int(n * rng.random()) for _ in range(4))
            if matrix[a][b] == matrix[c][d] and matrix[a][d] == matrix[c][b] and len({a, b, c, d}) == 4:
                one, other = matrix[a][b], matrix[a][d]
                matrix[a][b] = matrix[b][a] = matrix[c][d] = matrix[d][c] = other
                matrix[a][d] = matrix[d][a] = matrix[c][b] = matrix[b][c] = one
        if sample >= 0:
            yield {(u, v): matrix[u][v] for u, v in itertools.combinations(range(n), 2)}


@pytest.mark.parametrize("swaps", [None, 10])
@pytest.mark.parametrize("n,density", [(30, 1.0), (40, 0.99)])
def test_two_factions_agree_with_an_independent_chain(n, density, swaps):
    arcs = factions(n, density)
    ours = [triangles(n, each, 1) for each in draws(Switch(0, swaps), build(n, arcs, False), 200)]
    theirs = [triangles(n, each, 1) for each in by_plain_exchanges(n, arcs, 200)]
    assert np.mean(ours) == pytest.approx(np.mean(theirs), abs=0.35 * np.std(theirs))
    assert np.std(ours) == pytest.approx(np.std(theirs), rel=0.25)


def sparse(n, colours, first=0):
    rng = random.Random(1)
    return {tuple(sorted(rng.sample(range(first, n), 2))): rng.choice(colours) for _ in range(4 * n)}


@pytest.mark.parametrize(
    "part,rest",
    [
        ({(0, v): 1 + v % 2 for v in range(1, 200)}, sparse(200, (1, 2), first=1)),
        (factions(16, first=(3, 4)), sparse(200, (1, 2))),
        (dict.fromkeys([(u, u + 1) for u in range(0, 12, 2)], 2), factions(200, first=(1, 1))),
    ],
    ids=["a hub linked to all", "a core with its own labels", "a few odd edges in a complete network"],
)
def test_a_crowded_part_moves(part, rest):
    drawn = draws(Switch(0), build(200, rest | part, False), 10)
    assert np.mean([each.get(arc) != part[arc] for each in drawn for arc in part]) > 0.2


def test_rare_gaps_find_each_other():
    gaps = {(u, u + 1) for u in range(0, 12, 2)}
    arcs = {arc: 1 for arc in itertools.combinations(range(150), 2) if arc not in gaps}
    drawn = draws(Switch(0, 10), build(150, arcs, False, coloured=False), 20)
    assert np.mean([gap not in each for each in drawn for gap in gaps]) == pytest.approx(1 / 11, abs=0.08)


def remarks(network):
    calibration = Switch(0).calibrate(network)
    (replica,) = Switch(0).replicas(network, calibration, [0])
    return Switch(0).remarks(calibration, replica.events, 1)


def test_the_pilot_tells_a_blocked_pool_from_one_that_the_degrees_fix(monkeypatch):
    parts = factions(16, first=(3, 4)), {(0, v): 3 for v in range(1, 60)}
    core, star = (build(200, sparse(200, (1, 2)) | part, False) for part in parts)
    assert remarks(core) == remarks(star) == []
    monkeypatch.setattr(switch, "probe", lambda layout: probe(layout)._replace(crowded=layout.pools.crowded))
    assert "could not move 120 edges" in remarks(core)[0] and remarks(star) == []


def test_the_pilot_notices_one_slow_pool_among_many_edges(monkeypatch):
    network = build(5000, sparse(5000, (1, 2), first=20) | factions(20, 0.97, (3, 4)), False)
    assert Switch(0).calibrate(network)["swaps_per_edge"] < 50
    monkeypatch.setattr(switch, "probe", lambda layout: probe(layout)._replace(crowded=layout.pools.crowded))
    assert Switch(0).calibrate(network)["swaps_per_edge"] > 100


def test_the_other_models_take_a_dense_digraph():
    rng = random.Random(0)
    arcs = {arc: 1 for arc in itertools.permutations(range(14), 2) if rng.random() < 0.8}
    network = build(14, arcs, True, coloured=False)
    for model in (Triads(0, 8), Configuration(0)):
        (drawn,) = draws(model, network, 1)
        mutual = isinstance(model, Triads)
        assert drawn != read(network) and kept(drawn, mutual=mutual) <= kept(read(network), mutual=mutual)
