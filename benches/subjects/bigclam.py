"""BIGCLAM against SNAP's `bigclam` executable, if SNAP_BIN is set. Both times are end to end."""

import os
import re
from collections.abc import Iterator

from ..graphs import BenchmarkGraph, select_graphs
from ..harness import (
    THREAD_COUNTS,
    WORK_DIRECTORY,
    BenchmarkOptions,
    Measurement,
    ResultRow,
    run_commlab,
    run_process,
    select_fastest,
)


def measure_commlab(graph: BenchmarkGraph, k: int) -> Measurement:
    output, process = run_commlab("detect", graph.path, f"--detector=bigclam:k={k}")
    log_likelihood = output["diagnostics"]["log_likelihood"] / output["edges"]
    return Measurement(
        "commlab", process.seconds, process.peak_bytes, log_likelihood, 2
    )


def measure_snap(
    executable: str, graph: BenchmarkGraph, k: int, thread_count: int
) -> Measurement:
    flags = [
        f"-i:{graph.path}",
        f"-o:{WORK_DIRECTORY}/snap-",
        f"-c:{k}",
        f"-nt:{thread_count}",
    ]
    process = run_process([executable, *flags], thread_count)
    matches = re.findall(r"(?:Likelihood: |iterations \()(-[\d.]+)", process.stdout)
    edge_count = graph.path.read_text().count("\n")
    # SNAP sums the log-likelihood over nodes, which counts each pair twice.
    log_likelihood = float(matches[-1]) / 2 / edge_count if matches else None
    return Measurement(
        "SNAP", process.seconds, process.peak_bytes, log_likelihood, thread_count
    )


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    executable = os.environ.get("SNAP_BIN")
    for graph in select_graphs(options, "ciao"):
        for k in (25, 100):
            peer = None
            if executable and (options.full or k == 25):
                peer = select_fastest(
                    measure_snap(executable, graph, k, thread_count)
                    for thread_count in THREAD_COUNTS
                )
            case, commlab = f"{graph.title}, k = {k}", measure_commlab(graph, k)
            yield ResultRow(case, commlab, peer, "log-likelihood per edge", 20)
