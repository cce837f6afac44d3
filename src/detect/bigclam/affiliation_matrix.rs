//! The affiliation matrix F, with one sparse row per node and cached column sums.

use crate::graph::Csr;

/// A node's membership strength in one community.
#[derive(Clone, Copy, Default)]
pub struct Affiliation {
    pub community: u32,
    pub strength: f32,
}

/// An optimal row has at most as many entries as its node has edges, so each row's capacity is the
/// degree plus 1, and memory does not grow with k.
pub struct AffiliationMatrix {
    /// The start and end of each row in `values`. A row's capacity extends to the next row's start.
    spans: Vec<[u32; 2]>,
    values: Vec<Affiliation>,
    pub column_sums: Vec<f64>,
}

impl AffiliationMatrix {
    pub fn new(adjacency: &Csr, k: usize) -> Self {
        let (mut spans, mut end) = (vec![[0, 0]], 0);
        for neighbours in adjacency.iter() {
            end += k.min(neighbours.len() + 1) as u32;
            spans.push([end, end]);
        }
        Self {
            spans,
            values: vec![Affiliation::default(); end as usize],
            column_sums: vec![0.0; k],
        }
    }

    #[inline]
    pub fn row(&self, node: u32) -> &[Affiliation] {
        let [start, end] = self.spans[node as usize];
        &self.values[start as usize..end as usize]
    }

    /// Returns the maximum number of entries in the row of `node`.
    pub fn row_capacity(&self, node: u32) -> usize {
        (self.spans[node as usize + 1][0] - self.spans[node as usize][0]) as usize
    }

    pub fn clear_row(&mut self, node: u32) {
        let [start, end] = self.spans[node as usize];
        for entry in &self.values[start as usize..end as usize] {
            self.column_sums[entry.community as usize] -= f64::from(entry.strength);
        }
        self.spans[node as usize][1] = start;
    }

    /// Appends `entry` to the row of `node`, which must be below its capacity.
    pub fn push(&mut self, node: u32, entry: Affiliation) {
        debug_assert!(self.row(node).len() < self.row_capacity(node));
        let end = &mut self.spans[node as usize][1];
        self.values[*end as usize] = entry;
        *end += 1;
        self.column_sums[entry.community as usize] += f64::from(entry.strength);
    }

    /// Iterates over every `(node, affiliation)`.
    pub fn entries(&self) -> impl Iterator<Item = (u32, Affiliation)> {
        let nodes = 0..self.spans.len() as u32 - 1;
        nodes.flat_map(|node| self.row(node).iter().map(move |&entry| (node, entry)))
    }
}
