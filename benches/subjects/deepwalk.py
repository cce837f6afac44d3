"""DeepWalk, including walk generation and k-means, against gensim's training on the same walks."""

from collections.abc import Iterator
from typing import Any

from ..graphs import read_igraph, select_graphs
from ..harness import (
    EXAMPLES_DIRECTORY,
    WORK_DIRECTORY,
    BenchmarkOptions,
    ResultRow,
    Trial,
    get_peer_thread_count,
    measure_detector,
    measure_peer,
    run_process,
    run_trials,
)

CLUSTER_COUNT = 16
DETECTOR_SPEC = f"deepwalk:k={CLUSTER_COUNT},window=5,dimensions=32"


def time_gensim(graph_path: str, walks_path: str) -> list[Trial]:
    from gensim.models import Word2Vec
    from sklearn.cluster import KMeans

    graph = read_igraph(graph_path)
    model = Word2Vec(
        vector_size=32,
        window=5,
        min_count=1,
        sg=1,
        sample=0,
        workers=get_peer_thread_count(),
    )
    model.build_vocab(corpus_file=walks_path)

    def compute_modularity(_: Any) -> float:
        labels = graph.connected_components().membership
        k_means = KMeans(CLUSTER_COUNT, n_init=3, random_state=0)
        clusters = k_means.fit_predict(model.wv.get_normed_vectors())
        for node, cluster in zip(model.wv.index_to_key, clusters, strict=True):
            labels[int(node)] = graph.vcount() - 1 - cluster
        return float(graph.modularity(labels))

    word_count = model.corpus_total_words
    return run_trials(
        1,
        lambda _: model.train(corpus_file=walks_path, total_words=word_count, epochs=1),
        compute_modularity,
    )


def run_benchmark(options: BenchmarkOptions) -> Iterator[ResultRow]:
    for graph in select_graphs(options, "ciao"):
        walks_path = WORK_DIRECTORY / "walks.txt"
        process = run_process([EXAMPLES_DIRECTORY / "walks", graph.path, DETECTOR_SPEC])
        walks_path.write_text(process.stdout)
        commlab = measure_detector(graph.path, DETECTOR_SPEC, 1)
        peer = measure_peer("gensim", time_gensim, graph.path, walks_path)
        yield ResultRow(graph.title, commlab, peer, "modularity", 1, 0.02)
