//! The CSV writer of every export.

use std::borrow::Cow;
use std::io;

use super::text::escape_formula;

/// Returns `text` as one field that no spreadsheet evaluates, and that no reader splits at another
/// delimiter or skips as a comment.
pub fn escape_csv_field(text: &str) -> Cow<'_, str> {
    let escaped = escape_formula(text);
    let is_special = |c: char| c.is_whitespace() || matches!(c, '"' | ',' | ';' | '|');
    if escaped.contains(is_special) || escaped.starts_with(['#', '%', '/', '*', '<', '{', '[']) {
        format!("\"{}\"", escaped.replace('"', "\"\"")).into()
    } else {
        escaped
    }
}

/// Writes `fields` as one line, each through [`escape_csv_field`].
pub fn write_csv_record(
    output: &mut dyn io::Write,
    fields: impl IntoIterator<Item = impl AsRef<str>>,
) -> io::Result<()> {
    for (index, field) in fields.into_iter().enumerate() {
        if index > 0 {
            output.write_all(b",")?;
        }
        output.write_all(escape_csv_field(field.as_ref()).as_bytes())?;
    }
    output.write_all(b"\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_delimiters_and_comment_prefixes_and_escapes_formulas() {
        let mut output = Vec::new();
        write_csv_record(&mut output, ["a", "", "b;c", "//d", "=1+1", "-1", "\"e\""]).unwrap();
        assert_eq!(output, b"a,,\"b;c\",\"//d\",'=1+1,-1,\"\"\"e\"\"\"\n");
    }
}
