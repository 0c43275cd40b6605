"""Stores what this release writes, for later ones to read:

    PYTHONPATH=tests python tests/stored/make.py tests/stored/format-N

A folder that has been released is never made again.
"""

import shutil
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import motifmill as mm
from motifmill.example import planted_network
from motifmill.storage.checkpoints import Checkpoints
from runtime.rig import in_thirds, on_dask


def interrupt(network, parts, **options):
    save, saved = Checkpoints.save, []

    def save_some(self, part):
        if len(saved) == parts:
            raise KeyboardInterrupt
        saved.append(save(self, part))
        return saved[-1]

    in_thirds(replicas=False)
    on_dask(one_replica_a_task=True)
    with patch.object(Checkpoints, "save", save_some), suppress(KeyboardInterrupt):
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
