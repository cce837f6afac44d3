//! Selects the output format, and writes results to standard output or the `--output` file.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::message::print_message;
use super::output_file::{
    build_write_error, parse_file_descriptor, reserve_output_path, write_buffered_output,
    write_file_atomically,
};
use super::terminal;
use crate::report::markup;
use crate::report::table::Table;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum OutputFormat {
    Table,
    Json,
    Csv,
    Markdown,
    Latex,
    Html,
}

#[derive(clap::Args)]
pub struct OutputArgs {
    /// Write the result to this file instead of standard output
    #[arg(short = 'o', long = "output", global = true, value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// Output format [default: inferred from the extension of --output, else table]
    #[arg(long, global = true, ignore_case = true)]
    pub format: Option<OutputFormat>,
}

/// A human-readable result: tables, followed by paragraphs. CSV output has only the first table.
#[derive(Default)]
pub struct OutputDocument {
    pub tables: Vec<Table>,
    pub paragraphs: Vec<String>,
}

impl OutputArgs {
    /// Checks before any computation that the output path is writable and has a supported
    /// extension, and reserves it. `is_export_command` allows the extensions of graph formats.
    pub fn validate_path(&mut self, is_export_command: bool) -> Result<()> {
        self.path.take_if(|path| path == Path::new("-") || parse_file_descriptor(path) == Some(1));
        let Some(path) = &self.path else { return Ok(()) };
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if ["xlsx", "xls", "docx", "pdf", "png", "svg"]
            .iter()
            .any(|unsupported| extension == *unsupported)
        {
            return Err(build_write_error(
                path,
                "unsupported output format; use the extension .csv, .json or .html",
            ));
        }
        let export_extensions = ["gexf", "graphml", "gml", "net", "cmty", "tsv", "zip", "gz"];
        if !is_export_command
            && self.format.is_none()
            && export_extensions.iter().any(|export_extension| extension == *export_extension)
        {
            return Err(build_write_error(
                path,
                "unsupported output format for this command; use the extension .csv, .json or \
                 .html. commlab export writes .gexf, .graphml, .cmty, .zip and .gz",
            ));
        }
        reserve_output_path(path)
    }

    /// Returns the format that `--format` or the extension of `--output` selects, if any.
    pub fn resolve_explicit_format(&self) -> Option<OutputFormat> {
        let extension = || self.path.as_deref()?.extension()?.to_str().map(str::to_lowercase);
        self.format.or_else(|| match extension()?.as_str() {
            "json" => Some(OutputFormat::Json),
            "csv" => Some(OutputFormat::Csv),
            "md" => Some(OutputFormat::Markdown),
            "tex" => Some(OutputFormat::Latex),
            "html" | "htm" => Some(OutputFormat::Html),
            _ => None,
        })
    }

    pub fn resolve_format(&self) -> OutputFormat {
        self.resolve_explicit_format().unwrap_or(OutputFormat::Table)
    }

    /// Writes `json` if the format is JSON, and otherwise the result of `build_document`.
    pub fn write_document(
        &self,
        json: &impl Serialize,
        build_document: impl FnOnce() -> OutputDocument,
    ) -> Result<()> {
        self.write_documents(json, || vec![build_document()])
    }

    /// As [`Self::write_document`], for a sequence of documents.
    pub fn write_documents(
        &self,
        json: &impl Serialize,
        build_documents: impl FnOnce() -> Vec<OutputDocument>,
    ) -> Result<()> {
        type Renderers<'a> = (&'a dyn Fn(&Table) -> String, &'a dyn Fn(&str) -> String);
        let width = match self.path {
            Some(_) => terminal::get_fallback_width(),
            None => terminal::get_stdout_width(),
        };
        let (render_table, render_paragraph): Renderers = match self.resolve_format() {
            OutputFormat::Json => return self.write_output(|writer| write_json(writer, json)),
            OutputFormat::Csv => {
                let documents = build_documents();
                documents.iter().flat_map(|document| &document.paragraphs).for_each(print_message);
                let first_table = documents.iter().flat_map(|document| &document.tables).next();
                let text = first_table.map(markup::render_csv).unwrap_or_default();
                return self.write_output(|writer| writer.write_all(text.as_bytes()));
            }
            OutputFormat::Markdown => (&markup::markdown, &markup::escape_markdown),
            OutputFormat::Latex => (&markup::render_latex, &markup::escape_latex),
            OutputFormat::Html => {
                (&markup::render_html, &|text| format!("<p>{}</p>", markup::escape_html(text)))
            }
            OutputFormat::Table => (&|table| terminal::render_table(table, width), &|text| {
                terminal::render_paragraph(text, width)
            }),
        };
        let documents = build_documents();
        let sections = documents.iter().flat_map(|document| {
            let paragraphs =
                document.paragraphs.iter().map(move |paragraph| render_paragraph(paragraph) + "\n");
            document.tables.iter().map(render_table).chain(paragraphs)
        });
        let text = sections.collect::<Vec<_>>().join("\n");
        self.write_output(|writer| writer.write_all(text.as_bytes()))
    }

    /// Calls `write` with a buffered writer for the output file or standard output.
    pub fn write_output(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match &self.path {
            Some(path) => write_file_atomically(path, write),
            None => match write_buffered_output(io::stdout().lock(), write) {
                // A reader such as `head` closed the pipe, which is not an error.
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                result => result.map_err(|error| {
                    Error::from_io("standard output", "cannot be written", &error)
                }),
            },
        }
    }
}

fn write_json(writer: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *writer, value)?;
    writer.write_all(b"\n")
}
