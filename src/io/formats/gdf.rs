//! GDF, the format of GUESS and Gephi: comma-separated tables under `nodedef>` and `edgedef>`.

use super::format::{FileFormat, FormatReader, ParseError, ParseResult};
use super::graph_builder::GraphTablesBuilder;
use super::quoted_list::split_quoted_list;
use crate::io::table::enumerate_lines;

pub const FORMAT: FileFormat = FileFormat {
    name: "GDF",
    extensions: &["gdf"],
    requires_signature: true,
    reader: FormatReader::Text {
        is_match: |text, _| {
            enumerate_content_lines(text)
                .next()
                .is_some_and(|(_, line)| split_header(line).is_some())
        },
        parse: |text, _| parse_gdf(&text),
    },
};

#[rustfmt::skip]
const COLUMN_TYPES: [&str; 11] = [
    "varchar", "string", "text", "boolean", "bool", "int", "integer", "tinyint", "bigint", "float",
    "double",
];

/// The open table.
#[derive(Default)]
struct GdfSection {
    is_edges: bool,
    /// The builder's column index for each field, or `None` for an edge's `directed` flag.
    columns: Vec<Option<usize>>,
}

/// Returns the non-empty lines after the leading comments.
fn enumerate_content_lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    enumerate_lines(text)
        .map(|(number, line)| (number, line.trim()))
        .filter(|(_, line)| !line.is_empty())
        .skip_while(|(_, line)| line.starts_with('#'))
}

/// Returns whether a header line starts the edge table, and its column definitions.
fn split_header(line: &str) -> Option<(bool, &str)> {
    let (keyword, definitions) = line.split_at_checked("nodedef>".len())?;
    let is_edges = keyword.eq_ignore_ascii_case("edgedef>");
    (is_edges || keyword.eq_ignore_ascii_case("nodedef>")).then_some((is_edges, definitions))
}

/// Returns the name and the default value in a definition `name [TYPE] [default VALUE]`.
fn parse_column_definition(definition: &str) -> (&str, &str) {
    const DEFAULT_KEYWORD: &str = " default ";
    let (declaration, default) = match definition.to_ascii_lowercase().find(DEFAULT_KEYWORD) {
        Some(offset) => (&definition[..offset], &definition[offset + DEFAULT_KEYWORD.len()..]),
        None => (definition, ""),
    };
    let is_type = |word: &str| {
        let name = word.split('(').next().unwrap_or_default();
        COLUMN_TYPES.iter().any(|column_type| name.eq_ignore_ascii_case(column_type))
    };
    let typed = declaration.trim_end().rsplit_once(' ').filter(|(_, word)| is_type(word));
    let name = typed.map_or(declaration, |(name, _)| name);
    (name.trim().trim_matches(['"', '\'']), default.trim().trim_matches(['"', '\'']))
}

fn is_true_literal(value: &str) -> bool {
    value == "1" || value.eq_ignore_ascii_case("true")
}

fn begin_section(
    builder: &mut GraphTablesBuilder,
    is_edges: bool,
    definitions: &str,
) -> Result<GdfSection, String> {
    let (table, id_column_count) =
        if is_edges { (&mut builder.edges, 2) } else { (&mut builder.nodes, 1) };
    let mut columns = Vec::new();
    for (index, definition) in split_quoted_list(definitions).enumerate() {
        let (name, default) = parse_column_definition(&definition);
        if index < id_column_count {
            columns.push(Some(index));
        } else if is_edges && name.eq_ignore_ascii_case("directed") {
            builder.directed = is_true_literal(default);
            columns.push(None);
        } else {
            let column = table.get_or_insert_column(name)?;
            if !default.is_empty() {
                table.set_default(column, default);
            }
            columns.push(Some(column));
        }
    }
    Ok(GdfSection { is_edges, columns })
}

fn parse_gdf(text: &str) -> ParseResult {
    let (mut builder, mut section) = (GraphTablesBuilder::new(false), GdfSection::default());
    for (line_number, line) in enumerate_content_lines(text) {
        if let Some((is_edges, definitions)) = split_header(line) {
            section = begin_section(&mut builder, is_edges, definitions)
                .map_err(|message| ParseError::at_line(line_number, message))?;
            continue;
        }
        for (index, value) in split_quoted_list(line).enumerate() {
            match section.columns.get(index) {
                _ if value.is_empty() => {}
                Some(&Some(column)) if section.is_edges => {
                    builder.edges.rows.push_text(column, &value)
                }
                Some(&Some(column)) => builder.nodes.rows.push_text(column, &value),
                Some(None) => builder.set_direction(is_true_literal(&value)),
                None => {
                    let message = format!(
                        "has more values than the {} declared columns; quote values with commas",
                        section.columns.len()
                    );
                    return Err(ParseError::at_line(line_number, message));
                }
            }
        }
        let table = if section.is_edges { &mut builder.edges } else { &mut builder.nodes };
        table.rows.end_row(line_number);
    }
    Ok(builder.build(FORMAT.name))
}
