"""Non-negative factors of the features, with the rank that describes them in the fewest bits."""

import warnings
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.cluster.vq import kmeans2
from scipy.special import entr
from sklearn.decomposition import NMF

from motifmill.errors import InputError
from motifmill.kernels.jit import Array

_MOST_FITTED, _HUBS_FITTED = 10_000, 500  # nodes
_MOST_ROLES, _PATIENCE = 32, 3
_FINEST_ERROR = 1e-9  # a mean square; an exact fit would otherwise take minus infinity bits


class Factors(NamedTuple):
    weights: Array  # [node, role]
    loadings: Array  # [role, feature], of unit length
    lengths: pl.DataFrame  # the description length of each number of roles tried


def factorise(features: Array, worth: int, roles: int | None, seed: int) -> Factors:
    """`features` is [node, feature], with the hubs first. Their errors are priced as those of `worth` columns."""
    nodes, most = len(features), min(features.shape)
    if roles is not None and roles > most:
        raise InputError(f"This network's nodes and features allow at most {most} roles. Ask for fewer --roles.")
    chosen = np.arange(min(nodes, _MOST_FITTED))
    if nodes > _MOST_FITTED:  # hubs are too rare for a uniform sample to hold them
        others = np.random.default_rng(seed).choice(nodes - _HUBS_FITTED, _MOST_FITTED - _HUBS_FITTED, replace=False)
        chosen[_HUBS_FITTED:] = _HUBS_FITTED + others
    fitted, fits, rows, best, fewest = features[chosen], {}, [], roles or 1, np.inf
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Maximum number of iterations|One of the clusters is empty")
        for rank in [roles] if roles else range(1, min(most, _MOST_ROLES) + 1):
            model = NMF(rank, init="nndsvd", tol=1e-3, random_state=seed)
            fits[rank] = model, model.fit_transform(fitted)
            weights, loadings = _normalised(fits[rank][1], model.components_)
            for_model, for_errors = _bits(fitted, weights, loadings, worth)
            # A factor that is no node's largest mends the fit, but is not a role.
            held = len(np.unique(weights.argmax(axis=1))) == rank
            rows.append((rank, for_model, for_errors, for_model + for_errors, held))
            if held and for_model + for_errors < fewest:
                best, fewest = rank, for_model + for_errors
            if rank - best == _PATIENCE:
                break
        model, known = fits[best]
        weights = model.transform(features) if nodes > _MOST_FITTED else known
    weights[chosen] = known
    lengths = pl.DataFrame(rows, ["roles", "model_bits", "error_bits", "bits", "all_held"], orient="row")
    return Factors(*_normalised(weights, model.components_), lengths)


def _normalised(weights: Array, loadings: Array) -> tuple[Array, Array]:
    """The factors' scales are arbitrary until the roles have one length; then a node's weights can be compared."""
    length = np.maximum(np.linalg.norm(loadings, axis=1), 1e-12)
    return weights * length, loadings / length[:, None]


def _bits(features: Array, weights: Array, loadings: Array, worth: int) -> tuple[float, float]:
    """The bits for the quantised factors, and for what they leave of the features, under a Gaussian code."""
    levels = max(2, int(np.ceil(np.log2(len(features)))))
    (weights, for_weights), (loadings, for_loadings) = _quantised(weights, levels), _quantised(loadings, levels)
    error = np.mean((features - weights @ loadings) ** 2)
    return for_weights + for_loadings, float(len(features) * worth / 2 * np.log2(1 + error / _FINEST_ERROR))


def _quantised(factor: Array, levels: int) -> tuple[Array, float]:
    """Lloyd and Max's quantiser, which is k-means on a line, and the entropy of its codes."""
    values, code = kmeans2(factor.ravel(), np.linspace(0, factor.max(), levels), 20, minit="matrix")
    return values[code].reshape(factor.shape), float(
        factor.size * entr(np.bincount(code) / factor.size).sum() / np.log(2)
    )
