//! Jobs and their outputs. All are serializable, for web workers and the disk cache.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::DetectorRun;
use crate::graph::Communities;
use crate::task::FoldScore;
use crate::{Error, Result};

/// One unit of work of a [`Plan`](super::Plan): a pure function of the data and the study.
///
/// `detector` indexes the plan's detectors, which include imported communities. A *run* is one
/// detection by each detector, with the folds that share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the fields are indexes into the plan")]
pub enum Job {
    /// Detects the communities of one detector.
    Detect { run: u32, detector: u32 },
    /// Computes centralities or features from communities, and scores each variant on the run's
    /// folds.
    Score { run: u32, source: CommunitySource },
}

impl Job {
    /// The index of the job's run.
    pub fn run_index(self) -> u32 {
        let (Self::Detect { run, .. } | Self::Score { run, .. }) = self;
        run
    }

    /// The detect job whose communities this job needs.
    pub fn dependency(self) -> Option<Job> {
        match self {
            Self::Score { run, source } => {
                source.detector_index().map(|detector| Self::Detect { run, detector })
            }
            Self::Detect { .. } => None,
        }
    }
}

/// The communities that a score job uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum CommunitySource {
    /// Those of the detector with this index.
    Detector(u32),
    /// Those of the detector with this index, with the nodes permuted within degree strata.
    Shuffled(u32),
    /// One community of all nodes.
    NoCommunities,
    /// None: the job scores the task's baselines.
    Baselines,
}

impl CommunitySource {
    pub(super) fn detector_index(self) -> Option<u32> {
        match self {
            Self::Detector(detector) | Self::Shuffled(detector) => Some(detector),
            Self::NoCommunities | Self::Baselines => None,
        }
    }
}

/// What a running job does. Its `Display` is a short phrase for a progress indicator.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum JobActivity {
    /// Running the detector with this name.
    Detecting(String),
    /// Scoring the communities of the detector with this name.
    ScoringDetector(String),
    /// Scoring the permutation control of the detector with this name.
    ScoringShuffled(String),
    /// Scoring the no-communities control.
    ScoringNoCommunities,
    /// Scoring the task's baselines.
    ScoringBaselines,
}

/// A job with its input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobAssignment {
    /// The job to run.
    pub job: Job,
    /// The communities of [`Job::dependency`].
    pub communities: Option<SerializedCommunities>,
}

/// The version of the encoding of [`JobOutput`]. It is part of every [`CacheKey`]; increment it
/// when the encoding changes, so that entries from an earlier build are cache misses.
pub(super) const JOB_OUTPUT_VERSION: u32 = 2;

/// The method name of a no-communities control that all variants share.
pub(super) const SHARED_CONTROL_METHOD: &str = "no-communities";

/// The score on each of a run's folds, by the name of the variant or baseline.
pub(super) type MethodScores = BTreeMap<String, Vec<FoldScore>>;

/// The output of a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum JobOutput {
    /// Communities, and the record of the run that found them.
    Detected(SerializedCommunities, DetectorRun),
    /// The scores of each method, and the job's duration in seconds.
    Scored(MethodScores, f64),
}

/// Serialized communities, which the scheduler stores and forwards without decoding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SerializedCommunities(Arc<[u8]>);

impl SerializedCommunities {
    pub(super) fn new(communities: &[Communities]) -> Self {
        Self(postcard::to_stdvec(communities).expect("serializing arrays cannot fail").into())
    }

    /// Returns the communities of the task's graph, then those of its inner graph if it was used.
    ///
    /// # Errors
    /// If the bytes are corrupt.
    pub fn decode(&self) -> Result<Vec<Communities>> {
        postcard::from_bytes(&self.0)
            .map_err(|error| Error::Failed(format!("cached communities are corrupt: {error}")))
    }
}

/// A hash of every input of a job: data, settings, seed, and algorithm and encoding versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CacheKey(pub u128);

impl std::fmt::Display for CacheKey {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:032x}", self.0)
    }
}
