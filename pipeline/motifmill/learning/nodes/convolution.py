"""What the graph networks share: their input, and training on the whole graph at each step."""

from collections.abc import Callable, Iterator

import torch
from scipy import sparse
from torch import nn

from motifmill.kernels.jit import Array
from motifmill.learning.embeddings.choice import embed
from motifmill.learning.labels import known
from motifmill.learning.metrics import brier
from motifmill.learning.models import Settings
from motifmill.learning.neural.operators import Operator
from motifmill.learning.neural.training import Schedule, train
from motifmill.learning.nodes.task import Task
from motifmill.learning.splits import holdout

_DROPOUT = 0.5
_ENOUGH = 500  # labels. Of fewer, a tenth would be too few to choose an epoch by, and sorely missed.
_VALIDATED = Schedule(1000, 50, 0.01, decay=5e-5)
# With nothing to stop it, a network learns a few labels by heart unless it is hindered.
_FIXED, _WORDS_DROPPED, _LABEL_SMOOTHING = Schedule(120, 1, 0.01, decay=1e-3, averaging=0.95), 0.85, 0.3


class Inputs:
    """The nodes' features, or for want of any, their default embedding."""

    def __init__(self, task: Task, settings: Settings) -> None:
        features = embed("auto", task.structure, settings) if task.features is None else task.features
        self.width, device = features.shape[1], settings.device
        self.whole = (
            Operator(features, device) if sparse.issparse(features) else torch.as_tensor(features, device=device)
        )

    def dropped(self, harshly: bool) -> Operator | torch.Tensor:
        if isinstance(self.whole, Operator):
            return self.whole.dropped(_WORDS_DROPPED if harshly else _DROPOUT)
        # Each of a few measurements may be needed, where many dimensions repeat each other.
        return dropout(self.whole, self.width >= 32)


class Fitted:
    """A model, trained on some labels. `build` gives a module from inputs to each node's logits."""

    def __init__(self, build: Callable[[], nn.Module], inputs: Inputs, numbers: Array, settings: Settings) -> None:
        training, self._inputs = known(numbers), inputs
        if validated := len(training) >= _ENOUGH:
            training, validation = (training[each] for each in holdout(numbers[training], 0.1, settings.random(3)))
        rows, labels = (torch.as_tensor(each, device=settings.device) for each in (training, numbers[training]))

        def losses(model: nn.Module) -> Iterator[torch.Tensor]:
            logits = model(inputs.dropped(harshly=not validated))[rows]
            yield nn.functional.cross_entropy(logits, labels, label_smoothing=0 if validated else _LABEL_SMOOTHING)

        def validate(model: nn.Module) -> float:
            return brier(numbers[validation], self._probabilities(model, validation))

        self.model = train(
            build, losses, validate if validated else None, _VALIDATED if validated else _FIXED, settings
        )

    def probabilities(self, rows: Array) -> Array:
        return self._probabilities(self.model, rows)

    def _probabilities(self, model: nn.Module, rows: Array) -> Array:
        return model(self._inputs.whole)[rows].softmax(1).double().cpu().numpy()


def glorot(rows: int, columns: int) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_uniform_(torch.empty(rows, columns)))


def dropout(values: torch.Tensor, training: bool) -> torch.Tensor:
    """torch's own draws its mask several times more slowly on a CPU."""
    return values * ((torch.rand_like(values) >= _DROPOUT) / (1 - _DROPOUT)) if training else values
