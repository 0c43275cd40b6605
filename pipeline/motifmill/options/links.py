"""The command that predicts links."""

from dataclasses import dataclass
from typing import Any, Literal

from motifmill.errors import InputError
from motifmill.options.base import Options, option
from motifmill.options.census import OnGraph
from motifmill.options.learning import Training
from motifmill.options.randomizing import Seeded

_EMBEDDINGS = ("hone", "rum", "model", "deepwalk")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Facts(Options):
    """A knowledge graph"""

    facts: Any = option(None, "A table of head, relation and tail. May be repeated.", "FILE", python=True, several=True)
    texts: Any = option(None, "A table of node and description.", "FILE", python=True)
    aliases: Any = option(None, "A table with two names for one entity in each row.", "FILE", python=True)
    prevalence: float | None = option(
        None, "For tiresias: the share of all pairs that are truly linked.  [default: as in the network]", "P",
        least=1e-9, most=0.99,
    )  # fmt: skip

    @property
    def informed(self) -> bool:
        return self.facts is not None or self.texts is not None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PredictLinks(Facts, Training, OnGraph, Seeded):
    """Score the links that are missing, or yet to form.

    Scores the pairs that you give, or finds the likeliest. Writes the tables `links`, `evaluation` and `features`.
    With --facts or --texts it also serves nodes that have no links yet, and gives each score a reason.

    Example: motifmill predict-links edges.tsv --undirected --top 100 --out results/
    """

    pairs: Any = option(None, "A table of source and target, to be scored in its order.", "FILE", python=True)
    top: int | None = option(None, "In place of --pairs: find the N likeliest new links.", "N", least=1, most=10**6)
    node: tuple[str | int, ...] = option((), "With --top: find N links from this node. May be repeated.", "ID")
    model: Literal[
        "auto", "common-neighbours", "jaccard", "adamic-adar", "seal", "hone", "rum", "model", "deepwalk", "tiresias"
    ] = option(
        "auto",
        "auto is gradient boosting on graphlets, walks and any facts. "
        "seal, rum, model, deepwalk and tiresias need motifmill[learn].",
    )
    bipartite: bool | None = option(
        None, "Whether links only join two sides.  [default: told from the input]", off="--no-bipartite"
    )
    hops: int | None = option(
        None, "For seal: how far its subgraphs reach.  [default: 2, or 1 if dense]", "H", least=1, most=3
    )
    dimensions: int | None = option(
        None, "For an embedding: its width.  [default: 128, or 100 for tiresias]", "D", least=2, most=1024
    )

    def check(self) -> None:
        if (self.pairs is None) == (self.top is None):
            raise InputError("Give either --pairs FILE, to score those, or --top N, to find the likeliest links.")
        if self.node and self.top is None:
            raise InputError("--node goes with --top. To score a node's pairs, list them in --pairs.")
        if self.hops and self.model != "seal":
            raise InputError("--hops is for --model seal.")
        if self.dimensions and self.model not in (*_EMBEDDINGS, "tiresias"):
            raise InputError(f"--dimensions is for tiresias and the embeddings: {', '.join(_EMBEDDINGS)}.")
        if self.informed and self.model not in ("auto", "tiresias"):
            raise InputError(
                f"--model {self.model} goes by the links alone. --facts and --texts are for auto and tiresias."
            )
        if self.model == "tiresias" and not self.informed:
            raise InputError("--model tiresias compares nodes by what is known of them. Give --facts, --texts or both.")
        if self.prevalence and self.model != "tiresias":
            raise InputError("--prevalence is for --model tiresias.")
        if (self.epochs or self.device != "cpu") and self.model not in ("seal", "model", "tiresias"):
            raise InputError("--epochs and --device are for the neural models, seal, model and tiresias.")
