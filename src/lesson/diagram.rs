//! The SVG diagram of a small graph, whose elements can be animated between steps.
//!
//! Positions are CSS transforms, and the web app's stylesheet styles the classes.

use crate::layout::{Point, format_css_hex, get_palette_colour};
use crate::report::svg::SvgWriter;

/// The width and height of every diagram, in SVG user units.
pub const DIAGRAM_SIZE: Point = [480.0, 380.0];
/// Maximum node count at which every node is labelled.
const MAX_LABELLED_NODES: usize = 35;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum EmphasisLevel {
    Hidden,
    Faded,
    #[default]
    Normal,
    Highlighted,
}

impl EmphasisLevel {
    fn css_class(self) -> &'static str {
        match self {
            Self::Hidden => "hidden",
            Self::Faded => "faded",
            Self::Normal => "normal",
            Self::Highlighted => "highlighted",
        }
    }
}

#[derive(Clone, Default)]
pub struct DiagramNode {
    pub position: Point,
    pub radius: f32,
    /// The palette index and the weight of each pie slice. A node without slices is grey.
    pub slices: Vec<(u32, f32)>,
    pub name: String,
    /// The text inside the node. If it is empty, `name` may be drawn above the node.
    pub text: String,
    pub emphasis: EmphasisLevel,
}

#[derive(Clone, Copy)]
pub struct DiagramEdge {
    pub endpoints: [u32; 2],
    pub width: f32,
    pub colour_index: Option<u32>,
    pub emphasis: EmphasisLevel,
}

#[derive(Clone, Default)]
pub struct GraphDiagram {
    pub nodes: Vec<DiagramNode>,
    pub edges: Vec<DiagramEdge>,
    /// Nodes that a dashed polyline connects, in order.
    pub route: Vec<u32>,
    /// Cluster centres, drawn as crosses, each with its palette index.
    pub centres: Vec<(Point, u32)>,
}

fn format_css_colour(colour_index: u32) -> String {
    format_css_hex(get_palette_colour(colour_index))
}

fn format_svg_translation([x, y]: Point) -> String {
    format!("transform:translate({x:.1}px,{y:.1}px)")
}

impl GraphDiagram {
    /// Gives each node equal slices of its palette indexes, and each edge a colour that its
    /// endpoints share.
    pub fn with_colours(mut self, get_colour_indices: impl Fn(u32) -> Vec<u32>) -> Self {
        for (node, diagram_node) in (0..).zip(&mut self.nodes) {
            diagram_node.slices = get_colour_indices(node)
                .into_iter()
                .map(|colour_index| (colour_index, 1.0))
                .collect();
        }
        for edge in &mut self.edges {
            let [a, b] = edge.endpoints.map(|endpoint| &self.nodes[endpoint as usize].slices);
            edge.colour_index = a.iter().find(|slice| b.contains(slice)).map(|slice| slice.0);
        }
        self
    }

    /// Sets the emphasis of every edge, and of every node that is not hidden.
    pub fn with_emphasis(
        mut self,
        node_emphasis: impl Fn(u32) -> EmphasisLevel,
        edge_emphasis: impl Fn([u32; 2]) -> EmphasisLevel,
    ) -> Self {
        for (node, diagram_node) in (0..)
            .zip(&mut self.nodes)
            .filter(|(_, diagram_node)| diagram_node.emphasis != EmphasisLevel::Hidden)
        {
            diagram_node.emphasis = node_emphasis(node);
        }
        self.edges.iter_mut().for_each(|edge| edge.emphasis = edge_emphasis(edge.endpoints));
        self
    }

    /// Returns the diagram as SVG, with `description` as its accessible name.
    pub fn to_svg(&self, description: &str) -> String {
        const CROSS_PATH: &str = "M-3-10h6v7h7v6h-7v7h-6v-7h-7v-6h7z";
        let [width, height] = DIAGRAM_SIZE;
        let opacity = (9.0 / (self.edges.len() as f32).sqrt()).clamp(0.25, 0.7);
        let mut svg = SvgWriter::new_document();
        svg.add_attribute("viewBox", &format_args!("0 0 {width} {height}"))
            .add_attributes(&[("role", "img"), ("aria-label", description)]);

        start_group(&mut svg, "edges")
            .add_attribute("style", &format_args!("--edge-opacity:{opacity:.2}"));
        self.edges.iter().for_each(|edge| self.write_edge(edge, &mut svg));
        svg.end_element();

        let route_points = self.route.iter().map(|&node| self.nodes[node as usize].position);
        let route_points: String = route_points.map(|[x, y]| format!("{x:.1},{y:.1} ")).collect();
        svg.start_element("polyline")
            .add_attributes(&[("class", "node-path"), ("points", &route_points)])
            .end_element();

        start_group(&mut svg, "nodes");
        self.nodes.iter().for_each(|node| node.write_shape(&mut svg));
        svg.end_element();

        start_group(&mut svg, "centres");
        for &(position, colour_index) in &self.centres {
            let (transform, fill) =
                (format_svg_translation(position), format_css_colour(colour_index));
            svg.start_element("path")
                .add_attribute("d", &CROSS_PATH)
                .add_attribute("style", &format_args!("{transform};fill:{fill}"))
                .end_element();
        }
        svg.end_element();

        start_group(&mut svg, "node-labels");
        let show_all_labels = self.nodes.len() <= MAX_LABELLED_NODES;
        self.nodes.iter().for_each(|node| node.write_label(show_all_labels, &mut svg));
        svg.finish()
    }

    /// Writes `edge` as a scaled unit diagonal, so that its endpoints follow the nodes during a
    /// CSS transition.
    fn write_edge(&self, edge: &DiagramEdge, svg: &mut SvgWriter) {
        let [from, to] = edge.endpoints.map(|endpoint| self.nodes[endpoint as usize].position);
        // Browsers do not render an element that is scaled by 0.
        let [x, y] = [0, 1]
            .map(|axis| to[axis] - from[axis])
            .map(|delta| delta.abs().max(0.1).copysign(delta));
        let stroke = edge
            .colour_index
            .map(|colour_index| format!(";stroke:{}", format_css_colour(colour_index)))
            .unwrap_or_default();
        let (transform, width) = (format_svg_translation(from), edge.width);
        svg.start_element("line")
            .add_attributes(&[("x2", "1"), ("y2", "1"), ("class", edge.emphasis.css_class())])
            .add_attribute(
                "style",
                &format_args!("{transform} scale({x:.1},{y:.1});--width:{width:.1}{stroke}"),
            )
            .end_element();
    }
}

fn start_group<'a>(svg: &'a mut SvgWriter, class: &str) -> &'a mut SvgWriter {
    svg.start_element("g").add_attribute("class", &class)
}

impl DiagramNode {
    /// Writes a disc in the first slice's colour, and each further slice as a dashed stroke.
    fn write_shape(&self, svg: &mut SvgWriter) {
        let (radius, first_colour) = (self.radius, self.slices.first().map(|slice| slice.0));
        start_group(svg, self.emphasis.css_class())
            .add_attribute("style", &format_svg_translation(self.position));
        svg.start_element("title").add_text(&self.name).end_element();
        svg.start_element("circle").add_length("r", radius);
        if let Some(colour_index) = first_colour {
            svg.add_attribute("style", &format_args!("fill:{}", format_css_colour(colour_index)));
        }
        svg.end_element();

        svg.start_element("g");
        let (total, mut start) = (self.slices.iter().map(|slice| slice.1).sum::<f32>(), 0.0);
        for pair in self.slices.windows(2) {
            start += pair[0].1 / total;
            let (colour, length) = (format_css_colour(pair[1].0), pair[1].1 / total);
            let style = format!(
                "stroke:{colour};stroke-width:{radius:.1};stroke-dasharray:0 {start:.3} {length:.3} 1"
            );
            svg.start_element("circle")
                .add_length("r", radius / 2.0)
                .add_attributes(&[("pathLength", "1"), ("style", &style)])
                .end_element();
        }
        svg.end_element();

        let text_class = first_colour.map_or("", |colour_index| {
            let [red, green, blue] = get_palette_colour(colour_index).map(f32::from);
            if 0.3 * red + 0.59 * green + 0.11 * blue > 135.0 { "on-light" } else { "on-dark" }
        });
        svg.start_element("text").add_attribute("class", &text_class).add_text(&self.text);
        svg.end_element().end_element();
    }

    fn write_label(&self, show_all_labels: bool, svg: &mut SvgWriter) {
        const HALF_CHARACTER_WIDTH: f32 = 3.5;
        const MAX_LABEL_CHARS: usize = 24;
        let is_visible = self.emphasis == EmphasisLevel::Highlighted
            || show_all_labels && self.emphasis == EmphasisLevel::Normal;
        if !is_visible || !self.text.is_empty() {
            return;
        }
        let name: String = self.name.chars().take(MAX_LABEL_CHARS).collect();
        let half_width = HALF_CHARACTER_WIDTH * name.chars().count() as f32;
        let x = self.position[0].clamp(half_width, DIAGRAM_SIZE[0] - half_width);
        let above = self.position[1] - self.radius - 9.0;
        let y = if above < 8.0 { self.position[1] + self.radius + 10.0 } else { above };
        svg.start_element("text")
            .add_attribute("style", &format_svg_translation([x, y]))
            .add_text(&name)
            .end_element();
    }
}
