//! Infers which rows of a table are titles, the header and totals. Nothing else decides this.

use super::column_names::{self, is_known_name, normalize_name};
use super::dialect::DialectEvidence;
use crate::graph::Ids;
use crate::io::FieldSeparator;
use crate::io::table::{CellKey, CellStore, HeaderLayout, RawTable, is_number, is_sequence_from};

/// The most rows that can precede the data.
const MAX_PREAMBLE_ROWS: usize = 20;
/// The most rows above a header of known names that can be as wide as the header.
const MAX_FULL_WIDTH_TITLE_ROWS: usize = 3;
/// The number of leading columns whose values count as evidence.
const EVIDENCE_COLUMNS: usize = 8;
const MAX_HEADER_CELLS: usize = 1_000_000;

/// What the user, or the graph, says about a table's header.
#[derive(Default)]
pub struct HeaderOptions<'a> {
    pub has_header: Option<bool>,
    pub skipped_rows: Option<usize>,
    /// The graph's ids, for a table about its nodes.
    pub node_ids: Option<&'a Ids>,
    /// Whether a node has many rows, as in ratings.
    pub has_repeated_nodes: bool,
}

/// Returns where the data of `cells` starts, and the names of its columns.
pub fn infer_header(
    raw: &RawTable,
    cells: &CellStore,
    dialect: &DialectEvidence,
    options: &HeaderOptions,
) -> HeaderLayout {
    if !raw.metadata.is_schemaless || !raw.header.is_empty() || cells.row_count() == 0 {
        return HeaderLayout { names: raw.header.clone(), ..HeaderLayout::default() };
    }
    let first_index = options.skipped_rows.unwrap_or(0).min(cells.row_count() - 1);
    let rows = LeadingRows::new(cells, first_index, dialect.separator);
    let named_header = rows.find_header_by_names();
    let (mut index, mut has_header_row) = match named_header {
        _ if dialect.is_konect => (0, false),
        Some(index) => (index, true),
        None => rows.find_first_row_by_numbers().unwrap_or_else(|| rows.find_first_row_by_width()),
    };
    if options.skipped_rows.is_some() {
        (index, has_header_row) = (0, has_header_row && index == 0);
    }
    if let Some(ids) = options.node_ids {
        (index, has_header_row) =
            rows.find_first_row_by_ids(index, ids, named_header.is_some()).unwrap_or_else(|| {
                (
                    index,
                    rows.is_header_by_ids(index, ids, options.has_repeated_nodes)
                        .unwrap_or(has_header_row),
                )
            });
    }
    has_header_row = options.has_header.unwrap_or(has_header_row);
    let skipped_rows = options.skipped_rows.unwrap_or(index).min(cells.row_count());
    let has_header_row = has_header_row && skipped_rows < cells.row_count();
    let mut layout = HeaderLayout { skipped_rows, has_header_row, ..HeaderLayout::default() };
    // The column numbers that pandas writes above a few columns are not names.
    if has_header_row && !(rows.texts[index].len() <= 4 && is_sequence_from(0, &rows.texts[index]))
    {
        layout.names = rows.texts[index].clone();
        if rows.has_unnamed_index(index) {
            layout.names.insert(0, String::new());
        }
    } else if !has_header_row && options.has_header.is_none() {
        layout.names = rows.find_comment_header(dialect, skipped_rows);
    }
    let is_repeatable = has_header_row
        && !rows.has_recurring_value(index)
        && !layout.names.iter().all(|name| name.is_empty() || is_number(name));
    layout.excluded_rows = rows.find_excluded_rows(
        layout.first_data_row(),
        is_repeatable.then(|| cells.row(skipped_rows)),
    );
    layout
}

/// The first rows of a table as text, with the evidence that all later rows give about them.
struct LeadingRows<'a> {
    cells: &'a CellStore,
    /// The index in `cells` of `texts[0]`.
    first_index: usize,
    texts: Vec<Vec<String>>,
    separator: Option<FieldSeparator>,
    /// Bit `i` says that a word of row `i` recurs in a different later row, as an id does.
    recurrence_mask: u32,
    /// The index in `cells` of the first row that counts as data for the evidence.
    body_start: usize,
    /// The most common and the largest length of those rows.
    modal_width: usize,
    max_width: usize,
}

impl<'a> LeadingRows<'a> {
    fn new(cells: &'a CellStore, first_index: usize, separator: Option<FieldSeparator>) -> Self {
        let to_texts = |row: &[CellKey]| {
            row.iter().take(MAX_HEADER_CELLS).map(|&key| cells.to_text(key).into_owned()).collect()
        };
        let texts: Vec<Vec<String>> =
            cells.iter_rows_from(first_index).take(MAX_PREAMBLE_ROWS).map(to_texts).collect();
        let body_start =
            first_index + ((cells.row_count() - first_index) / 2).min(MAX_PREAMBLE_ROWS);
        let (modal_width, max_width) =
            cells.uniform_width().map(|width| (width, width)).unwrap_or_else(|| {
                let mut counts = foldhash::HashMap::<usize, usize>::default();
                cells
                    .iter_rows_from(body_start)
                    .for_each(|row| *counts.entry(row.len()).or_default() += 1);
                let modal = counts.iter().max_by_key(|&(width, count)| (count, width));
                (modal.map_or(0, |entry| *entry.0), counts.keys().copied().max().unwrap_or(0))
            });
        let recurrence_mask = compute_recurrence_mask(cells, first_index, texts.len());
        Self {
            cells,
            first_index,
            texts,
            separator,
            recurrence_mask,
            body_start,
            modal_width,
            max_width,
        }
    }

    fn has_recurring_value(&self, index: usize) -> bool {
        self.recurrence_mask >> index & 1 == 1
    }

    /// Whether most cells of `column` in the body are numbers.
    fn is_numeric_column(&self, column: usize) -> bool {
        let keys =
            self.cells.iter_rows_from(self.body_start).map(|row| CellKey::from_row(row, column));
        let row_count = keys.len();
        4 * keys.filter(|&key| self.cells.is_number(key)).count() >= 3 * row_count
    }

    /// Returns the first row with at least two known column names, unless data precedes it.
    fn find_header_by_names(&self) -> Option<usize> {
        let rows = &self.texts;
        let index = (0..rows.len()).find(|&index| {
            let row = &rows[index];
            let known_count = row.iter().take(1000).filter(|cell| is_known_name(cell)).count();
            let is_sentence = self.separator == Some(FieldSeparator::Space)
                && row.len() > self.modal_width + 1
                && 2 * known_count < row.len();
            let may_be_data =
                self.has_recurring_value(index) || is_first_in_id_sequence(row, &rows[index + 1..]);
            known_count >= 2
                && !is_sentence
                && !row.iter().take(3).any(|cell| is_number(cell))
                && (known_count >= 3 || is_standard_header(row) || !may_be_data)
        })?;
        let mut same_width_rows = (0..index).filter(|&earlier| {
            count_non_empty_cells(&rows[earlier]) == count_non_empty_cells(&rows[index])
        });
        let is_numeric = |row: &[String]| row.len() > 1 && row.iter().all(|cell| is_number(cell));
        // Single letters, such as `u v`, are as likely ids as names.
        let is_weak = rows[index].iter().all(|name| name.len() < 2);
        let max_title_count = if is_weak { 0 } else { MAX_FULL_WIDTH_TITLE_ROWS };
        let follows_data = same_width_rows.clone().count() > max_title_count
            || same_width_rows
                .any(|earlier| is_numeric(&rows[earlier]) || self.has_recurring_value(earlier));
        (!follows_data).then_some(index)
    }

    /// In a table with numeric columns, returns the first row after any titles, and whether it is a header.
    fn find_first_row_by_numbers(&self) -> Option<(usize, bool)> {
        let (rows, width) = (&self.texts, self.modal_width);
        if rows[0].len() == width && rows[0].iter().all(|cell| is_number(cell)) {
            return Some((0, false));
        }
        let numeric_columns: Vec<usize> = (0..width.min(EVIDENCE_COLUMNS))
            .filter(|&column| self.is_numeric_column(column))
            .collect();
        numeric_columns.first()?;
        let start = (0..rows.len()).find(|&index| {
            let row = &rows[index];
            self.has_recurring_value(index)
                || if row.len() == width {
                    numeric_columns.iter().any(|&column| is_number(&row[column]))
                } else {
                    row.iter().rev().take(2).all(|cell| is_number(cell))
                        || is_number(&row[0]) && has_number(&row[1..])
                }
        })?;
        // pandas writes `,0,1` above its index and unnamed columns.
        if rows[start].first().is_some_and(String::is_empty)
            && rows
                .get(start + 1)
                .is_some_and(|next| next.first().is_some_and(|cell| !cell.is_empty()))
        {
            return Some((start, true));
        }
        let is_full_width = |row: &Vec<String>| {
            let covers_ragged_rows = self.max_width > width
                && row.len() >= self.max_width
                && self.separator != Some(FieldSeparator::Space);
            (row.len() == width || covers_ragged_rows) && 2 * count_non_empty_cells(row) > row.len()
        };
        // More rows of words than a title and a header are data with both numeric and text ids.
        if rows[..start].iter().filter(|row| is_full_width(row)).count() > 2 {
            return None;
        }
        let is_r_header =
            |row: &Vec<String>| row.len() > 1 && row.len() + 1 == width && rows[start][0] == "1";
        let has_header =
            rows[..start].last().is_some_and(|row| is_full_width(row) || is_r_header(row));
        Some((start - usize::from(has_header), has_header))
    }

    /// In a table of words, returns the first row after any titles, and whether it is a header.
    fn find_first_row_by_width(&self) -> (usize, bool) {
        let rows = &self.texts;
        let is_header = |index: usize| self.has_numbered_names(index);
        let is_title = |index: usize| {
            let row = &rows[index];
            let is_irregular = row.len() != self.modal_width
                && (count_non_empty_cells(row) == 1 || !has_number(row));
            self.modal_width > 1
                && is_irregular
                && !self.has_recurring_value(index)
                && !is_header(index)
        };
        let start = (0..rows.len()).find(|&index| !is_title(index)).unwrap_or(0);
        (start, is_header(start))
    }

    /// Whether the row has names like `Person A, Person B` or `Friend 1, Friend 2`, and no later row does.
    fn has_numbered_names(&self, index: usize) -> bool {
        let later_rows = &self.texts[index + 1..];
        column_names::find_numbered_pair(&self.texts[index]).is_some_and(|(_, stem)| {
            !later_rows.is_empty()
                && !later_rows.iter().flatten().any(|cell| normalize_name(cell).starts_with(&stem))
        })
    }

    /// Returns a better start than row `index`, and whether it is a header, if the graph's `ids` show
    /// one: an earlier row of nodes, or a name such as `vertex` directly above the first node.
    fn find_first_row_by_ids(
        &self,
        index: usize,
        ids: &Ids,
        has_named_header: bool,
    ) -> Option<(usize, bool)> {
        let is_node = |id: &String| ids.position(id).is_some();
        let first_node_row = self.texts.iter().position(|row| row.first().is_some_and(is_node))?;
        if first_node_row < index && self.texts[first_node_row].iter().all(is_node) {
            return Some((first_node_row, false));
        }
        let previous_index = first_node_row.checked_sub(1).filter(|_| !has_named_header)?;
        let name = self.texts[previous_index].first()?;
        column_names::find_name_rank(name, column_names::NODE).map(|_| (previous_index, true))
    }

    /// Returns whether the row is a header, if the graph's `ids` decide that.
    fn is_header_by_ids(&self, index: usize, ids: &Ids, has_repeated_nodes: bool) -> Option<bool> {
        let (row, is_node) = (&self.texts[index], |id: &str| ids.position(id).is_some());
        let first_column = self
            .cells
            .iter_rows_from(self.first_index + index + 1)
            .map(|row| CellKey::from_row(row, 0));
        if row.len() > 1
            && self.separator != Some(FieldSeparator::Space)
            && is_sequence_from(0, row)
        {
            // pandas writes `0,1` above unnamed columns. Node 0 then has a second row, or does not exist.
            let has_second_row = first_column.clone().any(|key| key.as_integer() == Some(0));
            let is_only_duplicate = || {
                has_second_row
                    && !crate::io::table::KeySet::from_keys(self.cells, first_column)
                        .has_duplicate()
            };
            return Some(if has_repeated_nodes {
                row.len() > 2 && !is_node("0")
            } else {
                let mut later_rows = self.cells.iter_rows_from(self.first_index + index + 1);
                let is_class =
                    later_rows.any(|row| CellKey::from_row(row, 1).as_integer() == Some(1));
                is_only_duplicate() || !is_node("0") && !is_class
            });
        }
        if row.iter().all(|cell| is_node(cell)) && !is_standard_header(row) {
            return Some(false);
        }
        let later_rows = &self.texts[index + 1..];
        let node_row_count =
            later_rows.iter().filter(|row| row.first().is_some_and(|id| is_node(id))).count();
        if row.len() < 2 || 2 * node_row_count <= later_rows.len() {
            None
        } else if is_node(&row[0]) && !row.iter().any(|name| is_known_name(name)) {
            Some(false)
        } else {
            let is_foreign = !has_number(row) && !row.iter().any(|cell| is_node(cell));
            (is_foreign && !self.has_recurring_value(index)).then_some(true)
        }
    }

    /// Whether the header lacks a name for a first column of row numbers, as R and pandas print it.
    /// Between commas, a surplus cell is more likely the rest of a decimal number.
    fn has_unnamed_index(&self, index: usize) -> bool {
        let first_column = || self.texts[index + 1..].iter().filter_map(|row| row.first());
        self.modal_width == self.texts[index].len() + 1
            && self.separator != Some(FieldSeparator::Comma)
            && (0..2).any(|first| is_sequence_from(first, first_column()))
    }

    /// Returns the column names that KONECT fixes or that the last leading comment gives.
    fn find_comment_header(&self, dialect: &DialectEvidence, data_start: usize) -> Vec<String> {
        if dialect.comment_names[1].is_empty() {
            return Vec::new();
        }
        let leading_widths =
            self.cells.iter_rows_from(data_start).take(2 * MAX_PREAMBLE_ROWS).map(<[_]>::len);
        let width = leading_widths.fold(self.max_width, usize::max);
        if dialect.is_konect {
            return ["source", "target", "weight", "time"]
                .iter()
                .take(width.max(2))
                .map(|&name| name.into())
                .collect();
        }
        let is_header = |names: &&Vec<String>| {
            let is_delimited = self.separator != Some(FieldSeparator::Space)
                && **names == dialect.comment_names[0]
                && **names != dialect.comment_names[1];
            let known_count = names.iter().filter(|name| is_known_name(name)).count();
            names.len() == width
                && (known_count >= 2 || is_delimited && width > 3 && !has_number(names))
        };
        dialect.comment_names.iter().find(is_header).cloned().unwrap_or_default()
    }

    /// Returns the rows that repeat `header`, as in concatenated files, or total the numeric ids above.
    fn find_excluded_rows(&self, data_start: usize, header: Option<&[CellKey]>) -> Vec<usize> {
        let Some(first_row) =
            self.cells.iter_rows_from(data_start).next().filter(|_| self.cells.value_count() > 1)
        else {
            return Vec::new();
        };
        let column = first_row.iter().position(|&key| key != CellKey::EMPTY).unwrap_or(0);
        let numeric_count = self
            .texts
            .iter()
            .filter(|row| row.get(column).is_some_and(|cell| is_number(cell)))
            .count();
        let may_have_totals = 2 * numeric_count
            >= self
                .texts
                .len()
                .saturating_sub(data_start - self.first_index.min(data_start) + 1)
                .max(1);
        let is_total = |key: CellKey| {
            let label = self.cells.to_text(key);
            ["total", "totals", "sum", "grand total"]
                .iter()
                .any(|name| label.trim_end_matches(':').eq_ignore_ascii_case(name))
        };
        let rows = (data_start..self.cells.interned_row_count())
            .zip(self.cells.iter_rows_from(data_start));
        let excluded = rows.filter(|(_, row)| {
            let key = CellKey::from_row(row, column);
            key.as_integer().is_none()
                && (header
                    .is_some_and(|header| header[0] == CellKey::from_row(row, 0) && header == *row)
                    || may_have_totals && is_total(key))
        });
        excluded.map(|(index, _)| index).collect()
    }
}

/// Computes [`LeadingRows::recurrence_mask`] for `row_count` rows from `first_index`, in one pass.
fn compute_recurrence_mask(cells: &CellStore, first_index: usize, row_count: usize) -> u32 {
    // For each stored value, the leading rows that hold it. Their values were stored first.
    let (mut value_masks, mut pending_mask, mut recurrence_mask) = (Vec::<u32>::new(), 0, 0);
    let rows = cells
        .iter_rows_from(first_index)
        .take(cells.interned_row_count().saturating_sub(first_index));
    for (index, row) in rows.enumerate() {
        for value_index in row.iter().filter_map(|key| key.value_index()) {
            let mut candidates = value_masks.get(value_index).map_or(0, |mask| mask & pending_mask);
            while candidates != 0 {
                let earlier = candidates.trailing_zeros();
                candidates &= candidates - 1;
                if cells.row(first_index + earlier as usize) != row {
                    recurrence_mask |= 1 << earlier;
                    pending_mask &= !(1 << earlier);
                }
            }
        }
        if index < row_count {
            let words = row
                .iter()
                .take(EVIDENCE_COLUMNS)
                .filter(|&&key| key != CellKey::EMPTY && !cells.is_number(key));
            for value_index in words.filter_map(|key| key.value_index()) {
                value_masks.resize(value_masks.len().max(value_index + 1), 0);
                value_masks[value_index] |= 1 << index;
                pending_mask |= 1 << index;
            }
        } else if pending_mask == 0 {
            break;
        }
    }
    recurrence_mask
}

fn count_non_empty_cells(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

fn has_number(row: &[String]) -> bool {
    row.iter().any(|cell| is_number(cell))
}

/// Whether `row` starts as the most common headers do, which outweighs those words being ids too.
fn is_standard_header(row: &[String]) -> bool {
    let names: Vec<String> = row.iter().take(2).map(|name| normalize_name(name)).collect();
    ["source target", "node label", "node community", "id name", "id label"]
        .contains(&&*names.join(" "))
}

/// Whether `row` starts with an id such as `node1`, of a series that continues in `later_rows`.
fn is_first_in_id_sequence(row: &[String], later_rows: &[Vec<String>]) -> bool {
    fn strip_digits(cell: &str) -> &str {
        cell.trim_end_matches(|c: char| c.is_ascii_digit())
    }
    let stem = row.first().map(|cell| strip_digits(cell)).filter(|stem| *stem != row[0]);
    stem.is_some()
        && later_rows
            .iter()
            .any(|other| other != row && other.first().map(|cell| strip_digits(cell)) == stem)
}
