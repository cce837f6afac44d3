//! The dataset model, built-in samples and generators, and the entry points for import and export.

mod dataset;
pub(crate) mod generate;
mod labels;
mod limits;
mod ratings;
mod sample_descriptor;
pub(crate) mod samples;
pub(crate) mod statistics;

pub use dataset::{Dataset, ImportedCommunities};
pub(crate) use dataset::{GROUND_TRUTH_NAME, add_synthetic_suffix};
pub(crate) use generate::GENERATORS;
pub use labels::Labels;
pub use limits::Limits;
pub use ratings::Ratings;
pub(crate) use sample_descriptor::{SampleContents, SampleDescriptor};
pub use samples::sample;
pub(crate) use samples::{SAMPLE_PREFIX, list_samples};
pub(crate) use statistics::DatasetStatistics;

#[cfg(feature = "formats")]
pub use crate::io::{ALL_FILES, Files, NamedFile, load};
pub use crate::io::{
    Account, ColumnRole, CommunityFormat, DecimalSeparator, FieldSeparator, GraphFormat,
    ImportPlan, LoadResult, MissingWeightPolicy, Question, RatingsFormat, ReasonCount, Refusal,
    Request, Resolution, TablePreview, TableReport, TableRole, TableShape, WeightPolicy,
};

/// Export of graphs, communities and datasets to files that other programs read.
#[cfg(feature = "formats")]
pub mod write {
    pub use crate::io::export::{Export, Form};
}
