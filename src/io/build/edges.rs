//! Builds the edge list and the node ids of the graph's table.

use super::context::{LoadContext, build_table_report};
use super::edge_rows::EdgeRows;
use super::id_interner::{InternedIds, intern_ids};
use super::id_normalisation::{build_malformed_id_warning, reject_spreadsheet_errors};
use crate::graph::{EdgeList, Ids};
use crate::io::infer::build_preview;
use crate::io::plan::ColumnKey;
use crate::io::table::{CellKey, ProfiledTable, push_reason_count, quote_truncated_value};
use crate::io::{
    ImportPlan, Refusal, Resolution, TableReport, TableRole, TableShape, WeightPolicy,
};
use crate::util::text::format_count;
use crate::{Hint, Result};

/// The edges of a table, numbered by its own ids.
pub struct EdgeTable {
    pub ids: Ids,
    pub list: EdgeList,
    /// The nodes in the order of a matrix's rows; empty for other shapes.
    pub row_order: Vec<u32>,
    pub report: TableReport,
}

pub fn build_edges(
    mut table: ProfiledTable,
    plan: &ImportPlan,
    context: &mut LoadContext,
) -> Result<EdgeTable, Refusal> {
    let request = context.request;
    let mut report = build_table_report(&table, plan, TableRole::Graph, 0, &[]);
    let mut rows = EdgeRows::from_table(&mut table, plan)?;
    let (edge_count, metadata) = (rows.len(), table.raw.metadata.clone());
    context.check_entry_count(&table, edge_count)?;
    let ignores_weights = request.weights == Some(WeightPolicy::Ignore)
        || request.is_column_disabled(ColumnKey::Weight);
    if let Some((index, weight)) =
        rows.first_negative.filter(|_| request.weights.is_none() && !ignores_weights)
    {
        let answers = vec![
            Resolution::new("keep only the edges of positive weight", "weights", "positive"),
            Resolution::new("keep every edge, and ignore the weights", "weights", "ignore"),
        ];
        let error = table.make_row_error(
            index,
            format!("the weight {weight} is negative, and detectors need positive weights"),
        );
        return Err(Refusal::from_ambiguity(error, answers, Some(build_preview(&table, plan))));
    }
    check_declared_row_count(&table, context)?;
    let matrix_size =
        if plan.shape == TableShape::AdjacencyMatrix { rows.listed_nodes[0].len() } else { 0 };
    let InternedIds { ids, mut indices } = intern_endpoints(&mut table, plan, &mut rows, context)?;
    let row_order = indices[2 * edge_count..][..matrix_size].to_vec();
    indices.truncate(2 * edge_count);
    let has_directed_edge = rows.directions.as_ref().map(|directions| directions.contains(&true));
    let declared_directed = has_directed_edge.or(metadata.directed);
    let parallel_weights = || metadata.is_multigraph.then(|| vec![1.0; edge_count]);
    let mut list = EdgeList {
        endpoints: bytemuck::try_cast_vec(indices)
            .unwrap_or_else(|(_, indices)| indices.as_chunks().0.to_vec()),
        weights: rows.weights.or_else(parallel_weights).filter(|_| !ignores_weights),
        directed: request.directed.or(declared_directed).unwrap_or(!plan.is_two_mode),
    };
    let [loop_count, zero_count, negative_count] = drop_edges(&mut list, plan);
    if metadata.is_multigraph && declared_directed == Some(false) && !list.directed {
        // Parallel edges add up, whichever endpoint is written first.
        list.endpoints.iter_mut().for_each(|endpoints| endpoints.sort_unstable());
    }
    // In a mixed graph, an undirected edge runs both ways.
    for (index, &is_directed) in
        rows.directions.iter().flatten().enumerate().filter(|_| has_directed_edge == Some(true))
    {
        let [source, target] = list.endpoints[index];
        if !is_directed && source != target {
            list.endpoints.push([target, source]);
            list.weights.iter_mut().for_each(|weights| weights.push(weights[index]));
        }
    }
    if list.weights.is_none() && plan.drops_self_loops {
        list.endpoints.retain(|[source, target]| source != target);
    }
    if table.is_schemaless() {
        reject_spreadsheet_errors(&ids).map_err(|message| table.raw.make_error(message))?;
        build_malformed_id_warning(&ids, "node")
            .into_iter()
            .for_each(|text| context.account.add_note(&table.raw.display_name(), text, None));
    }
    let dropped = [
        ("without a source or a target", rows.missing_endpoint_count),
        ("without a weight", rows.missing_weight_count),
        ("that are self-loops", loop_count),
        ("with weight 0", zero_count),
        ("with a negative weight", negative_count),
    ];
    report.read = edge_count as u64 + rows.missing_endpoint_count + rows.missing_weight_count;
    dropped
        .iter()
        .for_each(|&(reason, count)| push_reason_count(&mut report.dropped, reason, count));
    Ok(EdgeTable { ids, list, row_order, report })
}

/// Sets the weight of each dropped edge to 0, which keeps its endpoints as nodes. Returns the counts of
/// dropped self-loops, zero weights and negative weights.
fn drop_edges(list: &mut EdgeList, plan: &ImportPlan) -> [u64; 3] {
    let is_dropped_loop = |[source, target]: &[u32; 2]| plan.drops_self_loops && source == target;
    let Some(weights) = &mut list.weights else {
        return [
            list.endpoints
                .iter()
                .take_while(|_| plan.drops_self_loops)
                .filter(|endpoints| is_dropped_loop(endpoints))
                .count() as u64,
            0,
            0,
        ];
    };
    let mut counts = [0; 3];
    for (weight, endpoints) in weights.iter_mut().zip(&list.endpoints) {
        if *weight <= 0.0 || is_dropped_loop(endpoints) {
            counts[if is_dropped_loop(endpoints) { 0 } else { 1 + usize::from(*weight < 0.0) }] +=
                1;
            *weight = 0.0;
        }
    }
    counts
}

/// Converts the endpoints to ids. The indices continue with the listed sources, then all other nodes.
fn intern_endpoints(
    table: &mut ProfiledTable,
    plan: &ImportPlan,
    rows: &mut EdgeRows,
    context: &mut LoadContext,
) -> Result<InternedIds> {
    let mut keys = std::mem::take(&mut rows.endpoints);
    if plan.is_two_mode {
        // Each side has its own spelling rules, so the prefixes are added to the normalised ids.
        for (side, prefix) in ["a", "b"].into_iter().enumerate() {
            let side_keys = keys
                .iter()
                .skip(side)
                .step_by(2)
                .chain(&rows.listed_nodes[side])
                .copied()
                .collect();
            let InternedIds { ids, indices } = intern_ids(table, side_keys, "node")?;
            let prefixed: Vec<CellKey> =
                ids.iter().map(|id| table.cells.intern(&format!("{prefix}{id}"))).collect();
            let slots = keys.iter_mut().skip(side).step_by(2).chain(&mut rows.listed_nodes[side]);
            slots.zip(indices).for_each(|(slot, index)| *slot = prefixed[index as usize]);
        }
        let text = "is a two-mode network whose sides are numbered separately, so their ids start with a and b";
        context.account.add_note(
            &table.raw.display_name(),
            text,
            Some(Hint::set_option("two-mode", "no")),
        );
    }
    context.check_declared_node_count(table, keys.len())?;
    let ProfiledTable { raw, cells, .. } = table;
    let range = raw.metadata.declared_id_range.clone();
    keys.extend(rows.listed_nodes.iter().flatten());
    keys.extend(range.clone().filter_map(CellKey::from_integer));
    keys.extend(
        raw.metadata.declared_ids.iter().filter(|id| !id.is_empty()).map(|id| cells.intern(id)),
    );
    let interned = intern_ids(table, keys, "node")?;
    if !range.is_empty() && interned.ids.len() as u64 > range.end - range.start {
        let undeclared_id =
            interned.ids.iter().find(|id| !id.parse().is_ok_and(|id| range.contains(&id)));
        let (id, last) = (quote_truncated_value(undeclared_id.unwrap_or_default()), range.end - 1);
        return Err(table.raw.make_error(format!(
            "an edge names node {id}, but the header declares only nodes {} to {last}",
            range.start
        )));
    }
    Ok(interned)
}

/// Compares the number of rows with the declared number. A mismatch with a comment is only noted.
fn check_declared_row_count(table: &ProfiledTable, context: &mut LoadContext) -> Result<()> {
    let row_count = table.row_count() as u64;
    let Some(declared_count) =
        table.raw.metadata.declared_row_count.filter(|&count| count != row_count)
    else {
        return Ok(());
    };
    let text = format!(
        "the header declares {}, found {}",
        format_count(declared_count, "row", "rows"),
        crate::util::text::format_thousands(row_count)
    );
    let note = match (row_count < declared_count, table.is_schemaless()) {
        (true, false) => return Err(table.raw.make_error(format!("truncated file: {text}"))),
        (true, true) => format!("{text}; the file may be truncated"),
        (false, false) => format!("{text}; all are read"),
        // A comment may count each edge once where the rows give both directions.
        (false, true) => return Ok(()),
    };
    context.account.add_note(&table.raw.display_name(), note, None);
    Ok(())
}
