//! Basic layout elements: paragraphs, progress bars, cards and collapsible sections.

use leptos::prelude::*;

use super::popover::HelpPopover;

/// Renders `text` as a paragraph with the CSS class `class`.
pub fn render_paragraph(class: &'static str, text: impl Into<String>) -> AnyView {
    view! { <p class=class>{text.into()}</p> }.into_any()
}

/// A progress bar that is rendered while `fraction` is `Some`, from 0 to 1.
#[component]
pub fn ProgressBar(
    label: &'static str,
    #[prop(into)] fraction: Signal<Option<f64>>,
) -> impl IntoView {
    let is_active = Memo::new(move |_| fraction.read().is_some());
    move || {
        is_active.get().then(
            || view! { <progress aria-label=label max="1" value=move || fraction.get()></progress> },
        )
    }
}

/// A section with a title.
#[component]
pub fn Card(
    #[prop(into)] title: Signal<String>,
    /// The text of a help popover beside the title.
    #[prop(optional, into)]
    help: Option<String>,
    /// Controls beside the title.
    #[prop(optional)]
    tools: Option<AnyView>,
    #[prop(optional)] class: &'static str,
    children: Children,
) -> impl IntoView {
    let help = help.map(|text| view! { <HelpPopover term=title.get_untracked() text /> });
    view! {
        <section class=format!("card {class}")>
            <header>
                <h2>{title}</h2>
                {help}
                <div class="actions">{tools}</div>
            </header>
            {children()}
        </section>
    }
}

/// A collapsed section whose children are built only while it is open.
#[component]
pub fn Disclosure(#[prop(into)] summary: Signal<String>, children: ChildrenFn) -> impl IntoView {
    let open = RwSignal::new(false);
    let on_toggle = move |event: web_sys::Event| {
        open.set(event_target::<web_sys::HtmlDetailsElement>(&event).open())
    };
    view! {
        <details on:toggle=on_toggle>
            <summary>{summary}</summary>
            {move || open.get().then(|| untrack(|| children()))}
        </details>
    }
}
