//! Comma-separated values in optional single or double quotes, as GDF rows and GEXF lists have.

use std::borrow::Cow;

/// Splits `text` at the commas outside quotes. Unquoted values are trimmed.
pub fn split_quoted_list(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let mut rest = Some(text);
    // Searching again after an unclosed quote would take quadratic time.
    let mut has_unclosed_quote = false;
    std::iter::from_fn(move || {
        let text = rest?.trim_start();
        if !has_unclosed_quote && text.starts_with(['"', '\'']) {
            if let Some((value, after)) = split_quoted_value(text) {
                rest = after.strip_prefix(',');
                return Some(value);
            }
            has_unclosed_quote = true;
        }
        let split = text.split_once(',');
        rest = split.map(|(_, after)| after);
        Some(split.map_or(text, |(value, _)| value).trim_end().into())
    })
}

/// Returns the quoted value that starts `text`, and the text from the next comma on. A quote inside
/// the value may be doubled or follow a backslash.
fn split_quoted_value(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let (quote, content) = text.split_at(1);
    let mut offset = 0;
    loop {
        let end = offset + content[offset..].find(quote)?;
        let (value, after) = (&content[..end], content[end + 1..].trim_start());
        if after.is_empty() || (after.starts_with(',') && !value.ends_with('\\')) {
            if !value.contains(quote) {
                return Some((value.into(), after));
            }
            let value = value.replace(&quote.repeat(2), quote);
            return Some((value.replace(&format!("\\{quote}"), quote).into(), after));
        }
        let is_doubled = content[end + 1..].starts_with(quote) && !value.ends_with('\\');
        offset = end + 1 + usize::from(is_doubled);
    }
}
