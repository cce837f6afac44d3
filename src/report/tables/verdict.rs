//! The tests behind the verdict, with one row per detector.

use crate::report::table::{Table, TableCell};
use crate::study::{ComparisonQuestion, DetectorTest, Results, RowKind, TestOutcome};

/// Returns the heading of a question's table and chart.
pub fn select_question_title(results: &Results, question: ComparisonQuestion) -> &'static str {
    match question {
        _ if !results.task_descriptor().has_incremental_variant => {
            "Do communities improve the model?"
        }
        ComparisonQuestion::Direct => "Which detector is best?",
        ComparisonQuestion::Incremental => "Do communities improve a strong model?",
    }
}

/// Returns a short label for the outcome of `test`.
pub fn describe_outcome(test: &DetectorTest) -> &'static str {
    match test.outcome {
        TestOutcome::Helps if test.best => "helps, best",
        TestOutcome::Helps => "helps",
        TestOutcome::Inconclusive => "inconclusive",
        _ => "no gain",
    }
}

/// Tabulates one row per detector, best first, with its gain and the interval that the verdict
/// tests. It is for the direct method, or else the incremental one. Results without tests list
/// every variant.
pub fn detectors(results: &Results) -> Table {
    let table = match results.verdict.list_questions().first() {
        Some(&question) => tabulate_question_result(results, question),
        None => super::tabulate_variants(results),
    };
    Table { title: results.format_title(), ..table }
}

/// Tabulates one row per detector for `question`, best first, then the untested detectors.
pub fn tabulate_question_result(results: &Results, question: ComparisonQuestion) -> Table {
    let result = results.verdict.question_result(question);
    let rows = || {
        results
            .filter_rows_by_kind(RowKind::Detector)
            .filter(|row| results.is_row_in_question(row, question))
    };
    let only_variant = rows()
        .next()
        .and_then(|first| first.variant.as_deref())
        .filter(|&variant| rows().all(|row| row.variant.as_deref() == Some(variant)));
    let title = format!(
        "{} ({}margin {})",
        select_question_title(results, question),
        only_variant.map(|variant| format!("{variant}, ")).unwrap_or_default(),
        results.format_score(result.margin.unwrap_or_default())
    );
    let metric = results.format_metric_title(results.primary_metric());
    let second_column =
        if only_variant.is_some() { "control" } else { results.task_descriptor().variant_label };
    let mut table =
        Table::new(title, ["detector", second_column, &metric, "gain", "95% interval", "result"]);
    for test in &result.tests {
        let is_weaker =
            results.primary_metric().compute_gain(test.no_communities, test.shuffled) < 0.0;
        let control = if is_weaker { test.shuffled } else { test.no_communities };
        let variant =
            || results.find_row(&test.row).and_then(|row| row.variant.clone()).unwrap_or_default();
        let cells = [
            results.format_detector_label(&test.name),
            if only_variant.is_some() { results.format_score(control) } else { variant() },
            results.format_score(test.score),
            results.format_gain(test.effect.gain),
            results.format_interval(test.effect),
            describe_outcome(test).to_owned(),
        ];
        table.rows.push(cells.map(TableCell::from).into());
    }
    for detector in &results.detectors {
        let detector_rows = || rows().filter(|row| row.name == detector.name);
        let Some(row) = results.find_best_row(detector_rows()).or(detector_rows().next()) else {
            continue;
        };
        if detector_rows().all(|row| row.comparison.is_none()) {
            let mut cells = vec![TableCell::EMPTY; table.header.len()];
            cells[0] = results.format_detector_label(&detector.name).into();
            cells[2] = row
                .metric_mean(results.primary_metric().name)
                .map_or(TableCell::EMPTY, |mean| results.format_score(mean).into());
            cells[5] = super::describe_row_status(row).into();
            table.rows.push(cells);
        }
    }
    table
}
