//! A method's predictions, and their export with the dataset's ids.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;
use std::ops::Index;

use super::{PredictionColumnKind, PredictionTarget, TaskDescriptor};
use crate::data::Dataset;
use crate::graph::NONE;
use crate::util::csv::write_csv_record;

/// One row of [`Predictions`], indexed by column name. A missing value is NaN.
#[derive(Clone, Debug)]
pub struct NamedPredictionRow {
    task: &'static TaskDescriptor,
    values: Vec<f64>,
}

impl Index<&str> for NamedPredictionRow {
    type Output = f64;

    /// # Panics
    /// If the task has no prediction column named `column`.
    fn index(&self, column: &str) -> &f64 {
        &self.values[self.task.find_column_index(column)]
    }
}

/// A table with the task's [`TaskDescriptor::columns`].
#[derive(Clone, Debug)]
pub struct Predictions {
    task: &'static TaskDescriptor,
    /// The pairs to predict with a model of all the data. An item without ratings is [`NONE`].
    pub requested_pairs: Vec<[u32; 2]>,
    /// The ids of the items without ratings, by index in [`Self::requested_pairs`].
    pub new_items: BTreeMap<usize, String>,
    values: Vec<f64>,
}

/// Marks a field without a value.
pub(super) const MISSING_VALUE: f64 = f64::NAN;

/// Encodes a node, item or class index as a field; [`NONE`] becomes [`MISSING_VALUE`].
pub(super) fn encode_index(index: u32) -> f64 {
    if index == NONE { MISSING_VALUE } else { index.into() }
}

impl Predictions {
    /// Creates an empty table for `task`.
    pub fn new(task: &'static TaskDescriptor) -> Self {
        Self { task, requested_pairs: Vec::new(), new_items: BTreeMap::new(), values: Vec::new() }
    }

    /// Appends a row of `(column name, value)` fields. Omitted columns are [`MISSING_VALUE`].
    pub(super) fn push_row(&mut self, fields: impl IntoIterator<Item = (&'static str, f64)>) {
        let start = self.values.len();
        self.values.resize(start + self.task.columns.len(), MISSING_VALUE);
        for (column, value) in fields {
            self.values[start + self.task.find_column_index(column)] = value;
        }
    }

    /// The names and kinds of the columns.
    pub fn columns(&self) -> &'static [(&'static str, PredictionColumnKind)] {
        self.task.columns
    }

    /// Returns the rows in the order of the requested pairs; without those by the rank column, if
    /// the task has one, and otherwise by node. A missing value is NaN.
    pub fn collect_sorted_rows(&self) -> Vec<&[f64]> {
        let mut rows: Vec<&[f64]> = self.values.chunks(self.columns().len()).collect();
        if self.requested_pairs.is_empty() {
            let is_pair_target = matches!(
                self.task.prediction_target,
                PredictionTarget::NodePairs | PredictionTarget::UserItemPairs
            );
            rows.sort_by_key(|row| (row[0] as u32, if is_pair_target { row[1] as u32 } else { 0 }));
            // Two folds can sample the same pair.
            rows.dedup_by(|a, b| is_pair_target && a[..2] == b[..2]);
            if let Some(rank) =
                self.columns().iter().position(|&(_, kind)| kind == PredictionColumnKind::Rank)
            {
                rows.sort_by(|a, b| b[rank].total_cmp(&a[rank]));
            }
        }
        rows
    }

    /// Returns the rows of [`Self::collect_sorted_rows`], indexable by column name.
    pub fn collect_named_rows(&self) -> Vec<NamedPredictionRow> {
        let rows = self.collect_sorted_rows().into_iter();
        rows.map(|values| NamedPredictionRow { task: self.task, values: values.to_vec() }).collect()
    }

    /// Formats [`Self::collect_sorted_rows`] with the ids of `data`; a missing value is `None`.
    pub fn iter_records<'a>(
        &'a self,
        data: &'a Dataset,
    ) -> impl Iterator<Item = Vec<Option<Cow<'a, str>>>> {
        let format_field = move |row: usize, value: f64, kind: PredictionColumnKind| {
            let ids = match kind {
                PredictionColumnKind::Item if value.is_nan() => {
                    return self.new_items.get(&row).map(Cow::from);
                }
                _ if value.is_nan() => return None,
                PredictionColumnKind::Node => &data.ids,
                PredictionColumnKind::Item => data.ratings.as_ref()?.item_ids(),
                PredictionColumnKind::Class => data.labels.as_ref()?.classes(),
                PredictionColumnKind::Number | PredictionColumnKind::Rank => {
                    return Some((value as f32).to_string().into());
                }
            };
            Some(ids.get(value as u32).into())
        };
        self.collect_sorted_rows().into_iter().enumerate().map(move |(index, row)| {
            row.iter()
                .zip(self.columns())
                .map(|(&value, &(_, kind))| format_field(index, value, kind))
                .collect()
        })
    }

    /// Writes the rows as CSV, escaping ids that a spreadsheet would evaluate as formulas.
    ///
    /// # Errors
    /// If writing to `output` fails.
    pub fn write_csv(&self, data: &Dataset, output: &mut dyn io::Write) -> io::Result<()> {
        let mut writer = io::BufWriter::new(output);
        write_csv_record(&mut writer, self.columns().iter().map(|(name, _)| name))?;
        for record in self.iter_records(data) {
            write_csv_record(&mut writer, record.into_iter().map(Option::unwrap_or_default))?;
        }
        io::Write::flush(&mut writer)
    }
}
