"""What the four counters by formulas share: sum some terms at each root, and invert the sums."""

from abc import abstractmethod
from functools import cache
from typing import Any

from motifmill.census.counter import Counter, Tally
from motifmill.census.formulas.inversion import Inversion, Term, derive
from motifmill.census.formulas.ranking import ordered
from motifmill.census.formulas.work import Rates, seconds
from motifmill.graph.csr import Csr, Part
from motifmill.kernels.jit import Array
from motifmill.kernels.sums import empty_sums


class Formulas(Counter):
    canonical = True

    @property
    @abstractmethod
    def rates(self) -> Rates: ...

    @abstractmethod
    def terms(self) -> list[Term]:
        """What each column of the sums stands for."""

    @abstractmethod
    def add_terms(self, prepared: Any, part: Part, sums: Array) -> None: ...

    def prepare(self, graph: Csr) -> Any:
        return ordered(graph)

    def costs(self, graph: Csr) -> Array:
        return seconds(graph, self.rates)

    def count(self, prepared: Any, part: Part) -> Tally:
        inversion = inversion_of(self)
        sums = empty_sums(len(inversion.matrix))
        self.add_terms(prepared, part, sums)
        return inversion.tally(sums)


@cache
def inversion_of(counter: Formulas) -> Inversion:
    return derive(counter.size, counter.terms())
