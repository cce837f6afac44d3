//! What a table is used for.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::plan::ColumnKey;

/// What a table is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TableRole {
    /// The edges.
    Graph,
    /// Nodes with display names and attributes.
    Nodes,
    /// Ratings of items.
    Ratings,
    /// The classes of nodes.
    Labels,
    /// The ground-truth communities.
    Truth,
    /// Communities that another program found.
    Communities,
}

impl TableRole {
    /// The key of the [`Request`](super::Request) that names a file for this role.
    pub fn key(self) -> &'static str {
        match self {
            Self::Graph => "graph",
            Self::Nodes => "nodes",
            Self::Ratings => "ratings",
            Self::Labels => "labels",
            Self::Truth => "truth",
            Self::Communities => "communities",
        }
    }

    /// The role of the column that holds the classes or communities of such a table.
    pub(crate) fn group_column(self) -> ColumnKey {
        match self {
            Self::Labels => ColumnKey::Label,
            Self::Truth => ColumnKey::Truth,
            _ => ColumnKey::Community,
        }
    }
}

impl fmt::Display for TableRole {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.key())
    }
}
