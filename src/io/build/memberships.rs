//! Builds labels or communities from a table: both assign nodes to named groups.

use super::context::{
    LoadContext, build_table_report, find_missing_keys, intern_column_names, split_list_cells,
};
use super::id_interner::{InternedIds, intern_ids};
use crate::Result;
use crate::io::plan::ColumnKey;
use crate::io::table::{CellKey, ProfiledTable, parse_boolean};
use crate::io::{ImportPlan, TableReport, TableRole, TableShape};

/// The node and the group of each membership, numbered by the table's own ids.
pub struct MembershipTable {
    /// With [`Self::positions`], the ids are empty and the indices are positions in the graph's file.
    pub nodes: InternedIds,
    pub groups: InternedIds,
    pub positions: Option<PositionalIndexing>,
    pub report: TableReport,
}

/// Says that a table identifies nodes by their position.
#[derive(Clone, Copy)]
pub struct PositionalIndexing {
    pub count: usize,
    /// The id of the first node by the convention of the table's format, if it has one.
    pub index_base: Option<u64>,
    /// Whether an unrecognised header could be among the values, and so shift them all.
    pub may_have_header: bool,
}

/// Builds the memberships that `plan` gives for `role`.
pub fn build_memberships(
    table: &mut ProfiledTable,
    plan: &ImportPlan,
    role: TableRole,
    context: &LoadContext,
) -> Result<MembershipTable> {
    let (node_column, group_column) =
        (plan.find_column(ColumnKey::Node), plan.find_column(role.group_column()).unwrap_or(0));
    let group_names =
        if plan.shape == TableShape::Wide { intern_column_names(table, 1) } else { Vec::new() };
    // A cell such as `red;blue` or `1 2` lists several communities.
    let get_separator = |text: &str| {
        if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b' ') { ' ' } else { ';' }
    };
    let has_lists =
        role != TableRole::Labels && matches!(plan.shape, TableShape::Records | TableShape::Vector);
    let lists = if has_lists {
        split_list_cells(table, group_column, get_separator)
    } else {
        Default::default()
    };
    let (table, missing_keys) = (&*table, find_missing_keys(table, plan));
    let (mut nodes, mut groups, mut missing_count) = (Vec::new(), Vec::new(), 0);
    for (position, (index, row)) in table.iter_rows().enumerate() {
        let to_key = |number: usize| CellKey::from_integer(number as u64).unwrap_or(CellKey::EMPTY);
        let iter_filled =
            |skip: usize| row.iter().copied().skip(skip).filter(|&key| key != CellKey::EMPTY);
        let previous_count = groups.len();
        let node = match plan.shape {
            TableShape::MemberLists => {
                nodes.extend(iter_filled(0));
                groups.resize(nodes.len(), to_key(position + 1));
                continue;
            }
            TableShape::Vector => to_key(position),
            _ => CellKey::from_row(row, node_column.unwrap_or(0)),
        };
        let group = CellKey::from_row(row, group_column);
        match plan.shape {
            TableShape::NodeLists => groups.extend(iter_filled(1)),
            TableShape::Wide => {
                for (&key, &name) in row
                    .iter()
                    .skip(1)
                    .zip(&group_names)
                    .filter(|(key, _)| !table.cells.is_missing(**key))
                {
                    let value = table
                        .cells
                        .to_number(key, None)
                        .or_else(|| parse_boolean(&table.cells.to_text(key)))
                        .ok_or_else(|| {
                            table.make_row_error(
                                index,
                                "a one-hot table needs a number in each cell",
                            )
                        })?;
                    groups.extend((value != 0.0).then_some(name));
                }
            }
            _ if table.cells.is_missing(group) || missing_keys.contains(&group) => {}
            _ => {
                groups.extend(lists.get(&group).map_or(std::slice::from_ref(&group), Vec::as_slice))
            }
        }
        missing_count += u64::from(groups.len() == previous_count);
        if node == CellKey::EMPTY && groups.len() > previous_count {
            return Err(
                table.make_row_error(index, "the node is missing; fill it in or remove the row")
            );
        }
        nodes.resize(groups.len(), node);
    }
    context.check_entry_count(table, nodes.len())?;
    context.check_declared_node_count(table, nodes.len())?;
    if groups.is_empty() {
        return Err(table.raw.make_error(format!(
            "has no {role}; it needs rows of a node and its class or community"
        )));
    }
    let reason = if role == TableRole::Labels { "without a label" } else { "without a community" };
    let report = build_table_report(
        table,
        plan,
        role,
        nodes.len() + missing_count as usize,
        &[(reason, missing_count)],
    );
    let range = &table.raw.metadata.declared_id_range;
    let is_in_range = |key: &CellKey| key.as_integer().is_some_and(|id| range.contains(&id.into()));
    let positions = match plan.shape {
        TableShape::Vector => Some(PositionalIndexing {
            count: table.row_count(),
            index_base: None,
            may_have_header: table.column_profile(0).text_count > 0 && !plan.has_header,
        }),
        _ => nodes.iter().all(is_in_range).then(|| PositionalIndexing {
            count: (range.end - range.start) as usize,
            index_base: Some(range.start),
            may_have_header: false,
        }),
    };
    let nodes = match positions {
        Some(PositionalIndexing { index_base, .. }) => {
            let indices = nodes
                .iter()
                .filter_map(|key| key.as_integer())
                .map(|id| id - index_base.unwrap_or(0) as u32);
            InternedIds { indices: indices.collect(), ..InternedIds::default() }
        }
        None => intern_ids(table, nodes, "node")?,
    };
    Ok(MembershipTable { nodes, groups: intern_ids(table, groups, "class")?, positions, report })
}
