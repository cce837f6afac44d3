//! Requests that run a study's jobs and compute its predictions.

use serde::{Deserialize, Serialize};

use super::dispatch::WorkerRequest;
use super::message::build_protocol_error;
use super::state::WorkerState;
use crate::graph::Communities;
use crate::progress::Progress;
use crate::study::{JobAssignment, JobOutput, Study};
use crate::task::{PredictionTarget, anomaly, find_descriptor};
use crate::{Error, Result};

/// Runs one job of a study.
#[derive(Serialize, Deserialize)]
pub struct JobRequest(pub Study, pub JobAssignment);

impl WorkerRequest for JobRequest {
    const NAME: &str = "run-job";
    type Output = JobOutput;

    fn run(self, state: &mut WorkerState, progress: &mut dyn Progress) -> Result<JobOutput> {
        state.get_or_create_runner(self.0)?.run_job(self.1, progress)
    }
}

/// Computes one result row's predictions for `pairs`. See [`Runner::predict`].
///
/// [`Runner::predict`]: crate::study::Runner::predict
#[derive(Serialize, Deserialize)]
pub struct PairPredictionRequest {
    pub study: Study,
    pub row_id: String,
    pub pairs: Vec<[u32; 2]>,
}

impl WorkerRequest for PairPredictionRequest {
    const NAME: &str = "predict-pairs";
    /// The prediction rows in row-major order, with the task's columns.
    type Output = Vec<f64>;

    fn run(self, state: &mut WorkerState, progress: &mut dyn Progress) -> Result<Vec<f64>> {
        Ok(state
            .get_or_create_runner(self.study)?
            .predict(&self.row_id, self.pairs, progress)?
            .collect_sorted_rows()
            .concat())
    }
}

/// Attaches all predictions of the row with this id as CSV, with the original node ids.
#[derive(Serialize, Deserialize)]
pub struct PredictionExportRequest(pub Study, pub String);

impl WorkerRequest for PredictionExportRequest {
    const NAME: &str = "export-predictions";
    type Output = ();

    fn run(self, state: &mut WorkerState, progress: &mut dyn Progress) -> Result<()> {
        let (runner, mut csv) = (state.get_or_create_runner(self.0)?, Vec::new());
        let predictions = runner.predict(&self.1, Vec::new(), progress)?;
        let file_name = "predictions.csv";
        predictions
            .write_csv(runner.data(), &mut csv)
            .map_err(|error| Error::from_io(file_name, "cannot be written", &error))?;
        state.attach_bytes(file_name.to_owned(), &csv)
    }
}

/// Returns the communities that [`PairPredictionRequest`] uses for the row with this id.
#[derive(Serialize, Deserialize)]
pub struct RowCommunitiesRequest(pub Study, pub String);

impl WorkerRequest for RowCommunitiesRequest {
    const NAME: &str = "get-row-communities";
    type Output = Communities;

    fn run(self, state: &mut WorkerState, progress: &mut dyn Progress) -> Result<Communities> {
        state.get_or_create_runner(self.0)?.detect_row_communities(&self.1, progress)
    }
}

/// The outcome of a node's prediction in the fold in which it was a test node.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum PredictionOutcome {
    /// An anomaly that was flagged.
    TruePositive,
    /// An anomaly that was not flagged.
    FalseNegative,
    /// A normal node that was flagged.
    FalsePositive,
    /// A normal node that was not flagged.
    TrueNegative,
    /// The predicted class equals the label.
    Correct,
    /// The predicted class differs from the label.
    Incorrect,
    /// A node whose label is not known.
    Unlabelled,
}

impl PredictionOutcome {
    /// Every outcome, in legend order.
    pub const ALL: [Self; 7] = [
        Self::TruePositive,
        Self::FalseNegative,
        Self::FalsePositive,
        Self::TrueNegative,
        Self::Correct,
        Self::Incorrect,
        Self::Unlabelled,
    ];

    fn from_prediction(label: f64, predicted: f64, anomaly_class: Option<f64>) -> Self {
        match anomaly_class
            .map(|anomaly_class| (label == anomaly_class, predicted == anomaly_class))
        {
            _ if label.is_nan() => Self::Unlabelled,
            Some((true, true)) => Self::TruePositive,
            Some((true, false)) => Self::FalseNegative,
            Some((false, true)) => Self::FalsePositive,
            Some((false, false)) => Self::TrueNegative,
            None if label == predicted => Self::Correct,
            None => Self::Incorrect,
        }
    }
}

/// Returns each node's [`PredictionOutcome`] for the row with this id.
#[derive(Serialize, Deserialize)]
pub struct PredictionOutcomesRequest(pub Study, pub String);

impl WorkerRequest for PredictionOutcomesRequest {
    const NAME: &str = "classify-predictions";
    type Output = Vec<PredictionOutcome>;

    fn run(
        self,
        state: &mut WorkerState,
        progress: &mut dyn Progress,
    ) -> Result<Vec<PredictionOutcome>> {
        let (data, task) = (state.load_dataset()?, &self.0.task);
        if find_descriptor(task.name())?.prediction_target != PredictionTarget::Nodes {
            return Err(build_protocol_error("the task does not predict node labels"));
        }
        let labels = data.labels.as_ref().filter(|_| task.name() == anomaly::DESCRIPTOR.about.name);
        let anomaly_class =
            labels.map(|labels| anomaly::find_anomaly_class(task, labels)).transpose()?;
        let mut outcomes = vec![PredictionOutcome::Unlabelled; data.graph.node_count()];
        for row in state
            .get_or_create_runner(self.0)?
            .predict(&self.1, Vec::new(), progress)?
            .collect_named_rows()
        {
            let [node, label, predicted] = ["node", "label", "predicted"].map(|column| row[column]);
            outcomes[node as usize] =
                PredictionOutcome::from_prediction(label, predicted, anomaly_class.map(f64::from));
        }
        Ok(outcomes)
    }
}
