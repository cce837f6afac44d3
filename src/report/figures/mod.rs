//! The charts of a study's results, each with a caption and an equivalent table.

mod correlations;
mod gains;
mod scores;
mod task_details;

pub use correlations::{plot_correlations, plot_critical_difference, plot_property_scatter};
pub use gains::plot_gains;
pub use scores::{plot_score_against_time, plot_score_heatmap, plot_score_overview, plot_sweeps};
pub use task_details::{
    plot_confusion_matrix, plot_error_by_activity, plot_feature_importance, plot_precision_recall,
    plot_roc_curve,
};

use serde::{Deserialize, Serialize};

use super::chart::{ChartStyle, ChartTheme, ColourRole, DotPlot, Heatmap, MarkerShape, XyPlot};
use super::tables::format_row_label;
use crate::report::table::{Table, TableCell};
use crate::study::{ResultRow, Results, RowKind};

/// A report has scatter plots for this many of the most strongly correlated properties.
const MAX_SCATTER_PLOTS: usize = 3;

/// A chart with its title and caption, which can be rendered at any width and in any theme.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportFigure {
    /// The heading.
    pub title: String,
    /// The explanation below the chart.
    pub caption: String,
    /// The chart's data.
    pub chart: ChartData,
}

/// The data of a chart, by chart type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ChartData {
    /// Rows of dots or bars.
    DotPlot(DotPlot),
    /// A heatmap.
    Heatmap(Heatmap),
    /// Curves or scattered points.
    XyPlot(XyPlot),
}

impl ReportFigure {
    pub(crate) fn new(title: impl ToString, caption: impl ToString, chart: ChartData) -> Self {
        Self { title: title.to_string(), caption: caption.to_string(), chart }
    }

    /// Renders the chart as SVG.
    pub fn render_svg(&self, style: &ChartStyle) -> String {
        match &self.chart {
            ChartData::DotPlot(dot_plot) => dot_plot.render_svg(style, &self.title),
            ChartData::Heatmap(heatmap) => heatmap.render_svg(style, &self.title),
            ChartData::XyPlot(plot) => plot.render_svg(style, &self.title),
        }
    }

    /// Returns the chart's values as a table, its accessible alternative.
    pub fn to_table(&self) -> Table {
        let (header, rows): (Vec<&str>, Vec<Vec<TableCell>>) = match &self.chart {
            ChartData::DotPlot(dot_plot) => {
                let marks = dot_plot.rows.iter().flat_map(|row| row.marks.iter().rev());
                (
                    vec!["mark", &dot_plot.axis_title],
                    marks
                        .map(|mark| vec![mark.tooltip.as_str().into(), mark.value.into()])
                        .collect(),
                )
            }
            ChartData::Heatmap(heatmap) => {
                let build_row = |(name, values): (&String, &Vec<Option<f64>>)| {
                    std::iter::once(name.as_str().into())
                        .chain(values.iter().map(|&value| value.into()))
                        .collect()
                };
                let header =
                    std::iter::once("row").chain(heatmap.columns.iter().map(String::as_str));
                (
                    header.collect(),
                    heatmap.rows.iter().zip(&heatmap.values).map(build_row).collect(),
                )
            }
            ChartData::XyPlot(plot) => {
                let points = plot
                    .series
                    .iter()
                    .flat_map(|series| &series.points)
                    .filter(|point| !point.tooltip.is_empty());
                (
                    vec!["point", &plot.y_title],
                    points
                        .map(|point| vec![point.tooltip.as_str().into(), point.y.into()])
                        .collect(),
                )
            }
        };
        Table { rows, ..Table::new(&self.title, header) }
    }
}

/// Builds every figure that `results` have data for. Task-specific figures show the default row.
pub fn build_all_figures(results: &Results) -> Vec<ReportFigure> {
    let questions = results.verdict.list_questions();
    let detail_figures = results
        .find_default_row()
        .into_iter()
        .flat_map(|row| build_row_figures(results, row, None));
    let general = [
        plot_score_overview(results, false),
        plot_score_heatmap(results),
        plot_score_against_time(results),
    ]
    .into_iter()
    .flatten();
    let property_correlations =
        results.explanation.iter().flat_map(|explanation| &explanation.correlations);
    let scatter_plots = property_correlations
        .filter_map(|correlation| plot_property_scatter(results, correlation.find_property()?))
        .take(MAX_SCATTER_PLOTS);
    (questions.into_iter().filter_map(|question| plot_gains(results, question)))
        .chain(general)
        .chain(plot_sweeps(results))
        .chain(detail_figures)
        .chain(plot_correlations(results))
        .chain(scatter_plots)
        .collect()
}

/// Builds the task-specific figures of `row`. `threshold_index` selects a row of its
/// [`DetailTable::CURVE`](crate::task::DetailTable::CURVE) to mark, for a threshold slider.
pub fn build_row_figures(
    results: &Results,
    row: &ResultRow,
    threshold_index: Option<usize>,
) -> Vec<ReportFigure> {
    let curves = [
        plot_roc_curve(results, row, threshold_index),
        plot_precision_recall(results, row, threshold_index),
    ];
    curves
        .into_iter()
        .chain(
            [plot_confusion_matrix, plot_feature_importance, plot_error_by_activity]
                .map(|plot| plot(results, row)),
        )
        .flatten()
        .collect()
}

/// Returns the colour of the detector of `row`, which is the same in every chart.
fn select_row_colour(results: &Results, row: &ResultRow) -> ColourRole {
    let position = results.detectors.iter().position(|detector| detector.name == row.name);
    position.filter(|_| row.kind != RowKind::Baseline).map_or(ColourRole::Muted, ColourRole::Series)
}

/// Returns the marker of series `index`. It changes each time the colours repeat.
fn select_series_shape(index: usize) -> MarkerShape {
    [MarkerShape::Dot, MarkerShape::Ring, MarkerShape::Diamond]
        [index / ChartTheme::LIGHT.series.len() % 3]
}

/// The mean and the confidence interval of the primary metric, and both as tooltip text.
type LabelledScore = (f64, Option<(f64, f64)>, String);

fn summarise_row_score(results: &Results, row: &ResultRow) -> Option<LabelledScore> {
    let summary = row.metrics.get(results.primary_metric().name)?;
    let (mean, interval) = (summary.mean?, summary.low.zip(summary.high));
    let range = interval.map(|(low, high)| format!(" ({low:.4} to {high:.4})")).unwrap_or_default();
    Some((
        mean,
        interval,
        format!(
            "{}: {} {mean:.4}{range}",
            format_row_label(results, row),
            results.format_metric_title(results.primary_metric())
        ),
    ))
}

fn format_axis_title(results: &Results) -> String {
    let better = if results.primary_metric().is_error { "lower" } else { "higher" };
    format!("{} ({better} is better)", results.format_metric_title(results.primary_metric()))
}
