//! Figure controls: sliders and option lists whose value replaces `{name}` in a figure's TOML.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::names::validate_name;
use super::number_format::format_rounded;
use super::toml_block::{TOML_FLOAT_DECIMALS, format_toml_value};
use crate::util::text::humanize_name;

/// The values that the reader has set, by keys of the form `figure.control`.
pub type ControlValues = BTreeMap<String, String>;

/// The reserved control name that stores an animation's current step.
pub const STEP_KEY: &str = "step";
/// The value of [`STEP_KEY`] that selects the last step.
pub const LAST_STEP: &str = "last";
/// The reserved control name that stores a sandbox's encoded [`GraphDrawing`](super::GraphDrawing).
pub const DRAWING_KEY: &str = "drawing";

const MAX_OPTIONS: usize = 201;

/// One control of a figure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FigureControl {
    /// The name used in the figure's TOML and in the URL.
    pub name: String,
    /// The display label.
    pub label: String,
    /// Each allowed value, with its display label.
    pub options: Vec<(String, String)>,
    /// Whether the values are evenly spaced numbers.
    pub is_slider: bool,
    default_index: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RawControl {
    name: String,
    label: Option<String>,
    from: Option<f64>,
    to: Option<f64>,
    step: Option<f64>,
    #[serde(default)]
    options: Vec<toml::Value>,
    #[serde(default)]
    labels: Vec<String>,
    start: Option<toml::Value>,
}

impl RawControl {
    fn expand_values(&self) -> Result<Vec<String>, String> {
        let (Some(from), Some(to), []) = (self.from, self.to, &self.options[..]) else {
            let values: Vec<String> = self.options.iter().map(format_toml_value).collect();
            if !(1..=MAX_OPTIONS).contains(&values.len()) || self.from.or(self.to).is_some() {
                return Err(format!("expected either from and to, or 1 to {MAX_OPTIONS} options"));
            }
            // Values are substituted into TOML source, where these characters are syntax.
            let is_unsafe =
                |character: char| "\"'\\{}".contains(character) || character.is_control();
            return match values.iter().find(|value| value.contains(is_unsafe)) {
                Some(value) => Err(format!(
                    "the option {value} contains a quote, brace, backslash or control character"
                )),
                None => Ok(values),
            };
        };
        let step = self.step.unwrap_or(1.0);
        let step_count = ((to - from) / step + 1e-6).floor();
        if !(step > 0.0 && (1.0..MAX_OPTIONS as f64).contains(&step_count)) {
            let max_steps = MAX_OPTIONS - 1;
            return Err(format!(
                "set step so that {from} increases to {to} in 1 to {max_steps} steps"
            ));
        }
        Ok((0..=step_count as u32)
            .map(|index| format_rounded(from + f64::from(index) * step, TOML_FLOAT_DECIMALS))
            .collect())
    }

    pub fn validate_control(self) -> Result<FigureControl, String> {
        validate_name("control", &self.name)?;
        let format_error = |message: String| format!("control \"{}\": {message}", self.name);
        if [STEP_KEY, DRAWING_KEY].contains(&&*self.name) {
            return Err(format_error("this name is reserved; choose another".to_owned()));
        }
        let values = self.expand_values().map_err(format_error)?;
        if ![0, values.len()].contains(&self.labels.len()) {
            let (label_count, option_count) = (self.labels.len(), values.len());
            return Err(format_error(format!(
                "expected {option_count} labels, one per option, found {label_count}"
            )));
        }
        let default_value = self.start.as_ref().map_or(values[0].clone(), format_toml_value);
        let default_index =
            (values.iter().position(|value| *value == default_value)).ok_or_else(|| {
                format_error(format!("start is {default_value}, which is not one of its values"))
            })?;
        let labels = if self.labels.is_empty() { values.clone() } else { self.labels };
        Ok(FigureControl {
            label: self.label.unwrap_or_else(|| humanize_name(&self.name)),
            name: self.name,
            options: values.into_iter().zip(labels).collect(),
            is_slider: self.options.is_empty(),
            default_index,
        })
    }
}

impl FigureControl {
    /// Returns the index of `value` in `options`. Numbers are compared by value, so 9.0 matches 9.
    pub fn find_option(&self, value: &str) -> Option<usize> {
        let matches_value = |option_value: &str| {
            option_value == value
                || option_value
                    .parse::<f64>()
                    .is_ok_and(|option_number| value.parse() == Ok(option_number))
        };
        self.options.iter().position(|option| matches_value(&option.0))
    }

    /// Returns the index of `selected` in `options`, or else the index of the default value.
    pub fn find_selected_index(&self, selected: Option<&str>) -> usize {
        selected.and_then(|value| self.find_option(value)).unwrap_or(self.default_index)
    }
}
