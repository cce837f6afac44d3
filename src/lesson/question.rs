//! Lesson questions, which are checked against the values of the figures.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

use super::names::is_value_name;
use super::number_format::{parse_answer_number, parse_number};
use super::toml_block::{TomlBlock, format_toml_value};
use super::{ControlValues, FigureValue};
use crate::Result;

/// Half a unit of the third decimal, the last that a figure displays.
const DEFAULT_TOLERANCE: f64 = 0.0005;
/// Numbers closer than this are equal, to allow for rounding errors.
const EQUALITY_EPSILON: f64 = 1e-9;
/// Two-character operators come first, because they contain the others.
const COMPARISON_OPERATORS: [&str; 6] = ["<=", ">=", "!=", "<", ">", "="];

/// A question with a goal, an answer or both. Its prompt, hint and explanation are sanitized HTML.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LessonQuestion {
    /// The question's text.
    pub prompt: String,
    /// The conditions that must hold: `[value name, operator, value name or literal]`.
    goal: Vec<[String; 3]>,
    /// The expected answer: a value name or a literal.
    pub answer: Option<String>,
    /// The multiple-choice options. If it is empty, the answer is typed.
    pub options: Vec<String>,
    /// The maximum absolute error of a numeric answer.
    tolerance: f64,
    /// Shown after an incorrect attempt.
    pub hint: String,
    /// Shown after a correct attempt.
    pub explanation: String,
    /// Control values that satisfy the goal.
    pub solution: ControlValues,
    /// The line number in the lesson's file.
    pub line: u64,
}

/// The result of checking an attempt at a [`LessonQuestion`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnswerResult {
    /// The figures' values do not satisfy the goal.
    GoalNotMet,
    /// The goal is satisfied, but the answer is wrong.
    Incorrect,
    /// The goal is satisfied, and the answer is correct or not required.
    Correct,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawQuestion {
    #[serde(rename = "ask")]
    prompt: String,
    #[serde(default, deserialize_with = "deserialize_string_list")]
    goal: Vec<String>,
    answer: Option<toml::Value>,
    #[serde(default, deserialize_with = "deserialize_string_list")]
    options: Vec<String>,
    #[serde(rename = "within")]
    tolerance: Option<f64>,
    #[serde(default)]
    hint: String,
    #[serde(default, rename = "why")]
    explanation: String,
    #[serde(default, deserialize_with = "deserialize_string_list")]
    solution: Vec<String>,
}

/// Deserializes an array, or a scalar as an array of one element.
fn deserialize_string_list<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<String>, D::Error> {
    Ok(match toml::Value::deserialize(deserializer)? {
        toml::Value::Array(values) => values.iter().map(format_toml_value).collect(),
        scalar => vec![format_toml_value(&scalar)],
    })
}

fn parse_condition(text: &str) -> Option<[String; 3]> {
    let operator = COMPARISON_OPERATORS.into_iter().find(|operator| text.contains(operator))?;
    let (left, right) = text.split_once(operator)?;
    let parts = [left.trim(), operator, right.trim_start_matches('=').trim()];
    let is_comparable = match operator {
        "=" | "!=" => !parts[2].is_empty() && !parts[2].contains(['<', '>', '=']),
        _ => is_value_name(parts[2]) || parse_number(parts[2]).is_some(),
    };
    (is_value_name(parts[0]) && is_comparable).then(|| parts.map(str::to_owned))
}

fn is_equivalent_text(a: &str, b: &str) -> bool {
    let normalize = |text: &str| text.trim().to_lowercase().replace('-', " ");
    normalize(a) == normalize(b)
}

impl LessonQuestion {
    pub(super) fn new(block: &TomlBlock) -> Result<Self> {
        let RawQuestion { prompt, goal, answer, options, tolerance, hint, explanation, solution } =
            block.parse()?;
        let comparison_error = |key: &str, text: &str, example: &str| {
            let message = format!(
                "\"{text}\" must be one comparison, such as \"{example}\"; use an array for several"
            );
            block.make_error_at_key(key, message)
        };
        if goal.is_empty() && answer.is_none() {
            let message = "the question has no goal and no answer; add at least one";
            return Err(block.make_error_at_key("", message));
        }
        let goal = goal.iter().map(|text| {
            parse_condition(text)
                .ok_or_else(|| comparison_error("goal", text, "figure.modularity > 0.4"))
        });
        let solution = solution.iter().map(|text| match parse_condition(text) {
            Some([key, operator, value]) if operator == "=" => Ok((key, value)),
            _ => Err(comparison_error("solution", text, "figure.seed = 3")),
        });
        Ok(Self {
            goal: goal.collect::<Result<_>>()?,
            solution: solution.collect::<Result<BTreeMap<_, _>>>()?,
            tolerance: tolerance.unwrap_or(DEFAULT_TOLERANCE),
            line: block.line_offset,
            prompt,
            answer: answer.as_ref().map(format_toml_value),
            options,
            hint,
            explanation,
        })
    }

    /// Whether the question has conditions on the figures' values.
    pub fn has_goal(&self) -> bool {
        !self.goal.is_empty()
    }

    /// Returns the name of each figure value that the question references.
    pub fn value_names(&self) -> impl Iterator<Item = &str> {
        let operands = self.goal.iter().flat_map(|[left, _, right]| [left, right]);
        operands.chain(&self.answer).map(String::as_str).filter(|name| is_value_name(name))
    }

    /// Returns the expected answer. `lookup_value` returns a figure value by name.
    pub fn resolve_expected_answer(
        &self,
        lookup_value: &dyn Fn(&str) -> Option<FigureValue>,
    ) -> Option<FigureValue> {
        self.answer.as_ref().and_then(|answer| resolve_operand(answer, lookup_value))
    }

    /// Checks the goal, then the reader's `input`. `lookup_value` returns a figure value by name.
    pub fn check_answer(
        &self,
        input: &str,
        lookup_value: &dyn Fn(&str) -> Option<FigureValue>,
    ) -> AnswerResult {
        if !self
            .goal
            .iter()
            .all(|condition| evaluate_condition(condition, lookup_value) == Some(true))
        {
            return AnswerResult::GoalNotMet;
        }
        let Some(answer) = &self.answer else { return AnswerResult::Correct };
        let Some(answer) = resolve_operand(answer, lookup_value) else {
            return AnswerResult::GoalNotMet;
        };
        let is_within_tolerance = answer.number.is_some_and(|expected| {
            parse_answer_number(input, expected).is_some_and(|actual| {
                (expected - actual).abs() <= self.tolerance + EQUALITY_EPSILON
            })
        });
        if is_within_tolerance || is_equivalent_text(input, &answer.text) {
            AnswerResult::Correct
        } else {
            AnswerResult::Incorrect
        }
    }
}

/// Returns the figure value that `text` names, or else `text` as a literal.
fn resolve_operand(
    text: &str,
    lookup_value: &dyn Fn(&str) -> Option<FigureValue>,
) -> Option<FigureValue> {
    match is_value_name(text) {
        true => lookup_value(text),
        false => {
            Some(FigureValue { number: parse_number(text), ..FigureValue::from_text("", text) })
        }
    }
}

fn evaluate_condition(
    [left, operator, right]: &[String; 3],
    lookup_value: &dyn Fn(&str) -> Option<FigureValue>,
) -> Option<bool> {
    let (left, right) = (lookup_value(left)?, resolve_operand(right, lookup_value)?);
    let ordering = match left.number.zip(right.number) {
        Some((a, b)) if (a - b).abs() < EQUALITY_EPSILON => Some(Ordering::Equal),
        Some((a, b)) => a.partial_cmp(&b),
        None => is_equivalent_text(&left.text, &right.text).then_some(Ordering::Equal),
    };
    Some(match &**operator {
        "<" => ordering?.is_lt(),
        "<=" => ordering?.is_le(),
        ">" => ordering?.is_gt(),
        ">=" => ordering?.is_ge(),
        "=" => ordering == Some(Ordering::Equal),
        _ => ordering != Some(Ordering::Equal),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comma_in_answer_is_thousands_separator_unless_a_fraction_is_expected() {
        for (answer, input, expected) in [
            ("1000", "1,000", AnswerResult::Correct),
            ("1", "1,000", AnswerResult::Incorrect),
            ("'1,000'", "1000", AnswerResult::Correct),
            ("-1234.5", "−1,234.5", AnswerResult::Correct),
            ("0.419", "0,419", AnswerResult::Correct),
            ("1.052", "1,052", AnswerResult::Correct),
            ("2", "2,0", AnswerResult::Correct),
        ] {
            let text = format!("ask = 'How many?'\nanswer = {answer}");
            let block = TomlBlock { file: "test.md".into(), line_offset: 0, text };
            let actual = LessonQuestion::new(&block).unwrap().check_answer(input, &|_| None);
            assert_eq!(actual, expected, "answer {answer}, input {input}");
        }
    }
}
