//! Checks that replaying the observed steps reproduces the detector's result.

use commlab::Result;
use commlab::detect::{self, Detection, Observer, REGISTRY, Step};
use commlab::graph::{Communities, Graph};
use commlab::measure::modularity;
use commlab::progress::Progress;

use super::{load_sample, run_detector};

struct RecordingObserver(Vec<Step>);

impl Progress for RecordingObserver {
    fn report(&mut self, _: f64) -> Result<()> {
        Ok(())
    }
}

impl Observer for RecordingObserver {
    fn wants_steps(&self) -> bool {
        true
    }

    fn step(&mut self, step: Step) {
        self.0.push(step);
    }
}

fn record_steps(name: &str, graph: &Graph) -> (Detection, Vec<Step>) {
    let mut recorder = RecordingObserver(Vec::new());
    let detection = detect::build(&name.parse().unwrap()).unwrap().detect(graph, 4, &mut recorder);
    (detection.unwrap(), recorder.0)
}

fn apply_step(step: &Step, labels: &mut Vec<u32>) {
    let mut relabel = |node: u32, from: u32, to: u32| {
        assert_eq!(std::mem::replace(&mut labels[node as usize], to), from);
    };
    match step {
        Step::Moved { nodes, from, to, .. } => nodes.iter().for_each(|&n| relabel(n, *from, *to)),
        Step::Voted { node, from, to, .. } => relabel(*node, *from, *to),
        Step::Collapsed { labels: new_labels, .. } | Step::Clustered { labels: new_labels, .. } => {
            labels.clone_from(new_labels)
        }
        _ => {}
    }
}

#[test]
fn observer_does_not_change_detection() {
    let graph = load_sample("les-miserables").graph;
    for name in REGISTRY.iter().map(|descriptor| descriptor.about.name) {
        assert_eq!(record_steps(name, &graph).0, run_detector(name, &graph, 4), "{name}");
    }
}

#[test]
fn replayed_steps_reproduce_partition() {
    for graph in
        ["karate", "les-miserables", "lfr:nodes=300,mixing=0.3"].map(|name| load_sample(name).graph)
    {
        for name in [
            "louvain",
            "leiden",
            "smart-local-moving",
            "infomap",
            "label-propagation",
            "spectral",
            "k-clustering",
            "gemsec",
        ] {
            let ((detection, steps), mut labels) =
                (record_steps(name, &graph), graph.nodes().collect());
            steps.iter().for_each(|step| apply_step(step, &mut labels));
            assert_eq!(Communities::from_labels(&labels), detection.communities, "{name}");
        }
    }
}

#[test]
fn steps_use_original_nodes_after_leaf_contraction() {
    let graph = load_sample("contacts:nodes=50000").graph;
    let ((detection, steps), mut labels) =
        (record_steps("louvain", &graph), graph.nodes().collect());
    assert!(matches!(steps[0], Step::Collapsed { .. }));
    steps.iter().for_each(|step| apply_step(step, &mut labels));
    assert!(Communities::from_labels(&labels) == detection.communities);
    assert!(detection == run_detector("louvain", &graph, 4));

    let score = |detection: Detection| modularity(&graph, &detection.communities, 1.0).unwrap();
    let uncontracted = run_detector("louvain:resolution=1.000001", &graph, 4);
    assert!(score(detection) > score(uncontracted) - 0.001);
}

#[test]
fn reported_gain_matches_modularity_change() {
    let graph = load_sample("les-miserables").graph;
    let score =
        |labels: &[u32]| modularity(&graph, &Communities::from_labels(labels), 1.0).unwrap();
    for name in ["louvain", "leiden", "smart-local-moving"] {
        let mut labels: Vec<u32> = graph.nodes().collect();
        for step in record_steps(name, &graph).1 {
            let previous = score(&labels);
            apply_step(&step, &mut labels);
            let gain = if let Step::Moved { gain, .. } = step { gain } else { 0.0 };
            assert!((score(&labels) - previous - gain).abs() < 1e-12, "{name}: {step:?}");
        }
    }
}

#[test]
fn label_propagation_selects_most_frequent_label() {
    for step in record_steps("label-propagation", &load_sample("karate").graph).1 {
        let Step::Voted { votes, tied, to, .. } = step else { panic!("{step:?}") };
        let max_votes = votes.iter().map(|vote| vote.1).fold(0.0, f64::max);
        assert!(votes.contains(&(to, max_votes)));
        assert_eq!(tied, votes.iter().filter(|vote| vote.1 == max_votes).count() > 1);
    }
}

#[test]
fn persona_graph_preserves_edges_and_reproduces_communities() {
    let graph = load_sample("les-miserables").graph;
    let (detection, mut steps) = record_steps("ego-splitting:min-size=1", &graph);
    let Some(Step::Personas { owners, edges, labels }) = steps.pop() else { panic!() };
    assert_eq!((steps.len(), edges.len()), (graph.node_count(), graph.edge_count()));
    for step in steps {
        let Step::Split { ego, groups } = step else { panic!("{step:?}") };
        let mut neighbours = groups.concat();
        neighbours.sort_unstable();
        assert_eq!(neighbours, graph.neighbours(ego));
    }
    let mut groups = vec![Vec::new(); owners.len()];
    labels.iter().zip(owners).for_each(|(&label, owner)| groups[label as usize].push(owner));
    assert_eq!(Communities::from_groups(77, groups).unwrap(), detection.communities);
}

#[test]
fn log_likelihood_increases_and_matches_reference_formula() {
    let graph = load_sample("overlapping:nodes=120,k=4").graph;
    let (detection, steps) = record_steps("bigclam:k=4", &graph);
    let (mut previous, mut groups) = (f64::MIN, Vec::new());
    for step in steps {
        let Step::Fitted { strengths, threshold, log_likelihood } = step else {
            panic!("{step:?}")
        };
        let mut rows = [[0.0; 4]; 120];
        groups = vec![Vec::new(); 4];
        for (node, community, strength) in strengths {
            rows[node as usize][community as usize] = f64::from(strength);
            groups[community as usize].extend((strength >= threshold).then_some((node, strength)));
        }
        let terms = super::generate_clique_edges(0..120).map(|[a, b]| {
            let rate: f64 = rows[a as usize].iter().zip(rows[b as usize]).map(|(x, y)| x * y).sum();
            if graph.has_edge(a, b) { (1.0 - (-rate - 1.0 / 120.0).exp()).ln() } else { -rate }
        });
        let expected: f64 = terms.sum();
        assert!(
            (log_likelihood / expected - 1.0).abs() < 1e-4 && expected > previous,
            "{log_likelihood} {expected}"
        );
        previous = expected;
    }
    assert_eq!(Communities::from_weighted_groups(120, groups), detection.communities);
}
