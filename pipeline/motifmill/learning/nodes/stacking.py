"""Stacking (Wolpert, 1992): several models' scores become one probability, by weights fitted to labels left out."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize, special

from motifmill.kernels.jit import Array
from motifmill.learning.nodes.ridge import Scores

# Penalties, beside the summed log loss. The lasso's drops a model that helps only by chance.
_LASSO, _ON_WEIGHTS, _ON_BIASES = 4.0, 0.1, 5.0


def stacked(scores: Sequence[Scores], targets: Array) -> tuple[Array, Array]:
    """The probabilities of those asked about, and each model's weight. None is negative, which would exploit leaks."""
    spreads = np.array([max(each.left_out.std(), 1e-9) for each in scores])
    seen, count = np.array([each.left_out.ravel() for each in scores]) / spreads[:, None], len(scores)
    prior = np.log(targets.sum(axis=0) + 0.1)

    def loss(values: Array) -> tuple[float, Array]:
        logits = (values[:count] @ seen).reshape(targets.shape) + prior + values[count:]
        logits -= logits.max(axis=1, keepdims=True)
        odds = np.exp(logits)
        sums = odds.sum(axis=1, keepdims=True)
        errors = odds / sums - targets
        total = np.log(sums).sum() - np.vdot(logits, targets) + penalties @ values**2 / 2 + lasso * values[:count].sum()
        gradient = np.append(seen @ errors.ravel() + lasso, errors.sum(axis=0)) + penalties * values
        return total / len(targets), gradient / len(targets)

    lasso = min(_LASSO, len(targets) / 40)
    penalties = np.repeat([_ON_WEIGHTS, _ON_BIASES], [count, len(prior)])
    bounds = [(0, None)] * count + [(None, None)] * len(prior)
    best = optimize.minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-5).x
    logits = sum(weight * each.asked for weight, each in zip(best[:count] / spreads, scores)) + prior + best[count:]
    return special.softmax(logits, axis=1), best[:count]
