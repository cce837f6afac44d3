//! The application-wide state, provided as Leptos context. It imports no view.

mod app;
mod dataset;
mod dataset_source;
mod embed;
mod theme;

pub use app::{AppState, Toast};
pub use dataset::{
    DatasetContext, DatasetDialogTab, DatasetLoadStatus, LOCAL_PREFIX, LoadedDataset,
};
pub use dataset_source::{DatasetSource, StoredDataset};
pub use embed::FIGURE_KEY;
pub use theme::CanvasTheme;
