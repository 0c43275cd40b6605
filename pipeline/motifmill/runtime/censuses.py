"""What `count`, `run` and `estimate` share: the census that their options ask for, and what users are told of it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from motifmill.census.choice import choose_counters, disjoint_counters, palette_of
from motifmill.census.counts import class_columns
from motifmill.census.crowding import fewest_classes, may_be_crowded
from motifmill.census.reduction import Census
from motifmill.census.sampling.design import FEWEST_DRAWS, Design, Request, design_samples, fit_samples
from motifmill.errors import InputError
from motifmill.notices import counted, duration
from motifmill.options.census import Count, Estimate, Run
from motifmill.patterns.spanning import MOST_CLASSES, too_many_classes
from motifmill.runtime.blocks import fits_whole
from motifmill.runtime.engines import Resident
from motifmill.runtime.job import Job
from motifmill.runtime.map_reduce import reduce

if TYPE_CHECKING:
    from motifmill.runtime.replicas import NullJob

_COUNTING_SHARE = 0.7  # of a time limit; the rest is for adding up and writing
_PLANNING = 2.0  # seconds
_TOLERATED = 2  # times the limit, before a job is refused

Spec = Count | Run | Estimate


class Method(NamedTuple):
    census: Census
    designs: list[Design] | None = None  # if a sample was asked for

    @property
    def facts(self) -> dict[str, Any]:
        """For run.json."""
        names = {"counters": [each.name for each in self.census.counters]}
        return names | ({"sampling": self.designs} if self.designs else {})


def on_network(call: Callable[..., Any], resident: Resident) -> Any:
    return call(network=resident.network)


def design_method(job: Job, spec: Spec, null: "NullJob | None" = None) -> Method:
    exact, palette = choose_counters(job.graph, spec), palette_of(job.graph)
    for size in spec.size if spec.non_induced else ():
        # A sample too is refused: it would either stop at a dense occurrence, or miss the matches that those hold.
        fewest = partial(on_network, partial(fewest_classes, size=size, palette=palette))
        whole = may_be_crowded(size, job.graph.directed, palette) and fits_whole(job, Census(tuple(exact)), None)
        if whole and job.call(fewest) > MOST_CLASSES:
            raise too_many_classes(size)
    if not spec.sampling:
        return Method(Census(tuple(exact)))
    request = Request(spec.sampler, spec.sample, spec.samples, spec.seed, palette, spec.non_induced)
    call, replicas = partial(design_samples, request, exact), null.spec.replicas if null else 0
    if job.earlier:
        designs = job.earlier.info["sampling"]
    elif spec.time_limit:
        budget = _COUNTING_SHARE * max(spec.time_limit - _PLANNING, spec.time_limit / 2) * job.dask.threads
        call = partial(fit_samples, request, exact, budget, replicas * null.seconds() if null else 0, replicas)
        designs = job.checkpoints.recall("sampling") or job.call(partial(on_network, call))
    else:
        designs = job.call(partial(on_network, call))
    return Method(Census(tuple(map(request.counter, exact, designs)), errors=True), designs)


def plan_method(job: Job, spec: Count | Run, null: "NullJob | None" = None) -> Method:
    """`design_method`, for a job that is about to start."""
    method = design_method(job, spec, null)
    if spec.packing:
        job.remark(f"The counts are greedy lower bounds on the largest sets of {spec.frequency} occurrences.")
    if spec.time_limit and method.designs:
        if (
            seconds := sum(each["seconds"] for each in method.designs) / job.dask.threads
        ) > _TOLERATED * spec.time_limit:
            raise InputError(
                f"--time-limit {spec.time_limit:g} is too short: with the smallest useful sample, this job takes about "
                f"{duration(seconds)}. Allow more time{', or ask for fewer --replicas' * bool(null)}."
            )
        job.checkpoints.remember("sampling", method.designs)  # they rest on a clock
    for each in method.designs or ():
        _tell(job, spec, each)
    return method


def _tell(job: Job, spec: Spec, design: Design) -> None:
    size = f"Size {design['size']}"
    if design["sampler"] == "exact":
        why = "that fits the time" if spec.time_limit else "that is quicker than this sample"
        job.tell(f"{size} is counted exactly, as {why}.")
    elif spec.time_limit:
        chosen = f"--samples {design['draws']}" if design["sampler"] == "edge" else f"--sample {design['fraction']:g}"
        job.tell(f"{size} is sampled as with {chosen}, to fit the time.")
    elif design.get("slower_than_exact"):
        job.tell(f"{size} would be no slower to count exactly, without --sample.")
    if design["sampler"] != "exact" and design["draws"] < FEWEST_DRAWS and design["fraction"] < 0.25:
        job.remark(
            f"{size} rests on about {counted(design['draws'], 'random draw')}, too few to trust count_se. "
            "Take a larger sample, or count exactly."
        )


def with_disjoint(job: Job, spec: Count | Run, census: pl.DataFrame) -> pl.DataFrame:
    """Adds `disjoint` and `is_unique` to the network's census, for --min-disjoint."""
    if spec.min_disjoint is None or "disjoint" in census.columns:
        return census
    keys, found = ["size", *class_columns(census)], census
    if spec.frequency != "node-disjoint":
        found = reduce(job, Census(tuple(disjoint_counters(job.graph, spec))))
    disjoint = pl.col("disjoint").fill_null(0).cast(pl.Int64)
    census = census.join(found.select(*keys, disjoint="count"), on=keys, how="left", maintain_order="left")
    return census.with_columns(disjoint, is_unique=disjoint >= spec.min_disjoint)
