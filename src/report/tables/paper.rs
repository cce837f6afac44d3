//! Results in the layout of the paper's Tables 2, 4, 6 and 7.

use super::build_score_cell;
use crate::report::table::{Table, TableCell};
use crate::study::{ResultRow, Results, RowKind};
use crate::task::{DetailTable, Metric};

const COUNT_METRICS: [&str; 3] = ["precision", "recall", "f1"];

/// Returns the group under which the paper lists `row`.
fn classify_method(results: &Results, row: &ResultRow) -> &'static str {
    let detector = results.find_detector(&row.name);
    let descriptor = detector
        .and_then(|detector| crate::detect::find_descriptor(detector.spec.as_ref()?.name()).ok());
    match descriptor {
        _ if row.kind == RowKind::NoCommunities => "control",
        Some(descriptor) if descriptor.overlapping => "overlapping",
        Some(_) => "non-overlapping",
        None => "other",
    }
}

/// Tabulates the scores as the paper does: grouped into non-overlapping and overlapping detectors,
/// with one row per variant, and for anomalies one per class.
pub fn tabulate_paper_layout(results: &Results) -> Table {
    let task = results.task_descriptor();
    let mut rows: Vec<&ResultRow> = results
        .filter_rows_by_kind(RowKind::NoCommunities)
        .chain(results.filter_rows_by_kind(RowKind::Detector))
        .collect();
    rows.sort_by_key(|row| classify_method(results, row));
    let find_metrics = |names: &[&str]| -> Vec<&Metric> {
        names
            .iter()
            .filter_map(|name| task.metrics.iter().find(|metric| metric.name == *name))
            .collect()
    };
    let (metrics, by_class) = match task.about.name {
        "rating" => (find_metrics(&["rmse", "mae"]), false),
        "trust" => (find_metrics(&["precision", "recall", "f1", "auc"]), false),
        "anomaly" => (find_metrics(&["auc", "accuracy"]), true),
        _ => (task.metrics.iter().collect(), false),
    };
    let has_thresholds = !results.study.thresholds.is_empty();

    let mut header = ["kind", "detector", task.variant_label].map(str::to_owned).to_vec();
    header.extend(
        ["class", "precision", "recall", "F1", "support"]
            .map(str::to_owned)
            .into_iter()
            .filter(|_| by_class),
    );
    let published = &results.study.published;
    let is_published =
        |metric: &Metric| published.values().any(|scores| scores.contains_key(metric.name));
    for metric in &metrics {
        header.push(results.format_metric_title(metric));
        header.extend(is_published(metric).then(|| format!("paper's {}", metric.title)));
    }
    let fixed_threshold_columns = ["fixed threshold", "its precision", "its recall", "its F1"];
    header
        .extend(fixed_threshold_columns.map(str::to_owned).into_iter().filter(|_| has_thresholds));
    let mut table = Table::new(results.format_title(), header);

    let mut previous: Option<&ResultRow> = None;
    for row in rows {
        let blank_if_repeated = |text: &str, previous_text: Option<&str>| {
            if previous_text == Some(text) { TableCell::EMPTY } else { text.into() }
        };
        let mut leading_cells = [
            blank_if_repeated(
                classify_method(results, row),
                previous.map(|previous| classify_method(results, previous)),
            ),
            blank_if_repeated(
                &results.format_detector_label(&row.name),
                previous.map(|previous| results.format_detector_label(&previous.name)).as_deref(),
            ),
            row.variant.clone().unwrap_or_default().into(),
        ];
        let mut trailing_cells = Vec::new();
        for metric in &metrics {
            let value = published.get(&row.id).and_then(|scores| scores.get(metric.name));
            trailing_cells.push(build_score_cell(Some(row), metric));
            trailing_cells.extend(
                is_published(metric)
                    .then(|| value.map_or(TableCell::EMPTY, |v| format!("{v:.2}").into())),
            );
        }
        trailing_cells.extend(
            build_fixed_threshold_cells(results, row).into_iter().filter(|_| has_thresholds),
        );
        for class_cells in if by_class { build_class_rows(results, row) } else { vec![Vec::new()] }
        {
            table.rows.push([&leading_cells[..], &class_cells, &trailing_cells].concat());
            leading_cells.fill(TableCell::EMPTY);
            trailing_cells.fill(TableCell::EMPTY);
        }
        previous = Some(row);
    }
    table
}

fn build_class_rows(results: &Results, row: &ResultRow) -> Vec<Vec<TableCell>> {
    let Some(classes) = row.find_detail_table(DetailTable::CLASSES) else {
        return vec![vec![TableCell::EMPTY; 5]];
    };
    let build_row = |(index, class): (usize, &String)| {
        let support = classes.find_value(index, "support").unwrap_or_default()
            * f64::from(results.study.folds);
        let scores = COUNT_METRICS.map(|name| classes.find_value(index, name).into());
        [&[class.as_str().into()][..], &scores, &[TableCell::Count(support.round() as u64)]]
            .concat()
    };
    classes.rows.iter().enumerate().map(build_row).collect()
}

fn build_fixed_threshold_cells(results: &Results, row: &ResultRow) -> [TableCell; 4] {
    let cells = || {
        let (threshold, table) = (
            results.study.thresholds.get(&row.name)?,
            row.find_detail_table(DetailTable::THRESHOLDS)?,
        );
        let index = table.rows.iter().position(|name| name.parse() == Ok(*threshold))?;
        let [precision, recall, f1] =
            COUNT_METRICS.map(|name| table.find_value(index, name).into());
        Some([threshold.to_string().into(), precision, recall, f1])
    };
    cells().unwrap_or([TableCell::EMPTY; 4])
}
