"""How each size is sampled. A design is JSON, so that a job that resumes or grows keeps the one it began with."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from motifmill.census.coloured_esu.chances import BATCHES
from motifmill.census.counter import Counter
from motifmill.census.forecast import try_census
from motifmill.census.sampling.edges import EdgeSampler, sample_seconds
from motifmill.census.sampling.rand_esu import RandEsu, boosts, calibrate
from motifmill.errors import InputError
from motifmill.graph.network import Network
from motifmill.patterns.colourings import Palette

Design = dict[str, Any]  # size, sampler (esu, edge or exact), fraction, draws, and what the sampler needs

FEWEST_DRAWS = 500  # for errors that can be trusted
_DEFAULT_SAMPLES, _MOST_SAMPLES = 100_000, 10**11
_LONGEST_TRIAL, _MOST_ROWS = 60.0, 5_000_000  # seconds, and classes summed over the graphs
_QUICK = 0.5  # core-seconds: a sample that takes less is drawn as asked, even if counting would be quicker
_FASTEST = 1e11  # subgraphs a second that enumeration does not pass, short of a near-perfect star


@dataclass(frozen=True)
class Request:
    sampler: str
    fraction: float | None
    samples: int | None
    seed: int
    palette: Palette
    non_induced: bool

    def counter(self, exact: Counter, design: Design) -> Counter:
        common = exact.size, exact.directed, self.seed
        sampler: EdgeSampler | RandEsu
        if design["sampler"] == "exact":
            return exact
        if design["sampler"] == "edge":
            sampler = EdgeSampler(*common, design["draws"], design["subgraphs"])
        else:
            odds = design["typical"], tuple(design["scale"]), tuple(design["boosts"])
            sampler = RandEsu(*common, design["fraction"], *odds)
        return replace(sampler, palette=self.palette, non_induced=self.non_induced)


def design_samples(request: Request, exact: Sequence[Counter], network: Network) -> list[Design]:
    """For a given fraction or number of samples. No clock is read, so the same job gets the same design anywhere."""
    designs = []
    for counter in exact:
        choices = _Choices(request, counter, network)
        if request.sampler == "edge":
            wanted = request.samples or (request.fraction * choices.subgraphs if request.fraction else _DEFAULT_SAMPLES)
            if wanted > _MOST_SAMPLES:
                raise InputError(
                    f"--sample {request.fraction:g} of size {counter.size} is {wanted:.1g} edge samples, and "
                    f"{_MOST_SAMPLES:.0e} is the most. Give a smaller fraction, --samples N or --time-limit."
                )
            designs.append(choices.by_edges(wanted))
        else:
            design = choices.sample(request.fraction or 1)
            seconds = choices.seconds(design)
            slower = design["fraction"] == 1 or choices.exact_seconds(seconds) < seconds
            futile = slower and (seconds > _QUICK or design["fraction"] == 1)
            designs.append(choices.exact() if futile else design | {"slower_than_exact": slower})
    return designs


def fit_samples(
    request: Request, exact: Sequence[Counter], budget: float, drawing: float, replicas: int, network: Network
) -> list[Design]:
    """The largest samples that fit in `budget` core-seconds, with the `seconds` that each size should take in all.

    `drawing` is what the replicas take to draw.
    """
    left, designs = (budget - drawing) / (1 + replicas), []
    for i, counter in enumerate(exact):
        design, seconds = _Choices(request, counter, network).fit(left / (len(exact) - i), 1 + replicas)
        designs.append(design | {"seconds": float(f"{seconds * (1 + replicas) + drawing / len(exact):.2g}")})
        left -= seconds
    return designs


def sampler_within(seconds: float, counter: Counter, network: Network) -> RandEsu:
    """The largest sample of a counter's classes that takes about so long, with no favour to rare ones."""
    choices = _Choices(Request("esu", None, None, 0, getattr(counter, "palette", Palette()), False), counter, network)
    choices.boosts = []
    return choices.rand_esu(choices.sample(choices.largest(lambda design: choices.seconds(design) <= seconds)))


class _Choices:
    """The designs for one size, and their core-seconds for one graph."""

    def __init__(self, request: Request, exact: Counter, network: Network) -> None:
        self._request, self._exact, self._network, self._graph = request, exact, network, network.csr
        self._typical, self._scale, self._survey = calibrate(self._graph, exact.size)
        self.boosts = boosts(self._survey)
        self.subgraphs = max(float(f"{self._survey.subgraphs:.3g}"), 1.0)

    def exact(self) -> Design:
        return {"size": self._exact.size, "sampler": "exact", "fraction": 1.0}

    def by_edges(self, samples: float) -> Design:
        draws = BATCHES * math.ceil(min(max(samples, 100), _MOST_SAMPLES) / BATCHES)
        fraction = float(f"{draws / self.subgraphs:.3g}")
        return self.exact() | {"sampler": "edge", "fraction": fraction, "draws": draws, "subgraphs": self.subgraphs}

    def sample(self, fraction: float) -> Design:
        if self._request.sampler == "edge":
            return self.by_edges(fraction * self.subgraphs)
        design = self.exact() | {"sampler": "esu", "fraction": fraction, "typical": self._typical, "scale": self._scale}
        design["boosts"] = self.boosts
        return design | {"draws": round(self.rand_esu(design).draws(self._survey))}

    def rand_esu(self, design: Design) -> RandEsu:
        counter = self._request.counter(self._exact, design)
        assert isinstance(counter, RandEsu)
        return counter

    def seconds(self, design: Design) -> float:
        if design["sampler"] == "edge":
            return design["draws"] * sample_seconds(self._exact.size)
        return self.rand_esu(design).seconds(self._survey)

    def exact_seconds(self, beside: float) -> float:
        """Infinite if it is plainly more than `beside`, since forecasting a vast census is itself slow."""
        hopeless = self._exact.size > 6 - self._exact.directed and self._survey.short > _FASTEST * beside
        return float("inf") if hopeless else float(self._exact.costs(self._graph).sum())

    def fit(self, budget: float, graphs: int) -> tuple[Design, float]:
        exact = self.exact_seconds(max(budget, _QUICK)) if self._request.sampler == "esu" else float("inf")
        if budget / 4 < exact < budget * 4:
            exact = try_census(self._exact, self._network).seconds
        if exact <= budget:
            return self.exact(), exact
        least = self.largest(lambda design: design["draws"] <= 4 * FEWEST_DRAWS)

        def within(seconds: float) -> Design:
            return self.sample(max(least, self.largest(lambda design: self.seconds(design) <= seconds)))

        first = within(min(budget, _LONGEST_TRIAL))
        trial = try_census(self._request.counter(self._exact, first), self._network)
        pace = trial.seconds / self.seconds(first)
        # Where nearly every draw is a new class, memory runs out before time does.
        if self._request.palette.coloured or self._exact.size > (6 if self._exact.directed else 9):
            budget = min(budget, trial.seconds * _MOST_ROWS / graphs / max(trial.classes, 1))
        design = within(budget / pace)
        seconds = self.seconds(design) * pace
        return (self.exact(), exact) if exact <= seconds else (design, seconds)

    def largest(self, fits: Callable[[Design], bool]) -> float:
        """The largest fraction that fits, to two digits."""
        low, high = -60.0, -0.05
        for _ in range(15):
            middle = (low + high) / 2
            low, high = (middle, high) if fits(self.sample(10**middle)) else (low, middle)
        return float(f"{10**low:.2g}")
