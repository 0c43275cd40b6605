"""A comparison's report.html."""

import math

import polars as pl

from motifmill.storage.manifest import Manifest
from motifmill.views.pages import render
from motifmill.views.profiles import panels
from motifmill.views.sketch import Inks, sketches
from motifmill.views.timelines import timelines

MEASURES = {"profile": "normalized z", "ratio_profile": "normalized abundance"}
_MOST_CLASSES, _MOST_CARDS, _MOST_TIMELINES = 22, 6, 60


def render_comparison(info: Manifest, profiles: pl.DataFrame, history: pl.DataFrame | None) -> bytes:
    palette, measure = Inks.seen(profiles, history), info["options"]["measure"]
    charts = []
    for panel in panels(profiles, measure):
        panel = panel.latest()
        (classes, values), (order, r) = panel.weightiest(_MOST_CLASSES), panel.families()
        charts.append(
            {
                "panel": panel,
                "classes": list(zip(classes.to_dicts(), sketches(classes, panel.directed, palette))),
                "lines": values.tolist(),
                "order": order,
                "r": [[None if math.isnan(cell) else cell for cell in row] for row in r.tolist()],
            }
        )
    lines = [] if history is None else list(timelines(history, _MOST_CARDS))
    page = render(
        "comparison.html",
        info=info,
        measure=MEASURES[measure],
        palette=palette,
        panels=charts,
        timelines=[
            (line, list(zip(line.classes.to_dicts(), sketches(line.classes, line.directed, palette))))
            for line in lines[:_MOST_TIMELINES]
        ],
        unshown=max(0, len(lines) - _MOST_TIMELINES),
    )
    return page.encode()
