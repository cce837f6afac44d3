//! Export of communities, graphs with node attributes, and whole datasets.

mod attributes;
mod communities;
mod csv_files;
mod gexf;
mod graphml;
mod json;

use std::borrow::Cow;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use crate::data::{Dataset, GROUND_TRUTH_NAME};
use crate::graph::Communities;
use crate::util::csv::escape_csv_field;
pub(super) use attributes::iter_export_edges;

/// An export format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// GEXF: the graph with node attributes, for Gephi
    Gexf,
    /// GraphML: the graph with node attributes, for igraph, NetworkX and Cytoscape
    Graphml,
    /// Node-link JSON: the graph with node attributes, for D3 and NetworkX
    Json,
    /// The edge list, as CSV
    Edges,
    /// The whole dataset, as CSV files in a zip archive
    Zip,
    /// The communities, as CSV with one node,community row per membership
    Table,
    /// The communities, one per line
    Lines,
    /// The communities, as CDlib's JSON
    Cdlib,
}

impl Form {
    /// All export formats.
    pub const ALL: [Self; 8] = [
        Self::Gexf,
        Self::Graphml,
        Self::Json,
        Self::Edges,
        Self::Zip,
        Self::Table,
        Self::Lines,
        Self::Cdlib,
    ];

    /// The conventional file extension, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Gexf => "gexf",
            Self::Graphml => "graphml",
            Self::Json | Self::Cdlib => "json",
            Self::Edges | Self::Table => "csv",
            Self::Zip => "zip",
            Self::Lines => "cmty",
        }
    }

    /// Whether the format stores node attributes, such as centralities and positions.
    pub(crate) fn has_attributes(self) -> bool {
        matches!(self, Self::Gexf | Self::Graphml | Self::Json)
    }
}

/// A dataset to export, with optional communities, node metrics and positions.
///
/// ```
/// use commlab::data::write::{Export, Form};
/// use commlab::{data::Dataset, graph::Graph};
/// let dataset = Dataset::from_graph("path", Graph::from_pairs(3, [[0, 1], [1, 2]])?);
/// let mut csv = Vec::new();
/// Export::of(&dataset).write(Form::Edges, &mut csv)?;
/// assert_eq!(csv, b"source,target\n0,1\n1,2\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Export<'a> {
    /// The dataset.
    pub dataset: &'a Dataset,
    /// The name of the detector or source, and its communities.
    pub communities: Option<(&'a str, &'a Communities)>,
    /// Named metrics, aligned with the communities' [member lists](Communities::member_lists) as
    /// centralities are. Each node is written with its value in its largest community.
    pub node_metrics: &'a [(&'a str, &'a [f64])],
    /// The position of each node, within about 1 of the origin, as a layout returns it.
    pub positions: Option<&'a [[f32; 2]]>,
}

impl<'a> Export<'a> {
    /// Creates an export of `dataset` without communities, metrics or positions.
    pub fn of(dataset: &'a Dataset) -> Self {
        Self { dataset, communities: None, node_metrics: &[], positions: None }
    }

    /// Writes the export to `writer` as `form`. The community formats use the ground truth if
    /// [`Self::communities`] is `None`.
    ///
    /// # Errors
    ///
    /// Returns an error if `writer` fails, if a community format has no communities to write, or if
    /// an XML format cannot represent a character of an id, name or label.
    pub fn write(&self, form: Form, writer: &mut dyn Write) -> io::Result<()> {
        let Dataset { ids, truth, .. } = self.dataset;
        let selected_communities =
            self.communities.or(truth.as_ref().map(|truth| (GROUND_TRUTH_NAME, truth)));
        let selected_communities = selected_communities
            .ok_or_else(|| io::Error::other("there are no communities to write"));
        match form {
            Form::Gexf => gexf::write_gexf(self, writer),
            Form::Graphml => graphml::write_graphml(self, writer),
            Form::Json => json::write_node_link_json(self, writer),
            Form::Edges => csv_files::write_edges(self.dataset, false, writer),
            Form::Zip => csv_files::write_zip(self, writer),
            Form::Table => {
                communities::write_membership_table(ids, selected_communities?.1, writer)
            }
            Form::Lines => communities::write_member_lists(ids, selected_communities?.1, writer),
            Form::Cdlib => communities::write_cdlib_json(ids, selected_communities?, writer),
        }
    }
}

/// Formats `id` as a JSON number if it is a canonical `u32`, and otherwise as a string. Numbers
/// match the nodes of a graph that another program read with integer ids.
fn format_json_id(id: &str) -> Cow<'_, str> {
    match id.parse::<u32>() {
        Ok(_) if id == "0" || !id.starts_with(['0', '+']) => id.into(),
        _ => serde_json::Value::from(id).to_string().into(),
    }
}
