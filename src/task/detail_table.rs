//! Small task-specific tables, such as curves and confusion matrices.

use serde::{Deserialize, Serialize};

use crate::graph::Ids;
use crate::ml::confusion::ConfusionCounts;
use crate::ml::roc::RocCurve;

/// The number of intervals on a curve, which has one more point.
const CURVE_STEP_COUNT: usize = 50;
/// With more classes than this, a confusion matrix is too large to read or to store for each row.
const MAX_REPORTED_CLASSES: usize = 50;

/// A matrix with named rows and columns. In results, each value is the mean over the folds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DetailTable {
    /// The table's identifier, such as [`Self::CURVE`].
    pub name: String,
    /// The name of each row.
    pub rows: Vec<String>,
    /// The name of each column.
    pub columns: Vec<String>,
    /// The values of each row; `None` where one is undefined.
    pub values: Vec<Vec<Option<f64>>>,
}

impl DetailTable {
    /// One row per fraction of cases predicted positive: `threshold`, `false_positive_rate`,
    /// `recall`, `precision`.
    pub const CURVE: &str = "curve";
    /// A row for each fixed threshold: `precision`, `recall`, `f1`.
    pub const THRESHOLDS: &str = "thresholds";
    /// A row for each true class and a column for each predicted one.
    pub const CONFUSION: &str = "confusion";
    /// A row for each class: `precision`, `recall`, `f1`, `support` and, for anomalies, `auc`.
    pub const CLASSES: &str = "classes";
    /// A row for each feature: `importance`.
    pub const IMPORTANCE: &str = "importance";
    /// One row per bin of training ratings per user: `rmse`, `ratings`.
    pub const ACTIVITY: &str = "activity";

    pub(super) fn new(name: &str, columns: &[&str]) -> Self {
        let columns = columns.iter().map(|&column| column.to_owned()).collect();
        Self { name: name.to_owned(), columns, ..Self::default() }
    }

    pub(super) fn push_row(
        &mut self,
        row_name: impl ToString,
        values: impl IntoIterator<Item = Option<f64>>,
    ) {
        self.rows.push(row_name.to_string());
        self.values.push(values.into_iter().collect());
    }

    /// Returns the value at `row_index` in `column`; `None` if it is absent or undefined.
    pub fn find_value(&self, row_index: usize, column: &str) -> Option<f64> {
        *self.values.get(row_index)?.get(self.columns.iter().position(|name| name == column)?)?
    }

    /// Samples the ROC and precision-recall curves at fixed fractions, so that folds can be
    /// averaged.
    pub(super) fn from_ranking(ranking: &RocCurve) -> Self {
        let mut table =
            Self::new(Self::CURVE, &["threshold", "false_positive_rate", "recall", "precision"]);
        for fraction in (0..=CURVE_STEP_COUNT).map(|step| step as f64 / CURVE_STEP_COUNT as f64) {
            let (threshold, counts) = ranking.compute_counts_at_fraction(fraction);
            let threshold = Some(f64::from(threshold)).filter(|threshold| threshold.is_finite());
            table.push_row(
                fraction,
                [threshold, counts.false_positive_rate(), counts.recall(), counts.precision()],
            );
        }
        table
    }

    /// Builds the confusion matrix of `[true class, predicted class]` `cases`; `None` with more
    /// than [`MAX_REPORTED_CLASSES`] classes.
    pub(super) fn from_confusion_cases(classes: &Ids, cases: &[[u32; 2]]) -> Option<Self> {
        if classes.len() > MAX_REPORTED_CLASSES {
            return None;
        }
        let mut counts = vec![vec![0.0; classes.len()]; classes.len()];
        cases.iter().for_each(|&[true_class, predicted]| {
            counts[true_class as usize][predicted as usize] += 1.0
        });
        let mut table = Self::new(Self::CONFUSION, &classes.iter().collect::<Vec<_>>());
        classes
            .iter()
            .zip(counts)
            .for_each(|(class, row)| table.push_row(class, row.into_iter().map(Some)));
        Some(table)
    }

    /// Builds the per-class metrics, with AUC unless `aucs` is empty; `None` with more than
    /// [`MAX_REPORTED_CLASSES`] classes.
    pub(super) fn from_class_counts(
        classes: &Ids,
        counts: &[ConfusionCounts],
        aucs: &[Option<f64>],
    ) -> Option<Self> {
        if classes.len() > MAX_REPORTED_CLASSES {
            return None;
        }
        let columns = ["precision", "recall", "f1", "support", "auc"];
        let mut table = Self::new(Self::CLASSES, &columns[..if aucs.is_empty() { 4 } else { 5 }]);
        for (index, (class, counts)) in classes.iter().zip(counts).enumerate() {
            let scores = [
                counts.precision(),
                counts.recall(),
                counts.f1_score(),
                Some(counts.support() as f64),
            ];
            table.push_row(class, scores.into_iter().chain(aucs.get(index).copied()));
        }
        Some(table)
    }

    pub(super) fn from_importances<'a>(
        features: impl IntoIterator<Item = &'a str>,
        importances: &[f64],
    ) -> Self {
        let mut table = Self::new(Self::IMPORTANCE, &["importance"]);
        features
            .into_iter()
            .zip(importances)
            .for_each(|(feature, &fraction)| table.push_row(feature, [Some(fraction)]));
        table
    }
}
