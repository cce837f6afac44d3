"""Louvain against NetworKit's PLM, and against GVE-Louvain if GVE_BIN is set."""

import os
import re
from collections.abc import Iterator

from ..graphs import BenchmarkGraph, read_edge_array, select_graphs
from ..harness import (
    BenchmarkOptions,
    Measurement,
    ResultRow,
    measure_detector,
    measure_peer,
    run_process,
    select_fastest,
)
from ..peer_detectors import time_networkit


def measure_gve(executable: str, graph: BenchmarkGraph) -> Measurement:
    import numpy as np

    matrix_path = graph.path.with_suffix(".mtx")
    if not matrix_path.exists():
        edges = read_edge_array(graph.path) + 1
        header = "%%MatrixMarket matrix coordinate pattern symmetric\n"
        header += f"{edges.max()} {edges.max()} {len(edges)}"
        np.savetxt(matrix_path, edges[:, ::-1], "%d", header=header, comments="")
    process = run_process([executable, matrix_path, "1", "0"])
    match = re.search(
        r"\{(\d+) threads\} -> \{([\d.]+)ms.* ([\d.]+) modularity", process.stdout
    )
    if not match:
        raise RuntimeError(
            f"no result line in the output of {executable}:\n{process.stdout}"
        )
    thread_count, milliseconds, modularity = map(float, match.groups())
    seconds = milliseconds / 1000
    return Measurement(
        "GVE-Louvain", seconds, process.peak_bytes, modularity, int(thread_count)
    )


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    executables = [
        path for path in os.environ.get("GVE_BIN", "").split(os.pathsep) if path
    ]
    for graph in select_graphs(
        options, "karate", "ciao", "epinions", "com-dblp", "dgraph"
    ):
        is_large = graph.name in ("com-dblp", "dgraph")
        commlab = measure_detector(graph.path, "louvain", graph.seed_count)
        plm = measure_peer(
            "NetworKit PLM", time_networkit, graph.path, graph.seed_count, "PLM"
        )
        if graph.name == "karate":  # The time is below GVE-Louvain's timer resolution.
            yield ResultRow(graph.title, commlab, plm, "modularity")
            continue
        yield ResultRow(
            graph.title, commlab, plm, "modularity", 5 if is_large else 2, 0.005
        )
        if executables:
            gve = select_fastest(measure_gve(path, graph) for path in executables)
            target_speedup, tolerance = (2, 0.005) if is_large else (None, 0.0)
            yield ResultRow(
                graph.title, commlab, gve, "modularity", target_speedup, tolerance
            )
