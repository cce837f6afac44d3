"""The trust comparison, end to end: five detectors, six centre rules and all controls."""

from collections.abc import Iterator
from pathlib import Path

from ..harness import BenchmarkOptions, Measurement, ResultRow, run_commlab

# The (role, name, variant) of the result row whose AUC is reported.
REPORTED_ROW_KEY = ("detector", "louvain", "max-degree")


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    datasets: dict[str, str | Path] = {
        "social-ratings (synthetic)": "sample:social-ratings:nodes=7300"
    }
    if options.data_directory:
        names = "ciao", *["epinions"] * options.full
        datasets = {name: options.data_directory / name for name in names}
    for title, dataset in datasets.items():
        output, process = run_commlab("compare", "trust", dataset, "--no-resume")
        auc = next(
            row["metrics"]["auc"]["mean"]
            for row in output["rows"]
            if (row["role"], row["name"], row["variant"]) == REPORTED_ROW_KEY
        )
        commlab = Measurement("commlab", process.seconds, process.peak_bytes, auc, 2)
        yield ResultRow(title, commlab, quality_name="AUC of louvain, max-degree")
