//! Connected components.

use super::{AdjacencyView, Csr, Graph, NONE};

impl AdjacencyView<'_> {
    /// Fills `labels` with the index of each node's connected component, and returns the number of
    /// components.
    pub fn label_components(self, labels: &mut Vec<u32>) -> usize {
        let mut components = Csr::default();
        self.find_components(&mut components, labels);
        components.entries().for_each(|(component, node)| labels[node as usize] = component);
        components.len()
    }

    /// Fills `components` with the connected components, each in breadth-first order from its
    /// smallest node, and `local_indexes` with each node's index within its component.
    ///
    /// # Complexity
    /// O(n + m) for n nodes and m edges.
    pub fn find_components(self, components: &mut Csr, local_indexes: &mut Vec<u32>) {
        components.clear();
        local_indexes.clear();
        local_indexes.resize(self.node_count(), NONE);
        for root in self.nodes() {
            if local_indexes[root as usize] != NONE {
                continue;
            }
            let start = components.items().len();
            local_indexes[root as usize] = 0;
            components.push_item(root);
            let mut next = start;
            while let Some(&node) = components.items().get(next) {
                next += 1;
                for &neighbour in self.lists.get(node) {
                    if local_indexes[neighbour as usize] == NONE {
                        local_indexes[neighbour as usize] =
                            (components.items().len() - start) as u32;
                        components.push_item(neighbour);
                    }
                }
            }
            components.end_list();
        }
    }
}

impl Graph {
    /// Returns the size of each connected component.
    ///
    /// Sizes alone need no search: a union-find that skips the edges of the giant component reads a
    /// fraction of the adjacency lists that [`AdjacencyView::find_components`] reads.
    pub(crate) fn compute_component_sizes(&self) -> Vec<u32> {
        // Linking each node to its first neighbour, if that is smaller, leaves few enough trees to fit the cache.
        let (mut tree_ids, mut sizes) = (Vec::<u32>::with_capacity(self.node_count()), Vec::new());
        for node in self.nodes() {
            let parent_tree =
                self.neighbours(node).first().and_then(|&first| tree_ids.get(first as usize));
            tree_ids.push(parent_tree.copied().unwrap_or_else(|| {
                sizes.push(0);
                sizes.len() as u32 - 1
            }));
        }
        let get_tree_id = |node: u32| tree_ids[node as usize];
        let mut union_find = petgraph::unionfind::UnionFind::<u32>::new(sizes.len());
        // A second neighbour per node joins most of the giant component, whose other edges can be skipped.
        let get_second_neighbour_tree =
            |node: u32| get_tree_id(self.neighbours(node).get(1).copied().unwrap_or(node));
        let second_neighbour_trees: Vec<u32> =
            self.nodes().map(get_second_neighbour_tree).collect();
        tree_ids
            .iter()
            .zip(second_neighbour_trees)
            .for_each(|(&tree_id, neighbour_tree)| _ = union_find.union(tree_id, neighbour_tree));
        let hub = self.nodes().max_by_key(|&node| self.degree(node)).unwrap_or_default();
        for node in self.nodes() {
            if union_find.find_mut(get_tree_id(node)) != union_find.find_mut(get_tree_id(hub)) {
                self.neighbours(node).iter().for_each(|&neighbour| {
                    _ = union_find.union(get_tree_id(node), get_tree_id(neighbour))
                });
            }
        }
        let roots = union_find.into_labeling();
        tree_ids.iter().for_each(|&tree_id| sizes[roots[tree_id as usize] as usize] += 1);
        sizes.retain(|&size| size > 0);
        sizes
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn component_count_matches_petgraph() {
        for seed in 0..300 {
            let mut rng = crate::util::random::create_rng(seed);
            // Dense clusters, which are joined only through their members' larger neighbours.
            let pairs = (0..seed).map(|_| {
                let (cluster, cluster_span) =
                    (rng.random_range(0..8), if rng.random_ratio(1, 20) { 2 } else { 1 });
                [5, 5 * cluster_span].map(|size| 5 * cluster + rng.random_range(0..size))
            });
            let graph = Graph::from_pairs(50, pairs).unwrap();
            assert_eq!(
                graph.compute_component_sizes().len(),
                petgraph::algo::connected_components(&graph.to_petgraph())
            );
        }
    }

    #[test]
    fn lists_components_in_breadth_first_order() {
        let graph = Graph::from_pairs(6, [[0, 4], [4, 2], [3, 5]]).unwrap();
        let (mut components, mut indexes) = (Csr::default(), Vec::new());
        AdjacencyView::from(&graph).find_components(&mut components, &mut indexes);
        assert_eq!(Vec::from_iter(components.iter()), [&[0, 4, 2][..], &[1], &[3, 5]]);
        assert_eq!(indexes, [0, 0, 2, 0, 1, 1]);
        assert_eq!(AdjacencyView::from(&graph).label_components(&mut indexes), 3);
        assert_eq!(indexes, [0, 1, 0, 2, 0, 2]);
    }
}
