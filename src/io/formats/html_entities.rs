//! The character entities that GML strings use: those of XML, and HTML's names for ISO 8859-1.

use std::borrow::Cow;

/// The entity names of U+00A0 to U+00FF, in order.
const LATIN1_NAMES: &str = "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not \
    shy reg macr deg plusmn sup2 sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 \
    frac34 iquest Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml \
    Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute \
    Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute \
    ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash \
    ugrave uacute ucirc uuml yacute thorn yuml";
/// Maximum length of the text between `&` and `;`.
const MAX_NAME_BYTES: usize = 10;

fn resolve_entity(name: &str) -> Option<char> {
    let code = match name.as_bytes() {
        [b'#', b'x' | b'X', ..] => u32::from_str_radix(&name[2..], 16).ok()?,
        [b'#', ..] => name[1..].parse().ok()?,
        _ => match quick_xml::escape::resolve_xml_entity(name) {
            Some(text) => return text.chars().next(),
            None => 0xa0 + LATIN1_NAMES.split(' ').position(|candidate| candidate == name)? as u32,
        },
    };
    char::from_u32(code).filter(|&character| character != '\0')
}

/// Replaces the entities in `text`. An `&` that starts no known entity is kept.
pub fn decode_entities(text: &str) -> Cow<'_, str> {
    let Some((first, rest)) = text.split_once('&') else { return text.into() };
    let mut decoded = first.to_owned();
    for part in rest.split('&') {
        let entity = part.split_once(';').filter(|(name, _)| name.len() <= MAX_NAME_BYTES);
        let entity = entity.and_then(|(name, after)| Some((resolve_entity(name)?, after)));
        let (character, after) = entity.unwrap_or(('&', part));
        decoded.push(character);
        decoded.push_str(after);
    }
    decoded.into()
}
