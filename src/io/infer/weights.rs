//! Infers the weight column of an edge list, and the policy for missing weights.

use super::column_names::{self, find_name_rank};
use super::graph_shape::make_adjacency_lists_answer;
use super::planner::ImportPlanner;
use super::values::R_MARKER;
use crate::Hint;
use crate::io::load_options::NONE_VALUE;
use crate::io::plan::ColumnKey::{Source, Target, Weight};
use crate::io::table::CellKey;
use crate::io::{FieldSeparator, MissingWeightPolicy, Refusal, Resolution};
use crate::util::text::format_count;

/// Assigns the weight in a table without a header, if a numeric column or a dictionary follows the endpoints.
pub fn resolve_unnamed_weight(planner: &mut ImportPlanner) -> Result<(), Refusal> {
    let table = planner.table;
    let Some(&next) = planner.list_unassigned_columns().first() else { return Ok(()) };
    if table.all_cells_match(next, |text| text.starts_with('{')) {
        planner.exclude_column(next);
        if !table.all_cells_match(next, |text| extract_dict_weight(text).is_none()) {
            planner.assign_column(Weight, next);
        }
    } else if table.column_profile(next).is_numeric() {
        let column = planner.resolve_numeric_column(Weight).map_err(|mut refusal| {
            // Rows of integers may be a node and its neighbours, as in a k-nearest-neighbour graph.
            let has_only_integers = table.width > 3
                && (0..table.width).all(|column| {
                    table.column_profile(column).integer_count
                        == table.column_profile(column).non_empty_count()
                });
            let answer = has_only_integers.then(make_adjacency_lists_answer);
            refusal.question.iter_mut().for_each(|question| {
                question
                    .answers
                    .extend(answer.clone().filter(|_| planner.request.graph_form.is_none()))
            });
            refusal
        })?;
        if let Some(column) = column
            .filter(|&column| table.iter_column(column).any(|key| key.as_integer() != Some(1)))
        {
            planner.add_note(
                format!("{} is read as the weight", planner.describe_column(column)),
                Hint::set_option(Weight.option_name(), NONE_VALUE),
            );
        }
    } else if planner.request.target_column.is_none()
        && planner.request.graph_form.is_none()
        && planner.plan.find_column(Source) == Some(0)
    {
        // Further words may be the rest of a name, further neighbours, or the target after a relation.
        let has_node_ids =
            table.collect_distinct_keys(next).count_common_keys(&table.collect_distinct_keys(0))
                > 0;
        let is_relation = table.row_count() > 1
            && !table.column_profile(1).is_numeric()
            && table.collect_distinct_keys(1).len() == 1;
        let may_be_split_name = planner.plan.separator == Some(FieldSeparator::Space)
            && !table.column_profile(0).is_numeric();
        if (has_node_ids || is_relation || may_be_split_name)
            && !table.all_cells_match(next, |text| text.starts_with(|c: char| c.is_ascii_digit()))
        {
            let text = format!(
                "has {} columns of words and no header. If names contain spaces, put them in quotes; otherwise choose the target",
                table.width
            );
            let mut answers =
                planner.list_column_answers(Target, &Vec::from_iter(1..table.width.min(6)));
            answers.extend(has_node_ids.then(make_adjacency_lists_answer));
            return Err(planner.make_question_from_error(table.raw.make_error(text), answers));
        }
    }
    Ok(())
}

/// Returns the option that makes the first unused column of measurements the weight.
pub fn suggest_weight_column(planner: &ImportPlanner) -> Option<Hint> {
    let table = planner.table;
    let is_measurement = |&column: &usize| {
        let is_named = |names| {
            table.header().get(column).is_some_and(|name| find_name_rank(name, names).is_some())
        };
        table.column_profile(column).is_numeric()
            && !is_named(column_names::TIME)
            && !is_named(column_names::NODE)
    };
    let column = planner
        .list_unassigned_columns()
        .into_iter()
        .find(is_measurement)
        .filter(|_| planner.is_role_assignable(Weight))?;
    Some(Hint::set_option(Weight.option_name(), column + 1))
}

/// Sets what becomes of edges without a weight, or asks.
pub fn plan_missing_weights(
    planner: &mut ImportPlanner,
    weight: usize,
    target: usize,
) -> Result<(), Refusal> {
    const KEY: &str = "missing-weights";
    let (table, cells) = (planner.table, &planner.table.cells);
    if table.column_profile(weight).number_count() == table.row_count() {
        return Ok(());
    }
    let r_marker = cells.find_key(R_MARKER);
    let unweighted_rows = table.iter_rows().filter(|(_, row)| {
        let key = CellKey::from_row(row, weight);
        (cells.is_missing(key) || Some(key) == r_marker)
            && CellKey::from_row(row, target) != CellKey::EMPTY
    });
    let count = unweighted_rows.clone().count();
    if count == 0 {
        return Ok(());
    }
    planner.plan.missing_weights =
        planner.request.missing_weights.or(Some(MissingWeightPolicy::One));
    if planner.request.missing_weights.is_some() {
        return Ok(());
    }
    // Graph formats define the weight of an edge without that attribute as 1, but not a null weight.
    let is_ambiguous = |key: CellKey| {
        key != CellKey::EMPTY
            || table.is_schemaless() && table.column_profile(weight).non_empty_count() > 0
    };
    let edges = format_count(count, "edge", "edges");
    let Some((index, row)) =
        unweighted_rows.clone().find(|(_, row)| is_ambiguous(CellKey::from_row(row, weight)))
    else {
        if count < table.row_count() {
            planner.add_note(
                format!("the weight is 1 for {edges} without one"),
                Hint::set_option(KEY, "drop"),
            );
        }
        return Ok(());
    };
    let mut answers = vec![
        Resolution::new("give those edges the weight 1", KEY, "one"),
        Resolution::new("drop those edges", KEY, "drop"),
        Resolution::new("keep every edge, and ignore the weights", "weights", "ignore"),
    ];
    answers.retain(|answer| answer.value != "drop" || count < table.row_count());
    let key = CellKey::from_row(row, weight);
    let value = if key == CellKey::EMPTY { String::new() } else { planner.quote_row(&[key]) + " " };
    Err(planner.make_question_from_error(
        table.make_row_error(index, format!("the weight {value}is missing ({edges} in all)")),
        answers,
    ))
}

/// Returns the weight in the attribute dictionary that NetworkX writes, such as `{'weight': 4}`.
pub fn extract_dict_weight(text: &str) -> Option<&str> {
    let (_, rest) = text.split_once("'weight':").or_else(|| text.split_once("\"weight\":"))?;
    let value = rest.split([',', '}']).next()?.trim();
    // NumPy 2 writes `np.float64(4.0)`.
    Some(value.strip_suffix(')').and_then(|call| call.split_once('(')).map_or(value, |call| call.1))
}
