//! The output of rendering a figure, which the web app displays.

use serde::{Deserialize, Serialize};

use super::number_format::format_decimal;
use super::{GraphDrawing, SandboxTool};
use crate::graph::Communities;
use crate::report::figures::ReportFigure;
use crate::util::text::format_thousands;

/// A figure rendered for one set of control values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RenderedFigure {
    /// The graph diagrams.
    pub panels: Vec<GraphPanel>,
    /// A one-line summary of the result.
    pub headline: String,
    /// An explanation of the current step or of the diagrams.
    pub explanation: String,
    /// The chart, if the figure has one.
    pub chart: Option<ReportFigure>,
    /// The values that the lesson's text and questions can reference.
    pub values: Vec<FigureValue>,
    /// The current step, if the figure is an animation.
    pub playback: Option<PlaybackState>,
    /// The editor's configuration, if the figure is a sandbox.
    pub sandbox: Option<SandboxConfig>,
    /// The dataset's name, size and source.
    pub data_description: String,
}

/// One diagram of a graph.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GraphPanel {
    /// The name of the detector or source of the communities.
    pub title: String,
    /// The SVG markup. Elements keep their order between steps.
    pub svg: String,
    /// The values displayed under the diagram.
    pub metrics: Vec<FigureValue>,
    /// The ids of each community's members.
    pub communities: Vec<Vec<String>>,
}

/// The current position in an animation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlaybackState {
    /// The index of the displayed step.
    pub step: u32,
    /// The index of the last step.
    pub last_step: u32,
    /// The duration of this step during playback, in milliseconds.
    pub duration_ms: u32,
}

/// The configuration of a sandbox's editor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SandboxConfig {
    /// The drawing before any edit.
    pub initial_drawing: GraphDrawing,
    /// The enabled tools.
    pub tools: Vec<SandboxTool>,
    /// The reference detector's name, and the drawing coloured by its communities.
    pub reference_solution: Option<(String, GraphDrawing)>,
}

/// A named numeric or text value of a figure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FigureValue {
    /// The `value` part of `{{figure.value}}`.
    pub name: String,
    /// The display label.
    pub label: String,
    /// The formatted value.
    pub text: String,
    /// The unrounded value, if it is numeric.
    pub number: Option<f64>,
}

impl RenderedFigure {
    /// Returns the value named `name`.
    pub fn find_value(&self, name: &str) -> Option<&FigureValue> {
        self.values.iter().find(|value| value.name == name)
    }
}

impl FigureValue {
    pub(super) fn from_text(name: &str, text: impl Into<String>) -> Self {
        let (name, label) = (name.replace('_', "-"), name.replace(['-', '_'], " "));
        Self { name, label, text: text.into(), number: None }
    }

    pub(super) fn from_count(name: &str, count: usize) -> Self {
        Self { number: Some(count as f64), ..Self::from_text(name, format_thousands(count as u64)) }
    }

    /// Creates the value `overlapping`, the number of nodes in more than one of `communities`.
    pub(super) fn from_overlap_count(communities: &Communities) -> Self {
        Self::from_count("overlapping", communities.overlapping_count())
            .with_label("overlapping nodes")
    }

    pub(super) fn from_metric(name: &str, number: Option<f64>) -> Self {
        Self::with_decimals(name, number, 3)
    }

    pub(super) fn with_decimals(name: &str, number: Option<f64>, decimals: usize) -> Self {
        let text = number.map_or("undefined".to_owned(), |number| format_decimal(number, decimals));
        Self { number, ..Self::from_text(name, text) }
    }

    /// Displays a dash if there is no number, for a step before the value is computed.
    #[must_use]
    pub(super) fn with_placeholder(self) -> Self {
        if self.number.is_some() { self } else { Self { text: "–".to_owned(), ..self } }
    }

    #[must_use]
    pub(super) fn with_label(self, label: &str) -> Self {
        Self { label: label.to_owned(), ..self }
    }

    /// Appends the suffix of `panel_index` to the name: `modularity`, `modularity-2`, and so on.
    #[must_use]
    pub(super) fn with_panel_suffix(self, panel_index: usize) -> Self {
        match panel_index {
            0 => self,
            _ => Self { name: format!("{}-{}", self.name, panel_index + 1), ..self },
        }
    }
}
