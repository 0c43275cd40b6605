import networkx as nx
import numpy as np
import pytest

from motifmill.analysis import spectral


def matrix(graph):
    return nx.to_scipy_sparse_array(graph, nodelist=range(len(graph)), dtype=np.int64)


def groups(cluster):
    return [np.flatnonzero(cluster == each).tolist() for each in range(cluster.max() + 1)]


@pytest.mark.parametrize("most_dense", [0, 500])
def test_the_sweep_follows_the_fiedler_vector(most_dense, monkeypatch):
    monkeypatch.setattr(spectral, "_MOST_DENSE", most_dense)
    graph = nx.random_partition_graph([25, 45], 0.4, 0.03, seed=1)
    nx.set_edge_attributes(graph, {(u, v): 1 + (u + v) % 3 for u, v in graph.edges}, "weight")
    vector = np.linalg.eigh(nx.normalized_laplacian_matrix(graph, range(70)).toarray())[1][:, 1]
    order = np.argsort(vector / np.sqrt(matrix(graph).sum(axis=1))).tolist()
    order = order if order[0] < 25 else order[::-1]
    expected = [nx.conductance(graph, order[:count], weight="weight") for count in range(1, 70)]
    graph.add_edge(70, 71)
    graph.add_node(72)
    cluster, _, sweep = spectral.sweep_cut(matrix(graph), 0)
    assert sweep["node"].to_list() == order[:-1]
    assert sweep["conductance"].to_list() == pytest.approx(expected)
    assert groups(cluster) == [list(range(25)), list(range(25, 70)), [70, 71]]
    assert cluster[72] == spectral.NO_CLUSTER


@pytest.mark.parametrize("most_work", [0, 1e11])
def test_a_long_chain_is_cut_in_the_middle(most_work, monkeypatch):
    monkeypatch.setattr(spectral, "_RESTARTS", 2)
    monkeypatch.setattr(spectral, "_MOST_WORK", most_work)
    assert sorted(groups(spectral.sweep_cut(matrix(nx.path_graph(1000)), 0).cluster)) == [
        list(range(500)),
        list(range(500, 1000)),
    ]


@pytest.mark.parametrize("most_dense", [0, 500])
def test_k_means_finds_a_ring_of_cliques_despite_its_double_eigenvalues(most_dense, monkeypatch):
    monkeypatch.setattr(spectral, "_MOST_DENSE", most_dense)
    cluster = spectral.k_means(matrix(nx.ring_of_cliques(8, 10)), 8, 0).cluster
    assert groups(cluster) == [list(range(first, first + 10)) for first in range(0, 80, 10)]


@pytest.mark.parametrize(("count", "sizes"), [(2, [40, 12]), (3, [20, 20, 12]), (5, [40, 3, 3, 3, 3])])
def test_small_components_share_a_cluster_when_there_are_too_many(count, sizes):
    graph = nx.disjoint_union_all([nx.barbell_graph(20, 0)] + [nx.complete_graph(3)] * 4)
    assert [len(group) for group in groups(spectral.k_means(matrix(graph), count, 0).cluster)] == sizes
