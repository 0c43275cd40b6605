import itertools
import math
import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coloured_graphs import by_kind, classes, coloured_graphs, with_colours
from motifmill.census.coloured_esu.exact import Coloured
from motifmill.census.esu import Esu
from motifmill.census.non_induced import NonInduced
from motifmill.graph.csr import whole
from motifmill.patterns.colourings import Palette, class_keys, described, patterns_of
from motifmill.patterns.spanning import spanning_copies
from strategies import cuts


def counted(counter, network, parts=None):
    prepared = counter.bind(network, -1)
    return classes(counter, [counter.count(prepared, part) for part in parts or [whole(network.csr)]])


@given(coloured_graphs(), st.integers(2, 5), st.data())
def test_any_cut_gives_the_naive_census(graph, size, data):
    counter, expected = Coloured(size, graph.directed, palette=graph.palette), graph.census(size)
    assert by_kind(counted(counter, graph.network(), data.draw(cuts(graph.n))), expected) == expected


@given(coloured_graphs(most=5), st.integers(2, 4))
def test_non_induced_counts_are_the_naive_matches(graph, size):
    size = min(size, 3) if len(graph.arcs) > 12 and graph.directed else size
    counter = Coloured(size, graph.directed, palette=graph.palette, non_induced=True)
    expected = graph.matches(size)
    assert by_kind(counted(counter, graph.network()), expected) == expected
    if not graph.palette.coloured:
        plain = NonInduced(size, graph.directed, Esu(size, graph.directed))
        assert by_kind(counted(plain, graph.network()), expected) == expected


def test_non_induced_counts_stay_exact_past_64_bits():
    clique = sum(1 << 4 * i + j for i, j in itertools.permutations(range(4), 2))
    census = pl.DataFrame({"replica": [0, 1], "key": str(clique), "count": pl.Series([10**30 + 1, 1], dtype=pl.Int128)})
    found = spanning_copies(census, 4, False, Palette())
    for replica, cliques in census.select("replica", "count").rows():
        assert sorted(found.filter(replica=replica)["count"]) == [cliques * ways for ways in (1, 3, 4, 6, 12, 12)]


def test_a_hub_with_hundreds_of_labels_outgrows_the_first_tables():
    rng = random.Random(0)
    arcs = {(0, v) for v in range(1, 400)} | {tuple(rng.sample(range(1, 400), 2)) for _ in range(100)}
    graph = with_colours(400, arcs, True, 300, 5)
    found = counted(Coloured(3, True, palette=graph.palette), graph.network())
    plain = counted(Esu(3, True), graph.network())
    assert found.height > 50_000
    assert dict(found.group_by("motif").agg(pl.sum("count")).rows()) == dict(plain.select("motif", "count").rows())


@pytest.mark.parametrize("shape", ["fan-in", "clique", "cycle", "biclique"])
@pytest.mark.parametrize("colours", [2, 50])
def test_symmetric_motifs_of_twelve_nodes_get_one_class(shape, colours):
    rng, (u, v) = np.random.default_rng(0), np.indices((12, 12))
    arcs = {"fan-in": v == 0, "clique": u >= 0, "cycle": (u + 1) % 12 == v, "biclique": (u < 6) & (v >= 6)}[shape]
    pattern = (rng.integers(1, colours + 1, (12, 12)) * (arcs & (u != v))).astype(np.uint32)
    orders = [rng.permutation(12) for _ in range(10)]
    palette = Palette.of(None, [str(i) for i in range(colours)])
    (key,) = set(class_keys(np.array([pattern[order][:, order] for order in orders]), palette))
    assert math.prod(patterns_of([key], 12, palette).shape) == 144
    assert sorted(patterns_of([key], 12, palette).ravel()) == sorted(pattern.ravel())


def test_labels_that_could_run_together_are_quoted():
    palette = Palette.of(["", "a 1:b", "é"], ['"'])
    keys = class_keys(np.array([[[1, 1], [0, 0]], [[2, 1], [0, 2]]], np.uint32), palette)
    found = described(pl.Series(map(str, keys)), 2, True, palette)
    assert found["labels"].to_list() == ['0:"a 1:b" 1:"" 0->1:"\\""', '0:é 1:é 0->1:"\\""']
