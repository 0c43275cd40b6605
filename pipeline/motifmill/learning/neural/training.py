"""The one training loop."""

import copy
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from motifmill.errors import InputError, MotifmillError
from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array
from motifmill.learning.models import Settings

M = TypeVar("M", bound=torch.nn.Module)


class Schedule(NamedTuple):
    """For Adam."""

    epochs: int  # at most, unless the user says otherwise
    patience: int  # epochs without a better validation score, after which it stops
    rate: float
    decay: float = 0.0  # of the weights
    averaging: float = 0.0  # the decay per step of a moving average of the weights, which is what is validated


def require_device(device: str) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("--device cuda needs an NVIDIA GPU and a CUDA build of torch. Leave it out to use the CPU.")


@contextmanager
def seeded(settings: Settings) -> Iterator[None]:
    """Leaves the caller's own torch as it was."""
    threads = torch.get_num_threads()
    with torch.random.fork_rng([torch.cuda.current_device()] if settings.device == "cuda" else []):
        torch.manual_seed(settings.seed)
        torch.set_num_threads(settings.threads)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


def batches(rows: Array, most: int, random: np.random.Generator) -> list[Array]:
    """The rows, shuffled into batches of about equal size."""
    return np.array_split(random.permutation(rows), -(-len(rows) // most))


def _average(decay: float, averages: list[torch.Tensor], values: list[torch.Tensor], steps: torch.Tensor) -> None:
    """It forgets faster at first, or the random start would linger."""
    get_ema_multi_avg_fn(min(decay, int(steps) / (int(steps) + 10)))(averages, values, steps)


def train(
    build: Callable[[], M],
    losses: Callable[[M], Iterable[torch.Tensor]],
    validate: Callable[[M], float] | None,
    schedule: Schedule,
    settings: Settings,
) -> M:
    """Gives the model, ready to predict, as it was at the epoch with the highest `validate`, or else at the last.

    `losses` yields one epoch's batches' losses. Each is a step, between which Ctrl-C is heard.
    """
    epochs = settings.epochs or schedule.epochs
    with seeded(settings), settings.stage("Training", epochs) as progress:
        model = build().to(settings.device)
        optimizer = torch.optim.Adam(model.parameters(), schedule.rate, weight_decay=schedule.decay, fused=True)
        average = None
        if schedule.averaging:
            average = AveragedModel(model, multi_avg_fn=partial(_average, schedule.averaging), use_buffers=True)
        judged: M = average.module if average else model
        best, best_epoch, kept = -np.inf, 0, None
        for epoch in range(epochs):
            model.train()
            for loss in losses(model):
                check_interrupt()
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
                if average:
                    average.update_parameters(model)
            with torch.no_grad():
                score = validate(judged.eval()) if validate else epoch
            if score > best:
                best, best_epoch, kept = score, epoch, validate and copy.deepcopy(judged.state_dict())
            progress.advance(1)
            if epoch - best_epoch >= schedule.patience:
                break
        if best == -np.inf:
            raise MotifmillError("Training diverged: no epoch gave a finite validation score. Try another --seed.")
        if kept:
            judged.load_state_dict(kept)
        return judged.eval().requires_grad_(False)
