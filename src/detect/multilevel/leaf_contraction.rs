//! Contraction of each leaf into its only neighbour, before local moving.
//!
//! At a resolution of at most 1, a leaf without a self-loop always has its maximum modularity gain
//! in its neighbour's community (Lu, Halappanavar and Kalyanaraman, 2015). Contraction needs no
//! accumulator, and an unweighted graph stays unweighted.

use super::level::{AggregatedGraph, LevelGraph};
use crate::graph::{Csr, NONE, WeightedAdjacency};

/// Smaller graphs take only milliseconds without contraction.
const MIN_NODE_COUNT: usize = 50_000;
/// Contraction copies the graph, which pays off if at least one in this many nodes is a leaf.
const MAX_NODES_PER_LEAF: usize = 4;

/// A graph with its leaves contracted.
pub struct LeafContraction {
    pub contracted: AggregatedGraph<f64>,
    /// The node of `contracted` that contains each original node.
    pub super_nodes: Vec<u32>,
}

/// Contracts the leaves of `level`, whose node summaries are strengths. Returns `None` if that
/// would not save time.
pub fn try_contract_leaves(level: LevelGraph<f64>) -> Option<LeafContraction> {
    let edges = level.edges;
    if edges.node_count() < MIN_NODE_COUNT {
        return None;
    }
    let leaf_count = edges.lists.iter().filter(|neighbours| neighbours.len() == 1).count();
    (leaf_count * MAX_NODES_PER_LEAF >= edges.node_count()).then(|| contract_leaves(level))
}

fn contract_leaves(level: LevelGraph<f64>) -> LeafContraction {
    let (edges, mut retained_count) = (level.edges, 0);
    let assign_index = |node| {
        let is_leaf = edges.lists.item_range(node).len() == 1
            && level.nodes[node as usize] == edges.compute_strength(node);
        retained_count += u32::from(!is_leaf);
        if is_leaf { NONE } else { retained_count - 1 }
    };
    let mut super_nodes: Vec<u32> = edges.nodes().map(assign_index).collect();
    // A separate branch-free loop lets these cache misses overlap.
    let mut items: Vec<u32> =
        edges.lists.items().iter().map(|&to| super_nodes[to as usize]).collect();
    let weights = edges.weights.map(|weights| {
        let retained = weights.iter().zip(edges.lists.entries().zip(&items));
        let retained =
            retained.filter(|(_, ((from, _), to))| super_nodes[*from as usize].max(**to) != NONE);
        retained.map(|(&weight, _)| weight).collect()
    });
    let (mut offsets, mut nodes, mut leaves, mut count) = (vec![0], Vec::new(), Vec::new(), 0);
    for node in edges.nodes() {
        let range = edges.lists.item_range(node);
        if super_nodes[node as usize] == NONE {
            leaves.push((node, items[range.start]));
            continue;
        }
        for index in range {
            items[count] = items[index];
            count += usize::from(items[index] != NONE);
        }
        offsets.push(count as u32);
        nodes.push(level.nodes[node as usize]);
    }
    items.truncate(count);
    for (leaf, mut super_node) in leaves {
        // Two adjacent leaves become one isolated super-node.
        if super_node == NONE {
            super_node = super_nodes[edges.lists.get(leaf)[0] as usize].min(nodes.len() as u32);
            if super_node as usize == nodes.len() {
                offsets.push(count as u32);
                nodes.push(0.0);
            }
        }
        super_nodes[leaf as usize] = super_node;
        nodes[super_node as usize] += level.nodes[leaf as usize];
    }
    let edges = WeightedAdjacency { lists: Csr::from_parts(offsets, items), weights };
    LeafContraction { contracted: AggregatedGraph { edges, nodes }, super_nodes }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::RngExt;

    use super::*;
    use crate::detect::multilevel::compute_strengths_with_loops;
    use crate::graph::{AdjacencyView, EdgeList, Graph};

    #[test]
    fn contraction_merges_only_leaves_and_preserves_weights() {
        for seed in 0..200 {
            let mut rng = crate::util::random::create_rng(seed);
            let endpoints: Vec<[u32; 2]> =
                (0..25).map(|_| [(); 2].map(|()| rng.random_range(0..30))).collect();
            let weights = endpoints.iter().map(|_| rng.random_range(1..5).into()).collect();
            let list = EdgeList {
                endpoints,
                weights: (seed % 2 == 0).then_some(weights),
                directed: false,
            };
            let graph = Graph::build(30, &list).unwrap();
            let strengths = compute_strengths_with_loops(&graph);
            let LeafContraction { contracted, super_nodes } =
                contract_leaves(LevelGraph { edges: (&graph).into(), nodes: &strengths });

            let is_leaf = |node| {
                graph.degree(node) == 1 && graph.loops().iter().all(|self_loop| self_loop.0 != node)
            };
            let (mut expected_strengths, mut expected) =
                (vec![0.0; contracted.nodes.len()], BTreeMap::new());
            for a in graph.nodes() {
                expected_strengths[super_nodes[a as usize] as usize] += strengths[a as usize];
                AdjacencyView::from(&graph).for_each_neighbour(a, |b, weight| {
                    let pair = (super_nodes[a as usize], super_nodes[b as usize]);
                    assert_eq!(pair.0 == pair.1, is_leaf(a) || is_leaf(b));
                    if pair.0 != pair.1 {
                        assert_eq!(expected.insert(pair, weight), None);
                    }
                });
            }
            let (edges, mut actual) = (contracted.as_level_graph().edges, BTreeMap::new());
            for a in edges.nodes() {
                edges.for_each_neighbour(a, |b, weight| _ = actual.insert((a, b), weight));
            }
            assert_eq!((actual, &contracted.nodes), (expected, &expected_strengths));
        }
    }
}
