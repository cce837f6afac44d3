//! Reading and writing studies as TOML files.

use serde::Deserialize;
use toml::{Table, Value};

use super::results_file::check_format_version;
use super::{FORMAT_VERSION, Study};
use crate::error::{find_key_lines, find_line_number, make_unknown_name_error};
use crate::{Error, Result};

const VERSION_KEY: &str = "format-version";
const COMPARISONS_KEY: &str = "comparison";

/// The studies of a file: the one that its top-level keys describe, or one for each
/// `[[comparison]]`, which inherits the top-level keys that it does not set.
#[derive(Clone, Debug, PartialEq)]
pub struct StudyFile(pub Vec<Study>);

impl StudyFile {
    /// The name and TOML text of each built-in study.
    pub const BUILT_IN: [(&str, &str); 4] = [
        ("paper-table-2", include_str!("../../studies/paper-table-2.toml")),
        ("paper-table-4", include_str!("../../studies/paper-table-4.toml")),
        ("paper-table-6", include_str!("../../studies/paper-table-6.toml")),
        ("paper-table-7", include_str!("../../studies/paper-table-7.toml")),
    ];

    /// Parses and validates the `text` of a study file. `file` is the name in errors.
    ///
    /// # Errors
    /// If `text` is not TOML, has an unknown key or an invalid value, or lacks a task or a graph.
    pub fn parse(file: &str, text: &str) -> Result<Self> {
        let mut root: Table = text.parse().map_err(|error: toml::de::Error| {
            let line = error.span().map(|span| find_line_number(text, span.start));
            Error::File {
                file: file.to_owned(),
                line,
                message: format!("is not TOML: {}", error.message()),
            }
        })?;
        let file_error = |message: String| Error::in_file(file, message);
        if let Some(version) = root.remove(VERSION_KEY) {
            check_format_version(
                file,
                u32::deserialize(version)
                    .map_err(|e| file_error(format!("{VERSION_KEY}: {}", e.message())))?,
            )?;
        }
        let comparisons =
            root.remove(COMPARISONS_KEY).map_or(Ok(vec![Table::new()]), Vec::<Table>::deserialize);
        let comparisons = comparisons.ok().filter(|comparisons| !comparisons.is_empty());
        let comparisons = comparisons.ok_or_else(|| {
            file_error(format!("write each comparison under [[{COMPARISONS_KEY}]]"))
        })?;
        let studies = comparisons.into_iter().map(|mut overrides| {
            // A `data` table without `graph` extends the top-level one; with `graph` it replaces
            // it.
            if let (Some(Value::Table(shared)), Some(Value::Table(data))) =
                (root.get("data"), overrides.get_mut("data"))
                && !data.contains_key("graph")
            {
                *data = shared.clone().into_iter().chain(data.clone()).collect();
            }
            let keys: Table = root.clone().into_iter().chain(overrides).collect();
            parse_study_table(keys).map_err(|(key, message)| Error::File {
                file: file.to_owned(),
                line: find_key_line(text, &key),
                message,
            })
        });
        studies.collect::<Result<_>>().map(Self)
    }
}

/// Returns the 1-based line that sets `key`, if exactly one does.
fn find_key_line(text: &str, key: &str) -> Option<u64> {
    let mut lines = find_key_lines(text, key);
    lines.next().filter(|_| lines.next().is_none())
}

/// Builds a study from `keys`. An error is `(key, message)`, with an empty key if none applies.
fn parse_study_table(mut keys: Table) -> Result<Study, (String, String)> {
    let quoted_seed = keys.get("seed").and_then(|seed| seed.as_str()?.parse::<u64>().ok());
    if quoted_seed.is_some() {
        keys.remove("seed");
    }
    let defaults = serde_json::to_value(Study::default()).expect("a study is plain data");
    let defaults = defaults.as_object().expect("a study has named fields");
    let parse = |keys: Table| Study::deserialize(Value::Table(keys));
    for (key, value) in &keys {
        if !defaults.contains_key(key) {
            let error = make_unknown_name_error("key", key, defaults.keys().map(String::as_str));
            return Err((key.clone(), format!("{error} Files are named under [data].")));
        }
        let single_key_result = parse(Table::from_iter([(key.clone(), value.clone())]));
        single_key_result.map_err(|error| (key.clone(), format!("{key}: {}", error.message())))?;
    }
    if !keys.contains_key("task") {
        return Err((
            String::new(),
            "names no task; add a line such as task = \"link\", or task = \"auto\"".to_owned(),
        ));
    }
    let study = parse(keys).map_err(|error| (String::new(), error.message().to_owned()))?;
    if study.data.as_ref().is_none_or(|data| data.graph.is_empty()) {
        return Err((
            String::new(),
            "names no graph; add a [data] table with graph = \"FILE\"".to_owned(),
        ));
    }
    study.check().map_err(|error| (String::new(), error.to_string()))?;
    Ok(Study { seed: quoted_seed.unwrap_or(study.seed), ..study })
}

impl Study {
    /// Returns the text of a study file that reproduces this study.
    ///
    /// # Errors
    /// If a value cannot be represented in TOML.
    pub fn to_toml(&self) -> Result<String> {
        let keys = toml::to_string(self)
            .map_err(|error| Error::Setting(format!("the study cannot be saved: {error}")))?;
        // TOML integers are signed, so a larger seed is written as a string.
        let keys = match i64::try_from(self.seed) {
            Ok(_) => keys,
            Err(_) => keys.replace(
                &format!("\nseed = {}\n", self.seed),
                &format!("\nseed = \"{}\"\n", self.seed),
            ),
        };
        Ok(format!("{VERSION_KEY} = {FORMAT_VERSION}\n{keys}"))
    }
}
