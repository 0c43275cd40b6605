"""What a model of nodes' labels is given."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from motifmill.learning.embeddings.factors import standardised
from motifmill.learning.embeddings.products import inverse, scaled
from motifmill.learning.embeddings.recipe import Recipe
from motifmill.learning.embeddings.structure import Structure
from motifmill.patterns.pattern import Pattern

_FEWEST_WORDS, _DENSEST_WORDS = 32, 0.25


@dataclass(frozen=True)
class Task:
    structure: Structure
    classes: int
    labelled: int  # nodes
    features: Any = None  # [node, feature], as `prepared` gives them
    recipe: Recipe = Recipe()
    # MotifNet's
    form: str = "m"
    order: int = 2  # of its polynomials
    motifs: tuple[Pattern, ...] = ()  # by default, all of three nodes
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)  # a model's first fit puts here what it learnt


def prepared(features: sparse.csr_array) -> Any:
    """Many columns that are mostly zero are taken for words, and others for measurements. No column's unit matters.

    Words stay sparse, weighted by IDF, in unit rows. Measurements are standardised, with their outliers drawn in.
    """
    nodes, width = features.shape
    features = features.copy()
    features.data *= inverse(abs(features).max(axis=0).toarray())[features.indices]
    features = features.astype(np.float32)
    if width < _FEWEST_WORDS or features.nnz > _DENSEST_WORDS * width * np.count_nonzero(np.diff(features.indptr)):
        return standardised(np.arcsinh(standardised(features.toarray()))) / np.float32(width**0.5)
    holders = np.bincount(features.indices, minlength=width)
    features.data *= (1 + np.log((1 + nodes) / (1 + holders)))[features.indices]
    return scaled(features, inverse(features.power(2).sum(axis=1), 0.5))
