"""Non-induced counts from induced ones.

A match is an occurrence with some arcs left out, so long as it stays connected. If D deletes one arc in every way,
D^j / j! deletes j arcs in every way, and the matches are exp(D) of the census.
"""

import math

import numpy as np
import polars as pl

from motifmill.errors import InputError
from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array, kernel
from motifmill.patterns.colourings import Palette, class_keys, patterns_of

MOST_CLASSES = 2_000_000
_CELLS_IN_HAND, _CLASSES_IN_HAND = 4_000_000, 10_000


def too_many_classes(size: int) -> InputError:
    return InputError(
        f"--non-induced gives more than {MOST_CLASSES:,} classes of size {size} here. "
        "Choose a smaller size or fewer labels, or leave --non-induced out."
    )


def spanning_copies(census: pl.DataFrame, size: int, directed: bool, palette: Palette) -> pl.DataFrame:
    """Takes and gives `key` (a class's, as text) and `count`. The other columns tell one census from another."""
    from scipy import sparse

    if census.is_empty():
        return census
    keys = [int(key) for key in census["key"].unique().to_list()]
    child, parent = _deletions(keys, size, directed, palette)
    delete = sparse.csr_array((np.ones(len(child), np.int64), (child, parent)), (len(keys), len(keys)))
    names = pl.Series("key", map(str, keys), dtype=pl.String)
    censuses = census.drop("key", "count").unique()
    census = census.join(names.to_frame().with_row_index("row"), on="key")
    census = census.join(censuses.with_row_index("column"), on=censuses.columns)
    # Counts go through in digits so small that no sum passes 63 bits.
    base = pl.Series([2**62 // (len(keys) * math.factorial(size) * size * size)], dtype=pl.Int128)
    width, found = max(1, _CELLS_IN_HAND // len(keys)), []
    for (block,), part in census.group_by(pl.col("column") // width):
        shape = len(keys), min(width, censuses.height - block * width)
        rest, place = part["count"].cast(pl.Int128), pl.ones(1, pl.Int128, eager=True)
        total = pl.zeros(math.prod(shape), pl.Int128, eager=True)
        while (rest > 0).any():
            term = np.zeros(shape, np.int64)
            term[part["row"].to_numpy(), part["column"].to_numpy() % width] = (rest % base).cast(pl.Int64).to_numpy()
            digit, deleted = term.copy(), 0
            while term.any():
                deleted += 1
                term = delete @ term // deleted
                digit += term
            total += pl.Series(digit.ravel()).cast(pl.Int128) * place
            rest, place = rest // base, place * base
        cells = (total > 0).arg_true()
        row, column = np.divmod(cells.to_numpy(), shape[1])
        found.append(censuses[column + block * width].with_columns(key=names.gather(row), count=total.gather(cells)))
    return pl.concat(found)


def _deletions(keys: list[int], size: int, directed: bool, palette: Palette) -> tuple[Array, Array]:
    """Appends to `keys` all classes that they hold, and gives each single deletion's result and origin."""
    number = {key: i for i, key in enumerate(keys)}
    children, parents, done = [], [], 0
    while done < len(keys):
        check_interrupt()
        some = keys[done : done + _CLASSES_IN_HAND]
        patterns, origin = _without_one(patterns_of(some, size, palette), directed)
        found = class_keys(patterns, palette)
        for key in found:
            if key not in number:
                number[key] = len(keys)
                keys.append(key)
        if len(keys) > MOST_CLASSES:
            raise too_many_classes(size)
        children.append(np.array([number[key] for key in found], np.int32))
        parents.append((origin + done).astype(np.int32))
        done += len(some)
    return np.concatenate(children), np.concatenate(parents)


def _without_one(patterns: Array, directed: bool) -> tuple[Array, Array]:
    spare = ~np.eye(patterns.shape[1], dtype=bool)
    origin, u, v = np.nonzero((patterns > 0) & (spare if directed else np.triu(spare)))
    less, each = patterns[origin], np.arange(len(origin))
    less[each, u, v] = 0
    if not directed:
        less[each, v, u] = 0
    whole = connected(less)
    return less[whole], origin[whole]


@kernel
def connected(patterns: Array) -> Array:
    count, size, _ = patterns.shape
    whole = np.empty(count, np.bool_)
    for p in range(count):
        reached, before = 1, 0
        while reached != before:
            before = reached
            for u in range(size):
                for v in range(size * (reached >> u & 1)):
                    reached |= ((patterns[p, u, v] | patterns[p, v, u]) > 0) << v
        whole[p] = reached == (1 << size) - 1
    return whole
