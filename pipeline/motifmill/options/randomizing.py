"""The null model."""

from dataclasses import dataclass
from typing import Any, Literal

from motifmill.errors import InputError
from motifmill.options.base import Options, option


@dataclass(frozen=True, kw_only=True)
class Seeded(Options):
    """Randomness"""

    seed: int = option(0, "Fixes all that is random.", "S", least=0, most=2**63 - 1)


@dataclass(frozen=True, kw_only=True)
class Randomizing(Options):
    """Null model"""

    replicas: int = option(1000, "The number of random networks.", "R", least=1, most=10_000_000)
    null: Literal["switch", "switch-free", "configuration", "groups", "triads"] = option(
        "switch",
        "What the random networks keep. switch: in-, out- and mutual degree. switch-free: the first two. "
        "configuration: those two, less the loops and repeats that it erases. groups: as switch, and the edges between "
        "each two --groups. triads: as switch, and the census of size 3.",
    )
    groups: Any = option(None, "For --null groups: a table of node and group, such as cell type.", "FILE", python=True)
    bipartite: bool | None = option(
        None,
        "Whether the network has two sides that the random networks must keep.  [default: told from the input]",
        off="--no-bipartite",
    )
    swaps_per_edge: int | None = option(
        None, "Switches tried per edge.  [default: fixed from a pilot chain]", "N", least=1, most=1_000_000
    )

    def check(self) -> None:
        if self.null == "groups" and self.groups is None:
            raise InputError("--null groups needs --groups FILE, a table of node and group.")
        if self.null != "groups" and self.groups is not None:
            raise InputError("--groups is for --null groups. Add that, or colour the motifs with --node-labels.")
        if self.null == "configuration" and self.swaps_per_edge is not None:
            raise InputError("--null configuration makes no switches. Leave --swaps-per-edge out.")
        if self.null == "triads" and max(getattr(self, "size", [4])) < 4:
            raise InputError("--null triads keeps the census of size 3, so it tests only --size 4 and above.")
