//! Import and export of datasets. The entry points are re-exported from [`crate::data`].
//!
//! The options and the report of an import are plain data, and need no feature.

#[cfg(feature = "formats")]
mod build;
#[cfg(feature = "formats")]
pub mod export;
#[cfg(feature = "formats")]
mod files;
#[cfg(feature = "formats")]
mod formats;
#[cfg(feature = "formats")]
mod gzip_reader;
mod import_report;
#[cfg(feature = "formats")]
mod infer;
mod load_options;
#[cfg(feature = "formats")]
mod memory_budget;
mod plan;
#[cfg(feature = "formats")]
mod source;
#[cfg(feature = "formats")]
mod table;
mod table_role;
#[cfg(feature = "formats")]
mod zip_reader;

#[cfg(feature = "formats")]
pub use build::{load, load_dataset_with_source_paths, read_pairs};
#[cfg(feature = "formats")]
pub use files::{ALL_FILES, Files, NamedFile, read_text};
pub use import_report::{
    Account, LoadResult, Question, ReasonCount, Refusal, Resolution, TablePreview, TableReport,
};
#[cfg(feature = "formats")]
pub use infer::file_role::infer_role_from_name;
pub use load_options::{CommunityFormat, GraphFormat, RatingsFormat, Request, WeightPolicy};
pub use plan::{
    ColumnRole, DecimalSeparator, FieldSeparator, ImportPlan, MissingWeightPolicy, TableShape,
};
pub use table_role::TableRole;
