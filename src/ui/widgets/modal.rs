//! A modal dialog.

use leptos::html::Dialog;
use leptos::prelude::*;

use super::controls::IconButton;

#[component]
pub fn Modal(
    label: &'static str,
    open: Signal<bool>,
    on_close: Callback<()>,
    /// The content beside the close button.
    header: AnyView,
    children: Children,
) -> impl IntoView {
    let dialog = NodeRef::<Dialog>::new();
    Effect::new(move |_| {
        let dialog = dialog.get()?;
        match open.get() {
            true if !dialog.open() => dialog.show_modal().ok(),
            is_open => (!is_open).then(|| dialog.close()),
        }
    });
    view! {
        <dialog node_ref=dialog aria-label=label on:close=move |_: web_sys::Event| on_close.run(())>
            <header>{header} <IconButton icon="close" label="Close" on_press=on_close /></header>
            {children()}
        </dialog>
    }
}
