//! The views that select, import and describe the dataset.

mod card;
mod dialog;
mod import;
mod import_options;

pub use card::{DatasetCard, DatasetPlaceholder};
pub use dialog::DatasetDialog;
