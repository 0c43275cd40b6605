"""DeepWalk (Perozzi, Al-Rfou and Skiena, 2014): skip-gram on uniform random walks. It knows nothing of motifs."""

from motifmill.kernels.jit import Array
from motifmill.learning.embeddings.recipe import Recipe
from motifmill.learning.embeddings.skipgram import skipgram
from motifmill.learning.embeddings.structure import Structure
from motifmill.learning.embeddings.walks import Walks, over_nodes
from motifmill.learning.models import Settings


def embedding(structure: Structure, recipe: Recipe, settings: Settings) -> Array:
    walks = Walks(over_nodes(structure.adjacency), structure.degrees, recipe, settings.seed)
    return skipgram(walks, structure.nodes, recipe.dimensions, settings, recipe.window, settings.epochs or 1)
