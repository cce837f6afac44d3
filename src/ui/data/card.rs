//! The sidebar card of the current dataset, and the placeholder shown while there is none.

use leptos::prelude::*;

use crate::settings::Spec;
use crate::ui::browser::IdentityArc;
use crate::ui::state::{DatasetContext, DatasetDialogTab, DatasetLoadStatus, LoadedDataset};
use crate::ui::widgets::{
    Button, Card, Disclosure, HelpPopover, ProgressBar, SettingsForm, render_error,
    render_import_error, render_paragraph,
};
use crate::util::text::format_count;

fn format_counts(dataset: &LoadedDataset) -> String {
    let summary = &dataset.info.summary;
    let optional_counts = [
        (summary.ratings, "rating", "ratings"),
        (summary.count_labelled_nodes(), "label", "labels"),
    ];
    let parts = [(summary.nodes, "node", "nodes"), (summary.edges, "edge", "edges")].into_iter();
    let parts = parts.chain(optional_counts.into_iter().filter(|part| part.0 > 0));
    let parts = parts.map(|(count, singular, plural)| {
        format_count(count as usize, singular, plural).replace(' ', "\u{a0}")
    });
    parts.collect::<Vec<_>>().join(", ")
}

fn render_description(data: DatasetContext, dataset: IdentityArc<LoadedDataset>) -> AnyView {
    let sample = dataset.find_sample().map(|sample| [sample.about.summary, sample.about.source]);
    let help_text = sample.or(dataset
        .site_dataset()
        .map(|site_dataset| [&*site_dataset.summary, &*site_dataset.credit]));
    let help_text = help_text.map(|parts| parts.join("\n\n").trim().to_owned());
    let help = help_text
        .filter(|text| !text.is_empty())
        .map(|text| view! { <HelpPopover term=dataset.title() text /> });
    let synthetic =
        dataset.info.summary.synthetic.then(|| view! { <span class="tag">"synthetic"</span> });
    let local_notice = data.is_local().then(|| {
        render_paragraph("hint", "These files stay in this browser. A link does not include them.")
    });
    let notes = dataset
        .info
        .import_report
        .notes
        .iter()
        .map(|note| render_paragraph("note", note))
        .collect_view();
    let review_button = (!dataset.source.files.is_empty()).then(|| {
        let on_press = Callback::new(move |()| data.dialog_tab.set(Some(DatasetDialogTab::Import)));
        view! { <Button class="button-link" label="Import report" on_press /> }
    });
    view! {
        <p class="data-name">
            <strong>{dataset.title()}</strong>
            {help}
            {synthetic}
        </p>
        <p class="counts">{format_counts(&dataset)}</p>
        {local_notice}
        {notes}
        {review_button}
    }
    .into_any()
}

/// A generator's settings form, which stays mounted while the graph is regenerated.
#[component]
fn GeneratorSettings() -> impl IntoView {
    let data = DatasetContext::from_context();
    let spec = Memo::new(move |_| {
        crate::io::Request::new(data.name.get()).parse_sample_spec().ok().flatten()
    });
    let name = Memo::new(move |_| spec.read().as_ref().map(|spec| spec.name().to_owned()));
    move || {
        let name = name.get()?;
        let descriptor =
            crate::data::GENERATORS.iter().find(|sample| sample.about.name == name)?.about;
        let spec = Signal::derive(move || spec.get().unwrap_or(Spec::from_name(descriptor.name)));
        let on_change =
            Callback::new(move |spec: Spec| data.select_sample("generator", &spec.to_string()));
        Some(view! {
            <Disclosure summary="Generator settings">
                <SettingsForm descriptor spec on_change />
            </Disclosure>
        })
    }
}

#[component]
pub fn DatasetCard() -> impl IntoView {
    let data = DatasetContext::from_context();
    let open_dialog = move |()| {
        data.dialog_tab.set(Some(if untrack(|| data.is_local()) {
            DatasetDialogTab::Import
        } else {
            DatasetDialogTab::Samples
        }));
    };
    let tools =
        view! { <Button label="Change data" on_press=Callback::new(open_dialog) /> }.into_any();
    // Show the previous dataset while loading, so that a generator's slider does not shift
    // mid-drag.
    let displayed_dataset = move || {
        data.last_loaded.get().filter(|_| {
            data.dataset.read().is_some() || data.load_status.get() == DatasetLoadStatus::Loading
        })
    };
    view! {
        <Card title="Data" class="data" tools>
            {move || displayed_dataset().map(|dataset| render_description(data, dataset))}
            <GeneratorSettings />
        </Card>
    }
}

/// Shows the load status while no dataset is available.
#[component]
pub fn DatasetPlaceholder() -> impl IntoView {
    let data = DatasetContext::from_context();
    let render_dialog_button = move |label: &'static str, tab: DatasetDialogTab| {
        view! {
            <Button
                class="primary"
                label
                on_press=Callback::new(move |()| data.dialog_tab.set(Some(tab)))
            />
        }
    };
    let render_status = move |status: DatasetLoadStatus| {
        match status {
        DatasetLoadStatus::Loading => view! {
            <p>"Loading the data…"</p>
            <ProgressBar label="Loading the data" fraction=data.progress />
        }.into_any(),
        DatasetLoadStatus::MissingFiles => view! {
            <h2>"This link refers to local files"</h2>
            <p>
                "Files are never uploaded. Open the same files here, and the link's other settings apply to them."
            </p>
            {render_dialog_button("Open files", DatasetDialogTab::Import)}
        }
        .into_any(),
        DatasetLoadStatus::AwaitingConsent(url) => {
            let displayed_url = url.clone();
            let allow = Callback::new(move |()| data.allowed_url.set(Some(url.clone())));
            view! {
                <h2>"This link's data is on another site"</h2>
                <p>
                    <code>{displayed_url}</code>
                </p>
                <Button class="primary" label="Download it" on_press=allow />
            }
            .into_any()
        }
            DatasetLoadStatus::ImportFailed(source, error) => view! {
                {render_import_error(&error, &source)}
                {render_dialog_button("Choose other data", DatasetDialogTab::Samples)}
            }.into_any(),
        DatasetLoadStatus::Failed(error) => view! {
            {render_error(&error)}
            {render_dialog_button("Choose other data", DatasetDialogTab::Samples)}
        }.into_any(),
    }
    };
    move || {
        data.dataset
            .read()
            .is_none()
            .then(|| view! { <section class="card empty-state">{render_status(data.load_status.get())}</section> })
    }
}
