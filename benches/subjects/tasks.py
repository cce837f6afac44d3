"""Each task's comparison with default settings, end to end."""

from collections.abc import Iterator

from ..harness import BenchmarkOptions, ResultRow, measure_command

# Task name -> (dataset under COMMLAB_DATA, synthetic sample with a `nodes` setting).
TASK_DATASETS = {
    "rating": ("epinions", "social-ratings"),
    "trust": ("epinions", "social-ratings"),
    "top-n": ("ciao", "social-ratings"),
    "anomaly": ("tolokers", "fraud"),
    "classify": ("lastfm-asia", "lfr"),
    "link": ("ciao", "lfr"),
}


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    node_counts = (3_000, 30_000) if options.full else (3_000,)
    for task, (real_dataset, sample) in TASK_DATASETS.items():
        datasets = {
            f"{node_count:,} nodes (synthetic)": f"sample:{sample}:nodes={node_count}"
            for node_count in node_counts
        }
        if options.data_directory and options.full:
            datasets[real_dataset] = str(options.data_directory / real_dataset)
        for title, dataset in datasets.items():
            _, commlab = measure_command("compare", task, dataset, "--no-resume")
            yield ResultRow(f"{task}, {title}", commlab)
