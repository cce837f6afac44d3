//! The sidebar's list of panels, with each detector's settings.

use leptos::prelude::*;

use super::panel_state::format_panel_title;
use super::state::{ExploreState, MAX_PANELS};
use crate::data::GROUND_TRUTH_NAME;
use crate::detect::{self, REGISTRY};
use crate::settings::Spec;
use crate::ui::widgets::{
    Card, HelpPopover, IconButton, SeedField, Select, SettingsForm, format_description,
    render_paragraph,
};
use crate::worker::IMPORTED;

/// Returns the spec and the title of everything that a panel can show.
fn list_panel_options(explore: ExploreState) -> Vec<(String, String)> {
    let dataset = explore.data.dataset.get();
    let info = dataset.as_ref().map(|dataset| &dataset.info);
    let truth = info.is_some_and(|info| info.has_truth).then(|| Spec::from_name(GROUND_TRUTH_NAME));
    let imported = 1..=info.map_or(0, |info| info.summary.imported.len());
    let imported = imported.map(|number| Spec::from_name(IMPORTED).with_value("number", number));
    let specs = REGISTRY
        .iter()
        .map(|detector| Spec::from_name(detector.about.name))
        .chain(truth)
        .chain(imported);
    specs.map(|spec| (spec.to_string(), format_panel_title(&spec, dataset.as_deref()))).collect()
}

#[component]
fn PanelSettings(
    explore: ExploreState,
    panel_index: usize,
    options: Memo<Vec<(String, String)>>,
) -> impl IntoView {
    let panel = explore.find_panel(panel_index);
    let spec = Signal::derive(move || panel.spec.get().unwrap_or(Spec::from_name("")));
    let selected_option = Memo::new(move |_| match spec.get() {
        spec if spec.name() == IMPORTED => spec.to_string(),
        spec => spec.name().to_owned(),
    });
    let replace_spec = move |control: &str, spec: Spec| {
        explore.update_specs(control, |specs| specs[panel_index] = spec)
    };
    let on_change =
        Callback::new(move |text: String| _ = text.parse().map(|spec| replace_spec("", spec)));
    let descriptor =
        move || detect::find_descriptor(&selected_option.get()).ok().map(|detector| detector.about);
    let text = Signal::derive(move || {
        descriptor().map_or("Communities provided with the dataset.".into(), format_description)
    });
    let render_remove_button = move || {
        let on_press = Callback::new(move |()| {
            explore.update_specs("", |specs| _ = specs.remove(panel_index))
        });
        view! { <IconButton icon="close" label=format!("Remove panel {}", panel_index + 1) on_press /> }
    };
    let is_removable = Memo::new(move |_| explore.specs.read().len() > 1);
    let render_form = move || {
        let on_change =
            Callback::new(move |spec| replace_spec(&format!("panel {panel_index}"), spec));
        descriptor().map(|descriptor| view! { <SettingsForm descriptor spec on_change /> })
    };
    let render_notes = move || {
        let result = panel.result.get()?;
        Some(
            result.detection.notes.iter().map(|note| render_paragraph("note", note)).collect_view(),
        )
    };
    view! {
        <div class="panel-settings" role="group" aria-label=format!("Panel {}", panel_index + 1)>
            <div class="panel-settings-header">
                <Select
                    class="select-heading"
                    label=format!("Detector of panel {}", panel_index + 1)
                    options
                    value=selected_option
                    on_change
                />
                <HelpPopover term=format!("the detector of panel {}", panel_index + 1) text />
                {move || is_removable.get().then(render_remove_button)}
            </div>
            {render_form}
            {render_notes}
        </div>
    }
}

#[component]
pub fn PanelListCard(explore: ExploreState) -> impl IntoView {
    let options = Memo::new(move |_| list_panel_options(explore));
    let panel_count = Memo::new(move |_| explore.specs.read().len());
    let render_settings = move |panel_index: usize| {
        let exists = Memo::new(move |_| panel_index < panel_count.get());
        move || exists.get().then(|| view! { <PanelSettings explore panel_index options /> })
    };
    let add_options = Signal::derive(move || {
        [vec![(String::new(), "Add a panel…".to_owned())], options.get()].concat()
    });
    let on_add = Callback::new(move |text: String| {
        explore.update_specs("", |specs| specs.extend(text.parse::<Spec>()))
    });
    let on_seed_change = Callback::new(move |seed: u64| {
        explore.update_detection_query("", |query| query.set("seed", seed))
    });
    let help = "A community is a group of nodes with more edges among themselves than to the rest. \
                A detector is an algorithm that finds such groups, each by its own definition.";
    view! {
        <Card title="Detectors" help>
            {(0..MAX_PANELS).map(render_settings).collect_view()}
            <div class="panel-settings" hidden=move || panel_count.get() == MAX_PANELS>
                <Select
                    class="select-add"
                    label="Add a panel"
                    options=add_options
                    value=String::new()
                    on_change=on_add
                />
            </div>
            <div class="panel-settings">
                <SeedField seed=explore.seed on_change=on_seed_change />
            </div>
        </Card>
    }
}
