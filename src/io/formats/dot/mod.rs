//! Graphviz's DOT language. Subgraphs are flattened, and ports and graph attributes are ignored.

mod tokenizer;

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::format::{FileFormat, FormatReader, ParseContext, ParseError, ParseResult};
use super::graph_builder::{
    GraphTablesBuilder, ID_COLUMN, MAX_NESTING_DEPTH, SOURCE_COLUMN, TARGET_COLUMN,
    format_nesting_limit_error,
};
use crate::io::memory_budget::MemoryBudget;
use crate::io::table::RawTableBuilder;
use tokenizer::DotTokenizer;

pub const FORMAT: FileFormat = FileFormat {
    name: "DOT",
    extensions: &["dot", "gv"],
    requires_signature: true,
    reader: FormatReader::Text {
        is_match: |text, _| parse_header(&mut DotTokenizer::new(text)).is_ok(),
        parse: |text, context| parse_dot(&text, context),
    },
};

/// Approximate bytes of bookkeeping per edge or attribute value, charged to the memory budget.
const ENTRY_OVERHEAD_BYTES: usize = 64;
/// Approximate size of the first allocation of a non-empty [`DotAttributes`].
const MAP_OVERHEAD_BYTES: usize = 320;

/// Attribute values by column index.
type DotAttributes<'a> = BTreeMap<usize, Cow<'a, str>>;

/// The attributes of `node [...]` and `edge [...]` statements, which apply to the nodes and edges
/// that are created later in the same subgraph.
#[derive(Clone, Default)]
struct AttributeDefaults<'a> {
    node: DotAttributes<'a>,
    edge: DotAttributes<'a>,
}

/// A node or an edge. Later statements can add attributes to it.
struct DotElement<'a, K> {
    key: K,
    line: u64,
    attributes: DotAttributes<'a>,
}

struct DotParser<'a, 'b> {
    tokenizer: DotTokenizer<'a>,
    budget: &'b mut MemoryBudget,
    builder: GraphTablesBuilder,
    nodes: Vec<DotElement<'a, Cow<'a, str>>>,
    node_indexes: HashMap<Cow<'a, str>, usize>,
    edges: Vec<DotElement<'a, [usize; 2]>>,
    /// In a `strict` graph, which has no parallel edges, the index of each edge by its endpoints.
    edge_indexes: HashMap<[usize; 2], usize>,
}

/// Parses `[strict] graph|digraph [name] {`, and returns a builder with those properties.
fn parse_header(tokenizer: &mut DotTokenizer) -> ParseResult<GraphTablesBuilder> {
    let is_strict = tokenizer.consume_keyword("strict");
    let mut builder = GraphTablesBuilder::new(tokenizer.consume_keyword("digraph"));
    builder.is_multigraph = !is_strict;
    if !builder.directed && !tokenizer.consume_keyword("graph") {
        return Err("expected graph or digraph".into());
    }
    if !tokenizer.starts_with("{") {
        tokenizer.read_id()?;
    }
    tokenizer.require_symbol("{")?;
    Ok(builder)
}

fn parse_dot(text: &str, context: &mut ParseContext) -> ParseResult {
    let mut tokenizer = DotTokenizer::new(text);
    let mut parser = DotParser {
        builder: parse_header(&mut tokenizer)?,
        tokenizer,
        budget: context.budget,
        nodes: Vec::new(),
        node_indexes: HashMap::default(),
        edges: Vec::new(),
        edge_indexes: HashMap::default(),
    };
    parser.parse_statements(AttributeDefaults::default(), 1)?;
    let DotParser { mut tokenizer, mut builder, nodes, edges, .. } = parser;
    tokenizer.consume_symbol(";");
    if !tokenizer.is_at_end() {
        let error = tokenizer.make_syntax_error("the end of the file");
        parse_header(&mut tokenizer).map_err(|_| error)?;
        builder.add_note("contains several graphs; only the first is read");
    }
    for edge in edges {
        builder.edges.rows.push_text(SOURCE_COLUMN, &nodes[edge.key[0]].key);
        builder.edges.rows.push_text(TARGET_COLUMN, &nodes[edge.key[1]].key);
        edge.end_row(&mut builder.edges);
    }
    for node in nodes {
        builder.nodes.rows.push_text(ID_COLUMN, &node.key);
        node.end_row(&mut builder.nodes);
    }
    let mut tables = builder.build(FORMAT.name);
    tables[1].metadata.label_is_name = true;
    Ok(tables)
}

impl<K> DotElement<'_, K> {
    fn end_row(&self, table: &mut RawTableBuilder) {
        // Graphviz writes the default label as `\N`, which stands for the node id.
        for (&column, value) in self.attributes.iter().filter(|(_, value)| *value != "\\N") {
            table.rows.push_text(column, value);
        }
        table.rows.end_row(self.line);
    }
}

fn compute_attribute_bytes(attributes: &DotAttributes) -> usize {
    let value_size: usize =
        attributes.values().map(|value| value.len() + ENTRY_OVERHEAD_BYTES).sum();
    if attributes.is_empty() { 0 } else { MAP_OVERHEAD_BYTES + value_size }
}

/// Parses any number of `[name=value, ...]` lists. Without a `table`, the values are discarded.
fn parse_attributes<'a>(
    tokenizer: &mut DotTokenizer<'a>,
    mut table: Option<&mut RawTableBuilder>,
) -> ParseResult<DotAttributes<'a>> {
    let mut attributes = DotAttributes::new();
    while tokenizer.consume_symbol("[") {
        while !tokenizer.consume_symbol("]") {
            let name = tokenizer.read_id()?;
            let value =
                if tokenizer.consume_symbol("=") { tokenizer.read_id()? } else { "true".into() };
            if let Some(table) = &mut table {
                attributes.insert(table.get_or_insert_column(&name)?, value);
            }
            _ = tokenizer.consume_symbol(",") || tokenizer.consume_symbol(";");
        }
    }
    Ok(attributes)
}

impl<'a> DotParser<'a, '_> {
    /// Parses up to the closing brace of a graph at nesting `depth`, and returns its nodes.
    fn parse_statements(
        &mut self,
        mut defaults: AttributeDefaults<'a>,
        depth: usize,
    ) -> ParseResult<Vec<usize>> {
        let mut members = Vec::new();
        while !self.tokenizer.consume_symbol("}") {
            let Self { tokenizer, builder, .. } = self;
            if tokenizer.consume_keyword("node") {
                defaults.node.extend(parse_attributes(tokenizer, Some(&mut builder.nodes))?);
            } else if tokenizer.consume_keyword("edge") {
                defaults.edge.extend(parse_attributes(tokenizer, Some(&mut builder.edges))?);
            } else if tokenizer.consume_keyword("graph") {
                parse_attributes(tokenizer, None)?;
            } else if !tokenizer.consume_symbol(";") {
                let operands = self.parse_node_or_edge_statement(&defaults, depth)?;
                members.extend(operands.into_iter().flatten().filter(|_| depth > 1));
            }
        }
        members.sort_unstable();
        members.dedup();
        Ok(members)
    }

    /// Parses operands joined by edge operators, and returns the nodes of each operand.
    fn parse_node_or_edge_statement(
        &mut self,
        defaults: &AttributeDefaults<'a>,
        depth: usize,
    ) -> ParseResult<Vec<Vec<usize>>> {
        let line = self.tokenizer.current_line();
        let mut operands = vec![self.parse_operand(defaults, depth)?];
        while self.tokenizer.consume_symbol(if self.builder.directed { "->" } else { "--" }) {
            operands.push(self.parse_operand(defaults, depth)?);
        }
        let is_edge = operands.len() > 1;
        let table = if is_edge { &mut self.builder.edges } else { &mut self.builder.nodes };
        let attributes = parse_attributes(&mut self.tokenizer, Some(table))?;
        if !is_edge && !attributes.is_empty() {
            for &node in &operands[0] {
                self.budget.reserve_bytes(compute_attribute_bytes(&attributes) as u64)?;
                self.nodes[node].attributes.extend(attributes.clone());
            }
        }
        for pair in operands.windows(2) {
            for &source in &pair[0] {
                for &target in &pair[1] {
                    self.add_edge([source, target], line, &defaults.edge, &attributes)?;
                }
            }
        }
        Ok(operands)
    }

    /// Parses a subgraph or a comma-separated list of nodes, and returns the nodes. A graph
    /// attribute `name=value` has none.
    fn parse_operand(
        &mut self,
        defaults: &AttributeDefaults<'a>,
        depth: usize,
    ) -> ParseResult<Vec<usize>> {
        let line = self.tokenizer.current_line();
        if self.tokenizer.consume_keyword("subgraph") || self.tokenizer.starts_with("{") {
            if !self.tokenizer.starts_with("{") {
                self.tokenizer.read_id()?;
            }
            self.tokenizer.require_symbol("{")?;
            if depth == MAX_NESTING_DEPTH {
                return Err(ParseError::at_line(line, format_nesting_limit_error()));
            }
            let size =
                compute_attribute_bytes(&defaults.node) + compute_attribute_bytes(&defaults.edge);
            self.budget.consume_decompression_quota(size as u64)?;
            return self.parse_statements(defaults.clone(), depth + 1);
        }
        let mut nodes = Vec::new();
        loop {
            let id = self.tokenizer.read_id()?;
            if self.tokenizer.consume_symbol("=") {
                return self.tokenizer.read_id().map(|_| nodes);
            }
            while self.tokenizer.consume_symbol(":") {
                self.tokenizer.read_id()?;
            }
            let index = *self.node_indexes.entry(id.clone()).or_insert(self.nodes.len());
            if index == self.nodes.len() {
                self.budget.reserve_bytes(compute_attribute_bytes(&defaults.node) as u64)?;
                self.nodes.push(DotElement { key: id, line, attributes: defaults.node.clone() });
            }
            nodes.push(index);
            if !self.tokenizer.consume_symbol(",") {
                return Ok(nodes);
            }
        }
    }

    fn add_edge(
        &mut self,
        endpoints @ [source, target]: [usize; 2],
        line: u64,
        defaults: &DotAttributes<'a>,
        attributes: &DotAttributes<'a>,
    ) -> Result<(), String> {
        // An edge statement between subgraphs expands to the product of their sizes.
        let id_size = self.nodes[source].key.len() + self.nodes[target].key.len();
        let attribute_size =
            compute_attribute_bytes(defaults) + compute_attribute_bytes(attributes);
        self.budget.reserve_bytes((ENTRY_OVERHEAD_BYTES + id_size + attribute_size) as u64)?;
        let mut index = self.edges.len();
        if !self.builder.is_multigraph {
            let is_ordered = self.builder.directed || source < target;
            let key = if is_ordered { endpoints } else { [target, source] };
            index = *self.edge_indexes.entry(key).or_insert(index);
        }
        if index == self.edges.len() {
            self.edges.push(DotElement { key: endpoints, line, attributes: defaults.clone() });
        }
        self.edges[index].attributes.extend(attributes.clone());
        Ok(())
    }
}
