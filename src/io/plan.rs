//! The plan of an import: how each table is read, as plain data.
//!
//! `infer` derives a plan from a table and the [`Request`](super::Request). `build` follows it and
//! makes no decision of its own.

use serde::{Deserialize, Serialize};

/// How one table is read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImportPlan {
    /// The producer whose conventions apply, such as `MovieLens`.
    pub profile: Option<String>,
    /// Whether the header and the shape were inferred. Otherwise the file's format fixes them.
    pub is_inferred: bool,
    /// The field separator, if the table is delimited text.
    pub separator: Option<FieldSeparator>,
    /// The number of rows, such as titles, above the header or the data.
    pub skipped_rows: usize,
    /// Whether a row of the table names its columns.
    pub has_header: bool,
    /// What a row holds.
    pub shape: TableShape,
    /// Whether each row of a matrix starts with a name.
    pub has_row_names: bool,
    /// The roles that a column can have, and the column that has each.
    pub columns: Vec<ColumnRole>,
    /// The 0-based column that says whether an edge is directed.
    pub direction_column: Option<usize>,
    /// The names, or else the 1-based positions, of the non-empty columns without a role.
    pub unused_columns: Vec<String>,
    /// The decimal separator of the weights or ratings, if the table has any as text.
    pub decimal: Option<DecimalSeparator>,
    /// The values, such as `NA`, that stand for a missing node or class.
    pub missing_values: Vec<String>,
    /// What becomes of an edge without a weight, if the table has one.
    pub missing_weights: Option<MissingWeightPolicy>,
    /// The character between several targets in one cell.
    pub list_separator: Option<char>,
    /// Whether sources and targets are separate id spaces, as in a two-mode (bipartite) network.
    pub is_two_mode: bool,
    /// Whether self-loops, such as the diagonal of a similarity matrix, are dropped.
    pub drops_self_loops: bool,
}

impl ImportPlan {
    /// Returns the 0-based column that has the role `key`.
    pub(crate) fn find_column(&self, key: ColumnKey) -> Option<usize> {
        let role = self.columns.iter().find(|role| role.key == key.option_name())?;
        Some(role.position? - 1)
    }
}

/// One role of a column, and the column that has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ColumnRole {
    /// The key of the [`Request`](super::Request) that sets it, such as `weight-column`.
    pub key: String,
    /// The column's 1-based position, if one has the role.
    pub position: Option<usize>,
    /// Whether the key accepts `none`.
    pub optional: bool,
}

/// The role of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ColumnKey {
    Source,
    Target,
    Weight,
    Time,
    User,
    Item,
    Rating,
    Node,
    Name,
    Label,
    Truth,
    Community,
}

impl ColumnKey {
    /// The key of the [`Request`](super::Request) that selects the column.
    pub fn option_name(self) -> &'static str {
        match self {
            Self::Source => "source-column",
            Self::Target => "target-column",
            Self::Weight => "weight-column",
            Self::Time => "time-column",
            Self::User => "user-column",
            Self::Item => "item-column",
            Self::Rating => "rating-column",
            Self::Node => "node-column",
            Self::Name => "name-column",
            Self::Label => "label-column",
            Self::Truth => "truth-column",
            Self::Community => "community-column",
        }
    }

    /// The role's name in a message.
    pub fn display_name(self) -> &'static str {
        self.option_name().trim_end_matches("-column")
    }
}

/// What a row of a table holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TableShape {
    /// One edge, rating, node or membership.
    #[default]
    Records,
    /// One row of a square adjacency matrix.
    AdjacencyMatrix,
    /// A node, and a value for each item, class or node of the other mode that the header names.
    Wide,
    /// A node and all its neighbours, or all its communities.
    NodeLists,
    /// The members of one community.
    MemberLists,
    /// The class of the node at the same position in the graph's file.
    Vector,
}

/// The separator between the fields of delimited text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum FieldSeparator {
    /// Commas
    Comma,
    /// Semicolons
    Semicolon,
    /// Tabs
    Tab,
    /// Vertical bars
    Bar,
    /// Any run of spaces and tabs
    Space,
}

impl FieldSeparator {
    /// The separator's byte; `None` for a run of whitespace.
    pub(crate) fn as_byte(self) -> Option<u8> {
        match self {
            Self::Comma => Some(b','),
            Self::Semicolon => Some(b';'),
            Self::Tab => Some(b'\t'),
            Self::Bar => Some(b'|'),
            Self::Space => None,
        }
    }
}

/// The decimal separator of a column. The other character separates thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum DecimalSeparator {
    /// 1,250.5
    Point,
    /// 1.250,5
    Comma,
}

/// What becomes of an edge without a weight in a weighted graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum MissingWeightPolicy {
    /// Give the edge the weight 1
    One,
    /// Drop the edge, and keep its nodes
    Drop,
}
