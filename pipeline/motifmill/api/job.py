"""The life of a command on a network: claim the output folder, read the input, work, and publish."""

import datetime
import os
import platform
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import fields
from functools import cached_property, partial
from typing import Any, Self

import polars as pl

from motifmill.api.result import Result
from motifmill.errors import InputError
from motifmill.graph.store import Graph
from motifmill.ingestion.stages import build_store
from motifmill.ingestion.stored import changes, source_of
from motifmill.ingestion.summary import summary
from motifmill.notices import log
from motifmill.options.census import OnGraph
from motifmill.options.counting import Means
from motifmill.readers import list_files, open_source
from motifmill.redaction import without_secrets
from motifmill.runtime.cluster import connect, local_client
from motifmill.runtime.pool import Pool
from motifmill.runtime.progress import announcing_compilation
from motifmill.storage.checkpoints import FORMAT as CHECKPOINT_FORMAT
from motifmill.storage.checkpoints import Checkpoints
from motifmill.storage.folder import Folder, as_parquet, scratch
from motifmill.storage.manifest import FORMAT, Manifest, intact, read_manifest
from motifmill.storage.output import Output, difference, open_output
from motifmill.version import __version__

_LIBRARIES = ("dask", "distributed", "numba", "numpy", "polars", "pyarrow")


class Job:
    """A context. `writes` names the files that the command puts in its output folder.

    Inside it, `finished` is the result if the folder already holds it, and `earlier` that of the same job with
    fewer replicas. `content` stands in for options that name a file, whose content is what matters.
    """

    def __init__(
        self, command: str, given: Any, spec: OnGraph, writes: Sequence[str], content: dict[str, Any] | None = None
    ) -> None:
        self.command, self.spec, self._given, self._writes = command, spec, given, writes
        incidental = {each.name for group in (OnGraph, Means) for each in fields(group)}
        self.options = {
            name: without_secrets(value) if isinstance(value, str) else value
            for name, value in (spec.of(type(spec)) | (content or {})).items()
        }
        self._decisive = {name: value for name, value in self.options.items() if name not in incidental}
        self._defaults: dict[str, Any] = {
            each.name: [] if each.default == () else each.default for each in fields(spec)
        }
        self.output: Output | None = None
        self.finished: Result | None = None
        self.earlier: Result | None = None
        self.remarks: list[str] = []
        self._stack, self._began = ExitStack(), time.perf_counter()

    def __enter__(self) -> Self:
        with ExitStack() as self._stack:
            self._stack.enter_context(announcing_compilation())
            stored = _stored_graph(self._given)
            if self.spec.out is not None:
                self.output = self._stack.enter_context(open_output(self.spec.out))
                self.output.protect(self._writes)
                self.output.spare(self._places_read())
            self.graph = self._read(stored)
            self._read_seconds = time.perf_counter() - self._began
            self.identity = {"command": self.command, "graph": self.graph.fingerprint, "options": self._decisive}
            if self.output is not None:
                self._admit(self.output)
            self._stack = self._stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)

    @cached_property
    def pool(self) -> Pool:
        return self._stack.enter_context(Pool(self._stack.enter_context(connect(self.spec))))

    @cached_property
    def checkpoints(self) -> Checkpoints:
        """The same job uses the same checkpoints with more replicas, on other workers, and in a later release."""
        return Checkpoints(self.output.parts_folder() if self.output else None)

    def _places_read(self) -> Iterator[str]:
        """The input's paths, and those that options name."""
        named = (each.name for each in fields(self.spec) if each.metadata["metavar"] in ("FILE", "DIR"))
        given = self._given if isinstance(self._given, list | tuple) else [self._given]
        sources = [*given, *(getattr(self.spec, name) for name in named if name != "out")]
        places = [each.folder.url if isinstance(each, Result | Graph) and each.folder else each for each in sources]
        for place in (os.fspath(each) for each in places if isinstance(each, str | os.PathLike)):
            if place and not place.startswith(("http://", "https://")):
                yield place
                if self.output and self.output.previous and set(place) & set("*?[") and not os.path.exists(place):
                    yield from (file.shown for file in list_files(place))

    def _read(self, stored: Graph | None) -> Graph:
        if stored is not None and not changes(stored, self.spec):
            if stored is self._given:
                return stored
            graph = stored
        else:
            source = source_of(stored, self.spec) if stored else open_source(self._given, self.spec)
            remote = self.spec.client is not None or self.spec.scheduler is not None
            # Remote workers ingest if they share a folder with this process. Otherwise its own cores do.
            places = [] if self.output is None else [self.output.graph_folder]
            local, keeper = scratch()
            shared = next((place for place in (*places, local) if remote and self.pool.reaches(place)), None)
            folder = places[0] if places and self.command == "ingest" else shared or local

            def runner(title: str, calls: Any) -> list[Any]:
                if folder == shared or not remote:
                    return self.pool.gather_in(folder, title, calls)
                with Pool(local_client(None)) as own:
                    return own.gather(title, calls)

            info, files = build_store(source, self.spec, folder, runner)
            # They stay with the graph, for the methods of any run on it.
            filters = {name: self.options[name] for name in ("where", "min_weight")}
            info["read"] = info["read"] | {name: value for name, value in filters.items() if value not in (None, [])}
            graph = Graph(folder, {"command": "ingest", "graph": info, "files": files}, keeper)
        for line in summary(graph.info):
            log.info(line)
        for remark in graph.info["remarks"]:
            log.warning(remark)
        return graph

    def _admit(self, output: Output) -> None:
        output.admit(self.identity, self.spec.overwrite, self._defaults)
        previous = output.previous
        if previous is None or difference(previous["job"], self.identity, self._defaults):
            return
        if not intact(output.folder, previous):
            log.warning(f"A file in {output.folder} is missing or was changed, so the job is done again.")
        elif previous["job"]["options"].get("replicas") == self._decisive.get("replicas"):
            log.info(f"{output.folder} already holds these results.")
            if not output.parts_folder().files():  # else they are on their way to more replicas
                output.tidy()
            self.finished = Result(previous, output.folder)
            for remark in previous["remarks"]:
                log.warning(remark)
        elif previous.get("parts_format") != CHECKPOINT_FORMAT:
            release = previous["versions"]["motifmill"]
            log.warning(f"The earlier replicas were drawn by motifmill {release}, so all are drawn again.")
        else:
            self.earlier = Result(previous, output.folder)

    def remark(self, *remarks: str | None) -> None:
        """Tells the user now, and run.json later."""
        for remark in filter(None, remarks):
            log.warning(remark)
            self.remarks.append(remark)

    def once(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Calls a function on a worker, unless an interrupted run stored its answer, which must be JSON."""
        answer = self.checkpoints.recall(function.__name__)
        if answer is None:
            (answer,) = self.pool.gather("Planning", [partial(function, *arguments)], self.graph)
            self.checkpoints.remember(function.__name__, answer)
        return answer

    def result(self, tables: dict[str, pl.DataFrame], **facts: Any) -> Result:
        """The result before it is published. `facts` go into run.json."""
        versions = {name: sys.modules[name].__version__ for name in _LIBRARIES if name in sys.modules}
        seconds = time.perf_counter() - self._began
        manifest: Manifest = {
            "tool": "motifmill",
            "format": FORMAT,
            "parts_format": CHECKPOINT_FORMAT,
            "command": self.command,
            "options": {name: value for name, value in self.options.items() if name not in _UNRECORDED},
            "graph": self.graph.info,
            **facts,
            "remarks": self.remarks,
            "versions": {"motifmill": __version__, "python": platform.python_version(), **versions},
            "finished": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            "seconds": {"reading": round(self._read_seconds, 3), "total": round(seconds, 3)},
            "job": self.identity,
        }
        return Result(manifest, None, tables)

    def publish(self, result: Result, files: dict[str, bytes] | None = None) -> Result:
        if self.output is None:
            return result
        for name, data in (files or {}).items():
            self.output.stage(name, data)
        # The first table is the one that users look for, so it appears last.
        for name in reversed(result.tables):
            self.output.stage(f"{name}.parquet", as_parquet(result.table(name)))
        result.info, result.folder = self.output.publish(result.info), self.output.folder
        return result


# They say nothing of the results, and an address may hold a secret.
_UNRECORDED = ("out", "overwrite", "scheduler", "tls_ca_file", "tls_cert", "tls_key", "client", "quiet")


def _stored_graph(given: Any) -> Graph | None:
    if isinstance(given, Graph):
        return given
    if not isinstance(given, str | os.PathLike) or os.fspath(given).startswith(("http://", "https://")):
        return None
    folder = Folder.at(given)
    try:
        if not folder.exists():
            return None
    except OSError:  # the readers say why
        return None
    manifest = read_manifest(folder)
    if manifest is not None and manifest["command"] == "ingest":
        return Graph(folder, manifest)
    if manifest is not None or (folder.has(".motifmill/graph") or folder.has(".motifmill/journal.json")):
        holds = f"the results of `{manifest['command']}`" if manifest else "an unfinished job"
        raise InputError(f"{folder} holds {holds}, not a network. Name the edge list, or a store made by `ingest`.")
    return None
