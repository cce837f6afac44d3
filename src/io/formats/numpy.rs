//! NumPy's `.npy` and `.npz` files, including SciPy's sparse matrices.

use std::io::{Cursor, Read, Write};

use zip::read::read_zipfile_from_stream;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::format::{FileFormat, FormatReader, ParseContext, ParseResult};
use super::named_arrays::{self, ArrayConvention, ArrayData, ArrayKind, ArrayVariable};
use super::npy_array::{MAX_HEADER_BYTES, NpyHeader, is_npy};
use super::numeric_array::{CooMatrix, DenseArray, MatrixData};
use crate::io::Request;
use crate::io::memory_budget::{MemoryBudget, format_corrupt_file_error};
use crate::io::zip_reader::ZipReader;

pub const NPY_FORMAT: FileFormat = FileFormat {
    name: "NumPy",
    extensions: &["npy"],
    requires_signature: false,
    reader: FormatReader::Binary { is_match: is_npy, parse: parse_npy },
};

pub const NPZ_FORMAT: FileFormat = FileFormat {
    name: "NumPy",
    extensions: &["npz"],
    requires_signature: true,
    reader: FormatReader::Zip { is_match: is_npz, parse: parse_npz },
};

const CONVENTION: ArrayConvention = ArrayConvention { format: NPY_FORMAT.name, index_base: 0 };
const MAX_ARRAYS: usize = 1000;

fn is_npz(archive: &ZipReader) -> bool {
    !archive.names.is_empty() && archive.names.iter().all(|name| name.ends_with(".npy"))
}

fn parse_npy(bytes: &[u8], context: &mut ParseContext) -> ParseResult {
    let ParseContext { request, budget } = context;
    let mut data = bytes;
    let header = NpyHeader::from_reader(&mut data)?;
    let variable = header.to_variable("array");
    match variable.kind {
        ArrayKind::Unsupported(description) => {
            Err(format!("is {description}; save a real one- or two-dimensional array").into())
        }
        _ => named_arrays::read_tables(&[variable], &CONVENTION, request, |_| {
            header.read_data(data, budget)
        }),
    }
}

fn parse_npz(archive: &mut ZipReader, context: &mut ParseContext) -> ParseResult {
    let ParseContext { request, budget } = context;
    if archive.names.len() > MAX_ARRAYS {
        return Err(format!("has more than the limit of {MAX_ARRAYS} arrays").into());
    }
    let names: Vec<String> =
        archive.names.iter().map(|name| name.trim_end_matches(".npy").to_owned()).collect();
    let mut npz = NpzReader { archive, budget };
    // SciPy stores a sparse matrix as `shape`, `data` and so on; other writers add a name prefix.
    let prefixes = names.iter().filter_map(|name| name.strip_suffix("shape"));
    let prefixes: Vec<&str> =
        prefixes.filter(|prefix| names.contains(&format!("{prefix}data"))).collect();
    let (mut variables, mut member_names) = (Vec::new(), Vec::new());
    for &prefix in &prefixes {
        let name = Some(prefix.trim_end_matches(['_', '.'])).filter(|name| !name.is_empty());
        let (name, shape) = (name.unwrap_or("matrix").to_owned(), npz.read_shape(prefix)?);
        variables.push(ArrayVariable { name, shape, kind: ArrayKind::Sparse });
        member_names.push(prefix);
    }
    for (index, name) in names.iter().enumerate() {
        const SPARSE_COMPONENTS: [&str; 7] =
            ["shape", "data", "indices", "indptr", "row", "col", "coords"];
        let is_sparse_component = |prefix: &&str| {
            name.strip_prefix(prefix).is_some_and(|suffix| SPARSE_COMPONENTS.contains(&suffix))
        };
        if !prefixes.iter().any(is_sparse_component) {
            let header = NpyHeader::from_reader(&mut npz.archive.open_member(index)?.0)?;
            variables.push(header.to_variable(name));
            member_names.push(name);
        }
    }
    named_arrays::read_tables(&variables, &CONVENTION, request, |index| {
        match variables[index].kind {
            ArrayKind::Sparse => Ok(ArrayData::Numeric(MatrixData::Sparse(
                npz.read_sparse_matrix(member_names[index])?,
            ))),
            _ => npz.read_array_data(member_names[index]),
        }
    })
}

/// Returns a copy of the `.npz` file in `reader` without the values of the arrays that
/// [`parse_npz`] would skip, or `None` if it is not an `.npz` file or cannot be streamed.
///
/// An archive member is not seekable, so it would otherwise be held in memory in full.
pub fn strip_unused_arrays(
    mut reader: impl Read,
    request: &Request,
    budget: &mut MemoryBudget,
) -> Option<Vec<u8>> {
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let (mut member_count, mut variable_count) = (0, 0);
    while let Some(mut member) = read_zipfile_from_stream(&mut reader).ok()? {
        member_count += 1;
        let file = member.name().ok().filter(|_| member_count <= MAX_ARRAYS)?.into_owned();
        let mut bytes =
            budget.read_decompressed_bytes(member.by_ref().take(MAX_HEADER_BYTES), None).ok()?;
        let header = NpyHeader::from_reader(&mut &bytes[..]).ok()?;
        let variable = header.to_variable(file.strip_suffix(".npy")?);
        variable_count += usize::from(variable.is_matrix());
        if !named_arrays::is_variable_skipped(&variable, request) {
            bytes.extend(budget.read_decompressed_bytes(member, None).ok()?);
        }
        copy.start_file(file, options.large_file(true)).ok()?;
        copy.write_all(&bytes).ok()?;
    }
    copy.finish().ok().filter(|_| variable_count > 1).map(Cursor::into_inner)
}

struct NpzReader<'a, 'b> {
    archive: &'a mut ZipReader<'b>,
    budget: &'a mut MemoryBudget,
}

impl NpzReader<'_, '_> {
    fn find_array(&self, name: &str) -> Option<usize> {
        self.archive.find_member(&format!("{name}.npy"))
    }

    fn read_array_data(&mut self, name: &str) -> ParseResult<ArrayData> {
        let position = self
            .find_array(name)
            .ok_or_else(|| format_corrupt_file_error(format!("missing array {name}")))?;
        let (mut member, _) = self.archive.open_member(position)?;
        NpyHeader::from_reader(&mut member)?
            .read_data(member, self.budget)
            .map_err(|error| format!("the array {name} {}", error.message).into())
    }

    fn read_dense_array(&mut self, name: &str) -> ParseResult<DenseArray> {
        match self.read_array_data(name)? {
            ArrayData::Numeric(MatrixData::Dense(dense)) => Ok(dense),
            _ => Err(format!("the array {name} is not numeric").into()),
        }
    }

    fn read_shape(&mut self, prefix: &str) -> ParseResult<[usize; 2]> {
        let shape = self.read_dense_array(&format!("{prefix}shape"))?.values;
        let (rows, columns) = shape
            .get_index_value(0, u32::MAX as usize)
            .zip(shape.get_index_value(1, u32::MAX as usize))
            .ok_or("the shape of a sparse matrix must be two integers below 2^32 - 1")?;
        Ok([rows, columns])
    }

    fn read_sparse_matrix(&mut self, prefix: &str) -> ParseResult<CooMatrix> {
        let shape = self.read_shape(prefix)?;
        let format = match self.find_array(&format!("{prefix}format")) {
            Some(index) => self.archive.decompress_member(index, self.budget)?,
            None if self.find_array(&format!("{prefix}row")).is_some() => b"coo".to_vec(),
            None => b"csr".to_vec(),
        };
        // The format name ends the member, with one or four bytes per character.
        let format_bytes: Vec<u8> = format.into_iter().filter(|&byte| byte != 0).collect();
        let mut read_component = |name: &str| {
            self.read_dense_array(&format!("{prefix}{name}")).map(|dense| dense.values)
        };
        let values = read_component("data")?;
        let sparse = match format_bytes.last_chunk() {
            Some(format @ (b"csr" | b"csc")) => CooMatrix::from_compressed(
                shape,
                format == b"csc",
                [&read_component("indptr")?, &read_component("indices")?, &values],
            ),
            Some(b"coo") => {
                let (rows, columns) = (read_component("row")?, read_component("col")?);
                let entries = (0..values.len()).map(|index| {
                    Some((
                        rows.get_index_value(index, shape[0])? as u32,
                        columns.get_index_value(index, shape[1])? as u32,
                        values.get(index),
                    ))
                });
                entries.collect::<Option<_>>().map(|entries| CooMatrix { shape, entries })
            }
            _ => {
                return Err(
                    "the sparse matrix is not in CSR, CSC or COO format; save matrix.tocsr()"
                        .into(),
                );
            }
        };
        Ok(sparse.ok_or_else(|| format_corrupt_file_error("inconsistent sparse matrix arrays"))?)
    }
}
