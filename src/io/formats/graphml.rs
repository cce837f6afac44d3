//! GraphML, including key defaults, nested graphs and yEd's node labels.

use foldhash::HashMap;

use super::format::{FileFormat, FormatReader, ParseResult};
use super::xml::{self, XmlEvent, XmlTag};
use super::xml_elements::{ElementStack, GraphElementKind};

pub const FORMAT: FileFormat = FileFormat {
    name: "GraphML",
    extensions: &["graphml"],
    requires_signature: true,
    reader: FormatReader::Text {
        is_match: |text, _| xml::has_root_element(text, "graphml"),
        parse: |text, _| parse_graphml(&text),
    },
};

/// The destination of the character data that is being captured.
enum TextTarget {
    Data(usize),
    Default,
    YedLabel,
}

/// The state of the search for a node's name in yEd's graphics. A node can have several labels, and
/// a group has one realizer (appearance) for its open state and one for its closed state.
#[derive(Default)]
struct YedLabelState {
    is_found: bool,
    /// The depth of `<Realizers>` inside `<data>`, and the 0-based index of the active realizer.
    realizers: Option<(usize, usize)>,
    realizer_count: usize,
}

struct GraphmlParser {
    elements: ElementStack,
    /// Key id to column index, for nodes and for edges.
    keys: [HashMap<String, usize>; 2],
    /// The columns of the most recent `<key>`.
    last_key_columns: Vec<(GraphElementKind, usize)>,
    text_target: Option<TextTarget>,
    text: String,
    /// The default edge direction of each open `<graph>`.
    directed_stack: Vec<bool>,
    /// Whether the first graph has ended.
    is_done: bool,
    /// The nesting depth inside a `<data>` element, whose content is not GraphML.
    data_depth: usize,
    yed_label: YedLabelState,
}

fn parse_graphml(text: &str) -> ParseResult {
    let mut parser = GraphmlParser {
        elements: ElementStack::new(),
        keys: Default::default(),
        last_key_columns: Vec::new(),
        text_target: None,
        text: String::new(),
        directed_stack: Vec::new(),
        is_done: false,
        data_depth: 0,
        yed_label: YedLabelState::default(),
    };
    xml::visit_events(text, &mut |event| match event {
        XmlEvent::Start("graph", _) if parser.is_done => {
            parser.elements.builder.add_note("contains several graphs; only the first is read");
            Ok(())
        }
        _ if parser.is_done => Ok(()),
        XmlEvent::Start(name, tag) => parser.handle_start_tag(name, tag),
        XmlEvent::End(name) => parser.handle_end_tag(name),
        XmlEvent::Text(text) => {
            parser.text.extend(parser.text_target.as_ref().map(|_| text));
            Ok(())
        }
    })?;
    let mut builder = parser.elements.builder;
    // Each `<edge>` is a separate edge, so weights add up in either direction. Unweighted files
    // often list both directions of one edge, and are left as simple graphs.
    builder.is_multigraph = !builder.directed && builder.edges.has_attribute("weight");
    Ok(builder.build(FORMAT.name))
}

impl GraphmlParser {
    fn handle_start_tag(&mut self, name: &str, tag: &XmlTag) -> Result<(), String> {
        if self.data_depth > 0 {
            self.data_depth += 1;
            return self.handle_yed_start_tag(name, tag);
        }
        match name {
            "key" => self.declare_key(tag)?,
            "default" => self.start_text_capture(Some(TextTarget::Default)),
            "graph" => {
                self.directed_stack.push(tag.get_attribute("edgedefault") == Some("directed"))
            }
            "node" => self.elements.open_node(tag)?,
            "edge" => {
                let edge_directed =
                    tag.get_attribute("directed").map(|value| matches!(value, "true" | "1"));
                let graph_directed = self
                    .directed_stack
                    .last()
                    .copied()
                    .filter(|is_directed| Some(is_directed) != self.directed_stack.first());
                self.elements.open_edge(tag, edge_directed.or(graph_directed))?;
            }
            "data" => {
                let column = self.resolve_data_column(tag.require_attribute("data", "key")?)?;
                self.start_text_capture(column.map(TextTarget::Data));
                (self.data_depth, self.yed_label) = (1, YedLabelState::default());
            }
            "hyperedge" => {
                return Err("hyperedges are not supported; replace them with pairwise edges".into());
            }
            _ => {}
        }
        Ok(())
    }

    fn handle_yed_start_tag(&mut self, name: &str, tag: &XmlTag) -> Result<(), String> {
        // yEd writes a label's text before the child elements that position it.
        if matches!(self.text_target, Some(TextTarget::YedLabel)) {
            self.store_yed_label()?;
        }
        let search = &mut self.yed_label;
        if name == "Realizers" {
            let active = tag.get_attribute("active").and_then(|index| index.parse().ok());
            search.realizers = Some((self.data_depth, active.unwrap_or(0)));
        } else if search.realizers.is_some_and(|(depth, _)| self.data_depth == depth + 1) {
            search.realizer_count += 1;
        }
        let is_active = search
            .realizers
            .is_none_or(|(_, active)| search.realizer_count.checked_sub(1) == Some(active));
        // yEd Live writes `<Label Text="…">` or `<Label.Text>`.
        let is_label = matches!(name, "NodeLabel" | "Label" | "Label.Text")
            && is_active
            && !search.is_found
            && self.elements.current_kind() == Some(GraphElementKind::Node);
        self.start_text_capture(is_label.then_some(TextTarget::YedLabel));
        self.text.extend(tag.get_attribute("Text"));
        Ok(())
    }

    fn store_yed_label(&mut self) -> Result<(), String> {
        let label = self.text.trim();
        self.yed_label.is_found = !label.is_empty();
        self.elements.set_attribute("label", Some(label))
    }

    fn start_text_capture(&mut self, target: Option<TextTarget>) {
        self.text_target = target;
        self.text.clear();
    }

    fn declare_key(&mut self, tag: &XmlTag) -> Result<(), String> {
        let id = tag.require_attribute("key", "id")?;
        self.last_key_columns.clear();
        for (element_kind, domain) in
            [(GraphElementKind::Node, "node"), (GraphElementKind::Edge, "edge")]
        {
            if [domain, "all"].contains(&tag.get_attribute("for").unwrap_or("all")) {
                let column = self
                    .elements
                    .table_mut(element_kind)
                    .get_or_insert_column(tag.get_attribute("attr.name").unwrap_or(id))?;
                self.keys[element_kind as usize].insert(id.to_owned(), column);
                self.last_key_columns.push((element_kind, column));
            }
        }
        Ok(())
    }

    /// Returns the column of `key` for the open element. An undeclared key is used as the column
    /// name.
    fn resolve_data_column(&mut self, key: &str) -> Result<Option<usize>, String> {
        let Some(element_kind) = self.elements.current_kind() else { return Ok(None) };
        match self.keys[element_kind as usize].get(key) {
            Some(&column) => Ok(Some(column)),
            None => self.elements.table_mut(element_kind).get_or_insert_column(key).map(Some),
        }
    }

    fn handle_end_tag(&mut self, name: &str) -> Result<(), String> {
        match self.text_target.take() {
            Some(TextTarget::Data(column)) => self.elements.set_cell(column, &self.text),
            Some(TextTarget::YedLabel) => self.store_yed_label()?,
            Some(TextTarget::Default) => {
                for &(element_kind, column) in &self.last_key_columns {
                    self.elements.table_mut(element_kind).set_default(column, self.text.trim());
                }
            }
            None => {}
        }
        match name {
            _ if self.data_depth > 0 => self.data_depth -= 1,
            "node" | "edge" => self.elements.close_element(),
            "graph" => {
                self.elements.builder.directed = self.directed_stack.pop().unwrap_or_default();
                self.is_done = self.directed_stack.is_empty();
            }
            _ => {}
        }
        Ok(())
    }
}
