"""Median NMI over 20 LFR graphs per mixing parameter, against igraph's version of each detector."""

from collections.abc import Iterator
from pathlib import Path

from ..harness import (
    COMMLAB_PATH,
    WORK_DIRECTORY,
    BenchmarkOptions,
    Measurement,
    ResultRow,
    Trial,
    call_in_subprocess,
    run_commlab,
    run_process,
    run_trials,
)
from ..peer_detectors import detect_with_igraph

SEED_COUNT = 20
MIXING_PARAMETERS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6)
MIXING_TOLERANCE = 0.02
IGRAPH_METHODS = {
    "louvain": "multilevel",
    "leiden": "leiden",
    "label-propagation": "label_propagation",
    "infomap": "infomap",
    "agglomerative": "fastgreedy",
}
DEFAULT_MODEL = "lfr:nodes=1000"
SMALL_MODEL = "lfr:nodes=200,degree=10,max-degree=25,min-size=15,max-size=50"


def generate_graph(model: str, seed: int) -> Path:
    path = WORK_DIRECTORY / "lfr" / f"{model},seed={seed}.graphml".replace(":", ",")
    path.parent.mkdir(parents=True, exist_ok=True)
    run_process([COMMLAB_PATH, "generate", model, f"--seed={seed}", "--output", path])
    return path


def time_igraph(paths: list[str], method: str, mixing: float) -> list[Trial]:
    import igraph

    graphs = [igraph.Graph.Read_GraphML(path) for path in paths]
    ground_truths = [
        igraph.VertexClustering.FromAttribute(graph, "truth") for graph in graphs
    ]
    for ground_truth in ground_truths:
        actual_mixing = sum(ground_truth.crossing()) / ground_truth.graph.ecount()
        if abs(actual_mixing - mixing) > MIXING_TOLERANCE:
            raise ValueError(
                f"expected mixing {mixing} ± {MIXING_TOLERANCE}, found {actual_mixing}"
            )
    remaining_truths = iter(ground_truths)
    return run_trials(
        len(graphs),
        lambda seed: detect_with_igraph(graphs[seed], method, seed),
        lambda clustering: clustering.compare_to(next(remaining_truths), "nmi"),
    )


def measure_commlab(model: str, detector: str) -> Measurement:
    trials, peak_bytes = [], 0
    for seed in range(SEED_COUNT):
        sample = f"sample:{model},seed={seed}"
        flags = f"--detector={detector}", f"--seed={seed}"
        output, process = run_commlab("detect", sample, *flags, thread_count=1)
        trials.append((output["seconds"], output["agreement"]["nmi"]))
        peak_bytes = max(peak_bytes, process.peak_bytes)
    return Measurement.from_trials("commlab", trials, peak_bytes)


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    methods_by_model = {DEFAULT_MODEL: IGRAPH_METHODS}
    if options.full:
        methods_by_model[SMALL_MODEL] = {"divisive": "edge_betweenness"}
    for base_model, methods in methods_by_model.items():
        for mixing in MIXING_PARAMETERS:
            model = f"{base_model},mixing={mixing}"
            paths = [generate_graph(model, seed) for seed in range(SEED_COUNT)]
            for detector, method in methods.items():
                trials, process = call_in_subprocess(time_igraph, paths, method, mixing)
                peer = Measurement.from_trials("igraph", trials, process.peak_bytes)
                commlab = measure_commlab(model, detector)
                case = f"{detector}, mixing {mixing}"
                yield ResultRow(case, commlab, peer, "NMI", quality_tolerance=0.03)
