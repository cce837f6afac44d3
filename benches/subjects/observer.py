"""Observer overhead: each detector with step events disabled, against the same with them enabled.

With step events disabled, the observer receives only progress updates.
"""

import csv
from collections.abc import Iterator
from statistics import median

from ..graphs import select_graphs
from ..harness import (
    EXAMPLES_DIRECTORY,
    BenchmarkOptions,
    Measurement,
    ResultRow,
    run_process,
)
from .scaling import DETECTORS


def parse_median_seconds(output: str, wants_steps: str) -> float:
    """Returns the median time of the rows of the CSV `output` with this `wants_steps` value."""
    rows = csv.DictReader(output.splitlines())
    return median(
        float(row["seconds"]) for row in rows if row["wants_steps"] == wants_steps
    )


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    for graph in select_graphs(options, "ciao"):
        for name in DETECTORS:
            output = run_process(
                [EXAMPLES_DIRECTORY / "observer_cost", graph.path, name]
            ).stdout
            yield ResultRow(
                f"{name}, {graph.title}",
                Measurement("commlab", parse_median_seconds(output, "false"), 0),
                Measurement(
                    "with step events", parse_median_seconds(output, "true"), 0
                ),
            )
