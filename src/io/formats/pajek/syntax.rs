//! Tokenization of Pajek's lines and section headings.

use crate::io::table::{enumerate_lines, is_number};

/// Drawing parameters that can follow an edge's endpoints or value.
const EDGE_STYLE_KEYWORDS: [&str; 14] =
    ["w", "c", "p", "s", "a", "ap", "l", "lp", "lr", "lphi", "lc", "la", "fos", "font"];
/// Drawing parameters for the hooks, angles and curvature of a manually drawn edge.
const CURVE_KEYWORDS: [&str; 6] = ["h1", "h2", "a1", "a2", "k1", "k2"];
const SHAPE_KEYWORDS: [&str; 9] =
    ["ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman"];

fn is_keyword(token: &str, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| token.eq_ignore_ascii_case(keyword))
}

/// Returns the numbered lines that are neither empty nor comments, without DOS's final Ctrl-Z.
pub fn enumerate_content_lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    let lines = enumerate_lines(text.trim_end().trim_end_matches('\x1a'));
    lines.map(|(number, line)| (number, line.trim())).filter(|(_, line)| {
        !line.is_empty() && !line.starts_with(['%', '#']) && !line.starts_with("/*")
    })
}

/// Returns the lowercase keyword of a section heading, and the rest of the line.
pub fn parse_heading(line: &str) -> Option<(String, &str)> {
    let line = line.strip_prefix('*')?.trim_start();
    let (keyword, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_alphabetic).count());
    Some((keyword.to_ascii_lowercase(), rest.trim_start()))
}

/// Splits `line` at whitespace. A quoted string is one token.
pub fn tokenize_line(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let token = line.trim_start();
        let (token, rest) = match token.strip_prefix('"') {
            Some(content) => split_at_closing_quote(content),
            None if token.is_empty() => return None,
            None => {
                // Most tokens are ASCII, which needs no UTF-8 decoding.
                let ascii_length = token.bytes().take_while(u8::is_ascii_graphic).count();
                let remaining_length = token[ascii_length..].find(char::is_whitespace);
                token.split_at(
                    remaining_length
                        .map_or(token.len(), |remaining_length| ascii_length + remaining_length),
                )
            }
        };
        line = rest;
        Some(token)
    })
}

/// Splits `content` at the closing quote. NetworkX does not escape the inner quotes of a name such
/// as `Ana "Nina" Berg`.
fn split_at_closing_quote(content: &str) -> (&str, &str) {
    let mut is_nested = false;
    for (offset, _) in content.match_indices('"') {
        let (before, after) = (&content[..offset], &content[offset + 1..]);
        let is_opening_quote = before.chars().next_back().is_none_or(char::is_whitespace)
            && after.starts_with(char::is_alphabetic);
        match (is_opening_quote, is_nested) {
            (false, false) => return (before, after),
            (true, true) => break,
            _ => is_nested = is_opening_quote,
        }
    }
    content.split_once('"').unwrap_or((content, ""))
}

/// Returns the value in the `tokens` after an edge's endpoints (possibly empty or non-numeric), and
/// whether curve parameters follow it.
pub fn parse_edge_value<'a>(mut tokens: impl Iterator<Item = &'a str>) -> (&'a str, bool) {
    let is_value = |token: &&str| {
        !token.starts_with(['[', '%', '#', '/'])
            && !is_keyword(token, &EDGE_STYLE_KEYWORDS)
            && !is_keyword(token, &CURVE_KEYWORDS)
    };
    let value = tokens.next().filter(is_value).unwrap_or_default();
    (value, tokens.any(|token| is_keyword(token, &CURVE_KEYWORDS)))
}

/// Returns the name-value pairs that follow a vertex's coordinates and shape.
pub fn parse_vertex_attributes<'a>(
    mut tokens: impl Iterator<Item = &'a str>,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    let has_shape = tokens
        .find(|token| !is_number(token))
        .is_some_and(|token| is_keyword(token, &SHAPE_KEYWORDS));
    std::iter::from_fn(move || tokens.next().zip(tokens.next()))
        .take_while(move |(name, _)| has_shape && name.starts_with(char::is_alphabetic))
}
