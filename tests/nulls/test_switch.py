import itertools
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from motifmill.nulls import detours, pairset
from motifmill.nulls.switch import Switch, SwitchFree
from strategies import as_arcs, as_network, graphs


def draws(model, network, count):
    return [as_arcs(replica.network) for replica in model.replicas(network, model.calibrate(network), range(count))]


def degrees(arcs, mutual=True):
    return Counter((node, side, mutual and (v, u) in arcs) for u, v in arcs for side, node in enumerate((u, v)))


@given(graphs(most=16), st.sampled_from([Switch, SwitchFree]), st.booleans())
def test_replicas_keep_the_degrees(graph, model, directed):
    network = as_network(*graph, directed)
    for arcs in draws(model(0, 5), network, 2):
        assert degrees(arcs, model is Switch) == degrees(as_arcs(network), model is Switch)
        assert all(u != v for u, v in arcs)


@pytest.mark.parametrize("model", [Switch, SwitchFree])
def test_the_table_and_the_matrix_give_the_same_replicas(model, monkeypatch):
    rng = random.Random(0)
    network = as_network(40, {arc for arc in itertools.permutations(range(40), 2) if rng.random() < 0.2})
    expected = draws(model(1, 20), network, 3)
    monkeypatch.setattr(pairset, "MOST_MATRIX_NODES", 0)
    assert draws(model(1, 20), network, 3) == expected
    assert len({frozenset(arcs) for arcs in expected}) == 3


def realisations(n, arcs, directed, mutual):
    states = [[(), ((u, v), (v, u)), ((u, v),), ((v, u),)] for u, v in itertools.combinations(range(n), 2)]
    wanted, found = degrees(arcs, mutual), []

    def grow(i, chosen):
        if i == len(states):
            found.extend([frozenset(chosen)] * (len(chosen) == len(arcs)))
            return
        for state in states[i][: 4 if directed else 2]:
            if degrees(chosen | set(state), mutual) <= wanted:
                grow(i + 1, chosen | set(state))

    grow(0, set())
    return found


CASES = {
    "3-cycle": (Switch, True, "01 12 20"),
    "rejected moves": (Switch, True, "01 02 12 34"),
    "mutual pairs": (Switch, True, "01 10 23 32"),
    "tournament": (Switch, True, "01 12 23 34 40 02 13 24 30 41"),
    "path": (Switch, False, "01 12 23 34"),
    "free": (SwitchFree, True, "01 10 12 23 30"),
    "free 3-cycle": (SwitchFree, True, "01 12 20"),
}
BLOCKED = {
    "4-cycle beside mutual pairs": (Switch, True, "01 10 23 32 02 21 13 30"),
    "crowded": (Switch, True, "01 10 12 21 34 43 02 24 40 13 30"),
}


@pytest.mark.parametrize(
    "name,with_detours", [*((name, False) for name in CASES), *((name, True) for name in CASES | BLOCKED)]
)
def test_every_realisation_is_equally_likely(name, with_detours, monkeypatch):
    model, directed, text = (CASES | BLOCKED)[name]
    if not with_detours:
        monkeypatch.setattr(detours, "MOST_EDGES", 0)
    arcs = {(int(u), int(v)) for u, v in text.split()}
    n = max(map(max, arcs)) + 1
    network = as_network(n, arcs, directed)
    space = realisations(n, as_arcs(network), directed, model is Switch)
    seen = Counter(map(frozenset, draws(model(0), network, 1000)))
    assert set(seen) == set(space) and len(space) > 1
    assert chisquare(list(seen.values())).pvalue > 1e-3


def test_a_replica_depends_on_its_number_alone():
    rng = random.Random(0)
    network = as_network(30, {arc for arc in itertools.permutations(range(30), 2) if rng.random() < 0.1})
    model = Switch(7)
    (alone,) = model.replicas(network, model.calibrate(network), [4])
    assert as_arcs(alone.network) == draws(model, network, 5)[4] != draws(Switch(8), network, 5)[4]


def test_a_few_stuck_edges_lengthen_the_chain():
    """Mutual pairs inside a dense block can rarely switch, while most edges move at once."""
    rng = random.Random(0)
    sparse = {(u, v) for u, v in itertools.combinations(range(40, 400), 2) if rng.random() < 0.02}
    block = {(u, v) for u in range(40) for v in range(400) if u < v and rng.random() < 0.7}
    mutual = {(v, u) for u, v in rng.sample(sorted(arc for arc in block if arc[1] < 40), 12)}
    free, stuck = (Switch(0).calibrate(as_network(400, arcs)) for arcs in (sparse, sparse | block | mutual))
    assert free["pilot"]["moved_after"] <= 4 and stuck["pilot"]["moved_after"] > 8
    assert stuck["swaps_per_edge"] >= 3 * stuck["pilot"]["moved_after"]
    assert not free["crowded_pools"]
