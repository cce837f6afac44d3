//! Construction of a [`Graph`] from an unsorted edge list with duplicates.

use std::ops::RangeInclusive;

use super::{Csr, Graph, INCOMING, OUTGOING};
use crate::util::text::format_thousands;
use crate::{Error, Result};

/// The maximum number of nodes.
pub const MAX_NODES: usize = 200_000_000;
/// The maximum number of rows in an [`EdgeList`].
pub const MAX_ROWS: usize = 1_000_000_000;
/// The range of non-zero edge weights. Sums and squares of such weights neither overflow nor
/// underflow.
pub const WEIGHT_RANGE: RangeInclusive<f64> = 1e-100..=1e100;

/// Edges in input order, possibly with duplicates and self-loops.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EdgeList {
    /// Source and target of each row.
    pub endpoints: Vec<[u32; 2]>,
    /// The weight of each row; `None` if the edges are unweighted.
    pub weights: Option<Vec<f64>>,
    /// Whether each row is directed from source to target, which affects in- and out-degree.
    pub directed: bool,
}

impl Graph {
    /// Builds an unweighted, undirected graph. Duplicate pairs count once.
    ///
    /// # Errors
    /// Returns [`Error::Data`] if a node index is not below `node_count`, or the graph exceeds the
    /// size limits of [`Self::build`].
    ///
    /// ```
    /// let path = commlab::graph::Graph::from_pairs(4, [[0, 1], [1, 2], [2, 1]])?;
    /// assert_eq!((path.node_count(), path.edge_count()), (4, 2));
    /// # Ok::<(), commlab::Error>(())
    /// ```
    pub fn from_pairs(
        node_count: usize,
        pairs: impl IntoIterator<Item = [u32; 2]>,
    ) -> Result<Self> {
        Self::build(
            node_count,
            &EdgeList { endpoints: Vec::from_iter(pairs), ..EdgeList::default() },
        )
    }

    /// Builds the graph of `edges`. The result does not depend on the row order.
    ///
    /// Unweighted duplicates count once. Weighted duplicates in one direction are summed, and the
    /// edge gets the larger sum of the two directions. Rows of weight 0 are skipped.
    ///
    /// # Errors
    /// Returns [`Error::Data`] if a node index is not below `node_count`, the weight and row counts
    /// differ, a weight is neither 0 nor from 1e-100 to 1e100, or there are more than 200 million
    /// nodes or a billion rows.
    ///
    /// # Complexity
    /// O(n + m log d) for n nodes, m rows and maximum degree d.
    pub fn build(node_count: usize, edges: &EdgeList) -> Result<Self> {
        validate_edge_list(node_count, edges)?;
        let mut graph = match &edges.weights {
            None => build_unweighted_graph(node_count, &edges.endpoints),
            Some(weights) => try_build_unit_weight_graph(node_count, &edges.endpoints, weights)
                .unwrap_or_else(|| build_weighted_graph(node_count, &edges.endpoints, weights)),
        };
        let has_unreciprocated_edge =
            |flags: &Vec<u8>| flags.iter().any(|&flag| flag != OUTGOING | INCOMING);
        graph.directions =
            graph.directions.filter(|flags| edges.directed && has_unreciprocated_edge(flags));
        graph.weights = graph.weights.filter(|weights| weights.iter().any(|&weight| weight != 1.0));
        Ok(graph)
    }
}

fn validate_edge_list(node_count: usize, edges: &EdgeList) -> Result<()> {
    let data_error = |message: String| Err(Error::Data(message));
    for (noun, count, limit) in
        [("nodes", node_count, MAX_NODES), ("edges", edges.endpoints.len(), MAX_ROWS)]
    {
        if count > limit {
            let (count, limit) = (format_thousands(count as u64), format_thousands(limit as u64));
            return data_error(format!("the graph has {count} {noun}; the limit is {limit}"));
        }
    }
    if let Some(node) =
        edges.endpoints.as_flattened().iter().find(|&&node| node as usize >= node_count)
    {
        return data_error(format!(
            "edge endpoint {node} is out of range for a graph of {node_count} nodes"
        ));
    }
    let Some(weights) = &edges.weights else { return Ok(()) };
    if weights.len() != edges.endpoints.len() {
        return data_error(format!(
            "expected {} edge weights, found {}",
            edges.endpoints.len(),
            weights.len()
        ));
    }
    match weights.iter().position(|weight| *weight != 0.0 && !WEIGHT_RANGE.contains(weight)) {
        Some(row) => data_error(format!(
            "edge {} has weight {:?}; a weight must be 0, or a number from {:e} to {:e}",
            row + 1,
            weights[row],
            WEIGHT_RANGE.start(),
            WEIGHT_RANGE.end()
        )),
        None => Ok(()),
    }
}

// Packs a neighbour or row `index` into the upper 31 bits, and `incoming` into the lowest.
fn encode_entry(index: u32, incoming: bool) -> u32 {
    index << 1 | u32::from(incoming)
}

fn decode_direction(entry: u32) -> u8 {
    if entry & 1 == 0 { OUTGOING } else { INCOMING }
}

fn build_unweighted_graph(node_count: usize, endpoints: &[[u32; 2]]) -> Graph {
    let rows = Csr::from_scattered_entries(node_count, || {
        endpoints
            .iter()
            .flat_map(|&[a, b]| [(a, encode_entry(b, false)), (b, encode_entry(a, true))])
    });
    // The neighbours overwrite the entries in place, because a new allocation costs more than the
    // sort.
    let (mut offsets, mut items) = rows.into_parts();
    let (mut directions, mut loops) = (Vec::with_capacity(items.len()), Vec::new());
    let (mut start, mut row) = (0, Vec::new());
    for (node, end) in (0..).zip(&mut offsets[1..]) {
        items[start..*end as usize].clone_into(&mut row);
        row.sort_unstable();
        for duplicates in row.chunk_by(|a, b| a >> 1 == b >> 1) {
            let neighbour = duplicates[0] >> 1;
            if neighbour == node {
                loops.push((node, 1.0));
            } else {
                items[directions.len()] = neighbour;
                directions.push(
                    decode_direction(duplicates[0])
                        | decode_direction(duplicates[duplicates.len() - 1]),
                );
            }
        }
        start = std::mem::replace(end, directions.len() as u32) as usize;
    }
    items.truncate(directions.len());
    items.shrink_to_fit();
    directions.shrink_to_fit();
    let adjacency = Csr::from_parts(offsets, items);
    Graph { adjacency, weights: None, directions: Some(directions), loops }
}

/// Builds the graph by the faster unweighted path if every weight is 1. Returns `None` otherwise,
/// or if duplicate rows have to be summed.
fn try_build_unit_weight_graph(
    node_count: usize,
    endpoints: &[[u32; 2]],
    weights: &[f64],
) -> Option<Graph> {
    let has_unit_weights = weights.iter().all(|&weight| weight == 1.0);
    let graph = has_unit_weights.then(|| build_unweighted_graph(node_count, endpoints))?;
    let outgoing_count =
        graph.directions.iter().flatten().filter(|&flag| flag & OUTGOING != 0).count();
    (outgoing_count + graph.loops.len() == endpoints.len()).then_some(graph)
}

fn build_weighted_graph(node_count: usize, endpoints: &[[u32; 2]], row_weights: &[f64]) -> Graph {
    let rows = Csr::from_scattered_entries(node_count, || {
        let nonzero_rows = (0..).zip(endpoints).filter(|&(row, _)| row_weights[row as usize] > 0.0);
        nonzero_rows.flat_map(|(row, &[a, b])| {
            [(a, encode_entry(row, false)), (b, encode_entry(row, true))]
        })
    });
    let (mut graph, mut directions, mut weights) = (Graph::default(), Vec::new(), Vec::new());
    let mut row: Vec<(u32, f64)> = Vec::new();
    for (node, entries) in (0..).zip(rows.iter()) {
        row.clear();
        row.extend(entries.iter().map(|&entry| {
            let (row_index, incoming) = ((entry >> 1) as usize, entry & 1 == 1);
            (
                encode_entry(endpoints[row_index][usize::from(!incoming)], incoming),
                row_weights[row_index],
            )
        }));
        // Sorting by weight too makes the order of summation independent of the row order.
        row.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        graph.adjacency.push(row.chunk_by(|a, b| a.0 >> 1 == b.0 >> 1).filter_map(|duplicates| {
            let neighbour = duplicates[0].0 >> 1;
            let direction_groups = duplicates.chunk_by(|a, b| a.0 == b.0);
            let weight = direction_groups
                .map(|group| group.iter().map(|entry| entry.1).sum())
                .fold(0.0, f64::max);
            if neighbour == node {
                graph.loops.push((node, weight));
                return None;
            }
            directions.push(
                decode_direction(duplicates[0].0)
                    | decode_direction(duplicates[duplicates.len() - 1].0),
            );
            weights.push(weight);
            Some(neighbour)
        }));
    }
    Graph { directions: Some(directions), weights: Some(weights), ..graph }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::RngExt;

    use super::*;
    use crate::util::random::create_rng;

    #[test]
    fn duplicate_edge_merging_matches_map_reference() {
        for seed in 0..200 {
            let mut rng = create_rng(seed);
            let weighted = seed % 2 == 0;
            // Short lists of unit weights cover the cases with and without duplicates.
            let (row_count, max_weight) = if seed % 4 == 0 { (10, 1) } else { (40, 4) };
            let endpoints: Vec<[u32; 2]> =
                (0..row_count).map(|_| [(); 2].map(|()| rng.random_range(0..8))).collect();
            let weights: Vec<f64> =
                endpoints.iter().map(|_| rng.random_range(1..=max_weight).into()).collect();
            let mut directed_weights: BTreeMap<[u32; 2], f64> = BTreeMap::new();
            for (pair, weight) in endpoints.iter().zip(&weights) {
                let sum = directed_weights.entry(*pair).or_default();
                *sum = if weighted { *sum + weight } else { 1.0 };
            }
            let edges =
                EdgeList { endpoints, weights: weighted.then_some(weights), directed: true };
            let graph = Graph::build(9, &edges).unwrap();

            let weight = |a, b| directed_weights.get(&[a, b]).copied().unwrap_or(0.0);
            for a in graph.nodes() {
                let symmetric_weights = (0..9).map(|b| (b, weight(a, b).max(weight(b, a))));
                let expected: Vec<_> =
                    symmetric_weights.filter(|&(b, w)| b != a && w > 0.0).collect();
                assert_eq!(graph.weighted_neighbours(a).collect::<Vec<_>>(), expected);
                let flags = &graph.directions().unwrap()[graph.adjacency().item_range(a)];
                for (&b, flag) in graph.neighbours(a).iter().zip(flags) {
                    assert_eq!(flag & OUTGOING != 0, weight(a, b) > 0.0);
                    assert_eq!(flag & INCOMING != 0, weight(b, a) > 0.0);
                }
            }
            let loops = (0..9).map(|a| (a, weight(a, a))).filter(|&(_, w)| w > 0.0);
            assert_eq!(graph.loops(), loops.collect::<Vec<_>>());
        }
    }

    #[test]
    fn rejects_invalid_weights_and_node_indexes() {
        for weight in [-1.0, f64::NAN, f64::INFINITY, 1e300] {
            let edges =
                EdgeList { endpoints: vec![[0, 1]], weights: Some(vec![weight]), directed: false };
            assert!(Graph::build(2, &edges).unwrap_err().to_string().contains("edge 1 has weight"));
        }
        assert!(Graph::from_pairs(2, [[0, 2]]).is_err());
    }

    #[test]
    fn without_edges_removes_both_directions() {
        let graph = Graph::from_pairs(3, [[0, 1], [1, 2], [2, 0]]).unwrap();
        assert_eq!(graph.without_edges(&[[2, 1]]), Graph::from_pairs(3, [[0, 1], [0, 2]]).unwrap());
    }
}
