//! A table of text and numbers, which `report` writes in each format.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::util::text::{compute_precision, format_thousands};

/// Rows under named columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// The title, which may be empty.
    pub title: String,
    /// The column names.
    pub header: Vec<String>,
    /// The rows, each as long as the header.
    pub rows: Vec<Vec<TableCell>>,
}

impl Table {
    /// Creates a table without rows.
    pub fn new(title: impl ToString, header: impl IntoIterator<Item = impl ToString>) -> Self {
        let header = header.into_iter().map(|name| name.to_string()).collect();
        Self { title: title.to_string(), header, rows: Vec::new() }
    }

    /// Whether `column` contains a number, and so is right-aligned.
    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        self.rows
            .iter()
            .any(|row| matches!(row[column], TableCell::Number(_) | TableCell::Count(_)))
    }
}

/// One value in a [`Table`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TableCell {
    /// Text, which may come from the user's data. Each renderer escapes it.
    Text(String),
    /// A real number: displayed with four decimals (more if it is tiny), and exact in CSV.
    Number(f64),
    /// A non-negative integer.
    Count(u64),
    /// An undefined number.
    Undefined,
}

impl TableCell {
    /// An empty text cell.
    pub const EMPTY: Self = Self::Text(String::new());

    /// Returns the cell's text, with a number at full precision and an undefined value as `""`.
    pub fn to_exact_string(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
            Self::Count(count) => count.to_string(),
            Self::Undefined => String::new(),
        }
    }
}

impl fmt::Display for TableCell {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => formatter.write_str(text),
            Self::Number(number) if (1e-8..1e-3).contains(&number.abs()) => {
                write!(formatter, "{number:.*}", compute_precision(number.abs() / 10.0))
            }
            Self::Number(number) => write!(formatter, "{number:.4}"),
            Self::Count(count) => formatter.write_str(&format_thousands(*count)),
            Self::Undefined => formatter.write_str("undefined"),
        }
    }
}

impl From<&str> for TableCell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for TableCell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<f64> for TableCell {
    fn from(number: f64) -> Self {
        if number.is_finite() { Self::Number(number) } else { Self::Undefined }
    }
}

impl From<Option<f64>> for TableCell {
    fn from(number: Option<f64>) -> Self {
        number.map_or(Self::Undefined, Self::from)
    }
}

impl From<usize> for TableCell {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}
