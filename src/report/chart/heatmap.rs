//! Heatmaps.

use plotters::style::text_anchor::HPos;
use serde::{Deserialize, Serialize};

use super::canvas::{LINE_HEIGHT, elide_text, estimate_text_width, render_canvas};
use super::{ChartStyle, ColourRole};

/// The minimum and maximum shade, out of 255. Foreground text is readable on both, in both themes.
const SHADE_RANGE: (f64, f64) = (12.0, 150.0);

/// The mapping from values to shades.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum HeatmapScale {
    /// From the value with the minimum shade to the one with the maximum; either may be the larger.
    Linear(f64, f64),
    /// By the value's fraction of its row's sum.
    RowNormalised,
}

/// A matrix of shaded cells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heatmap {
    /// The name of each row.
    pub rows: Vec<String>,
    /// The name of each column.
    pub columns: Vec<String>,
    /// The values of each row.
    pub values: Vec<Vec<Option<f64>>>,
    /// The mapping from values to shades.
    pub shading: HeatmapScale,
    /// The number of decimal places in the cell labels.
    pub decimals: usize,
}

impl Heatmap {
    /// Renders the chart as SVG. `description` is its accessible name.
    pub fn render_svg(&self, style: &ChartStyle, description: &str) -> String {
        let max_width = |names: &[String]| {
            names.iter().map(|name| estimate_text_width(name)).max().unwrap_or(0)
        };
        let left = max_width(&self.rows).min(style.clamped_width() * 3 / 10) + 8;
        let cell_width =
            ((style.clamped_width() - left) / self.columns.len().max(1) as i32).clamp(1, 160);
        let cell_height = cell_width.clamp(14, 32);
        // Names wider than a column alternate between two lines, which doubles their width.
        let header_line_count = if max_width(&self.columns) > cell_width - 4 { 2 } else { 1 };
        let top = header_line_count * LINE_HEIGHT + 2;
        render_canvas(
            style,
            top + cell_height * self.rows.len() as i32 + 2,
            description,
            |canvas| {
                for (index, name) in
                    (0..).zip(&self.columns).filter(|_| header_line_count * cell_width > 20)
                {
                    let name = elide_text(name, header_line_count * cell_width - 4);
                    let x = (left + index * cell_width + cell_width / 2)
                        .min(style.clamped_width() - estimate_text_width(&name) / 2);
                    canvas.draw_text(
                        &name,
                        (x, LINE_HEIGHT / 2 + (index % header_line_count) * LINE_HEIGHT),
                        HPos::Center,
                        ColourRole::Muted,
                    );
                }
                for ((name, values), y) in
                    self.rows.iter().zip(&self.values).zip((top..).step_by(cell_height as usize))
                {
                    canvas.draw_text(
                        &elide_text(name, left - 8),
                        (0, y + cell_height / 2),
                        HPos::Left,
                        ColourRole::Foreground,
                    );
                    let (low, high) = match self.shading {
                        HeatmapScale::Linear(low, high) => (low, high),
                        HeatmapScale::RowNormalised => (0.0, values.iter().flatten().sum()),
                    };
                    for ((column, value), x) in
                        self.columns.iter().zip(values).zip((left..).step_by(cell_width as usize))
                    {
                        let Some(value) = value else { continue };
                        let intensity = if low == high {
                            0.0
                        } else {
                            ((value - low) / (high - low)).clamp(0.0, 1.0)
                        };
                        let corners = [(x + 1, y + 1), (x + cell_width - 1, y + cell_height - 1)];
                        canvas.fill_rectangle(
                            corners,
                            ColourRole::Shade(
                                (SHADE_RANGE.0 + intensity * (SHADE_RANGE.1 - SHADE_RANGE.0)) as u8,
                            ),
                        );
                        let value_label = format!("{value:.*}", self.decimals);
                        if estimate_text_width(&value_label) < cell_width {
                            canvas.draw_text(
                                &value_label,
                                (x + cell_width / 2, y + cell_height / 2),
                                HPos::Center,
                                ColourRole::Foreground,
                            );
                        }
                        canvas.add_tooltip(corners, &format!("{name}, {column}: {value_label}"));
                    }
                }
            },
        )
    }
}
