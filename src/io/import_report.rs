//! The report of an import, and the question that an ambiguous file raises.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{ColumnRole, ImportPlan, TableRole};
use crate::data::Dataset;
use crate::{Error, Hint};

/// A dataset with the report of its import.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoadResult {
    /// The data.
    pub dataset: Dataset,
    /// How it was read.
    pub account: Account,
}

/// How a dataset was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Account {
    /// One entry for each table that was used. A sample has none.
    pub parts: Vec<TableReport>,
    /// A message for each inferred choice and for everything that was left out.
    pub notes: Vec<String>,
    /// The index of a note, and the option that overrides the choice that it reports.
    pub hints: Vec<(usize, Hint)>,
}

impl Account {
    /// Iterates over the notes, each with its hint.
    pub fn iter_notes(&self) -> impl Iterator<Item = (&str, Option<&Hint>)> {
        self.notes.iter().enumerate().map(|(index, note)| {
            (note.as_str(), self.hints.iter().find(|hint| hint.0 == index).map(|hint| &hint.1))
        })
    }

    /// Appends a note about `file`, unless it is already there.
    pub(crate) fn add_note(&mut self, file: &str, text: impl fmt::Display, hint: Option<Hint>) {
        let note = format!("{file}: {text}");
        if !self.notes.contains(&note) {
            self.hints.extend(hint.map(|hint| (self.notes.len(), hint)));
            self.notes.push(note);
        }
    }
}

/// The report of one table, in which `read = kept + merged + dropped`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableReport {
    /// The file, with the sheet or variable in brackets.
    pub file: String,
    /// The name of the file's format.
    pub format: String,
    /// What the table was used for.
    pub role: TableRole,
    /// The number of data rows. In a matrix or a list, each entry counts as a row.
    pub read: u64,
    /// Rows that became an edge, a self-loop, a rating, a label, a node or a membership.
    pub kept: u64,
    /// Rows that repeat a kept row, or are its reverse direction.
    pub merged: u64,
    /// Rows left out, by reason.
    pub dropped: Vec<ReasonCount>,
    /// Lines that are not data, such as titles and comments, by kind.
    pub skipped: Vec<ReasonCount>,
    /// The number of distinct nodes that the table names.
    #[serde(rename = "ids")]
    pub id_count: u64,
    /// How many of those the graph's file names too.
    #[serde(rename = "shared_ids")]
    pub shared_id_count: u64,
    /// The first rows, and the columns used.
    pub preview: TablePreview,
    /// How the table was read.
    pub plan: ImportPlan,
}

impl TableReport {
    /// The number of rows left out.
    pub fn dropped_count(&self) -> u64 {
        self.dropped.iter().map(|reason_count| reason_count.count).sum()
    }

    /// Records that the rows that were not dropped gave `count` distinct records.
    pub(crate) fn set_kept_count(&mut self, count: usize) {
        self.kept = count as u64;
        self.merged = self.read - self.dropped_count() - self.kept;
    }
}

/// The number of rows or lines that were left out for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReasonCount {
    /// A phrase that follows the count, such as `with weight 0`.
    pub reason: String,
    /// The number of rows or lines.
    pub count: u64,
    /// Whether the import already has a note on these rows.
    #[serde(skip)]
    pub(super) has_note: bool,
}

/// The first rows of a table, with the role of each column.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TablePreview {
    /// The column names; empty if the table has no header.
    pub header: Vec<String>,
    /// The first rows, all of one length.
    pub rows: Vec<Vec<String>>,
    /// The roles that a column of this table can have.
    pub columns: Vec<ColumnRole>,
}

/// The error of a load. `?` converts it to an [`Error`] whose message lists the answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    /// The cause.
    pub error: Error,
    /// The options that resolve it, if the file is ambiguous and not invalid.
    pub question: Option<Box<Question>>,
}

/// An ambiguity in a file that only the user can resolve.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    /// The ambiguous file.
    pub file: String,
    /// What is ambiguous.
    pub text: String,
    /// The possible answers.
    pub answers: Vec<Resolution>,
    /// The ambiguous table, with the roles that are already known.
    pub preview: Option<TablePreview>,
}

/// One answer to a [`Question`]. Apply it with [`Request::with`](super::Request::with) and load again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resolution {
    /// What the answer means.
    pub label: String,
    /// The key to set.
    pub key: String,
    /// The value of the key.
    pub value: String,
}

impl Resolution {
    pub(super) fn new(label: impl ToString, key: &str, value: impl ToString) -> Self {
        Self { label: label.to_string(), key: key.to_owned(), value: value.to_string() }
    }
}

impl Refusal {
    /// Creates a question from `error`, which gives its file, line and text.
    pub(super) fn from_ambiguity(
        error: Error,
        answers: Vec<Resolution>,
        preview: Option<TablePreview>,
    ) -> Self {
        let question = match &error {
            Error::File { file, message, .. } => Some(Box::new(Question {
                file: file.clone(),
                text: message.clone(),
                answers,
                preview,
            })),
            _ => None,
        };
        Self { error, question }
    }

    /// Converts to an error that lists the answers, each formatted by `format_option(key, value)`.
    pub(crate) fn into_error_with_answers(
        self,
        format_option: impl Fn(&str, &str) -> String,
    ) -> Error {
        let (Some(question), Error::File { file, line, .. }) = (self.question, &self.error) else {
            return self.error;
        };
        let options: Vec<String> = question
            .answers
            .iter()
            .map(|answer| format_option(&answer.key, &answer.value))
            .collect();
        let width = options.iter().map(|option| option.chars().count()).max().unwrap_or_default();
        let lines = options
            .iter()
            .zip(&question.answers)
            .map(|(option, answer)| format!("\n  {option:width$}  {}", answer.label));
        let message = format!("{}. Add one of:{}", question.text, lines.collect::<String>());
        Error::File { file: file.clone(), line: *line, message }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Error::from(self.clone()).fmt(formatter)
    }
}

impl std::error::Error for Refusal {}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { error, question: None }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        refusal.into_error_with_answers(|key, value| format!("{key} = {value:?}"))
    }
}
