"""Import of one synthetic graph of 400,000 edges from each format other than an edge list.

The peers write the files. commlab's time is `inspect` end to end. A peer's is its reader alone,
plus NetworKit's graph construction for the arrays that SciPy and openpyxl return.
"""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ..graphs import read_edge_array, read_igraph
from ..harness import (
    WORK_DIRECTORY,
    BenchmarkOptions,
    ResultRow,
    Trial,
    call_in_subprocess,
    measure_peer,
    run_trials,
)
from .readers import RUN_COUNT, measure_inspect, prepare_shuffled_edges

# File extension -> (format name, fastest installed peer that reads it).
FORMATS = {
    "gml": ("GML", "igraph"),
    "graphml": ("GraphML", "igraph"),
    "net": ("Pajek", "igraph"),
    "gexf": ("GEXF", "NetworkX"),
    "json": ("node-link JSON", "NetworkX"),
    "mtx": ("Matrix Market", "SciPy"),
    "mat": (".mat", "SciPy"),
    "npz": ("sparse .npz", "SciPy"),
    "xlsx": ("xlsx", "openpyxl"),
}


def write_all_formats(stem: str, edge_list_path: str) -> None:
    import networkx
    import openpyxl
    import scipy.io
    import scipy.sparse

    graph, edges = read_igraph(edge_list_path), read_edge_array(edge_list_path).tolist()
    for extension in ("gml", "graphml", "net"):
        graph.write(f"{stem}.{extension}")
    matrix = graph.get_adjacency_sparse()
    scipy.io.mmwrite(f"{stem}.mtx", matrix, field="pattern", symmetry="symmetric")
    scipy.io.savemat(f"{stem}.mat", {"A": matrix.astype(float)}, do_compression=True)
    scipy.sparse.save_npz(f"{stem}.npz", matrix)
    networkx_graph = networkx.Graph(edges)
    networkx.write_gexf(networkx_graph, f"{stem}.gexf")
    Path(f"{stem}.json").write_text(json.dumps(networkx.node_link_data(networkx_graph)))
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in (["source", "target"], *edges):
        sheet.append(row)
    workbook.save(f"{stem}.xlsx")


def time_peer_reader(path: str) -> list[Trial]:
    import igraph
    import networkit
    import networkx
    import numpy as np
    import openpyxl
    import scipy.io
    import scipy.sparse

    def build_from_edges(sources: Any, targets: Any) -> Any:
        endpoints = sources.astype(np.uint64), targets.astype(np.uint64)
        return networkit.GraphFromCoo(endpoints, n=int(np.max(endpoints)) + 1)

    def build_from_matrix(matrix: Any) -> Any:
        upper_triangle = scipy.sparse.triu(matrix, format="coo")
        return build_from_edges(upper_triangle.row, upper_triangle.col)

    def read_spreadsheet() -> Any:
        sheet = openpyxl.load_workbook(path, read_only=True).active
        rows = list(sheet.iter_rows(min_row=2, values_only=True))
        return build_from_edges(*np.array(rows).T)

    readers: dict[str, Callable[[], Any]] = {
        ".gexf": lambda: networkx.read_gexf(path),
        ".json": lambda: networkx.node_link_graph(json.loads(Path(path).read_text())),
        ".mtx": lambda: build_from_matrix(scipy.io.mmread(path)),
        ".mat": lambda: build_from_matrix(scipy.io.loadmat(path)["A"]),
        ".npz": lambda: build_from_matrix(scipy.sparse.load_npz(path)),
        ".xlsx": read_spreadsheet,
    }
    read_graph = readers.get(Path(path).suffix, lambda: igraph.read(path))
    return run_trials(RUN_COUNT, lambda _: read_graph())


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    stem = WORK_DIRECTORY / "formats"
    if not stem.with_suffix(".xlsx").exists():
        call_in_subprocess(write_all_formats, stem, prepare_shuffled_edges(400_000))
    for extension, (title, peer_name) in FORMATS.items():
        path = stem.with_suffix(f".{extension}")
        peer = measure_peer(peer_name, time_peer_reader, path, thread_counts=[1])
        yield ResultRow(
            f"{title} (synthetic)", measure_inspect(path), peer, target_speedup=2
        )
