//! MATLAB level 5 MAT-files (`save -v6` and `save -v7`): dense and sparse matrices, as variables or
//! as fields of a struct.

use std::borrow::Cow;
use std::io::Read;

use flate2::read::ZlibDecoder;

use super::format::{FileFormat, FormatReader, ParseContext, ParseResult};
use super::named_arrays::{self, ArrayConvention, ArrayData, ArrayKind, ArrayVariable};
use super::numeric_array::{CooMatrix, DenseArray, MatrixData, NumericBuffer, NumericKind};
use crate::io::memory_budget::{MemoryBudget, format_corrupt_file_error};

pub const FORMAT: FileFormat = FileFormat {
    name: "MATLAB",
    extensions: &["mat"],
    requires_signature: false,
    reader: FormatReader::Binary { is_match: is_mat_file, parse: parse_mat_file },
};

const HEADER_BYTES: usize = 128;
/// A prefix length that covers a variable's class, shape and name.
const ARRAY_PREFIX_BYTES: u64 = 512;

// Data element types.
const TYPE_MATRIX: u32 = 14;
const TYPE_COMPRESSED: u32 = 15;

// Array classes and array flags.
const CLASS_CELL: u32 = 1;
const CLASS_STRUCT: u32 = 2;
const CLASS_CHAR: u32 = 4;
const CLASS_SPARSE: u32 = 5;
const CLASS_OPAQUE: u32 = 17;
const NUMERIC_CLASSES: std::ops::RangeInclusive<u32> = 6..=15;
const FLAG_COMPLEX: u32 = 0x800;
const FLAG_LOGICAL: u32 = 0x200;

fn is_mat_file(bytes: &[u8]) -> bool {
    let has_endian_indicator = matches!(
        bytes.get(124..HEADER_BYTES),
        Some([0, 1 | 2, b'I', b'M'] | [1 | 2, 0, b'M', b'I'])
    );
    has_endian_indicator || bytes.starts_with(b"MATLAB 5") || bytes.starts_with(b"MATLAB 7")
}

fn parse_mat_file(bytes: &[u8], context: &mut ParseContext) -> ParseResult {
    let ParseContext { request, budget } = context;
    let (header, body) = bytes
        .split_at_checked(HEADER_BYTES)
        .ok_or_else(|| format_corrupt_file_error("incomplete header"))?;
    if header.starts_with(b"MATLAB 7.3") || header[124..126].contains(&2) {
        return Err("is a MATLAB v7.3 file, which is based on HDF5. In MATLAB, save it as v7: \
                    data = load('old.mat'); save('new.mat', '-struct', 'data', '-v7')"
            .into());
    }
    let big_endian = header.ends_with(b"MI");
    let mut file = MatElementReader { rest: body, big_endian };
    let (mut variables, mut raw_variables) = (Vec::new(), Vec::new());
    // Some writers pad the file with zeros.
    let padding = body.iter().rev().take_while(|&&byte| byte == 0).count();
    while file.rest.len() > padding {
        let (data_type, data) =
            file.read_element().ok_or_else(|| format_corrupt_file_error("incomplete variable"))?;
        let element =
            MatVariable { is_compressed: data_type == TYPE_COMPRESSED, bytes: data.into() };
        let prefix = element.read_prefix().map_err(format_corrupt_file_error)?;
        let Some((array_header, _)) =
            MatArrayHeader::parse(&prefix, big_endian).filter(|_| data_type >= TYPE_MATRIX)
        else {
            continue;
        };
        let arrays = match array_header.class_id() {
            CLASS_STRUCT if array_header.shape == [1, 1] => {
                parse_struct_fields(&element.read_contents(budget)?, big_endian)
                    .ok_or_else(|| format_corrupt_file_error("malformed struct"))?
            }
            _ => vec![(array_header, element)],
        };
        for (array_header, element) in arrays {
            let kind = array_header.array_kind();
            variables.push(ArrayVariable {
                name: array_header.name,
                shape: array_header.shape,
                kind,
            });
            raw_variables.push(element);
        }
    }
    named_arrays::read_tables(
        &variables,
        &ArrayConvention { format: FORMAT.name, index_base: 1 },
        request,
        |index| {
            let matrix = parse_matrix(&raw_variables[index].read_contents(budget)?, big_endian);
            Ok(matrix.map(ArrayData::Numeric).ok_or_else(|| {
                format_corrupt_file_error(format!("{} is malformed", variables[index].name))
            })?)
        },
    )
}

/// The stored bytes of a variable.
struct MatVariable<'a> {
    is_compressed: bool,
    bytes: Cow<'a, [u8]>,
}

impl MatVariable<'_> {
    /// Returns up to [`ARRAY_PREFIX_BYTES`] of the array element, decompressed.
    fn read_prefix(&self) -> std::io::Result<Vec<u8>> {
        let mut prefix = Vec::new();
        if self.is_compressed {
            ZlibDecoder::new(&self.bytes[..]).take(ARRAY_PREFIX_BYTES).read_to_end(&mut prefix)?;
            prefix.drain(..prefix.len().min(8));
        } else {
            self.bytes.take(ARRAY_PREFIX_BYTES).read_to_end(&mut prefix)?;
        }
        Ok(prefix)
    }

    /// Returns the whole array element, decompressed.
    fn read_contents(&self, budget: &mut MemoryBudget) -> Result<Cow<'_, [u8]>, String> {
        if !self.is_compressed {
            return Ok(Cow::Borrowed(&self.bytes));
        }
        let mut decoder = ZlibDecoder::new(&self.bytes[..]);
        decoder.read_exact(&mut [0; 8]).map_err(format_corrupt_file_error)?;
        budget.read_decompressed_bytes(decoder, None).map(Cow::Owned)
    }
}

/// A reader for a sequence of tagged data elements.
struct MatElementReader<'a> {
    rest: &'a [u8],
    big_endian: bool,
}

impl<'a> MatElementReader<'a> {
    fn read_u32(&mut self) -> Option<u32> {
        let word;
        (word, self.rest) = self.rest.split_first_chunk()?;
        Some(if self.big_endian { u32::from_be_bytes(*word) } else { u32::from_le_bytes(*word) })
    }

    /// Returns the type and data of the next element.
    fn read_element(&mut self) -> Option<(u32, &'a [u8])> {
        let first = self.read_u32()?;
        // In the small element format, the first word holds both the size (1 to 4) and the type.
        let (data_type, size, padded_size) = match first >> 16 {
            0 => {
                let size = self.read_u32()? as usize;
                (
                    first,
                    size,
                    if first == TYPE_COMPRESSED { size } else { size.checked_next_multiple_of(8)? },
                )
            }
            size @ 1..=4 => (first & 0xffff, size as usize, 4),
            _ => return None,
        };
        let data = self.rest.get(..size)?;
        self.rest = self.rest.get(padded_size..).unwrap_or_default();
        Some((data_type, data))
    }

    fn read_numeric_buffer(&mut self) -> Option<NumericBuffer> {
        let (data_type, data) = self.read_element()?;
        let (kind, size) = match data_type {
            1 | 3 | 5 => (NumericKind::Signed, 1 << (data_type / 2)),
            2 | 4 | 6 => (NumericKind::Unsigned, 1 << (data_type / 2 - 1)),
            7 => (NumericKind::Float, 4),
            9 => (NumericKind::Float, 8),
            12 => (NumericKind::Signed, 8),
            13 => (NumericKind::Unsigned, 8),
            _ => return None,
        };
        Some(NumericBuffer {
            kind,
            item_size: size,
            big_endian: self.big_endian,
            bytes: data.to_vec(),
        })
    }
}

/// The flags, dimensions and name that start every array element.
struct MatArrayHeader {
    flags: u32,
    /// The first two dimensions.
    shape: [usize; 2],
    dimension_count: usize,
    name: String,
}

impl MatArrayHeader {
    /// Returns the header of an array, and a reader for the remaining elements.
    fn parse(array: &[u8], big_endian: bool) -> Option<(Self, MatElementReader<'_>)> {
        let mut elements = MatElementReader { rest: array, big_endian };
        let flags = elements.read_numeric_buffer()?.get_index_value(0, u32::MAX as usize)? as u32;
        // An instance of a class, such as `graph` or `table`, has no dimensions element.
        let (shape, dimension_count) = if flags & 0xff == CLASS_OPAQUE {
            ([0, 0], 0)
        } else {
            let dimensions = elements.read_numeric_buffer()?;
            let get_length = |axis| dimensions.get_index_value(axis, i32::MAX as usize);
            ([get_length(0)?, get_length(1)?], dimensions.len())
        };
        let name = decode_name(elements.read_element()?.1);
        Some((Self { flags, shape, dimension_count, name }, elements))
    }

    fn class_id(&self) -> u32 {
        self.flags & 0xff
    }

    fn array_kind(&self) -> ArrayKind {
        match self.class_id() {
            CLASS_CELL => ArrayKind::Unsupported("a cell array"),
            CLASS_STRUCT => ArrayKind::Unsupported("a struct array or a nested struct"),
            CLASS_CHAR => ArrayKind::Unsupported("a character array"),
            _ if self.flags & FLAG_COMPLEX != 0 => ArrayKind::Unsupported("a complex array"),
            _ if self.dimension_count > 2 => ArrayKind::Unsupported("a multidimensional array"),
            CLASS_SPARSE => ArrayKind::Sparse,
            class if NUMERIC_CLASSES.contains(&class) => ArrayKind::Dense,
            _ => ArrayKind::Unsupported("a MATLAB object"),
        }
    }
}

fn decode_name(padded: &[u8]) -> String {
    String::from_utf8_lossy(padded.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

/// Returns the arrays in a struct, named after their fields.
fn parse_struct_fields(
    structure: &[u8],
    big_endian: bool,
) -> Option<Vec<(MatArrayHeader, MatVariable<'static>)>> {
    let (_, mut elements) = MatArrayHeader::parse(structure, big_endian)?;
    let name_length = elements.read_numeric_buffer()?.get_index_value(0, 1024)?.max(1);
    let mut arrays = Vec::new();
    for field in elements.read_element()?.1.chunks(name_length) {
        let (_, array) = elements.read_element()?;
        if let Some((array_header, _)) = MatArrayHeader::parse(array, big_endian) {
            let variable = MatVariable { is_compressed: false, bytes: array.to_vec().into() };
            arrays.push((MatArrayHeader { name: decode_name(field), ..array_header }, variable));
        }
    }
    Some(arrays)
}

fn parse_matrix(array: &[u8], big_endian: bool) -> Option<MatrixData> {
    let (array_header, mut elements) = MatArrayHeader::parse(array, big_endian)?;
    if array_header.class_id() != CLASS_SPARSE {
        return DenseArray::new(array_header.shape, true, elements.read_numeric_buffer()?)
            .map(MatrixData::Dense);
    }
    let (rows, column_offsets, mut values) = (
        elements.read_numeric_buffer()?,
        elements.read_numeric_buffer()?,
        elements.read_numeric_buffer()?,
    );
    // MATLAB stores the values of a sparse logical matrix as bytes but tags them as doubles.
    let count = column_offsets.get_index_value(array_header.shape[1], rows.len() + 1)?;
    if array_header.flags & FLAG_LOGICAL != 0 && values.len() < count {
        values = NumericBuffer { kind: NumericKind::Unsigned, item_size: 1, ..values };
    }
    CooMatrix::from_compressed(array_header.shape, true, [&column_offsets, &rows, &values])
        .map(MatrixData::Sparse)
}
