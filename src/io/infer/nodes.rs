//! Infers the plan of a table of nodes: its ids, display names and class attributes.

use super::column_names::{self, NameList};
use super::loading::LoadedTable;
use super::planner::ImportPlanner;
use crate::Hint;
use crate::io::load_options::NONE_VALUE;
use crate::io::plan::ColumnKey::{Name, Node};
use crate::io::table::{KeySet, quote_truncated_value};
use crate::io::{Account, ImportPlan, Refusal, Request, TableRole};

/// Attributes that hold a class. In a node table `label` is a name first, and `y` a coordinate.
const CLASS_NAMES: NameList =
    &["class", "fraud", "isfraud", "anomaly", "isanomaly", "target", "category"];
/// The classic GML files store the ground-truth community in `value`.
const GENERIC_CLASS_NAMES: NameList = &["value"];

/// Plans a node table. `attribute_roles` are those of labels and truth that no other table has.
pub fn plan_node_table(
    loaded: &LoadedTable,
    attribute_roles: &[TableRole],
    request: &Request,
    account: &mut Account,
) -> Result<ImportPlan, Refusal> {
    let (table, mut planner) = (&loaded.table, ImportPlanner::new(loaded, request, account));
    planner.check_row_widths()?;
    planner.declare_role(Node, false)?;
    // Netzschleuder's edges refer to `index`, whatever other id its nodes have.
    if table.header().first().is_some_and(|name| name == "index")
        && !table.layout.has_header_row
        && planner.is_role_assignable(Node)
    {
        planner.assign_column(Node, 0);
    }
    planner.resolve_column_by_name(Node, column_names::NODE);
    planner.resolve_column_by_position(Node, "a node")?;
    planner.declare_role(Name, true)?;
    exclude_detected_communities(&mut planner);
    let label_names: NameList = if table.raw.metadata.label_is_name { &[] } else { &["label"] };
    // A node in several communities has no single class.
    let has_lists = |column: usize| {
        table.cells.contains_any_byte(b";")
            && !table.all_cells_match(column, |text| !text.contains(';'))
    };
    // One attribute can hold both the labels and the truth, so neither is assigned before both are found.
    let inferred_columns: Vec<_> = attribute_roles
        .iter()
        .map(|&role| match role {
            TableRole::Labels => {
                find_class_column(&planner, &[CLASS_NAMES, label_names, column_names::COMMUNITY])
                    .filter(|&column| !has_lists(column))
            }
            _ => find_class_column(&planner, &[column_names::COMMUNITY]),
        })
        .collect();
    for (&role, inferred_column) in attribute_roles.iter().zip(inferred_columns) {
        let key = role.group_column();
        planner.declare_role(key, true)?;
        if let Some(column) = inferred_column.filter(|_| planner.is_role_assignable(key)) {
            planner.assign_column(key, column);
            let text = format!(
                "{role} from the attribute {}",
                quote_truncated_value(&table.header()[column])
            );
            planner.add_note(text, Hint::set_option(key.option_name(), NONE_VALUE));
        }
        planner
            .plan
            .find_column(key)
            .map(|column| planner.plan_missing_classes(column))
            .transpose()?;
    }
    planner.resolve_column_by_name(Name, column_names::NAME);
    if let Some(&column) = planner
        .list_unassigned_columns()
        .first()
        .filter(|_| table.header().is_empty() && planner.is_role_assignable(Name))
    {
        planner.assign_column(Name, column);
    }
    Ok(planner.finish(None))
}

/// Keeps the attributes `community` and `communities` from becoming labels or truth if centralities
/// accompany them, as in an export of commlab's own result.
fn exclude_detected_communities(planner: &mut ImportPlanner) {
    const CENTRALITY_NAMES: [&str; 4] = ["degree", "betweenness", "closeness", "eigenvector"];
    let header = planner.table.header();
    if header.iter().filter(|name| CENTRALITY_NAMES.contains(&name.as_str())).count() < 2 {
        return;
    }
    for (column, name) in header
        .iter()
        .enumerate()
        .filter(|(_, name)| matches!(name.as_str(), "community" | "communities"))
    {
        planner.exclude_column(column);
        if planner.request.truth_column.is_none() {
            let text = format!(
                "the attribute \"{name}\" seems to be a detector's result, and is not read as ground truth"
            );
            planner.add_note(
                text,
                Hint::set_option(TableRole::Truth.group_column().option_name(), name),
            );
        }
    }
}

/// Returns the first free column with a name of `name_lists` whose values repeat as classes do.
pub fn find_class_column(planner: &ImportPlanner, name_lists: &[NameList]) -> Option<usize> {
    let table = planner.table;
    let generic_names =
        table.raw.metadata.has_generic_class_attributes.then_some(&GENERIC_CLASS_NAMES);
    let mut columns = name_lists
        .iter()
        .chain(generic_names)
        .filter_map(|names| planner.find_unassigned_column(names));
    columns.find(|&column| {
        let keys = table.iter_column(column).filter(|&key| !table.cells.is_missing(key));
        (2..=keys.clone().count() / 2).contains(&KeySet::from_keys(&table.cells, keys).len())
    })
}
