//! Reading results files. `report` serializes them, because their JSON includes text.

use serde::Deserialize;

use super::{FORMAT_VERSION, Results};
use crate::error::format_version_error;
use crate::task::{self, DetailTable};
use crate::{Error, Result};

/// The contents of a results file: one study's results, or several under `studies`.
#[derive(Clone, Debug, PartialEq)]
pub struct ResultsFile(pub Vec<Results>);

/// The top-level keys that reading needs. `studies` is absent from a single study's file.
#[derive(Deserialize)]
struct MultiStudyFile<T> {
    format_version: u32,
    studies: Option<T>,
}

impl ResultsFile {
    /// Parses the JSON `text` of one or more studies' results. `file` is the name in errors.
    ///
    /// # Errors
    /// If `text` is not valid results, or has a later format version.
    pub fn from_json(file: &str, text: &str) -> Result<Self> {
        let parse_error = |error: serde_json::Error| {
            Error::in_file(
                file,
                format!(
                    "is not a whole results file: {error}. Expected the JSON output of a comparison"
                ),
            )
        };
        let MultiStudyFile { format_version, studies, .. } =
            serde_json::from_str::<MultiStudyFile<serde::de::IgnoredAny>>(text)
                .map_err(parse_error)?;
        check_format_version(file, format_version)?;
        let studies = match studies {
            Some(_) => serde_json::from_str::<MultiStudyFile<Vec<Results>>>(text)
                .map_err(parse_error)?
                .studies
                .unwrap_or_default(),
            None => vec![serde_json::from_str(text).map_err(parse_error)?],
        };
        if studies.is_empty() {
            return Err(Error::in_file(file, "contains no study"));
        }
        for results in &studies {
            if results.study.folds < 2 {
                return Err(Error::in_file(file, "declares a study with fewer than 2 folds"));
            }
            task::find_descriptor(results.study.task.name())
                .map_err(|error| Error::in_file(file, error))?;
            let is_ragged = |table: &DetailTable| {
                table.values.len() != table.rows.len()
                    || table.values.iter().any(|row| row.len() != table.columns.len())
            };
            if let Some(row) = results.rows.iter().find(|row| row.details.iter().any(is_ragged)) {
                return Err(Error::in_file(
                    file,
                    format!(
                        "a detail table of row {} does not match its row and column counts",
                        row.id
                    ),
                ));
            }
        }
        Ok(Self(studies))
    }
}

pub(super) fn check_format_version(file: &str, version: u32) -> Result<()> {
    if (1..=FORMAT_VERSION).contains(&version) {
        return Ok(());
    }
    Err(Error::in_file(file, format_version_error(version.into(), FORMAT_VERSION)))
}
