"""The commands. A specification's docstring is its help, and api/NAME.py holds its function, with _ for -."""

from motifmill.options import (
    batch,
    census,
    compiling,
    learning,
    links,
    locations,
    motifs,
    nodes,
    recommending,
    translating,
    viewing,
)
from motifmill.options.base import Options

COMMANDS: dict[str, type[Options]] = {
    "run": census.Run,
    "count": census.Count,
    "estimate": census.Estimate,
    "ingest": census.Ingest,
    "randomize": census.Randomize,
    "instances": locations.Instances,
    "orbits": locations.Orbits,
    "adjacency": locations.Adjacency,
    "clusters": locations.Clusters,
    "cores": locations.Cores,
    "roles": locations.Roles,
    "embed": nodes.Embed,
    "classify-nodes": nodes.ClassifyNodes,
    "classify-graphs": learning.ClassifyGraphs,
    "predict-links": links.PredictLinks,
    "predict-motifs": motifs.PredictMotifs,
    "recommend": recommending.Recommend,
    "report": viewing.Report,
    "compare": viewing.Compare,
    "describe": translating.Describe,
    "export": translating.Export,
    "batch": batch.Batch,
    "compile": compiling.Compile,
}
