import math
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from motifmill.census.formulas import inversion
from motifmill.census.formulas.inversion import derive, plain
from motifmill.graph.csr import MAX_NODES
from motifmill.kernels.jit import kernel
from motifmill.kernels.sums import add_product, add_quadruples, add_triples, empty_sums


@kernel
def add_all(sums, n, a, b):
    add_triples(sums, 0, n)
    add_quadruples(sums, 1, n)
    add_product(sums, 2, a, b)


@given(st.integers(0, MAX_NODES), st.integers(0, 2**63 - 1), st.integers(0, 2**63 - 1))
@example(MAX_NODES, 2**63 - 1, 2**63 - 1)
@example(1, 2**63 - 1, 1)
def test_sums_carry_into_the_high_word(n, a, b):
    sums = empty_sums(3)
    for _ in range(3):
        add_all(sums, n, a, b)
    values = [low + (high << 64) for low, high in zip(*sums.view(np.uint64).tolist())]
    assert values == [3 * math.comb(n, 3), 3 * math.comb(n, 4), 3 * a * b]


@pytest.mark.parametrize("most_dense", [0, 1000], ids=["kernel", "numpy"])
@given(st.integers(0, 2**128 - 1), st.integers(0, 2**128 - 1))
@example(0, 2**128 - 1)
def test_the_inversion_is_exact_for_any_sums(most_dense, wedges, triangles):
    wedge, triangle = plain(3, "01 02"), plain(3, "01 02 12")
    sums = np.array([[wedges % 2**64, triangles % 2**64], [wedges >> 64, triangles >> 64]], np.uint64)
    with patch.object(inversion, "_MOST_DENSE", most_dense):
        tally = derive(3, [[(1, wedge)], [(1, triangle)]]).tally(sums.view(np.int64))
    assert (tally.get(78, 0), tally.get(238, 0)) == (wedges - 3 * triangles, triangles)
