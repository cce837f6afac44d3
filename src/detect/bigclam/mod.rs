//! BIGCLAM: fits a membership strength for each node and community by maximum likelihood, where
//! shared strength increases the probability of an edge.
//!
//! As in the paper, it seeds from low-conductance neighbourhoods, caches column sums, uses a line
//! search, and thresholds strengths at the square root of the graph's density. Steps are scaled by
//! the curvature, so it needs far fewer than gradient ascent. An edge's weight multiplies its
//! log-likelihood term.
//!
//! # Complexity
//! O(m) times the entries per row for each round over m edges, independent of k.
//!
//! Source: Yang and Leskovec (2013).
//!
//! ```
//! use commlab::{detect, graph::Graph, progress::Unwatched};
//! let clique = |from: u32| (from..from + 5).flat_map(move |a| (from..a).map(move |b| [a, b]));
//! let graph = Graph::from_pairs(9, clique(0).chain(clique(4)))?;
//! let found = detect::build(&"bigclam:k=2".parse()?)?.detect(&graph, 0, &mut Unwatched)?;
//! assert_eq!(found.communities.of_node(4), [0, 1]);
//! # Ok::<(), commlab::Error>(())
//! ```

mod affiliation_matrix;
mod optimizer;
mod seeds;

use affiliation_matrix::AffiliationMatrix;
use optimizer::AffiliationOptimizer;
use seeds::seed_affiliations;

use super::large_components::{
    LargeComponentSubgraph, define_k_setting, partition_large_components,
};
use super::worklist::{PROGRESS_NODE_INTERVAL, Worklist};
use super::{Detection, Detector, DetectorDescriptor, Observer, Step, create_detector_rng};
use crate::Result;
use crate::graph::{Communities, Graph};
use crate::settings::{Descriptor, Setting, SettingType};
use crate::util::random::Rng;

pub(super) const DESCRIPTOR: DetectorDescriptor = DetectorDescriptor {
    about: &Descriptor {
        name: "bigclam",
        title: "BIGCLAM",
        summary: "Fits a membership strength for each node and community, where shared strength \
                  makes an edge likely. Nodes can be in several communities, or none.",
        source: "Yang and Leskovec, WSDM 2013",
        settings: &[
            define_k_setting(100_000),
            Setting {
                name: "tolerance",
                help: "Stops when a round's relative gain in log-likelihood is below this. Lower \
                       values fit better and take longer.",
                kind: SettingType::Number { min: 0.0, max: 1.0 },
                default: "0.0005",
            },
            Setting {
                name: "rounds",
                help: "The maximum number of update rounds.",
                kind: SettingType::Count { min: 1, max: 100_000 },
                default: "100",
            },
            Setting {
                name: "cover",
                help: "Whether a node below the membership threshold joins its strongest \
                       community.",
                kind: SettingType::Flag,
                default: "false",
            },
        ],
    },
    overlapping: true,
    version: 2,
    build: |settings| {
        Box::new(BigClam {
            k: settings.get_optional("k"),
            tolerance: settings.get("tolerance"),
            max_rounds: settings.get("rounds"),
            cover_all_nodes: settings.get("cover"),
        })
    },
};

/// A node's neighbours are requeued if its update gained more log-likelihood than this per edge.
const REQUEUE_GAIN_THRESHOLD: f32 = 1e-4;

struct BigClam {
    k: Option<usize>,
    tolerance: f64,
    max_rounds: u32,
    cover_all_nodes: bool,
}

impl Detector for BigClam {
    fn detect(&self, graph: &Graph, seed: u64, observer: &mut dyn Observer) -> Result<Detection> {
        partition_large_components(graph, self.k, observer, |subgraph, k, observer| {
            let rng = &mut create_detector_rng(seed);
            let mut optimizer = AffiliationOptimizer::new(
                subgraph.edges(),
                seed_affiliations(subgraph.edges().lists, k, rng),
            );
            let round_count = self.maximize_likelihood(subgraph, &mut optimizer, rng, observer)?;
            let mut groups =
                extract_memberships(subgraph, &optimizer.affiliations, self.cover_all_nodes);
            let mut notes = Vec::new();
            if groups.is_empty() {
                groups = extract_memberships(subgraph, &optimizer.affiliations, true);
                let note = "No community had 2 nodes above the membership threshold, so each node \
                            was assigned to its strongest community.";
                notes.push(note.to_owned());
            }
            groups.extend(
                subgraph
                    .small_components
                    .iter()
                    .map(|component| component.iter().map(|&n| (n, 1.0)).collect()),
            );
            let communities =
                Communities::from_weighted_groups(subgraph.total_node_count(), groups);
            Ok(Detection { notes, ..communities.into() }
                .with_diagnostic("rounds", round_count.into())
                .with_diagnostic("log_likelihood", optimizer.compute_log_likelihood())
                .with_diagnostic("threshold", compute_membership_threshold(subgraph).into())
                .with_degeneracy_warnings(graph))
        })
    }
}

impl BigClam {
    /// Updates the rows until convergence or `max_rounds`, and returns the number of rounds.
    fn maximize_likelihood(
        &self,
        subgraph: &LargeComponentSubgraph,
        optimizer: &mut AffiliationOptimizer,
        rng: &mut Rng,
        observer: &mut dyn Observer,
    ) -> Result<u32> {
        let (lists, emits_steps) = (subgraph.edges().lists, observer.wants_steps());
        let (mut worklist, mut round) = (Worklist::default(), Vec::new());
        worklist.reset(lists.len(), rng);
        let (mut likelihood, mut round_count, mut converged) =
            (optimizer.compute_log_likelihood(), 0, false);
        let mut previous_gain = 0.0;
        loop {
            if emits_steps {
                observer.step(build_fitted_step(subgraph, optimizer));
            }
            if converged || round_count == self.max_rounds || !worklist.start_next_round(&mut round)
            {
                return Ok(round_count);
            }
            let mut round_gain = 0.0;
            for nodes in round.chunks(PROGRESS_NODE_INTERVAL) {
                for &node in nodes {
                    worklist.mark_visited(node);
                    let (gain, neighbours) = (optimizer.update_row(node), lists.get(node));
                    if gain > REQUEUE_GAIN_THRESHOLD * neighbours.len() as f32 {
                        worklist.enqueue(neighbours, |_| true);
                        worklist.enqueue(&[node], |_| true);
                    }
                    round_gain += f64::from(gain);
                }
                observer.report(f64::from(round_count) / f64::from(round_count + 10))?;
            }
            likelihood += round_gain;
            // On a large, sparse graph the gain starts small and grows while the seeds spread, so
            // convergence also requires a decreasing gain.
            let visited_fraction = round.len() as f64 / lists.len() as f64;
            converged = round_count > 1
                && round_gain <= previous_gain
                && round_gain <= self.tolerance * likelihood.abs() * visited_fraction;
            previous_gain = round_gain;
            round_count += 1;
        }
    }
}

/// Returns the strength at which two members have the same edge probability as a random pair of
/// nodes.
fn compute_membership_threshold(subgraph: &LargeComponentSubgraph) -> f32 {
    ((subgraph.edges().lists.items().len() as f64).sqrt() / subgraph.nodes.len() as f64) as f32
}

/// Returns the `(node, strength)` lists of the communities with at least two members, in the
/// original graph's node indexes.
fn extract_memberships(
    subgraph: &LargeComponentSubgraph,
    affiliations: &AffiliationMatrix,
    cover_all_nodes: bool,
) -> Vec<Vec<(u32, f32)>> {
    let (mut groups, threshold) =
        (vec![Vec::new(); affiliations.column_sums.len()], compute_membership_threshold(subgraph));
    for (row, &node) in
        (0..).map(|index| affiliations.row(index)).take(subgraph.nodes.len()).zip(&subgraph.nodes)
    {
        let max_strength = row.iter().fold(0.0, |max, entry| entry.strength.max(max));
        let min_strength = if cover_all_nodes { threshold.min(max_strength) } else { threshold };
        for entry in row.iter().filter(|entry| entry.strength >= min_strength) {
            groups[entry.community as usize].push((node, entry.strength));
        }
    }
    groups.retain(|members| members.len() > 1);
    groups
}

fn build_fitted_step(
    subgraph: &LargeComponentSubgraph,
    optimizer: &mut AffiliationOptimizer,
) -> Step {
    let entries = optimizer.affiliations.entries();
    Step::Fitted {
        strengths: entries
            .map(|(index, c)| (subgraph.nodes[index as usize], c.community, c.strength))
            .collect(),
        threshold: compute_membership_threshold(subgraph),
        log_likelihood: optimizer.compute_log_likelihood(),
    }
}
