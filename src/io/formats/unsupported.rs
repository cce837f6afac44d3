//! Formats that are recognised only to reject them by name, with a hint.

use super::format::ParseResult;
use super::xml;
use crate::io::memory_budget::format_corrupt_file_error;
use crate::io::table::quote_truncated_value;
use crate::io::zip_reader::ZipReader;

/// How an unsupported format is recognised.
enum FileSignature {
    /// The file starts with one of these byte strings.
    Prefix(&'static [&'static [u8]]),
    /// The file has one of these extensions. For formats without a signature.
    Extension(&'static [&'static str]),
    /// A test of the contents and the lowercase extension.
    Test(fn(&[u8], &str) -> bool),
}

use FileSignature::{Extension, Prefix, Test};

const EXTRACT: &str = "extract it, and specify the directory or file";
const SAVE_TABLE: &str = "save its table as CSV";
const SAVE_GRAPH: &str = "save the graph as GraphML, GML or an edge list";

/// The description, signature and hint of each unsupported format.
#[rustfmt::skip]
const UNSUPPORTED_FORMATS: &[(&str, FileSignature, &str)] = &[
    ("a bzip2 archive", Test(is_bzip2), EXTRACT),
    ("an xz archive", Prefix(&[b"\xfd7zXZ"]), EXTRACT),
    ("a Zstandard archive", Prefix(&[b"\x28\xb5\x2f\xfd"]), EXTRACT),
    ("an LZ4 archive", Prefix(&[b"\x04\x22\x4d\x18"]), EXTRACT),
    ("a 7z archive", Prefix(&[b"7z\xbc\xaf"]), EXTRACT),
    ("a RAR archive", Prefix(&[b"Rar!\x1a"]), EXTRACT),
    ("a tar archive", Test(is_tar), EXTRACT),
    ("a legacy or encrypted Office file", Prefix(&[b"\xd0\xcf\x11\xe0"]), "save it as .xlsx or CSV"),
    ("an HDF5 file", Prefix(&[b"\x89HDF"]), "save it as CSV, .npz or .mat with -v7"),
    ("a Python pickle", Test(|bytes, _| matches!(bytes, [0x80, 2..=5, ..])), SAVE_GRAPH),
    ("a Parquet file", Test(is_parquet), SAVE_TABLE),
    ("a DIMACS file", Test(is_dimacs), "save its edges as rows of source and target"),
    ("an Arrow or Feather file", Prefix(&[b"ARROW1\0", b"FEA1\0"]), SAVE_TABLE),
    ("an Arrow or Feather file", Extension(&["arrow", "arrows", "feather"]), SAVE_TABLE),
    ("an Avro file", Prefix(&[b"Obj\x01"]), SAVE_TABLE),
    ("an ORC file", Extension(&["orc"]), SAVE_TABLE),
    ("an SQLite database", Prefix(&[b"SQLite format 3\0"]), SAVE_TABLE),
    ("a DuckDB database", Test(is_duckdb), SAVE_TABLE),
    ("an R data file (RDS or RData)", Prefix(&[b"X\n\0\0\0", b"RDX2\n", b"RDX3\n"]), SAVE_GRAPH),
    ("an R data file (RDS or RData)", Extension(&["rds", "rda", "rdata"]), SAVE_GRAPH),
    ("a Stata dataset", Prefix(&[b"<stata_dta>"]), SAVE_TABLE),
    ("an SPSS dataset", Prefix(&[b"$FL2@", b"$FL3@"]), SAVE_TABLE),
    ("a graph-tool file", Prefix(&[b"\xe2\x9b\xbe gt"]), SAVE_GRAPH),
    ("a NetworKit binary graph", Prefix(&[b"nkbg00"]), SAVE_GRAPH),
    ("a graph6 or sparse6 file", Prefix(&[b">>graph6<<", b">>sparse6<<", b">>digraph6<<"]), SAVE_GRAPH),
    ("a graph6 or sparse6 file", Extension(&["g6", "s6", "d6", "graph6", "sparse6"]), SAVE_GRAPH),
    ("a Tulip file", Prefix(&[b"(tlp "]), SAVE_GRAPH),
    ("a Tulip file", Extension(&["tlp", "tlpz", "tlpb", "tlpbz"]), SAVE_GRAPH),
    ("a LEDA graph", Test(is_leda), SAVE_GRAPH),
    ("a Trivial Graph Format file", Extension(&["tgf"]), SAVE_GRAPH),
    ("a NetDraw VNA file", Test(is_vna), SAVE_GRAPH),
    ("a Network Workbench file", Extension(&["nwb"]), SAVE_GRAPH),
    ("a UCINET binary dataset", Extension(&["##h", "##d"]), "export it in DL format"),
    ("a Harwell-Boeing matrix", Extension(&["hb", "rua", "rsa", "psa"]), "save it as Matrix Market"),
    ("an RDF Turtle file", Prefix(&[b"@prefix "]), SAVE_GRAPH),
    ("a PDF document", Prefix(&[b"%PDF-"]), SAVE_TABLE),
    ("an Octave text file", Prefix(&[b"# Created by Octave"]), "save it with -v7"),
    ("a Git LFS pointer", Prefix(&[b"version https://git-lfs"]), "fetch the data with git lfs pull"),
    ("a MATLAB v4 file", Test(is_matlab_v4), "save it with -v7"),
];

/// A test for the path of a member that identifies a zip-based format.
type MemberPathPredicate = fn(&str) -> bool;

/// The description, member test and hint of each unsupported zip-based format.
const UNSUPPORTED_ZIP_FORMATS: &[(&str, MemberPathPredicate, &str)] = &[
    (
        "an office document other than an .xlsx workbook",
        |name| matches!(name, "mimetype" | "[Content_Types].xml"),
        "save it as .xlsx or CSV",
    ),
    (
        "a PyTorch file",
        |name| name.ends_with("/.format_version") || name.ends_with("/data/0"),
        "save its tensors with numpy.savez",
    ),
    ("a Gephi project", |name| name == "Project_xml", "export the graph as GEXF"),
    ("a Cytoscape session", |name| name.starts_with("CytoscapeSession"), SAVE_GRAPH),
];

/// Rejects `bytes` if they are in one of [`UNSUPPORTED_FORMATS`].
pub fn check_file_signature(bytes: &[u8], extension: &str) -> ParseResult<()> {
    let format = UNSUPPORTED_FORMATS.iter().find(|(_, signature, _)| match signature {
        Prefix(prefixes) => prefixes.iter().any(|prefix| bytes.starts_with(prefix)),
        Extension(extensions) => extensions.contains(&extension),
        Test(is_match) => is_match(bytes, extension),
    });
    format.map_or(Ok(()), |(description, _, hint)| Err(format_error(description, hint).into()))
}

/// Rejects `text` if it is XML. Call it after the supported XML formats have been ruled out.
pub fn check_xml(text: &str) -> ParseResult<()> {
    if !xml::is_xml(text) {
        return Ok(());
    }
    let message = match xml::find_root_name(text).map(|root| root.to_lowercase()).as_deref() {
        Some("html") => "is a web page; download the raw file that it shows or links to".to_owned(),
        Some(root) => format!(
            "is XML with the unsupported root element {}; save the graph as GraphML or GEXF",
            quote_truncated_value(root)
        ),
        None => format_corrupt_file_error("no complete XML element"),
    };
    Err(message.into())
}

/// Rejects `archive` if it is in one of [`UNSUPPORTED_ZIP_FORMATS`]. Call it after `.xlsx` has been
/// ruled out.
pub fn check_zip(archive: &ZipReader) -> ParseResult<()> {
    let format = UNSUPPORTED_ZIP_FORMATS
        .iter()
        .find(|(_, is_marker, _)| archive.names.iter().any(|name| is_marker(name)));
    format.map_or(Ok(()), |(description, _, hint)| Err(format_error(description, hint).into()))
}

fn format_error(description: &str, hint: &str) -> String {
    format!("is {description}, which commlab does not read; {hint}")
}

fn is_bzip2(bytes: &[u8], _: &str) -> bool {
    matches!(bytes, [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', ..])
}

fn is_tar(bytes: &[u8], _: &str) -> bool {
    bytes.get(257..262) == Some(b"ustar") && bytes.contains(&0)
}

fn is_parquet(bytes: &[u8], _: &str) -> bool {
    bytes.starts_with(b"PAR1") && bytes.ends_with(b"PAR1")
}

fn is_matlab_v4(bytes: &[u8], extension: &str) -> bool {
    extension == "mat" && bytes.iter().take(4).filter(|&&byte| byte == 0).count() > 2
}

fn is_dimacs(bytes: &[u8], _: &str) -> bool {
    let first = bytes
        .split(|&byte| byte == b'\n')
        .take(100)
        .find(|line| *line != b"c" && !line.starts_with(b"c "));
    first.is_some_and(|line| {
        [&b"p edge "[..], b"p sp ", b"p col "].iter().any(|start| line.starts_with(start))
    })
}

fn is_duckdb(bytes: &[u8], _: &str) -> bool {
    bytes.get(8..12) == Some(b"DUCK") && bytes.contains(&0)
}

fn is_leda(bytes: &[u8], _: &str) -> bool {
    let mut lines = bytes.split(|&byte| byte == b'\n').take(100).map(<[u8]>::trim_ascii);
    lines.find(|line| !line.is_empty() && !line.starts_with(b"#")) == Some(b"LEDA.GRAPH")
}

fn is_vna(bytes: &[u8], _: &str) -> bool {
    [&b"*node data"[..], b"*node properties", b"*tie data"].iter().any(|heading| {
        bytes.get(..heading.len()).is_some_and(|prefix| prefix.eq_ignore_ascii_case(heading))
    })
}
