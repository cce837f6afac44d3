//! Plans and builds each table in turn, and assembles the dataset.

use super::context::LoadContext;
use super::edges::{EdgeTable, build_edges};
use super::id_interner::InternedIds;
use super::id_normalisation::build_malformed_id_warning;
use super::join::{GraphNodes, reindex_nodes};
use super::memberships::{MembershipTable, build_memberships};
use super::node_table::{NodeTable, build_node_table};
use super::ratings::{RatingTable, build_ratings};
use crate::data::{Dataset, ImportedCommunities, Ratings};
use crate::graph::{Graph, Ids};
use crate::io::infer::file_name::extract_file_stem;
use crate::io::infer::table_roles::RoleAssignment;
use crate::io::infer::{self, CandidateTable};
use crate::io::table::quote_truncated_value;
use crate::io::{Refusal, TableReport, TableRole};
use crate::util::text::format_count;
use crate::{Error, Hint, Result};

/// The tables other than the graph, each numbered by its own ids.
#[derive(Default)]
pub struct AuxiliaryTables {
    nodes: Vec<NodeTable>,
    ratings: Option<RatingTable>,
    labels: Option<MembershipTable>,
    truth: Option<MembershipTable>,
    imported: Vec<(String, MembershipTable)>,
    /// The nodes in the order of the graph's file, if it lists them.
    file_order: Option<InternedIds>,
}

impl AuxiliaryTables {
    /// Plans and builds `tables` for the graph with these `ids`, which was read from `graph_file`.
    pub fn from_tables(
        mut tables: Vec<(TableRole, CandidateTable)>,
        ids: &Ids,
        graph_file: &str,
        context: &mut LoadContext,
    ) -> Result<Self, Refusal> {
        const CLASS_ROLES: [TableRole; 2] = [TableRole::Labels, TableRole::Truth];
        let request = context.request;
        let is_disabled = |role: TableRole| {
            CLASS_ROLES.contains(&role) && request.is_column_disabled(role.group_column())
        };
        let mut attribute_roles = CLASS_ROLES.to_vec();
        attribute_roles.retain(|role| tables.iter().all(|(table_role, _)| table_role != role));
        tables.retain(|(role, _)| !is_disabled(*role));
        let last_node_table = tables.iter().rposition(|(role, _)| *role == TableRole::Nodes);
        let mut auxiliary = Self::default();
        for (index, (role, candidate)) in tables.into_iter().enumerate() {
            let loaded = context.load_table(candidate, role, Some(ids))?;
            match role {
                TableRole::Nodes => {
                    let roles =
                        if last_node_table == Some(index) { &attribute_roles[..] } else { &[] };
                    let plan =
                        infer::plan_node_table(&loaded, roles, request, &mut context.account)?;
                    let is_in_graph_file =
                        loaded.table.raw.file == graph_file && !loaded.table.is_schemaless();
                    let mut node_table = build_node_table(loaded.table, &plan, context)?;
                    if is_in_graph_file {
                        auxiliary.file_order = Some(node_table.nodes.clone());
                    }
                    auxiliary.labels = auxiliary.labels.or(node_table.labels.take());
                    auxiliary.truth = auxiliary.truth.or(node_table.truth.take());
                    auxiliary.nodes.push(node_table);
                }
                TableRole::Ratings => {
                    let plan = infer::plan_ratings(&loaded, request, &mut context.account)?;
                    auxiliary.ratings = Some(build_ratings(loaded.table, &plan, context)?);
                }
                _ => {
                    let (mut table, plan) =
                        infer::plan_memberships(loaded, role, ids, request, &mut context.account)?;
                    let memberships = build_memberships(&mut table, &plan, role, context)?;
                    match role {
                        TableRole::Labels => auxiliary.labels = Some(memberships),
                        TableRole::Truth => auxiliary.truth = Some(memberships),
                        _ => auxiliary
                            .imported
                            .push((extract_file_stem(&table.raw.file).to_owned(), memberships)),
                    }
                }
            }
        }
        for (role, memberships) in
            CLASS_ROLES.into_iter().zip([&auxiliary.labels, &auxiliary.truth])
        {
            let key = role.group_column();
            if let (Some(name), None, false) =
                (request.get_column_option(key), memberships, is_disabled(role))
            {
                let message = format!(
                    "{} is {}, but the data has no such attribute; add the table that has it",
                    key.option_name(),
                    quote_truncated_value(name)
                );
                return Err(Error::Setting(message)
                    .with_hint(Hint::AddFile(role.key().to_owned()))
                    .into());
            }
        }
        Ok(auxiliary)
    }

    /// Checks each table against the graph's `ids`, and returns the ids of all nodes.
    fn validate_and_merge_ids(&mut self, ids: &Ids, context: &mut LoadContext) -> Result<Ids> {
        let mut all_ids = ids.clone();
        for node_table in &mut self.nodes {
            GraphNodes { ids, names: None, file_order: None }.match_nodes(
                &mut node_table.nodes,
                &mut node_table.report,
                context,
            )?;
            let unlisted_count = ids.len() as u64 - node_table.report.shared_id_count;
            // An edge list need not have a table of nodes.
            if unlisted_count > 0 && node_table.report.read > 0 && !node_table.is_partial {
                context.account.add_note(
                    &node_table.report.file,
                    format!(
                        "edges name {} that it does not list",
                        format_count(unlisted_count, "node", "nodes")
                    ),
                    None,
                );
            }
            let duplicate_count = node_table.nodes.indices.len() - node_table.nodes.ids.len();
            if duplicate_count > 0 {
                let nodes = format_count(duplicate_count, "node", "nodes");
                context.account.add_note(
                    &node_table.report.file,
                    format!("merged {nodes} into an earlier one of the same id"),
                    None,
                );
            }
            all_ids = all_ids.union(&node_table.nodes.ids);
        }
        let (names, listed_ids) = (self.collect_display_names(&all_ids), all_ids);
        let mut all_ids = listed_ids.clone();
        let graph_nodes = GraphNodes {
            ids: &listed_ids,
            names: names.as_deref(),
            file_order: self.file_order.as_ref(),
        };
        if let Some(ratings) = &mut self.ratings {
            graph_nodes.match_nodes(&mut ratings.users, &mut ratings.report, context)?;
            all_ids = all_ids.union(&ratings.users.ids);
        }
        if let Some(labels) = &mut self.labels {
            graph_nodes.match_memberships(labels, context)?;
            build_malformed_id_warning(&labels.groups.ids, "class")
                .into_iter()
                .for_each(|text| context.account.add_note(&labels.report.file, text, None));
            all_ids = all_ids.union(&labels.nodes.ids);
        }
        let names = self.collect_display_names(&all_ids);
        let graph_nodes = GraphNodes {
            ids: &all_ids,
            names: names.as_deref(),
            file_order: self.file_order.as_ref(),
        };
        for memberships in self
            .truth
            .iter_mut()
            .chain(self.imported.iter_mut().map(|(_, memberships)| memberships))
        {
            graph_nodes.match_memberships(memberships, context)?;
        }
        let limit_check =
            context.limits.check_limit(all_ids.len() as u64, context.limits.nodes, "nodes");
        limit_check.map_err(|reason| Error::Data(format!("the graph has {reason}")))?;
        Ok(all_ids)
    }

    /// Returns the display name of each of `ids`, if any differs from its id.
    fn collect_display_names(&self, ids: &Ids) -> Option<Vec<String>> {
        let mut names = None;
        for node_table in self.nodes.iter().filter(|node_table| !node_table.names.is_empty()) {
            let nodes = ids.positions_of(&node_table.nodes.ids);
            for (&row, name) in node_table.nodes.indices.iter().zip(&node_table.names) {
                let node = nodes[row as usize];
                if !name.is_empty() && name != ids.get(node) {
                    let names = names.get_or_insert_with(|| vec![String::new(); ids.len()]);
                    names[node as usize].clone_from(name);
                }
            }
        }
        names
    }

    /// Moves every table into `dataset`, whose ids include all that [`Self::validate_and_merge_ids`] returned.
    fn populate_dataset(
        self,
        dataset: &mut Dataset,
        reports: &mut Vec<TableReport>,
        context: &LoadContext,
    ) -> Result<()> {
        let ids = &dataset.ids;
        dataset.names = self.collect_display_names(ids).or(dataset.names.take());
        for NodeTable { nodes, mut report, .. } in self.nodes {
            report.set_kept_count(nodes.ids.len());
            reports.push(report);
        }
        if let Some(RatingTable { mut users, items, values, mut report }) = self.ratings {
            reindex_nodes(ids, &users.ids, &mut users.indices);
            let rows = (0..values.len())
                .map(|index| (users.indices[index], items.indices[index], values[index]));
            let ratings = Ratings::new(ids.len(), items.ids, &rows.collect::<Vec<_>>())?;
            report.set_kept_count(dataset.ratings.insert(ratings).len());
            reports.push(report);
        }
        if let Some(memberships) = self.labels {
            let (labels, report) = memberships.into_labels(ids)?;
            dataset.labels = Some(labels);
            reports.push(report);
        }
        if let Some(memberships) = self.truth {
            if dataset.labels.is_none()
                && context.request.truth.is_none()
                && context.request.label_column.is_none()
            {
                dataset.labels = memberships.to_labels(ids);
            }
            let (truth, report) = memberships.into_communities(ids)?;
            dataset.truth = Some(truth);
            reports.push(report);
        }
        for (name, memberships) in self.imported {
            let (communities, report) = memberships.into_communities(ids)?;
            let is_unused =
                |name: &String| dataset.imported.iter().all(|other| other.name != *name);
            let numbered = (2..).map(|number| format!("{name}-{number}"));
            let name =
                [name.clone()].into_iter().chain(numbered).find(is_unused).unwrap_or_default();
            dataset.imported.push(ImportedCommunities { name, communities });
            reports.push(report);
        }
        Ok(())
    }

    /// Adds these tables to a sample, whose nodes stay as they are.
    pub fn populate_sample_dataset(
        mut self,
        sample: &mut Dataset,
        context: &mut LoadContext,
    ) -> Result<Vec<TableReport>> {
        let all_ids = self.validate_and_merge_ids(&sample.ids, context)?;
        if let Some(unknown_id) = all_ids
            .iter()
            .find(|id| all_ids.len() > sample.ids.len() && sample.ids.position(id).is_none())
        {
            return Err(Error::Data(format!(
                "the files name the node {}, which the sample {} lacks; use the sample's ids",
                quote_truncated_value(unknown_id),
                sample.name
            )));
        }
        let mut reports = Vec::new();
        self.populate_dataset(sample, &mut reports, context)?;
        Ok(reports)
    }
}

pub fn assemble_dataset(
    assignment: RoleAssignment,
    context: &mut LoadContext,
) -> Result<(Dataset, Vec<TableReport>), Refusal> {
    let loaded = context.load_table(assignment.graph, TableRole::Graph, None)?;
    let (table, plan) = infer::plan_graph(loaded, context.request, &mut context.account)?;
    let (graph_file, is_numbered) =
        (table.raw.file.clone(), !table.raw.metadata.declared_id_range.is_empty());
    let EdgeTable { ids: edge_ids, mut list, row_order, mut report } =
        build_edges(table, &plan, context)?;
    let mut auxiliary =
        AuxiliaryTables::from_tables(assignment.auxiliary, &edge_ids, &graph_file, context)?;
    if !row_order.is_empty() {
        auxiliary.file_order = Some(InternedIds { ids: edge_ids.clone(), indices: row_order });
    } else if is_numbered {
        // The numbers are the order, wherever the file describes each node.
        auxiliary.file_order = None;
    }
    let ids = auxiliary.validate_and_merge_ids(&edge_ids, context)?;
    if ids.is_empty() {
        return Err(Error::in_file(&report.file, "holds a graph without nodes").into());
    }
    reindex_nodes(&ids, &edge_ids, list.endpoints.as_flattened_mut());
    let graph = Graph::build(ids.len(), &list)?;
    drop(list);
    (report.id_count, report.shared_id_count) = (edge_ids.len() as u64, edge_ids.len() as u64);
    report.set_kept_count(graph.edge_count() + graph.loops().len());
    let (mut dataset, mut reports) = (Dataset { ids, graph, ..Dataset::default() }, vec![report]);
    auxiliary.populate_dataset(&mut dataset, &mut reports, context)?;
    Ok((dataset, reports))
}
