//! The list of lessons.

use leptos::prelude::*;

use super::elements::render_lesson_link;
use super::question::is_question_solved;
use crate::ui::site::SiteContent;
use crate::ui::state::AppState;
use crate::ui::widgets::{render_error, render_paragraph};

fn render_lesson_entry(app: AppState, content: &SiteContent, name: &str) -> AnyView {
    let entry = match content.lessons.iter().find(|entry| entry.0 == name).map(|entry| &entry.1) {
        Some(Ok(lesson)) => {
            let question_count = lesson.questions().count();
            let solved_count =
                (0..question_count).filter(|&index| is_question_solved(name, index)).count();
            let badge = match solved_count == question_count {
                true => render_paragraph("tag solved", "answered"),
                false => {
                    render_paragraph("tag", format!("{solved_count} of {question_count} answered"))
                }
            };
            let parts = [
                render_lesson_link(app, "", name, lesson.title.clone()),
                render_paragraph("hint", &lesson.summary),
            ];
            parts.into_iter().chain((solved_count > 0).then_some(badge)).collect()
        }
        other => Vec::from_iter(other.and_then(|result| result.as_ref().err()).map(render_error)),
    };
    view! { <li class="card">{entry}</li> }.into_any()
}

pub fn render_contents(app: AppState, content: &SiteContent) -> AnyView {
    let sections = content.site.sections.iter().map(|section| {
        let heading =
            (!section.title.is_empty()).then(|| view! { <h2>{section.title.clone()}</h2> });
        let entries = section
            .lessons
            .iter()
            .map(|name| render_lesson_entry(app, content, name))
            .collect_view();
        view! { {heading} <ul>{entries}</ul> }.into_any()
    });
    view! {
        <div class="lesson-index">
            <h1>{content.site.title.clone()}</h1>
            {render_paragraph("lead", &content.site.summary)}
            {content.site.errors.iter().map(render_error).collect_view()}
            {sections.collect_view()}
        </div>
    }
    .into_any()
}
