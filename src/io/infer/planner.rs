//! Assigns roles to the columns of one table, and formats its questions and notes.

use std::fmt::Display;

use super::column_names::{self, NameList};
use super::loading::LoadedTable;
use super::profiles::LAST_COLUMN;
use crate::io::load_options::NONE_VALUE;
use crate::io::plan::ColumnKey;
use crate::io::table::{CellKey, ProfiledTable, quote_truncated_value};
use crate::io::{
    Account, ColumnRole, ImportPlan, Refusal, Request, Resolution, TablePreview, TableShape,
};
use crate::util::text::{format_conjunction_list, format_count};
use crate::{Error, Hint};

const MAX_PREVIEW_ROWS: usize = 8;
/// The most columns that a preview shows or a question offers, besides those with a role.
const MAX_LISTED_COLUMNS: usize = 30;
/// The most unused columns that a note names.
const MAX_NAMED_COLUMNS: usize = 6;

/// The plan of one table, while it is inferred.
pub struct ImportPlanner<'a> {
    pub table: &'a ProfiledTable,
    pub request: &'a Request,
    pub plan: ImportPlan,
    account: &'a mut Account,
    /// The column defaults of the table's profile.
    defaults: &'static [(ColumnKey, &'static str)],
    /// The columns that have a role, or are known to have none.
    assigned: Vec<usize>,
}

impl<'a> ImportPlanner<'a> {
    pub fn new(loaded: &'a LoadedTable, request: &'a Request, account: &'a mut Account) -> Self {
        let (table, layout) = (&loaded.table, &loaded.table.layout);
        let plan = ImportPlan {
            skipped_rows: layout.skipped_rows,
            has_header: layout.has_header_row,
            ..loaded.plan.clone()
        };
        let defaults = loaded.profile.map_or(&[][..], |profile| profile.columns);
        Self { table, request, plan, account, defaults, assigned: Vec::new() }
    }

    /// Declares the role `key`, and assigns the column that the request or the profile names for it.
    pub fn declare_role(&mut self, key: ColumnKey, optional: bool) -> Result<(), Error> {
        self.plan.columns.push(ColumnRole {
            key: key.option_name().to_owned(),
            position: None,
            optional,
        });
        // A graph format fixes its column of nodes, so that option is meant for another table.
        let is_fixed = key == ColumnKey::Node
            && !self.table.is_schemaless()
            && !self.table.header().is_empty();
        let Some(text) = self.request.get_column_option(key).filter(|_| !is_fixed) else {
            return Ok(());
        };
        match self.find_column_by_name_or_position(text) {
            Some(column) if self.assigned.contains(&column) && !optional => {
                Err(self.table.raw.make_error(format!(
                    "{} cannot be both the {} and another role",
                    self.describe_column(column),
                    key.display_name()
                )))
            }
            Some(column) => {
                self.assign_column(key, column);
                Ok(())
            }
            None if optional && self.request.is_column_disabled(key) => Ok(()),
            None => {
                let columns = (0..self.table.width.min(MAX_LISTED_COLUMNS))
                    .map(|column| self.describe_column(column));
                Err(self.table.raw.make_error(format!(
                    "has no column {} for the {}; it has {}",
                    quote_truncated_value(text),
                    key.display_name(),
                    columns.collect::<Vec<_>>().join(", ")
                )))
            }
        }
    }

    /// Assigns the profile's columns to the declared roles that are still open.
    pub fn apply_profile_defaults(&mut self) {
        for &(key, text) in self.defaults {
            let column = if text == LAST_COLUMN {
                self.table.width.checked_sub(1)
            } else {
                self.find_column_by_name_or_position(text)
            };
            let is_declared = self.plan.columns.iter().any(|role| role.key == key.option_name());
            if let Some(column) = column.filter(|column| {
                is_declared && self.is_role_assignable(key) && !self.assigned.contains(column)
            }) {
                self.assign_column(key, column);
            }
        }
    }

    fn find_column_by_name_or_position(&self, text: &str) -> Option<usize> {
        let (table, normalized) = (self.table, column_names::normalize_name(text));
        let position =
            text.parse::<usize>().ok().filter(|position| (1..=table.width).contains(position));
        (position.map(|position| position - 1))
            .or_else(|| table.header().iter().position(|name| name == text))
            .or_else(|| {
                table.header().iter().position(|name| {
                    !name.is_empty() && column_names::normalize_name(name) == normalized
                })
            })
            // A vector of labels is selected by its variable's name.
            .or_else(|| {
                (table.raw.section_name.as_deref() == Some(text) && table.width > 1).then_some(1)
            })
    }

    pub fn assign_column(&mut self, key: ColumnKey, column: usize) {
        let roles = self.plan.columns.iter_mut().filter(|role| role.key == key.option_name());
        roles.for_each(|role| role.position = Some(column + 1));
        self.assigned.push(column);
    }

    /// Marks `column` as having no role, without reporting it as unused.
    pub fn exclude_column(&mut self, column: usize) {
        self.assigned.push(column);
    }

    /// Whether the role `key` has no column and is not disabled.
    pub fn is_role_assignable(&self, key: ColumnKey) -> bool {
        self.plan.find_column(key).is_none() && !self.request.is_column_disabled(key)
    }

    /// Assigns the open role `key` to the free column with one of `names`.
    pub fn resolve_column_by_name(&mut self, key: ColumnKey, names: NameList) {
        if let Some(column) =
            self.find_unassigned_column(names).filter(|_| self.is_role_assignable(key))
        {
            self.assign_column(key, column);
        }
    }

    /// Returns the column of `key`, which is the first free column if the role is still open.
    /// `requirement` says what a row needs, for the error.
    pub fn resolve_column_by_position(
        &mut self,
        key: ColumnKey,
        requirement: &str,
    ) -> Result<usize, Error> {
        let Some(column) =
            self.plan.find_column(key).or_else(|| self.list_unassigned_columns().first().copied())
        else {
            let first_row = self.table.iter_rows().next().map_or(&[][..], |(_, row)| row);
            return Err(self.table.raw.make_error(format!(
                "has too few columns: each row needs {requirement}, separated by commas, semicolons, tabs or spaces, but the first is {}",
                self.quote_row(first_row)
            )));
        };
        self.assign_column(key, column);
        Ok(column)
    }

    pub fn find_unassigned_column(&self, names: NameList) -> Option<usize> {
        column_names::find_column(self.table.header(), names, &self.assigned)
    }

    /// Returns the columns without a role, except unnamed empty ones and a data frame's index.
    pub fn list_unassigned_columns(&self) -> Vec<usize> {
        let (table, header) = (self.table, self.table.header());
        let has_index = table.width > 2
            && header.first().is_some_and(|name| {
                matches!(&*column_names::normalize_name(name), "" | "unnamed0" | "index")
            });
        let is_blank = |column: usize| {
            table.column_profile(column).non_empty_count() == 0
                && header.get(column).is_none_or(String::is_empty)
        };
        (usize::from(has_index)..table.width)
            .filter(|&column| !self.assigned.contains(&column) && !is_blank(column))
            .collect()
    }

    /// Returns the first free column, if it has a name and holds each of the numbers from 0 or 1 once.
    pub fn find_row_number_column(&self) -> Option<usize> {
        let (table, column) = (self.table, *self.list_unassigned_columns().first()?);
        let row_count = table.row_count();
        let is_candidate = !table.header().is_empty()
            && row_count > 1
            && table.column_profile(column).integer_count == row_count;
        let is_row_number =
            |key: CellKey| key.as_integer().is_some_and(|number| number as usize <= row_count);
        (is_candidate
            && table.iter_column(column).all(is_row_number)
            && !table.collect_distinct_keys(column).has_duplicate())
        .then_some(column)
    }

    pub fn describe_column(&self, column: usize) -> String {
        match self.table.header().get(column).filter(|name| !name.is_empty()) {
            Some(name) => format!("column {} ({})", column + 1, quote_truncated_value(name)),
            None => format!("column {}", column + 1),
        }
    }

    pub fn quote_row(&self, row: &[CellKey]) -> String {
        quote_truncated_value(
            &row.iter()
                .take(60)
                .map(|&key| self.table.cells.to_text(key))
                .collect::<Vec<_>>()
                .join(" "),
        )
    }

    pub fn add_note(&mut self, text: impl Display, hint: impl Into<Option<Hint>>) {
        self.account.add_note(&self.table.raw.display_name(), text, hint.into());
    }

    /// Notes which of the roles `keys` were assigned by position under a header of unknown names.
    pub fn add_positional_roles_note(&mut self, keys: &[ColumnKey]) {
        let describe = |&key: &ColumnKey| {
            Some(format!(
                "{} is read as the {}",
                self.describe_column(self.plan.find_column(key)?),
                key.display_name()
            ))
        };
        let descriptions: Vec<String> = keys.iter().filter_map(describe).collect();
        if !self.table.header().is_empty() && !descriptions.is_empty() {
            self.add_note(
                descriptions.join(", "),
                Hint::ChooseColumn(keys[0].option_name().to_owned()),
            );
        }
    }

    /// Creates a question about the whole table. Each answer is a label and a value of `key`.
    pub fn make_question(
        &self,
        text: impl ToString,
        key: &str,
        answers: &[(&str, &str)],
    ) -> Refusal {
        let answers = answers.iter().map(|(label, value)| Resolution::new(label, key, value));
        self.make_question_from_error(self.table.raw.make_error(text), answers.collect())
    }

    /// Creates a question whose file, line and text are those of `error`.
    pub fn make_question_from_error(&self, error: Error, answers: Vec<Resolution>) -> Refusal {
        Refusal::from_ambiguity(error, answers, Some(build_preview(self.table, &self.plan)))
    }

    /// Returns an answer for each of `candidates` as the role `key`, and for none if it is optional.
    pub fn list_column_answers(&self, key: ColumnKey, candidates: &[usize]) -> Vec<Resolution> {
        // A class often follows many columns of features.
        let last = candidates.last().filter(|_| candidates.len() > MAX_LISTED_COLUMNS);
        let to_answer = |&column: &usize| {
            let values =
                self.table.iter_column(column).filter(|&key| key != CellKey::EMPTY).take(3);
            let values: Vec<String> =
                values.map(|key| quote_truncated_value(&self.table.cells.to_text(key))).collect();
            let label = format!(
                "{} is the {}: {}",
                self.describe_column(column),
                key.display_name(),
                values.join(", ")
            );
            Resolution::new(label, key.option_name(), column + 1)
        };
        let mut answers: Vec<Resolution> =
            candidates.iter().take(MAX_LISTED_COLUMNS).chain(last).map(to_answer).collect();
        if self.plan.columns.iter().any(|role| role.key == key.option_name() && role.optional) {
            answers.push(Resolution::new(
                format!("no column is the {}", key.display_name()),
                key.option_name(),
                NONE_VALUE,
            ));
        }
        answers
    }

    /// Creates the question of which of `candidates` has the role `key`.
    pub fn make_column_question(
        &self,
        text: impl ToString,
        key: ColumnKey,
        candidates: &[usize],
    ) -> Refusal {
        self.make_question_from_error(
            self.table.raw.make_error(text),
            self.list_column_answers(key, candidates),
        )
    }

    /// Fails at the first row that has more cells than the header has names.
    pub fn check_row_widths(&self) -> Result<(), Error> {
        let (table, width) = (self.table, self.table.width);
        let Some((index, row)) = table
            .iter_rows()
            .take_while(|_| table.row_lengths[1] > width)
            .find(|(_, row)| row.len() > width)
        else {
            return Ok(());
        };
        Err(table.make_row_error(index, format!(
            "has {} cells, but the table has {width} columns; the last is {}. Quote any value that contains the separator, and give every row the same columns",
            row.len(),
            self.quote_row(&row[row.len() - 1..])
        )))
    }

    /// Returns the plan, and notes the titles and the columns that it leaves out. `hint` is the option
    /// that would use one of those columns.
    pub fn finish(mut self, hint: Option<Hint>) -> ImportPlan {
        let table = self.table;
        table.raw.notes.iter().for_each(|note| self.add_note(note, None));
        let mut titles = table.cells.iter_rows_from(0).take(table.layout.skipped_rows);
        // Without a header below it, even a row of one cell could be data.
        let max_title_cells = usize::from(table.layout.has_header_row);
        if let Some(title) = titles
            .find(|row| row.iter().filter(|&&key| key != CellKey::EMPTY).count() > max_title_cells)
        {
            self.add_note(format!("the row {} is skipped as a title", self.quote_row(title)), None);
        }
        if let [first, ..] = table.layout.excluded_rows[..] {
            let count = format_count(table.layout.excluded_rows.len(), "row", "rows");
            self.add_note(
                format!(
                    "skipped {count} of totals or repeated column names, such as {}",
                    self.quote_row(table.cells.row(first))
                ),
                None,
            );
        }
        let mut unused = if self.plan.shape == TableShape::Records {
            self.list_unassigned_columns()
        } else {
            Vec::new()
        };
        unused.retain(|&column| table.column_profile(column).non_empty_count() > 0);
        let get_name = |column: usize| table.header().get(column).filter(|name| !name.is_empty());
        self.plan.unused_columns = unused
            .iter()
            .map(|&column| get_name(column).cloned().unwrap_or_else(|| (column + 1).to_string()))
            .collect();
        let mut names: Vec<String> = unused
            .iter()
            .take(MAX_NAMED_COLUMNS)
            .map(|&column| {
                get_name(column)
                    .map_or_else(|| (column + 1).to_string(), |name| quote_truncated_value(name))
            })
            .collect();
        names.extend(
            (unused.len() > MAX_NAMED_COLUMNS)
                .then(|| format_count(unused.len() - MAX_NAMED_COLUMNS, "other", "others")),
        );
        let has_attributes = !table.is_schemaless() && !table.header().is_empty();
        match unused[..] {
            [] => {}
            [_] if has_attributes => {
                self.add_note(format!("the attribute {} is not used", names[0]), hint)
            }
            _ if has_attributes => self.add_note(
                format!("the attributes {} are not used", format_conjunction_list(&names)),
                hint,
            ),
            [column] => {
                self.add_note(format!("{} is not used", self.describe_column(column)), hint)
            }
            _ => self.add_note(
                format!("columns {} are not used", format_conjunction_list(&names)),
                hint,
            ),
        }
        self.plan
    }
}

/// Returns the first rows of `table`, with the column roles of `plan`.
pub fn build_preview(table: &ProfiledTable, plan: &ImportPlan) -> TablePreview {
    const MAX_CELL_BYTES: usize = 100;
    let width = plan
        .columns
        .iter()
        .filter_map(|role| role.position)
        .fold(table.width.min(MAX_LISTED_COLUMNS), usize::max);
    let truncate = |text: &str| text[..text.floor_char_boundary(MAX_CELL_BYTES)].to_owned();
    let to_texts = |(_, row)| {
        (0..width)
            .map(|column| truncate(&table.cells.to_text(CellKey::from_row(row, column))))
            .collect()
    };
    TablePreview {
        header: table.header().iter().take(width).map(|name| truncate(name)).collect(),
        rows: table.iter_rows().take(MAX_PREVIEW_ROWS).map(to_texts).collect(),
        columns: plan.columns.clone(),
    }
}
