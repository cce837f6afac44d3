//! A streaming SVG writer for graph exports, dendrograms and lesson diagrams. Charts use plotters.

use std::fmt::{self, Display, Write};

/// Writes nested elements to a string, and escapes every attribute value and all text.
///
/// An element's attributes must be added before its text and children. Values are `&dyn Display`
/// so that the methods are compiled once, which keeps the WebAssembly module small.
#[derive(Default)]
pub struct SvgWriter {
    output: String,
    open_elements: Vec<&'static str>,
    /// Whether the innermost element's start tag still accepts attributes.
    is_start_tag_open: bool,
}

impl SvgWriter {
    /// Creates a writer with the root `<svg>` element started. `default` creates a fragment.
    pub fn new_document() -> Self {
        let mut writer = Self::default();
        writer.start_element("svg").add_attribute("xmlns", &"http://www.w3.org/2000/svg");
        writer
    }

    /// Starts a child of the current element.
    pub fn start_element(&mut self, name: &'static str) -> &mut Self {
        self.close_start_tag();
        self.output.extend(["<", name]);
        self.open_elements.push(name);
        self.is_start_tag_open = true;
        self
    }

    /// Adds an attribute to the current element.
    pub fn add_attribute(&mut self, name: &'static str, value: &dyn Display) -> &mut Self {
        debug_assert!(self.is_start_tag_open, "attribute {name} follows the element's content");
        self.output.extend([" ", name, "=\""]);
        _ = write!(XmlEscaper(&mut self.output), "{value}");
        self.output.push('"');
        self
    }

    /// Adds `(name, value)` attributes to the current element.
    pub fn add_attributes(&mut self, attributes: &[(&'static str, &str)]) -> &mut Self {
        attributes.iter().fold(self, |writer, (name, value)| writer.add_attribute(name, value))
    }

    /// Adds a coordinate or length attribute, rounded to one decimal.
    pub fn add_length(&mut self, name: &'static str, value: f32) -> &mut Self {
        self.add_attribute(name, &format_args!("{value:.1}"))
    }

    /// Adds text content to the current element.
    pub fn add_text(&mut self, text: &str) -> &mut Self {
        self.close_start_tag();
        _ = XmlEscaper(&mut self.output).write_str(text);
        self
    }

    /// Adds the elements of `fragment` as children of the current element.
    pub fn add_fragment(&mut self, fragment: Self) -> &mut Self {
        self.close_start_tag();
        self.output += &fragment.finish();
        self
    }

    /// Ends the current element.
    pub fn end_element(&mut self) -> &mut Self {
        let name = self.open_elements.pop().expect("an element is open");
        if std::mem::take(&mut self.is_start_tag_open) {
            self.output += "/>";
        } else {
            self.output.extend(["</", name, ">"]);
        }
        self
    }

    /// Ends all open elements and returns the markup.
    pub fn finish(mut self) -> String {
        while !self.open_elements.is_empty() {
            self.end_element();
        }
        self.output
    }

    fn close_start_tag(&mut self) {
        if std::mem::take(&mut self.is_start_tag_open) {
            self.output.push('>');
        }
    }
}

/// Escapes markup characters, and replaces the characters that XML forbids with spaces.
struct XmlEscaper<'a>(&'a mut String);

impl Write for XmlEscaper<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            match character {
                '&' => self.0.push_str("&amp;"),
                '<' => self.0.push_str("&lt;"),
                '>' => self.0.push_str("&gt;"),
                '"' => self.0.push_str("&quot;"),
                '\'' => self.0.push_str("&#39;"),
                '\u{fffe}' | '\u{ffff}' => self.0.push(' '),
                _ if character.is_control() => self.0.push(' '),
                _ => self.0.push(character),
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nests_elements_and_closes_open_ones() {
        let mut fragment = SvgWriter::default();
        fragment.start_element("circle").add_length("r", 1.26);
        let mut svg = SvgWriter::new_document();
        svg.start_element("g")
            .add_attributes(&[("id", "a"), ("class", "b")])
            .add_fragment(fragment);
        assert_eq!(
            svg.finish(),
            r#"<svg xmlns="http://www.w3.org/2000/svg"><g id="a" class="b"><circle r="1.3"/></g></svg>"#
        );
    }

    #[test]
    fn escapes_attributes_and_text() {
        let input = "<a&\"'>\0\u{1b}\u{ffff}é";
        let mut svg = SvgWriter::default();
        svg.start_element("text").add_attribute("id", &input).add_text(input);
        let escaped = "&lt;a&amp;&quot;&#39;&gt;   é";
        assert_eq!(svg.finish(), format!("<text id=\"{escaped}\">{escaped}</text>"));
    }
}
