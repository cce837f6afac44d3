//! The components that all pages share.

mod controls;
mod error;
mod figure;
mod form;
mod layout;
mod modal;
mod popover;
mod table;

pub use controls::{Button, Checkbox, FileButton, IconButton, Select, collect_named_blobs};
pub use error::{format_error, render_error, render_hint, render_import_error};
pub use figure::{ChartView, FigureCard, IMAGE_EXPORT_WIDTH, build_image_export_actions};
pub use form::{IntegerField, SeedField, SettingsForm, format_description};
pub use layout::{Card, Disclosure, ProgressBar, render_paragraph};
pub use modal::Modal;
pub use popover::{ExportMenu, HelpPopover, MenuAction};
pub use table::{DataTable, build_table_export_actions};
