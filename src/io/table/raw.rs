//! A table as a format returns it, before its rows are loaded.

use std::ops::Range;
use std::rc::Rc;

use super::RawCell;
use crate::Error;
use crate::io::{ReasonCount, TableRole};

/// Receives a row's position and cells, and returns whether to continue.
pub type RowVisitor<'a> = dyn FnMut(usize, &[RawCell]) -> bool + 'a;

/// The rows of a [`RawTable`].
pub trait RowSource {
    /// Visits each non-empty row, and returns the counts of skipped lines. An error has its position.
    fn scan_rows(&self, visit: &mut RowVisitor) -> Result<Vec<ReasonCount>, (usize, String)>;

    /// The text that the cells are slices of; empty if there is none.
    fn source_text(&self) -> Rc<String> {
        Rc::default()
    }

    /// A position past every row.
    fn end_position(&self) -> usize;

    /// Returns the 1-based line at `position`. Without lines, a position is a 0-based row index.
    fn find_line_number(&self, _position: usize) -> Option<u64> {
        None
    }
}

/// What a file declares about a table.
#[derive(Clone, Debug, Default)]
pub struct TableMetadata {
    /// Whether edges are directed.
    pub directed: Option<bool>,
    /// Whether each row is a separate edge, so that parallel edges add up in either direction.
    pub is_multigraph: bool,
    /// The integer ids of the nodes that exist whether or not a row names them.
    pub declared_id_range: Range<u64>,
    /// The text ids of such nodes.
    pub declared_ids: Vec<String>,
    /// Whether sources and targets are separate id spaces.
    pub bipartite: bool,
    /// The number of rows that a header declares.
    pub declared_row_count: Option<u64>,
    /// Whether the format fixes no columns, so that titles, header and shape are inferred.
    pub is_schemaless: bool,
    /// Whether the node attribute `label` is always a display name and never a class, as in Pajek.
    pub label_is_name: bool,
    /// Whether generic node attributes, such as GML's `value`, can hold a class.
    pub has_generic_class_attributes: bool,
    /// Whether the format allows the node list to omit nodes, as Pajek does.
    pub has_partial_node_list: bool,
}

/// The unparsed or parsed rows of a [`RawTable`].
pub enum TableContents {
    /// Delimited text whose dialect is not yet known.
    Text(String),
    Rows(Box<dyn RowSource>),
}

/// One table of a file.
pub struct RawTable {
    pub file: String,
    /// The sheet or variable.
    pub section_name: Option<String>,
    pub format: &'static str,
    /// The table's role, if the format fixes it.
    pub role: Option<TableRole>,
    /// The column names that the format declares; empty if it declares none.
    pub header: Vec<String>,
    pub metadata: TableMetadata,
    /// Notes to report if the table is used.
    pub notes: Vec<String>,
    pub contents: TableContents,
}

impl RawTable {
    /// Creates a table in which every row is data. The reader sets `file` afterwards.
    pub fn new(format: &'static str, header: &[&str], source: impl RowSource + 'static) -> Self {
        let header = header.iter().map(|&name| name.to_owned()).collect();
        Self {
            format,
            header,
            contents: TableContents::Rows(Box::new(source)),
            metadata: TableMetadata::default(),
            ..Self::from_text(String::new())
        }
    }

    /// Creates a table from delimited text of an unknown dialect.
    pub fn from_text(text: String) -> Self {
        Self {
            file: String::new(),
            section_name: None,
            format: "text",
            role: None,
            header: Vec::new(),
            metadata: TableMetadata { is_schemaless: true, ..TableMetadata::default() },
            notes: Vec::new(),
            contents: TableContents::Text(text),
        }
    }

    #[must_use]
    pub fn with_role(self, role: TableRole) -> Self {
        Self { role: Some(role), ..self }
    }

    /// Returns the file name, followed by the sheet or variable in brackets.
    pub fn display_name(&self) -> String {
        match &self.section_name {
            Some(section_name) => format!("{} [{section_name}]", self.file),
            None => self.file.clone(),
        }
    }

    /// Creates an error about the table as a whole.
    pub fn make_error(&self, message: impl ToString) -> Error {
        Error::in_file(self.display_name(), message)
    }

    /// Creates an error at a `position` of the table's [`RowSource`].
    pub fn make_error_at(&self, position: usize, message: impl std::fmt::Display) -> Error {
        let line = match &self.contents {
            TableContents::Rows(rows) => rows.find_line_number(position),
            TableContents::Text(_) => None,
        };
        match line {
            Some(line) => Error::at_line(self.display_name(), line, message),
            None => self.make_error(format!("row {}: {message}", position + 1)),
        }
    }
}

/// Appends `reason` to `counts`, unless `count` is 0.
pub fn push_reason_count(counts: &mut Vec<ReasonCount>, reason: &str, count: u64) {
    if count > 0 {
        counts.push(ReasonCount { reason: reason.to_owned(), count, has_note: false });
    }
}
