//! Infomap's `.tree` and `.ftree` output: lines of `path flow "name" node_id`. A node's community
//! is its top-level module, the first component of `path`.

use foldhash::HashSet;

use super::format::{FileFormat, FormatReader, ParseError, ParseResult};
use super::graph_builder::is_numeric_label;
use crate::io::TableRole;
use crate::io::table::{RawTable, RowBuffer, enumerate_lines, quote_truncated_value};

pub const FORMAT: FileFormat = FileFormat {
    name: "Infomap tree",
    extensions: &["tree", "ftree"],
    requires_signature: false,
    reader: FormatReader::Text {
        is_match: |text, _| {
            let first = enumerate_node_lines(text).next().and_then(|(_, line)| parse_line(line));
            first.is_some_and(|node| node.module == "1")
        },
        parse: |text, _| parse_tree(&text),
    },
};

struct ModuleAssignment<'a> {
    module: &'a str,
    name: &'a str,
    /// The columns after the name.
    ids: &'a str,
}

/// Returns the lines before the `*Links` sections of an `.ftree` file, without comments.
fn enumerate_node_lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    enumerate_lines(text)
        .map(|(number, line)| (number, line.trim()))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
        .take_while(|(_, line)| !line.starts_with('*'))
}

fn parse_line(line: &str) -> Option<ModuleAssignment<'_>> {
    let (path, rest) = line.split_once(' ')?;
    let (flow, rest) = rest.split_once(" \"")?;
    let (name, ids) = rest.rsplit_once('"')?;
    let is_valid = path.split(':').all(|index| index.parse::<u64>().is_ok())
        && flow.parse().is_ok_and(|flow| (0.0..=1.0).contains(&flow));
    is_valid.then_some(ModuleAssignment { module: path.split_once(':')?.0, name, ids })
}

fn parse_tree(text: &str) -> ParseResult {
    // The tree of a state network has `state_id` before `node_id`.
    let mut comments = text.lines().take_while(|line| line.starts_with('#'));
    let id_index = usize::from(comments.any(|line| line.contains("name state_id")));
    let mut nodes = Vec::new();
    for (line_number, line) in enumerate_node_lines(text) {
        let node = parse_line(line).ok_or_else(|| {
            let message =
                format!("expected path, flow and name, found {}", quote_truncated_value(line));
            ParseError::at_line(line_number, message)
        })?;
        let id = node.ids.split_ascii_whitespace().nth(id_index).unwrap_or(node.name);
        nodes.push((line_number, id, node));
    }
    // The Pajek reader uses distinct numeric names as ids, so the tree of such a network must too.
    let ids: HashSet<&str> = nodes.iter().map(|&(_, id, _)| id).collect();
    let names: HashSet<&str> = nodes.iter().map(|(.., node)| node.name).collect();
    let uses_names = names.len() == ids.len() && names.iter().all(|name| is_numeric_label(name));
    let mut rows = RowBuffer::default();
    for (line, id, node) in nodes {
        rows.push_row(line, &[node.module, if uses_names { node.name } else { id }]);
    }
    // The module is column 1, as in the file.
    let table = RawTable::new(FORMAT.name, &["community", "node"], rows);
    Ok(vec![table.with_role(TableRole::Communities)])
}
