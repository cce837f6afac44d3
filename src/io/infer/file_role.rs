//! Infers the role of a file in a directory from its own name and its header.

use super::column_names::{self, NameList};
use super::file_name::{DATA_EXTENSIONS, extract_file_stem, tokenize_file_name};
use super::profiles::has_role_by_name;
use crate::io::TableRole;
use crate::io::table::RawTable;

#[rustfmt::skip]
const IGNORED_FILE_KEYWORDS: NameList = &[
    "readme", "license", "licence", "copying", "citation", "changelog", "notes", "requirements",
    "features", "attributes",
];
#[rustfmt::skip]
const ROLE_KEYWORDS: [(TableRole, NameList); 6] = [
    (TableRole::Graph, &[
        "edges", "edge", "edgelist", "links", "graph", "ungraph", "network", "trust", "trusts",
        "trustnetwork", "friends", "friendships", "social", "adjacency",
    ]),
    (TableRole::Nodes, &["nodes", "nodelist", "vertices"]),
    (TableRole::Ratings, &["rating", "ratings"]),
    (TableRole::Labels, &["label", "labels", "target", "targets", "classes", "gt"]),
    (TableRole::Truth, &["truth", "groundtruth", "cmty", "clusters", "clu", "groups"]),
    (TableRole::Communities, &["communities", "community", "partition", "membership"]),
];

/// Whether a file in a directory may hold data, by its name.
pub fn is_data_file(path: &str) -> bool {
    let tokens = tokenize_file_name(path);
    let is_in_list = |token: &String, list: NameList| list.contains(&token.as_str());
    // KONECT's files are named `out.NAME`.
    let has_data_name =
        tokens[0] == "out" || tokens.last().is_some_and(|token| is_in_list(token, DATA_EXTENSIONS));
    has_role_by_name(path).unwrap_or(
        has_data_name && !tokens.iter().any(|token| is_in_list(token, IGNORED_FILE_KEYWORDS)),
    )
}

/// Returns the role of the last role keyword in the file name of `path`.
pub fn infer_role_from_name(path: &str) -> Option<TableRole> {
    let find_role =
        |token: &String| ROLE_KEYWORDS.iter().find(|(_, names)| names.contains(&token.as_str()));
    let roles: Vec<TableRole> =
        tokenize_file_name(path).iter().filter_map(find_role).map(|entry| entry.0).collect();
    // `ground-truth-communities` is truth, whatever its last word.
    if roles.contains(&TableRole::Truth) && roles.last() == Some(&TableRole::Communities) {
        return Some(TableRole::Truth);
    }
    roles.last().copied()
}

/// Whether a table's name, such as `movies.csv`, is that of rated items.
pub fn has_item_table_name(table: &RawTable) -> bool {
    let name =
        table.section_name.as_deref().unwrap_or(extract_file_stem(&table.file)).to_lowercase();
    ["", "s", "es"]
        .iter()
        .filter_map(|suffix| name.strip_suffix(suffix))
        .any(|singular| column_names::ITEM.contains(&singular))
}

/// Returns the role that the names in `header` imply.
pub fn infer_role_from_header(header: &[String]) -> Option<TableRole> {
    let has_column_pair = |first: NameList, second: NameList| {
        column_names::find_column(header, first, &[])
            .is_some_and(|index| column_names::find_column(header, second, &[index]).is_some())
    };
    if has_column_pair(column_names::SOURCE, column_names::TARGET) {
        Some(TableRole::Graph)
    } else if has_column_pair(column_names::USER, column_names::ITEM) {
        Some(TableRole::Ratings)
    } else if has_column_pair(column_names::NODE, column_names::LABEL)
        || has_column_pair(column_names::NODE, column_names::COMMUNITY)
    {
        // `node,target` could as well be an edge list.
        (column_names::find_column(header, column_names::TARGET, &[]).is_none())
            .then_some(TableRole::Nodes)
    } else {
        None
    }
}

/// Returns the role of `table` among several, by its format, its `header` and its name.
pub fn infer_table_role(table: &RawTable, header: &[String]) -> Option<TableRole> {
    let name_role = table
        .section_name
        .as_deref()
        .and_then(infer_role_from_name)
        .or_else(|| infer_role_from_name(&table.file));
    table.role.or_else(|| match infer_role_from_header(header) {
        Some(TableRole::Nodes) => {
            name_role.filter(|&role| role != TableRole::Graph).or_else(|| {
                Some(if is_detector_output(header) {
                    TableRole::Communities
                } else {
                    TableRole::Nodes
                })
            })
        }
        header_role => header_role.or(name_role),
    })
}

/// Whether `header` is that of a table of nothing but memberships, as detectors write it.
fn is_detector_output(header: &[String]) -> bool {
    let names: Vec<String> =
        header.iter().take(2).map(|name| column_names::normalize_name(name)).collect();
    let has_display_names = column_names::find_column(header, column_names::NAME, &[0]).is_some();
    names == ["node", "community"]
        || !has_display_names
            && matches!(names.get(1).map(String::as_str), Some("community" | "cluster"))
}
