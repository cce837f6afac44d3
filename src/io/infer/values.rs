//! Infers the conventions of values: decimal separators, missing values and times.

use super::column_names;
use super::planner::ImportPlanner;
use crate::Hint;
use crate::io::load_options::NONE_VALUE;
use crate::io::plan::ColumnKey;
use crate::io::table::{CellKey, NumberFormat, ProfiledTable, quote_truncated_value};
use crate::io::{DecimalSeparator, FieldSeparator, Refusal, Resolution};

/// Values that either stand for a missing node or are the id of one.
const NODE_MARKERS: [&str; 14] = [
    "NA", "NaN", "nan", "N/A", "n/a", "<NA>", "NULL", "null", "None", "unknown", "Unknown",
    "UNKNOWN", "?", "\\N",
];
/// Values that either stand for a missing class or are one. The standard markers are never classes.
const CLASS_MARKERS: [&str; 9] = [
    "unknown",
    "Unknown",
    "UNKNOWN",
    "unlabeled",
    "Unlabeled",
    "unlabelled",
    "Unlabelled",
    "missing",
    "Missing",
];
/// R's marker of a missing value, and the code of Namibia and of North America.
pub const R_MARKER: &str = "NA";
const MISSING_VALUES_KEY: &str = "missing-values";

impl ImportPlanner<'_> {
    /// Sets the decimal separator of the numbers in `columns`, or asks if it changes their values.
    pub fn plan_decimal_separator(
        &mut self,
        columns: std::ops::Range<usize>,
    ) -> Result<(), Refusal> {
        let table = self.table;
        let has_form = |form| {
            columns.clone().any(|column| table.column_profile(column).has_number_format(form))
        };
        let find_value = |predicate: &dyn Fn(CellKey) -> bool| {
            let keys = table
                .iter_rows()
                .flat_map(|(_, row)| row.iter().take(columns.end).skip(columns.start));
            keys.copied().find(|&key| predicate(key))
        };
        let find_form = |form| {
            has_form(form)
                .then(|| find_value(&|key| table.cells.get_number_format(key) == form))
                .flatten()
        };
        // Spreadsheets separate with semicolons where the comma is the decimal separator.
        let has_semicolons = self.plan.separator == Some(FieldSeparator::Semicolon);
        let forms = [
            NumberFormat::Point,
            NumberFormat::Comma,
            NumberFormat::AmbiguousPoint,
            NumberFormat::AmbiguousComma,
        ]
        .map(has_form);
        let (decimal, ambiguous_key) = match forms {
            [false, false, false, false] => return Ok(()),
            _ if !table.is_schemaless() && !forms[1] && !forms[3] => {
                (DecimalSeparator::Point, None)
            }
            [true, false, ..] | [true, true, false, false] => (DecimalSeparator::Point, None),
            [false, true, ..] => (DecimalSeparator::Comma, None),
            [false, false, false, true] if has_semicolons => (DecimalSeparator::Comma, None),
            // No program writes both `1.250` and `300` as decimals: it pads both or neither.
            [false, false, true, false] if !has_semicolons => {
                let has_integer =
                    columns.clone().any(|column| table.column_profile(column).integer_count > 0);
                let is_padded = |key| {
                    table.cells.get_number_format(key) == NumberFormat::AmbiguousPoint
                        && table.cells.to_text(key).ends_with('0')
                };
                (DecimalSeparator::Point, has_integer.then(|| find_value(&is_padded)).flatten())
            }
            _ => (
                DecimalSeparator::Point,
                find_form(NumberFormat::AmbiguousComma)
                    .or_else(|| find_form(NumberFormat::AmbiguousPoint)),
            ),
        };
        self.plan.decimal = self.request.decimal.or(Some(decimal));
        let Some(key) = ambiguous_key.filter(|_| self.request.decimal.is_none()) else {
            return Ok(());
        };
        let answers = [(DecimalSeparator::Point, "point"), (DecimalSeparator::Comma, "comma")].map(
            |(separator, name)| {
                let number = table.cells.to_number(key, Some(separator)).unwrap_or_default();
                Resolution::new(format!("it is {number}"), "decimal", name)
            },
        );
        let text = format!(
            "the number {} can be read as a decimal or as thousands",
            quote_truncated_value(&table.cells.to_text(key))
        );
        Err(self.make_question_from_error(table.make_value_error(key, text), answers.to_vec()))
    }

    /// Sets which values of the id `columns` are missing nodes, or asks.
    pub fn plan_missing_nodes(&mut self, columns: &[usize]) -> Result<(), Refusal> {
        let markers = if self.has_only_two_letter_codes(columns) {
            &NODE_MARKERS[1..]
        } else {
            &NODE_MARKERS
        };
        self.plan_missing_values(
            columns,
            if self.table.is_schemaless() { markers } else { &[] },
            "node",
        )
    }

    /// Sets which values of the class `column` are missing, beyond the standard markers, or asks.
    pub fn plan_missing_classes(&mut self, column: usize) -> Result<(), Refusal> {
        if self.contains_value(&[column], R_MARKER) && !self.has_only_two_letter_codes(&[column]) {
            self.plan.missing_values.push(R_MARKER.to_owned());
        }
        self.plan_missing_values(
            &[column],
            if self.table.is_schemaless() { &CLASS_MARKERS } else { &[] },
            "class",
        )
    }

    fn plan_missing_values(
        &mut self,
        columns: &[usize],
        markers: &[&str],
        noun: &str,
    ) -> Result<(), Refusal> {
        let present: Vec<&str> =
            markers.iter().copied().filter(|marker| self.contains_value(columns, marker)).collect();
        if let Some(list) = &self.request.missing_values {
            let listed: Vec<&str> = list
                .split(',')
                .map(str::trim)
                .filter(|_| !list.eq_ignore_ascii_case(NONE_VALUE) || list == "None")
                .collect();
            let values: Vec<String> = listed
                .iter()
                .filter(|value| self.contains_value(columns, value))
                .map(|&value| value.to_owned())
                .collect();
            self.plan.missing_values.extend(values);
            if let Some(marker) =
                present.iter().find(|marker| !listed.is_empty() && !listed.contains(marker))
            {
                self.add_note(
                    format!("\"{marker}\" is read as a {noun}"),
                    Hint::set_option(MISSING_VALUES_KEY, format!("{list},{marker}")),
                );
            }
            return Ok(());
        }
        let Some(key) = present.first().and_then(|marker| self.table.cells.find_key(marker)) else {
            return Ok(());
        };
        let text = format!("\"{}\" may be a {noun} or a missing value", present[0]);
        let answers = vec![
            Resolution::new("it is a missing value", MISSING_VALUES_KEY, present.join(",")),
            Resolution::new(format!("it is a {noun}"), MISSING_VALUES_KEY, NONE_VALUE),
        ];
        Err(self.make_question_from_error(self.table.make_value_error(key, text), answers))
    }

    fn contains_value(&self, columns: &[usize], text: &str) -> bool {
        let key = self.table.cells.find_key(text);
        key.is_some_and(|key| {
            columns.iter().any(|&column| self.table.iter_column(column).any(|other| other == key))
        })
    }

    /// Whether `columns` hold [`R_MARKER`] among other two-letter codes and nothing else.
    fn has_only_two_letter_codes(&self, columns: &[usize]) -> bool {
        let (table, cells) = (self.table, &self.table.cells);
        let Some(marker) = cells.find_key(R_MARKER) else { return false };
        let keys = columns.iter().flat_map(|&column| table.iter_column(column));
        let mut texts = keys
            .filter(|&key| key != marker && !cells.is_missing(key))
            .map(|key| cells.to_text(key))
            .peekable();
        texts.peek().is_some()
            && texts
                .all(|text| text.len() == 2 && text.bytes().all(|byte| byte.is_ascii_uppercase()))
    }

    /// Assigns the role `key` (a weight or a rating) to the one free numeric column that is no time.
    /// Returns that column; `None` if no free column is numeric.
    pub fn resolve_numeric_column(&mut self, key: ColumnKey) -> Result<Option<usize>, Refusal> {
        let mut numeric = self.list_unassigned_columns();
        numeric.retain(|&column| self.table.column_profile(column).is_numeric());
        let non_time: Vec<usize> = numeric
            .iter()
            .copied()
            .filter(|&column| !is_timestamp_column(self.table, column))
            .take(2)
            .collect();
        let text = match (&numeric[..], &non_time[..]) {
            ([], _) => return Ok(None),
            (_, &[column]) if !is_elapsed_time_candidate(self.table, column) => {
                self.assign_column(key, column);
                return Ok(Some(column));
            }
            (_, [column]) | ([column, ..], []) => {
                format!(
                    "{} may be a {} or a time",
                    self.describe_column(*column),
                    key.display_name()
                )
            }
            _ => format!(
                "has {} columns, and it is unclear which is the {}",
                self.table.width,
                key.display_name()
            ),
        };
        Err(self.make_column_question(text, key, &numeric))
    }
}

fn iter_numbers(table: &ProfiledTable, column: usize) -> impl Iterator<Item = f64> + Clone {
    table.iter_column(column).filter_map(|key| table.cells.to_number(key, None))
}

/// Whether the numbers of `column` are all years, or all as large as Unix times.
pub fn is_timestamp_column(table: &ProfiledTable, column: usize) -> bool {
    let is_year = |value: f64| value.fract() == 0.0 && (1800.0..=2100.0).contains(&value);
    table.column_profile(column).number_count() > 0
        && (iter_numbers(table, column).all(|value| value >= 1e7)
            || iter_numbers(table, column).all(is_year))
}

/// Whether `column` holds integers that are mostly as large as seconds since a start.
fn is_elapsed_time_candidate(table: &ProfiledTable, column: usize) -> bool {
    const MIN_ROWS: usize = 20;
    const MIN_MEDIAN: u32 = 10_000;
    let (profile, keys) = (table.column_profile(column), table.iter_column(column));
    profile.integer_count >= MIN_ROWS
        && profile.other_number_count == 0
        && 2 * keys.filter(|key| key.as_integer() > Some(MIN_MEDIAN)).count()
            > profile.integer_count
}

/// Whether `table` may be a node-by-item matrix: one row per node, under a header of unknown names,
/// with many columns of numbers, or numbers that take few values.
pub fn is_wide_format_candidate(table: &ProfiledTable) -> bool {
    const MAX_DISTINCT_VALUES: usize = 11;
    let has_few_values = || {
        let values = table.collect_distinct_keys(1);
        values.len() <= MAX_DISTINCT_VALUES && values.len() < table.row_count()
    };
    let is_numeric = |column: usize| {
        table.column_profile(column).text_count == 0
            || table.iter_column(column).all(|key| {
                table.cells.is_number(key)
                    || table.cells.is_missing(key)
                    || table.cells.to_text(key) == R_MARKER
            })
    };
    let is_role_name = |name: &str| {
        use column_names::{ITEM, RATING, SOURCE, TARGET, TIME, USER, WEIGHT};
        [SOURCE, TARGET, WEIGHT, TIME, USER, ITEM, RATING]
            .iter()
            .any(|names| column_names::find_name_rank(name, names).is_some())
    };
    !table.header().is_empty()
        && table.width > 2
        && table.row_count() > 2
        && 3 * table.header()[1..].iter().filter(|name| is_role_name(name)).count()
            < table.width - 1
        && (1..table.width.min(100)).all(is_numeric)
        && (table.width > 4 || has_few_values())
        && !table.collect_distinct_keys(0).has_duplicate()
}
