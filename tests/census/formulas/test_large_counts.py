"""Graphs too large for the naive census, but so regular that their censuses follow from a few small ones."""

import itertools
import random

import numpy as np
import pytest

import naive
from blown_up import blow_up, blown_up_census
from motifmill.census.formulas import FORMULAS
from motifmill.graph import csr

each_formula = pytest.mark.parametrize("size,directed", FORMULAS)


@each_formula
@pytest.mark.parametrize("seed", range(4))
def test_neighbourhoods_of_several_words(size, directed, seed):
    rng = random.Random(seed)
    sizes = [rng.choice([1, 3, 30, 70]) for _ in range(5)] + [66]
    arcs = [(5, 5), *(arc for arc in itertools.product(range(6), repeat=2) if rng.random() < 0.35)]
    order = np.random.default_rng(seed).permutation(sum(sizes))
    counter = FORMULAS[size, directed](size, directed)
    prepared = counter.prepare(blow_up(sizes, arcs, directed, order))
    parts = [csr.Part(0, 7, share, 5) for share in range(5)] + [csr.Part(7, len(order))]
    tallies = [counter.count(prepared, part) for part in parts]
    assert naive.by_id(tallies, size) == blown_up_census(sizes, arcs, size, directed)


@each_formula
@pytest.mark.parametrize("hub", [0, 100_000, 200_000])
def test_a_star_in_any_numbering(size, directed, hub):
    leaves = 200_000
    graph = csr.from_arcs(leaves + 1, np.full(leaves + 1, hub), np.arange(leaves + 1), directed)
    expected = blown_up_census([1, leaves], [(0, 1)], size, directed)
    assert FORMULAS[size, directed](size, directed).census(graph) == expected


@pytest.mark.parametrize(
    "size,directed,sizes,arcs",
    [
        (4, False, [1, 5_000_000], [(0, 1)]),
        (4, True, [1, 5_000_000, 7, 3], [(0, 1), (2, 0), (0, 3), (3, 0)]),
        (5, False, [2, 5_000_000], [(0, 1)]),
        (5, False, [2, 5_000_000], [(0, 0), (0, 1)]),
    ],
    ids=["star", "directed star", "biclique", "book"],
)
def test_counts_past_64_bits(size, directed, sizes, arcs):
    expected = blown_up_census(sizes, arcs, size, directed)
    assert max(expected.values()) > 2**64
    assert FORMULAS[size, directed](size, directed).census(blow_up(sizes, arcs, directed)) == expected
