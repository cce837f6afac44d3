//! The site manifest, which lists the lessons by section and the datasets.

use serde::{Deserialize, Serialize};
use toml::{Spanned, Table};

use super::markdown::LESSON_DIRECTORY;
use super::names::validate_name;
use super::toml_block::{TomlBlock, normalize_newlines};
use crate::data::Dataset;
use crate::error::{format_version_error, make_unknown_name_error};
use crate::io::{Refusal, Request, Resolution};
use crate::{Error, Result};

/// The manifest's file name, in the site directory.
pub const MANIFEST_FILE: &str = "site.toml";
/// The prefix of a site dataset's name, in a URL or a figure's `data`.
pub const SITE_PREFIX: &str = "site:";
/// The highest manifest and lesson format version that this build reads.
const FORMAT_VERSION: u32 = 1;
const DATA_DIRECTORY: &str = "data/";

/// A parsed manifest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SiteManifest {
    /// The heading of the lesson index.
    pub title: String,
    /// The paragraph under that heading.
    pub summary: String,
    /// The lessons, in order.
    pub sections: Vec<LessonSection>,
    /// The datasets.
    pub datasets: Vec<SiteDataset>,
    /// The errors of the lessons and datasets that were skipped.
    pub errors: Vec<Error>,
    /// The name and error of each skipped dataset.
    invalid_datasets: Vec<(String, Error)>,
}

/// Lessons under one heading.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LessonSection {
    /// The heading.
    pub title: String,
    /// The lessons' names.
    pub lessons: Vec<String>,
}

/// A dataset whose files the site hosts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SiteDataset {
    /// The name that follows [`SITE_PREFIX`].
    pub name: String,
    /// The display name.
    pub title: String,
    /// A short description.
    pub summary: String,
    /// The source or attribution.
    pub credit: String,
    /// Whether the data is generated.
    pub synthetic: bool,
    /// The load options. Paths are relative to the site directory.
    pub request: Request,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct RawManifest {
    #[allow(dead_code, reason = "`SiteManifest::parse` checks it before the other keys")]
    format_version: Option<u32>,
    title: Option<String>,
    #[serde(default)]
    summary: String,
    #[serde(default)]
    section: Vec<RawSection>,
    #[serde(default)]
    dataset: Vec<Spanned<Table>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawSection {
    #[serde(default)]
    title: String,
    lessons: Vec<Spanned<String>>,
}

impl SiteManifest {
    /// Parses and validates the manifest `text`. `file` is the path shown in errors.
    ///
    /// # Errors
    ///
    /// Returns an error for invalid TOML, an unknown key outside a dataset, or a newer format
    /// version. Errors in a lesson's name or a dataset are collected in [`Self::errors`].
    pub fn parse(file: &str, text: &str) -> Result<Self> {
        let block =
            TomlBlock { file: file.to_owned(), line_offset: 0, text: normalize_newlines(text) };
        let version = block.parse::<Table>()?.get("format-version").and_then(|v| v.as_integer());
        if let Some(version) = version.filter(|&version| version > FORMAT_VERSION.into()) {
            return Err(block.make_error_at_key(
                "format-version",
                format_version_error(version, FORMAT_VERSION),
            ));
        }
        let raw_manifest: RawManifest = block.parse()?;
        let title = raw_manifest.title.unwrap_or("Lessons".to_owned());
        let mut site = Self { title, summary: raw_manifest.summary, ..Self::default() };
        for RawSection { title, lessons } in raw_manifest.section {
            site.sections.push(LessonSection { title, lessons: Vec::new() });
            for lesson in lessons {
                let message = site.add_lesson(lesson.get_ref()).err();
                site.errors.extend(
                    message.map(|message| block.make_error_at_offset(lesson.span().start, message)),
                );
            }
        }
        for table in raw_manifest.dataset {
            let start = table.span().start;
            let name =
                table.get_ref().get("name").and_then(|name| name.as_str()).map(str::to_owned);
            if let Err(message) = site.add_dataset(table.into_inner()) {
                let error = block.make_error_at_offset(start, message);
                site.invalid_datasets.extend(name.map(|name| (name, error.clone())));
                site.errors.push(error);
            }
        }
        Ok(site)
    }

    fn add_lesson(&mut self, raw_name: &str) -> Result<(), String> {
        let name = raw_name.trim().trim_start_matches("lessons/").trim_end_matches(".md");
        validate_name("lesson", name)?;
        if self.lesson_names().any(|existing| existing == name) {
            return Err(format!("the lesson \"{name}\" is listed twice; remove one"));
        }
        self.sections.last_mut().expect("a section was added first").lessons.push(name.to_owned());
        Ok(())
    }

    fn add_dataset(&mut self, table: Table) -> Result<(), String> {
        let dataset = SiteDataset::from_toml_table(table)?;
        if self.datasets.iter().any(|existing| existing.name == dataset.name) {
            return Err(format!("duplicate dataset name \"{}\"; rename one", dataset.name));
        }
        self.datasets.push(dataset);
        Ok(())
    }

    /// Returns the name of every lesson, in order.
    pub fn lesson_names(&self) -> impl Iterator<Item = &str> {
        self.sections.iter().flat_map(|section| &section.lessons).map(String::as_str)
    }

    /// Returns the path of the lesson `name`, relative to the site directory.
    pub fn build_lesson_path(name: &str) -> String {
        format!("{LESSON_DIRECTORY}{name}.md")
    }

    /// Returns the dataset `name`.
    ///
    /// # Errors
    ///
    /// Returns the dataset's own error if it was skipped, or an error if `name` is unknown.
    pub fn find_dataset(&self, name: &str) -> Result<&SiteDataset> {
        let matched = self.datasets.iter().find(|dataset| dataset.name == name);
        let known_names = self.datasets.iter().map(|dataset| dataset.name.as_str());
        let unknown_error =
            || Error::in_file(MANIFEST_FILE, make_unknown_name_error("dataset", name, known_names));
        let invalid = self.invalid_datasets.iter().find(|invalid| invalid.0 == name);
        matched.ok_or_else(|| invalid.map_or_else(unknown_error, |invalid| invalid.1.clone()))
    }
}

impl SiteDataset {
    fn from_toml_table(mut table: Table) -> Result<Self, String> {
        let mut take_string = |key: &str| match table.remove(key) {
            None => Ok(None),
            Some(toml::Value::String(text)) => Ok(Some(text)),
            Some(other) => Err(format!("{key} is {other}, but must be a quoted string")),
        };
        let name = take_string("name")?.ok_or("this dataset has no name; add name = \"NAME\"")?;
        validate_name("dataset", &name)?;
        let title = take_string("title")?.unwrap_or(name.clone());
        let (summary, credit) = (
            take_string("summary")?.unwrap_or_default(),
            take_string("credit")?.unwrap_or_default(),
        );
        let synthetic = table.remove("synthetic").map_or(Some(false), |flag| flag.as_bool());
        let synthetic = synthetic.ok_or("synthetic must be true or false, without quotes")?;
        let request =
            parse_request(table).map_err(|message| format!("dataset \"{name}\": {message}"))?;
        Ok(Self { name, title, summary, credit, synthetic, request })
    }

    /// Returns the distinct paths of its files, relative to the site directory.
    pub fn list_files(&self) -> Vec<&str> {
        let referenced_files =
            self.request.auxiliary_files().map(|(_, file)| file).chain([&*self.request.graph]);
        let mut files = Vec::new();
        for file in referenced_files.filter(|file| file.starts_with(DATA_DIRECTORY)) {
            files.extend((!files.contains(&file)).then_some(file));
        }
        files
    }

    /// Converts a failed import to an error that lists each possible resolution as a manifest line.
    pub fn convert_refusal(&self, refusal: Refusal) -> Error {
        let Some(question) = refusal.question else { return refusal.error };
        let format_answer = |answer: &Resolution| {
            format!("\n  {} = \"{}\"    # {}", answer.key, answer.value, answer.label)
        };
        let lines: String = question.answers.iter().map(format_answer).collect();
        let hint = format!(
            "In {MANIFEST_FILE}, add one of these to the dataset \"{}\":{lines}",
            self.name
        );
        Error::in_file(question.file, format!("{}. {hint}", question.text))
    }

    /// Applies the manifest's title and `synthetic` flag to the loaded `dataset`.
    pub fn apply_metadata(&self, dataset: &mut Dataset) {
        dataset.name.clone_from(&self.title);
        dataset.synthetic |= self.synthetic;
    }
}

fn parse_request(table: Table) -> Result<Request, String> {
    let defaults = serde_json::to_value(Request::default()).expect("a request serializes to JSON");
    let defaults = defaults.as_object().expect("a request serializes as an object");
    if let Some(key) = table.keys().find(|&key| !defaults.contains_key(key)) {
        let metadata_keys = ["name", "title", "summary", "credit", "synthetic"].into_iter();
        let known_names = metadata_keys.chain(defaults.keys().map(String::as_str));
        return Err(make_unknown_name_error("key", key, known_names).to_string());
    }
    let mut request = Request::deserialize(table).map_err(|error| error.message().to_owned())?;
    if request.graph.trim().is_empty() {
        return Err("missing key graph; add graph = \"FILE\"".to_owned());
    }
    let is_sample = request.parse_sample_spec().map_err(|error| error.to_string())?.is_some();
    let Request { graph, ratings, labels, truth, nodes, communities, .. } = &mut request;
    let optional_files = [ratings, labels, truth, nodes].into_iter().flatten();
    for file in optional_files.chain(communities).chain((!is_sample).then_some(graph)) {
        *file = resolve_data_path(file)?;
    }
    Ok(request)
}

/// Returns `raw_path` relative to the site directory. Paths outside [`DATA_DIRECTORY`] and URLs are
/// rejected, so that opening a site sends no request to another host.
fn resolve_data_path(raw_path: &str) -> Result<String, String> {
    let path = raw_path.trim().replace('\\', "/");
    let path = path.trim_start_matches("./");
    let path = path.strip_prefix(DATA_DIRECTORY).unwrap_or(path);
    if path.contains(':') || path.split('/').any(|segment| ["", ".", ".."].contains(&segment)) {
        return Err(format!(
            "\"{raw_path}\" is not a path inside the site's {DATA_DIRECTORY} directory; copy it \
             there and use its file name"
        ));
    }
    Ok(format!("{DATA_DIRECTORY}{path}"))
}
