//! Conversions of raw JSON values to arrays, objects and cells. Numbers remain text, so a long id
//! keeps every digit.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::value::RawValue;

use crate::io::formats::format::{ParseError, ParseResult};
use crate::io::table::{LineCounter, RawTableBuilder};

pub type JsonObject<'a> = BTreeMap<String, &'a RawValue>;
/// Values with their line numbers.
pub type JsonItems<'a> = Vec<(u64, &'a RawValue)>;

/// Returns `text` with each `NaN` and `Infinity` literal quoted.
pub fn quote_non_finite_literals(text: &str) -> Cow<'_, str> {
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text.into();
    }
    let (mut output, mut copied_length, mut in_string, mut is_escaped) =
        (String::new(), 0, false, false);
    for (offset, byte) in text.bytes().enumerate() {
        in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        let matches_at_offset =
            |literal: &&str| text.as_bytes()[offset..].starts_with(literal.as_bytes());
        if !in_string
            && offset >= copied_length
            && let Some(literal) =
                ["NaN", "-Infinity", "Infinity"].into_iter().find(matches_at_offset)
        {
            output.extend([&text[copied_length..offset], "\"", literal, "\""]);
            copied_length = offset + literal.len();
        }
    }
    (output + &text[copied_length..]).into()
}

/// Pairs `values` with their line numbers. They must be slices of `text`, in order.
pub fn attach_line_numbers<'a>(text: &str, values: Vec<&'a RawValue>) -> JsonItems<'a> {
    let (mut lines, start) = (LineCounter::new(text.as_bytes()), text.as_ptr().addr());
    values
        .into_iter()
        .map(|item| (lines.advance_to(item.get().as_ptr().addr() - start), item))
        .collect()
}

/// Returns the items of the array `value`, a slice of `text`. Errors call it `field_name`.
pub fn parse_items<'a>(
    text: &str,
    value: &'a RawValue,
    field_name: &str,
) -> ParseResult<JsonItems<'a>> {
    Ok(attach_line_numbers(
        text,
        parse_array(value).ok_or_else(|| format!("\"{field_name}\" must be an array"))?,
    ))
}

pub fn is_array(value: &RawValue) -> bool {
    value.get().starts_with('[')
}

pub fn is_scalar(value: &RawValue) -> bool {
    !value.get().starts_with(['{', '['])
}

pub fn parse_array(value: &RawValue) -> Option<Vec<&RawValue>> {
    is_array(value).then(|| serde_json::from_str(value.get()).ok())?
}

pub fn parse_object(value: &RawValue) -> Option<JsonObject<'_>> {
    value.get().starts_with('{').then(|| serde_json::from_str(value.get()).ok())?
}

/// Parses an object and merges in the attributes that graphology, Cytoscape and others nest in it.
pub fn parse_flattened_object(value: &RawValue) -> Option<JsonObject<'_>> {
    let mut fields = parse_object(value)?;
    for key in ["attributes", "data", "properties", "metadata"] {
        for (name, value) in
            fields.get(key).and_then(|&inner| parse_object(inner)).unwrap_or_default()
        {
            // In these objects, `source` is the provenance of the data and not an endpoint.
            let is_provenance = matches!(key, "properties" | "metadata")
                && matches!(&*name, "id" | "key" | "source" | "target" | "from" | "to");
            if !is_provenance {
                fields.entry(name).or_insert(value);
            }
        }
    }
    Some(fields)
}

/// Unwraps a one-element array, which is how R's jsonlite writes a scalar.
fn unwrap_singleton_array(value: &RawValue) -> &RawValue {
    match parse_array(value).as_deref() {
        Some(&[only]) if is_scalar(only) => only,
        _ => value,
    }
}

/// Returns `value` as cell text. An array, such as a NetworkX tuple id, keeps its JSON text.
/// `null` remains the text "null", which marks a missing value.
pub fn format_cell_text(value: &RawValue) -> Cow<'_, str> {
    match unwrap_singleton_array(value).get() {
        text if text.starts_with('"') && !text.contains('\\') => text[1..text.len() - 1].into(),
        text if text.starts_with('"') => {
            serde_json::from_str::<String>(text).map_or(text.into(), Cow::Owned)
        }
        text if text.starts_with('[') => text.split_whitespace().collect::<String>().into(),
        text if text.starts_with('{') => "".into(),
        text => text.into(),
    }
}

/// Writes `fields` and ends the current row. The items of an array of scalars are joined by `;`.
/// `trims_values` removes surrounding whitespace, and must be false if a field can be an id.
pub fn write_fields(
    table: &mut RawTableBuilder,
    fields: &JsonObject,
    line: u64,
    trims_values: bool,
) -> ParseResult<()> {
    for (name, value) in fields {
        let text = match parse_array(value) {
            Some(elements) if elements.iter().all(|element| is_scalar(element)) => {
                let items = elements.into_iter().filter(|item| item.get() != "null");
                Vec::from_iter(items.map(format_cell_text)).join(";").into()
            }
            _ if is_scalar(value) => format_cell_text(value),
            _ => continue,
        };
        let text = if trims_values { text.trim() } else { &text };
        table.set_attribute(name, text).map_err(|message| ParseError::at_line(line, message))?;
    }
    table.rows.end_row(line);
    Ok(())
}
