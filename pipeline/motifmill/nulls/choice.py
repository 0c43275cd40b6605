"""Which null model serves a job."""

from motifmill.graph.graph import Graph
from motifmill.kernels.jit import Array
from motifmill.nulls.configuration import Configuration
from motifmill.nulls.contacts import Contacts
from motifmill.nulls.distance import Distance
from motifmill.nulls.erdos_renyi import ErdosRenyi
from motifmill.nulls.given import Given
from motifmill.nulls.groups import Groups
from motifmill.nulls.labels import Labels
from motifmill.nulls.model import NullModel, Spec
from motifmill.nulls.switch import Switch, SwitchFree
from motifmill.nulls.triads import Triads
from motifmill.options.census import Randomize, Run
from motifmill.readers import read_labels
from motifmill.storage.folder import checksum

MODELS: dict[str, type[NullModel]] = {
    "switch": Switch,
    "switch-free": SwitchFree,
    "configuration": Configuration,
    "groups": Groups,
    "triads": Triads,
    "labels": Labels,
    "erdos-renyi": ErdosRenyi,
    "distance": Distance,
    "contacts": Contacts,
    "given": Given,
}


def choose_model(graph: Graph, spec: Spec, sides: Array | None = None) -> NullModel:
    return MODELS[spec.null].of(graph, spec, sides)


def null_content(spec: Run | Randomize) -> dict[str, str]:
    """Checksums that stand in a job's identity for options that name a file."""
    if spec.groups is None:
        return {}
    table = read_labels(spec.groups).sort("node")
    return {"groups": f"the table with checksum {checksum(table.write_csv().encode())[:16]}"}
