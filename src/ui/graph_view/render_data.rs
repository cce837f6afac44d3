//! The backend-independent inputs of one frame.

use super::camera::Viewport;
use crate::graph::Graph;
use crate::layout::{self, Point, Rgb};
use crate::ui::state::CanvasTheme;

/// Maximum number of slices in a node's pie.
pub const MAX_PIE_SLICES: usize = 6;
const MAX_SAMPLED_EDGES: usize = 8_000;
const FADED_ALPHA: u8 = 56;

/// The nodes and edges of a scene.
#[derive(Default)]
pub struct GraphGeometry {
    pub graph: Graph,
    pub edges: Vec<[u32; 2]>,
    pub names: Vec<String>,
}

impl GraphGeometry {
    pub fn new(graph: Graph, names: Vec<String>) -> Self {
        Self { edges: graph.edges().collect(), graph, names }
    }

    /// Whether drawing every edge would block the main thread without a GPU.
    pub fn needs_edge_sampling(&self) -> bool {
        self.edges.len() > MAX_SAMPLED_EDGES
    }

    /// Iterates over all edges or, if `sample_edges` is set, over an evenly strided sample.
    pub fn iter_edges(&self, sample_edges: bool) -> impl ExactSizeIterator<Item = [u32; 2]> {
        let stride = if sample_edges { self.edges.len().div_ceil(MAX_SAMPLED_EDGES) } else { 1 };
        self.edges.iter().copied().step_by(stride.max(1))
    }
}

/// The radius of each node.
#[derive(Default)]
pub struct NodeSizes {
    pub radii: Vec<f32>,
    /// The nodes in descending order of radius, which is their label priority.
    pub ranking: Vec<u32>,
}

impl NodeSizes {
    pub fn new(values: &[f32]) -> Self {
        let radii = layout::compute_radii(values);
        let mut ranking: Vec<u32> = (0..radii.len() as u32).collect();
        ranking.sort_by(|&a, &b| radii[b as usize].total_cmp(&radii[a as usize]));
        Self { radii, ranking }
    }
}

/// The RGBA colours of one node's pie slices. Unused slices have alpha 0.
pub type NodeColours = [[u8; 4]; MAX_PIE_SLICES];

/// Returns one slice per colour, or one muted slice if `colours` is empty.
pub fn build_node_colours(
    colours: impl IntoIterator<Item = Rgb>,
    faded: bool,
    theme: CanvasTheme,
) -> NodeColours {
    let to_rgba =
        |[red, green, blue]: Rgb| [red, green, blue, if faded { FADED_ALPHA } else { u8::MAX }];
    let mut node_colours = NodeColours::default();
    node_colours[0] = to_rgba(theme.muted);
    node_colours.iter_mut().zip(colours).for_each(|(slot, colour)| *slot = to_rgba(colour));
    node_colours
}

pub fn is_faded(node_colours: &NodeColours) -> bool {
    node_colours[0][3] == FADED_ALPHA
}

/// Highlighted nodes and node pairs.
#[derive(Clone, Default, PartialEq)]
pub struct Highlights {
    /// Nodes drawn with a ring, each with a suffix for its label.
    pub nodes: Vec<(u32, String)>,
    /// Node pairs joined by dashed lines. They need not be edges.
    pub links: Vec<[u32; 2]>,
    /// A node whose neighbourhood is drawn over the dimmed graph.
    pub focus: Option<u32>,
}

/// The inputs of one frame. Each slice has one entry per node of `geometry`.
pub struct RenderData<'a> {
    pub geometry: &'a GraphGeometry,
    pub positions: &'a [Point],
    pub sizes: &'a NodeSizes,
    pub node_colours: &'a [NodeColours],
    pub viewport: Viewport,
    pub theme: CanvasTheme,
}

impl RenderData<'_> {
    /// Returns an opacity that decreases with `edge_count`, so that dense regions do not saturate.
    pub fn compute_edge_opacity(&self, edge_count: usize) -> f32 {
        let scale_factor = (self.viewport.scale() / 300.0).sqrt();
        (11.0 * scale_factor / (edge_count as f32).sqrt()).clamp(0.02, 0.55)
    }

    /// Iterates in drawing order: faded nodes first, each group in ascending order of radius.
    pub fn iter_nodes_in_draw_order(&self) -> impl Iterator<Item = u32> {
        let layer = |faded: bool| {
            let nodes = self.sizes.ranking.iter().rev().copied();
            nodes.filter(move |&node| is_faded(&self.node_colours[node as usize]) == faded)
        };
        layer(true).chain(layer(false))
    }

    /// Returns the nearest node within `tolerance` pixels of a point.
    pub fn find_node_at(&self, [x, y]: Point, tolerance: f32) -> Option<u32> {
        let projection = self.viewport.to_projection();
        let mut nearest = (tolerance, None);
        for (node, (&position, &radius)) in (0..).zip(self.positions.iter().zip(&self.sizes.radii))
        {
            let [node_x, node_y] = projection.project_point(position);
            let distance = ((node_x - x).powi(2) + (node_y - y).powi(2)).sqrt();
            let gap = distance - projection.project_radius(radius);
            if gap < nearest.0 {
                nearest = (gap, Some(node));
            }
        }
        nearest.1
    }
}
