"""What a batch's folder remembers: each result so far, in run.json, and their counts, in the table `history`."""

import datetime
from contextlib import suppress
from typing import Any

import polars as pl

from motifmill.census.counts import stored, wide
from motifmill.errors import InputError
from motifmill.notices import log
from motifmill.storage.folder import Folder, as_parquet
from motifmill.storage.manifest import FORMAT, Manifest
from motifmill.storage.output import Output
from motifmill.storage.tables import Tables, open_tables
from motifmill.version import __version__

IDENTITY: dict[str, Any] = {"command": "batch", "graph": None, "options": {}}
_SCHEMA: dict[str, Any] = {
    "job": pl.String,
    "input": pl.String,
    "version": pl.String,
    "time": pl.Datetime("us", "UTC"),
    "size": pl.Int64,
    "motif": pl.String,
    "name": pl.String,
    "edges": pl.String,
    "labels": pl.String,
    "count": pl.Int128,
    "count_se": pl.Float64,
    "concentration": pl.Float64,
    "null_mean": pl.Float64,
    "null_sd": pl.Float64,
    "z": pl.Float64,
    "q": pl.Float64,
    "profile": pl.Float64,
    "is_motif": pl.Boolean,
    "replicas": pl.Int64,
    "directed": pl.Boolean,
    "folder": pl.String,
}

Entry = dict[str, Any]  # job, input, version, method, replicas, folder, time, directed


class History:
    def __init__(self, folder: Folder, manifest: Manifest | None) -> None:
        self.folder = folder
        ours = manifest if manifest and manifest["command"] == "batch" else None
        self.entries: list[Entry] = list(ours["results"]) if ours else []
        self._latest = {(entry["job"], entry["input"]): entry for entry in self.entries}
        self.table = pl.DataFrame(schema=_SCHEMA)
        try:
            self.table = wide(Tables(ours, folder).table("history")) if ours else self.table
        except InputError:
            log.warning("The history is missing or damaged, so it is rebuilt from the results that are still there.")
            for entry in self.entries:
                with suppress(InputError):
                    self.table.vstack(_rows(entry, open_tables((folder / entry["folder"]).url)), in_place=True)

    def latest(self, job: str, name: str) -> Entry | None:
        return self._latest.get((job, name))

    def add(self, entry: Entry, result: Tables) -> None:
        now = datetime.datetime.now(datetime.UTC).isoformat()
        entry = entry | {"time": now, "directed": result.info["graph"]["directed"]}
        self.table = pl.concat([self.table, _rows(entry, result)])
        self.entries.append(entry)
        self._latest[entry["job"], entry["input"]] = entry

    def manifest(self) -> Manifest:
        return {
            "tool": "motifmill",
            "format": FORMAT,
            "command": "batch",
            "results": self.entries,
            "versions": {"motifmill": __version__},
            "finished": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            "job": IDENTITY,
        }

    def publish(self, output: Output, outcomes: pl.DataFrame) -> Manifest:
        output.stage("history.parquet", as_parquet(stored(self.table)))
        output.stage("outcomes.parquet", as_parquet(outcomes))
        return output.publish(self.manifest())


def _rows(entry: Entry, result: Tables) -> pl.DataFrame:
    if "motifs" not in result.tables:
        return pl.DataFrame(schema=_SCHEMA)
    motifs, facts = result.table("motifs"), entry | {"time": datetime.datetime.fromisoformat(entry["time"])}
    if "network" in motifs.columns:  # each of a collection's counts as an input
        motifs = motifs.with_columns(input=pl.format("{}/{}", pl.lit(entry["input"]), "network"))
    if motifs["count"].dtype.is_float():  # an estimate, which must not turn the exact counts into floats
        motifs = motifs.with_columns(pl.col("count").round())
    return motifs.with_columns(
        (pl.col(name) if name in motifs.columns else pl.lit(facts.get(name))).cast(kind).alias(name)
        for name, kind in _SCHEMA.items()
    ).select(list(_SCHEMA))
