//! One value of a table as a format yields it.

use std::borrow::Cow;

/// The values that a spreadsheet shows for a failed formula.
pub const SPREADSHEET_ERRORS: [&str; 8] =
    ["#N/A", "#NUM!", "#NULL!", "#SPILL!", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!"];

/// One value: text as the file spells it, or a number from a binary format.
#[derive(Clone, Debug, PartialEq)]
pub enum RawCell<'a> {
    Text(Cow<'a, str>),
    Number(f64),
    /// Text that is an integer of up to nine digits without a sign or leading zeros, as most ids are.
    Integer(u32),
}

impl RawCell<'_> {
    pub fn as_text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => Cow::Borrowed(text),
            Self::Number(number) => Cow::Owned(number.to_string()),
            Self::Integer(number) => Cow::Owned(number.to_string()),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Text(text) if text.is_empty())
    }
}

/// Whether `text` is empty or a marker that programs write for a missing value. R's `NA` is not
/// among them, because it is also a region code.
pub fn is_missing_marker(text: &str) -> bool {
    const MARKERS: [&str; 7] = ["", "nan", "n/a", "<na>", "null", "?", "\\n"];
    text.len() < 8
        && MARKERS.iter().chain(&SPREADSHEET_ERRORS).any(|marker| text.eq_ignore_ascii_case(marker))
}

/// Formats `value` for a message: in quotes, and truncated to 60 characters.
pub fn quote_truncated_value(value: &str) -> String {
    match value.char_indices().nth(60) {
        Some((end, _)) => format!("\"{}…\"", &value[..end]),
        None => format!("\"{value}\""),
    }
}

/// Splits a cell such as `a;b` or Python's `['a', 'b']` at `separator`; `None` if it is not a list.
pub fn split_list(text: &str, separator: char) -> Option<impl Iterator<Item = &str>> {
    let bracketed =
        text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).filter(|_| separator == ',');
    let quotes: &[char] = if bracketed.is_some() { &['\'', '"'] } else { &[] };
    let items = bracketed.or(text.contains(separator).then_some(text))?.split(separator);
    Some(items.map(move |item| item.trim().trim_matches(quotes)).filter(|item| !item.is_empty()))
}

/// Returns the number that a spreadsheet's or a data frame's `true` or `false` stands for.
pub fn parse_boolean(text: &str) -> Option<f64> {
    ["false", "true"]
        .iter()
        .position(|name| text.eq_ignore_ascii_case(name))
        .map(|index| index as f64)
}
