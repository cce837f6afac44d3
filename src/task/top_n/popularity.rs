//! Ranking by popularity within groups of users: communities, or each user's neighbours.

use super::TopNTask;
use super::interactions::{Interactions, set_flags};
use super::ranked_lists::RankedLists;
use crate::Result;
use crate::graph::sparse_sums::SparseSums;
use crate::graph::{Communities, Graph};
use crate::ml::implicit::ImplicitFeedback;
use crate::ml::top_k::TopKSelector;
use crate::progress::Progress;

/// A group's counts are stored for this many of its most rated items, so that a user's cost does
/// not grow with the size of their communities. Other items score by global popularity alone.
const MAX_GROUP_ITEMS: usize = 1000;
/// A neighbour contributes this many of their items, the most popular, which bounds the work per
/// edge.
const MAX_NEIGHBOUR_ITEMS: usize = 1000;

/// A group's score for an item is `(count + smoothing × global popularity) / smoothed_size`.
struct GroupItemCounts {
    counts: Vec<(u32, f32)>,
    smoothed_size: f32,
}

/// Ranks items, reusing its buffers from one group to the next.
struct PopularityRanker<'a> {
    smoothing: f32,
    feedback: &'a ImplicitFeedback,
    sums: SparseSums,
}

impl PopularityRanker<'_> {
    fn count_items(&mut self, members: &[u32], max_member_items: usize) -> GroupItemCounts {
        self.sums.clear();
        let mut active_count = 0;
        for items in members.iter().map(|&member| self.feedback.user_items.get(member)) {
            items.iter().take(max_member_items).for_each(|&item| self.sums.add(item, 1.0));
            active_count += usize::from(!items.is_empty());
        }
        let counts = if self.sums.entries().len() > MAX_GROUP_ITEMS {
            let mut top = TopKSelector::new(MAX_GROUP_ITEMS);
            top.extend(self.sums.entries());
            top.drain_unsorted().collect()
        } else {
            self.sums.entries().collect()
        };
        GroupItemCounts { counts, smoothed_size: active_count as f32 + self.smoothing }
    }

    /// Returns the `depth` items with the highest mean score in `groups`, or by global popularity
    /// if `groups` is empty.
    fn rank_items(&mut self, groups: &[&GroupItemCounts], depth: usize) -> Vec<(u32, f32)> {
        self.sums.clear();
        let mut global_weight = if groups.is_empty() { 1.0 } else { 0.0 };
        for group in groups {
            let weight = 1.0 / group.smoothed_size / groups.len() as f32;
            global_weight += self.smoothing * weight;
            group.counts.iter().for_each(|&(item, count)| self.sums.add(item, count * weight));
        }
        let popular = (0..depth.min(self.feedback.item_counts.len()) as u32)
            .filter(|&item| self.sums.get(item) == 0.0);
        let mut top = TopKSelector::new(depth);
        let candidates = self.sums.entries().chain(popular.map(|item| (item, 0.0)));
        top.extend(
            candidates.map(|(item, sum)| {
                (item, sum + global_weight * self.feedback.get_popularity(item))
            }),
        );
        top.drain().collect()
    }
}

/// Ranks items by popularity in each user's `communities`, or with `None` among their neighbours.
pub fn recommend_items(
    task: TopNTask,
    interactions: &Interactions,
    graph: &Graph,
    communities: Option<&Communities>,
    progress: &mut dyn Progress,
) -> Result<RankedLists> {
    let (feedback, item_count) = (&interactions.feedback, interactions.item_count());
    let mut ranker =
        PopularityRanker { smoothing: task.smoothing, feedback, sums: SparseSums::new(item_count) };
    let community_counts: Vec<_> = (communities.iter().flat_map(|communities| communities.iter()))
        .map(|members| ranker.count_items(members, usize::MAX))
        .collect();

    // Users with the same communities, or the same neighbours, share one ranking.
    let keys = communities.map_or(graph.adjacency(), Communities::membership_lists);
    let mut users = interactions.users.clone();
    keys.sort_indexes_by_list(&mut users);
    let (mut lists, mut is_seen) = (RankedLists::default(), vec![false; item_count]);
    let mut list_indices = vec![0; graph.node_count()];
    for batch in users.chunk_by(|&a, &b| keys.get(a) == keys.get(b)) {
        progress.report(lists.list_count() as f64 / users.len() as f64)?;
        let key = keys.get(batch[0]);
        let neighbour_counts =
            communities.is_none().then(|| ranker.count_items(key, MAX_NEIGHBOUR_ITEMS));
        let groups = match &neighbour_counts {
            Some(counts) => vec![counts],
            None => key.iter().map(|&community| &community_counts[community as usize]).collect(),
        };
        let max_seen = batch.iter().map(|&user| interactions.seen.get(user).len()).max();
        let ranking = ranker.rank_items(&groups, task.length + max_seen.unwrap_or(0));
        for &user in batch {
            list_indices[user as usize] = lists.list_count();
            set_flags(&mut is_seen, interactions.seen.get(user), true);
            let unseen = ranking.iter().copied().filter(|&(item, _)| !is_seen[item as usize]);
            lists.push_list(&mut unseen.take(task.length));
            set_flags(&mut is_seen, interactions.seen.get(user), false);
        }
    }
    let mut by_user = RankedLists::default();
    for &user in &interactions.users {
        let (items, scores) = lists.get(list_indices[user as usize]);
        by_user.push_list(&mut items.iter().copied().zip(scores.iter().copied()));
    }
    Ok(by_user)
}
