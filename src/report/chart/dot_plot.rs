//! Dot plots and bar charts: named rows of markers along one axis.

use std::borrow::Cow;

use plotters::style::text_anchor::HPos;
use serde::{Deserialize, Serialize};

use super::canvas::{
    AXIS_HEIGHT, ChartAxis, ChartLegend, elide_text, estimate_text_width, render_canvas,
};
use super::{ChartStyle, ColourRole, MarkerShape};

const ROW_HEIGHT: i32 = 28;
/// Below this width in pixels, long names go above their rows, so the markers get the full width.
const NARROW_WIDTH_THRESHOLD: i32 = 520;

/// One value in a row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DotMarker {
    /// The position on the axis.
    pub value: f64,
    /// The bounds of the error bar.
    pub interval: Option<(f64, f64)>,
    /// The shape.
    pub shape: MarkerShape,
    /// The colour.
    pub colour: ColourRole,
    /// The tooltip text.
    pub tooltip: String,
}

/// A named row of markers. The last is drawn on top.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DotPlotRow {
    /// The name.
    pub name: String,
    /// Short text at the right end, such as the main value.
    pub value_label: String,
    /// The markers.
    pub marks: Vec<DotMarker>,
    /// Whether a horizontal line separates it from the previous row.
    pub starts_group: bool,
}

/// A dot-and-interval or bar chart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DotPlot {
    /// The axis label.
    pub axis_title: String,
    /// The label, shape and colour of each legend entry.
    pub legend: Vec<(Cow<'static, str>, MarkerShape, ColourRole)>,
    /// The rows, from the top.
    pub rows: Vec<DotPlotRow>,
    /// Values at which a vertical line crosses all rows.
    pub reference_lines: Vec<(f64, ColourRole)>,
}

impl DotPlot {
    /// Renders the chart as SVG. `description` is its accessible name.
    pub fn render_svg(&self, style: &ChartStyle, description: &str) -> String {
        let legend_entries =
            self.legend.iter().map(|(name, shape, colour)| (&**name, *shape, *colour));
        let (width, legend) = (style.clamped_width(), ChartLegend::new(style, legend_entries));
        let max_width = |text: fn(&DotPlotRow) -> &str| {
            self.rows.iter().map(text).map(estimate_text_width).max().unwrap_or(0)
        };
        let is_narrow =
            width < NARROW_WIDTH_THRESHOLD && max_width(|row| &row.name) > width * 3 / 10;
        let (name_width, row_height) = match is_narrow {
            true => (width - max_width(|row| &row.value_label) - 8, ROW_HEIGHT + 14),
            false => (max_width(|row| &row.name).min(width * 2 / 5), ROW_HEIGHT),
        };
        let (left, right) = if is_narrow {
            (16, width - 16)
        } else {
            (name_width + 14, width - max_width(|row| &row.value_label) - 14)
        };
        let (top, bottom) =
            (legend.height(), legend.height() + row_height * self.rows.len() as i32);
        let extent = self.rows.iter().flat_map(|row| &row.marks).flat_map(|mark| {
            let (low, high) = mark.interval.unwrap_or((mark.value, mark.value));
            [mark.value, high, if mark.shape == MarkerShape::Bar { 0.0 } else { low }]
        });
        let axis = ChartAxis::from_values(
            extent.chain(self.reference_lines.iter().map(|line| line.0)),
            left,
            right,
        );

        render_canvas(style, bottom + AXIS_HEIGHT, description, |canvas| {
            legend.draw(canvas);
            canvas.draw_bottom_axis(
                &axis,
                &axis.compute_ticks(64),
                (top, bottom),
                &self.axis_title,
            );
            for (row, row_top) in self.rows.iter().zip((top..).step_by(row_height as usize)) {
                let y = row_top + row_height - ROW_HEIGHT / 2 + if is_narrow { 2 } else { 0 };
                let text_y = if is_narrow { row_top + 11 } else { y };
                if row.starts_group {
                    canvas.draw_line(&[(0, row_top), (width, row_top)], ColourRole::Grid, 1);
                }
                // In the narrow layout the lines must not cross the names.
                let line_top = if is_narrow { y - 9 } else { row_top };
                for &(value, colour) in &self.reference_lines {
                    let x = axis.to_pixel(value);
                    canvas.draw_line(&[(x, line_top), (x, row_top + row_height)], colour, 1);
                }
                canvas.draw_text(
                    &elide_text(&row.name, name_width),
                    (0, text_y),
                    HPos::Left,
                    ColourRole::Foreground,
                );
                canvas.add_tooltip([(0, text_y - 9), (name_width, text_y + 9)], &row.name);
                canvas.draw_text(
                    &row.value_label,
                    (width - 1, text_y),
                    HPos::Right,
                    ColourRole::Foreground,
                );
                for mark in &row.marks {
                    let x = axis.to_pixel(mark.value);
                    if let Some((low, high)) = mark.interval {
                        canvas.draw_line(
                            &[(axis.to_pixel(low), y), (axis.to_pixel(high), y)],
                            mark.colour,
                            2,
                        );
                    }
                    if mark.shape == MarkerShape::Bar {
                        canvas
                            .fill_rectangle([(axis.to_pixel(0.0), y - 7), (x, y + 7)], mark.colour);
                        canvas.add_tooltip([(left, y - 9), (right, y + 9)], &mark.tooltip);
                    } else {
                        canvas.draw_marker((x, y), mark.shape, mark.colour);
                        canvas.add_point_tooltip((x, y), &mark.tooltip);
                    }
                }
            }
        })
    }
}
