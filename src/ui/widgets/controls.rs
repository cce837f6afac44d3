//! Buttons, checkboxes, select boxes and file inputs.

use leptos::prelude::*;
use web_sys::{FileList, HtmlInputElement};

use crate::worker::NamedBlob;

/// A button that shows only an icon. `icon` is a CSS class that the stylesheet defines.
#[component]
pub fn IconButton(
    icon: &'static str,
    #[prop(into)] label: String,
    on_press: Callback<()>,
) -> impl IntoView {
    let (class, title) = (format!("icon {icon}"), label.clone());
    view! {
        <button
            type="button"
            class=class
            aria-label=label
            title=title
            on:click=move |_| on_press.run(())
        ></button>
    }
}

#[component]
pub fn Button(
    #[prop(into)] label: Signal<String>,
    on_press: Callback<()>,
    #[prop(optional)] class: &'static str,
) -> impl IntoView {
    view! {
        <button type="button" class=class on:click=move |_| on_press.run(())>
            {label}
        </button>
    }
}

#[component]
pub fn Checkbox(
    #[prop(into)] label: String,
    #[prop(into)] checked: Signal<bool>,
    on_change: Callback<bool>,
) -> impl IntoView {
    let handle_change = move |event| {
        on_change.run(event_target_checked(&event));
        // `on_change` may have rejected the change, so restore the signal's value.
        event_target::<HtmlInputElement>(&event).set_checked(checked.get_untracked());
    };
    view! {
        <label class="toggle">
            <input type="checkbox" prop:checked=checked on:change=handle_change />
            {label}
        </label>
    }
}

/// A select box whose `options` are `(value, label)` pairs.
#[component]
pub fn Select(
    #[prop(into)] label: String,
    #[prop(into)] options: Signal<Vec<(String, String)>>,
    #[prop(into)] value: Signal<String>,
    on_change: Callback<String>,
    #[prop(optional)] class: &'static str,
) -> impl IntoView {
    let render_option = move |(option_value, option_label): (String, String)| {
        let candidate = option_value.clone();
        view! {
            <option value=option_value prop:selected=move || *value.read() == candidate>
                {option_label}
            </option>
        }
    };
    let handle_change = move |event| {
        on_change.run(event_target_value(&event));
        // Restore the signal's value if the selection did not change it, as in an "Add…" list.
        event_target::<web_sys::HtmlSelectElement>(&event).set_value(&value.get_untracked());
    };
    view! {
        <select class=class aria-label=label on:change=handle_change>
            {move || options.get().into_iter().map(render_option).collect_view()}
        </select>
    }
}

pub fn collect_named_blobs(files: Option<FileList>) -> Vec<NamedBlob> {
    let files =
        files.iter().flat_map(|files| (0..files.length()).filter_map(|index| files.get(index)));
    files.map(|file| NamedBlob { name: file.name(), blob: file.into() }).collect()
}

/// A button that opens the file picker.
#[component]
pub fn FileButton(
    #[prop(into)] label: String,
    on_files: Callback<Vec<NamedBlob>>,
    #[prop(optional)] multiple: bool,
    #[prop(optional)] class: &'static str,
) -> impl IntoView {
    let handle_change = move |event| {
        let input: HtmlInputElement = event_target(&event);
        let files = collect_named_blobs(input.files());
        // Clearing the value lets the same file be selected again after it is edited.
        input.set_value("");
        if !files.is_empty() {
            on_files.run(files);
        }
    };
    view! {
        <label class=format!(
            "button {class}",
        )>{label}<input type="file" class="visually-hidden" multiple=multiple on:change=handle_change /></label>
    }
}
