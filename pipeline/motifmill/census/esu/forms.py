"""The patterns met so far, each in a normal form, and the moves that add a node to one.

A word says how a node attaches to a pattern: two bits for its link from each of the pattern's nodes.
A move (form, word) is worked out once, so labelling costs follow the classes and not the subgraphs, as
in FSM. Forms come from Weisfeiler–Leman refinement, which nearly always gives a class just one; when it
gives more, their motif ids merge them in the reduce.
"""

from typing import NamedTuple

import numpy as np

from motifmill.graph.csr import reverse
from motifmill.kernels.jit import Array, i64, lowest_bit, routine, step, u64
from motifmill.kernels.table import Table, bits_of, doubled, locate, new_table
from motifmill.patterns.codes import MAX_SIZE

EMPTY = 0  # the form with no nodes
_ROOM = 32  # moves that one step of a kernel may add
_MOST_MOVE_BITS = 23


class Forms(NamedTuple):
    rows: Array  # uint32 [form, node]: two bits for the link to each other node
    totals: Array  # uint64 [form, 2]: the count so far, low word first
    moves: Array  # int64 [move, 2]: the form reached, and four bits per old position for the new one
    form_of: Table  # a hash of the rows -> form
    move_of: Table  # (form, word) -> move
    scratch: Array  # int64 [4, node]


def new_forms() -> Forms:
    forms, moves = new_table(10), new_table(11)
    return Forms(
        np.zeros((len(forms.used), MAX_SIZE), np.uint32),
        np.zeros((len(forms.used), 2), np.uint64),
        np.zeros((len(moves.used), 2), np.int64),
        forms,
        moves,
        np.zeros((4, MAX_SIZE), np.int64),
    )


@step
def has_room(forms: Forms) -> bool:
    return _has_room(forms.form_of) and _has_room(forms.move_of)


@step
def _has_room(table: Table) -> bool:
    return 3 * (table.size[0] + _ROOM) < 2 * len(table.used)


def with_room(forms: Forms) -> Forms:
    if not _has_room.py_func(forms.form_of):  # type: ignore[attr-defined]
        forms = forms._replace(rows=_twice(forms.rows), totals=_twice(forms.totals), form_of=doubled(forms.form_of))
    if _has_room.py_func(forms.move_of):  # type: ignore[attr-defined]
        return forms
    if bits_of(forms.move_of) < _MOST_MOVE_BITS:
        return forms._replace(moves=_twice(forms.moves), move_of=doubled(forms.move_of))
    # Moves only spare work, and where there are this many, few are made twice.
    forms.move_of.cells[:] = forms.move_of.size[:] = 0
    return forms


def _twice(array: Array) -> Array:
    longer = np.zeros((2 * len(array), *array.shape[1:]), array.dtype)  # takes memory only as it is written
    longer[: len(array)] = array
    return longer


@step
def placed(word: int, places: int) -> int:
    """Rewrites a word from the order in which nodes were added to their positions in the form."""
    result = 0
    while word:
        at = lowest_bit(u64(word)) & ~1
        result |= (word >> at & 3) << 2 * (places >> 2 * at & 15)
        word &= ~(3 << at)
    return result


@routine
def extend(forms: Forms, form: int, places: int, size: int, word: int) -> tuple[int, int]:
    """Adds a node to a pattern of `size` nodes. `places` has four bits per node, in the order they were added."""
    move = move_of(forms, form, size, placed(word, places))
    moved = forms.moves[move, 1]
    after = (moved >> 4 * size & 15) << 4 * size
    for i in range(size):
        after |= (moved >> 4 * (places >> 4 * i & 15) & 15) << 4 * i
    return forms.moves[move, 0], after


@step
def move_of(forms: Forms, form: int, size: int, word: int) -> int:
    """For a word in the form's own order."""
    at = locate(forms.move_of, (form + 1) << 24 | word)
    if forms.move_of.cells[at] == 0:
        move = forms.move_of.size[0]
        forms.move_of.cells[at] = move
        forms.moves[move, 0], forms.moves[move, 1] = _work_out(forms, form, size, word)
    return i64(forms.move_of.cells[at])


@routine
def _work_out(forms: Forms, form: int, size: int, word: int) -> tuple[int, int]:
    rows, signature, normal = forms.scratch[0], forms.scratch[1], forms.scratch[3]
    rows[size] = 0
    for i in range(size):
        link = word >> 2 * i & 3
        rows[i] = i64(forms.rows[form, i]) | link << 2 * size
        rows[size] |= reverse(link) << 2 * i
    size += 1
    _tell_apart(rows, signature, forms.scratch[2], size)
    places = 0
    for i in range(size):
        rank = 0
        for j in range(size):
            rank += (signature[j] < signature[i]) | (signature[j] == signature[i]) & (j < i)
        places |= rank << 4 * i
    for i in range(MAX_SIZE):
        normal[i] = 0
    for i in range(size):
        normal[places >> 4 * i & 15] = placed(rows[i], places)
    return _intern(forms, normal, size), places


@step
def _tell_apart(rows: Array, signature: Array, spare: Array, size: int) -> None:
    """Refines signatures by those of the neighbours, and singles out one node of a tie whenever that stalls."""
    for i in range(size):
        signature[i] = 1
    before = 0
    for _ in range(3 * size):
        for i in range(size):
            spare[i], row = signature[i], rows[i]
            while row:
                at = lowest_bit(u64(row)) & ~1
                spare[i] += _mix(signature[at >> 1] + (row >> at & 3))
                row &= ~(3 << at)
        distinct, tied = 0, -1
        for i in range(size):
            signature[i], repeats = _mix(spare[i]), False
            for j in range(i):
                repeats |= signature[j] == signature[i]
            distinct += not repeats
            if repeats and (tied < 0 or signature[i] < signature[tied]):
                tied = i
        if tied < 0:
            return
        if distinct == before:
            signature[tied], distinct = _mix(signature[tied]), distinct + 1
        before = distinct


@step
def _mix(value: int) -> int:
    word = u64(value) * u64(0x9E3779B97F4A7C15)
    return i64((word ^ word >> u64(31)) * u64(0x94D049BB133111EB))


@step
def _intern(forms: Forms, rows: Array, size: int) -> int:
    key = size
    for i in range(size):
        key = _mix(key + rows[i])
    while True:
        at = locate(forms.form_of, key | 1)
        if forms.form_of.cells[at] == 0:
            form = forms.form_of.size[0]
            forms.form_of.cells[at] = form
            for i in range(size):
                forms.rows[form, i] = rows[i]
        form, same = i64(forms.form_of.cells[at]), True
        for i in range(MAX_SIZE):
            same &= forms.rows[form, i] == rows[i]
        if same:
            return form
        key += 2  # two forms share a hash
