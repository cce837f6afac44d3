//! JSON: node-link graphs, communities and tables.

mod edge_arrays;
mod memberships;
mod node_link;
mod values;

use serde_json::value::RawValue;

use super::format::{FileFormat, FormatReader, ParseError, ParseResult};

use crate::io::memory_budget::{MemoryBudget, format_corrupt_file_error};
use crate::io::table::{RawTable, RawTableBuilder, quote_truncated_value};
use values::{
    JsonItems, JsonObject, format_cell_text, is_array, is_scalar, parse_array,
    parse_flattened_object, parse_items, parse_object, write_fields,
};

pub const FORMAT: FileFormat = FileFormat {
    name: "JSON",
    extensions: &["json", "jsonl"],
    requires_signature: true,
    reader: FormatReader::Text {
        is_match: is_json,
        parse: |text, context| parse_json(&text, context.budget),
    },
};

fn is_json(text: &str, has_extension: bool) -> bool {
    let mut tokens = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
    match (tokens.next(), tokens.next()) {
        (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'[' | b'{' | b']')) => true,
        // A row of delimited text can also start with a bracket.
        (Some(b'['), _) => has_extension || serde_json::from_str::<&RawValue>(text).is_ok(),
        _ => false,
    }
}

fn parse_json(text: &str, budget: &mut MemoryBudget) -> ParseResult {
    // Python writes `NaN` and `Infinity`, which are not valid JSON.
    let text = &*values::quote_non_finite_literals(text);
    let documents = serde_json::Deserializer::from_str(text).into_iter();
    let documents = documents.collect::<Result<Vec<&RawValue>, _>>().map_err(|error| {
        let cause = error.to_string();
        ParseError::at_line(
            error.line() as u64,
            format_corrupt_file_error(cause.split(" at line").next().unwrap_or_default()),
        )
    })?;
    // JSON Lines has one document per row.
    let [document] = documents[..] else {
        return parse_root_array(values::attach_line_numbers(text, documents));
    };
    match parse_object(document) {
        Some(root) => parse_root_object(text, root, budget),
        None => parse_root_array(parse_items(text, document, "content")?),
    }
}

fn parse_root_object<'a>(
    text: &str,
    mut root: JsonObject<'a>,
    budget: &mut MemoryBudget,
) -> ParseResult {
    let find_edges = |root: &JsonObject<'a>| {
        root.get("links").or(root.get("edges")).copied().filter(|edges| is_array(edges))
    };
    // JSON Graph Format has either one `graph` or an array of `graphs`.
    let graphs = root.get("graphs").filter(|_| find_edges(&root).is_none());
    let graphs = graphs.and_then(|&graphs| parse_array(graphs)).unwrap_or_default();
    root.extend(graphs.first().map(|&graph| ("graph".to_owned(), graph)));
    // VOSviewer nests its `items` and `links` in `network`.
    for key in ["elements", "graph", "network"] {
        let inner = root.get(key).filter(|_| find_edges(&root).is_none());
        let inner = inner
            .and_then(|&inner| parse_object(inner))
            .filter(|nested| find_edges(nested).is_some());
        root.extend(inner.into_iter().flatten());
    }
    match (
        find_edges(&root),
        root.get("elements").filter(|value| is_array(value)),
        root.get("communities"),
    ) {
        (Some(edges), ..) => {
            let nodes = node_link::find_nodes(text, &root)?;
            let mut tables =
                node_link::parse_node_link(&root, &nodes, parse_items(text, edges, "edges")?)?;
            if graphs.len() > 1 {
                tables[0].notes.push("contains several graphs; only the first is read".to_owned());
            }
            Ok(tables)
        }
        (_, Some(elements), _) => {
            node_link::parse_cytoscape_elements(parse_items(text, elements, "elements")?)
        }
        (.., Some(value)) if is_array(value) => {
            Ok(vec![memberships::parse_communities(parse_items(text, value, "communities")?)?])
        }
        (.., communities) => {
            let nested = communities.and_then(|&value| parse_object(value));
            let object = nested.as_ref().unwrap_or(&root);
            if let Some(table) = memberships::parse_membership_object(object, budget)? {
                return Ok(vec![table]);
            }
            let keys: Vec<String> =
                root.keys().take(8).map(|key| quote_truncated_value(key)).collect();
            Err(format!(
                "is JSON with no \"links\", \"edges\" or \"communities\" array (keys: {}); save the \
                 graph in node-link format",
                keys.join(", ")
            ).into())
        }
    }
}

fn parse_root_array(rows: JsonItems) -> ParseResult {
    if !rows.is_empty() && rows.iter().all(|(_, row)| is_scalar(row)) {
        return Ok(vec![memberships::parse_membership_vector(rows)]);
    }
    let first = rows.first().map(|&(_, first)| first);
    let get_data = |row| parse_object(parse_object(row)?.get("data")?);
    let is_edge = |data: JsonObject| data.contains_key("source") && data.contains_key("target");
    if first.and_then(get_data).is_some()
        && rows.iter().any(|row| get_data(row.1).is_some_and(is_edge))
    {
        return node_link::parse_cytoscape_elements(rows);
    }
    // NetworkX writes an edge as `[source, target, {…}]`, or `[source, target, key, {…}]` in a
    // multigraph.
    let has_attributes = matches!(
        first.and_then(parse_array).as_deref(),
        Some([_, _, keys @ .., last]) if parse_object(last)
            .is_some_and(|attributes| keys.is_empty() || attributes.contains_key("weight"))
    );
    if has_attributes || edge_arrays::has_multigraph_keys(&rows) {
        return node_link::parse_node_link(&JsonObject::new(), &Default::default(), rows);
    }
    Ok(vec![parse_table(rows)?])
}

/// Parses objects as rows with their keys as the header, or arrays as rows without a header.
fn parse_table(rows: JsonItems) -> ParseResult<RawTable> {
    let (mut builder, mut has_lists, mut has_objects) = (RawTableBuilder::new(&[]), false, false);
    for (line, row) in rows {
        if let Some(fields) = parse_flattened_object(row) {
            write_fields(&mut builder, &fields, line, false)?;
            has_objects = true;
            continue;
        }
        let cells = parse_array(row).filter(|cells| !cells.iter().any(|cell| is_array(cell)));
        let cells = cells.ok_or_else(|| {
            ParseError::at_line(line, "a row must be an object or an array of scalars")
        })?;
        let cells: Vec<_> = cells.into_iter().map(format_cell_text).collect();
        if cells.iter().any(|cell| !cell.is_empty()) {
            builder.rows.push_row(line, &cells.iter().map(|cell| &**cell).collect::<Vec<_>>());
        }
        has_lists = true;
    }
    let mut table = builder.build("JSON");
    if has_lists && !has_objects {
        table.metadata.is_schemaless = true;
    }
    Ok(table)
}
