//! Groups of nodes with nearly equal degree and, on a weighted graph, strength (weighted degree).

use std::cmp::Reverse;

use rand::seq::SliceRandom;

use super::{Csr, Graph};
use crate::util::random::Rng;

/// A stratum with this many nodes ends at the next change of degree.
const TARGET_STRATUM_SIZE: usize = 20;
/// A stratum with this many nodes ends early, before its degrees span more than
/// [`MAX_DEGREE_RATIO`].
const MIN_STRATUM_SIZE: usize = 5;
const MAX_DEGREE_RATIO: f64 = 1.5;
/// Strengths within this relative difference are equal, so that rescaling the weights changes
/// nothing.
const STRENGTH_TOLERANCE: f64 = 1e-9;

impl Graph {
    /// Returns the nodes in strata of nearly equal degree, from the highest degree down. Nodes of
    /// equal degree and strength share a stratum, and isolated nodes have their own.
    pub(crate) fn compute_degree_strata(&self) -> Csr {
        let mut nodes: Vec<u32> = self.nodes().collect();
        nodes.sort_by_key(|&node| Reverse(self.degree(node)));
        let (mut strata, mut start) = (Csr::default(), 0);
        for end in 1..=nodes.len() {
            let [first, last] = [start, end - 1].map(|index| self.degree(nodes[index]));
            let is_boundary = nodes.get(end).map(|&node| self.degree(node)).is_none_or(|next| {
                let exceeds_ratio = first as f64 > MAX_DEGREE_RATIO * next as f64;
                let min_size = if exceeds_ratio { MIN_STRATUM_SIZE } else { TARGET_STRATUM_SIZE };
                next != last && (next == 0 || end - start >= min_size)
            });
            if is_boundary {
                self.push_strength_strata(&nodes[start..end], &mut strata);
                start = end;
            }
        }
        strata
    }

    /// Divides `nodes`, which have nearly equal degree, into strata of nearly equal strength. Their
    /// size is the square root of the node count, so both grow finer as the graph grows.
    fn push_strength_strata(&self, nodes: &[u32], strata: &mut Csr) {
        if self.weights().is_none() {
            return strata.push(nodes.iter().copied());
        }
        let mut sorted: Vec<(f64, u32)> =
            nodes.iter().map(|&node| (self.strength(node), node)).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (min_size, mut stratum, mut remaining) =
            (nodes.len().isqrt().max(MIN_STRATUM_SIZE), Vec::new(), nodes.len());
        for ties in sorted.chunk_by(|a, b| b.0 - a.0 <= STRENGTH_TOLERANCE * b.0) {
            stratum.extend(ties.iter().map(|&(_, node)| node));
            remaining -= ties.len();
            if remaining == 0 || stratum.len().min(remaining) >= min_size {
                stratum.sort_unstable();
                strata.push(stratum.drain(..));
            }
        }
    }

    /// Returns a random permutation of the nodes that maps each of [`Self::compute_degree_strata`]
    /// to itself.
    pub(crate) fn permute_within_degree_strata(&self, rng: &mut Rng) -> Vec<u32> {
        let (mut permutation, mut shuffled) = (vec![0; self.node_count()], Vec::new());
        for stratum in self.compute_degree_strata().iter() {
            stratum.clone_into(&mut shuffled);
            shuffled.shuffle(rng);
            stratum.iter().zip(&shuffled).for_each(|(&from, &to)| permutation[from as usize] = to);
        }
        permutation
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::util::random::create_rng;

    #[test]
    fn stratified_permutation_has_few_fixed_points_and_similar_degrees() {
        let mut rng = create_rng(0);
        let mut skewed_node = || (900.0 * rng.random::<f64>().powi(2)) as u32;
        let pairs: Vec<[u32; 2]> = (0..4000).map(|_| [skewed_node(), skewed_node()]).collect();
        let graph = Graph::from_pairs(1000, pairs).unwrap();
        let mut permutation = graph.permute_within_degree_strata(&mut create_rng(1));
        let degrees = |node: u32| [node, permutation[node as usize]].map(|n| graph.degree(n));
        let count =
            |predicate: &dyn Fn(u32) -> bool| graph.nodes().filter(|&node| predicate(node)).count();
        assert!(count(&|node| permutation[node as usize] == node) < 60);
        assert!(count(&|node| degrees(node)[0] * 2 > degrees(node)[1] * 3) <= MIN_STRATUM_SIZE);
        assert_eq!(count(&|node| (degrees(node)[0] == 0) != (degrees(node)[1] == 0)), 0);
        permutation.sort_unstable();
        assert!(permutation.into_iter().eq(graph.nodes()));
    }
}
