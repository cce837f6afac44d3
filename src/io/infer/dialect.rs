//! Infers how delimited text is written: its separator, its comments, and what they declare.

use super::column_names;
use crate::io::FieldSeparator;
use crate::io::table::{
    CommentPrefix, DelimitedText, RawTable, TableContents, TextDialect, enumerate_lines, is_number,
    split_line,
};

/// Text up to this size is analysed whole. Of longer text, lines of about this total size are.
const SAMPLE_BYTES: usize = 100_000;
/// The number of leading lines, which may be titles and a header, that every sample includes.
const LEADING_LINE_COUNT: usize = 20;
const MAX_SAMPLE_LINE_BYTES: usize = 4096;

/// What the dialect of a table reveals about its columns.
#[derive(Default)]
pub struct DialectEvidence {
    pub separator: Option<FieldSeparator>,
    /// The cells of the last leading comment, split by the separator and by whitespace.
    pub comment_names: [Vec<String>; 2],
    /// Whether KONECT's comment fixes the columns.
    pub is_konect: bool,
    /// Whether the separator was MovieLens' `::`.
    pub has_double_colons: bool,
}

/// Infers the dialect of `table`, if it is text, and replaces its contents by rows in that dialect.
pub fn apply_dialect(
    table: &mut RawTable,
    requested_separator: Option<FieldSeparator>,
) -> DialectEvidence {
    let TableContents::Text(text) = &mut table.contents else { return DialectEvidence::default() };
    let mut text = std::mem::take(text);
    let has_double_colons =
        enumerate_lines(&text).take(3).all(|(_, line)| line.matches("::").count() == 3);
    if has_double_colons {
        text = text.replace("::", "\t");
    }
    let dialect = infer_dialect(&text, requested_separator);
    let separator = dialect.separator;
    let lines = enumerate_lines(&text).map(|(_, line)| line.trim()).filter(|line| !line.is_empty());
    let comments = lines.take_while(|line| dialect.is_comment(line)).take(200);
    let comments: Vec<&str> =
        comments.map(|line| line.trim_start_matches(['#', '%', '/', ' '])).collect();
    table.format = match separator {
        _ if has_double_colons => "text with double colons",
        FieldSeparator::Comma => "text with commas",
        FieldSeparator::Semicolon => "text with semicolons",
        FieldSeparator::Tab => "text with tabs",
        FieldSeparator::Bar => "text with bars",
        FieldSeparator::Space => "text with spaces",
    };
    let split_last_comment = |separator| {
        split_line(comments.last().unwrap_or(&""), separator).into_iter().map(Into::into).collect()
    };
    let evidence = DialectEvidence {
        separator: Some(separator),
        comment_names: [separator, FieldSeparator::Space].map(split_last_comment),
        is_konect: parse_comment_metadata(table, &comments),
        has_double_colons,
    };
    table.contents = TableContents::Rows(Box::new(DelimitedText {
        text: text.into(),
        dialect,
        skipped_rows: 0,
    }));
    evidence
}

/// Copies what SNAP and KONECT declare in leading comments. Returns whether the file is KONECT's.
fn parse_comment_metadata(table: &mut RawTable, comments: &[&str]) -> bool {
    let parse_count = |text: &str| text.split_whitespace().next()?.parse().ok();
    let metadata = &mut table.metadata;
    let first_words: Vec<&str> = comments.first().unwrap_or(&"").split_whitespace().collect();
    if let [kind @ ("sym" | "asym" | "bip"), weights, ..] = first_words[..] {
        (metadata.directed, metadata.bipartite) = (Some(kind == "asym"), kind == "bip");
        metadata.is_multigraph = weights == "positive" || weights.starts_with("multi");
        metadata.declared_row_count = comments.get(1).and_then(|line| parse_count(line));
        table.format = "KONECT edge list";
        return true;
    }
    for comment in comments {
        if comment.to_lowercase().starts_with("undirected") {
            metadata.directed = Some(false);
        }
        if let Some((_, count)) = comment.split_once("Edges:") {
            metadata.declared_row_count = parse_count(count);
        }
    }
    false
}

/// Returns the leading lines, and others selected by their hash so that their order is irrelevant.
fn sample_lines(text: &str) -> Vec<&str> {
    let lines = enumerate_lines(text).map(|(_, line)| line.trim_start_matches(' '));
    let mut lines = lines.filter(|line| !line.trim().is_empty());
    let mut sample: Vec<&str> = Vec::new();
    let mut unprefixed_count = 0;
    while unprefixed_count < LEADING_LINE_COUNT
        && sample.len() < 1000
        && let Some(line) = lines.next()
    {
        unprefixed_count += usize::from(CommentPrefix::parse(line.as_bytes()).is_none());
        sample.push(line);
    }
    // Where the rest holds one kind of separator and no comment marker, no line of it adds evidence.
    let last_line = sample.last().map_or(text, |line| line);
    let rest = &text.as_bytes()[last_line.as_ptr().addr() - text.as_ptr().addr()..];
    let separators = b",;|\t ".iter().filter(|&byte| !last_line.as_bytes().contains(byte));
    let new_bytes: Vec<u8> = separators.chain(b"#%/").copied().collect();
    let has_new_byte = || {
        new_bytes.chunks(3).any(|bytes| {
            memchr::memchr3(bytes[0], bytes[bytes.len() / 2], bytes[bytes.len() - 1], rest)
                .is_some()
        })
    };
    // The line has at most one of the five separators if seven or more of the eight bytes are new.
    if text.len() <= SAMPLE_BYTES || new_bytes.len() < 7 || has_new_byte() {
        let threshold = u64::MAX / text.len().div_ceil(SAMPLE_BYTES).max(1) as u64;
        let is_selected = |line: &&str| xxhash_rust::xxh3::xxh3_64(line.as_bytes()) <= threshold;
        sample.extend(lines.filter(is_selected).take(SAMPLE_BYTES));
    }
    sample.iter().map(|line| &line[..line.floor_char_boundary(MAX_SAMPLE_LINE_BYTES)]).collect()
}

fn infer_dialect(text: &str, requested_separator: Option<FieldSeparator>) -> TextDialect {
    let sample = sample_lines(text);
    let without_ids = TextDialect { separator: FieldSeparator::Space, id_prefixes: Vec::new() };
    let (prefixed, mut rows): (Vec<&str>, Vec<&str>) =
        sample.iter().partition(|line| without_ids.is_comment(line));
    if rows.len() < 2 && !rows.iter().any(|line| starts_with_number(line)) {
        rows.extend(prefixed.iter().filter(|line| {
            CommentPrefix::parse(line.as_bytes()).is_some_and(|prefix| prefix.is_attached)
        }));
    }
    let separator = requested_separator.unwrap_or_else(|| detect_separator(&rows));
    if 2 * rows.iter().filter(|line| starts_with_number(line)).count() >= rows.len()
        || memchr::memchr3(b'#', b'%', b'/', text.as_bytes()).is_none()
    {
        return TextDialect { separator, ..without_ids };
    }
    // Among text ids, `#rust` starts a row. `% fat` does only if a later cell of a row starts like it.
    let (mut max_width, mut cell_prefixes) = (0, Vec::new());
    for cells in rows.iter().map(|line| split_line(line, separator)) {
        max_width = max_width.max(cells.len());
        let later_cells = cells.iter().skip(1).filter(|cell| cell.len() > 2);
        cell_prefixes.extend(later_cells.filter_map(|cell| CommentPrefix::parse(cell.as_bytes())));
    }
    let prefixes = b"#%/"
        .iter()
        .flat_map(|&marker| [true, false].map(|is_attached| CommentPrefix { marker, is_attached }));
    let id_prefixes =
        prefixes.filter_map(|prefix| match (prefix.is_attached, cell_prefixes.contains(&prefix)) {
            (true, true) => Some((prefix, 2..=usize::MAX)),
            (false, false) => None,
            _ => Some((prefix, 2..=max_width)),
        });
    TextDialect { separator, id_prefixes: id_prefixes.collect() }
}

fn starts_with_number(line: &str) -> bool {
    line.split([' ', '\t', ',', ';', '|', '"']).find(|cell| !cell.is_empty()).is_some_and(is_number)
}

/// Returns the separator that splits the most lines. Whitespace comes last, since names hold spaces.
fn detect_separator(sample: &[&str]) -> FieldSeparator {
    use FieldSeparator::{Bar, Comma, Semicolon, Space, Tab};
    let lines: Vec<String> = sample.iter().map(|line| mask_quoted_text(line)).collect();
    let count_split_lines =
        |separator| lines.iter().filter(|line| split_line(line, separator).len() > 1).count();
    // In `1 2\t3`, spaces and tabs are mixed.
    let leaves_numbers_unsplit = |separator| {
        lines.iter().any(|line| {
            let first = split_line(line, separator).into_iter().next().unwrap_or_default();
            first.split_whitespace().count() > 1 && line.split_whitespace().all(is_number)
        })
    };
    // In `a b 0,5` the comma is a decimal separator.
    let commas_are_decimal = lines.iter().filter(|line| line.contains(',')).all(|line| {
        let tokens = line.split_whitespace();
        tokens.clone().count() > 2 && tokens.filter(|token| token.contains(',')).all(is_number)
    });
    let occurs = |separator: FieldSeparator| {
        lines.iter().any(|line| line.bytes().any(|byte| Some(byte) == separator.as_byte()))
    };
    let candidates = [Comma, Bar, Semicolon, Tab].into_iter().skip(commas_are_decimal.into());
    let candidates =
        candidates.filter(|&candidate| occurs(candidate) && !leaves_numbers_unsplit(candidate));
    // A header has no list inside a cell, so it has the true separator.
    let splits_first_line =
        |separator| lines.first().is_some_and(|line| split_line(line, separator).len() > 1);
    let scored = candidates.map(|candidate| (count_split_lines(candidate), candidate));
    let Some((count @ 1.., separator)) =
        scored.max_by_key(|&(count, candidate)| (count, splits_first_line(candidate)))
    else {
        return Space;
    };
    // Under a whitespace-separated header, a character that many rows lack is part of their ids.
    let is_header = |line: &String| {
        let names = split_line(line, Space);
        names.len() > 1
            && split_line(line, separator).len() == 1
            && names.iter().all(|name| column_names::is_known_name(name))
    };
    let tolerance = if lines.iter().take(3).any(is_header) { count.min(3) } else { count };
    if count + tolerance >= count_split_lines(Space) { separator } else { Space }
}

/// Returns `line` with one letter for each quoted text, and without NetworkX's attribute dictionary.
fn mask_quoted_text(line: &str) -> String {
    let line =
        line.split_once(" {'").or_else(|| line.split_once(" {\"")).map_or(line, |parts| parts.0);
    match line.matches('"').count() % 2 {
        0 => line.split('"').step_by(2).collect::<Vec<_>>().join("q"),
        _ => line.replace('"', "q"),
    }
}
