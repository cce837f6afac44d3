//! Renders tables and paragraphs as plain text within a given display width.

mod table;
mod wrap;

use std::io;

use terminal_size::{Width, terminal_size_of};

pub use table::render_table;

use crate::util::text::strip_control_chars;

const DEFAULT_WIDTH: usize = 80;
/// Paragraphs wrap at this width on wider terminals, because longer lines are hard to read.
const MAX_PARAGRAPH_WIDTH: usize = 100;

/// Returns the width for files and pipes: `COLUMNS` if it is a positive integer, else 80.
pub fn get_fallback_width() -> usize {
    let columns = std::env::var("COLUMNS").ok().and_then(|text| text.trim().parse().ok());
    columns.filter(|&width| width > 0).unwrap_or(DEFAULT_WIDTH)
}

/// Returns the terminal's width if standard output is one, else [`get_fallback_width`].
pub fn get_stdout_width() -> usize {
    terminal_size_of(io::stdout()).map_or_else(get_fallback_width, |(Width(width), _)| width.into())
}

/// Returns the terminal's width if standard error is one. Redirected messages are not wrapped, so
/// that a log has one line per message.
pub fn get_stderr_width() -> Option<usize> {
    let size = terminal_size_of(io::stderr()).map(|(Width(width), _)| width.into());
    size.or_else(|| io::IsTerminal::is_terminal(&io::stderr()).then(get_fallback_width))
}

/// Wraps `text` to `width`. The result has no trailing newline.
pub fn render_paragraph(text: &str, width: usize) -> String {
    wrap::wrap_text(&strip_control_chars(text), width.min(MAX_PARAGRAPH_WIDTH)).join("\n")
}

/// Replaces control characters in `message` and, given a `width`, wraps each of its lines. A
/// continuation line keeps the indentation of the line that it continues.
pub fn render_message(message: &str, width: Option<usize>) -> String {
    let render_line = |line: &str| {
        let line = strip_control_chars(line);
        // A line that fits retains its alignment.
        let Some(width) =
            width.filter(|&width| unicode_width::UnicodeWidthStr::width(line.trim_end()) > width)
        else {
            return line;
        };
        let indent = &line[..line.len() - line.trim_start_matches(' ').len()];
        let lines = wrap::wrap_text(&line, width.saturating_sub(indent.len()));
        format!("{indent}{}", lines.join(&format!("\n{indent}")))
    };
    message.lines().map(render_line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn render_message_wraps_only_with_width_and_preserves_indentation() {
        let message = "error: one two three\n\n  tip: four five six";
        assert_eq!(render_message(message, None), message);
        assert_eq!(
            render_message(message, Some(14)),
            "error: one two\nthree\n\n  tip: four\n  five six"
        );
    }
}
