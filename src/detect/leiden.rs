//! Leiden and smart local moving: Louvain with a refinement of each community before aggregation,
//! so that its parts can still move.
//!
//! Leiden's communities are always connected. Its refinement is greedy instead of randomised: a
//! node joins the best subcommunity, and only the node order is random. For both methods, a higher
//! `resolution` gives smaller communities.
//!
//! # Complexity
//! An iteration costs about as much as two runs of Louvain.
//!
//! Sources: Traag, Waltman and van Eck (2019); Waltman and van Eck (2013).
//!
//! ```
//! use commlab::{detect, graph::Graph, progress::Unwatched};
//! let pairs = [[0, 1], [1, 2], [2, 0], [2, 3], [3, 4], [4, 5], [5, 3]];
//! let detector = detect::build(&"leiden:objective=cpm,resolution=0.5".parse()?)?;
//! let found = detector.detect(&Graph::from_pairs(6, pairs)?, 0, &mut Unwatched)?;
//! assert_eq!(found.communities.members(1), [3, 4, 5]);
//! # Ok::<(), commlab::Error>(())
//! ```

use super::louvain::{RESOLUTION_SETTING, ROUND_TOLERANCE};
use super::multilevel::{
    LevelGraph, LocalMoveOptimizer, PottsObjective, RefinementStrategy,
    compute_strengths_with_loops,
};
use super::observer::ScopedObserver;
use super::{Detection, Detector, DetectorDescriptor, Observer, create_detector_rng};
use crate::Result;
use crate::graph::{AdjacencyView, Communities, Graph};
use crate::settings::{AUTO, Descriptor, Setting, SettingType};

const fn define_iterations_setting(default: &'static str) -> Setting {
    Setting {
        name: "iterations",
        help: "The maximum number of iterations, each starting from the previous result. The \
               objective never decreases, and the run stops when it is unchanged.",
        kind: SettingType::Count { min: 1, max: 1000 },
        default,
    }
}

pub(super) const LEIDEN_DESCRIPTOR: DetectorDescriptor = DetectorDescriptor {
    about: &Descriptor {
        name: "leiden",
        title: "Leiden",
        summary: "Louvain with a refinement before each aggregation, which finds better \
                  communities and guarantees that they are connected.",
        source: "Traag, Waltman and van Eck, Scientific Reports 9, 2019",
        settings: &[
            Setting {
                name: "objective",
                help: "The function to maximise: modularity, or the constant Potts model, which \
                       has no resolution limit and finds communities denser than the resolution.",
                kind: SettingType::Choice(&["modularity", "cpm"]),
                default: "modularity",
            },
            Setting {
                help: "Higher values give more and smaller communities. Automatic is 1 for \
                       modularity, and the graph's density for cpm.",
                default: AUTO,
                ..RESOLUTION_SETTING
            },
            define_iterations_setting("2"),
        ],
    },
    overlapping: false,
    version: 1,
    build: |settings| {
        Box::new(MultilevelRefinementDetector {
            refinement: RefinementStrategy::SingletonMerging,
            uses_constant_potts: settings.get_text("objective") == "cpm",
            resolution: settings.get_optional("resolution"),
            max_iterations: settings.get("iterations"),
        })
    },
};

pub(super) const SMART_LOCAL_MOVING_DESCRIPTOR: DetectorDescriptor = DetectorDescriptor {
    about: &Descriptor {
        name: "smart-local-moving",
        title: "Smart local moving",
        summary: "Louvain that reruns local moving inside each community before aggregation, so \
                  that whole subcommunities can move.",
        source: "Waltman and van Eck, European Physical Journal B 86, 2013",
        settings: &[RESOLUTION_SETTING, define_iterations_setting("5")],
    },
    overlapping: false,
    version: 1,
    build: |settings| {
        Box::new(MultilevelRefinementDetector {
            refinement: RefinementStrategy::LocalMoving,
            uses_constant_potts: false,
            resolution: settings.get_optional("resolution"),
            max_iterations: settings.get("iterations"),
        })
    },
};

struct MultilevelRefinementDetector {
    refinement: RefinementStrategy,
    uses_constant_potts: bool,
    resolution: Option<f64>,
    max_iterations: usize,
}

impl Detector for MultilevelRefinementDetector {
    fn detect(&self, graph: &Graph, seed: u64, observer: &mut dyn Observer) -> Result<Detection> {
        let edges = AdjacencyView::from(graph);
        let (node_weights, resolution, objective);
        if self.uses_constant_potts {
            let (node_count, volume) =
                (graph.node_count() as f64, edges.compute_strengths().iter().sum::<f64>());
            node_weights = vec![1.0; graph.node_count()];
            resolution =
                self.resolution.unwrap_or(volume / (node_count * (node_count - 1.0)).max(1.0));
            objective = PottsObjective::new(resolution, volume);
        } else {
            node_weights = compute_strengths_with_loops(graph);
            resolution = self.resolution.unwrap_or(1.0);
            objective = PottsObjective::for_modularity(&node_weights, resolution);
        }
        let (mut local_moving, rng) =
            (LocalMoveOptimizer::new(objective, ROUND_TOLERANCE), &mut create_detector_rng(seed));
        let (mut labels, mut iteration_count) = (graph.nodes().collect(), 0);
        while iteration_count < self.max_iterations {
            let observer =
                &mut ScopedObserver::for_sub_step(observer, iteration_count, self.max_iterations);
            let base = LevelGraph { edges, nodes: &node_weights };
            let result =
                local_moving.optimize_levels(base, labels, self.refinement, rng, observer)?;
            (labels, iteration_count) = (result.labels, iteration_count + 1);
            if result.gain == 0.0 {
                break;
            }
        }
        let detection = Detection::from(Communities::from_labels(&labels));
        Ok(detection
            .with_diagnostic("resolution", resolution)
            .with_diagnostic("iterations", iteration_count as f64))
    }
}
