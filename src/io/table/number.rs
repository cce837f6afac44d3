//! Numbers in text, with either decimal separator and with thousands separators.

use crate::io::DecimalSeparator;

/// Which decimal separators make a text a finite number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberFormat {
    NotNumber,
    /// Both give the same value, as for `-3` or `1e5`.
    Neutral,
    /// Only the point does, as for `0.5` or `1,250.5`.
    Point,
    /// Only the comma does.
    Comma,
    /// The point separates either decimals or thousands, as in `1.250`.
    AmbiguousPoint,
    /// The comma separates either decimals or thousands, as in `1,250`.
    AmbiguousComma,
}

impl NumberFormat {
    pub fn classify(text: &str) -> Self {
        let bytes = text.as_bytes();
        let integer_length = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
        match &bytes[integer_length..] {
            [b'.', fraction @ ..]
                if integer_length > 0 && fraction.iter().all(u8::is_ascii_digit) =>
            {
                let is_grouped = fraction.len() == 3 && integer_length <= 3 && bytes[0] != b'0';
                return if is_grouped { Self::AmbiguousPoint } else { Self::Point };
            }
            rest if rest.iter().any(|&byte| {
                byte == b':' || byte > b'9' && byte.is_ascii() && byte | 32 != b'e'
            }) =>
            {
                return Self::NotNumber;
            }
            _ => {}
        }
        let parse =
            |separator| parse_grouped_number(text, separator).filter(|number| number.is_finite());
        match (parse(DecimalSeparator::Point), parse(DecimalSeparator::Comma)) {
            (None, None) => Self::NotNumber,
            (Some(_), None) => Self::Point,
            (None, Some(_)) => Self::Comma,
            (point, comma) if point == comma => Self::Neutral,
            _ if text.contains(',') => Self::AmbiguousComma,
            _ => Self::AmbiguousPoint,
        }
    }
}

/// Whether `text` is a finite number with either decimal separator.
pub fn is_number(text: &str) -> bool {
    NumberFormat::classify(text) != NumberFormat::NotNumber
}

/// Whether `cells` are the integers `first`, `first + 1` and so on.
pub fn is_sequence_from(first: usize, cells: impl IntoIterator<Item = impl AsRef<str>>) -> bool {
    cells.into_iter().zip(first..).all(|(cell, expected)| cell.as_ref().parse() == Ok(expected))
}

/// Parses `text` with `separator`, or with the other separator if only that gives a number.
#[inline]
pub fn parse_number(text: &str, separator: DecimalSeparator) -> Option<f64> {
    match separator {
        DecimalSeparator::Point => {
            let parse_slowly = || {
                parse_grouped_number(text, separator)
                    .or_else(|| parse_grouped_number(text, DecimalSeparator::Comma))
            };
            text.parse().ok().or_else(parse_slowly)
        }
        DecimalSeparator::Comma => parse_grouped_number(text, separator)
            .or_else(|| parse_grouped_number(text, DecimalSeparator::Point)),
    }
}

/// Parses `text` with `separator`, and the other character, a space or an apostrophe between thousands.
fn parse_grouped_number(text: &str, separator: DecimalSeparator) -> Option<f64> {
    let (decimal, thousands) =
        if separator == DecimalSeparator::Comma { (',', '.') } else { ('.', ',') };
    let (sign, digits) = text.strip_prefix(['-', '−']).map_or((1.0, text), |rest| (-1.0, rest));
    let (integer_part, fraction) = digits.split_at(digits.find(decimal).unwrap_or(digits.len()));
    // In `1, 2` the comma is not part of a number.
    if decimal == ',' && (integer_part.is_empty() || fraction == ",") {
        return None;
    }
    let mut groups = integer_part.split([thousands, ' ', '\u{a0}', '\u{202f}', '\'']);
    let first = groups.next()?;
    let mut normalized = first.to_owned();
    for group in groups {
        let is_thousands_group = (1..=3).contains(&first.len()) && group.len() == 3;
        if !is_thousands_group || first.starts_with('0') || group.parse::<u16>().is_err() {
            return None;
        }
        normalized.push_str(group);
    }
    normalized.push_str(&fraction.replacen(decimal, ".", 1));
    normalized
        .parse::<f64>()
        .ok()
        .filter(|_| !normalized.starts_with('-'))
        .map(|number| sign * number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classifies_numbers_by_decimal_separator() {
        for (form, texts) in [
            (NumberFormat::Neutral, &["7", "-3", "−2", "1e3", "1 000"][..]),
            (NumberFormat::Point, &["0.250", "1.5", "1234.567", "1,250.5", "-0.5", "1.5e-3"]),
            (NumberFormat::Comma, &["0,5", "1.234,5"]),
            (NumberFormat::AmbiguousPoint, &["1.250", "-12.400"]),
            (NumberFormat::AmbiguousComma, &["1,250"]),
            (
                NumberFormat::NotNumber,
                &["", "1,", ",2", "1,2,3", "NaN", "inf", "e", "2020-01-02", "10:30"],
            ),
        ] {
            texts.iter().for_each(|text| assert_eq!(NumberFormat::classify(text), form, "{text}"));
        }
    }

    #[test]
    fn separator_resolves_only_ambiguous_numbers() {
        let parse_all = |separator| {
            ["1.250", "1,250", "0,5", "0.5"].map(|text| parse_number(text, separator).unwrap())
        };
        assert_eq!(parse_all(DecimalSeparator::Point), [1.25, 1250.0, 0.5, 0.5]);
        assert_eq!(parse_all(DecimalSeparator::Comma), [1250.0, 1.25, 0.5, 0.5]);
    }
}
