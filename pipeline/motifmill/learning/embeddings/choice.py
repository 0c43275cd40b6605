"""The models that embed nodes."""

import numpy as np

from motifmill.kernels.jit import Array
from motifmill.learning.embeddings.factors import unit_rows
from motifmill.learning.embeddings.recipe import Recipe
from motifmill.learning.embeddings.structure import Structure
from motifmill.learning.models import Model, Settings

EMBEDDINGS = {
    "auto": Model("embeddings.spectral"),
    "hone": Model("embeddings.hone"),
    "rum": Model("embeddings.rum", ("gensim",), costly=True),
    "model": Model("embeddings.autoencoder", ("torch",), costly=True),
    "deepwalk": Model("embeddings.deepwalk", ("gensim",), costly=True),
}
_BY_COSINE = ("rum", "model", "deepwalk")
_PAIRS_AT_ONCE = 1 << 14


def embed(name: str, structure: Structure, settings: Settings, recipe: Recipe = Recipe()) -> Array:  # noqa: B008
    """float32 [node, dimension]. A node with no edges has zeros."""
    if not structure.adjacency.nnz:
        return np.zeros((structure.nodes, recipe.dimensions), np.float32)
    vectors = EMBEDDINGS[name].load().embedding(structure, recipe, settings)
    vectors[structure.degrees == 0] = 0
    return vectors


def pair_scores(name: str, vectors: Array, sources: Array, targets: Array) -> Array:
    """The model's own measure of how alike two nodes are: a cosine, or for a factorisation the dot product."""
    vectors, scores = unit_rows(vectors) if name in _BY_COSINE else vectors, np.empty(len(sources))
    for first in range(0, len(sources), _PAIRS_AT_ONCE):
        some = slice(first, first + _PAIRS_AT_ONCE)
        scores[some] = np.vecdot(vectors[sources[some]], vectors[targets[some]])
    return scores
