//! Node-link graphs: D3, NetworkX, graphology, Cytoscape, VOSviewer and JSON Graph Format.

use foldhash::HashSet;
use serde_json::value::RawValue;

use super::edge_arrays::{has_multigraph_keys, parse_adjacency_lists};
use super::values::{
    JsonItems, JsonObject, attach_line_numbers, format_cell_text, parse_array,
    parse_flattened_object, parse_items, parse_object, write_fields,
};
use crate::io::formats::format::{ParseError, ParseResult};
use crate::io::formats::graph_builder::{
    GraphTablesBuilder, ID_COLUMN, SOURCE_COLUMN, TARGET_COLUMN,
};
use crate::io::table::RawTableBuilder;

const FORMAT_NAME: &str = "node-link JSON";

/// The nodes of a graph, in file order.
#[derive(Default)]
pub struct JsonNodes<'a> {
    items: JsonItems<'a>,
    /// The id of each item if the nodes are an object, as in JSON Graph Format 2; otherwise empty.
    keys: Vec<String>,
}

/// Returns the `nodes` of `root`, or VOSviewer's `items`. `root` must be parsed from `text`.
pub fn find_nodes<'a>(text: &str, root: &JsonObject<'a>) -> ParseResult<JsonNodes<'a>> {
    let Some(&nodes) = root.get("nodes").or(root.get("items")) else {
        return Ok(JsonNodes::default());
    };
    let Some(object) = parse_object(nodes) else {
        return Ok(JsonNodes { items: parse_items(text, nodes, "nodes")?, keys: Vec::new() });
    };
    let mut entries = Vec::from_iter(object);
    entries.sort_by_key(|(_, node)| node.get().as_ptr());
    let (keys, values) = entries.into_iter().unzip();
    Ok(JsonNodes { items: attach_line_numbers(text, values), keys })
}

/// Evidence on whether edge endpoints are node ids or indexes into the node array.
#[derive(Default)]
struct EndpointCounts {
    count: usize,
    id_match_count: usize,
    valid_index_count: usize,
    has_zero: bool,
}

impl EndpointCounts {
    /// Returns whether the endpoints are 0-based indexes, as D3 and early NetworkX write them. One
    /// edge to a node that was filtered out is not sufficient evidence.
    fn has_index_endpoints(&self, has_ids: bool) -> bool {
        let unknown_count = self.count - self.id_match_count;
        self.valid_index_count == self.count
            && (!has_ids
                || unknown_count > self.id_match_count
                || (unknown_count > 0 && self.has_zero))
    }
}

fn is_field_equal(object: &JsonObject, key: &str, expected: &str) -> bool {
    object.get(key).is_some_and(|&value| format_cell_text(value) == expected)
}

/// Parses a graph. `root` is the object that contains the `nodes` and `edges` arrays.
pub fn parse_node_link(root: &JsonObject, nodes: &JsonNodes, edges: JsonItems) -> ParseResult {
    let options =
        root.get("options").and_then(|&options| parse_object(options)).unwrap_or_default();
    let is_vosviewer = root.contains_key("items") && !root.contains_key("nodes");
    let mut builder = GraphTablesBuilder::new(
        !is_field_equal(root, "directed", "false")
            && !is_field_equal(&options, "type", "undirected")
            && !is_vosviewer,
    );
    let has_keys = has_multigraph_keys(&edges);
    builder.is_multigraph = has_keys
        || is_field_equal(root, "multigraph", "true")
        || is_field_equal(&options, "multi", "true");
    if nodes.items.is_empty()
        && !has_keys
        && let Some(lists) = parse_adjacency_lists(&edges)
    {
        return build_adjacency_tables(builder, root, &lists);
    }
    let (ids, has_ids) = write_nodes(nodes, &mut builder.nodes)?;
    let (known_ids, mut endpoint_counts) =
        (HashSet::from_iter(ids.iter().map(String::as_str)), EndpointCounts::default());
    for (line, edge) in edges {
        let mut fields = parse_flattened_object(edge)
            .or_else(|| parse_edge_tuple(edge, has_keys))
            .unwrap_or_default();
        for (column, keys) in [
            (SOURCE_COLUMN, ["source", "from", "source_id"]),
            (TARGET_COLUMN, ["target", "to", "target_id"]),
        ] {
            let endpoint = keys.iter().find_map(|&key| fields.remove(key));
            let endpoint = endpoint.filter(|value| value.get() != "null").ok_or_else(|| {
                ParseError::at_line(line, format!("the edge has no \"{}\"", keys[0]))
            })?;
            // D3 replaces an edge's endpoints with the node objects.
            let endpoint = parse_object(endpoint)
                .and_then(|node| ["id", "index"].iter().find_map(|&key| node.get(key).copied()))
                .unwrap_or(endpoint);
            let (id, position) = (format_cell_text(endpoint), endpoint.get().parse::<usize>());
            endpoint_counts.count += 1;
            endpoint_counts.id_match_count += usize::from(known_ids.contains(&*id));
            endpoint_counts.has_zero |= position == Ok(0);
            endpoint_counts.valid_index_count +=
                usize::from(position.is_ok_and(|position| position < ids.len()));
            builder.edges.rows.push_text(column, &id);
        }
        if is_field_equal(&fields, "undirected", "true")
            || is_field_equal(&fields, "directed", "false")
        {
            builder.set_direction(false);
        } else if is_field_equal(&fields, "directed", "true") {
            builder.set_direction(true);
        }
        write_fields(&mut builder.edges, &fields, line, true)?;
    }
    let numbers = || ids.iter().map(|id| id.parse::<usize>().ok()).enumerate();
    if endpoint_counts.has_index_endpoints(has_ids)
        && numbers().any(|(index, number)| number != Some(index))
    {
        if endpoint_counts.count > 0
            && numbers().any(|(index, number)| number.is_some_and(|id| id != index))
        {
            builder.add_note("edge endpoints are read as indexes into the node array, not as ids");
        }
        builder
            .edges
            .rows
            .set_id_aliases(2, (0..).map(|index: usize| index.to_string()).zip(ids).collect());
    }
    Ok(builder.build(FORMAT_NAME))
}

/// Builds the graph in which node `index` has the neighbours `lists[index]`. An array `labels` in
/// `root` with one item per node holds their classes.
fn build_adjacency_tables(
    mut builder: GraphTablesBuilder,
    root: &JsonObject,
    lists: &[Vec<usize>],
) -> ParseResult {
    let labels = root.get("labels").and_then(|labels| parse_array(labels));
    let labels = labels.filter(|labels| labels.len() == lists.len());
    for (node, neighbours) in lists.iter().enumerate() {
        builder.nodes.rows.push_integer(ID_COLUMN, node as u64);
        if let Some(labels) = &labels {
            builder.nodes.set_attribute("class", &format_cell_text(labels[node]))?;
        }
        builder.nodes.rows.end_row(0);
        for &neighbour in neighbours {
            builder.edges.rows.push_integer(SOURCE_COLUMN, node as u64);
            builder.edges.rows.push_integer(TARGET_COLUMN, neighbour as u64);
            builder.edges.rows.end_row(0);
        }
    }
    builder.add_note("the arrays of edges are read as the adjacency lists of nodes 0, 1, 2, ...");
    Ok(builder.build(FORMAT_NAME))
}

/// Writes `nodes` to `table`. Returns their ids, and whether those are explicit ids instead of
/// names or indexes.
fn write_nodes(
    JsonNodes { items: nodes, keys }: &JsonNodes,
    table: &mut RawTableBuilder,
) -> ParseResult<(Vec<String>, bool)> {
    let get_name = |node: &RawValue| {
        let name = *parse_flattened_object(node)?.get("name")?;
        (name.get() != "null").then(|| format_cell_text(name).into_owned())
    };
    let mut seen = HashSet::default();
    let has_names =
        nodes.iter().all(|(_, node)| get_name(node).is_some_and(|name| seen.insert(name)));
    let (mut ids, mut has_ids) = (Vec::new(), !keys.is_empty());
    for &(line, node) in nodes {
        let mut fields =
            parse_flattened_object(node).unwrap_or_else(|| [("id".to_owned(), node)].into());
        // In graphology `key` is the node id and `id` an attribute; elsewhere it is the reverse.
        let is_graphology = fields.contains_key("key")
            && parse_object(node)
                .is_some_and(|fields| fields.contains_key("key") && !fields.contains_key("id"));
        let explicit_id = if is_graphology { fields.remove("key") } else { fields.remove("id") };
        has_ids |= explicit_id.is_some();
        let id = explicit_id.or(fields.get("name").copied().filter(|_| has_names));
        if id.is_some_and(|id| id.get() == "null") {
            return Err(ParseError::at_line(line, "the node's id is null"));
        }
        let id = keys.get(ids.len()).cloned().or_else(|| Some(format_cell_text(id?).into_owned()));
        ids.push(id.unwrap_or_else(|| ids.len().to_string()));
        table.rows.push_text(ID_COLUMN, &ids[ids.len() - 1]);
        write_fields(table, &fields, line, true)?;
    }
    Ok((ids, has_ids))
}

/// Parses an edge `[source, target]`, optionally followed by a weight or an attribute object.
/// With `has_key`, the third value is a multigraph key instead of a weight.
fn parse_edge_tuple(edge: &RawValue, has_key: bool) -> Option<JsonObject<'_>> {
    let mut values = parse_array(edge)?;
    let attributes = values.get(2..).and_then(|rest| parse_object(rest.last()?));
    values.truncate(if has_key { 2 } else { values.len() - usize::from(attributes.is_some()) });
    let named = ["source", "target", "weight"].map(str::to_owned).into_iter().zip(values);
    let mut fields = attributes.unwrap_or_default();
    for (name, value) in named {
        if name != "weight" || !fields.contains_key(&name) {
            fields.insert(name, value);
        }
    }
    Some(fields)
}

/// Parses Cytoscape's combined array of nodes and edges.
pub fn parse_cytoscape_elements(elements: JsonItems) -> ParseResult {
    let is_edge = |element| {
        parse_flattened_object(element).is_some_and(|fields| fields.contains_key("target"))
    };
    let (edges, items) = elements.into_iter().partition(|&(_, element)| is_edge(element));
    parse_node_link(&JsonObject::new(), &JsonNodes { items, keys: Vec::new() }, edges)
}
