//! Figures of the primary metric across rows.

use super::{
    ChartData, LabelledScore, ReportFigure, format_axis_title, select_row_colour,
    select_series_shape, summarise_row_score,
};
use crate::report::chart::{
    AxisScale, ColourRole, DataPoint, DataSeries, DotMarker, DotPlot, DotPlotRow, Heatmap,
    HeatmapScale, LineStyle, MarkerShape, XyPlot,
};
use crate::report::tables::{compute_mean_over_runs, format_row_label};
use crate::study::{ParameterSweep, ResultRow, Results, RowKind};
use crate::util::text::compute_precision;

fn choose_decimal_places(results: &Results) -> usize {
    compute_precision(results.verdict.margin.unwrap_or_default())
}

/// Returns a detector's best direct row, or its incremental row if it has no other.
fn find_primary_row<'a>(results: &'a Results, detector: &'a str) -> Option<&'a ResultRow> {
    results.find_best_direct_row(list_detector_rows(results, detector))
}

fn list_detector_rows<'a>(
    results: &'a Results,
    detector: &'a str,
) -> impl Iterator<Item = &'a ResultRow> + Clone {
    results.filter_rows_by_kind(RowKind::Detector).filter(move |row| row.name == detector)
}

/// Plots each detector's score and interval with its controls, followed by the baselines. It shows
/// each detector's best variant, or all if `every_variant` is set.
pub fn plot_score_overview(results: &Results, every_variant: bool) -> Option<ReportFigure> {
    let build_marker = |row: &ResultRow, shape: MarkerShape| {
        let (value, interval, tooltip) = summarise_row_score(results, row)?;
        let interval =
            interval.filter(|_| matches!(shape, MarkerShape::Dot | MarkerShape::Diamond));
        Some(DotMarker {
            value,
            interval,
            shape,
            colour: if shape == MarkerShape::Tick {
                ColourRole::Foreground
            } else {
                select_row_colour(results, row)
            },
            tooltip,
        })
    };
    let build_row = |row: &ResultRow, marks: Vec<DotMarker>, starts_group| {
        let value_label = format!(
            "{:.*}",
            choose_decimal_places(results),
            row.metric_mean(results.primary_metric().name)?
        );
        let name = format_row_label(results, row)
            + if row.has_leakage && row.comparison.is_none() { ", leakage" } else { "" };
        Some(DotPlotRow { name, value_label, marks, starts_group })
    };
    let mut rows = Vec::new();
    for detector in &results.detectors {
        let detector_rows = || list_detector_rows(results, &detector.name);
        let shown: Vec<&ResultRow> = if every_variant {
            detector_rows().collect()
        } else {
            Vec::from_iter(find_primary_row(results, &detector.name))
        };
        for (index, row) in shown.into_iter().enumerate() {
            let marks = [
                (results.find_no_communities_control(row), MarkerShape::Tick),
                (results.find_permutation_control(row), MarkerShape::Ring),
                (Some(row), MarkerShape::Dot),
            ];
            let marks =
                marks.into_iter().filter_map(|(row, shape)| build_marker(row?, shape)).collect();
            rows.extend(build_row(row, marks, every_variant && index == 0));
        }
    }
    for (index, row) in results
        .filter_rows_by_kind(RowKind::Baseline)
        .filter(|row| every_variant || row.variant.is_none())
        .enumerate()
    {
        rows.extend(build_row(
            row,
            Vec::from_iter(build_marker(row, MarkerShape::Diamond)),
            index == 0,
        ));
    }
    let legend = vec![
        ("detector".into(), MarkerShape::Dot, ColourRole::Foreground),
        ("permutation control".into(), MarkerShape::Ring, ColourRole::Foreground),
        ("no communities".into(), MarkerShape::Tick, ColourRole::Foreground),
        ("baseline".into(), MarkerShape::Diamond, ColourRole::Muted),
    ];
    let variant_note = match every_variant || results.study.variants.len() == 1 {
        true => String::new(),
        false => {
            format!(
                " Each detector is shown with its best direct {}.",
                results.task_descriptor().variant_label
            )
        }
    };
    let caption = format!(
        "Mean scores, without a test. Lines are 95% intervals of each score alone, which are \
         wider than those of the paired gains.{variant_note}"
    );
    let chart = (!rows.is_empty()).then(|| {
        ChartData::DotPlot(DotPlot {
            axis_title: format_axis_title(results),
            legend,
            rows,
            ..DotPlot::default()
        })
    })?;
    Some(ReportFigure::new("Scores beside their controls", caption, chart))
}

/// Plots the score of each detector with each variant; `None` with only one variant.
pub fn plot_score_heatmap(results: &Results) -> Option<ReportFigure> {
    let metric = results.primary_metric();
    let means = |rows: &mut dyn Iterator<Item = &ResultRow>| {
        rows.map(|row| row.metric_mean(metric.name)).collect::<Vec<_>>()
    };
    let detectors = results.detectors.iter().map(|d| {
        (results.format_detector_label(&d.name), means(&mut list_detector_rows(results, &d.name)))
    });
    let control = (
        RowKind::NoCommunities.name().to_owned(),
        means(&mut results.filter_rows_by_kind(RowKind::NoCommunities)),
    );
    let (rows, mut values): (Vec<_>, Vec<_>) = detectors.chain([control]).unzip();
    let columns = Some(results.study.variants.clone()).filter(|variants| variants.len() > 1)?;
    values.iter_mut().for_each(|row| row.resize(columns.len(), None));
    let defined_values = || values.iter().flatten().flatten().copied();
    let (low, high) = (defined_values().reduce(f64::min)?, defined_values().reduce(f64::max)?);
    // A minimum span keeps differences within the margin from looking large.
    let span = (high - low).max(4.0 * results.verdict.margin.unwrap_or_default());
    let shading = if metric.is_error {
        HeatmapScale::Linear(high, high - span)
    } else {
        HeatmapScale::Linear(low, low + span)
    };
    let title = format!(
        "{} by detector and {}",
        results.format_metric_title(metric),
        results.task_descriptor().variant_label
    );
    let heatmap =
        Heatmap { rows, columns, values, shading, decimals: choose_decimal_places(results) };
    Some(ReportFigure::new(
        title,
        "A stronger colour is a better score.",
        ChartData::Heatmap(heatmap),
    ))
}

/// Plots each detector's best score against its run time.
pub fn plot_score_against_time(results: &Results) -> Option<ReportFigure> {
    /// The approximate resolution of browser timers.
    const MIN_SECONDS: f64 = 1e-4;
    let series =
        results.detectors.iter().enumerate().filter(|(_, detector)| !detector.imported).filter_map(
            |(index, detector)| {
                let row = find_primary_row(results, &detector.name)?;
                let (x, (y, interval, tooltip)) = (
                    compute_mean_over_runs(detector, |run| Some(run.seconds))?.max(MIN_SECONDS),
                    summarise_row_score(results, row)?,
                );
                let points =
                    vec![DataPoint { x, y, interval, tooltip: format!("{tooltip} in {x:.4} s") }];
                Some(DataSeries {
                    name: results.format_detector_label(&detector.name),
                    colour: select_row_colour(results, row),
                    line_style: LineStyle::None,
                    shape: Some(select_series_shape(index)),
                    points,
                })
            },
        );
    let series = Some(series.collect::<Vec<_>>()).filter(|series| series.len() > 1)?;
    let plot = XyPlot {
        x_title: "seconds to detect".into(),
        y_title: format_axis_title(results),
        scale: AxisScale::Logarithmic,
        series,
    };
    Some(ReportFigure::new(
        "Score against run time",
        "The time of one run, measured while other jobs were running.",
        ChartData::XyPlot(plot),
    ))
}

/// Plots the score against the setting's value, for each sweep.
pub fn plot_sweeps(results: &Results) -> Vec<ReportFigure> {
    results.sweeps.iter().filter_map(|sweep| plot_sweep_curve(results, sweep)).collect()
}

fn plot_sweep_curve(results: &Results, sweep: &ParameterSweep) -> Option<ReportFigure> {
    let numbers: Option<Vec<f64>> = sweep.values.iter().map(|value| value.parse().ok()).collect();
    let (x_values, scale) = match numbers {
        Some(numbers) => {
            let (low, high) = (
                numbers.iter().copied().reduce(f64::min)?,
                numbers.iter().copied().reduce(f64::max)?,
            );
            (
                numbers,
                if low > 0.0 && high >= 8.0 * low {
                    AxisScale::Logarithmic
                } else {
                    AxisScale::Linear
                },
            )
        }
        None => (
            (0..sweep.values.len()).map(|index| index as f64).collect(),
            AxisScale::Categorical(sweep.values.clone()),
        ),
    };
    let curve = |variant: &String, extract_score: &dyn Fn(&ResultRow) -> Option<LabelledScore>| {
        let points = x_values.iter().zip(&sweep.names).filter_map(|(&x, name)| {
            let (y, interval, tooltip) = extract_score(
                list_detector_rows(results, name)
                    .find(|row| row.variant.as_ref() == Some(variant))?,
            )?;
            Some(DataPoint { x, y, interval, tooltip })
        });
        let mut points: Vec<DataPoint> = points.collect();
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        points
    };
    let swept = results
        .filter_rows_by_kind(RowKind::Detector)
        .filter(|row| sweep.names.contains(&row.name));
    let best_variant = results.find_best_row(swept)?.variant.as_ref()?;
    let without_interval = |row: Option<&ResultRow>| {
        summarise_row_score(results, row?).map(|(mean, _, tooltip)| (mean, None, tooltip))
    };
    let control = |name: &str, shape, points| DataSeries {
        name: name.into(),
        colour: ColourRole::Muted,
        line_style: LineStyle::Dashed,
        shape,
        points,
    };
    let mut series = vec![
        control(
            "no communities",
            None,
            curve(best_variant, &|row| without_interval(results.find_no_communities_control(row))),
        ),
        control(
            "permutation control",
            Some(MarkerShape::Ring),
            curve(best_variant, &|row| without_interval(results.find_permutation_control(row))),
        ),
    ];
    series.extend(results.study.variants.iter().enumerate().map(|(index, variant)| DataSeries {
        name: if results.study.variants.len() > 1 {
            variant.clone()
        } else {
            sweep.detector.clone()
        },
        colour: ColourRole::Series(index),
        line_style: LineStyle::Solid,
        shape: Some(MarkerShape::Dot),
        points: curve(variant, &|row| summarise_row_score(results, row)),
    }));
    let title = results.format_sweep_title(sweep);
    let caption =
        format!("Vertical lines are 95% intervals. The controls are those of {best_variant}.");
    Some(ReportFigure::new(
        title,
        caption,
        ChartData::XyPlot(XyPlot {
            x_title: sweep.setting.clone(),
            y_title: format_axis_title(results),
            scale,
            series,
        }),
    ))
}
