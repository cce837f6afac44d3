//! Louvain: moves nodes to increase modularity, aggregates communities into super-nodes, and
//! repeats.
//!
//! A higher `resolution` gives smaller communities. Unlike in the paper, a node is revisited only
//! after a neighbour has moved.
//!
//! # Complexity
//! Close to linear in the number of edges.
//!
//! Source: Blondel, Guillaume, Lambiotte and Lefebvre (2008).
//!
//! ```
//! use commlab::{detect, graph::Graph, progress::Unwatched};
//! let pairs = [[0, 1], [1, 2], [2, 0], [2, 3], [3, 4], [4, 5], [5, 3]];
//! let detector = detect::build(&"louvain:resolution=1".parse()?)?;
//! let found = detector.detect(&Graph::from_pairs(6, pairs)?, 0, &mut Unwatched)?;
//! assert_eq!(found.communities.members(1), [3, 4, 5]);
//! # Ok::<(), commlab::Error>(())
//! ```

use super::multilevel::{
    LeafContraction, LevelGraph, LocalMoveOptimizer, MultilevelResult, PottsObjective,
    RefinementStrategy, compute_strengths_with_loops, try_contract_leaves,
};
use super::{Detection, Detector, DetectorDescriptor, Observer, Step, create_detector_rng};
use crate::Result;
use crate::graph::{AdjacencyView, Communities, Graph};
use crate::settings::{Descriptor, Setting, SettingType};
use crate::util::random::Rng;

pub(super) const RESOLUTION_SETTING: Setting = Setting {
    name: "resolution",
    help: "Higher values give more and smaller communities; 1 is standard modularity.",
    kind: SettingType::Number { min: 0.0, max: 1e6 },
    default: "1",
};

pub(super) const DESCRIPTOR: DetectorDescriptor = DetectorDescriptor {
    about: &Descriptor {
        name: "louvain",
        title: "Louvain",
        summary: "Moves nodes between communities while modularity rises, then merges each \
                  community into one node and repeats.",
        source: "Blondel, Guillaume, Lambiotte and Lefebvre, Journal of Statistical Mechanics, \
                 2008",
        settings: &[RESOLUTION_SETTING],
    },
    overlapping: false,
    version: 2,
    build: |settings| Box::new(Louvain { resolution: settings.get("resolution") }),
};

/// A level ends after the first round whose modularity gain is at most this.
pub(super) const ROUND_TOLERANCE: f64 = 1e-5;

struct Louvain {
    resolution: f64,
}

impl Detector for Louvain {
    fn detect(&self, graph: &Graph, seed: u64, observer: &mut dyn Observer) -> Result<Detection> {
        let strengths = compute_strengths_with_loops(graph);
        let result = optimize_modularity(
            graph.into(),
            &strengths,
            self.resolution,
            &mut create_detector_rng(seed),
            observer,
        )?;
        let communities = Communities::from_labels(&result.labels);
        Ok(Detection::from(communities).with_diagnostic("levels", result.level_count.into()))
    }
}

pub(super) fn optimize_modularity(
    edges: AdjacencyView,
    strengths: &[f64],
    resolution: f64,
    rng: &mut Rng,
    observer: &mut dyn Observer,
) -> Result<MultilevelResult> {
    let mut local_moving = LocalMoveOptimizer::new(
        PottsObjective::for_modularity(strengths, resolution),
        ROUND_TOLERANCE,
    );
    let base = LevelGraph { edges, nodes: strengths };
    let Some(LeafContraction { contracted, super_nodes }) =
        (resolution <= 1.0).then(|| try_contract_leaves(base)).flatten()
    else {
        return local_moving.optimize_levels(
            base,
            edges.nodes().collect(),
            RefinementStrategy::None,
            rng,
            observer,
        );
    };
    if observer.wants_steps() {
        observer.step(Step::Collapsed {
            super_nodes: super_nodes.clone(),
            labels: super_nodes.clone(),
        });
    }
    let (contracted, singleton_labels) =
        (contracted.as_level_graph(), contracted.as_level_graph().edges.nodes().collect());
    local_moving.optimize_contracted_levels(
        contracted,
        super_nodes,
        singleton_labels,
        RefinementStrategy::None,
        rng,
        observer,
    )
}
