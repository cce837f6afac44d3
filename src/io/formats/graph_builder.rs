//! The common output of the graph formats: an edge table and a node table.

use foldhash::{HashMap, HashSet};

use crate::io::TableRole;
use crate::io::table::{RawTable, RawTableBuilder};

/// Maximum nesting depth of elements, lists or brackets.
pub const MAX_NESTING_DEPTH: usize = 100;

// Indexes of the fixed columns of the node table and the edge table.
pub const ID_COLUMN: usize = 0;
pub const SOURCE_COLUMN: usize = 0;
pub const TARGET_COLUMN: usize = 1;
pub const DIRECTION_COLUMN: usize = 2;

pub struct GraphTablesBuilder {
    pub nodes: RawTableBuilder,
    pub edges: RawTableBuilder,
    /// The direction of edges that do not specify their own.
    pub directed: bool,
    pub is_multigraph: bool,
    pub notes: Vec<String>,
    /// The serial id and label of each node so far; `None` once a label is not a number.
    numeric_labels: Option<Vec<(String, String)>>,
}

impl GraphTablesBuilder {
    pub fn new(directed: bool) -> Self {
        Self {
            nodes: RawTableBuilder::new(&["id"]),
            edges: RawTableBuilder::new(&["source", "target", "type"]),
            directed,
            is_multigraph: false,
            notes: Vec::new(),
            numeric_labels: Some(Vec::new()),
        }
    }

    /// Sets the direction of the current edge.
    pub fn set_direction(&mut self, directed: bool) {
        self.edges
            .rows
            .push_text(DIRECTION_COLUMN, if directed { "directed" } else { "undirected" });
    }

    /// Appends an edge. An empty `weight` means that it has none.
    pub fn push_edge(
        &mut self,
        line: u64,
        [source, target]: [&str; 2],
        weight: &str,
    ) -> Result<(), String> {
        self.edges.rows.push_text(SOURCE_COLUMN, source);
        self.edges.rows.push_text(TARGET_COLUMN, target);
        if !weight.is_empty() {
            self.edges.set_attribute("weight", weight)?;
        }
        self.edges.rows.end_row(line);
        Ok(())
    }

    pub fn add_note(&mut self, text: &str) {
        if !self.notes.iter().any(|note| note == text) {
            self.notes.push(text.to_owned());
        }
    }

    /// Records the `label` of a node whose `id` is only a serial number.
    pub fn record_node_label(&mut self, id: &str, label: &str) {
        match (&mut self.numeric_labels, is_numeric_label(label)) {
            (Some(labels), true) => labels.push((id.to_owned(), label.to_owned())),
            _ => self.numeric_labels = None,
        }
    }

    /// Uses the labels as node ids if they are distinct numbers, and returns whether it did.
    ///
    /// NetworkX stores numeric nodes this way, and accompanying files refer to those numbers.
    pub fn use_numeric_labels_as_ids(&mut self) -> bool {
        let Some(labels) = self.numeric_labels.take() else { return false };
        // `7` and `7.0` would become the same id.
        let distinct: HashSet<&str> =
            labels.iter().map(|(_, label)| label.strip_suffix(".0").unwrap_or(label)).collect();
        if distinct.len() < labels.len() || labels.iter().all(|(id, label)| id == label) {
            return false;
        }
        let aliases: HashMap<String, String> = labels.into_iter().collect();
        self.nodes.rows.set_id_aliases(1, aliases.clone());
        self.edges.rows.set_id_aliases(2, aliases);
        self.add_note("the node labels are distinct numbers and are used as node ids");
        true
    }

    /// Returns the edge table followed by the node table.
    pub fn build(self, format: &'static str) -> Vec<RawTable> {
        let mut edges = self.edges.build(format).with_role(TableRole::Graph);
        (edges.metadata.directed, edges.notes) = (Some(self.directed), self.notes);
        edges.metadata.is_multigraph = self.is_multigraph;
        vec![edges, self.nodes.build(format).with_role(TableRole::Nodes)]
    }
}

/// Returns whether `label` is a decimal number, such as `7`, `-1` or `2.0`.
pub fn is_numeric_label(label: &str) -> bool {
    let magnitude = label.strip_prefix('-').unwrap_or(label);
    let mut parts = magnitude.splitn(2, '.');
    parts.all(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

pub fn format_nesting_limit_error() -> String {
    format!("is nested deeper than the limit of {MAX_NESTING_DEPTH} levels")
}
