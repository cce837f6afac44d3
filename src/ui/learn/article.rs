//! One lesson's text, with its figures' values substituted for the placeholders.

use leptos::html::Article;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::elements::{render_html, render_lesson_error, render_lesson_link};
use super::figure_state::{FigureState, FigureStates};
use super::{figure, question};
use crate::lesson::{FigureSpec, Lesson, LessonPart};
use crate::ui::site::SiteContent;
use crate::ui::state::AppState;
use crate::ui::widgets::render_error;

fn update_value_placeholders(
    article: &web_sys::Element,
    figure_states: FigureStates,
) -> Option<()> {
    let placeholders = article.query_selector_all("[data-value]").ok()?;
    for index in 0..placeholders.length() {
        let placeholder: web_sys::Element = placeholders.get(index)?.unchecked_into();
        let text = figure_states.format_value(&placeholder.get_attribute("data-value")?);
        if placeholder.text_content().as_ref() != Some(&text) {
            placeholder.set_text_content(Some(&text));
        }
    }
    Some(())
}

fn render_lesson_navigation(app: AppState, content: &SiteContent, lesson_index: usize) -> AnyView {
    let render_link = |class, lesson_index: usize| {
        let (name, lesson) = content.lessons.get(lesson_index)?;
        Some(render_lesson_link(
            app,
            class,
            name,
            lesson.as_ref().map_or(name, |lesson| &lesson.title).clone(),
        ))
    };
    view! {
        <nav class="pagination" aria-label="Lessons">
            {render_link("button previous", lesson_index.wrapping_sub(1))}
            {render_link("button next", lesson_index + 1)}
        </nav>
    }
    .into_any()
}

/// Renders the lesson, or only `selected_figure` if it is set.
pub fn render_lesson(
    app: AppState,
    content: &SiteContent,
    lesson_index: usize,
    lesson: &Lesson,
    selected_figure: Option<String>,
) -> AnyView {
    let names = || lesson.figures().map(|figure| &*figure.name);
    if let Some(name) =
        selected_figure.as_ref().filter(|&name| names().all(|figure_name| figure_name != name))
    {
        return render_lesson_error(
            app,
            &crate::error::make_unknown_name_error("figure", name, names()),
        );
    }
    let is_visible =
        |figure: &FigureSpec| selected_figure.as_ref().is_none_or(|name| *name == figure.name);
    let is_needed = |figure: &&FigureSpec| {
        let references_figure = |other: &FigureSpec| {
            is_visible(other) && other.caption.contains(&figure.format_control_key(""))
        };
        is_visible(figure) || lesson.figures().any(references_figure)
    };
    let figure_states =
        lesson.figures().filter(is_needed).map(|figure| FigureState::new(app, figure));
    let (figure_states, mut question_indices) = (FigureStates::new(figure_states.collect()), 0..);
    let parts = lesson.parts.iter().filter_map(|part| match part {
        LessonPart::Figure(figure_spec) => figure_states
            .find_figure(&figure_spec.format_control_key(""))
            .filter(|_| is_visible(figure_spec))
            .map(figure::render_figure),
        _ if selected_figure.is_some() => None,
        LessonPart::Text(html) => Some(render_html("prose", html)),
        LessonPart::Question(question) => Some(question::render_question(
            app,
            figure_states,
            question,
            &content.lessons[lesson_index].0,
            question_indices.next()?,
        )),
        LessonPart::Error(error) => Some(render_error(error)),
    });
    let (parts, article) = (parts.collect_view(), NodeRef::<Article>::new());
    Effect::new(move |_| update_value_placeholders(&*article.get()?, figure_states));
    view! {
        <article class="lesson" class:single-figure=selected_figure.is_some() node_ref=article>
            {render_lesson_link(app, "back", "", content.site.title.clone())}
            <h1>{lesson.title.clone()}</h1>
            {parts}
            {render_lesson_navigation(app, content, lesson_index)}
        </article>
    }
    .into_any()
}
