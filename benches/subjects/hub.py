"""Scaling of the detectors, centralities and tasks on a graph with one hub, at two sizes.

The hub's neighbours form cliques of five, so ego-splitting assigns the hub to one community per
clique. A task's time is end to end, with two folds, Louvain and ego-splitting.
"""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

from ..harness import (
    WORK_DIRECTORY,
    BenchmarkOptions,
    Measurement,
    ResultRow,
    measure_command,
    measure_detector,
    parse_centrality_trial,
    run_commlab,
)

CLIQUE_SIZE = 5
# At a million nodes the first two reject the graph, and the others take minutes on any graph.
MAX_NODE_COUNTS = {
    "divisive": 1000,
    "agglomerative": 100_000,
    "deepwalk": 100_000,
    "gemsec": 100_000,
}
CENTRALITIES = ("betweenness", "closeness", "eigenvector")


def prepare_dataset(node_count: int) -> Path:
    """Returns a cached directory of edges, ratings and labels in which node 0 is the hub."""
    directory = WORK_DIRECTORY / f"hub-{node_count}"
    if (directory / "labels.csv").exists():
        return directory
    directory.mkdir(parents=True, exist_ok=True)
    nodes = range(node_count - CLIQUE_SIZE + 1)
    cliques = (range(start, start + CLIQUE_SIZE) for start in nodes[1::CLIQUE_SIZE])
    tables = {
        "edges": (
            "source,target",
            (pair for clique in cliques for pair in combinations([0, *clique], 2)),
        ),
        "ratings": (
            "user,item,rating",
            (
                (node, (node // 50 + step * node % 7) % len(nodes), 1 + node * step % 5)
                for node in nodes
                for step in (1, 2, 3)
            ),
        ),
        "labels": ("node,label", ((node, node // 7 % 2) for node in nodes)),
    }
    for name, (header, rows) in tables.items():
        with open(directory / f"{name}.csv", "w") as file:
            print(header, file=file)
            file.writelines(",".join(map(str, row)) + "\n" for row in rows)
    return directory


def measure_case(category: str, name: str, node_count: int) -> Measurement:
    directory = prepare_dataset(node_count)
    edges_path = directory / "edges.csv"
    if category == "detectors":
        return measure_detector(edges_path, name, 1, thread_counts=[2])
    if category == "centralities":
        spec, flag = "louvain:resolution=0", f"--centrality={name}"
        return measure_detector(
            edges_path,
            spec,
            1,
            flag,
            parse_trial=parse_centrality_trial,
            thread_counts=[2],
        )
    flags = "--folds=2", "--detector=louvain", "--detector=ego-splitting"
    # Both labels are equally frequent, so the anomalous label must be specified.
    task_spec = "anomaly:label=1" if name == "anomaly" else name
    return measure_command("compare", task_spec, directory, *flags, "--no-resume")[1]


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    catalogues, _ = run_commlab("list")
    cases = [("centralities", name) for name in CENTRALITIES]
    for category in ("detectors", "tasks"):
        cases += [(category, entry["name"]) for entry in catalogues[category]]
    for category, name in cases:
        node_count = MAX_NODE_COUNTS.get(name, 1_000_000)
        node_count //= 1 if options.full or name == "divisive" else 10
        small_input = measure_case(category, name, node_count // 10)
        commlab = measure_case(category, name, node_count)
        case = f"{name}, {node_count:,} nodes (synthetic)"
        yield ResultRow(case, commlab, small_input=small_input)
