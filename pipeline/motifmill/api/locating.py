"""What the commands that locate motifs share: their job, and the search for one motif."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import polars as pl
import psutil

from motifmill.api.job import Job
from motifmill.api.result import open_result
from motifmill.errors import InputError
from motifmill.matching import Matcher
from motifmill.matching.search import Search
from motifmill.notices import log
from motifmill.options.census import OnGraph
from motifmill.options.locations import Adjacency, Clusters, Instances
from motifmill.patterns.names import captions
from motifmill.patterns.parse import parse_motif
from motifmill.runtime.census_plan import memory_needed
from motifmill.runtime.ranges import Executor, cut_ranges
from motifmill.runtime.worker_cache import Resident
from motifmill.stats.representative import representative_motifs


class LocatingJob(Job):
    def __init__(
        self, command: str, given: Any, spec: OnGraph, tables: Sequence[str], content: dict[str, Any] | None = None
    ) -> None:
        super().__init__(command, given, spec, [f"{table}.parquet" for table in tables], content)

    @cached_property
    def executor(self) -> Executor:
        if self.graph.coloured:
            self.remark(f"`{self.command}` ignores the network's node and edge labels: it goes by the links alone.")
        return Executor(self.pool, self.graph, self.checkpoints)

    def require_memory(self, *counters: Any) -> None:
        """Each has a method `memory`, like a census counter's."""
        self.pool.require_memory(partial(memory_needed, self.graph, counters, None, 0))


class MotifJob(LocatingJob):
    def __init__(self, command: str, given: Any, spec: Instances | Adjacency | Clusters, tables: Sequence[str]) -> None:
        self._run = None if spec.run is None else open_result(spec.run)
        self._motif, self._size = self._representative(spec.size) if self._run else (spec.motif, spec.size)
        if spec.directed is not None:  # a slip is refused before a large network is read
            self._motif, self._size = parse_motif(self._motif, self._size, spec.directed)
        self._nodes = sorted(set(map(str, spec.node))) if isinstance(spec, Instances) else []
        content = {"motif": str(self._motif), "size": self._size, "run": None}
        super().__init__(command, given, spec, tables, content | ({"node": self._nodes} if self._nodes else {}))

    def _representative(self, size: int | None) -> tuple[str, int]:
        assert self._run is not None
        if self._run.info["command"] != "run":
            raise InputError(f"--run names the results of `{self._run.info['command']}`. Give those of `run`.")
        motifs = self._run.motifs
        ranked = representative_motifs(motifs if size is None else motifs.filter(size=size))
        if ranked.is_empty():
            which = "" if size is None else f" of size {size}"
            raise InputError(f"That run found no significant motif{which}. Name one with --motif instead.")
        return ranked["motif"][0], ranked["size"][0]

    @cached_property
    def matcher(self) -> Matcher:
        if self._run and self._run.info["graph"]["directed"] != self.graph.directed:
            raise InputError("One of --run and this network is directed and the other is not. Read them alike.")
        motif, size = parse_motif(self._motif, self._size, self.graph.directed)
        ids = self.graph.nodes["node"].cast(pl.String) if self._nodes else pl.Series(dtype=pl.String)
        found = ids.is_in(self._nodes).arg_true()
        if strangers := sorted(set(self._nodes) - set(ids.gather(found))):
            raise InputError(f"--node {strangers[0]!r} is not in the network. Give an id as the input spells it.")
        return Matcher(motif, size, tuple(found))

    @cached_property
    def motif(self) -> dict[str, Any]:
        """For run.json."""
        motif, size = str(self.matcher.motif), self.matcher.size
        return {"id": motif, "size": size, **captions(pl.Series([motif]), size, self.graph.directed).row(0, named=True)}

    def plan(self, each: float) -> dict[str, Any]:
        """`ranges` of stems, for work that spends `each` seconds on an occurrence, and the forecast's figures."""
        self.require_memory(self.matcher)
        if self._run:
            log.info(f"The run's representative motif is {self.motif['id']} of size {self.motif['size']}.")
        return self.once(_plan_search, self.matcher, each, self.pool.threads)

    def searching(self, task: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
        """A call for a worker, which hands `task` the matcher, its search, and then the other arguments."""
        return partial(_search, task, self.matcher, *arguments)


def require_free_memory(need: int, what: str, mend: str) -> None:
    """For what the calling process holds, as opposed to the workers."""
    if need > (free := psutil.virtual_memory().available):
        raise InputError(f"{what} need about {need / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB are free. {mend}")


def prepared(matcher: Matcher, resident: Resident) -> Search:
    return resident.shared(matcher, lambda network: matcher.prepare(network.csr))


def _search(task: Callable[..., Any], matcher: Matcher, *arguments: Any) -> Any:
    return task(matcher, prepared(matcher, arguments[-1]), *arguments[:-1])


def _plan_search(matcher: Matcher, each: float, threads: int, resident: Resident) -> dict[str, Any]:
    forecast = matcher.forecast(prepared(matcher, resident))
    ranges = cut_ranges(forecast.seconds + each * forecast.occurrences, threads, resident.network.nodes)
    bounds = {"fewest": float(forecast.fewest), "busiest": float(forecast.busiest)}
    return {
        "ranges": ranges,
        "seconds": float(forecast.seconds.sum()),
        "likely": float(forecast.occurrences.sum()),
    } | bounds
