//! A study's results: the verdict, charts, tables and exports.

use leptos::prelude::*;

use super::correlations::CorrelationSection;
use super::prediction_view::PredictionView;
use super::run;
use super::state::CompareState;
use crate::report::figures::{self, ReportFigure};
use crate::report::table::Table;
use crate::report::verdict::VerdictParagraph;
use crate::report::{markup, page, tables};
use crate::study::{
    ComparisonQuestion, ResultRow, Results, RowKind, TableLayout, TestOutcome,
    VERDICT_METHOD_VERSION,
};
use crate::task::DetailTable;
use crate::ui::browser::{IdentityArc, download_text, slugify, spawn_task};
use crate::ui::route::Page;
use crate::ui::widgets::{
    Button, Card, Checkbox, DataTable, Disclosure, ExportMenu, FigureCard, HelpPopover, MenuAction,
    Select, build_table_export_actions, render_paragraph,
};
use crate::ui::workers;
use crate::util::text::capitalize_first_letter;
use crate::worker::{PredictionExportRequest, StudyExportRequest};

type ResultsMemo = Memo<Option<IdentityArc<Results>>>;

/// Maximum number of charts that [`figures::build_row_figures`] returns.
const MAX_ROW_FIGURES: usize = 5;
const PAPER_TABLE_NAME: &str = "Scores in the paper's layout";

fn build_export_actions(compare: CompareState, results: IdentityArc<Results>) -> Vec<MenuAction> {
    let (app, name) = (compare.app, slugify(&results.format_title()));
    let create_action = |label: &str, extension: &str, serialize: fn(&Results) -> String| {
        let (results, file_name) = (results.clone(), format!("{name}.{extension}"));
        MenuAction::new(label, move || download_text(&file_name, &serialize(&results)))
    };
    let (study, command) = (results.study.clone(), results.study.to_command());
    let file_name = format!("{name}.toml");
    let save_study = move || {
        let (file_name, request) = (file_name.clone(), StudyExportRequest(study.clone()));
        spawn_task(async move {
            _ = app.report_error(workers::download_request_output(&file_name, &request, None).await)
        });
    };
    vec![
        create_action("Report as HTML", "html", |results| {
            page::report(std::slice::from_ref(results))
        }),
        create_action("Results as JSON", "json", |results| {
            run::serialize_results(vec![results.clone()])
        }),
        create_action("All scores as CSV", "csv", |results| {
            markup::render_csv(&tables::tabulate_all_rows(std::slice::from_ref(results)))
        }),
        MenuAction::new("Study file", save_study),
        MenuAction::new("Copy the equivalent command", move || {
            app.copy_to_clipboard(command.clone(), format!("Copied: {command}"))
        }),
    ]
}

/// A paragraph of the verdict, with the question that opens it in bold.
fn render_verdict_paragraph(VerdictParagraph { question, answer }: VerdictParagraph) -> AnyView {
    let separator = if question.is_some() { " " } else { "" };
    view! {
        <p class="lead">
            <strong>{question}</strong>
            {format!("{separator}{answer} ")}
        </p>
    }
    .into_any()
}

fn render_verdict(compare: CompareState, results: IdentityArc<Results>, is_live: bool) -> AnyView {
    let (metric, verdict) = (results.primary_metric(), &results.verdict);
    let tests = verdict.direct.tests.iter().chain(&verdict.incremental.tests);
    let needs_repeats = verdict.outcome == TestOutcome::Inconclusive
        || tests
            .into_iter()
            .any(|test| test.outcome == TestOutcome::Inconclusive && test.varies_by_seed);
    let is_conclusive = verdict.recommended.is_some() || verdict.better_baseline.is_some();
    let is_conclusive = is_conclusive
        && verdict.method == VERDICT_METHOD_VERSION
        && !results.has_test_edge_leakage();
    let repeats = results.study.repeats * 3;
    let repeats_button = (is_live && needs_repeats && repeats <= 30).then(|| {
        let on_press = Callback::new(move |()| {
            compare.update_query("", |query| query.set("repeats", repeats))
        });
        view! { <Button label=format!("Try {repeats} repeats") on_press /> }
    });
    let metric_title = results.format_metric_title(metric);
    view! {
        <section class="card verdict" class:conclusive=is_conclusive>
            <header>
                <p class="overline">{results.format_title()}</p>
                <div class="actions">
                    {repeats_button}
                    <ExportMenu content_name="the results" actions=build_export_actions(compare, results.clone()) />
                </div>
            </header>
            <h2>{results.format_headline()}<span class="visually-hidden">". "</span></h2>
            {results.build_verdict_paragraphs().into_iter().map(render_verdict_paragraph).collect_view()}
            <p class="hint">
                {tables::describe_methodology(&results)}" "{capitalize_first_letter(&metric_title)}": "{metric.summary}
            </p>
        </section>
    }
    .into_any()
}

/// Returns the non-empty tables, each with its tab label.
fn build_named_tables(results: &Results) -> Vec<(String, Table)> {
    let tests = results.verdict.list_questions().into_iter().map(|question| {
        let name = if question == ComparisonQuestion::Direct {
            "Detectors"
        } else {
            "With a strong model"
        };
        (name, tables::tabulate_question_result(results, question))
    });
    let other_tables = [
        ("All variants", tables::tabulate_variants(results)),
        (PAPER_TABLE_NAME, tables::tabulate_paper_layout(results)),
        ("Baselines", tables::tabulate_baselines(results, false)),
        ("Shared membership", tables::tabulate_baselines(results, true)),
        ("Communities", tables::tabulate_communities(results)),
    ];
    let named = tests.chain(other_tables).filter(|(_, table)| !table.rows.is_empty());
    let named = named.map(|(name, table)| (name.to_owned(), table));
    named
        .chain(
            tables::tabulate_sweeps(results).into_iter().map(|table| (table.title.clone(), table)),
        )
        .collect()
}

#[component]
fn TablesCard(results: ResultsMemo) -> impl IntoView {
    let all_tables = Memo::new(move |_| {
        results.get().map(|results| build_named_tables(&results)).unwrap_or_default()
    });
    let names = Memo::new(move |_| {
        all_tables.read().iter().map(|(name, _)| name.clone()).collect::<Vec<_>>()
    });
    // Tables appear while the study runs, so the selection is stored by name, not by index.
    let clicked_name = RwSignal::new(None::<String>);
    let selected_index = Memo::new(move |_| {
        let is_paper_layout =
            results.get().is_some_and(|results| results.study.layout == TableLayout::Paper);
        let name = clicked_name.get().or(is_paper_layout.then(|| PAPER_TABLE_NAME.to_owned()));
        names.read().iter().position(|candidate| Some(candidate) == name.as_ref()).unwrap_or(0)
    });
    let table = Memo::new(move |_| {
        all_tables
            .read()
            .get(selected_index.get())
            .map(|(_, table)| table.clone())
            .unwrap_or_default()
    });
    let render_tab = move |(index, name): (usize, String)| {
        let (aria_pressed, label) =
            (move || (selected_index.get() == index).to_string(), name.clone());
        view! {
            <button
                type="button"
                class="chip"
                aria-pressed=aria_pressed
                on:click=move |_| clicked_name.set(Some(name.clone()))
            >
                {label}
            </button>
        }
    };
    let tools = view! { <ExportMenu content_name="the table" actions=build_table_export_actions(Callback::new(move |()| table.get())) /> };
    view! {
        <Card title="Tables" class="wide" tools=tools.into_any()>
            <div class="chips">
                {move || names.get().into_iter().enumerate().map(render_tab).collect_view()}
            </div>
            <p class="hint">{move || table.read().title.clone()}</p>
            {move || view! { <DataTable table=table.get() /> }}
        </Card>
    }
}

/// Renders the slider that selects a threshold on a row's curves, with its precision and recall.
fn render_threshold_slider(
    row: Memo<Option<ResultRow>>,
    threshold_index: RwSignal<usize>,
) -> impl IntoView {
    let curve =
        Memo::new(move |_| row.read().as_ref()?.find_detail_table(DetailTable::CURVE).cloned());
    let max_index =
        Memo::new(move |_| curve.read().as_ref().map(|curve| curve.rows.len().max(2) - 1));
    let description = Signal::derive(move || {
        let (curve, index) = (curve.get()?, threshold_index.get());
        let format_percent = |column: &str| {
            curve.find_value(index, column).map(|fraction| format!("{:.0}%", 100.0 * fraction))
        };
        let (Some(threshold), Some(precision)) =
            (curve.find_value(index, "threshold"), format_percent("precision"))
        else {
            return Some("Nothing is flagged.".to_owned());
        };
        Some(format!(
            "A threshold of {threshold:.3} finds {} of the positives (recall), and {precision} of the flagged cases are positive (precision).",
            format_percent("recall")?
        ))
    });
    let on_input =
        move |event| threshold_index.set(event_target_value(&event).parse().unwrap_or(0));
    move || {
        max_index.get().map(|max_index| {
            view! {
                <label class="labelled-control threshold">
                    "Threshold"
                    <input
                        type="range"
                        min="0"
                        max=max_index
                        prop:value=threshold_index
                        aria-valuetext=description
                        on:input=on_input
                    />
                </label>
                <p class="hint">{description}</p>
            }
        })
    }
}

/// The task-specific charts and predictions of one result row.
#[component]
fn RowDetails(compare: CompareState, results: ResultsMemo, is_live: bool) -> impl IntoView {
    let requested_id =
        compare.app.router.create_query_memo(Page::Compare, |query| query.get::<String>("row"));
    let row = Memo::new(move |_| {
        let results = results.get()?;
        let selected_row = requested_id.get().and_then(|id| results.find_row(&id));
        selected_row.or_else(|| results.find_default_row()).cloned()
    });
    let options = Signal::derive(move || {
        let Some(results) = results.get() else { return Vec::new() };
        let rows = results
            .rows
            .iter()
            .filter(|row| row.kind != RowKind::Shuffled && !row.metrics.is_empty());
        rows.map(|row| (row.id.clone(), tables::format_row_label(&results, row))).collect()
    });
    let id = Memo::new(move |_| row.read().as_ref().map(|row| row.id.clone()).unwrap_or_default());
    let on_change = Callback::new(move |id: String| {
        compare.app.router.update_query(Page::Compare, "", |query| query.set("row", id))
    });
    let threshold_index = RwSignal::new(20);
    let row_figures = Memo::new(move |_| {
        Some(figures::build_row_figures(
            &*results.get()?,
            row.read().as_ref()?,
            Some(threshold_index.get()),
        ))
    });
    let render_figure = move |index: usize| view! { <FigureCard figure=Memo::new(move |_| row_figures.read().as_ref()?.get(index).cloned()) /> };
    let save_predictions = move |()| {
        let (Some(setup), id) = (untrack(|| compare.runnable_setup()), id.get_untracked()) else {
            return;
        };
        compare.app.show_toast("Computing the predictions…");
        spawn_task(async move {
            let name = format!(
                "{}.csv",
                slugify(&format!("{} {} {id}", setup.dataset.title(), setup.study.task.name()))
            );
            let request = PredictionExportRequest(setup.study, id);
            if compare
                .app
                .report_error(
                    workers::download_request_output(
                        &name,
                        &request,
                        Some(&setup.dataset.serialized),
                    )
                    .await,
                )
                .is_some()
            {
                compare.app.show_toast("The predictions were downloaded.");
            }
        });
    };
    let tools = view! {
        <Select label="Selected row" options value=id on_change />
        {is_live.then(|| view! { <Button label="Save predictions" on_press=Callback::new(save_predictions) /> })}
    };
    view! {
        <Card title="Row details" class="wide" tools=tools.into_any()>
            {render_threshold_slider(row, threshold_index)}
        </Card>
        {(0..MAX_ROW_FIGURES).map(render_figure).collect_view()}
        {is_live.then(|| view! { <PredictionView compare row=id /> })}
    }
}

fn render_glossary(results: &Results) -> AnyView {
    let task = results.task_descriptor();
    let metrics =
        task.metrics.iter().map(|metric| (results.format_metric_title(metric), metric.summary));
    let methods = task.variants.iter().chain(task.baselines).chain(&task.detector_baseline);
    let terms = metrics.chain(methods.map(|method| (method.name.to_owned(), method.summary)));
    let entries = terms
        .map(|(term, definition)| {
            view! {
                <dt>{term}</dt>
                <dd>{definition}</dd>
            }
        })
        .collect_view();
    view! { <dl class="glossary">{entries}</dl> }.into_any()
}

#[component]
pub fn ResultsView(
    compare: CompareState,
    results: ResultsMemo,
    /// Whether the results belong to the current setup, so that the dataset is available.
    is_live: bool,
) -> impl IntoView {
    let finished = Memo::new(move |_| {
        results.get().filter(|results| results.verdict.outcome != TestOutcome::Unfinished)
    });
    let (is_finished, has_results) = (
        Memo::new(move |_| finished.read().is_some()),
        Memo::new(move |_| results.read().is_some()),
    );
    let create_figure_memo = move |build_figure: fn(&Results) -> Option<ReportFigure>| {
        Memo::new(move |_| build_figure(&*results.get()?))
    };
    let show_all_variants = RwSignal::new(false);
    let overview =
        Memo::new(move |_| figures::plot_score_overview(&*results.get()?, show_all_variants.get()));
    let variant_noun = Memo::new(move |_| {
        results
            .get()
            .filter(|results| results.study.variants.len() > 1)
            .map(|results| results.task_descriptor().variant_label)
    });
    let render_variant_toggle = move || {
        let on_change = Callback::new(move |checked| show_all_variants.set(checked));
        move || {
            variant_noun.get().map(|noun| view! { <Checkbox label=format!("Every {noun}") checked=show_all_variants on_change /> })
        }
    };
    let sweeps = Memo::new(move |_| {
        results.get().map(|results| figures::plot_sweeps(&results)).unwrap_or_default()
    });
    let sweep_count = Memo::new(move |_| sweeps.read().len());
    let render_sweep = move |index: usize| view! { <FigureCard figure=Memo::new(move |_| sweeps.read().get(index).cloned()) /> };
    let notes = move || {
        results.get().map(|results| {
            tables::collect_notes(&results)
                .iter()
                .map(|note| render_paragraph("note", note))
                .collect_view()
        })
    };
    let command = move || results.get().map(|results| results.study.to_command());
    let render_reference = move || {
        view! {
            <TablesCard results />
            <Card title="Notes" class="wide">
                {notes}
                <Disclosure summary="Glossary">
                    {move || results.get().map(|results| render_glossary(&results))}
                </Disclosure>
                <p class="hint">
                    "The same comparison on the command line"
                    <HelpPopover
                        term="the command line"
                        text="It gives the same scores, and handles graphs with millions of nodes. Run it in the directory that contains your files."
                    />
                </p>
                <p>
                    <code class="command">{command}</code>
                </p>
            </Card>
        }
    };
    view! {
        <div class="live-region" aria-live="polite">
            {move || finished.get().map(|results| render_verdict(compare, results, is_live))}
        </div>
        <div class="cards first">
            <FigureCard figure=create_figure_memo(|results| figures::plot_gains(results, ComparisonQuestion::Direct)) />
            <FigureCard
                figure=create_figure_memo(|results| figures::plot_gains(results, ComparisonQuestion::Incremental))

            />
            <FigureCard figure=overview class="wide" tools=render_variant_toggle />
            <FigureCard figure=create_figure_memo(figures::plot_score_heatmap) />
            <FigureCard figure=create_figure_memo(figures::plot_score_against_time) />
            {move || (0..sweep_count.get()).map(render_sweep).collect_view()}
        </div>
        <div class="cards">
            {move || {
                is_finished.get().then(|| view! { <RowDetails compare results=finished is_live /> })
            }}
        </div>
        <div class="cards">
            <CorrelationSection compare results=finished is_live />
        </div>
        <div class="cards">{move || has_results.get().then(render_reference)}</div>
    }
}
