from typing import Any

import numpy as np
import polars as pl

from motifmill.api.adjacency import motif_pairs, plan_pairs
from motifmill.api.command import command
from motifmill.api.locating import MotifJob
from motifmill.api.result import Result
from motifmill.errors import InputError
from motifmill.kernels.jit import Array
from motifmill.kernels.random import SAMPLE, stream
from motifmill.matching import Matcher
from motifmill.matching.pairs import add_cuts
from motifmill.matching.search import Search
from motifmill.options.locations import Clusters
from motifmill.storage.folder import checksum


@command(Clusters)
def clusters(network: Any, spec: Clusters) -> Result:
    from threadpoolctl import threadpool_limits

    from motifmill.analysis import spectral
    from motifmill.analysis.matrices import symmetric

    evidence = "sweep" if spec.clusters is None else "embedding"
    with MotifJob("clusters", network, spec, ["clusters", "conductance", evidence]) as job:
        if job.finished:
            return job.finished
        plan, size = plan_pairs(job), job.matcher.size
        source, target, weight = (column.to_numpy() for column in motif_pairs(job, plan))
        if not len(weight):
            raise InputError(
                f"The network has no occurrence of motif {job.motif['id']} ({job.motif['edges']}), so there is "
                f"nothing to cluster. `motifmill count --size {size}` lists the motifs that it has."
            )
        weights, seed = symmetric(job.graph.info["nodes"], source, target, weight), stream(spec.seed, SAMPLE) >> 32
        with threadpool_limits(1):  # threads would add up in an order that follows their number
            if spec.clusters is None:
                cluster, against, table = spectral.sweep_cut(weights, int(seed))
            else:
                cluster, against, table = spectral.k_means(weights, spec.clusters, int(seed))

        placed, apart = cluster != spectral.NO_CLUSTER, cluster[source] != cluster[target]
        volume, links = np.zeros((2, len(against)), np.int64)
        np.add.at(volume, cluster[placed], weights.sum(axis=1)[placed])
        for end in (source, target):
            np.add.at(links, cluster[end[apart]], weight[apart])
        cut = links // (size - 1)  # an occurrence of up to three nodes can be cut in one way only
        if size > 3 and links.any():
            title = f"Measuring clusters {checksum(cluster.tobytes())[:6]}"
            cut = job.executor.total(title, plan["ranges"], job.searching(_count_cuts, cluster.astype(np.int32)))
        smaller = np.minimum(volume, against - volume)
        measures = {
            "cluster": np.arange(len(against)),
            "nodes": np.bincount(cluster[placed]),
            "volume": volume // (size - 1),
            "cut": cut,
            "motif_conductance": cut / (smaller // (size - 1)),
            "conductance": links / smaller,
        }
        tables = {
            "clusters": job.graph.nodes.select("node", cluster=pl.Series(cluster).replace(spectral.NO_CLUSTER, None)),
            "conductance": pl.DataFrame(measures),
            evidence: job.graph.named(table, "node"),
        }
        occurrences = int(volume.sum()) // (size * (size - 1))
        return job.publish(job.result(tables, motif=job.motif, occurrences=occurrences))


def _count_cuts(matcher: Matcher, search: Search, cluster: Array, first: int, stop: int) -> Array:
    cuts = np.zeros(cluster.max() + 1, np.int64)
    for rows in matcher.blocks(search, first, stop):
        add_cuts(rows, cluster, cuts)
    return cuts
