//! A dendrogram: a hierarchy of nested communities that can be cut at any level.

use serde::{Deserialize, Serialize};

use super::multilevel::compute_strengths_with_loops;
use crate::graph::{Communities, Graph};
use crate::settings::{AUTO, Setting, SettingType};
use crate::util::sort_key::encode_sort_key;

pub(super) const CUT_SETTING: Setting = Setting {
    name: "k",
    help: "The number of communities at which the dendrogram is cut. Automatic selects the cut \
           with the highest modularity.",
    kind: SettingType::Count { min: 1, max: u32::MAX },
    default: AUTO,
};

/// The merge of two clusters. For `n` nodes, node `i` is cluster `i`, and merge `j` creates cluster
/// `n + j`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterMerge {
    /// The indexes of the merged clusters.
    #[serde(rename = "parts")]
    pub children: [u32; 2],
    /// The number of nodes in the new cluster.
    pub size: u32,
    /// The modularity of the whole partition after this merge.
    pub modularity: f64,
}

/// The merges from singletons up to the graph's connected components, indexed as in SciPy's linkage
/// matrix.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dendrogram {
    /// The number of nodes, which are its leaves.
    #[serde(rename = "leaves")]
    pub leaf_count: usize,
    /// The merges, from the leaves up.
    pub merges: Vec<ClusterMerge>,
}

impl Dendrogram {
    /// Builds the dendrogram in which each of `merge_edges`, in order, merges the clusters of its
    /// endpoints if they differ.
    pub(super) fn from_merge_edges(
        graph: &Graph,
        merge_edges: impl IntoIterator<Item = [u32; 2]>,
    ) -> Self {
        let (leaf_count, mut merges) = (graph.node_count(), Vec::new());
        // A cluster's data is stored at the index of its representative node.
        let (mut representatives, mut cluster_ids) =
            (Vec::from_iter(graph.nodes()), Vec::from_iter(graph.nodes()));
        let mut members: Vec<Vec<u32>> = graph.nodes().map(|node| vec![node]).collect();
        let mut volume_fractions = compute_strengths_with_loops(graph);
        let volume: f64 = volume_fractions.iter().sum();
        volume_fractions.iter_mut().for_each(|fraction| *fraction /= volume);
        let self_loop_fraction: f64 =
            graph.loops().iter().map(|&(_, weight)| 2.0 * weight / volume).sum();
        let mut modularity = self_loop_fraction
            - volume_fractions.iter().map(|fraction| fraction * fraction).sum::<f64>();
        for edge in merge_edges {
            let mut pair = edge.map(|node| representatives[node as usize] as usize);
            pair.sort_by_key(|&representative| members[representative].len());
            let [small, large] = pair;
            if small == large {
                continue;
            }
            let moved = std::mem::take(&mut members[small]);
            let edges = moved.iter().flat_map(|&node| graph.weighted_neighbours(node));
            let cut_edges =
                edges.filter(|&(other, _)| representatives[other as usize] as usize == large);
            modularity += 2.0
                * (cut_edges.map(|edge| edge.1).sum::<f64>() / volume
                    - volume_fractions[small] * volume_fractions[large]);
            moved.iter().for_each(|&node| representatives[node as usize] = large as u32);
            members[large].extend(moved);
            volume_fractions[large] += volume_fractions[small];
            let (children, size) =
                ([cluster_ids[large], cluster_ids[small]], members[large].len() as u32);
            cluster_ids[large] = (leaf_count + merges.len()) as u32;
            merges.push(ClusterMerge { children, size, modularity });
        }
        Self { leaf_count, merges }
    }

    /// Returns the number of communities after the merge with the highest modularity.
    pub(super) fn find_best_community_count(&self) -> usize {
        let best =
            (1..).zip(&self.merges).max_by_key(|(_, merge)| encode_sort_key(merge.modularity));
        self.leaf_count - best.map_or(0, |(merge_count, _)| merge_count)
    }

    /// The minimum number of communities in a cut: one per connected component.
    pub fn min_community_count(&self) -> usize {
        self.leaf_count - self.merges.len()
    }

    /// Returns the cut with `k` communities. `k` is clamped to the range from
    /// [`Self::min_community_count`] to `leaf_count`.
    pub fn cut(&self, k: usize) -> Communities {
        let merges =
            &self.merges[..self.leaf_count - k.clamp(self.min_community_count(), self.leaf_count)];
        // From the roots down, each root gets a new label and each child inherits its parent's.
        let (mut labels, mut count) = (vec![None; self.leaf_count + merges.len()], 0);
        for cluster in (0..labels.len()).rev() {
            let label = *labels[cluster].get_or_insert_with(|| {
                count += 1;
                count - 1
            });
            if let Some(merge) =
                cluster.checked_sub(self.leaf_count).map(|merge_index| &merges[merge_index])
            {
                merge.children.iter().for_each(|&child| labels[child as usize] = Some(label));
            }
        }
        Communities::from_labels(&Vec::from_iter(
            labels.into_iter().take(self.leaf_count).flatten(),
        ))
    }

    /// Returns the leaves in an order in which the dendrogram can be drawn without crossings.
    pub fn compute_leaf_order(&self) -> Vec<u32> {
        let mut is_root = vec![true; self.leaf_count + self.merges.len()];
        self.merges
            .iter()
            .flat_map(|merge| merge.children)
            .for_each(|child| is_root[child as usize] = false);
        let mut stack: Vec<u32> =
            (0..).zip(is_root).filter(|root| root.1).map(|root| root.0).collect();
        let mut order = Vec::with_capacity(self.leaf_count);
        while let Some(cluster) = stack.pop() {
            match (cluster as usize).checked_sub(self.leaf_count) {
                Some(merge_index) => stack.extend(self.merges[merge_index].children.iter().rev()),
                None => order.push(cluster),
            }
        }
        order
    }
}
