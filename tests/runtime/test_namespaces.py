"""A cluster of hosts that share no disk. Each is a network namespace, and they have a route only to each other."""

import os
import shutil
import subprocess
import sys
import uuid
from contextlib import suppress
from pathlib import Path

import pytest
from distributed import Client

import motifmill as mm
from motifmill.cli import invoke
from runtime import rig

HOSTS = {"head": "10.77.0.1", "a": "10.77.0.2", "b": "10.77.0.3"}
BLOCKS = {"directed": True, "size": 3, "replicas": 1, "blocks": 3, "swaps_per_edge": 2}
# A worker's own small disk hides the client's.
OWN_DISK = ["sh", "-c", 'mount -t tmpfs -o size=4m own "$PWD" && cd "$PWD" && exec "$@"', "sh"]


def ip(*words):
    subprocess.run(["ip", *words], check=True, capture_output=True, text=True)


@pytest.fixture
def start(tmp_path):
    """Starts Python on a host, in the folder `disk`."""
    if not shutil.which("ip"):
        pytest.skip("network namespaces need iproute2")
    spaces, started = {host: f"motifmill-{uuid.uuid4().hex[:8]}-{host}" for host in HOSTS}, []
    (disk := tmp_path / "disk").mkdir()
    path = os.pathsep.join(map(str, [rig.HERE.parent, Path(mm.__file__).parents[1]]))

    def start(host, *arguments):
        command = ["ip", "netns", "exec", spaces[host], *OWN_DISK * (host != "head"), sys.executable, *arguments]
        with open(tmp_path / f"{len(started)}.log", "w") as log:
            environment = os.environ | {"PYTHONPATH": path, "TMPDIR": str(disk), "PWD": str(disk)}
            started.append(subprocess.Popen(command, cwd=disk, env=environment, stdout=log, stderr=log))
        started[-1].log = Path(log.name)
        return started[-1]

    try:
        try:
            connect(spaces)
            subprocess.run(["ip", "netns", "exec", spaces["a"], *OWN_DISK, "true"], cwd=disk, check=True)
        except subprocess.CalledProcessError as error:
            pytest.skip(f"network namespaces with disks of their own cannot be made here: {error.stderr or error}")
        yield start
    finally:
        for process in started:
            process.kill()
            process.wait()
        for space in spaces.values():
            with suppress(subprocess.CalledProcessError):
                ip("netns", "delete", space)


def connect(spaces):
    head = spaces["head"]
    for host, space in spaces.items():
        ip("netns", "add", space)
        if host == "head":
            ip("-n", head, "link", "add", "net", "type", "bridge")
        else:
            ip("-n", head, "link", "add", f"to-{host}", "type", "veth", "peer", "name", "net", "netns", space)
            ip("-n", head, "link", "set", f"to-{host}", "master", "net", "up")
        ip("-n", space, "address", "add", f"{HOSTS[host]}/24", "dev", "net")
        for device in ("lo", "net"):
            ip("-n", space, "link", "set", device, "up")


def test_hosts_that_share_no_disk(start, tmp_path):
    disk, scheduler = tmp_path / "disk", f"tcp://{HOSTS['head']}:8786"
    edges = rig.write_edges(disk / "edges.tsv", rig.arcs(3, 150, 700))
    other = rig.write_edges(disk / "other.tsv", rig.arcs())
    dask = {host: ["--host", at, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"] for host, at in HOSTS.items()}
    head = start("head", "-m", "dask", "scheduler", *dask["head"])
    for host in "ab":
        start(host, "-m", "dask", "worker", scheduler, *dask[host], "--no-nanny", "--nthreads", "1")
    client = start("head", "-c", f"import runtime.test_namespaces as test; test.commands({scheduler!r}, {head.pid})")
    status, said = client.wait(600), client.log.read_text()
    assert status == 0, said

    assert rig.same(mm.open(disk / "run"), mm.run(edges, **rig.JOB))
    assert mm.open(disk / "count").motifs.equals(mm.count(edges, directed=True, size=3).motifs)
    assert rig.same(mm.open(disk / "blocks"), mm.run(edges, **BLOCKS))
    assert mm.open(disk / "count").info["blocks"] == mm.open(disk / "blocks").info["blocks"] == 4
    assert rig.same(mm.open(disk / "full"), mm.run(other, **rig.JOB))
    full, lost = said.partition("FULL DISK\n")[2].split("LOST SCHEDULER\n")
    assert full.count("The worker at") == 1 and f"The worker at tcp://{HOSTS['b']}:" in full and "No space left" in full
    assert lost.startswith("Error: The Dask scheduler was lost") and lost.count("\n") == 1


def commands(scheduler, scheduler_pid):
    """The client's process."""

    def command(*words):
        return invoke([*words, "--scheduler", scheduler, "--quiet"])

    rig.on_dask(one_replica_a_task=True)
    with Client(scheduler, set_as_default=False) as client, pytest.MonkeyPatch.context() as patch:
        client.wait_for_workers(2, timeout=180)
        assert set(client.run(os.path.exists, os.path.abspath("edges.tsv")).values()) == {False}
        assert command("run", "edges.tsv", *rig.FLAGS, "--out", "run") == 0
        assert command("count", "edges.tsv", "--directed", "--size", "3", "--blocks", "4", "--out", "count") == 0
        rig.cramp(patch.setattr)
        mm.run("edges.tsv", **BLOCKS, out="blocks", scheduler=scheduler)
        patch.undo()

        print("FULL DISK", flush=True)
        (b,) = (worker for worker in client.nthreads() if HOSTS["b"] in worker)
        client.run(os.system, "cat /dev/zero > filler", workers=[b])
        assert command("run", "other.tsv", *rig.FLAGS, "--out", "full") == 0

    print("LOST SCHEDULER", flush=True)
    patch.setattr(
        "motifmill.storage.checkpoints.Checkpoints.save", lambda _, result: os.kill(scheduler_pid, 9) or result
    )
    assert command("run", "edges.tsv", *rig.FLAGS, "--out", "lost") == 1
