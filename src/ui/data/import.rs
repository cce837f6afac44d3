//! The import of the user's files: progress, questions about ambiguous input, and the report.

use leptos::prelude::*;

use super::import_options::{ReloadCallback, render_import_options};
use crate::io::{ColumnRole, Question, Refusal, TablePreview, TableReport, TableRole};
use crate::ui::browser::spawn_abortable_effect;
use crate::ui::state::{DatasetContext, DatasetSource};
use crate::ui::widgets::{
    Button, Checkbox, FileButton, ProgressBar, Select, render_import_error, render_paragraph,
};
use crate::util::text::{capitalize_first_letter, format_thousands, humanize_name};
use crate::worker::NamedBlob;
use crate::{Error, Hint};

/// The roles in which a file can be added to a dataset, each with the name of its contents.
const ADDABLE_ROLES: [(TableRole, &str); 5] = [
    (TableRole::Ratings, "ratings"),
    (TableRole::Labels, "labels"),
    (TableRole::Truth, "ground-truth communities"),
    (TableRole::Communities, "communities"),
    (TableRole::Nodes, "node names"),
];

fn create_reload_callback(
    data: DatasetContext,
    source: DatasetSource,
    is_review: bool,
) -> ReloadCallback {
    Callback::new(move |(key, value): (String, String)| {
        data.reimport_dataset_with_option(&source, &key, &value);
        data.is_reviewing.update_value(|reviewing| *reviewing |= is_review);
    })
}

/// Imports the pending source. On success the dialog closes, unless the user is editing options.
#[component]
pub fn ImportStatus() -> impl IntoView {
    let data = DatasetContext::from_context();
    let (progress, import_error) =
        (RwSignal::new(None), RwSignal::new(None::<(DatasetSource, Refusal)>));
    spawn_abortable_effect(move || {
        progress.set(data.pending_source.read().as_ref().map(|_| 0.0));
        import_error.set(None);
        let source = data.pending_source.get()?;
        Some(async move {
            let result = source.read_dataset(&|fraction| progress.set(Some(fraction))).await;
            progress.set(None);
            match result {
                Ok((info, serialized)) => {
                    data.activate_dataset(source, info, serialized).await;
                    match data.is_reviewing.get_value() {
                        true => data.pending_source.set(None),
                        false => data.dialog_tab.set(None),
                    }
                }
                Err(error) => import_error.set(Some((source, error))),
            }
        })
    });
    let render_refusal = move |(source, import_error): (DatasetSource, Refusal)| {
        let reload = create_reload_callback(data, source.clone(), false);
        let column_key = match import_error.error.hint() {
            Some(Hint::ChooseColumn(key)) => Some(key.clone()),
            _ => None,
        };
        let message = match import_error.question {
            Some(question) => render_import_question(*question, &import_error.error, reload),
            None => render_import_error(&import_error.error, &source),
        };
        vec![
            message,
            render_auxiliary_file_buttons(data, &source),
            render_import_options(&source.request, column_key, reload),
        ]
    };
    view! {
        <ProgressBar label="Reading the files" fraction=progress />
        {move || import_error.get().map(render_refusal)}
    }
}

/// Offers to add the one file of `source`, which did not load as a graph, to the user's open dataset.
fn render_auxiliary_file_buttons(data: DatasetContext, source: &DatasetSource) -> AnyView {
    let is_new_file = |file: &NamedBlob| {
        let open_files = data.dataset.get_untracked().map(|dataset| dataset.source.files.clone());
        open_files.is_some_and(|files| {
            !files.is_empty() && files.iter().all(|other| other.name != file.name)
        })
    };
    let [file] = &source.files[..] else { return ().into_any() };
    let render_button = |(role, label): (TableRole, &'static str)| {
        let file = file.clone();
        let on_press = Callback::new(move |()| data.add_file(role.key(), file.clone()));
        view! { <Button label on_press /> }.into_any()
    };
    let buttons = Vec::from(ADDABLE_ROLES.map(render_button));
    is_new_file(file)
        .then(|| view! { <div class="row">"Or add it to the open dataset as" {buttons}</div> })
        .into_any()
}

fn render_import_question(question: Question, error: &Error, reload: ReloadCallback) -> AnyView {
    let location = match error {
        Error::File { file, line: Some(line), .. } => format!("{file}, line {line}"),
        _ => question.file,
    };
    let answers = question.answers.into_iter().map(|answer| {
        let on_press =
            Callback::new(move |()| reload.run((answer.key.clone(), answer.value.clone())));
        view! { <Button label=answer.label on_press /> }
    });
    view! {
        <section class="import-prompt" role="alert">
            <h2>{location}</h2>
            <p>{capitalize_first_letter(&question.text)}"."</p>
            <div class="row">{answers.collect_view()}</div>
            {question.preview.map(|preview| render_preview(preview, reload))}
        </section>
    }
    .into_any()
}

fn format_role_name(role: &ColumnRole) -> String {
    humanize_name(role.key.trim_end_matches("-column"))
}

/// Renders the first rows of a table, with a column selector for each role.
fn render_preview(preview: TablePreview, reload: ReloadCallback) -> Option<AnyView> {
    let column_count = preview.rows.first()?.len();
    let column_name = |index: usize| {
        preview.header.get(index).cloned().unwrap_or(format!("Column {}", index + 1))
    };
    let render_role_select = |role: &ColumnRole| {
        let none_option = (role.optional || role.position.is_none())
            .then(|| ("none".to_owned(), "none".to_owned()));
        let options: Vec<_> = none_option
            .into_iter()
            .chain((0..column_count).map(|index| ((index + 1).to_string(), column_name(index))))
            .collect();
        let (key, value) =
            (role.key.clone(), role.position.map_or("none".into(), |index| index.to_string()));
        let on_change = Callback::new(move |value| reload.run((key.clone(), value)));
        view! {
            <span class="labelled-control">
                {format_role_name(role)}<Select label=humanize_name(&role.key) options value on_change />
            </span>
        }
    };
    let render_header_cell = |index: usize| {
        let role = preview.columns.iter().find(|role| role.position == Some(index + 1));
        view! {
            <th scope="col">
                {column_name(index)}{role.map(|role| view! { <span class="tag">{format_role_name(role)}</span> })}
            </th>
        }
    };
    let render_row = |cells: &Vec<String>| {
        view! { <tr>{cells.iter().map(|cell| view! { <td>{cell.clone()}</td> }).collect_view()}</tr> }
    };
    let (role_selects, header_cells) = (
        preview.columns.iter().map(render_role_select).collect_view(),
        (0..column_count).map(render_header_cell).collect_view(),
    );
    let rows = preview.rows.iter().map(render_row).collect_view();
    Some(
        view! {
            <div class="row">{role_selects}</div>
            <div class="scroll-container" tabindex="0" role="group" aria-label="First rows">
                <table>
                    <thead>
                        <tr>{header_cells}</tr>
                    </thead>
                    <tbody>{rows}</tbody>
                </table>
            </div>
        }
        .into_any(),
    )
}

fn format_row_counts(file_report: &TableReport) -> String {
    let [read, kept, merged, dropped] =
        [file_report.read, file_report.kept, file_report.merged, file_report.dropped_count()]
            .map(format_thousands);
    format!("{read} rows read = {kept} kept + {merged} merged + {dropped} dropped")
}

/// The current dataset's import report, with buttons that add files.
#[component]
pub fn ImportReportPanel() -> impl IntoView {
    let data = DatasetContext::from_context();
    let render_add_button = move |(role, contents): (TableRole, &'static str)| {
        let label =
            format!("{} {contents}", if role == TableRole::Communities { "Import" } else { "Add" });
        let on_files = Callback::new(move |mut files: Vec<NamedBlob>| {
            data.add_file(role.key(), files.remove(0))
        });
        view! { <FileButton label on_files /> }
    };
    move || {
        let dataset = data.dataset.get().filter(|_| data.pending_source.read().is_none())?;
        let reload = create_reload_callback(data, dataset.source.clone(), true);
        let render_table_report = |part: &TableReport| {
            let is_table = part.role == TableRole::Graph && part.plan.is_inferred;
            let on_change = Callback::new(move |has_header| {
                reload.run(("header".to_owned(), if has_header { "yes" } else { "no" }.to_owned()))
            });
            let checked = !part.preview.header.is_empty();
            let header = is_table.then(
                || view! { <Checkbox label="The first row is a header" checked on_change /> },
            );
            view! {
                <section class="table-report">
                    <h3>
                        {part.file.clone()}<span class="tag">{part.role.key()}</span>
                        <span class="tag">{part.format.clone()}</span>
                    </h3>
                    <p>{format_row_counts(part)}</p>
                    {render_paragraph("hint", part.format_description())}
                    {header}
                    {render_preview(part.preview.clone(), reload)}
                </section>
            }
        };
        let sections =
            dataset.info.import_report.parts.iter().map(render_table_report).collect_view();
        Some(view! {
            <h2>"Current dataset: "{dataset.title()}</h2>
            <div class="row">{ADDABLE_ROLES.into_iter().map(render_add_button).collect_view()}</div>
            {(!dataset.source.files.is_empty()).then(|| render_import_options(&dataset.source.request, None, reload))}
            {sections}
        })
    }
}
