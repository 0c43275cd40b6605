"""Graphs, processes and planted faults for the runtime's tests."""

import os
import random
import subprocess
import sys
import time
from pathlib import Path

from motifmill.graph.plan import Pace
from motifmill.runtime import blocks, job, map_reduce, replicas
from motifmill.storage.checkpoints import decode

HERE = Path(__file__).parent
JOB = {"directed": True, "size": 3, "replicas": 24, "seed": 5}
FLAGS = ["--directed", "--size", "3", "--replicas", "24", "--seed", "5"]


def arcs(seed=0, nodes=40, edges=160):
    rng = random.Random(seed)
    return sorted({tuple(rng.sample(range(nodes), 2)) for _ in range(edges)})


def write_edges(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("source\ttarget\n" + "".join(f"n{u}\tn{v}\n" for u, v in rows))
    return path


def same(a, b):
    return a.motifs.equals(b.motifs) and a.replicas.equals(b.replicas)


def saved_units(out):
    return [unit for file in Path(out).glob(".motifmill/parts/*/*.parquet") for unit in decode(file.read_bytes()).units]


def visible(out):
    files = (file for file in Path(out).rglob("*") if file.is_file() and ".motifmill" not in file.parts)
    return {str(file.relative_to(out)): file.read_bytes() for file in files}


def until(condition, patience=180):
    deadline = time.monotonic() + patience
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def on_dask(patch=setattr, one_replica_a_task=False):
    """Runs even the smallest job as a long one is run."""
    patch(job, "QUICK", -1)
    if one_replica_a_task:
        patch(map_reduce, "_batches", lambda numbers, most: [[number] for number in numbers])


def in_thirds(patch=setattr, replicas=True):
    """Cuts a small graph, and perhaps its replicas, as a large one is cut."""
    on_dask(patch)
    patch(Pace, "task_seconds", lambda _, each, setup=0: each / 3 or 1)
    if replicas:
        patch(map_reduce, "_LONGEST_WHOLE_REPLICA", 0)


def cramp(patch=setattr):
    """Leaves no room for the whole graph, or for its blocks in memory."""
    on_dask(patch)
    patch(blocks, "fits_whole", lambda *_: False)
    patch(blocks, "_FEWEST_EDGES", 400)
    patch(replicas, "_BYTES_IN_BLOCKS", 10**12)


class Processes:
    """Python processes, each in a folder of its own, that can use no address but loopback."""

    def __init__(self, home):
        self.home, self.started, self.addresses = home, [], home / "addresses"
        self.addresses.touch()

    def start(self, name, *arguments, first_on_path=(), **environment):
        (folder := self.home / name).mkdir(exist_ok=True)
        path = os.pathsep.join(
            map(str, [*first_on_path, HERE / "loopback_only", HERE.parent, Path(job.__file__).parents[2]])
        )
        ours = {"PYTHONPATH": path, "ADDRESS_LOG": str(self.addresses), "AWS_EC2_METADATA_DISABLED": "true"}
        with open(folder / "log", "w") as log:
            command = [sys.executable, *map(str, arguments)]
            process = subprocess.Popen(command, cwd=folder, env=os.environ | ours | environment, stdout=log, stderr=log)
        self.started.append(process)
        process.folder = folder
        return process

    def scheduler(self, *options, name="scheduler"):
        file = self.home / f"{name}.json"
        process = self.start(
            name, "-m", "dask", "scheduler", *_LOOPBACK, "--port", 0, "--scheduler-file", file, *options
        )
        until(lambda: file.exists() and file.read_text().endswith("}"))
        process.file = str(file)
        return process

    def worker(self, name, scheduler, *options, **environment):
        own = ["--name", name, "--local-directory", self.home / name / "scratch", "--scheduler-file", scheduler.file]
        command = ["-m", "dask", "worker", *_LOOPBACK, "--no-nanny", "--nthreads", 1, "--memory-limit", "4GB"]
        return self.start(name, *command, *own, *options, **environment)

    def close(self):
        for process in self.started:
            process.kill()
            process.wait()
        assert "BLOCKED" not in self.addresses.read_text()


_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
