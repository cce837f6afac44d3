"""Edge list and .npz import. commlab's time is `inspect` end to end; a peer's is its reader alone."""

from collections.abc import Iterator
from pathlib import Path

from ..graphs import DGRAPH_NODE_COUNT, read_igraph, read_networkit
from ..harness import (
    COMMLAB_PATH,
    WORK_DIRECTORY,
    BenchmarkOptions,
    Measurement,
    ResultRow,
    Trial,
    call_in_subprocess,
    measure_peer,
    run_commlab,
    run_process,
    run_trials,
    select_fastest,
)

RUN_COUNT = 3
# Larger files only measure commlab's scaling; the peers would take minutes.
MAX_PEER_ROW_COUNT = 4_000_000
# The approximate ratio in the default planted partition.
EDGES_PER_NODE = 5.17


def write_shuffled_edges(path: str, row_count: int) -> None:
    """Writes about `row_count` synthetic edges, tab-separated and in random order."""
    import numpy as np

    temp_path = Path(path).with_suffix(".csv")
    model = f"planted:nodes={round(row_count / EDGES_PER_NODE)}"
    run_process([COMMLAB_PATH, "generate", model, "--output", temp_path])
    edges = np.loadtxt(temp_path, dtype=np.int32, delimiter=",", skiprows=1)
    np.savetxt(temp_path, np.random.default_rng(0).permutation(edges), "%d", "\t")
    temp_path.rename(path)


def prepare_shuffled_edges(row_count: int) -> Path:
    """Returns the path of the cached output of `write_shuffled_edges`."""
    path = WORK_DIRECTORY / f"rows-{row_count}.txt"
    if not path.exists():
        WORK_DIRECTORY.mkdir(parents=True, exist_ok=True)
        call_in_subprocess(write_shuffled_edges, path, row_count)
    return path


def write_string_id_edges(output_path: str, input_path: str) -> None:
    """Copies an edge list, prefixing each integer id with "user"."""
    with open(input_path) as rows, open(output_path, "w") as output:
        output.writelines("user" + row.replace("\t", "\tuser") for row in rows)


def write_npz(path: str, node_count: int) -> None:
    """Writes a synthetic graph with DGraph-Fin's arrays, including 17 attributes per node."""
    import numpy as np

    temp_path = Path(path).with_suffix(".csv")
    model = f"contacts:nodes={node_count}"
    run_process([COMMLAB_PATH, "generate", model, "--output", temp_path])
    edges = np.loadtxt(temp_path, dtype=np.int64, delimiter=",", skiprows=1)
    temp_path.unlink()
    np.savez(
        path, x=np.ones((node_count, 17)), y=np.arange(node_count) % 4, edge_index=edges
    )


def time_networkit(path: str) -> list[Trial]:
    import networkit  # noqa: F401 (imported here so that the import is not timed)

    return run_trials(RUN_COUNT, lambda _: read_networkit(path))


def time_igraph(path: str, has_string_ids: bool = False) -> list[Trial]:
    import igraph

    read_graph = igraph.Graph.Read_Ncol if has_string_ids else read_igraph
    return run_trials(RUN_COUNT, lambda _: read_graph(path))


def time_networkit_string_ids(path: str) -> list[Trial]:
    import networkit

    def read_graph(_: int) -> object:
        return networkit.graphio.EdgeListReader("\t", 0, continuous=False).read(path)

    return run_trials(RUN_COUNT, read_graph)


def measure_inspect(path: Path) -> Measurement:
    processes = [
        run_commlab("inspect", path, thread_count=1)[1] for _ in range(RUN_COUNT)
    ]
    trials: list[Trial] = [(process.seconds, None) for process in processes]
    peak_bytes = max(process.peak_bytes for process in processes)
    return Measurement.from_trials("commlab", trials, peak_bytes)


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    for row_count in (400_000, 4_000_000, *[40_000_000] * options.full):
        path, peer = prepare_shuffled_edges(row_count), None
        if row_count <= MAX_PEER_ROW_COUNT:
            igraph = measure_peer("igraph", time_igraph, path, thread_counts=[1])
            peer = select_fastest(
                [measure_peer("NetworKit", time_networkit, path), igraph]
            )
        case = f"{row_count:,} rows (synthetic)"
        yield ResultRow(case, measure_inspect(path), peer, target_speedup=2)

    path = WORK_DIRECTORY / "rows-named.txt"
    call_in_subprocess(write_string_id_edges, path, prepare_shuffled_edges(4_000_000))
    peers = [
        measure_peer("NetworKit", time_networkit_string_ids, path, thread_counts=[1]),
        measure_peer("igraph", time_igraph, path, True, thread_counts=[1]),
    ]
    case = "4,000,000 rows, string ids (synthetic)"
    yield ResultRow(
        case, measure_inspect(path), select_fastest(peers), target_speedup=2
    )

    node_count = DGRAPH_NODE_COUNT if options.full else DGRAPH_NODE_COUNT // 10
    path = WORK_DIRECTORY / "dgraph-shaped.npz"
    call_in_subprocess(write_npz, path, node_count)
    file_size = f"{path.stat().st_size / 1e6:,.0f} MB"
    case = f".npz of {node_count:,} nodes, {file_size} (synthetic)"
    yield ResultRow(case, measure_inspect(path))
    path.unlink()
