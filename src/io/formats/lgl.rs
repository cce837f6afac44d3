//! Large Graph Layout (LGL): a line `# node`, then one line `neighbour [weight]` per edge.

use foldhash::HashSet;

use super::format::{FileFormat, FormatReader, ParseContext, ParseError, ParseResult};
use super::graph_builder::{GraphTablesBuilder, ID_COLUMN};
use crate::io::table::{enumerate_lines, quote_truncated_value};

pub const FORMAT: FileFormat = FileFormat {
    name: "LGL",
    extensions: &["lgl"],
    requires_signature: true,
    reader: FormatReader::Text {
        is_match: |text, has_extension| {
            text.starts_with('#') && (has_extension || has_lgl_structure(text))
        },
        parse: |text, context| parse_lgl(&text, context),
    },
};

/// A file without the extension must have its second `#` line within this many lines.
const MAX_FIRST_BLOCK_LINES: usize = 10_000;

enum LglLine<'a> {
    Source(&'a str),
    /// The neighbour, and the weight or an empty string.
    Neighbour(&'a str, &'a str),
}

fn parse_line(line: &str) -> Option<LglLine<'_>> {
    let source = line.trim_start().strip_prefix('#');
    let mut fields = source.unwrap_or(line).split_ascii_whitespace();
    match (fields.next()?, fields.next(), fields.next()) {
        (name, None, _) if source.is_some() => Some(LglLine::Source(name)),
        (name, weight, None) if source.is_none() => {
            Some(LglLine::Neighbour(name, weight.unwrap_or_default()))
        }
        _ => None,
    }
}

fn enumerate_non_empty_lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    enumerate_lines(text).filter(|(_, line)| !line.trim().is_empty())
}

/// Distinguishes LGL from an edge list with comments: most `#` lines name another's neighbour.
fn has_lgl_structure(text: &str) -> bool {
    let (mut sources, mut neighbours) = (Vec::new(), HashSet::default());
    for (index, (_, line)) in enumerate_non_empty_lines(text).enumerate() {
        match parse_line(line) {
            Some(LglLine::Source(name)) => sources.push(name),
            Some(LglLine::Neighbour(name, _)) if sources.last() != Some(&name) => {
                neighbours.insert(name);
            }
            _ => return false,
        }
        if index == MAX_FIRST_BLOCK_LINES && sources.len() < 2 {
            return false;
        }
    }
    let match_count = sources.iter().filter(|&name| neighbours.contains(name)).count();
    sources.len() > 1 && 2 * match_count >= sources.len()
}

fn parse_lgl(text: &str, context: &mut ParseContext) -> ParseResult {
    let mut builder = GraphTablesBuilder::new(false);
    let (mut source, mut seen) = ("", HashSet::default());
    for (line_number, line) in enumerate_non_empty_lines(text) {
        let name = match parse_line(line) {
            Some(LglLine::Source(name)) => {
                source = name;
                name
            }
            Some(LglLine::Neighbour(name, weight)) => {
                // Each edge stores a copy of `source`.
                context.budget.reserve_bytes(source.len() as u64)?;
                builder.push_edge(line_number, [source, name], weight)?;
                name
            }
            None => {
                let expected = "expected \"# node\" or \"neighbour [weight]\"";
                let message = format!("{expected}, found {}", quote_truncated_value(line));
                return Err(ParseError::at_line(line_number, message));
            }
        };
        if seen.insert(name) {
            builder.nodes.rows.push_text(ID_COLUMN, name);
            builder.nodes.rows.end_row(line_number);
        }
    }
    Ok(builder.build(FORMAT.name))
}
