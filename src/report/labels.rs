//! Titles and labels of results, metrics, detectors and sweeps.

use crate::study::{ParameterSweep, Results};
use crate::task::{self, Metric};

impl Results {
    /// Returns the display name of `metric`, such as `Recall@20`.
    pub fn format_metric_title(&self, metric: &Metric) -> String {
        if metric.name == "auc"
            && self.task_descriptor().required_data == task::RequiredData::Labels
            && self.data.classes.len() > 2
        {
            return "mean AUC".to_owned();
        }
        metric.title.replace("@n", &format!("@{}", self.study.task.get_value("n").unwrap_or("n")))
    }

    /// Returns the heading: the study's or else the task's title, and the dataset's name.
    pub fn format_title(&self) -> String {
        let synthetic = if self.data.synthetic && !self.data.name.contains("synthetic") {
            " (synthetic)"
        } else {
            ""
        };
        let subject = self.study.title.as_deref().unwrap_or(self.task_descriptor().about.title);
        let has_leakage = self.has_test_edge_leakage();
        format!(
            "{subject} on {}{synthetic}{}",
            self.data.name,
            if has_leakage { ", scored on seen edges" } else { "" }
        )
    }

    /// Returns the display name of the detector `name`, with every setting that is not the default.
    pub fn format_detector_label(&self, name: &str) -> String {
        let spec = self.find_detector(name).and_then(|detector| detector.spec.as_ref());
        let settings = spec.and_then(|spec| {
            crate::detect::find_descriptor(spec.name()).ok()?.about.validate_spec(spec).ok()
        });
        settings.map_or_else(|| name.to_owned(), |settings| settings.to_short_spec().to_string())
    }

    /// Returns the title of the table and the chart of `sweep`.
    pub(crate) fn format_sweep_title(&self, sweep: &ParameterSweep) -> String {
        let metric = self.format_metric_title(self.primary_metric());
        format!("{metric} against the {} of {}", sweep.setting, sweep.detector)
    }
}
