//! The static description of a task: its inputs, variants, baselines and metrics.

use serde::Serialize;

use super::{DataSummary, EquivalenceMargin, Metric, Task};
use crate::settings::{Descriptor, Settings, Spec};
use crate::util::text::format_thousands;
use crate::{Error, Hint, Result};

/// The static description of a task: one entry of [`CATALOGUE`](super::CATALOGUE).
#[derive(Debug, Serialize)]
pub struct TaskDescriptor {
    /// The task's name, summary, source and settings.
    pub about: &'static Descriptor,
    /// The data that it needs besides a graph.
    #[serde(rename = "needs")]
    pub required_data: RequiredData,
    /// The name of a built-in sample that supports it.
    pub sample: &'static str,
    /// The singular noun for its variants, such as `model`.
    #[serde(rename = "variant_word")]
    pub variant_label: &'static str,
    /// The methods by which it uses communities.
    pub variants: &'static [VariantInfo],
    /// Whether the last variant is the incremental one: a strong community-free model with
    /// community features added. The others are direct. Otherwise every variant is both.
    pub has_incremental_variant: bool,
    /// The community-free reference methods.
    pub baselines: &'static [VariantInfo],
    /// A reference method that reads a detector's communities directly, with one row per detector.
    pub detector_baseline: Option<VariantInfo>,
    /// Its metrics. The first is the primary metric, which the verdict tests.
    pub metrics: &'static [Metric],
    /// The smallest difference in the primary metric that is practically relevant.
    pub margin: EquivalenceMargin,
    /// The kind of entity that it predicts.
    #[serde(rename = "subject")]
    pub prediction_target: PredictionTarget,
    /// The name and type of each column of its predictions.
    pub columns: &'static [(&'static str, PredictionColumnKind)],
    /// Incremented whenever the scores for a seed change, which invalidates cached job outputs.
    pub version: u32,
    /// Creates the task from validated settings.
    #[serde(skip)]
    pub build: fn(&Settings) -> Box<dyn Task>,
}

/// The description of a variant or a baseline.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct VariantInfo {
    /// The name in results and on the command line.
    pub name: &'static str,
    /// The name in running text.
    pub title: &'static str,
    /// A one-sentence explanation.
    pub summary: &'static str,
}

/// The data that a task needs besides a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RequiredData {
    /// Only the graph.
    Graph,
    /// Users' ratings of items.
    Ratings,
    /// Nodes' labels.
    Labels,
}

/// The kind of entity that a task predicts. It determines what a split without a test set predicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PredictionTarget {
    /// The requested pairs of nodes.
    NodePairs,
    /// The requested pairs of a user and an item.
    UserItemPairs,
    /// The unlabelled nodes.
    Nodes,
    /// A ranked list of items for every user.
    #[serde(rename = "lists")]
    RankedLists,
}

/// The type of a column of predictions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PredictionColumnKind {
    /// A node index.
    Node,
    /// An item index.
    Item,
    /// A class index.
    Class,
    /// A real number.
    Number,
    /// A real number by which the rows are sorted, in descending order.
    Rank,
}

impl TaskDescriptor {
    /// The metric that the verdict tests.
    pub fn primary_metric(&self) -> &'static Metric {
        &self.metrics[0]
    }

    /// Returns the index of the prediction column `name`, which must be one of [`Self::columns`].
    pub(crate) fn find_column_index(&self, name: &str) -> usize {
        let index = self.columns.iter().position(|column| column.0 == name);
        index.unwrap_or_else(|| panic!("the {} task has no column {name}", self.about.name))
    }

    /// The incremental variant, if it is distinct from the direct ones.
    pub fn incremental_variant(&self) -> Option<&'static VariantInfo> {
        self.variants.last().filter(|_| self.has_incremental_variant)
    }

    /// Returns the variants that the settings of `spec` allow; all of them if those are invalid.
    pub fn list_variants(&self, spec: &Spec) -> &'static [VariantInfo] {
        let task = self.about.validate_spec(spec).map(|settings| (self.build)(&settings));
        let excludes_last = task.is_ok_and(|task| !task.supports_incremental_variant());
        &self.variants[..self.variants.len() - usize::from(excludes_last)]
    }

    /// Checks that `data` has edges, and the ratings or labels that this task needs.
    pub(crate) fn check_required_data(&self, data: &DataSummary) -> Result<()> {
        let task = self.about.name;
        let build_missing_file_error = |key: &str, columns: &str| {
            Error::Data(format!(
                "the {task} task needs {key}, and this data has none. Add a file of {columns}, or \
                 choose the link task, which needs only a graph"
            ))
            .with_hint(Hint::AddFile(key.to_owned()))
        };
        let message = match self.required_data {
            RequiredData::Ratings if data.ratings == 0 => {
                return Err(build_missing_file_error("ratings", "user, item and rating"));
            }
            RequiredData::Ratings if data.raters_with_edge == 0 && data.edges > 0 => format!(
                "the ratings and the graph have no user in common: none of the {} users with a \
                 rating has an edge. Check that both files use the same ids, and that the \
                 ratings' columns are user, item, rating",
                format_thousands(data.raters)
            ),
            RequiredData::Labels if data.classes.is_empty() => {
                return Err(build_missing_file_error("labels", "node and label"));
            }
            RequiredData::Labels if data.classes.len() == 1 => format!(
                "the {task} task needs at least two classes, but the only label is \"{}\". Label \
                 nodes of the other classes too: a node without a label counts as unknown, not \
                 as normal",
                data.classes[0].0
            ),
            RequiredData::Labels if data.labelled_with_edge == 0 && data.edges > 0 => {
                "the labels and the graph have no node in common: no labelled node has an edge. \
                 Check that both files use the same ids, and that the labels' columns are node, \
                 label"
                    .to_owned()
            }
            _ if data.edges == 0 => "the graph has no edges, so there are no communities to \
                compare. Check that the file is the edge list"
                .to_owned(),
            _ => return Ok(()),
        };
        Err(Error::Data(message))
    }
}
