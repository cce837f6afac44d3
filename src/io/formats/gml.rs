//! GML (Graph Modelling Language): key-value pairs, where a value can be a bracketed list of pairs.

use std::borrow::Cow;

use super::format::{FileFormat, FormatReader, ParseError, ParseResult};
use super::graph_builder::{
    GraphTablesBuilder, ID_COLUMN, MAX_NESTING_DEPTH, SOURCE_COLUMN, TARGET_COLUMN,
    format_nesting_limit_error,
};
use super::html_entities::decode_entities;
use crate::io::memory_budget::format_corrupt_file_error;
use crate::io::table::{LineCounter, RowBuffer, quote_truncated_value};

pub const FORMAT: FileFormat = FileFormat {
    name: "GML",
    extensions: &["gml"],
    requires_signature: true,
    reader: FormatReader::Text {
        is_match: |text, _| is_gml(text),
        parse: |text, _| parse_gml(&text),
    },
};

/// Maximum number of top-level pairs that are searched for `graph`.
const MAX_LEADING_PAIRS: usize = 20;

/// NetworkX writes this before the item of a one-item list.
const LIST_START_MARKER: &str = "_networkx_list_start";

/// The column index and value of each attribute of the current node or edge.
type AttributeBuffer<'a> = Vec<(usize, Cow<'a, str>)>;

#[derive(Clone, Copy, PartialEq)]
enum GmlToken<'a> {
    Unquoted(&'a str),
    Quoted(&'a str),
    OpenBracket,
    CloseBracket,
}

struct GmlTokenizer<'a> {
    text: &'a str,
    rest: &'a str,
    lines: LineCounter<'a>,
}

/// A key with its scalar value, or with `None` if the value is a list.
type GmlPair<'a> = (&'a str, Option<Cow<'a, str>>);

impl<'a> GmlTokenizer<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, rest: text, lines: LineCounter::new(text.as_bytes()) }
    }

    fn current_line(&mut self) -> u64 {
        self.lines.advance_to(self.text.len() - self.rest.len())
    }

    fn make_error(&mut self, message: impl ToString) -> ParseError {
        ParseError::at_line(self.current_line(), message)
    }

    /// Returns the next token, or `None` at the end of the text or in an unterminated string.
    fn next_token(&mut self) -> Option<GmlToken<'a>> {
        self.rest = self.rest.trim_ascii_start();
        while self.rest.starts_with('#') {
            self.rest = self.rest[self.rest.find(['\n', '\r'])?..].trim_ascii_start();
        }
        let (token, length) = match self.rest.as_bytes().first()? {
            b'[' => (GmlToken::OpenBracket, 1),
            b']' => (GmlToken::CloseBracket, 1),
            b'"' => {
                let end = self.rest[1..].find('"')? + 1;
                (GmlToken::Quoted(&self.rest[1..end]), end + 1)
            }
            _ => {
                let is_terminator =
                    |byte: u8| byte.is_ascii_whitespace() || b"[]\"".contains(&byte);
                let end = self.rest.bytes().position(is_terminator).unwrap_or(self.rest.len());
                (GmlToken::Unquoted(&self.rest[..end]), end)
            }
        };
        self.rest = &self.rest[length..];
        Some(token)
    }

    /// Returns the next pair of the open list, or `None` at its closing bracket.
    fn next_pair(&mut self) -> ParseResult<Option<GmlPair<'a>>> {
        let key = match self.next_token() {
            Some(GmlToken::CloseBracket) => return Ok(None),
            Some(GmlToken::Unquoted(key)) => Some(key),
            Some(_) => {
                return Err(
                    self.make_error(format_corrupt_file_error("expected a key, found a value"))
                );
            }
            None => None,
        };
        match key.zip(self.next_token()) {
            Some((key, GmlToken::OpenBracket)) => Ok(Some((key, None))),
            Some((key, GmlToken::Unquoted(value))) => Ok(Some((key, Some(value.into())))),
            Some((key, GmlToken::Quoted(value))) => Ok(Some((key, Some(decode_entities(value))))),
            Some((key, GmlToken::CloseBracket)) => Err(self.make_error(format_corrupt_file_error(
                format!("{} has no value", quote_truncated_value(key)),
            ))),
            None => Err(self
                .make_error(format_corrupt_file_error("unclosed bracket at the end of the file"))),
        }
    }

    /// Skips the rest of the open list.
    fn skip_list(&mut self) -> ParseResult<()> {
        let mut depth = 1;
        while depth > 0 {
            match self.next_pair()? {
                Some((_, None)) if depth == MAX_NESTING_DEPTH => {
                    return Err(self.make_error(format_nesting_limit_error()));
                }
                Some((_, None)) => depth += 1,
                Some(_) => {}
                None => depth -= 1,
            }
        }
        Ok(())
    }

    /// Advances into the next `graph` list, if it is among the next [`MAX_LEADING_PAIRS`] pairs.
    fn seek_graph_block(&mut self) -> Option<()> {
        for _ in 0..MAX_LEADING_PAIRS {
            match self.next_pair().ok()?? {
                (key, None) if key.eq_ignore_ascii_case("graph") => return Some(()),
                (_, None) => self.skip_list().ok()?,
                _ => {}
            }
        }
        None
    }
}

fn is_gml(text: &str) -> bool {
    GmlTokenizer::new(&text[..text.floor_char_boundary(1 << 20)]).seek_graph_block().is_some()
}

fn parse_gml(text: &str) -> ParseResult {
    let (mut tokenizer, mut builder) = (GmlTokenizer::new(text), GraphTablesBuilder::new(false));
    let mut attributes = AttributeBuffer::new();
    tokenizer.seek_graph_block();
    while let Some(pair) = tokenizer.next_pair()? {
        match (pair.0.to_ascii_lowercase().as_str(), pair.1) {
            ("directed", Some(value)) => builder.directed = matches!(&*value, "1" | "true"),
            ("multigraph", Some(value)) => builder.is_multigraph = value == "1",
            ("node", None) => parse_node(&mut tokenizer, &mut builder, &mut attributes)?,
            ("edge", None) => parse_edge(&mut tokenizer, &mut builder, &mut attributes)?,
            (_, None) => tokenizer.skip_list()?,
            _ => {}
        }
    }
    if tokenizer.seek_graph_block().is_some() {
        builder.add_note("contains several graphs; only the first is read");
    }
    builder.use_numeric_labels_as_ids();
    let mut tables = builder.build(FORMAT.name);
    tables.iter_mut().for_each(|table| table.metadata.has_generic_class_attributes = true);
    Ok(tables)
}

/// Calls `visit` for each scalar pair of the open list. Nested lists hold graphics and are skipped.
fn for_each_scalar<'a>(
    tokenizer: &mut GmlTokenizer<'a>,
    mut visit: impl FnMut(&str, Cow<'a, str>) -> Result<(), String>,
) -> ParseResult<()> {
    while let Some(pair) = tokenizer.next_pair()? {
        match pair {
            (key, Some(value)) => {
                visit(key, value).map_err(|message| tokenizer.make_error(message))?
            }
            (_, None) => tokenizer.skip_list()?,
        }
    }
    Ok(())
}

/// Moves `attributes` into the current row. A repeated key is a list, whose items are joined by
/// `;`.
fn write_attributes(attributes: &mut AttributeBuffer, rows: &mut RowBuffer) {
    // NetworkX writes an empty list as "[]".
    attributes.retain(|(_, value)| value != LIST_START_MARKER && value != "[]");
    attributes.sort_by_key(|&(column, _)| column);
    for items in attributes.chunk_by(|a, b| a.0 == b.0) {
        match items {
            [(column, value)] => rows.push_text(*column, value),
            _ => {
                let values: Vec<&str> = items.iter().map(|(_, value)| &**value).collect();
                rows.push_text(items[0].0, &values.join(";"));
            }
        }
    }
    attributes.clear();
}

fn parse_node<'a>(
    tokenizer: &mut GmlTokenizer<'a>,
    builder: &mut GraphTablesBuilder,
    attributes: &mut AttributeBuffer<'a>,
) -> ParseResult<()> {
    let (line, mut id, mut label) = (tokenizer.current_line(), Cow::default(), Cow::default());
    let mut name = Cow::default();
    for_each_scalar(tokenizer, |key, value| {
        match key {
            "id" => id = value,
            "label" => label = value,
            _ => {
                if key == "name" {
                    name = value.clone();
                }
                attributes.push((builder.nodes.get_or_insert_column(key)?, value));
            }
        }
        Ok(())
    })?;
    write_attributes(attributes, &mut builder.nodes.rows);
    if id.is_empty() {
        return Err(ParseError::at_line(line, "the node has no id"));
    }
    // NetworkX stores the original node id in `label`, and igraph in `name`.
    builder.record_node_label(&id, if label.is_empty() { &name } else { &label });
    builder.nodes.rows.push_text(ID_COLUMN, &id);
    if !label.is_empty() {
        builder.nodes.set_attribute("label", &label)?;
    }
    builder.nodes.rows.end_row(line);
    Ok(())
}

fn parse_edge<'a>(
    tokenizer: &mut GmlTokenizer<'a>,
    builder: &mut GraphTablesBuilder,
    attributes: &mut AttributeBuffer<'a>,
) -> ParseResult<()> {
    let line = tokenizer.current_line();
    for_each_scalar(tokenizer, |key, value| {
        match key {
            "source" => builder.edges.rows.push_text(SOURCE_COLUMN, &value),
            "target" => builder.edges.rows.push_text(TARGET_COLUMN, &value),
            "directed" => builder.set_direction(value.starts_with(['1', 't', 'T'])),
            _ => attributes.push((builder.edges.get_or_insert_column(key)?, value)),
        }
        Ok(())
    })?;
    write_attributes(attributes, &mut builder.edges.rows);
    builder.edges.rows.end_row(line);
    Ok(())
}
