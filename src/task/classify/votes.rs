//! Votes among the labelled members of a node's communities, or among its neighbours.

use std::cmp::Reverse;

use crate::graph::sparse_sums::SparseSums;
use crate::graph::{Communities, Csr, NONE};

/// The class sizes among the known labels, which break ties.
pub struct ClassPriors {
    sizes: Vec<u32>,
    majority_class: u32,
}

impl ClassPriors {
    pub fn new(sizes: Vec<u32>) -> Self {
        let classes = 0..sizes.len() as u32;
        let majority_class = classes.max_by_key(|&class| (sizes[class as usize], Reverse(class)));
        Self { sizes, majority_class: majority_class.unwrap_or(0) }
    }

    pub fn class_count(&self) -> usize {
        self.sizes.len()
    }

    pub fn class_size(&self, class: u32) -> u32 {
        self.sizes[class as usize]
    }

    /// Returns the class with the most `votes`, and its fraction of all votes. The larger class
    /// wins a tie, and the majority class wins without votes.
    pub fn find_plurality_class(&self, votes: &SparseSums) -> (u32, f32) {
        let sort_key = |&(class, count): &(u32, f32)| {
            (count.to_bits(), self.class_size(class), Reverse(class))
        };
        let total: f32 = votes.entries().map(|(_, count)| count).sum();
        let plurality = votes.entries().max_by_key(sort_key);
        plurality.map_or((self.majority_class, 0.0), |(class, count)| (class, count / total))
    }
}

/// Overwrites `votes` with the class counts of the labelled `voters`, and returns their number.
pub fn count_labels(votes: &mut SparseSums, voters: &[u32], known_labels: &[u32]) -> f32 {
    votes.clear();
    let labels =
        voters.iter().map(|&voter| known_labels[voter as usize]).filter(|&class| class != NONE);
    labels.map(|class| votes.add(class, 1.0)).count() as f32
}

/// The distribution of the known labels in each community.
pub struct CommunityVotes<'a> {
    communities: &'a Communities,
    classes: Csr,
    fractions: Vec<f32>,
    voter_counts: Vec<f32>,
}

impl<'a> CommunityVotes<'a> {
    /// Only a community's most frequent classes vote, which bounds the cost per node.
    const MAX_CLASSES_PER_COMMUNITY: usize = 64;

    pub fn new(communities: &'a Communities, known_labels: &[u32], priors: &ClassPriors) -> Self {
        let (mut classes, mut fractions, mut voter_counts) = (Csr::default(), vec![], vec![]);
        let (mut votes, mut entries) = (SparseSums::new(priors.class_count()), Vec::new());
        for members in communities.iter() {
            let voter_count = count_labels(&mut votes, members, known_labels);
            entries.clear();
            entries.extend(votes.entries());
            if entries.len() > Self::MAX_CLASSES_PER_COMMUNITY {
                entries.sort_unstable_by_key(|&(class, count)| {
                    (Reverse((count.to_bits(), priors.class_size(class))), class)
                });
                entries.truncate(Self::MAX_CLASSES_PER_COMMUNITY);
            }
            classes.push(entries.iter().map(|entry| entry.0));
            fractions.extend(entries.iter().map(|entry| entry.1 / voter_count));
            voter_counts.push(voter_count);
        }
        Self { communities, classes, fractions, voter_counts }
    }

    /// Overwrites `votes` with those of the communities of `node`, each of which has one vote.
    pub fn count_votes(&self, node: u32, votes: &mut SparseSums) {
        votes.clear();
        for entry in self.communities.of_node(node).iter().flat_map(|&c| self.classes.item_range(c))
        {
            votes.add(self.classes.items()[entry], self.fractions[entry]);
        }
    }

    /// Returns the number of labelled members, summed over the communities of `node`.
    pub fn count_voters(&self, node: u32) -> f32 {
        self.communities.of_node(node).iter().map(|&c| self.voter_counts[c as usize]).sum()
    }
}
