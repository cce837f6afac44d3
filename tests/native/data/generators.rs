//! Samples match their declared contents, and generated data matches its settings.

use commlab::data::Dataset;
use commlab::internals::{GENERATORS, list_samples};

use super::load_sample;

/// Returns the fraction of edges whose endpoints share no ground-truth community.
fn compute_mixing(Dataset { graph, truth, .. }: &Dataset) -> f64 {
    let get_memberships = |node| truth.as_ref().unwrap().of_node(node);
    let external_edges = graph.edges().filter(|&[a, b]| {
        !get_memberships(a).iter().any(|community| get_memberships(b).contains(community))
    });
    external_edges.count() as f64 / graph.edge_count() as f64
}

#[test]
fn samples_match_declared_contents() {
    for descriptor in list_samples() {
        let (dataset, contents) = (load_sample(descriptor.about.name), descriptor.contents);
        let actual = [dataset.ratings.is_some(), dataset.labels.is_some(), dataset.truth.is_some()];
        assert_eq!(actual, [contents.ratings, contents.labels, contents.truth], "{}", dataset.name);
        assert_eq!(dataset.synthetic, descriptor.synthetic);
    }
    for (name, size) in [
        ("karate", (34, 78)),
        ("les-miserables", (77, 254)),
        ("florentine", (15, 20)),
        ("davis", (32, 89)),
    ] {
        let graph = load_sample(name).graph;
        assert_eq!((graph.node_count(), graph.edge_count()), size);
    }
}

#[test]
fn generators_are_deterministic_and_scale_linearly() {
    for name in GENERATORS.iter().map(|generator| generator.about.name) {
        let small = load_sample(&format!("{name}:nodes=2000"));
        assert_eq!(small, load_sample(&format!("{name}:nodes=2000,seed=0")));
        assert_ne!(small.graph, load_sample(&format!("{name}:nodes=2000,seed=1")).graph);
        let edge_ratio = load_sample(&format!("{name}:nodes=20000")).graph.edge_count() as f64
            / small.graph.edge_count() as f64;
        assert!((9.0..11.0).contains(&edge_ratio), "{name}: {edge_ratio}");
    }
}

#[test]
fn boundary_setting_values_succeed_or_return_error() {
    use commlab::settings::{SettingType, Spec};
    for descriptor in GENERATORS.iter().map(|generator| generator.about) {
        for setting in descriptor.settings {
            let bounds = match setting.kind {
                SettingType::Number { min, max } => [min, max],
                SettingType::Count { min, max } => [min.into(), max.min(3000).into()],
                _ => unreachable!("generators take only numbers"),
            };
            for (value, node_count) in
                bounds.into_iter().flat_map(|value| [(value, 10), (value, 200)])
            {
                let spec = Spec::from_name(descriptor.name)
                    .with_value("nodes", node_count)
                    .with_value(setting.name, value);
                match commlab::data::sample(&spec, &commlab::data::Limits::BROWSER, &mut |_| Ok(()))
                {
                    Ok(dataset) => {
                        assert_eq!(Some(&*dataset.ids.len().to_string()), spec.get_value("nodes"))
                    }
                    Err(error) => {
                        assert!(error.to_string().contains("increase"), "{spec}: {error}")
                    }
                }
            }
        }
    }
}

#[test]
fn lfr_matches_requested_mixing_degree_and_sizes() {
    for (node_count, mixing_tenths, seed) in [200, 1000]
        .into_iter()
        .flat_map(|n| (0..=8).flat_map(move |m| (0..5).map(move |s| (n, m, s))))
    {
        let requested_mixing = f64::from(mixing_tenths) / 10.0;
        let dataset =
            load_sample(&format!("lfr:nodes={node_count},mixing={requested_mixing},seed={seed}"));
        assert!(
            (compute_mixing(&dataset) - requested_mixing).abs() <= 0.02,
            "{}: {}",
            dataset.name,
            compute_mixing(&dataset)
        );
        assert!(
            dataset
                .truth
                .as_ref()
                .unwrap()
                .iter()
                .all(|members| (20..=100).contains(&members.len()))
        );
        assert!(dataset.graph.nodes().all(|node| dataset.graph.degree(node) <= 50));
        let degree = 2.0 * dataset.graph.edge_count() as f64 / f64::from(node_count);
        assert!(node_count < 1000 || (degree - 15.0).abs() < 1.0, "{}: {degree}", dataset.name);
    }
}

#[test]
fn planted_communities_match_settings_and_are_independent_of_ids() {
    let planted = load_sample("planted:nodes=3000,mixing=0.3");
    assert!((compute_mixing(&planted) - 0.3).abs() < 0.04, "{}", compute_mixing(&planted));
    let classes = planted.labels.as_ref().unwrap().of_nodes();
    assert!(classes.windows(2).filter(|pair| pair[0] == pair[1]).count() < 200);

    let overlapping = load_sample("overlapping:nodes=3000,overlap=0.3");
    let memberships = overlapping.truth.as_ref().unwrap().member_lists().items().len();
    assert!(
        (3800..4000).contains(&memberships) && compute_mixing(&overlapping) < 0.04,
        "{memberships}"
    );
}

#[test]
fn louvain_improves_task_scores_on_planted_samples() {
    for (task, sample, variant) in [
        ("rating", "social-ratings", "degree"),
        ("top-n", "social-ratings", "popularity"),
        ("anomaly", "fraud", "paper"),
    ] {
        let graph = format!("sample:{sample}");
        let results = crate::support::run_commlab_json(&[
            "compare",
            task,
            &graph,
            "-d",
            "louvain",
            "--variant",
            variant,
            "--no-resume",
        ]);
        assert_eq!(results["verdict"]["helps"][0], "louvain", "{task}");
        let get_auc = |name: &str| {
            let row = results["rows"].as_array().unwrap().iter().find(|row| row["name"] == name);
            row.unwrap()["metrics"]["auc"]["mean"].as_f64().unwrap()
        };
        assert!(
            task != "anomaly"
                || (get_auc("louvain") < 0.97 && get_auc("louvain") > get_auc("degree") + 0.2)
        );
    }
}

#[test]
fn clique_ring_links_adjacent_cliques_with_one_edge() {
    let ring = load_sample("cliques:nodes=43,size=4");
    let truth = ring.truth.as_ref().unwrap();
    let sizes: Vec<usize> = truth.iter().map(<[u32]>::len).collect();
    assert_eq!(sizes, [5, 5, 5, 4, 4, 4, 4, 4, 4, 4]);
    assert_eq!(ring.graph.edge_count(), 3 * 10 + 7 * 6 + 10);
    assert_eq!(compute_mixing(&ring), 10.0 / 82.0);
}
