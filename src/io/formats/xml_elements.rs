//! The `<node>` and `<edge>` elements of GraphML and GEXF. Nodes can be nested.

use std::ops::Range;

use super::graph_builder::{
    DIRECTION_COLUMN, GraphTablesBuilder, ID_COLUMN, SOURCE_COLUMN, TARGET_COLUMN,
};
use super::xml::XmlTag;
use crate::io::table::RawTableBuilder;

/// The kind of element that an attribute belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum GraphElementKind {
    Node,
    Edge,
}

/// A graph builder with a stack of the open `<node>` and `<edge>` elements.
pub struct ElementStack {
    pub builder: GraphTablesBuilder,
    stack: Vec<OpenElement>,
    /// The cells of the open elements: the column index and the byte range in `text`.
    cells: Vec<(usize, Range<usize>)>,
    text: String,
}

struct OpenElement {
    kind: GraphElementKind,
    line: u64,
    first_cell: usize,
}

impl ElementStack {
    pub fn new() -> Self {
        let builder = GraphTablesBuilder::new(false);
        Self { builder, stack: Vec::new(), cells: Vec::new(), text: String::new() }
    }

    pub fn table_mut(&mut self, kind: GraphElementKind) -> &mut RawTableBuilder {
        match kind {
            GraphElementKind::Node => &mut self.builder.nodes,
            GraphElementKind::Edge => &mut self.builder.edges,
        }
    }

    /// The kind of the innermost open element.
    pub fn current_kind(&self) -> Option<GraphElementKind> {
        self.stack.last().map(|element| element.kind)
    }

    pub fn open_node(&mut self, tag: &XmlTag) -> Result<(), String> {
        if !self.stack.is_empty() {
            self.builder.add_note("has nested nodes, which are flattened into one graph");
        }
        self.push_element(GraphElementKind::Node, tag);
        self.push_cell(ID_COLUMN, tag.require_attribute("node", "id")?);
        Ok(())
    }

    pub fn open_edge(&mut self, tag: &XmlTag, directed: Option<bool>) -> Result<(), String> {
        self.push_element(GraphElementKind::Edge, tag);
        self.push_cell(SOURCE_COLUMN, tag.require_attribute("edge", "source")?);
        self.push_cell(TARGET_COLUMN, tag.require_attribute("edge", "target")?);
        if let Some(is_directed) = directed {
            self.push_cell(DIRECTION_COLUMN, if is_directed { "directed" } else { "undirected" });
        }
        Ok(())
    }

    fn push_element(&mut self, kind: GraphElementKind, tag: &XmlTag) {
        self.stack.push(OpenElement { kind, line: tag.line, first_cell: self.cells.len() });
    }

    fn push_cell(&mut self, column: usize, value: &str) {
        self.cells.push((column, self.text.len()..self.text.len() + value.len()));
        self.text.push_str(value);
    }

    /// Sets `column` of the innermost open element. An empty `value` overrides the default.
    pub fn set_cell(&mut self, column: usize, value: &str) {
        if !self.stack.is_empty() {
            self.push_cell(column, value.trim());
        }
    }

    /// Sets the attribute `name` of the innermost open element, unless `value` is absent or empty.
    pub fn set_attribute(&mut self, name: &str, value: Option<&str>) -> Result<(), String> {
        if let (Some(kind), Some(value)) =
            (self.current_kind(), value.filter(|value| !value.is_empty()))
        {
            let column = self.table_mut(kind).get_or_insert_column(name)?;
            self.set_cell(column, value);
        }
        Ok(())
    }

    pub fn close_element(&mut self) {
        let Some(OpenElement { kind, line, first_cell }) = self.stack.pop() else { return };
        let GraphTablesBuilder { nodes, edges, .. } = &mut self.builder;
        let rows = &mut if kind == GraphElementKind::Node { nodes } else { edges }.rows;
        for (column, range) in self.cells.drain(first_cell..) {
            match &self.text[range] {
                "" => rows.push_empty_cell(column),
                value => rows.push_text(column, value),
            }
        }
        rows.end_row(line);
        self.text.truncate(self.cells.last().map_or(0, |(_, range)| range.end));
    }
}
