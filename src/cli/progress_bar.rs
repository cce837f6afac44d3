//! A progress bar on standard error, drawn only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::Result;
use crate::detect::Observer;
use crate::progress::{Progress, estimate_remaining_time};
use crate::study::StudyProgress;
use crate::util::text::format_remaining_time;

const STEP_COUNT: u64 = 1000;

/// A bar that clears itself when dropped.
pub struct TerminalProgressBar(ProgressBar);

impl TerminalProgressBar {
    pub fn new(label: &str) -> Self {
        let template = "{bar:32.cyan/blue} {percent:>3}%  {prefix:17}  {wide_msg}";
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar =
            ProgressBar::new(STEP_COUNT).with_style(style).with_finish(ProgressFinish::AndClear);
        Self(bar.with_message(label.to_owned()))
    }

    /// Displays the study's job counts, running jobs and remaining time.
    pub fn show_study_progress(&self, progress: &StudyProgress) {
        let StudyProgress { finished_count: completed, job_count: total, running, .. } = progress;
        let running: Vec<String> = running.iter().map(ToString::to_string).collect();
        self.0.set_message(format!("{completed}/{total} jobs  {}", running.join(", ")));
        self.set_progress(progress.fraction, progress.remaining_time);
    }

    fn set_progress(&self, fraction: f64, remaining_time: Option<std::time::Duration>) {
        self.0.set_position((fraction * STEP_COUNT as f64) as u64);
        self.0.set_prefix(remaining_time.map(format_remaining_time).unwrap_or_default());
    }
}

impl Progress for TerminalProgressBar {
    fn report(&mut self, fraction: f64) -> Result<()> {
        self.set_progress(
            fraction,
            estimate_remaining_time(self.0.elapsed(), fraction, 1.0 - fraction),
        );
        Ok(())
    }
}

impl Observer for TerminalProgressBar {}
