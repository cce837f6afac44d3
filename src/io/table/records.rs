//! In-memory rows, for formats that are parsed in one pass.

use foldhash::HashMap;

use super::{RawCell, RawTable, RowSource, RowVisitor, quote_truncated_value};
use crate::io::ReasonCount;

/// Maximum number of node attributes, and of edge attributes.
const MAX_COLUMNS: usize = 20_000;

/// Set in a stored column index if the cell is an integer with no entry in `RowBuffer::text`.
const INTEGER_FLAG: u32 = 1 << 31;
/// Maximum length of a column's default value, which every row may copy. No class or name is
/// longer.
const MAX_DEFAULT_BYTES: usize = 200;

/// Sparse row storage: only non-empty cells are stored.
#[derive(Default)]
pub struct RowBuffer {
    text: String,
    /// Per cell: the column index, and the text length in bytes or the integer value.
    cells: Vec<(u32, u32)>,
    /// Per row: the cell count, and the 1-based line number or 0.
    rows: Vec<(u32, u32)>,
    pending_cell_count: u32,
    width: usize,
    /// Per column: the value for rows that have no cell in it.
    defaults: Vec<String>,
    /// The number of leading columns that hold aliases, and the map from alias to node id.
    id_aliases: (usize, HashMap<String, String>),
}

impl RowBuffer {
    /// Appends a cell to the current row, unless `value` is empty.
    pub fn push_text(&mut self, column: usize, value: &str) {
        if let Ok(length @ 1..) = u32::try_from(value.len()) {
            self.text.push_str(value);
            self.push_cell(column, 0, length);
        }
    }

    /// Appends an empty cell, which overrides the default of `column`.
    pub fn push_empty_cell(&mut self, column: usize) {
        if column < self.defaults.len() {
            self.push_cell(column, 0, 0);
        }
    }

    /// Appends an integer cell. Values below 10^9 are stored without formatting them as text.
    pub fn push_integer(&mut self, column: usize, number: u64) {
        match number {
            ..1_000_000_000 => self.push_cell(column, INTEGER_FLAG, number as u32),
            _ => self.push_text(column, &number.to_string()),
        }
    }

    fn push_cell(&mut self, column: usize, flags: u32, value: u32) {
        self.cells.push((column as u32 | flags, value));
        self.pending_cell_count += 1;
        self.width = self.width.max(column + 1);
    }

    /// Ends the current row. `line` is its 1-based line number, or 0 if it has none.
    pub fn end_row(&mut self, line: u64) {
        self.rows.push((std::mem::take(&mut self.pending_cell_count), line as u32));
    }

    /// Appends a complete row.
    pub fn push_row(&mut self, line: u64, values: &[&str]) {
        values.iter().enumerate().for_each(|(column, value)| self.push_text(column, value));
        self.end_row(line);
    }

    /// Makes scans replace each value in the first `column_count` columns by its entry in `ids`.
    pub fn set_id_aliases(&mut self, column_count: usize, ids: HashMap<String, String>) {
        self.id_aliases = (column_count, ids);
    }

    fn resolve_alias(&self, alias: &str) -> Result<&str, String> {
        self.id_aliases.1.get(alias).map(String::as_str).ok_or_else(|| {
            format!("references the undeclared node {}", quote_truncated_value(alias))
        })
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }
}

impl RowSource for RowBuffer {
    fn scan_rows(&self, visit: &mut RowVisitor) -> Result<Vec<ReasonCount>, (usize, String)> {
        let default_text = |column: usize| self.defaults.get(column).map_or("", String::as_str);
        let default_cell = |column: usize| RawCell::Text(default_text(column).into());
        let mut row: Vec<RawCell> =
            (0..self.width.max(self.defaults.len())).map(default_cell).collect();
        let (mut text, mut cells) = (self.text.as_str(), self.cells.as_slice());
        for (position, &(count, _)) in self.rows.iter().enumerate() {
            let row_cells;
            (row_cells, cells) = cells.split_at(count as usize);
            let mut width = self.defaults.len();
            for &(tagged_column, value) in row_cells {
                let column = (tagged_column & !INTEGER_FLAG) as usize;
                row[column] = match tagged_column & INTEGER_FLAG {
                    0 => {
                        let cell;
                        (cell, text) = text.split_at(value as usize);
                        RawCell::Text(cell.into())
                    }
                    _ => RawCell::Integer(value),
                };
                if column < self.id_aliases.0 {
                    let id = self
                        .resolve_alias(&row[column].as_text())
                        .map_err(|error| (position, error))?;
                    row[column] = RawCell::Text(id.into());
                }
                width = width.max(column + 1);
            }
            if !visit(position, &row[..width]) {
                break;
            }
            for column in row_cells.iter().map(|cell| (cell.0 & !INTEGER_FLAG) as usize) {
                row[column] = default_cell(column);
            }
        }
        Ok(Vec::new())
    }

    fn end_position(&self) -> usize {
        self.rows.len()
    }

    fn find_line_number(&self, position: usize) -> Option<u64> {
        Some(self.rows[position].1.into()).filter(|&line| line > 0)
    }
}

/// A [`RowBuffer`] that gains a named column for each new attribute.
pub struct RawTableBuilder {
    pub rows: RowBuffer,
    header: Vec<String>,
    columns: HashMap<String, usize>,
    fixed_column_count: usize,
}

impl RawTableBuilder {
    /// Creates a builder with the format's `fixed_columns`. An attribute with the same name as a
    /// fixed column gets a separate column.
    pub fn new(fixed_columns: &[&str]) -> Self {
        let header = fixed_columns.iter().map(|&name| name.to_owned()).collect();
        Self {
            rows: RowBuffer::default(),
            header,
            columns: HashMap::default(),
            fixed_column_count: fixed_columns.len(),
        }
    }

    /// Returns the column index of the attribute `name`.
    pub fn get_or_insert_column(&mut self, name: &str) -> Result<usize, String> {
        if let Some(&column) = self.columns.get(name) {
            return Ok(column);
        }
        if self.header.len() - self.fixed_column_count >= MAX_COLUMNS {
            return Err(format!("has more than the limit of {MAX_COLUMNS} attributes"));
        }
        self.columns.insert(name.to_owned(), self.header.len());
        self.header.push(name.to_owned());
        Ok(self.header.len() - 1)
    }

    /// Returns whether an attribute is called `name`, in any letter case.
    pub fn has_attribute(&self, name: &str) -> bool {
        self.columns.keys().any(|attribute| attribute.eq_ignore_ascii_case(name))
    }

    /// Sets the attribute `name` in the current row.
    pub fn set_attribute(&mut self, name: &str, value: &str) -> Result<(), String> {
        let column = self.get_or_insert_column(name)?;
        self.rows.push_text(column, value);
        Ok(())
    }

    /// Sets the value of `column` for rows that have no cell in it.
    pub fn set_default(&mut self, column: usize, value: &str) {
        let defaults = &mut self.rows.defaults;
        defaults.resize(defaults.len().max(column + 1), String::new());
        defaults[column] = value[..value.floor_char_boundary(MAX_DEFAULT_BYTES)].to_owned();
    }

    pub fn build(self, format: &'static str) -> RawTable {
        RawTable::new(
            format,
            &self.header.iter().map(String::as_str).collect::<Vec<_>>(),
            self.rows,
        )
    }
}
