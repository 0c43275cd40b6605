"""Inputs on the web, in pipes, and in folders that also hold results."""

import io
import os
import random
import sys
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import motifmill as mm
from motifmill.errors import InputError

TEXT, EDGES = b"1 2\n2 3\n1 3\n", "1>2 2>3 1>3"


@pytest.fixture
def web():
    """A server that, like many, ignores ranges. It gives its address, its files and the requests that it had."""
    files, requests = {}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path[1:].partition("?")[0]
            requests.append(name)
            data = files.get(self.path[1:]) or files.get(name, b"")
            self.send_response(200 if data else 403 if name == "private" else 404)
            self.send_header("Content-Length", str(len(data) + 9 * (name == "cut.txt")))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}", files, requests
        server.shutdown()


def test_a_web_address_is_fetched_once(load, web):
    address, files, requests = web
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("edges.txt", TEXT)
        archive.writestr("README", random.Random(0).randbytes(100_000))
    files |= {"g.zip": data.getvalue(), "g.txt": TEXT}
    assert load(f"{address}/g.zip").edges == load(f"{address}/g.txt?dl=1").edges == EDGES
    assert requests == ["g.zip", "g.txt"]


@pytest.mark.parametrize("name,cause", [("cut.txt", "cannot be downloaded"), ("private", "403"), ("no", "not found")])
def test_a_failed_download_is_refused(load, web, name, cause):
    address, files, _ = web
    files["cut.txt"] = TEXT
    with pytest.raises(InputError, match=cause) as caught:
        load(f"{address}/{name}?token=secret")
    assert "secret" not in str(caught.value)


def test_pipes(load, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT)))
    assert load("-").edges == EDGES
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[TEXT], daemon=True).start()
    assert load(pipe).edges == EDGES


def test_results_among_the_inputs_add_no_edges(load, save, tmp_path):
    folder = save(TEXT, "in/g.txt").parent
    mm.ingest([(7, 8), (8, 9)], directed=True, out=folder / "store", quiet=True)
    mm.count(folder, directed=True, size=2, out=folder / "counts", quiet=True)
    for location in (folder, folder / "*", folder / "**/*.*", tmp_path):
        assert load(location).edges == EDGES
    assert load(folder / "store/edges.parquet/*").frame.height == 2


def test_which_names_are_passed_over(load, save):
    folder = save("1 2\n2 3\n", "in/a.txt").parent
    save("1 3\n", "in/licensees.txt")
    save("8 9\n", "in/.a.txt")
    assert load(folder).edges == load(folder / "*.txt").edges == EDGES
    assert load(folder / ".*.txt").edges == "8>9"


def test_the_input_may_be_given_by_its_name():
    assert mm.load(network=[(1, 2), (2, 3)], directed=True, quiet=True).info["edges"] == 2


def test_a_signed_address_is_sent_as_it_is(load, web):
    address, files, _ = web
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("g/edges.txt")
        member.size = len(TEXT)
        archive.addfile(member, io.BytesIO(TEXT))
    files["a%2Cb/%7Eget?sig=x%2Fy%3D%3d&t=1%3A2"] = files["my%20g.tgz"] = data.getvalue()
    assert load(f"{address}/a%2Cb/%7Eget?sig=x%2Fy%3D%3d&t=1%3A2").edges == load(f"{address}/my g.tgz").edges == EDGES
