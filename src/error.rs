//! The crate's error type, with a kind, an optional cause and an optional structured hint.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The result of a fallible operation of this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error with a message for the user. It is serializable, so a web worker can return it.
///
/// Branch on [`Self::kind`], which also sees through [`Self::Detailed`]. The message never names a
/// flag or a control; a front end derives those from [`Self::hint`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read or written, or its contents are invalid.
    File {
        /// The path as the user gave it.
        file: String,
        /// The 1-based line number, if the error has one.
        line: Option<u64>,
        /// The invalid value and the reason.
        message: String,
    },
    /// A name is unknown, or a setting is out of range.
    Setting(String),
    /// The dataset lacks something that the operation needs, or exceeds a limit.
    Data(String),
    /// An internal failure that the input did not cause.
    Failed(String),
    /// A [`Progress`](crate::progress::Progress) callback cancelled the operation.
    Cancelled,
    /// Another error, with a hint or a cause attached.
    Detailed(Box<ErrorDetails>),
}

/// The category of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// See [`Error::File`].
    File,
    /// See [`Error::Setting`].
    Setting,
    /// See [`Error::Data`].
    Data,
    /// See [`Error::Failed`].
    Failed,
    /// See [`Error::Cancelled`].
    Cancelled,
}

/// The payload of [`Error::Detailed`]; read it through the methods of [`Error`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ErrorDetails {
    error: Error,
    hint: Option<Hint>,
    cause: Option<ErrorCause>,
}

/// A change to the request that may resolve an error or a warning.
///
/// The CLI renders it as a flag and the web app as a control. Keys are those of a study file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Hint {
    /// Set an option, such as `folds` or `encoding`.
    SetOption {
        /// The option's key.
        key: String,
        /// The suggested value.
        value: String,
    },
    /// Select another column with this key, such as `node-column`.
    ChooseColumn(String),
    /// Supply a file for this key, such as `ratings`.
    AddFile(String),
    /// The input exceeds the web app's limits, and the command-line program has higher ones.
    UseCommandLine,
}

impl Hint {
    /// Creates a [`Self::SetOption`].
    pub fn set_option(key: &str, value: impl ToString) -> Self {
        Self::SetOption { key: key.to_owned(), value: value.to_string() }
    }
}

/// The lower-level error behind an [`Error`], which [`std::error::Error::source`] returns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorCause {
    /// The message of an operating system error.
    #[error("{0}")]
    Io(String),
    /// The status code of a failed HTTP request.
    #[error("HTTP status {0}")]
    HttpStatus(u16),
}

impl Error {
    /// Creates an error about `file` as a whole.
    pub fn in_file(file: impl ToString, message: impl ToString) -> Self {
        Self::File { file: file.to_string(), line: None, message: message.to_string() }
    }

    /// Creates an error about the 1-based `line` of `file`.
    pub fn at_line(file: impl ToString, line: u64, message: impl ToString) -> Self {
        Self::File { file: file.to_string(), line: Some(line), message: message.to_string() }
    }

    /// Creates an error about `file` from an I/O error. `context` says what failed: "cannot be
    /// read".
    pub fn from_io(file: impl ToString, context: &str, error: &std::io::Error) -> Self {
        Self::in_file(file, format!("{context}: {error}"))
            .with_cause(ErrorCause::Io(error.to_string()))
    }

    /// Returns this error with `hint` in place of any earlier hint.
    #[must_use]
    pub fn with_hint(self, hint: impl Into<Option<Hint>>) -> Self {
        ErrorDetails { hint: hint.into(), ..self.into_details() }.into_error()
    }

    /// Returns this error with `cause` as its source.
    #[must_use]
    pub fn with_cause(self, cause: ErrorCause) -> Self {
        ErrorDetails { cause: Some(cause), ..self.into_details() }.into_error()
    }

    /// Replaces the message and location by `transform`, and retains the hint and the cause.
    pub(crate) fn map_inner(self, transform: impl FnOnce(Self) -> Self) -> Self {
        let ErrorDetails { error, hint, cause } = self.into_details();
        let new = transform(error).into_details();
        ErrorDetails { error: new.error, hint: new.hint.or(hint), cause: new.cause.or(cause) }
            .into_error()
    }

    /// The category of the error.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::File { .. } => ErrorKind::File,
            Self::Setting(_) => ErrorKind::Setting,
            Self::Data(_) => ErrorKind::Data,
            Self::Failed(_) => ErrorKind::Failed,
            Self::Cancelled => ErrorKind::Cancelled,
            Self::Detailed(details) => details.error.kind(),
        }
    }

    /// The change that may resolve the error, if one is known.
    pub fn hint(&self) -> Option<&Hint> {
        self.details()?.hint.as_ref()
    }

    /// The lower-level error, if there is one. The message already includes it.
    pub fn root_cause(&self) -> Option<&ErrorCause> {
        self.details()?.cause.as_ref()
    }

    fn details(&self) -> Option<&ErrorDetails> {
        if let Self::Detailed(details) = self { Some(details) } else { None }
    }

    fn into_details(self) -> ErrorDetails {
        match self {
            Self::Detailed(details) => *details,
            error => ErrorDetails { error, hint: None, cause: None },
        }
    }
}

impl ErrorDetails {
    fn into_error(self) -> Error {
        match self {
            Self { error, hint: None, cause: None } => error,
            details => Error::Detailed(Box::new(details)),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File { file, line: Some(line), message } => {
                write!(formatter, "{file}, line {line}: {message}")
            }
            Self::File { file, line: None, message } => write!(formatter, "{file}: {message}"),
            Self::Setting(message) | Self::Data(message) | Self::Failed(message) => {
                formatter.write_str(message)
            }
            Self::Cancelled => formatter.write_str("cancelled"),
            Self::Detailed(details) => details.error.fmt(formatter),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.root_cause().map(|cause| cause as _)
    }
}

/// Returns the 1-based number of the line of `text` that contains the byte at `offset`.
pub(crate) fn find_line_number(text: &str, offset: usize) -> u64 {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() as u64 + 1
}

/// Returns the 1-based numbers of the lines of the TOML `text` that assign `key`.
pub(crate) fn find_key_lines(text: &str, key: &str) -> impl Iterator<Item = u64> {
    let sets_key =
        move |line: &str| line.split_once('=').is_some_and(|(line_key, _)| line_key.trim() == key);
    (1..)
        .zip(text.lines())
        .filter_map(move |(line_number, line)| sets_key(line).then_some(line_number))
}

/// Formats the message for a file whose format `version` exceeds the supported `max_version`.
pub(crate) fn format_version_error(version: i64, max_version: u32) -> String {
    format!("unsupported format version {version}; the maximum is {max_version}. Update commlab")
}

/// Creates the error for a `name` that is not in `known_names`. The message lists them, and
/// suggests the most similar one.
pub(crate) fn make_unknown_name_error<'a>(
    category: &str,
    name: &str,
    known_names: impl IntoIterator<Item = &'a str>,
) -> Error {
    const SIMILARITY_THRESHOLD: f64 = 0.8;
    let known_names: Vec<&str> = known_names.into_iter().collect();
    let nearest = known_names
        .iter()
        .map(|candidate| (strsim::jaro_winkler(name, candidate), candidate))
        .filter(|(similarity, _)| *similarity > SIMILARITY_THRESHOLD)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let suggestion =
        nearest.map(|(_, candidate)| format!(" Did you mean \"{candidate}\"?")).unwrap_or_default();
    let choices = match known_names.as_slice() {
        [] => "None is available.".to_owned(),
        names => format!("Choose from: {}.", names.join(", ")),
    };
    Error::Setting(format!("unknown {category} \"{name}\".{suggestion} {choices}"))
}

#[cfg(test)]
mod tests {
    use std::error::Error as _;

    use super::*;

    #[test]
    fn hint_and_cause_preserve_kind_and_message() {
        let hint = Hint::set_option("encoding", "utf-16le");
        let error =
            Error::from_io("a.csv", "cannot be read", &std::io::Error::other("disk failure"))
                .with_hint(hint.clone());
        assert_eq!(error.to_string(), "a.csv: cannot be read: disk failure");
        assert_eq!((error.kind(), error.hint()), (ErrorKind::File, Some(&hint)));
        assert_eq!(error.source().unwrap().to_string(), "disk failure");

        let mapped = error.map_inner(|inner| Error::Data(format!("import failed: {inner}")));
        assert_eq!((mapped.kind(), mapped.hint()), (ErrorKind::Data, Some(&hint)));
        assert_eq!(Error::Cancelled.with_hint(None), Error::Cancelled);
    }
}
