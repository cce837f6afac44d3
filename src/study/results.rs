//! The results of a study. Their JSON is the stored format, which later versions must still read.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    ComparisonQuestion, ControlComparison, CorrelationAnalysis, DataSummary, Study, Verdict,
};
use crate::measure::Properties;
use crate::settings::Spec;
use crate::task::{self, DetailTable, Metric};

/// The version of results and study files that this build writes. It reads every earlier one.
pub const FORMAT_VERSION: u32 = 1;

/// The results of one study. They hold scores and class names, but no nodes, edges or ratings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// The version of the file format.
    pub format_version: u32,
    /// The version of commlab that ran the study.
    pub commlab: String,
    /// The study, with every default made explicit.
    pub study: Study,
    /// Counts and a hash of the data.
    pub data: DataSummary,
    /// The mean number of pairs, ratings, nodes or users that a fold scores.
    pub cases_per_fold: f64,
    /// The tests of the detectors, and the recommendation.
    pub verdict: Verdict,
    /// The correlations of community properties with the score, given eight or more detectors.
    pub explanation: Option<CorrelationAnalysis>,
    /// Caveats about the study as a whole.
    pub notes: Vec<String>,
    /// The properties of each detector's communities.
    pub detectors: Vec<DetectorResult>,
    /// The sweeps among the detectors.
    pub sweeps: Vec<ParameterSweep>,
    /// Detector rows, then their permutation controls, no-communities and the baselines.
    pub rows: Vec<ResultRow>,
}

/// The runs of a detector, or of imported communities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DetectorResult {
    /// The name of its rows: the detector's, with its settings if it appears more than once.
    pub name: String,
    /// For a built-in detector, all its settings.
    pub spec: Option<Spec>,
    /// Whether its communities came from a file.
    pub imported: bool,
    /// Its finished runs.
    pub runs: Vec<DetectorRun>,
}

/// Returns a [`DetectorResult::name`] without its settings: `louvain` for `louvain:resolution=2`.
pub(crate) fn strip_detector_settings(name: &str) -> &str {
    name.split_once(':').map_or(name, |(base_name, _)| base_name)
}

/// One run of a detector.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DetectorRun {
    /// The wall time of detection in seconds, measured while other jobs were running.
    pub seconds: f64,
    /// The properties of the communities, on the graph that the detector received.
    pub properties: Properties,
    /// The detector's diagnostics, such as the `k` that it selected.
    pub diagnostics: BTreeMap<String, f64>,
    /// The detector's warnings.
    pub notes: Vec<String>,
}

/// One setting of a detector over several values.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ParameterSweep {
    /// The detector's name.
    pub detector: String,
    /// The name of the swept setting.
    pub setting: String,
    /// The values of the setting.
    pub values: Vec<String>,
    /// The name of the rows for each value.
    pub names: Vec<String>,
}

/// The role of a row in the comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RowKind {
    /// A detector's communities.
    Detector,
    /// The permutation control: the same communities with the nodes permuted within degree strata.
    Shuffled,
    /// The same method without communities.
    NoCommunities,
    /// A reference method.
    Baseline,
}

impl RowKind {
    /// All kinds.
    pub(crate) const ALL: [Self; 4] =
        [Self::Detector, Self::Shuffled, Self::NoCommunities, Self::Baseline];

    /// The name in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Detector => "detector",
            Self::Shuffled => "shuffled",
            Self::NoCommunities => "no-communities",
            Self::Baseline => "baseline",
        }
    }
}

/// One method's scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResultRow {
    /// Unique in the results: `louvain/max-degree`, `shuffled/louvain/max-degree`, `baseline/mean`.
    pub id: String,
    /// The row's role.
    #[serde(rename = "role")]
    pub kind: RowKind,
    /// The detector's or baseline's name, or `no-communities`.
    pub name: String,
    /// The task's variant. A baseline has none, unless it reads a detector's communities: then it
    /// is the detector's name.
    pub variant: Option<String>,
    /// Whether its communities were detected on a graph that includes its test edges.
    #[serde(rename = "seen_answers")]
    pub has_leakage: bool,
    /// The scores by metric name. Empty if the row failed or has not started.
    pub metrics: BTreeMap<String, MetricSummary>,
    /// How a detector's row compares with its controls, once the study is finished.
    #[serde(rename = "standing")]
    pub comparison: Option<ControlComparison>,
    /// The mean seconds per fold of its job, which scores all variants together.
    pub seconds: Option<f64>,
    /// The error message, if it failed.
    pub error: Option<String>,
    /// Caveats about its scores.
    pub notes: Vec<String>,
    /// Task-specific tables, as means over the folds. A permutation control has none.
    pub details: Vec<DetailTable>,
}

/// One metric of one row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MetricSummary {
    /// The mean over the folds in which it is defined.
    pub mean: Option<f64>,
    /// The lower bound of the 95% confidence interval, corrected for overlapping training sets.
    pub low: Option<f64>,
    /// The upper bound.
    pub high: Option<f64>,
    /// The value in each fold, ordered by repeat and then by fold.
    pub folds: Vec<Option<f64>>,
    /// The reason, if `mean` is undefined.
    #[serde(rename = "undefined")]
    pub undefined_reason: Option<String>,
}

impl ResultRow {
    /// The mean of the metric named `metric`.
    pub fn metric_mean(&self, metric: &str) -> Option<f64> {
        self.metrics.get(metric)?.mean
    }

    /// Returns the detail table `name`, such as [`DetailTable::CURVE`].
    pub fn find_detail_table(&self, name: &str) -> Option<&DetailTable> {
        self.details.iter().find(|table| table.name == name)
    }
}

impl Results {
    /// The descriptor of the study's task.
    ///
    /// # Panics
    /// If `study.task` was changed to an unknown task. Reading a results file rejects that.
    pub fn task_descriptor(&self) -> &'static task::TaskDescriptor {
        task::find_descriptor(self.study.task.name()).expect("results name a known task")
    }

    /// The metric that the verdict tests.
    pub fn primary_metric(&self) -> &'static Metric {
        self.task_descriptor().primary_metric()
    }

    /// Whether every detector's communities were found on the test edges.
    pub fn has_test_edge_leakage(&self) -> bool {
        self.filter_rows_by_kind(RowKind::Detector).all(|row| row.has_leakage)
    }

    /// Returns the detector with this name.
    pub fn find_detector(&self, name: &str) -> Option<&DetectorResult> {
        self.detectors.iter().find(|detector| detector.name == name)
    }

    /// Whether the variant of a detector's or control's `row` belongs to `question`.
    pub(crate) fn is_row_in_question(&self, row: &ResultRow, question: ComparisonQuestion) -> bool {
        self.task_descriptor().incremental_variant().is_none_or(|variant| {
            (row.variant.as_deref() == Some(variant.name))
                == (question == ComparisonQuestion::Incremental)
        })
    }

    /// Returns the row that predictions and detail views default to: the best variant of the
    /// recommended detector, or else the detector row with the best mean.
    pub fn find_default_row(&self) -> Option<&ResultRow> {
        let recommended = self.verdict.recommended.as_ref();
        let is_comparable = |row: &&ResultRow| !row.has_leakage || self.has_test_edge_leakage();
        let rows = self.filter_rows_by_kind(RowKind::Detector).filter(is_comparable);
        self.find_best_row(rows.filter(|row| recommended.is_none_or(|name| row.name == *name)))
    }

    /// Returns the best community-free baseline.
    pub fn find_best_baseline(&self) -> Option<&ResultRow> {
        self.find_best_row(
            self.filter_rows_by_kind(RowKind::Baseline).filter(|row| row.variant.is_none()),
        )
    }

    /// Returns the row with this `id`.
    pub fn find_row(&self, id: &str) -> Option<&ResultRow> {
        self.rows.iter().find(|row| row.id == id)
    }

    /// Returns the rows of `kind`.
    pub fn filter_rows_by_kind(&self, kind: RowKind) -> impl Iterator<Item = &ResultRow> + Clone {
        self.rows.iter().filter(move |row| row.kind == kind)
    }

    /// Returns the permutation control of a detector's `row`.
    pub fn find_permutation_control(&self, row: &ResultRow) -> Option<&ResultRow> {
        self.filter_rows_by_kind(RowKind::Shuffled)
            .find(|control| control.name == row.name && control.variant == row.variant)
    }

    /// Returns the no-communities control for the variant of `row`.
    pub fn find_no_communities_control(&self, row: &ResultRow) -> Option<&ResultRow> {
        self.filter_rows_by_kind(RowKind::NoCommunities)
            .find(|control| control.variant == row.variant)
    }

    /// Returns the best direct row of `rows`, or the best incremental one if none is direct.
    pub(crate) fn find_best_direct_row<'a>(
        &self,
        rows: impl Iterator<Item = &'a ResultRow> + Clone,
    ) -> Option<&'a ResultRow> {
        let direct_rows =
            rows.clone().filter(|row| self.is_row_in_question(row, ComparisonQuestion::Direct));
        self.find_best_row(direct_rows).or_else(|| self.find_best_row(rows))
    }

    /// Returns the first of `rows` with the best mean in the primary metric.
    pub(crate) fn find_best_row<'a>(
        &self,
        rows: impl Iterator<Item = &'a ResultRow>,
    ) -> Option<&'a ResultRow> {
        let metric = self.primary_metric();
        let scored = rows
            .filter_map(|row| Some((metric.compute_gain(0.0, row.metric_mean(metric.name)?), row)));
        scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, row)| row)
    }
}
