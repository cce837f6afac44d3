//! Task-specific figures of one result row.

use super::{ChartData, ReportFigure, select_row_colour};
use crate::report::chart::{
    AxisScale, ColourRole, DataPoint, DataSeries, DotMarker, DotPlot, DotPlotRow, Heatmap,
    HeatmapScale, LineStyle, MarkerShape, XyPlot,
};
use crate::report::tables::format_row_label;
use crate::study::{ResultRow, Results};
use crate::task::DetailTable;

/// Further features have little importance, and would make the chart hard to read.
const MAX_PLOTTED_FEATURES: usize = 12;

/// Builds one series from the detail table `name` for each of the best baseline, the no-communities
/// control and `row`.
fn build_series_with_controls(
    results: &Results,
    row: &ResultRow,
    name: &str,
    points: impl Fn(&DetailTable, &str) -> Vec<DataPoint>,
) -> Option<Vec<DataSeries>> {
    row.find_detail_table(name)?;
    let baseline = results.find_best_baseline();
    let others = [
        (baseline, ColourRole::Muted, LineStyle::Dashed),
        (results.find_no_communities_control(row), ColourRole::Foreground, LineStyle::Solid),
    ];
    let others =
        others.into_iter().filter(|(other, ..)| other.is_some_and(|other| other.id != row.id));
    let series = others
        .chain([(Some(row), select_row_colour(results, row), LineStyle::Solid)])
        .filter_map(|(row, colour, line_style)| {
            let (table, name) = (row?.find_detail_table(name)?, format_row_label(results, row?));
            Some(DataSeries { points: points(table, &name), name, colour, line_style, shape: None })
        });
    Some(series.collect())
}

fn build_curve_chart(
    results: &Results,
    row: &ResultRow,
    threshold_index: Option<usize>,
    columns: [&str; 2],
    titles: [&str; 2],
) -> Option<ChartData> {
    let point = |table: &DetailTable, index: usize, name: &str| {
        let (x, y) = (table.find_value(index, columns[0])?, table.find_value(index, columns[1])?);
        let threshold = table
            .find_value(index, "threshold")
            .map(|value| format!(" at threshold {value:.3}"))
            .unwrap_or_default();
        Some(DataPoint {
            x,
            y,
            interval: None,
            tooltip: format!("{name}{threshold}: {} {x:.3}, {} {y:.3}", titles[0], titles[1]),
        })
    };
    let mut series =
        build_series_with_controls(results, row, DetailTable::CURVE, |table, name| {
            let mut points: Vec<DataPoint> =
                (0..table.rows.len()).filter_map(|index| point(table, index, name)).collect();
            points.dedup();
            points
        })?;
    let points = Vec::from_iter(threshold_index.and_then(|index| {
        point(row.find_detail_table(DetailTable::CURVE)?, index, &format_row_label(results, row))
    }));
    series.push(DataSeries {
        name: String::new(),
        colour: select_row_colour(results, row),
        line_style: LineStyle::None,
        shape: Some(MarkerShape::Dot),
        points,
    });
    Some(ChartData::XyPlot(XyPlot {
        x_title: titles[0].into(),
        y_title: titles[1].into(),
        scale: AxisScale::Linear,
        series,
    }))
}

/// Plots the ROC curve, with a marker at row `threshold_index` of the [`DetailTable::CURVE`] table.
pub fn plot_roc_curve(
    results: &Results,
    row: &ResultRow,
    threshold_index: Option<usize>,
) -> Option<ReportFigure> {
    let chart = build_curve_chart(
        results,
        row,
        threshold_index,
        ["false_positive_rate", "recall"],
        ["false-positive rate", "recall"],
    )?;
    let caption = "As the threshold falls, recall and the false-positive rate both rise. A curve \
        nearer the top left is better.";
    Some(ReportFigure::new("ROC curve", caption, chart))
}

/// Plots the precision-recall curve, with a marker at row `threshold_index` of the
/// [`DetailTable::CURVE`] table.
pub fn plot_precision_recall(
    results: &Results,
    row: &ResultRow,
    threshold_index: Option<usize>,
) -> Option<ReportFigure> {
    let chart = build_curve_chart(
        results,
        row,
        threshold_index,
        ["recall", "precision"],
        ["recall", "precision"],
    )?;
    let caption = "The fraction of predicted positives that are correct, as recall rises. A \
        higher curve is better.";
    Some(ReportFigure::new("Precision and recall", caption, chart))
}

/// Plots the confusion matrix, summed over the folds of one repeat.
pub fn plot_confusion_matrix(results: &Results, row: &ResultRow) -> Option<ReportFigure> {
    let DetailTable { rows, columns, mut values, .. } =
        row.find_detail_table(DetailTable::CONFUSION)?.clone();
    values
        .iter_mut()
        .flatten()
        .flatten()
        .for_each(|count| *count *= f64::from(results.study.folds));
    let heatmap =
        Heatmap { rows, columns, values, shading: HeatmapScale::RowNormalised, decimals: 0 };
    let caption = "Rows are true classes and columns predicted ones. Each node counts once; the \
        shade is the cell's fraction of its row.";
    Some(ReportFigure::new(
        format!("Confusion matrix of {}", format_row_label(results, row)),
        caption,
        ChartData::Heatmap(heatmap),
    ))
}

/// Plots the most important features of the model.
pub fn plot_feature_importance(results: &Results, row: &ResultRow) -> Option<ReportFigure> {
    let table = row.find_detail_table(DetailTable::IMPORTANCE)?;
    let importances = table
        .rows
        .iter()
        .enumerate()
        .filter_map(|(index, name)| Some((name, table.find_value(index, "importance")?)));
    let mut importances: Vec<_> = importances.collect();
    importances.sort_by(|a, b| b.1.total_cmp(&a.1));
    let rows = importances.into_iter().take(MAX_PLOTTED_FEATURES).map(|(name, value)| {
        let value_label = format!("{:.0}%", value * 100.0);
        let mark = DotMarker {
            value,
            interval: None,
            shape: MarkerShape::Bar,
            colour: select_row_colour(results, row),
            tooltip: format!("{name}: {value_label}"),
        };
        DotPlotRow { name: name.clone(), value_label, marks: vec![mark], starts_group: false }
    });
    let dot_plot = DotPlot {
        axis_title: "fraction of the model's gain".into(),
        rows: rows.collect(),
        ..DotPlot::default()
    };
    let caption = "Each feature's fraction of the training gain, or of the weights in the linear \
        model. It does not show causation.";
    Some(ReportFigure::new(
        format!("Feature importance of {}", format_row_label(results, row)),
        caption,
        ChartData::DotPlot(dot_plot),
    ))
}

/// Plots the RMSE by the user's number of training ratings.
pub fn plot_error_by_activity(results: &Results, row: &ResultRow) -> Option<ReportFigure> {
    let mut series =
        build_series_with_controls(results, row, DetailTable::ACTIVITY, |table, name| {
            let point = |(index, bucket): (usize, &String)| {
                let y = table.find_value(index, "rmse")?;
                Some(DataPoint {
                    x: index as f64,
                    y,
                    interval: None,
                    tooltip: format!("{name}, {bucket} ratings: RMSE {y:.4}"),
                })
            };
            table.rows.iter().enumerate().filter_map(point).collect()
        })?;
    series.iter_mut().for_each(|series| series.shape = Some(MarkerShape::SmallDot));
    let scale = AxisScale::Categorical(row.find_detail_table(DetailTable::ACTIVITY)?.rows.clone());
    let plot = XyPlot {
        x_title: "the user's training ratings".into(),
        y_title: "RMSE (lower is better)".into(),
        scale,
        series,
    };
    let caption = "Communities have the most to add for users who have rated little.";
    Some(ReportFigure::new("Error by user activity", caption, ChartData::XyPlot(plot)))
}
