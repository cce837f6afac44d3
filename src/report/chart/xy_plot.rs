//! Curves and scatter plots.

use plotters::style::text_anchor::HPos;
use serde::{Deserialize, Serialize};

use super::canvas::{
    AXIS_HEIGHT, ChartAxis, ChartLegend, LINE_HEIGHT, elide_text, estimate_text_width,
    render_canvas,
};
use super::{ChartStyle, ColourRole, MarkerShape};

/// The scale of the x axis.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum AxisScale {
    /// Linear.
    #[default]
    Linear,
    /// Base-10 logarithmic; all values must be above 0.
    Logarithmic,
    /// The values 0, 1, 2, ... are indexes into these names.
    Categorical(Vec<String>),
}

/// The line that connects a series' points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LineStyle {
    /// No line.
    None,
    /// A solid line.
    Solid,
    /// A thin dashed line.
    Dashed,
}

/// One point of a series.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DataPoint {
    /// The x coordinate.
    pub x: f64,
    /// The y coordinate.
    pub y: f64,
    /// The bounds of the vertical error bar.
    pub interval: Option<(f64, f64)>,
    /// The tooltip text.
    pub tooltip: String,
}

/// Points of one colour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataSeries {
    /// The legend label; if it is empty, the legend omits the series.
    pub name: String,
    /// The colour.
    pub colour: ColourRole,
    /// The line that connects the points.
    pub line_style: LineStyle,
    /// The marker of each point, if any.
    pub shape: Option<MarkerShape>,
    /// The points.
    pub points: Vec<DataPoint>,
}

/// A line chart or scatter plot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct XyPlot {
    /// The label of the x axis.
    pub x_title: String,
    /// The label of the y axis.
    pub y_title: String,
    /// The scale of the x axis.
    pub scale: AxisScale,
    /// The series, of which the last is drawn on top.
    pub series: Vec<DataSeries>,
}

impl XyPlot {
    fn apply_scale(&self, x: f64) -> f64 {
        if self.scale == AxisScale::Logarithmic { libm::log10(x.max(1e-12)) } else { x }
    }

    fn compute_x_ticks(&self, axis: &ChartAxis) -> Vec<(f64, String)> {
        let axis_length = axis.end - axis.start;
        match &self.scale {
            AxisScale::Linear => axis.compute_ticks(64),
            AxisScale::Categorical(names) => {
                let width = axis_length / names.len().max(1) as i32;
                (0..)
                    .zip(names)
                    .map(|(index, name)| (f64::from(index), elide_text(name, width)))
                    .collect()
            }
            AxisScale::Logarithmic => {
                let with_digits = |digits: &[u8]| -> Vec<(f64, String)> {
                    let candidates = (-9..12).flat_map(|power| {
                        digits.iter().map(move |digit| format!("{digit}e{power}"))
                    });
                    let values = candidates.filter_map(|text| text.parse::<f64>().ok());
                    values
                        .map(|value| (self.apply_scale(value), value.to_string()))
                        .filter(|tick| axis.contains(tick.0))
                        .collect()
                };
                let finest_first =
                    [&[1, 2, 3, 4, 5, 6, 8][..], &[1, 2, 5], &[1, 3]].map(with_digits);
                finest_first
                    .into_iter()
                    .find(|ticks| ticks.len() as i32 * 72 <= axis_length)
                    .unwrap_or_else(|| with_digits(&[1]))
            }
        }
    }

    /// Renders the chart as SVG. `description` is its accessible name.
    pub fn render_svg(&self, style: &ChartStyle, description: &str) -> String {
        let named = self.series.iter().filter(|series| !series.name.is_empty());
        let legend = ChartLegend::new(
            style,
            named.map(|s| (s.name.as_str(), s.shape.unwrap_or(MarkerShape::Bar), s.colour)),
        );
        let top = legend.height() + LINE_HEIGHT;
        let bottom = top + (style.clamped_width() * 3 / 5).clamp(200, 300);
        let points = || self.series.iter().flat_map(|series| &series.points);
        let y_values =
            points().flat_map(|p| p.interval.map_or([p.y; 3], |(low, high)| [p.y, low, high]));
        let y_axis = ChartAxis::from_values(y_values, bottom, top);
        let y_ticks = y_axis.compute_ticks(36);
        let left =
            y_ticks.iter().map(|(_, label)| estimate_text_width(label)).max().unwrap_or(0) + 8;
        let category_bounds = if let AxisScale::Categorical(names) = &self.scale {
            vec![-0.3, names.len() as f64 - 0.7]
        } else {
            Vec::new()
        };
        let x_axis = ChartAxis::from_values(
            points().map(|point| self.apply_scale(point.x)).chain(category_bounds),
            left,
            style.clamped_width() - 14,
        );

        render_canvas(style, bottom + AXIS_HEIGHT, description, |canvas| {
            legend.draw(canvas);
            canvas.draw_text(
                &elide_text(&self.y_title, style.clamped_width()),
                (0, top - LINE_HEIGHT * 3 / 4),
                HPos::Left,
                ColourRole::Muted,
            );
            for (tick, label) in &y_ticks {
                let y = y_axis.to_pixel(*tick);
                canvas.draw_line(&[(left, y), (x_axis.end, y)], ColourRole::Grid, 1);
                canvas.draw_text(label, (left - 6, y), HPos::Right, ColourRole::Muted);
            }
            canvas.draw_bottom_axis(
                &x_axis,
                &self.compute_x_ticks(&x_axis),
                (top, bottom),
                &self.x_title,
            );
            for series in &self.series {
                let pixels = series
                    .points
                    .iter()
                    .map(|p| (x_axis.to_pixel(self.apply_scale(p.x)), y_axis.to_pixel(p.y)));
                let pixels: Vec<_> = pixels.collect();
                match series.line_style {
                    LineStyle::Solid => canvas.draw_line(&pixels, series.colour, 2),
                    LineStyle::Dashed => canvas.draw_dashed_line(&pixels, series.colour),
                    LineStyle::None => {}
                }
                for (point, &(x, y)) in series.points.iter().zip(&pixels) {
                    if let Some((low, high)) = point.interval {
                        canvas.draw_line(
                            &[(x, y_axis.to_pixel(low)), (x, y_axis.to_pixel(high))],
                            series.colour,
                            1,
                        );
                    }
                    if let Some(shape) = series.shape {
                        canvas.draw_marker((x, y), shape, series.colour);
                    }
                    if !point.tooltip.is_empty() {
                        canvas.add_point_tooltip((x, y), &point.tooltip);
                    }
                }
            }
        })
    }
}
