//! SVG charts, drawn with plotters. They do not depend on studies.
//!
//! Every marker has a `<title>`, which browsers show as a tooltip. Text is escaped.

mod canvas;
mod dot_plot;
mod heatmap;
mod marker;
mod xy_plot;

pub use canvas::{ChartStyle, ChartTheme, ColourRole};
pub use dot_plot::{DotMarker, DotPlot, DotPlotRow};
pub use heatmap::{Heatmap, HeatmapScale};
pub use marker::MarkerShape;
pub use xy_plot::{AxisScale, DataPoint, DataSeries, LineStyle, XyPlot};
