//! Infers the plan of the graph's table.

use super::column_names;
use super::endpoints::{
    check_id_punctuation, check_two_mode_ambiguity, plan_list_separator, resolve_endpoints,
};
use super::file_role::infer_role_from_header;
use super::first_row::check_first_row;
use super::graph_shape::{GRAPH_FORM_KEY, infer_graph_shape};
use super::loading::LoadedTable;
use super::planner::ImportPlanner;
use super::weights::{plan_missing_weights, resolve_unnamed_weight, suggest_weight_column};
use crate::Hint;
use crate::io::plan::ColumnKey::{Source, Target, Time, Weight};
use crate::io::table::{CellKey, ProfiledTable, quote_truncated_value};
use crate::io::{Account, ImportPlan, Refusal, Request, TableRole, TableShape, WeightPolicy};

/// Returns the graph's table with its plan.
pub fn plan_graph(
    loaded: LoadedTable,
    request: &Request,
    account: &mut Account,
) -> Result<(ProfiledTable, ImportPlan), Refusal> {
    let table = &loaded.table;
    if table.row_count() == 0 && (table.is_schemaless() || table.header().is_empty()) {
        return Err(table
            .raw
            .make_error("has no rows of data; a graph needs rows of source and target")
            .into());
    }
    let role = loaded
        .profile
        .and_then(|profile| profile.role)
        .or_else(|| infer_role_from_header(table.header()));
    if let (Some(role @ (TableRole::Ratings | TableRole::Nodes)), None, None) =
        (role.filter(|_| request.two_mode.is_none()), &request.source_column, request.graph_form)
    {
        let evidence = loaded.profile.map_or_else(
            || format!("has the columns {}", quote_truncated_value(&table.header().join(", "))),
            |profile| format!("is a {} file", profile.name),
        );
        let error = table.raw.make_error(format!("{evidence}, so it holds {role} and no edges. Give the graph's file first, or read these rows as edges"));
        // Users and items are often numbered alike.
        let hint = if role == TableRole::Ratings {
            Hint::set_option("two-mode", "yes")
        } else {
            Hint::set_option(GRAPH_FORM_KEY, "edges")
        };
        return Err(error.with_hint(hint).into());
    }
    let loaded = infer_graph_shape(loaded, request, account)?;
    let (table, mut planner) = (&loaded.table, ImportPlanner::new(&loaded, request, account));
    planner.plan.drops_self_loops = request.self_loops == Some(false);
    planner.plan.is_two_mode = request.two_mode.unwrap_or(table.raw.metadata.bipartite);
    let mut weight_hint = None;
    match planner.plan.shape {
        TableShape::Records => weight_hint = plan_edge_list(&mut planner)?,
        TableShape::NodeLists => {
            check_id_punctuation(&planner, 0)?;
            planner.plan_missing_nodes(&Vec::from_iter(0..table.width.min(100)))?;
        }
        _ => plan_matrix(&mut planner)?,
    }
    let plan = planner.finish(weight_hint);
    Ok((loaded.table, plan))
}

fn plan_matrix(planner: &mut ImportPlanner) -> Result<(), Refusal> {
    let (table, first_column) = (planner.table, usize::from(planner.plan.has_row_names));
    planner.plan_decimal_separator(first_column..table.width)?;
    if planner.plan.shape == TableShape::Wide {
        let row_names = table.collect_distinct_keys(0);
        let is_row_name =
            |name: &String| table.cells.find_key(name).is_some_and(|key| row_names.contains(key));
        planner.plan.is_two_mode = !planner.plan.has_row_names
            || table.header().is_empty()
            || table.header()[1..].iter().any(is_row_name);
    } else if planner.request.self_loops.is_none() && has_unit_diagonal(table, first_column) {
        planner.plan.drops_self_loops = true;
        planner.add_note("the diagonal is 1 throughout, as in a similarity matrix, and is not read as self-loops", Hint::set_option("self-loops", "yes"));
    }
    Ok(())
}

fn has_unit_diagonal(table: &ProfiledTable, first_column: usize) -> bool {
    let columns: foldhash::HashMap<&str, usize> =
        table.header().iter().map(String::as_str).zip(0..).collect();
    table.iter_rows().enumerate().all(|(position, (_, row))| {
        let named_column = row
            .first()
            .filter(|_| first_column == 1)
            .and_then(|&name| columns.get(&*table.cells.to_text(name)));
        let key =
            CellKey::from_row(row, named_column.map_or(position + first_column, |&column| column));
        table.cells.to_number(key, None) == Some(1.0)
    })
}

/// Plans a table of one edge per row. Returns the option that would use an unused column as the weight.
fn plan_edge_list(planner: &mut ImportPlanner) -> Result<Option<Hint>, Refusal> {
    let (table, request) = (planner.table, planner.request);
    for (key, optional) in [(Source, false), (Target, false), (Weight, true)] {
        planner.declare_role(key, optional)?;
    }
    let ignores_weights = request.weights == Some(WeightPolicy::Ignore);
    if request.time_column.is_some() {
        planner.declare_role(Time, true)?;
    }
    planner.apply_profile_defaults();
    planner.check_row_widths()?;
    planner.resolve_column_by_name(Source, column_names::SOURCE);
    planner.resolve_column_by_name(Target, column_names::TARGET);
    // A column named `value` or `count` holds weights only if it holds numbers.
    let is_text = |column: usize| {
        !table.column_profile(column).is_numeric() && table.column_profile(column).text_count > 0
    };
    let has_text_name = planner.find_unassigned_column(column_names::WEIGHT).is_some_and(is_text);
    planner.resolve_column_by_name(
        Weight,
        if has_text_name { &column_names::WEIGHT[..1] } else { column_names::WEIGHT },
    );
    let endpoints = resolve_endpoints(planner)?;
    let is_direction =
        |&column: &usize| table.all_cells_match(column, |text| parse_direction(text).is_some());
    planner.plan.direction_column =
        planner.find_unassigned_column(column_names::DIRECTION).filter(is_direction);
    planner.plan.direction_column.into_iter().for_each(|column| planner.exclude_column(column));
    if table.is_schemaless() {
        // Unlike `a,`, a line without a separator may be truncated, a footer or in another dialect.
        let is_fragment =
            |&(index, _): &(usize, &[CellKey])| table.cells.is_single_field_row(index);
        if let Some((index, row)) = table
            .iter_rows()
            .take_while(|_| table.row_lengths[0] == 1 && planner.plan.separator.is_some())
            .find(is_fragment)
        {
            let message = format!(
                "the target is missing after {}; fill it in or remove the row. If this is the last line, the file may be truncated",
                planner.quote_row(row)
            );
            return Err(table.make_row_error(index, message).into());
        }
        check_id_punctuation(planner, endpoints[0])?;
        if table.header().is_empty() && request.header.is_none() {
            check_first_row(planner, endpoints)?;
        }
        check_two_mode_ambiguity(planner, endpoints)?;
        plan_list_separator(planner, endpoints)?;
    }
    planner.plan_missing_nodes(&endpoints)?;
    if ignores_weights {
        planner.plan.columns[2].position = None;
        return Ok(None);
    }
    if planner.is_role_assignable(Weight) && table.header().is_empty() {
        resolve_unnamed_weight(planner)?;
    }
    let Some(weight) = planner.plan.find_column(Weight) else {
        return Ok(suggest_weight_column(planner));
    };
    planner.plan_decimal_separator(weight..weight + 1)?;
    plan_missing_weights(planner, weight, endpoints[1])?;
    Ok(None)
}

/// Returns whether a value of Gephi's `Type` column means a directed edge; `None` for any other text.
pub fn parse_direction(text: &str) -> Option<bool> {
    let equals = |keyword: &str| text.eq_ignore_ascii_case(keyword);
    if equals("directed") {
        Some(true)
    } else {
        (equals("undirected") || equals("mutual")).then_some(false)
    }
}
