//! `commlab run`: runs the studies of a study file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::input::read_text_file;
use super::message::HintSyntax;
use super::study::{ResumeArgs, ensure_any_detector_succeeded, load_study_dataset, run_study};
use super::{GlobalArgs, report};
use crate::Result;
use crate::data::Dataset;
use crate::study::{ResultsFile, Runner, StudyFile};

#[derive(clap::Args)]
pub struct RunArgs {
    /// Study file (TOML), or a built-in study: paper-table-2, paper-table-4, paper-table-6 or
    /// paper-table-7
    study: PathBuf,
    /// Base directory of the study's data files [default: the study file's directory]
    #[arg(long, value_name = "DIRECTORY")]
    data: Option<PathBuf>,
    /// Number of cross-validation repeats; overrides the study file
    #[arg(long)]
    repeats: Option<u32>,
    #[command(flatten)]
    detail: report::DetailArgs,
    #[command(flatten)]
    resume: ResumeArgs,
}

pub fn run_study_file(arguments: &RunArgs, global_args: &GlobalArgs) -> Result<()> {
    let path = &arguments.study;
    let builtin_study =
        StudyFile::BUILT_IN.iter().find(|(name, _)| Path::new(name) == path && !path.is_file());
    let text =
        builtin_study.map_or_else(|| read_text_file(path), |(_, text)| Ok((*text).to_owned()))?;
    let StudyFile(mut studies) = StudyFile::parse(&path.display().to_string(), &text)?;
    for study in &mut studies {
        study.seed = global_args.seed.unwrap_or(study.seed);
        study.repeats = arguments.repeats.unwrap_or(study.repeats);
    }

    // Load and validate every dataset first, so that a wrong path cannot fail the run hours later.
    let base_directory = arguments.data.as_deref().or(path.parent()).unwrap_or(Path::new(""));
    let mut datasets: Vec<Arc<Dataset>> = Vec::new();
    let mut runners = Vec::new();
    for study in &studies {
        let loaded = studies.iter().zip(&datasets).find(|(other, _)| other.data == study.data);
        let data = loaded.map_or_else(
            || load_study_dataset(study, base_directory, HintSyntax::Toml),
            |(_, data)| Ok(data.clone()),
        )?;
        runners.push(Runner::new(study, data.clone())?);
        datasets.push(data);
    }
    // Each dataset is now freed when its last runner is dropped.
    drop(datasets);
    let mut job_cache = arguments.resume.open_job_cache();
    let results = runners.into_iter().map(|mut runner| run_study(&mut runner, &mut job_cache));
    let results_file = ResultsFile(results.collect::<Result<_>>()?);
    report::write_results(&results_file, arguments.detail, false, global_args)?;
    ensure_any_detector_succeeded(&results_file)?;
    job_cache.remove_used_entries();
    Ok(())
}
