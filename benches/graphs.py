"""The shared benchmark graphs, each as one edge list that commlab and its peers both read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .harness import COMMLAB_PATH, WORK_DIRECTORY, BenchmarkOptions, run_process

DGRAPH_NODE_COUNT = 3_700_550
# Graph name -> (path under COMMLAB_DATA, sample spec of a synthetic substitute of similar size).
GRAPH_SOURCES = {
    "karate": (None, "karate"),
    "football": ("football/football.gml", "planted:nodes=115,k=12,degree=11,mixing=0.3"),
    "ciao": ("ciao/trustnetwork.mat", "lfr:nodes=7300,degree=23,max-degree=99,max-size=900,mixing=0.4"),
    "epinions": ("epinions/trustnetwork.mat", "lfr:nodes=18000,degree=32,max-degree=200,max-size=3000,mixing=0.5"),
    "com-dblp": ("com-dblp/com-dblp.ungraph.txt.gz", "lfr:nodes=317000,degree=7,mixing=0.2"),
    "dgraph-tenth": (None, f"contacts:nodes={DGRAPH_NODE_COUNT // 10}"),
    "dgraph": (None, f"contacts:nodes={DGRAPH_NODE_COUNT}"),
}  # fmt: skip
FULL_RUN_GRAPHS = {"dgraph"}


@dataclass(frozen=True)
class BenchmarkGraph:
    """An edge list with 0-based node ids and no duplicate edges, self-loops or isolated nodes."""

    name: str
    title: str
    path: Path

    @property
    def seed_count(self) -> int:
        """The number of seeds per measurement, which decreases with the file size."""
        byte_count = self.path.stat().st_size
        return 15 if byte_count < 5e6 else 3 if byte_count < 3e7 else 1


def select_graphs(options: BenchmarkOptions, *names: str) -> Iterator[BenchmarkGraph]:
    """Yields the graphs among `names` that `options` includes."""
    for name in names:
        if options.graph_names:
            is_included = name in options.graph_names
        else:
            is_included = options.full or name not in FULL_RUN_GRAPHS
        if is_included:
            relative_path, sample = GRAPH_SOURCES[name]
            if options.data_directory and relative_path:
                source = options.data_directory / relative_path
                yield BenchmarkGraph(name, name, prepare_edge_list(name, source))
            else:
                path = prepare_edge_list(re.sub(r"\W", "-", sample), f"sample:{sample}")
                title = name if name == sample else f"{name}-like (synthetic)"
                yield BenchmarkGraph(name, title, path)


def prepare_edge_list(name: str, source: str | Path) -> Path:
    """Converts `source`, any input of commlab, to an edge list that is cached under `name`."""
    import numpy as np

    path, temp_path = WORK_DIRECTORY / f"{name}.txt", WORK_DIRECTORY / f"{name}.csv"
    if not path.exists():
        WORK_DIRECTORY.mkdir(parents=True, exist_ok=True)
        run_process(
            [COMMLAB_PATH, "export", source, "--detector=none", "--output", temp_path]
        )
        edges = np.loadtxt(
            temp_path, dtype=np.int64, delimiter=",", skiprows=1, usecols=(0, 1)
        )
        edges = np.unique(np.sort(edges[edges[:, 0] != edges[:, 1]]), axis=0)
        renumbered_edges = np.unique(edges, return_inverse=True)[1].reshape(-1, 2)
        np.savetxt(temp_path, renumbered_edges, "%d", "\t")
        temp_path.rename(path)
    return path


def read_edge_array(path: str | Path) -> Any:
    import numpy as np

    return np.loadtxt(path, dtype=np.int64, ndmin=2)


def read_igraph(path: str | Path) -> Any:
    import igraph

    return igraph.Graph.Read_Edgelist(str(path), directed=False)


def read_networkit(path: str | Path) -> Any:
    import networkit

    return networkit.graphio.EdgeListReader("\t", 0).read(str(path))
