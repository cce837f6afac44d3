//! Results files: those bundled with the site, and those written by the CLI.

use leptos::prelude::*;

use super::results::ResultsView;
use super::state::CompareState;
use crate::report::figures;
use crate::study::{DetectorRanking, Results, ResultsFile};
use crate::ui::browser::{IdentityArc, read_blob_text, spawn_abortable_effect, spawn_task};
use crate::ui::indexed_db::ObjectStore;
use crate::ui::route::Page;
use crate::ui::site;
use crate::ui::widgets::{
    Button, Card, FigureCard, FileButton, Select, render_error, render_paragraph,
};
use crate::util::text::humanize_name;
use crate::worker::NamedBlob;
use crate::{Error, Result};

const LOCAL_PREFIX: &str = "local:";
/// Size limit of a results file. Results contain no dataset, so real files are far smaller.
const MAX_FILE_BYTES: f64 = 50e6;

async fn fetch_text(url: &str) -> Result<String> {
    let blob = site::fetch_site_file(url).await?.blob;
    Ok(read_blob_text(&blob).await.unwrap_or_default())
}

async fn load_results(name: &str, opened_file: Option<(String, String)>) -> Result<Vec<Results>> {
    let text = match opened_file.filter(|opened_file| opened_file.0 == name) {
        Some((_, text)) => text,
        None if name.starts_with(LOCAL_PREFIX) => {
            let missing_message =
                "this link refers to a local results file. Open the same file here";
            ObjectStore::Results
                .get(name)
                .await
                .and_then(|text| text.as_string())
                .ok_or(Error::Data(missing_message.into()))?
        }
        None => fetch_text(&format!("results/{}.json", js_sys::encode_uri_component(name))).await?,
    };
    Ok(ResultsFile::from_json(name, &text)?.0)
}

fn show_results_file(compare: CompareState, name: Option<String>) {
    compare.app.router.update_query(Page::Compare, "", |query| {
        query.remove(&["study", "row"]);
        query.set_all("results", name.into_iter().collect());
    });
}

async fn open_results_file(compare: CompareState, file: NamedBlob) -> Result<()> {
    if file.blob.size() > MAX_FILE_BYTES {
        let message = format!(
            "exceeds the limit of {} MB for a results file. Open a dataset with \"Change data\"",
            MAX_FILE_BYTES / 1e6
        );
        return Err(Error::in_file(file.name, message));
    }
    let text = read_blob_text(&file.blob)
        .await
        .ok_or_else(|| Error::in_file(&file.name, "cannot be read"))?;
    ResultsFile::from_json(&file.name, &text)?;
    let name = format!("{LOCAL_PREFIX}{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
    compare.opened_file.set(Some((name.clone(), text.clone())));
    compare.store_results(&name, text).await;
    show_results_file(compare, Some(name));
    Ok(())
}

#[component]
pub fn SavedResultsCard(compare: CompareState) -> impl IntoView {
    let bundled_names = RwSignal::new(Vec::new());
    spawn_abortable_effect(move || {
        Some(async move {
            let names = fetch_text("results/index.txt").await.unwrap_or_default();
            bundled_names.set(names.lines().map(str::to_owned).collect());
        })
    });
    let render_chip = move |name: String| {
        let (label, chip_name) = (humanize_name(&name), name.clone());
        let aria_pressed =
            move || (compare.results_file.read().as_ref() == Some(&chip_name)).to_string();
        view! {
            <button
                type="button"
                class="chip"
                aria-pressed=aria_pressed
                on:click=move |_| show_results_file(compare, Some(name.clone()))
            >
                {label}
            </button>
        }
    };
    let on_files = Callback::new(move |mut files: Vec<NamedBlob>| {
        spawn_task(async move {
            _ = compare.app.report_error(open_results_file(compare, files.remove(0)).await)
        });
    });
    let render_back_button = move || {
        view! {
            <Button
                class="primary"
                label="Run your own comparison"
                on_press=Callback::new(move |()| show_results_file(compare, None))
            />
        }
    };
    view! {
        <Card title="Finished results">
            {render_paragraph("hint", "Scores from earlier runs. They do not include the datasets.")}
            <div class="chips">{move || bundled_names.get().into_iter().map(render_chip).collect_view()}</div>
            <FileButton label="Open a results file" on_files />
            {move || compare.results_file.read().is_some().then(render_back_button)}
        </Card>
    }
}

#[component]
pub fn SavedResultsView(compare: CompareState) -> impl IntoView {
    let loaded = RwSignal::new(Ok(Vec::new()));
    spawn_abortable_effect(move || {
        let (name, opened_file) = (compare.results_file.get()?, compare.opened_file.get());
        Some(async move {
            loaded.set(
                load_results(&name, opened_file)
                    .await
                    .map(|studies| studies.into_iter().map(IdentityArc::new).collect::<Vec<_>>()),
            );
            compare.app.has_result.set(true);
        })
    });
    let study_number = compare
        .app
        .router
        .create_query_memo(Page::Compare, |query| query.get("study").unwrap_or(1usize));
    let results = Memo::new(move |_| {
        let studies = loaded.get().ok()?;
        studies.get(study_number.get().saturating_sub(1)).or(studies.first()).cloned()
    });
    let render_study_select = move || {
        let studies = loaded.get().ok().filter(|studies| studies.len() > 1)?;
        let options: Vec<_> = (1..)
            .zip(studies)
            .map(|(study_number, results): (usize, _)| {
                (study_number.to_string(), results.format_title())
            })
            .collect();
        let on_change = Callback::new(move |study_number: String| {
            compare
                .app
                .router
                .update_query(Page::Compare, "", |query| query.set("study", study_number))
        });
        Some(view! {
            <Select
                class="select-heading"
                label="Study"
                options
                value=Signal::derive(move || study_number.get().to_string())
                on_change
            />
        })
    };
    let rank_figure = Memo::new(move |_| {
        let studies: Vec<Results> =
            loaded.get().ok()?.iter().map(|results| (**results).clone()).collect();
        Some(figures::plot_critical_difference(&DetectorRanking::from_results(&studies)?))
    });
    view! {
        {move || {
            loaded
                .get()
                .err()
                .map(|error| view! { <section class="card empty-state">{render_error(&error)}</section> })
        }}
        <FigureCard figure=rank_figure />
        {render_study_select}
        <ResultsView compare results is_live=false />
    }
}
