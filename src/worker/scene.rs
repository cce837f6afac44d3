//! Requests that build and lay out the graph to draw.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use web_time::Instant;

use super::dispatch::WorkerRequest;
use super::message::build_protocol_error;
use super::state::WorkerState;
use crate::graph::{Communities, Graph};
use crate::layout::{self, Layout, Point};
use crate::measure::{Centrality, Sampling, centralities};
use crate::progress::Progress;
use crate::study::DataSummary;
use crate::util::text::format_thousands;
use crate::{Error, Result};

/// Maximum number of nodes in a scene.
const MAX_DRAWN_NODES: usize = 100_000;
/// Maximum number of edges in a scene.
const MAX_DRAWN_EDGES: usize = 1_000_000;
/// Maximum number of communities on a community map.
pub const MAX_MAP_COMMUNITIES: usize = 400;

/// Whether the full graph is within the scene limits.
pub fn is_drawable(data: &DataSummary) -> bool {
    data.nodes <= MAX_DRAWN_NODES as u64 && data.edges <= MAX_DRAWN_EDGES as u64
}

/// The part of a dataset to draw.
#[derive(Clone, Serialize, Deserialize)]
pub enum SceneScope {
    /// Every node.
    FullGraph,
    /// The subgraph induced by these sorted nodes.
    Subgraph(Vec<u32>),
    /// The quotient graph of the largest communities, whose nodes are named after these centres.
    CommunityMap(Communities, Vec<u32>),
}

/// The graph of a [`SceneScope`].
#[derive(Serialize, Deserialize)]
pub struct SceneGraph {
    pub graph: Graph,
    /// The display name of each node.
    pub names: Vec<String>,
    /// The size of each node: its degree, or its member count on a community map.
    pub weights: Vec<f32>,
}

/// Builds a scene's graph and starts its layout, which [`LayoutStepRequest`] continues on the same worker.
#[derive(Serialize, Deserialize)]
pub struct SceneRequest(pub SceneScope);

impl WorkerRequest for SceneRequest {
    const NAME: &str = "build-scene";
    type Output = SceneGraph;

    fn run(self, state: &mut WorkerState, _: &mut dyn Progress) -> Result<SceneGraph> {
        let data = state.load_dataset()?;
        let name = |node: u32| data.display_name(node).to_owned();
        let (graph, names) = match &self.0 {
            SceneScope::FullGraph => (data.graph.clone(), data.graph.nodes().map(name).collect()),
            SceneScope::Subgraph(members) => (
                layout::extract_subgraph(&data.graph, members)?,
                members.iter().copied().map(name).collect(),
            ),
            SceneScope::CommunityMap(communities, centres) => {
                let map =
                    layout::build_quotient_graph(&data.graph, communities, MAX_MAP_COMMUNITIES)?;
                let names = centres.iter().take(map.node_count()).copied().map(name).collect();
                (map, names)
            }
        };
        if graph.node_count() > MAX_DRAWN_NODES || graph.edge_count() > MAX_DRAWN_EDGES {
            let [nodes, edges] =
                [MAX_DRAWN_NODES, MAX_DRAWN_EDGES].map(|limit| format_thousands(limit as u64));
            return Err(Error::Data(format!(
                "the graph is too large to draw: the limit is {nodes} nodes and {edges} edges"
            )));
        }
        let weight = |node: u32| match &self.0 {
            SceneScope::CommunityMap(communities, _) => communities.members(node).len() as f32,
            _ => graph.degree(node) as f32,
        };
        let weights: Vec<f32> = graph.nodes().map(weight).collect();
        state.layout = Some(Layout::new(&graph).with_node_sizes(&weights));
        Ok(SceneGraph { graph, names, weights })
    }
}

/// Advances the layout.
#[derive(Serialize, Deserialize)]
pub struct LayoutStepRequest {
    /// Whether to return after one frame's steps instead of running to convergence.
    pub animated: bool,
}

/// The current state of a layout.
#[derive(Serialize, Deserialize)]
pub struct LayoutSnapshot {
    pub positions: Vec<Point>,
    /// The progress from 0 to 1, or `None` once the layout has converged.
    pub progress: Option<f64>,
}

impl WorkerRequest for LayoutStepRequest {
    const NAME: &str = "step-layout";
    type Output = LayoutSnapshot;

    fn run(self, state: &mut WorkerState, progress: &mut dyn Progress) -> Result<LayoutSnapshot> {
        /// At 60 frames per second, a small graph's layout then converges in under a second.
        const MAX_STEPS_PER_FRAME: usize = 8;
        const MAX_FRAME_DURATION: Duration = Duration::from_millis(40);
        let layout = state
            .layout
            .as_mut()
            .ok_or_else(|| build_protocol_error("no layout has been started"))?;
        let start_time = Instant::now();
        for step_count in 1.. {
            layout.step();
            progress.report(layout.progress())?;
            let is_frame_complete =
                step_count >= MAX_STEPS_PER_FRAME || start_time.elapsed() >= MAX_FRAME_DURATION;
            if layout.is_settled() || self.animated && is_frame_complete {
                break;
            }
        }
        let progress = (!layout.is_settled()).then(|| layout.progress());
        Ok(LayoutSnapshot { positions: layout.positions().to_vec(), progress })
    }
}

/// Computes a centrality for each node of a full-graph or subgraph scope.
#[derive(Serialize, Deserialize)]
pub struct CentralityRequest(pub SceneScope, pub Centrality);

impl WorkerRequest for CentralityRequest {
    const NAME: &str = "compute-centrality";
    type Output = Vec<f32>;

    fn run(self, state: &mut WorkerState, progress: &mut dyn Progress) -> Result<Vec<f32>> {
        let graph = &state.load_dataset()?.graph;
        let nodes = match self.0 {
            SceneScope::Subgraph(members) => {
                Communities::from_groups(graph.node_count(), [members])?
            }
            _ => Communities::single(graph.node_count()),
        };
        let scores = centralities(graph, &nodes, &[self.1], Sampling::default(), progress)?;
        Ok(scores[0].values.iter().map(|&value| value as f32).collect())
    }
}
