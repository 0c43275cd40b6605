import pickle
from dataclasses import replace
from types import SimpleNamespace

import polars as pl
import pytest

from motifmill.errors import InputError
from motifmill.options.reading import Reading
from motifmill.readers import all_rows, check_ids, open_source


@pytest.fixture(scope="session")
def load():
    """Reads a network as ingest does. `edges` is its rows as text: "a>b b>c"."""

    def load(network, **options):
        source = open_source(network, Reading.build(options))
        pieces = [pickle.loads(pickle.dumps(piece)) for piece in source.pieces]
        frame, dropped = all_rows(replace(source, pieces=pieces), Reading.build(options))
        remarks = source.remarks + check_ids(pl.concat([frame["source"], frame["target"]]).unique(), source.written)
        return SimpleNamespace(
            frame=frame,
            edges=" ".join(f"{u}>{v}" for u, v, *_ in frame.rows()),
            dropped=sum(dropped.values()),
            remarks=" ".join(remarks),
            pieces=len(pieces),
            source=source,
        )

    return load


@pytest.fixture
def save(tmp_path):
    def save(data, name="g.txt"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return save


@pytest.fixture
def read(load, save):
    return lambda data, name="g.txt", **options: load(save(data, name), **options)


@pytest.fixture
def refusal(read):
    def refusal(data, name="g.txt", **options):
        with pytest.raises(InputError) as caught:
            read(data, name, **options)
        return str(caught.value)

    return refusal
