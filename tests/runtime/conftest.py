import logging
import os
import uuid

import fsspec
import pytest

import motifmill as mm
from motifmill.runtime.dask_engine import DaskEngine
from runtime.rig import JOB, Processes, arcs, on_dask, write_edges


@pytest.fixture(scope="session")
def edges(tmp_path_factory):
    return write_edges(tmp_path_factory.mktemp("input") / "edges.tsv", arcs())


@pytest.fixture(scope="session")
def undisturbed(edges):
    return mm.run(edges, **JOB)


@pytest.fixture
def small_tasks(monkeypatch):
    """A task for each replica."""
    on_dask(monkeypatch.setattr, one_replica_a_task=True)


@pytest.fixture
def counted(monkeypatch):
    """The units of the tasks that finish. Each of its `faults` is called with the list as it grows."""

    class Units(list):
        faults = ()

    units, original = Units(), DaskEngine.map

    def watched(self, *arguments):
        for task, result in original(self, *arguments):
            if getattr(task.tag, "worth_keeping", False):
                for fault in units.faults:
                    fault(units)
                units.extend(result.units)
            yield task, result

    on_dask(monkeypatch.setattr)
    monkeypatch.setattr(DaskEngine, "map", watched)
    return units


@pytest.fixture
def said(caplog):
    """motifmill's notices."""
    caplog.set_level(logging.INFO, "motifmill")
    return lambda: caplog.text


@pytest.fixture
def processes(tmp_path_factory):
    started = Processes(tmp_path_factory.mktemp("processes"))
    yield started
    started.close()


@pytest.fixture(scope="session")
def s3():
    """moto's S3 server on loopback. This process and those that it starts know no other endpoint or keys."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
            patch.delenv(name)
        for name, value in {
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ACCESS_KEY_ID": "dummy-key",
            "AWS_SECRET_ACCESS_KEY": "dummy-secret",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }.items():
            patch.setenv(name, value)
        from moto.server import ThreadedMotoServer

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        server.start()
        endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        patch.setenv("AWS_ENDPOINT_URL", endpoint)
        patch.setenv("FSSPEC_S3_ENDPOINT_URL", endpoint)
        patch.setitem(fsspec.config.conf, "s3", {"endpoint_url": endpoint})
        yield fsspec.filesystem("s3", use_listings_cache=False)
        server.stop()


@pytest.fixture
def bucket(s3):
    s3.mkdir(name := uuid.uuid4().hex)
    return f"s3://{name}"


@pytest.fixture(params=["disk", "s3"])
def place(request, tmp_path):
    return str(tmp_path / "out") if request.param == "disk" else f"{request.getfixturevalue('bucket')}/out"
