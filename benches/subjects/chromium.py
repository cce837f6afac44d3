"""The web app in Chromium: Louvain and layout against graphology, comparisons against the CLI.

Both layouts run 200 ForceAtlas2 iterations; commlab also computes initial positions and removes
node overlaps. A comparison uses two workers, and is timed from the click to the verdict.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..graphs import select_graphs
from ..harness import (
    BenchmarkOptions,
    Measurement,
    ResultRow,
    measure_command,
    run_process,
)
from .rating import CIAO_LIKE_SAMPLE


def measure_in_browser(
    implementation: str, name: str, *arguments: str | Path
) -> Measurement:
    process = run_process(["node", "benches/chromium.js", name, *arguments])
    return Measurement.from_trials(
        implementation, json.loads(process.stdout), peak_bytes=0
    )


def compare_with_graphology(
    name: str, *arguments: str | Path
) -> tuple[Measurement, Measurement]:
    commlab = measure_in_browser("commlab", name, *arguments)
    return commlab, measure_in_browser("graphology", f"graphology-{name}", *arguments)


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    run_process(["make", "bench-chromium"])
    for graph in select_graphs(options, "ciao", "epinions", "com-dblp"):
        commlab, peer = compare_with_graphology(
            "louvain", graph.path, str(graph.seed_count)
        )
        yield ResultRow(
            f"Louvain, {graph.title}", commlab, peer, "modularity", 3, 0.005
        )
    for graph in select_graphs(options, "ciao", "epinions"):
        commlab, peer = compare_with_graphology("layout", graph.path)
        yield ResultRow(f"layout, {graph.title}", commlab, peer)
    for graph in select_graphs(options, "ciao"):
        dataset = (
            options.data_directory / "ciao"
            if options.data_directory
            else CIAO_LIKE_SAMPLE
        )
        inputs = (
            sorted(dataset.glob("*.mat")) if isinstance(dataset, Path) else [dataset]
        )
        for task in ("trust", "rating"):
            browser = measure_in_browser("commlab", "compare", task, *inputs)
            _, native = measure_command("compare", task, dataset, "--no-resume")
            yield ResultRow(
                f"{task}, {graph.title}",
                replace(browser, thread_count=2),
                replace(native, implementation="commlab CLI"),
                target_speedup=0.5,
            )
