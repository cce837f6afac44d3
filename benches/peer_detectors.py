"""The NetworKit and igraph detectors that several subjects use. They run in a peer subprocess."""

import random
from typing import Any

from .graphs import read_igraph, read_networkit
from .harness import Trial, run_trials


def time_networkit(path: str, seed_count: int, algorithm: str) -> list[Trial]:
    """Times the class `algorithm` of `networkit.community` with its default parameters."""
    import networkit

    graph = read_networkit(path)

    def detect_communities(seed: int) -> Any:
        networkit.setSeed(seed, True)
        detector = getattr(networkit.community, algorithm)(graph)
        detector.run()
        return detector.getPartition()

    return run_trials(
        seed_count,
        detect_communities,
        lambda partition: networkit.community.Modularity().getQuality(partition, graph),
    )


def detect_with_igraph(graph: Any, method: str, seed: int) -> Any:
    """Runs igraph's `community_{method}` with parameters that match commlab's defaults."""
    random.seed(seed)
    parameters: dict[str, dict[str, Any]] = {
        "leiden": {"objective_function": "modularity"},
        "infomap": {"trials": 1},
    }
    result = getattr(graph, f"community_{method}")(**parameters.get(method, {}))
    return result.as_clustering() if hasattr(result, "as_clustering") else result


def time_igraph(path: str, seed_count: int, method: str) -> list[Trial]:
    graph = read_igraph(path)
    return run_trials(
        seed_count,
        lambda seed: detect_with_igraph(graph, method, seed),
        lambda clustering: graph.modularity(clustering.membership),
    )
