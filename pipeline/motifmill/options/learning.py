"""The commands that learn."""

from dataclasses import dataclass
from typing import Any, Literal

from motifmill.errors import InputError
from motifmill.options.base import Options, option
from motifmill.options.census import OnGraph
from motifmill.options.collecting import Collecting
from motifmill.options.randomizing import Seeded


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Training(Options):
    """Neural models"""

    epochs: int | None = option(
        None, "Train for at most N epochs.  [default: as the model needs]", "N", least=1, most=10**6
    )
    device: Literal["cpu", "cuda"] = option("cpu", "Where to train: the CPU's cores, or an NVIDIA GPU.")

    def check(self) -> None:
        if getattr(self, "model", None) == "auto" and (self.epochs or self.device != "cpu"):
            raise InputError("--epochs and --device are for the neural models. Choose one with --model.")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ClassifyGraphs(Collecting, Training, OnGraph, Seeded):
    """Learn the labels of networks or molecules from those that are known, and predict the others.

    Writes the tables `predictions`, `evaluation`, `held_out` and `drivers`, and report.html, which draws the motifs
    that drive each label.

    Example: motifmill classify-graphs molecules.csv --smiles smiles --labels toxic --out results/
    """

    labels: Any = option(
        None,
        "A table of network and label, or a column of a SMILES table.  [default: a TU folder's own]",
        "FILE",
        python=True,
    )
    model: Literal["auto", "hm-gnn", "gin"] = option(
        "auto", "auto is a support vector machine on motif fingerprints. The others need motifmill[learn]."
    )
    size: tuple[int, ...] = option(
        (), "Nodes in the fingerprints' motifs. Repeat it for more.  [default: from 2, as many as are quick]", "K",
        least=2, most=12,
    )  # fmt: skip
    also: Any = option(
        (), "For hm-gnn: another labelled set to train on, read as INPUT is. May be repeated.", "DIR",
        python=True, several=True,
    )  # fmt: skip
    motif_edges: bool | None = option(
        None, "For hm-gnn: whether motifs that share an atom are linked.  [default: yes]", off="--no-motif-edges"
    )

    def check(self) -> None:
        if self.model != "hm-gnn" and (self.other_sets or self.motif_edges is not None):
            raise InputError("--also and --motif-edges are for --model hm-gnn.")

    @property
    def other_sets(self) -> list[Any]:
        return list(self.also) if isinstance(self.also, list | tuple) else [self.also]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ToPyg(Collecting, OnGraph):
    """Convert many networks into a list of PyTorch Geometric's `Data`.

    `x` holds any node labels one-hot, and then the orbit counts. `edge_attr` holds any edge labels one-hot, and `y` the
    number of a TU set's graph label. `network` and `node` hold the ids.
    """

    orbits: int = option(4, "Nodes in the largest graphlets: up to 5, or 4 directed.", "K", least=2, most=5)

    def check(self) -> None:
        if self.out is not None:
            raise InputError("to_pyg writes nothing. Save its list with torch.save.")
