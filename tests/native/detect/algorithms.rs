//! Properties of individual detectors, checked against other libraries and reference
//! implementations.

use commlab::detect;
use commlab::graph::{Communities, Graph};
use commlab::internals::create_rng;
use commlab::measure::{Agreement, Quality, modularity};
use commlab::progress::Unwatched;
use rand::RngExt;
use serde_json::json;

use super::{
    assert_close, build_graph, build_weighted_graph, compute_median, deserialize_communities,
    generate_clique_edges, generate_random_graph, load_sample, query_oracle, run_detector,
    serialize_communities, serialize_graph,
};

fn generate_random_graphs(count: u64) -> Vec<Graph> {
    (0..count).map(|seed| generate_random_graph(&mut create_rng(seed), true)).collect()
}

#[test]
fn modularity_detectors_reach_karate_optimum() {
    let karate = build_graph(34, load_sample("karate").graph.edges());
    for name in ["louvain", "leiden", "smart-local-moving"] {
        let scores = (0..20).map(|seed| {
            modularity(&karate, &run_detector(name, &karate, seed).communities, 1.0).unwrap()
        });
        assert!((scores.clone().fold(0.0, f64::max) - 0.41979).abs() < 1e-5, "{name}");
        assert!(compute_median(scores) > 0.41, "{name}");
    }
}

#[test]
fn community_count_increases_with_resolution() {
    let graph = load_sample("les-miserables").graph;
    for spec in ["louvain:", "leiden:", "leiden:objective=cpm,", "smart-local-moving:"] {
        let counts = [0.0, 0.7, 4.0].map(|resolution| {
            run_detector(&format!("{spec}resolution={resolution}"), &graph, 0).communities.len()
        });
        assert!(counts[0] == 1 && counts.is_sorted_by(|a, b| a < b), "{spec} {counts:?}");
    }
}

#[test]
fn leiden_communities_are_connected() {
    for seed in 0..40 {
        let rng = &mut create_rng(seed);
        let graph =
            build_graph(1500, (0..2500).map(|_| [(); 2].map(|()| rng.random_range(0..1500))));
        for spec in ["leiden:iterations=1", "leiden", "leiden:objective=cpm,resolution=0.02"] {
            assert_eq!(
                Quality::of(&graph, &run_detector(spec, &graph, seed).communities).disconnected,
                0
            );
        }
    }
}

#[test]
fn constant_potts_model_has_no_resolution_limit() {
    let ring = build_graph(
        200,
        (0..40).flat_map(|index| {
            generate_clique_edges(5 * index..5 * index + 5)
                .chain([[5 * index, (5 * index + 6) % 200]])
        }),
    );
    assert!(run_detector("leiden", &ring, 0).communities.len() < 30);
    assert_eq!(run_detector("leiden:objective=cpm,resolution=0.5", &ring, 0).communities.len(), 40);
}

#[test]
fn label_propagation_converges_to_majority_labels() {
    for graph in generate_random_graphs(100) {
        let communities = run_detector("label-propagation", &graph, 1).communities;
        for node in graph.nodes() {
            let mut votes = vec![0.0; communities.len()];
            graph
                .weighted_neighbours(node)
                .for_each(|(n, w)| votes[communities.of_node(n)[0] as usize] += w);
            assert!(
                votes
                    .iter()
                    .all(|&other| other <= votes[communities.of_node(node)[0] as usize] + 1e-9)
            );
        }
    }
    let degenerate =
        run_detector("label-propagation", &build_graph(30, generate_clique_edges(0..30)), 0);
    assert!(degenerate.notes[0].contains("one community contains 100.0%"));
}

#[test]
fn warns_about_low_node_coverage() {
    let lollipop =
        build_graph(50, generate_clique_edges(0..5).chain((5..50).map(|node| [node - 1, node])));
    assert!(
        run_detector("ego-splitting", &lollipop, 0).notes[0]
            .contains("exclude 90.0% of the non-isolated nodes")
    );
}

#[test]
fn k_excludes_small_components() {
    let graph = build_graph(
        45,
        generate_clique_edges(0..20).chain(generate_clique_edges(20..40)).chain([
            [0, 20],
            [40, 41],
            [42, 43],
        ]),
    );
    for name in ["spectral", "bigclam", "k-clustering", "deepwalk"] {
        let communities = run_detector(&format!("{name}:k=2"), &graph, 0).communities;
        assert_eq!(
            Vec::from_iter(communities.iter().map(<[u32]>::len)),
            [20, 20, 2, 2, 1],
            "{name}"
        );
    }
}

#[test]
fn spectral_converges_with_high_degree_hub() {
    // The leading eigenvector has a tiny component in a random start, and the next eigenvalue has a
    // multiplicity of about 100,000.
    let windmill_edges = (0..100_000)
        .flat_map(|index| [[0, 2 * index + 1], [0, 2 * index + 2], [2 * index + 1, 2 * index + 2]]);
    let detection = run_detector("spectral:k=4", &build_graph(200_001, windmill_edges), 0);
    assert!((1e-12..1e-3).contains(&detection.diagnostic("residual").unwrap()));
    assert_eq!(detection.communities.len(), 4);
}

#[test]
fn automatic_k_is_independent_of_seed() {
    let graph = load_sample("planted:nodes=600,k=6,spread=0,mixing=0.1").graph;
    for (name, seed) in [("spectral", 1), ("spectral", 2), ("bigclam", 3)] {
        assert_eq!(run_detector(name, &graph, seed).diagnostic("k"), Some(6.0));
    }
}

#[test]
fn only_overlapping_detectors_recover_planted_overlap() {
    let dataset = load_sample("overlapping:nodes=400,k=10,degree=28");
    let score = |spec: &str| {
        let runs = (0..5).map(|seed| run_detector(spec, &dataset.graph, seed).communities);
        let scores = runs.map(|communities| {
            Agreement::with_truth(&communities, dataset.truth.as_ref().unwrap())
        });
        compute_median(scores.map(|agreement| agreement.onmi_mcdaid.unwrap()))
    };
    for spec in ["louvain", "leiden", "infomap", "spectral:k=10"] {
        assert!(score(spec) < 0.85, "{spec}: {}", score(spec));
    }
    for spec in ["bigclam:k=10", "ego-splitting", "game-theoretic"] {
        assert!(score(spec) > 0.85, "{spec}: {}", score(spec));
    }
    // Cliques percolate through the large overlaps of that sample, but not through an overlap of
    // two nodes.
    let groups = (0..10).map(|index| 6 * index..6 * index + 8);
    let chain = build_graph(62, groups.clone().flat_map(generate_clique_edges));
    let truth = Communities::from_groups(62, groups.map(Vec::from_iter)).unwrap();
    assert_eq!(run_detector("clique-percolation", &chain, 0).communities, truth);
}

#[test]
fn bigclam_uses_edge_weights() {
    // Every row and column of the grid is a clique, so only the weights distinguish rows from
    // columns.
    let endpoints = Vec::from_iter(
        generate_clique_edges(0..36).filter(|[a, b]| a / 6 == b / 6 || a % 6 == b % 6),
    );
    let graph =
        build_weighted_graph(36, endpoints, |[a, b]| if a / 6 == b / 6 { 100.0 } else { 1.0 });
    let rows = Communities::from_labels(&Vec::from_iter(graph.nodes().map(|node| node / 6)));
    let f1 =
        Agreement::between(&run_detector("bigclam:k=6", &graph, 0).communities, &rows).f1.unwrap();
    assert!(f1 > 0.9, "{f1}");
}

#[test]
fn clique_percolation_matches_networkx() {
    let mut graphs = generate_random_graphs(30);
    graphs.extend(["les-miserables", "overlapping"].map(|name| load_sample(name).graph));
    let cases =
        Vec::from_iter(graphs.iter().flat_map(|graph| (2..8).map(move |size| (graph, size))));
    let expected = query_oracle(
        "percolation",
        cases.iter().map(|(graph, size)| json!([serialize_graph(graph), size])),
    );
    for ((graph, size), expected) in cases.into_iter().zip(expected) {
        let actual = run_detector(&format!("clique-percolation:size={size}"), graph, 0).communities;
        assert_eq!(actual, deserialize_communities(graph.node_count(), &expected));
    }
}

#[test]
fn dendrograms_match_networkx() {
    let graphs = generate_random_graphs(12);
    for name in ["agglomerative", "divisive"] {
        for (graph, expected) in graphs
            .iter()
            .zip(query_oracle(name, graphs.iter().map(|graph| json!([serialize_graph(graph)]))))
        {
            let detection = run_detector(name, graph, 0);
            let dendrogram = detection.dendrogram.unwrap();
            for cut in expected
                .as_array()
                .unwrap()
                .iter()
                .map(|cut| deserialize_communities(graph.node_count(), cut))
            {
                assert_eq!(dendrogram.cut(cut.len()), cut, "{name}");
            }
            let score = |cut: &Communities| modularity(graph, cut, 1.0).unwrap();
            for (merge_count, merge) in (1..).zip(&dendrogram.merges) {
                assert!(
                    (score(&dendrogram.cut(dendrogram.leaf_count - merge_count))
                        - merge.modularity)
                        .abs()
                        < 1e-12
                );
                assert!(merge.modularity <= score(&detection.communities) + 1e-12);
            }
            let leaf_labels = dendrogram
                .compute_leaf_order()
                .into_iter()
                .map(|leaf| detection.communities.of_node(leaf)[0]);
            assert_eq!(
                Vec::from_iter(leaf_labels).chunk_by(u32::eq).count(),
                detection.communities.len()
            );
        }
    }
}

#[test]
fn infomap_code_length_matches_reference_and_igraph() {
    let graphs = ["karate", "les-miserables", "lfr:mixing=0.4"].map(|name| load_sample(name).graph);
    let detections = graphs.each_ref().map(|graph| run_detector("infomap:trials=5", graph, 0));
    let cases = graphs.iter().zip(&detections).map(|(graph, detection)| {
        json!([serialize_graph(graph), serialize_communities(&detection.communities)])
    });
    for (detection, expected) in detections.iter().zip(query_oracle("code_lengths", cases)) {
        assert_close(detection.diagnostic("code_length"), &expected["given"], 1e-9, "code length");
        assert!(
            detection.diagnostic("code_length").unwrap()
                <= expected["igraph"].as_f64().unwrap() + 0.01
        );
    }
}

#[test]
fn game_theoretic_reaches_local_equilibrium() {
    for graph in generate_random_graphs(25) {
        let communities = run_detector("game-theoretic:cost=0.5", &graph, 2).communities;
        let volume: f64 = graph.nodes().map(|node| graph.strength(node)).sum();
        let cost = 0.5 * volume / (2 * graph.edge_count()) as f64;
        for node in graph.nodes() {
            let utility = |memberships: &[u32]| {
                let shared_count = |other: u32| {
                    memberships.iter().filter(|c| communities.of_node(other).contains(c)).count()
                        as f64
                };
                let covered_edges =
                    graph.weighted_neighbours(node).filter(|edge| shared_count(edge.0) > 0.0);
                let others = graph.nodes().filter(|&other| other != node);
                let null_model_weight: f64 =
                    others.map(|other| shared_count(other) * graph.strength(other)).sum();
                covered_edges.map(|edge| edge.1).sum::<f64>()
                    - null_model_weight * graph.strength(node) / volume
                    - cost * memberships.len() as f64
            };
            let (memberships, sentinel) = (communities.of_node(node), communities.len() as u32);
            let candidates =
                graph.neighbours(node).iter().flat_map(|&other| communities.of_node(other));
            for (&removed, &added) in candidates.chain([&sentinel]).flat_map(|added| {
                memberships.iter().chain([&sentinel]).map(move |removed| (removed, added))
            }) {
                let mut new_memberships =
                    Vec::from_iter(memberships.iter().copied().filter(|&c| c != removed));
                new_memberships
                    .extend((added != sentinel && !memberships.contains(&added)).then_some(added));
                assert!(
                    new_memberships.is_empty()
                        || utility(&new_memberships) <= utility(memberships) + 1e-8
                );
            }
        }
    }
}

#[test]
fn cost_limit_error_names_limit_and_alternative() {
    let path = build_graph(1_000_001, (0..1_000_000).map(|node| [node, node + 1]));
    let dense = build_graph(700, generate_clique_edges(0..700));
    for (name, graph, expected) in [
        ("agglomerative", &path, "the limit is 100,000; use louvain"),
        ("divisive", &dense, "about 1,000 nodes with 7,000 edges; use agglomerative"),
        ("deepwalk", &path, "the limit is 1,000,000; reduce walks"),
        ("spectral:k=256", &path, "the limit on k is 249; lower k"),
        ("gemsec", &path, "the limit is 1,000,000; reduce walks"),
        ("clique-percolation", &dense, "the limit of 20,000,000 cliques; choose a smaller size"),
    ] {
        let result =
            detect::build(&name.parse().unwrap()).unwrap().detect(graph, 0, &mut Unwatched);
        let message = result.unwrap_err().to_string();
        assert!(message.contains("is too costly") && message.contains(expected), "{message}");
    }
}
