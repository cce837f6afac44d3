//! Matrix Market, in coordinate and array format.

use super::format::{FileFormat, FormatReader, ParseError, ParseResult};
use super::named_arrays::ArrayConvention;
use super::numeric_array::{DenseArray, MatrixData, NumericBuffer};
use crate::io::TableRole;
use crate::io::memory_budget::format_corrupt_file_error;
use crate::io::table::{RawTable, enumerate_lines, quote_truncated_value};

pub const FORMAT: FileFormat = FileFormat {
    name: "Matrix Market",
    extensions: &["mtx"],
    requires_signature: false,
    reader: FormatReader::Text {
        is_match: |text, has_extension| has_extension || is_matrix_market(text),
        parse: |text, _| parse_matrix_market(text),
    },
};

fn is_matrix_market(text: &str) -> bool {
    let name = text.strip_prefix('%').and_then(|rest| rest.trim_start_matches('%').get(..12));
    name.is_some_and(|name| name.eq_ignore_ascii_case("MatrixMarket"))
}

fn parse_matrix_market(text: String) -> ParseResult {
    let text = replace_fortran_exponents(text)?;
    let non_empty_lines = enumerate_lines(&text)
        .map(|(line_number, line)| (line_number, line.trim()))
        .filter(|line| !line.1.is_empty());
    let first = non_empty_lines.clone().next().filter(|(_, line)| is_matrix_market(line));
    let banner = first.unwrap_or_default().1.to_lowercase();
    if banner.contains("complex") || banner.contains("skew") {
        return Err(
            "complex and skew-symmetric matrices are not supported; save the absolute values"
                .into(),
        );
    }
    let comments = non_empty_lines.clone().take_while(|(_, line)| line.starts_with('%'));
    let mut rows = non_empty_lines.filter(|(_, line)| !line.starts_with('%'));
    // Some files of the Network Repository have their size line as the last comment.
    let commented_sizes = comments.last().filter(|(_, comment)| {
    matches!(parse_counts(comment).as_deref(), Some(&[_, _, count]) if count == rows.clone().count() as u64)
});
    let data_start = usize::from(commented_sizes.is_none());
    let (line, sizes) = commented_sizes
        .or_else(|| rows.next())
        .ok_or_else(|| format_corrupt_file_error("missing size line"))?;
    let counts = parse_counts(sizes);
    let is_symmetric = banner.contains("symmetric");
    let mut table = match (counts.as_deref(), banner.contains("array")) {
        (Some(&[height, width]), true) => {
            let values = rows.flat_map(|(line_number, line)| {
                line.split_whitespace().map(move |token| (line_number, token))
            });
            let values = values.map(|(line_number, token)| {
                token.parse().map_err(|_| {
                    ParseError::at_line(
                        line_number,
                        format!("{} is not a number", quote_truncated_value(token)),
                    )
                })
            });
            let dense = build_dense_array(
                [height, width],
                is_symmetric,
                values.collect::<ParseResult<_>>()?,
            );
            let dense = dense.ok_or_else(|| {
                format_corrupt_file_error(format!(
                    "the value count does not match {height} by {width}"
                ))
            })?;
            ArrayConvention { format: FORMAT.name, index_base: 1 }
                .build_adjacency_table(MatrixData::Dense(dense))
        }
        (Some(&[height, width, entry_count]), false) => {
            // Some files declare `pattern` but have values.
            let has_values = rows.next().is_some_and(|(_, row)| row.split_whitespace().count() > 2);
            drop(rows);
            let header = &["source", "target", "weight"][..2 + usize::from(has_values)];
            let mut table =
                RawTable::from_whitespace_separated(FORMAT.name, text, data_start, header);
            (table.metadata.declared_row_count, table.metadata.bipartite) =
                (Some(entry_count), height != width);
            table.metadata.declared_id_range =
                if height == width { 1..height.saturating_add(1) } else { 0..0 };
            table
        }
        _ => {
            return Err(ParseError::at_line(
                line,
                format!(
                    "expected the row, column and entry counts, found {}",
                    quote_truncated_value(sizes)
                ),
            ));
        }
    };
    table.metadata.directed = Some(!is_symmetric && !table.metadata.bipartite);
    Ok(vec![table.with_role(TableRole::Graph)])
}

/// Parses the integers of a size line, which may be a comment.
fn parse_counts(line: &str) -> Option<Vec<u64>> {
    line.trim_start_matches('%').split_whitespace().map(|count| count.parse().ok()).collect()
}

/// Rewrites Fortran's double-precision exponents, as in `1.5D+00`, with an `e`.
fn replace_fortran_exponents(text: String) -> ParseResult<String> {
    let is_exponent = |bytes: &[u8], offset: usize| {
        matches!(
            bytes[offset.saturating_sub(1)..],
            [b'0'..=b'9' | b'.', b'D' | b'd', b'0'..=b'9' | b'+' | b'-', ..]
        )
    };
    let bytes = text.as_bytes();
    let Some(first) = memchr::memchr2_iter(b'D', b'd', bytes)
        .find(|&offset| offset > 0 && is_exponent(bytes, offset))
    else {
        return Ok(text);
    };
    let mut bytes = text.into_bytes();
    for offset in first..bytes.len() {
        if is_exponent(&bytes, offset) {
            bytes[offset] = b'e';
        }
    }
    Ok(String::from_utf8(bytes).map_err(|error| error.to_string())?)
}

/// Returns the array, or `None` if `values` does not match `shape`. A symmetric array stores only
/// its lower triangle, which suffices for an undirected graph.
fn build_dense_array(
    shape: [u64; 2],
    is_symmetric: bool,
    mut values: Vec<f64>,
) -> Option<DenseArray> {
    let [height, width] = [usize::try_from(shape[0]).ok()?, usize::try_from(shape[1]).ok()?];
    if is_symmetric {
        if height != width || height.checked_mul(height.checked_add(1)?)? / 2 != values.len() {
            return None;
        }
        let mut lower = values.into_iter();
        let stored_mask = (0..width).flat_map(|column| (0..height).map(move |row| row >= column));
        values = stored_mask
            .map(|is_stored| if is_stored { lower.next() } else { Some(0.0) })
            .collect::<Option<_>>()?;
    }
    DenseArray::new([height, width], true, NumericBuffer::from_floats(&values))
}
