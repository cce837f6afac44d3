//! Requests that load or generate a dataset.

use serde::{Deserialize, Serialize};

use super::dispatch::WorkerRequest;
use super::message::serialize_body;
use super::state::{WorkerState, read_blob};
use crate::data::{self, Dataset, Limits};
use crate::detect::{self, ProgressOnlyObserver};
use crate::graph::Communities;
use crate::io::{Account, Files, NamedFile, Refusal, Request};
use crate::lesson::SiteDataset;
use crate::progress::{Progress, map_progress_range};
use crate::settings::Spec;
use crate::study::DataSummary;
use crate::{Error, Hint, Result};

/// The main thread's summary of a dataset. The dataset itself is the response's attachment.
#[derive(Serialize, Deserialize)]
pub struct DatasetInfo {
    pub summary: DataSummary,
    pub import_report: Account,
    /// Whether the dataset has ground-truth communities.
    pub has_truth: bool,
    /// The communities that every result's colours are matched to, which keeps colours stable while
    /// a setting changes: the ground truth, or else Louvain's result.
    pub reference_communities: Communities,
}

fn attach_dataset(
    dataset: &Dataset,
    import_report: Account,
    state: &mut WorkerState,
    progress: &mut dyn Progress,
) -> Result<DatasetInfo> {
    let bytes = serialize_body(dataset)?;
    state.attach_bytes(format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&bytes)), &bytes)?;
    let reference_communities = match &dataset.truth {
        Some(truth) => truth.clone(),
        None => {
            let louvain = detect::build(&Spec::from_name("louvain"))?;
            louvain.detect(&dataset.graph, 0, &mut ProgressOnlyObserver(progress))?.communities
        }
    };
    let (summary, has_truth) = (DataSummary::from_dataset(dataset), dataset.truth.is_some());
    Ok(DatasetInfo { summary, import_report, has_truth, reference_communities })
}

/// Generates a built-in sample.
#[derive(Serialize, Deserialize)]
pub struct SampleGenerationRequest(pub Spec);

impl WorkerRequest for SampleGenerationRequest {
    const NAME: &str = "generate-sample";
    type Output = DatasetInfo;

    fn run(self, state: &mut WorkerState, progress: &mut dyn Progress) -> Result<DatasetInfo> {
        let dataset =
            data::sample(&self.0, &Limits::BROWSER, &mut map_progress_range(progress, 0.0, 0.8))?;
        attach_dataset(
            &dataset,
            Account::default(),
            state,
            &mut map_progress_range(progress, 0.8, 1.0),
        )
    }
}

/// Rejects `file_name` before it is read if `byte_count` exceeds the web app's size limit.
pub fn check_input_size(file_name: &str, byte_count: f64) -> Result<()> {
    let (size_mb, limit_mb) = ((byte_count / 1e6).ceil(), Limits::BROWSER.bytes as f64 / 1e6);
    if size_mb <= limit_mb {
        return Ok(());
    }
    let message = format!("{size_mb} MB exceeds the web app's limit of {limit_mb} MB");
    Err(Error::in_file(file_name, message).with_hint(Hint::UseCommandLine))
}

/// Imports the attached files. The second field is the manifest entry, for a site dataset.
#[derive(Serialize, Deserialize)]
pub struct DatasetLoadRequest(pub Request, pub Option<SiteDataset>);

impl WorkerRequest for DatasetLoadRequest {
    const NAME: &str = "load-dataset";
    type Output = Result<DatasetInfo, Refusal>;

    fn run(self, state: &mut WorkerState, progress: &mut dyn Progress) -> Result<Self::Output> {
        let names: Vec<&str> = state.attachments.iter().map(|file| file.name.as_str()).collect();
        let byte_count = state.attachments.iter().map(|file| file.blob.size()).sum();
        check_input_size(&names.join(", "), byte_count)?;
        let files = state
            .attachments
            .iter()
            .map(|file| Ok(NamedFile::new(&file.name, read_blob(file)?.to_vec())));
        let files = files.collect::<Result<Vec<_>>>()?;
        let loaded = data::load(
            &self.0,
            Files::Memory(&files),
            &Limits::BROWSER,
            &mut map_progress_range(progress, 0.0, 0.8),
        );
        drop(files);
        match loaded {
            Ok(mut loaded) => {
                self.1.inspect(|site_dataset| site_dataset.apply_metadata(&mut loaded.dataset));
                attach_dataset(
                    &loaded.dataset,
                    loaded.account,
                    state,
                    &mut map_progress_range(progress, 0.8, 1.0),
                )
                .map(Ok)
            }
            Err(error) => match self.1 {
                Some(site_dataset) => Err(site_dataset.convert_refusal(error)),
                None => Ok(Err(error)),
            },
        }
    }
}
