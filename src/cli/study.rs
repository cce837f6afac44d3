//! Arguments and steps that `compare`, `predict` and `run` share.

use std::path::Path;
use std::sync::Arc;

use super::GlobalArgs;
use super::input::{self, DatasetArgs};
use super::job_cache::DiskJobCache;
use super::message::{HintSyntax, print_note};
use super::progress_bar::TerminalProgressBar;
use crate::data::{Dataset, SAMPLE_PREFIX};
use crate::settings::{AUTO, Spec};
use crate::study::{Results, ResultsFile, RowKind, Runner, Study};
use crate::{Error, Result, task};

/// The arguments that select the task, the dataset and the fold count.
#[derive(clap::Args)]
pub struct StudyArgs {
    /// Task, as name[:key=value,...]: rating, trust, anomaly, classify, link or top-n
    /// [default: a task that the dataset supports]
    task: Option<String>,
    #[command(flatten)]
    data: DatasetArgs,
    /// Number of cross-validation folds
    #[arg(long, default_value_t = 5)]
    folds: u32,
}

impl StudyArgs {
    /// Returns the task and the graph. A single argument is the graph if it is not a task name
    /// and looks like a path or a sample, so that a misspelt task is reported as an unknown task.
    fn split_positionals(&self) -> (Option<&str>, Option<&str>) {
        let is_graph = |argument: &str| {
            let name = argument.split(':').next().unwrap_or_default();
            let is_data = argument == "-"
                || argument.starts_with(SAMPLE_PREFIX)
                || name.contains(['.', '/', '\\']);
            task::find_descriptor(name).is_err() && (is_data || Path::new(argument).exists())
        };
        match (self.task.as_deref(), self.data.graph.as_deref()) {
            (Some(argument), None) if is_graph(argument) => (None, Some(argument)),
            positionals => positionals,
        }
    }

    /// Builds a study with the default detectors. Without a graph, it uses the task's sample.
    pub fn build_study(&self, global_args: &GlobalArgs) -> Result<Study> {
        let (task, graph) = self.split_positionals();
        let task: Spec = task.unwrap_or(if graph.is_some() { AUTO } else { "trust" }).parse()?;
        let data = Some(match graph {
            Some(graph) => self.data.build_request_for_graph(graph),
            None if task.name() == AUTO => self.data.build_request()?,
            None => self.data.build_request_or_sample(&format!(
                "{SAMPLE_PREFIX}{}",
                task::find_descriptor(task.name())?.sample
            ))?,
        });
        Ok(Study { task, data, folds: self.folds, seed: global_args.seed(), ..Study::default() })
    }
}

#[derive(clap::Args)]
pub struct ResumeArgs {
    /// Disable the on-disk job cache, from which an interrupted run resumes
    #[arg(long)]
    no_resume: bool,
}

impl ResumeArgs {
    pub fn open_job_cache(&self) -> DiskJobCache {
        if self.no_resume {
            DiskJobCache::default()
        } else {
            DiskJobCache::open_default_directory()
        }
    }
}

/// Loads the study's dataset, whose paths are relative to `base_directory`.
pub fn load_study_dataset(
    study: &Study,
    base_directory: &Path,
    syntax: HintSyntax,
) -> Result<Arc<Dataset>> {
    input::load_dataset(
        study.data.as_ref().expect("a command-line study has a data request"),
        base_directory,
        syntax,
    )
    .map(Arc::new)
}

/// Runs all jobs of `runner` with a progress bar, and prints how many were cached.
pub fn run_study(runner: &mut Runner, job_cache: &mut DiskJobCache) -> Result<Results> {
    let (progress_bar, mut job_counts) = (TerminalProgressBar::new("starting"), (0, 0));
    let results = runner.run_all_jobs(
        job_cache,
        Box::new(|progress| {
            job_counts = (progress.cached_count, progress.job_count);
            progress_bar.show_study_progress(progress);
            Ok(())
        }),
    )?;
    drop(progress_bar);
    if job_counts.0 > 0 {
        print_note(format_args!(
            "{} of {} jobs were already finished and were loaded from the cache",
            job_counts.0, job_counts.1
        ));
    }
    Ok(results)
}

/// Fails if every detector row has an error, so that a script sees a non-zero exit code.
pub fn ensure_any_detector_succeeded(results_file: &ResultsFile) -> Result<()> {
    let rows =
        || results_file.0.iter().flat_map(|results| results.filter_rows_by_kind(RowKind::Detector));
    match rows().all(|row| row.error.is_some()) {
        true => Err(Error::Data(format!(
            "every detector failed: {}",
            rows().find_map(|row| row.error.as_deref()).unwrap_or_default()
        ))),
        false => Ok(()),
    }
}
