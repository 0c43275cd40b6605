"""The census by enumeration on an NVIDIA GPU. Only workers import CUDA, so a client needs none of it."""

import collections
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from motifmill.census.counter import GPU, Counter, Tally, Wrapper
from motifmill.census.esu import Esu
from motifmill.census.esu.probe import forecast
from motifmill.census.formulas import FORMULAS
from motifmill.errors import InputError, MotifmillError
from motifmill.graph.csr import Csr, Part, from_arcs
from motifmill.graph.network import Network
from motifmill.kernels.jit import Array
from motifmill.notices import log
from motifmill.patterns.codes import motif_ids

# Guesses, not measurements. They set the size of tasks and the first forecast.
_PER_SUBGRAPH, _PER_GRAPH = 5e-11, 2e-3
_HOST_BYTES = 100_000_000  # the first table, and its copy


def cuda_counter(size: int, directed: bool, method: str) -> Counter:
    if method == "formulas":
        raise InputError("Formulas run on the CPU, so --method formulas cannot go with --device cuda. Leave one out.")
    if size == 2:
        log.warning("Size 2 needs no enumeration, so it is counted on the CPU, not the GPU.")
        return BesideGpu(size, directed, Esu(size, directed))
    if method == "auto" and (size, directed) in FORMULAS:
        log.warning(f"Size {size} is counted by formulas, on the CPU. With --method esu the GPU would enumerate it.")
        return BesideGpu(size, directed, FORMULAS[size, directed](size, directed))
    return CudaEsu(size, directed)


@dataclass(frozen=True)
class CudaEsu(Counter):
    resource = GPU

    def verify(self) -> None:
        from motifmill.census.gpu.device import SIMULATED

        # One kernel serves all sizes. The second graph has long lists and work for many warps, to bring out races.
        self._compare(_trial_graph(self.size + 2, 4, self.directed))
        if not SIMULATED:
            CudaEsu(5, self.directed)._compare(_trial_graph(150, 600, self.directed))

    def _compare(self, graph: Csr) -> None:
        tally, expected = Esu(self.size, self.directed).census(graph), collections.Counter[int]()
        for motif, count in zip(motif_ids(list(tally), self.size), tally.values()):
            expected[motif] += count
        if collections.Counter(self.census(graph)) != expected:
            raise MotifmillError(
                f"The GPU and the CPU disagree on a small test graph at size {self.size}, so nothing was counted. "
                "Leave --device out, and please report this with the output of nvidia-smi."
            )

    def costs(self, graph: Csr) -> Array:
        return forecast(graph, self.size).subgraphs * _PER_SUBGRAPH + _PER_GRAPH / max(len(graph.split), 1)

    def memory(self, nodes: int, pairs: int, threads: int) -> int:
        return _HOST_BYTES + 32 * nodes + 10 * pairs

    def count(self, prepared: Csr, part: Part) -> Tally:
        from motifmill.census.gpu.launches import count_on_device

        return count_on_device([prepared], self.size, part)[0]

    def count_whole(self, replicas: Iterable[tuple[int, Network]]) -> Iterator[Tally]:
        from motifmill.census.gpu.launches import count_on_device

        if graphs := [network.csr for _, network in replicas]:
            yield from count_on_device(graphs, self.size)


@dataclass(frozen=True)
class BesideGpu(Wrapper):
    """A size that the CPU counts within a GPU job. The job needs its GPU all the same, whatever the sizes."""

    resource = GPU

    def verify(self) -> None:
        from motifmill.census.gpu.device import require_device

        require_device()


def _trial_graph(nodes: int, chords: int, directed: bool) -> Csr:
    """A path with chords that favour its first nodes, and with links of all three kinds."""
    random, path = np.random.default_rng(0), np.arange(nodes - 1)
    source = np.concatenate([path, path[::3] + 1, random.integers(nodes, size=chords)])
    target = np.concatenate([path + 1, path[::3], nodes * random.random(chords) ** 3])
    return from_arcs(nodes, source, target, directed)
