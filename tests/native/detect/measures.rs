//! Quality, centralities and agreement, checked against NetworkX, scikit-learn and reference
//! formulas.

use commlab::graph::{Communities, Graph, NONE};
use commlab::internals::{compute_clustering_coefficients, count_triangles_per_edge, create_rng};
use commlab::measure::{
    Agreement, Centrality, CentralityScores, Properties, Quality, Sampling, Stability, Undefined,
    centralities, most_central,
};
use commlab::progress::Unwatched;
use serde_json::json;

use super::{
    assert_close, build_graph, generate_random_cover, generate_random_graph,
    generate_random_partition, load_sample, query_oracle, run_in_thread_pool,
    serialize_communities, serialize_graph,
};

fn generate_test_cases() -> Vec<(Graph, Communities)> {
    let mut cases = Vec::from_iter((0..60).map(|seed| {
        let rng = &mut create_rng(seed);
        let graph = generate_random_graph(rng, seed % 2 == 0);
        let generate =
            if seed % 3 == 0 { generate_random_cover } else { generate_random_partition };
        let communities = generate(graph.node_count(), rng);
        (graph, communities)
    }));
    // A hub that takes the binary search path of `InducedSubgraph`, and graphs that need several
    // batches of sources.
    let wheel = build_graph(90, (1..90).flat_map(|node| [[0, node], [node, node % 89 + 1]]));
    cases.push((wheel, Communities::from_groups(90, [vec![0, 1, 2, 50], vec![0, 7]]).unwrap()));
    cases.push((
        load_sample("lfr:nodes=250,degree=8,max-degree=25,mixing=0.3").graph,
        Communities::single(250),
    ));
    cases.push((build_graph(150, (1..150).map(|node| [node - 1, node])), Communities::single(150)));
    cases
}

fn compute_global_centrality(
    graph: &Graph,
    centrality: Centrality,
    max_exact_nodes: usize,
) -> CentralityScores {
    let (single_community, sampling) = (
        Communities::single(graph.node_count()),
        Sampling { exact_up_to: max_exact_nodes, seed: 0 },
    );
    centralities(graph, &single_community, &[centrality], sampling, &mut Unwatched)
        .unwrap()
        .remove(0)
}

#[test]
fn quality_matches_networkx() {
    let cases = generate_test_cases();
    let expected = query_oracle(
        "quality",
        cases.iter().map(|(graph, communities)| {
            json!([serialize_graph(graph), serialize_communities(communities)])
        }),
    );
    for ((graph, communities), expected) in cases.iter().zip(expected) {
        let quality = Quality::of(graph, communities);
        for metric in quality.named_metrics() {
            assert_close(metric.value.ok(), &expected[metric.key], 1e-9, metric.key);
        }
        assert_eq!(quality.disconnected, expected["disconnected"]);
        for (community, expected) in
            quality.communities.iter().zip(expected["each"].as_array().unwrap())
        {
            community.named_metrics().iter().for_each(|metric| {
                assert_close(metric.value.ok(), &expected[metric.key], 1e-9, metric.key)
            });
            assert_eq!(
                json!([
                    community.internal_edge_count,
                    community.cut_edge_count,
                    community.component_count
                ]),
                expected["counts"]
            );
        }
        let properties = serde_json::to_value(Properties::of(graph, communities)).unwrap();
        for key in ["largest_share", "modularity", "conductance", "density", "overlap"] {
            assert_close(properties[key].as_f64(), &expected[key], 1e-9, key);
        }
        assert_close(properties["coverage"].as_f64(), &expected["node_coverage"], 1e-9, "coverage");
        for (node, value) in compute_clustering_coefficients(graph).into_iter().enumerate() {
            assert_close(Some(value), &expected["coefficients"][node], 1e-9, "coefficient");
        }
        let common_neighbour_counts = graph.adjacency().entries().map(|(a, b)| {
            graph.neighbours(a).iter().filter(|&&third| graph.has_edge(b, third)).count() as u32
        });
        assert_eq!(count_triangles_per_edge(graph), Vec::from_iter(common_neighbour_counts));
    }
}

#[test]
fn centralities_match_networkx() {
    let cases = generate_test_cases();
    let expected = query_oracle(
        "centralities",
        cases.iter().map(|(graph, communities)| {
            json!([serialize_graph(graph), serialize_communities(communities)])
        }),
    );
    for ((graph, communities), expected) in cases.iter().zip(expected) {
        let actual =
            centralities(graph, communities, &Centrality::ALL, Sampling::default(), &mut Unwatched);
        for (centrality, scores) in Centrality::ALL.into_iter().zip(actual.unwrap()) {
            let tolerance = if centrality == Centrality::Eigenvector { 1e-6 } else { 1e-9 };
            assert!(!scores.sampled);
            for (index, value) in scores.values.into_iter().enumerate() {
                assert_close(
                    Some(value),
                    &expected[centrality.name()][index],
                    tolerance,
                    centrality.name(),
                );
            }
        }
    }
}

#[test]
fn sampled_centralities_approximate_exact_values_deterministically() {
    let graph = load_sample("lfr:nodes=2500,mixing=0.3,max-degree=90").graph;
    for (centrality, max_error) in [(Centrality::Betweenness, 0.2), (Centrality::Closeness, 0.01)] {
        let (exact, sampled) = (
            compute_global_centrality(&graph, centrality, 2500),
            compute_global_centrality(&graph, centrality, 2499),
        );
        assert!(sampled.sampled && !exact.sampled);
        let error: f64 = exact.values.iter().zip(&sampled.values).map(|(a, b)| (a - b).abs()).sum();
        assert!(error < max_error * exact.values.iter().sum::<f64>(), "{centrality:?}");
        assert!(
            run_in_thread_pool(1, || compute_global_centrality(&graph, centrality, 2499))
                == sampled
        );
    }
}

#[test]
fn betweenness_handles_path_count_overflow() {
    // A chain of 1,100 diamonds has 2^1100 shortest paths from end to end.
    let diamonds = (0..1100).flat_map(|index| {
        [[0, 1], [0, 2], [1, 3], [2, 3]]
            .map(|endpoints| endpoints.map(|endpoint| 3 * index + endpoint))
    });
    let values = compute_global_centrality(
        &build_graph(3301, diamonds),
        Centrality::Betweenness,
        usize::MAX,
    )
    .values;
    assert_eq!(most_central(&values), 1650);
    assert!((values[1650] - (1650.0 * 1650.0 + 1.0) / (3300.0 * 3299.0 / 2.0)).abs() < 1e-9);
}

#[test]
fn most_central_breaks_ties_by_lowest_index() {
    assert_eq!(most_central(&[0.2, 0.5, 0.5 + 1e-12]), 1);
    assert_eq!(most_central(&[0.0, 0.0]), 0);
}

#[test]
fn agreement_matches_scikit_learn_and_reference_formulas() {
    let mut cases = Vec::from_iter((0..90).map(|seed| {
        let (rng, node_count) = (&mut create_rng(seed), 9 + 2 * seed as usize % 70);
        [seed % 3 == 1, seed % 3 > 0].map(|is_cover| {
            let generate = if is_cover { generate_random_cover } else { generate_random_partition };
            generate(node_count, rng)
        })
    }));
    let (single, singletons) = (Communities::single(5), Communities::from_labels(&[0, 1, 2, 3, 4]));
    cases.extend(
        [[&single, &single], [&single, &singletons], [&singletons, &singletons]]
            .map(|pair| pair.map(Clone::clone)),
    );
    let expected = query_oracle(
        "agreement",
        cases.iter().map(|[a, b]| {
            json!([a.node_count(), serialize_communities(a), serialize_communities(b)])
        }),
    );
    for ([a, b], expected) in cases.iter().zip(expected) {
        for metric in [Agreement::between(a, b), Agreement::between(b, a)]
            .iter()
            .flat_map(Agreement::named_metrics)
        {
            assert_close(metric.value.ok(), &expected[metric.key], 1e-9, metric.key);
        }
    }
}

#[test]
fn agreement_scores_only_nodes_in_partial_ground_truth() {
    let truth = Communities::from_labels(&[0, NONE, 0, 1, 1, NONE]);
    let agreement = Agreement::with_truth(&Communities::from_labels(&[0, 1, 0, 1, 1, 2]), &truth);
    assert_eq!(agreement.nodes, 4);
    assert!(
        agreement.named_metrics().iter().all(|metric| (metric.value.unwrap() - 1.0).abs() < 1e-12)
    );
    let empty = Communities::from_labels(&[NONE; 6]);
    assert_eq!(Agreement::with_truth(&truth, &empty).nmi, Err(Undefined::NoNodes));
    assert_eq!(Agreement::with_truth(&empty, &truth).f1, Err(Undefined::NoCommunities));
}

#[test]
fn reassigned_node_has_lowest_stability() {
    let runs = [[0, 0, 0, 1, 1, 2, NONE], [0, 0, 1, 1, 1, 2, NONE]]
        .map(|labels| Communities::from_labels(&labels));
    let stability = Stability::from_runs(&runs).unwrap();
    assert_eq!(stability.nodes, [2.0 / 3.0, 2.0 / 3.0, 0.2, 2.0 / 3.0, 2.0 / 3.0, 1.0, 1.0]);
    assert_eq!(stability.agreement, Agreement::between(&runs[0], &runs[1]));
    assert!(Stability::from_runs(&runs[..1]).is_err());
}

#[test]
fn stability_rejects_runs_with_different_node_counts() {
    let error = Stability::from_runs(&[3, 3, 4].map(Communities::single)).unwrap_err();
    assert_eq!(error.kind(), commlab::ErrorKind::Data);
    assert!(error.to_string().contains("found 3 and 4"), "{error}");
}
