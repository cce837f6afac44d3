//! Requests that detect and measure communities.

use serde::{Deserialize, Serialize};
use web_time::Instant;

use super::dispatch::WorkerRequest;
use super::state::WorkerState;
use crate::data::{Dataset, GROUND_TRUTH_NAME};
use crate::detect::{self, Detection, ProgressOnlyObserver};
use crate::graph::Communities;
use crate::measure::{
    Agreement, Centrality, Quality, Sampling, Stability, centralities, most_central,
};
use crate::progress::Progress;
use crate::settings::Spec;
use crate::{Error, Result};

/// The spec name that selects imported communities. Its `number` setting is their 1-based index.
pub const IMPORTED: &str = "imported";
/// Maximum number of communities, largest first, for which per-community measures are returned.
pub const MAX_DETAILED_COMMUNITIES: usize = 2_000;
/// Number of seeds that [`StabilityRequest`] runs.
pub const STABILITY_RUN_COUNT: usize = 10;

/// Runs a detector spec with a seed, or returns the ground-truth or imported communities.
#[derive(Clone, Serialize, Deserialize)]
pub struct DetectionRequest(pub Spec, pub u64);

/// The detected communities and their measures.
#[derive(Serialize, Deserialize)]
pub struct DetectionResponse {
    /// The detector's output.
    pub detection: Detection,
    /// The detection time, excluding the measures.
    pub seconds: f64,
    /// The quality measures, with at most [`MAX_DETAILED_COMMUNITIES`] per-community entries.
    pub quality: Quality,
    /// For each of those communities, the index and name of the member of highest internal degree.
    pub centres: Vec<(u32, String)>,
}

impl DetectionRequest {
    fn run_detector(&self, data: &Dataset, progress: &mut dyn Progress) -> Result<Detection> {
        let Self(spec, seed) = self;
        let provided = match spec.name() {
            GROUND_TRUTH_NAME => data.truth.as_ref(),
            IMPORTED => {
                let position =
                    spec.get_value("number").and_then(|number| number.parse::<usize>().ok());
                position
                    .and_then(|position| data.imported.get(position.checked_sub(1)?))
                    .map(|file| &file.communities)
            }
            _ => {
                return detect::build(spec)?.detect(
                    &data.graph,
                    *seed,
                    &mut ProgressOnlyObserver(progress),
                );
            }
        };
        let missing_error =
            || Error::Data(format!("the dataset has no communities for \"{spec}\""));
        Ok(provided.ok_or_else(missing_error)?.clone().into())
    }
}

impl WorkerRequest for DetectionRequest {
    const NAME: &str = "detect";
    type Output = DetectionResponse;

    fn run(
        self,
        state: &mut WorkerState,
        progress: &mut dyn Progress,
    ) -> Result<DetectionResponse> {
        let (data, start_time) = (state.load_dataset()?, Instant::now());
        let detection = self.run_detector(&data, progress)?;
        let (seconds, communities) = (start_time.elapsed().as_secs_f64(), &detection.communities);
        let mut quality = Quality::of(&data.graph, communities);
        quality.communities.truncate(MAX_DETAILED_COMMUNITIES);
        let (requested, no_progress) = ([Centrality::Degree], &mut crate::progress::Unwatched);
        let degrees =
            centralities(&data.graph, communities, &requested, Sampling::default(), no_progress)?;
        let centres = (0..quality.communities.len() as u32).map(|community| {
            let member_degrees =
                &degrees[0].values[communities.member_lists().item_range(community)];
            let centre = communities.members(community)[most_central(member_degrees)];
            (centre, data.display_name(centre).to_owned())
        });
        Ok(DetectionResponse { centres: centres.collect(), detection, seconds, quality })
    }
}

/// Computes the pairwise agreement of detection results. The flag marks the ground truth, against
/// which only the nodes that it covers are scored.
#[derive(Serialize, Deserialize)]
pub struct AgreementRequest(pub Vec<(Communities, bool)>);

impl WorkerRequest for AgreementRequest {
    const NAME: &str = "compute-agreement";
    /// A lower triangular matrix: row `i` has the agreements with results `0..=i`.
    type Output = Vec<Vec<Agreement>>;

    fn run(self, _: &mut WorkerState, _: &mut dyn Progress) -> Result<Self::Output> {
        let agreement = |a: &(Communities, bool), b: &(Communities, bool)| match (a, b) {
            ((truth, true), (detected, _)) | ((detected, _), (truth, true)) => {
                Agreement::with_truth(detected, truth)
            }
            _ => Agreement::between(&a.0, &b.0),
        };
        let row = |(index, a)| self.0[..=index].iter().map(|b| agreement(a, b)).collect();
        Ok(self.0.iter().enumerate().map(row).collect())
    }
}

/// Runs a detector with [`STABILITY_RUN_COUNT`] seeds and compares the results.
#[derive(Serialize, Deserialize)]
pub struct StabilityRequest(pub DetectionRequest);

impl WorkerRequest for StabilityRequest {
    const NAME: &str = "compute-stability";
    type Output = Stability;

    fn run(self, state: &mut WorkerState, progress: &mut dyn Progress) -> Result<Stability> {
        let DetectionRequest(spec, seed) = self.0;
        let (detector, data) = (detect::build(&spec)?, state.load_dataset()?);
        detect::stability(&*detector, &data.graph, seed, STABILITY_RUN_COUNT, progress)
    }
}
