"""The census by enumeration, for any size."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from motifmill.census.counter import Counter, Tally
from motifmill.census.esu.forms import Forms, new_forms, with_room
from motifmill.census.esu.probe import forecast
from motifmill.census.esu.terms import new_attachments, settle
from motifmill.census.esu.triangles import Triangles, list_triangles
from motifmill.census.esu.walk import COUNTED, advance, start_walk
from motifmill.graph.csr import MUTUAL, Csr, Part
from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array
from motifmill.kernels.table import Table, bits_of, crowded, doubled, new_table
from motifmill.patterns.codes import codes_of

_FEWEST_TERM_BITS, _MOST_TERM_BITS = 14, 22


class _Tables(NamedTuple):
    forms: Forms
    attachments: Table
    terms: Table


@dataclass(frozen=True)
class Esu(Counter):
    def prepare(self, graph: Csr) -> tuple[Csr, Triangles]:
        return graph, list_triangles(graph)

    def costs(self, graph: Csr) -> Array:
        return forecast(graph, self.size).seconds

    def memory(self, nodes: int, pairs: int, threads: int) -> int:
        return 32 * pairs + threads * (44 * nodes + 4 * pairs + (24 << _MOST_TERM_BITS))

    def count(self, prepared: tuple[Csr, Triangles], part: Part) -> Tally:
        if self.size < COUNTED:
            return _links(prepared[0], part)
        # The forms hold no counts between parts, and save the next replica from labelling them again.
        tables = vars(self).pop("_tables", None) or _Tables(
            new_forms(), new_attachments(), new_table(_FEWEST_TERM_BITS)
        )
        while True:
            tables = self._walk(*prepared, part, tables)
            if not tables.terms.size[1]:
                break
            # One subgraph alone had more terms than the table could take.
            tables = _Tables(new_forms(), new_attachments(), new_table(bits_of(tables.terms) + 3))
        tally = _collect(tables.forms, self.size)
        vars(self)["_tables"] = tables
        return tally

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_tables"}

    def _walk(self, graph: Csr, triangles: Triangles, part: Part, tables: _Tables) -> _Tables:
        forms, attachments, terms = tables
        walk, done = start_walk(graph, self.size, part), False
        while not done:
            check_interrupt()
            done = advance(graph, triangles, part, walk, forms, attachments, terms)
            if terms.size[1]:
                break
            forms = with_room(forms)
            if not done and _crowded(terms) and bits_of(terms) < _MOST_TERM_BITS:
                terms = doubled(terms)
            elif done or _crowded(terms) or _crowded(attachments):
                while not settle(terms, attachments, forms, self.size - COUNTED):
                    forms = with_room(forms)
                forms = with_room(forms)
        return _Tables(forms, attachments, terms)


_crowded = crowded.py_func  # type: ignore[attr-defined]


def _collect(forms: Forms, size: int) -> Tally:
    """Reads the totals, and clears them. One is negative if its class has another form, which took the additions."""
    seen = np.flatnonzero(forms.totals[:, 0] | forms.totals[:, 1])
    links = np.unpackbits(forms.rows[seen, :size, None].view(np.uint8), axis=2, count=2 * size, bitorder="little")
    counts = forms.totals[seen, 0].tolist()
    for i in np.flatnonzero(forms.totals[seen, 1]):
        counts[i] += int(forms.totals.view(np.int64)[seen[i], 1]) << 64
    forms.totals[seen] = 0
    return dict(zip(codes_of(links[:, :, ::2]), counts))


def _links(graph: Csr, part: Part) -> Tally:
    """The census of two nodes."""
    if part.share:
        return {}
    roots, mine = np.arange(part.first, part.stop), slice(graph.start[part.first], graph.start[part.stop])
    links = graph.link[mine][graph.neighbour[mine] > np.repeat(roots, np.diff(graph.start[part.first : part.stop + 1]))]
    mutual = int(np.count_nonzero(links == MUTUAL))
    return {code: count for code, count in [(2, len(links) - mutual), (6, mutual)] if count}
