//! Communities: sets of nodes that may overlap and need not cover the graph.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::{Csr, NONE};
use crate::{Error, Result};

/// Communities in canonical form: indexed by descending size, then by smallest member. None is
/// empty or a duplicate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Communities {
    members: Csr,
    memberships: Csr,
    strengths: Option<Vec<f32>>,
}

impl Communities {
    /// Creates the partition in which nodes with equal labels share a community. A label is any
    /// number, or [`NONE`] for a node in no community. Labels below the node count are fastest.
    pub fn from_labels(labels: &[u32]) -> Self {
        let mut sizes = vec![0u32; labels.len()];
        let mut by_first_member = Vec::new();
        for &label in labels.iter().filter(|&&label| label != NONE) {
            let Some(size) = sizes.get_mut(label as usize) else {
                return Self::from_sparse_labels(labels);
            };
            if *size == 0 {
                by_first_member.push(label);
            }
            *size += 1;
        }
        let by_size = by_first_member.iter().map(|&label| (Reverse(sizes[label as usize]), label));
        let mut by_size: Vec<_> = by_size.collect();
        by_size.sort_by_key(|&(size, _)| size);
        let mut community_indexes = sizes;
        (0..)
            .zip(by_size)
            .for_each(|(index, (_, label))| community_indexes[label as usize] = index);
        let covered = labels.iter().filter(|&&label| label != NONE);
        let end_offsets = labels.iter().scan(0, |end, &label| {
            *end += u32::from(label != NONE);
            Some(*end)
        });
        let memberships = Csr::from_parts(
            [0].into_iter().chain(end_offsets).collect(),
            covered.map(|&label| community_indexes[label as usize]).collect(),
        );
        Self { members: memberships.transpose(by_first_member.len()), memberships, strengths: None }
    }

    /// Replaces each label by the index of its first node, which [`Self::from_labels`] can index
    /// by.
    #[cold]
    fn from_sparse_labels(labels: &[u32]) -> Self {
        let mut first_nodes = std::collections::BTreeMap::from([(NONE, NONE)]);
        let dense =
            labels.iter().zip(0..).map(|(&label, node)| *first_nodes.entry(label).or_insert(node));
        Self::from_labels(&dense.collect::<Vec<_>>())
    }

    /// Creates communities from member lists, which may be unsorted and contain duplicates.
    ///
    /// # Errors
    /// Returns [`Error::Data`] if a member is not below `node_count`.
    ///
    /// ```
    /// use commlab::graph::Communities;
    /// let bow_tie = Communities::from_groups(6, [vec![4, 3, 2], vec![0, 1, 2]])?;
    /// assert_eq!(bow_tie.members(0), [0, 1, 2]);
    /// assert_eq!(bow_tie.of_node(2), [0, 1]);
    /// assert!(bow_tie.of_node(5).is_empty());
    /// # Ok::<(), commlab::Error>(())
    /// ```
    pub fn from_groups(
        node_count: usize,
        groups: impl IntoIterator<Item = impl AsRef<[u32]>>,
    ) -> Result<Self> {
        let (mut sorted, mut group) = (Csr::default(), Vec::new());
        for members in groups {
            members.as_ref().clone_into(&mut group);
            group.sort_unstable();
            group.dedup();
            sorted.push(group.iter().copied());
        }
        validate_members(node_count, &sorted)?;
        Ok(Self::from_sorted_groups(node_count, &sorted).0)
    }

    /// Creates communities from lists of `(member, strength)`. Of duplicate members or communities,
    /// the first is retained.
    ///
    /// # Panics
    /// If a member is not below `node_count`.
    pub fn from_weighted_groups(node_count: usize, mut groups: Vec<Vec<(u32, f32)>>) -> Self {
        let mut sorted = Csr::default();
        for group in &mut groups {
            group.sort_by_key(|&(node, _)| node);
            group.dedup_by_key(|&mut (node, _)| node);
            sorted.push(group.iter().map(|&(node, _)| node));
        }
        validate_members(node_count, &sorted).unwrap_or_else(|error| panic!("{error}"));
        let (communities, order) = Self::from_sorted_groups(node_count, &sorted);
        let strengths =
            order.iter().flat_map(|&index| &groups[index as usize]).map(|member| member.1);
        Self { strengths: Some(strengths.collect()), ..communities }
    }

    /// Returns the canonical form, and the index in `groups` of each community.
    fn from_sorted_groups(node_count: usize, groups: &Csr) -> (Self, Vec<u32>) {
        let mut order: Vec<u32> = (0..groups.len() as u32).collect();
        order.retain(|&index| !groups.get(index).is_empty());
        order.sort_by_key(|&index| (Reverse(groups.get(index).len()), groups.get(index)));
        order.dedup_by_key(|&mut index| groups.get(index));
        let mut members = Csr::default();
        order.iter().for_each(|&index| members.push(groups.get(index).iter().copied()));
        (Self { memberships: members.transpose(node_count), members, strengths: None }, order)
    }

    /// Creates one community that contains all nodes.
    pub fn single(node_count: usize) -> Self {
        Self::from_labels(&vec![0; node_count])
    }

    /// Returns these communities with each `node` replaced by `permutation[node]`, which preserves
    /// sizes and overlaps.
    pub fn permuted(&self, permutation: &[u32]) -> Self {
        let mut permuted = Csr::default();
        let mut group = Vec::new();
        for members in self.iter() {
            group.clear();
            group.extend(members.iter().map(|&node| permutation[node as usize]));
            group.sort_unstable();
            permuted.push(group.iter().copied());
        }
        Self::from_sorted_groups(self.node_count(), &permuted).0
    }

    /// The number of communities.
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Returns whether there are no communities.
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// The number of nodes in the graph, covered or not.
    pub fn node_count(&self) -> usize {
        self.memberships.len()
    }

    /// Returns the sorted nodes of `community`.
    ///
    /// # Panics
    /// If `community` is not below [`Self::len`].
    #[inline]
    pub fn members(&self, community: u32) -> &[u32] {
        self.members.get(community)
    }

    /// Returns the sorted communities of `node`, so the largest is first. It is empty for an
    /// uncovered node.
    ///
    /// # Panics
    /// If `node` is not below [`Self::node_count`].
    #[inline]
    pub fn of_node(&self, node: u32) -> &[u32] {
        self.memberships.get(node)
    }

    /// Iterates over the members of each community.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        self.members.iter()
    }

    /// The members of each community. Per-membership arrays are aligned with its items.
    pub fn member_lists(&self) -> &Csr {
        &self.members
    }

    /// The communities of each node.
    pub fn membership_lists(&self) -> &Csr {
        &self.memberships
    }

    /// Returns the membership strength of each of [`Self::members`], if the detector provides
    /// strengths.
    pub fn strengths(&self, community: u32) -> Option<&[f32]> {
        self.strengths.as_ref().map(|strengths| &strengths[self.members.item_range(community)])
    }

    /// Counts the nodes in at least one community.
    pub fn covered_count(&self) -> usize {
        self.memberships.iter().filter(|memberships| !memberships.is_empty()).count()
    }

    /// Counts the nodes in more than one community.
    pub fn overlapping_count(&self) -> usize {
        self.memberships.iter().filter(|memberships| memberships.len() > 1).count()
    }
}

/// Checks that every member of `sorted_groups` is below `node_count`.
fn validate_members(node_count: usize, sorted_groups: &Csr) -> Result<()> {
    match sorted_groups.iter().filter_map(<[u32]>::last).find(|&&node| node as usize >= node_count)
    {
        Some(node) => Err(Error::Data(format!(
            "community member {node} is out of range for a graph of {node_count} nodes"
        ))),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn from_labels_and_from_groups_produce_same_canonical_form() {
        let from_labels = Communities::from_labels(&[5, 2, NONE, 2, 0, 0]);
        let groups: [&[u32]; 5] = [&[5, 4, 4], &[], &[0], &[3, 1], &[1, 3]];
        assert_eq!(from_labels, Communities::from_groups(6, groups).unwrap());
        assert_eq!(from_labels.iter().collect::<Vec<_>>(), [&[1, 3][..], &[4, 5], &[0]]);
        assert_eq!(from_labels.covered_count(), 5);
    }

    #[test]
    fn accepts_labels_above_node_count() {
        assert_eq!(Communities::from_labels(&[10, 10, 20]), Communities::from_labels(&[0, 0, 1]));
        let sparse = Communities::from_labels(&[1, NONE - 1, NONE, NONE - 1, 0]);
        assert_eq!(sparse, Communities::from_labels(&[0, 1, NONE, 1, 2]));
    }

    #[test]
    fn rejects_members_out_of_range() {
        let expected =
            Err(Error::Data("community member 3 is out of range for a graph of 3 nodes".into()));
        assert_eq!(Communities::from_groups(3, [[3, 0]]), expected);
    }

    #[test]
    fn strengths_stay_aligned_with_sorted_members() {
        let groups = vec![vec![(2, 0.2)], vec![(1, 0.1), (0, 0.5)]];
        let communities = Communities::from_weighted_groups(3, groups);
        assert_eq!(communities.strengths(0), Some(&[0.5, 0.1][..]));
        assert_eq!(communities.strengths(1), Some(&[0.2][..]));
    }
}
