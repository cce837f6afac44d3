//! Assigns a role to each table of a file, directory or archive.

use super::file_name::{extract_file_name, extract_file_stem, extract_parent_directory};
use super::file_role::{has_item_table_name, infer_role_from_header, infer_table_role};
use super::loading::CandidateTable;
use crate::io::table::{RawTable, quote_truncated_value};
use crate::io::{ALL_FILES, Account, Refusal, Request, Resolution, TableRole};
use crate::{Error, Hint};

const GRAPH_PART_KEY: &str = "graph-part";
/// The most tables that a message lists.
const MAX_LISTED_TABLES: usize = 20;

/// The tables that make a dataset.
pub struct RoleAssignment {
    pub graph: CandidateTable,
    /// Each other table with its role.
    pub auxiliary: Vec<(TableRole, CandidateTable)>,
}

impl CandidateTable {
    /// Whether the table's profile says that it has no role.
    fn is_ignored(&self) -> bool {
        self.profile.is_some_and(|profile| profile.role.is_none())
    }

    fn infer_role(&self) -> Option<TableRole> {
        self.profile
            .map_or_else(|| infer_table_role(&self.raw, &self.header), |profile| profile.role)
    }

    /// Returns the name by which `graph-part` selects the table.
    fn get_part_name(&self) -> &str {
        self.raw
            .section_name
            .as_deref()
            .filter(|_| self.raw.role.is_none())
            .unwrap_or(extract_file_name(&self.raw.file))
    }

    /// Whether this is the node table of the file, in a graph format, that holds `graph`.
    fn is_node_table_of(&self, graph: &Self) -> bool {
        self.raw.role == Some(TableRole::Nodes) && self.raw.file == graph.raw.file
    }
}

/// Finds the graph among the `tables` of [`Request::graph`], and the roles of the others.
pub fn assign_roles(
    tables: Vec<RawTable>,
    request: &Request,
    account: &mut Account,
) -> Result<RoleAssignment, Refusal> {
    let is_single = tables.len() == 1;
    let to_candidate = |raw: RawTable| {
        let may_be_graph =
            is_single || infer_table_role(&raw, &[]).is_none_or(|role| role == TableRole::Graph);
        CandidateTable::new(raw, may_be_graph.then_some(request))
    };
    let mut tables: Vec<CandidateTable> = tables.into_iter().map(to_candidate).collect();
    let graph = tables.remove(find_graph_table(&tables, request)?);
    let other_graphs =
        || tables.iter().filter(|table| table.infer_role() == Some(TableRole::Graph));
    let other_graph_files: Vec<String> = other_graphs()
        .filter(|table| table.raw.role.is_some())
        .map(|table| table.raw.file.clone())
        .collect();
    let mut other_directories: Vec<String> =
        other_graphs().map(|table| extract_parent_directory(&table.raw.file).to_owned()).collect();
    other_directories.retain(|directory| directory != extract_parent_directory(&graph.raw.file));
    let is_foreign = |table: &CandidateTable| {
        other_directories
            .iter()
            .any(|directory| directory == extract_parent_directory(&table.raw.file))
    };
    let is_requested =
        |role| request.auxiliary_files().any(|(requested_role, _)| requested_role == role);
    let has_role = |role| {
        is_requested(role)
            || tables.iter().any(|table| table.infer_role() == Some(role) && !is_foreign(table))
    };
    let (has_ratings, has_truth) = (has_role(TableRole::Ratings), has_role(TableRole::Truth));
    // The graph's own file comes first, so that its node table gives the order of the nodes.
    tables.sort_by_key(|table| table.raw.file != graph.raw.file);
    let mut auxiliary: Vec<(TableRole, CandidateTable)> = Vec::new();
    for table in tables {
        let raw = &table.raw;
        let mut skip = |reason: &str, hint: Option<Hint>| {
            account.hints.extend(hint.map(|hint| (account.notes.len(), hint)));
            account.notes.push(format!("skipped {}, {reason}", raw.display_name()));
        };
        // A dataset's own `communities` file is its ground truth, unless a detector wrote it.
        let is_detector_output =
            table.header.starts_with(&["node".to_owned(), "community".to_owned()]);
        let is_truth = !has_truth
            && !is_detector_output
            && raw.role.is_none()
            && extract_file_stem(&raw.file).eq_ignore_ascii_case("communities");
        match if is_truth { Some(TableRole::Truth) } else { table.infer_role() } {
            _ if is_foreign(&table) => skip("which is in the directory of another graph", None),
            Some(TableRole::Nodes)
                if has_ratings && raw.role.is_none() && has_item_table_name(raw) =>
            {
                skip(
                    "which seems to list items and not nodes",
                    Some(Hint::set_option(TableRole::Nodes.key(), &raw.file)),
                );
            }
            Some(TableRole::Graph) => {
                skip("another graph", Some(Hint::set_option(GRAPH_PART_KEY, table.get_part_name())))
            }
            _ if raw.file != graph.raw.file && other_graph_files.contains(&raw.file) => {}
            None if table.is_ignored() => {
                skip("which holds no edges, ratings, labels or communities of nodes", None)
            }
            None => skip("whose role is not clear from its name or header", None),
            Some(role)
                if role != TableRole::Communities
                    && is_requested(role)
                    && !table.is_node_table_of(&graph) => {}
            Some(role) => match auxiliary
                .iter()
                .find(|(other_role, other)| *other_role == role && !other.is_node_table_of(&graph))
            {
                Some((_, other)) if role != TableRole::Communities => {
                    return Err(make_role_conflict_error(role, [&other.raw, raw], request));
                }
                _ => auxiliary.push((role, table)),
            },
        }
    }
    let other_files = auxiliary.iter().filter(|(_, table)| table.raw.file != graph.raw.file);
    let sources: String = other_files
        .map(|(role, table)| format!(", {role} from {}", extract_file_name(&table.raw.file)))
        .collect();
    if !sources.is_empty() {
        account.notes.push(format!("edges from {}{sources}", extract_file_name(&graph.raw.file)));
    }
    Ok(RoleAssignment { graph, auxiliary })
}

fn find_graph_table(tables: &[CandidateTable], request: &Request) -> Result<usize, Refusal> {
    let find_indexes = |predicate: &dyn Fn(&CandidateTable) -> bool| -> Vec<usize> {
        (0..tables.len()).filter(|&index| predicate(&tables[index])).collect()
    };
    let can_be_graph =
        |table: &CandidateTable| table.raw.role.is_none_or(|role| role == TableRole::Graph);
    let has_ratings = tables.iter().any(|table| table.infer_role() == Some(TableRole::Ratings));
    let mut candidates = match &request.graph_part {
        Some(part) => find_indexes(&|table| {
            let names = [
                Some(&*table.raw.display_name()),
                Some(extract_file_name(&table.raw.file)),
                table.raw.section_name.as_deref(),
            ]
            .map(|name| name.map(str::to_lowercase));
            can_be_graph(table) && names.contains(&Some(part.to_lowercase()))
        }),
        None if tables.len() == 1 => find_indexes(&can_be_graph),
        None => find_indexes(&|table| table.infer_role() == Some(TableRole::Graph)),
    };
    if candidates.is_empty() && request.graph_part.is_none() {
        candidates = find_indexes(&|table| {
            table.infer_role().is_none()
                && !table.is_ignored()
                && !(has_ratings && has_item_table_name(&table.raw))
        });
    }
    let get_raw = |index: usize| &tables[index].raw;
    // One graph saved in two formats: the edge list shares its ids with the tables beside it.
    if candidates.iter().all(|&index| {
        extract_file_stem(&get_raw(index).file) == extract_file_stem(&get_raw(candidates[0]).file)
    }) {
        let mut edge_lists = candidates.clone();
        edge_lists.retain(|&index| {
            get_raw(index).metadata.is_schemaless && get_raw(index).section_name.is_none()
        });
        if let [only] = edge_lists[..] {
            return Ok(only);
        }
    }
    // Among a workbook's sheets, a header is stronger evidence than the file's name.
    let has_edge_header = |&index: &usize| {
        get_raw(index).section_name.is_some()
            && infer_role_from_header(&tables[index].header) == Some(TableRole::Graph)
    };
    if candidates.iter().all(|&index| get_raw(index).file == get_raw(candidates[0]).file)
        && candidates.iter().any(has_edge_header)
    {
        candidates.retain(has_edge_header);
    }
    match candidates[..] {
        [only] => Ok(only),
        [] => {
            let name_clause = request
                .graph_part
                .as_deref()
                .map(|part| format!(" named {}", quote_truncated_value(part)))
                .unwrap_or_default();
            let message = format!(
                "holds no graph{name_clause}, only {}. Give the graph's file first, and these as its ratings, labels or truth",
                describe_tables(tables)
            );
            Err(Error::in_file(get_source_name(request), message).into())
        }
        _ => {
            let to_answer = |&index: &usize| {
                let (name, part_name) =
                    (get_raw(index).display_name(), tables[index].get_part_name());
                let is_unique = candidates
                    .iter()
                    .filter(|&&other| tables[other].get_part_name() == part_name)
                    .count()
                    == 1;
                Resolution::new(&name, GRAPH_PART_KEY, if is_unique { part_name } else { &name })
            };
            let error = Error::in_file(
                get_source_name(request),
                "holds several tables that could be the graph",
            );
            Err(Refusal::from_ambiguity(
                error,
                candidates.iter().take(MAX_LISTED_TABLES).map(to_answer).collect(),
                None,
            ))
        }
    }
}

fn describe_tables(tables: &[CandidateTable]) -> String {
    let describe = |table: &CandidateTable| {
        let name = table.raw.section_name.as_deref().unwrap_or(extract_file_name(&table.raw.file));
        table.infer_role().map_or_else(|| name.to_owned(), |role| format!("{name} ({role})"))
    };
    tables.iter().take(MAX_LISTED_TABLES).map(describe).collect::<Vec<_>>().join(", ")
}

fn get_source_name(request: &Request) -> &str {
    if request.graph == ALL_FILES { "this directory" } else { &request.graph }
}

fn describe_role_conflict(role: TableRole, [first, second]: [&RawTable; 2]) -> String {
    format!("both {} and {} could hold the {role}", first.display_name(), second.display_name())
}

fn make_role_conflict_error(role: TableRole, tables: [&RawTable; 2], request: &Request) -> Refusal {
    let text = describe_role_conflict(role, tables);
    // An option cannot name a sheet or the member of an archive.
    if tables[0].file == tables[1].file
        || tables.iter().any(|table| table.file.to_lowercase().contains(".zip/"))
    {
        let error = Error::in_file(
            get_source_name(request),
            format!("{text}; save the right one as a separate file"),
        );
        return error.with_hint(Hint::AddFile(role.key().to_owned())).into();
    }
    let answers = tables
        .map(|table| Resolution::new(extract_file_name(&table.file), role.key(), &table.file));
    Refusal::from_ambiguity(Error::in_file(get_source_name(request), text), answers.to_vec(), None)
}

/// Selects the table for `role` among the `tables` of the `file` that the request names for it.
pub fn select_table_for_role(
    tables: Vec<RawTable>,
    role: TableRole,
    file: &str,
) -> Result<CandidateTable, Error> {
    use TableRole::{Communities, Graph, Labels, Nodes, Ratings, Truth};
    let mut tables: Vec<CandidateTable> =
        tables.into_iter().map(|raw| CandidateTable::new(raw, None)).collect();
    let is_rating_matrix = |table: &CandidateTable| {
        role == Ratings && table.raw.role == Some(Graph) && table.width.max(table.header.len()) == 3
    };
    if matches!(&tables[..], [only] if only.raw.role.is_none() || is_rating_matrix(only)) {
        return Ok(tables.remove(0));
    }
    let fallback_roles: &[TableRole] = match role {
        Labels => &[Truth, Nodes, Communities],
        Truth | Communities => &[Truth, Communities, Labels, Nodes],
        _ => &[],
    };
    let find_table =
        |&role: &TableRole| tables.iter().position(|table| table.infer_role() == Some(role));
    let Some(index) = [role].iter().chain(fallback_roles).find_map(find_table) else {
        return Err(Error::in_file(
            file,
            format!("is given as the {role}, but holds only {}", describe_tables(&tables)),
        ));
    };
    match tables[index + 1..].iter().find(|other| other.infer_role() == tables[index].infer_role())
    {
        Some(other) => Err(Error::in_file(
            file,
            format!(
                "{}; save the right one as a separate file",
                describe_role_conflict(role, [&tables[index].raw, &other.raw])
            ),
        )),
        None => Ok(tables.swap_remove(index)),
    }
}
