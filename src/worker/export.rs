//! Requests that export files.

use serde::{Deserialize, Serialize};

use super::dispatch::WorkerRequest;
use super::state::WorkerState;
use crate::graph::Communities;
use crate::io::export::{Export, Form};
use crate::layout::Point;
use crate::measure::{Centrality, Sampling, centralities};
use crate::progress::Progress;
use crate::study::Study;
use crate::{Error, Result};

/// Serializes the dataset as `format` and attaches it to the response. Formats with node attributes
/// also get every within-community centrality.
#[derive(Serialize, Deserialize)]
pub struct DatasetExportRequest {
    pub format: Form,
    /// The name of the detector that found `communities`.
    pub detector: String,
    pub communities: Communities,
    /// The layout position of each node, if the full graph is drawn.
    pub positions: Option<Vec<Point>>,
}

impl WorkerRequest for DatasetExportRequest {
    const NAME: &str = "export-dataset";
    type Output = ();

    fn run(self, state: &mut WorkerState, progress: &mut dyn Progress) -> Result<()> {
        let dataset = state.load_dataset()?;
        let requested: &[_] = if self.format.has_attributes() { &Centrality::ALL } else { &[] };
        let scores = centralities(
            &dataset.graph,
            &self.communities,
            requested,
            Sampling::default(),
            progress,
        )?;
        let attributes: Vec<_> = requested
            .iter()
            .zip(&scores)
            .map(|(centrality, scores)| (centrality.name(), &scores.values[..]))
            .collect();
        let export = Export {
            communities: Some((&self.detector, &self.communities)),
            node_metrics: &attributes,
            positions: self.positions.as_deref(),
            ..Export::of(&dataset)
        };
        let mut bytes = Vec::new();
        export.write(self.format, &mut bytes).map_err(|error| Error::Data(error.to_string()))?;
        state.attach_bytes(self.format.extension().to_owned(), &bytes)
    }
}

/// Serializes a study as TOML and attaches it to the response.
#[derive(Serialize, Deserialize)]
pub struct StudyExportRequest(pub Study);

impl WorkerRequest for StudyExportRequest {
    const NAME: &str = "export-study";
    type Output = ();

    fn run(self, state: &mut WorkerState, _: &mut dyn Progress) -> Result<()> {
        state.attach_bytes("study.toml".to_owned(), self.0.to_toml()?.as_bytes())
    }
}
