"""The one evaluator: it scores every item for a batch of users, and keeps each one's best that they do not have."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse

from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array, i64, kernel, step

NONE = -1  # in place of an item, for a user who has nearly all
BATCH = 128  # users: enough for BLAS to run at its full speed
DENSE_STEP, SPARSE_STEP = 2.5e-11, 1e-10  # seconds for a multiplication and an addition
_LOOK = 2e-9  # seconds for each score


class Scorer(Protocol):
    """It holds arrays and no network of torch's, so a worker needs no extra."""

    @property
    def seconds(self) -> float:
        """Roughly, for each user."""

    def scores(self, users: Array, histories: sparse.csr_array) -> Array:
        """A new float32 array [item, user] in C's order. `histories` has these users' rows."""


class Ranked(NamedTuple):
    items: Array  # [user, rank], or NONE
    scores: Array


@dataclass(frozen=True)
class Popular:
    """An item's score is the share of the users who have it."""

    shares: Array
    seconds = 0.0

    @classmethod
    def of(cls, owned: sparse.csr_array) -> "Popular":
        return cls((np.bincount(owned.indices, minlength=owned.shape[1]) / owned.shape[0]).astype(np.float32))

    def scores(self, users: Array, histories: sparse.csr_array) -> Array:
        return np.repeat(self.shares[:, None], len(users), axis=1)


@dataclass(frozen=True)
class Factors:
    """A score is the product of a user's vector and an item's."""

    users: Array
    items: Array

    @property
    def seconds(self) -> float:
        return self.items.size * DENSE_STEP

    def scores(self, users: Array, histories: sparse.csr_array) -> Array:
        return self.items @ self.users[users].T


class Ranking:
    """A scorer, and the matrix [user, item] of what is not to be offered."""

    def __init__(self, scorer: Scorer, owned: sparse.csr_array, top: int) -> None:
        self.scorer, self.owned, self.top, self.popular = scorer, owned, min(top, owned.shape[1]), Popular.of(owned)
        # Ties go to the popular. Items' own numbers follow their degree before any were hidden, which would leak.
        shuffled = np.random.default_rng(0).permutation(owned.shape[1])
        self.order = shuffled[np.argsort(-self.popular.shares[shuffled], kind="stable")]

    @property
    def seconds(self) -> float:
        """For each user."""
        return self.scorer.seconds + _LOOK * (len(self.order) + 100 * self.top)

    def __call__(self, users: Array) -> Ranked:
        return joined([self._batch(users[first : first + BATCH]) for first in range(0, len(users), BATCH)])

    def _batch(self, users: Array) -> Ranked:
        check_interrupt()
        histories = self.owned[users]
        scores, sizes = self.scorer.scores(users, histories), np.diff(histories.indptr)
        scores[:, sizes == 0] = self.popular.shares[:, None]
        scores[histories.indices, np.repeat(np.arange(len(users)), sizes)] = -np.inf
        return best_of(scores, self.order, self.top)


def best_of(scores: Array, order: Array, top: int) -> Ranked:
    """The highest in each column of [item, user], apart from -inf. Ties go to the first in the `order`."""
    best, places = np.full((scores.shape[1], top), -np.inf, np.float32), np.zeros((scores.shape[1], top), np.int32)
    _keep_best(scores, order, best, places, best[:, 0].copy())
    by_rank = np.lexsort((places, -best))
    best, places = np.take_along_axis(best, by_rank, 1), np.take_along_axis(places, by_rank, 1)
    return Ranked(np.where(best > -np.inf, order[places], NONE).astype(np.int32), best)


Rank = Callable[[Ranking, Array], Ranked]  # ranks for some users, here or on the workers


def joined(parts: list[Ranked]) -> Ranked:
    return Ranked(*map(np.vstack, zip(*parts)))


@kernel
def _keep_best(scores: Array, order: Array, best: Array, places: Array, floor: Array) -> None:
    """Each user has a heap of scores and places in the `order`, with the worst at its root and in `floor`."""
    for place in range(len(order)):
        row = scores[order[place]]
        for user in range(len(floor)):
            if row[user] > floor[user]:
                _replace_root(best, places, user, row[user], place)
                floor[user] = best[user, 0]


@step
def _replace_root(best: Array, places: Array, user: int, score: float, place: int) -> None:
    """Of two equal scores, the later is the worse. The new one is the latest of all."""
    at, size = i64(0), best.shape[1]
    while 2 * at + 1 < size:
        child, other = 2 * at + 1, min(2 * at + 2, size - 1)
        if (best[user, other], places[user, child]) < (best[user, child], places[user, other]):
            child = other
        if best[user, child] >= score:
            break
        best[user, at], places[user, at], at = best[user, child], places[user, child], child
    best[user, at], places[user, at] = score, place
