//! The degree-corrected edge density between the communities of two nodes.

use std::cmp::Reverse;

use crate::graph::sparse_sums::SparseSums;
use crate::graph::{Communities, Csr, Graph};
use crate::task::neighbour_counts::NeighbourCommunityCounts;

/// A node with more memberships retains the communities that contain the most of its neighbours,
/// which keeps the cost linear in the edges.
const MAX_BLOCKS_PER_NODE: usize = 4;
/// Added to the observed and the expected edge count, which shrinks small blocks toward 1.
const PRIOR_EDGE_COUNT: f64 = 1.0;

/// Each node's blocks, with weights that sum to 1. Uncovered nodes form the last block.
struct BlockMemberships {
    blocks: Csr,
    weights: Vec<f32>,
}

impl BlockMemberships {
    /// Weights each community of a node by 1 plus the node's neighbour count in it.
    fn new(graph: &Graph, communities: &Communities) -> Self {
        let memberships = communities.membership_lists();
        let mut counts = vec![1u32; memberships.items().len()];
        let overlapping: Vec<u32> =
            graph.nodes().filter(|&node| memberships.get(node).len() > 1).collect();
        if !overlapping.is_empty() {
            NeighbourCommunityCounts::for_each_node(
                graph,
                communities,
                overlapping,
                &mut |node, neighbour_counts| {
                    memberships.item_range(node).for_each(|entry| {
                        counts[entry] +=
                            neighbour_counts.count_neighbours(memberships.items()[entry])
                    });
                },
            );
        }
        let (mut blocks, mut weights, mut entries) = (Csr::default(), Vec::new(), Vec::new());
        for node in graph.nodes() {
            entries.clear();
            entries.extend(
                memberships
                    .item_range(node)
                    .map(|entry| (Reverse(counts[entry]), memberships.items()[entry])),
            );
            entries.sort_unstable();
            entries.truncate(MAX_BLOCKS_PER_NODE);
            if entries.is_empty() {
                entries.push((Reverse(1), communities.len() as u32));
            }
            let total: u32 = entries.iter().map(|(count, _)| count.0).sum();
            blocks.push(entries.iter().map(|&(_, block)| block));
            weights.extend(entries.iter().map(|(count, _)| count.0 as f32 / total as f32));
        }
        Self { blocks, weights }
    }

    fn iter_node_blocks(&self, node: u32) -> impl Iterator<Item = (u32, f32)> + '_ {
        self.blocks.item_range(node).map(|entry| (self.blocks.items()[entry], self.weights[entry]))
    }

    fn find_weight(&self, node: u32, block: u32) -> f32 {
        self.iter_node_blocks(node).find(|entry| entry.0 == block).map_or(0.0, |entry| entry.1)
    }
}

/// Returns, for each of `pairs`, the edge count between its nodes' communities divided by the count
/// expected from their degrees (Karrer and Newman, 2011). Overlapping communities are averaged.
///
/// # Complexity
/// O(edges + pairs), times the square of [`MAX_BLOCKS_PER_NODE`].
pub fn score_pairs(graph: &Graph, communities: &Communities, pairs: &[[u32; 2]]) -> Vec<f32> {
    let memberships = BlockMemberships::new(graph, communities);
    let block_count = communities.len() + 1;
    let mut volumes = vec![0.0; block_count];
    for ((node, block), &weight) in memberships.blocks.entries().zip(&memberships.weights) {
        volumes[block as usize] += f64::from(weight) * graph.degree(node) as f64;
    }
    let total_volume = graph.adjacency().items().len().max(1) as f64;
    let members = memberships.blocks.transpose(block_count);
    let pairs_by_block = Csr::from_entries(block_count, || {
        (0..).zip(pairs).flat_map(|(index, &[a, b])| {
            memberships.blocks.get(a.min(b)).iter().map(move |&block| (block, index))
        })
    });
    // One row of the block matrix at a time, so that the matrix is never stored.
    let (mut edge_counts, mut scores) = (SparseSums::new(block_count), vec![0.0; pairs.len()]);
    for (block, indexes) in (0..).zip(pairs_by_block.iter()).filter(|row| !row.1.is_empty()) {
        edge_counts.clear();
        for &member in members.get(block) {
            let member_weight = memberships.find_weight(member, block);
            for &neighbour in graph.neighbours(member) {
                for (other, weight) in memberships.iter_node_blocks(neighbour) {
                    edge_counts.add(other, member_weight * weight);
                }
            }
        }
        for &index in indexes {
            let [a, b] = pairs[index as usize];
            for (other, weight) in memberships.iter_node_blocks(a.max(b)) {
                let expected = volumes[block as usize] * volumes[other as usize] / total_volume;
                let density = (f64::from(edge_counts.get(other)) + PRIOR_EDGE_COUNT)
                    / (expected + PRIOR_EDGE_COUNT);
                scores[index as usize] +=
                    memberships.find_weight(a.min(b), block) * weight * density as f32;
            }
        }
    }
    scores
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_pairs_in_two_bridged_triangles() {
        let edges = [[0, 1], [0, 2], [1, 2], [2, 3], [3, 4], [3, 5], [4, 5]];
        let graph = Graph::from_pairs(6, edges).unwrap();
        let pairs = [[0, 1], [5, 0], [4, 5]];
        // Each triangle has volume 7 of 14, so 3.5 edge endpoints are expected in every block pair.
        let expected = [7.0 / 4.5, 2.0 / 4.5, 7.0 / 4.5];
        for groups in [vec![vec![0, 1, 2], vec![3, 4, 5]], vec![vec![0, 1, 2]]] {
            let communities = Communities::from_groups(6, groups).unwrap();
            assert_eq!(score_pairs(&graph, &communities, &pairs), expected);
        }
        assert_eq!(score_pairs(&graph, &Communities::single(6), &pairs), [1.0; 3]);
    }

    #[test]
    fn weights_overlapping_node_equally_in_both_blocks() {
        let graph = Graph::from_pairs(5, [[0, 1], [0, 2], [1, 2], [2, 3], [2, 4], [3, 4]]).unwrap();
        let communities = Communities::from_groups(5, [[0, 1, 2], [2, 3, 4]]).unwrap();
        let scores = score_pairs(&graph, &communities, &[[0, 1], [0, 4], [2, 0]]);
        assert_eq!(scores, [5.0 / 4.0, 3.0 / 4.0, 1.0]);
    }
}
