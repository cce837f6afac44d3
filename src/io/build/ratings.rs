//! Builds the ratings of a table.

use super::context::{LoadContext, build_table_report, find_missing_keys, intern_column_names};
use super::id_interner::{InternedIds, intern_ids};
use crate::data::Ratings;
use crate::io::infer::R_MARKER;
use crate::io::plan::ColumnKey;
use crate::io::table::{CellKey, ProfiledTable, quote_truncated_value};
use crate::io::{ImportPlan, TableReport, TableRole, TableShape};
use crate::{Hint, Result};

/// The ratings of a table, numbered by its own ids.
pub struct RatingTable {
    pub users: InternedIds,
    pub items: InternedIds,
    pub values: Vec<f32>,
    pub report: TableReport,
}

pub fn build_ratings(
    mut table: ProfiledTable,
    plan: &ImportPlan,
    context: &LoadContext,
) -> Result<RatingTable> {
    let is_wide = plan.shape == TableShape::Wide;
    let item_names = if is_wide { intern_column_names(&mut table, 1) } else { Vec::new() };
    let missing_keys = find_missing_keys(&table, plan);
    let [user_column, item_column, rating_column] =
        [ColumnKey::User, ColumnKey::Item, ColumnKey::Rating].map(|key| plan.find_column(key));
    let (mut users, mut items, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let [mut unrated_count, mut anonymous_count, mut zero_count] = [0; 3];
    let mut add_rating = |index: usize, user: CellKey, item: CellKey, rating: Option<CellKey>| {
        match rating.map_or(Ok(Some(1.0)), |key| parse_rating(&table, plan, index, key))? {
            None => unrated_count += 1,
            // In a user-by-item matrix, 0 fills the cells of unrated items.
            Some(0.0) if is_wide => zero_count += 1,
            Some(_) if missing_keys.contains(&user) => anonymous_count += 1,
            Some(_) if user == CellKey::EMPTY || item == CellKey::EMPTY => {
                let role = if user == CellKey::EMPTY { "user" } else { "item" };
                return Err(table.make_row_error(
                    index,
                    format!("the {role} is missing; fill it in or remove the row"),
                ));
            }
            Some(value) => {
                users.push(user);
                items.push(item);
                values.push(value);
            }
        }
        Ok(())
    };
    for (index, row) in table.iter_rows() {
        let get_cell = |column: usize| CellKey::from_row(row, column);
        let user = get_cell(user_column.unwrap_or(0));
        match item_column {
            Some(column) => add_rating(index, user, get_cell(column), rating_column.map(get_cell))?,
            None => {
                let mut cells =
                    row.iter().skip(1).zip(&item_names).filter(|(key, _)| **key != CellKey::EMPTY);
                cells.try_for_each(|(&key, &item)| add_rating(index, user, item, Some(key)))?;
            }
        }
    }
    context.check_entry_count(&table, values.len())?;
    if values.is_empty() {
        return Err(table.raw.make_error("has no ratings; it needs rows of user, item and rating"));
    }
    let dropped = [
        ("without a rating", unrated_count),
        ("without a user", anonymous_count),
        ("with the value 0, which means unrated", zero_count),
    ];
    let read_count = values.len() + (unrated_count + anonymous_count + zero_count) as usize;
    let report = build_table_report(&table, plan, TableRole::Ratings, read_count, &dropped);
    Ok(RatingTable {
        users: intern_ids(&table, users, "user")?,
        items: intern_ids(&table, items, "item")?,
        values,
        report,
    })
}

/// Returns the rating in the cell `key`; `None` if it is missing.
#[inline]
fn parse_rating(
    table: &ProfiledTable,
    plan: &ImportPlan,
    row_index: usize,
    key: CellKey,
) -> Result<Option<f32>> {
    let reason = match table.cells.to_number(key, plan.decimal) {
        Some(number) if number.abs() <= Ratings::MAX_VALUE.into() => {
            return Ok(Some(number as f32));
        }
        _ if table.cells.is_missing(key) || table.cells.to_text(key) == R_MARKER => {
            return Ok(None);
        }
        Some(_) => format!("is outside ±{:e}", Ratings::MAX_VALUE),
        None => "is not a number".to_owned(),
    };
    let message = format!(
        "the rating {} {reason}; fix the row, or choose another column",
        quote_truncated_value(&table.cells.to_text(key))
    );
    Err(table
        .make_row_error(row_index, message)
        .with_hint(Hint::ChooseColumn(ColumnKey::Rating.option_name().to_owned())))
}
