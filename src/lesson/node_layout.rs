//! Computes node positions of a small graph within a diagram.

use std::collections::VecDeque;

use rand::RngExt;

use super::DIAGRAM_SIZE;
use crate::graph::Graph;
use crate::layout::{self, Layout, Point};
use crate::linalg::square_matrix::SquareMatrix;
use crate::util::random::create_rng;

const MARGIN: f32 = 22.0;

/// A projection onto the first two principal components, scaled to fit the diagram.
pub struct PcaProjection {
    axes: [Vec<f32>; 2],
    scales: Point,
    centre: Point,
}

impl PcaProjection {
    /// Fits the projection to `points`. `max_stretch` is the maximum ratio of the two axes' scales.
    pub fn fit(points: &[&[f32]], max_stretch: f32) -> Self {
        let dimension_count = points.iter().map(|point| point.len()).max().unwrap_or(0).max(2);
        let coordinate =
            |point: &[f32], axis: usize| f64::from(point.get(axis).copied().unwrap_or(0.0));
        let mean = |statistic: &dyn Fn(&[f32]) -> f64| {
            points.iter().map(|point| statistic(point)).sum::<f64>() / points.len().max(1) as f64
        };
        let means: Vec<f64> =
            (0..dimension_count).map(|axis| mean(&|point| coordinate(point, axis))).collect();
        let covariance =
            |a, b| mean(&|point| coordinate(point, a) * coordinate(point, b)) - means[a] * means[b];
        let (_, vectors) = SquareMatrix::from_fn(dimension_count, covariance).compute_eigenpairs();
        let axes = [0, 1]
            .map(|row| (0..dimension_count).map(|column| vectors[(row, column)] as f32).collect());
        let mut projection = Self { axes, scales: [1.0; 2], centre: [0.0; 2] };
        for (axis, extent) in DIAGRAM_SIZE.into_iter().enumerate() {
            let coordinates = points.iter().map(|point| projection.project_onto_axis(point, axis));
            let (low, high) =
                coordinates.fold((f32::MAX, f32::MIN), |(a, b), v| (a.min(v), b.max(v)));
            projection.centre[axis] = low.midpoint(high);
            projection.scales[axis] = (extent - 2.0 * MARGIN) / (high - low).max(1e-3);
        }
        let max_scale = max_stretch * projection.scales[0].min(projection.scales[1]);
        Self { scales: projection.scales.map(|scale| scale.min(max_scale)), ..projection }
    }

    fn project_onto_axis(&self, point: &[f32], axis: usize) -> f32 {
        point.iter().zip(&self.axes[axis]).map(|(a, b)| a * b).sum()
    }

    pub fn project_point(&self, point: &[f32]) -> Point {
        [0, 1].map(|axis| {
            let offset =
                (self.project_onto_axis(point, axis) - self.centre[axis]) * self.scales[axis];
            DIAGRAM_SIZE[axis] / 2.0 + offset
        })
    }
}

/// Separates overlapping circles, and keeps them inside the diagram.
pub fn remove_overlaps(positions: &mut [Point], radii: &[f32]) {
    const PASS_COUNT: usize = 40;
    let half_width = DIAGRAM_SIZE[0] / 2.0;
    let scaled_radii: Vec<f32> = radii.iter().map(|radius| radius / half_width).collect();
    for _ in 0..PASS_COUNT {
        positions
            .as_flattened_mut()
            .iter_mut()
            .for_each(|value| *value = *value / half_width - 1.0);
        layout::reduce_overlaps(positions, &scaled_radii);
        for (position, radius) in positions.iter_mut().zip(radii) {
            *position = [0, 1].map(|axis| {
                ((position[axis] + 1.0) * half_width)
                    .clamp(radius + 5.0, DIAGRAM_SIZE[axis] - radius - 5.0)
            });
        }
    }
}

/// Embeds the nodes by their hop distances to a few distant landmarks (Harel and Koren, 2002).
/// From random initial positions, a force-directed layout leaves a long ring tangled.
fn compute_initial_positions(graph: &Graph) -> Vec<Point> {
    const LANDMARK_COUNT: usize = 12;
    let mut distances = vec![Vec::new(); graph.node_count()];
    for _ in 0..LANDMARK_COUNT {
        let landmark_distance = |node: &u32| distances[*node as usize].iter().copied().min();
        let Some(landmark) = graph.nodes().max_by_key(landmark_distance) else { break };
        let (mut hop_counts, mut queue) =
            (vec![None; distances.len()], VecDeque::from([(landmark, 0u16)]));
        let mut max_hop_count = 0;
        while let Some((node, hop_count)) = queue.pop_front() {
            if hop_counts[node as usize].is_none() {
                (hop_counts[node as usize], max_hop_count) = (Some(hop_count), hop_count);
                queue.extend(graph.neighbours(node).iter().map(|&next| (next, hop_count + 1)));
            }
        }
        distances.iter_mut().zip(hop_counts).for_each(|(node_distances, hop_count)| {
            node_distances.push(hop_count.unwrap_or(max_hop_count + 1))
        });
    }
    // Jitter separates coincident nodes, which the forces cannot.
    let rng = &mut create_rng(0);
    let mut add_jitter = |node_distances: &Vec<u16>| {
        node_distances.iter().map(|&hop_count| f32::from(hop_count) + rng.random::<f32>()).collect()
    };
    let points: Vec<Vec<f32>> = distances.iter().map(&mut add_jitter).collect();
    let projection = PcaProjection::fit(&Vec::from_iter(points.iter().map(Vec::as_slice)), 1.0);
    let normalize_position = |position: Point| {
        [0, 1].map(|axis| (2.0 * position[axis] - DIAGRAM_SIZE[axis]) / DIAGRAM_SIZE[1])
    };
    points.iter().map(|point| normalize_position(projection.project_point(point))).collect()
}

/// Returns a position for each node of `graph`, whose circles have the given `radii`.
pub fn compute_node_positions(graph: &Graph, radii: &[f32]) -> Vec<Point> {
    let points = Layout::with_initial_positions(graph, compute_initial_positions(graph)).finish();
    let projection =
        PcaProjection::fit(&Vec::from_iter(points.iter().map(|point| &point[..])), 1.5);
    let mut positions: Vec<Point> =
        points.iter().map(|point| projection.project_point(point)).collect();
    remove_overlaps(&mut positions, radii);
    positions
}
