"""The models that score sets of nodes, and their baseline."""

from functools import partial
from typing import Any

from motifmill.learning.links import choice as links
from motifmill.learning.links.protocol import Learner
from motifmill.learning.links.view import View
from motifmill.learning.models import Model, Settings
from motifmill.learning.motifs.heuristics import RULES
from motifmill.learning.motifs.motif import Motif

MODELS = {
    "auto": Model("motifs.default"),
    "seam": Model("motifs.seam", ("torch",), costly=True),
    **dict.fromkeys(RULES, Model("motifs.heuristics")),
}


def learner(name: str, motif: Motif, settings: Settings, **options: Any) -> Learner:
    return partial(MODELS[name].load().fit, settings=settings, motif=motif, **options)


def baselines(motif: Motif, view: View, settings: Settings) -> dict[str, Learner]:
    """Each rule, over the baseline for links."""
    ((name, learn),) = links.baseline(view, "auto").items()
    return {f"{rule} of {name}": learner(rule, motif, settings, rule=rule, links=learn) for rule in RULES}
