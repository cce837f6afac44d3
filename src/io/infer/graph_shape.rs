//! Infers whether the graph's table is an edge list, a matrix or adjacency lists.

use super::column_names::{self, find_numbered_pair};
use super::file_name::tokenize_file_name;
use super::file_role::infer_role_from_header;
use super::loading::LoadedTable;
use super::planner::ImportPlanner;
use super::values::is_wide_format_candidate;
use crate::Hint;
use crate::io::table::{CellKey, HeaderLayout, KeySet, ProfiledTable};
use crate::io::{Account, GraphFormat, Refusal, Request, Resolution, TableShape};

pub const GRAPH_FORM_KEY: &str = "graph-form";
/// A square table of numbers with at least this many columns is a matrix, whatever its values.
const WIDE_MATRIX_THRESHOLD: usize = 8;

/// Returns the answer that reads the table as adjacency lists.
pub fn make_adjacency_lists_answer() -> Resolution {
    Resolution::new("each row is a node and all its neighbours", GRAPH_FORM_KEY, "adjacency-lists")
}

/// Returns `loaded` with its shape, and with the header that the shape implies.
pub fn infer_graph_shape(
    mut loaded: LoadedTable,
    request: &Request,
    account: &mut Account,
) -> Result<LoadedTable, Refusal> {
    let table = &loaded.table;
    let has_edge_columns = request.source_column.is_some()
        || request.target_column.is_some()
        || loaded.profile.is_some();
    if !table.is_schemaless()
        || request.graph_form.map_or(has_edge_columns, |form| form == GraphFormat::Edges)
    {
        return Ok(loaded);
    }
    let matrix = matches!(request.graph_form, None | Some(GraphFormat::Matrix))
        .then(|| detect_matrix_layout(table))
        .flatten();
    let form = match request.graph_form {
        Some(form) => form,
        None if tokenize_file_name(&table.raw.file)[1..].iter().any(|token| token == "adjlist") => {
            GraphFormat::AdjacencyLists
        }
        None => {
            let mut planner = ImportPlanner::new(&loaded, request, account);
            let form = if matrix.is_some() {
                GraphFormat::Matrix
            } else {
                infer_non_square_format(&planner)?
            };
            let description = match form {
                GraphFormat::Edges => return Ok(loaded),
                GraphFormat::AdjacencyLists => {
                    "adjacency lists: a node and its neighbours in each row"
                }
                GraphFormat::Matrix => "an adjacency matrix",
                GraphFormat::TwoModeMatrix => {
                    "a two-mode matrix, whose rows and columns are different nodes"
                }
            };
            planner.add_note(
                format!("is read as {description}"),
                Hint::set_option(GRAPH_FORM_KEY, "edges"),
            );
            form
        }
    };
    let has_row_names = table.column_profile(0).text_count > 0
        || table.header().first().is_some_and(String::is_empty);
    let keeps_header = request.header == Some(true)
        || request.skip_rows.is_some()
        || table.layout.has_header_row && request.graph_form.is_some()
        || find_numbered_pair(table.header()).is_some();
    let (shape, layout, has_row_names) = match (form, matrix) {
        (GraphFormat::Matrix, Some((layout, has_row_names))) => {
            (TableShape::AdjacencyMatrix, Some(layout), has_row_names)
        }
        (GraphFormat::Matrix, None) => (TableShape::AdjacencyMatrix, None, has_row_names),
        (GraphFormat::TwoModeMatrix, _) => {
            (TableShape::Wide, None, has_row_names || table.layout.has_header_row)
        }
        _ => (TableShape::NodeLists, (!keeps_header).then(HeaderLayout::default), false),
    };
    (loaded.plan.shape, loaded.plan.has_row_names) = (shape, has_row_names);
    if let Some(layout) = layout {
        loaded.table = loaded.table.with_layout(layout);
    }
    Ok(loaded)
}

/// Decides between edges, adjacency lists and a two-mode matrix, or asks.
fn infer_non_square_format(planner: &ImportPlanner) -> Result<GraphFormat, Refusal> {
    let (table, header) = (planner.table, planner.table.header());
    let [min_length, max_length] = table.row_lengths;
    if max_length < 3 {
        return Ok(GraphFormat::Edges);
    }
    if is_wide_format_candidate(table) {
        if header[0].is_empty() && table.column_profile(0).text_count > 0 {
            return Ok(GraphFormat::TwoModeMatrix);
        }
        let answers = [
            ("each further column is a node of the other mode", "two-mode-matrix"),
            ("each row is one edge", "edges"),
        ];
        return Err(planner.make_question(
            "has one row per node and columns of few values, so it may be a two-mode matrix",
            GRAPH_FORM_KEY,
            &answers,
        ));
    }
    let is_ragged = header.is_empty() && min_length < max_length;
    let has_text_ids =
        table.column_profile(0).text_count > 0 && table.column_profile(2).number_count() == 0;
    let has_series = find_numbered_pair(header).is_some_and(|(column, _)| column == 1)
        && column_names::find_name_rank(&header[1], column_names::SOURCE).is_none()
        && column_names::find_name_rank(&header[0], column_names::TIME).is_none();
    let may_list_neighbours = is_ragged || has_series || has_text_ids && !header.is_empty();
    let lists_neighbours = may_list_neighbours && has_neighbours_after_target(table);
    let long_rows = || table.iter_rows().filter(|(_, row)| row.len() > 2);
    // Integers in a third column that some rows lack can be weights as well as neighbours.
    let may_be_weights = max_length == 3 && table.column_profile(2).is_numeric();
    if lists_neighbours
        && infer_role_from_header(header).is_none()
        && (has_series && has_text_ids
            || is_ragged && !may_be_weights && long_rows().nth(1).is_some())
    {
        return Ok(GraphFormat::AdjacencyLists);
    }
    let has_surplus_cells = is_ragged
        && min_length < 3
        && !table.column_profile(2).is_numeric()
        && !table.all_cells_match(2, |text| text.starts_with('{'));
    match long_rows().next().filter(|_| lists_neighbours || has_surplus_cells) {
        Some((index, row)) => {
            let text = format!(
                "has {} cells, and those after the second may be further neighbours. If a value contains the separator, quote it",
                row.len()
            );
            let answers = vec![
                make_adjacency_lists_answer(),
                Resolution::new("each row is one edge", GRAPH_FORM_KEY, "edges"),
            ];
            Err(planner.make_question_from_error(table.make_row_error(index, text), answers))
        }
        None => Ok(GraphFormat::Edges),
    }
}

/// Whether each node starts one row, column 2 has such nodes too, and at least half
/// of the values after column 2 are nodes.
fn has_neighbours_after_target(table: &ProfiledTable) -> bool {
    let first_values = table.collect_distinct_keys(0);
    if first_values.has_duplicate()
        || table.collect_distinct_keys(1).count_common_keys(&first_values) == 0
    {
        return false;
    }
    let collect_cells = |skip: usize, take: usize| {
        KeySet::from_keys(
            &table.cells,
            table.iter_rows().flat_map(|(_, row)| row.iter().copied().skip(skip).take(take)),
        )
    };
    let later_values = collect_cells(2, usize::MAX);
    2 * later_values.count_common_keys(&collect_cells(0, 2)) >= later_values.len().max(1)
}

/// Returns the layout of the adjacency matrix in `table`, and whether its rows have names.
fn detect_matrix_layout(table: &ProfiledTable) -> Option<(HeaderLayout, bool)> {
    let cells = &table.cells;
    let is_value =
        |&key: &CellKey| key == CellKey::EMPTY || cells.is_number(key) || cells.to_text(key) == "-";
    // A wide matrix with too few rows is still one, so that the error can say that it is truncated.
    let has_matrix_size = |row_count: usize, size: usize| {
        row_count == size || size >= WIDE_MATRIX_THRESHOLD && (1..size).contains(&row_count)
    };
    let data_start = table.layout.first_data_row();
    let named = (0..cells.row_count().min(data_start + 1)).find_map(|index| {
        let (header, body) = (cells.row(index), cells.iter_rows_from(index + 1));
        let is_body_of = |names: &[CellKey], name_count: usize| {
            let is_matrix_row = |row: &[CellKey]| {
                (1..=names.len() + name_count).contains(&row.len())
                    && 4 * row[name_count..].iter().filter(|key| !is_value(key)).count()
                        < names.len()
            };
            names.len() > 1
                && has_matrix_size(body.len(), names.len())
                && body.clone().all(is_matrix_row)
        };
        let starts_rows = |names: &[CellKey]| {
            let names = KeySet::from_keys(cells, names.iter().copied());
            let row_names = KeySet::from_keys(cells, body.clone().map(|row| row[0]));
            row_names.len() == body.len() && row_names.count_common_keys(&names) == body.len()
        };
        let (&corner, names) = header.split_first()?;
        // A numeric corner belongs to a row of data, and R writes no corner at all.
        let (names, has_row_names) =
            if !cells.is_number(corner) && is_body_of(names, 1) && starts_rows(names) {
                (names, true)
            } else if (header.len() > 2 || !cells.is_number(corner))
                && body.clone().all(|row| row.len() == header.len() + 1)
                && is_body_of(header, 1)
                && starts_rows(header)
            {
                (header, true)
            } else if !header.iter().any(|&key| cells.is_number(key))
                && is_body_of(header, 0)
                && has_matrix_values(table, index + 1, header.len())
            {
                (header, false)
            } else {
                return None;
            };
        let corner = has_row_names.then(String::new);
        let names = corner
            .into_iter()
            .chain(names.iter().map(|&key| cells.to_text(key).into_owned()))
            .collect();
        Some((
            HeaderLayout {
                skipped_rows: index,
                has_header_row: true,
                names,
                excluded_rows: Vec::new(),
            },
            has_row_names,
        ))
    });
    named.or_else(|| {
        let size = table.width;
        let is_matrix = table.header().is_empty()
            && has_matrix_size(table.row_count(), size)
            && table.iter_rows().all(|(_, row)| row.len() == size && row.iter().all(is_value))
            && has_matrix_values(table, data_start, size);
        is_matrix.then(|| (table.layout.clone(), false))
    })
}

/// Whether the `size` rows of numbers from index `start` are a matrix, and not `size` edges.
fn has_matrix_values(table: &ProfiledTable, start: usize, size: usize) -> bool {
    let cells = &table.cells;
    let get_value = |row: usize, column: usize| {
        cells.to_number(CellKey::from_row(cells.row(start + row), column), None)
    };
    let iter_entries = || (0..size).flat_map(|row| (0..size).map(move |column| (row, column)));
    size >= WIDE_MATRIX_THRESHOLD
        || size > 2 && (0..size).all(|node| get_value(node, node) == Some(0.0))
        || size > 3 && iter_entries().all(|(a, b)| get_value(a, b) == get_value(b, a))
        || size > 2 && iter_entries().all(|(a, b)| matches!(get_value(a, b), Some(0.0 | 1.0)))
}
