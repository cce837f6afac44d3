"""Leiden against NetworKit's ParallelLeiden."""

from collections.abc import Iterator

from ..graphs import select_graphs
from ..harness import BenchmarkOptions, ResultRow, measure_detector, measure_peer
from ..peer_detectors import time_networkit


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    for graph in select_graphs(options, "ciao", "epinions", "com-dblp", "dgraph"):
        peer = measure_peer(
            "NetworKit", time_networkit, graph.path, graph.seed_count, "ParallelLeiden"
        )
        specs = {graph.title: "leiden"}
        if graph.name == "com-dblp":  # Here one iteration misses the quality target.
            specs[f"{graph.title}, iterations=1"] = "leiden:iterations=1"
        for case, spec in specs.items():
            commlab = measure_detector(graph.path, spec, graph.seed_count)
            yield ResultRow(case, commlab, peer, "modularity", 2, 0.005)
