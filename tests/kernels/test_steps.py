import bisect

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from motifmill.kernels.bits import append, empty_rows, shared
from motifmill.kernels.jit import kernel
from motifmill.kernels.search import find, first_above
from motifmill.kernels.sums import CARRIED, add_under
from motifmill.kernels.table import contents, doubled, new_table

places = st.sets(st.integers(0, 255))


@kernel
def search(values, low, high, value):
    return first_above(values, low, high, value), find(values, low, high, value)


@given(st.sets(st.integers(0, 30)).map(sorted), st.data())
def test_searches_keep_to_their_stretch(values, data):
    low, high = sorted(data.draw(st.integers(0, len(values))) for _ in range(2))
    for value in range(32):
        place = values.index(value) if value in values[low:high] else -1
        assert search(np.array(values, np.uint32), low, high, value) == (bisect.bisect(values, value, low, high), place)


@kernel
def intersect(rows, ours, mask):
    rows.start[0] = rows.stop[0] = 0
    for place in ours:
        append(rows, 0, place)
    return shared(rows, 0, mask), rows.stop[0]


@given(places, places)
def test_a_sparse_row_is_a_set_and_keeps_no_empty_word(ours, theirs):
    mask = np.packbits(np.isin(np.arange(256), list(theirs)), bitorder="little").view(np.uint64)
    found = intersect(empty_rows(1, 4), np.array(sorted(ours), np.int64), mask)
    assert found == (len(ours & theirs), len({place // 64 for place in ours}))


@kernel
def add(table, key, a, b):
    add_under(table, key, a, b)


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(0, 2**63 - 1), st.integers(0, 2**60)), max_size=30))
def test_sums_under_keys_are_exact(additions):
    table = new_table(4)
    for each in additions:
        add(table, *each)
    found = dict(zip(*(column.tolist() for column in contents(doubled(table)))))
    for key in range(1, 6):
        expected = sum(a * b for own, a, b in additions if own == key)
        assert found.get(key, 0) + (found.get(key | CARRIED, 0) << 64) == expected
