//! The `name[:key=value,...]` syntax for a detector, task or generator with its settings.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::text_value::{self, is_text_key};
use crate::{Error, Result};

const SWEEP_SEPARATOR: char = '|';

/// A name with unvalidated settings, written `louvain` or `louvain:resolution=2`.
///
/// Several values for one key, `resolution=0.5,1,2` or `resolution=0.5|1|2`, define a parameter
/// sweep.
///
/// A text setting is never a sweep: `label=fraud, confirmed` is one value, which extends to the
/// next `,key=`. Any text can be written in double quotes, with each quote inside doubled:
/// `label="a,b=c"`. `label="auto"` is the text `auto`, whereas `label=auto` is the default.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Spec {
    name: String,
    values: Vec<(String, String)>,
}

/// Normalizes a name to its registry form: `Label_Propagation` becomes `label-propagation`.
pub(super) fn normalize_name(text: &str) -> String {
    text.trim().to_lowercase().replace(['_', ' '], "-")
}

impl Spec {
    /// Creates a spec with every setting at its default.
    pub fn from_name(name: &str) -> Self {
        Self { name: normalize_name(name), values: Vec::new() }
    }

    /// Returns this spec with `key` set to `value`, which needs no quoting.
    ///
    /// The one exception is the text `auto`: here and in [`Self::get_value`] it is `"auto"`, with
    /// the quotes, to distinguish it from the automatic value. [`Self::with_text`] adds them.
    #[must_use]
    pub fn with_value(mut self, key: &str, value: impl ToString) -> Self {
        let (key, value) = (normalize_name(key), value.to_string());
        match self.values.iter_mut().find(|(existing_key, _)| *existing_key == key) {
            Some(entry) => entry.1 = value,
            None => self.values.push((key, value)),
        }
        self
    }

    /// Returns this spec with the text setting `key` set to exactly `text`, even if that is `auto`.
    #[must_use]
    pub fn with_text(self, key: &str, text: &str) -> Self {
        self.with_value(key, text_value::escape_auto_keyword(text))
    }

    /// The part before the colon.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Iterates over the explicit `(key, value)` pairs, in input order.
    pub fn values(&self) -> impl Iterator<Item = (&str, &str)> {
        self.values.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// Returns the explicit value of `key`, if there is one.
    pub fn get_value(&self, key: &str) -> Option<&str> {
        self.values().find(|(existing_key, _)| *existing_key == key).map(|(_, value)| value)
    }

    /// Returns the swept key and one spec per value, or `None` if this is not a sweep.
    ///
    /// # Errors
    /// Returns [`Error::Setting`] if more than one key has several values.
    pub fn expand_sweep(&self) -> Result<Option<(String, Vec<Spec>)>> {
        let mut swept = self
            .values()
            .filter(|(key, value)| !is_text_key(key) && value.contains(SWEEP_SEPARATOR));
        let Some((key, values)) = swept.next() else { return Ok(None) };
        if let Some((other, _)) = swept.next() {
            return Err(Error::Setting(format!(
                "\"{self}\" sweeps both {key} and {other}; sweep one setting at a time"
            )));
        }
        let points = values.split(SWEEP_SEPARATOR).map(|v| self.clone().with_value(key, v.trim()));
        Ok(Some((key.to_owned(), points.collect())))
    }
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let syntax_error = |message: String| Err(Error::Setting(format!("\"{text}\": {message}")));
        let (name, settings) = text.split_once(':').unwrap_or((text, ""));
        let mut spec = Self::from_name(name);
        if spec.name.is_empty() || name.contains(['=', ',']) {
            return syntax_error(
                "expected one name with optional settings, as in name:key=value".into(),
            );
        }
        let mut remaining = settings;
        while !remaining.is_empty() {
            let (part, mut rest) = remaining.split_once(',').unwrap_or((remaining, ""));
            match (part.split_once('='), spec.values.last()) {
                (Some((key, _)), _) if spec.get_value(&normalize_name(key)).is_some() => {
                    return syntax_error(format!("{} is set twice", key.trim()));
                }
                (Some((key, _)), _) if is_text_key(&normalize_name(key)) => {
                    let value;
                    (value, rest) = text_value::parse_value(&remaining[key.len() + 1..]);
                    spec = spec.with_value(key, value);
                }
                (Some((key, value)), _) => spec = spec.with_value(key, value.trim()),
                (None, _) if part.trim().is_empty() => {}
                (None, Some((key, values))) if !is_text_key(key) => {
                    let (key, values) =
                        (key.clone(), format!("{values}{SWEEP_SEPARATOR}{}", part.trim()));
                    spec = spec.with_value(&key, values);
                }
                (None, _) => {
                    return syntax_error(format!("expected key=value, found \"{}\"", part.trim()));
                }
            }
            remaining = rest;
        }
        Ok(spec)
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)?;
        for (position, (key, value)) in self.values().enumerate() {
            let value =
                if is_text_key(key) { text_value::format_value(value) } else { value.into() };
            write!(formatter, "{}{key}={value}", if position == 0 { ':' } else { ',' })?;
        }
        Ok(())
    }
}

impl TryFrom<String> for Spec {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Spec> for String {
    fn from(spec: Spec) -> Self {
        spec.to_string()
    }
}
