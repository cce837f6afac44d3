//! Node radii, and removal of overlaps between nodes.

use super::Point;
use crate::graph::Csr;

/// The fraction of the layout's area that all nodes cover together.
const NODE_AREA_FRACTION: f32 = 0.085;
const MAX_RADIUS: f32 = 0.075;
/// The ratio of the largest radius to the smallest.
const MAX_RADIUS_RATIO: f32 = 3.6;
/// The target distance between two centres, as a multiple of the sum of their radii.
const SPACING_FACTOR: f32 = 1.3;
/// Each node is compared with at most this many nodes per grid cell, which bounds the time in dense
/// regions.
const MAX_NODES_PER_CELL: usize = 48;

/// Returns each node's radius in layout units. Its area grows linearly with its entry in `values`.
pub fn compute_radii(values: &[f32]) -> Vec<f32> {
    let max_value = values.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let area = |value: f32| 1.0 + (MAX_RADIUS_RATIO * MAX_RADIUS_RATIO - 1.0) * value / max_value;
    let total: f32 = values.iter().map(|&value| area(value)).sum();
    let unit = (4.0 * NODE_AREA_FRACTION / std::f32::consts::PI / total).sqrt();
    let unit = unit.min(MAX_RADIUS / area(max_value).sqrt());
    values.iter().map(|&value| unit * area(value).sqrt()).collect()
}

/// Runs one pass that moves overlapping nodes partly apart.
pub(crate) fn reduce_overlaps(points: &mut [Point], radii: &[f32]) {
    let cell_size = 2.0 * SPACING_FACTOR * radii.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let grid_size = ((2.0 / cell_size) as u32).clamp(1, 2048);
    let cell_of = |point: Point| {
        point.map(|v| (((v + 1.0) / 2.0 * grid_size as f32) as u32).min(grid_size - 1))
    };
    let node_cells: Vec<[u32; 2]> = points.iter().map(|&point| cell_of(point)).collect();
    let cells = Csr::from_entries((grid_size * grid_size) as usize, || {
        node_cells.iter().map(|[x, y]| y * grid_size + x).zip(0..)
    });
    let adjacent_range = |index: u32| index.saturating_sub(1)..(index + 2).min(grid_size);
    for (node, &[column, row]) in node_cells.iter().enumerate() {
        for cell in
            adjacent_range(row).flat_map(|y| adjacent_range(column).map(move |x| y * grid_size + x))
        {
            let cell_nodes = cells.get(cell);
            let stride = cell_nodes.len().div_ceil(MAX_NODES_PER_CELL).max(1);
            for &other in cell_nodes.iter().skip(node % stride).step_by(stride) {
                let min_distance = SPACING_FACTOR * (radii[node] + radii[other as usize]);
                separate_pair(points, [node, other as usize], min_distance);
            }
        }
    }
}

fn separate_pair(points: &mut [Point], [a, b]: [usize; 2], min_distance: f32) {
    let delta = [0, 1].map(|axis| points[a][axis] - points[b][axis]);
    let squared_distance = delta[0] * delta[0] + delta[1] * delta[1];
    if squared_distance > 0.0 && squared_distance < min_distance * min_distance {
        let fraction = 0.25 * (min_distance / squared_distance.sqrt() - 1.0);
        for axis in 0..2 {
            points[a][axis] += delta[axis] * fraction;
            points[b][axis] -= delta[axis] * fraction;
        }
    }
}
