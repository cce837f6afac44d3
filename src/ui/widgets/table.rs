//! A table that sorts by any column.

use std::cmp::Ordering;

use leptos::prelude::*;

use super::controls::Button;
use super::popover::MenuAction;
use crate::report::markup;
use crate::report::table::{Table, TableCell};
use crate::ui::browser::{download_text, slugify};
use crate::util::text::format_count;

/// Number of rows that each click on "Show more" adds.
const ROW_PAGE_SIZE: usize = 100;

fn compare_cells(a: &TableCell, b: &TableCell) -> Ordering {
    let to_number = |cell: &TableCell| match *cell {
        TableCell::Number(number) => Some(number),
        TableCell::Count(count) => Some(count as f64),
        _ => None,
    };
    match (to_number(a), to_number(b)) {
        (Some(a), Some(b)) => a.total_cmp(&b),
        (None, None) => a.to_string().cmp(&b.to_string()),
        (a, b) => a.is_some().cmp(&b.is_some()),
    }
}

#[component]
pub fn DataTable(
    table: Table,
    /// Number of rows shown initially. The default is [`ROW_PAGE_SIZE`].
    #[prop(optional)]
    initial_row_count: Option<usize>,
    /// Renders a row's first cell, given the row's index before sorting.
    #[prop(optional)]
    render_first_cell: Option<Callback<usize, AnyView>>,
) -> impl IntoView {
    let numeric: Vec<bool> =
        (0..table.header.len()).map(|column| table.is_numeric(column)).collect();
    let (row_count, label) = (
        table.rows.len(),
        if table.title.is_empty() { "Table".into() } else { table.title.clone() },
    );
    // The sort column, and whether the order is descending.
    let sort_order = RwSignal::new(None::<(usize, bool)>);
    let visible_count = RwSignal::new(initial_row_count.unwrap_or(ROW_PAGE_SIZE));
    let render_header = |(column, name): (usize, &String)| {
        let is_descending = move || {
            sort_order.get().filter(|sort_key| sort_key.0 == column).map(|sort_key| sort_key.1)
        };
        let is_number = numeric[column];
        let on_sort = Callback::new(move |()| {
            sort_order.set(Some((
                column,
                untrack(is_descending).map_or(is_number, |is_descending| !is_descending),
            )))
        });
        let direction = move || {
            is_descending()
                .map(|is_descending| if is_descending { "descending" } else { "ascending" })
        };
        let button =
            (!name.is_empty()).then(|| view! { <Button label=name.clone() on_press=on_sort /> });
        view! {
            <th
                scope="col"
                class:number=is_number && !(column == 0 && render_first_cell.is_some())
                aria-sort=direction
            >
                {button}
            </th>
        }
    };
    let headers = table.header.iter().enumerate().map(render_header).collect_view();
    let render_rows = move || {
        let mut row_indexes: Vec<usize> = (0..row_count).collect();
        if let Some((column, is_descending)) = sort_order.get() {
            let cell = |row: usize| &table.rows[row][column];
            row_indexes.sort_by(|&a, &b| {
                if is_descending {
                    compare_cells(cell(b), cell(a))
                } else {
                    compare_cells(cell(a), cell(b))
                }
            });
        }
        let render_row = |&row_index: &usize| {
            let cells = table.rows[row_index].iter().enumerate().map(|(column, cell)| match render_first_cell.filter(|_| column == 0) {
                Some(render_first_cell) => view! { <td>{render_first_cell.run(row_index)}</td> }.into_any(),
                None => view! { <td class=numeric[column].then_some("number")>{cell.to_string()}</td> }.into_any(),
            });
            view! { <tr>{cells.collect_view()}</tr> }
        };
        row_indexes.iter().take(visible_count.get()).map(render_row).collect_view()
    };
    let render_more_button = move || {
        let remaining =
            row_count.checked_sub(visible_count.get()).filter(|&remaining| remaining > 0)?;
        let label = format!("Show more ({} left)", format_count(remaining, "row", "rows"));
        Some(view! {
            <Button
                class="button-link"
                label
                on_press=Callback::new(move |()| *visible_count.write() += ROW_PAGE_SIZE)
            />
        })
    };
    view! {
        <div class="scroll-container" tabindex="0" role="group" aria-label=label>
            <table>
                <thead>
                    <tr>{headers}</tr>
                </thead>
                <tbody>{render_rows}</tbody>
            </table>
        </div>
        {render_more_button}
    }
}

/// Returns the CSV, Markdown and LaTeX export actions for the table that `table` returns.
pub fn build_table_export_actions(table: Callback<(), Table>) -> Vec<MenuAction> {
    let create_action = |format_name: &str,
                         extension: &'static str,
                         serialize: fn(&Table) -> String| {
        MenuAction::new(format!("Table as {format_name}"), move || {
            let table = untrack(|| table.run(()));
            download_text(&format!("{}.{extension}", slugify(&table.title)), &serialize(&table));
        })
    };
    vec![
        create_action("CSV", "csv", markup::render_csv),
        create_action("Markdown", "md", markup::markdown),
        create_action("LaTeX", "tex", markup::render_latex),
    ]
}
