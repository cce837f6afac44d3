//! GEXF 1.2, the latest version that both Gephi and NetworkX read.

use std::io::{self, Write};

use super::Export;
use super::attributes::{
    AttributeType, NodeAttribute, escape_xml, is_weighted, iter_export_edges, scale_position,
};

const NAMESPACE: &str = "http://www.gexf.net/1.2draft";

pub fn write_gexf(export: &Export, writer: &mut dyn Write) -> io::Result<()> {
    let (dataset, attributes) = (export.dataset, export.collect_attributes());
    let direction = if dataset.graph.directions().is_some() { "directed" } else { "undirected" };
    writeln!(writer, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(writer, r#"<gexf xmlns="{NAMESPACE}" xmlns:viz="{NAMESPACE}/viz" version="1.2">"#)?;
    let description = export.format_description();
    writeln!(
        writer,
        "<meta><creator>commlab</creator><description>{}</description></meta>",
        escape_xml(&description)?
    )?;
    writeln!(writer, r#"<graph mode="static" defaultedgetype="{direction}">"#)?;
    writeln!(writer, r#"<attributes class="node" mode="static">"#)?;
    for (id, attribute) in attributes.iter().enumerate() {
        let type_name = match attribute.value_type {
            AttributeType::Text => "string",
            AttributeType::Integer => "integer",
            AttributeType::Float => "double",
        };
        writeln!(
            writer,
            r#"<attribute id="{id}" title="{}" type="{type_name}"/>"#,
            escape_xml(attribute.name)?
        )?;
    }
    writeln!(writer, "</attributes>\n<nodes>")?;
    dataset.graph.nodes().try_for_each(|node| write_node(export, &attributes, node, writer))?;
    writeln!(writer, "</nodes>\n<edges>")?;
    let weighted = is_weighted(&dataset.graph);
    for (id, (endpoints, weight)) in iter_export_edges(&dataset.graph).enumerate() {
        let [source, target] = endpoints.map(|node| escape_xml(dataset.ids.get(node)));
        write!(writer, r#"<edge id="{id}" source="{}" target="{}""#, source?, target?)?;
        if weighted {
            write!(writer, r#" weight="{weight:?}""#)?;
        }
        writeln!(writer, "/>")?;
    }
    writeln!(writer, "</edges>\n</graph>\n</gexf>")
}

fn write_node(
    export: &Export,
    attributes: &[NodeAttribute],
    node: u32,
    writer: &mut dyn Write,
) -> io::Result<()> {
    let (id, label) = (export.dataset.ids.get(node), export.dataset.display_name(node));
    write!(writer, r#"<node id="{}" label="{}"><attvalues>"#, escape_xml(id)?, escape_xml(label)?)?;
    for (id, attribute) in attributes.iter().enumerate() {
        if let Some(value) = (attribute.get_value)(node) {
            write!(
                writer,
                r#"<attvalue for="{id}" value="{}"/>"#,
                escape_xml(&value.to_string())?
            )?;
        }
    }
    write!(writer, "</attvalues>")?;
    if let Some(positions) = export.positions {
        let [x, y] = scale_position(positions, node);
        write!(writer, r#"<viz:position x="{x:?}" y="{y:?}" z="0.0"/>"#)?;
    }
    writeln!(writer, "</node>")
}
