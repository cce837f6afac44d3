//! Asks about a first row that can be read both as an edge and as a header.

use super::column_names::is_known_name;
use super::planner::ImportPlanner;
use crate::Hint;
use crate::io::table::{CellKey, KeySet};
use crate::io::{FieldSeparator, Refusal};

/// With fewer other rows than this, a first row of unique values is not unusual.
const MIN_OTHER_ROWS: usize = 4;

/// Asks whether the first row of a table without a header is one, if its `endpoints` suggest that.
pub fn check_first_row(planner: &mut ImportPlanner, endpoints: [usize; 2]) -> Result<(), Refusal> {
    let (table, cells) = (planner.table, &planner.table.cells);
    let mut edges =
        table.iter_rows().map(|(_, row)| endpoints.map(|column| CellKey::from_row(row, column)));
    let (Some(first), Some((_, first_row))) = (edges.next(), table.iter_rows().next()) else {
        return Ok(());
    };
    let other_count = table.row_count() - 1;
    let is_unique = |key: CellKey| !edges.clone().any(|edge| edge.contains(&key));
    let quoted_row = planner.quote_row(&first);
    let is_pandas_header =
        planner.plan.separator.is_some_and(|separator| separator != FieldSeparator::Space)
            && (0..).zip(first_row).all(|(index, key)| key.as_integer() == Some(index));
    let (is_strong, description) =
        match first.map(|key| key.as_integer().map(|integer| integer as usize)) {
            _ if other_count == 0 => return Ok(()),
            [Some(node_count), Some(edge_count)]
                if edge_count == other_count && other_count >= 10 && is_unique(first[1]) =>
            {
                if node_count + 2 < KeySet::from_keys(cells, edges.flatten()).len() + 1 {
                    return Ok(());
                }
                (true, "may be the numbers of nodes and edges")
            }
            _ if is_pandas_header => {
                // In a path, every row continues the pattern of the first.
                let is_path = edges.clone().all(|[source, target]| {
                    source.as_integer().is_some_and(|id| Some(id + 1) == target.as_integer())
                });
                let is_strong = is_unique(first[0]) && !is_path;
                // Tab-separated edge lists, such as SNAP's, commonly start with the edge from 0 to 1.
                if !is_strong && planner.plan.separator == Some(FieldSeparator::Tab) {
                    return Ok(());
                }
                (is_strong, "may be the column numbers that pandas writes")
            }
            _ if first
                .iter()
                .all(|&key| key != CellKey::EMPTY && !cells.is_number(key) && is_unique(key)) =>
            {
                let mut degrees = foldhash::HashMap::<CellKey, u32>::default();
                edges.clone().flatten().for_each(|key| *degrees.entry(key).or_default() += 1);
                let isolated_count =
                    edges.filter(|edge| edge.map(|key| degrees[&key]) == [1, 1]).count();
                // Among many isolated edges, one more is no evidence, unless it has a known column name.
                let is_outlier = MIN_OTHER_ROWS * isolated_count <= other_count
                    || first.iter().any(|&key| is_known_name(&cells.to_text(key)));
                (is_outlier, "has words that no other row has, and may be a header")
            }
            _ => return Ok(()),
        };
    if is_strong && other_count >= MIN_OTHER_ROWS {
        let answers = [("it is not an edge", "yes"), ("it is an edge", "no")];
        return Err(planner.make_question(
            format!("the first row, {quoted_row}, {description}"),
            "header",
            &answers,
        ));
    }
    planner.add_note(
        format!("the first row, {quoted_row}, is read as an edge, but {description}"),
        Hint::set_option("header", "yes"),
    );
    Ok(())
}
