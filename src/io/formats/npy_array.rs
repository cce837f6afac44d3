//! The header and values of one array in NumPy's `.npy` format.

use std::io::Read;

use super::format::ParseResult;
use super::named_arrays::{ArrayData, ArrayKind, ArrayVariable};
use super::numeric_array::{DenseArray, MatrixData, NumericBuffer, NumericKind};
use crate::io::memory_budget::{MemoryBudget, format_corrupt_file_error};

/// Maximum length of an array header.
pub const MAX_HEADER_BYTES: u64 = 65_536;

pub fn is_npy(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x93NUMPY")
}

#[derive(Clone, Copy)]
enum NpyDataType {
    Number(NumericKind),
    /// A zero-padded byte string.
    Bytes,
    /// A zero-padded UTF-32 string.
    Unicode,
    /// A type that cannot be read, with a description of the array.
    Unsupported(&'static str),
}

pub struct NpyHeader {
    /// A vector has one column, and a scalar is 1 by 1.
    shape: [usize; 2],
    is_column_major: bool,
    item_type: NpyDataType,
    item_size: usize,
    big_endian: bool,
}

impl NpyHeader {
    /// Reads the header, and leaves `reader` at the first value.
    pub fn from_reader(reader: &mut impl Read) -> ParseResult<Self> {
        let (mut start, mut length) = ([0; 8], [0; 4]);
        reader.read_exact(&mut start).map_err(format_corrupt_file_error)?;
        if !is_npy(&start) {
            return Err(format_corrupt_file_error("an array has no NumPy signature").into());
        }
        reader
            .read_exact(&mut length[..if start[6] == 1 { 2 } else { 4 }])
            .map_err(format_corrupt_file_error)?;
        let mut text =
            vec![0; u64::from(u32::from_le_bytes(length)).min(MAX_HEADER_BYTES) as usize];
        reader.read_exact(&mut text).map_err(format_corrupt_file_error)?;
        let header =
            Self::parse(&String::from_utf8_lossy(&text).replace('"', "'").replace(' ', ""));
        Ok(header.unwrap_or(Self {
            shape: [0, 0],
            is_column_major: false,
            item_type: NpyDataType::Unsupported("a structured array"),
            item_size: 0,
            big_endian: false,
        }))
    }

    /// Parses a header such as `{'descr':'<i8','fortran_order':False,'shape':(5,2),}`.
    fn parse(text: &str) -> Option<Self> {
        let extract_between = |start: &str, end: char| text.split_once(start)?.1.split(end).next();
        let (order, code) = extract_between("'descr':'", '\'')?.split_at_checked(1)?;
        let (letter, size) = code.split_at_checked(1)?;
        let lengths = extract_between("'shape':(", ')')?.split_terminator(',');
        let lengths = lengths.map(|length| length.trim_end_matches('L').parse().ok());
        let lengths = lengths.collect::<Option<Vec<usize>>>()?;
        let shape = [0, 1].map(|axis| lengths.get(axis).copied().unwrap_or(1));
        let size = size.parse::<u16>().map_or(0, usize::from);
        let (item_type, item_size) = match (letter, size) {
            ("O", _) => (NpyDataType::Unsupported("a pickled Python object"), 0),
            _ if lengths.len() > 2 => (NpyDataType::Unsupported("a multidimensional array"), 0),
            ("i", 1 | 2 | 4 | 8) => (NpyDataType::Number(NumericKind::Signed), size),
            ("u" | "b", 1 | 2 | 4 | 8) => (NpyDataType::Number(NumericKind::Unsigned), size),
            ("f", 4 | 8) => (NpyDataType::Number(NumericKind::Float), size),
            ("S", 1..) if shape.contains(&1) => (NpyDataType::Bytes, size),
            ("U", 1..) if shape.contains(&1) => (NpyDataType::Unicode, 4 * size),
            ("S" | "U", _) => (NpyDataType::Unsupported("a matrix of strings"), 0),
            ("c", _) => (NpyDataType::Unsupported("a complex array"), 0),
            _ => (NpyDataType::Unsupported("an array of an unsupported dtype"), 0),
        };
        let is_column_major = text.contains("'fortran_order':True");
        Some(Self { shape, is_column_major, item_type, item_size, big_endian: order == ">" })
    }

    pub fn to_variable(&self, name: &str) -> ArrayVariable {
        let kind = match self.item_type {
            NpyDataType::Number(_) => ArrayKind::Dense,
            NpyDataType::Bytes | NpyDataType::Unicode => ArrayKind::Text,
            NpyDataType::Unsupported(description) => ArrayKind::Unsupported(description),
        };
        ArrayVariable { name: name.to_owned(), shape: self.shape, kind }
    }

    /// Reads the values that follow the header.
    pub fn read_data(
        &self,
        reader: impl Read,
        budget: &mut MemoryBudget,
    ) -> ParseResult<ArrayData> {
        let &Self { shape, is_column_major, item_type, item_size, big_endian } = self;
        if let NpyDataType::Unsupported(description) = item_type {
            return Err(format!("is {description}; save it with a real numeric dtype").into());
        }
        let item_count = (shape[0] as u64).saturating_mul(shape[1] as u64);
        let declared_size = item_count.saturating_mul(item_size as u64);
        let bytes = budget.read_decompressed_bytes(reader, Some(declared_size))?;
        let data = match item_type {
            NpyDataType::Number(kind) => {
                let values = NumericBuffer { kind, item_size, big_endian, bytes };
                DenseArray::new(shape, is_column_major, values)
                    .map(|dense| ArrayData::Numeric(MatrixData::Dense(dense)))
            }
            _ if bytes.len() as u64 != declared_size => None,
            _ => {
                budget.reserve_bytes(item_count * size_of::<String>() as u64)?;
                let strings = bytes.chunks(item_size).map(|item| self.decode_string(item));
                Some(ArrayData::Text(
                    strings.collect::<Option<_>>().ok_or("has invalid Unicode text")?,
                ))
            }
        };
        Ok(data
            .ok_or_else(|| format_corrupt_file_error("the value count does not match the shape"))?)
    }

    fn decode_string(&self, item: &[u8]) -> Option<String> {
        let decode_unit = if self.big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        let padded: String = match self.item_type {
            NpyDataType::Bytes => str::from_utf8(item).ok()?.to_owned(),
            _ => item
                .as_chunks()
                .0
                .iter()
                .map(|&unit| char::from_u32(decode_unit(unit)))
                .collect::<Option<_>>()?,
        };
        Some(padded.trim_end_matches('\0').to_owned())
    }
}
