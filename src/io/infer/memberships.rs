//! Infers the plan of a table of labels or communities.

use super::column_names::{self, NameList, is_known_name};
use super::file_name::tokenize_file_name;
use super::loading::LoadedTable;
use super::nodes::find_class_column;
use super::planner::ImportPlanner;
use crate::graph::Ids;
use crate::io::plan::ColumnKey::{self, Node};
use crate::io::table::{
    CellKey, HeaderLayout, KeySet, ProfiledTable, parse_boolean, quote_truncated_value,
};
use crate::io::{
    Account, CommunityFormat, ImportPlan, Refusal, Request, Resolution, TableRole, TableShape,
};

const COMMUNITY_FORM_KEY: &str = "community-form";

/// Returns the table with its plan as `role`, for a graph with these `ids`.
pub fn plan_memberships(
    mut loaded: LoadedTable,
    role: TableRole,
    ids: &Ids,
    request: &Request,
    account: &mut Account,
) -> Result<(ProfiledTable, ImportPlan), Refusal> {
    let key = role.group_column();
    if role != TableRole::Labels
        && request.get_column_option(key).is_none()
        && loaded.table.is_schemaless()
    {
        let profile_shape = loaded
            .profile
            .and_then(|profile| profile.shape)
            .filter(|_| request.community_form.is_none());
        loaded.plan.shape = profile_shape
            .map_or_else(|| infer_list_shape(&ImportPlanner::new(&loaded, request, account)), Ok)?;
        if loaded.plan.shape != TableShape::Records {
            loaded.table = loaded.table.with_layout(HeaderLayout::default());
        }
    }
    let mut planner = ImportPlanner::new(&loaded, request, account);
    if planner.plan.shape == TableShape::Records {
        planner.check_row_widths()?;
        if loaded.table.width == 1 {
            planner.plan.shape = TableShape::Vector;
            planner.plan_missing_classes(0)?;
        } else if request.community_form == Some(CommunityFormat::Wide) && loaded.table.width > 2 {
            (planner.plan.shape, planner.plan.has_row_names) = (TableShape::Wide, true);
        } else {
            plan_columns(&mut planner, role, ids)?;
        }
    }
    let plan = planner.finish(None);
    Ok((loaded.table, plan))
}

/// Decides whether the rows are records, the members of a community, or a node and its communities.
fn infer_list_shape(planner: &ImportPlanner) -> Result<TableShape, Refusal> {
    let (table, cells) = (planner.table, &planner.table.cells);
    let [min_length, max_length] = table.row_lengths;
    // Where a second column repeats as communities do, a short row is a node without a community.
    let is_ragged = min_length < max_length
        && (max_length > 2 || !table.collect_distinct_keys(1).has_duplicate());
    let name_tokens = tokenize_file_name(&table.raw.file);
    match planner.request.community_form {
        None if name_tokens.last().is_some_and(|token| token == "cmty") => {
            return Ok(TableShape::MemberLists);
        }
        _ if table.header().iter().any(|name| is_known_name(name)) => {
            return Ok(TableShape::Records);
        }
        Some(CommunityFormat::Table) if is_ragged && table.header().is_empty() => {
            return Ok(TableShape::NodeLists);
        }
        Some(CommunityFormat::Table | CommunityFormat::Wide) => return Ok(TableShape::Records),
        Some(CommunityFormat::Lines) => return Ok(TableShape::MemberLists),
        None if name_tokens.iter().any(|token| token == "cmty") => {
            return Ok(TableShape::MemberLists);
        }
        None => {}
    }
    let ask = |text: &str, lines_label: &str| {
        let answers = [
            ("each row starts with a node, and its communities follow", "table"),
            (lines_label, "lines"),
        ];
        Err(planner.make_question(text, COMMUNITY_FORM_KEY, &answers))
    };
    let collect_cells = |skip: usize| {
        KeySet::from_keys(
            cells,
            cells.iter_rows_from(0).flat_map(|row| row.iter().copied().skip(skip)),
        )
    };
    if is_ragged
        || table.header().is_empty()
            && cells.iter_rows_from(0).any(|row| {
                row.len() > 2 && (max_length > 2 || row.iter().all(|&key| cells.is_number(key)))
            })
    {
        if let Some(key) = cells.iter_rows_from(0).find_map(find_duplicate) {
            let text = format!(
                "has {} twice on one line, so its lines may not be lists of members",
                quote_truncated_value(&cells.to_text(key))
            );
            return ask(&text, "each line is a community all the same");
        }
        if (2..=cells.row_count() / 2).contains(&collect_cells(1).len())
            && !table.collect_distinct_keys(0).has_duplicate()
        {
            return ask(
                "starts each line with a different value, followed by few others, so its lines may not be lists of members",
                "each line is a community all the same",
            );
        }
        return Ok(TableShape::MemberLists);
    }
    // Where no value occurs twice, the second column is as likely nodes as communities.
    if table.width == 2 && table.header().is_empty() && !collect_cells(0).has_duplicate() {
        return ask(
            "has two values on every line, and can be read in two ways",
            "each line is a community of two nodes",
        );
    }
    Ok(TableShape::Records)
}

fn find_duplicate(row: &[CellKey]) -> Option<CellKey> {
    let mut seen = foldhash::HashSet::default();
    row.iter().copied().find(|&key| key != CellKey::EMPTY && !seen.insert(key))
}

/// Assigns the columns of the node and of its class or community.
fn plan_columns(planner: &mut ImportPlanner, role: TableRole, ids: &Ids) -> Result<(), Refusal> {
    let (table, key) = (planner.table, role.group_column());
    planner.declare_role(Node, false)?;
    planner.declare_role(key, false)?;
    planner.apply_profile_defaults();
    let mut name_lists: [NameList; 2] = [column_names::COMMUNITY, column_names::LABEL];
    if role == TableRole::Labels {
        name_lists.reverse();
    }
    planner.resolve_column_by_name(Node, column_names::NODE);
    if let Some(column) = (table.width > 2 && planner.is_role_assignable(key))
        .then(|| find_class_column(planner, &name_lists))
        .flatten()
    {
        planner.assign_column(key, column);
    }
    name_lists.into_iter().for_each(|names| planner.resolve_column_by_name(key, names));
    let open_keys: Vec<_> =
        [Node, key].into_iter().filter(|&key| planner.is_role_assignable(key)).collect();
    if planner.is_role_assignable(Node) {
        check_row_number_column(planner, key, ids)?;
        check_column_order(planner, key, ids)?;
    }
    planner.resolve_column_by_position(Node, "a node and its class or community")?;
    let group = match (planner.plan.find_column(key), &planner.list_unassigned_columns()[..]) {
        (Some(column), _) | (None, &[column]) => column,
        (None, []) => {
            return Err(table
                .raw
                .make_error(format!("has nodes, but no column or attribute of {role}"))
                .into());
        }
        (None, free) => {
            let is_binary = |&column: &usize| {
                table.iter_column(column).all(|key| {
                    key == CellKey::EMPTY
                        || matches!(
                            table
                                .cells
                                .to_number(key, None)
                                .or_else(|| parse_boolean(&table.cells.to_text(key))),
                            Some(0.0 | 1.0)
                        )
                })
            };
            let is_one_hot = table.is_schemaless() && free.iter().all(is_binary);
            let wide_answer = is_one_hot.then(|| {
                Resolution::new(
                    "each further column is a class or community, with 1 for its members",
                    COMMUNITY_FORM_KEY,
                    "wide",
                )
            });
            let answers = wide_answer.into_iter().chain(planner.list_column_answers(key, free));
            return Err(planner.make_question_from_error(
                table.raw.make_error(format!("it is unclear which column holds the {role}")),
                answers.collect(),
            ));
        }
    };
    planner.assign_column(key, group);
    if open_keys.contains(&Node) {
        planner.add_positional_roles_note(&open_keys);
    }
    planner.plan_missing_classes(group)
}

/// Asks for the node column if the first of two free columns repeats as groups do, and the second
/// holds distinct `ids` of the graph.
fn check_column_order(
    planner: &ImportPlanner,
    group_key: ColumnKey,
    ids: &Ids,
) -> Result<(), Refusal> {
    let table = planner.table;
    let (&[first, second], true) =
        (&planner.list_unassigned_columns()[..], planner.is_role_assignable(group_key))
    else {
        return Ok(());
    };
    let is_reversed = 2 * table.collect_distinct_keys(first).len() <= table.row_count()
        && !table.collect_distinct_keys(second).has_duplicate()
        && table.all_cells_match(second, |id| ids.position(id).is_some());
    if !is_reversed {
        return Ok(());
    }
    let text = format!("{} repeats as classes or communities do", planner.describe_column(first));
    Err(planner.make_column_question(text, Node, &[second, first]))
}

/// Asks for the node column if the first only counts the rows: it fits any numbered graph, and so
/// could hide a later column of the graph's `ids`.
fn check_row_number_column(
    planner: &ImportPlanner,
    group_key: ColumnKey,
    ids: &Ids,
) -> Result<(), Refusal> {
    let (table, free) = (planner.table, planner.list_unassigned_columns());
    let has_spare_column = free.len() > 1 + usize::from(planner.is_role_assignable(group_key));
    let Some(first) = has_spare_column.then(|| planner.find_row_number_column()).flatten() else {
        return Ok(());
    };
    let holds_node_ids = |&column: &usize| {
        table.iter_column(column).all(|key| ids.position(&table.cells.to_text(key)).is_some())
            && !table.collect_distinct_keys(column).has_duplicate()
            && !table.iter_column(column).eq(table.iter_column(first))
    };
    match free[1..].iter().copied().take(100).find(holds_node_ids) {
        Some(other) => Err(planner.make_column_question(
            format!("{} may only count the rows", planner.describe_column(first)),
            Node,
            &[first, other],
        )),
        None => Ok(()),
    }
}
