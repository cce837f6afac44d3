//! Leave-one-fold-out selection among variants or sweep points, and paired differences.

use crate::stats::estimates::{MeanEstimate, compute_mean};
use crate::stats::influence::{FoldValue, estimate_mean};
use crate::study::Plan;
use crate::task::{FoldScore, Metric};

/// The score of every row on every fold.
pub struct FoldScores<'a> {
    metric: &'static Metric,
    /// For each row, a score per fold, ordered by repeat; empty if the row failed.
    rows: &'a [Vec<&'a FoldScore>],
    folds_per_repeat: usize,
    /// The detector run of each fold.
    runs: Vec<u32>,
    /// The number of test cases in one repeat.
    case_count: f64,
}

/// A method that uses, on each fold, the candidate row with the best mean on the other folds.
pub struct CrossValidatedSelection<'a> {
    /// The index of the row with the best mean.
    pub best_row: usize,
    /// The mean over `folds`.
    pub score: f64,
    folds: Vec<&'a FoldScore>,
}

impl<'a> FoldScores<'a> {
    pub fn new(plan: &Plan, rows: &'a [Vec<&'a FoldScore>], cases_per_fold: f64) -> Self {
        Self {
            metric: plan.task_descriptor.primary_metric(),
            rows,
            folds_per_repeat: plan.study.folds as usize,
            runs: (0..plan.run_count)
                .flat_map(|run| plan.split_indexes(run).map(move |_| run))
                .collect(),
            case_count: cases_per_fold * f64::from(plan.study.folds),
        }
    }

    /// Returns the first of `candidates` with the best mean over `folds`.
    fn find_best_row(
        &self,
        candidates: &[usize],
        folds: impl Iterator<Item = usize> + Clone,
    ) -> Option<usize> {
        let losses = candidates.iter().filter_map(|&row| {
            let values = folds
                .clone()
                .filter_map(|fold| self.rows[row].get(fold)?.metric_value(self.metric.name));
            Some((self.metric.compute_gain(0.0, compute_mean(values)?), row))
        });
        losses.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, row)| row)
    }

    /// Selects among the rows with the indexes `candidates`; `None` if none has a score.
    ///
    /// Only the other folds of the same repeat are used, since other repeats test the same cases
    /// again.
    pub fn select_rows(&self, candidates: &[usize]) -> Option<CrossValidatedSelection<'a>> {
        let best_row = self.find_best_row(candidates, 0..self.runs.len())?;
        let first_row = *candidates.iter().find(|&&row| !self.rows[row].is_empty())?;
        let select_for_fold = |fold: usize| {
            let start = fold - fold % self.folds_per_repeat;
            let others = (start..start + self.folds_per_repeat).filter(move |&other| other != fold);
            self.rows[self.find_best_row(candidates, others).unwrap_or(first_row)][fold]
        };
        let folds: Vec<&FoldScore> = (0..self.runs.len()).map(select_for_fold).collect();
        let score =
            compute_mean(folds.iter().filter_map(|score| score.metric_value(self.metric.name)))?;
        Some(CrossValidatedSelection { best_row, score, folds })
    }

    /// Estimates how much better `method` is than `other`. It needs two folds in which both are
    /// defined.
    pub fn estimate_gain(
        &self,
        method: &CrossValidatedSelection,
        other: &CrossValidatedSelection,
    ) -> Option<MeanEstimate> {
        let sign = self.metric.compute_gain(1.0, 0.0);
        let pairs = method.folds.iter().zip(&other.folds).zip(&self.runs);
        let differences = pairs.filter_map(|((first, second), &run)| {
            let value = self.metric.compute_gain(
                first.metric_value(self.metric.name)?,
                second.metric_value(self.metric.name)?,
            );
            let mut difference = FoldValue { value, run, ..FoldValue::default() };
            difference.influence.add_scaled_sums(&first.influence, sign);
            difference.influence.add_scaled_sums(&second.influence, -sign);
            Some(difference)
        });
        // One case changes a fraction by about 1 / count, and an error in proportion to its size.
        let scale = if self.metric.is_error { other.score } else { 1.0 };
        estimate_mean(&Vec::from_iter(differences), scale / self.case_count.max(1.0))
    }
}
