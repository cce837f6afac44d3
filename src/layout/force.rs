//! An incremental ForceAtlas2 layout (Jacomy, Venturini, Heymann and Bastian, 2014).

use fa2::{FA2Data, FA2Layout, FA2Settings};
use rand::RngExt;

use super::Point;
use super::overlap_removal::{compute_radii, reduce_overlaps};
use crate::graph::Graph;
use crate::util::random::{Rng, create_rng};

/// Above this node count, repulsion uses the Barnes-Hut approximation.
const MAX_EXACT_REPULSION_NODES: usize = 600;
const OVERLAP_REMOVAL_STEPS: usize = 40;
const SMOOTHING_PASSES: usize = 24;

/// A force-directed layout with a fixed seed and step count, so it is deterministic.
///
/// It does not use communities, so it favours no detector. The final steps reduce overlaps between
/// nodes.
///
/// # Complexity
/// O(n log n + m) per step for n nodes and m edges; small graphs use exact O(n²) repulsion.
///
/// ```
/// use commlab::{graph::Graph, layout::Layout};
/// let path = Graph::from_pairs(3, [[0, 1], [1, 2]])?;
/// assert_eq!(Layout::new(&path).finish().len(), 3);
/// # Ok::<(), commlab::Error>(())
/// ```
pub struct Layout {
    simulation: FA2Layout<f32>,
    positions: Vec<Point>,
    radii: Vec<f32>,
    completed_steps: usize,
    force_steps: usize,
}

impl Layout {
    /// Creates the layout of `graph` in its initial state.
    pub fn new(graph: &Graph) -> Self {
        Self::with_initial_positions(graph, compute_initial_positions(graph))
    }

    /// Creates a layout that starts from `positions`, which must be distinct and within about ±1.
    pub(crate) fn with_initial_positions(graph: &Graph, positions: Vec<Point>) -> Self {
        let count = graph.node_count();
        // The approximate radius at which gravity and repulsion balance.
        let scale = 14.0 * ((count + 2 * graph.edge_count()) as f32).sqrt();
        let mut data = FA2Data::with_capacity(count, graph.edge_count());
        for [x, y] in &positions {
            data.add_node_with_position(x * scale, y * scale);
        }
        let total: f64 = graph.nodes().map(|node| graph.strength(node)).sum();
        let mean_weight = total / (2 * graph.edge_count()) as f64;
        for a in graph.nodes() {
            for (b, weight) in graph.weighted_neighbours(a).filter(|&(b, _)| a < b) {
                // The square root prevents a few heavy edges from collapsing their endpoints to one
                // point.
                let attraction = (weight / mean_weight).sqrt() as f32;
                data.add_edge_with_weight(a as usize, b as usize, attraction);
            }
        }
        let settings = FA2Settings::from_graph_order(count.max(1)).slow_down(2.0);
        let settings = match count {
            0..=MAX_EXACT_REPULSION_NODES => settings.with_pairwise_repulsion(),
            _ => settings.with_barnes_hut_theta(1.4),
        };
        let degrees: Vec<f32> = graph.nodes().map(|node| graph.degree(node) as f32).collect();
        let force_steps = match count {
            0..2 => 0,
            2..5_000 => 320,
            _ => 200,
        };
        let simulation = settings.build(data);
        Self {
            simulation,
            positions,
            radii: compute_radii(&degrees),
            completed_steps: 0,
            force_steps,
        }
    }

    /// Sizes the nodes for overlap removal by `values` instead of by degree.
    #[must_use]
    pub(crate) fn with_node_sizes(self, values: &[f32]) -> Self {
        Self { radii: compute_radii(values), ..self }
    }

    /// The fraction of the steps that are complete.
    pub fn progress(&self) -> f64 {
        self.completed_steps as f64 / (self.force_steps + OVERLAP_REMOVAL_STEPS) as f64
    }

    /// Returns whether all steps are complete.
    pub fn is_settled(&self) -> bool {
        self.completed_steps == self.force_steps + OVERLAP_REMOVAL_STEPS
    }

    /// Runs one step, unless all are complete.
    pub fn step(&mut self) {
        if self.is_settled() {
            return;
        }
        if self.completed_steps < self.force_steps {
            self.simulation.epoch();
            self.positions.clear();
            self.positions.extend(self.simulation.data().positions().map(Point::from));
            compress_outliers(&mut self.positions);
        } else {
            reduce_overlaps(&mut self.positions, &self.radii);
        }
        normalise_positions(&mut self.positions);
        self.completed_steps += 1;
    }

    /// The current position of each node.
    pub fn positions(&self) -> &[Point] {
        &self.positions
    }

    /// Runs the remaining steps, and returns the final positions.
    pub fn finish(mut self) -> Vec<Point> {
        while !self.is_settled() {
            self.step();
        }
        self.positions
    }
}

fn compute_norm([x, y]: Point) -> f32 {
    (x * x + y * y).sqrt()
}

/// Moves outliers toward the centre. Isolated nodes drift far out, and would otherwise shrink the
/// rest of the drawing.
fn compress_outliers(points: &mut [Point]) {
    /// The fraction of an outlier's distance beyond `outlier_radius` that is retained.
    const COMPRESSION_FACTOR: f32 = 0.1;
    centre_on_medians(points);
    let mut norms: Vec<f32> = points.iter().copied().map(compute_norm).collect();
    let outlier_radius =
        1.2 * *norms.select_nth_unstable_by(points.len() * 19 / 20, f32::total_cmp).1;
    for point in points.iter_mut().filter(|point| compute_norm(**point) > outlier_radius) {
        let scale =
            COMPRESSION_FACTOR + (1.0 - COMPRESSION_FACTOR) * outlier_radius / compute_norm(*point);
        *point = point.map(|value| value * scale);
    }
}

/// Centres the points, and scales them uniformly to fit the square of ±1.
fn normalise_positions(points: &mut [Point]) {
    let range = |axis: usize| {
        let values = points.iter().map(|point| point[axis]);
        values.fold((f32::MAX, f32::MIN), |(low, high), value| (low.min(value), high.max(value)))
    };
    let [(left, right), (top, bottom)] = [range(0), range(1)];
    let half_extent = ((right - left).max(bottom - top) / 2.0).max(f32::MIN_POSITIVE);
    for [x, y] in points {
        *x = ((*x - left.midpoint(right)) / half_extent).clamp(-1.0, 1.0);
        *y = ((*y - top.midpoint(bottom)) / half_extent).clamp(-1.0, 1.0);
    }
}

/// Returns positions of uniform density in a disc, with neighbours close together, which saves
/// hundreds of force steps. Random points are smoothed over the edges, and then respaced by the
/// rank of their distance from the centre.
fn compute_initial_positions(graph: &Graph) -> Vec<Point> {
    let mut rng = create_rng(1);
    let noise = |rng: &mut Rng| [(); 2].map(|()| rng.random::<f32>() - 0.5);
    let mut points: Vec<Point> = graph.nodes().map(|_| noise(&mut rng)).collect();
    for _ in 0..SMOOTHING_PASSES {
        let averaged = graph.nodes().map(|node| {
            let neighbourhood = graph.neighbours(node).iter().chain([&node]);
            let sum = neighbourhood.fold([0.0; 2], |[x, y], &other| {
                [x + points[other as usize][0], y + points[other as usize][1]]
            });
            sum.map(|sum| sum / (graph.degree(node) + 1) as f32)
        });
        points = averaged.collect();
        centre_on_medians(&mut points);
    }
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_by(|&a, &b| compute_norm(points[a]).total_cmp(&compute_norm(points[b])));
    for (rank, &node) in order.iter().enumerate() {
        let radius = 0.9 * ((rank + 1) as f32 / order.len() as f32).sqrt();
        let scale = radius / compute_norm(points[node]).max(1e-30);
        // Without jitter, nodes with the same neighbours would coincide and never separate.
        let jitter = noise(&mut rng);
        points[node] = [0, 1].map(|axis| points[node][axis] * scale + 0.1 * jitter[axis]);
    }
    points
}

/// Translates the median of each axis to 0. The mean is unsuitable, because small components keep
/// their initial positions while smoothing contracts the largest.
fn centre_on_medians(points: &mut [Point]) {
    if points.is_empty() {
        return;
    }
    for axis in 0..2 {
        let mut values: Vec<f32> = points.iter().map(|point| point[axis]).collect();
        let median = *values.select_nth_unstable_by(points.len() / 2, f32::total_cmp).1;
        points.iter_mut().for_each(|point| point[axis] -= median);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute_distance(a: Point, b: Point) -> f32 {
        (a[0] - b[0]).hypot(a[1] - b[1])
    }

    #[test]
    fn degenerate_graphs_get_distinct_positions_within_bounds() {
        let star: Vec<[u32; 2]> = (1..700).map(|leaf| [0, leaf]).collect();
        for (count, pairs) in [(0, &[][..]), (1, &[]), (9, &[]), (2, &[[0, 1]]), (700, &star)] {
            let graph = Graph::from_pairs(count, pairs.iter().copied()).unwrap();
            let points = Layout::new(&graph).finish();
            assert_eq!(points.len(), count);
            assert!(points.iter().flatten().all(|value| value.abs() <= 1.0));
            for (index, &a) in points.iter().enumerate() {
                assert!(
                    points[..index].iter().all(|&b| compute_distance(a, b) > 1e-3),
                    "{count} nodes"
                );
            }
        }
    }

    #[test]
    fn nearest_node_belongs_to_same_clique() {
        let pairs = (0..40).flat_map(|a| (0..a).map(move |b| [a, b]));
        let ring = pairs.filter(|[a, b]| a / 10 == b / 10 || a - b == 1);
        let points = Layout::new(&Graph::from_pairs(40, ring).unwrap()).finish();
        for node in 0..40 {
            let distance_to = |&other: &usize| compute_distance(points[node], points[other]);
            let others = (0..40).filter(|&other| other != node);
            let nearest = others.min_by(|a, b| distance_to(a).total_cmp(&distance_to(b))).unwrap();
            assert_eq!(nearest / 10, node / 10);
        }
    }
}
