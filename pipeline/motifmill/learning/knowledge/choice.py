"""The models that use facts and texts. Each module has `learners(knowledge, similarities, settings, ...)`."""

from motifmill.learning.models import Model

INFORMED = {
    "auto": Model("knowledge.default"),
    "tiresias": Model("knowledge.tiresias", ("torch", "gensim")),
}
