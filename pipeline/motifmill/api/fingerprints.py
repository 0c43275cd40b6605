from typing import Any

from motifmill.api.command import command
from motifmill.api.count import count_one
from motifmill.errors import InputError
from motifmill.graph.collection import is_collection
from motifmill.learning.fingerprints import Fingerprints, from_cells, from_motifs
from motifmill.options.census import Count, Fingerprint
from motifmill.runtime.collections import fingerprint_cells, require_collection
from motifmill.runtime.job import Job
from motifmill.storage.tables import Tables, as_frame


@command(Fingerprint)
def fingerprints(networks: Any, spec: Fingerprint) -> Fingerprints:
    if not isinstance(networks, Tables):
        with Job("count", networks, spec, []) as job:
            return fingerprints_of(job, spec)
    if "motifs" not in networks.tables or not is_collection(networks.info["graph"]):
        raise InputError("Fingerprints come from many networks, or from the result of `count` or `run` on them.")
    motifs, names = networks.table("motifs"), networks.table("networks")["network"]
    if missing := set(spec.size) - set(networks.info["options"]["size"]):
        raise InputError(f"That result has no size {min(missing)}.")
    return from_motifs(motifs.filter(motifs["size"].is_in(spec.size)), names, networks.info["graph"]["directed"])


def fingerprints_of(job: Job, spec: Count) -> Fingerprints:
    names = require_collection(job.graph)["network"]
    return from_cells(map(as_frame, fingerprint_cells(job, spec, count_one)), names, job.graph.directed)
