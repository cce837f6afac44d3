//! Detection quality on public datasets, compared with reference values from other implementations.

use std::path::Path;

use commlab::data::{self, Dataset, Files, Limits, Request};
use commlab::measure::{Agreement, modularity};
use commlab::progress::Unwatched;

use super::{compute_median, run_detector};
use crate::support::resolve_real_data_path;

fn load_real_dataset(name: &str) -> Dataset {
    let (request, files) = (Request::new(resolve_real_data_path(name)), Files::Disk(Path::new("")));
    data::load(&request, files, &Limits::NATIVE, &mut Unwatched).unwrap().dataset
}

#[test]
#[ignore = "needs COMMLAB_DATA"]
fn modularity_reaches_reference_values() {
    for (name, references) in [
        (
            "ciao/trustnetwork.mat",
            &[("louvain", 0.51), ("leiden", 0.515), ("spectral:k=16", 0.37)][..],
        ),
        (
            "epinions/trustnetwork.mat",
            &[("louvain", 0.385), ("leiden", 0.384), ("spectral:k=16", 0.28)],
        ),
        ("com-dblp/com-dblp.ungraph.txt.gz", &[("louvain", 0.82), ("leiden", 0.834)]),
    ] {
        let graph = load_real_dataset(name).graph;
        for (spec, reference) in references {
            let actual = compute_median((0..5).map(|seed| {
                modularity(&graph, &run_detector(spec, &graph, seed).communities, 1.0).unwrap()
            }));
            assert!(actual > reference - 0.005, "{spec} on {name}: {actual}");
        }
    }
}

#[test]
#[ignore = "needs COMMLAB_DATA"]
fn recovers_football_ground_truth() {
    let Dataset { graph, truth, .. } = load_real_dataset("football");
    let references = [
        ("louvain", 0.88),
        ("infomap", 0.91),
        ("spectral:k=12", 0.92),
        ("agglomerative", 0.70),
        ("deepwalk:k=12", 0.85),
        ("gemsec:k=12", 0.85),
    ];
    for (spec, reference) in references {
        let runs = (0..9).map(|seed| run_detector(spec, &graph, seed).communities);
        let nmi = compute_median(runs.map(|detected| {
            Agreement::with_truth(&detected, truth.as_ref().unwrap()).nmi.unwrap()
        }));
        assert!(nmi >= reference, "{spec}: {nmi}");
    }
}

#[test]
#[ignore = "needs COMMLAB_DATA"]
fn computes_agreement_with_partial_overlapping_dblp_ground_truth() {
    let Dataset { graph, truth, .. } = load_real_dataset("com-dblp");
    let detected = run_detector("ego-splitting", &graph, 0).communities;
    let agreement = Agreement::with_truth(&detected, &truth.unwrap());
    assert_eq!(agreement.nodes, 93_432);
    for score in [agreement.onmi_lfk, agreement.onmi_mcdaid, agreement.omega, agreement.f1] {
        assert!((0.001..1.0).contains(&score.unwrap()), "{agreement:?}");
    }
}
