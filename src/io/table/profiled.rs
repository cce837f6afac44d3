//! A loaded table with its header and the statistics of each whole column.

use super::{CellKey, CellStore, KeySet, NumberFormat, RawTable, TableContents, push_reason_count};
use crate::Error;
use crate::io::ReasonCount;

/// Where the data of a table starts, and what its columns are called.
#[derive(Clone, Debug, Default)]
pub struct HeaderLayout {
    /// The number of rows above the header or the data.
    pub skipped_rows: usize,
    /// Whether the next row is the header. Names can also come from the format or a comment.
    pub has_header_row: bool,
    pub names: Vec<String>,
    /// The sorted indexes of repeated headers and totals among the data.
    pub excluded_rows: Vec<usize>,
}

impl HeaderLayout {
    /// The index of the first row of data.
    pub fn first_data_row(&self) -> usize {
        self.skipped_rows + usize::from(self.has_header_row)
    }
}

/// Counts over the data rows of one column.
#[derive(Clone, Copy, Debug, Default)]
pub struct ColumnProfile {
    /// Cells that are integers from 0 to 2^31.
    pub integer_count: usize,
    /// Cells that are other finite numbers.
    pub other_number_count: usize,
    /// Cells that hold a missing-value marker.
    pub marker_count: usize,
    /// All other non-empty cells.
    pub text_count: usize,
    /// One bit for each [`NumberFormat`] that occurs.
    forms: u8,
}

impl ColumnProfile {
    pub fn number_count(&self) -> usize {
        self.integer_count + self.other_number_count
    }

    pub fn non_empty_count(&self) -> usize {
        self.number_count() + self.marker_count + self.text_count
    }

    /// Whether the column has so many numbers that its other values are errors.
    pub fn is_numeric(&self) -> bool {
        2 * (self.number_count() + self.marker_count) > self.text_count
    }

    pub fn has_number_format(&self, form: NumberFormat) -> bool {
        self.forms >> form as u8 & 1 == 1
    }
}

/// A table whose rows are loaded and whose header is known.
pub struct ProfiledTable {
    pub raw: RawTable,
    pub cells: CellStore,
    pub layout: HeaderLayout,
    /// The length of the header, or else of the longest row.
    pub width: usize,
    /// The lengths of the shortest and the longest data row.
    pub row_lengths: [usize; 2],
    profiles: Vec<ColumnProfile>,
    /// The lines that the [`RowSource`](super::RowSource) skipped.
    skipped_lines: Vec<ReasonCount>,
}

impl ProfiledTable {
    /// Creates the table and profiles its columns, in time linear in the number of cells.
    pub fn new(
        raw: RawTable,
        cells: CellStore,
        skipped_lines: Vec<ReasonCount>,
        layout: HeaderLayout,
    ) -> Self {
        const MAX_PROFILED_COLUMNS: usize = 25_000;
        let mut table = Self {
            raw,
            cells,
            layout,
            width: 0,
            row_lengths: [0; 2],
            profiles: Vec::new(),
            skipped_lines,
        };
        let (mut profiles, mut min_length, mut max_length) =
            (Vec::<ColumnProfile>::new(), usize::MAX, 0);
        // The rows after the last text of a rectangular table need not be read.
        let (data_start, row_count) = (table.layout.first_data_row(), table.cells.row_count());
        let integer_start = table.cells.uniform_width().map_or(row_count, |_| {
            table.cells.value_row_count().max(data_start).saturating_add(1).min(row_count)
        });
        for (_, row) in table.iter_rows().take_while(|&(index, _)| index < integer_start) {
            min_length = min_length.min(row.len());
            if row.len() > max_length {
                max_length = row.len();
                profiles.resize(max_length.min(MAX_PROFILED_COLUMNS), ColumnProfile::default());
            }
            for (profile, &key) in profiles.iter_mut().zip(row) {
                if key.as_integer().is_some() {
                    profile.integer_count += 1;
                    continue;
                }
                match table.cells.get_number_format(key) {
                    NumberFormat::NotNumber if key == CellKey::EMPTY => {}
                    NumberFormat::NotNumber if table.cells.is_missing(key) => {
                        profile.marker_count += 1
                    }
                    NumberFormat::NotNumber => profile.text_count += 1,
                    form => {
                        profile.other_number_count += 1;
                        profile.forms |= 1 << form as u8;
                    }
                }
            }
        }
        profiles.iter_mut().for_each(|profile| profile.integer_count += row_count - integer_start);
        table.width = if table.header().is_empty() { max_length } else { table.header().len() };
        Self { profiles, row_lengths: [min_length.min(max_length), max_length], ..table }
    }

    /// Returns the same rows under another `layout`.
    pub fn with_layout(self, layout: HeaderLayout) -> Self {
        Self::new(self.raw, self.cells, self.skipped_lines, layout)
    }

    /// The column names; empty if there are none.
    pub fn header(&self) -> &[String] {
        &self.layout.names
    }

    /// Whether the header and the shape are inferred.
    pub fn is_schemaless(&self) -> bool {
        self.raw.metadata.is_schemaless
    }

    /// The number of data rows.
    pub fn row_count(&self) -> usize {
        self.cells
            .row_count()
            .saturating_sub(self.layout.first_data_row() + self.layout.excluded_rows.len())
    }

    /// Iterates over the data rows, each with its index among all rows.
    #[inline]
    pub fn iter_rows(&self) -> impl Iterator<Item = (usize, &[CellKey])> + Clone {
        let excluded_rows = &self.layout.excluded_rows[..];
        let rows = (self.layout.first_data_row()..)
            .zip(self.cells.iter_rows_from(self.layout.first_data_row()));
        rows.filter(move |(index, _)| {
            excluded_rows.is_empty() || excluded_rows.binary_search(index).is_err()
        })
    }

    /// Iterates over the cell of each data row in `column`.
    #[inline]
    pub fn iter_column(&self, column: usize) -> impl Iterator<Item = CellKey> + Clone {
        self.iter_rows().map(move |(_, row)| CellKey::from_row(row, column))
    }

    pub fn column_profile(&self, column: usize) -> ColumnProfile {
        self.profiles.get(column).copied().unwrap_or_default()
    }

    pub fn collect_distinct_keys(&self, column: usize) -> KeySet {
        KeySet::from_keys(&self.cells, self.iter_column(column))
    }

    /// Whether `predicate` holds for the text of every non-empty cell of `column`, and there is one.
    pub fn all_cells_match(&self, column: usize, predicate: impl Fn(&str) -> bool) -> bool {
        let mut keys = self.iter_column(column).filter(|&key| key != CellKey::EMPTY);
        self.column_profile(column).non_empty_count() > 0
            && keys.all(|key| predicate(&self.cells.to_text(key)))
    }

    /// Returns the counts of the lines and rows that are not data.
    pub fn count_skipped_rows(&self) -> Vec<ReasonCount> {
        let mut counts = self.skipped_lines.clone();
        push_reason_count(
            &mut counts,
            "titles, headers or totals",
            (self.cells.row_count() - self.row_count()) as u64,
        );
        counts
    }

    /// Creates an error at the row with this `index` among all rows. It rescans the source for the line.
    pub fn make_row_error(&self, index: usize, message: impl std::fmt::Display) -> Error {
        let (mut remaining_count, mut position) = (index + 1, index);
        if let TableContents::Rows(rows) = &self.raw.contents {
            _ = rows.scan_rows(&mut |row_position, _| {
                (remaining_count, position) = (remaining_count - 1, row_position);
                remaining_count > 0
            });
        }
        self.raw.make_error_at(position, message)
    }

    /// Creates an error at the first data row that holds `key`.
    pub fn make_value_error(&self, key: CellKey, message: impl std::fmt::Display) -> Error {
        match self.iter_rows().find(|(_, row)| row.contains(&key)) {
            Some((index, _)) => self.make_row_error(index, message),
            None => self.raw.make_error(message),
        }
    }
}
