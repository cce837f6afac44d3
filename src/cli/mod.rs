//! The command-line program: one module per command, and the modules that they share.

mod compare;
mod detect;
mod export;
mod export_target;
mod generate;
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "a global allocator; see the module for the measured gain")]
pub mod huge_pages;
mod input;
mod inspect;
mod interrupt;
mod job_cache;
mod json;
mod lessons;
mod list;
mod message;
mod metric_tables;
mod output;
mod output_file;
mod predict;
mod progress_bar;
mod report;
mod run;
mod score;
mod study;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::{Error, ErrorKind, Result};
use message::{HintSyntax, print_error, print_message};

/// Help text wraps at this width on wider terminals.
const MAX_HELP_WIDTH: usize = 100;

/// Which community detector should I use for this task on this graph, and is the difference real?
#[derive(Parser)]
#[command(name = "commlab", version, term_width = terminal::get_stdout_width().min(MAX_HELP_WIDTH))]
struct CliArgs {
    #[command(subcommand)]
    command: CliCommand,
    #[command(flatten)]
    global_args: GlobalArgs,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "only one value is ever created")]
enum CliCommand {
    /// Detect the communities of a graph with one detector, and measure their quality
    Detect(detect::DetectArgs),
    /// Measure the quality of given communities, and their agreement with the ground truth and with
    /// each other
    Score(score::ScoreArgs),
    /// Print a dataset's statistics, and how many input rows were kept, merged or dropped
    Inspect(inspect::InspectArgs),
    /// Compare detectors on a task against controls, and test the differences for significance
    Compare(compare::CompareArgs),
    /// Write one detector's predictions on a task, using the input's ids
    Predict(predict::PredictArgs),
    /// Run the comparisons of a study file
    Run(run::RunArgs),
    /// Render saved results as an HTML report or as tables
    Report(report::ReportArgs),
    /// Export communities, or the graph with communities, centralities and a layout
    Export(export::ExportArgs),
    /// Generate a synthetic dataset
    Generate(generate::GenerateArgs),
    /// Validate a site's manifest, datasets and lessons, or print the values of one lesson
    Lessons(lessons::LessonsArgs),
    /// List the detectors, tasks, samples, generators and built-in studies, with their settings
    List(list::ListArgs),
}

/// The flags that every command accepts.
#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
struct GlobalArgs {
    /// Random seed; the same seed gives the same result [default: 0]
    #[arg(long, global = true)]
    seed: Option<u64>,
    /// Number of threads; it does not affect the result [default: all cores]
    #[arg(long, global = true, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    #[command(flatten)]
    output: output::OutputArgs,
}

impl GlobalArgs {
    fn seed(&self) -> u64 {
        self.seed.unwrap_or_default()
    }
}

/// Runs the program. The exit code is 2 for invalid arguments or input, 130 after Ctrl-C, and 1 for
/// any other failure.
pub fn main() -> ExitCode {
    let arguments = match CliArgs::try_parse() {
        Ok(arguments) => arguments,
        // clap wraps help text, but not usage errors.
        Err(error) if error.use_stderr() && terminal::get_stderr_width().is_some() => {
            print_message(error.render());
            return ExitCode::from(2);
        }
        Err(error) => error.exit(),
    };
    // These commands read their options from a TOML file, so a flag would not apply.
    let hint_syntax = match arguments.command {
        CliCommand::Run(_) | CliCommand::Lessons(_) => HintSyntax::Toml,
        _ => HintSyntax::Flags,
    };
    let Err(error) = run_command(arguments) else { return ExitCode::SUCCESS };
    print_error("error: ", &error, hint_syntax);
    ExitCode::from(match error.kind() {
        ErrorKind::File | ErrorKind::Setting | ErrorKind::Data => 2,
        ErrorKind::Failed => 1,
        ErrorKind::Cancelled => 130,
    })
}

fn run_command(CliArgs { command, mut global_args }: CliArgs) -> Result<()> {
    global_args
        .output
        .validate_path(matches!(command, CliCommand::Export(_) | CliCommand::Generate(_)))?;
    rayon::ThreadPoolBuilder::new()
        .num_threads(global_args.threads.unwrap_or_default().into())
        .build_global()
        .map_err(|error| Error::Failed(format!("cannot start the thread pool: {error}")))?;
    match command {
        CliCommand::Detect(arguments) => detect::run_detect(&arguments, &global_args),
        CliCommand::Score(arguments) => score::run_score(&arguments, &global_args),
        CliCommand::Inspect(arguments) => inspect::run_inspect(&arguments, &global_args),
        CliCommand::Compare(arguments) => compare::run_compare(&arguments, &global_args),
        CliCommand::Predict(arguments) => predict::run_predict(&arguments, &global_args),
        CliCommand::Run(arguments) => run::run_study_file(&arguments, &global_args),
        CliCommand::Report(arguments) => report::run_report(&arguments, &global_args),
        CliCommand::Export(arguments) => export::run_export(&arguments, &global_args),
        CliCommand::Generate(arguments) => generate::run_generate(&arguments, &global_args),
        CliCommand::Lessons(arguments) => lessons::run_lessons(&arguments, &global_args),
        CliCommand::List(arguments) => list::run_list(&arguments, &global_args),
    }
}
