"""What the commands that locate motifs share: their job, and the motif that they search for."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import polars as pl

from motifmill.errors import InputError
from motifmill.matching import Matcher
from motifmill.notices import log
from motifmill.options.locations import Adjacency, Clusters, Instances
from motifmill.patterns.names import captions
from motifmill.patterns.parse import parse_motif
from motifmill.runtime.job import Job
from motifmill.stats.representative import representative_motifs
from motifmill.storage.tables import open_tables


class LocatingJob(Job):
    def __enter__(self) -> Self:
        super().__enter__()
        if self.graph.coloured and not self.finished:
            self.remark(f"`{self.command}` ignores the network's node and edge labels: it goes by the links alone.")
        return self


class MotifJob(LocatingJob):
    def __init__(self, command: str, given: Any, spec: Instances | Adjacency | Clusters, tables: Sequence[str]) -> None:
        self._run = None if spec.run is None else open_tables(spec.run)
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
        if "networks" in self._run.tables:
            raise InputError("--run names a run on many networks, which have no one motif. Name one with --motif.")
        motifs = self._run.table("motifs")
        ranked = representative_motifs(motifs if size is None else motifs.filter(size=size))
        if ranked.is_empty():
            which = "" if size is None else f" of size {size}"
            raise InputError(f"That run found no significant motif{which}. Name one with --motif instead.")
        log.info(f"The run's representative motif is {ranked['motif'][0]} of size {ranked['size'][0]}.")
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
