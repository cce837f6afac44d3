//! The arguments that specify a dataset, and functions that load input files.

use std::path::Path;

use super::message::{HintSyntax, format_option, print_import_notes};
use super::output_file::validate_input_path;
use super::progress_bar::TerminalProgressBar;
use crate::data::{Dataset, Limits};
use crate::io::{Files, LoadResult, Request};
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct DatasetArgs {
    /// Graph file, directory or zip archive of a dataset, - for standard input, or sample:NAME
    pub graph: Option<String>,
    #[command(flatten)]
    options: Request,
}

impl DatasetArgs {
    /// Returns the load request, or an error if no graph is given.
    pub fn build_request(&self) -> Result<Request> {
        let graph = self.graph.clone().ok_or_else(|| {
            Error::Setting(
                "no graph given; name a graph file, a directory or a sample such as sample:karate"
                    .into(),
            )
        })?;
        Ok(self.build_request_for_graph(&graph))
    }

    /// Returns the load request for `graph` with these options.
    pub fn build_request_for_graph(&self, graph: &str) -> Request {
        Request { graph: graph.to_owned(), ..self.options.clone() }
    }

    /// As [`Self::build_request`], but uses `sample` if neither a graph nor an option is given.
    pub fn build_request_or_sample(&self, sample: &str) -> Result<Request> {
        let is_unspecified = self.graph.is_none() && self.options == Request::default();
        if is_unspecified { Ok(Request::new(sample)) } else { self.build_request() }
    }

    pub fn load_dataset(&self) -> Result<Dataset> {
        load_dataset(&self.build_request()?, Path::new(""), HintSyntax::Flags)
    }
}

/// As [`load_dataset_with_report`], but returns only the dataset.
pub fn load_dataset(
    request: &Request,
    base_directory: &Path,
    syntax: HintSyntax,
) -> Result<Dataset> {
    Ok(load_dataset_with_report(request, base_directory, syntax)?.dataset)
}

/// Loads `request`, whose paths are relative to `base_directory`, and prints the import's notes.
pub fn load_dataset_with_report(
    request: &Request,
    base_directory: &Path,
    syntax: HintSyntax,
) -> Result<LoadResult> {
    let mut progress_bar = TerminalProgressBar::new("loading");
    let (loaded, source_paths) = crate::io::load_dataset_with_source_paths(
        request,
        Files::Disk(base_directory),
        &Limits::NATIVE,
        &mut progress_bar,
    )
    .map_err(|refusal| {
        refusal.into_error_with_answers(|key, value| format_option(key, value, syntax))
    })?;
    source_paths.iter().try_for_each(|path| validate_input_path(path))?;
    print_import_notes(&loaded.account, syntax);
    Ok(loaded)
}

/// Reads a small text file, such as a study or results. It must not be an output of this run.
pub fn read_text_file(path: &Path) -> Result<String> {
    validate_input_path(path)?;
    let text = std::fs::File::open(path).and_then(crate::io::read_text);
    text.map_err(|error| Error::from_io(path.display(), "cannot be read", &error))
}
