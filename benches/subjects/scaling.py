"""Scaling of each stage on a synthetic DGraph-like graph, at two sizes a factor of 10 apart.

The larger graph has DGraph's node count with --full, and one tenth of it otherwise.
"""

from collections.abc import Iterator

from ..graphs import DGRAPH_NODE_COUNT, prepare_edge_list
from ..harness import (
    BenchmarkOptions,
    Measurement,
    ResultRow,
    measure_command,
    measure_detector,
    parse_centrality_trial,
)

DETECTORS = ("louvain", "spectral", "label-propagation", "ego-splitting", "bigclam")
CENTRALITIES = ("betweenness", "closeness", "eigenvector")
TASK_FLAGS = {
    "anomaly": ("--variant=paper", "--detector-runs=1"),
    "classify": ("--detector-runs=1",),
    "link": ("--folds=2",),
}


def measure_stage(stage: str, node_count: int) -> Measurement:
    sample = f"sample:contacts:nodes={node_count}"
    if stage in TASK_FLAGS:
        flags = "--detector=louvain", "--no-resume", *TASK_FLAGS[stage]
        return measure_command("compare", stage, sample, *flags)[1]
    path = prepare_edge_list(f"contacts-nodes-{node_count}", sample)
    if stage == "import":
        return measure_command("inspect", path)[1]
    if stage in CENTRALITIES:
        flag = f"--centrality={stage}"
        return measure_detector(
            path,
            "louvain",
            1,
            flag,
            parse_trial=parse_centrality_trial,
            thread_counts=[2],
        )
    return measure_detector(path, stage, 1, thread_counts=[2])


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    node_count = DGRAPH_NODE_COUNT if options.full else DGRAPH_NODE_COUNT // 10
    for stage in ("import", *DETECTORS, *CENTRALITIES, *TASK_FLAGS):
        small_input = measure_stage(stage, node_count // 10)
        commlab = measure_stage(stage, node_count)
        case = f"{stage}, {node_count:,} nodes (synthetic)"
        yield ResultRow(case, commlab, small_input=small_input)
