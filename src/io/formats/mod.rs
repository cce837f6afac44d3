//! The format registry: detects the format of a file by its contents, and parses it into
//! [`RawTable`]s. To add a format, write a module with a [`FileFormat`] and list it in [`FORMATS`].

mod dot;
mod encoding;
mod format;
mod gdf;
mod gexf;
mod gml;
mod graph_builder;
mod graphml;
mod html_entities;
mod infomap_tree;
mod json;
mod lgl;
mod matlab;
mod matrix_market;
mod metis;
mod multiline_adjacency;
mod named_arrays;
mod npy_array;
mod numeric_array;
mod numpy;
mod pajek;
mod quoted_list;
mod ucinet;
mod unsupported;
mod xlsx;
mod xml;
mod xml_elements;

pub use format::{ParseContext, ParseResult};
pub use numpy::strip_unused_arrays;

use super::table::RawTable;
use super::zip_reader::ZipReader;
use format::{FileFormat, FormatReader};

/// The readable formats, in the order of their content tests. Other text is a delimited table.
const FORMATS: &[FileFormat] = &[
    matlab::FORMAT,
    numpy::NPY_FORMAT,
    numpy::NPZ_FORMAT,
    xlsx::FORMAT,
    gml::FORMAT,
    pajek::FORMAT,
    graphml::FORMAT,
    gexf::FORMAT,
    json::FORMAT,
    matrix_market::FORMAT,
    dot::FORMAT,
    gdf::FORMAT,
    ucinet::FORMAT,
    infomap_tree::FORMAT,
    // These have no signature, and are recognised by their structure.
    lgl::FORMAT,
    metis::FORMAT,
    multiline_adjacency::FORMAT,
];

/// Parses `archive` if it is a single document, such as a workbook. Returns `None` for an ordinary
/// archive of files.
pub fn parse_zip_file(archive: &mut ZipReader, context: &mut ParseContext) -> Option<ParseResult> {
    for format in FORMATS {
        if let FormatReader::Zip { is_match, parse } = format.reader
            && is_match(archive)
        {
            return Some(parse(archive, context));
        }
    }
    unsupported::check_zip(archive).err().map(Err)
}

/// Parses `bytes`, the decompressed contents of the file `name`.
pub fn parse_file(name: &str, bytes: Vec<u8>, context: &mut ParseContext) -> ParseResult {
    for format in FORMATS {
        if let FormatReader::Binary { is_match, parse } = format.reader
            && is_match(&bytes)
        {
            return parse(&bytes, context);
        }
    }
    let name = name.to_lowercase();
    let extension = name.trim_end_matches(".gz").rsplit_once('.').unwrap_or_default().1;
    unsupported::check_file_signature(&bytes, extension)?;
    let text = encoding::decode_text(bytes, context.request.encoding.as_deref())?;
    let start = text.trim_start();
    if start.is_empty() {
        return Err("is empty".into());
    }
    for format in FORMATS {
        if let FormatReader::Text { is_match, parse } = format.reader
            && is_match(start, format.extensions.contains(&extension))
        {
            return parse(text, context);
        }
    }
    unsupported::check_xml(start)?;
    if FORMATS
        .iter()
        .any(|format| format.requires_signature && format.extensions.contains(&extension))
    {
        return Err(format!(
            "does not start as a .{extension} file does; download or save it again. If it is a \
             delimited table, change its extension to .csv"
        )
        .into());
    }
    Ok(vec![RawTable::from_text(text)])
}
