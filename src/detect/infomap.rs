//! Infomap: finds the partition that minimises the description length of a random walk.
//!
//! It minimises the two-level map equation of the undirected graph by local moving and aggregation,
//! as in Louvain. It then alternates fine tuning (moving single nodes) and coarse tuning (moving
//! submodules) while the code length decreases. The best of `trials` restarts is returned.
//!
//! # Complexity
//! Close to linear in the number of edges, per trial.
//!
//! Source: Rosvall and Bergstrom (2008).
//!
//! ```
//! use commlab::{detect, graph::Graph, progress::Unwatched};
//! let pairs = [[0, 1], [1, 2], [2, 0], [2, 3], [3, 4], [4, 5], [5, 3]];
//! let found = detect::build(&"infomap".parse()?)?.detect(&Graph::from_pairs(6, pairs)?, 0, &mut Unwatched)?;
//! assert_eq!(found.communities.len(), 2);
//! assert!((found.diagnostic("code_length").unwrap() - 2.32073).abs() < 1e-5);
//! # Ok::<(), commlab::Error>(())
//! ```

use super::multilevel::{LevelGraph, LocalMoveOptimizer, ObjectiveFunction, RefinementStrategy};
use super::observer::ScopedObserver;
use super::{Detection, Detector, DetectorDescriptor, Observer, Step, create_detector_rng};
use crate::Result;
use crate::graph::{AdjacencyView, Communities, Graph};
use crate::settings::{Descriptor, Setting, SettingType};
use crate::util::random::Rng;

pub(super) const DESCRIPTOR: DetectorDescriptor = DetectorDescriptor {
    about: &Descriptor {
        name: "infomap",
        title: "Infomap",
        summary: "Finds communities that trap a random walk, by minimising the walk's description \
                  length. It tends to find many small communities.",
        source: "Rosvall and Bergstrom, PNAS 105, 2008",
        settings: &[Setting {
            name: "trials",
            help: "The number of restarts. The result with the shortest code length is returned.",
            kind: SettingType::Count { min: 1, max: 1000 },
            default: "1",
        }],
    },
    overlapping: false,
    version: 1,
    build: |settings| Box::new(Infomap { trial_count: settings.get("trials") }),
};

/// A level ends after the first round that saves at most this many bits per step.
const ROUND_TOLERANCE: f64 = 1e-4;
/// Tuning ends when one fine and one coarse pass together save fewer bits per step than this.
const TUNING_TOLERANCE: f64 = 1e-2;
const MAX_TUNING_ITERATIONS: usize = 10;

struct Infomap {
    trial_count: usize,
}

impl Detector for Infomap {
    fn detect(&self, graph: &Graph, seed: u64, observer: &mut dyn Observer) -> Result<Detection> {
        let edges = AdjacencyView::from(graph);
        let nodes: Vec<ModuleFlow> =
            edges.compute_strengths().into_iter().map(|s| ModuleFlow::new(s, s)).collect();
        let (base, rng) = (LevelGraph { edges, nodes: &nodes }, &mut create_detector_rng(seed));
        // The connected components are the result unless a trial has a shorter code length.
        let mut labels = Vec::new();
        edges.label_components(&mut labels);
        let mut best_length = MapEquation::compute_code_length(base, &labels);
        for trial in 0..self.trial_count {
            let trial_labels = run_trial(
                base,
                rng,
                &mut ScopedObserver::for_sub_step(observer, trial, self.trial_count),
            )?;
            let trial_length = MapEquation::compute_code_length(base, &trial_labels);
            if trial_length < best_length {
                (labels, best_length) = (trial_labels, trial_length);
            }
        }
        emit_labels(&labels, observer);
        let detection = Detection::from(Communities::from_labels(&labels));
        Ok(detection.with_diagnostic("code_length", best_length).with_degeneracy_warnings(graph))
    }
}

fn run_trial(
    base: LevelGraph<ModuleFlow>,
    rng: &mut Rng,
    observer: &mut dyn Observer,
) -> Result<Vec<u32>> {
    let mut local_moving = LocalMoveOptimizer::new(MapEquation::new(base.nodes), ROUND_TOLERANCE);
    let mut labels: Vec<u32> = base.edges.nodes().collect();
    emit_labels(&labels, observer);
    for iteration in 0..MAX_TUNING_ITERATIONS {
        let mut gain = 0.0;
        for (phase, refinement) in
            [RefinementStrategy::None, RefinementStrategy::LocalMoving].into_iter().enumerate()
        {
            let observer = &mut ScopedObserver::for_sub_step(
                observer,
                2 * iteration + phase,
                2 * MAX_TUNING_ITERATIONS,
            );
            let result = local_moving.optimize_levels(base, labels, refinement, rng, observer)?;
            (labels, gain) = (result.labels, gain + result.gain);
        }
        if gain < TUNING_TOLERANCE {
            break;
        }
    }
    Ok(labels)
}

fn emit_labels(labels: &[u32], observer: &mut dyn Observer) {
    if observer.wants_steps() {
        let super_nodes = (0..labels.len() as u32).collect();
        observer.step(Step::Collapsed { super_nodes, labels: labels.to_vec() });
    }
}

/// Returns x ln x, or 0 for x = 0.
fn compute_plogp(x: f64) -> f64 {
    if x > 0.0 { x * libm::log(x) } else { 0.0 }
}

/// The flow of a module (a community). Flows are unnormalised edge weights, because the
/// normalisation cancels.
#[derive(Clone, Copy, Default)]
struct ModuleFlow {
    /// The sum of its nodes' strengths, which is proportional to its visit rate.
    flow: f64,
    /// The weight of its cut edges.
    exit_flow: f64,
    /// The module's terms of the map equation.
    cost: f64,
}

impl ModuleFlow {
    fn new(flow: f64, exit_flow: f64) -> Self {
        Self {
            flow,
            exit_flow,
            cost: compute_plogp(exit_flow + flow) - 2.0 * compute_plogp(exit_flow),
        }
    }

    fn merge_with(self, other: Self, link_weight: f64) -> Self {
        Self::new(self.flow + other.flow, self.exit_flow + other.exit_flow - 2.0 * link_weight)
    }
}

/// The code length (plogp(Σ exit_flow) + Σ cost - Σ plogp(node flow)) / total flow.
struct MapEquation {
    total_exit_flow: f64,
    total_exit_cost: f64,
    bits_per_weight: f64,
}

impl MapEquation {
    fn new(nodes: &[ModuleFlow]) -> Self {
        let flow = nodes.iter().map(|node| node.flow).sum::<f64>().max(f64::MIN_POSITIVE);
        Self {
            total_exit_flow: 0.0,
            total_exit_cost: 0.0,
            bits_per_weight: std::f64::consts::LOG2_E / flow,
        }
    }

    fn set_total_exit_flow(&mut self, total_exit_flow: f64) {
        (self.total_exit_flow, self.total_exit_cost) =
            (total_exit_flow, compute_plogp(total_exit_flow));
    }

    /// Returns the code length of the partition `labels`, in bits per step.
    fn compute_code_length(base: LevelGraph<ModuleFlow>, labels: &[u32]) -> f64 {
        let mut sums = vec![(0.0, 0.0); labels.len()];
        for ((node, &label), node_flow) in (0..).zip(labels).zip(base.nodes) {
            let (flow, exit_flow) = &mut sums[label as usize];
            *flow += node_flow.flow;
            base.edges.for_each_neighbour(node, |other, weight| {
                *exit_flow += if labels[other as usize] == label { 0.0 } else { weight };
            });
        }
        let index_cost = compute_plogp(sums.iter().map(|&(_, exit_flow)| exit_flow).sum());
        let module_cost: f64 =
            sums.iter().map(|&(flow, exit_flow)| ModuleFlow::new(flow, exit_flow).cost).sum();
        let node_cost: f64 = base.nodes.iter().map(|node| compute_plogp(node.flow)).sum();
        (index_cost + module_cost - node_cost) * Self::new(base.nodes).bits_per_weight
    }
}

impl ObjectiveFunction for MapEquation {
    type Summary = ModuleFlow;

    const USES_LINK_WEIGHTS: bool = true;

    fn init_partition(&mut self, modules: impl Iterator<Item = ModuleFlow>) {
        self.set_total_exit_flow(modules.map(|module| module.exit_flow).sum());
    }

    fn remove_node(&mut self, node: ModuleFlow, module: &mut ModuleFlow, link_weight: f64) {
        *module = ModuleFlow::new(
            module.flow - node.flow,
            module.exit_flow - node.exit_flow + 2.0 * link_weight,
        );
        self.set_total_exit_flow(self.total_exit_flow + 2.0 * link_weight);
    }

    fn insert_node(&mut self, node: ModuleFlow, module: &mut ModuleFlow, link_weight: f64) {
        *module = module.merge_with(node, link_weight);
        self.set_total_exit_flow(self.total_exit_flow - 2.0 * link_weight);
    }

    #[inline]
    fn compute_gain(&self, node: ModuleFlow, module: &ModuleFlow, link_weight: f64) -> f64 {
        let index_cost =
            self.total_exit_cost - compute_plogp(self.total_exit_flow - 2.0 * link_weight);
        index_cost + (node.cost + module.cost - module.merge_with(node, link_weight).cost)
    }

    fn gain_scale(&self) -> f64 {
        self.bits_per_weight
    }
}
