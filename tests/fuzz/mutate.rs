//! Random mutations of a file or of the members of a zip archive.

use std::io::{Cursor, Read, Write};

use commlab::data::NamedFile;
use commlab::internals::Rng;
use rand::RngExt;
use rand::seq::IndexedRandom;

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "0", "1", "2", "7", "-1", "0.5", "1e400", "NaN", "19999", "2147483648", "4294967295",
    "18446744073709551615", "1.0000000e+000", "1.5E+300", "007", "1,234", "\"", "'", "'=", ",", ";",
    "\t", " ", "\n", "\r", "\n\n", "#", "%", "*", "[", "]", "{", "}", "<", ">", "/>", "</", "&",
    "&#0;", "&x;", "\\", ":", "::", "é", "\u{feff}", "😀", "null", "source", "target", "weight", "id",
    "label", "user", "item", "*Vertices 3 1\n", "*Matrix\n", "*Arcs :2\n", " box ", "% bip x\n", "general", "pattern",
    "\"communities\"", "\"elements\"", "\"graph\"", "\"key\"", "{}", "\"data\"", "<node id='1'>", "</node>", "<graph>", "</graph>",
    "<default>", "rating", "(0,)", "(2, 7)", "'>u2'", "True", "'<U2'", "'|O'", "()", "--", "->", "subgraph", "/*",
    "=", "+", "labels embedded", " nm=2 ", "nodelist1b", "edgedef>", " default ", "*Bipartite 2\n", "1D+0",
    "_x0041_", "&eacute;", " start='1'", "liststring",
];
const BOUNDARY_INTEGERS: [u32; 12] =
    [0, 1, 2, 5, 7, 8, 14, 15, 0x10001, 0x7fff_fffe, 0x8000_0000, u32::MAX];

pub fn generate_mutant(corpus: &[NamedFile], rng: &mut Rng) -> NamedFile {
    let mut file = corpus.choose(rng).unwrap().clone();
    let splice_source = &corpus.choose(rng).unwrap().bytes;
    // A mutation of the archive's own bytes rarely passes its checksums.
    if file.bytes.starts_with(b"PK") && rng.random_ratio(7, 8) {
        let mut members = extract_zip_members(&file.bytes);
        let index = rng.random_range(0..members.len());
        let splice_source = members.choose(rng).unwrap().1.clone();
        mutate_bytes(&mut members[index].1, &splice_source, rng);
        file.bytes = create_zip(&members);
    } else {
        mutate_bytes(&mut file.bytes, splice_source, rng);
    }
    // An `.npz` file inside an archive is read by a separate, streaming code path.
    if file.name.ends_with(".npz") && rng.random_ratio(1, 3) {
        file = NamedFile::new("outer.zip", create_zip(&[(file.name, file.bytes)]));
    }
    file
}

fn mutate_bytes(bytes: &mut Vec<u8>, splice_source: &[u8], rng: &mut Rng) {
    for _ in 0..1 << rng.random_range(0..4) {
        let offset = rng.random_range(0..=bytes.len());
        let max_length = 1 << rng.random_range(0..8);
        let end = bytes.len().min(offset + rng.random_range(0..=max_length));
        let word_end =
            offset + bytes[offset..].iter().take_while(|b| b.is_ascii_alphanumeric()).count();
        let token = TOKENS.choose(rng).unwrap().as_bytes().to_vec();
        let aligned = offset / 4 * 4..bytes.len().min(offset / 4 * 4 + 4);
        let source_offset = rng.random_range(0..splice_source.len());
        let (range, replacement) = match rng.random_range(0..16) {
            0 => (offset..bytes.len(), Vec::new()),
            1 | 2 => (offset..end, Vec::new()),
            3 | 4 => (offset..bytes.len().min(offset + 1), vec![rng.random()]),
            5 | 6 => (aligned, BOUNDARY_INTEGERS.choose(rng).unwrap().to_le_bytes().to_vec()),
            7 => (offset..offset, bytes[offset..end].repeat(1 << rng.random_range(0..8))),
            8 => (
                offset..end,
                splice_source[source_offset..splice_source.len().min(source_offset + max_length)]
                    .to_vec(),
            ),
            9 | 10 => (offset..offset, token),
            11 => (offset..bytes.len().min(offset + token.len()), token),
            _ => (offset..word_end, token),
        };
        bytes.splice(range, replacement);
    }
}

fn extract_zip_members(bytes: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let names: Vec<String> = archive.file_names().map(|name| name.unwrap().into()).collect();
    // A workbook's styles and properties are never read.
    let relevant_names = names
        .into_iter()
        .filter(|name| !["theme", "styles", "docProps"].iter().any(|part| name.contains(part)));
    let members = relevant_names.map(|name| {
        let mut content = Vec::new();
        archive.by_name(&name).unwrap().read_to_end(&mut content).unwrap();
        (name, content)
    });
    members.collect()
}

fn create_zip(members: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, content) in members {
        archive.start_file(name, options).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
