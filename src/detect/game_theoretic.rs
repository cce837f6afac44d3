//! The community formation game: each node joins, leaves or switches communities to maximise its
//! utility.
//!
//! A node's utility is the weight of its edges to nodes with which it shares a community, minus the
//! expected weight under modularity's null model in each of its communities, minus `cost` for each
//! community after the first. A higher cost gives less overlap. It is a potential game, so best
//! responses converge.
//!
//! # Complexity
//! O(m) times the memberships per node for each round over m edges.
//!
//! Source: Chen, Liu, Sun and Wang (2010).
//!
//! ```
//! use commlab::{detect, graph::Graph, progress::Unwatched};
//! let clique = |from: u32| (from..from + 9).flat_map(move |a| (from..a).map(move |b| [a, b]));
//! let graph = Graph::from_pairs(25, [0, 8, 16].into_iter().flat_map(clique))?;
//! let found = detect::build(&"game-theoretic".parse()?)?.detect(&graph, 0, &mut Unwatched)?;
//! assert_eq!(found.communities.overlapping_count(), 2);
//! # Ok::<(), commlab::Error>(())
//! ```

use super::louvain::RESOLUTION_SETTING;
use super::multilevel::GAIN_TOLERANCE;
use super::worklist::{PROGRESS_NODE_INTERVAL, Worklist, estimate_progress};
use super::{Detection, Detector, DetectorDescriptor, Observer, create_detector_rng};
use crate::Result;
use crate::graph::sparse_sums::SparseSums;
use crate::graph::{AdjacencyView, Communities, Csr, Graph, NONE};
use crate::settings::{Descriptor, Setting, SettingType};

pub(super) const DESCRIPTOR: DetectorDescriptor = DetectorDescriptor {
    about: &Descriptor {
        name: "game-theoretic",
        title: "Game-theoretic",
        summary: "Each node joins, leaves or switches communities whenever that raises its own \
                  utility, until an equilibrium. Nodes can be in several communities.",
        source: "Chen, Liu, Sun and Wang, Data Mining and Knowledge Discovery 21, 2010",
        settings: &[
            Setting {
                name: "cost",
                help: "The cost of each additional membership, in units of the mean edge weight. \
                       Higher values give less overlap.",
                kind: SettingType::Number { min: 0.0, max: 1e6 },
                default: "2",
            },
            RESOLUTION_SETTING,
            Setting {
                name: "rounds",
                help: "The maximum number of rounds. A node makes at most one move per round.",
                kind: SettingType::Count { min: 1, max: 1000 },
                default: "100",
            },
        ],
    },
    overlapping: true,
    version: 1,
    build: |settings| {
        Box::new(GameTheoreticDetector {
            membership_cost: settings.get("cost"),
            resolution: settings.get("resolution"),
            max_rounds: settings.get("rounds"),
        })
    },
};

struct GameTheoreticDetector {
    membership_cost: f64,
    resolution: f64,
    max_rounds: u32,
}

impl Detector for GameTheoreticDetector {
    fn detect(&self, graph: &Graph, seed: u64, observer: &mut dyn Observer) -> Result<Detection> {
        let (mut game, rng) =
            (CommunityFormationGame::new(graph.into(), self), &mut create_detector_rng(seed));
        let (mut worklist, mut round) = (Worklist::default(), Vec::new());
        let (mut round_count, mut visit_count, mut moved) = (0, 0, true);
        while moved && round_count < self.max_rounds {
            // A change in a community's volume affects every node's utility, so only a full round
            // without a move proves an equilibrium.
            worklist.reset(graph.node_count(), rng);
            moved = false;
            while round_count < self.max_rounds && worklist.start_next_round(&mut round) {
                round_count += 1;
                for nodes in round.chunks(PROGRESS_NODE_INTERVAL) {
                    for &node in nodes {
                        worklist.mark_visited(node);
                        if game.apply_best_response(node) {
                            moved = true;
                            worklist.enqueue(graph.neighbours(node), |_| true);
                            worklist.enqueue(&[node], |_| true);
                        }
                    }
                    visit_count += nodes.len();
                    observer.report(estimate_progress(visit_count / 4, graph.node_count()))?;
                }
            }
        }
        let groups = Csr::from_entries(graph.node_count(), || {
            (0..)
                .zip(&game.memberships)
                .flat_map(|(node, memberships)| memberships.iter().map(move |&c| (c, node)))
        });
        let mut detection =
            Detection::from(Communities::from_groups(graph.node_count(), groups.iter())?);
        if moved {
            detection.notes.push(format!(
                "No equilibrium was reached by round {round_count}; increase rounds."
            ));
        }
        Ok(detection.with_diagnostic("rounds", round_count.into()).with_degeneracy_warnings(graph))
    }
}

/// A community to leave and one to join. Either may be [`NONE`].
#[derive(Clone, Copy)]
struct StrategyChange {
    gain: f64,
    removed: u32,
    added: u32,
}

struct CommunityFormationGame<'a> {
    edges: AdjacencyView<'a>,
    strengths: Vec<f64>,
    /// The expected weight between two nodes is this times the product of their strengths.
    null_model_scale: f64,
    membership_cost: f64,
    /// Each node's communities.
    memberships: Vec<Vec<u32>>,
    /// The sum of the strengths of each community's members.
    volumes: Vec<f64>,
    // Buffers for the node that is being updated:
    /// Whether it is a member of each community.
    is_member: Vec<bool>,
    /// The weight of the uncovered edges that joining each community would cover.
    candidate_weights: SparseSums<f64>,
    /// `(community, neighbour, weight)` for each edge that exactly one shared community covers.
    singly_covered_edges: Vec<(u32, u32, f64)>,
    /// The weight of those edges that each other community would cover after a switch.
    recovered_weights: Vec<f64>,
}

impl<'a> CommunityFormationGame<'a> {
    fn new(edges: AdjacencyView<'a>, settings: &GameTheoreticDetector) -> Self {
        let (strengths, node_count) = (edges.compute_strengths(), edges.node_count());
        let volume = strengths.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        Self {
            edges,
            null_model_scale: settings.resolution / volume,
            membership_cost: settings.membership_cost * volume
                / edges.lists.items().len().max(1) as f64,
            memberships: edges.nodes().map(|node| vec![node]).collect(),
            volumes: strengths.clone(),
            strengths,
            is_member: vec![false; node_count],
            candidate_weights: SparseSums::with_key_count(node_count),
            singly_covered_edges: Vec::new(),
            recovered_weights: vec![0.0; node_count],
        }
    }

    /// Applies the best response of `node`, and returns whether its memberships changed.
    fn apply_best_response(&mut self, node: u32) -> bool {
        let strength = self.strengths[node as usize];
        if strength == 0.0 {
            return false;
        }
        self.memberships[node as usize].iter().for_each(|&c| self.is_member[c as usize] = true);
        self.accumulate_neighbour_weights(node);
        let StrategyChange { gain, removed, added } = self.find_best_response(node);
        self.candidate_weights.clear();
        let memberships = &mut self.memberships[node as usize];
        memberships.iter().for_each(|&c| self.is_member[c as usize] = false);
        if gain <= GAIN_TOLERANCE * strength {
            return false;
        }
        if removed != NONE {
            memberships.retain(|&c| c != removed);
            self.volumes[removed as usize] -= strength;
        }
        if added != NONE {
            memberships.push(added);
            self.volumes[added as usize] += strength;
        }
        true
    }

    /// Fills `candidate_weights` and `singly_covered_edges`.
    fn accumulate_neighbour_weights(&mut self, node: u32) {
        self.singly_covered_edges.clear();
        self.edges.for_each_neighbour(node, |other, weight| {
            let neighbour_memberships = &self.memberships[other as usize];
            let mut shared = neighbour_memberships.iter().filter(|&&c| self.is_member[c as usize]);
            match (shared.next(), shared.next()) {
                (Some(&community), None) => {
                    self.singly_covered_edges.push((community, other, weight))
                }
                (Some(_), Some(_)) => {}
                (None, _) => {
                    for &community in neighbour_memberships {
                        self.candidate_weights.add(community, weight);
                    }
                }
            }
        });
        self.singly_covered_edges.sort_by_key(|&(community, ..)| community);
    }

    fn find_best_response(&mut self, node: u32) -> StrategyChange {
        let (memberships, strength) =
            (&self.memberships[node as usize], self.strengths[node as usize]);
        let expected_weight = |volume: f64| self.null_model_scale * strength * volume;
        let join_gain =
            |c: u32| self.candidate_weights.get(c) - expected_weight(self.volumes[c as usize]);
        let max_by_gain =
            |best: (f64, u32), next: (f64, u32)| if next.0 > best.0 { next } else { best };
        let candidates = self.candidate_weights.keys().iter();
        let best_join = candidates.map(|&c| (join_gain(c), c)).fold((f64::MIN, NONE), max_by_gain);
        let mut best = StrategyChange {
            gain: best_join.0 - self.membership_cost,
            removed: NONE,
            added: best_join.1,
        };
        for &removed in memberships {
            let first = self.singly_covered_edges.partition_point(|edge| edge.0 < removed);
            let covered = self.singly_covered_edges[first..]
                .iter()
                .take_while(|covered| covered.0 == removed);
            let alternatives = covered.clone().flat_map(|&(_, other, weight)| {
                let neighbour_memberships = self.memberships[other as usize].iter();
                neighbour_memberships.filter(move |&&c| c != removed).map(move |&c| (c, weight))
            });
            alternatives
                .clone()
                .for_each(|(c, weight)| self.recovered_weights[c as usize] += weight);
            let switches = alternatives.map(|(c, _)| {
                (join_gain(c) + std::mem::take(&mut self.recovered_weights[c as usize]), c)
            });
            let mut replacement = switches.fold(best_join, max_by_gain);
            if memberships.len() > 1 {
                replacement = max_by_gain(replacement, (self.membership_cost, NONE));
            }
            let loss = covered.map(|edge| edge.2).sum::<f64>()
                - expected_weight(self.volumes[removed as usize] - strength);
            if replacement.0 - loss > best.gain {
                best = StrategyChange { gain: replacement.0 - loss, removed, added: replacement.1 };
            }
        }
        best
    }
}
