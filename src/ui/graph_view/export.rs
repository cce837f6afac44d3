//! SVG export of graph panels.

use super::backend::CanvasBackend;
use super::draw::GraphPainter;
use super::render_data::{Highlights, NodeColours};
use super::snapshot::RenderSnapshot;
use super::state::GraphViewState;
use super::surface::measure_text_width;
use crate::layout::format_css_hex;
use crate::report::svg::SvgWriter;
use crate::ui::browser::{IdentityArc, acquire_2d_context, create_element};
use crate::ui::state::CanvasTheme;

const PANEL_SIZE: f32 = 720.0;
const TITLE_HEIGHT: f32 = 40.0;
const MAX_COLUMNS: usize = 3;

/// Renders the current view with all edges, once per `(title, node colours)` pair of `panels`.
pub fn render_panels_svg(
    view_state: GraphViewState,
    panels: &[(String, IdentityArc<Vec<NodeColours>>)],
    theme: CanvasTheme,
) -> Option<String> {
    let measuring_context = acquire_2d_context(&create_element("canvas"));
    CanvasBackend::from_cleared_context(&measuring_context, [0.0; 2], 1.0);
    let row_count = panels.len().div_ceil(MAX_COLUMNS).max(1);
    let column_count = panels.len().div_ceil(row_count);
    let [width, height] =
        [column_count as f32 * PANEL_SIZE, row_count as f32 * (PANEL_SIZE + TITLE_HEIGHT)];
    let mut svg = SvgWriter::new_document();
    svg.add_attribute("width", &width).add_attribute("height", &height);
    svg.start_element("rect")
        .add_attributes(&[
            ("width", "100%"),
            ("height", "100%"),
            ("fill", &format_css_hex(theme.background)),
        ])
        .end_element();
    for (index, (title, node_colours)) in panels.iter().enumerate() {
        let x = (index % column_count) as f32 * PANEL_SIZE;
        let y = (index / column_count) as f32 * (PANEL_SIZE + TITLE_HEIGHT) + TITLE_HEIGHT;
        svg.start_element("text")
            .add_attribute("x", &(x + PANEL_SIZE / 2.0))
            .add_attribute("y", &(y - 8.0))
            .add_attributes(&[
                ("text-anchor", "middle"),
                ("font-family", "sans-serif"),
                ("font-size", "18"),
                ("fill", &format_css_hex(theme.text)),
            ])
            .add_text(title)
            .end_element();
        svg.start_element("svg")
            .add_attribute("x", &x)
            .add_attribute("y", &y)
            .add_attribute("width", &PANEL_SIZE)
            .add_attribute("height", &PANEL_SIZE);
        let snapshot =
            RenderSnapshot::from_view(view_state, node_colours.clone(), [PANEL_SIZE; 2], theme)?;
        let render_data = snapshot.as_render_data();
        let painter = GraphPainter::new(&render_data);
        painter.draw_graph(&mut svg, false);
        painter.draw_labels(&mut svg, &Highlights::default(), None, &|text| {
            measure_text_width(&measuring_context, text)
        });
        svg.end_element();
    }
    Some(svg.finish() + "\n")
}
