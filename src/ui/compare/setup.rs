//! The sidebar cards for the task, the detectors and cross-validation.

use leptos::prelude::*;

use super::state::CompareState;
use crate::detect;
use crate::io::TableRole;
use crate::settings::{Descriptor, Setting, SettingType, Spec};
use crate::study::Study;
use crate::task::{self, RequiredData};
use crate::ui::widgets::{
    Button, Card, Checkbox, Disclosure, FileButton, HelpPopover, IconButton, IntegerField,
    SeedField, Select, SettingsForm, format_description, render_paragraph,
};
use crate::util::text::humanize_name;
use crate::worker::NamedBlob;

static FOLDS_SETTING: Setting = Setting {
    name: "folds",
    help: "The number of cross-validation folds. The data is split into this many parts, and each in \
           turn is held out and predicted from the others.",
    kind: SettingType::Count { min: 2, max: 100 },
    default: "5",
};

static REPEATS_SETTING: Setting = Setting {
    name: "repeats",
    help: "The number of repeats of the cross-validation. More repeats take longer, and reduce the \
           variance due to the split and the detectors' seeds.",
    kind: SettingType::Count { min: 1, max: 100 },
    default: "1",
};

/// Returns the study in the URL, or the default study if the URL is invalid.
fn read_study_or_default(compare: CompareState) -> Study {
    compare.study.get().unwrap_or_default()
}

fn render_add_file_button(
    compare: CompareState,
    role: TableRole,
    label: &'static str,
    class: &'static str,
) -> AnyView {
    let on_files = Callback::new(move |mut files: Vec<NamedBlob>| {
        compare.data.add_file(role.key(), files.remove(0))
    });
    view! { <FileButton label class on_files /> }.into_any()
}

/// Renders the buttons that resolve a dataset's lack of `task.required_data`.
pub fn render_missing_data_actions(
    compare: CompareState,
    task: &'static task::TaskDescriptor,
) -> AnyView {
    let add_file_button = match task.required_data {
        RequiredData::Ratings => {
            Some(render_add_file_button(compare, TableRole::Ratings, "Add a file of ratings", ""))
        }
        RequiredData::Labels => {
            Some(render_add_file_button(compare, TableRole::Labels, "Add a file of labels", ""))
        }
        RequiredData::Graph => None,
    };
    let on_press = Callback::new(move |()| compare.data.select_sample("", task.sample));
    view! {
        <div class="row">
            <Button class="primary" label="Use a suitable sample" on_press />
            {add_file_button}
        </div>
    }
    .into_any()
}

fn render_variant_toggles(
    compare: CompareState,
    task: &'static task::TaskDescriptor,
) -> impl IntoView {
    let supported_count =
        Memo::new(move |_| task.list_variants(&read_study_or_default(compare).task).len());
    let selected_names = Memo::new(move |_| {
        let requested_names = read_study_or_default(compare).variants;
        let names =
            task.variants[..supported_count.get()].iter().map(|variant| variant.name.to_owned());
        names
            .filter(|name| requested_names.is_empty() || requested_names.contains(name))
            .collect::<Vec<_>>()
    });
    let render_toggle = move |variant: &'static task::VariantInfo| {
        let checked =
            Signal::derive(move || selected_names.read().iter().any(|name| name == variant.name));
        let on_change = Callback::new(move |checked: bool| {
            let mut names = selected_names.get_untracked();
            names.retain(|name| name != variant.name);
            names.extend(checked.then(|| variant.name.to_owned()));
            if names.is_empty() {
                return compare
                    .app
                    .show_toast(&format!("At least one {} is needed.", task.variant_label));
            }
            compare.update_query("", |query| query.set_all("variant", names));
        });
        view! {
            <div class="field">
                <Checkbox label=humanize_name(variant.name) checked on_change />
                <HelpPopover term=variant.name text=variant.summary />
            </div>
        }
    };
    (task.variants.len() > 1).then(|| {
        view! {
            <fieldset>
                <legend>{humanize_name(task.variant_label)}</legend>
                {move || task.variants[..supported_count.get()].iter().map(render_toggle).collect_view()}
            </fieldset>
        }
    })
}

#[component]
pub fn TaskCard(compare: CompareState) -> impl IntoView {
    let spec = Memo::new(move |_| read_study_or_default(compare).task);
    let name = Memo::new(move |_| spec.read().name().to_owned());
    let options = Signal::derive(move || {
        // If the URL names no dataset, each task uses its own sample.
        let has_selected_data = compare.app.router.route.read().data.is_some();
        let dataset = compare.data.dataset.get().filter(|_| has_selected_data);
        let to_option = |task: &&task::TaskDescriptor| {
            let lacks_required_data =
                dataset.as_ref().is_some_and(|dataset| dataset.lacks_required_data(task));
            let suffix = match task.required_data {
                RequiredData::Ratings if lacks_required_data => " (needs ratings)",
                RequiredData::Labels if lacks_required_data => " (needs labels)",
                _ => "",
            };
            (task.about.name.to_owned(), format!("{}{suffix}", task.about.title))
        };
        task::CATALOGUE.iter().map(to_option).collect::<Vec<_>>()
    });
    let on_task_change = Callback::new(move |name: String| {
        compare.update_query("", |query| {
            query.remove(&["variant", "row"]);
            query.set("task", name);
        });
    });
    let on_change = Callback::new(move |spec: Spec| {
        compare.update_query("task", |query| query.set("task", spec))
    });
    let render_details = move || {
        let task = task::find_descriptor(&name.get()).ok()?;
        Some(view! {
            {render_paragraph("hint", task.about.summary)}
            <Disclosure summary="Task settings">
                {render_variant_toggles(compare, task)}<SettingsForm descriptor=task.about spec on_change />
            </Disclosure>
        })
    };
    view! {
        <Card
            title="Task"
            class="task"
            help="The downstream task that uses the communities. A detector is evaluated by its score on this task."
        >
            <Select class="select-heading" label="Task" options value=name on_change=on_task_change />
            {render_details}
        </Card>
    }
}

fn render_detector_row(compare: CompareState, index: usize, name: String) -> AnyView {
    let descriptor: Option<&'static Descriptor> =
        detect::find_descriptor(&name).ok().map(|detector| detector.about);
    let title = descriptor.map_or(name, |descriptor| descriptor.title.to_owned());
    let spec = Memo::new(move |_| {
        read_study_or_default(compare).detectors.get(index).cloned().unwrap_or(Spec::from_name(""))
    });
    let on_remove = Callback::new(move |()| {
        compare.update_detectors("", |study| _ = study.detectors.remove(index))
    });
    let on_change = Callback::new(move |spec| {
        compare
            .update_detectors(&format!("detector {index}"), |study| study.detectors[index] = spec)
    });
    let label = format!("Remove {title}");
    let summary = Signal::derive(move || {
        let values = spec
            .read()
            .values()
            .map(|(key, value)| format!(", {key} {}", value.replace('|', " / ")))
            .collect::<String>();
        format!("{title}{values}")
    });
    let render_form = move |descriptor: &'static Descriptor| {
        view! {
            <p class="hint">{descriptor.summary}<HelpPopover term=descriptor.title text=format_description(descriptor) /></p>
            <SettingsForm descriptor spec on_change allow_sweeps=true />
        }
    };
    view! {
        <div class="list-item">
            <Disclosure summary>{descriptor.map(render_form)}</Disclosure>
            <IconButton icon="close" label on_press=on_remove />
        </div>
    }
    .into_any()
}

#[component]
pub fn DetectorsCard(compare: CompareState) -> impl IntoView {
    let names = Memo::new(move |_| {
        read_study_or_default(compare)
            .detectors
            .iter()
            .map(|spec| spec.name().to_owned())
            .collect::<Vec<_>>()
    });
    let render_rows = move || {
        names
            .get()
            .into_iter()
            .enumerate()
            .map(|(index, name)| render_detector_row(compare, index, name))
            .collect_view()
    };
    let options = Signal::derive(move || {
        let unused = detect::REGISTRY
            .iter()
            .filter(|detector| !names.read().iter().any(|name| name == detector.about.name));
        let unused = unused
            .map(|detector| (detector.about.name.to_owned(), detector.about.title.to_owned()));
        [(String::new(), "Add a detector…".to_owned())]
            .into_iter()
            .chain(unused)
            .collect::<Vec<_>>()
    });
    let on_add = Callback::new(move |name: String| {
        compare.update_detectors("", |study| study.detectors.push(Spec::from_name(&name)))
    });
    let render_imported = move || {
        let imported = compare.data.dataset.get()?.info.summary.imported.clone();
        Some(imported.into_iter().map(|(name, _)| view! { <p class="list-item">{name}<span class="tag">"imported"</span></p> }).collect_view())
    };
    view! {
        <Card title="Detectors">
            <div>{render_rows}{render_imported}</div>
            <Select
                class="select-add"
                label="Add a detector"
                options
                value=String::new()
                on_change=on_add
            />
            {render_paragraph("hint", "To sweep a setting, type several values: 0.5, 1, 2.")}
            {render_add_file_button(compare, TableRole::Communities, "Import communities", "button-link")}
        </Card>
    }
}

#[component]
pub fn FoldsCard(compare: CompareState) -> impl IntoView {
    let create_count_memo = move |selector: fn(Study) -> u64| {
        Memo::new(move |_| selector(read_study_or_default(compare)))
    };
    let create_setter = move |key: &'static str| {
        Callback::new(move |value: u64| compare.update_query("", |query| query.set(key, value)))
    };
    view! {
        <Card title="Cross-validation">
            <IntegerField
                setting=&FOLDS_SETTING
                count=create_count_memo(|study| study.folds.into())
                on_change=create_setter("folds")
            />
            <IntegerField
                setting=&REPEATS_SETTING
                count=create_count_memo(|study| study.repeats.into())
                on_change=create_setter("repeats")
            />
            <SeedField seed=create_count_memo(|study| study.seed) on_change=create_setter("seed") />
        </Card>
    }
}
