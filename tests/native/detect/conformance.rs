//! Requirements that every detector in the registry must meet.

use commlab::Error;
use commlab::detect::{self, DetectorDescriptor, ProgressOnlyObserver, REGISTRY};
use commlab::graph::{Communities, Graph};
use commlab::internals::create_rng;
use commlab::measure::{Agreement, Quality};
use commlab::settings::SettingType;
use rand::RngExt;

use super::{
    build_graph, build_weighted_graph, generate_clique_edges, generate_random_graph, load_sample,
    run_detector, run_in_thread_pool,
};

fn build_edge_case_graphs() -> Vec<(&'static str, Graph)> {
    let triangles =
        |count: u32| (0..count).flat_map(|index| generate_clique_edges(3 * index..3 * index + 3));
    let mut rng = create_rng(1);
    let ladder: Vec<[u32; 2]> = (0..58).flat_map(|a| [[a, a + 1], [a, a + 2]]).collect();
    vec![
        ("no nodes", build_graph(0, [])),
        ("one node", build_graph(1, [])),
        ("no edges", build_graph(5, [])),
        ("one edge", build_graph(2, [[0, 1]])),
        ("a star", build_graph(60, (1..60).map(|leaf| [0, leaf]))),
        ("a clique", build_graph(40, generate_clique_edges(0..40))),
        ("bipartite", build_graph(50, (0..20).flat_map(|a| (20..50).map(move |b| [a, b])))),
        ("a path", build_graph(70, (1..70).map(|node| [node - 1, node]))),
        ("many components", build_graph(240, triangles(80))),
        (
            "a giant component and small ones",
            build_graph(70, triangles(4).chain(generate_clique_edges(20..60))),
        ),
        ("isolated nodes", build_graph(12, triangles(2).chain([[2, 3]]))),
        ("self-loops", build_graph(7, triangles(2).chain([[0, 0], [2, 3], [6, 6]]))),
        ("only self-loops", build_graph(3, [[0, 0], [1, 1]])),
        ("tiny weights", build_weighted_graph(60, ladder.clone(), |_| 1e-100)),
        ("huge weights", build_weighted_graph(60, ladder.clone(), |_| 1e100)),
        (
            "weights of mixed magnitudes",
            build_weighted_graph(60, ladder, |_| 10f64.powi(rng.random_range(-99..99))),
        ),
    ]
}

/// Returns the default spec, and one spec for each choice, flag and boundary value of each setting.
fn generate_spec_variants(descriptor: &DetectorDescriptor) -> Vec<String> {
    let mut specs = vec![descriptor.about.name.to_owned()];
    for setting in descriptor.about.settings {
        let values: Vec<String> = match setting.kind {
            SettingType::Choice(choices) => choices.iter().map(|&choice| choice.into()).collect(),
            SettingType::Flag => vec!["true".into()],
            SettingType::Number { min, max } => vec![min.to_string(), max.to_string()],
            // 250 exceeds the node count of every edge-case graph.
            SettingType::Count { .. } if setting.name == "k" => {
                ["1", "3", "250"].map(String::from).into()
            }
            SettingType::Count { min, .. } => vec![min.to_string()],
            SettingType::Text => Vec::new(),
        };
        specs.extend(
            values
                .iter()
                .map(|value| format!("{}:{}={value}", descriptor.about.name, setting.name)),
        );
    }
    specs
}

fn assert_valid_detection(
    descriptor: &DetectorDescriptor,
    spec: &str,
    graph: &Graph,
    context: &str,
) {
    let detection = run_detector(spec, graph, 3);
    let (communities, context) = (&detection.communities, format!("{spec} on {context}"));
    assert_eq!(communities.node_count(), graph.node_count(), "{context}");
    if !descriptor.overlapping {
        assert_eq!(communities.overlapping_count(), 0, "{context}");
        assert_eq!(communities.covered_count(), graph.node_count(), "{context}");
    }
    if spec == descriptor.about.name && graph.edge_count() > 0 {
        assert!(!communities.is_empty(), "{context}");
    }
    for members in communities.iter().filter(|members| members.len() > 1) {
        assert!(
            members.iter().all(|&node| graph.degree(node) > 0),
            "{context}: an isolated member"
        );
    }
    assert!(
        detection.diagnostics.iter().all(|(_, value)| value.is_finite()),
        "{context}: {detection:?}"
    );
    let quality = Quality::of(graph, communities);
    let metrics = quality
        .communities
        .iter()
        .flat_map(|community| community.named_metrics())
        .chain(quality.named_metrics());
    assert!(metrics.flat_map(|metric| metric.value).all(f64::is_finite), "{context}: {quality:?}");
}

#[test]
fn detection_is_valid_on_edge_case_graphs_for_all_settings() {
    for (context, graph) in build_edge_case_graphs() {
        for descriptor in REGISTRY {
            generate_spec_variants(descriptor)
                .iter()
                .for_each(|spec| assert_valid_detection(descriptor, spec, &graph, context));
        }
    }
}

#[test]
fn detection_is_valid_on_random_graphs() {
    for seed in 0..30 {
        let graph = generate_random_graph(&mut create_rng(seed), seed % 2 == 0);
        for descriptor in REGISTRY {
            assert_valid_detection(
                descriptor,
                descriptor.about.name,
                &graph,
                &format!("graph {seed}"),
            );
        }
    }
}

#[test]
fn recovers_disjoint_cliques() {
    for (count, size) in [(2, 6), (5, 8), (70, 5)] {
        let graph = build_graph(
            count * size,
            (0..count).flat_map(|index| generate_clique_edges(index * size..(index + 1) * size)),
        );
        let cliques =
            Communities::from_labels(&Vec::from_iter(graph.nodes().map(|node| node / size)));
        for descriptor in REGISTRY {
            assert_eq!(
                run_detector(descriptor.about.name, &graph, 0).communities,
                cliques,
                "{}",
                descriptor.about.name
            );
        }
    }
}

#[test]
fn recovers_planted_partition() {
    let planted = load_sample("planted:nodes=120,k=3,spread=0,mixing=0.03,degree=28");
    for descriptor in REGISTRY {
        let detected = run_detector(descriptor.about.name, &planted.graph, 0).communities;
        let f1 = Agreement::with_truth(&detected, planted.truth.as_ref().unwrap()).f1.unwrap();
        assert!(f1 > 0.9, "{}: {f1}", descriptor.about.name);
    }
}

#[test]
fn recovers_communities_from_edge_weights() {
    let graph = build_weighted_graph(16, generate_clique_edges(0..16).collect(), |[a, b]| {
        if a % 2 == b % 2 { 50.0 } else { 1.0 }
    });
    let expected = Communities::from_labels(&Vec::from_iter(graph.nodes().map(|node| node % 2)));
    // Clique percolation ignores weights, and BIGCLAM's best fit to a complete graph is one
    // community. Each ego has a persona for the other half, so ego-splitting's communities exceed
    // one half.
    let excluded = ["clique-percolation", "bigclam", "ego-splitting"];
    for name in REGISTRY
        .iter()
        .map(|descriptor| descriptor.about.name)
        .filter(|name| !excluded.contains(name))
    {
        assert_eq!(run_detector(name, &graph, 0).communities, expected, "{name}");
    }
    assert_ne!(run_detector("ego-splitting", &graph, 0).communities, Communities::single(16));
}

#[test]
fn detection_is_invariant_to_weight_scale() {
    let graph = load_sample("les-miserables").graph;
    let weight =
        |&[a, b]: &[u32; 2]| graph.weighted_neighbours(a).find(|edge| edge.0 == b).unwrap().1;
    let scaled = build_weighted_graph(77, graph.edges().collect(), |edge| 65536.0 * weight(edge));
    for name in REGISTRY.iter().map(|descriptor| descriptor.about.name) {
        assert_eq!(
            run_detector(name, &graph, 5).communities,
            run_detector(name, &scaled, 5).communities,
            "{name}"
        );
    }
}

#[test]
fn detection_is_independent_of_thread_count() {
    let (small, large) = (
        load_sample("lfr:nodes=200,degree=8,max-size=50,max-degree=20"),
        load_sample("lfr:nodes=5000,mixing=0.3"),
    );
    for name in REGISTRY.iter().map(|descriptor| descriptor.about.name) {
        let graph = if name == "divisive" { &small.graph } else { &large.graph };
        let spec = if matches!(name, "deepwalk" | "gemsec") {
            &format!("{name}:walks=2,length=8")
        } else {
            name
        };
        let [serial, parallel] = [1, 3]
            .map(|thread_count| run_in_thread_pool(thread_count, || run_detector(spec, graph, 7)));
        assert!(serial == parallel, "{name}");
    }
}

#[test]
fn parallel_aggregation_matches_serial_aggregation() {
    let graph = load_sample("planted:nodes=60000").graph;
    let [serial, parallel] = [1, 3].map(|thread_count| {
        run_in_thread_pool(thread_count, || run_detector("louvain", &graph, 7))
    });
    assert!(serial == parallel);
}

#[test]
fn progress_is_monotonic_and_supports_cancellation() {
    let graph = load_sample("les-miserables").graph;
    for descriptor in REGISTRY {
        let (name, mut fractions) = (descriptor.about.name, Vec::new());
        let detector = detect::build(&name.parse().unwrap()).unwrap();
        let mut record_progress = |fraction| {
            fractions.push(fraction);
            Ok(())
        };
        detector.detect(&graph, 0, &mut ProgressOnlyObserver(&mut record_progress)).unwrap();
        assert!(fractions.is_sorted_by(|a, b| *a <= b + 1e-9), "{name}: {fractions:?}");
        assert!(fractions[0] >= 0.0 && fractions[fractions.len() - 1] <= 1.0, "{name}");
        let cancelled =
            detector.detect(&graph, 0, &mut ProgressOnlyObserver(&mut |_| Err(Error::Cancelled)));
        assert_eq!(cancelled, Err(Error::Cancelled), "{name}");
    }
}
