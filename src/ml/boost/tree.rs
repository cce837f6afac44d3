//! One regression tree, grown from histograms of gradients and Hessians.

use std::ops::Range;

use wide::f64x2;

use super::bins::{BinnedMatrix, MAX_BINS};
use super::{BoostingParams, PREDICTION_BATCH_SIZE};

/// The L2 penalty on leaf values.
const L2_PENALTY: f64 = 1.0;
/// The minimum sum of Hessians in a child.
const MIN_CHILD_HESSIAN: f64 = 1.0;
/// Smaller gains and Hessian sums are rounding errors of the histogram subtraction.
const TOLERANCE: f64 = 1e-9;

/// For each column and bin, the sums of gradients and of Hessians.
type GradientHistogram = Vec<[f64x2; MAX_BINS]>;

/// A leaf has an infinite threshold and is its own left child, so traversal needs no branch.
#[derive(Clone, Copy)]
struct TreeNode {
    feature: u32,
    threshold: f32,
    /// The right child has the next index.
    left_child: u32,
    value: f32,
}

pub struct RegressionTree {
    nodes: Vec<TreeNode>,
    depth: usize,
}

impl RegressionTree {
    /// Adds the leaf value of each of `rows`, at most [`PREDICTION_BATCH_SIZE`], to `sums`.
    pub fn add_predictions(&self, rows: &[&[f32]], sums: &mut [f64]) {
        let mut positions = [0u32; PREDICTION_BATCH_SIZE];
        for _ in 0..self.depth {
            for (position, row) in positions.iter_mut().zip(rows) {
                let node = &self.nodes[*position as usize];
                *position =
                    node.left_child + u32::from(row[node.feature as usize] > node.threshold);
            }
        }
        for (sum, position) in sums.iter_mut().zip(positions) {
            *sum += f64::from(self.nodes[position as usize].value);
        }
    }
}

struct BestSplit {
    column: usize,
    /// The last bin of the left child.
    bin: u8,
    gain: f64,
    left_totals: f64x2,
}

/// A node that is still to be split or made a leaf.
struct PendingNode {
    index: usize,
    depth: usize,
    /// Its rows, as a range of [`TreeBuilder::row_order`].
    rows: Range<usize>,
    totals: f64x2,
    /// `None` at the maximum depth.
    histogram: Option<GradientHistogram>,
}

/// Grows trees on one matrix and reuses its buffers between them.
pub struct TreeBuilder<'a> {
    matrix: &'a BinnedMatrix,
    params: BoostingParams,
    /// The total gain of each feature's splits.
    split_gains: &'a mut [f64],
    row_order: Vec<u32>,
    right_rows: Vec<u32>,
    histogram_pool: Vec<GradientHistogram>,
}

impl<'a> TreeBuilder<'a> {
    pub fn new(
        matrix: &'a BinnedMatrix,
        params: BoostingParams,
        split_gains: &'a mut [f64],
    ) -> Self {
        let (row_order, right_rows) = (Vec::new(), vec![0; matrix.row_count]);
        Self { matrix, params, split_gains, row_order, right_rows, histogram_pool: Vec::new() }
    }

    /// Grows a tree on each row's `[gradient, Hessian]`, and adds its leaf values to `log_odds`.
    pub fn build_tree(&mut self, derivatives: &[[f32; 2]], log_odds: &mut [f32]) -> RegressionTree {
        let rows = 0..self.matrix.row_count;
        self.row_order.clear();
        self.row_order.extend(0..rows.end as u32);
        let histogram = self.build_histogram(rows.clone(), derivatives);
        let totals = histogram.iter().take(1).flatten().fold(f64x2::ZERO, |sum, &bin| sum + bin);
        let leaf = TreeNode { feature: 0, threshold: f32::INFINITY, left_child: 0, value: 0.0 };
        let mut tree = RegressionTree { nodes: vec![leaf], depth: 0 };
        let mut stack =
            vec![PendingNode { index: 0, depth: 0, rows, totals, histogram: Some(histogram) }];
        while let Some(node) = stack.pop() {
            let split = node.histogram.as_ref().and_then(|bins| self.find_split(bins, node.totals));
            let Some(split) = split else {
                let [gradient, hessian] = node.totals.to_array();
                let value = (-gradient / (hessian + L2_PENALTY)) as f32 * self.params.learning_rate;
                tree.nodes[node.index] = TreeNode { left_child: node.index as u32, value, ..leaf };
                self.row_order[node.rows].iter().for_each(|&row| log_odds[row as usize] += value);
                self.histogram_pool.extend(node.histogram);
                continue;
            };
            let (column, left_child) = (&self.matrix.columns[split.column], tree.nodes.len());
            self.split_gains[column.feature] += split.gain;
            tree.nodes[node.index] = TreeNode {
                feature: column.feature as u32,
                threshold: column.thresholds[usize::from(split.bin)],
                left_child: left_child as u32,
                value: 0.0,
            };
            tree.nodes.extend([leaf; 2]);
            tree.depth = tree.depth.max(node.depth + 1);
            stack.extend(self.split_node(node, &split, left_child, derivatives));
        }
        tree
    }

    /// Returns the two children. The larger one's histogram is the parent's minus its sibling's.
    fn split_node(
        &mut self,
        parent: PendingNode,
        split: &BestSplit,
        left_index: usize,
        derivatives: &[[f32; 2]],
    ) -> [PendingNode; 2] {
        let middle = self.partition_rows(parent.rows.clone(), split);
        let depth = parent.depth + 1;
        let child =
            |index, rows, totals| PendingNode { index, depth, rows, totals, histogram: None };
        let mut children = [
            child(left_index, parent.rows.start..middle, split.left_totals),
            child(left_index + 1, middle..parent.rows.end, parent.totals - split.left_totals),
        ];
        let mut remainder = parent.histogram.expect("a node with a split must have a histogram");
        if depth == self.params.max_depth {
            self.histogram_pool.push(remainder);
            return children;
        }
        let smaller = usize::from(children[1].rows.len() < children[0].rows.len());
        let histogram = self.build_histogram(children[smaller].rows.clone(), derivatives);
        let bins = remainder.as_flattened_mut().iter_mut().zip(histogram.as_flattened());
        bins.for_each(|(bin, &sibling)| *bin -= sibling);
        children[smaller].histogram = Some(histogram);
        children[1 - smaller].histogram = Some(remainder);
        children
    }

    fn build_histogram(
        &mut self,
        rows: Range<usize>,
        derivatives: &[[f32; 2]],
    ) -> GradientHistogram {
        let mut histogram = self.histogram_pool.pop().unwrap_or_default();
        histogram.clear();
        histogram.resize(self.matrix.columns.len(), [f64x2::ZERO; MAX_BINS]);
        for &row in &self.row_order[rows] {
            let [gradient, hessian] = derivatives[row as usize];
            let pair = f64x2::from_array([gradient.into(), hessian.into()]);
            for (column, &bin) in histogram.iter_mut().zip(self.matrix.row(row)) {
                column[usize::from(bin) % MAX_BINS] += pair;
            }
        }
        histogram
    }

    /// Returns the split with the largest gain; of equal gains, the first.
    fn find_split(&self, histogram: &GradientHistogram, totals: f64x2) -> Option<BestSplit> {
        let [gradient, hessian] = totals.to_array();
        let parent_score = gradient * gradient / (hessian + L2_PENALTY);
        let (mut best, mut best_score) = (None, parent_score + TOLERANCE);
        for (column, (bins, binned)) in histogram.iter().zip(&self.matrix.columns).enumerate() {
            let mut left_totals = f64x2::ZERO;
            for (bin, &sums) in bins[..binned.thresholds.len()].iter().enumerate() {
                left_totals += sums;
                let [left_gradient, left_hessian] = left_totals.to_array();
                let (right_gradient, right_hessian) =
                    (gradient - left_gradient, hessian - left_hessian);
                if right_hessian < MIN_CHILD_HESSIAN {
                    break;
                }
                // The sum of both children's G² / (H + λ), as a fraction, which saves the
                // divisions.
                let (left, right) = (left_hessian + L2_PENALTY, right_hessian + L2_PENALTY);
                let numerator =
                    left_gradient * left_gradient * right + right_gradient * right_gradient * left;
                if numerator > best_score * left * right && left_hessian >= MIN_CHILD_HESSIAN {
                    let score = numerator / (left * right);
                    best_score = score + TOLERANCE;
                    let gain = score - parent_score;
                    best = Some(BestSplit { column, bin: bin as u8, gain, left_totals });
                }
            }
        }
        best
    }

    /// Stably moves the left child's rows to the front of `rows`, and returns where they end.
    fn partition_rows(&mut self, rows: Range<usize>, split: &BestSplit) -> usize {
        let (mut left_end, mut right_count) = (rows.start, 0);
        for index in rows.clone() {
            let row = self.row_order[index];
            let is_left = self.matrix.row(row)[split.column] <= split.bin;
            (self.row_order[left_end], self.right_rows[right_count]) = (row, row);
            left_end += usize::from(is_left);
            right_count += usize::from(!is_left);
        }
        self.row_order[left_end..rows.end].copy_from_slice(&self.right_rows[..right_count]);
        left_end
    }
}
