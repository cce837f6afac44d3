//! The tokens of the DOT language.

use std::borrow::Cow;

use crate::io::formats::format::{ParseError, ParseResult};
use crate::io::table::{LineCounter, quote_truncated_value};

pub struct DotTokenizer<'a> {
    text: &'a str,
    /// The text from the next token on.
    rest: &'a str,
    lines: LineCounter<'a>,
}

fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | 128..)
}

impl<'a> DotTokenizer<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokenizer = Self { text, rest: text, lines: LineCounter::new(text.as_bytes()) };
        tokenizer.advance_cursor(0);
        tokenizer
    }

    pub fn current_line(&mut self) -> u64 {
        self.lines.advance_to(self.text.len() - self.rest.len())
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    /// Returns a syntax error that names the `expected` token and the actual text.
    pub fn make_syntax_error(&mut self, expected: &str) -> ParseError {
        let actual =
            self.rest.lines().next().map_or("the end of the file".into(), quote_truncated_value);
        ParseError::at_line(self.current_line(), format!("expected {expected}, found {actual}"))
    }

    /// Skips `length` bytes, and the whitespace and comments after them.
    fn advance_cursor(&mut self, length: usize) {
        self.rest = self.rest[length..].trim_ascii_start();
        loop {
            let after_comment = match self.rest.as_bytes() {
                [b'/', b'*', ..] => self.rest[2..].split_once("*/"),
                [b'/', b'/', ..] | [b'#', ..] => self.rest.split_once(['\n', '\r']),
                _ => return,
            };
            self.rest = after_comment.unwrap_or_default().1.trim_ascii_start();
        }
    }

    pub fn starts_with(&self, symbol: &str) -> bool {
        self.rest.starts_with(symbol)
    }

    /// Consumes `symbol` if it is the next token, and returns whether it was.
    pub fn consume_symbol(&mut self, symbol: &str) -> bool {
        let is_next = self.starts_with(symbol);
        if is_next {
            self.advance_cursor(symbol.len());
        }
        is_next
    }

    pub fn require_symbol(&mut self, symbol: &str) -> ParseResult<()> {
        if self.consume_symbol(symbol) { Ok(()) } else { Err(self.make_syntax_error(symbol)) }
    }

    /// Consumes `keyword`, in any letter case, if it is the next token, and returns whether it was.
    pub fn consume_keyword(&mut self, keyword: &str) -> bool {
        let is_next = self.rest.split_at_checked(keyword.len()).is_some_and(|(word, after)| {
            word.eq_ignore_ascii_case(keyword)
                && !after.bytes().next().is_some_and(is_identifier_byte)
        });
        if is_next {
            self.advance_cursor(keyword.len());
        }
        is_next
    }

    /// Reads an identifier, a numeral, an HTML string, or quoted strings joined by `+`.
    pub fn read_id(&mut self) -> ParseResult<Cow<'a, str>> {
        let rest = self.rest;
        let (id, length) = match rest.as_bytes() {
            [b'"', ..] => {
                let mut id = self.read_quoted_string()?;
                while self.consume_symbol("+") {
                    id.to_mut().push_str(&self.read_quoted_string()?);
                }
                return Ok(id);
            }
            [b'<', ..] => {
                let mut depth = 0i64;
                let end = rest.bytes().position(|byte| {
                    depth += i64::from(byte == b'<') - i64::from(byte == b'>');
                    depth == 0
                });
                let end = end.ok_or_else(|| self.make_syntax_error("a closed HTML string"))?;
                (&rest[1..end], end + 1)
            }
            bytes => {
                let sign_length = usize::from(rest.starts_with('-'));
                let word =
                    bytes[sign_length..].iter().take_while(|&&byte| is_identifier_byte(byte));
                match word.count() {
                    0 => return Err(self.make_syntax_error("an id")),
                    length => (&rest[..sign_length + length], sign_length + length),
                }
            }
        };
        self.advance_cursor(length);
        Ok(id.into())
    }

    /// Reads a quoted string. Its only escapes are `\"` and a backslash before a line break.
    fn read_quoted_string(&mut self) -> ParseResult<Cow<'a, str>> {
        let (content, mut is_escaped) = (self.rest.strip_prefix('"').unwrap_or_default(), false);
        let end = content.bytes().position(|byte| {
            let is_end = byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            is_end
        });
        let content = &content[..end.ok_or_else(|| self.make_syntax_error("a closed string"))?];
        self.advance_cursor(content.len() + 2);
        Ok(match content.contains('\\') {
            true => content.replace("\\\"", "\"").replace("\\\r\n", "").replace("\\\n", "").into(),
            false => content.into(),
        })
    }
}
