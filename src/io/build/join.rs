//! Joins tables, each with its own numbering of nodes, to the graph's ids.

use foldhash::HashMap;

use super::context::LoadContext;
use super::id_interner::InternedIds;
use super::id_normalisation::{normalize_unicode, reject_spreadsheet_errors};
use super::memberships::{MembershipTable, PositionalIndexing};
use crate::data::Labels;
use crate::graph::{Communities, Csr, Ids, NONE};
use crate::io::table::{parse_small_integer, quote_truncated_value};
use crate::io::{ReasonCount, TableReport, TableRole};
use crate::util::text::{format_count, format_thousands};
use crate::{Error, Hint, Result};

/// The nodes of the graph's own file, and their display names.
pub struct GraphNodes<'a> {
    pub ids: &'a Ids,
    pub names: Option<&'a [String]>,
    /// The nodes in the order of the graph's file, if it lists them.
    pub file_order: Option<&'a InternedIds>,
}

impl GraphNodes<'_> {
    /// Checks that `nodes` overlap the graph's, and counts them in `report`. Display names in place of
    /// ids are replaced by the ids.
    pub fn match_nodes(
        &self,
        nodes: &mut InternedIds,
        report: &mut TableReport,
        context: &mut LoadContext,
    ) -> Result<()> {
        let count_shared =
            |ids: &Ids| self.ids.positions_of(ids).iter().filter(|&&index| index != NONE).count();
        // A graph format may hold such an id on purpose.
        if reject_spreadsheet_errors(self.ids).is_ok() {
            reject_spreadsheet_errors(&nodes.ids)
                .map_err(|message| Error::in_file(&report.file, message))?;
        }
        let mut count = count_shared(&nodes.ids);
        if count < nodes.ids.len()
            && let Some(renamed) =
                self.resolve_display_names(&nodes.ids).filter(|(ids, _)| count_shared(ids) > count)
        {
            remap_indices(&mut nodes.indices, &renamed.1);
            nodes.ids = renamed.0;
            count = count_shared(&nodes.ids);
            if self.names.is_some() {
                context.account.add_note(
                    &report.file,
                    "identifies its nodes by their display names",
                    None,
                );
            }
        }
        (report.id_count, report.shared_id_count) = (nodes.ids.len() as u64, count as u64);
        let noun = if report.role == TableRole::Ratings { "user" } else { "node" };
        let format_examples = |ids: &Ids| {
            ids.iter().take(3).map(quote_truncated_value).collect::<Vec<_>>().join(", ")
        };
        if count == 0 && !self.ids.is_empty() && !nodes.ids.is_empty() {
            let message = format!(
                "has no {noun} in common with the graph: its ids are like {}, and the graph's like {}. Use the same ids in both, or choose another column",
                format_examples(&nodes.ids),
                format_examples(self.ids)
            );
            return Err(Error::in_file(&report.file, message)
                .with_hint(Hint::ChooseColumn(format!("{noun}-column"))));
        }
        if count < nodes.ids.len() && report.role != TableRole::Nodes {
            let is_retained = matches!(report.role, TableRole::Ratings | TableRole::Labels);
            context.account.add_note(
                &report.file,
                format!(
                    "the graph lacks {} of its {}; they are {}",
                    format_thousands((nodes.ids.len() - count) as u64),
                    format_count(nodes.ids.len(), noun, &format!("{noun}s")),
                    if is_retained { "kept as nodes without edges" } else { "left out" }
                ),
                None,
            );
        }
        Ok(())
    }

    /// Replaces each of `ids` that is one node's display name, or equals its id after trimming and Unicode
    /// normalisation, by that node's id. Returns the new ids and the new position of each old one.
    fn resolve_display_names(&self, ids: &Ids) -> Option<(Ids, Vec<u32>)> {
        if self.names.is_none()
            && ids.iter().chain(self.ids.iter()).all(|id| id.is_ascii() && id.trim() == id)
        {
            return None;
        }
        let mut nodes: HashMap<_, u32> = HashMap::default();
        for (node, id) in (0..).zip(self.ids.iter()) {
            let name = self
                .names
                .map(|names| names[node as usize].as_str())
                .filter(|name| !name.is_empty());
            nodes
                .entry(normalize_unicode(name.unwrap_or(id).trim()))
                .and_modify(|existing| *existing = NONE)
                .or_insert(node);
        }
        let find_node = |id: &str| {
            nodes.get(&*normalize_unicode(id.trim())).copied().filter(|&node| node != NONE)
        };
        Some(Ids::arrange(
            &ids.iter()
                .map(|id| find_node(id).map_or(id, |index| self.ids.get(index)))
                .collect::<Vec<_>>(),
        ))
    }

    /// Like [`Self::match_nodes`], after converting any positions in the graph's file to ids.
    pub fn match_memberships(
        &self,
        memberships: &mut MembershipTable,
        context: &mut LoadContext,
    ) -> Result<()> {
        let MembershipTable { nodes, report, positions, .. } = memberships;
        match (*positions, self.file_order) {
            (None, _) => {}
            (Some(positions), Some(order)) if order.indices.len() == positions.count => {
                remap_indices(&mut nodes.indices, &order.indices);
                nodes.ids = order.ids.clone();
                if !order.indices.is_sorted() {
                    context.account.add_note(
                        &report.file,
                        "has no ids, and follows the order of the nodes in the graph's file",
                        None,
                    );
                }
            }
            (Some(positions), _) => {
                let first_id = self.infer_index_base(positions).ok_or_else(|| {
                    let (values, node_count) = (format_count(positions.count, "value", "values"), format_count(self.ids.len(), "node", "nodes"));
                    Error::in_file(&report.file, format!(
                        "has one column of {values}, which needs a graph file that lists as many nodes, or nodes numbered from 0 or 1, but the graph has {node_count}. Write each node's id before its class or community"
                    ))
                })?;
                nodes.ids = Ids::numbered(first_id, positions.count);
            }
        }
        self.match_nodes(nodes, report, context)
    }

    /// Returns the id of position 0: the one of 0 and 1 under which the positions cover every node.
    fn infer_index_base(
        &self,
        PositionalIndexing { count, index_base, may_have_header }: PositionalIndexing,
    ) -> Option<u64> {
        let parse_id =
            |index: usize| parse_small_integer(self.ids.get(index as u32)).map(|id| id as usize);
        let id_range =
            self.ids.len().checked_sub(1).and_then(|last| parse_id(0).zip(parse_id(last)));
        match id_range.filter(|_| !may_have_header || count == self.ids.len()) {
            Some((0, max_id)) if max_id < count => Some(0),
            Some((1.., max_id)) if max_id == count => Some(1),
            _ => index_base,
        }
    }
}

pub fn remap_indices(nodes: &mut [u32], mapping: &[u32]) {
    nodes.iter_mut().for_each(|node| *node = mapping[*node as usize]);
}

/// Converts `nodes` from positions in `source_ids` to positions in `target_ids`, or to [`NONE`].
pub fn reindex_nodes(target_ids: &Ids, source_ids: &Ids, nodes: &mut [u32]) {
    if target_ids != source_ids {
        remap_indices(nodes, &target_ids.positions_of(source_ids));
    }
}

impl MembershipTable {
    pub fn into_labels(mut self, ids: &Ids) -> Result<(Labels, TableReport)> {
        reindex_nodes(ids, &self.nodes.ids, &mut self.nodes.indices);
        let (classes, mut node_classes) = (self.groups.ids, vec![NONE; ids.len()]);
        for (&node, &class) in self.nodes.indices.iter().zip(&self.groups.indices) {
            let previous = std::mem::replace(&mut node_classes[node as usize], class);
            if previous != NONE && previous != class {
                let [node, first_label, second_label] =
                    [ids.get(node), classes.get(previous), classes.get(class)]
                        .map(quote_truncated_value);
                let message = format!(
                    "gives node {node} both the label {first_label} and {second_label}. Keep one or, if nodes can be in several groups, give the file as the ground truth"
                );
                return Err(Error::in_file(&self.report.file, message)
                    .with_hint(Hint::set_option(TableRole::Truth.key(), &self.report.file)));
            }
        }
        self.report.set_kept_count(node_classes.iter().filter(|&&class| class != NONE).count());
        Ok((Labels::new(classes, node_classes)?, self.report))
    }

    pub fn into_communities(mut self, ids: &Ids) -> Result<(Communities, TableReport)> {
        reindex_nodes(ids, &self.nodes.ids, &mut self.nodes.indices);
        let rows = || self.groups.indices.iter().copied().zip(self.nodes.indices.iter().copied());
        let members =
            Csr::from_entries(self.groups.ids.len(), || rows().filter(|row| row.1 != NONE));
        let unknown_count = self.nodes.indices.len() - members.items().len();
        if unknown_count > 0 {
            // `GraphNodes::match_nodes` has noted these nodes.
            let reason = "of nodes that the graph lacks".to_owned();
            self.report.dropped.push(ReasonCount {
                reason,
                count: unknown_count as u64,
                has_note: true,
            });
        }
        let communities = Communities::from_groups(ids.len(), members.iter())?;
        self.report.set_kept_count(communities.member_lists().items().len());
        Ok((communities, self.report))
    }

    /// Returns these groups as labels, if no node is in two of them.
    pub fn to_labels(&self, ids: &Ids) -> Option<Labels> {
        let (nodes, mut node_classes) = (ids.positions_of(&self.nodes.ids), vec![NONE; ids.len()]);
        for (&row, &class) in self.nodes.indices.iter().zip(&self.groups.indices) {
            let slot = node_classes.get_mut(nodes[row as usize] as usize)?;
            if ![NONE, class].contains(&std::mem::replace(slot, class)) {
                return None;
            }
        }
        Labels::new(self.groups.ids.clone(), node_classes).ok()
    }
}
