//! The descriptor of a file format, and the context and error type of its parser.

use crate::io::Request;
use crate::io::memory_budget::MemoryBudget;
use crate::io::table::RawTable;
use crate::io::zip_reader::ZipReader;
use crate::{Error, Hint, Result};

/// A readable file format.
pub struct FileFormat {
    /// The name in reports and messages.
    pub name: &'static str,
    /// The usual file extensions, in lowercase and without the dot.
    pub extensions: &'static [&'static str],
    /// Whether a file with one of `extensions` that matches no format is rejected. Otherwise it is
    /// read as delimited text, where a corrupt file could be mistaken for an edge list.
    pub requires_signature: bool,
    pub reader: FormatReader,
}

/// The content test and the parser of a format, by the kind of input that they take.
pub enum FormatReader {
    Binary {
        is_match: fn(&[u8]) -> bool,
        parse: fn(&[u8], &mut ParseContext) -> ParseResult,
    },
    /// A format whose container is a zip archive.
    Zip {
        is_match: fn(&ZipReader) -> bool,
        parse: fn(&mut ZipReader, &mut ParseContext) -> ParseResult,
    },
    Text {
        /// Takes the text without leading whitespace, and whether the file has one of the format's
        /// extensions. Only a format without a reliable signature uses the latter.
        is_match: fn(&str, bool) -> bool,
        parse: fn(String, &mut ParseContext) -> ParseResult,
    },
}

/// The options and the memory budget of the current load.
pub struct ParseContext<'a> {
    pub request: &'a Request,
    pub budget: &'a mut MemoryBudget,
}

/// A parser's error. The caller adds the file name.
#[derive(Debug)]
pub struct ParseError {
    /// The 1-based line number.
    pub line: Option<u64>,
    pub message: String,
    pub hint: Option<Hint>,
}

pub type ParseResult<T = Vec<RawTable>> = Result<T, ParseError>;

impl ParseError {
    pub fn at_line(line: u64, message: impl ToString) -> Self {
        Self { line: Some(line), message: message.to_string(), hint: None }
    }

    #[must_use]
    pub fn with_hint(self, hint: Hint) -> Self {
        Self { hint: Some(hint), ..self }
    }

    pub fn into_file_error(self, file: &str) -> Error {
        Error::File { file: file.to_owned(), line: self.line, message: self.message }
            .with_hint(self.hint)
    }
}

impl<T: Into<String>> From<T> for ParseError {
    fn from(message: T) -> Self {
        Self { line: None, message: message.into(), hint: None }
    }
}
