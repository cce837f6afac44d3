//! False-positive rates on data without communities, and the coverage of the intervals.
//!
//! `COMMLAB_NULL_SEEDS=200 cargo test calibration -- --nocapture` runs the full check.

use std::collections::HashSet;

use commlab::data::{Dataset, Labels};
use commlab::graph::{EdgeList, Graph};
use commlab::internals::{create_rng, sample_standard_normal};
use commlab::study::{Study, TestOutcome, Verdict};
use rand::RngExt;
use rayon::prelude::*;

use super::{assign_random_labels, get_mean_score, load_real_data, load_sample, run_study};

/// Asserts that at most 7% of the studies say that a detector helps, for each question.
fn assert_false_positive_rate(
    name: &str,
    seed_count: u64,
    compute_verdict: impl Fn(u64) -> Verdict + Send + Sync,
) {
    let verdicts: Vec<Verdict> = (0..seed_count).into_par_iter().map(compute_verdict).collect();
    let direct = verdicts.iter().filter(|verdict| !verdict.direct.helps.is_empty()).count();
    let incremental =
        verdicts.iter().filter(|verdict| !verdict.incremental.helps.is_empty()).count();
    println!(
        "{name}: {direct} direct and {incremental} incremental false positives in {seed_count}"
    );
    assert!(verdicts.iter().all(|verdict| verdict.outcome != TestOutcome::Untested));
    assert!(direct.max(incremental) as f64 <= 0.07 * seed_count as f64, "{name}");
}

#[test]
fn controls_false_positives_on_null_model_for_every_task() {
    let seed_count = std::env::var("COMMLAB_NULL_SEEDS").map_or(8, |count| count.parse().unwrap());
    for descriptor in commlab::task::CATALOGUE {
        assert_false_positive_rate(descriptor.about.name, seed_count, |seed| {
            let study =
                Study { task: descriptor.about.name.parse().unwrap(), seed, ..Study::default() };
            study.run(load_sample(&format!("null:seed={seed}"))).unwrap().verdict
        });
    }
}

#[test]
fn controls_false_positives_with_random_labels() {
    let all_detectors =
        ["louvain", "label-propagation", "ego-splitting", "spectral:k=4", "louvain:resolution=5"];
    // With a single detector, no multiple-testing correction can mask an inflated error rate.
    for detectors in [&all_detectors[..], &all_detectors[..1]] {
        for task in ["classify", "anomaly:rounds=4,learning-rate=0.5"] {
            assert_false_positive_rate(task, 200, |seed| {
                let data = assign_random_labels(
                    load_sample(&format!("planted:nodes=120,k=4,seed={seed}")),
                    seed,
                );
                let variants = if task == "classify" {
                    vec![]
                } else {
                    vec!["paper".into(), "extended".into()]
                };
                Study { seed, variants, ..Study::new(task, detectors).unwrap() }
                    .run(data)
                    .unwrap()
                    .verdict
            });
        }
    }
}

#[test]
fn controls_false_positives_with_community_independent_ratings() {
    assert_false_positive_rate("rating", 60, |seed| {
        let data = load_sample(&format!("social-ratings:nodes=600,taste=0,seed={seed}"));
        let study = Study {
            variants: vec!["degree".into()],
            ..Study::new("rating", &["louvain"]).unwrap()
        };
        study.run(data).unwrap().verdict
    });
}

#[test]
fn controls_false_positives_with_strength_based_labels() {
    assert_false_positive_rate("classify by strength", 15, |seed| {
        let rng = &mut create_rng(seed);
        let activity: Vec<f64> = (0..400).map(|_| sample_standard_normal(rng).exp()).collect();
        let endpoints: Vec<[u32; 2]> =
            (0..1600).map(|_| [(); 2].map(|()| rng.random_range(0..400))).collect();
        let weights = Some(
            endpoints.iter().map(|&[a, b]| activity[a as usize] * activity[b as usize]).collect(),
        );
        let graph = Graph::build(400, &EdgeList { endpoints, weights, directed: false }).unwrap();
        let classes: Vec<_> = graph
            .nodes()
            .map(|node| Some(if graph.strength(node) > 12.0 { "high" } else { "low" }))
            .collect();
        let data = Dataset {
            labels: Some(Labels::from_names(&classes)),
            ..Dataset::from_graph("weighted", graph)
        };
        Study { task: "classify".parse().unwrap(), seed, ..Study::default() }
            .run(data)
            .unwrap()
            .verdict
    });
}

#[test]
fn confidence_intervals_cover_true_gain() {
    // Each of four equal groups has its own label, which a node keeps with probability 0.6 and
    // otherwise redraws. The vote is then right for 0.6 + 0.4 / 4 of the nodes, and both controls
    // for a quarter.
    const TRUE_GAIN: f64 = 0.45;
    let covers = |&seed: &u64| {
        let data = load_sample(&format!("cliques:nodes=240,size=60,seed={seed}"));
        let (truth, mut rng) = (data.truth.clone().unwrap(), create_rng(seed));
        let draw_label = |node| {
            Some(
                if rng.random_bool(0.6) { truth.of_node(node)[0] } else { rng.random_range(0..4) }
                    .to_string(),
            )
        };
        let labels = Some(Labels::from_names(&Vec::from_iter(data.graph.nodes().map(draw_label))));
        let study = Study {
            seed,
            variants: vec!["vote".into()],
            ..Study::new("classify", &["louvain"]).unwrap()
        };
        let effect = study.run(Dataset { labels, ..data }).unwrap().verdict.direct.tests[0].effect;
        assert!(effect.high - effect.low < 0.45, "seed {seed}: {effect:?}");
        effect.low <= TRUE_GAIN && TRUE_GAIN <= effect.high
    };
    let covered_count = (0..200).into_par_iter().filter(covers).count();
    assert!(covered_count >= 185, "{covered_count} of 200");
}

/// Returns `data` with its edges randomised by double-edge swaps, which preserve every degree.
fn rewire_edges(data: Dataset) -> Dataset {
    let (mut edges, mut rng) = (Vec::from_iter(data.graph.edges()), create_rng(0));
    let mut existing: HashSet<[u32; 2]> = edges.iter().copied().collect();
    for _ in 0..20 * edges.len() {
        let [first, second] = [(); 2].map(|()| rng.random_range(0..edges.len()));
        let ([a, b], side) = (edges[first], rng.random_range(0..2usize));
        let swapped = [[a, edges[second][side]], [b, edges[second][1 - side]]];
        let swapped = swapped.map(|[u, v]| [u.min(v), u.max(v)]);
        if swapped.iter().all(|edge| edge[0] != edge[1] && !existing.contains(edge)) {
            for (index, edge) in [first, second].into_iter().zip(swapped) {
                existing.remove(&std::mem::replace(&mut edges[index], edge));
                existing.insert(edge);
            }
        }
    }
    Dataset { graph: Graph::from_pairs(data.graph.node_count(), edges).unwrap(), ..data }
}

#[test]
#[ignore = "needs COMMLAB_DATA"]
fn recommends_no_detector_on_rewired_real_graphs() {
    let detectors = commlab::detect::PAPER_DETECTORS;
    for (dataset, tasks, detectors) in [
        ("ciao", &["trust", "link"][..], &detectors[..]),
        ("epinions", &["link"], &["louvain", "bigclam"]),
        ("lastfm-hetrec2011", &["trust", "link", "top-n"], &detectors),
    ] {
        let data = std::sync::Arc::new(rewire_edges(load_real_data(dataset)));
        for task in tasks {
            let results = run_study(task, detectors, data.clone());
            assert_eq!(
                results.verdict.recommended, None,
                "{task} on {dataset}: {}",
                results.verdict.text
            );
            if *task == "link" {
                assert!(get_mean_score(&results, "no-communities/boosted") < 0.56, "{dataset}");
            }
        }
    }
}
