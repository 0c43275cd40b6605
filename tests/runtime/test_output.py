"""Results appear whole or not at all, two runs keep apart, and users' files stay."""

import errno
import importlib
import itertools
import json
import threading
from contextlib import suppress

import polars as pl
import pytest
from fsspec.implementations.memory import MemoryFileSystem

import motifmill as mm
from motifmill import cli
from motifmill.redaction import without_secrets
from motifmill.storage import locks
from motifmill.storage.folder import Folder
from motifmill.storage.manifest import FORMAT, intact, read_manifest
from motifmill.storage.output import open_output
from runtime.rig import FLAGS, JOB, arcs, same, visible, write_edges

OLD = {"a.parquet/1": b"old", "a.parquet/2": b"old", "b.parquet": b"old", "c.csv": b"old"}
NEW = {"a.parquet/1": b"new", "a.parquet/3": b"new", "b.parquet/1": b"new", "c.csv": b"new"}


class Crash(BaseException):
    pass


def publish(place, files):
    with open_output(place) as output:
        for name, data in files.items():
            output.stage(name, data)
        output.publish({"tool": "motifmill", "format": FORMAT, "command": "count", "job": {}})


def shown(folder):
    return {name: folder.read(name) for name in folder.files() if not name.startswith((".", "run.json", "mine"))}


def crashing(patch, steps):
    """Lets some changes through. After that nothing more is changed, as in a killed process."""
    left = itertools.count(steps, -1)

    def counting(change):
        def call(self, name="", *arguments, **options):
            if "lease" not in name and next(left) <= 0:
                raise Crash
            return change(self, name, *arguments, **options)

        return call

    for name in ("write", "move", "remove"):
        patch.setattr(Folder, name, counting(getattr(Folder, name)))


@pytest.mark.parametrize("store", ["disk", "objects"])
def test_a_crash_at_each_step_of_publishing(store, tmp_path):
    endings = set()
    for steps in itertools.count():
        place = f"{'memory://' * (store == 'objects')}{tmp_path}/{steps}"
        folder, crashed = Folder.at(place), True
        publish(place, OLD)
        folder.write("mine.txt", b"mine")
        with pytest.MonkeyPatch.context() as patch, suppress(Crash):
            crashing(patch, steps)
            publish(place, NEW)
            crashed = False
        assert len(set(shown(folder).values())) <= 1
        if read_manifest(folder):
            assert shown(folder) in (OLD, NEW) and read_manifest(folder)["files"].keys() == shown(folder).keys()
        if store == "disk":
            assert len(list(tmp_path.glob(f"{steps}/a.parquet/[13]"))) in (0, 2) or b"new" not in shown(folder).values()
        with pytest.MonkeyPatch.context() as patch, suppress(Crash):  # and again, while that is being mended
            crashing(patch, steps % 7)
            open_and_close(place)
        with open_output(place) as output:
            assert (
                intact(folder, output.previous) and shown(folder) in (OLD, NEW) and folder.read("mine.txt") == b"mine"
            )
        endings.add(shown(folder)["c.csv"])
        if not crashed:
            break
    assert endings == {b"old", b"new"} and steps > 15


def open_and_close(place):
    with open_output(place):
        pass


def test_publishing_on_s3_is_finished_by_the_next_run(bucket):
    folder = Folder.at(bucket) / "out"
    publish(folder.url, OLD)
    move = Folder.move

    def copy_only(self, name, to):  # a move is two steps there
        self.write(to, self.read(name))
        raise Crash

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Crash):
        patch.setattr(Folder, "move", lambda self, name, to: (copy_only if "b." in to else move)(self, name, to))
        publish(folder.url, NEW)
    assert read_manifest(folder) is None
    open_and_close(folder.url)
    assert shown(folder) == NEW and read_manifest(folder)["files"].keys() == NEW.keys()


def test_a_part_that_vanished_is_not_published(tmp_path):
    with open_output(str(tmp_path)) as output:
        output.adopt("a.parquet/1", output.graph_folder / "1", "0")
        with pytest.raises(mm.MotifmillError, match="vanished"):
            output.publish({})
    assert not visible(tmp_path)


def test_a_second_run_is_refused(edges, undisturbed, place, monkeypatch):
    monkeypatch.setattr(locks, "BEAT", 0.1)
    with open_output(place), pytest.raises(mm.InputError, match="Another motifmill run"):
        mm.run(edges, **JOB, out=place, overwrite=True)
    assert same(mm.run(edges, **JOB, out=place), undisturbed)


def test_one_of_many_gets_the_folder(place, monkeypatch):
    monkeypatch.setattr(locks, "BEAT", 0.1)
    start, decided, holders = threading.Barrier(4), threading.Barrier(4), []

    def contend():
        start.wait()
        try:
            with open_output(place):
                holders.append(1)
                decided.wait(60)
        except mm.InputError:
            decided.wait(60)

    threads = [threading.Thread(target=contend) for _ in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert holders == [1]


def test_a_disk_without_flock_has_a_lease(edges, undisturbed, tmp_path, monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("fcntl.flock", flock)
    test_a_second_run_is_refused(edges, undisturbed, str(tmp_path / "a"), monkeypatch)
    test_one_of_many_gets_the_folder(str(tmp_path / "b"), monkeypatch)
    test_a_silent_run_loses_its_lease_and_can_do_no_harm(str(tmp_path / "c"), monkeypatch)


def test_publishing_trusts_no_copy_on_azure(tmp_path, monkeypatch):
    class Azure(MemoryFileSystem):
        @classmethod
        def _strip_protocol(cls, path):
            return super()._strip_protocol(path.removeprefix("az://"))

        def cp_file(self, source, target):
            self.pipe_file(target, b"")  # all that there is while a copy is pending

    monkeypatch.setitem(importlib.import_module("fsspec.registry")._registry, "az", Azure)
    publish(place := f"az://{tmp_path.name}", NEW)
    assert shown(Folder.at(place)) == NEW


@pytest.mark.parametrize("protocol", ["sftp", "ftp", "simplecache::s3"])
def test_stores_that_may_tear_a_file_are_refused_unvisited(protocol, edges, monkeypatch):
    monkeypatch.setattr("fsspec.url_to_fs", lambda *_, **__: pytest.fail("it was visited"))
    with pytest.raises(mm.InputError, match="results go to a disk, or to s3"):
        mm.count(edges, directed=True, size=3, out=f"{protocol}://127.0.0.1/out")


def test_a_listing_that_races_with_the_first_lease(bucket, monkeypatch):
    files = Folder.files
    monkeypatch.setattr(Folder, "files", lambda self, under="": files(self, under) or ["lease"] * (under == "lease"))
    publish(bucket, NEW)
    assert shown(Folder.at(bucket)) == NEW


def test_a_silent_run_loses_its_lease_and_can_do_no_harm(bucket, monkeypatch):
    monkeypatch.setattr(locks, "BEAT", 3600)
    with open_output(bucket) as silent:
        monkeypatch.setattr(locks, "BEAT", 0.1)
        monkeypatch.setattr(locks, "SILENCE", 0.2)
        publish(bucket, NEW)
        for harm in (lambda: silent.stage("c.csv", b"late"), lambda: silent.publish({}), silent.tidy):
            with pytest.raises(mm.MotifmillError, match="took over"):
                harm()
    assert shown(Folder.at(bucket)) == NEW


def test_users_files_are_never_removed(edges, tmp_path):
    mine = {"notes.txt": b"1", "motifs.csv.bak": b"2", "parts/x.parquet": b"3", "report.html": b"4"}
    for name, data in mine.items():
        Folder.at(tmp_path).write(name, data)
    mm.count(edges, directed=True, size=3, out=tmp_path)
    with pytest.raises(mm.InputError, match=r"report\.html is in the way"):
        mm.run(edges, **JOB, out=tmp_path, overwrite=True)
    mm.ingest(edges, directed=True, out=tmp_path, overwrite=True)
    (tmp_path / "edges.parquet/mine").write_bytes(b"5")
    mm.count(edges, directed=False, size=3, out=tmp_path, overwrite=True)
    left = visible(tmp_path)
    assert left.items() >= (mine | {"edges.parquet/mine": b"5"}).items()
    assert left.keys() - mine.keys() == {"edges.parquet/mine", "motifs.csv", "motifs.parquet", "run.json"}


@pytest.mark.parametrize("seed", [5, 6], ids=["the same job", "another job"])
def test_an_edited_spreadsheet_is_kept(seed, edges, tmp_path):
    mm.run(edges, **JOB, out=tmp_path)
    (tmp_path / "motifs.csv").write_text("my notes")
    mm.run(edges, **JOB | {"seed": seed}, out=tmp_path, overwrite=seed == 6)
    assert [file.read_text() for file in tmp_path.glob("motifs.edited-*.csv")] == ["my notes"]
    assert pl.read_csv(tmp_path / "motifs.csv").height


@pytest.mark.parametrize(
    ("name", "stem"), [("nodes.parquet", "nodes"), ("edges.parquet/part-000000.parquet", "edges-*")]
)
def test_an_edited_table_is_kept(name, stem, edges, tmp_path):
    mm.ingest(edges, directed=True, out=tmp_path)
    (mine := pl.read_parquet(tmp_path / name).with_columns(note=pl.lit("mine"))).write_parquet(tmp_path / name)
    mm.ingest(edges, directed=True, out=tmp_path)
    (kept,) = tmp_path.glob(f"{stem}.edited-*.parquet")
    assert pl.read_parquet(kept).equals(mine) and pl.read_parquet(tmp_path / "edges.parquet").height == len(arcs())


@pytest.mark.parametrize("target", ["nowhere", "empty"])
def test_a_users_link_is_in_the_way(target, edges, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "motifs.csv").symlink_to(target)
    with pytest.raises(mm.InputError, match="in the way"):
        mm.count(edges, directed=True, size=3, out=tmp_path, overwrite=True)


def test_the_parent_of_a_link_is_the_shells(edges, tmp_path):
    (tmp_path / "far/away").mkdir(parents=True)
    (tmp_path / "link").symlink_to("far/away")
    mm.count(edges, directed=True, size=3, out=f"{tmp_path}/link/../out")
    assert (tmp_path / "far/out/run.json").exists()


def test_a_job_never_replaces_what_it_reads(edges, tmp_path):
    store, run = tmp_path / "store", tmp_path / "run"
    mm.ingest(edges, directed=True, out=store)
    finished = mm.run(edges, **JOB, max_q=1, min_ratio=1, min_count=1, out=run)
    (tmp_path / "to-store").symlink_to(store)
    (tmp_path / "to-run").symlink_to(run)
    before, counting = visible(tmp_path), {"directed": True, "size": 3, "overwrite": True}
    for given in ("to-store", "store/edges.parquet", "to-store/edges.parquet/*.parquet"):
        with pytest.raises(mm.InputError, match="Choose another"):
            mm.count(tmp_path / given, **counting, out=store)
    for harm in (
        lambda: mm.count(edges, **counting, node_labels=store / "nodes.parquet", out=store),
        lambda: mm.adjacency(edges, **counting, motif="auto", run=run, out=run),
        lambda: mm.adjacency(edges, **counting, motif="auto", run=finished, out=run),
        lambda: mm.compare([run, finished], out=tmp_path / "to-run", overwrite=True),
    ):
        with pytest.raises(mm.InputError, match="Choose another"):
            harm()
    assert visible(tmp_path) == before


def test_results_may_lie_beside_the_input_files_but_not_take_over_their_folder(tmp_path):
    write_edges(tmp_path / "edges.tsv", arcs())
    with pytest.raises(mm.InputError, match="a folder inside that one"):
        mm.ingest(tmp_path, directed=True, out=tmp_path)
    first, again = (mm.count(tmp_path / "*", directed=True, size=3, out=tmp_path) for _ in range(2))
    assert first.info == again.info


@pytest.mark.parametrize("journal", ["{}", "[1]", '{"format": 1}', '{"format": 1, "remove": [2], "move": {}}'])
def test_a_bad_journal_is_refused(journal, tmp_path):
    Folder.at(tmp_path).write(".motifmill/journal.json", journal.encode())
    with pytest.raises(mm.InputError, match="is damaged"):
        publish(str(tmp_path), NEW)


def test_a_damaged_result_is_noticed_and_made_again(edges, undisturbed, tmp_path):
    mm.run(edges, **JOB, out=tmp_path)
    (tmp_path / "replicas.parquet").write_bytes(b"torn")
    with pytest.raises(mm.InputError, match="damaged"):
        mm.open(tmp_path).table("replicas")
    mm.run(edges, **JOB, out=tmp_path)
    assert same(mm.open(tmp_path), undisturbed)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 99}, "Upgrade"), ({"files": None}, "damaged"), ({"files": {"../kept": ""}}, "outside the folder")],
)
def test_a_bad_manifest_is_refused(change, message, edges, tmp_path):
    info = mm.count(edges, directed=True, size=3, out=tmp_path / "out").info
    (tmp_path / "kept").touch()
    (tmp_path / "out/run.json").write_text(json.dumps(info | change))
    with pytest.raises(mm.InputError, match=message):
        mm.count(edges, directed=False, size=3, out=tmp_path / "out", overwrite=True)
    assert (tmp_path / "kept").exists()


def test_places_that_cannot_be_written(edges, bucket, capsys):
    for out in (f"{edges}/out", f"{bucket}-missing/out", "s3://bad name/out", "nonsense://x"):
        assert cli.invoke(["run", str(edges), *FLAGS, "--out", out]) == 2, out
        assert "Cannot " in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("at sftp://me:pw@host/x and more", "at sftp://host/x and more"),
        ("ftp://me:p/w@d@host/x", "ftp://host/x"),
        ("'https://host/x?sig=pw&a=1'", "'https://host/x'"),
        ("s3://bucket/part-?.tsv", "s3://bucket/part-?.tsv"),
        ("http://host:80/v@2/x", "http://host:80/v@2/x"),
    ],
)
def test_redaction(text, clean):
    assert without_secrets(text) == clean


def test_credentials_are_neither_stored_nor_shown(tmp_path, s3, bucket, capsys):
    edges = write_edges(tmp_path / "edges.tsv", arcs())
    # The memory file system takes any address, as one with logins would.
    home = Folder.at(f"memory://me:hunter2@{tmp_path.name}")
    home.write("labels.tsv", "".join(f"n{i}\t{'ab'[i % 2]}\n" for i in range(40)).encode())
    labelled = ["ingest", str(edges), "--directed", "--node-labels", f"{home.url}/labels.tsv"]
    assert cli.invoke([*labelled, "--out", f"{bucket}/out"]) == 0
    assert cli.invoke([*labelled, "--out", f"{home.url}/out"]) == 0
    assert cli.invoke(["count", f"{home.url}/none", "--directed", "--size", "3"]) == 2
    for address in ("s3://key:hun/ter2@bucket/x", "s3://key:hunter2@bucket/x"):
        assert cli.invoke([*labelled, "--out", address]) == cli.invoke(["ingest", address, "--directed"]) == 2
    everything = "".join(capsys.readouterr()).encode() + b"".join(s3.cat(s3.find(bucket)).values())
    assert b"labels.tsv" in everything and b"ter2" not in everything and b"dummy-" not in everything


@pytest.mark.parametrize("pattern", ["in/*.tsv", "in"])
def test_a_listing_sees_files_that_were_added_since_the_last(pattern, s3, bucket):
    for count in (1, 2):
        s3.pipe_file(f"{bucket}/in/{count}.tsv", f"source\ttarget\na\tb{count}\n".encode())
        assert mm.load(f"{bucket}/{pattern}", directed=True).info["edges"] == count
