//! Caveats about a study as a whole. `report` renders them as text.

use crate::task::TaskNote;

/// A caveat about a study's design or data.
#[derive(Clone, Debug, PartialEq)]
pub enum StudyNote {
    /// The task was `auto`, and the one with this name was selected.
    DefaultTask(&'static str),
    /// A caveat from the task's check of the data.
    Task(TaskNote),
    /// A generator produced the data.
    SyntheticData,
    /// The protocol shows the test edges to detectors and baselines.
    TestEdgeLeakage,
    /// Imported communities were detected on a graph that includes the test edges.
    ImportedLeakage,
    /// `detector-runs` is ignored, because each fold has its own training graph.
    DetectorRunsIgnored,
    /// Negative pairs are sampled uniformly instead of by degree.
    UniformNegatives,
    /// All folds share one run of each detector.
    SingleDetectorRun,
    /// Only `complete_count` of `split_count` folds have finished.
    Unfinished { complete_count: usize, split_count: u32 },
}
