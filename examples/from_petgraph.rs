//! Converts a petgraph graph, detects communities and runs a study: `cargo run --example
//! from_petgraph`.

use commlab::data::{Dataset, Labels};
use commlab::detect::{self, Detection, Detector, Observer};
use commlab::graph::{Communities, Graph};
use commlab::progress::Unwatched;
use commlab::study::{Execution, Study};
use petgraph::graph::UnGraph;

/// A custom detector: each node's label is the highest-degree node among itself and its neighbours.
struct HighestDegreeNeighbour;

impl Detector for HighestDegreeNeighbour {
    fn detect(
        &self,
        graph: &Graph,
        _seed: u64,
        _: &mut dyn Observer,
    ) -> commlab::Result<Detection> {
        let find_hub = |node| {
            graph.neighbours(node).iter().copied().chain([node]).max_by_key(|&n| graph.degree(n))
        };
        let labels: Vec<u32> = graph.nodes().filter_map(find_hub).collect();
        Ok(Communities::from_labels(&labels).into())
    }
}

fn main() -> commlab::Result<()> {
    // A synthetic graph: six teams of 20, in which each member is linked to the next four.
    let internal_edges =
        (0..120u32).flat_map(|a| (1..5).map(move |step| (a, a / 20 * 20 + (a + step) % 20)));
    let external_edges = (0..120).step_by(7).map(|a| (a, (a + 20) % 120));
    let graph =
        Graph::from_petgraph(&UnGraph::<(), ()>::from_edges(internal_edges.chain(external_edges)))?;

    let detection = detect::build(&"louvain".parse()?)?.detect(&graph, 0, &mut Unwatched)?;
    println!("Louvain finds {} communities.", detection.communities.len());

    let teams: Vec<_> = graph.nodes().map(|node| Some(format!("team {}", node / 20))).collect();
    let data = Dataset {
        labels: Some(Labels::from_names(&teams)),
        synthetic: true,
        ..Dataset::from_graph("teams", graph)
    };
    let study = Study::new("classify", &["louvain", "spectral:k=3"])?;
    let results = Execution::new(&study, data)
        .with_detector("follow-the-hub", HighestDegreeNeighbour)
        .run()?;
    println!(
        "{}",
        commlab::report::markup::markdown(&commlab::report::tables::detectors(&results))
    );
    println!("{}", results.verdict.text);
    assert_eq!(results.verdict.helps[0], "louvain");
    Ok(())
}
