"""The native layout: `export` end to end, from an edge list to a GEXF file.

No native peer implements ForceAtlas2; the subject `chromium` compares it with graphology.
"""

from collections.abc import Iterator

from ..graphs import select_graphs
from ..harness import (
    COMMLAB_PATH,
    WORK_DIRECTORY,
    BenchmarkOptions,
    Measurement,
    ResultRow,
    run_process,
)


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    output_path = WORK_DIRECTORY / "layout.gexf"
    flags = "--threads=1", "--detector=none", "--layout=yes", f"--output={output_path}"
    for graph in select_graphs(options, "ciao", "epinions"):
        process = run_process([COMMLAB_PATH, "export", graph.path, *flags])
        yield ResultRow(
            graph.title, Measurement("commlab", process.seconds, process.peak_bytes)
        )
