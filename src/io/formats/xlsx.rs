//! Excel workbooks: the stored value of each cell of each visible sheet.
//!
//! A workbook is a zip archive of XML parts. Using this crate's zip and XML readers instead of a
//! spreadsheet library applies the same decompression limits and keeps the web build small.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::encoding::decode_text;
use super::format::{FileFormat, FormatReader, ParseContext, ParseError, ParseResult};
use super::xml::{self, XmlEvent};
use crate::io::memory_budget::{MemoryBudget, format_corrupt_file_error};
use crate::io::table::{RawTable, RowBuffer};
use crate::io::zip_reader::ZipReader;

pub const FORMAT: FileFormat = FileFormat {
    name: "Excel",
    extensions: &["xlsx"],
    requires_signature: true,
    reader: FormatReader::Zip {
        is_match: |archive| archive.find_member(WORKBOOK_PATH).is_some(),
        parse: parse_workbook,
    },
};

const WORKBOOK_PATH: &str = "xl/workbook.xml";
const MAX_COLUMNS: usize = 16_384;
const MAX_SHEETS: usize = 200;
/// Bytes that a stored cell takes in addition to its text.
const CELL_OVERHEAD_BYTES: u64 = 8;

fn parse_workbook(archive: &mut ZipReader, context: &mut ParseContext) -> ParseResult {
    let mut workbook = WorkbookReader { archive, budget: context.budget };
    let (mut paths, mut sheets, mut strings) = (HashMap::default(), Vec::new(), Vec::new());
    let mut strings_path = None;
    workbook.visit_member_events("xl/_rels/workbook.xml.rels", &mut |event| {
        if let XmlEvent::Start(name @ "Relationship", tag) = event {
            let target = tag.require_attribute(name, "Target")?;
            let path =
                target.strip_prefix('/').map_or_else(|| format!("xl/{target}"), str::to_owned);
            match tag.require_attribute(name, "Type")?.rsplit('/').next() {
                Some("worksheet") => {
                    _ = paths.insert(tag.require_attribute(name, "Id")?.to_owned(), path)
                }
                Some("sharedStrings") => strings_path = Some(path),
                _ => {}
            }
        }
        Ok(())
    })?;
    workbook.visit_member_events(WORKBOOK_PATH, &mut |event| {
        if let XmlEvent::Start(name @ "sheet", tag) = event
            && tag.get_attribute("state").is_none_or(|state| state == "visible")
            && let Some(path) = paths.remove(tag.require_attribute(name, "id")?)
        {
            sheets.push((tag.require_attribute(name, "name")?.to_owned(), path));
        }
        Ok(())
    })?;
    if sheets.len() > MAX_SHEETS {
        return Err(format!("has more than the limit of {MAX_SHEETS} sheets").into());
    }
    if let Some(path) = strings_path {
        let mut buffer = CellTextBuffer::default();
        workbook.visit_member_events(&path, &mut |event| {
            match event {
                XmlEvent::End("si") => {
                    strings.push(decode_escapes(&buffer.text).into_owned());
                    buffer.text.clear();
                }
                event => buffer.handle_event(&event),
            }
            Ok(())
        })?;
    }
    let mut tables = Vec::new();
    for (name, path) in sheets {
        let rows = workbook.read_sheet(&path, &strings)?;
        let is_empty = rows.len() == 0;
        let mut table = RawTable::new(FORMAT.name, &[], rows);
        table.section_name = Some(name);
        table.metadata.is_schemaless = true;
        tables.extend((!is_empty).then_some(table));
    }
    if tables.is_empty() { Err("has no visible, non-empty sheet".into()) } else { Ok(tables) }
}

#[derive(Clone, Copy)]
enum CellType {
    Number,
    SharedString,
    Text,
}

impl CellType {
    /// Returns the text of a cell whose XML value is `stored`.
    fn decode_value<'a>(
        self,
        stored: &'a str,
        strings: &'a [String],
    ) -> Result<Cow<'a, str>, String> {
        Ok(match self {
            _ if stored.is_empty() => stored.into(),
            Self::Number => normalize_decimal(stored),
            Self::Text => decode_escapes(stored),
            Self::SharedString => {
                let text = stored.trim().parse().ok().and_then(|index: usize| strings.get(index));
                text.ok_or_else(|| format_corrupt_file_error("shared string index out of range"))?
                    .into()
            }
        })
    }
}

/// Returns the shortest decimal with the value of `stored`. Excel stores 1.1 as
/// `1.1000000000000001` and 0.001 as `1E-3`.
fn normalize_decimal(stored: &str) -> Cow<'_, str> {
    // From 10^15 on, Excel has discarded digits, and the exponent is the evidence of that.
    const PLAIN_RANGE: std::ops::Range<f64> = 1e-15..1e15;
    let is_shortest = stored.len() <= 15 && !stored.contains(['E', 'e']);
    match (!is_shortest).then(|| stored.parse::<f64>()) {
        Some(Ok(number)) if PLAIN_RANGE.contains(&number.abs()) => number.to_string().into(),
        _ => stored.into(),
    }
}

/// Replaces each `_xHHHH_` by that UTF-16 code unit. A literal `_x` is stored as `_x005F_x`.
fn decode_escapes(text: &str) -> Cow<'_, str> {
    if !text.contains("_x") {
        return text.into();
    }
    let parse_escape = |text: &str| {
        let digits = text.get(..7)?.strip_prefix("_x")?.strip_suffix('_')?;
        u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
    };
    let (mut units, mut rest) = (Vec::new(), text);
    while let Some(character) = rest.chars().next() {
        let escaped = parse_escape(rest);
        match escaped {
            Some(unit) => units.push(unit),
            None => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
        }
        rest = &rest[escaped.map_or(character.len_utf8(), |_| 7)..];
    }
    String::from_utf16(&units).map_or(text.into(), Cow::Owned)
}

/// Returns the last row of each merged range within one column, by its column and first row.
///
/// Such a range holds one value for all its rows, as in a pandas `MultiIndex`. A range across
/// columns is a title, and its value stays in its first cell.
fn find_vertical_merges(sheet: &str) -> HashMap<(usize, u64), u64> {
    let parse_reference = |name: &str| {
        let row = name.trim_start_matches(|c: char| c.is_ascii_uppercase()).parse::<u64>().ok()?;
        Some((parse_column_index(name)?, row))
    };
    // The ranges follow the cells, so they are located first without parsing the sheet twice.
    let after_cells = sheet.rsplit_once("sheetData>").unwrap_or_default().1;
    let ranges = after_cells.split("mergeCell ").skip(1).filter_map(|element| {
        let (first, last) = element.split(['"', '\'']).nth(1)?.split_once(':')?;
        let (first, last) = (parse_reference(first)?, parse_reference(last)?);
        (first.0 == last.0).then_some((first, last.1))
    });
    ranges.collect()
}

/// Accumulates the text runs of a cell or a shared string.
#[derive(Default)]
struct CellTextBuffer {
    text: String,
    is_open: bool,
    /// Whether the current run is a phonetic annotation, which is not part of the value.
    is_phonetic: bool,
}

impl CellTextBuffer {
    fn handle_event(&mut self, event: &XmlEvent) {
        match event {
            XmlEvent::Start("t" | "v", _) => self.is_open = true,
            XmlEvent::End("t" | "v") => self.is_open = false,
            XmlEvent::Start("rPh", _) => self.is_phonetic = true,
            XmlEvent::End("rPh") => self.is_phonetic = false,
            XmlEvent::Text(text) if self.is_open && !self.is_phonetic => self.text.push_str(text),
            _ => {}
        }
    }
}

struct WorkbookReader<'a, 'b> {
    archive: &'a mut ZipReader<'b>,
    budget: &'a mut MemoryBudget,
}

impl WorkbookReader<'_, '_> {
    fn read_member_text(&mut self, path: &str) -> ParseResult<String> {
        let position = self
            .archive
            .find_member(path)
            .ok_or_else(|| format_corrupt_file_error(format!("missing part {path}")))?;
        let bytes = self.archive.decompress_member(position, self.budget)?;
        decode_text(bytes, None)
            .map_err(|_| format_corrupt_file_error(format!("invalid text in {path}")).into())
    }

    fn visit_member_events(
        &mut self,
        path: &str,
        visit: &mut dyn FnMut(XmlEvent) -> Result<(), String>,
    ) -> ParseResult<()> {
        xml::visit_events(&self.read_member_text(path)?, visit).map_err(strip_line_number)
    }

    fn read_sheet(&mut self, path: &str, strings: &[String]) -> ParseResult<RowBuffer> {
        let (mut records, mut buffer) = (RowBuffer::default(), CellTextBuffer::default());
        let (mut row, mut column, mut has_content) = (0u64, 0, false);
        let mut cell_type = CellType::Number;
        let sheet = self.read_member_text(path)?;
        let merged_ranges = find_vertical_merges(&sheet);
        // Per column: the rows that the open merged range covers below its first cell, and its
        // value.
        let mut merged_values = BTreeMap::new();
        let result = xml::visit_events(&sheet, &mut |event| {
            match event {
                XmlEvent::Start("row", tag) => {
                    (row, column) = (
                        tag.get_attribute("r")
                            .and_then(|r| r.parse().ok())
                            .unwrap_or(row.saturating_add(1)),
                        0,
                    );
                }
                XmlEvent::Start("c", tag) => {
                    column = tag
                        .get_attribute("r")
                        .and_then(parse_column_index)
                        .unwrap_or(column)
                        .min(MAX_COLUMNS);
                    cell_type = match tag.get_attribute("t") {
                        None | Some("n") => CellType::Number,
                        Some("s") => CellType::SharedString,
                        Some(_) => CellType::Text,
                    };
                }
                XmlEvent::End("c") => {
                    let text = cell_type.decode_value(&buffer.text, strings)?;
                    let text = text.trim();
                    // Every cell can reference the same long shared string, so each copy is
                    // charged.
                    self.budget.reserve_bytes(text.len() as u64)?;
                    records.push_text(column, text);
                    if let Some(&last_row) = merged_ranges.get(&(column, row)) {
                        merged_values
                            .insert(column, (row.saturating_add(1)..=last_row, text.to_owned()));
                    }
                    (column, has_content) = (column + 1, has_content || !text.is_empty());
                    buffer.text.clear();
                }
                XmlEvent::End("row") if std::mem::take(&mut has_content) => {
                    merged_values.retain(|_, (rows, _)| row <= *rows.end());
                    for (&column, (rows, text)) in &merged_values {
                        self.budget.reserve_bytes(text.len() as u64 + CELL_OVERHEAD_BYTES)?;
                        if rows.contains(&row) {
                            records.push_text(column, text);
                        }
                    }
                    records.end_row(row);
                }
                event => buffer.handle_event(&event),
            }
            Ok(())
        });
        result.map_err(strip_line_number).map(|()| records)
    }
}

/// Removes the line number, which refers to an XML part that the user never sees.
fn strip_line_number(error: ParseError) -> ParseError {
    error.message.into()
}

/// Returns the 0-based column index of a cell reference such as `AB12`.
fn parse_column_index(name: &str) -> Option<usize> {
    let letters = name.bytes().take_while(u8::is_ascii_uppercase).take(3);
    letters.fold(0, |number, letter| number * 26 + usize::from(letter - b'A') + 1).checked_sub(1)
}
