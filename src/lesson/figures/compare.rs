//! The `compare` figure: a complete study with its verdict.

use std::sync::Arc;

use crate::Result;
use crate::data::Dataset;
use crate::lesson::figure_spec::ResolvedFigureSpec;
use crate::lesson::{FigureValue, RenderedFigure};
use crate::progress::Progress;
use crate::report::figures;
use crate::study::{ComparisonQuestion, Execution, ResultRow, Results, RowKind, Study};
use crate::util::text::compute_precision;

pub fn build_study(figure_spec: &ResolvedFigureSpec) -> Result<Study> {
    let defaults = Study::default();
    Ok(Study {
        task: figure_spec.task()?,
        variants: Vec::from_iter(figure_spec.variant.clone()),
        folds: figure_spec.folds.unwrap_or(defaults.folds),
        repeats: figure_spec.repeats.unwrap_or(defaults.repeats),
        seed: figure_spec.seed(),
        detectors: if figure_spec.detectors.is_empty() {
            defaults.detectors
        } else {
            figure_spec.detectors.clone()
        },
        ..defaults
    })
}

pub fn render_figure(
    data: Arc<Dataset>,
    figure_spec: &ResolvedFigureSpec,
    progress: &mut dyn Progress,
) -> Result<RenderedFigure> {
    let study = build_study(figure_spec)?;
    let execution =
        Execution::new(&study, data).with_watcher(|status| progress.report(status.fraction));
    let results = execution.run()?;
    let questions = results.verdict.list_questions();
    Ok(RenderedFigure {
        headline: results.format_headline(),
        explanation: results.format_verdict_paragraphs().join(" "),
        chart: questions.first().and_then(|&question| figures::plot_gains(&results, question)),
        values: collect_verdict_values(&results),
        ..RenderedFigure::default()
    })
}

/// Returns the values that a lesson can reference, taken from the verdict's significance tests.
fn collect_verdict_values(results: &Results) -> Vec<FigureValue> {
    let (verdict, metric) = (&results.verdict, results.primary_metric());
    let decimals = compute_precision(verdict.margin.unwrap_or(0.0));
    let to_value =
        |name: &str, value: Option<f64>| FigureValue::with_decimals(name, value, decimals);
    let question = verdict.list_questions().first().copied().unwrap_or(ComparisonQuestion::Direct);
    let tests = &verdict.question_result(question).tests;
    let mut values = vec![
        FigureValue::from_text("metric", results.format_metric_title(metric)),
        FigureValue::from_text("top", tests.first().map_or("none", |test| &test.name)),
        FigureValue::from_count("helping", verdict.helps.len()),
        FigureValue::from_count("tied", verdict.best.len()),
        to_value("top-score", tests.first().map(|test| test.score)),
        to_value(
            "baseline",
            results.find_best_baseline().and_then(|row| row.metric_mean(metric.name)),
        ),
    ];
    for (panel_index, detector) in results.detectors.iter().enumerate() {
        // The points of a sweep share one test, so the others are read from their own rows.
        let test = tests.iter().find(|test| test.name == detector.name);
        let rows = results
            .filter_rows_by_kind(RowKind::Detector)
            .filter(|row| results.is_row_in_question(row, question));
        let row = results.find_best_row(rows.filter(|row| row.name == detector.name));
        let mean = |row: Option<&ResultRow>| row?.metric_mean(metric.name);
        let effect =
            test.map(|test| test.effect).or_else(|| Some(row?.comparison?.over_no_communities));
        let detector_values = [
            to_value("score", test.map(|test| test.score).or(mean(row))),
            to_value(
                "shuffled",
                test.map(|test| test.shuffled)
                    .or(mean(row.and_then(|row| results.find_permutation_control(row)))),
            ),
            to_value(
                "without",
                test.map(|test| test.no_communities)
                    .or(mean(row.and_then(|row| results.find_no_communities_control(row)))),
            ),
            to_value("gain", effect.map(|effect| effect.gain)),
            to_value("gain-low", effect.map(|effect| effect.low)),
            to_value("gain-high", effect.map(|effect| effect.high)),
        ];
        values.extend(detector_values.map(|value| value.with_panel_suffix(panel_index)));
    }
    values
}
