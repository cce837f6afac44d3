//! Equivalent spellings of an id: numbers that programs reformat, and Unicode forms that look the same.

use std::borrow::Cow;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::graph::Ids;
use crate::io::table::{SPREADSHEET_ERRORS, is_number, quote_truncated_value};

/// Returns the digits of an integer in the notation of MATLAB, NumPy or R: `1.2000000e+001`, `1e+05`.
/// Fails if the notation has lost digits.
pub fn expand_exponent_notation(text: &str) -> Result<Option<String>, String> {
    let [first @ b'0'..=b'9', b'.' | b',' | b'e' | b'E', ..] = *text.as_bytes() else {
        return Ok(None);
    };
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let parts = text[1..].split_once("e+").or_else(|| text[1..].split_once("E+"));
    let parts =
        parts.map(|(decimals, exponent)| (decimals.trim_start_matches(['.', ',']), exponent));
    let parts = parts.filter(|(decimals, exponent)| {
        is_digits(decimals) && is_digits(exponent) && exponent.len() > 1
    });
    let Some((decimals, Ok(exponent))) =
        parts.map(|(decimals, exponent)| (decimals, exponent.parse::<usize>()))
    else {
        return Ok(None);
    };
    // R shortens only round numbers. MATLAB and spreadsheets round those that are too long.
    if exponent > decimals.len() && (decimals.len() > 2 || exponent > 10) {
        return Err(format!(
            "the id {} may have lost digits to rounding; save the file with its ids in full",
            quote_truncated_value(text)
        ));
    }
    let (integer_digits, fraction) = decimals.split_at(exponent.min(decimals.len()));
    let is_integer = fraction.bytes().all(|byte| byte == b'0');
    Ok(is_integer.then(|| format!("{}{integer_digits:0<exponent$}", char::from(first))))
}

/// Returns `text` in Unicode form NFC, with no-break spaces replaced by plain ones.
pub fn normalize_unicode(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    text.nfc()
        .map(|c| if matches!(c, '\u{a0}' | '\u{202f}') { ' ' } else { c })
        .collect::<String>()
        .into()
}

/// Replaces `texts` that are equal under [`normalize_unicode`] by one of their spellings.
pub fn unify_equivalent_ids(texts: &mut [&str]) {
    if texts.iter().all(|text| text.is_ascii()) {
        return;
    }
    let mut representatives: HashMap<Cow<str>, &str> = HashMap::default();
    for &text in texts.iter() {
        let representative = representatives.entry(normalize_unicode(text)).or_insert(text);
        // The shortest is the plain one, and does not depend on the order of the rows.
        *representative = std::cmp::min_by_key(*representative, text, |text| (text.len(), *text));
    }
    texts.iter_mut().for_each(|text| *text = representatives[&normalize_unicode(text)]);
}

/// Fails if one of `ids` is a spreadsheet error value, which would join unrelated rows.
pub fn reject_spreadsheet_errors(ids: &Ids) -> Result<(), String> {
    SPREADSHEET_ERRORS.into_iter().find(|id| ids.position(id).is_some()).map_or(Ok(()), |error| {
        Err(format!(
            "has the spreadsheet error {error} in place of a node; fix or remove those rows"
        ))
    })
}

/// Returns a warning about ids or classes that are probably misspellings or stray text.
pub fn build_malformed_id_warning(ids: &Ids, role_name: &str) -> Option<String> {
    // Text ids sort after integers, and the last ones are enough to show a pattern.
    let last = (0..ids.len() as u32).rev().take(100_000).map(|index| ids.get(index));
    let text_ids: Vec<&str> = last.take_while(|id| id.parse::<u64>().is_err()).collect();
    if (1..=3).contains(&text_ids.len())
        && ids.len() > 2 * text_ids.len() + 2
        && !is_number(text_ids[0])
    {
        let quoted_ids: Vec<String> =
            text_ids.iter().rev().map(|id| quote_truncated_value(id)).collect();
        return Some(format!(
            "every {role_name} is a number but {}; check its row",
            quoted_ids.join(" and ")
        ));
    }
    let prefixed_ids: Vec<&&str> =
        text_ids.iter().filter(|id| id.starts_with(['#', '%'])).take(4).collect();
    if (1..=3).contains(&prefixed_ids.len()) && text_ids.len() > 20 {
        return Some(format!(
            "{} is read as a {role_name}; if it starts a comment, put a space after its first character",
            quote_truncated_value(prefixed_ids[0])
        ));
    }
    let mut seen = HashMap::default();
    text_ids.into_iter().find_map(|id| {
        let folded: String =
            id.trim().trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect();
        let [first, second] = [id, seen.insert(folded, id)?].map(quote_truncated_value);
        Some(format!("{first} and {second} look alike, but each is a separate {role_name}"))
    })
}
