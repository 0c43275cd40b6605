import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import polars as pl

import motifmill
from motifmill.api.command import command
from motifmill.api.history import IDENTITY, History
from motifmill.api.job_file import JobFile, NamedJob, version_of
from motifmill.api.result import Result, open_result
from motifmill.errors import InputError, MotifmillError
from motifmill.notices import as_log, counted, duration, log
from motifmill.options.batch import Batch
from motifmill.redaction import without_secrets
from motifmill.stats.table import stored
from motifmill.storage.folder import Folder, checksum
from motifmill.storage.manifest import intact, read_file, read_manifest
from motifmill.storage.output import Output, open_output

_OUTCOMES = dict.fromkeys(("job", "input", "status", "folder", "error"), pl.String)


class BatchError(MotifmillError):
    """Some jobs failed. The others are in `result`."""

    def __init__(self, message: str, result: Result) -> None:
        super().__init__(message)
        self.result = result


@command(Batch)
def batch(file: Any, spec: Batch) -> Result:
    if not isinstance(file, str | os.PathLike):
        raise InputError("batch takes the path of one TOML file.")
    jobs = JobFile.read(file, spec)
    folder = Folder.at(jobs.out)
    with as_log("batch"), nullcontext() if spec.dry_run else open_output(jobs.out) as output:
        if output is not None:
            output.protect(["history.parquet", "outcomes.parquet"])
            output.admit(IDENTITY, spec.overwrite)
        sweep = _Sweep(History(folder, read_manifest(folder)), output)
        for name in jobs.jobs:
            with sweep.attempt(name, None):
                job = jobs.job(name, spec)
                for shown, locations in sweep.inputs(jobs, job).items():
                    with sweep.attempt(name, shown):
                        sweep.process(job, shown, locations)
        history, outcomes = sweep.history, sweep.table()
        tables = {"history": stored(history.table), "outcomes": outcomes}
        if output is None:
            result = Result(history.manifest(), None, tables)
        else:
            result = Result(history.publish(output, outcomes), folder, tables)
        tally = outcomes["status"].value_counts().sort("status")
        log.info("Finished: " + ", ".join(f"{number:,} {status}" for status, number in tally.rows()) + ".")
    if (failed := outcomes.filter(status="failed")).height:
        names = ", ".join(failed["job"].unique(maintain_order=True))
        raise BatchError(f"{counted(failed.height, 'failure')}, in: {names}. The first: {failed['error'][0]}", result)
    return result


class _Sweep:
    """One pass over the jobs. With no output it only says what is due."""

    def __init__(self, history: History, output: Output | None) -> None:
        self.history, self.output = history, output
        self._outcomes: list[tuple[str | None, ...]] = []

    def table(self) -> pl.DataFrame:
        return pl.DataFrame(self._outcomes, schema=_OUTCOMES, orient="row")

    @contextmanager
    def attempt(self, job: str, name: str | None) -> Iterator[None]:
        """Whatever goes wrong inside is recorded, and the batch goes on."""
        with as_log(job if name is None else f"{job} {name}"):
            try:
                yield
            except (Exception, pl.exceptions.PanicException) as error:
                expected = isinstance(error, MotifmillError | OSError)
                cause = without_secrets(str(error) if expected else repr(error))
                log.error(f"Failed: {cause}", exc_info=not expected)
                self._outcomes.append((job, name, "failed", None, cause))

    def inputs(self, jobs: JobFile, job: NamedJob) -> dict[str, list[str]]:
        found: dict[str, str] = {}
        for pattern in job.patterns:
            # A network with some of its files missing would be another network.
            with nullcontext() if job.combine else self.attempt(job.name, without_secrets(pattern)):
                for name, location in jobs.inputs(pattern).items():
                    if location not in found.values():
                        # URLs that differ only in their query have one name, since a query may hold a secret.
                        found[f"{name} #{len(found) + 1}" if name in found else name] = location
        if job.combine:
            return {", ".join(map(without_secrets, job.patterns)): list(found.values())}
        return {name: [location] for name, location in found.items()}

    def process(self, job: NamedJob, name: str, locations: list[str]) -> None:
        version, last = version_of(locations), self.history.latest(job.name, name)
        place = f"{job.name}/{_slug(name)}/{version}-{job.method}" + f"-r{job.replicas}" * bool(job.replicas)
        folder, known = self.history.folder / place, last is not None and last["folder"] == place
        if known and _complete(folder):
            log.info("Unchanged.")
            self._outcomes.append((job.name, name, "unchanged", place, None))
            return
        log.info("Its results are missing or damaged." if known else "Changed." if last else "New.")
        if self.output is None:
            self._outcomes.append((job.name, name, "due", place, None))
            return
        began = time.monotonic()
        grown = last and (last["version"], last["method"]) == (version, job.method)
        if last and grown and (last["replicas"] or 0) < (job.replicas or 0):
            _carry_over(self.history.folder / last["folder"], folder)
        given = locations[0] if len(locations) == 1 else locations
        # A recorded result must outlive an input that has changed again since its version was taken.
        recorded = any(entry["folder"] == place for entry in self.history.entries)
        getattr(motifmill, job.command)(given, **job.options, out=folder.url, overwrite=not recorded)
        if version_of(locations) != version:
            raise InputError("The input changed while it was being processed. The next batch will take it up.")
        if not known:
            entry = {"job": job.name, "input": name, "version": version, "method": job.method}
            self.history.add(entry | {"replicas": job.replicas, "folder": place}, open_result(folder.url))
            self.history.publish(self.output, self.table())
        self._outcomes.append((job.name, name, "done", place, None))
        log.info(f"Done in {duration(time.monotonic() - began)}: {folder}")


def _slug(name: str) -> str:
    """A folder's name that shows the input's, and differs wherever that does."""
    readable = re.sub(r"[^A-Za-z0-9_-]+", "-", name.rstrip("/").rpartition("/")[2]).strip("-")[:60]
    return f"{readable or 'input'}-{checksum(os.fsencode(name))[:8]}"


def _complete(folder: Folder) -> bool:
    manifest = read_manifest(folder)
    return manifest is not None and intact(folder, manifest)


def _carry_over(earlier: Folder, folder: Folder) -> None:
    """Starts a job from a copy of its result with fewer replicas, so that only the new ones are computed."""
    manifest = read_manifest(earlier)
    with open_output(folder.url) as output:
        if manifest is not None and output.previous is None:
            try:
                for name in manifest["files"]:
                    output.stage(name, read_file(earlier, manifest, name))
            except InputError:  # then all are computed
                return
            output.publish(manifest)
