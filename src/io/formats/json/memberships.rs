//! Communities in JSON: arrays of members, membership vectors, and objects.

use foldhash::HashSet;
use serde_json::value::RawValue;

use super::values::{JsonItems, JsonObject, format_cell_text, is_scalar, parse_array};
use crate::io::TableRole;
use crate::io::formats::format::{ParseError, ParseResult};
use crate::io::memory_budget::MemoryBudget;
use crate::io::table::{RawTable, RowBuffer};

/// Parses CDlib's array of communities, each an array of nodes.
pub fn parse_communities(communities: JsonItems) -> ParseResult<RawTable> {
    let mut rows = RowBuffer::default();
    for (number, (line, members)) in communities.into_iter().enumerate() {
        let members = parse_array(members)
            .ok_or_else(|| ParseError::at_line(line, "a community must be an array of nodes"))?;
        let number = number.to_string();
        members.iter().for_each(|node| rows.push_row(line, &[&format_cell_text(node), &number]));
    }
    Ok(RawTable::new("CDlib JSON", &["node", "community"], rows).with_role(TableRole::Communities))
}

/// Parses the community of each node in node order, as igraph and scikit-learn return it.
pub fn parse_membership_vector(communities: JsonItems) -> RawTable {
    let mut rows = RowBuffer::default();
    communities
        .into_iter()
        .for_each(|(line, value)| rows.push_row(line, &[&format_cell_text(value)]));
    RawTable::new("JSON", &["community"], rows).with_role(TableRole::Communities)
}

/// Parses an object from node to community, from node to an array of communities, or from
/// community to an array of nodes. Returns `None` if `root` is none of these.
pub fn parse_membership_object(
    root: &JsonObject,
    budget: &mut MemoryBudget,
) -> ParseResult<Option<RawTable>> {
    let mut pairs: Vec<(&str, &RawValue)> = Vec::new();
    for (key, &value) in root {
        let items = parse_array(value).unwrap_or_else(|| vec![value]);
        pairs.extend(items.into_iter().map(|item| (key.as_str(), item)));
    }
    let distinct: HashSet<&str> = pairs.iter().map(|(_, value)| value.get()).collect();
    // Communities are fewer than nodes, so the side with fewer distinct values holds them.
    let has_community_keys = distinct.len() > root.len()
        && root.len() > 1
        && !root.values().any(|value| is_scalar(value));
    let is_membership = has_community_keys
        || distinct.len() < root.len()
        || distinct.iter().all(|value| value.parse::<i64>().is_ok());
    if pairs.is_empty() || !is_membership || !pairs.iter().all(|(_, value)| is_scalar(value)) {
        return Ok(None);
    }
    let mut rows = RowBuffer::default();
    for (key, value) in pairs {
        // Each item of an array stores a copy of `key`.
        budget.reserve_bytes(key.len() as u64)?;
        let value = &*format_cell_text(value);
        rows.push_row(0, &if has_community_keys { [value, key] } else { [key, value] });
    }
    let mut table = RawTable::new("JSON", &["node", "community"], rows);
    if has_community_keys {
        table.notes.push("the keys are read as communities, and the arrays as their nodes".into());
    }
    Ok(Some(table.with_role(TableRole::Communities)))
}
