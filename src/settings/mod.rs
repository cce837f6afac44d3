//! Setting descriptors, from which flags, forms, URLs, validation and reference docs are derived.
//!
//! A detector, task or generator declares a [`Descriptor`]. The user writes a [`Spec`], such as
//! `louvain:resolution=2`. [`Descriptor::validate_spec`] converts it to validated [`Settings`].

mod spec;
mod text_value;

use serde::Serialize;

pub use spec::Spec;

use crate::error::make_unknown_name_error;
use crate::{Error, Result};

/// The value of a setting that is chosen automatically from the data.
pub(crate) const AUTO: &str = "auto";

/// The name, description and settings of a detector, task or generator.
#[derive(Debug, Serialize)]
pub struct Descriptor {
    /// The name in a [`Spec`]: lower case, with hyphens.
    pub name: &'static str,
    /// The display name.
    pub title: &'static str,
    /// A description of one or two sentences.
    pub summary: &'static str,
    /// The publication that the implementation follows.
    pub source: &'static str,
    /// The settings, in display order.
    pub settings: &'static [Setting],
}

/// The descriptor of one setting.
#[derive(Debug, Serialize)]
pub struct Setting {
    /// The key in a [`Spec`].
    pub name: &'static str,
    /// The help text: its meaning, and the effect of changing it.
    pub help: &'static str,
    /// Its type and range.
    pub kind: SettingType,
    /// The default value, in [`Spec`] syntax. A default of `auto` makes the setting optional.
    pub default: &'static str,
}

/// The type and range of a [`Setting`]. Ranges are inclusive.
#[derive(Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the field names are self-explanatory")]
pub enum SettingType {
    /// A real number.
    Number { min: f64, max: f64 },
    /// A non-negative integer.
    Count { min: u32, max: u32 },
    /// One of the listed values.
    Choice(&'static [&'static str]),
    /// `true` or `false`.
    Flag,
    /// Any text, such as a label from the user's data. A [`Spec`] is parsed without a registry, so
    /// the setting's name must also be listed in `text_value::TEXT_KEYS`.
    Text,
}

impl Setting {
    /// Returns whether the setting accepts `auto`.
    pub fn is_optional(&self) -> bool {
        self.default == AUTO
    }

    /// Describes the valid values, such as "a number from 0 to 1".
    pub fn describe_range(&self) -> String {
        let range = match self.kind {
            SettingType::Number { min, max } => format!("a number from {min} to {max}"),
            SettingType::Count { min, max } => format!("an integer from {min} to {max}"),
            SettingType::Choice(options) => format!("one of {}", options.join(", ")),
            SettingType::Flag => "true or false".to_owned(),
            SettingType::Text => "text".to_owned(),
        };
        if self.is_optional() { format!("{range}, or {AUTO}") } else { range }
    }

    /// Returns the canonical form of `text`, so that `2.0` and `2` give the same job key, or `None`
    /// if it is invalid.
    fn canonicalize_value(&self, text: &str) -> Option<String> {
        let normalized = spec::normalize_name(text);
        let is_auto = match self.kind {
            SettingType::Text => text.eq_ignore_ascii_case(AUTO),
            _ => normalized == AUTO,
        };
        if self.is_optional() && is_auto {
            return Some(normalized);
        }
        let parse_in_range = |min: f64, max: f64| {
            text.parse::<f64>().ok().filter(|number| (min..=max).contains(number))
        };
        match self.kind {
            SettingType::Number { min, max } => {
                parse_in_range(min, max).map(|number| number.to_string())
            }
            SettingType::Count { min, max } => parse_in_range(min.into(), max.into())
                .filter(|number| number.fract() == 0.0)
                .map(|number| (number as u32).to_string()),
            SettingType::Choice(options) => {
                options.contains(&normalized.as_str()).then_some(normalized)
            }
            SettingType::Flag => match normalized.as_str() {
                "true" | "yes" | "on" | "1" => Some("true".to_owned()),
                "false" | "no" | "off" | "0" => Some("false".to_owned()),
                _ => None,
            },
            SettingType::Text => Some(text.to_owned()),
        }
    }
}

impl Descriptor {
    /// Returns `spec` without the values that equal their defaults. It does not validate `spec`.
    pub(crate) fn remove_defaults(&self, spec: &Spec) -> Spec {
        let is_default =
            |key, value| self.settings.iter().any(|s| s.name == key && s.default == value);
        spec.values()
            .filter(|&(key, value)| !is_default(key, value))
            .fold(Spec::from_name(spec.name()), |short_spec, (key, value)| {
                short_spec.with_value(key, value)
            })
    }

    /// Validates the values of `spec` and fills in the defaults.
    ///
    /// # Errors
    /// Returns [`Error::Setting`] for an unknown key, or a value of the wrong type or out of range.
    pub fn validate_spec(&'static self, spec: &Spec) -> Result<Settings> {
        let mut values: Vec<String> = self.settings.iter().map(|s| s.default.to_owned()).collect();
        let mut preceding_text_key = None;
        for (key, text) in spec.values() {
            let Some(position) = self.settings.iter().position(|s| s.name == key) else {
                let known = self.settings.iter().map(|setting| setting.name);
                let error = make_unknown_name_error(&format!("{} setting", self.name), key, known);
                return Err(match preceding_text_key {
                    Some(text_key) => Error::Setting(format!(
                        "{error} If it is part of the {text_key}, quote the value: \
                         {text_key}=\"...\""
                    )),
                    None => error,
                });
            };
            let setting = &self.settings[position];
            preceding_text_key = matches!(setting.kind, SettingType::Text).then_some(key);
            values[position] = setting.canonicalize_value(text).ok_or_else(|| {
                let (name, range) = (self.name, setting.describe_range());
                Error::Setting(format!("{name}: {key} is \"{text}\", but must be {range}"))
            })?;
        }
        Ok(Settings { descriptor: self, values })
    }
}

/// Finds `name` in `registry`. The error names `category`, such as "detector", and lists the valid
/// names.
pub(crate) fn find_registry_entry<'a, T>(
    category: &str,
    name: &str,
    registry: &'a [T],
    name_of: impl Fn(&T) -> &'static str,
) -> Result<&'a T> {
    let normalized_name = spec::normalize_name(name);
    let matching_entry = registry.iter().find(|entry| name_of(entry) == normalized_name);
    matching_entry
        .ok_or_else(|| make_unknown_name_error(category, name, registry.iter().map(name_of)))
}

/// A validated value for every setting of a [`Descriptor`].
#[derive(Clone, Debug)]
pub struct Settings {
    descriptor: &'static Descriptor,
    values: Vec<String>,
}

impl Settings {
    /// Returns the value of a [`SettingType::Choice`] or [`SettingType::Text`] setting.
    ///
    /// # Panics
    /// If the descriptor does not declare `name`.
    pub fn get_text(&self, name: &str) -> &str {
        text_value::unescape_auto_keyword(self.get_spec_value(name))
    }

    /// Returns the value of `name` in the form that [`Spec::with_value`] takes.
    fn get_spec_value(&self, name: &str) -> &str {
        let position = self.descriptor.settings.iter().position(|setting| setting.name == name);
        &self.values[position.expect("the descriptor must declare the setting")]
    }

    /// Returns the value of a number, count or flag, parsed as `T`.
    ///
    /// # Panics
    /// If the descriptor does not declare `name`, or the value is `auto` or does not parse as `T`.
    pub fn get<T: std::str::FromStr>(&self, name: &str) -> T {
        self.get_optional(name).expect("a setting that can be auto needs get_optional")
    }

    /// Returns the value of an optional setting, or `None` if it is `auto`.
    ///
    /// # Panics
    /// If the descriptor does not declare `name`, or the value does not parse as `T`.
    pub fn get_optional<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        (self.get_spec_value(name) != AUTO).then(|| {
            self.get_text(name).parse().ok().expect("the setting must be read as its declared type")
        })
    }

    /// Iterates over every `(name, value)`, including defaults, in declaration order.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.descriptor.settings.iter().zip(&self.values).map(|(s, value)| (s.name, value.as_str()))
    }

    /// Returns the spec with every value explicit, so that its meaning does not depend on the
    /// defaults.
    pub fn to_full_spec(&self) -> Spec {
        self.iter().fold(Spec::from_name(self.descriptor.name), |spec, (key, value)| {
            spec.with_value(key, value)
        })
    }

    /// Returns the spec with only the values that differ from the defaults.
    pub fn to_short_spec(&self) -> Spec {
        self.descriptor.remove_defaults(&self.to_full_spec())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    static TEST_DESCRIPTOR: Descriptor = Descriptor {
        name: "toy",
        title: "Toy",
        summary: "",
        source: "",
        settings: &[
            Setting {
                name: "rate",
                help: "",
                kind: SettingType::Number { min: 0.0, max: 9.0 },
                default: "1",
            },
            Setting {
                name: "k",
                help: "",
                kind: SettingType::Count { min: 1, max: 9 },
                default: AUTO,
            },
            Setting {
                name: "step-by",
                help: "",
                kind: SettingType::Choice(&["a", "b-c"]),
                default: "a",
            },
        ],
    };

    fn parse_settings(spec: &str) -> Result<Settings> {
        TEST_DESCRIPTOR.validate_spec(&spec.parse()?)
    }

    #[test]
    fn equivalent_values_normalize_to_same_spec() {
        let settings = parse_settings(" Toy : Step_By = B_C , rate=2.50, k=AUTO").unwrap();
        assert_eq!(settings.to_short_spec().to_string(), "toy:rate=2.5,step-by=b-c");
        assert_eq!(settings.to_full_spec().to_string(), "toy:rate=2.5,k=auto,step-by=b-c");
        assert_eq!(settings.get::<f64>("rate"), 2.5);
        assert_eq!(settings.get_optional::<u32>("k"), None);
    }

    #[test]
    fn invalid_setting_error_includes_value_and_range() {
        for (spec, expected) in [
            ("toy:rate=nan", "rate is \"nan\", but must be a number from 0 to 9"),
            ("toy:k=1.5", "an integer from 1 to 9, or auto"),
            ("toy:rat=1", "Did you mean \"rate\"?"),
            ("toy:rate", "key=value"),
            ("toy:k=1,k=2", "twice"),
        ] {
            let message = parse_settings(spec).unwrap_err().to_string();
            assert!(message.contains(expected), "{spec}: {message}");
        }
    }

    #[test]
    fn parses_sweep_with_pipe_or_comma_separator() {
        for text in ["toy:rate=0.5|1|2,k=3", "toy:rate=0.5,1,2,k=3"] {
            let (key, points) = text.parse::<Spec>().unwrap().expand_sweep().unwrap().unwrap();
            let points: Vec<String> = points.iter().map(Spec::to_string).collect();
            assert_eq!(key, "rate");
            assert_eq!(points, ["toy:rate=0.5,k=3", "toy:rate=1,k=3", "toy:rate=2,k=3"]);
        }
        assert!("toy:rate=1|2,k=1|2".parse::<Spec>().unwrap().expand_sweep().is_err());
    }
}
