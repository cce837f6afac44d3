//! The community-free models against NetworkX and scikit-learn, and against reference values.

use commlab::data::Dataset;
use commlab::graph::{EdgeList, Graph, NONE};
use commlab::internals::{
    ALPHA, LabelSpreading, Rng, StructuralFeatures, compute_pair_pagerank, create_rng,
};
use commlab::progress::Unwatched;
use rand::RngExt;
use serde_json::json;

use super::oracles::{assert_matches_oracle, generate_cases};
use super::{get_mean_score, load_real_data, load_sample, run_study};
use crate::support::run_oracle;

const NODE_COUNT: u32 = 60;

/// Returns a ring with random chords, half of which lead to a few hubs.
fn generate_graph(rng: &mut Rng) -> Graph {
    let ring = (0..NODE_COUNT).map(|node| [node, (node + 1) % NODE_COUNT]);
    let chords = [4, NODE_COUNT]
        .repeat(40)
        .into_iter()
        .map(|limit| [rng.random_range(0..limit), rng.random_range(0..NODE_COUNT)]);
    Graph::from_pairs(NODE_COUNT as usize, ring.chain(chords).filter(|[a, b]| a != b)).unwrap()
}

fn scale_weights(graph: &Graph, weights: &[f64], factor: f64) -> Graph {
    let weights = Some(weights.iter().map(|weight| weight * factor).collect());
    Graph::build(
        graph.node_count(),
        &EdgeList { endpoints: graph.edges().collect(), weights, directed: false },
    )
    .unwrap()
}

#[test]
fn core_numbers_and_pagerank_match_networkx() {
    let cases = generate_cases(|rng| {
        let graph = generate_graph(rng);
        let StructuralFeatures { core_numbers, pagerank, .. } = StructuralFeatures::new(&graph);
        let values =
            core_numbers.into_iter().map(f64::from).chain(pagerank.into_iter().map(f64::from));
        (json!({ "edges": Vec::from_iter(graph.edges()) }), values.collect())
    });
    assert_matches_oracle("node_structure", 1e-3, cases);
}

#[test]
fn personalised_pagerank_matches_networkx_and_is_batch_independent() {
    let rng = &mut create_rng(0);
    let graph = generate_graph(rng);
    let pairs: Vec<[u32; 2]> =
        (0..50).map(|_| [(); 2].map(|()| rng.random_range(0..NODE_COUNT))).collect();
    let actual = compute_pair_pagerank(&graph, &pairs, &mut Unwatched).unwrap();
    let case = json!({ "edges": Vec::from_iter(graph.edges()), "pairs": pairs });
    let exact = run_oracle("learning", &json!({ "function": "pair_pagerank", "cases": [case] }));
    for (index, (&[a, b], &value)) in pairs.iter().zip(&actual).enumerate() {
        let expected = exact[0][index].as_f64().unwrap();
        assert!(
            (f64::from(value) / expected - 1.0).abs() < 0.02,
            "{a}, {b}: {value}, not {expected}"
        );
        assert_eq!(compute_pair_pagerank(&graph, &[[b, a]], &mut Unwatched).unwrap(), [value]);
    }
}

#[test]
fn label_spreading_matches_scikit_learn() {
    let cases = generate_cases(|rng| {
        let graph = generate_graph(rng);
        let weights: Vec<f64> = graph.edges().map(|_| rng.random_range(0.5..3.0)).collect();
        let graph = scale_weights(&graph, &weights, 1.0);
        // Eleven classes take two batches of eight.
        let labels: Vec<u32> = graph
            .nodes()
            .map(|_| if rng.random_bool(0.5) { rng.random_range(0..11) } else { NONE })
            .collect();
        let nodes: Vec<u32> = graph.nodes().collect();
        let top_classes =
            LabelSpreading::new(&graph).spread_labels(&graph, &labels, &nodes, &mut Unwatched);
        let fractions = top_classes
            .unwrap()
            .into_iter()
            .map(|top| top.get_score_fraction(top.classes[0].0).into());
        let labels: Vec<i32> = labels.iter().map(|&label| label as i32).collect();
        let edges: Vec<_> = graph.edges().collect();
        (
            json!({ "edges": edges, "weights": weights, "labels": labels, "alpha": ALPHA }),
            fractions.collect(),
        )
    });
    assert_matches_oracle("label_spreading", 0.02, cases);
}

#[test]
fn scores_are_invariant_to_weight_scale() {
    let data = load_sample("fraud:nodes=400,fraud=0.15");
    let rng = &mut create_rng(0);
    let weights: Vec<f64> = data.graph.edges().map(|_| rng.random_range(0.5..3.0)).collect();
    for task in ["anomaly:rounds=20", "classify"] {
        let [unscaled, tiny, huge] = [1.0, 1e-39, 1e60].map(|factor| {
            let graph = scale_weights(&data.graph, &weights, factor);
            run_study(task, &["louvain"], Dataset { graph, ..data.clone() })
        });
        for row in &unscaled.rows {
            for scaled in [&tiny, &huge] {
                assert_eq!(
                    get_mean_score(scaled, &row.id),
                    get_mean_score(&unscaled, &row.id),
                    "{task}: {}",
                    row.id
                );
            }
        }
    }
}

/// The references are from independent Python prototypes.
#[test]
#[ignore = "needs COMMLAB_DATA"]
fn model_scores_reach_references_within_tolerance() {
    type ReferenceScores = &'static [(&'static str, f64)];
    let studies: [(&str, &str, &str, ReferenceScores); 5] = [
        (
            "link",
            "lastfm-asia",
            "louvain",
            &[
                ("baseline/pagerank", 0.932),
                ("no-communities/boosted", 0.963),
                ("louvain/boosted", 0.964),
            ],
        ),
        (
            "link",
            "lastfm-hetrec2011",
            "louvain",
            &[
                ("baseline/pagerank", 0.779),
                ("no-communities/boosted", 0.827),
                ("louvain/boosted", 0.829),
            ],
        ),
        (
            "anomaly",
            "tolokers",
            "louvain:resolution=4",
            &[("no-communities/extended", 0.754), ("louvain/extended", 0.806)],
        ),
        (
            "classify",
            "lastfm-asia",
            "louvain",
            &[("baseline/label-spreading", 0.882), ("no-communities/stacked", 0.882)],
        ),
        (
            "classify",
            "cora",
            "louvain",
            &[("baseline/label-spreading", 0.871), ("no-communities/stacked", 0.871)],
        ),
    ];
    for (task, dataset, detector, references) in studies {
        let results = run_study(task, &[detector], load_real_data(dataset));
        for (id, reference) in references {
            assert!(
                get_mean_score(&results, id) >= reference - 0.01,
                "{task} on {dataset}, {id}: {}",
                get_mean_score(&results, id)
            );
        }
    }
}
