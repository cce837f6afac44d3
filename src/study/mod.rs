//! Studies: comparisons of detectors on a task, and their results.
//!
//! Use [`Study::run`], or an [`Execution`] for progress, cancellation, caching and custom
//! detectors.
//!
//! Internally, a `Plan` lists the jobs, a `Scheduler` assigns them and aggregates their outputs,
//! and a `Runner` runs them where the data is, which in the web app is a worker. The `report`
//! module then adds the text.

mod aggregate;
pub(crate) mod analysis;
mod cache;
mod job;
mod note;
mod plan;
mod predict;
mod results;
pub(crate) mod results_file;
pub(crate) mod runner;
pub(crate) mod scheduler;
pub(crate) mod study_file;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use crate::execution::Execution;
pub use crate::task::DataSummary;
pub(crate) use aggregate::AggregatedResults;
pub(crate) use analysis::correlation::MIN_DETECTORS_FOR_CORRELATION;
pub(crate) use analysis::properties::{COMMUNITY_PROPERTIES, CommunityProperty};
pub use analysis::properties::{CorrelationAnalysis, PropertyCorrelation};
pub(crate) use analysis::ranking::DetectorRanking;
pub(crate) use analysis::verdict::VERDICT_METHOD_VERSION;
pub use analysis::verdict::{
    BaselineTest, ComparisonQuestion, ControlComparison, DetectorTest, EffectEstimate,
    QuestionResult, TestOutcome, Verdict,
};
pub use cache::{JobCache, MemoryJobCache};
pub use job::{CacheKey, JobActivity, JobOutput};
pub(crate) use job::{CommunitySource, Job, JobAssignment, SerializedCommunities};
pub(crate) use note::StudyNote;
pub(crate) use plan::Plan;
pub use results::{
    DetectorResult, DetectorRun, MetricSummary, ParameterSweep, ResultRow, Results, RowKind,
};
pub(crate) use results::{FORMAT_VERSION, strip_detector_settings};
pub(crate) use results_file::ResultsFile;
pub(crate) use runner::{PreparedJob, Runner};
pub(crate) use scheduler::Scheduler;
pub use scheduler::StudyProgress;
pub(crate) use study_file::StudyFile;

use crate::detect::PAPER_DETECTORS;
use crate::io::Request;
use crate::settings::Spec;

/// The configuration of a comparison. Its fields are the keys of a study file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct Study {
    /// A heading for the results.
    pub title: Option<String>,
    /// The task with its settings, such as `trust:negatives=uniform`. `auto` chooses one that the
    /// data supports.
    pub task: Spec,
    /// The detectors with their settings. Several values for a setting make a sweep, and `all`
    /// expands to every built-in detector.
    pub detectors: Vec<Spec>,
    /// The task's variants to run; all of them if this is empty.
    pub variants: Vec<String>,
    /// The number of cross-validation folds.
    pub folds: u32,
    /// The number of repeats of cross-validation. More repeats can detect smaller differences.
    pub repeats: u32,
    /// The number of runs of each detector, which the folds share. By default each fold has its
    /// own, so that the intervals include the detector's seed variance.
    pub detector_runs: Option<u32>,
    /// The seed from which every job's seed is derived.
    pub seed: u64,
    /// The smallest relevant difference in the primary metric; by default the task's margin.
    pub margin: Option<f64>,
    /// The layout of the result tables.
    pub layout: TableLayout,
    /// For the paper's layout of trust results: each detector's fixed threshold, a multiple of
    /// 0.05.
    pub thresholds: BTreeMap<String, f64>,
    /// For the paper's layout: published scores by row id and metric, which are printed beside
    /// ours.
    pub published: BTreeMap<String, BTreeMap<String, f64>>,
    /// The source of the data. The library only records it; the dataset is passed separately.
    pub data: Option<Request>,
}

/// The layout of the result tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TableLayout {
    /// Each row with its interval, beside its controls.
    #[default]
    Standard,
    /// As in the paper's Tables 2, 4, 6 and 7.
    Paper,
}

impl Default for Study {
    /// Returns a study of the paper's five detectors on trust prediction, over five folds.
    fn default() -> Self {
        Self {
            title: None,
            task: Spec::from_name("trust"),
            detectors: PAPER_DETECTORS.map(Spec::from_name).into(),
            variants: Vec::new(),
            folds: 5,
            repeats: 1,
            detector_runs: None,
            seed: 0,
            margin: None,
            layout: TableLayout::Standard,
            thresholds: BTreeMap::new(),
            published: BTreeMap::new(),
            data: None,
        }
    }
}

impl Study {
    /// Creates a study of `task` with `detectors`, each written `name[:key=value,...]`.
    ///
    /// # Errors
    /// If a spec has invalid syntax. Names and values are validated by [`Self::check`].
    pub fn new(task: &str, detectors: &[&str]) -> crate::Result<Self> {
        let detectors = detectors.iter().map(|spec| spec.parse()).collect::<crate::Result<_>>()?;
        Ok(Self { task: task.parse()?, detectors, ..Self::default() })
    }
}
