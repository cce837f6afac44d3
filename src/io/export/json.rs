//! Node-link JSON, with the keys that NetworkX's `node_link_graph` reads by default.

use std::io::{self, Write};

use serde_json::json;

use super::attributes::{AttributeValue, is_weighted, iter_export_edges};
use super::{Export, format_json_id};

pub fn write_node_link_json(export: &Export, writer: &mut dyn Write) -> io::Result<()> {
    let (dataset, attributes) = (export.dataset, export.collect_all_attributes());
    let (directed, name) =
        (dataset.graph.directions().is_some(), json!(export.format_description()));
    write!(
        writer,
        r#"{{"directed": {directed}, "multigraph": false, "graph": {{"name": {name}}}, "nodes": ["#
    )?;
    let get_separator = |index: usize| if index == 0 { "" } else { "," };
    for node in dataset.graph.nodes() {
        write!(
            writer,
            "{}\n{{\"id\": {}",
            get_separator(node as usize),
            format_json_id(dataset.ids.get(node))
        )?;
        for attribute in &attributes {
            match (attribute.get_value)(node) {
                Some(AttributeValue::Text(text)) => {
                    write!(writer, ", {}: {}", json!(attribute.name), json!(text))?
                }
                Some(number) => write!(writer, ", {}: {number}", json!(attribute.name))?,
                None => {}
            }
        }
        write!(writer, "}}")?;
    }
    write!(writer, "\n], \"edges\": [")?;
    let weighted = is_weighted(&dataset.graph);
    for (index, (endpoints, weight)) in iter_export_edges(&dataset.graph).enumerate() {
        let [source, target] = endpoints.map(|node| format_json_id(dataset.ids.get(node)));
        write!(writer, "{}\n{{\"source\": {source}, \"target\": {target}", get_separator(index))?;
        if weighted {
            write!(writer, ", \"weight\": {weight:?}")?;
        }
        write!(writer, "}}")?;
    }
    writeln!(writer, "\n]}}")
}
