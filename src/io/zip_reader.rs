//! Random access to the members of a zip archive.

use std::io::{Read, Seek};

use zip::ZipArchive;
use zip::result::ZipError;

use super::memory_budget::{MemoryBudget, format_corrupt_file_error};

/// A seekable input, usable as a trait object.
pub trait ReadSeek: Read + Seek {}

impl<T: Read + Seek> ReadSeek for T {}

/// Returns whether `prefix` has the signature of a zip archive, which may be empty.
pub fn is_zip(prefix: &[u8]) -> bool {
    matches!(prefix, [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..])
}

/// An open zip archive.
pub struct ZipReader<'a> {
    zip: ZipArchive<&'a mut dyn ReadSeek>,
    /// The path of each member, by index.
    pub names: Vec<String>,
}

impl<'a> ZipReader<'a> {
    pub fn new(input: &'a mut dyn ReadSeek) -> Result<Self, String> {
        let zip = ZipArchive::new(input).map_err(format_zip_error)?;
        let names = zip.file_names().map(|name| name.map(Into::into)).collect::<Result<_, _>>();
        Ok(Self { names: names.map_err(format_zip_error)?, zip })
    }

    /// Returns the index of the member `name`. An exact match takes precedence over one in another
    /// letter case, which Office Open XML treats as the same part.
    pub fn find_member(&self, name: &str) -> Option<usize> {
        let exact = self.names.iter().position(|member| member == name);
        exact.or_else(|| self.names.iter().position(|member| member.eq_ignore_ascii_case(name)))
    }

    /// Returns a decompressing reader for the member at `index`, and its declared size in bytes.
    pub fn open_member(&mut self, index: usize) -> Result<(impl Read, u64), String> {
        let member = self.zip.by_index(index).map_err(format_zip_error)?;
        let size = member.size();
        Ok((member, size))
    }

    pub fn decompress_member(
        &mut self,
        index: usize,
        budget: &mut MemoryBudget,
    ) -> Result<Vec<u8>, String> {
        let (member, size) = self.open_member(index)?;
        budget.read_decompressed_bytes(member, Some(size))
    }
}

fn format_zip_error(error: ZipError) -> String {
    match error {
        ZipError::Io(_) | ZipError::InvalidArchive(_) => format_corrupt_file_error(error),
        _ => format!("cannot be decompressed ({error}); extract it, and specify the directory"),
    }
}
