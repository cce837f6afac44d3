//! A block of TOML within a file, with errors located at the file's lines.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::number_format::format_rounded;
use crate::error::{find_key_lines, find_line_number};
use crate::{Error, Result};

/// Floats are rounded to this many decimals, which hides the error from summing a slider's steps.
pub const TOML_FLOAT_DECIMALS: u32 = 9;
const MAX_EXCERPT_CHARS: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TomlBlock {
    pub file: String,
    /// The number of lines in the file before `text`.
    pub line_offset: u64,
    pub text: String,
}

impl TomlBlock {
    /// Deserializes the block. An error quotes its source line, unless it concerns the whole block.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error: toml::de::Error| {
            let span = error.span().unwrap_or_default();
            let mut message = error.message().replace('`', "\"");
            // An error about the root table, such as a missing key, has an empty span at offset 0.
            if span.end > 0 {
                let line =
                    self.text.lines().nth(find_line_number(&self.text, span.start) as usize - 1);
                message += ", in: ";
                message.extend(line.unwrap_or_default().trim().chars().take(MAX_EXCERPT_CHARS));
            }
            self.make_error_at_offset(span.start, message)
        })
    }

    pub fn make_error_at_offset(&self, offset: usize, message: impl ToString) -> Error {
        Error::at_line(&self.file, self.line_offset + find_line_number(&self.text, offset), message)
    }

    /// Creates an error at the line that sets `key`, or else at the start of the block.
    pub fn make_error_at_key(&self, key: &str, message: impl ToString) -> Error {
        let line = find_key_lines(&self.text, key).next().unwrap_or(0);
        Error::at_line(&self.file, (self.line_offset + line).max(1), message)
    }
}

/// Converts CRLF and CR line endings to LF.
pub fn normalize_newlines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Formats `value` as plain text: a string without quotes, and a float without trailing zeros.
pub fn format_toml_value(value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Float(number) => format_rounded(*number, TOML_FLOAT_DECIMALS),
        other => other.to_string(),
    }
}
