//! All presentation of results: the verdict's text, notes, tables, charts and the HTML report.

mod analysis;
#[cfg(feature = "charts")]
pub(crate) mod chart;
mod command;
mod dataset;
#[cfg(feature = "charts")]
pub(crate) mod figures;
mod labels;
pub mod markup;
mod notes;
#[cfg(feature = "charts")]
pub mod page;
pub(crate) mod results;
#[cfg(feature = "lessons")]
pub(crate) mod svg;
pub(crate) mod table;
pub mod tables;
pub(crate) mod verdict;

pub use table::{Table, TableCell};
