//! Tables: the one representation that every format is parsed into, and every role is built from.
//!
//! A format returns a [`RawTable`]. Its rows are loaded once into a [`CellStore`], and a [`ProfiledTable`] adds
//! the header and a [`ColumnProfile`] of each whole column.

mod cell;
mod cell_store;
mod delimited;
mod key_set;
mod number;
mod profiled;
mod raw;
mod records;
mod text_index;

pub use cell::{
    RawCell, SPREADSHEET_ERRORS, is_missing_marker, parse_boolean, quote_truncated_value,
    split_list,
};
pub use cell_store::{CellKey, CellStore, parse_small_integer};
pub use delimited::{
    CommentPrefix, DelimitedText, LineCounter, TextDialect, enumerate_lines, find_line_number,
    split_line,
};
pub use key_set::KeySet;
pub use number::{NumberFormat, is_number, is_sequence_from, parse_number};
pub use profiled::{HeaderLayout, ProfiledTable};
pub use raw::{RawTable, RowSource, RowVisitor, TableContents, push_reason_count};
pub use records::{RawTableBuilder, RowBuffer};
