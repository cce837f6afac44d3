//! Preprocessing for the detectors that take `k`: separating small connected components, and
//! estimating `k`.

use super::{Detection, Observer, ProgressOnlyObserver, Step, create_detector_rng, louvain};
use crate::Result;
use crate::graph::{AdjacencyView, Communities, Csr, Graph, NONE, WeightedAdjacency};
use crate::linalg::dense::DenseMatrix;
use crate::ml::k_means::fit_k_means;
use crate::progress::{Progress, map_progress_range};
use crate::settings::{AUTO, Setting, SettingType};
use crate::util::random::Rng;
use crate::util::text::format_thousands;

/// A component is small if it is a singleton, or the largest has more than this many times its node
/// count.
const SMALL_COMPONENT_RATIO: usize = 10;
/// The automatic k is the number of Louvain communities that cover this fraction of the large
/// components' nodes.
const AUTO_K_COVERAGE: f64 = 0.9;
/// The automatic k is capped at this divided by the node count, but the cap is at least 8.
const MAX_AUTO_K_MATRIX_ENTRIES: usize = 30_000_000;

/// Returns the descriptor of the setting `k`, with the maximum `max`.
pub const fn define_k_setting(max: u32) -> Setting {
    Setting {
        name: "k",
        help: "The number of communities, not counting small connected components.",
        kind: SettingType::Count { min: 1, max },
        default: AUTO,
    }
}

/// The subgraph of a graph's large components, renumbered in breadth-first order.
pub struct LargeComponentSubgraph {
    /// The original index of each node of the subgraph.
    pub nodes: Vec<u32>,
    adjacency: WeightedAdjacency,
    /// The number of large components.
    component_count: usize,
    /// The nodes of each small component, as original indexes.
    pub small_components: Csr,
    total_node_count: usize,
}

/// Calls `partition` to find `k` communities in the large components. If there are at least `k`
/// large components, returns the components instead.
pub fn partition_large_components(
    graph: &Graph,
    k: Option<usize>,
    observer: &mut dyn Observer,
    partition: impl FnOnce(&LargeComponentSubgraph, usize, &mut dyn Observer) -> Result<Detection>,
) -> Result<Detection> {
    let (mut components, mut local_indexes) = (Csr::default(), Vec::new());
    AdjacencyView::from(graph).find_components(&mut components, &mut local_indexes);
    let subgraph = LargeComponentSubgraph::new(graph, &components, local_indexes);
    let (requested_k, mut notes) = (k, Vec::new());
    let k = match requested_k {
        Some(k) => k.min(subgraph.nodes.len()),
        None => subgraph.estimate_community_count(observer)?,
    };
    if requested_k.is_some_and(|requested_k| requested_k > k) {
        let count = format_thousands(k as u64);
        notes.push(format!(
            "k was reduced to {count}, the number of nodes in large connected components."
        ));
    }
    let mut detection = if subgraph.component_count >= k {
        if subgraph.component_count > k {
            let count = format_thousands(subgraph.component_count as u64);
            notes.push(format!(
                "The graph has {count} large connected components, more than k, so each is a \
                 community."
            ));
        }
        Communities::from_groups(graph.node_count(), components.iter())?.into()
    } else {
        partition(&subgraph, k, observer)?
    };
    detection.notes.append(&mut notes);
    detection.diagnostics.insert(0, ("k".to_owned(), k as f64));
    Ok(detection.with_diagnostic("small_components", subgraph.small_components.len() as f64))
}

impl LargeComponentSubgraph {
    fn new(graph: &Graph, components: &Csr, mut local_indexes: Vec<u32>) -> Self {
        let largest_size = components.iter().map(<[u32]>::len).max().unwrap_or(0);
        let (mut nodes, mut small_components, mut component_count) =
            (Vec::new(), Csr::default(), 0);
        for component in components.iter() {
            if component.len() == 1 || component.len() * SMALL_COMPONENT_RATIO < largest_size {
                small_components.push(component.iter().copied());
            } else {
                component
                    .iter()
                    .for_each(|&node| local_indexes[node as usize] += nodes.len() as u32);
                nodes.extend(component);
                component_count += 1;
            }
        }
        let adjacency = AdjacencyView::from(graph).relabel_nodes(&nodes, &local_indexes);
        Self {
            nodes,
            adjacency,
            component_count,
            small_components,
            total_node_count: graph.node_count(),
        }
    }

    pub fn edges(&self) -> AdjacencyView<'_> {
        self.adjacency.as_view()
    }

    /// The number of nodes in the whole graph.
    pub fn total_node_count(&self) -> usize {
        self.total_node_count
    }

    /// Estimates k from Louvain's result with a fixed seed, so that it depends only on the graph.
    fn estimate_community_count(&self, progress: &mut dyn Progress) -> Result<usize> {
        let (edges, node_count) = (self.edges(), self.nodes.len());
        let strengths = edges.compute_strengths();
        let progress_observer =
            &mut ProgressOnlyObserver(&mut map_progress_range(progress, 0.0, 0.0));
        let labels = louvain::optimize_modularity(
            edges,
            &strengths,
            1.0,
            &mut create_detector_rng(0),
            progress_observer,
        )?
        .labels;
        let (mut covered_count, mut k) = (0, 0);
        for members in Communities::from_labels(&labels).iter() {
            k += usize::from((covered_count as f64) < AUTO_K_COVERAGE * node_count as f64);
            covered_count += members.len();
        }
        Ok(k.clamp(2, 64)
            .min((MAX_AUTO_K_MATRIX_ENTRIES / node_count.max(1)).max(8))
            .min(node_count))
    }

    /// Extends `subgraph_labels`, which are below `label_count`, to the whole graph, with one new
    /// label per small component.
    fn expand_labels(&self, subgraph_labels: &[u32], label_count: usize) -> Vec<u32> {
        let mut labels = vec![NONE; self.total_node_count];
        self.nodes.iter().zip(subgraph_labels).for_each(|(&node, &l)| labels[node as usize] = l);
        self.small_components
            .entries()
            .for_each(|(component, node)| labels[node as usize] = label_count as u32 + component);
        labels
    }

    /// Runs k-means on `points`, one per node of the subgraph, and returns the partition of the
    /// whole graph.
    pub fn cluster_embedding(
        &self,
        points: &DenseMatrix,
        k: usize,
        rng: &mut Rng,
        observer: &mut dyn Observer,
    ) -> Result<Communities> {
        let emits_steps = observer.wants_steps();
        let history =
            fit_k_means(points, k, emits_steps, rng, &mut map_progress_range(observer, 0.8, 1.0))?;
        let mut labels = Vec::new();
        for clustering in history {
            labels = self.expand_labels(&clustering.labels, k);
            if emits_steps {
                let centres = &clustering.centres;
                let centres =
                    (0..centres.row_count()).map(|row| centres.row(row).to_vec()).collect();
                observer.step(Step::Clustered { centres, labels: labels.clone() });
            }
        }
        Ok(Communities::from_labels(&labels))
    }

    /// Emits [`Step::Embedded`] if `observer` requests steps.
    pub fn emit_embedding(
        &self,
        points: &DenseMatrix,
        eigenvalues: &[f64],
        observer: &mut dyn Observer,
    ) {
        if observer.wants_steps() {
            let mut positions = vec![Vec::new(); self.total_node_count];
            for (row, &node) in self.nodes.iter().enumerate() {
                positions[node as usize] = points.row(row).to_vec();
            }
            observer.step(Step::Embedded { eigenvalues: eigenvalues.to_vec(), positions });
        }
    }
}
