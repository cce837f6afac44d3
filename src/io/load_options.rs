//! The options of an import: which data to load, and overrides for its plan.

use serde::{Deserialize, Deserializer, Serialize};

use super::plan::ColumnKey;
use super::{DecimalSeparator, FieldSeparator, MissingWeightPolicy, TableRole};
use crate::data::SAMPLE_PREFIX;
use crate::settings::Spec;
use crate::{Error, Result};

/// The value that disables an optional column or convention.
pub(crate) const NONE_VALUE: &str = "none";

/// Which files or sample make a dataset. It is the `[data]` table of a study file, and each key
/// is also a flag of the command line.
///
/// A column is given by its name or its 1-based position.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct Request {
    /// A file, a directory or zip that holds a dataset, or `sample:NAME[:key=value,...]`
    #[cfg_attr(feature = "cli", arg(skip))]
    pub graph: String,
    /// Ratings: a table of user, item and rating, or a .mat file
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub ratings: Option<String>,
    /// The class of some or all nodes: a table of node and label, or a .mat or .npz file
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub labels: Option<String>,
    /// The ground-truth communities: a table of node and community, one community per line, or CDlib's JSON
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub truth: Option<String>,
    /// Communities found by another program, in the same forms as --truth; can be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    #[serde(deserialize_with = "deserialize_file_list")]
    pub communities: Vec<String>,
    /// A table of nodes with their display names and other attributes
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub nodes: Option<String>,
    /// The file, sheet or variable that holds the graph, where GRAPH has several
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME", help_heading = READING_HELP_HEADING))]
    pub graph_part: Option<String>,
    /// The column of source nodes: a name, or a position from 1
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN", help_heading = READING_HELP_HEADING))]
    #[serde(deserialize_with = "deserialize_column")]
    pub source_column: Option<String>,
    /// The column of target nodes
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN", help_heading = READING_HELP_HEADING))]
    #[serde(deserialize_with = "deserialize_column")]
    pub target_column: Option<String>,
    /// The column or attribute of edge weights, or "none"
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN", help_heading = READING_HELP_HEADING))]
    #[serde(deserialize_with = "deserialize_column")]
    pub weight_column: Option<String>,
    /// The ratings' column of users
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN", help_heading = READING_HELP_HEADING))]
    #[serde(deserialize_with = "deserialize_column")]
    pub user_column: Option<String>,
    /// The ratings' column of items
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN", help_heading = READING_HELP_HEADING))]
    #[serde(deserialize_with = "deserialize_column")]
    pub item_column: Option<String>,
    /// The column of ratings, or "none" to count every row as 1
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN", help_heading = READING_HELP_HEADING))]
    #[serde(deserialize_with = "deserialize_column")]
    pub rating_column: Option<String>,
    /// The column of node ids in tables of nodes, labels and communities
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN", help_heading = READING_HELP_HEADING))]
    #[serde(deserialize_with = "deserialize_column")]
    pub node_column: Option<String>,
    /// The column or node attribute of labels, or "none"
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN", help_heading = READING_HELP_HEADING))]
    #[serde(deserialize_with = "deserialize_column")]
    pub label_column: Option<String>,
    /// The column or node attribute of ground-truth communities, or "none"
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN", help_heading = READING_HELP_HEADING))]
    #[serde(deserialize_with = "deserialize_column")]
    pub truth_column: Option<String>,
    /// The column of communities in the files of --communities
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN", help_heading = READING_HELP_HEADING))]
    #[serde(deserialize_with = "deserialize_column")]
    pub community_column: Option<String>,
    /// The column or node attribute of display names, or "none"
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN", help_heading = READING_HELP_HEADING))]
    #[serde(deserialize_with = "deserialize_column")]
    pub name_column: Option<String>,
    /// What to do with edge weights [default: use them, and reject negative ones]
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true, help_heading = READING_HELP_HEADING))]
    pub weights: Option<WeightPolicy>,
    /// Whether edges are directed [default: as the file declares, else yes]
    #[cfg_attr(feature = "cli", arg(long, value_name = "yes|no", value_parser = create_bool_parser(), hide_possible_values = true, help_heading = READING_HELP_HEADING))]
    #[serde(deserialize_with = "deserialize_bool")]
    pub directed: Option<bool>,
    /// Whether the first row of the graph's table names its columns [default: inferred]
    #[cfg_attr(feature = "cli", arg(long, value_name = "yes|no", value_parser = create_bool_parser(), hide_possible_values = true, help_heading = READING_HELP_HEADING))]
    #[serde(deserialize_with = "deserialize_bool")]
    pub header: Option<bool>,
    /// How text files list communities [default: inferred]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FORM", ignore_case = true, help_heading = READING_HELP_HEADING))]
    pub community_form: Option<CommunityFormat>,
    /// The encoding of text without a byte-order mark, such as windows-1252 [default: utf-8]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME", help_heading = READING_HELP_HEADING))]
    pub encoding: Option<String>,
    /// The field separator of the graph's table [default: inferred]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME", ignore_case = true, help_heading = READING_HELP_HEADING))]
    pub separator: Option<FieldSeparator>,
    /// The number of rows above the header or the data of the graph's table [default: inferred]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COUNT", help_heading = READING_HELP_HEADING))]
    #[serde(deserialize_with = "deserialize_count")]
    pub skip_rows: Option<usize>,
    /// What a row of the graph's table holds [default: inferred]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FORM", ignore_case = true, help_heading = READING_HELP_HEADING))]
    pub graph_form: Option<GraphFormat>,
    /// What a row of the ratings holds [default: inferred]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FORM", ignore_case = true, help_heading = READING_HELP_HEADING))]
    pub ratings_form: Option<RatingsFormat>,
    /// The column of the edges' times, which is then neither a node nor a weight, or "none"
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN", help_heading = READING_HELP_HEADING))]
    #[serde(deserialize_with = "deserialize_column")]
    pub time_column: Option<String>,
    /// Whether sources and targets are numbered separately, such as people and events [default: inferred]
    #[cfg_attr(feature = "cli", arg(long, value_name = "yes|no", value_parser = create_bool_parser(), hide_possible_values = true, help_heading = READING_HELP_HEADING))]
    #[serde(deserialize_with = "deserialize_bool")]
    pub two_mode: Option<bool>,
    /// Whether to keep self-loops [default: yes, except the constant diagonal of a matrix]
    #[cfg_attr(feature = "cli", arg(long, value_name = "yes|no", value_parser = create_bool_parser(), hide_possible_values = true, help_heading = READING_HELP_HEADING))]
    #[serde(deserialize_with = "deserialize_bool")]
    pub self_loops: Option<bool>,
    /// What becomes of an edge without a weight in a weighted graph [default: ask]
    #[cfg_attr(feature = "cli", arg(long, value_name = "POLICY", ignore_case = true, help_heading = READING_HELP_HEADING))]
    pub missing_weights: Option<MissingWeightPolicy>,
    /// The comma-separated values, such as NA, that stand for a missing node or class, or "none"
    #[cfg_attr(feature = "cli", arg(long, value_name = "LIST", help_heading = READING_HELP_HEADING))]
    pub missing_values: Option<String>,
    /// The decimal separator of weights and ratings [default: inferred]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME", ignore_case = true, help_heading = READING_HELP_HEADING))]
    pub decimal: Option<DecimalSeparator>,
    /// The character between several targets in one cell, or "none"
    #[cfg_attr(feature = "cli", arg(long, value_name = "CHARACTER", help_heading = READING_HELP_HEADING))]
    pub list_separator: Option<String>,
}

#[cfg(feature = "cli")]
const READING_HELP_HEADING: &str = "Reading files";

#[cfg(feature = "cli")]
fn create_bool_parser() -> clap::builder::BoolishValueParser {
    clap::builder::BoolishValueParser::new()
}

/// What to do with the weights of edges, other than use them as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum WeightPolicy {
    /// Keep the edges of positive weight, with their weights
    Positive,
    /// Keep every edge, without its weight
    Ignore,
}

/// How a text file lists communities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum CommunityFormat {
    /// A node and its community in each row
    Table,
    /// The members of one community on each line
    Lines,
    /// A node in each row, and a column of 0 and 1 for each community or class (one-hot)
    Wide,
}

/// What a row of the graph's table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum GraphFormat {
    /// One edge
    Edges,
    /// A node and all its neighbours
    AdjacencyLists,
    /// One row of a square adjacency matrix
    Matrix,
    /// A node, and a value for each node of the other mode that the header names
    TwoModeMatrix,
}

/// What a row of a table of ratings holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum RatingsFormat {
    /// One rating
    Table,
    /// A user, and a rating for each item that the header names
    Wide,
}

impl Request {
    /// Creates the request for `graph`, with every other option inferred.
    pub fn new(graph: impl Into<String>) -> Self {
        Self { graph: graph.into(), ..Self::default() }
    }

    /// Returns the sample that [`Self::graph`] names, if it names one.
    ///
    /// # Errors
    /// If the sample's settings are malformed.
    pub fn parse_sample_spec(&self) -> Result<Option<Spec>> {
        let prefix_and_spec = self.graph.split_at_checked(SAMPLE_PREFIX.len());
        let prefix_and_spec =
            prefix_and_spec.filter(|(prefix, _)| prefix.eq_ignore_ascii_case(SAMPLE_PREFIX));
        prefix_and_spec.map(|(_, spec)| spec.parse()).transpose()
    }

    /// Iterates over the files other than the graph, each with its role.
    pub fn auxiliary_files(&self) -> impl Iterator<Item = (TableRole, &str)> {
        let single_file_options = [
            (TableRole::Nodes, &self.nodes),
            (TableRole::Ratings, &self.ratings),
            (TableRole::Labels, &self.labels),
            (TableRole::Truth, &self.truth),
        ];
        let specified_files = single_file_options
            .into_iter()
            .filter_map(|(role, file)| Some((role, file.as_deref()?)));
        specified_files
            .chain(self.communities.iter().map(|file| (TableRole::Communities, file.as_str())))
    }

    /// Returns the value of the option that selects the column with the role `key`.
    pub(crate) fn get_column_option(&self, key: ColumnKey) -> Option<&str> {
        let option = match key {
            ColumnKey::Source => &self.source_column,
            ColumnKey::Target => &self.target_column,
            ColumnKey::Weight => &self.weight_column,
            ColumnKey::Time => &self.time_column,
            ColumnKey::User => &self.user_column,
            ColumnKey::Item => &self.item_column,
            ColumnKey::Rating => &self.rating_column,
            ColumnKey::Node => &self.node_column,
            ColumnKey::Name => &self.name_column,
            ColumnKey::Label => &self.label_column,
            ColumnKey::Truth => &self.truth_column,
            ColumnKey::Community => &self.community_column,
        };
        option.as_deref().map(str::trim)
    }

    /// Whether the option of the role `key` is [`NONE_VALUE`].
    pub(crate) fn is_column_disabled(&self, key: ColumnKey) -> bool {
        self.get_column_option(key).is_some_and(|value| value.eq_ignore_ascii_case(NONE_VALUE))
    }

    /// Returns this request with one `key`, such as `weight-column`, set to `value`. An empty `value`
    /// restores the default.
    ///
    /// # Errors
    /// If `key` is unknown or `value` is invalid for it.
    pub fn with(&self, key: &str, value: &str) -> Result<Self> {
        let to_setting_error =
            |error| Error::Setting(format!("{key} cannot be \"{value}\": {error}"));
        let mut json = serde_json::to_value(self).map_err(to_setting_error)?;
        json[key] = match key {
            _ if value.is_empty() && key != "graph" => serde_json::Value::Null,
            "communities" => [&self.communities[..], &[value.into()]].concat().into(),
            _ => value.into(),
        };
        serde_json::from_value(json).map_err(to_setting_error)
    }
}

/// A value in a study file, whose TOML type may differ from the field's type.
#[derive(Deserialize)]
#[serde(untagged, expecting = "text, an integer, true or false, or a list of texts")]
enum RawValue {
    Text(String),
    Number(u32),
    Bool(bool),
    List(Vec<String>),
}

/// Deserializes a human-readable value through `convert`. Binary formats hold a `T` itself.
fn deserialize_lenient<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
    expected: &str,
    convert: impl Fn(RawValue) -> Option<T>,
) -> Result<T, D::Error> {
    if !deserializer.is_human_readable() {
        return T::deserialize(deserializer);
    }
    let value = Option::deserialize(deserializer)?.map_or_else(|| Some(T::default()), convert);
    value.ok_or_else(|| serde::de::Error::custom(format!("expected {expected}")))
}

fn deserialize_column<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<String>, D::Error> {
    deserialize_lenient(
        deserializer,
        "a column's name, or its position from 1",
        |value| match value {
            RawValue::Text(name) => Some(Some(name)),
            RawValue::Number(position) => Some(Some(position.to_string())),
            _ => None,
        },
    )
}

fn deserialize_bool<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<bool>, D::Error> {
    deserialize_lenient(deserializer, "yes or no", |value| match value {
        RawValue::Bool(boolean) => Some(Some(boolean)),
        RawValue::Text(text) => match text.to_lowercase().as_str() {
            "yes" | "true" => Some(Some(true)),
            "no" | "false" => Some(Some(false)),
            _ => None,
        },
        _ => None,
    })
}

fn deserialize_count<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<usize>, D::Error> {
    deserialize_lenient(deserializer, "a non-negative integer", |value| match value {
        RawValue::Number(count) => Some(Some(count as usize)),
        RawValue::Text(text) => text.trim().parse().ok().map(Some),
        _ => None,
    })
}

fn deserialize_file_list<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<String>, D::Error> {
    deserialize_lenient(deserializer, "a file, or a list of files", |value| match value {
        RawValue::Text(file) => Some(vec![file]),
        RawValue::List(files) => Some(files),
        _ => None,
    })
}
