"""Edges in blocks. A hash gives each node one of P groups, and a block holds the edges between two groups.

Tasks *deal* their edges into blocks, and later tasks take whole blocks from all that was dealt. The edges wait in
memory, or in a folder if they would not fit. See docs/large-graphs.md.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from motifmill.kernels.bits import bit
from motifmill.kernels.jit import Array, high_product, i64, kernel, step, u64
from motifmill.storage.folder import Folder
from motifmill.storage.spill import Columns, Site, spill_columns

# A core is a set of nodes: those whose number, modulo this, is set in a row of bits.
CORE_BITS = 1 << 22
NO_CORE = np.zeros(0, np.uint64)


class Links(NamedTuple):
    """Some edges. One that runs both ways comes once, unless its `Kinds` are ordered."""

    ends: Array  # uint64: the first node, and 32 bits above it the second
    kinds: Array  # uint16

    def where(self, chosen: Array | slice) -> "Links":
        return Links(self.ends[chosen], self.kinds[chosen])


Piece = Callable[[], Links]  # it travels with a task, and reads its edges there


class Groups(NamedTuple):
    """Which group each node is in."""

    number: int  # of groups
    salt: int  # uint64

    @property
    def blocks(self) -> int:
        return self.number * (self.number + 1) // 2

    def blocks_among(self, chosen: Sequence[int]) -> list[int]:
        return [h * (h + 1) // 2 + g for h in chosen for g in chosen if g <= h]

    def of_blocks(self) -> tuple[Array, Array]:
        """Each block's lower and higher group."""
        return np.tril_indices(self.number)[::-1]


@step
def scattered(word: int, salt: int) -> int:
    """A hash, as in wyrand: the two halves of a product, folded."""
    a, b = u64(word) ^ u64(salt), u64(word) * u64(0xD6E8FEB86659FD93) + u64(0xA0761D6478BD642F)
    return high_product(a, b) ^ a * b


@step
def in_core(core: Array, u: int) -> bool:
    return core[u64(u & CORE_BITS - 1) >> u64(6)] & bit(u) != 0


@step
def group_of(groups: Groups, u: int) -> int:
    return i64(high_product(scattered(u, groups.salt), u64(groups.number)))


@step
def nodes_of(word: int) -> tuple[int, int]:
    return i64(word & u64(0xFFFFFFFF)), i64(word >> u64(32))


def pack(first: Array, second: Array) -> Array:
    return np.stack([first, second], 1, dtype=np.uint32, casting="unsafe").view(np.uint64).ravel()


def unpack(ends: Array) -> tuple[Array, Array]:
    halves = ends.view(np.uint32)
    return halves[0::2], halves[1::2]


def joined(links: Sequence[Links]) -> Links:
    """Always in new arrays, since a kernel would be compiled again for read-only ones."""
    nothing = Links(np.zeros(0, np.uint64), np.zeros(0, np.uint16))
    return Links(*(np.concatenate(each) for each in zip(nothing, *links)))


def by_kind(links: Links) -> Links:
    return links.where(np.argsort(links.kinds, kind="stable"))


class Dealt(NamedTuple):
    """One task's edges, in the order of their blocks."""

    columns: Columns
    bounds: Array  # int64 [blocks + 2]

    def within(self, first: int, stop: int) -> "Dealt":
        bounds = self.bounds[first : stop + 1]
        return Dealt(self.columns.slice(int(bounds[0]), int(bounds[-1])), bounds - bounds[0])


def deal(folder: Folder | None, groups: Groups, links: Links, core: Array = NO_CORE) -> Dealt:
    """Edges of one block keep their order. Those within a `core` are set apart, as one more block after the others."""
    bounds, dealt = np.zeros(groups.blocks + 3, np.int64), Links(*map(np.empty_like, links))
    _deal(links, groups, core, np.empty(len(links.ends), np.uint32), bounds, dealt)
    return Dealt(spill_columns(folder, dealt), bounds[:-1])


@kernel
def _deal(links: Links, groups: Groups, core: Array, blocks: Array, bounds: Array, dealt: Links) -> None:
    """A counting sort. Sizes are counted two places up, so that the cursors one place up end as the bounds."""
    for i in range(len(blocks)):
        u, v = nodes_of(links.ends[i])
        g, h = group_of(groups, u), group_of(groups, v)
        apart = len(core) > 0 and in_core(core, u) & in_core(core, v)
        blocks[i] = block = u64(len(bounds) - 3 if apart else max(g, h) * (max(g, h) + 1) // 2 + min(g, h))
        bounds[block + u64(2)] += 1
    for block in range(2, len(bounds)):
        bounds[block] += bounds[block - 1]
    for i in range(len(blocks)):
        cursor = u64(blocks[i]) + u64(1)
        at = u64(bounds[cursor])
        dealt.ends[at], dealt.kinds[at], bounds[cursor] = links.ends[i], links.kinds[i], at + u64(1)


class Run(NamedTuple):
    """Consecutive blocks, for one task."""

    first: int
    parts: list[Dealt]  # with these blocks alone

    def blocks(self) -> Iterator[tuple[int, Links]]:
        """Each one that has edges, with its number."""
        parts = [(links, part.bounds.tolist()) for links, part in zip(self.each_part(), self.parts)]
        for i in range(len(parts[0][1]) - 1 if parts else 0):
            own = [links.where(slice(at[i], at[i + 1])) for links, at in parts if at[i] < at[i + 1]]
            if len((block := joined(own)).ends):
                yield self.first + i, block

    @property
    def edges(self) -> int:
        return sum(part.columns.rows for part in self.parts)

    def each_part(self) -> Iterator[Links]:
        return (Links(*part.columns.get()) for part in self.parts)

    def links(self) -> Links:
        return joined(list(self.each_part()))

    def loaded(self) -> "Run":
        """For a worker that cannot reach the folder."""
        return self._replace(parts=[part._replace(columns=part.columns.loaded()) for part in self.parts])


class Blocks(NamedTuple):
    """All of a graph's edges."""

    groups: Groups
    dealt: list[Dealt]

    def sizes(self) -> Array:
        return np.diff(sum(each.bounds for each in self.dealt))

    def run(self, first: int, stop: int) -> Run:
        return Run(first, [each.within(first, stop) for each in self.dealt if each.bounds[first] < each.bounds[stop]])

    def runs(self, edges: int) -> list[Run]:
        """Of about so many edges each. What tasks make of them never depends on where they are cut."""
        before = np.cumsum(self.sizes()[: self.groups.blocks])
        steps = np.linspace(0, before[-1], max(1, -(-before[-1] // edges)) + 1)[1:-1]
        cuts = np.unique([0, *np.searchsorted(before, steps, side="right"), len(before)]).tolist()
        return [self.run(first, stop) for first, stop in itertools.pairwise(cuts)]

    def pieces(self, edges: int) -> list[Piece]:
        return [run.links for run in self.runs(edges)]


def arrange(site: Site, groups: Groups, pieces: Iterable[Piece], edges: int) -> Blocks:
    """The same blocks however the pieces were cut. A task takes about so many `edges`."""
    with site.passing() as passing:
        dealt = site.run("Cutting into blocks", (partial(deal_piece, passing.folder, groups, each) for each in pieces))
        return gathered(site, Blocks(groups, dealt), edges)


def gathered(site: Site, blocks: Blocks, edges: int) -> Blocks:
    """With each block in one place, and sorted."""
    calls = [partial(_sort, site.folder, blocks.groups, run) for run in blocks.runs(edges)]
    return blocks._replace(dealt=site.run("Sorting blocks", calls))


def deal_piece(folder: Folder | None, groups: Groups, piece: Piece) -> Dealt:
    return deal(folder, groups, piece())


def _sort(folder: Folder | None, groups: Groups, run: Run) -> Dealt:
    sizes, blocks = np.zeros(groups.blocks + 2, np.int64), []
    for block, links in run.blocks():
        sizes[block + 1] = len(links.ends)
        blocks.append(_sorted(links))
    return Dealt(spill_columns(folder, joined(blocks)), sizes.cumsum())


def _sorted(links: Links) -> Links:
    """By kind and then by ends, which spares a slow indirect sort."""
    (ends, kinds), counts = by_kind(links), np.bincount(links.kinds)
    for stop, count in zip(counts.cumsum()[counts > 1].tolist(), counts[counts > 1].tolist()):
        ends[stop - count : stop].sort()
    return Links(ends, kinds)
