//! The Omega index: the chance-adjusted fraction of node pairs that share the same number of
//! communities in both covers.
//!
//! Nodes with identical memberships form a class and are counted together. Only pairs that share at
//! least two communities, over both covers, are enumerated; the other counts follow from the
//! community sizes. Such a pair shares a community other than a node's largest, so the largest,
//! often a giant community, is never scanned.

use super::{MAX_OPERATIONS, adjust_for_chance, count_pairs};
use crate::graph::sparse_sums::SparseSums;
use crate::graph::{Communities, Csr};
use crate::measure::{MetricValue, Undefined};

/// The number of communities that a pair shares in each cover.
type SharedCommunityCounts = [u32; 2];

pub fn compute_omega_index(a: &Communities, b: &Communities) -> MetricValue {
    let total_pairs = count_pairs(a.node_count());
    if total_pairs == 0 {
        return Err(Undefined::NoPairs);
    }
    let mut counts = PairHistogram::default();
    MembershipClasses::new(a, b).count_multi_community_pairs(&mut counts)?;
    for (side, unit_counts) in [(a, [1, 0]), (b, [0, 1])] {
        let pair_count: u64 = side.iter().map(|members| count_pairs(members.len())).sum();
        let enumerated =
            (0..).zip(&counts.by_shared_count[unit_counts[1] as usize]).map(|(n, pairs)| n * pairs);
        counts.add_pairs(unit_counts, pair_count - enumerated.sum::<u64>());
    }
    counts.add_pairs([0, 0], total_pairs - counts.by_shared_count[0].iter().sum::<u64>());
    let fraction = |pairs: u64| pairs as f64 / total_pairs as f64;
    let marginals = counts.by_shared_count[0].iter().zip(&counts.by_shared_count[1]);
    Ok(adjust_for_chance(
        fraction(counts.agreeing_pairs),
        marginals.map(|(&a, &b)| fraction(a) * fraction(b)).sum(),
        1.0,
    ))
}

#[derive(Default)]
struct PairHistogram {
    /// For each cover, the number of pairs by the number of communities that they share.
    by_shared_count: [Vec<u64>; 2],
    agreeing_pairs: u64,
}

impl PairHistogram {
    fn add_pairs(&mut self, shared: SharedCommunityCounts, pairs: u64) {
        for (by_shared_count, shared_count) in self.by_shared_count.iter_mut().zip(shared) {
            by_shared_count.resize(by_shared_count.len().max(shared_count as usize + 1), 0);
            by_shared_count[shared_count as usize] += pairs;
        }
        self.agreeing_pairs += if shared[0] == shared[1] { pairs } else { 0 };
    }
}

struct MembershipClasses {
    /// The communities of each class. Those of the second cover are offset by `first_side_count`.
    communities: Csr,
    /// The classes in each community.
    members: Csr,
    sizes: Vec<usize>,
    first_side_count: u32,
}

impl MembershipClasses {
    fn new(a: &Communities, b: &Communities) -> Self {
        let key = |node: u32| (a.of_node(node), b.of_node(node));
        let mut nodes: Vec<u32> = (0..a.node_count() as u32).collect();
        nodes.retain(|&node| a.of_node(node).len() + b.of_node(node).len() > 1);
        nodes.sort_unstable_by_key(|&node| key(node));
        let (mut communities, mut sizes, first_side_count) =
            (Csr::default(), Vec::new(), a.len() as u32);
        for class in nodes.chunk_by(|&x, &y| key(x) == key(y)) {
            let (first, second) = key(class[0]);
            communities
                .push(first.iter().copied().chain(second.iter().map(|c| c + first_side_count)));
            sizes.push(class.len());
        }
        let members = communities.transpose(a.len() + b.len());
        Self { communities, members, sizes, first_side_count }
    }

    fn get_cover_index(&self, community: u32) -> usize {
        usize::from(community >= self.first_side_count)
    }

    /// Returns the largest community of `class`, and each of its other communities with the member
    /// classes above `class`.
    fn iter_candidate_classes(&self, class: u32) -> (u32, impl Iterator<Item = (u32, &[u32])>) {
        let class_communities = self.communities.get(class).iter().copied();
        let largest = class_communities
            .clone()
            .max_by_key(|&c| self.members.item_range(c).len())
            .unwrap_or_default();
        let later_classes =
            class_communities.filter(move |&c| c != largest).map(move |community| {
                let classes = self.members.get(community);
                (community, &classes[classes.partition_point(|&other| other <= class)..])
            });
        (largest, later_classes)
    }

    fn count_multi_community_pairs(&self, counts: &mut PairHistogram) -> Result<(), Undefined> {
        let classes = 0..self.sizes.len() as u32;
        let steps = classes.clone().flat_map(|class| self.iter_candidate_classes(class).1);
        if steps.map(|(_, later_classes)| later_classes.len() as u64).sum::<u64>() > MAX_OPERATIONS
        {
            return Err(Undefined::TooCostly);
        }
        // Each sum packs the count of the first cover into its low 32 bits, and of the second
        // above.
        let mut shared = SparseSums::<u64>::with_key_count(self.sizes.len());
        for (class, &size) in classes.zip(&self.sizes) {
            let mut within = SharedCommunityCounts::default();
            self.communities.get(class).iter().for_each(|&c| within[self.get_cover_index(c)] += 1);
            counts.add_pairs(within, count_pairs(size));
            let (largest, others) = self.iter_candidate_classes(class);
            for (community, later_classes) in others {
                let increment = 1 << (32 * self.get_cover_index(community));
                later_classes.iter().for_each(|&other| shared.add(other, increment));
            }
            for (other, packed) in shared.entries() {
                let mut shared_counts = [packed as u32, (packed >> 32) as u32];
                let in_largest = self.communities.get(other).binary_search(&largest).is_ok();
                shared_counts[self.get_cover_index(largest)] += u32::from(in_largest);
                if shared_counts[0] + shared_counts[1] > 1 {
                    counts
                        .add_pairs(shared_counts, size as u64 * self.sizes[other as usize] as u64);
                }
            }
            shared.clear();
        }
        Ok(())
    }
}
