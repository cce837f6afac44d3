//! Counts each node's neighbours in each community.
//!
//! Reading every neighbour's memberships would be quadratic around a hub with many memberships. So
//! nodes that are adjacent to the same hubs are visited consecutively, and share the hubs' counts.

use super::edge_sampling::for_each_common_value;
use crate::graph::sparse_sums::SparseSums;
use crate::graph::{Communities, Csr, Graph};

/// A node in more communities than this is a hub.
const HUB_MEMBERSHIP_THRESHOLD: usize = 64;

/// The neighbour counts of the current node.
pub struct NeighbourCommunityCounts<'a> {
    communities: &'a Communities,
    /// The adjacent hubs, by descending membership count. `hub_counts` counts them per community.
    hubs: Vec<u32>,
    hub_counts: Vec<u32>,
    hub_totals: NeighbourCountTotals,
    /// Incremented whenever `hubs` changes.
    generation: u32,
    /// For each node, `[generation, count]`: the maximum of `hub_counts` over its communities, and
    /// the generation in which that was computed.
    max_count_cache: Vec<[u32; 2]>,
    /// The per-community counts of the neighbours that are not hubs.
    non_hub_counts: SparseSums,
}

/// Sums over all communities.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NeighbourCountTotals {
    /// The number of communities that contain a neighbour.
    pub community_count: i64,
    pub count_sum: i64,
    pub squared_count_sum: i64,
}

impl NeighbourCountTotals {
    fn replace_count(&mut self, old: u32, new: u32) {
        let (old, new) = (i64::from(old), i64::from(new));
        self.community_count += new.signum() - old.signum();
        self.count_sum += new - old;
        self.squared_count_sum += new * new - old * old;
    }
}

impl<'a> NeighbourCommunityCounts<'a> {
    /// Calls `visit` once with each of `nodes` and its counts, in unspecified order.
    pub fn for_each_node(
        graph: &Graph,
        communities: &'a Communities,
        mut nodes: Vec<u32>,
        visit: &mut dyn FnMut(u32, &mut Self),
    ) {
        let membership_count = |node: u32| communities.of_node(node).len();
        let hubs = graph.nodes().filter(|&node| membership_count(node) > HUB_MEMBERSHIP_THRESHOLD);
        let mut hubs: Vec<u64> = hubs
            .map(|hub| u64::from(!(membership_count(hub) as u32)) << 32 | u64::from(hub))
            .collect();
        hubs.sort_unstable();
        let adjacent_hubs = Csr::from_entries(graph.node_count(), || {
            let hub_edges = |hub: u32| graph.neighbours(hub).iter().map(move |&node| (node, hub));
            hubs.iter().flat_map(move |&key| hub_edges(key as u32))
        });
        adjacent_hubs.sort_indexes_by_list(&mut nodes);
        let mut neighbour_counts = Self {
            communities,
            hubs: Vec::new(),
            hub_counts: vec![0; communities.len()],
            hub_totals: NeighbourCountTotals::default(),
            generation: 1,
            max_count_cache: vec![[0; 2]; graph.node_count()],
            non_hub_counts: SparseSums::new(communities.len()),
        };
        for node in nodes {
            neighbour_counts.update_hubs(adjacent_hubs.get(node));
            neighbour_counts.non_hub_counts.clear();
            let lists = graph.neighbours(node).iter().map(|&other| communities.of_node(other));
            let non_hub_memberships =
                lists.filter(|memberships| memberships.len() <= HUB_MEMBERSHIP_THRESHOLD).flatten();
            non_hub_memberships
                .for_each(|&community| neighbour_counts.non_hub_counts.add(community, 1.0));
            visit(node, &mut neighbour_counts);
        }
    }

    fn update_hubs(&mut self, hubs: &[u32]) {
        let prefix_length = self.hubs.iter().zip(hubs).take_while(|(old, new)| old == new).count();
        for (changed, delta) in [(&self.hubs[prefix_length..], -1), (&hubs[prefix_length..], 1)] {
            self.generation += u32::from(!changed.is_empty());
            for &community in changed.iter().flat_map(|&hub| self.communities.of_node(hub)) {
                let count = &mut self.hub_counts[community as usize];
                let old = std::mem::replace(count, count.wrapping_add_signed(delta));
                self.hub_totals.replace_count(old, *count);
            }
        }
        hubs.clone_into(&mut self.hubs);
    }

    /// Returns the number of neighbours in `community`.
    #[inline]
    pub fn count_neighbours(&self, community: u32) -> u32 {
        self.hub_counts[community as usize] + self.non_hub_counts.get(community) as u32
    }

    pub fn compute_totals(&self) -> NeighbourCountTotals {
        let mut totals = self.hub_totals;
        for (community, _) in self.non_hub_counts.entries() {
            totals.replace_count(
                self.hub_counts[community as usize],
                self.count_neighbours(community),
            );
        }
        totals
    }

    /// Returns the maximum neighbour count over the communities of `other_node`.
    pub fn find_max_count(&mut self, other_node: u32) -> u32 {
        let memberships = self.communities.of_node(other_node);
        if memberships.len() <= HUB_MEMBERSHIP_THRESHOLD.max(self.non_hub_counts.entries().len()) {
            return memberships
                .iter()
                .map(|&community| self.count_neighbours(community))
                .fold(0, u32::max);
        }
        let [generation, max_count] = &mut self.max_count_cache[other_node as usize];
        if *generation != self.generation {
            (*generation, *max_count) = (self.generation, 0);
            for &hub in &self.hubs {
                for_each_common_value(memberships, self.communities.of_node(hub), |community| {
                    *max_count = self.hub_counts[community as usize].max(*max_count);
                });
            }
        }
        let max_count = *max_count;
        let shared = self
            .non_hub_counts
            .entries()
            .filter(|(other, _)| memberships.binary_search(other).is_ok());
        shared.map(|(community, _)| self.count_neighbours(community)).fold(max_count, u32::max)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn incremental_counts_match_brute_force() {
        const NODE_COUNT: u32 = 200;
        const HUB_COUNT: u32 = 5;
        let mut rng = crate::util::random::create_rng(0);
        let mut sample_below = |limit: u32| rng.random_range(0..limit);
        let pairs: Vec<_> = (0..600)
            .map(|index| {
                [
                    sample_below(NODE_COUNT),
                    sample_below(if index < 250 { HUB_COUNT } else { NODE_COUNT }),
                ]
            })
            .collect();
        let graph = Graph::from_pairs(NODE_COUNT as usize, pairs).unwrap();
        let groups = (0..300).map(|_| {
            [
                sample_below(HUB_COUNT),
                sample_below(HUB_COUNT),
                sample_below(NODE_COUNT),
                sample_below(NODE_COUNT),
            ]
        });
        let communities = Communities::from_groups(NODE_COUNT as usize, groups).unwrap();
        assert!(
            (0..HUB_COUNT).all(|hub| communities.of_node(hub).len() > HUB_MEMBERSHIP_THRESHOLD)
        );

        let mut visited = Vec::new();
        NeighbourCommunityCounts::for_each_node(
            &graph,
            &communities,
            graph.nodes().collect(),
            &mut |node, neighbour_counts| {
                let count_inside = |members: &[u32]| {
                    graph.neighbours(node).iter().filter(|other| members.contains(other)).count()
                        as u32
                };
                let counts: Vec<u32> = communities.iter().map(count_inside).collect();
                assert!((0..).zip(&counts).all(|(community, &count)| {
                    neighbour_counts.count_neighbours(community) == count
                }));
                let sum = |term: fn(u32) -> u32| counts.iter().map(|&n| i64::from(term(n))).sum();
                let totals = NeighbourCountTotals {
                    community_count: sum(|count| count.min(1)),
                    count_sum: sum(|count| count),
                    squared_count_sum: sum(|count| count * count),
                };
                assert_eq!(neighbour_counts.compute_totals(), totals);
                for other_node in graph.nodes() {
                    let max_count =
                        communities.of_node(other_node).iter().map(|&c| counts[c as usize]).max();
                    assert_eq!(neighbour_counts.find_max_count(other_node), max_count.unwrap_or(0));
                }
                visited.push(node);
            },
        );
        visited.sort_unstable();
        assert!(visited.into_iter().eq(graph.nodes()));
    }
}
