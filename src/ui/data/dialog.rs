//! The dataset dialog, and the window's file drop handling.

use leptos::html::{Input, Textarea};
use leptos::prelude::*;
use web_sys::DragEvent;

use super::import::{ImportReportPanel, ImportStatus};
use crate::Result;
use crate::data::{SAMPLE_PREFIX, SampleDescriptor, list_samples};
use crate::io::{TableRole, infer_role_from_name};
use crate::lesson::{SITE_PREFIX, SiteDataset, SiteManifest};
use crate::ui::browser::{EventListener, create_text_blob, spawn_abortable_effect, spawn_task};
use crate::ui::state::{
    DatasetContext, DatasetDialogTab, DatasetSource, LOCAL_PREFIX, StoredDataset,
};
use crate::ui::widgets::{
    Button, Disclosure, FileButton, Modal, collect_named_blobs, render_error,
};
use crate::ui::{indexed_db, site};
use crate::worker::NamedBlob;

/// Imports `files` as a new dataset, except that one file with a name such as `labels.csv` is added to
/// the user's open dataset.
fn import_dropped_files(data: DatasetContext, mut files: Vec<NamedBlob>) {
    let has_open_files =
        data.dataset.get_untracked().is_some_and(|dataset| !dataset.source.files.is_empty());
    let role = if let [file] = &files[..] { infer_role_from_name(&file.name) } else { None };
    match role.filter(|&role| has_open_files && role != TableRole::Graph) {
        Some(role) => data.add_file(role.key(), files.remove(0)),
        None => data.start_import(DatasetSource::from_files(files)),
    }
}

fn register_drop_listeners(data: DatasetContext) -> RwSignal<bool> {
    let is_drag_over = RwSignal::new(false);
    let has_files = |event: &DragEvent| {
        event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0))
    };
    let on_drag_over = move |event: DragEvent| {
        if has_files(&event) {
            event.prevent_default();
            is_drag_over.set(true);
        }
    };
    let on_drop = move |event: DragEvent| {
        let files =
            collect_named_blobs(event.data_transfer().and_then(|transfer| transfer.files()));
        is_drag_over.set(false);
        if !files.is_empty() {
            event.prevent_default();
            import_dropped_files(data, files);
        }
    };
    EventListener::new(&window(), "dragenter", on_drag_over).attach_to_owner();
    EventListener::new(&window(), "dragover", on_drag_over).attach_to_owner();
    EventListener::new(&window(), "dragleave", move |_: DragEvent| is_drag_over.set(false))
        .attach_to_owner();
    EventListener::new(&window(), "drop", on_drop).attach_to_owner();
    is_drag_over
}

#[component]
pub fn DatasetDialog() -> impl IntoView {
    let data = DatasetContext::from_context();
    let is_drag_over = register_drop_listeners(data);
    let active_tab = Memo::new(move |_| data.dialog_tab.get());
    Effect::new(move |_| {
        if active_tab.read().is_none() {
            data.pending_source.set(None);
            data.is_reviewing.set_value(false);
        }
    });
    let render_tab = move |label: &'static str, tab: DatasetDialogTab| {
        let pressed = move || (active_tab.get() == Some(tab)).to_string();
        view! {
            <button type="button" aria-pressed=pressed on:click=move |_| data.dialog_tab.set(Some(tab))>
                {label}
            </button>
        }
    };
    let render_tab_content = move |tab| {
        match tab {
        DatasetDialogTab::Samples => view! {
            <SiteDatasetList />
            <div class="option-grid">
                {list_samples().into_iter().map(|sample| render_sample_option(data, sample)).collect_view()}
            </div>
        }
        .into_any(),
        DatasetDialogTab::Import => view! { <ImportPanel /> }.into_any(),
    }
    };
    let tabs = view! {
        <div class="segmented-control">{render_tab("Samples", DatasetDialogTab::Samples)}{render_tab("Your data", DatasetDialogTab::Import)}</div>
    };
    view! {
        <Modal
            label="Choose data"
            open=Signal::derive(move || active_tab.read().is_some())
            on_close=Callback::new(move |()| data.dialog_tab.set(None))
            header=tabs.into_any()
        >
            {move || active_tab.get().map(render_tab_content)}
        </Modal>
        <div class="drop-overlay" hidden=move || !is_drag_over.get()>
            "Drop the files to open them"
        </div>
    }
}

fn render_dataset_option(
    title: String,
    text: String,
    tags: Vec<&'static str>,
    on_select: Callback<()>,
) -> AnyView {
    let tags = tags.into_iter().map(|tag| view! { <span class="tag">{tag}</span> }).collect_view();
    view! {
        <button type="button" class="option-card" on:click=move |_| on_select.run(())>
            <strong>{title}</strong>
            <span class="hint">{text}</span>
            <span class="tags">{tags}</span>
        </button>
    }
    .into_any()
}

fn create_select_callback(data: DatasetContext, name: String) -> Callback<()> {
    Callback::new(move |()| {
        data.app.router.update_route("", |route| route.set_data(Some(name.clone())));
        data.dialog_tab.set(None);
    })
}

fn render_sample_option(data: DatasetContext, sample: &'static SampleDescriptor) -> AnyView {
    let (descriptor, contents) = (sample.about, sample.contents);
    let tags = [
        (sample.synthetic, "synthetic"),
        (contents.ratings, "ratings"),
        (contents.labels, "labels"),
        (contents.truth, "ground truth"),
    ];
    let on_select = create_select_callback(data, format!("{SAMPLE_PREFIX}{}", descriptor.name));
    let tags = tags.into_iter().filter(|tag| tag.0).map(|tag| tag.1).collect();
    render_dataset_option(descriptor.title.into(), descriptor.summary.into(), tags, on_select)
}

/// The datasets that the site's manifest lists.
#[component]
fn SiteDatasetList() -> impl IntoView {
    let (data, manifest) = (DatasetContext::from_context(), RwSignal::new(None));
    spawn_abortable_effect(move || {
        Some(async move { manifest.set(Some(site::fetch_manifest().await)) })
    });
    let render_site_option = move |SiteDataset { name, title, summary, synthetic, .. }| {
        let tags = ["on this site"].into_iter().chain(synthetic.then_some("synthetic"));
        render_dataset_option(
            title,
            summary,
            tags.collect(),
            create_select_callback(data, format!("{SITE_PREFIX}{name}")),
        )
    };
    let render_manifest = move |manifest: Result<SiteManifest>| match manifest {
        Ok(site) => site
            .errors
            .iter()
            .map(render_error)
            .chain(site.datasets.into_iter().map(render_site_option))
            .collect(),
        Err(error) => vec![render_error(&error)],
    };
    view! { <div class="option-grid site-datasets">{move || manifest.get().map(render_manifest)}</div> }
}

#[component]
fn ImportPanel() -> impl IntoView {
    let data = DatasetContext::from_context();
    let on_files = Callback::new(move |files| data.start_import(DatasetSource::from_files(files)));
    view! {
        <div class="import-panel">
            <ImportStatus />
            <div class="drop-zone">
                <p>
                    <strong>"Drop files anywhere on the page"</strong>
                </p>
                <p class="hint">
                    "A graph, and with it any ratings, labels or communities: CSV, text, Excel, GML, GraphML, "
                    "GEXF, Pajek, JSON, MATLAB or NumPy, zipped or not. They are read locally and never uploaded."
                </p>
                <FileButton class="primary" label="Choose files" multiple=true on_files />
            </div>
            <Disclosure summary="Paste an edge list">
                <PasteForm />
            </Disclosure>
            <Disclosure summary="Open a URL">
                <DownloadForm />
            </Disclosure>
            <ImportReportPanel />
            <StoredDatasetList />
        </div>
    }
}

#[component]
fn PasteForm() -> impl IntoView {
    let (data, textarea) = (DatasetContext::from_context(), NodeRef::<Textarea>::new());
    let on_open = move |()| {
        let text = textarea.get_untracked().map(|textarea| textarea.value()).unwrap_or_default();
        data.start_import(DatasetSource::from_files(vec![NamedBlob {
            name: "pasted.txt".into(),
            blob: create_text_blob(&text, ""),
        }]));
    };
    view! {
        <textarea
            node_ref=textarea
            aria-label="Edges, one per line"
            rows="6"
            spellcheck="false"
            placeholder="Ann, Bo\nBo, Cy\nCy, Ann"
        ></textarea>
        <Button label="Open the text" on_press=Callback::new(on_open) />
    }
}

#[component]
fn DownloadForm() -> impl IntoView {
    let (data, input) = (DatasetContext::from_context(), NodeRef::<Input>::new());
    let (requested_url, download_error) = (RwSignal::new(None::<String>), RwSignal::new(None));
    spawn_abortable_effect(move || {
        let url = requested_url.get()?;
        download_error.set(None);
        Some(async move {
            match DatasetSource::from_url(url.trim()).await {
                Ok(source) => data.start_import(source),
                Err(error) => download_error.set(Some(error)),
            }
            requested_url.set(None);
        })
    });
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        requested_url.set(input.get_untracked().map(|input| input.value()));
    };
    view! {
        <form class="row" on:submit=submit>
            <input
                node_ref=input
                type="text"
                inputmode="url"
                required
                aria-label="URL"
                placeholder="https://"
            />
            <button>
                {move || if requested_url.read().is_some() { "Downloading…" } else { "Download" }}
            </button>
        </form>
        {move || download_error.read().as_ref().map(render_error)}
    }
}

/// The datasets stored in IndexedDB.
#[component]
fn StoredDatasetList() -> impl IntoView {
    let (data, stored_datasets) = (DatasetContext::from_context(), RwSignal::new(Vec::new()));
    spawn_abortable_effect(move || {
        Some(async move { stored_datasets.set(StoredDataset::load_all_records().await) })
    });
    let render_stored_option = move |StoredDataset { key, title, files, .. }| {
        let names: Vec<&str> = files.iter().map(|file| file.name.as_str()).collect();
        render_dataset_option(
            title,
            names.join(", "),
            Vec::new(),
            create_select_callback(data, format!("{LOCAL_PREFIX}{key}")),
        )
    };
    let clear = move |()| {
        spawn_task(async move {
            data.app.show_toast(match indexed_db::clear_database().await {
                Some(()) => "The stored files and results were deleted.",
                None => "The browser denied access to its storage.",
            });
            stored_datasets.try_set(StoredDataset::load_all_records().await);
        });
    };
    view! {
        <div class="row justify-between">
            <h2>"Stored in this browser"</h2>
            <Button label="Clear stored files and results" on_press=Callback::new(clear) />
        </div>
        <div class="option-grid">{move || stored_datasets.get().into_iter().map(render_stored_option).collect_view()}</div>
        <p class="hint" hidden=move || !stored_datasets.read().is_empty()>
            "No files are stored."
        </p>
    }
}
