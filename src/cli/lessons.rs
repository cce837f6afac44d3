//! `commlab lessons`: validates a site, or prints the figure values of one lesson.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::GlobalArgs;
use super::input::read_text_file;
use super::json::SerializeMapIter;
use super::message::{HintSyntax, print_error, print_import_notes};
use super::output::OutputDocument;
use crate::data::{self, Dataset, Limits};
use crate::error::make_unknown_name_error;
use crate::io::{Files, LoadResult};
use crate::lesson::{
    DEFAULT_LESSON_SAMPLE, Lesson, LessonValidator, MANIFEST_FILE, SITE_PREFIX, SiteManifest,
};
use crate::progress::Unwatched;
use crate::report::table::Table;
use crate::settings::Spec;
use crate::util::text::format_count;
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct LessonsArgs {
    /// Site directory, which contains site.toml
    #[arg(default_value = ".")]
    directory: PathBuf,
    /// Print the figure values that this lesson's text and questions can reference
    #[arg(long, value_name = "NAME")]
    lesson: Option<String>,
    /// Set a control of that lesson first, as in ring.nodes=60 or run.step=last; can be repeated
    #[arg(
        long,
        value_name = "KEY=VALUE",
        requires = "lesson",
        value_parser = parse_control_assignment
    )]
    set: Vec<(String, String)>,
}

fn parse_control_assignment(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("expected figure.control=VALUE")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}

struct SiteDirectory<'a> {
    path: &'a Path,
    site: SiteManifest,
    /// Cached load results, keyed by the `data` value of a figure.
    datasets: RefCell<BTreeMap<String, Result<Arc<Dataset>>>>,
}

#[derive(Serialize)]
struct SiteJson<'a> {
    lessons: &'a [LessonSummary],
}

#[derive(Serialize)]
struct LessonValuesJson<T> {
    /// The display text of each `figure.value`.
    values: T,
}

#[derive(Serialize)]
struct LessonSummary {
    name: String,
    title: String,
    #[serde(rename = "figures")]
    figure_count: usize,
    #[serde(rename = "questions")]
    question_count: usize,
}

impl SiteDirectory<'_> {
    fn load_lesson(&self, name: &str) -> Result<Lesson> {
        let file = self.path.join(SiteManifest::build_lesson_path(name));
        Lesson::parse(&file.display().to_string(), &read_text_file(&file)?)
    }

    fn get_or_load_dataset(&self, name: &str) -> Result<Arc<Dataset>> {
        self.datasets
            .borrow_mut()
            .entry(name.to_owned())
            .or_insert_with(|| self.load_dataset(name))
            .clone()
    }

    fn load_dataset(&self, name: &str) -> Result<Arc<Dataset>> {
        let Some(name) = name.strip_prefix(SITE_PREFIX) else {
            return data::sample(
                &Spec::from_name(DEFAULT_LESSON_SAMPLE),
                &Limits::BROWSER,
                &mut Unwatched,
            )
            .map(Arc::new);
        };
        let entry = self.site.find_dataset(name)?;
        if let Some(file) =
            entry.list_files().into_iter().find(|file| self.path.join(file).is_dir())
        {
            let message = "is a directory, which the web app cannot read; use a zip archive";
            return Err(Error::in_file(file, message));
        }
        let loaded =
            data::load(&entry.request, Files::Disk(self.path), &Limits::BROWSER, &mut Unwatched);
        let LoadResult { mut dataset, account: report } =
            loaded.map_err(|error| entry.convert_refusal(error))?;
        print_import_notes(&report, HintSyntax::Toml);
        entry.apply_metadata(&mut dataset);
        Ok(dataset.into())
    }

    fn validate_lesson(&self, lesson: &Lesson) -> Vec<Error> {
        let missing_images = lesson.images.iter().filter(|file| !self.path.join(file).is_file());
        let missing_images = missing_images
            .map(|file| Error::in_file(&lesson.file, format!("the image {file} is missing")));
        let broken_links =
            lesson.links.iter().filter(|link| self.site.lesson_names().all(|name| name != link.0));
        let broken_links = broken_links.map(|(name, line)| {
            Error::at_line(
                &lesson.file,
                *line,
                make_unknown_name_error("lesson", name, self.site.lesson_names()),
            )
        });
        missing_images
            .chain(broken_links)
            .chain(
                LessonValidator::new(lesson, &|name| self.get_or_load_dataset(name))
                    .collect_errors(),
            )
            .collect()
    }

    fn validate_site(&self) -> Result<Vec<LessonSummary>> {
        let mut errors = self.site.errors.clone();
        for entry in &self.site.datasets {
            errors.extend(self.get_or_load_dataset(&format!("{SITE_PREFIX}{}", entry.name)).err());
        }
        let mut summaries = Vec::new();
        for name in self.site.lesson_names() {
            match self.load_lesson(name) {
                Ok(lesson) => {
                    let lesson_errors = self.validate_lesson(&lesson);
                    errors.extend(Vec::from_iter(
                        lesson_errors.into_iter().filter(|error| !errors.contains(error)),
                    ));
                    let (figure_count, question_count) =
                        (lesson.figures().count(), lesson.questions().count());
                    summaries.push(LessonSummary {
                        name: name.to_owned(),
                        title: lesson.title,
                        figure_count,
                        question_count,
                    });
                }
                Err(error) => errors.push(error),
            }
        }
        errors.iter().for_each(|error| print_error("", error, HintSyntax::Toml));
        match errors.len() {
            0 => Ok(summaries),
            count => {
                Err(Error::Data(format!("the site has {}", format_count(count, "error", "errors"))))
            }
        }
    }
}

pub fn run_lessons(arguments: &LessonsArgs, global_args: &GlobalArgs) -> Result<()> {
    let manifest = arguments.directory.join(MANIFEST_FILE);
    let site = SiteManifest::parse(&manifest.display().to_string(), &read_text_file(&manifest)?)?;
    let directory =
        SiteDirectory { path: &arguments.directory, site, datasets: RefCell::default() };
    match &arguments.lesson {
        Some(name) => print_lesson_values(&directory, name, arguments, global_args),
        None => print_validation_report(&directory, global_args),
    }
}

fn print_validation_report(directory: &SiteDirectory, global_args: &GlobalArgs) -> Result<()> {
    let lessons = directory.validate_site()?;
    global_args.output.write_document(&SiteJson { lessons: &lessons }, || {
        let rows =
            lessons.iter().map(|LessonSummary { name, title, figure_count, question_count }| {
                vec![
                    name.as_str().into(),
                    title.as_str().into(),
                    (*figure_count).into(),
                    (*question_count).into(),
                ]
            });
        let table = Table::new(&directory.site.title, ["lesson", "title", "figures", "questions"]);
        let success_message = format!(
            "No errors found in {} and {}.",
            format_count(lessons.len(), "lesson", "lessons"),
            format_count(directory.site.datasets.len(), "dataset", "datasets")
        );
        OutputDocument {
            tables: vec![Table { rows: rows.collect(), ..table }],
            paragraphs: vec![success_message],
        }
    })
}

fn print_lesson_values(
    directory: &SiteDirectory,
    name: &str,
    arguments: &LessonsArgs,
    global_args: &GlobalArgs,
) -> Result<()> {
    let lesson_name =
        directory.site.lesson_names().find(|&name_in_manifest| name_in_manifest == name);
    let lesson =
        directory.load_lesson(lesson_name.ok_or_else(|| {
            make_unknown_name_error("lesson", name, directory.site.lesson_names())
        })?)?;
    let control_values = arguments.set.iter().cloned().collect();
    let rendered_figures =
        LessonValidator::new(&lesson, &|name| directory.get_or_load_dataset(name))
            .render_figures(&control_values)?;
    let iter_figures =
        || lesson.figures().map(|figure| (&figure.name, &rendered_figures[&figure.name]));
    let values = iter_figures().flat_map(|(figure, rendered)| {
        rendered.values.iter().map(move |value| (format!("{figure}.{}", value.name), &value.text))
    });
    let values: Vec<(String, &String)> = values.collect();
    let json = LessonValuesJson { values: SerializeMapIter(values.iter().cloned()) };
    global_args.output.write_document(&json, || {
        let rows =
            values.iter().map(|(name, text)| vec![name.as_str().into(), text.as_str().into()]);
        let table = Table { rows: rows.collect(), ..Table::new(&lesson.title, ["value", "shown"]) };
        let captions = iter_figures().filter(|(_, rendered)| !rendered.explanation.is_empty());
        let captions =
            captions.map(|(figure, rendered)| format!("{figure}: {}", rendered.explanation));
        OutputDocument { tables: vec![table], paragraphs: captions.collect() }
    })
}
