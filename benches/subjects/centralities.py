"""Exact centralities of each connected component, against igraph."""

from collections.abc import Iterator

from ..graphs import read_igraph, select_graphs
from ..harness import (
    BenchmarkOptions,
    ResultRow,
    Trial,
    measure_detector,
    measure_peer,
    parse_centrality_trial,
    run_trials,
)

# Centrality name -> (igraph method, target speedup).
CENTRALITIES = {
    "betweenness": ("betweenness", 3),
    "closeness": ("closeness", 20),
    "eigenvector": ("eigenvector_centrality", None),
}


def time_igraph(path: str, method: str) -> list[Trial]:
    graph = read_igraph(path)
    return run_trials(1, lambda _: getattr(graph, method)())


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    for graph in select_graphs(options, "ciao", *["epinions"] * options.full):
        for name, (method, target_speedup) in CENTRALITIES.items():
            flags = f"--centrality={name}", "--exact-up-to=1000000"
            # At resolution 0 the communities are the connected components.
            spec = "louvain:resolution=0"
            commlab = measure_detector(
                graph.path, spec, 1, *flags, parse_trial=parse_centrality_trial
            )
            peer = measure_peer(
                "igraph", time_igraph, graph.path, method, thread_counts=[1]
            )
            yield ResultRow(
                f"{name}, {graph.title}", commlab, peer, target_speedup=target_speedup
            )
