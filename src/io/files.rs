//! The inputs that a request can name: paths on disk or files in memory.

use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

/// The value of [`Request::graph`](super::Request::graph) that loads all in-memory files as one
/// dataset, and infers their roles from their names and contents.
pub const ALL_FILES: &str = ".";

/// The files that a [`Request`](super::Request) can name.
#[derive(Clone, Copy, Debug)]
pub enum Files<'a> {
    /// Paths relative to this directory. `-` is standard input.
    Disk(&'a Path),
    /// Files in memory: dropped, pasted or downloaded.
    Memory(&'a [NamedFile]),
}

/// A file in memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedFile {
    /// The file name, which may include directories.
    pub name: String,
    /// The file contents.
    pub bytes: Vec<u8>,
}

impl NamedFile {
    /// Creates an in-memory file.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }
}

/// Reads a small text file, such as a study or a lesson, as UTF-8 or in the encoding of its
/// byte-order mark.
///
/// # Errors
/// Fails if `reader` fails or the text is not valid UTF-8.
pub fn read_text(mut reader: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(io::Error::other("invalid UTF-8; save the file as UTF-8")),
    }
}
