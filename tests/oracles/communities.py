"""Reference measures and detectors, from NetworkX, igraph, scikit-learn or the definitions.

Reads {"question": NAME, "cases": [ARGUMENTS, ...]} from standard input, and prints one result per
case. A `graph_json` argument is {"nodes": COUNT, "arcs": [[SOURCE, TARGET, WEIGHT], ...]}.
"""

import json
import math
import random
import sys
from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np


def build_directed_graph(graph_json):
    graph = nx.DiGraph()
    graph.add_nodes_from(range(graph_json["nodes"]))
    graph.add_weighted_edges_from(graph_json["arcs"])
    return graph


def build_simple_graph(graph_json):
    graph = build_directed_graph(graph_json).to_undirected()
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    return graph


def compute_mean(values):
    """Returns the mean of the values other than None, or None if there are none."""
    values = [value for value in values if value is not None]
    return sum(values) / len(values) if values else None


def count_memberships(communities):
    return Counter(node for community in communities for node in community)


def compute_modularity_terms(graph, communities):
    """Returns each community's term of Shen's overlapping modularity EQ, summed over node pairs."""
    adjacency = nx.to_numpy_array(graph)
    adjacency += np.diag(np.diag(adjacency))
    degrees, volume = adjacency.sum(1), adjacency.sum()
    modularity_matrix = (adjacency - np.outer(degrees, degrees) / volume) / volume
    counts = count_memberships(communities)
    return [
        sum(
            modularity_matrix[a, b] / counts[a] / counts[b]
            for a in community
            for b in community
        )
        for community in communities
    ]


def compute_community_quality(graph, community):
    subgraph, complement = graph.subgraph(community), set(graph) - set(community)
    has_cut = nx.volume(graph, community) > 0 and nx.volume(graph, complement) > 0

    def score_cut(measure):
        return (
            measure(graph, community, complement, weight="weight") if has_cut else None
        )

    return {
        "density": nx.density(subgraph) if len(community) > 1 else None,
        "conductance": score_cut(nx.conductance),
        "normalised_cut": score_cut(nx.normalized_cut_size),
        "clustering": nx.average_clustering(subgraph),
        "counts": [
            subgraph.number_of_edges(),
            nx.cut_size(graph, community, complement),
            nx.number_connected_components(subgraph),
        ],
    }


def compute_quality(graph_json, communities):
    graph = build_simple_graph(graph_json)
    graph_with_loops = build_directed_graph(graph_json).to_undirected()
    terms = compute_modularity_terms(graph_with_loops, communities)
    qualities = [
        {**compute_community_quality(graph, community), "modularity": term}
        for community, term in zip(communities, terms, strict=True)
    ]
    counts = count_memberships(communities)
    result = {
        key: compute_mean(quality[key] for quality in qualities)
        for key in ("density", "conductance", "normalised_cut", "clustering")
    }
    if nx.community.is_partition(graph, communities):
        result["modularity"] = nx.community.modularity(graph_with_loops, communities)
        result["edge_coverage"] = nx.community.partition_quality(graph, communities)[0]
    else:
        result["modularity"] = sum(terms)
        result["edge_coverage"] = compute_mean(
            any(a in community and b in community for community in communities)
            for a, b in graph.edges
        )
    return result | {
        "node_coverage": len(counts) / len(graph),
        "overlap": sum(count > 1 for count in counts.values()) / len(graph),
        "largest_share": max(map(len, communities)) / len(graph),
        "disconnected": sum(quality["counts"][2] > 1 for quality in qualities),
        "coefficients": list(nx.clustering(graph).values()),
        "each": qualities,
    }


def compute_eigenvector_centrality(graph):
    """Returns the centralities of the component with the largest eigenvalue, and 0 elsewhere."""
    max_eigenvalue, centralities = 1e-9, {}
    for nodes in sorted(map(sorted, nx.connected_components(graph))):
        adjacency = nx.to_numpy_array(graph, nodes, weight=None)
        eigenvalues, eigenvectors = np.linalg.eigh(adjacency)
        if eigenvalues[-1] > max_eigenvalue + 1e-9:
            max_eigenvalue = eigenvalues[-1]
            centralities = dict(zip(nodes, abs(eigenvectors[:, -1]), strict=True))
            if len(nodes) > 2:
                centralities = nx.eigenvector_centrality_numpy(graph.subgraph(nodes))
    return {node: centralities.get(node, 0) for node in graph}


def compute_centralities(graph_json, communities):
    digraph, graph = build_directed_graph(graph_json), build_simple_graph(graph_json)
    digraph.remove_edges_from(list(nx.selfloop_edges(digraph)))
    result = {}
    for community in communities:
        subgraph = graph.subgraph(community).copy()
        for name, values in {
            "degree": subgraph.degree,
            "in-degree": digraph.subgraph(community).in_degree,
            "out-degree": digraph.subgraph(community).out_degree,
            "betweenness": nx.betweenness_centrality(subgraph),
            "closeness": nx.closeness_centrality(subgraph),
            "eigenvector": compute_eigenvector_centrality(subgraph),
        }.items():
            result.setdefault(name, []).extend(values[node] for node in community)
    return result


def compute_conditional_entropies(node_count, cover_x, cover_y):
    """Returns H(X), H(X|Y) and their ratio H(X|Y) / H(X) for each community X of `cover_x`."""

    def sum_entropy_terms(*counts):
        return -sum(
            count / node_count * math.log(count / node_count)
            for count in counts
            if count
        )

    rows = []
    for x in cover_x:
        entropy = conditional = sum_entropy_terms(len(x), node_count - len(x))
        for y in cover_y:
            agreeing = sum_entropy_terms(len(x & y), node_count - len(x | y))
            differing = sum_entropy_terms(len(x - y), len(y - x))
            if agreeing > differing:
                entropy_y = sum_entropy_terms(len(y), node_count - len(y))
                conditional = min(conditional, agreeing + differing - entropy_y)
        ratio = conditional / entropy if entropy else x not in cover_y
        rows.append((entropy, conditional, ratio))
    return np.array(rows, dtype=float)


def compute_omega_index(node_count, covers):
    pairs = list(combinations(range(node_count), 2))
    shared_counts = [
        [
            sum(a in community and b in community for community in cover)
            for a, b in pairs
        ]
        for cover in covers
    ]
    observed = compute_mean(a == b for a, b in zip(*shared_counts, strict=True))
    first, second = map(Counter, shared_counts)
    expected = sum(first[count] * second[count] for count in first) / len(pairs) ** 2
    return 1 if expected == 1 else (observed - expected) / (1 - expected)


def compute_agreement(node_count, cover_x, cover_y):
    from sklearn import metrics

    covers = cover_x, cover_y = [list(map(set, cover)) for cover in (cover_x, cover_y)]
    x = compute_conditional_entropies(node_count, cover_x, cover_y)
    y = compute_conditional_entropies(node_count, cover_y, cover_x)
    max_entropy = max(x[:, 0].sum(), y[:, 0].sum())
    mutual_information = ((x[:, 0] - x[:, 1]).sum() + (y[:, 0] - y[:, 1]).sum()) / 2
    f1 = np.array(
        [[2 * len(a & b) / (len(a) + len(b)) for b in cover_y] for a in cover_x]
    )
    result = {
        "onmi_lfk": 1 - (x[:, 2].mean() + y[:, 2].mean()) / 2,
        "onmi_mcdaid": mutual_information / max_entropy if max_entropy else 1,
        "omega": compute_omega_index(node_count, covers),
        "f1": (f1.max(0).mean() + f1.max(1).mean()) / 2,
    }
    if all(sum(map(len, cover)) == len(set().union(*cover)) for cover in covers):
        labels = [
            [
                next((min(community) for community in cover if node in community), node)
                for node in range(node_count)
            ]
            for cover in covers
        ]
        result["nmi"] = metrics.normalized_mutual_info_score(*labels)
        result["ami"] = metrics.adjusted_mutual_info_score(*labels)
        result["ari"] = metrics.adjusted_rand_score(*labels)
    return result


def run_clique_percolation(graph_json, clique_size):
    graph = build_simple_graph(graph_json)
    return list(map(list, nx.community.k_clique_communities(graph, clique_size)))


def run_greedy_modularity(graph_json):
    """Returns the dendrogram cut of maximum modularity, then every third finer cut."""
    graph = build_directed_graph(graph_json).to_undirected()
    find_communities = nx.community.greedy_modularity_communities
    best_count = len(find_communities(graph, "weight"))
    return [
        list(map(list, find_communities(graph, "weight", cutoff=community_count)))
        for community_count in range(best_count, len(graph), 3)
    ]


def run_girvan_newman(graph_json):
    def find_most_central_edge(graph):
        betweenness = nx.edge_betweenness_centrality(graph, normalized=False)
        return max(
            betweenness,
            key=lambda edge: betweenness[edge] / graph.edges[edge]["weight"],
        )

    cuts = nx.community.girvan_newman(
        build_simple_graph(graph_json), find_most_central_edge
    )
    return [list(map(list, cut)) for cut in cuts]


def compute_code_lengths(graph_json, communities):
    """Returns the map equation, as a sum of codebook entropies, for `communities` and igraph's."""
    import igraph

    graph = build_simple_graph(graph_json)
    volume = 2 * graph.size("weight")

    def compute_codebook_length(rates):
        return -sum(
            rate / volume * math.log2(rate / sum(rates)) for rate in rates if rate
        )

    def compute_code_length(modules):
        exit_rates = [nx.cut_size(graph, module, weight="weight") for module in modules]
        return compute_codebook_length(exit_rates) + sum(
            compute_codebook_length(
                [exit_rate] + [graph.degree(node, "weight") for node in module]
            )
            for module, exit_rate in zip(modules, exit_rates, strict=True)
        )

    random.seed(0)
    clustering = igraph.Graph.from_networkx(graph).community_infomap("weight", trials=5)
    return {
        "given": compute_code_length(communities),
        "igraph": compute_code_length(list(clustering)),
    }


REQUEST_HANDLERS = {
    "agglomerative": run_greedy_modularity,
    "agreement": compute_agreement,
    "centralities": compute_centralities,
    "code_lengths": compute_code_lengths,
    "divisive": run_girvan_newman,
    "percolation": run_clique_percolation,
    "quality": compute_quality,
}

request = json.load(sys.stdin)
handler = REQUEST_HANDLERS[request["question"]]
json.dump([handler(*case) for case in request["cases"]], sys.stdout)
