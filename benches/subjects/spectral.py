"""Spectral clustering at k = 16 against scikit-learn with its LOBPCG solver.

scikit-learn has no regularisation, so its modularity is much lower. The second peer solves commlab's
regularised problem, to the same tolerance, with the LOBPCG and k-means that scikit-learn calls.
Both cluster only the largest connected component; each other component counts as one community.
"""

from collections.abc import Iterator
from typing import Any

from ..graphs import read_igraph, select_graphs
from ..harness import (
    BenchmarkOptions,
    ResultRow,
    Trial,
    measure_detector,
    measure_peer,
    run_trials,
)

CLUSTER_COUNT = 16
SEED_COUNT = 5
# Peer name -> whether it solves the regularised problem.
PEERS = {"scikit-learn": False, "regularised LOBPCG + k-means": True}


def time_scikit_learn(path: str, is_regularised: bool) -> list[Trial]:
    import numpy as np
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import lobpcg
    from sklearn.cluster import k_means, spectral_clustering
    from sklearn.preprocessing import normalize

    graph = read_igraph(path)
    components = graph.connected_components()
    nodes = max(components, key=len)
    adjacency = graph.get_adjacency_sparse().astype(float)[nodes][:, nodes]

    def cluster_unregularised(seed: int) -> Any:
        return spectral_clustering(
            adjacency,
            n_clusters=CLUSTER_COUNT,
            eigen_solver="lobpcg",
            random_state=seed,
        )

    def cluster_regularised(seed: int) -> Any:
        degrees = np.ravel(adjacency.sum(axis=1))
        scales = diags_array((degrees + degrees.mean()) ** -0.5)
        initial_vectors = np.random.default_rng(seed).normal(
            size=(len(nodes), CLUSTER_COUNT)
        )
        _, vectors = lobpcg(
            scales @ adjacency @ scales, initial_vectors, tol=1e-3, maxiter=300
        )
        return k_means(normalize(vectors), CLUSTER_COUNT, random_state=seed)[1]

    def compute_modularity(clusters: Any) -> float:
        labels = np.array(components.membership) + CLUSTER_COUNT
        labels[nodes] = clusters
        return float(graph.modularity(labels))

    cluster_nodes = cluster_regularised if is_regularised else cluster_unregularised
    return run_trials(SEED_COUNT, cluster_nodes, compute_modularity)


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    for graph in select_graphs(options, "ciao", "epinions"):
        commlab = measure_detector(
            graph.path, f"spectral:k={CLUSTER_COUNT}", SEED_COUNT
        )
        for peer_name, is_regularised in PEERS.items():
            peer = measure_peer(
                peer_name, time_scikit_learn, graph.path, is_regularised
            )
            target_speedup = None if is_regularised else 5
            yield ResultRow(
                graph.title, commlab, peer, "modularity", target_speedup, 0.005
            )
