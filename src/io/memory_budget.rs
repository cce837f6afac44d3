//! Limits on the bytes that one load holds in memory and on the bytes that it decompresses.

use std::io::{self, Read};

use crate::data::Limits;
use crate::util::text::format_thousands;

/// Decompressed bytes allowed for any input size.
const BASE_DECOMPRESSION_LIMIT: u64 = 128_000_000;
/// Additional decompressed bytes allowed per input byte. Typical ratios are 5 for edge lists and
/// 30 for XML.
const MAX_COMPRESSION_RATIO: u64 = 100;

/// The memory and decompression accounting of one load.
pub struct MemoryBudget {
    pub limits: Limits,
    used_bytes: u64,
    /// Bytes that may still be decompressed.
    decompression_quota: u64,
}

impl MemoryBudget {
    pub fn new(limits: Limits) -> Self {
        Self { limits, used_bytes: 0, decompression_quota: BASE_DECOMPRESSION_LIMIT }
    }

    /// Raises the decompression quota for an input file of `size` bytes.
    pub fn register_input_size(&mut self, size: u64) {
        self.decompression_quota =
            self.decompression_quota.saturating_add(size.saturating_mul(MAX_COMPRESSION_RATIO));
    }

    /// Reads an input file to its end. A known `size` above the limit is rejected before reading.
    pub fn read_input(&mut self, reader: impl Read, size: Option<u64>) -> Result<Vec<u8>, String> {
        let bytes = self.read_bytes_with_limit(reader, size, u64::MAX);
        let bytes = bytes.map_err(|error| format!("cannot be read: {error}"))??;
        self.register_input_size(bytes.len() as u64);
        Ok(bytes)
    }

    /// Charges `size` bytes that a parser expands its input to, such as copies of a shared string.
    pub fn reserve_bytes(&mut self, size: u64) -> Result<(), String> {
        self.check_size(size, u64::MAX)?;
        if size > self.decompression_quota {
            return Err(format!("expands to more than {}", describe_expansion_limit()));
        }
        (self.used_bytes, self.decompression_quota) =
            (self.used_bytes + size, self.decompression_quota - size);
        Ok(())
    }

    /// Charges `size` bytes that are decompressed or copied, but not retained.
    pub fn consume_decompression_quota(&mut self, size: u64) -> Result<(), String> {
        self.decompression_quota = self
            .decompression_quota
            .checked_sub(size)
            .ok_or_else(format_decompression_limit_error)?;
        Ok(())
    }

    /// Reads a decompressor to its end. `size` is the size that the archive declares.
    pub fn read_decompressed_bytes(
        &mut self,
        reader: impl Read,
        size: Option<u64>,
    ) -> Result<Vec<u8>, String> {
        let used_before = self.used_bytes;
        let bytes = self.read_bytes_with_limit(reader, size, self.decompression_quota);
        self.decompression_quota =
            self.decompression_quota.saturating_sub(self.used_bytes - used_before);
        bytes.map_err(|error| match error.kind() {
            std::io::ErrorKind::OutOfMemory => "does not fit in memory".to_owned(),
            _ => format_corrupt_file_error(error),
        })?
    }

    fn check_size(&self, size: u64, quota: u64) -> Result<(), String> {
        let limit_check = self.limits.check_limit(
            self.used_bytes.saturating_add(size),
            self.limits.bytes,
            "bytes",
        );
        limit_check.map_err(|reason| format!("requires {reason}"))?;
        if size <= quota { Ok(()) } else { Err(format_decompression_limit_error()) }
    }

    fn read_bytes_with_limit(
        &mut self,
        reader: impl Read,
        size: Option<u64>,
        quota: u64,
    ) -> io::Result<Result<Vec<u8>, String>> {
        if let Err(reason) = self.check_size(size.unwrap_or_default(), quota) {
            return Ok(Err(reason));
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size.unwrap_or_default() as usize)?;
        let max_bytes = quota.min(self.limits.bytes.saturating_sub(self.used_bytes));
        let read_result = reader.take(max_bytes + 1).read_to_end(&mut bytes);
        let limit_check = self.check_size(bytes.len() as u64, quota);
        self.used_bytes += bytes.len() as u64;
        read_result.map(|_| limit_check.map(|()| bytes))
    }
}

fn describe_expansion_limit() -> String {
    let base = format_thousands(BASE_DECOMPRESSION_LIMIT);
    format!("the limit of {base} bytes plus {MAX_COMPRESSION_RATIO} times its size")
}

fn format_decompression_limit_error() -> String {
    format!(
        "decompresses to more than {}; if you trust the file, extract it first or save it without \
         compression",
        describe_expansion_limit()
    )
}

/// Returns the error message for a structurally invalid file.
pub fn format_corrupt_file_error(cause: impl ToString) -> String {
    format!("is truncated or corrupt ({}); download or save it again", cause.to_string())
}
