//! A figure's declaration in a lesson, and its parameters after control values are substituted.

use serde::{Deserialize, Deserializer, Serialize};

use super::control::{ControlValues, FigureControl, LAST_STEP, RawControl, STEP_KEY};
use super::names::{is_value_name, validate_name};
use super::toml_block::{TomlBlock, format_toml_value};
use crate::error::make_unknown_name_error;
use crate::settings::Spec;
use crate::{Error, ErrorKind, Result};

/// The `data` value of a figure that shows the dataset that is open in the web app.
pub const CURRENT_DATASET: &str = "opened";
/// The sample that [`CURRENT_DATASET`] refers to until the reader opens a dataset.
pub const DEFAULT_LESSON_SAMPLE: &str = "karate";
pub(super) const SANDBOX_PREFIX: &str = "sandbox:";

const COMMON_KEYS: [&str; 6] = ["kind", "title", "caption", "data", "seed", "controls"];
/// Each figure kind, with the keys that it accepts besides [`COMMON_KEYS`].
const FIGURE_KINDS: [(&str, FigureKind, &[&str]); 5] = [
    ("communities", FigureKind::Communities, &["detectors", "show", "curve"]),
    ("steps", FigureKind::Steps, &["detector", "step"]),
    ("sandbox", FigureKind::Sandbox, &["detector", "tools"]),
    ("prediction", FigureKind::Prediction, &["task", "detector", "variant", "step"]),
    ("compare", FigureKind::Compare, &["task", "detectors", "variant", "folds", "repeats"]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum FigureKind {
    Communities,
    Steps,
    Sandbox,
    Prediction,
    Compare,
}

/// An editing tool of a sandbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SandboxTool {
    /// Assigns nodes to communities by colouring them.
    Paint,
    /// Adds nodes and edges.
    Add,
    /// Moves nodes.
    Move,
    /// Removes nodes and edges.
    Erase,
}

/// A figure of a lesson.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FigureSpec {
    /// The name used in the lesson and in the URL.
    pub name: String,
    /// The heading.
    pub title: String,
    /// The caption, as sanitized HTML.
    pub caption: String,
    /// The controls, in order.
    pub controls: Vec<FigureControl>,
    pub(super) kind: FigureKind,
    /// The sandbox figure whose drawing is this figure's data.
    pub(super) sandbox: Option<Box<FigureSpec>>,
    block: TomlBlock,
}

/// The keys that are parsed before control values are substituted.
#[derive(Deserialize)]
struct FigureHeader {
    kind: String,
    #[serde(default)]
    title: String,
    #[serde(default)]
    caption: String,
    data: String,
    #[serde(default)]
    controls: Vec<RawControl>,
}

/// A chart of one value against a slider, with one series per detector.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CurveSpec {
    #[serde(rename = "over")]
    pub slider_name: String,
    pub value: String,
}

/// A figure's parameters after control values are substituted.
#[derive(Deserialize)]
pub(super) struct ResolvedFigureSpec {
    pub data: String,
    #[serde(default, deserialize_with = "deserialize_optional_u32")]
    pub seed: Option<u32>,
    pub detector: Option<Spec>,
    #[serde(default)]
    pub detectors: Vec<Spec>,
    #[serde(rename = "show")]
    pub value_names: Option<Vec<String>>,
    pub curve: Option<CurveSpec>,
    step: Option<toml::Value>,
    pub tools: Option<Vec<SandboxTool>>,
    pub task: Option<Spec>,
    pub variant: Option<String>,
    #[serde(default, deserialize_with = "deserialize_optional_u32")]
    pub folds: Option<u32>,
    #[serde(default, deserialize_with = "deserialize_optional_u32")]
    pub repeats: Option<u32>,
    /// The substituted TOML source, which is part of the render cache key.
    #[serde(skip)]
    pub text: String,
}

/// Deserializes an integer, or the string that a substituted control value produces.
fn deserialize_optional_u32<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<u32>, D::Error> {
    let number = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text.parse().ok(),
        other => other.as_integer().and_then(|number| number.try_into().ok()),
    };
    number.map(Some).ok_or_else(|| serde::de::Error::custom("expected a non-negative integer"))
}

impl ResolvedFigureSpec {
    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or_default().into()
    }

    pub fn initial_step(&self) -> Option<String> {
        self.step.as_ref().map(format_toml_value)
    }

    pub fn detector(&self) -> Spec {
        self.detector.clone().unwrap_or(Spec::from_name("louvain"))
    }

    pub fn task(&self) -> Result<Spec> {
        let missing_task_error =
            || Error::Setting("missing key task; add one such as task = \"trust\"".to_owned());
        self.task.clone().ok_or_else(missing_task_error)
    }
}

impl FigureSpec {
    pub(super) fn new(name: &str, block: TomlBlock, preceding: &[&Self]) -> Result<Self> {
        let error_at_start = |message: String| block.make_error_at_key("", message);
        if name.is_empty() {
            return Err(error_at_start(
                "the figure has no name; add one after the fence: ```figure NAME".to_owned(),
            ));
        }
        validate_name("figure", name).map_err(error_at_start)?;
        if !is_value_name(&format!("{name}.x")) || preceding.iter().any(|other| other.name == name)
        {
            let rule = "must start with a letter and be unique in the lesson";
            return Err(error_at_start(format!("the name \"{name}\" {rule}")));
        }
        let FigureHeader { kind, title, caption, data, controls } = block.parse()?;
        let kind = parse_figure_kind(&kind, &block)?;
        let controls = controls.into_iter().map(RawControl::validate_control);
        let controls = controls
            .collect::<Result<_, _>>()
            .map_err(|e| block.make_error_at_key("controls", e))?;
        let sandboxes = || preceding.iter().filter(|other| other.kind == FigureKind::Sandbox);
        let sandbox = data.strip_prefix(SANDBOX_PREFIX).map(|name| {
            let referenced =
                sandboxes().find(|other| other.name == name && other.sandbox.is_none());
            let unknown_error =
                || make_unknown_name_error("sandbox", name, sandboxes().map(|other| &*other.name));
            referenced
                .map(|&referenced| Box::new(referenced.clone()))
                .ok_or_else(|| block.make_error_at_key("data", unknown_error()))
        });
        let (name, sandbox) = (name.to_owned(), sandbox.transpose()?);
        let figure = Self { name, title, caption, controls, kind, sandbox, block };
        figure.validate_keys().map(|()| figure)
    }

    fn validate_keys(&self) -> Result<()> {
        let mut placeholders = self.controls.iter().map(|control| format!("{{{}}}", control.name));
        if let Some(placeholder) =
            placeholders.find(|placeholder| !self.block.text.contains(placeholder))
        {
            let message = format!(
                "a control is unused; write {placeholder} where its value should be inserted"
            );
            return Err(self.block.make_error_at_key("controls", message));
        }
        match self.resolve_controls(&ControlValues::new())?.initial_step() {
            Some(step) if step != LAST_STEP && step.parse::<u32>().is_err() => {
                let message = format!(
                    "step is {step}, but must be a non-negative integer or \"{LAST_STEP}\""
                );
                Err(self.block.make_error_at_key(STEP_KEY, message))
            }
            _ => Ok(()),
        }
    }

    /// Returns the [`ControlValues`] key of `control_name`, which may also be a reserved name.
    pub fn format_control_key(&self, control_name: &str) -> String {
        format!("{}.{control_name}", self.name)
    }

    /// Returns whether the control value under `key` affects this figure.
    pub fn depends_on_key(&self, key: &str) -> bool {
        key.split('.').next() == Some(&self.name)
            || self.sandbox.as_ref().is_some_and(|sandbox| sandbox.depends_on_key(key))
    }

    /// Returns the selected value of `control` and its label.
    pub fn find_selected_option<'a>(
        &self,
        control: &'a FigureControl,
        control_values: &ControlValues,
    ) -> &'a (String, String) {
        let selected =
            control_values.get(&self.format_control_key(&control.name)).map(String::as_str);
        &control.options[control.find_selected_index(selected)]
    }

    pub(super) fn resolve_controls(
        &self,
        control_values: &ControlValues,
    ) -> Result<ResolvedFigureSpec> {
        let mut block = self.block.clone();
        for control in &self.controls {
            let value = &self.find_selected_option(control, control_values).0;
            block.text = block.text.replace(&format!("{{{}}}", control.name), value);
        }
        Ok(ResolvedFigureSpec { text: block.text.clone(), ..block.parse()? })
    }

    /// Adds this figure's file and line to a setting or data error, which has no location.
    pub(super) fn add_error_location(&self, error: Error) -> Error {
        match error.kind() {
            ErrorKind::Setting | ErrorKind::Data => {
                error.map_inner(|inner| self.block.make_error_at_key("", inner))
            }
            _ => error,
        }
    }
}

fn parse_figure_kind(name: &str, block: &TomlBlock) -> Result<FigureKind> {
    let matched_kind = FIGURE_KINDS.iter().find(|kind| kind.0.eq_ignore_ascii_case(name.trim()));
    let unknown_error = || make_unknown_name_error("kind", name, FIGURE_KINDS.map(|kind| kind.0));
    let &(name, kind, kind_keys) =
        matched_kind.ok_or_else(|| block.make_error_at_key("kind", unknown_error()))?;
    let known_keys = || COMMON_KEYS.iter().chain(kind_keys).copied();
    match block
        .parse::<toml::Table>()?
        .keys()
        .find(|&key| known_keys().all(|known_key| known_key != key))
    {
        Some(key) => Err(block.make_error_at_key(
            key,
            make_unknown_name_error(&format!("{name} key"), key, known_keys()),
        )),
        None => Ok(kind),
    }
}
