//! Line breaking by display width.
//!
//! Lines break at spaces, except inside an interval such as `+0.231 to +0.279`. A word that is wider
//! than the line may also break after a separator, as in a detector spec or a path. A segment that is
//! still too wide overflows: it is never cut.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Whether `word` is a formatted number, such as `-0.012`, `1,200`, `45%` or `0.75–0.81`, with any
/// punctuation around it.
fn is_number(word: &str) -> bool {
    let digits = word
        .trim_start_matches(['(', '[', '<', '>', '+', '-', '−', '±'])
        .trim_end_matches([')', ']', '%', '*', '.', ',', ';', ':']);
    digits.starts_with(|first: char| first.is_ascii_digit())
        && digits.chars().all(|next| next.is_ascii_digit() || ".,–+-e".contains(next))
}

/// Whether `words` starts with the three words of an interval.
fn starts_with_interval(words: &[&str]) -> bool {
    matches!(words, [low, "to" | "±" | "–", high, ..] if is_number(low) && is_number(high))
}

fn split_words(text: &str) -> Vec<&str> {
    text.split(' ').filter(|word| !word.is_empty()).collect()
}

/// Whether `text` is one formatted number or one interval.
pub fn is_numeric_text(text: &str) -> bool {
    match split_words(text)[..] {
        [word] | ["<" | ">", word] => is_number(word),
        ref words => words.len() == 3 && starts_with_interval(words),
    }
}

/// Splits `text` into words and intervals.
pub fn split_tokens(text: &str) -> Vec<String> {
    let words = split_words(text);
    let (mut tokens, mut remaining) = (Vec::new(), &words[..]);
    while !remaining.is_empty() {
        let (token, rest) = remaining.split_at(if starts_with_interval(remaining) { 3 } else { 1 });
        tokens.push(token.join(" "));
        remaining = rest;
    }
    tokens
}

/// Splits `token` after each separator that is not inside a number, and between wide characters,
/// whose scripts have no spaces.
pub fn split_segments(token: &str) -> Vec<&str> {
    let characters: Vec<(usize, char)> = token.char_indices().collect();
    let is_wide = |character: char| character.is_alphabetic() && character.width() == Some(2);
    let (mut segments, mut start) = (Vec::new(), 0);
    for (index, pair) in characters.windows(2).enumerate() {
        let (current, (offset, next)) = (pair[0].1, pair[1]);
        let is_between_digits =
            index > 0 && characters[index - 1].1.is_ascii_digit() && next.is_ascii_digit();
        let is_break = match current {
            ':' | ',' | '/' => !is_between_digits && next.is_alphanumeric(),
            '|' => true,
            _ => is_wide(current) && is_wide(next),
        };
        if is_break {
            segments.push(&token[start..offset]);
            start = offset;
        }
    }
    segments.push(&token[start..]);
    segments
}

/// Appends `separator` and `text` to the last line if they fit in `width`, else starts a new line.
fn append_text(lines: &mut Vec<String>, separator: &str, text: &str, width: usize) {
    match lines.last_mut() {
        Some(line) if line.width() + separator.len() + text.width() <= width => {
            line.extend([separator, text]);
        }
        _ => lines.push(text.to_owned()),
    }
}

/// Fills lines of at most `width` columns with `text`.
pub fn wrap_text(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for token in split_tokens(text) {
        if token.width() <= width {
            append_text(&mut lines, " ", &token, width);
            continue;
        }
        for word in token.split(' ') {
            for (index, segment) in split_segments(word).into_iter().enumerate() {
                append_text(&mut lines, if index == 0 { " " } else { "" }, segment, width);
            }
        }
    }
    lines
}

/// As [`wrap_text`], but a comma-separated list breaks between its items if each fits in `width`.
pub fn wrap_cell(text: &str, width: usize) -> Vec<String> {
    let items = || text.split_inclusive(", ").map(str::trim);
    if text.ends_with('.') || items().any(|item| item.width() > width) {
        return wrap_text(text, width);
    }
    let mut lines = Vec::new();
    items().for_each(|item| append_text(&mut lines, " ", item, width));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wraps_between_words_and_not_inside_intervals() {
        assert_eq!(wrap_text("by label-propagation", 18), ["by", "label-propagation"]);
        assert_eq!(wrap_text("gain (+0.231 to +0.279).", 20), ["gain", "(+0.231 to +0.279)."]);
        assert_eq!(wrap_cell("Jon Snow, Arya Stark", 15), ["Jon Snow,", "Arya Stark"]);
    }

    #[test]
    fn splits_only_overlong_words_at_separators() {
        let spec = "leiden:objective=cpm,resolution=0.01";
        assert_eq!(wrap_text(&format!("with {spec}"), 36), ["with", spec]);
        assert_eq!(wrap_text(spec, 25), ["leiden:objective=cpm,", "resolution=0.01"]);
        assert_eq!(wrap_text("1,234,567 unbreakable", 5), ["1,234,567", "unbreakable"]);
        assert_eq!(wrap_text("東京都千代田区", 8), ["東京都千", "代田区"]);
    }
}
