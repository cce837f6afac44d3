//! `commlab compare`: compares detectors on one task and prints a verdict.

use std::path::{Path, PathBuf};

use super::job_cache::DiskJobCache;
use super::message::{HintSyntax, print_note};
use super::output_file::{reserve_output_path, write_file_atomically};
use super::progress_bar::TerminalProgressBar;
use super::study::{
    ResumeArgs, StudyArgs, ensure_any_detector_succeeded, load_study_dataset, run_study,
};
use super::{GlobalArgs, report};
use crate::Result;
use crate::settings::Spec;
use crate::study::{MIN_DETECTORS_FOR_CORRELATION, Results, ResultsFile, Runner, Study};
use crate::task::{self, Predictions};

#[derive(clap::Args)]
pub struct CompareArgs {
    #[command(flatten)]
    study_args: StudyArgs,
    /// Detector, as name[:key=value,...]; can be repeated. Several values for one key, as in
    /// louvain:resolution=0.5,1,2, define a parameter sweep. "all" selects every detector, and
    /// "none" evaluates only --communities [default: the paper's five detectors]
    #[arg(short, long, value_name = "SPEC")]
    detector: Vec<Spec>,
    /// Task variant to evaluate; can be repeated [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    variant: Vec<String>,
    /// Number of cross-validation repeats, which average over fold assignments and detector seeds
    #[arg(long, default_value_t = 1)]
    repeats: u32,
    /// Number of runs per detector, shared among the folds [default: one per fold]
    #[arg(long, value_name = "RUNS")]
    detector_runs: Option<u32>,
    /// Equivalence margin: the largest negligible difference in the primary metric
    /// [default: depends on the task]
    #[arg(long)]
    margin: Option<f64>,
    /// Add a Louvain resolution sweep, and correlate the scores with community properties
    #[arg(long)]
    explain: bool,
    /// Also write the recommended method's predictions to this CSV file, using the input's ids
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    #[command(flatten)]
    detail: report::DetailArgs,
    #[command(flatten)]
    resume: ResumeArgs,
}

pub fn run_compare(arguments: &CompareArgs, global_args: &GlobalArgs) -> Result<()> {
    let mut study = Study {
        variants: arguments.variant.clone(),
        repeats: arguments.repeats,
        detector_runs: arguments.detector_runs,
        margin: arguments.margin,
        ..arguments.study_args.build_study(global_args)?
    };
    if !arguments.detector.is_empty() {
        study.detectors = arguments.detector.clone();
    }
    if arguments.explain {
        study.add_granularity_sweep();
    }
    study.check()?;
    arguments.predictions.as_deref().map_or(Ok(()), reserve_output_path)?;
    let mut runner =
        Runner::new(&study, load_study_dataset(&study, Path::new(""), HintSyntax::Flags)?)?;
    let mut job_cache = arguments.resume.open_job_cache();
    let results_file = ResultsFile(vec![run_study(&mut runner, &mut job_cache)?]);
    report::write_results(&results_file, arguments.detail, arguments.explain, global_args)?;
    ensure_any_detector_succeeded(&results_file)?;
    if arguments.explain && results_file.0[0].explanation.is_none() {
        print_note(format_args!(
            "no correlations were computed: they need at least {MIN_DETECTORS_FOR_CORRELATION} \
             detectors or sweep points whose scores differ"
        ));
    }
    if let Some(path) = &arguments.predictions {
        write_predictions(&results_file.0[0], runner, &mut job_cache, path)?;
    }
    job_cache.remove_used_entries();
    Ok(())
}

/// Writes the predictions of the row that the verdict recommends, which may be a baseline.
fn write_predictions(
    results: &Results,
    mut runner: Runner,
    job_cache: &mut DiskJobCache,
    path: &Path,
) -> Result<()> {
    let find_detector_row = || Some(results.find_default_row()?.id.clone());
    let row_id = results
        .verdict
        .better_baseline
        .clone()
        .or_else(find_detector_row)
        .unwrap_or_else(|| runner.find_first_detector_row_id());
    let mut predictions = Predictions::new(task::find_descriptor(results.study.task.name())?);
    runner.append_predictions(
        &row_id,
        &mut predictions,
        job_cache,
        &mut TerminalProgressBar::new("predicting"),
    )?;
    write_file_atomically(path, |writer| predictions.write_csv(runner.data(), writer))?;
    print_note(format_args!("wrote the predictions of {row_id} to {}", path.display()));
    Ok(())
}
