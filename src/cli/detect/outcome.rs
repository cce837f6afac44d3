//! The values that `commlab detect` computes, before they are formatted.

use serde::Serialize;

use crate::data::Dataset;
use crate::detect::Detection;
use crate::measure::{Centrality, CentralityScores, Stability};
use crate::settings::Settings;

pub struct DetectOutcome<'a> {
    pub dataset: &'a Dataset,
    pub settings: Settings,
    pub seed: u64,
    pub detection: Detection,
    /// Wall-clock time of the detection alone.
    pub seconds: f64,
    pub centralities: Vec<(Centrality, CentralityScores)>,
    pub centrality_seconds: f64,
    pub stability: Option<Stability>,
}

/// A detector's diagnostic. A value that is a `u32` is printed without a decimal point.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum DiagnosticValue {
    Count(u32),
    Number(f64),
}

impl From<f64> for DiagnosticValue {
    fn from(value: f64) -> Self {
        if value == f64::from(value as u32) {
            Self::Count(value as u32)
        } else {
            Self::Number(value)
        }
    }
}
