//! Decodes the bytes of a text file. Invalid text is an error and is never replaced.

use encoding_rs::{Encoding, UTF_8};

use super::format::{ParseError, ParseResult};
use super::xml;
use crate::Hint;
use crate::io::table::find_line_number;

/// Decodes `bytes` by their byte-order mark, else the user's encoding `label`, else their XML
/// declaration, else as UTF-8.
pub fn decode_text(bytes: Vec<u8>, label: Option<&str>) -> ParseResult<String> {
    let hint = || Hint::set_option("encoding", "windows-1252");
    let requested = label.map(|label| {
        Encoding::for_label(label.as_bytes()).ok_or_else(|| {
            ParseError::from(format!("unknown encoding \"{label}\"")).with_hint(hint())
        })
    });
    let encoding = requested.transpose()?.or_else(|| xml::parse_declared_encoding(&bytes));
    let (text, actual_encoding, is_malformed) = encoding.unwrap_or(UTF_8).decode(&bytes);
    if memchr::memchr(0, text.as_bytes()).is_some() {
        let message = "is neither text nor a supported binary format, unless it is UTF-16 text \
                       without a byte-order mark";
        return Err(ParseError::from(message).with_hint(Hint::set_option("encoding", "utf-16le")));
    }
    if is_malformed {
        let line = find_line_number(text.as_bytes(), text.find('\u{fffd}').unwrap_or_default());
        let name = actual_encoding.name();
        let message = format!("is not {name} text; save it as UTF-8, or specify its encoding");
        return Err(ParseError::at_line(line, message).with_hint(hint()));
    }
    // If decoding borrowed all of `bytes`, their allocation is reused.
    if std::ptr::eq(text.as_bytes(), &bytes[..]) {
        return Ok(String::from_utf8(bytes).map_err(|error| error.to_string())?);
    }
    Ok(text.into_owned())
}
