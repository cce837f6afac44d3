//! The verdict: which detector is best, whether communities add to a strong model, and what to use.
//!
//! This file holds the stored types. `selection` turns rows into one hypothesis per detector, and
//! `inference` tests those.

mod inference;
mod selection;

use serde::{Deserialize, Serialize};

pub(in crate::study) use inference::compute_verdict;

/// The version of the statistical method that this build uses for verdicts.
pub const VERDICT_METHOD_VERSION: u32 = 2;

/// A paired difference in the primary metric, signed so that above 0 is better.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EffectEstimate {
    /// The mean over the folds.
    pub gain: f64,
    /// The lower bound of its 95% confidence interval, corrected for the number of detectors.
    pub low: f64,
    /// The upper bound.
    pub high: f64,
    /// The one-sided p-value against no gain, before any correction.
    pub p: f64,
}

/// How a detector's row compares with its controls. On the row of a [`DetectorTest`] it repeats
/// that test; on the detector's other rows it compares that variant alone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ControlComparison {
    /// The gain over the no-communities control.
    pub over_no_communities: EffectEstimate,
    /// The gain over the permutation control.
    pub over_shuffled: EffectEstimate,
    /// The larger of the two p-values, two-sided and corrected for the number of detectors.
    pub p: f64,
    /// Whether the detector helps, and this row passes the same test.
    pub helps: bool,
    /// Whether this is the best row of a detector that is not significantly lower than the top one.
    pub best: bool,
}

/// The outcome of a test, or of all tests of one question.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TestOutcome {
    /// Some detector is significantly better than both its controls, by at least the margin.
    Helps,
    /// Every detector's difference from no-communities lies inside the margin.
    NoDifference,
    /// Some differ, but no interval allows a gain over both controls as large as the margin.
    NoGain,
    /// No detector is shown to help, and a gain as large as the margin is not ruled out.
    Inconclusive,
    /// No detector could be tested.
    Untested,
    /// Jobs are still running.
    #[default]
    Unfinished,
}

/// The one test of a detector for one question. A sweep counts as one detector.
///
/// Each fold uses the variant and sweep point that scored best on the other folds, so a score can
/// differ slightly from the mean of [`Self::row`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DetectorTest {
    /// The detector's name; for a sweep, that of its best point.
    pub name: String,
    /// The id of its row with the best mean.
    pub row: String,
    /// Its mean score.
    pub score: f64,
    /// The score of the no-communities control.
    pub no_communities: f64,
    /// The score of its permutation control.
    pub shuffled: f64,
    /// Its gain over the stronger of the two controls, which the verdict, table and chart show.
    pub effect: EffectEstimate,
    /// [`TestOutcome::Helps`] if the interval of [`Self::effect`] is above 0 and the gain reaches
    /// the margin.
    pub outcome: TestOutcome,
    /// Whether it is the top detector or not significantly lower.
    pub best: bool,
    /// Whether most of the gain's variance is between runs, so that more repeats narrow its
    /// interval.
    pub varies_by_seed: bool,
}

/// The tests of one of the two questions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QuestionResult {
    /// The overall outcome.
    pub outcome: TestOutcome,
    /// The detectors that help, best first.
    pub helps: Vec<String>,
    /// The detectors that are not significantly lower than the top one, best first.
    pub best: Vec<String>,
    /// The smallest relevant gain.
    pub margin: Option<f64>,
    /// One test per detector, best score first.
    pub tests: Vec<DetectorTest>,
}

impl Default for QuestionResult {
    fn default() -> Self {
        let (helps, best, tests) = (Vec::new(), Vec::new(), Vec::new());
        Self { outcome: TestOutcome::Untested, helps, best, margin: None, tests }
    }
}

/// The best community-free method against the recommended detector, or else the top one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BaselineTest {
    /// The id of the community-free row.
    pub row: String,
    /// Its mean score.
    pub score: f64,
    /// The id of the detector's row.
    pub detector_row: String,
    /// The gain of the community-free method over the detector.
    pub effect: EffectEstimate,
}

/// The conclusion of a study.
///
/// `outcome`, `helps`, `best`, `top` and `margin` describe the direct method, or the incremental
/// one if the study has no direct variant.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// The name of the tested metric.
    pub metric: String,
    /// The overall outcome.
    pub outcome: TestOutcome,
    /// The detectors that help, best first.
    pub helps: Vec<String>,
    /// The detectors that are not significantly lower than the top one, best first.
    pub best: Vec<String>,
    /// The id of the top detector's best row.
    pub top: Option<String>,
    /// The id of a community-free row that is significantly better than the recommended or top
    /// detector, by at least the margin.
    pub better_baseline: Option<String>,
    /// The smallest relevant gain.
    pub margin: Option<f64>,
    /// The recommendation, then both answers with their effect sizes.
    pub text: String,
    /// The version of the statistical method. Method 1 has none of the fields below.
    #[serde(default = "default_method_version")]
    pub method: u32,
    /// The detector to use, if any helps.
    #[serde(default)]
    pub recommended: Option<String>,
    /// Which detector is best when communities do the work?
    #[serde(default)]
    pub direct: QuestionResult,
    /// Do communities improve the strongest community-free model?
    #[serde(default)]
    pub incremental: QuestionResult,
    /// The test behind [`Self::better_baseline`].
    #[serde(default)]
    pub baseline: Option<BaselineTest>,
}

fn default_method_version() -> u32 {
    1
}

/// The two questions of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComparisonQuestion {
    /// Which detector is best when communities do the work?
    Direct,
    /// Do communities improve the strongest community-free model?
    Incremental,
}

impl Verdict {
    /// The result for `question`.
    pub fn question_result(&self, question: ComparisonQuestion) -> &QuestionResult {
        match question {
            ComparisonQuestion::Direct => &self.direct,
            ComparisonQuestion::Incremental => &self.incremental,
        }
    }

    /// Returns the questions that have tests. If one set of tests answers both, it is listed once.
    pub fn list_questions(&self) -> Vec<ComparisonQuestion> {
        let mut questions = vec![ComparisonQuestion::Direct, ComparisonQuestion::Incremental];
        questions.retain(|&question| !self.question_result(question).tests.is_empty());
        questions.dedup_by_key(|question| self.question_result(*question));
        questions
    }
}
