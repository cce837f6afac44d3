//! Loads the rows of a table, and infers its dialect and its header.

use super::dialect::{DialectEvidence, apply_dialect};
use super::header::{HeaderOptions, infer_header};
use super::profiles::{LayoutProfile, find_profile};
use crate::Result;
use crate::data::Limits;
use crate::graph::Ids;
use crate::io::table::{CellStore, ProfiledTable, RawTable, TableContents};
use crate::io::{ImportPlan, ReasonCount, Request, TableRole};
use crate::progress::{Progress, Unwatched};

/// The number of rows from which the header is inferred while the table's role is still unknown.
const ROLE_SAMPLE_ROWS: usize = 200;
/// The number of rows between progress reports.
const PROGRESS_INTERVAL: usize = 65_536;

/// A table with its dialect and header. A role's reader may still skip it, so its rows are not loaded.
pub struct CandidateTable {
    pub raw: RawTable,
    /// The column names that the first rows give.
    pub header: Vec<String>,
    pub profile: Option<&'static LayoutProfile>,
    /// The number of cells in the longest of the first rows.
    pub width: usize,
    dialect: DialectEvidence,
}

impl CandidateTable {
    /// Infers the dialect and the header of `raw`. `request` applies only if the table may be the graph.
    pub fn new(mut raw: RawTable, request: Option<&Request>) -> Self {
        let dialect = apply_dialect(&mut raw, request.and_then(|request| request.separator));
        let mut cells = CellStore::default();
        // An error in these rows is reported if the table is used.
        _ = load_cells(&raw, &mut cells, ROLE_SAMPLE_ROWS, &Limits::NATIVE, &mut Unwatched);
        let header = infer_header(&raw, &cells, &dialect, &HeaderOptions::default()).names;
        let profile = find_profile(&raw, &header, dialect.has_double_colons);
        let width = cells.iter_rows_from(0).map(<[_]>::len).max().unwrap_or_default();
        Self { raw, header, profile, width, dialect }
    }
}

/// A table with all its rows, and the part of its plan that is the same for every role.
pub struct LoadedTable {
    pub table: ProfiledTable,
    pub plan: ImportPlan,
    pub profile: Option<&'static LayoutProfile>,
}

/// Loads all rows of `candidate` for `role`. `node_ids` are the graph's, if it is already built.
pub fn load_table(
    candidate: CandidateTable,
    role: TableRole,
    node_ids: Option<&Ids>,
    request: &Request,
    limits: &Limits,
    progress: &mut dyn Progress,
) -> Result<LoadedTable> {
    let CandidateTable { raw, profile, dialect, .. } = candidate;
    let mut cells = match &raw.contents {
        TableContents::Rows(rows) => CellStore::with_source(rows.source_text()),
        TableContents::Text(_) => CellStore::default(),
    };
    let skipped_lines = load_cells(&raw, &mut cells, usize::MAX, limits, progress)?;
    let options = match role {
        TableRole::Graph => HeaderOptions {
            has_header: request.header,
            skipped_rows: request.skip_rows,
            ..HeaderOptions::default()
        },
        _ => HeaderOptions {
            node_ids,
            has_repeated_nodes: role == TableRole::Ratings,
            ..HeaderOptions::default()
        },
    };
    let layout = infer_header(&raw, &cells, &dialect, &options);
    let plan = ImportPlan {
        profile: profile.map(|profile| profile.name.to_owned()),
        is_inferred: raw.metadata.is_schemaless,
        separator: dialect.separator,
        ..ImportPlan::default()
    };
    let table = ProfiledTable::new(raw, cells, skipped_lines, layout);
    limits
        .check_row_count(table.row_count() as u64)
        .map_err(|reason| table.raw.make_error(format!("has {reason}")))?;
    Ok(LoadedTable { table, plan, profile })
}

/// Appends up to `max_rows` rows of `raw` to `cells`, and returns the counts of skipped lines.
fn load_cells(
    raw: &RawTable,
    cells: &mut CellStore,
    max_rows: usize,
    limits: &Limits,
    progress: &mut dyn Progress,
) -> Result<Vec<ReasonCount>> {
    let TableContents::Rows(rows) = &raw.contents else { return Ok(Vec::new()) };
    let (end_position, mut error) = (rows.end_position().max(1) as f64, None);
    let mut check_progress = |position: usize, row_count: usize| {
        // The rows of an interval are far more than any titles and header, which the limit excludes.
        let data_row_count = (row_count - PROGRESS_INTERVAL) as u64;
        limits
            .check_row_count(data_row_count)
            .map_err(|reason| raw.make_error(format!("has {reason}")))?;
        progress.report(position as f64 / end_position)
    };
    let skipped_lines = rows.scan_rows(&mut |position, row| {
        if let Err(reason) = cells.push_row(row) {
            error = Some(raw.make_error(format!("has {reason}")));
        } else if cells.row_count().is_multiple_of(PROGRESS_INTERVAL) {
            error = check_progress(position, cells.row_count()).err();
        }
        error.is_none() && cells.row_count() < max_rows
    });
    error.map_or(Ok(()), Err)?;
    skipped_lines.map_err(|(position, message)| raw.make_error_at(position, message))
}
