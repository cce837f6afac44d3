//! The k-core decomposition.

use crate::graph::{Csr, Graph};

/// Returns each node's core number: the largest k for which it is in a subgraph of minimum degree
/// k.
///
/// # Complexity
/// O(nodes + edges), by removing nodes in order of their remaining degree.
pub fn compute_core_numbers(graph: &Graph) -> Vec<u32> {
    let mut degrees: Vec<u32> = graph.nodes().map(|node| graph.degree(node) as u32).collect();
    let bucket_count = degrees.iter().max().map_or(0, |&max| max as usize + 1);
    let buckets = Csr::from_entries(bucket_count, || degrees.iter().copied().zip(0..));
    let (mut order, mut bucket_starts) = (buckets.items().to_vec(), buckets.offsets().to_vec());
    let mut positions = vec![0u32; order.len()];
    (0..).zip(&order).for_each(|(position, &node)| positions[node as usize] = position);
    for index in 0..order.len() {
        let node = order[index];
        for &neighbour in graph.neighbours(node) {
            let degree = degrees[neighbour as usize];
            if degree > degrees[node as usize] {
                // Moves the neighbour to the front of its bucket, and the boundary past it.
                let (from, to) = (positions[neighbour as usize], bucket_starts[degree as usize]);
                positions.swap(neighbour as usize, order[to as usize] as usize);
                order.swap(from as usize, to as usize);
                bucket_starts[degree as usize] += 1;
                degrees[neighbour as usize] -= 1;
            }
        }
    }
    degrees
}
