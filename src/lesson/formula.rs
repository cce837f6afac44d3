//! Converts LaTeX to MathML, and rejects output that could run a script.

use math_core::{LatexToMathML, MathDisplay};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::names::is_value_name;

/// Maximum formula length in bytes, which keeps the recursive converter within a worker's stack.
const MAX_LATEX_LENGTH: usize = 1_000;
const ALLOWED_ELEMENTS: &str = "math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom \
    mprescripts mroot mrow mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder \
    munderover span";

pub fn render_mathml(latex: &str, display: MathDisplay) -> Result<String, String> {
    if latex.len() > MAX_LATEX_LENGTH {
        return Err(format!("it exceeds the limit of {MAX_LATEX_LENGTH} bytes; split it"));
    }
    let mut placeholders = latex.split("{{").skip(1).filter_map(|rest| rest.split_once("}}"));
    if let Some((name, _)) = placeholders.find(|(name, _)| is_value_name(name.trim())) {
        return Err(format!(
            "the placeholder {{{{{name}}}}} is inside it; end the formula before the placeholder"
        ));
    }
    let converted = LatexToMathML::default().convert_with_local_state(latex, display);
    let mathml = converted.map_err(|error| error.error_message())?.mathml;
    // The converter does not escape all text, such as the argument of \operatorname.
    is_safe_mathml(&mathml)
        .then_some(mathml)
        .ok_or("it contains an HTML tag or a link, which is not allowed".into())
}

fn is_safe_mathml(markup: &str) -> bool {
    let mut reader = Reader::from_str(markup);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) if is_allowed_tag(&tag) => {}
            Ok(Event::End(_) | Event::Text(_) | Event::GeneralRef(_)) => {}
            other => return matches!(other, Ok(Event::Eof)),
        }
    }
}

fn is_allowed_tag(tag: &BytesStart) -> bool {
    let is_allowed_attribute = |key: &str| {
        key.bytes().all(|byte| byte.is_ascii_lowercase()) && !key.starts_with("on") && key != "href"
    };
    ALLOWED_ELEMENTS.split(' ').any(|element| element == tag.name().as_ref())
        && tag.attributes().all(|attribute| {
            attribute.is_ok_and(|attribute| is_allowed_attribute(attribute.key.as_ref()))
        })
}
