//! The destination and export format of `generate` and `export`.

use std::fs;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::interrupt::{create_temporary_path, run_critical_section};
use super::message::print_note;
use super::output::{OutputArgs, OutputFormat};
use super::output_file::{convert_temp_file_error, write_file_atomically};
use crate::io::export::{Export, Form};
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct ExportTargetArgs {
    /// Export format [default: inferred from the extension of --output]
    #[arg(long = "as", value_name = "FORM", ignore_case = true)]
    form: Option<Form>,
    /// Write the whole dataset as CSV files into this new or empty directory
    #[arg(long = "folder", value_name = "DIRECTORY", conflicts_with = "form")]
    directory: Option<PathBuf>,
}

impl ExportTargetArgs {
    /// Returns the export format that the flags select. `csv_form` is the format for a CSV file or
    /// standard output.
    pub fn resolve_export_format(&self, output: &OutputArgs, csv_form: Form) -> Result<Form> {
        if let Some(directory) = &self.directory {
            let is_empty_or_missing = directory
                .read_dir()
                .map_or(!directory.exists(), |mut entries| entries.next().is_none());
            return match (is_empty_or_missing, &output.path) {
                (true, None) => Ok(Form::Zip),
                (false, _) => Err(Error::in_file(
                    directory.display(),
                    "exists and is not an empty directory; specify a new or empty directory",
                )),
                (_, Some(_)) => Err(Error::Setting("give --folder or --output, not both".into())),
            };
        }
        let name = output.path.as_deref().map(|path| path.to_string_lossy().to_lowercase());
        let name = name.as_deref().unwrap_or_default().trim_end_matches(".gz");
        let extension = Path::new(name).extension().and_then(|extension| extension.to_str());
        match (self.form, output.format, extension) {
            (Some(form), ..) => Ok(form),
            (_, Some(OutputFormat::Json), _) => Ok(Form::Json),
            (_, Some(OutputFormat::Csv | OutputFormat::Table), _)
            | (_, None, None | Some("csv" | "txt" | "edges")) => Ok(csv_form),
            (_, format, extension) => {
                let inferred_form =
                    Form::ALL.into_iter().find(|form| Some(form.extension()) == extension);
                let message = "unsupported export format; use the extension .gexf, .graphml, \
                               .json, .csv, .cmty or .zip in --output, or select one with --as";
                inferred_form.filter(|_| format.is_none()).ok_or(Error::Setting(message.into()))
            }
        }
    }

    pub fn write_export(&self, export: &Export, form: Form, output: &OutputArgs) -> Result<()> {
        if let Some(directory) = &self.directory {
            return write_directory(export, directory);
        }
        warn_about_omitted_data(export, form);
        let is_gzip = output
            .path
            .as_deref()
            .and_then(Path::extension)
            .is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
        output.write_output(|writer| {
            if !is_gzip {
                return export.write(form, writer);
            }
            let mut encoder = std::io::BufWriter::new(GzEncoder::new(writer, Compression::new(3)));
            export.write(form, &mut encoder)?;
            encoder.into_inner()?.finish().map(drop)
        })
    }
}

/// Writes the files into a temporary directory, then moves them all to `directory`.
fn write_directory(export: &Export, directory: &Path) -> Result<()> {
    let to_write_error = |error| convert_temp_file_error(directory, &error);
    fs::create_dir_all(directory).map_err(to_write_error)?;
    let temp_directory =
        create_temporary_path(|| tempfile::tempdir_in(directory)).map_err(to_write_error)?;
    let files = export.list_files();
    files.iter().try_for_each(|(name, write)| {
        write_file_atomically(&temp_directory.path().join(name), write)
    })?;
    run_critical_section(|| {
        files.iter().try_for_each(|(name, _)| {
            fs::rename(temp_directory.path().join(name), directory.join(name))
        })?;
        temp_directory.close()
    })
    .map_err(to_write_error)
}

/// Prints a note that lists the parts of the dataset that `form` cannot store.
fn warn_about_omitted_data(Export { dataset, .. }: &Export, form: Form) {
    let has_isolated = || dataset.graph.nodes().any(|node| dataset.graph.degree(node) == 0);
    let is_edges = form == Form::Edges;
    let omitted = [
        ("ratings", dataset.ratings.is_some() && (is_edges || form.has_attributes())),
        ("labels", dataset.labels.is_some() && is_edges),
        ("ground truth", dataset.truth.is_some() && is_edges),
        ("isolated nodes", is_edges && has_isolated()),
    ];
    let omitted: Vec<&str> =
        omitted.into_iter().filter_map(|(name, is_omitted)| is_omitted.then_some(name)).collect();
    if !omitted.is_empty() {
        print_note(format_args!(
            "this format omits the {}; use --folder or --as zip to export the whole dataset",
            omitted.join(", ")
        ));
    }
}
