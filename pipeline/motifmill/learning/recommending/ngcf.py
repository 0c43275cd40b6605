"""Neural graph collaborative filtering (Wang et al., 2019).

With L the normalised adjacency, a layer gives LeakyReLU((L + I) E W₁ + (LE ⊙ E) W₂), and drops some of its messages. A
node's vector is its own row of the table, beside each layer's row at unit length.
"""

from functools import partial

import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from motifmill.learning.neural.training import Schedule
from motifmill.learning.recommending.neural import WIDTH, Bpr, fitted, smoothing

_LAYERS, _SLOPE, _DROPOUT = 3, 0.2, 0.1
# W₁ starts as the identity and W₂ as 0, and they learn more slowly than the table. From random weights, a layer
# scrambles its neighbours' vectors for hundreds of steps.
_PACE = 0.1


class Ngcf(Bpr):
    schedule, penalty, spread = Schedule(epochs=400, patience=15, rate=0.015, averaging=0.9), 0.005, 0.03
    floats = 50 * WIDTH

    def __init__(self, users: int, items: int) -> None:
        super().__init__(users, items)
        self.changes = nn.Parameter(torch.zeros(_LAYERS, 2, WIDTH, WIDTH))

    def see(self, owned: sparse.csr_array, device: str) -> None:
        self.smooth = smoothing(owned, device)

    def propagate(self) -> list[Tensor]:
        own, layers = self.table, [self.table]
        for change, of_product in _PACE * self.changes:
            of_sum, around = change + torch.eye(WIDTH, device=own.device), self.smooth(own)
            own = leaky_relu(torch.addmm((around + own) @ of_sum, around * own, of_product), _SLOPE, inplace=True)
            own = nn.functional.dropout(own, _DROPOUT, self.training)
            layers.append(own * (torch.linalg.vector_norm(own, dim=1, keepdim=True) + 1e-12).reciprocal())
        return layers


fit = partial(fitted, Ngcf)
