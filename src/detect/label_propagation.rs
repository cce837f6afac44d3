//! Asynchronous label propagation: each node adopts the label with the most weight among its
//! neighbours.
//!
//! A node is revisited only after a neighbour's label changes. Ties are broken randomly. After the
//! first rounds a node keeps its label if it is among the tied ones, so every change increases the
//! weight inside communities and the algorithm terminates.
//!
//! # Complexity
//! O(m) per round for m edges.
//!
//! Sources: Raghavan, Albert and Kumara (2007); Traag and Šubelj (2023) for the work queue.
//!
//! ```
//! use commlab::{detect, graph::Graph, progress::Unwatched};
//! let two_triangles = Graph::from_pairs(6, [[0, 1], [1, 2], [2, 0], [3, 4], [4, 5], [5, 3]])?;
//! let detector = detect::build(&"label-propagation".parse()?)?;
//! assert_eq!(detector.detect(&two_triangles, 0, &mut Unwatched)?.communities.len(), 2);
//! # Ok::<(), commlab::Error>(())
//! ```

use rand::RngExt;

use super::worklist::{PROGRESS_NODE_INTERVAL, Worklist, estimate_progress};
use super::{Detection, Detector, DetectorDescriptor, Observer, Step, create_detector_rng};
use crate::Result;
use crate::graph::sparse_accumulator::{PREFETCH_BATCH_SIZE, SparseAccumulator};
use crate::graph::{AdjacencyView, Communities, Graph};
use crate::settings::{Descriptor, Setting, SettingType};
use crate::util::random::Rng;
use crate::util::sort_key::find_non_negative_max;

pub(super) const DESCRIPTOR: DetectorDescriptor = DetectorDescriptor {
    about: &Descriptor {
        name: "label-propagation",
        title: "Label propagation",
        summary: "Each node takes the label that most of its neighbours have, until none changes. \
                  Very fast, but one label can take over a graph with a dense core.",
        source: "Raghavan, Albert and Kumara, Physical Review E 76, 2007",
        settings: &[Setting {
            name: "rounds",
            help: "The maximum number of rounds. Lower values limit how far labels spread.",
            kind: SettingType::Count { min: 1, max: 100_000 },
            default: "100",
        }],
    },
    overlapping: false,
    version: 1,
    build: |settings| Box::new(LabelPropagation { max_rounds: settings.get("rounds") }),
};

/// Votes within this relative difference of the maximum are tied, so rounding does not decide ties.
const TIE_TOLERANCE: f64 = 1e-12;
/// In this many initial rounds, a node may switch to a label that is tied with its own.
const RANDOM_TIE_BREAK_ROUNDS: u32 = 4;

struct LabelPropagation {
    max_rounds: u32,
}

impl Detector for LabelPropagation {
    fn detect(&self, graph: &Graph, seed: u64, observer: &mut dyn Observer) -> Result<Detection> {
        let mut propagation = PropagationState::default();
        let outcome = propagation.propagate_labels(
            graph.into(),
            self.max_rounds,
            &mut create_detector_rng(seed),
            observer,
        )?;
        let mut detection = Detection::from(Communities::from_labels(&propagation.labels));
        if !outcome.converged {
            detection.notes.push(format!(
                "The labels had not converged by round {}; increase rounds.",
                outcome.round_count
            ));
        }
        Ok(detection
            .with_diagnostic("rounds", outcome.round_count.into())
            .with_degeneracy_warnings(graph))
    }
}

pub(super) struct PropagationOutcome {
    round_count: u32,
    converged: bool,
}

/// The state of a run. Its buffers are reused between runs, for callers with many small graphs.
#[derive(Default)]
pub(super) struct PropagationState {
    pub labels: Vec<u32>,
    accumulator: SparseAccumulator,
    worklist: Worklist,
    round: Vec<u32>,
    tied_labels: Vec<u32>,
}

impl PropagationState {
    pub fn propagate_labels(
        &mut self,
        edges: AdjacencyView,
        max_rounds: u32,
        rng: &mut Rng,
        observer: &mut dyn Observer,
    ) -> Result<PropagationOutcome> {
        self.labels.clear();
        self.labels.extend(edges.nodes());
        self.accumulator.reset(edges.nodes().map(drop));
        self.tied_labels.resize(edges.node_count() + 1, 0);
        self.worklist.reset(edges.node_count(), rng);
        let (emits_steps, mut round) = (observer.wants_steps(), std::mem::take(&mut self.round));
        let (mut round_count, mut visit_count) = (0, 0);
        while self.worklist.start_next_round(&mut round) && round_count < max_rounds {
            round_count += 1;
            for nodes in round.chunks(PROGRESS_NODE_INTERVAL) {
                for nodes in nodes.chunks(PREFETCH_BATCH_SIZE) {
                    self.accumulator.prefetch_batch(edges, nodes, &self.labels);
                    for &node in nodes {
                        if emits_steps {
                            observer.step(self.visit_and_record_step(
                                edges,
                                node,
                                round_count,
                                rng,
                            ));
                        } else {
                            self.visit_node(edges, node, round_count, rng);
                        }
                    }
                }
                visit_count += nodes.len();
                observer.report(estimate_progress(visit_count, edges.node_count()))?;
            }
        }
        self.round = round;
        Ok(PropagationOutcome { round_count, converged: self.round.is_empty() })
    }

    #[inline]
    fn visit_node(&mut self, edges: AdjacencyView, node: u32, round: u32, rng: &mut Rng) {
        self.worklist.mark_visited(node);
        let (neighbours, from) = (edges.lists.get(node), self.labels[node as usize]);
        let label_of = |other: u32| self.labels[other as usize];
        let to = match *neighbours {
            [] => from,
            [neighbour] => label_of(neighbour),
            // Counting one label is much faster than counting all, and it often has a majority.
            _ if edges.weights.is_none() && round > 1 => {
                let votes = neighbours.iter().filter(|&&other| label_of(other) == from).count();
                if 2 * votes > neighbours.len() {
                    from
                } else {
                    self.select_label(edges, node, round, rng)
                }
            }
            _ => self.select_label(edges, node, round, rng),
        };
        if to != from {
            self.labels[node as usize] = to;
            if neighbours.len() > 1 {
                self.worklist.enqueue(neighbours, |other| self.labels[other as usize] != to);
            }
        }
    }

    /// Accumulates the votes of the neighbours of `node`, and returns the maximum for any label.
    #[inline(always)]
    fn count_votes(&mut self, edges: AdjacencyView, node: u32) -> f64 {
        let labels = &self.labels[..];
        self.accumulator.add_edges(edges, node, |other| labels[other as usize]);
        let votes = self
            .accumulator
            .touched_labels()
            .iter()
            .map(|&label| self.accumulator.link_weight(label));
        find_non_negative_max(votes)
    }

    #[inline(always)]
    fn select_label(&mut self, edges: AdjacencyView, node: u32, round: u32, rng: &mut Rng) -> u32 {
        let (tie_threshold, current_label) =
            (self.count_votes(edges, node) * (1.0 - TIE_TOLERANCE), self.labels[node as usize]);
        let keeps_label = round > RANDOM_TIE_BREAK_ROUNDS
            && self.accumulator.link_weight(current_label) >= tie_threshold;
        let (tied_labels, mut count) = (&mut self.tied_labels[..], 0);
        self.accumulator.drain(|label, votes, ()| {
            tied_labels[count] = label;
            count += usize::from(votes >= tie_threshold);
        });
        // Multiply-shift sampling is branch-free, and its bias is about one in a billion.
        let sampled_index = (u64::from(rng.random::<u32>()) * count as u64) >> 32;
        if keeps_label { current_label } else { tied_labels[sampled_index as usize] }
    }

    /// Visits `node`, and returns its votes and label change as a [`Step`].
    fn visit_and_record_step(
        &mut self,
        edges: AdjacencyView,
        node: u32,
        round: u32,
        rng: &mut Rng,
    ) -> Step {
        let (tie_threshold, mut votes) =
            (self.count_votes(edges, node) * (1.0 - TIE_TOLERANCE), Vec::new());
        self.accumulator.drain(|label, weight, ()| votes.push((label, weight)));
        let tied = votes.iter().filter(|vote| vote.1 >= tie_threshold).count() > 1;
        let from = self.labels[node as usize];
        self.visit_node(edges, node, round, rng);
        Step::Voted { node, votes, tied, from, to: self.labels[node as usize] }
    }
}
