"""Two-mode networks: how they are told, and that every model keeps their sides."""

import pickle
import random

import numpy as np
import pytest

from motifmill.errors import InputError
from motifmill.nulls.configuration import Configuration
from motifmill.nulls.groups import Groups
from motifmill.nulls.sides import OddCycle, find_sides
from motifmill.nulls.switch import Switch, SwitchFree
from motifmill.nulls.triads import Triads
from nulls.spaces import draws, read
from strategies import as_network

RNG = random.Random(0)
WEB = {RNG.choice([(u, v), (v, u)]) for u in range(12) for v in range(12, 30) if RNG.random() < 0.35}
SIDES = (np.arange(30) >= 12).astype(np.uint8)
RING = {(u, (u + 1) % 30) for u in range(30)}


@pytest.mark.parametrize(
    "arcs,directed,origin,asked,reason",
    [
        (WEB, False, "declared", None, "input says so"),
        (WEB, False, "columns", None, "share no id"),
        (WEB, False, None, None, "no cycle of odd length"),
        (WEB, False, "declared", False, None),
        (WEB | {(0, 1)}, False, "declared", None, None),
        (WEB, True, "declared", None, "input says so"),
        (WEB, True, "columns", None, None),
        (WEB, True, None, None, None),
        (WEB, True, None, True, "--bipartite"),
        (RING, False, None, None, None),
        (RING, False, "declared", True, "--bipartite"),
        ({(v % 2, v) for v in range(2, 30)} | {(0, 1)}, False, None, None, None),
    ],
)
def test_when_a_network_is_two_mode(arcs, directed, origin, asked, reason):
    found = find_sides(as_network(30, arcs, directed), SIDES if origin else None, origin, asked)
    if reason is None:
        assert found == (None, None)
    else:
        assert reason in found.reason and all(found.sides[u] != found.sides[v] for u, v in arcs)


def test_an_odd_cycle_is_refused_by_one_of_its_edges():
    with pytest.raises(InputError, match="odd length") as refusal:
        find_sides(as_network(5, {(0, 1), (1, 2), (2, 3), (3, 4), (4, 2)}, False), None, None, True)
    travelled = pickle.loads(pickle.dumps(refusal.value))
    assert isinstance(travelled, OddCycle) and set(travelled.nodes) == {3, 4}


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("model", [Switch, SwitchFree, Configuration, Triads, Groups])
def test_every_model_keeps_the_sides(model, directed):
    network, more = as_network(30, WEB, directed), {"groups": np.arange(30) % 2} if model is Groups else {}
    for arcs in draws(model(0, sides=SIDES, **more), network, 3):
        assert all(SIDES[u] != SIDES[v] for u, v in arcs) and arcs != read(network)
