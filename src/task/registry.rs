//! The registry of tasks, and lookup by name.

use std::sync::Arc;

use super::{
    DataSummary, PreparedTask, Split, TaskDescriptor, anomaly, classify, link, rating, top_n, trust,
};
use crate::data::Dataset;
use crate::settings::{Settings, Spec, find_registry_entry};
use crate::{Error, Result};

/// Defines [`CATALOGUE`] and [`prepare_task`] from task modules. A [`TaskDescriptor`] does not
/// refer to its module's `prepare_task`, so a program that only plans studies, such as the web
/// app's main module, links no model.
macro_rules! register_tasks {
    ($($module:ident),*) => {
        /// The descriptors of all tasks.
        pub static CATALOGUE: &[&TaskDescriptor] = &[$(&$module::DESCRIPTOR),*];

        /// Binds the task with these `settings` to `data`, which must have passed
        /// `Task::check_data`. The result serves only `split` if the task holds out edges, and
        /// otherwise every split.
        ///
        /// # Errors
        /// If `data` does not support the task, or `descriptor` is not in [`CATALOGUE`].
        pub fn prepare_task(
            descriptor: &TaskDescriptor,
            settings: &Settings,
            data: Arc<Dataset>,
            split: Split,
        ) -> Result<Box<dyn PreparedTask>> {
            $(if descriptor.about.name == $module::DESCRIPTOR.about.name {
                return $module::prepare_task(settings, data, split);
            })*
            Err(Error::Setting(format!("unknown task \"{}\"", descriptor.about.name)))
        }
    };
}

register_tasks!(rating, trust, anomaly, classify, link, top_n);

/// Returns the descriptor of the task `name`.
///
/// # Errors
/// If there is no such task.
pub fn find_descriptor(name: &str) -> Result<&'static TaskDescriptor> {
    find_registry_entry("task", name, CATALOGUE, |descriptor| descriptor.about.name).copied()
}

/// Returns the task for data that the user gave without one: `trust` if there are ratings,
/// `anomaly` if one of two classes is clearly the anomaly, `classify` for other labels, and
/// otherwise `link`.
pub fn choose_default_task(data: &DataSummary, fold_count: u32) -> &'static TaskDescriptor {
    let is_supported = |descriptor: &&TaskDescriptor| {
        let settings = descriptor.about.validate_spec(&Spec::from_name(descriptor.about.name));
        let task = (descriptor.build)(&settings.expect("a spec without values is valid"));
        descriptor
            .check_required_data(data)
            .and_then(|()| task.check_data(data, fold_count))
            .is_ok()
    };
    let anomaly = (data.classes.len() == 2).then_some(&anomaly::DESCRIPTOR);
    let candidates = [Some(&trust::DESCRIPTOR), anomaly, Some(&classify::DESCRIPTOR)];
    candidates.into_iter().flatten().find(is_supported).unwrap_or(&link::DESCRIPTOR)
}
