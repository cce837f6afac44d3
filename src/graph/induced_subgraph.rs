//! Induced subgraphs.

use super::{Csr, Graph, NONE};

/// A reusable view of the subgraph that a set of nodes induces.
pub(crate) struct InducedSubgraph<'a> {
    graph: &'a Graph,
    members: &'a [u32],
    local_indexes: Vec<u32>,
}

impl<'a> InducedSubgraph<'a> {
    /// A node with more than this many neighbours per member binary-searches for the members, so
    /// that a hub in many small communities does not scan its whole list for each.
    const SEARCH_RATIO: usize = 16;

    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, members: &[], local_indexes: vec![NONE; graph.node_count()] }
    }

    /// Replaces the node set by the distinct `members`. If they are sorted, so are the subgraph's
    /// adjacency lists.
    pub fn set_members(&mut self, members: &'a [u32]) {
        self.members.iter().for_each(|&node| self.local_indexes[node as usize] = NONE);
        (0..)
            .zip(members)
            .for_each(|(local_index, &node)| self.local_indexes[node as usize] = local_index);
        self.members = members;
    }

    /// Calls `visit(entry, local_index)` for each neighbour of `node` in the set: the edge's index
    /// in the graph's adjacency, and the neighbour's index in `members`.
    #[inline]
    pub fn for_each_internal_edge(&self, node: u32, mut visit: impl FnMut(usize, u32)) {
        let (start, neighbours) =
            (self.graph.adjacency().item_range(node).start, self.graph.neighbours(node));
        if neighbours.len() / Self::SEARCH_RATIO > self.members.len() {
            for (local_index, member) in (0..).zip(self.members) {
                if let Ok(offset) = neighbours.binary_search(member) {
                    visit(start + offset, local_index);
                }
            }
        } else {
            for (entry, &neighbour) in (start..).zip(neighbours) {
                let local_index = self.local_indexes[neighbour as usize];
                if local_index != NONE {
                    visit(entry, local_index);
                }
            }
        }
    }

    /// Fills `subgraph` with the adjacency lists in local indexes, and calls `on_entry` with the
    /// index of each included edge in the graph's adjacency.
    pub fn build_adjacency(&self, subgraph: &mut Csr, mut on_entry: impl FnMut(usize)) {
        subgraph.clear();
        for &node in self.members {
            self.for_each_internal_edge(node, |entry, local_index| {
                subgraph.push_item(local_index);
                on_entry(entry);
            });
            subgraph.end_list();
        }
    }
}
