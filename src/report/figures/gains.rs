//! The verdict's chart: each detector's gain with the interval that the test uses.

use super::{ChartData, ReportFigure};
use crate::report::chart::{ColourRole, DotMarker, DotPlot, DotPlotRow, MarkerShape};
use crate::report::tables::{describe_outcome, select_question_title};
use crate::study::{ComparisonQuestion, DetectorTest, Results, TestOutcome};

const IMPROVEMENT_MARKER: (MarkerShape, ColourRole) = (MarkerShape::Dot, ColourRole::Series(0));
const NO_IMPROVEMENT_MARKER: (MarkerShape, ColourRole) = (MarkerShape::Ring, ColourRole::Muted);

/// Plots each detector's gain for `question`, best score first; `None` if the question has no
/// separate tests.
pub fn plot_gains(results: &Results, question: ComparisonQuestion) -> Option<ReportFigure> {
    let result = Some(results.verdict.question_result(question))
        .filter(|_| results.verdict.list_questions().contains(&question))?;
    let (metric, margin) = (results.format_metric_title(results.primary_metric()), result.margin?);
    let build_row = |test: &DetectorTest| {
        let (name, effect) = (results.format_detector_label(&test.name), test.effect);
        let (shape, colour) = if test.outcome == TestOutcome::Helps {
            IMPROVEMENT_MARKER
        } else {
            NO_IMPROVEMENT_MARKER
        };
        let gain = results.format_gain(effect.gain);
        let tooltip = format!(
            "{name}: {metric} {}, gain {gain} ({}), {}",
            results.format_score(test.score),
            results.format_interval(effect),
            describe_outcome(test),
        );
        let mark = DotMarker {
            value: effect.gain,
            interval: Some((effect.low, effect.high)),
            shape,
            colour,
            tooltip,
        };
        DotPlotRow { name, value_label: gain, marks: vec![mark], starts_group: false }
    };
    let dot_plot = DotPlot {
        axis_title: format!("gain in {metric} over the stronger control"),
        legend: vec![
            ("helps".into(), IMPROVEMENT_MARKER.0, IMPROVEMENT_MARKER.1),
            ("not shown to help".into(), NO_IMPROVEMENT_MARKER.0, NO_IMPROVEMENT_MARKER.1),
            ("margin".into(), MarkerShape::Tick, ColourRole::Series(1)),
        ],
        rows: result.tests.iter().map(build_row).collect(),
        reference_lines: vec![(margin, ColourRole::Series(1)), (0.0, ColourRole::Foreground)],
    };
    let caption = format!(
        "Lines are 95% intervals, corrected for the number of detectors. A detector helps if its \
         line is right of 0 and its gain reaches the margin of {}.",
        results.format_score(margin)
    );
    Some(ReportFigure::new(
        select_question_title(results, question),
        caption,
        ChartData::DotPlot(dot_plot),
    ))
}
