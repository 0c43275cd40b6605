"""The commands that say where motifs lie."""

from dataclasses import MISSING, dataclass
from typing import Any

from motifmill.errors import InputError
from motifmill.options.base import option
from motifmill.options.census import OnGraph
from motifmill.options.circuits import Naming
from motifmill.options.collecting import Collecting
from motifmill.options.randomizing import Seeded


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class OneMotif(Naming):
    """Motif"""

    motif: str | int | None = option(
        None, "An id, a name such as bi-fan, M1 to M7, arcs such as 'a->b b->c', or auto with --run.", "ID"
    )
    size: int | None = option(None, "Nodes in the motif.  [default: as the motif tells]", "K", least=2, most=12)
    run: Any = option(None, "The finished run whose representative motif --motif auto takes.", "DIR", python=True)

    def check(self) -> None:
        if self.motif is None and self.query is None:
            raise InputError("--motif is required: an id, a name such as bi-fan, or arcs. Or give a --query.")
        if self.motif == "auto" and self.colouring is not None:
            raise InputError("--motif auto takes its colouring from the run. Leave --colouring out.")
        if (self.motif == "auto") != (self.run is not None):
            raise InputError("--motif auto and --run DIR go together: auto takes the representative motif of that run.")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Instances(OneMotif, OnGraph, Seeded):
    """List the occurrences of a motif.

    Writes the tables `instances` and `participation`. Column n0 holds the motif's node 0, n1 its node 1, and so on;
    a query's columns are named as its nodes.

    Example: motifmill instances edges.tsv --directed --motif bi-fan --out bifans/
    """

    limit: int | None = option(None, "Draw a uniform sample of N occurrences.", "N", least=1, most=2**62)
    node: tuple[str | int, ...] = option((), "Keep the occurrences that touch this node. Repeat it for more.", "ID")

    revision = 2


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Orbits(Collecting, OnGraph):
    """Count the graphlet degree vector of each node or edge.

    Writes the tables `orbits` and `legend`, which describes each orbit.

    Example: motifmill orbits edges.tsv --undirected --size 5 --out orbits/
    """

    size: int = option(MISSING, "Nodes in the largest graphlets: up to 5, or 4 directed.", "K", least=2, most=5)
    edges: bool = option(False, "Count the orbits of edges instead of nodes.")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Adjacency(OneMotif, OnGraph):
    """Count the occurrences of a motif that each pair of nodes shares.

    Writes the tables `adjacency` (source, target, weight; each pair once) and `nodes`.

    Example: motifmill adjacency edges.tsv --directed --motif M6 --out matrix/
    """


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Clusters(OneMotif, OnGraph, Seeded):
    """Cluster the nodes so that few occurrences of a motif are cut.

    Writes the tables `clusters` (node, cluster), `conductance`, and `sweep` or `embedding`.

    Example: motifmill clusters edges.tsv --directed --motif bi-fan --out clusters/
    """

    clusters: int | None = option(
        None, "Make N clusters by k-means.  [default: the sweep cut of the largest component]", "N", least=2, most=1000
    )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Cores(OnGraph):
    """Find each edge's Triangle K-Core number, and the dense subgraphs at each level.

    Writes the tables `cores` (source, target, triangle_core), `subgraphs` and `members`. Directions are ignored.

    Example: motifmill cores edges.tsv --undirected --out cores/
    """


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Roles(OnGraph, Seeded):
    """Find the structural roles of the nodes, by RolX.

    Writes the tables `roles` (node, role, a weight per role), `meanings`, `features`, `loadings` and `lengths`.

    Example: motifmill roles edges.tsv --directed --out roles/
    """

    roles: int | None = option(None, "The number of roles.  [default: by description length]", "N", least=1, most=64)
    orbits: int | None = option(None, "Add the orbit counts up to size K to the features.", "K", least=3, most=5)
