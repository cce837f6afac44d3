//! Formats numbers for figures, and parses numbers that authors and readers type.

/// Formats `number` with exactly `decimals` decimals and the minus sign U+2212. A number that
/// rounds to 0 has no sign.
pub fn format_decimal(number: f64, decimals: usize) -> String {
    let magnitude = format!("{:.decimals$}", number.abs());
    let is_negative = number < 0.0 && magnitude.contains(|digit| ('1'..='9').contains(&digit));
    format!("{}{magnitude}", if is_negative { "−" } else { "" })
}

/// Formats `number` rounded to `max_decimals`, in ASCII and without trailing zeros.
pub fn format_rounded(number: f64, max_decimals: u32) -> String {
    let scale = f64::from(10u32.pow(max_decimals));
    // Adding 0.0 turns -0.0 into 0.0.
    ((number * scale).round() / scale + 0.0).to_string()
}

/// Parses a number that may have the minus sign U+2212. Commas are thousands separators if they
/// group the digits in threes, as figures display counts; otherwise a comma is a decimal separator.
pub fn parse_number(text: &str) -> Option<f64> {
    parse_number_replacing_comma(text, if has_thousands_separators(text) { "" } else { "." })
}

/// As [`parse_number`], but reads an ambiguous `text` such as `1,052` with a decimal comma if
/// `expected` is a non-integer below 1,000.
pub fn parse_answer_number(text: &str, expected: f64) -> Option<f64> {
    if expected.fract() != 0.0 && expected.abs() < 1000.0 {
        parse_number_replacing_comma(text, ".")
    } else {
        parse_number(text)
    }
}

fn parse_number_replacing_comma(text: &str, replacement: &str) -> Option<f64> {
    text.trim().replace(',', replacement).replace('−', "-").parse().ok()
}

fn has_thousands_separators(text: &str) -> bool {
    let unsigned = text.trim().trim_start_matches(['+', '-', '−']);
    let integer_part = unsigned.split_once('.').map_or(unsigned, |(integer_part, _)| integer_part);
    integer_part.split_once(',').is_some_and(|(first_group, other_groups)| {
        (1..=3).contains(&first_group.len())
            && !first_group.starts_with('0')
            && other_groups.split(',').all(|group| group.len() == 3)
    })
}
