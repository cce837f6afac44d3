//! Dense and sparse numeric arrays in their stored representation, and their row sources.

use std::ops::Range;

use crate::io::ReasonCount;
use crate::io::table::{RawCell, RowSource, RowVisitor};

/// The numeric type of a buffer's items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumericKind {
    Signed,
    Unsigned,
    Float,
}

/// Undecoded numbers of one type.
pub struct NumericBuffer {
    pub kind: NumericKind,
    /// Bytes per item: 1, 2, 4 or 8 for integers, and 4 or 8 for floats.
    pub item_size: usize,
    pub big_endian: bool,
    pub bytes: Vec<u8>,
}

/// An `f64` represents every integer up to this value exactly.
const MAX_EXACT_INTEGER: u64 = 1 << 53;

impl NumericBuffer {
    pub fn from_floats(values: &[f64]) -> Self {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Self { kind: NumericKind::Float, item_size: 8, big_endian: false, bytes }
    }

    pub fn len(&self) -> usize {
        self.bytes.len() >> self.item_size.trailing_zeros()
    }

    /// Returns the bits of the item at `index`, left-aligned in a `u64`.
    #[inline]
    fn read_bits(&self, index: usize) -> u64 {
        let bytes = &self.bytes[index * self.item_size..][..self.item_size];
        let low = match *bytes {
            [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            _ => bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
        };
        if self.big_endian { low.swap_bytes() } else { low << (64 - 8 * self.item_size) }
    }

    #[inline]
    pub fn get(&self, index: usize) -> f64 {
        let (bits, unused_bits) = (self.read_bits(index), 64 - 8 * self.item_size);
        match self.kind {
            NumericKind::Signed => (bits as i64 >> unused_bits) as f64,
            NumericKind::Unsigned => (bits >> unused_bits) as f64,
            NumericKind::Float if self.item_size == 4 => f32::from_bits((bits >> 32) as u32).into(),
            NumericKind::Float => f64::from_bits(bits),
        }
    }

    /// Returns the item at `index` as a cell. An integer that an `f64` would round becomes text.
    #[inline]
    fn get_cell(&self, index: usize) -> RawCell<'static> {
        match (self.get(index), self.kind) {
            (number, kind)
                if kind == NumericKind::Float || number.abs() < MAX_EXACT_INTEGER as f64 =>
            {
                RawCell::Number(number)
            }
            (_, NumericKind::Signed) => {
                RawCell::Text((self.read_bits(index) as i64).to_string().into())
            }
            _ => RawCell::Text(self.read_bits(index).to_string().into()),
        }
    }

    /// Returns the item at `index` if it exists and is an integer in `0..limit`.
    #[inline]
    pub fn get_index_value(&self, index: usize, limit: usize) -> Option<usize> {
        let value = (index < self.len()).then(|| self.get(index))?;
        let integer = value as usize;
        (integer < limit && integer as f64 == value).then_some(integer)
    }
}

/// A dense matrix.
pub struct DenseArray {
    pub shape: [usize; 2],
    /// Whether the values are in column-major (Fortran) order.
    pub is_column_major: bool,
    pub values: NumericBuffer,
}

impl DenseArray {
    /// Returns `None` unless the length of `values` matches `shape`.
    pub fn new(shape: [usize; 2], is_column_major: bool, values: NumericBuffer) -> Option<Self> {
        let shape = if shape.contains(&0) { [0, 0] } else { shape };
        (shape[0].checked_mul(shape[1])? == values.len()).then_some(Self {
            shape,
            is_column_major,
            values,
        })
    }

    #[must_use]
    pub fn into_transposed(self) -> Self {
        Self {
            shape: [self.shape[1], self.shape[0]],
            is_column_major: !self.is_column_major,
            ..self
        }
    }

    /// Returns the minimum and maximum of the first `column_count` columns.
    pub fn compute_value_range(&self, column_count: usize) -> (f64, f64) {
        let columns = 0..column_count.min(self.shape[1]);
        let indexes = columns.flat_map(|column| {
            (0..self.shape[0]).map(move |row| self.compute_flat_index(row, column))
        });
        let values = indexes.map(|index| self.values.get(index));
        values.fold((f64::INFINITY, 0.0), |(min, max), value| (min.min(value), max.max(value)))
    }

    #[inline]
    fn compute_flat_index(&self, row: usize, column: usize) -> usize {
        if self.is_column_major {
            column * self.shape[0] + row
        } else {
            row * self.shape[1] + column
        }
    }
}

impl RowSource for DenseArray {
    fn scan_rows(&self, visit: &mut RowVisitor) -> Result<Vec<ReasonCount>, (usize, String)> {
        let mut cells = Vec::new();
        for row in 0..self.shape[0] {
            cells.clear();
            cells.extend(
                (0..self.shape[1])
                    .map(|column| self.values.get_cell(self.compute_flat_index(row, column))),
            );
            if !visit(row, &cells) {
                break;
            }
        }
        Ok(Vec::new())
    }

    fn end_position(&self) -> usize {
        self.shape[0]
    }
}

/// A two-column edge list with a separate weight vector that has one value per row.
pub struct WeightedEdges {
    pub endpoints: DenseArray,
    pub weights: NumericBuffer,
}

impl RowSource for WeightedEdges {
    fn scan_rows(&self, visit: &mut RowVisitor) -> Result<Vec<ReasonCount>, (usize, String)> {
        let Self { endpoints, weights } = self;
        _ = (0..weights.len()).all(|row| {
            let get_endpoint =
                |column| endpoints.values.get_cell(endpoints.compute_flat_index(row, column));
            visit(row, &[get_endpoint(0), get_endpoint(1), RawCell::Number(weights.get(row))])
        });
        Ok(Vec::new())
    }

    fn end_position(&self) -> usize {
        self.weights.len()
    }
}

/// A sparse matrix in coordinate (COO) format: `(row, column, value)` entries.
pub struct CooMatrix {
    pub shape: [usize; 2],
    pub entries: Vec<(u32, u32, f64)>,
}

impl CooMatrix {
    /// Converts from CSC (`is_column_major`) or CSR. Returns `None` if the arrays are inconsistent.
    pub fn from_compressed(
        shape: [usize; 2],
        is_column_major: bool,
        [offsets, indices, values]: [&NumericBuffer; 3],
    ) -> Option<Self> {
        let [inner, outer] = if is_column_major { shape } else { [shape[1], shape[0]] };
        let (count, mut entries) = (indices.len().min(values.len()), Vec::new());
        u32::try_from(inner.max(outer)).ok()?;
        for outer_index in 0..outer {
            let range: Range<usize> = offsets.get_index_value(outer_index, count + 1)?
                ..offsets.get_index_value(outer_index + 1, count + 1)?;
            if range.start != entries.len() || range.end < range.start {
                return None;
            }
            for index in range {
                let (inner_index, outer_index) =
                    (indices.get_index_value(index, inner)? as u32, outer_index as u32);
                let (row, column) = if is_column_major {
                    (inner_index, outer_index)
                } else {
                    (outer_index, inner_index)
                };
                entries.push((row, column, values.get(index)));
            }
        }
        Some(Self { shape, entries })
    }
}

/// A dense or sparse matrix.
pub enum MatrixData {
    Dense(DenseArray),
    Sparse(CooMatrix),
}

impl MatrixData {
    pub fn shape(&self) -> [usize; 2] {
        let (Self::Dense(DenseArray { shape, .. }) | Self::Sparse(CooMatrix { shape, .. })) = self;
        *shape
    }
}

/// The non-zero entries of a matrix as `row, column, value` rows, indexed from `index_base`.
pub struct MatrixEntries {
    pub matrix: MatrixData,
    pub index_base: u32,
    /// Whether the matrix is a vector, which yields `index, value` rows and includes zeros.
    pub is_vector: bool,
}

impl RowSource for MatrixEntries {
    fn scan_rows(&self, visit: &mut RowVisitor) -> Result<Vec<ReasonCount>, (usize, String)> {
        let index_cell = |index: usize| RawCell::Number(index as f64 + f64::from(self.index_base));
        match &self.matrix {
            MatrixData::Dense(dense) if self.is_vector => {
                _ = (0..dense.values.len())
                    .all(|index| visit(index, &[index_cell(index), dense.values.get_cell(index)]));
            }
            MatrixData::Dense(dense) => {
                _ = (0..dense.shape[0]).all(|row| {
                    (0..dense.shape[1]).all(|column| {
                        let value = dense.values.get(dense.compute_flat_index(row, column));
                        value == 0.0
                            || visit(
                                row,
                                &[index_cell(row), index_cell(column), RawCell::Number(value)],
                            )
                    })
                });
            }
            MatrixData::Sparse(sparse) => {
                _ = sparse.entries.iter().all(|&(row, column, value)| {
                    let cells = [
                        index_cell(row as usize),
                        index_cell(column as usize),
                        RawCell::Number(value),
                    ];
                    value == 0.0 || visit(row as usize, &cells)
                });
            }
        }
        Ok(Vec::new())
    }

    fn end_position(&self) -> usize {
        match &self.matrix {
            MatrixData::Dense(dense) if self.is_vector => dense.values.len(),
            matrix => matrix.shape()[0],
        }
    }
}
