import itertools
import math
import os
import random
import subprocess
import sys
import warnings
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motifmill
import naive
from motifmill.census.gpu import CudaEsu
from motifmill.errors import InputError, MotifmillError
from motifmill.graph.csr import Part
from motifmill.kernels.interrupts import interruptible
from motifmill.patterns.codes import motif_ids
from strategies import as_csr, as_network, cuts, graphs

pytestmark = pytest.mark.filterwarnings("error:overflow encountered:RuntimeWarning")

ARCS = {(0, 1), (1, 2), (2, 0), (2, 3), (3, 2), (3, 4), (4, 5), (1, 5), (5, 6), (6, 0), (7, 0)}


@pytest.fixture
def reshape(simulator, monkeypatch):
    """Sets the launches' shape. New device memory holds rubbish, as on a GPU."""
    launches, plain = simulator.launches, simulator.device.shape_for(1, 1)
    monkeypatch.setattr(
        launches.cuda, "device_array", lambda shape, kind: launches.cuda.to_device(np.full(shape, 0x55555555, kind))
    )
    return lambda **changes: monkeypatch.setattr(launches, "shape_for", lambda *_: plain._replace(**changes))


@pytest.fixture
def edges(tmp_path):
    path = tmp_path / "edges.tsv"
    path.write_text("source\ttarget\n" + "".join(f"n{u}\tn{v}\n" for u, v in ARCS))
    return path


def random_arcs(n, density):
    rng = random.Random(1)
    return {arc for arc in itertools.permutations(range(n), 2) if rng.random() < density}


def oracle(arcs, size, directed=True):
    arcs = arcs if directed else naive.symmetric(arcs)
    return Counter(motif_ids([naive.code(arcs, nodes) for nodes in naive.occurrences(arcs, size)], size))


@settings(max_examples=25)
@given(graphs(most=8, least=4), st.integers(3, 5), st.booleans(), st.sampled_from([20, 4096]), st.data())
def test_any_cut_and_any_pauses_add_up_to_the_brute_force_census(reshape, graph, size, directed, interval, data):
    n, arcs = graph
    reshape(interval=interval, budget=3 * interval)
    tallies = [CudaEsu(size, directed).count(as_csr(n, arcs, directed), part) for part in data.draw(cuts(n))]
    assert all(count > 0 for tally in tallies for count in tally.values())
    assert naive.by_id(tallies, size) == naive.census(arcs, size, directed)


@pytest.mark.parametrize("size,directed", [(6, True), (7, False), (9, True), (11, True), (12, True), (12, False)])
def test_large_sizes(reshape, size, directed):
    arcs = (
        random_arcs(size + 1, 0.6 / size) | {(u + 1, u) for u in range(size)} | {(u, u + 1) for u in range(1, size, 3)}
    )
    reshape(interval=200, budget=200)
    graph, found = as_csr(size + 1, arcs, directed), Counter()
    for share in range(2):
        found.update(CudaEsu(size, directed).count(graph, Part(0, size + 1, share, 2)))
    assert found == oracle(arcs, size, directed) != {}


@pytest.mark.parametrize("lanes,size,n,density", [(32, 3, 40, 0.5), (16, 4, 9, 0.3), (2, 6, 8, 0.3)])
def test_lanes_in_any_order(reshape, lanes, size, n, density):
    arcs, part = random_arcs(n, density), Part(0, 2)
    reshape(lanes=lanes, warps=1, interval=40, budget=200)
    later = {arc for arc in arcs if min(arc) >= part.stop}
    assert CudaEsu(size, True).count(as_csr(n, arcs), part) == oracle(arcs, size) - oracle(later, size)


def test_many_graphs_share_launches(reshape):
    reshape(interval=50, budget=50)
    each = [(8, ARCS), (3, set()), (7, random_arcs(7, 0.5)), (8, ARCS)]
    found = CudaEsu(5, True).count_whole((i + 10, as_network(*graph)) for i, graph in enumerate(each))
    assert list(found) == [oracle(arcs, 5) for _, arcs in each]


def test_full_shared_memory_loses_nothing(simulator, reshape, monkeypatch):
    for name in "_CACHE", "_BAG":
        monkeypatch.setattr(simulator.kernel, name, 2)
    reshape(lanes=2)
    arcs = random_arcs(9, 0.4)
    assert CudaEsu(5, True).census(as_csr(9, arcs)) == oracle(arcs, 5)


@pytest.mark.parametrize("slots,interval", [(4, 4096), (128, 1)], ids=["overflowing", "emptied often"])
def test_a_small_table_grows(reshape, slots, interval):
    reshape(slots=slots, interval=interval)
    arcs = random_arcs(8, 0.4)
    assert CudaEsu(5, True).census(as_csr(8, arcs)) == oracle(arcs, 5)


def test_a_table_that_cannot_grow_is_reported(reshape):
    reshape(slots=4, most_slots=8)
    with pytest.raises(MotifmillError, match="do not fit in the GPU's memory"):
        CudaEsu(5, True).census(as_csr(8, ARCS))


@pytest.mark.parametrize("leaves", [50_000, 2**31 - 1], ids=["32 bits", "64 bits"])
def test_counts_carry(simulator, monkeypatch, leaves):
    """Each of a star's subgraphs is told that it has many candidates."""
    warnings.filterwarnings("ignore", "overflow encountered in scalar add")  # the wraps that the kernel carries
    listed = simulator.kernel._listed
    monkeypatch.setattr(simulator.kernel, "_listed", lambda *at: (listed(*at)[0], np.int64(leaves)))
    star = as_csr(15, {(0, leaf) for leaf in range(1, 15)})
    assert list(CudaEsu(4, True).census(star).values()) == [13 * math.comb(leaves, 2)]


def test_a_stop_is_heard_between_launches(reshape):
    reshape(interval=1, budget=1)
    looks = itertools.count()
    with interruptible(lambda: next(looks) == 2), pytest.raises(MotifmillError, match="stopped"):
        CudaEsu(5, True).census(as_csr(8, ARCS))


def test_a_device_that_miscounts_stops_the_job(simulator, monkeypatch, edges):
    monkeypatch.setattr(simulator.kernel, "_bag", lambda *_: None)
    with pytest.raises(MotifmillError, match="disagree"):
        motifmill.count(edges, directed=True, size=5, device="cuda")


def test_a_run_gives_the_cpu_results(simulator, edges, caplog):
    options = {"directed": True, "size": [2, 3, 5], "replicas": 3, "seed": 1}
    assert motifmill.run(edges, device="cuda", **options).motifs.equals(motifmill.run(edges, **options).motifs)
    assert "Size 3 is counted by formulas, on the CPU" in caplog.text


def test_formulas_are_refused(edges):
    with pytest.raises(InputError, match="Formulas run on the CPU"):
        motifmill.count(edges, directed=True, size=3, device="cuda", method="formulas")


def command(edges, size, simulated):
    arguments = [sys.executable, "-m", "motifmill", "count", edges, "--directed", "--size", size, "--device", "cuda"]
    environment = os.environ | {"NUMBA_ENABLE_CUDASIM": simulated, "CUDA_VISIBLE_DEVICES": ""}
    return subprocess.run(arguments, env=environment, capture_output=True, text=True)


def test_the_command_in_the_plain_simulator(edges):
    done = command(edges, "5", "1")
    assert done.returncode == 0, done.stderr
    assert f"{oracle(ARCS, 5).total()} subgraphs in {len(oracle(ARCS, 5))} classes" in done.stdout


def test_no_gpu_exits_2_even_where_formulas_would_do(edges):
    done = command(edges, "3", "0")
    assert done.returncode == 2
    assert "NVIDIA GPU" in done.stderr and "Traceback" not in done.stderr
