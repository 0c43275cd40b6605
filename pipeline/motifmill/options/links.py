"""The command that predicts links."""

from dataclasses import dataclass
from typing import Any, Literal

from motifmill.errors import InputError
from motifmill.options.base import option
from motifmill.options.census import OnGraph
from motifmill.options.learning import Training
from motifmill.options.randomizing import Seeded

_EMBEDDINGS = ("hone", "rum", "model", "deepwalk")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PredictLinks(Training, OnGraph, Seeded):
    """Score the links that are missing, or yet to form.

    Scores the pairs that you give, or finds the likeliest. Writes the tables `links`, `evaluation` and `features`.

    Example: motifmill predict-links edges.tsv --undirected --top 100 --out results/
    """

    pairs: Any = option(None, "A table of source and target, to be scored in its order.", "FILE", python=True)
    top: int | None = option(None, "In place of --pairs: find the N likeliest new links.", "N", least=1, most=10**6)
    node: tuple[str | int, ...] = option((), "With --top: find N links from this node. May be repeated.", "ID")
    model: Literal[
        "auto", "common-neighbours", "jaccard", "adamic-adar", "seal", "hone", "rum", "model", "deepwalk"
    ] = option(
        "auto", "auto is gradient boosting on graphlets and walks. seal, rum, model and deepwalk need motifmill[learn]."
    )
    bipartite: bool | None = option(
        None, "Whether links only join two sides.  [default: told from the input]", off="--no-bipartite"
    )
    hops: int | None = option(
        None, "For seal: how far its subgraphs reach.  [default: 1, or 2 if sparse or two-mode]", "H", least=1, most=3
    )
    dimensions: int | None = option(None, "For an embedding: its width.  [default: 128]", "D", least=2, most=1024)

    def check(self) -> None:
        if (self.pairs is None) == (self.top is None):
            raise InputError("Give either --pairs FILE, to score those, or --top N, to find the likeliest links.")
        if self.node and self.top is None:
            raise InputError("--node goes with --top. To score a node's pairs, list them in --pairs.")
        if self.hops and self.model != "seal":
            raise InputError("--hops is for --model seal.")
        if self.dimensions and self.model not in _EMBEDDINGS:
            raise InputError(f"--dimensions is for the embeddings: {', '.join(_EMBEDDINGS)}.")
        if (self.epochs or self.device != "cpu") and self.model not in ("seal", "model"):
            raise InputError("--epochs and --device are for the neural models, seal and model.")
