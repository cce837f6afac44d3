//! A dataset with a laid-out diagram, from which figures build their panels.

use std::sync::Arc;

use super::diagram::{DiagramEdge, DiagramNode, EmphasisLevel, GraphDiagram};
use super::node_layout::compute_node_positions;
use super::{FigureValue, GraphDrawing, GraphPanel};
use crate::data::Dataset;
use crate::graph::{Communities, Graph, Ids};
use crate::layout::{self, CommunityColouring, Point};
use crate::util::text::format_thousands;
use crate::{Error, Result};

/// The maximum node and edge counts of a diagram.
pub const MAX_DIAGRAM_GRAPH_SIZE: [usize; 2] = [400, 4_000];
/// The radius of a node that is large enough to contain its id.
pub const LABELLED_NODE_RADIUS: f32 = 12.0;

pub struct FigureScene {
    pub data: Arc<Dataset>,
    /// The diagram without colours or emphasis.
    pub base_diagram: GraphDiagram,
}

/// Fails if `graph` exceeds `max_size`, a node and an edge count. `consumer` names the limited
/// feature in the error.
pub fn check_graph_size(graph: &Graph, max_size: [usize; 2], consumer: &str) -> Result<()> {
    let size = [graph.node_count(), graph.edge_count()];
    if size[0] <= max_size[0] && size[1] <= max_size[1] {
        return Ok(());
    }
    let [size, max_size] = [size, max_size].map(|counts| {
        let [nodes, edges] = counts.map(|count| format_thousands(count as u64));
        format!("{nodes} nodes and {edges} edges")
    });
    Err(Error::Data(format!(
        "the graph has {size}, but the limit for {consumer} is {max_size}; choose a smaller graph"
    )))
}

impl FigureScene {
    pub fn new(data: Arc<Dataset>) -> Result<Self> {
        check_graph_size(&data.graph, MAX_DIAGRAM_GRAPH_SIZE, "a lesson diagram")?;
        let graph = &data.graph;
        let radii = match graph.node_count() {
            count @ ..=GraphDrawing::MAX_NODES => vec![LABELLED_NODE_RADIUS; count],
            _ => {
                let degrees: Vec<f32> = graph.nodes().map(|n| graph.degree(n) as f32).collect();
                layout::compute_radii(&degrees).iter().map(|radius| radius * 215.0).collect()
            }
        };
        let positions = compute_node_positions(graph, &radii);
        Ok(Self::from_positions(data, &positions, &radii))
    }

    pub fn from_drawing(drawing: &GraphDrawing) -> Self {
        let count = drawing.node_count();
        let data = Dataset::from_graph("A drawn graph", drawing.to_graph());
        let data = Dataset { ids: Ids::numbered(1, count), ..data };
        let positions: Vec<Point> =
            (0..count as u8).map(|node| drawing.node_position(node)).collect();
        Self::from_positions(data.into(), &positions, &vec![LABELLED_NODE_RADIUS; count])
    }

    fn from_positions(data: Arc<Dataset>, positions: &[Point], radii: &[f32]) -> Self {
        let graph = &data.graph;
        let has_inline_labels = graph.node_count() <= GraphDrawing::MAX_NODES
            && graph.nodes().all(|node| data.display_name(node).chars().count() <= 2);
        let nodes = graph.nodes().zip(positions).zip(radii).map(|((node, &position), &radius)| {
            let name = data.display_name(node).to_owned();
            let text = if has_inline_labels { name.clone() } else { String::new() };
            DiagramNode { position, radius, name, text, ..DiagramNode::default() }
        });
        let max_weight = graph.weights().into_iter().flatten().copied().reduce(f64::max);
        let default_width = if graph.node_count() <= GraphDrawing::MAX_NODES { 1.5 } else { 1.0 };
        let edges = graph.nodes().flat_map(|a| {
            graph.weighted_neighbours(a).filter(move |&(b, _)| a < b).map(move |(b, weight)| {
                let width = max_weight.map_or(default_width, |max_weight| {
                    0.6 + 3.4 * (weight / max_weight).sqrt() as f32
                });
                DiagramEdge {
                    endpoints: [a, b],
                    width,
                    colour_index: None,
                    emphasis: EmphasisLevel::Normal,
                }
            })
        });
        let base_diagram = GraphDiagram {
            nodes: nodes.collect(),
            edges: edges.collect(),
            ..GraphDiagram::default()
        };
        Self { data, base_diagram }
    }

    pub fn graph(&self) -> &Graph {
        &self.data.graph
    }

    /// Returns the display name of `node`, as `node 5` if it is a number.
    pub fn format_node_name(&self, node: u32) -> String {
        self.format_node_name_with_prefix("node", node)
    }

    /// Returns the display name of `node`, preceded by `prefix` if it is a number.
    pub fn format_node_name_with_prefix(&self, prefix: &str, node: u32) -> String {
        match self.data.display_name(node) {
            number if number.parse::<f64>().is_ok() => format!("{prefix} {number}"),
            name => name.to_owned(),
        }
    }

    pub fn build_coloured_diagram(
        &self,
        communities: &Communities,
        colours: &CommunityColouring,
    ) -> GraphDiagram {
        let colour_indices = |node| {
            communities
                .of_node(node)
                .iter()
                .filter_map(|&community| colours.get_palette_index(community))
        };
        self.base_diagram.clone().with_colours(|node| colour_indices(node).collect())
    }

    pub fn build_panel(
        &self,
        title: &str,
        diagram: &GraphDiagram,
        communities: &Communities,
        metrics: Vec<FigureValue>,
    ) -> GraphPanel {
        let metric_texts = metrics.iter().map(|value| format!(", {} {}", value.label, value.text));
        let ids = |members: &[u32]| members.iter().map(|&n| self.data.ids.get(n).into()).collect();
        GraphPanel {
            svg: diagram.to_svg(&format!("The graph: {title}{}", metric_texts.collect::<String>())),
            title: title.to_owned(),
            communities: communities.iter().map(ids).collect(),
            metrics,
        }
    }
}
