from typing import Any

import polars as pl

from motifmill.api.command import command
from motifmill.errors import InputError
from motifmill.ingestion.node_sets import numbered_sets, read_sets, require_known
from motifmill.kernels.jit import Array
from motifmill.learning.links.choice import HEURISTICS, MODELS, baseline, learner
from motifmill.learning.links.protocol import judged, likeliest, require_examples, scored
from motifmill.learning.links.view import View
from motifmill.notices import counted
from motifmill.options.links import PredictLinks
from motifmill.runtime.learning import learning
from motifmill.runtime.links import sides_given, view_of
from motifmill.runtime.locating import LocatingJob
from motifmill.storage.tables import Tables

_ENDS = ["source", "target"]


class _Predicting(LocatingJob):
    spec: PredictLinks

    def read_more(self) -> dict[str, Any]:
        spec = self.spec
        if spec.pairs is None:
            nodes = pl.Series([str(node) for node in spec.node], dtype=pl.String).unique().sort()
            self.asked = numbered_sets(nodes.to_frame(), self.graph)
            return {"node": nodes.to_list()} | sides_given(self)
        self.asked = read_sets(spec.pairs, "--pairs", _ENDS, self.graph)
        return {"pairs": self.asked.digest} | sides_given(self)


@command(PredictLinks)
def predict_links(network: Any, spec: PredictLinks) -> Tables:
    model = MODELS[spec.model]
    model.check(spec.model, spec.device)
    with _Predicting("predict-links", network, spec, ["links", "evaluation", "features"]) as job:
        if job.finished:
            return job.finished
        asked, option = job.asked, "--node" if spec.pairs is None else "--pairs"
        view = view_of(job, asked.strangers, spec.bipartite)
        if len(asked.numbers):
            require_known(asked, option)
        job.remark(asked.remark(option), *_remarks(spec, view, asked.numbers))
        with learning(job) as settings:
            if spec.model not in HEURISTICS:
                require_examples(view, settings, "--model adamic-adar needs no training.")
            elif view.sides is not None:
                raise InputError(
                    f"--model {spec.model} gives 0 to every link of a two-mode network, as its ends have no common "
                    "neighbour. Use the default model, or --no-bipartite to score pairs within a side."
                )
            top = None if spec.node else spec.top
            own = {"top": top} if spec.model == "auto" else {"hops": spec.hops, "dimensions": spec.dimensions}
            learners = {spec.model: learner(spec.model, settings, **own)} | baseline(view, spec.model)
            done = judged(view, learners, model.costly, settings, top)
            if spec.top is None:
                pairs, scores = asked.numbers, scored(done.scorer, view, asked.numbers)
            else:
                pairs, scores = likeliest(done.scorer, view, spec.top, asked.numbers[:, 0] if spec.node else None)
        links = asked.named(pairs, _ENDS).with_columns(score=scores)
        return job.publish({"links": links} | done.tables, protocol=done.protocol, two_mode=view.sides is not None)


def _remarks(spec: PredictLinks, view: View, pairs: Array) -> list[str]:
    remarks = []
    if view.directed and spec.model in (*HEURISTICS, "seal"):
        remarks.append(f"--model {spec.model} ignores the edges' directions. The default model uses them.")
    if spec.pairs is not None and (linked := int(view.linked(pairs).sum())):
        scoring = " Those score 1." * (spec.model not in HEURISTICS)
        remarks.append(f"The network already links {linked:,} of the {counted(len(pairs), 'pair')}.{scoring}")
    if spec.pairs is not None and (impossible := int((~view.possible(pairs)).sum())):
        why = "to itself" if view.sides is None else "to itself or to its own side"
        remarks.append(f"{impossible:,} of the {counted(len(pairs), 'pair')} would link a node {why}. Those score 0.")
    return remarks
