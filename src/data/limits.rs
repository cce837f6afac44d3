//! Limits on input size, which reject a dataset before it exhausts memory.

use crate::util::text::format_thousands;

/// The largest input that a load accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Bytes held in memory from all files together, after decompression.
    pub bytes: u64,
    /// Rows of one table: edges, ratings, labels or memberships.
    pub rows: u64,
    /// Nodes of the graph.
    pub nodes: u64,
    /// Nodes that a header may declare beyond those that its rows could name.
    pub unlisted_nodes: u64,
    /// The advice that ends the message about an exceeded limit.
    pub remedy: &'static str,
}

impl Limits {
    /// For the command line and other native programs.
    pub const NATIVE: Self = Self {
        bytes: 16_000_000_000,
        rows: 500_000_000,
        nodes: 200_000_000,
        unlisted_nodes: 10_000_000,
        remedy: "use a subset of the data",
    };

    /// For a browser tab, where every worker holds a copy of the data.
    pub const BROWSER: Self = Self {
        bytes: 250_000_000,
        rows: 5_000_000,
        nodes: 1_000_000,
        unlisted_nodes: 1_000_000,
        remedy: "data of this size needs the command-line program",
    };

    pub(crate) fn check_row_count(&self, count: u64) -> Result<(), String> {
        self.check_limit(count, self.rows, "rows")
    }

    pub(crate) fn check_limit(&self, count: u64, limit: u64, unit: &str) -> Result<(), String> {
        match count > limit {
            true => Err(format!(
                "more than the limit of {} {unit}; {}",
                format_thousands(limit),
                self.remedy
            )),
            false => Ok(()),
        }
    }
}
