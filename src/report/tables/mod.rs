//! Results as tables, with their notes.

mod paper;
pub(crate) mod verdict;

use crate::report::table::{Table, TableCell};
use crate::stats::estimates::compute_mean;
use crate::study::{
    ComparisonQuestion, DetectorRanking, DetectorResult, DetectorRun, ResultRow, Results, RowKind,
    TableLayout,
};
use crate::task::Metric;

/// The maximum number of metrics besides the primary one, so that a table fits a screen.
const MAX_SECONDARY_METRICS: usize = 3;

/// Builds the main tables in the study's layout: one row per detector for each question, the
/// baselines and the sweeps.
pub(crate) fn build_summary_tables(results: &Results) -> Vec<Table> {
    let questions = results.verdict.list_questions();
    let scores = match results.study.layout {
        TableLayout::Paper => vec![tabulate_paper_layout(results)],
        TableLayout::Standard if questions.is_empty() => vec![tabulate_variants(results)],
        TableLayout::Standard => questions
            .into_iter()
            .map(|question| tabulate_question_result(results, question))
            .collect(),
    };
    let tables = scores
        .into_iter()
        .chain([tabulate_baselines(results, false)])
        .chain(tabulate_sweeps(results));
    tables.filter(|table| !table.rows.is_empty()).collect()
}

/// Builds the tables of [`build_summary_tables`], then every variant with its controls, and the
/// communities' properties.
pub(crate) fn build_all_tables(results: &Results) -> Vec<Table> {
    let mut tables = build_summary_tables(results);
    for table in [
        tabulate_variants(results),
        tabulate_baselines(results, true),
        tabulate_communities(results),
    ] {
        tables.extend((!table.rows.is_empty() && !tables.contains(&table)).then_some(table));
    }
    tables
}

pub(crate) use paper::tabulate_paper_layout;
pub use verdict::detectors;
pub(crate) use verdict::{describe_outcome, select_question_title, tabulate_question_result};

/// Returns the mean of `metric` as a cell, which is empty if `row` has no score yet.
fn build_score_cell(row: Option<&ResultRow>, metric: &Metric) -> TableCell {
    row.and_then(|row| row.metrics.get(metric.name))
        .map_or(TableCell::EMPTY, |summary| summary.mean.into())
}

/// Formats the 95% confidence interval of the primary metric.
pub(super) fn format_score_interval(results: &Results, row: &ResultRow) -> String {
    let bounds = row
        .metrics
        .get(results.primary_metric().name)
        .and_then(|summary| summary.low.zip(summary.high));
    let bounds =
        bounds.map(|bounds| <[f64; 2]>::from(bounds).map(|bound| results.format_score(bound)));
    bounds.map(|[low, high]| format!("{low}–{high}")).unwrap_or_default()
}

/// Returns a short status label for `row`.
pub(crate) fn describe_row_status(row: &ResultRow) -> &'static str {
    match row.comparison {
        _ if row.error.is_some() => "failed",
        Some(comparison) if comparison.helps && comparison.best => "helps, best",
        Some(comparison) if comparison.helps => "helps",
        None if row.has_leakage && !row.metrics.is_empty() => "leakage",
        _ => "",
    }
}

fn list_secondary_metrics(results: &Results) -> impl Iterator<Item = &'static Metric> + Clone {
    results.task_descriptor().metrics[1..].iter().take(MAX_SECONDARY_METRICS)
}

/// Tabulates each variant of each detector with its permutation and no-communities controls.
pub(crate) fn tabulate_variants(results: &Results) -> Table {
    let (metric, has_variants) =
        (results.primary_metric(), results.task_descriptor().variants.len() > 1);
    let mut header = vec!["detector".to_owned()];
    header.extend(has_variants.then(|| results.task_descriptor().variant_label.to_owned()));
    header.extend(
        [&results.format_metric_title(metric), "95% interval", "shuffled", "no comm."]
            .map(str::to_owned),
    );
    header
        .extend(list_secondary_metrics(results).map(|metric| results.format_metric_title(metric)));
    header.push("verdict".to_owned());
    let mut table = Table::new("Every variant", header);
    for row in results.filter_rows_by_kind(RowKind::Detector) {
        let mut cells = vec![results.format_detector_label(&row.name).into()];
        cells.extend(has_variants.then(|| row.variant.clone().unwrap_or_default().into()));
        cells.extend([
            build_score_cell(Some(row), metric),
            format_score_interval(results, row).into(),
        ]);
        cells.extend(
            [results.find_permutation_control(row), results.find_no_communities_control(row)]
                .map(|control| build_score_cell(control, metric)),
        );
        cells.extend(
            list_secondary_metrics(results).map(|metric| build_score_cell(Some(row), metric)),
        );
        cells.push(describe_row_status(row).into());
        table.rows.push(cells);
    }
    table
}

/// Returns the display name of `row`, with its variant where that is needed to identify it.
pub(crate) fn format_row_label(results: &Results, row: &ResultRow) -> String {
    let name = match row.kind {
        RowKind::Detector => results.format_detector_label(&row.name),
        RowKind::Shuffled => format!("shuffled {}", results.format_detector_label(&row.name)),
        RowKind::NoCommunities | RowKind::Baseline => row.name.clone(),
    };
    match &row.variant {
        Some(variant) if row.kind == RowKind::Baseline || results.study.variants.len() > 1 => {
            format!("{name} ({variant})")
        }
        _ => name,
    }
}

/// Tabulates the community-free methods, best first; or, if `per_detector`, the baseline that reads
/// each detector's communities.
pub(crate) fn tabulate_baselines(results: &Results, per_detector: bool) -> Table {
    let metric = results.primary_metric();
    let header =
        ["method".to_owned(), results.format_metric_title(metric), "95% interval".to_owned()];
    let others = list_secondary_metrics(results).map(|metric| results.format_metric_title(metric));
    let title =
        if per_detector { "Shared membership alone" } else { "Baselines, without communities" };
    let mut table = Table::new(title, header.into_iter().chain(others));
    let strong_model = results.filter_rows_by_kind(RowKind::NoCommunities).find(|row| {
        !per_detector && results.is_row_in_question(row, ComparisonQuestion::Incremental)
    });
    let simple = results
        .filter_rows_by_kind(RowKind::Baseline)
        .filter(|row| row.variant.is_some() == per_detector);
    let mut rows: Vec<&ResultRow> = Vec::new();
    let loss = |row: &ResultRow| {
        row.metric_mean(metric.name).map_or(f64::INFINITY, |mean| metric.compute_gain(0.0, mean))
    };
    for row in simple.chain(strong_model) {
        rows.insert(rows.partition_point(|other| loss(other) <= loss(row)), row);
    }
    for row in rows {
        let name = format_row_label(results, row) + if row.has_leakage { ", leakage" } else { "" };
        let cells = [
            name.into(),
            build_score_cell(Some(row), results.primary_metric()),
            format_score_interval(results, row).into(),
        ];
        table.rows.push(
            cells
                .into_iter()
                .chain(list_secondary_metrics(results).map(|m| build_score_cell(Some(row), m)))
                .collect(),
        );
    }
    table
}

/// Tabulates the primary metric at each value of each sweep.
pub(crate) fn tabulate_sweeps(results: &Results) -> Vec<Table> {
    let tables = results.sweeps.iter().map(|sweep| {
        let title = results.format_sweep_title(sweep);
        let header = [&sweep.setting, "communities"]
            .into_iter()
            .chain(results.study.variants.iter().map(String::as_str));
        let mut table = Table::new(title, header);
        for (value, name) in sweep.values.iter().zip(&sweep.names) {
            let detector = results.find_detector(name);
            let mut cells = vec![
                value.as_str().into(),
                detector.map_or(TableCell::EMPTY, build_community_count_cell),
            ];
            let rows =
                results.filter_rows_by_kind(RowKind::Detector).filter(|row| row.name == *name);
            cells.extend(rows.map(|row| build_score_cell(Some(row), results.primary_metric())));
            cells.resize(table.header.len(), TableCell::EMPTY);
            table.rows.push(cells);
        }
        table
    });
    tables.collect()
}

/// Returns the mean of `extract` over the runs of `detector`.
pub(super) fn compute_mean_over_runs(
    detector: &DetectorResult,
    extract: impl Fn(&DetectorRun) -> Option<f64>,
) -> Option<f64> {
    compute_mean(detector.runs.iter().filter_map(extract))
}

fn build_community_count_cell(detector: &DetectorResult) -> TableCell {
    let count = compute_mean_over_runs(detector, |run| Some(run.properties.count as f64));
    count.map_or(TableCell::EMPTY, |count| TableCell::Count(count.round() as u64))
}

/// Tabulates the properties of each detector's communities, as means over its runs.
pub(crate) fn tabulate_communities(results: &Results) -> Table {
    let header =
        ["detector", "communities", "k", "largest", "covered", "overlap", "modularity", "seconds"];
    let mut table = Table::new("Communities (means over runs; fractions are of all nodes)", header);
    for detector in results.detectors.iter().filter(|detector| !detector.runs.is_empty()) {
        let k = compute_mean_over_runs(detector, |run| run.diagnostics.get("k").copied());
        table.rows.push(vec![
            results.format_detector_label(&detector.name).into(),
            build_community_count_cell(detector),
            k.map_or(TableCell::EMPTY, |k| TableCell::Count(k.round() as u64)),
            compute_mean_over_runs(detector, |run| run.properties.largest_share).into(),
            compute_mean_over_runs(detector, |run| run.properties.coverage).into(),
            compute_mean_over_runs(detector, |run| run.properties.overlap).into(),
            compute_mean_over_runs(detector, |run| run.properties.modularity).into(),
            if detector.imported {
                TableCell::EMPTY
            } else {
                compute_mean_over_runs(detector, |run| Some(run.seconds)).into()
            },
        ]);
    }
    table
}

/// Tabulates the correlation of the score with each community property.
pub(crate) fn tabulate_correlations(results: &Results) -> Option<Table> {
    let explanation = results.explanation.as_ref()?;
    let title = format!("Rank correlation with a better score ({})", explanation.variant);
    let rows = explanation.correlations.iter().filter_map(|correlation| {
        Some(vec![
            correlation.find_property()?.title.into(),
            correlation.rho.into(),
            correlation.low.into(),
            correlation.high.into(),
        ])
    });
    Some(Table {
        rows: rows.collect(),
        ..Table::new(title, ["property", "correlation", "95% low", "95% high"])
    })
}

/// Tabulates the detectors' mean ranks over several studies.
pub(crate) fn tabulate_ranking(ranking: &DetectorRanking) -> Table {
    let title = format!(
        "Mean ranks over {} comparisons (critical difference {:.2})",
        ranking.comparison_count, ranking.critical_difference
    );
    let rows = ranking.entries.iter().map(|entry| {
        vec![entry.name.as_str().into(), entry.mean_rank.into(), entry.improvement_count.into()]
    });
    Table { rows: rows.collect(), ..Table::new(title, ["detector", "mean rank", "helps in"]) }
}

/// Tabulates every row of every study with every metric, for CSV export.
pub(crate) fn tabulate_all_rows(studies: &[Results]) -> Table {
    const TEST_COLUMNS: [&str; 4] = ["test_score", "test_gain", "test_low", "test_high"];
    let mut metrics: Vec<&str> = Vec::new();
    for metric in studies.iter().flat_map(|results| results.task_descriptor().metrics) {
        metrics.extend((!metrics.contains(&metric.name)).then_some(metric.name));
    }
    let names = ["data", "synthetic", "task", "id", "role", "name", "variant"].map(str::to_owned);
    let scores = metrics
        .iter()
        .flat_map(|name| ["", "_low", "_high"].map(|suffix| format!("{name}{suffix}")));
    let tests = ["gain", "gain_low", "gain_high", "p", "helps", "best", "seen_answers", "error"]
        .map(str::to_owned);
    let mut table = Table::new(
        "",
        names.into_iter().chain(scores).chain(tests).chain(TEST_COLUMNS.map(str::to_owned)),
    );
    let flag = |flag: Option<bool>| flag.map_or(TableCell::EMPTY, |flag| flag.to_string().into());
    for (results, row) in
        studies.iter().flat_map(|results| results.rows.iter().map(move |row| (results, row)))
    {
        let mut cells = vec![results.data.name.as_str().into(), flag(Some(results.data.synthetic))];
        let variant = row.variant.as_deref().unwrap_or_default();
        cells.extend(
            [results.study.task.name(), &row.id, row.kind.name(), &row.name, variant]
                .map(TableCell::from),
        );
        for name in &metrics {
            cells.extend(
                row.metrics
                    .get(*name)
                    .map_or([None; 3], |s| [s.mean, s.low, s.high])
                    .map(TableCell::from),
            );
        }
        let test = row.comparison.map(|s| {
            [s.over_no_communities.gain, s.over_no_communities.low, s.over_no_communities.high, s.p]
        });
        cells.extend(test.map_or([None; 4], |values| values.map(Some)).map(TableCell::from));
        cells.extend(
            [
                row.comparison.map(|s| s.helps),
                row.comparison.map(|s| s.best),
                Some(row.has_leakage),
            ]
            .map(flag),
        );
        cells.push(row.error.clone().unwrap_or_default().into());
        let question_results = [&results.verdict.direct, &results.verdict.incremental];
        let test = question_results
            .into_iter()
            .flat_map(|result| &result.tests)
            .find(|test| test.row == row.id);
        let values =
            test.map(|test| [test.score, test.effect.gain, test.effect.low, test.effect.high]);
        cells.extend(values.map_or([None; 4], |values| values.map(Some)).map(TableCell::from));
        table.rows.push(cells);
    }
    table
}

/// Collects the notes below the tables: caveats, detectors' warnings, failures, and the reasons for
/// undefined scores.
pub(crate) fn collect_notes(results: &Results) -> Vec<String> {
    let mut notes = results.notes.clone();
    for detector in &results.detectors {
        let runs_with_notes = detector.runs.iter().filter(|run| !run.notes.is_empty());
        if let Some(first) = runs_with_notes.clone().next() {
            let run_label = match (runs_with_notes.count(), detector.runs.len()) {
                (_, 1) => String::new(),
                (1, runs) => format!(" (1 of {runs} runs)"),
                (count, runs) => format!(" ({count} of {runs} runs; the first says)"),
            };
            notes.push(format!("{}{run_label}: {}", detector.name, first.notes.join(" ")));
        }
    }
    let row_notes = results.rows.iter().flat_map(|row| {
        let failure = row.error.iter().map(|error| format!("{} failed: {error}", row.name));
        let undefined = results.task_descriptor().metrics.iter().filter_map(|metric| {
            let reason = row.metrics.get(metric.name)?.undefined_reason.as_ref()?;
            Some(format!("Where {} is undefined, {reason}.", results.format_metric_title(metric)))
        });
        failure.chain(row.notes.iter().cloned()).chain(undefined)
    });
    for note in row_notes {
        notes.extend((!notes.contains(&note)).then_some(note));
    }
    notes
}

/// Describes the folds, the controls and the test in one paragraph.
pub(crate) fn describe_methodology(results: &Results) -> String {
    let study = &results.study;
    let repeats = if study.repeats > 1 {
        format!(" repeated {} times", study.repeats)
    } else {
        String::new()
    };
    let direction = if results.primary_metric().is_error { "lower" } else { "higher" };
    let metric = results.format_metric_title(results.primary_metric());
    let scores = format!(
        "{} folds{repeats}, seed {}; {direction} {metric} is better.",
        study.folds, study.seed
    );
    let direct_rows = results
        .filter_rows_by_kind(RowKind::Detector)
        .filter(|row| results.is_row_in_question(row, ComparisonQuestion::Direct));
    let selection = match direct_rows.count() > results.verdict.direct.tests.len() {
        true => {
            " Each fold uses the variant or sweep point that is best on the other folds, and the \
             table names the best overall."
        }
        false => "",
    };
    match results.verdict.list_questions().is_empty() {
        true => format!(
            "{scores} \"Shuffled\" is the same communities with the nodes permuted, and \"no \
             comm.\" the same method without communities."
        ),
        false => format!(
            "{scores} A gain is over the stronger of two controls: no communities, and the same \
             communities shuffled among nodes of similar degree. A detector helps if its \
             interval, which is corrected for the number of detectors, is above 0 and its gain \
             reaches the margin.{selection}"
        ),
    }
}
