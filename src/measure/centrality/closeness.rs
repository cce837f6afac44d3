//! Closeness on a connected graph, by bit-parallel multi-source breadth-first search.

use super::sum_batch_results;
use crate::Result;
use crate::graph::Csr;
use crate::progress::Progress;

/// One bit per source.
type SourceMask = u64;

/// Returns the reciprocal of each node's mean distance to the sorted `sources`, excluding itself.
///
/// # Errors
/// Returns the error of `progress`, if it cancels.
///
/// # Complexity
/// O(m) per level and per 64 sources, for m edges.
pub fn compute_closeness(
    component: &Csr,
    sources: &[u32],
    progress: &mut dyn Progress,
) -> Result<Vec<f64>> {
    let search = |sources: &[u32]| compute_distance_sums(component, sources);
    let mut values = sum_batch_results(sources, SourceMask::BITS as usize, progress, search)?;
    let mut remaining_sources = sources.iter().peekable();
    for (node, value) in (0..).zip(&mut values) {
        let other_source_count =
            sources.len() - usize::from(remaining_sources.next_if_eq(&&node).is_some());
        *value = other_source_count as f64 / *value;
    }
    Ok(values)
}

fn compute_distance_sums(graph: &Csr, sources: &[u32]) -> Vec<f64> {
    let full_mask = SourceMask::MAX >> (SourceMask::BITS as usize - sources.len());
    let mut sums = vec![0.0; graph.len()];
    let (mut visited, mut next_masks) = (vec![0; graph.len()], vec![0; graph.len()]);
    (0..).zip(sources).for_each(|(bit, &source)| visited[source as usize] = 1 << bit);
    let (mut frontier, mut candidates) = (sources.to_vec(), Vec::new());
    let mut distance = 0.0;
    while !frontier.is_empty() {
        distance += 1.0;
        let degree_sum: usize = frontier.iter().map(|&node| graph.item_range(node).len()).sum();
        if degree_sum > graph.items().len() / 6 {
            for (node, neighbours) in (0..).zip(graph.iter()) {
                if visited[node as usize] != full_mask {
                    let neighbour_mask = neighbours
                        .iter()
                        .fold(0, |neighbour_mask, &n| neighbour_mask | visited[n as usize]);
                    next_masks[node as usize] = neighbour_mask;
                    candidates.push(node);
                }
            }
        } else {
            for &node in &frontier {
                for &other in graph.get(node) {
                    if next_masks[other as usize] == 0 {
                        candidates.push(other);
                    }
                    next_masks[other as usize] |= visited[node as usize];
                }
            }
        }
        frontier.clear();
        for node in candidates.drain(..) {
            let new_sources: SourceMask =
                std::mem::take(&mut next_masks[node as usize]) & !visited[node as usize];
            if new_sources != 0 {
                visited[node as usize] |= new_sources;
                sums[node as usize] += distance * f64::from(new_sources.count_ones());
                frontier.push(node);
            }
        }
    }
    sums
}
