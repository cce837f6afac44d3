"""Label propagation against NetworKit's PLP and igraph.

PLP breaks ties deterministically and converges to a different modularity. igraph breaks them at
random, as commlab does.
"""

from collections.abc import Iterator

from ..graphs import select_graphs
from ..harness import BenchmarkOptions, ResultRow, measure_detector, measure_peer
from ..peer_detectors import time_igraph, time_networkit


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    for graph in select_graphs(options, "ciao", "epinions", "com-dblp", "dgraph"):
        commlab = measure_detector(graph.path, "label-propagation", graph.seed_count)
        peer = measure_peer(
            "NetworKit PLP", time_networkit, graph.path, graph.seed_count, "PLP"
        )
        yield ResultRow(graph.title, commlab, peer, "modularity", 2, 0.005)
        # igraph finds one giant community on Epinions, and takes minutes on the larger graphs.
        if graph.name == "ciao":
            arguments = graph.path, graph.seed_count, "label_propagation"
            peer = measure_peer("igraph", time_igraph, *arguments, thread_counts=[1])
            yield ResultRow(graph.title, commlab, peer, "modularity")
