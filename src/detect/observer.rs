//! Observation of a detector's individual steps.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::progress::{Progress, Unwatched, map_progress_step};

/// Receives a detector's progress and, on request, each of its steps.
pub trait Observer: Progress {
    /// Returns whether to call [`Self::step`]. It is queried outside the inner loops, so `false`
    /// has no overhead.
    fn wants_steps(&self) -> bool {
        false
    }

    /// Receives one step. Its node indexes are those of the input graph.
    fn step(&mut self, _step: Step) {}
}

/// One step of a detector.
///
/// `labels` give each node's community as a number below the node count, or
/// [`NONE`](crate::graph::NONE). Before the first step, each node's label is its own index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Step {
    /// A node, or all nodes of a super-node, changed community.
    Moved {
        /// The nodes that moved.
        nodes: Vec<u32>,
        /// The previous label.
        from: u32,
        /// The new label.
        to: u32,
        /// The improvement of the objective, such as modularity.
        gain: f64,
    },
    /// Groups of nodes were aggregated into super-nodes, and the labels were renumbered.
    Collapsed {
        /// The super-node of each node.
        super_nodes: Vec<u32>,
        /// The label of each node.
        labels: Vec<u32>,
    },
    /// A node counted its neighbours' labels and adopted a most frequent one, which may be its own.
    Voted {
        /// The node.
        node: u32,
        /// Each label among its neighbours, with their summed weight.
        votes: Vec<(u32, f64)>,
        /// Whether several labels had the most votes.
        tied: bool,
        /// The previous label.
        from: u32,
        /// The new label.
        to: u32,
    },
    /// The model was trained on a random walk.
    Walked {
        /// Its nodes, in order.
        nodes: Vec<u32>,
    },
    /// The nodes were embedded in a vector space.
    Embedded {
        /// The eigenvalue of each axis, if the axes are eigenvectors.
        eigenvalues: Vec<f64>,
        /// Each node's coordinates, padded with zeros; empty for a node of a small component.
        positions: Vec<Vec<f32>>,
    },
    /// A k-means iteration updated the centres and assigned each node to the nearest.
    Clustered {
        /// The coordinates of each label's centre. Higher labels are small components.
        centres: Vec<Vec<f32>>,
        /// The label of each node.
        labels: Vec<u32>,
    },
    /// A node's ego-net was clustered, and the node was split into one persona per cluster.
    Split {
        /// The node.
        ego: u32,
        /// The neighbours of each persona.
        groups: Vec<Vec<u32>>,
    },
    /// The persona graph was partitioned.
    Personas {
        /// The node of each persona, in the order of the [`Step::Split`]s.
        owners: Vec<u32>,
        /// The edges between personas.
        edges: Vec<[u32; 2]>,
        /// The community of each persona, before small ones are dropped.
        labels: Vec<u32>,
    },
    /// BIGCLAM's membership strengths, initially or after a round of updates.
    Fitted {
        /// Each non-zero `(node, community, strength)`.
        strengths: Vec<(u32, u32, f32)>,
        /// The minimum strength for membership.
        threshold: f32,
        /// The log-likelihood of the graph given the strengths.
        log_likelihood: f64,
    },
}

impl Observer for Unwatched {}

/// An observer that forwards progress and requests no steps.
pub struct ProgressOnlyObserver<'a>(pub &'a mut dyn Progress);

impl Progress for ProgressOnlyObserver<'_> {
    fn report(&mut self, fraction: f64) -> Result<()> {
        self.0.report(fraction)
    }
}

impl Observer for ProgressOnlyObserver<'_> {}

/// An observer that maps the progress of one of several equal stages to its parent, and forwards
/// steps.
pub(super) struct ScopedObserver<'a> {
    parent: &'a mut dyn Observer,
    step_index: usize,
    step_count: usize,
}

impl<'a> ScopedObserver<'a> {
    pub fn for_sub_step(
        parent: &'a mut dyn Observer,
        step_index: usize,
        step_count: usize,
    ) -> Self {
        Self { parent, step_index, step_count }
    }
}

impl Progress for ScopedObserver<'_> {
    fn report(&mut self, fraction: f64) -> Result<()> {
        map_progress_step(self.parent, self.step_index, self.step_count).report(fraction)
    }
}

impl Observer for ScopedObserver<'_> {
    fn wants_steps(&self) -> bool {
        self.parent.wants_steps()
    }

    fn step(&mut self, step: Step) {
        self.parent.step(step);
    }
}
