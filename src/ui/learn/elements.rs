//! Small elements that the lesson views share.

use leptos::prelude::*;

use crate::Error;
use crate::ui::state::AppState;
use crate::ui::widgets::render_error;

/// Renders `html`, which the lesson parser must have sanitized.
pub fn render_html(class: &'static str, html: &str) -> AnyView {
    view! { <div class=class inner_html=html.to_owned()></div> }.into_any()
}

pub fn render_lesson_link(
    app: AppState,
    class: &'static str,
    lesson: &str,
    label: String,
) -> AnyView {
    let lesson = lesson.to_owned();
    let hash = move || app.router.route.read().format_lesson_hash(&lesson);
    view! { <a class=class href=hash>{label}</a> }.into_any()
}

pub fn render_placeholder(content: Vec<AnyView>) -> AnyView {
    view! {
        <h1 class="visually-hidden">"Lessons"</h1>
        <section class="card empty-state">{content}</section>
    }
    .into_any()
}

pub fn render_lesson_error(app: AppState, error: &Error) -> AnyView {
    render_placeholder(vec![
        render_error(error),
        render_lesson_link(app, "button", "", "All lessons".to_owned()),
    ])
}

/// Renders a slider over the integers `0..=max_position`. `value_text` labels the current position.
pub fn render_slider(
    label: String,
    max_position: Signal<usize>,
    position: Signal<usize>,
    value_text: Signal<String>,
    on_change: Callback<usize>,
) -> AnyView {
    let on_input = move |event| on_change.run(event_target_value(&event).parse().unwrap_or(0));
    // The browser clamps `value` to the current `max`, so it is reassigned when `max` changes.
    let value = move || position.get().min(max_position.get());
    view! {
        <label class="slider">
            <span>{label}</span>
            <input type="range" min="0" max=max_position prop:value=value aria-valuetext=value_text on:input=on_input />
            <span class="slider-value" aria-hidden="true">
                {value_text}
            </span>
        </label>
    }
    .into_any()
}
