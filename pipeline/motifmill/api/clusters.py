from typing import Any

from motifmill.analysis.clusters import find_clusters
from motifmill.api.command import command
from motifmill.errors import InputError
from motifmill.kernels.jit import Array
from motifmill.matching.reductions import Cuts, SharedPairs
from motifmill.options.locations import Clusters
from motifmill.runtime.locating import MotifJob
from motifmill.runtime.map_reduce import reduce
from motifmill.storage.folder import checksum
from motifmill.storage.tables import Tables


@command(Clusters)
def clusters(network: Any, spec: Clusters) -> Tables:
    evidence = "sweep" if spec.clusters is None else "embedding"
    with MotifJob("clusters", network, spec, ["clusters", "conductance", evidence]) as job:
        if job.finished:
            return job.finished
        graph, pairs, size = job.graph, reduce(job, SharedPairs(job.matcher)), job.matcher.size
        if pairs.is_empty():
            sought = f"motif {job.motif['id']} ({job.motif.get('labels', job.motif['edges'])})"
            raise InputError(
                f"The network has no occurrence of {'the query' if job.query else sought}, so there is "
                f"nothing to cluster. `motifmill count --size {size}` lists the motifs that it has."
            )

        def count_cuts(cluster: Array) -> Array:
            return reduce(job, Cuts(job.matcher, cluster, checksum(cluster.tobytes()))).to_series().to_numpy()

        cluster, measures, table = find_clusters(graph.info["nodes"], pairs, size, spec.clusters, spec.seed, count_cuts)
        tables = {"clusters": graph.nodes.select("node", cluster=cluster), "conductance": measures}
        occurrences = int(measures["volume"].sum()) // size
        return job.publish(tables | {evidence: graph.named(table, "node")}, motif=job.motif, occurrences=occurrences)
