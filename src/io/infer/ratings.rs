//! Infers the plan of a table of ratings, or of pairs of ids.

use super::column_names;
use super::dates::find_date_evidence;
use super::loading::LoadedTable;
use super::planner::ImportPlanner;
use super::values::{is_timestamp_column, is_wide_format_candidate};
use crate::io::plan::ColumnKey::{Item, Rating, Source, Target, User};
use crate::io::{Account, ImportPlan, RatingsFormat, Refusal, Request, TableRole, TableShape};
use crate::{Hint, Result};

/// Names of a column that numbers the ratings themselves.
const ROW_ID_NAMES: column_names::NameList =
    &["id", "no", "nr", "row", "x", "ratingid", "reviewid"];

pub fn plan_ratings(
    loaded: &LoadedTable,
    request: &Request,
    account: &mut Account,
) -> Result<ImportPlan, Refusal> {
    let (table, mut planner) = (&loaded.table, ImportPlanner::new(loaded, request, account));
    planner.check_row_widths()?;
    if request.ratings_form == Some(RatingsFormat::Wide) {
        (planner.plan.shape, planner.plan.has_row_names) = (TableShape::Wide, true);
        planner.plan_decimal_separator(1..table.width)?;
        return Ok(planner.finish(None));
    }
    if request.ratings_form.is_none()
        && request.item_column.is_none()
        && is_wide_format_candidate(table)
    {
        let answers =
            [("each further column is an item", "wide"), ("each row is one rating", "table")];
        return Err(planner.make_question(
            "has one row per user and columns of few values, so it may be a user-by-item matrix",
            "ratings-form",
            &answers,
        ));
    }
    for (key, optional) in [(User, false), (Item, false), (Rating, true)] {
        planner.declare_role(key, optional)?;
    }
    planner.apply_profile_defaults();
    // An array of four or more columns has the names of Ciao's layout, unless its fourth is a time.
    if table.width > 3
        && table.raw.role == Some(TableRole::Ratings)
        && planner.is_role_assignable(Rating)
    {
        let (column, reason) = match is_timestamp_column(table, 3) {
            true => (2, "column 4 holds times"),
            false => (3, "as in Ciao and Epinions"),
        };
        planner.assign_column(Rating, column);
        planner.exclude_column(3);
        let text = format!("column {} is read as the rating ({reason})", column + 1);
        planner.add_note(text, Hint::ChooseColumn(Rating.option_name().to_owned()));
    }
    for (key, names) in
        [(User, column_names::USER), (Item, column_names::ITEM), (Rating, column_names::RATING)]
    {
        planner.resolve_column_by_name(key, names);
    }
    let is_row_id = |&column: &usize| {
        let has_other_user = !planner.is_role_assignable(User)
            || column == 0 && planner.list_unassigned_columns().contains(&1);
        table.width > 3
            && has_other_user
            && ROW_ID_NAMES.contains(&&*column_names::normalize_name(&table.header()[column]))
    };
    let row_id = planner.find_row_number_column().filter(is_row_id);
    row_id.into_iter().for_each(|column| planner.exclude_column(column));
    let is_time = |column: usize| {
        is_timestamp_column(table, column) || find_date_evidence(table, column).is_some()
    };
    if let ([first, second, _, _, ..], true) =
        (&planner.list_unassigned_columns()[..], planner.is_role_assignable(User))
        && is_time(*first)
        && !is_time(*second)
        && !planner.list_unassigned_columns().last().is_some_and(|&last| is_time(last))
    {
        planner.exclude_column(*first);
        planner.add_note(
            format!("{} holds times, and is not used", planner.describe_column(*first)),
            Hint::set_option(User.option_name(), first + 1),
        );
    }
    let open_keys: Vec<_> =
        [User, Item].into_iter().filter(|&key| planner.is_role_assignable(key)).collect();
    let requirement = "a user, an item and a rating";
    let id_columns = [
        planner.resolve_column_by_position(User, requirement)?,
        planner.resolve_column_by_position(Item, requirement)?,
    ];
    planner.add_positional_roles_note(&open_keys);
    if planner.is_role_assignable(Rating) {
        let time = planner.find_unassigned_column(column_names::TIME);
        time.into_iter().for_each(|column| planner.exclude_column(column));
        if planner.resolve_numeric_column(Rating)?.is_none() {
            return Err(planner.make_column_question(
                "has no column of ratings; without one, every row counts as a rating of 1",
                Rating,
                &[],
            ));
        }
        planner.add_positional_roles_note(&[Rating]);
    }
    if let Some(rating) = planner.plan.find_column(Rating) {
        planner.plan_decimal_separator(rating..rating + 1)?;
    }
    planner.plan_missing_nodes(&id_columns[..1])?;
    Ok(planner.finish(None))
}

/// Returns the two columns of ids in a table of pairs.
pub fn resolve_pair_columns(loaded: &LoadedTable) -> Result<[usize; 2]> {
    let (request, mut account) = (Request::default(), Account::default());
    let mut planner = ImportPlanner::new(loaded, &request, &mut account);
    planner.check_row_widths()?;
    for (key, name_lists) in [
        (Source, [column_names::SOURCE, column_names::USER]),
        (Target, [column_names::TARGET, column_names::ITEM]),
    ] {
        planner.declare_role(key, false)?;
        name_lists.into_iter().for_each(|names| planner.resolve_column_by_name(key, names));
    }
    Ok([
        planner.resolve_column_by_position(Source, "two ids")?,
        planner.resolve_column_by_position(Target, "two ids")?,
    ])
}
