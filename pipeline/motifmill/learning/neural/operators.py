"""A fixed sparse matrix that multiplies tensors, which is the step of every graph convolution."""

import warnings
from functools import cached_property
from typing import Any

import torch
from scipy import sparse


class Operator:
    """It keeps its transpose, which torch's own backward pass would sort anew at each step."""

    def __init__(self, matrix: Any, device: str, symmetric: bool = False) -> None:
        self.matrix, self.device, self._symmetric = sparse.csr_array(matrix), device, symmetric
        arrays = self.matrix.indptr.astype("i4"), self.matrix.indices.astype("i4"), self.matrix.data.astype("f4")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
            self.tensor = torch.sparse_csr_tensor(
                *map(torch.from_numpy, arrays), matrix.shape, device=device, check_invariants=False
            )

    @cached_property
    def transpose(self) -> torch.Tensor:
        return self.tensor if self._symmetric else Operator(self.matrix.T, self.device).tensor

    def dropped(self, share: float) -> "Operator":
        """Dropout, of its cells."""
        kept = self.matrix.copy()
        kept.data *= (torch.rand(kept.nnz).numpy() >= share) / (1 - share)
        kept.eliminate_zeros()
        return Operator(kept, self.device)

    def __deepcopy__(self, memo: Any) -> "Operator":
        """It never changes, so copies of a model share it."""
        return self

    def __matmul__(self, dense: torch.Tensor) -> torch.Tensor:
        return _Product.apply(dense, self)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, dense: torch.Tensor, operator: Operator) -> torch.Tensor:
        context.operator = operator
        return operator.tensor @ dense

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        return context.operator.transpose @ gradient.contiguous(), None
