//! Quoting of text settings in a [`Spec`](super::Spec).
//!
//! A spec stores a text value verbatim, except that the text `auto` is stored in quotes to
//! distinguish it from [`AUTO`]. So that this is reversible, `"auto"` gains a pair of quotes too.

use std::borrow::Cow;

use super::AUTO;

/// The name of every [`SettingType::Text`](super::SettingType::Text) setting in the registries.
const TEXT_KEYS: [&str; 1] = ["label"];

pub fn is_text_key(key: &str) -> bool {
    TEXT_KEYS.contains(&key)
}

fn strip_quotes(text: &str) -> Option<&str> {
    text.strip_prefix('"')?.strip_suffix('"')
}

/// Returns whether `text` is `auto`, in any case, inside zero or more pairs of quotes.
fn is_auto_keyword(text: &str) -> bool {
    std::iter::successors(Some(text), |text| strip_quotes(text))
        .any(|text| text.eq_ignore_ascii_case(AUTO))
}

/// Converts a literal `text` to the value that a spec stores.
pub fn escape_auto_keyword(text: &str) -> String {
    if is_auto_keyword(text) { format!("\"{text}\"") } else { text.to_owned() }
}

/// Reverses [`escape_auto_keyword`].
pub fn unescape_auto_keyword(value: &str) -> &str {
    strip_quotes(value).filter(|text| is_auto_keyword(text)).unwrap_or(value)
}

/// Formats a stored `value` so that [`parse_value`] reads it back. It quotes only where needed.
pub fn format_value(value: &str) -> Cow<'_, str> {
    if value.contains(',') || value.starts_with('"') || value.trim() != value {
        format!("\"{}\"", unescape_auto_keyword(value).replace('"', "\"\"")).into()
    } else {
        value.into()
    }
}

/// Parses the value at the start of `input`. Returns the value to store, and the remaining
/// settings.
pub fn parse_value(input: &str) -> (String, &str) {
    if let Some((text, rest)) = parse_quoted_value(input) {
        return (escape_auto_keyword(&text), rest);
    }
    let starts_setting = |rest: &str| rest.split(',').next().is_some_and(|part| part.contains('='));
    let mut commas = input.match_indices(',').map(|(index, _)| index);
    let end = commas.find(|&index| starts_setting(&input[index + 1..])).unwrap_or(input.len());
    let value = input[..end].trim_end_matches(|last: char| last == ',' || last.is_whitespace());
    (value.trim_start().to_owned(), &input[end..])
}

/// Parses a quoted string that is followed by a comma or by the end of `input`.
fn parse_quoted_value(input: &str) -> Option<(String, &str)> {
    let (mut text, mut remaining) = (String::new(), input.trim_start().strip_prefix('"')?);
    loop {
        let (chunk, rest) = remaining.split_once('"')?;
        text += chunk;
        let Some(after_escape) = rest.strip_prefix('"') else {
            let rest = rest.trim_start();
            return (rest.is_empty() || rest.starts_with(',')).then_some((text, rest));
        };
        text.push('"');
        remaining = after_escape;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::SettingType;

    #[test]
    fn text_keys_match_registered_text_settings() {
        let detectors = crate::detect::REGISTRY.iter().map(|entry| entry.about);
        let tasks = crate::task::CATALOGUE.iter().map(|entry| entry.about);
        let samples = crate::data::list_samples().into_iter().map(|sample| sample.about);
        for setting in
            detectors.chain(tasks).chain(samples).flat_map(|descriptor| descriptor.settings)
        {
            let is_text = matches!(setting.kind, SettingType::Text);
            assert_eq!(is_text_key(setting.name), is_text, "{}", setting.name);
        }
    }
}
