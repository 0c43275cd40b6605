"""Stores what this release writes, for later ones to read: python tests/stored/make.py tests/stored/format-N

A folder that has been released is never made again.
"""

import shutil
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import motifmill as mm
from motifmill.example import planted_network
from motifmill.runtime import census_job, census_plan
from motifmill.runtime.plan import cut
from motifmill.storage.checkpoints import Checkpoints


def in_thirds(counters, replicas, threads, resident):
    costs = [counter.costs(resident.network.csr) for counter in counters]
    return census_plan.Plan([cut(cost, cost.sum() / 3) for cost in costs], False)


def interrupt(network, parts, **options):
    save, saved = Checkpoints.save, []

    def save_some(self, part):
        if len(saved) == parts:
            raise KeyboardInterrupt
        saved.append(save(self, part))

    with (
        patch.object(Checkpoints, "save", save_some),
        patch.object(census_job, "make_plan", in_thirds),
        patch.object(census_job, "task_seconds", lambda *_: 0.0),
        suppress(KeyboardInterrupt),
    ):
        mm.run(network, workers=1, **options)


if __name__ == "__main__":
    home = Path(sys.argv[1])
    home.mkdir()
    store = mm.ingest(planted_network(30), directed=True, out=home / "store")
    mm.run(store, size=3, replicas=6, seed=1, out=home / "finished")
    # One stops among the replicas, and one inside the network's own census, by enumeration.
    interrupt(store, 6, size=3, replicas=12, seed=1, out=home / "among-replicas")
    interrupt(store, 1, size=5, replicas=2, seed=1, out=home / "in-the-census")
    for name in ("store", "finished"):
        shutil.rmtree(home / name / ".motifmill")
    for lock in home.glob("*/.motifmill/lock"):
        lock.unlink()
