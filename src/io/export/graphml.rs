//! The GraphML writer.

use std::io::{self, Write};

use super::Export;
use super::attributes::{AttributeType, escape_xml, is_weighted, iter_export_edges};

pub fn write_graphml(export: &Export, writer: &mut dyn Write) -> io::Result<()> {
    let (dataset, attributes) = (export.dataset, export.collect_all_attributes());
    let weighted = is_weighted(&dataset.graph);
    writeln!(writer, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(writer, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    writeln!(writer, r#"<key id="name" for="graph" attr.name="name" attr.type="string"/>"#)?;
    for (id, attribute) in attributes.iter().enumerate() {
        let (name, type_name) = (
            escape_xml(attribute.name)?,
            match attribute.value_type {
                AttributeType::Text => "string",
                AttributeType::Integer => "int",
                AttributeType::Float => "double",
            },
        );
        writeln!(
            writer,
            r#"<key id="d{id}" for="node" attr.name="{name}" attr.type="{type_name}"/>"#
        )?;
    }
    if weighted {
        writeln!(writer, r#"<key id="weight" for="edge" attr.name="weight" attr.type="double"/>"#)?;
    }
    let direction = if dataset.graph.directions().is_some() { "directed" } else { "undirected" };
    writeln!(writer, r#"<graph edgedefault="{direction}">"#)?;
    writeln!(writer, r#"<data key="name">{}</data>"#, escape_xml(&export.format_description())?)?;
    for node in dataset.graph.nodes() {
        write!(writer, r#"<node id="{}">"#, escape_xml(dataset.ids.get(node))?)?;
        for (id, attribute) in attributes.iter().enumerate() {
            if let Some(value) = (attribute.get_value)(node) {
                write!(writer, r#"<data key="d{id}">{}</data>"#, escape_xml(&value.to_string())?)?;
            }
        }
        writeln!(writer, "</node>")?;
    }
    for (endpoints, weight) in iter_export_edges(&dataset.graph) {
        let [source, target] = endpoints.map(|node| escape_xml(dataset.ids.get(node)));
        write!(writer, r#"<edge source="{}" target="{}""#, source?, target?)?;
        match weighted {
            true => writeln!(writer, r#"><data key="weight">{weight:?}</data></edge>"#)?,
            false => writeln!(writer, "/>")?,
        }
    }
    writeln!(writer, "</graph>\n</graphml>")
}
