"""The detectors without a speed target. Divisive and agglomerative are compared with igraph."""

from collections.abc import Iterator

from ..graphs import select_graphs
from ..harness import BenchmarkOptions, ResultRow, measure_detector, measure_peer
from ..peer_detectors import time_igraph

# (detector, graph, igraph method, seed count)
IGRAPH_CASES = (
    ("divisive", "football", "edge_betweenness", 3),
    ("agglomerative", "ciao", "fastgreedy", 1),
)
DETECTORS_WITHOUT_PEER = (
    "ego-splitting",
    "smart-local-moving",
    "clique-percolation",
    "game-theoretic",
    "k-clustering",
    "gemsec",
)


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    for name, graph_name, method, seed_count in IGRAPH_CASES:
        for graph in select_graphs(options, graph_name):
            peer = measure_peer(
                "igraph", time_igraph, graph.path, seed_count, method, thread_counts=[1]
            )
            commlab = measure_detector(graph.path, name, seed_count)
            yield ResultRow(f"{name}, {graph.title}", commlab, peer, "modularity")
    for graph in select_graphs(options, "ciao"):
        for name in DETECTORS_WITHOUT_PEER:
            commlab = measure_detector(graph.path, name, 1, thread_counts=[2])
            yield ResultRow(
                f"{name}, {graph.title}", commlab, quality_name="modularity"
            )
