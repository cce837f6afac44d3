//! GEXF 1.0 to 1.3. A dynamic graph is read as the union of its nodes and edges over time.

use std::borrow::Cow;

use foldhash::HashMap;

use super::format::{FileFormat, FormatReader, ParseResult};
use super::quoted_list::split_quoted_list;
use super::xml::{self, XmlEvent, XmlTag};
use super::xml_elements::{ElementStack, GraphElementKind};

pub const FORMAT: FileFormat = FileFormat {
    name: "GEXF",
    extensions: &["gexf"],
    requires_signature: true,
    reader: FormatReader::Text {
        is_match: |text, _| xml::has_root_element(text, "gexf"),
        parse: |text, _| parse_gexf(&text),
    },
};

/// A declared attribute.
#[derive(Clone, Copy)]
struct GexfAttribute {
    column: usize,
    is_list: bool,
    is_weight: bool,
}

impl GexfAttribute {
    /// Returns `value` as cell text, in which the items of a list are joined by `;`.
    fn format_value<'a>(&self, value: &'a str) -> Cow<'a, str> {
        if !self.is_list {
            return value.into();
        }
        // GEXF 1.3 writes `[a, "b"]`; earlier versions separate items by `|`, `,` or `;`.
        let items: Vec<Cow<str>> =
            match value.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                Some(items) => split_quoted_list(items).collect(),
                None if value.contains('|') => {
                    value.split('|').map(|item| item.trim().into()).collect()
                }
                None => value.split([',', ';']).map(|item| item.trim().into()).collect(),
            };
        items.join(";").into()
    }
}

/// The order of the values of a dynamic attribute. The greatest is kept.
#[derive(PartialEq, PartialOrd)]
struct ValuePriority {
    /// False for a weight of 0, which would remove an edge that exists at another time.
    is_present: bool,
    numeric_start: Option<f64>,
    /// The start time as text, which orders ISO 8601 dates.
    start: String,
}

struct GexfParser {
    elements: ElementStack,
    /// The attributes by id, for nodes and for edges.
    attributes: [HashMap<String, GexfAttribute>; 2],
    /// The class of the open `<attributes>`, and its most recent `<attribute>`.
    current_declaration: (GraphElementKind, Option<GexfAttribute>),
    /// The priority of the dynamic value in each column of the current node or edge.
    priorities: HashMap<usize, ValuePriority>,
    /// The text of an open `<default>`.
    default_text: Option<String>,
}

fn parse_gexf(text: &str) -> ParseResult {
    let mut parser = GexfParser {
        elements: ElementStack::new(),
        attributes: Default::default(),
        priorities: HashMap::default(),
        current_declaration: (GraphElementKind::Node, None),
        default_text: None,
    };
    xml::visit_events(text, &mut |event| {
        match event {
            XmlEvent::Start(name, tag) => parser.handle_start_tag(name, tag)?,
            XmlEvent::Text(text) => {
                parser.default_text.iter_mut().for_each(|buffer| buffer.push_str(text))
            }
            XmlEvent::End("node" | "edge") => parser.elements.close_element(),
            XmlEvent::End(_) => {
                if let (Some(value), (element_kind, Some(attribute))) =
                    (parser.default_text.take(), parser.current_declaration)
                {
                    let value = attribute.format_value(value.trim());
                    parser.elements.table_mut(element_kind).set_default(attribute.column, &value);
                }
            }
        }
        Ok(())
    })?;
    Ok(parser.elements.builder.build(FORMAT.name))
}

impl GexfParser {
    fn handle_start_tag(&mut self, name: &str, tag: &XmlTag) -> Result<(), String> {
        let elements = &mut self.elements;
        match name {
            "graph" => {
                elements.builder.directed =
                    tag.get_attribute("defaultedgetype") == Some("directed");
                if tag.get_attribute("mode") == Some("dynamic") {
                    elements.builder.add_note(
                        "is a dynamic graph; every node and edge is read, with its latest values",
                    );
                }
            }
            "attributes" => {
                let element_kind = if tag.get_attribute("class") == Some("edge") {
                    GraphElementKind::Edge
                } else {
                    GraphElementKind::Node
                };
                self.current_declaration = (element_kind, None);
            }
            "attribute" => {
                let (id, element_kind) =
                    (tag.require_attribute(name, "id")?, self.current_declaration.0);
                let title = tag.get_attribute("title").unwrap_or(id);
                // A dynamic weight is stored as an attribute, and overrides the edge's `weight`.
                let title = if title.eq_ignore_ascii_case("weight") { "weight" } else { title };
                let column = elements.table_mut(element_kind).get_or_insert_column(title)?;
                let is_list =
                    tag.get_attribute("type").is_some_and(|name| name.starts_with("list"));
                let attribute = GexfAttribute { column, is_list, is_weight: title == "weight" };
                // NetworkX declares this attribute for a multigraph.
                elements.builder.is_multigraph |= title == "networkx_key";
                self.attributes[element_kind as usize].insert(id.to_owned(), attribute);
                self.current_declaration.1 = Some(attribute);
            }
            "default" => self.default_text = Some(String::new()),
            "node" => {
                self.priorities.clear();
                elements.open_node(tag)?;
                elements.set_attribute("label", tag.get_attribute("label"))?;
            }
            "edge" => {
                self.priorities.clear();
                let edge_type = tag.get_attribute("type");
                let directed = match edge_type {
                    Some("directed") => Some(true),
                    Some("undirected" | "mutual") => Some(false),
                    _ => None,
                };
                elements.open_edge(tag, directed)?;
                // NetworkX writes a user's `type` attribute here, whatever its value.
                elements.set_attribute("type", edge_type.filter(|_| directed.is_none()))?;
                elements.set_attribute("weight", tag.get_attribute("weight"))?;
                // GEXF 1.3 distinguishes parallel edges by `kind`.
                elements.builder.is_multigraph |= tag.get_attribute("kind").is_some();
            }
            "attvalue" => self.handle_attribute_value(tag)?,
            _ => {}
        }
        Ok(())
    }

    fn handle_attribute_value(&mut self, tag: &XmlTag) -> Result<(), String> {
        // GEXF 1.0 uses `id` where later versions use `for`.
        let key =
            tag.get_attribute("id").map_or_else(|| tag.require_attribute("attvalue", "for"), Ok)?;
        let kind = self.elements.current_kind();
        let Some(attribute) = kind.and_then(|kind| self.attributes[kind as usize].get(key)) else {
            return self.elements.set_attribute(key, tag.get_attribute("value"));
        };
        let value = tag.get_attribute("value").unwrap_or_default();
        let start =
            ["start", "startopen", "timestamp"].iter().find_map(|name| tag.get_attribute(name));
        // An interval without a start begins before all others.
        if let Some(start) =
            start.or(tag.get_attribute("end").or(tag.get_attribute("endopen")).map(|_| ""))
        {
            let priority = ValuePriority {
                is_present: !attribute.is_weight || value.parse() != Ok(0.0),
                numeric_start: start.parse().ok(),
                start: start.to_owned(),
            };
            if self.priorities.get(&attribute.column).is_some_and(|current| *current > priority) {
                return Ok(());
            }
            self.priorities.insert(attribute.column, priority);
        }
        self.elements.set_cell(attribute.column, &attribute.format_value(value));
        Ok(())
    }
}
