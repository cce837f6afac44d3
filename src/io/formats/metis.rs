//! METIS graphs: the header `n m [fmt [ncon]]`, then one line of neighbours per vertex, from 1.

use std::hash::BuildHasher;

use super::format::{FileFormat, FormatReader, ParseError, ParseResult};
use super::graph_builder::{GraphTablesBuilder, SOURCE_COLUMN, TARGET_COLUMN};
use crate::io::table::{enumerate_lines, quote_truncated_value};

pub const FORMAT: FileFormat = FileFormat {
    name: "METIS",
    extensions: &["graph", "metis"],
    requires_signature: false,
    reader: FormatReader::Text { is_match: is_metis, parse: |text, _| parse_metis(&text) },
};

struct MetisHeader {
    vertex_count: u64,
    edge_count: u64,
    /// The number of values before a vertex's neighbours: its size and its weights.
    vertex_value_count: usize,
    has_edge_weights: bool,
}

/// Returns the header and the vertex lines. An empty line is a vertex without neighbours.
fn split_header(text: &str) -> Option<(MetisHeader, impl Iterator<Item = (u64, &str)> + Clone)> {
    let mut lines = enumerate_lines(text).filter(|(_, line)| !line.trim_start().starts_with('%'));
    let (_, header) = lines.find(|(_, line)| !line.trim().is_empty())?;
    let fields = header.split_ascii_whitespace().take(5).map(|field| field.parse().ok());
    let (vertex_count, edge_count, flags, weight_count) =
        match fields.collect::<Option<Vec<u64>>>()?[..] {
            [vertices, edges] => (vertices, edges, 0, 1),
            [vertices, edges, flags] => (vertices, edges, flags, 1),
            [vertices, edges, flags, weight_count] => (vertices, edges, flags, weight_count.max(1)),
            _ => return None,
        };
    // The decimal digits of `fmt` enable vertex sizes, vertex weights and edge weights.
    let digits @ [has_sizes, has_weights, has_edge_weights] =
        [flags / 100, flags / 10 % 10, flags % 10];
    if digits.iter().any(|&digit| digit > 1) {
        return None;
    }
    let vertex_value_count =
        (has_weights * weight_count).checked_add(has_sizes)?.try_into().ok()?;
    let has_edge_weights = has_edge_weights == 1;
    Some((MetisHeader { vertex_count, edge_count, vertex_value_count, has_edge_weights }, lines))
}

/// METIS has no signature, and its extension is also used for edge lists. With the extension, a
/// file must be valid or have lines of different lengths; without, it must be valid and must not
/// look like an edge list.
fn is_metis(text: &str, has_extension: bool) -> bool {
    let Some((header, lines)) = split_header(text) else { return false };
    let count_fields = |(_, line): (u64, &str)| line.split_ascii_whitespace().count();
    let is_valid = || visit_edges(&header, lines.clone(), |_, _, _| ()).is_ok();
    let mut widths = lines.clone().take(1000).map(count_fields).filter(|&width| width > 0);
    let first_width = widths.next();
    let is_ragged = widths.any(|width| Some(width) != first_width);
    match has_extension {
        true => is_ragged || is_valid(),
        false => header.edge_count > 0 && (is_ragged || first_width != Some(2)) && is_valid(),
    }
}

/// Calls `visit` with the line, endpoints and weight of each edge, and checks that the edges are
/// symmetric and match the header.
fn visit_edges<'a>(
    header: &MetisHeader,
    lines: impl Iterator<Item = (u64, &'a str)>,
    mut visit: impl FnMut(u64, [u64; 2], &'a str),
) -> ParseResult<()> {
    let &MetisHeader { vertex_count, edge_count, .. } = header;
    let hasher = foldhash::quality::FixedState::default();
    // The hashes of the two directions of an edge cancel out in `asymmetry`.
    let (mut actual_edge_count, mut asymmetry) = (0, 0u64);
    for (source, (line_number, line)) in (1..).zip(lines) {
        let make_error = |message: String| ParseError::at_line(line_number, message);
        if source > vertex_count && !line.trim().is_empty() {
            return Err(make_error(format!("the METIS header declares {vertex_count} vertices")));
        }
        let mut fields = line.split_ascii_whitespace().skip(header.vertex_value_count);
        while let Some(field) = fields.next() {
            let target = field.parse().ok().filter(|target| (1..=vertex_count).contains(target));
            let target = target.ok_or_else(|| {
                let field = quote_truncated_value(field);
                make_error(format!("{field} is not a METIS vertex from 1 to {vertex_count}"))
            })?;
            let weight = if header.has_edge_weights { fields.next() } else { Some("") };
            let weight = weight.ok_or_else(|| make_error(format!("{target} has no weight")))?;
            let hash = hasher.hash_one((source.min(target), source.max(target), weight));
            if source > target {
                asymmetry = asymmetry.wrapping_sub(hash);
                continue;
            }
            asymmetry = asymmetry.wrapping_add(if source < target { hash } else { 0 });
            actual_edge_count += 1;
            visit(line_number, [source, target], weight);
        }
    }
    if actual_edge_count != edge_count {
        let counts = format!("declares {edge_count} edges, found {actual_edge_count}");
        return Err(format!("the METIS header {counts}; the file may be truncated").into());
    }
    if asymmetry != 0 {
        return Err("a METIS file must list each edge at both endpoints, with the same weight; \
                    the file may be truncated"
            .into());
    }
    Ok(())
}

fn parse_metis(text: &str) -> ParseResult {
    let (header, lines) = split_header(text).ok_or("invalid METIS header")?;
    let mut builder = GraphTablesBuilder::new(false);
    let weight_column = header
        .has_edge_weights
        .then(|| builder.edges.get_or_insert_column("weight"))
        .transpose()?;
    visit_edges(&header, lines, |line, [source, target], weight| {
        let rows = &mut builder.edges.rows;
        rows.push_integer(SOURCE_COLUMN, source);
        rows.push_integer(TARGET_COLUMN, target);
        if let Some(column) = weight_column {
            rows.push_text(column, weight);
        }
        rows.end_row(line);
    })?;
    if header.vertex_value_count > 0 {
        builder.add_note("vertex sizes and vertex weights are not used");
    }
    let mut tables = builder.build(FORMAT.name);
    tables.truncate(1);
    tables[0].metadata.declared_id_range = 1..header.vertex_count.saturating_add(1);
    Ok(tables)
}
