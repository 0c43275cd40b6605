"""The Kubernetes launcher, against stand-ins for the operator's library and for kr8s."""

import argparse
import importlib
import sys
import threading
from pathlib import Path
from unittest.mock import MagicMock

import pytest

NO_IMAGE = {"containerStatuses": [{"state": {"waiting": {"reason": "ImagePullBackOff", "message": "No such image"}}}]}
NO_NODE = {"conditions": [{"reason": "Unschedulable", "message": "Insufficient cpu."}]}
RUNNING = {"containerStatuses": [{"state": {"running": {}}}]}


@pytest.fixture
def kubernetes(monkeypatch):
    library = MagicMock()
    for name in ("kr8s", "dask_kubernetes", "dask_kubernetes.operator"):
        monkeypatch.setitem(sys.modules, name, library)
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "cluster")
    launcher = importlib.import_module("on_kubernetes")
    monkeypatch.setattr(launcher, "_LOOK_EVERY", 0.01)
    options = argparse.Namespace(image="image", workers=1, cores=1, memory="2G", namespace="ours", secret=[])
    library.start = lambda wait: launcher.cluster(argparse.Namespace(**vars(options), wait=wait))
    return library


@pytest.mark.parametrize(
    ("status", "wait", "cause"),
    [
        (NO_IMAGE, 3600, "ImagePullBackOff: No such image. Check --image"),
        (NO_NODE, 0, "did not start .* Insufficient cpu"),
        (RUNNING, 0, "did not start .* app.kubernetes.io/name=motifmill"),
    ],
)
def test_a_cluster_that_does_not_start_is_explained(status, wait, cause, kubernetes):
    over = threading.Event()
    kubernetes.KubeCluster.side_effect = lambda **_: over.wait()
    kubernetes.get.return_value = [MagicMock(raw={"metadata": {"name": "pod"}, "status": status})]
    with pytest.raises(SystemExit, match=cause), kubernetes.start(wait):
        pass
    over.set()


def test_a_cluster_that_starts_is_used_and_closed(kubernetes):
    made = kubernetes.KubeCluster.return_value
    with kubernetes.start(60) as cluster:
        assert cluster is made.__enter__.return_value and made.wait_for_workers.called and not made.__exit__.called
    assert made.__exit__.called
