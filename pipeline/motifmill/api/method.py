"""What `count`, `run` and `estimate` share: the counters for their options, and what users are told of them."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from motifmill.api.job import Job
from motifmill.census.choice import choose_counters, disjoint_counters, palette_of
from motifmill.census.counter import Counter
from motifmill.census.crowding import fewest_classes, may_be_crowded
from motifmill.errors import InputError
from motifmill.graph.csr import whole
from motifmill.graph.store import Graph
from motifmill.notices import counted, duration, log
from motifmill.nulls.model import NullModel
from motifmill.options.census import Count, Estimate, Run
from motifmill.patterns.colourings import Palette
from motifmill.patterns.spanning import MOST_CLASSES, too_many_classes
from motifmill.runtime.sampling import FEWEST_DRAWS, Design, Request, design_samples, fit_samples
from motifmill.runtime.worker_cache import Resident
from motifmill.stats.representative import with_representative
from motifmill.stats.table import ORIGINAL, class_columns

_COUNTING_SHARE = 0.7  # of a time limit; the rest is for adding up and writing
_PLANNING, _WORTH_A_FORECAST = 2.0, 10.0  # seconds
_TOLERATED = 2  # times the limit, before a job is refused

Spec = Count | Run | Estimate


class Planned(NamedTuple):
    counters: list[Counter]
    designs: list[Design] | None = None  # if a sample was asked for

    @property
    def facts(self) -> dict[str, Any]:
        """For run.json."""
        return {"counters": [each.name for each in self.counters]} | (
            {"sampling": self.designs} if self.designs else {}
        )

    def uniform(self, census: pl.DataFrame) -> pl.DataFrame:
        """Gives a size that was counted exactly the columns of those that were sampled."""
        if self.designs is None or "count_se" in census.columns:
            return census
        census = census.select("replica", "motif", "count", pl.lit(0.0).alias("count_se"), "^labels$")
        return (
            census if all(each["sampler"] == "exact" for each in self.designs) else census.cast({"count": pl.Float64})
        )


def plan_method(job: Job, spec: Count | Run, model: NullModel | None = None, replicas: int = 0) -> Planned:
    exact = choose_counters(job.graph, spec)
    require_few_classes(job, spec)
    if spec.packing:
        job.remark(f"The counts are greedy lower bounds on the largest sets of {spec.frequency} occurrences.")
    if not spec.sampling:
        return Planned(exact)
    designs = job.earlier.info["sampling"] if job.earlier else job.checkpoints.recall("sampling")
    if designs is None:
        designs = design(job, spec, exact, model, replicas)
        seconds = sum(each.get("seconds", 0) for each in designs) / job.pool.threads
        if spec.time_limit and seconds > _TOLERATED * spec.time_limit:
            raise InputError(
                f"--time-limit {spec.time_limit:g} is too short: with the smallest useful sample, this job takes about "
                f"{duration(seconds)}. Allow more time{', or ask for fewer --replicas' * bool(replicas)}."
            )
        job.checkpoints.remember("sampling", designs)
    for each in designs:
        _tell(job, spec, each)
    return sampled(job.graph, spec, exact, designs)


def require_few_classes(job: Job, spec: Spec) -> None:
    """A sample too is refused: it would either stop at a dense occurrence, or miss the matches that those hold."""
    palette = palette_of(job.graph)
    for size in spec.size:
        if spec.non_induced and may_be_crowded(size, job.graph.directed, palette):
            (fewest,) = job.pool.gather("Planning", [partial(_fewest_classes, size, palette)], job.graph)
            if fewest > MOST_CLASSES:
                raise too_many_classes(size)


def _fewest_classes(size: int, palette: Palette, resident: Resident) -> float:
    return fewest_classes(resident.network, size, palette)


def design(job: Job, spec: Spec, exact: list[Counter], model: NullModel | None, replicas: int) -> list[Design]:
    request = _request(job.graph, spec)
    call = partial(design_samples, request, exact)
    if spec.time_limit:
        budget = _COUNTING_SHARE * max(spec.time_limit - _PLANNING, spec.time_limit / 2) * job.pool.threads
        call = partial(fit_samples, request, exact, budget, model, replicas)
    return job.pool.gather("Planning the sample", [call], job.graph)[0]


def sampled(graph: Graph, spec: Spec, exact: list[Counter], designs: list[Design]) -> Planned:
    return Planned(list(map(_request(graph, spec).counter, exact, designs)), designs)


def _request(graph: Graph, spec: Spec) -> Request:
    return Request(spec.sampler, spec.sample, spec.samples, spec.seed, palette_of(graph), spec.non_induced)


def _tell(job: Job, spec: Spec, design: Design) -> None:
    size = f"Size {design['size']}"
    if design["sampler"] == "exact":
        why = "that fits the time" if spec.time_limit else "that is quicker than this sample"
        log.info(f"{size} is counted exactly, as {why}.")
    elif spec.time_limit:
        chosen = f"--samples {design['draws']}" if design["sampler"] == "edge" else f"--sample {design['fraction']:g}"
        log.info(f"{size} is sampled as with {chosen}, to fit the time.")
    elif design.get("slower_than_exact"):
        log.info(f"{size} would be no slower to count exactly, without --sample.")
    if design["sampler"] != "exact" and design["draws"] < FEWEST_DRAWS and design["fraction"] < 0.25:
        job.remark(
            f"{size} rests on about {counted(design['draws'], 'random draw')}, too few to trust count_se. "
            "Take a larger sample, or count exactly."
        )


def with_disjoint(job: Job, spec: Count | Run, motifs: pl.DataFrame) -> pl.DataFrame:
    """Applies --min-disjoint: adds `disjoint` and `is_unique`, and asks the latter of a motif."""
    if spec.min_disjoint is None:
        return motifs
    keys = ["size", *class_columns(motifs)]
    if spec.frequency == "node-disjoint":
        found = motifs.select(*keys, disjoint="count")
    elif job.earlier:
        found = job.earlier.motifs.select(*keys, "disjoint")
    else:
        found = _disjoint_census(job, disjoint_counters(job.graph, spec)).select(*keys, disjoint="count")
    disjoint = pl.col("disjoint").fill_null(0).cast(pl.Int64)
    motifs = motifs.join(found, on=keys, how="left", maintain_order="left")
    motifs = motifs.with_columns(disjoint, is_unique=disjoint >= spec.min_disjoint)
    if "is_motif" not in motifs.columns:
        return motifs
    motifs = motifs.with_columns(pl.col("is_motif") & pl.col("is_unique"))
    motifs = motifs.sort("size", ~pl.col("is_motif"), maintain_order=True)
    ranked = [with_representative(each).select(motifs.columns) for each in motifs.partition_by("size")]
    return pl.concat(ranked or [motifs])


def _disjoint_census(job: Job, counters: Sequence[Counter]) -> pl.DataFrame:
    seconds = max(job.pool.gather("Planning", [partial(_seconds, counter) for counter in counters], job.graph))
    if seconds > _WORTH_A_FORECAST:
        log.info(f"--min-disjoint visits every occurrence, on one core: about {duration(seconds)} more.")
    calls = [partial(_count_whole, counter) for counter in counters]
    return pl.concat(job.pool.gather("Finding disjoint occurrences", calls, job.graph))


def _seconds(counter: Counter, resident: Resident) -> float:
    return float(counter.costs(resident.network.csr).sum())


def _count_whole(counter: Counter, resident: Resident) -> pl.DataFrame:
    tally = counter.count(counter.bind(resident.network, ORIGINAL), whole(resident.network.csr))
    rows = [(ORIGINAL, str(key), count) for key, count in tally.items()]
    tallies = pl.DataFrame(rows, {"replica": pl.Int32, "key": pl.String, "count": pl.Int64}, orient="row")
    return counter.classes(tallies).with_columns(size=pl.lit(counter.size, pl.Int64))
