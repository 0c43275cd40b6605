"""The models that recommend. Each module has `fit(task) -> Fitted`."""

from motifmill.learning.models import Model

MODELS = {
    "auto": Model("recommending.graph_filter"),
    "item-knn": Model("recommending.item_knn"),
    "mf": Model("recommending.mf", ("torch",)),
    "neumf": Model("recommending.neumf", ("torch",)),
    "lightgcn": Model("recommending.lightgcn", ("torch",)),
    "ngcf": Model("recommending.ngcf", ("torch",)),
}
BASELINE = "popular"
