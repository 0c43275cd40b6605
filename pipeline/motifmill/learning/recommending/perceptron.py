"""A trained NeuMF as arrays, so that workers can score with it and need no torch."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from motifmill.kernels.jit import Array
from motifmill.learning.recommending.ranking import DENSE_STEP, Factors


@dataclass(frozen=True)
class Perceptron:
    product: Factors
    users: Array  # each one's term of the first layer
    items: Array
    second: Array
    second_bias: Array
    last: Array
    last_bias: Array

    @property
    def seconds(self) -> float:
        return self.product.seconds + 2 * len(self.items) * self.second.size * DENSE_STEP

    def scores(self, users: Array, histories: sparse.csr_array) -> Array:
        found, items = self.product.scores(users, histories), np.ascontiguousarray(self.items.T)
        for column, own in enumerate(self.users[users]):
            # max(a + b, 0) = max(a, -b) + b, and the b passes through the next layer once for all the items.
            bias = own @ self.second + self.second_bias
            hidden = np.maximum(self.second.T @ np.maximum(items, -own[:, None]), -bias[:, None])
            found[:, column] += self.last @ hidden + (self.last @ bias + self.last_bias)
        return found
