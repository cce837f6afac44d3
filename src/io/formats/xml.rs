//! An event-based XML reader for the XML formats. It never expands document-defined entities.

use std::borrow::Cow;

use encoding_rs::Encoding;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::format::{ParseError, ParseResult};
use super::graph_builder::{MAX_NESTING_DEPTH, format_nesting_limit_error};
use crate::io::memory_budget::format_corrupt_file_error;
use crate::io::table::{LineCounter, quote_truncated_value};

/// A parser event. Element names have no namespace prefix.
pub enum XmlEvent<'a> {
    Start(&'a str, &'a XmlTag<'a>),
    Text(&'a str),
    End(&'a str),
}

/// The attributes and line number of a start tag.
pub struct XmlTag<'a> {
    attributes: Vec<(&'a str, Cow<'a, str>)>,
    pub line: u64,
}

impl<'a> XmlTag<'a> {
    fn new(start: &'a BytesStart, line: u64) -> Result<Self, String> {
        let mut attributes = Vec::new();
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute.map_err(format_corrupt_file_error)?;
            let name = attribute.key.local_name().into_inner();
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|_| {
                format!(
                    "the {name} {} has an unescaped & or a custom entity; write &amp; for &, and \
                     replace entities with their text",
                    quote_truncated_value(&attribute.value)
                )
            })?;
            attributes.push((name, value));
        }
        Ok(Self { attributes, line })
    }

    #[inline]
    pub fn get_attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| *key == name).map(|(_, value)| &**value)
    }

    #[inline]
    pub fn require_attribute(&self, element: &str, name: &str) -> Result<&str, String> {
        let value = self.get_attribute(name).filter(|value| !value.is_empty());
        value.ok_or_else(|| format!("<{element}> has no {name} attribute"))
    }
}

/// Returns whether `text` starts like an XML or HTML document.
pub fn is_xml(text: &str) -> bool {
    let has_prefix = |prefix: &&str| {
        text.get(..prefix.len()).is_some_and(|head| head.eq_ignore_ascii_case(prefix))
    };
    // Without a declaration, a root element such as `<g:graphml>` is recognised by its namespace.
    let declares_namespace = || {
        let tag = text.strip_prefix('<').and_then(|rest| rest.split_once('>'));
        tag.is_some_and(|(tag, _)| {
            tag.split_ascii_whitespace().any(|word| word.starts_with("xmlns"))
        })
    };
    ["<?xml", "<!doctype", "<!--", "<graphml", "<gexf", "<html"].iter().any(has_prefix)
        || declares_namespace()
}

/// Returns whether `text` is XML whose root element is `name`, in any letter case.
pub fn has_root_element(text: &str, name: &str) -> bool {
    is_xml(text) && find_root_name(text).is_some_and(|root| root.eq_ignore_ascii_case(name))
}

/// Returns the encoding in the XML declaration at the start of `bytes`.
pub fn parse_declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let end = bytes.strip_prefix(b"<?xml")?.iter().take(200).position(|&byte| byte == b'>')?;
    let (_, rest) = str::from_utf8(&bytes[..end + 5]).ok()?.split_once("encoding")?;
    Encoding::for_label(rest.split(['"', '\'']).nth(1)?.as_bytes()).map(Encoding::output_encoding)
}

/// Returns the name of the root element.
pub fn find_root_name(text: &str) -> Option<String> {
    let mut reader = Reader::from_str(text);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => {
                return Some(tag.local_name().into_inner().into());
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// Calls `visit` for each event of the document, and adds the line number to its errors.
pub fn visit_events(
    text: &str,
    visit: &mut dyn FnMut(XmlEvent) -> Result<(), String>,
) -> ParseResult<()> {
    let (mut reader, mut lines, mut depth) =
        (Reader::from_str(text), LineCounter::new(text.as_bytes()), 0);
    reader.config_mut().allow_dangling_amp = true;
    loop {
        let position = reader.buffer_position() as usize;
        let event = reader.read_event();
        let result = match &event.map_err(|error| {
            ParseError::at_line(lines.advance_to(position), format_corrupt_file_error(error))
        })? {
            Event::Start(_) | Event::Empty(_) if depth == MAX_NESTING_DEPTH => {
                Err(format_nesting_limit_error())
            }
            event @ (Event::Start(start) | Event::Empty(start)) => {
                let (name, is_empty) =
                    (start.local_name().into_inner(), matches!(event, Event::Empty(_)));
                depth += usize::from(!is_empty);
                let tag = XmlTag::new(start, lines.advance_to(position));
                let start_result = tag.and_then(|tag| visit(XmlEvent::Start(name, &tag)));
                start_result
                    .and_then(|()| if is_empty { visit(XmlEvent::End(name)) } else { Ok(()) })
            }
            Event::End(end) => {
                depth -= 1;
                visit(XmlEvent::End(end.local_name().into_inner()))
            }
            Event::Text(text) => visit(XmlEvent::Text(text)),
            Event::CData(text) => visit(XmlEvent::Text(text)),
            Event::GeneralRef(name) => {
                match quick_xml::escape::unescape(&format!("&{};", &**name)) {
                    Ok(text) => visit(XmlEvent::Text(&text)),
                    Err(_) => Err(format!(
                        "uses the custom entity {}; replace it with its text",
                        quote_truncated_value(name)
                    )),
                }
            }
            Event::Eof if depth > 0 => {
                Err(format_corrupt_file_error("unclosed element at the end of the file"))
            }
            Event::Eof => return Ok(()),
            _ => Ok(()),
        };
        result.map_err(|message| ParseError::at_line(lines.advance_to(position), message))?;
    }
}
