//! `commlab report`: renders saved results as an HTML report or as tables.

use std::path::PathBuf;

use super::GlobalArgs;
use super::input::read_text_file;
use super::message::print_notes;
use super::output::{OutputDocument, OutputFormat};
use crate::Result;
use crate::report::{page, tables};
use crate::study::{DetectorRanking, Results, ResultsFile, TableLayout};

#[derive(clap::Args)]
pub struct ReportArgs {
    /// JSON results files from compare or run; several files are combined into one report
    #[arg(required = true)]
    results: Vec<PathBuf>,
    /// Use the paper's table layout
    #[arg(long)]
    paper_layout: bool,
    #[command(flatten)]
    detail: DetailArgs,
}

#[derive(Clone, Copy, clap::Args)]
pub struct DetailArgs {
    /// In table output, also print every variant with its controls, and the community properties
    #[arg(long)]
    all: bool,
}

pub fn run_report(arguments: &ReportArgs, global_args: &GlobalArgs) -> Result<()> {
    let mut results_file = ResultsFile(Vec::new());
    for path in &arguments.results {
        results_file
            .0
            .extend(ResultsFile::from_json(&path.display().to_string(), &read_text_file(path)?)?.0);
    }
    if arguments.paper_layout {
        results_file.0.iter_mut().for_each(|results| results.study.layout = TableLayout::Paper);
    }
    write_results_in_format(
        global_args.output.resolve_explicit_format().unwrap_or(OutputFormat::Html),
        &results_file,
        arguments.detail,
        true,
        global_args,
    )
}

/// Writes results in the selected format. JSON and HTML always include the correlations between
/// scores and community properties; other formats include them if `explain` is set.
pub fn write_results(
    results_file: &ResultsFile,
    detail: DetailArgs,
    explain: bool,
    global_args: &GlobalArgs,
) -> Result<()> {
    // Print the notes, which state assumptions, so that they are seen without opening the file.
    if matches!(global_args.output.resolve_format(), OutputFormat::Html | OutputFormat::Json) {
        print_notes(results_file.0.iter().flat_map(|results| &results.notes));
    }
    write_results_in_format(
        global_args.output.resolve_format(),
        results_file,
        detail,
        explain,
        global_args,
    )
}

fn write_results_in_format(
    format: OutputFormat,
    results_file: &ResultsFile,
    detail: DetailArgs,
    explain: bool,
    global_args: &GlobalArgs,
) -> Result<()> {
    if format == OutputFormat::Html {
        return global_args
            .output
            .write_output(|writer| writer.write_all(page::report(&results_file.0).as_bytes()));
    }
    global_args.output.write_documents(results_file, || {
        let mut documents: Vec<OutputDocument> = results_file
            .0
            .iter()
            .flat_map(|results| {
                build_documents(results, detail.all || format != OutputFormat::Table, explain)
            })
            .collect();
        let ranking = DetectorRanking::from_results(&results_file.0);
        documents.extend(ranking.map(|ranking| OutputDocument {
            tables: vec![tables::tabulate_ranking(&ranking)],
            paragraphs: vec![ranking.format_summary()],
        }));
        if format == OutputFormat::Csv {
            documents[0].tables = vec![tables::tabulate_all_rows(&results_file.0)];
        }
        documents
    })
}

/// Returns the verdict, and then the tables with their notes.
fn build_documents(results: &Results, show_all: bool, explain: bool) -> [OutputDocument; 2] {
    let heading = [results.format_title(), format!("{}.", results.format_headline())];
    let verdict = OutputDocument {
        paragraphs: heading.into_iter().chain(results.format_verdict_paragraphs()).collect(),
        ..OutputDocument::default()
    };
    let mut scores = OutputDocument {
        tables: if show_all {
            tables::build_all_tables(results)
        } else {
            tables::build_summary_tables(results)
        },
        paragraphs: vec![
            tables::describe_methodology(results)
                + if show_all { "" } else { " --all prints more tables." },
        ],
    };
    scores.paragraphs.extend(tables::collect_notes(results));
    if explain {
        scores.tables.extend(tables::tabulate_correlations(results));
        scores
            .paragraphs
            .extend(results.explanation.as_ref().map(|explanation| explanation.text.clone()));
    }
    [verdict, scores]
}
