"""Item-kNN (Deshpande and Karypis, 2004): each of a user's items votes, by their cosine, for those nearest to it."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from motifmill.kernels.jit import Array
from motifmill.learning.products import compact, scaled
from motifmill.learning.recommending.holdout import Fitted, Task
from motifmill.learning.recommending.ranking import Rank, Ranked, Ranking

_NEIGHBOURS = (10, 25, 60, 150, 400)
_STEP = 5e-9  # seconds, in a product of two sparse matrices


@dataclass(frozen=True)
class Product:
    """The scores are the rows of `left @ right`."""

    left: sparse.csr_array
    right: sparse.csr_array

    @property
    def seconds(self) -> float:
        return _STEP * float(np.diff(self.right.indptr)[self.left.indices].sum()) / self.left.shape[0]

    def scores(self, users: Array, histories: sparse.csr_array) -> Array:
        return (self.left[users] @ self.right).T.toarray("C")


def nearest(owned: sparse.csr_array, neighbours: int, rank: Rank) -> Ranked:
    """Each item's nearest others. The evaluator finds them, with items in the place of users."""
    unit, items = scaled(1, owned, np.maximum(owned.sum(0), 1) ** -0.5), owned.shape[1]
    return rank(Ranking(Product(compact(unit.T), unit), compact(sparse.eye_array(items)), neighbours), np.arange(items))


def votes(owned: sparse.csr_array, near: Ranked, neighbours: int) -> Product:
    rows, ranks = np.nonzero(near.scores[:, :neighbours] > 0)
    cosines = sparse.coo_array((near.scores[rows, ranks], (rows, near.items[rows, ranks])), (owned.shape[1],) * 2)
    return Product(owned, compact(cosines))


def fit(task: Task) -> Fitted:
    scorer = partial(votes, task.seen, nearest(task.seen, _NEIGHBOURS[-1], task.rank))
    chosen = task.climb(scorer, {"neighbours": 60}, {"neighbours": _NEIGHBOURS})
    count = chosen["neighbours"]
    return Fitted(scorer(count), chosen, lambda owned: votes(owned, nearest(owned, count, task.rank), count))
