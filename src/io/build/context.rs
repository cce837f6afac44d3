//! The state that the builders of all roles share.

use foldhash::HashMap;

use crate::Result;
use crate::data::Limits;
use crate::graph::Ids;
use crate::io::infer::{self, CandidateTable, LoadedTable};
use crate::io::table::{CellKey, ProfiledTable, push_reason_count, split_list};
use crate::io::{Account, ImportPlan, Request, TableReport, TableRole, TableShape};
use crate::progress::{Progress, map_progress_range};
use crate::util::text::format_thousands;

/// One load in progress.
pub struct LoadContext<'a> {
    pub request: &'a Request,
    pub limits: &'a Limits,
    pub account: Account,
    pub progress: &'a mut dyn Progress,
    /// The fraction of the total progress that loading one table stands for.
    pub progress_step: f64,
    pub completed_fraction: f64,
}

impl LoadContext<'_> {
    /// Loads all rows of `candidate`, and advances the progress by one step.
    pub fn load_table(
        &mut self,
        candidate: CandidateTable,
        role: TableRole,
        node_ids: Option<&Ids>,
    ) -> Result<LoadedTable> {
        let start = self.completed_fraction;
        self.completed_fraction = (start + self.progress_step).min(1.0);
        let mut progress = map_progress_range(self.progress, start, self.completed_fraction);
        infer::load_table(candidate, role, node_ids, self.request, self.limits, &mut progress)
    }

    /// Fails if the `count` entries of a matrix or of lists exceed the limit on rows.
    pub fn check_entry_count(&self, table: &ProfiledTable, count: usize) -> Result<()> {
        self.limits
            .check_row_count(count as u64)
            .map_err(|reason| table.raw.make_error(format!("has {reason}")))
    }

    /// Fails if `table` declares too many nodes, or too many more than the `named_count` in its rows.
    pub fn check_declared_node_count(
        &self,
        table: &ProfiledTable,
        named_count: usize,
    ) -> Result<()> {
        let (range, limits) = (&table.raw.metadata.declared_id_range, self.limits);
        let count = range.end - range.start;
        let to_error = |reason| {
            table.raw.make_error(format!("declares {} nodes, {reason}", format_thousands(count)))
        };
        limits.check_limit(count, limits.nodes, "nodes").map_err(to_error)?;
        let unlisted_count = count.saturating_sub(named_count as u64);
        limits
            .check_limit(unlisted_count, limits.unlisted_nodes, "nodes that no row names")
            .map_err(to_error)
    }
}

/// Creates the report of a table of `read_count` rows or entries, with the `dropped` counts by reason.
pub fn build_table_report(
    table: &ProfiledTable,
    plan: &ImportPlan,
    role: TableRole,
    read_count: usize,
    dropped: &[(&str, u64)],
) -> TableReport {
    let format = match plan.shape {
        TableShape::AdjacencyMatrix => "adjacency matrix",
        TableShape::NodeLists if role == TableRole::Graph => "adjacency lists",
        TableShape::NodeLists => "one node per line",
        TableShape::MemberLists => "one community per line",
        _ => table.raw.format,
    };
    let mut report = TableReport {
        file: table.raw.display_name(),
        format: format.to_owned(),
        role,
        read: read_count as u64,
        kept: 0,
        merged: 0,
        dropped: Vec::new(),
        skipped: table.count_skipped_rows(),
        id_count: 0,
        shared_id_count: 0,
        preview: infer::build_preview(table, plan),
        plan: plan.clone(),
    };
    dropped
        .iter()
        .for_each(|&(reason, count)| push_reason_count(&mut report.dropped, reason, count));
    report
}

/// Returns the keys of the values that `plan` lists as missing.
pub fn find_missing_keys(table: &ProfiledTable, plan: &ImportPlan) -> Vec<CellKey> {
    plan.missing_values.iter().filter_map(|value| table.cells.find_key(value)).collect()
}

/// Returns the key of each column name of `table`; for a table without a header, of each 1-based position.
pub fn intern_column_names(table: &mut ProfiledTable, first_column: usize) -> Vec<CellKey> {
    let ProfiledTable { cells, layout, width, .. } = table;
    let get_name = |column: usize| {
        layout.names.get(column).cloned().unwrap_or_else(|| (column + 1 - first_column).to_string())
    };
    (first_column..*width).map(|column| cells.intern(&get_name(column))).collect()
}

/// Splits each cell of `column` at the character that `get_separator` gives for its text. Returns the
/// items of the cells that contain it.
pub fn split_list_cells(
    table: &mut ProfiledTable,
    column: usize,
    get_separator: impl Fn(&str) -> char,
) -> HashMap<CellKey, Vec<CellKey>> {
    let mut lists = HashMap::default();
    let profile = table.column_profile(column);
    if profile.integer_count == profile.non_empty_count() {
        return lists;
    }
    for key in table.collect_distinct_keys(column).iter() {
        let text = table.cells.to_text(key).into_owned();
        if let Some(items) = split_list(&text, get_separator(&text)) {
            lists.insert(key, items.map(|item| table.cells.intern(item)).collect());
        }
    }
    lists
}
