"""A sample of occurrences by trial and rejection, where that is far quicker than counting them."""

from functools import partial
from typing import Any

import numpy as np

from motifmill.api.locating import MotifJob, prepared, require_free_memory
from motifmill.kernels.jit import Array
from motifmill.kernels.random import SAMPLE, stream
from motifmill.matching import Matcher
from motifmill.matching.drawing import count_trees, draw_occurrences
from motifmill.runtime.pool import Task
from motifmill.runtime.progress import Progress
from motifmill.runtime.worker_cache import Resident

_WORTH_DRAWING = 3.0  # seconds of counting
_TRIALS, _SECONDS = 1 << 19, 0.15  # of a batch


def draw_sample(job: MotifJob, plan: dict[str, Any], limit: int, seed: int) -> Array | None:
    """The first `limit` distinct occurrences of the seed's batches, or None once counting promises to be quicker."""
    if plan["seconds"] < _WORTH_DRAWING or plan["fewest"] < 4 * limit:
        return None
    need = 32 * job.matcher.size * (limit + job.graph.info["pairs"])
    require_free_memory(need, "The sample and its tables", "Give a smaller --limit, or use a larger machine.")
    rows, done = np.empty((0, job.matcher.size), np.uint32), 0
    with Progress("Drawing", limit) as progress:
        while len(rows) < limit:
            needed = done * limit / (len(rows) + 1)
            if needed * _SECONDS > plan["seconds"]:
                return None
            # The rounds follow from the draws alone, so the workers cannot change which way is taken.
            batches = range(done, max(done + 1, min(2 * done, int(needed) + 1)))
            tasks = [Task(partial(_draw, job.matcher, seed, batch, 2 * limit), 0, batch) for batch in batches]
            found = {task.tag: drawn for task, drawn in job.pool.map(tasks, progress, job.graph)}
            before, done = len(rows), batches.stop
            rows = _distinct(np.concatenate([rows, *(found[batch] for batch in batches)]))[:limit]
            progress.advance(len(rows) - before)
    return rows


def _draw(matcher: Matcher, seed: int, batch: int, most: int, resident: Resident) -> Array:
    search = prepared(matcher, resident)
    trees = resident.shared("trees", lambda _: count_trees(search))
    return draw_occurrences(search, trees, _TRIALS, stream(seed, SAMPLE, batch))[:most]


def _distinct(rows: Array) -> Array:
    """The first row of each set of nodes."""
    sets = np.sort(rows, axis=1).view(f"V{rows.itemsize * rows.shape[1]}")
    return rows[np.sort(np.unique(sets, return_index=True)[1])]
