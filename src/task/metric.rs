//! Descriptions of the tasks' evaluation metrics.

use serde::Serialize;

/// An evaluation metric.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Metric {
    /// The key in results.
    pub name: &'static str,
    /// The display name.
    pub title: &'static str,
    /// A one-sentence definition.
    pub summary: &'static str,
    /// Whether it is an error measure, which is at least 0 and better when lower. Otherwise it is a
    /// fraction from 0 to 1, and better when higher.
    pub is_error: bool,
    /// The condition under which it is undefined.
    pub undefined_when: &'static str,
}

impl Metric {
    pub(super) const fn new_fraction(
        name: &'static str,
        title: &'static str,
        summary: &'static str,
    ) -> Self {
        Self {
            name,
            title,
            summary,
            is_error: false,
            undefined_when: "no fold has a case to score",
        }
    }

    pub(super) const fn new_error(
        name: &'static str,
        title: &'static str,
        summary: &'static str,
    ) -> Self {
        Self { is_error: true, ..Self::new_fraction(name, title, summary) }
    }

    pub(super) const fn with_undefined_when(self, undefined_when: &'static str) -> Self {
        Self { undefined_when, ..self }
    }

    /// Returns the improvement of `score` over `other`, which is negative if `score` is worse.
    pub fn compute_gain(&self, score: f64, other: f64) -> f64 {
        if self.is_error { other - score } else { score - other }
    }
}

/// The smallest difference in a metric that is practically relevant.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum EquivalenceMargin {
    /// In the metric's own units.
    Absolute(f64),
    /// As a fraction of the no-communities score, for metrics whose scale depends on the data.
    Relative(f64),
}

pub(super) const AUC: Metric = Metric::new_fraction(
    "auc",
    "AUC",
    "The probability that a positive case is scored above a negative one. Random scores give 0.5.",
)
.with_undefined_when("no fold holds both a positive and a negative case");
pub(super) const AVERAGE_PRECISION: Metric = Metric::new_fraction(
    "average_precision",
    "average precision",
    "The mean precision at the scores of the positive cases. Random scores give the fraction of \
     positives.",
);
pub(super) const PRECISION: Metric = Metric::new_fraction(
    "precision",
    "precision",
    "The fraction of predicted positives that are positive.",
)
.with_undefined_when("no case is predicted positive in any fold");
pub(super) const RECALL: Metric = Metric::new_fraction(
    "recall",
    "recall",
    "The fraction of positives that are predicted positive.",
);
pub(super) const F1: Metric =
    Metric::new_fraction("f1", "F1", "The harmonic mean of precision and recall.");
pub(super) const ACCURACY: Metric = Metric::new_fraction(
    "accuracy",
    "accuracy",
    "The fraction of nodes whose label is predicted correctly.",
);
