//! Text formatting shared by messages, the web app and lessons.

use std::borrow::Cow;

/// Converts an identifier such as `max-degree` to the label `Max degree`. One-letter names are
/// unchanged.
pub fn humanize_name(name: &str) -> String {
    match name.len() {
        1 => name.to_owned(),
        _ => capitalize_first_letter(&name.replace(['-', '_'], " ")),
    }
}

/// Converts the first character of `text` to upper case.
pub fn capitalize_first_letter(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// Formats `count` with its noun: `1 node` or `1,200 nodes`.
pub fn format_count(count: impl TryInto<u64>, singular: &str, plural: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {}", format_thousands(count), if count == 1 { singular } else { plural })
}

/// Replaces control characters by spaces. Terminals interpret them, and XML forbids them.
pub fn strip_control_chars(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Joins `names` as "a, b and c".
pub fn format_conjunction_list(names: &[impl AsRef<str>]) -> String {
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}

/// Formats `count` with commas as thousands separators.
pub fn format_thousands(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", format_thousands(count / 1000), count % 1000),
    }
}

/// Prefixes `text` with an apostrophe if a spreadsheet would evaluate it as a formula.
///
/// Signed numbers, such as the label `-1`, are unchanged.
pub fn escape_formula(text: &str) -> Cow<'_, str> {
    let is_formula = text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']);
    if is_formula && !text.parse::<f64>().is_ok_and(f64::is_finite) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// Returns the number of decimals, from 3 to 8, that shows a difference of `step` to two
/// significant digits.
pub fn compute_precision(step: f64) -> usize {
    if step > 0.0 { (1.0 - libm::log10(step * 1.0001).floor()).clamp(3.0, 8.0) as usize } else { 3 }
}

/// Formats a rough `estimate` of the remaining time: `about 15 s left`.
pub fn format_remaining_time(estimate: std::time::Duration) -> String {
    match estimate.as_secs_f64() {
        seconds @ ..55.0 => format!("about {} s left", (seconds / 5.0).ceil().max(1.0) as u32 * 5),
        seconds @ ..5400.0 => format!("about {} min left", (seconds / 60.0).round() as u32),
        seconds => format!("about {} h left", (seconds / 3600.0).round() as u32),
    }
}
