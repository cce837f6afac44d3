//! All cells of a table in four bytes each, so that inference reads whole columns and the text is
//! still tokenised only once.
//!
//! A small integer is its own key. Other values are interned, and equal keys mean equal text.

use std::borrow::Cow;
use std::rc::Rc;

use super::text_index::{MAX_INDEXED_BYTES, TextIndex};
use super::{NumberFormat, RawCell, is_missing_marker, parse_number};
use crate::io::DecimalSeparator;
use crate::util::text::format_thousands;

/// The bit that marks the key of a stored value.
const VALUE_FLAG: u32 = 1 << 31;
/// The bit that marks a word: text that is neither a number nor missing. Testing it reads no memory.
const WORD_FLAG: u32 = 1 << 30;
/// The most stored values, which leaves room for one more row below [`WORD_FLAG`].
const MAX_VALUES: usize = 1_000_000_000;
/// A table may hold this many empty cells, and [`MAX_EMPTY_CELL_RATIO`] more for each filled one.
const BASE_EMPTY_CELL_LIMIT: usize = 32_000_000;
const MAX_EMPTY_CELL_RATIO: usize = 32;

/// A cell of a [`CellStore`]: an integer below 2^31, or the index of a stored value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct CellKey(u32);

impl CellKey {
    pub const EMPTY: Self = Self(VALUE_FLAG);

    /// Returns the key of `integer`, if it is below 2^31.
    #[inline]
    pub fn from_integer(integer: u64) -> Option<Self> {
        (integer < VALUE_FLAG.into()).then_some(Self(integer as u32))
    }

    /// Returns the cell of `row` in `column`, which is empty past the row's end.
    #[inline]
    pub fn from_row(row: &[Self], column: usize) -> Self {
        row.get(column).copied().unwrap_or(Self::EMPTY)
    }

    #[inline]
    pub fn as_integer(self) -> Option<u32> {
        (self.0 < VALUE_FLAG).then_some(self.0)
    }

    /// The index of the stored value, below [`CellStore::value_count`]; `None` for an integer.
    #[inline]
    pub fn value_index(self) -> Option<usize> {
        self.0.checked_sub(VALUE_FLAG).map(|index| (index & !WORD_FLAG) as usize)
    }

    #[inline]
    fn is_word(self) -> bool {
        self.0 >= VALUE_FLAG | WORD_FLAG
    }
}

/// What the payload of a [`StoredValue`] is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ValueStorage {
    TextOffset,
    SourceOffset,
    FloatBits,
}

#[derive(Clone, Copy)]
struct StoredValue {
    payload: u64,
    length: u32,
    storage: ValueStorage,
    is_missing: bool,
    form: NumberFormat,
}

/// The rows of a table, without the empty cells at their ends.
pub struct CellStore {
    keys: Vec<CellKey>,
    /// The end of each row in `keys`. It stays empty while every row has `uniform_width` cells.
    row_ends: Vec<usize>,
    uniform_width: usize,
    row_count: usize,
    empty_count: usize,
    /// The indexes of the rows that had one field, and no empty ones after it.
    single_field_rows: Vec<u32>,
    values: Vec<StoredValue>,
    text: String,
    index: TextIndex,
    /// The file's text, if the rows are slices of it.
    source: Rc<String>,
    /// The number of rows up to the last with an interned value, and up to the last with any value.
    interned_row_count: usize,
    value_row_count: usize,
}

impl Default for CellStore {
    fn default() -> Self {
        let empty = StoredValue {
            payload: 0,
            length: 0,
            storage: ValueStorage::TextOffset,
            is_missing: true,
            form: NumberFormat::NotNumber,
        };
        Self {
            keys: Vec::new(),
            row_ends: Vec::new(),
            uniform_width: 0,
            row_count: 0,
            empty_count: 0,
            single_field_rows: Vec::new(),
            values: vec![empty],
            text: String::new(),
            index: TextIndex::default(),
            source: Rc::default(),
            interned_row_count: 0,
            value_row_count: 0,
        }
    }
}

impl CellStore {
    /// Creates an empty store that refers to `source` where it need not copy a cell of it.
    pub fn with_source(source: Rc<String>) -> Self {
        Self { source, ..Self::default() }
    }

    /// Appends a row. Fails if the table exceeds the limit on empty cells or on distinct values.
    #[inline]
    pub fn push_row(&mut self, cells: &[RawCell]) -> Result<(), String> {
        let width = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        for cell in &cells[..width] {
            let key = match cell {
                &RawCell::Integer(integer) => CellKey(integer),
                RawCell::Text(text) => self.intern(text),
                &RawCell::Number(number) => self.store_binary_number(number),
            };
            if key.0 >= VALUE_FLAG {
                self.value_row_count = self.row_count + 1;
            }
            self.keys.push(key);
        }
        if cells.len() == 1 {
            self.single_field_rows.push(self.row_count as u32);
        }
        if self.row_count == 0 {
            self.uniform_width = width;
        } else if width != self.uniform_width || !self.row_ends.is_empty() {
            if self.row_ends.is_empty() {
                self.row_ends.extend((1..=self.row_count).map(|row| row * self.uniform_width));
            }
            self.row_ends.push(self.keys.len());
        }
        self.row_count += 1;
        if self.empty_count > BASE_EMPTY_CELL_LIMIT || self.values.len() > MAX_VALUES {
            return self.check_limits();
        }
        Ok(())
    }

    #[cold]
    fn check_limits(&self) -> Result<(), String> {
        let filled_count = self.keys.len().saturating_sub(self.empty_count);
        if self.values.len() > MAX_VALUES {
            Err(format!(
                "more than the limit of {} distinct values",
                format_thousands(MAX_VALUES as u64)
            ))
        } else if self.empty_count - BASE_EMPTY_CELL_LIMIT
            > MAX_EMPTY_CELL_RATIO.saturating_mul(filled_count)
        {
            Err(format!(
                "more than the limit of {} empty cells plus {MAX_EMPTY_CELL_RATIO} per filled cell; remove the unused columns",
                format_thousands(BASE_EMPTY_CELL_LIMIT as u64)
            ))
        } else {
            Ok(())
        }
    }

    /// Returns the key of `text`, and stores the text if it is new.
    #[inline]
    pub fn intern(&mut self, text: &str) -> CellKey {
        if text.is_empty() {
            self.empty_count += 1;
            return CellKey::EMPTY;
        }
        if text.as_bytes()[0].is_ascii_digit() {
            if let Some(integer) = parse_small_integer(text) {
                return CellKey(integer);
            }
            if let Some(key) = self.store_fraction(text) {
                return key;
            }
        }
        self.interned_row_count = self.row_count + 1;
        self.find_key_of_text(text).unwrap_or_else(|| {
            let (offset, key) = (self.text.len(), self.store_text(text));
            if text.len() <= MAX_INDEXED_BYTES {
                self.index.insert(&self.text, offset, key.0);
            }
            key
        })
    }

    /// Stores `text` without interning it, if it is a decimal fraction of four or more places. Those
    /// are measurements, which rarely repeat.
    #[inline]
    fn store_fraction(&mut self, text: &str) -> Option<CellKey> {
        let bytes = text.as_bytes();
        let point = bytes
            .iter()
            .position(|byte| !byte.is_ascii_digit())
            .filter(|&index| bytes[index] == b'.')?;
        let fraction = &bytes[point + 1..];
        let is_digits =
            fraction.iter().fold(true, |is_digits, byte| is_digits & byte.is_ascii_digit());
        // An integer id can be padded with zeros, as in `7.000000`.
        if fraction.len() < 4 || !is_digits || fraction.iter().all(|&byte| byte == b'0') {
            return None;
        }
        let Some(offset) = text
            .as_ptr()
            .addr()
            .checked_sub(self.source.as_ptr().addr())
            .filter(|&offset| offset < self.source.len())
        else {
            return Some(self.store_text(text));
        };
        Some(self.store_value(StoredValue {
            payload: offset as u64,
            length: text.len() as u32,
            storage: ValueStorage::SourceOffset,
            is_missing: false,
            form: NumberFormat::Point,
        }))
    }

    #[inline]
    fn find_key_of_text(&self, text: &str) -> Option<CellKey> {
        self.index.find(text, &self.text).map(CellKey)
    }

    fn store_text(&mut self, text: &str) -> CellKey {
        let (payload, form) = (self.text.len() as u64, NumberFormat::classify(text));
        let is_missing = form == NumberFormat::NotNumber && is_missing_marker(text);
        self.text.push_str(text);
        self.store_value(StoredValue {
            payload,
            length: text.len() as u32,
            storage: ValueStorage::TextOffset,
            is_missing,
            form,
        })
    }

    #[inline]
    fn store_binary_number(&mut self, number: f64) -> CellKey {
        if f64::from(number as u32 & !VALUE_FLAG) == number {
            return CellKey(number as u32);
        }
        let (payload, is_missing) = (number.to_bits(), number.is_nan());
        let form = if is_missing { NumberFormat::NotNumber } else { NumberFormat::Neutral };
        self.store_value(StoredValue {
            payload,
            length: 0,
            storage: ValueStorage::FloatBits,
            is_missing,
            form,
        })
    }

    fn store_value(&mut self, value: StoredValue) -> CellKey {
        self.values.push(value);
        let is_word = value.form == NumberFormat::NotNumber && !value.is_missing;
        CellKey(VALUE_FLAG | if is_word { WORD_FLAG } else { 0 } | (self.values.len() - 1) as u32)
    }

    /// Returns the key of `text`, if it is a small integer or an interned value.
    pub fn find_key(&self, text: &str) -> Option<CellKey> {
        parse_small_integer(text).map(CellKey).or_else(|| self.find_key_of_text(text))
    }

    /// Whether any stored text contains one of `bytes`.
    pub fn contains_any_byte(&self, bytes: &[u8]) -> bool {
        bytes.iter().any(|&byte| memchr::memchr(byte, self.text.as_bytes()).is_some())
    }

    /// Whether the row at `index` had one field, and no empty ones after it.
    pub fn is_single_field_row(&self, index: usize) -> bool {
        self.single_field_rows.binary_search(&(index as u32)).is_ok()
    }

    pub fn row_count(&self) -> usize {
        self.row_count
    }

    /// The number of leading rows after which no cell is a word or an interned number.
    pub fn interned_row_count(&self) -> usize {
        self.interned_row_count
    }

    /// The number of leading rows after which every cell is a small integer.
    pub fn value_row_count(&self) -> usize {
        self.value_row_count
    }

    /// Removes and returns the cells of the rows from index `start`. No row can be read afterwards.
    pub fn take_rows_from(&mut self, start: usize) -> Vec<CellKey> {
        let offset: usize = self.iter_rows_from(0).take(start).map(<[_]>::len).sum();
        self.keys.drain(..offset);
        std::mem::take(&mut self.keys)
    }

    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// The width of every row, if all are equal.
    pub fn uniform_width(&self) -> Option<usize> {
        self.row_ends.is_empty().then_some(self.uniform_width)
    }

    #[inline]
    pub fn row(&self, index: usize) -> &[CellKey] {
        match &self.row_ends[..] {
            [] => &self.keys[index * self.uniform_width..][..self.uniform_width],
            ends => {
                &self.keys[index.checked_sub(1).map_or(0, |previous| ends[previous])..ends[index]]
            }
        }
    }

    /// Iterates over the rows from index `start`.
    pub fn iter_rows_from(
        &self,
        start: usize,
    ) -> impl ExactSizeIterator<Item = &[CellKey]> + Clone {
        (start.min(self.row_count)..self.row_count).map(|index| self.row(index))
    }

    #[inline]
    fn get_value(&self, key: CellKey) -> Option<&StoredValue> {
        key.value_index().map(|index| &self.values[index])
    }

    pub fn to_text(&self, key: CellKey) -> Cow<'_, str> {
        match self.get_value(key) {
            None => key.0.to_string().into(),
            Some(&StoredValue { payload, length, storage, .. }) => match storage {
                ValueStorage::TextOffset => self.text[payload as usize..][..length as usize].into(),
                ValueStorage::SourceOffset => {
                    self.source[payload as usize..][..length as usize].into()
                }
                ValueStorage::FloatBits => f64::from_bits(payload).to_string().into(),
            },
        }
    }

    /// Returns the cell's number, which may be infinite or NaN; `None` if it is not a number.
    #[inline]
    pub fn to_number(&self, key: CellKey, decimal: Option<DecimalSeparator>) -> Option<f64> {
        match self.get_value(key) {
            None => Some(key.0.into()),
            Some(value) if value.storage == ValueStorage::FloatBits => {
                Some(f64::from_bits(value.payload))
            }
            Some(_) => parse_number(&self.to_text(key), decimal.unwrap_or(DecimalSeparator::Point)),
        }
    }

    #[inline]
    pub fn get_number_format(&self, key: CellKey) -> NumberFormat {
        if key.is_word() {
            return NumberFormat::NotNumber;
        }
        self.get_value(key).map_or(NumberFormat::Neutral, |value| value.form)
    }

    #[inline]
    pub fn is_number(&self, key: CellKey) -> bool {
        self.get_number_format(key) != NumberFormat::NotNumber
    }

    /// Whether the cell is empty, NaN or a [missing-value marker](is_missing_marker).
    #[inline]
    pub fn is_missing(&self, key: CellKey) -> bool {
        !key.is_word() && self.get_value(key).is_some_and(|value| value.is_missing)
    }
}

/// Parses an integer below 2^31 that has no sign and no leading zero.
#[inline]
pub fn parse_small_integer(text: &str) -> Option<u32> {
    let digits = text.as_bytes();
    if !(1..=10).contains(&digits.len()) || (digits[0] == b'0' && digits.len() > 1) {
        return None;
    }
    let value = digits.iter().try_fold(0u64, |value, digit| {
        digit.is_ascii_digit().then(|| value * 10 + u64::from(digit - b'0'))
    })?;
    CellKey::from_integer(value)?.as_integer()
}
