//! Infers the source and target columns of an edge list, and checks that their cells are node ids.

use super::column_names::{self, find_name_rank};
use super::dates::{DateEvidence, find_date_evidence};
use super::planner::ImportPlanner;
use super::values::is_timestamp_column;
use crate::io::load_options::NONE_VALUE;
use crate::io::plan::ColumnKey::{Source, Target, Time};
use crate::io::table::{CellKey, ProfiledTable, quote_truncated_value, split_list};
use crate::io::{Refusal, Resolution};
use crate::{Error, Hint};

/// What stands between the endpoints in some edge lists, and in Cytoscape's SIF.
const EDGE_OPERATORS: [&str; 8] = ["-", "--", "->", "-->", "=>", "<->", "→", "pp"];

/// Assigns the endpoints that no name gave, to the first columns that are no time, row id or operator.
pub fn resolve_endpoints(planner: &mut ImportPlanner) -> Result<[usize; 2], Refusal> {
    let table = planner.table;
    let open_keys: Vec<_> =
        [Source, Target].into_iter().filter(|&key| planner.is_role_assignable(key)).collect();
    if let Some(column) = planner.find_unassigned_column(column_names::TIME).filter(|_| {
        !open_keys.is_empty() && planner.list_unassigned_columns().len() > open_keys.len()
    }) {
        planner.exclude_column(column);
    }
    // Beside a named endpoint, or with duplicates, an `id` is a node's and not the edge's.
    let is_edge_id = |&column: &usize| {
        open_keys.len() == 2
            && planner.list_unassigned_columns().len() > 2
            && !table.collect_distinct_keys(column).has_duplicate()
    };
    if let Some(column) = planner.find_unassigned_column(&["id", "edge"]).filter(is_edge_id) {
        planner.exclude_column(column);
    }
    if table.header().is_empty()
        && table.width > 2
        && planner.is_role_assignable(Target)
        && table.all_cells_match(1, |text| EDGE_OPERATORS.contains(&text))
    {
        planner.exclude_column(1);
    }
    if let ([first, second, third, ..], [_, _], None) =
        (&planner.list_unassigned_columns()[..], &open_keys[..], &planner.request.time_column)
    {
        let description = planner.describe_column(*first);
        let date_evidence = find_date_evidence(table, *first)
            .filter(|_| find_date_evidence(table, *second).is_none());
        if date_evidence == Some(DateEvidence::Strong) {
            planner.exclude_column(*first);
            planner.add_note(
                format!("{description} holds dates, and is not used"),
                Hint::set_option(Time.option_name(), NONE_VALUE),
            );
        } else if date_evidence.is_some()
            || has_leading_time_column(table, [*first, *second, *third])
        {
            let answers = [
                ("it is a time, and the endpoints follow it", &*(first + 1).to_string()),
                ("it is the source", NONE_VALUE),
            ];
            return Err(planner.make_question(
                format!("{description} may be a time and not a node"),
                Time.option_name(),
                &answers,
            ));
        }
    }
    let requirement = "a source and a target";
    let endpoints = [
        planner.resolve_column_by_position(Source, requirement)?,
        planner.resolve_column_by_position(Target, requirement)?,
    ];
    if table.width > 2 {
        planner.add_positional_roles_note(&open_keys);
    }
    Ok(endpoints)
}

/// Whether the first of three columns holds timestamps, or shares far fewer values with the second
/// than the second does with the third.
fn has_leading_time_column(table: &ProfiledTable, [first, second, third]: [usize; 3]) -> bool {
    const MIN_ENDPOINT_JACCARD: f64 = 0.25;
    if table.column_profile(first).text_count > 0 {
        return false;
    }
    if is_timestamp_column(table, first) && !is_timestamp_column(table, second) {
        return true;
    }
    if table.column_profile(third).other_number_count > 0
        && table.column_profile(second).other_number_count == 0
    {
        return false;
    }
    let second_values = table.collect_distinct_keys(second);
    let jaccard = table.collect_distinct_keys(third).compute_jaccard(&second_values);
    // Weights that overlap the targets equal them by chance, whereas self-loops are rare.
    let count_self_loops =
        || table.iter_column(second).zip(table.iter_column(third)).filter(|(a, b)| a == b).count();
    jaccard >= MIN_ENDPOINT_JACCARD
        && 4 * count_self_loops() * second_values.len() <= table.row_count()
        && {
            let first_values = table.collect_distinct_keys(first);
            first_values.len() > 1 && jaccard > 2.0 * first_values.compute_jaccard(&second_values)
        }
}

/// Fails if every id in `column` has punctuation that belongs to the file's syntax.
pub fn check_id_punctuation(planner: &ImportPlanner, column: usize) -> Result<(), Error> {
    let table = planner.table;
    let has_punctuation =
        |text: &str| text.starts_with('(') && !text.contains(')') || text.ends_with(':');
    match table.iter_rows().next().filter(|_| table.all_cells_match(column, has_punctuation)) {
        Some((index, row)) => Err(table.make_row_error(
            index,
            format!(
                "its parentheses or colons would become part of ids such as {}; remove them",
                planner.quote_row(&[CellKey::from_row(row, column)])
            ),
        )),
        None => Ok(()),
    }
}

/// Asks whether equal ids are the same node, if the columns are named for different kinds of node.
pub fn check_two_mode_ambiguity(
    planner: &ImportPlanner,
    endpoints: [usize; 2],
) -> Result<(), Refusal> {
    let table = planner.table;
    if table.header().is_empty() || planner.request.two_mode.is_some() || planner.plan.is_two_mode {
        return Ok(());
    }
    let [source_kind, target_kind] =
        endpoints.map(|column| column_names::find_node_kind(&table.header()[column]));
    let has_shared_ids = || {
        table
            .collect_distinct_keys(endpoints[0])
            .count_common_keys(&table.collect_distinct_keys(endpoints[1]))
            > 0
    };
    let are_integers = endpoints.iter().all(|&column| table.column_profile(column).text_count == 0);
    let is_endpoint_name = |&column: &usize| {
        let name = &table.header()[column];
        [column_names::SOURCE, column_names::TARGET]
            .iter()
            .any(|names| find_name_rank(name, names).is_some())
            && !name.to_lowercase().starts_with("person")
    };
    // Under unknown names, separate numberings coincide in some rows, whereas self-loops are rare.
    let has_self_loops = || {
        table
            .iter_column(endpoints[0])
            .zip(table.iter_column(endpoints[1]))
            .filter(|(a, b)| a == b)
            .nth(1)
            .is_some()
    };
    let has_unknown_names =
        source_kind.is_none() && column_names::find_numbered_pair(table.header()).is_none();
    let may_differ = || source_kind != target_kind || has_unknown_names && has_self_loops();
    if endpoints.iter().any(is_endpoint_name) || !are_integers || !may_differ() || !has_shared_ids()
    {
        return Ok(());
    }
    let [source, target] = endpoints.map(|column| planner.describe_column(column));
    let answers = [
        ("they are different nodes, of a two-mode network", "yes"),
        ("they are the same node", "no"),
    ];
    Err(planner.make_question(
        format!(
            "the same numbers occur in {source} and {target}, which may be different kinds of node"
        ),
        "two-mode",
        &answers,
    ))
}

/// Sets the separator between several targets in one cell, or asks if such cells list known nodes.
pub fn plan_list_separator(
    planner: &mut ImportPlanner,
    [source, target]: [usize; 2],
) -> Result<(), Refusal> {
    const KEY: &str = "list-separator";
    let table = planner.table;
    if let Some(text) = &planner.request.list_separator {
        let mut characters = text.chars();
        planner.plan.list_separator =
            characters.next().filter(|_| !text.eq_ignore_ascii_case(NONE_VALUE));
        return match (planner.plan.list_separator, characters.next()) {
            (Some(_), Some(_)) => Err(Error::Setting(format!(
                "{KEY} is {}, but must be one character or {NONE_VALUE}",
                quote_truncated_value(text)
            ))
            .into()),
            _ => Ok(()),
        };
    }
    if table.column_profile(target).integer_count == table.column_profile(target).non_empty_count()
        || !table.cells.contains_any_byte(b";,| [")
    {
        return Ok(());
    }
    let sources = table.collect_distinct_keys(source);
    let is_source =
        |text: &str| table.cells.find_key(text.trim()).is_some_and(|key| sources.contains(key));
    for key in table
        .collect_distinct_keys(target)
        .iter()
        .filter(|&key| key.as_integer().is_none() && !sources.contains(key))
    {
        let text = table.cells.to_text(key);
        let lists_sources = |&separator: &char| {
            let Some(mut items) = split_list(&text, separator) else { return false };
            // A name with a comma or a space often contains another name.
            match separator {
                ' ' => items.all(|item| item.parse::<u64>().is_ok() && is_source(item)),
                ',' if !text.starts_with('[') => {
                    items.filter(|item| is_source(item)).nth(1).is_some()
                }
                _ => items.any(is_source),
            }
        };
        if let Some(separator) = [',', ';', '|', ' '].into_iter().find(lists_sources) {
            let answers = vec![
                Resolution::new("it lists several targets", KEY, separator),
                Resolution::new("it is one node", KEY, NONE_VALUE),
            ];
            return Err(planner.make_question_from_error(
                table.make_value_error(
                    key,
                    format!("the target {} may be a list of nodes", quote_truncated_value(&text)),
                ),
                answers,
            ));
        }
    }
    Ok(())
}
