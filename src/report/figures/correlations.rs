//! Figures of the correlation analysis, and of the ranking across studies.

use super::{ChartData, ReportFigure, select_series_shape};
use crate::report::chart::{
    AxisScale, ColourRole, DataPoint, DataSeries, DotMarker, DotPlot, DotPlotRow, LineStyle,
    MarkerShape, XyPlot,
};
use crate::study::{CommunityProperty, DetectorRanking, Results, strip_detector_settings};

fn build_interval_row(
    name: &str,
    value: f64,
    (low, high): (f64, f64),
    colour: ColourRole,
) -> DotPlotRow {
    let tooltip = format!("{name}: {value:.2} ({low:.2} to {high:.2})");
    let marks = vec![DotMarker {
        value,
        interval: Some((low, high)),
        shape: MarkerShape::Dot,
        colour,
        tooltip,
    }];
    DotPlotRow {
        name: name.to_owned(),
        value_label: format!("{value:.2}"),
        marks,
        starts_group: false,
    }
}

/// Plots the rank correlation of each community property with the score.
pub fn plot_correlations(results: &Results) -> Option<ReportFigure> {
    let explanation = results.explanation.as_ref()?;
    let rows = explanation.correlations.iter().filter_map(|correlation| {
        let colour = if correlation.low > 0.0 || correlation.high < 0.0 {
            ColourRole::Series(0)
        } else {
            ColourRole::Muted
        };
        Some(build_interval_row(
            correlation.find_property()?.title,
            correlation.rho,
            (correlation.low, correlation.high),
            colour,
        ))
    });
    let dot_plot = DotPlot {
        axis_title: "rank correlation with a better score".into(),
        rows: rows.collect(),
        ..DotPlot::default()
    };
    Some(ReportFigure::new(
        "Correlations with the score",
        &explanation.text,
        ChartData::DotPlot(dot_plot),
    ))
}

/// Plots each run's gain against `property` of its communities.
pub fn plot_property_scatter(
    results: &Results,
    property: &CommunityProperty,
) -> Option<ReportFigure> {
    let variant = &results.explanation.as_ref()?.variant;
    let metric = results.format_metric_title(results.primary_metric());
    let mut series: Vec<DataSeries> = Vec::new();
    for observation in results.collect_observations(variant) {
        let Some(x) = (property.extract)(observation.properties) else { continue };
        let name = &results.detectors[observation.detector].name;
        let tooltip = format!(
            "{name}: {} {}, gain {:.4}",
            property.title,
            (x * 1e4).round() / 1e4,
            observation.gain
        );
        let point = DataPoint { x, y: observation.gain, interval: None, tooltip };
        // The points of a sweep share their detector's colour.
        let base_name = strip_detector_settings(name);
        match series.iter_mut().find(|series| series.name == base_name) {
            Some(series) => series.points.push(point),
            None => {
                let (colour, shape) =
                    (ColourRole::Series(series.len()), Some(select_series_shape(series.len())));
                series.push(DataSeries {
                    name: base_name.to_owned(),
                    colour,
                    line_style: LineStyle::None,
                    shape,
                    points: vec![point],
                });
            }
        }
    }
    let scale = if property.name == "count" { AxisScale::Logarithmic } else { AxisScale::Linear };
    let plot = XyPlot {
        x_title: property.title.into(),
        y_title: format!("gain in {metric} over no communities"),
        scale,
        series,
    };
    let caption = format!(
        "Each point is one run of one detector, scored with {variant}. It shows correlation, not \
         cause."
    );
    Some(ReportFigure::new(
        format!("Gain against {}", property.title),
        caption,
        ChartData::XyPlot(plot),
    ))
}

/// Plots the mean ranks with Nemenyi's critical difference.
pub fn plot_critical_difference(ranking: &DetectorRanking) -> ReportFigure {
    let half_width = ranking.critical_difference / 2.0;
    let rows = ranking.entries.iter().map(|entry| {
        let rank = entry.mean_rank;
        let colour = if ranking.is_significantly_worse(rank) {
            ColourRole::Muted
        } else {
            ColourRole::Series(0)
        };
        let mut row =
            build_interval_row(&entry.name, rank, (rank - half_width, rank + half_width), colour);
        // Disjoint intervals would imply a pairwise difference that the omnibus test does not
        // allow.
        if !ranking.is_significant() {
            row.marks[0].interval = None;
            row.marks[0].tooltip = format!("{}: {rank:.2}", entry.name);
        }
        row
    });
    let mut legend = vec![(
        "not significantly different from the best".into(),
        MarkerShape::Dot,
        ColourRole::Series(0),
    )];
    let caption = if ranking.is_significant() {
        legend.push(("significantly worse".into(), MarkerShape::Dot, ColourRole::Muted));
        format!(
            "Each line is as long as the critical difference, {:.2}: the smallest significant \
             difference in mean rank (Nemenyi test). Two detectors differ significantly if their \
             lines do not overlap.",
            ranking.critical_difference
        )
    } else {
        format!(
            "The Friedman test finds no significant difference between the mean ranks (p = {:.3}), \
             so the critical difference does not apply and no pair is compared.",
            ranking.p
        )
    };
    let dot_plot = DotPlot {
        axis_title: "mean rank (1 is best)".into(),
        legend,
        rows: rows.collect(),
        ..DotPlot::default()
    };
    ReportFigure::new(
        format!("Mean ranks over {} comparisons", ranking.comparison_count),
        caption,
        ChartData::DotPlot(dot_plot),
    )
}
