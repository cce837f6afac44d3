//! NetworkX's multiline adjacency list: a line `node degree`, then `degree` lines
//! `neighbour [{attributes}]`.

use super::format::{FileFormat, FormatReader, ParseContext, ParseError, ParseResult};
use super::graph_builder::{GraphTablesBuilder, ID_COLUMN};
use crate::io::table::{enumerate_lines, quote_truncated_value};

pub const FORMAT: FileFormat = FileFormat {
    name: "multiline adjacency list",
    extensions: &["adjlist"],
    requires_signature: false,
    reader: FormatReader::Text {
        is_match: |text, _| is_multiline_adjacency_list(text),
        parse: |text, context| parse_multiline_adjacency_list(&text, context),
    },
};

const DELIMITERS: [char; 5] = [' ', '\t', ',', ';', '|'];

enum AdjacencyLine<'a> {
    /// A node and its degree.
    Source(&'a str, u64),
    /// A neighbour, and the text after the opening brace of its attributes.
    Neighbour(&'a str, Option<&'a str>),
}

/// Calls `visit` for each line, and checks that each node has as many neighbours as its degree.
fn visit_entries<'a>(
    text: &'a str,
    mut visit: impl FnMut(u64, AdjacencyLine<'a>) -> Result<(), String>,
) -> ParseResult<()> {
    let mut remaining_count = 0;
    for (line_number, line) in enumerate_lines(text).map(|(number, line)| (number, line.trim())) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let entry = if remaining_count == 0 {
            line.rsplit_once(DELIMITERS).and_then(|(name, degree)| {
                remaining_count = degree.parse().ok()?;
                Some(AdjacencyLine::Source(name.trim_end(), remaining_count))
            })
        } else {
            remaining_count -= 1;
            match line.split_once('{') {
                Some((name, attributes)) => name
                    .strip_suffix(DELIMITERS)
                    .filter(|_| attributes.ends_with('}'))
                    .map(|name| AdjacencyLine::Neighbour(name, Some(attributes))),
                None => {
                    (!line.contains(DELIMITERS)).then_some(AdjacencyLine::Neighbour(line, None))
                }
            }
        };
        let entry = entry.ok_or_else(|| {
            format!("{} does not match the preceding node's degree", quote_truncated_value(line))
        });
        entry
            .and_then(|entry| visit(line_number, entry))
            .map_err(|message| ParseError::at_line(line_number, message))?;
    }
    match remaining_count {
        0 => Ok(()),
        _ => {
            Err(format!("truncated file: the last node lacks {remaining_count} neighbours").into())
        }
    }
}

/// A line `neighbour {…}` after a degree identifies the format even in a corrupt file. Without
/// one, all degrees must match, and one node with neighbours could be a coincidence.
fn is_multiline_adjacency_list(text: &str) -> bool {
    let (mut has_signature, mut has_attributes, mut block_count) = (false, false, 0);
    let result = visit_entries(text, |_, entry| {
        match entry {
            AdjacencyLine::Source(_, degree) => block_count += u64::from(degree > 0),
            AdjacencyLine::Neighbour(name, Some(_)) => {
                (has_signature, has_attributes) = (!name.contains(DELIMITERS), true);
            }
            AdjacencyLine::Neighbour(_, None) => {}
        }
        // An error ends the scan early.
        if has_signature { Err(String::new()) } else { Ok(()) }
    });
    has_signature || (result.is_ok() && (has_attributes || block_count > 1))
}

/// Returns the `weight` in the text of a Python dictionary. NumPy 2 prints `np.float64(2.0)`.
fn extract_weight(attributes: &str) -> Option<&str> {
    let value = attributes.split_once("'weight':")?.1.split([',', '}']).next()?.trim();
    Some(value.split_once('(').map_or(value, |(_, argument)| argument.trim_end_matches(')')))
}

fn parse_multiline_adjacency_list(text: &str, context: &mut ParseContext) -> ParseResult {
    // The format does not record whether the graph is directed, so the default applies.
    let (mut builder, mut source) = (GraphTablesBuilder::new(true), "");
    visit_entries(text, |line, entry| match entry {
        AdjacencyLine::Source(name, _) => {
            source = name;
            builder.nodes.rows.push_text(ID_COLUMN, name);
            builder.nodes.rows.end_row(line);
            Ok(())
        }
        AdjacencyLine::Neighbour(name, attributes) => {
            // Each edge stores a copy of `source`.
            context.budget.reserve_bytes(source.len() as u64)?;
            let weight = attributes.and_then(extract_weight).unwrap_or_default();
            builder.push_edge(line, [source, name], weight)
        }
    })?;
    let mut tables = builder.build(FORMAT.name);
    tables[1].metadata.has_partial_node_list = true;
    Ok(tables)
}
