//! Splits delimited text into rows and cells.
//!
//! A CSV library does not cover these tables: they also have runs of spaces between cells, spaces
//! before quotes, and lines that start with `#` and may or may not be comments.

use std::borrow::Cow;
use std::rc::Rc;

use super::{RawCell, RawTable, RowSource, RowVisitor, push_reason_count};
use crate::io::{FieldSeparator, ReasonCount};
use crate::util::text::{escape_formula, format_thousands};

/// The most cells in one row: a community of every node of a large graph.
const MAX_ROW_CELLS: usize = 10_000_000;

/// A comment marker (`#`, `%` or `//`) at the start of a line or a cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CommentPrefix {
    pub marker: u8,
    /// Whether a word follows directly, as in `#rust`.
    pub is_attached: bool,
}

impl CommentPrefix {
    #[inline]
    pub fn parse(text: &[u8]) -> Option<Self> {
        let ([marker @ (b'#' | b'%'), rest @ ..] | [marker @ b'/', b'/', rest @ ..]) = text else {
            return None;
        };
        let is_attached = rest
            .first()
            .is_some_and(|&next| next.is_ascii_alphanumeric() || next == b'_' || next > 127);
        Some(Self { marker: *marker, is_attached })
    }
}

/// How delimited text is written.
#[derive(Clone)]
pub struct TextDialect {
    pub separator: FieldSeparator,
    /// The prefixes that start ids. A line with one is a row if its cell count is in the range.
    pub id_prefixes: Vec<(CommentPrefix, std::ops::RangeInclusive<usize>)>,
}

impl TextDialect {
    /// Whether `line`, which has no leading whitespace, is a comment or a decoration.
    pub fn is_comment(&self, line: &str) -> bool {
        let Some(prefix) = CommentPrefix::parse(line.as_bytes()) else {
            return is_table_markup_line(line);
        };
        let widths = self.id_prefixes.iter().find(|(id_prefix, _)| *id_prefix == prefix);
        widths.is_none_or(|(_, widths)| !widths.contains(&split_line(line, self.separator).len()))
    }
}

/// Whether `line` is a code fence, the rule under a Markdown or SQL header, or psql's row count.
fn is_table_markup_line(line: &str) -> bool {
    let row_count = line.trim_end().strip_prefix('(').and_then(|rest| rest.strip_suffix(" rows)"));
    line.starts_with("```")
        || row_count.is_some_and(|count| count.parse::<u64>().is_ok())
        || (line.bytes().all(|byte| b"-+|: \t".contains(&byte)) && line.contains("--"))
}

/// Text in a known dialect.
pub struct DelimitedText {
    pub text: Rc<String>,
    pub dialect: TextDialect,
    /// The number of leading rows that the format has already parsed.
    pub skipped_rows: usize,
}

impl RawTable {
    /// Creates a table from whitespace-separated `text` whose data follows `skipped_rows` rows.
    pub fn from_whitespace_separated(
        format: &'static str,
        text: String,
        skipped_rows: usize,
        header: &[&str],
    ) -> Self {
        let dialect = TextDialect { separator: FieldSeparator::Space, id_prefixes: Vec::new() };
        Self::new(format, header, DelimitedText { text: text.into(), dialect, skipped_rows })
    }
}

impl RowSource for DelimitedText {
    fn scan_rows(&self, visit: &mut RowVisitor) -> Result<Vec<ReasonCount>, (usize, String)> {
        let mut tokenizer = RowTokenizer::new(&self.text, self.dialect.separator);
        let (mut cells, mut comment_count, mut empty_count, mut row_count) = (Vec::new(), 0, 0, 0);
        while tokenizer.offset < self.text.len() {
            tokenizer.skip_whitespace();
            let start = tokenizer.offset;
            if matches!(tokenizer.peek(), b'#' | b'%' | b'/' | b'`' | b'|' | b'-' | b'+' | b'(') {
                let end = start + tokenizer.remaining_line_length();
                if self.dialect.is_comment(&self.text[start..end]) {
                    tokenizer.offset = end;
                    tokenizer.skip_line_end();
                    comment_count += 1;
                    continue;
                }
            }
            tokenizer.read_row(&mut cells).map_err(|message| (start, message))?;
            if cells.iter().all(RawCell::is_empty) {
                empty_count += 1;
                continue;
            }
            row_count += 1;
            if row_count > self.skipped_rows && !visit(start, &cells) {
                break;
            }
        }
        let mut skipped = Vec::new();
        push_reason_count(&mut skipped, "comments", comment_count);
        push_reason_count(&mut skipped, "empty lines", empty_count);
        Ok(skipped)
    }

    fn source_text(&self) -> Rc<String> {
        self.text.clone()
    }

    fn end_position(&self) -> usize {
        self.text.len()
    }

    fn find_line_number(&self, position: usize) -> Option<u64> {
        Some(find_line_number(self.text.as_bytes(), position))
    }
}

/// Splits `line` into cells up to its first syntax error, without trailing empty cells.
pub fn split_line(line: &str, separator: FieldSeparator) -> Vec<Cow<'_, str>> {
    let mut cells = Vec::new();
    _ = RowTokenizer::new(line, separator).read_row(&mut cells);
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
    let texts = cells.into_iter().map(|cell| match cell {
        RawCell::Text(text) => text,
        number => number.as_text().into_owned().into(),
    });
    texts.collect()
}

struct RowTokenizer<'a> {
    text: &'a str,
    offset: usize,
    /// `None` for a run of whitespace.
    separator: Option<u8>,
    /// Which bytes end an unquoted cell.
    is_terminator: [bool; 256],
}

impl<'a> RowTokenizer<'a> {
    fn new(text: &'a str, separator: FieldSeparator) -> Self {
        let mut is_terminator = [false; 256];
        let separator = separator.as_byte();
        let separator_bytes = separator.map_or(*b" \t", |byte| [byte; 2]);
        separator_bytes
            .iter()
            .chain(b"\r\n")
            .for_each(|&byte| is_terminator[usize::from(byte)] = true);
        Self { text, offset: 0, separator, is_terminator }
    }

    #[inline]
    fn remaining_bytes(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.offset..]
    }

    #[inline]
    fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.offset).copied().unwrap_or(b'\n')
    }

    #[inline]
    fn skip_whitespace(&mut self) {
        while matches!(self.peek(), b' ' | b'\t') && self.separator != Some(self.peek()) {
            self.offset += 1;
        }
    }

    fn remaining_line_length(&self) -> usize {
        find_line_length(self.remaining_bytes())
    }

    #[inline]
    fn skip_line_end(&mut self) {
        self.offset += measure_line_terminator(self.remaining_bytes());
    }

    /// Reads one row into `cells`, and advances to the start of the next.
    #[inline]
    fn read_row(&mut self, cells: &mut Vec<RawCell<'a>>) -> Result<(), String> {
        let is_whitespace_separated = self.separator.is_none();
        cells.clear();
        self.skip_whitespace();
        while !matches!(self.peek(), b'\n' | b'\r') {
            if cells.len() == MAX_ROW_CELLS {
                return Err(format!(
                    "the row has more than the limit of {} cells",
                    format_thousands(MAX_ROW_CELLS as u64)
                ));
            }
            if let Some(number) = self.read_integer() {
                cells.push(RawCell::Integer(number));
                self.skip_separator();
                continue;
            }
            let cell = match self.peek() {
                b'"' => self.read_quoted_field()?,
                // NetworkX ends a row with its attributes in braces.
                b'{' if cells.len() == 2 && is_whitespace_separated => {
                    self.read_trimmed_field(self.remaining_line_length())
                }
                b'#' if is_whitespace_separated && self.remaining_bytes().get(1) == Some(&b' ') => {
                    self.offset += self.remaining_line_length();
                    break;
                }
                _ => self.read_unquoted_field(),
            };
            cells.push(RawCell::Text(if cell.starts_with('\'') {
                unescape_formula(cell)
            } else {
                cell
            }));
            self.skip_separator();
        }
        // `a,` has two fields, and `a` one.
        if let ([_], Some(separator)) = (&cells[..], self.separator)
            && self.text[..self.offset].trim_end_matches(' ').as_bytes().last() == Some(&separator)
        {
            cells.push(RawCell::Text("".into()));
        }
        self.skip_line_end();
        Ok(())
    }

    #[inline]
    fn skip_separator(&mut self) {
        self.offset += usize::from(self.separator == Some(self.peek()));
        self.skip_whitespace();
    }

    /// Reads a cell that is a [`RawCell::Integer`], in one pass over its bytes.
    #[inline]
    fn read_integer(&mut self) -> Option<u32> {
        let (rest, mut number) = (self.remaining_bytes(), 0);
        for (length, &byte) in rest.iter().take(10).enumerate() {
            if byte.is_ascii_digit() && length < 9 {
                number = number * 10 + u32::from(byte - b'0');
            } else if self.is_terminator[usize::from(byte)]
                && (length == 1 || (length > 1 && rest[0] != b'0'))
            {
                self.offset += length;
                return Some(number);
            } else {
                break;
            }
        }
        None
    }

    #[inline]
    fn read_unquoted_field(&mut self) -> Cow<'a, str> {
        let rest = self.remaining_bytes();
        self.read_trimmed_field(
            rest.iter()
                .position(|&byte| self.is_terminator[usize::from(byte)])
                .unwrap_or(rest.len()),
        )
    }

    #[inline]
    fn read_trimmed_field(&mut self, length: usize) -> Cow<'a, str> {
        let cell = &self.text[self.offset..self.offset + length];
        self.offset += length;
        let is_graphic = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
        let is_trimmed = is_graphic(cell.as_bytes().first()) && is_graphic(cell.as_bytes().last());
        // Concatenated files have byte-order marks in the middle.
        let is_padding = |c: char| c.is_whitespace() || c == '\u{feff}';
        Cow::Borrowed(if is_trimmed { cell } else { cell.trim_matches(is_padding) })
    }

    fn read_quoted_field(&mut self) -> Result<Cow<'a, str>, &'static str> {
        let start = self.offset;
        loop {
            self.offset += 1;
            self.offset += memchr::memchr(b'"', self.remaining_bytes()).ok_or(
                "unterminated quote (\"); close it, or obtain the complete file if it is truncated",
            )? + 1;
            if self.peek() != b'"' {
                break;
            }
        }
        let (content, end) = (&self.text[start + 1..self.offset - 1], self.offset);
        self.skip_whitespace();
        let ends_cell = self.separator.is_none() && self.offset > end;
        if ends_cell || self.is_terminator[usize::from(self.peek())] {
            let content = content.trim();
            return Ok(if content.contains('"') {
                content.replace("\"\"", "\"").into()
            } else {
                content.into()
            });
        }
        if content.contains(['\n', '\r']) {
            return Err("unterminated quote (\"): it is not closed at the end of its cell");
        }
        // Text such as `"Buzz" Aldrin` only starts with a quote.
        self.offset = start;
        Ok(self.read_unquoted_field())
    }
}

/// Removes the apostrophe that [`escape_formula`] adds.
fn unescape_formula(cell: Cow<'_, str>) -> Cow<'_, str> {
    if escape_formula(&cell[1..]) == cell { cell[1..].to_owned().into() } else { cell }
}

/// Iterates over the lines of `text` with their 1-based numbers, for LF, CRLF and CR terminators.
pub fn enumerate_lines(text: &str) -> impl Iterator<Item = (u64, &str)> + Clone {
    let mut rest = text;
    (1..).zip(std::iter::from_fn(move || {
        let (line, after) = rest.split_at(find_line_length(rest.as_bytes()));
        let is_line = !rest.is_empty();
        rest = &after[measure_line_terminator(after.as_bytes())..];
        is_line.then_some(line)
    }))
}

fn find_line_length(rest: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
}

#[inline]
fn measure_line_terminator(rest: &[u8]) -> usize {
    if rest.starts_with(b"\r\n") { 2 } else { rest.len().min(1) }
}

/// Returns the 1-based number of the line that holds the byte at `position`.
pub fn find_line_number(text: &[u8], position: usize) -> u64 {
    LineCounter::new(text).advance_to(position)
}

/// Converts increasing byte offsets to line numbers, in linear time overall.
pub struct LineCounter<'a> {
    text: &'a [u8],
    scanned_offset: usize,
    line: u64,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, scanned_offset: 0, line: 1 }
    }

    pub fn advance_to(&mut self, position: usize) -> u64 {
        let (from, to) =
            (self.scanned_offset, position.clamp(self.scanned_offset, self.text.len()));
        let terminators = memchr::memchr2_iter(b'\n', b'\r', &self.text[from..to]);
        self.line += terminators
            .filter(|offset| !self.text[from + offset..].starts_with(b"\r\n"))
            .count() as u64;
        self.scanned_offset = to;
        self.line
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_numbers_match_for_all_terminators() {
        let text = "a\r\nb\rc\n\r\r\nd\n";
        let actual: Vec<_> = enumerate_lines(text).collect();
        assert_eq!(actual, [(1, "a"), (2, "b"), (3, "c"), (4, ""), (5, ""), (6, "d")]);
        assert_eq!(find_line_number(text.as_bytes(), text.find('d').unwrap()), 6);
    }
}
