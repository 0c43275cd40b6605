"""Which null model serves a job."""

from motifmill.errors import InputError
from motifmill.graph.graph import Graph
from motifmill.nulls.configuration import Configuration
from motifmill.nulls.groups import Groups, number_groups
from motifmill.nulls.model import NullModel
from motifmill.nulls.switch import Switch, SwitchFree
from motifmill.nulls.triads import Triads
from motifmill.options.census import Estimate, Randomize, Run
from motifmill.readers import read_labels
from motifmill.storage.folder import checksum

SWITCHING = {"switch": Switch, "switch-free": SwitchFree, "triads": Triads}


def choose_model(graph: Graph, spec: Run | Randomize | Estimate) -> NullModel:
    if spec.null == "configuration":
        return Configuration(spec.seed)
    if spec.null == "groups":
        groups, ungrouped = number_groups(graph.nodes["node"], read_labels(spec.groups))
        return Groups(spec.seed, spec.swaps_per_edge, groups=groups, ungrouped=ungrouped)
    if spec.null == "triads" and graph.coloured:
        raise InputError(
            "--null triads keeps the uncoloured census of size 3, and this network has colours. "
            "Read it without labels, or choose another --null."
        )
    return SWITCHING[spec.null](spec.seed, spec.swaps_per_edge)


def null_content(spec: Run | Randomize) -> dict[str, str]:
    """Checksums that stand in a job's identity for options that name a file."""
    if spec.groups is None:
        return {}
    table = read_labels(spec.groups).sort("node")
    return {"groups": f"the table with checksum {checksum(table.write_csv().encode())[:16]}"}
