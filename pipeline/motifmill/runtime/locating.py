"""What the commands that locate motifs share: their job, and the motif that they search for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import polars as pl

from motifmill.errors import InputError
from motifmill.matching import Matcher
from motifmill.notices import log
from motifmill.options.locations import Adjacency, Clusters, Instances
from motifmill.patterns.names import captions
from motifmill.patterns.parse import parse_motif
from motifmill.runtime.circuits import CircuitJob
from motifmill.runtime.job import Job
from motifmill.stats.representative import representative_motifs
from motifmill.storage.tables import open_tables


class LocatingJob(Job):
    def __enter__(self) -> Self:
        super().__enter__()
        if self.graph.coloured and not self.finished:
            self.remark(_ignoring(self.command))
        return self


class MotifJob(CircuitJob):
    def __init__(self, command: str, given: Any, spec: Instances | Adjacency | Clusters, tables: Sequence[str]) -> None:
        self._run = None if spec.run is None else open_tables(spec.run)
        spec = replace(spec, **self._representative(spec.size)) if self._run else spec
        motif, size = spec.motif, spec.size
        if motif is not None and spec.directed is not None:
            motif, size = parse_motif(motif, size, spec.directed)
        self._nodes = sorted(set(map(str, spec.node))) if isinstance(spec, Instances) else []
        content = {"motif": None if motif is None else str(motif), "size": size, "run": None}
        super().__init__(command, given, spec, tables, content | ({"node": self._nodes} if self._nodes else {}))

    def read_more(self) -> dict[str, Any]:
        if self._run and self._run.info["graph"]["directed"] != self.graph.directed:
            raise InputError("One of --run and this network is directed and the other is not. Read them alike.")
        if self.graph.coloured and not self.query and self.spec.colouring is None:
            self.notes.append(f"{_ignoring(self.command)} --colouring or --query would use them.")
        return super().read_more()

    def _representative(self, size: int | None) -> dict[str, Any]:
        """The options that name it."""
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
        best = ranked.row(0, named=True)
        if "query" in best:
            return {"motif": None, "size": None, "query": best["query"]}
        labels = f", coloured {best['labels']}" if "labels" in best else ""
        log.info(f"The run's representative motif is {best['motif']} of size {best['size']}{labels}.")
        return {"motif": best["motif"], "size": best["size"], "colouring": best.get("labels")}

    @cached_property
    def matcher(self) -> Matcher:
        ids = self.graph.nodes["node"].cast(pl.String) if self._nodes else pl.Series(dtype=pl.String)
        found = ids.is_in(self._nodes).arg_true()
        if strangers := sorted(set(self._nodes) - set(ids.gather(found))):
            raise InputError(f"--node {strangers[0]!r} is not in the network. Give an id as the input spells it.")
        return replace(self.matchers[0], nodes=tuple(found))

    @cached_property
    def motif(self) -> dict[str, Any]:
        """For run.json."""
        motif, size = str(self.matcher.pattern.motif), self.matcher.size
        said = {"id": motif, "size": size, **captions(pl.Series([motif]), size, self.graph.directed).row(0, named=True)}
        if self.query:
            return said | {"name": None, "query": self.query.text}
        return said | ({"labels": self.spec.colouring} if self.spec.colouring else {})


def _ignoring(command: str) -> str:
    return f"`{command}` ignores the network's node and edge labels: it goes by the links alone."
