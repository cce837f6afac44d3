//! Brandes' betweenness algorithm on a connected graph, with a level-synchronous breadth-first
//! search.
//!
//! In the paper's symbols, `path_counts` is sigma, `dependency` is delta and `coefficients` is (1 +
//! delta) / sigma. A level's entries in both arrays stay 0 until the level is complete, so a node
//! can sum over all its neighbours without checking their levels. Each level is expanded top-down
//! or bottom-up, whichever visits fewer edges.

use super::{sum_batch_results, sum_node_values};
use crate::Result;
use crate::graph::Csr;
use crate::progress::{Progress, Unwatched};

/// Path counts grow exponentially in a grid, and are rescaled to stay below this.
const MAX_PATH_COUNT: f64 = 1e250;

/// Returns, for each node, the number of ordered pairs whose shortest paths pass through it. It is
/// an estimate unless `sources` contains every node.
///
/// # Errors
/// Returns the error of `progress`, if it cancels.
///
/// # Complexity
/// O(m) per source for m edges.
pub fn compute_node_betweenness(
    component: &Csr,
    sources: &[u32],
    progress: &mut dyn Progress,
) -> Result<Vec<f64>> {
    if component.len() < 3 {
        return Ok(vec![0.0; component.len()]);
    }
    // The search from a leaf equals that from its neighbour, except that every path also passes
    // through the neighbour.
    let (mut multiplicities, mut leaf_parents) = (vec![0.0; component.len()], Vec::new());
    for &source in sources {
        match *component.get(source) {
            [neighbour] => {
                multiplicities[neighbour as usize] += 1.0;
                leaf_parents.push(neighbour);
            }
            _ => multiplicities[source as usize] += 1.0,
        }
    }
    let roots: Vec<(u32, f64)> =
        (0..).zip(multiplicities).filter(|&(_, multiplicity)| multiplicity > 0.0).collect();
    let batch_size = ((1 << 22) / component.items().len()).max(4);
    let mut sums = sum_batch_results(&roots, batch_size, progress, |roots| {
        let (mut search, mut sums) = (BrandesSearch::new(component), vec![0.0; component.len()]);
        for &(root, multiplicity) in roots {
            search.count_paths(root);
            search.add_dependencies(multiplicity, &mut sums);
        }
        sums
    })?;
    leaf_parents.iter().for_each(|&parent| sums[parent as usize] += (component.len() - 2) as f64);
    let scale = component.len() as f64 / sources.len() as f64;
    sums.iter_mut().for_each(|sum| *sum *= scale);
    Ok(sums)
}

/// Returns the edge betweenness of each entry of the connected `graph`.
///
/// # Complexity
/// O(nm) for n nodes and m edges.
pub fn compute_edge_betweenness(graph: &Csr) -> Result<Vec<f64>> {
    let roots: Vec<u32> = (0..graph.len() as u32).collect();
    let batch_size = ((1 << 17) / graph.items().len()).max(8);
    // The searches from a pair's two nodes cross an edge in opposite directions, so each of its two
    // entries counts the pair once.
    sum_batch_results(&roots, batch_size, &mut Unwatched, |roots| {
        let (mut search, mut sums) = (BrandesSearch::new(graph), vec![0.0; graph.items().len()]);
        let (mut unused, mut next) = (vec![0.0; graph.len()], vec![0.0; graph.len()]);
        for &root in roots {
            search.count_paths(root);
            search.add_dependencies(0.0, &mut unused);
            for [level, next_level] in search.levels.array_windows() {
                let next_nodes =
                    search.order[next_level.nodes.clone()].iter().map(|&node| node as usize);
                next_nodes
                    .clone()
                    .for_each(|node| next[node] = search.coefficients[node] * next_level.scale);
                for &node in &search.order[level.nodes.clone()] {
                    let path_count = search.path_counts[node as usize];
                    let entries = sums[graph.item_range(node)].iter_mut().zip(graph.get(node));
                    entries.for_each(|(sum, &other)| *sum += path_count * next[other as usize]);
                }
                next_nodes.for_each(|node| next[node] = 0.0);
            }
        }
        sums
    })
}

/// The nodes at one distance from the root.
struct BfsLevel {
    nodes: std::ops::Range<usize>,
    /// The sum of their degrees.
    degree_sum: usize,
    /// The factor by which their path counts were rescaled.
    scale: f64,
}

struct BrandesSearch<'a> {
    graph: &'a Csr,
    /// The nodes in order of distance, with one extra element for branch-free appends.
    order: Vec<u32>,
    levels: Vec<BfsLevel>,
    path_counts: Vec<f64>,
    coefficients: Vec<f64>,
    /// Partial sums for `path_counts` or `coefficients`.
    incoming: Vec<f64>,
    /// A superset of the unvisited nodes. It is empty until the first bottom-up step.
    unvisited: Vec<u32>,
}

impl<'a> BrandesSearch<'a> {
    fn new(graph: &'a Csr) -> Self {
        let zeros = || vec![0.0; graph.len()];
        Self {
            graph,
            order: vec![0; graph.len() + 1],
            levels: Vec::new(),
            path_counts: zeros(),
            coefficients: zeros(),
            incoming: zeros(),
            unvisited: Vec::new(),
        }
    }

    fn count_paths(&mut self, root: u32) {
        self.path_counts.fill(0.0);
        self.incoming.fill(0.0);
        self.levels.clear();
        self.unvisited.clear();
        self.order[0] = root;
        self.incoming[root as usize] = 1.0;
        let (mut nodes, mut remaining_degree) = (0..1, self.graph.items().len());
        loop {
            let level = self.finalise_level(nodes.clone());
            remaining_degree -= level.degree_sum;
            let use_bottom_up = remaining_degree < level.degree_sum;
            self.levels.push(level);
            if remaining_degree == 0 {
                return;
            }
            let end = if use_bottom_up {
                self.expand_bottom_up(nodes.end)
            } else {
                self.expand_top_down(nodes.clone())
            };
            nodes = nodes.end..end;
        }
    }

    /// Creates the level of `nodes`, whose path counts are in `incoming`.
    fn finalise_level(&mut self, nodes: std::ops::Range<usize>) -> BfsLevel {
        let (mut degree_sum, mut total) = (0, 0.0);
        for &node in &self.order[nodes.clone()] {
            self.path_counts[node as usize] = self.incoming[node as usize];
            total += self.incoming[node as usize];
            degree_sum += self.graph.item_range(node).len();
        }
        let scale = (MAX_PATH_COUNT / total).min(1.0);
        if scale < 1.0 {
            for &node in &self.order[nodes.clone()] {
                let path_count = &mut self.path_counts[node as usize];
                *path_count = (*path_count * scale).max(1.0 / MAX_PATH_COUNT);
            }
        }
        BfsLevel { nodes, degree_sum, scale }
    }

    /// Finds the next level from the edges of `frontier`, and returns its end index in `order`.
    fn expand_top_down(&mut self, frontier: std::ops::Range<usize>) -> usize {
        let (order, incoming) = (&mut self.order[..], &mut self.incoming[..]);
        let mut end = frontier.end;
        for index in frontier {
            let (node, path_count) = (order[index], self.path_counts[order[index] as usize]);
            for &other in self.graph.get(node) {
                let sum = &mut incoming[other as usize];
                order[end] = other;
                end += usize::from(sum.to_bits() == 0);
                *sum += path_count;
            }
        }
        end
    }

    /// Finds the next level from the edges of the unvisited nodes, and returns its end index in
    /// `order`.
    fn expand_bottom_up(&mut self, mut end: usize) -> usize {
        if self.unvisited.is_empty() {
            self.unvisited.extend(0..self.graph.len() as u32);
        }
        let mut retained_count = 0;
        for index in 0..self.unvisited.len() {
            let node = self.unvisited[index];
            self.unvisited[retained_count] = node;
            retained_count += usize::from(self.path_counts[node as usize].to_bits() == 0);
        }
        self.unvisited.truncate(retained_count);
        for &node in &self.unvisited {
            let path_count = sum_node_values(self.graph.get(node), &self.path_counts);
            self.incoming[node as usize] = path_count;
            self.order[end] = node;
            end += usize::from(path_count > 0.0);
        }
        end
    }

    /// Adds `multiplicity` times the root's dependency on each other node to `sums`.
    fn add_dependencies(&mut self, multiplicity: f64, sums: &mut [f64]) {
        self.coefficients.fill(0.0);
        for (depth, level) in self.levels.iter().enumerate().skip(1).rev() {
            let nodes = &self.order[level.nodes.clone()];
            let next_level = self.levels.get(depth + 1);
            if next_level.is_some_and(|next_level| next_level.degree_sum > level.degree_sum) {
                for &node in nodes {
                    self.incoming[node as usize] =
                        sum_node_values(self.graph.get(node), &self.coefficients);
                }
            } else {
                nodes.iter().for_each(|&node| self.incoming[node as usize] = 0.0);
                for &node in
                    next_level.map_or(&[][..], |next_level| &self.order[next_level.nodes.clone()])
                {
                    let (coefficient, incoming) =
                        (self.coefficients[node as usize], &mut self.incoming[..]);
                    self.graph.get(node).iter().for_each(|&n| incoming[n as usize] += coefficient);
                }
            }
            let scale = next_level.map_or(1.0, |next_level| next_level.scale);
            for node in nodes.iter().map(|&node| node as usize) {
                let dependency = self.path_counts[node] * scale * self.incoming[node];
                self.coefficients[node] = (1.0 + dependency) / self.path_counts[node];
                sums[node] += multiplicity * dependency;
            }
        }
    }
}
