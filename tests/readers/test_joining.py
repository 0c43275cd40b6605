"""Many small files are read together, and give what they would give one by one."""

import random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import motifmill as mm
from motifmill.readers import joining


def written(folder, texts):
    for i, text in enumerate(texts):
        (folder / f"part-{i:03}.txt").write_text(text)
    return folder


@given(st.integers(0, 2**32), st.sampled_from(["\t", ",", " "]), st.sampled_from(["{}", "n{}"]))
def test_files_give_the_same_graph_joined_or_apart(tmp_path_factory, seed, separator, name):
    rng, texts = random.Random(seed), []
    above = rng.choice([[], [["source", "target"]], [["# a note"], ["from", "to"]]])
    for _ in range(6):
        rows = [[name.format(rng.randrange(2, 40)) for _ in "uv"] for _ in range(rng.randint(3, 6))]
        odd = rng.choice([[]] * 6 + [[["source", "target"]], [["# another note"]], [[""]]])
        text = rng.choice(["\n", "\r\n"]).join(separator.join(row) for row in (odd or above) + rows)
        texts.append(text + rng.choice(["", "\n"]))
    folder = written(tmp_path_factory.mktemp("parts"), texts)
    joined = mm.load(folder, directed=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(joining, "_MOST_JOINED", -1)
        apart = mm.load(folder, directed=True)
    assert (joined.fingerprint, joined.info["rows"]) == (apart.fingerprint, apart.info["rows"])
    assert joined.info["read"]["files"] == 6


def test_a_layout_is_found_once_and_a_fault_names_its_own_file_and_line(tmp_path, monkeypatch):
    reads, read = [], joining.read_file
    monkeypatch.setattr(joining, "read_file", lambda *given: reads.append(given) or read(*given))
    texts = [f"pre,post,n\n{i},{i + 1},1\n{i},{i + 2},{'x' if i == 70 else 2}\n" for i in range(100)]
    assert mm.load(written(tmp_path, texts), directed=True).info["edges"] == 200 and len(reads) < 4
    with pytest.raises(mm.InputError, match=r"part-070\.txt, line 3: the weight is 'x'"):
        mm.load(tmp_path, directed=True, weight="n")


def test_a_file_with_its_columns_in_another_order_is_read_by_its_own_header(tmp_path):
    written(tmp_path, ["source,target\na,b\n", "source,target\nb,c\n", "target,source\nd,c\n"])
    assert sorted(mm.load(tmp_path, directed=True).edges.rows()) == [("a", "b"), ("b", "c"), ("c", "d")]


def test_small_parquet_files_are_joined_while_their_columns_agree(tmp_path):
    for i in range(9):
        part = pl.DataFrame(
            {"source": [i], "target": [i + 1], "n": [None if i == 3 else 1]},
            dict.fromkeys(["source", "target", "n"], pl.Int64),
        )
        (part.select("target", "n", "source") if i == 6 else part).write_parquet(tmp_path / f"{i}.parquet")
    assert sorted(mm.load(tmp_path, directed=True).edges.rows()) == [(i, i + 1) for i in range(9)]
    with pytest.raises(mm.InputError, match=r"3\.parquet, row 1: the weight is empty"):
        mm.load(tmp_path, directed=True, weight="n")
