//! Builds the ids, display names and class attributes of a table of nodes.

use super::context::{LoadContext, build_table_report};
use super::id_interner::{InternedIds, intern_ids};
use super::memberships::{MembershipTable, build_memberships};
use crate::Result;
use crate::io::plan::ColumnKey;
use crate::io::table::{CellKey, ProfiledTable};
use crate::io::{ImportPlan, TableReport, TableRole};

/// A table of nodes, numbered by its own ids.
pub struct NodeTable {
    pub nodes: InternedIds,
    /// The display name in each row; empty if there are none.
    pub names: Vec<String>,
    pub labels: Option<MembershipTable>,
    pub truth: Option<MembershipTable>,
    pub report: TableReport,
    /// Whether the format allows the table to omit nodes.
    pub is_partial: bool,
}

pub fn build_node_table(
    mut table: ProfiledTable,
    plan: &ImportPlan,
    context: &LoadContext,
) -> Result<NodeTable> {
    let node_column =
        plan.find_column(ColumnKey::Node).expect("a node table has a column of nodes");
    if let Some((index, _)) =
        table.iter_rows().find(|(_, row)| CellKey::from_row(row, node_column) == CellKey::EMPTY)
    {
        return Err(
            table.make_row_error(index, "the node's id is missing; fill it in or remove the row")
        );
    }
    let [labels, truth] = [TableRole::Labels, TableRole::Truth].map(|role| {
        // The attribute's report lists only its own columns.
        let keys = [ColumnKey::Node, role.group_column()].map(ColumnKey::option_name);
        let columns =
            plan.columns.iter().filter(|column| keys.contains(&&*column.key)).cloned().collect();
        let attribute_plan = ImportPlan { columns, unused_columns: Vec::new(), ..plan.clone() };
        plan.find_column(role.group_column())
            .map(|_| build_memberships(&mut table, &attribute_plan, role, context))
            .transpose()
    });
    let name_keys =
        plan.find_column(ColumnKey::Name).into_iter().flat_map(|column| table.iter_column(column));
    Ok(NodeTable {
        nodes: intern_ids(&table, table.iter_column(node_column).collect(), "node's id")?,
        names: name_keys.map(|key| table.cells.to_text(key).into_owned()).collect(),
        labels: labels?,
        truth: truth?,
        report: build_table_report(&table, plan, TableRole::Nodes, table.row_count(), &[]),
        is_partial: table.raw.metadata.has_partial_node_list,
    })
}
