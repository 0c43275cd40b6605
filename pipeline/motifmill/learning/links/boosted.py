"""Gradient boosting on any features of pairs."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit

from motifmill.kernels.jit import Array
from motifmill.learning.boosting import Boosting
from motifmill.learning.links.examples import Examples
from motifmill.learning.links.features import Describe
from motifmill.learning.links.view import View
from motifmill.learning.models import Settings

_SHOWN = 300  # pairs that tell the features' importance


@dataclass(frozen=True)
class Boosted:
    """A score is the chance of a link, were half of the pairs missing links and the others uniform non-edges."""

    describe: Describe
    boosting: Boosting

    def __call__(self, view: View, pairs: Array) -> Array:
        return expit(self.boosting.log_odds(self.describe(view, pairs).to_numpy()))

    def importance(self, examples: Examples, random: np.random.Generator) -> pl.DataFrame:
        pairs = random.permutation(examples.pairs)[:_SHOWN]
        return self.boosting.importance(self.describe(examples.view, pairs), random)


def boost(examples: Iterable[Examples], describe: Describe, settings: Settings) -> Boosted:
    features, truth = zip(*((describe(each.view, each.pairs), each.truth) for each in examples))
    return Boosted(describe, Boosting(pl.concat(features), np.concatenate(truth), settings))
