"""The paper's Table 6 on a synthetic DGraph-like graph, against XGBoost training alone.

commlab's time is end to end: five detectors, four classes, five folds and all controls.
XGBoost's is 30 times one fit (100 rounds, depth 4) on six random count features, with one row
per node of a training fold.
"""

from collections.abc import Iterator
from dataclasses import replace

from ..graphs import GRAPH_SOURCES, select_graphs
from ..harness import (
    BenchmarkOptions,
    ResultRow,
    Trial,
    get_peer_thread_count,
    measure_command,
    measure_peer,
    run_trials,
)

FIT_COUNT = 30


def time_xgboost(row_count: int) -> list[Trial]:
    import numpy as np
    from xgboost import XGBClassifier

    rng = np.random.default_rng(0)
    features = rng.poisson(3, (row_count, 6)).astype(np.float32)
    labels = (features[:, 0] + rng.integers(0, 3, row_count)).astype(int) % 4
    model = XGBClassifier(n_estimators=100, max_depth=4, n_jobs=get_peer_thread_count())
    return run_trials(1, lambda _: model.fit(features, labels))


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    for graph in select_graphs(options, "dgraph-tenth", "dgraph"):
        flags = ["--variant=paper", "--detector-runs=1", "--no-resume"]
        sample = f"sample:{GRAPH_SOURCES[graph.name][1]}"
        output, commlab = measure_command("compare", "anomaly", sample, *flags)
        row_count = output["data"]["nodes"] * 4 // 5
        one_fit = measure_peer(
            f"{FIT_COUNT} XGBoost fits", time_xgboost, row_count, thread_counts=[2]
        )
        peer = replace(one_fit, seconds=FIT_COUNT * one_fit.seconds)
        yield ResultRow(graph.title, commlab, peer, target_speedup=1)
