//! Shared code of the edge-prediction tasks: held-out edges, negative sampling, list intersection.

use std::collections::HashSet;

use rand::RngExt;
use rand::seq::SliceRandom;

use super::{DataSummary, Split, TaskNote};
use crate::graph::{Graph, INCOMING};
use crate::ml::roc::RocCurve;
use crate::settings::Settings;
use crate::stats::influence::InfluenceSums;
use crate::util::random::Rng;
use crate::{Error, Result};

/// Dropping a larger fraction of the test edges than this adds a note to the score.
const DROPPED_FRACTION_THRESHOLD: f64 = 0.1;

/// Node pairs to score: `edge_count` positives (edges), followed by the negatives (non-edges).
#[derive(Clone, Debug, Default)]
pub struct LabelledPairs {
    pub endpoints: Vec<[u32; 2]>,
    pub edge_count: usize,
    /// Whether more than [`DROPPED_FRACTION_THRESHOLD`] of the held-out edges were dropped.
    has_dropped_edges: bool,
}

/// Samples negative pairs for a set of held-out edges.
pub struct PairSampler<'a> {
    /// The graph that methods receive.
    pub training_graph: &'a Graph,
    /// The graph whose edges are never sampled as negatives.
    pub full_graph: &'a Graph,
    pub negatives: NegativeSampling,
    /// The number of negatives per positive.
    pub negative_ratio: f64,
}

impl PairSampler<'_> {
    /// Returns `edges`, oriented as in the data, followed by sampled non-edges.
    ///
    /// Both endpoints of every pair have an edge in `training_graph`. An edge list contains a node
    /// only if it has an edge, so an isolated node would leak its held-out edge.
    pub fn sample_pairs(&self, edges: &[[u32; 2]], rng: &mut Rng) -> LabelledPairs {
        let retained = edges.iter().filter(|endpoints| {
            endpoints.iter().all(|&endpoint| self.training_graph.degree(endpoint) > 0)
        });
        let mut endpoints: Vec<[u32; 2]> =
            retained.map(|&edge| orient_edge(self.full_graph, edge)).collect();
        let edge_count = endpoints.len();
        endpoints.extend(self.sample_non_edges(
            endpoints.as_flattened(),
            (edge_count as f64 * self.negative_ratio).ceil() as usize,
            rng,
        ));
        LabelledPairs {
            endpoints,
            edge_count,
            has_dropped_edges: (edge_count as f64)
                < (1.0 - DROPPED_FRACTION_THRESHOLD) * edges.len() as f64,
        }
    }

    /// Samples `count` distinct non-edges in random order; fewer only if the graph has no more.
    fn sample_non_edges(
        &self,
        edge_endpoints: &[u32],
        count: usize,
        rng: &mut Rng,
    ) -> Vec<[u32; 2]> {
        /// Maximum rejection-sampling attempts per negative pair, from each population.
        const MAX_ATTEMPTS_PER_SAMPLE: usize = 100;
        let non_isolated: Vec<u32> = self
            .training_graph
            .nodes()
            .filter(|&node| self.training_graph.degree(node) > 0)
            .collect();
        let mut seen: HashSet<[u32; 2], foldhash::fast::FixedState> = HashSet::default();
        let mut is_new =
            |[a, b]: [u32; 2]| a != b && !self.full_graph.has_edge(a, b) && seen.insert([a, b]);
        let first_population = if self.negatives == NegativeSampling::Uniform {
            &non_isolated
        } else {
            edge_endpoints
        };
        let populations = [first_population, &non_isolated].into_iter().flat_map(|population| {
            std::iter::repeat_n(population, count.saturating_mul(MAX_ATTEMPTS_PER_SAMPLE))
        });
        let candidates = populations.map(|population| {
            let [a, b] =
                [(); 2].map(|()| population[rng.random_range(0..population.len() as u32) as usize]);
            [a.min(b), a.max(b)]
        });
        let mut sampled: Vec<[u32; 2]> =
            candidates.filter(|&pair| is_new(pair)).take(count).collect();
        if sampled.len() < count {
            // Nearly all pairs are edges or already sampled, so enumerating them is linear in the
            // size of the graph.
            let all_pairs = non_isolated
                .iter()
                .enumerate()
                .flat_map(|(index, &a)| non_isolated[index + 1..].iter().map(move |&b| [a, b]));
            let mut remaining: Vec<[u32; 2]> = all_pairs.filter(|&pair| is_new(pair)).collect();
            sampled.extend_from_slice(remaining.partial_shuffle(rng, count - sampled.len()).0);
        }
        sampled
    }
}

fn orient_edge(graph: &Graph, [a, b]: [u32; 2]) -> [u32; 2] {
    let entry = graph.adjacency().item_range(a).start
        + graph.neighbours(a).partition_point(|&other| other < b);
    if graph.directions().is_some_and(|directions| directions[entry] == INCOMING) {
        [b, a]
    } else {
        [a, b]
    }
}

impl LabelledPairs {
    /// Wraps pairs that the user requested, whose labels are unknown.
    pub fn from_requested_pairs(endpoints: Vec<[u32; 2]>) -> Self {
        Self { endpoints, ..Self::default() }
    }

    /// Returns a note if more than [`DROPPED_FRACTION_THRESHOLD`] of the edges were dropped.
    pub fn build_dropped_edges_note(&self) -> Option<TaskNote> {
        self.has_dropped_edges
            .then_some(TaskNote::DroppedTestEdges { min_fraction: DROPPED_FRACTION_THRESHOLD })
    }

    /// Returns the pairs' influence on the AUC of `ranking`, which was built from `scores`.
    pub fn compute_auc_influence(&self, ranking: &RocCurve, scores: &[f32]) -> InfluenceSums {
        InfluenceSums::from_pairs(
            &self.endpoints,
            &ranking.compute_auc_influences(scores, |index| self.is_edge(index)),
        )
    }

    pub fn is_edge(&self, index: usize) -> bool {
        index < self.edge_count
    }
}

/// How negative pairs are sampled from the non-isolated nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NegativeSampling {
    Uniform,
    /// From the endpoints of the positives, so that both classes have nearly the same degrees. Hubs
    /// stay slightly rarer among the negatives, since most pairs of hubs are edges.
    DegreeMatched,
}

impl NegativeSampling {
    /// Reads the setting `negatives`, in which `auto` stands for `default`.
    pub fn from_settings(settings: &Settings, default: Self) -> Self {
        match settings.get_text("negatives") {
            "uniform" => Self::Uniform,
            "degree-matched" => Self::DegreeMatched,
            _ => default,
        }
    }
}

/// Rejects a complete graph, and one with fewer edges than `fold_count`.
pub fn check_graph(data: &DataSummary, fold_count: u32) -> Result<()> {
    super::split::check_case_count(data.edges, "edges", fold_count)?;
    if data.edges == data.nodes_with_edge * (data.nodes_with_edge - 1) / 2 {
        return Err(Error::Data(
            "every pair of nodes has an edge, so there is no non-edge to sample. Remove the \
             weakest edges first"
                .to_owned(),
        ));
    }
    Ok(())
}

/// Returns the test edges of `split`. They are undirected, so both directions are held out
/// together.
pub fn select_held_out_edges(graph: &Graph, split: Split) -> Vec<[u32; 2]> {
    let is_held_out = split.compute_test_mask(graph.edge_count());
    graph
        .edges()
        .zip(is_held_out)
        .filter(|&(_, is_held_out)| is_held_out)
        .map(|(edge, _)| edge)
        .collect()
}

/// Samples up to `count` edges of `graph` without replacement, and sorts them.
pub fn sample_edges(graph: &Graph, count: usize, rng: &mut Rng) -> Vec<[u32; 2]> {
    let mut edges: Vec<[u32; 2]> = graph.edges().collect();
    let mut sampled = edges.partial_shuffle(rng, count).0.to_vec();
    sampled.sort_unstable();
    sampled
}

/// Calls `visit` with each value in the intersection of the sorted lists `a` and `b`.
///
/// # Complexity
/// O(short + long), or O(short · log long) if the lengths are very different.
#[inline]
pub fn for_each_common_value(a: &[u32], b: &[u32], mut visit: impl FnMut(u32)) {
    const BINARY_SEARCH_RATIO: usize = 16;
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    if short.len() * BINARY_SEARCH_RATIO < long.len() {
        return short
            .iter()
            .filter(|value| long.binary_search(value).is_ok())
            .for_each(|&value| visit(value));
    }
    let (mut i, mut j) = (0, 0);
    while let (Some(&x), Some(&y)) = (short.get(i), long.get(j)) {
        if x == y {
            visit(x);
        }
        i += usize::from(x <= y);
        j += usize::from(y <= x);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::random::create_rng;

    #[test]
    fn samples_every_non_edge_once_from_nearly_complete_graph() {
        let missing = [[0, 1], [2, 9], [4, 5]];
        let all_pairs = (0..30).flat_map(|a| (a + 1..30).map(move |b| [a, b]));
        let nearly_complete =
            Graph::from_pairs(33, all_pairs.filter(|pair| !missing.contains(pair))).unwrap();
        for negatives in [NegativeSampling::Uniform, NegativeSampling::DegreeMatched] {
            let sampler = PairSampler {
                training_graph: &nearly_complete,
                full_graph: &nearly_complete,
                negatives,
                negative_ratio: 1.0,
            };
            let mut sampled = sampler.sample_non_edges(&[3, 7], 4, &mut create_rng(0));
            sampled.sort_unstable();
            assert_eq!(sampled, missing);
        }
    }

    #[test]
    fn intersects_lists_of_similar_and_skewed_lengths() {
        let multiples_of_three: Vec<u32> = (0..300).step_by(3).collect();
        for other in [vec![3, 4, 297], (0..300).step_by(2).collect()] {
            let mut shared = Vec::new();
            for_each_common_value(&multiples_of_three, &other, |value| shared.push(value));
            assert_eq!(
                shared,
                other.iter().copied().filter(|value| value % 3 == 0).collect::<Vec<_>>()
            );
        }
    }
}
