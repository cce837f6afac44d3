//! Reads a table of pairs of ids, such as those to predict for.

use super::id_interner::{InternedIds, intern_ids};
use crate::data::Limits;
use crate::io::infer::{CandidateTable, load_table, resolve_pair_columns};
use crate::io::source::TableReader;
use crate::io::table::CellKey;
use crate::io::{Files, Request, TableRole};
use crate::progress::Unwatched;
use crate::{Error, Result};

/// Calls `visit` with the two ids in each row of the table `file`, normalised as a dataset's ids are.
///
/// # Errors
/// If the file is not such a table. A message that `visit` returns becomes an error at that row's line.
pub fn read_pairs(
    files: Files,
    file: &str,
    visit: &mut dyn FnMut([&str; 2]) -> Result<(), String>,
) -> Result<()> {
    let (request, limits) = (Request::default(), Limits::NATIVE);
    let tables = TableReader::new(&request, &limits).read_source(files, file)?;
    let raw = tables.into_iter().next().ok_or_else(|| Error::in_file(file, "holds no table"))?;
    let loaded = load_table(
        CandidateTable::new(raw, None),
        TableRole::Graph,
        None,
        &request,
        &limits,
        &mut Unwatched,
    )?;
    let (table, columns) = (&loaded.table, resolve_pair_columns(&loaded)?);
    let keys =
        table.iter_rows().flat_map(|(_, row)| columns.map(|column| CellKey::from_row(row, column)));
    let InternedIds { ids, indices } = intern_ids(table, keys.collect(), "id")?;
    table.iter_rows().zip(indices.as_chunks().0).try_for_each(|((index, _), pair)| {
        let pair = pair.map(|position| ids.get(position));
        let result = if pair.contains(&"") {
            Err("an id is missing; fill it in or remove the row".to_owned())
        } else {
            visit(pair)
        };
        result.map_err(|message| table.make_row_error(index, message))
    })
}
