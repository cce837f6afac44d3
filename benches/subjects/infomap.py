"""One trial of two-level Infomap, against the faster of igraph and the infomap package."""

from collections.abc import Iterator
from typing import Any

from ..graphs import read_edge_array, read_igraph, select_graphs
from ..harness import (
    BenchmarkOptions,
    ResultRow,
    Trial,
    measure_detector,
    measure_peer,
    run_trials,
    select_fastest,
)
from ..peer_detectors import detect_with_igraph


def time_igraph(path: str, seed_count: int) -> list[Trial]:
    graph = read_igraph(path)
    return run_trials(
        seed_count,
        lambda seed: detect_with_igraph(graph, "infomap", seed),
        lambda clustering: -clustering.codelength,
    )


def time_infomap_package(path: str, seed_count: int) -> list[Trial]:
    import infomap

    edges = read_edge_array(path)
    models = [
        infomap.Infomap(two_level=True, silent=True, seed=seed + 1)
        for seed in range(seed_count)
    ]
    for model in models:
        model.add_links(edges)
    return run_trials(
        seed_count, lambda seed: models[seed].run(), lambda result: -result.codelength
    )


def parse_code_length_trial(output: Any) -> Trial:
    return output["seconds"], -output["diagnostics"]["code_length"]


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    for graph in select_graphs(
        options, "ciao", "epinions", *["com-dblp"] * options.full
    ):
        seed_count = min(graph.seed_count, 3)
        peers = [
            measure_peer(
                "igraph", time_igraph, graph.path, seed_count, thread_counts=[1]
            ),
            measure_peer("infomap", time_infomap_package, graph.path, seed_count),
        ]
        commlab = measure_detector(
            graph.path, "infomap", seed_count, parse_trial=parse_code_length_trial
        )
        yield ResultRow(
            graph.title, commlab, select_fastest(peers), "-code length", 2, 0.005
        )
