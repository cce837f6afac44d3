//! Draws a graph, its labels and its highlights on a [`DrawingBackend`].

use std::collections::BTreeMap;

use super::backend::{DrawingBackend, FONT_SIZE, StrokeStyle};
use super::camera::Projection;
use super::render_data::{Highlights, NodeColours, RenderData, is_faded};
use crate::layout::Point;

/// Panel area per label, in square pixels.
const AREA_PER_LABEL: f32 = 15_000.0;
/// Number of candidate nodes considered per available label.
const CANDIDATES_PER_LABEL: usize = 4;
/// Number of largest visible nodes that labels avoid covering.
const MAX_LABEL_OBSTACLES: usize = 250;
/// Approximate number of visible nodes above which the view counts as dense.
const DENSE_VIEW_THRESHOLD: f32 = 150.0;
const MAX_LABEL_CHARS: usize = 28;
/// Minimum radius in pixels at which a node gets an outline.
const MIN_OUTLINED_RADIUS: f32 = 4.0;

pub struct GraphPainter<'a> {
    render_data: &'a RenderData<'a>,
    projection: Projection,
}

impl<'a> GraphPainter<'a> {
    pub fn new(render_data: &'a RenderData<'a>) -> Self {
        Self { render_data, projection: render_data.viewport.to_projection() }
    }

    fn project_centre(&self, node: u32) -> Point {
        self.projection.project_point(self.render_data.positions[node as usize])
    }

    fn project_radius(&self, node: u32) -> f32 {
        self.projection.project_radius(self.render_data.sizes.radii[node as usize])
    }

    /// Draws the visible nodes and the edges, or a sample of the edges if `sample_edges` is set.
    pub fn draw_graph(&self, backend: &mut dyn DrawingBackend, sample_edges: bool) {
        let RenderData { geometry, node_colours, theme, .. } = self.render_data;
        let mut by_colour: BTreeMap<[u8; 4], Vec<[Point; 2]>> = BTreeMap::new();
        for edge in geometry.iter_edges(sample_edges) {
            let [source_colour, target_colour] = edge.map(|node| node_colours[node as usize][0]);
            let [red, green, blue] = theme.muted;
            let colour = if source_colour == target_colour {
                source_colour
            } else {
                [red, green, blue, source_colour[3].min(target_colour[3])]
            };
            by_colour.entry(colour).or_default().push(edge.map(|node| self.project_centre(node)));
        }
        let opacity =
            self.render_data.compute_edge_opacity(geometry.iter_edges(sample_edges).len());
        for ([red, green, blue, alpha], lines) in by_colour {
            let opacity = opacity * f32::from(alpha) / 255.0;
            backend.draw_lines(&lines, StrokeStyle::new_solid([red, green, blue], opacity, 1.0));
        }
        for node in self.render_data.iter_nodes_in_draw_order() {
            self.draw_node(backend, node, &node_colours[node as usize]);
        }
    }

    fn draw_node(&self, backend: &mut dyn DrawingBackend, node: u32, colours: &NodeColours) {
        let (centre, radius) = (self.project_centre(node), self.project_radius(node));
        if !self.projection.is_visible(centre, radius) {
            return;
        }
        let slice_count = colours.iter().take_while(|slice| slice[3] > 0).count();
        (0..slice_count).for_each(|index| {
            backend.draw_slice(centre, radius, index, slice_count, colours[index])
        });
        if radius >= MIN_OUTLINED_RADIUS && !is_faded(colours) {
            backend.draw_ring(
                centre,
                radius,
                StrokeStyle::new_solid(self.render_data.theme.background, 1.0, 1.0),
            );
        }
    }

    fn draw_opaque_node(&self, backend: &mut dyn DrawingBackend, node: u32) {
        let to_opaque =
            |[red, green, blue, alpha]: [u8; 4]| [red, green, blue, alpha.min(1) * u8::MAX];
        self.draw_node(backend, node, &self.render_data.node_colours[node as usize].map(to_opaque));
    }

    /// Draws `node` with its incident edges and neighbours.
    pub fn draw_neighbourhood(&self, backend: &mut dyn DrawingBackend, node: u32) {
        let neighbours = self.render_data.geometry.graph.neighbours(node);
        let incident_edges: Vec<_> = neighbours
            .iter()
            .map(|&neighbour| [self.project_centre(node), self.project_centre(neighbour)])
            .collect();
        let opacity = (3.0 / (incident_edges.len() as f32).sqrt()).clamp(0.06, 0.5);
        backend.draw_lines(
            &incident_edges,
            StrokeStyle::new_solid(self.render_data.theme.text, opacity, 1.0),
        );
        neighbours.iter().chain([&node]).for_each(|&node| self.draw_opaque_node(backend, node));
    }

    pub fn draw_highlights(&self, backend: &mut dyn DrawingBackend, highlights: &Highlights) {
        let stroke = StrokeStyle::new_solid(self.render_data.theme.text, 1.0, 1.75);
        let links: Vec<_> = highlights
            .links
            .iter()
            .map(|endpoints| endpoints.map(|node| self.project_centre(node)))
            .collect();
        backend.draw_lines(&links, StrokeStyle { dashed: true, ..stroke });
        for &(node, _) in &highlights.nodes {
            self.draw_opaque_node(backend, node);
            backend.draw_ring(self.project_centre(node), self.project_radius(node) + 2.5, stroke);
        }
    }

    /// Draws non-overlapping labels: first for the highlighted nodes, then for the largest other
    /// nodes or, if `focus` is set, its largest neighbours.
    pub fn draw_labels(
        &self,
        backend: &mut dyn DrawingBackend,
        highlights: &Highlights,
        focus: Option<u32>,
        measure_width: &dyn Fn(&str) -> f32,
    ) {
        let RenderData { geometry, sizes, node_colours, viewport, theme, .. } = self.render_data;
        // In a dense view, numeric ids would only obscure the graph.
        let is_number = |&node: &u32| geometry.names[node as usize].parse::<u64>().is_ok();
        let is_dense =
            geometry.names.len() as f32 > DENSE_VIEW_THRESHOLD * viewport.camera.zoom.powi(2);
        let hide_labels =
            focus.is_none() && is_dense && sizes.ranking.iter().take(9).all(is_number);
        let available_area = if hide_labels { 0.0 } else { viewport.size[0] * viewport.size[1] };
        let max_labels = (available_area / AREA_PER_LABEL) as usize;
        let is_candidate = |&node: &u32| {
            self.projection.is_visible(self.project_centre(node), 0.0)
                && highlights.nodes.iter().all(|highlighted| highlighted.0 != node)
                && match focus {
                    Some(focus_node) => geometry.graph.has_edge(focus_node, node),
                    None => !is_faded(&node_colours[node as usize]),
                }
        };
        let candidates = sizes
            .ranking
            .iter()
            .copied()
            .filter(is_candidate)
            .take(max_labels * CANDIDATES_PER_LABEL);
        let highlighted = highlights.nodes.iter().map(|(node, suffix)| (*node, suffix.as_str()));
        let in_view = sizes
            .ranking
            .iter()
            .filter(|&&node| self.projection.is_visible(self.project_centre(node), 0.0));
        let obstacles: Vec<BoundingBox> =
            in_view.take(MAX_LABEL_OBSTACLES).map(|&node| self.compute_node_bounds(node)).collect();
        let mut occupied: Vec<BoundingBox> = Vec::new();
        for (node, suffix) in highlighted.chain(candidates.map(|node| (node, ""))) {
            let text = truncate_label(&geometry.names[node as usize]) + suffix;
            let count_occluded = |bounds: &BoundingBox| {
                obstacles.iter().filter(|obstacle| has_overlap(bounds, obstacle, -2.0)).count()
            };
            let free_bounds = self
                .list_label_bounds(node, measure_width(&text))
                .filter(|bounds| !occupied.iter().any(|other| has_overlap(bounds, other, 3.0)));
            // Highlighted nodes and the first quarter of the labels may cover nodes; the rest may
            // not.
            let is_acceptable = |bounds: &BoundingBox| {
                occupied.len() < highlights.nodes.len() + max_labels / 4
                    || count_occluded(bounds) == 0
            };
            if let Some(bounds) = free_bounds.min_by_key(count_occluded).filter(is_acceptable) {
                backend.draw_text([bounds[0], bounds[1].midpoint(bounds[3])], &text, *theme);
                occupied.push(bounds);
            }
            if occupied.len() >= max_labels + highlights.nodes.len() {
                break;
            }
        }
    }

    fn compute_node_bounds(&self, node: u32) -> BoundingBox {
        let ([x, y], radius) = (self.project_centre(node), self.project_radius(node));
        [x - radius, y - radius, x + radius, y + radius]
    }

    /// Returns the label boxes of `node` that fit in the panel: right, left, above and below.
    fn list_label_bounds(&self, node: u32, width: f32) -> impl Iterator<Item = BoundingBox> {
        let ([x, y], gap, half_height) =
            (self.project_centre(node), self.project_radius(node) + 4.0, FONT_SIZE / 2.0);
        let centred = x - width / 2.0;
        let starts = [
            [x + gap, y],
            [x - gap - width, y],
            [centred, y - gap - half_height],
            [centred, y + gap + half_height],
        ];
        let candidates = starts
            .into_iter()
            .map(move |[left, y]| [left, y - half_height, left + width, y + half_height]);
        candidates.filter(|&[left, top, right, bottom]| {
            self.projection.is_visible([left, top], 0.0)
                && self.projection.is_visible([right, bottom], 0.0)
        })
    }
}

/// Left, top, right and bottom.
type BoundingBox = [f32; 4];

fn has_overlap(a: &BoundingBox, b: &BoundingBox, margin: f32) -> bool {
    a[2] + margin > b[0] && b[2] + margin > a[0] && a[3] + margin > b[1] && b[3] + margin > a[1]
}

fn truncate_label(name: &str) -> String {
    match name.char_indices().nth(MAX_LABEL_CHARS) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.to_owned(),
    }
}
