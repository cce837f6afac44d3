//! Decompresses gzip files with several members or with zero padding.

use std::io::{self, Read};

use flate2::bufread::GzDecoder;

pub fn is_gzip(prefix: &[u8]) -> bool {
    prefix.starts_with(&[0x1f, 0x8b])
}

/// Reads the concatenated members of a gzip file. As in `gzip` and Python, zeros after a member are
/// ignored; tape and block devices pad files with them.
pub struct GzipReader<'a> {
    member: GzDecoder<&'a [u8]>,
}

impl<'a> GzipReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { member: GzDecoder::new(bytes) }
    }
}

impl Read for GzipReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.member.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            let rest = *self.member.get_ref();
            match rest.iter().position(|&byte| byte != 0) {
                Some(offset) => self.member = GzDecoder::new(&rest[offset..]),
                None => return Ok(0),
            }
        }
    }
}
