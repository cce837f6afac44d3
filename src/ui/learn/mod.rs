//! The Learn page: the site's lessons, with interactive figures and questions.

mod article;
mod contents;
mod dom_patch;
mod elements;
mod figure;
mod figure_state;
mod player;
mod question;
mod sandbox;

use leptos::prelude::*;

use crate::error::make_unknown_name_error;
use crate::ui::browser::set_document_title;
use crate::ui::browser::{IdentityArc, spawn_abortable_effect};
use crate::ui::route::Page;
use crate::ui::site::SiteContent;
use crate::ui::state::{AppState, FIGURE_KEY};
use crate::ui::widgets::{render_error, render_paragraph};
use elements::{render_lesson_error, render_placeholder};

fn render_route(
    app: AppState,
    site_content: &SiteContent,
    name: &str,
    selected_figure: Option<String>,
) -> AnyView {
    let lesson_index = site_content.lessons.iter().position(|lesson| lesson.0 == name);
    match lesson_index.map(|lesson_index| (lesson_index, &site_content.lessons[lesson_index].1)) {
        Some((lesson_index, Ok(lesson))) => {
            set_document_title(&lesson.title);
            article::render_lesson(app, site_content, lesson_index, lesson, selected_figure)
        }
        Some((_, Err(error))) => render_lesson_error(app, error),
        None if name.is_empty() => {
            set_document_title(&site_content.site.title);
            contents::render_contents(app, site_content)
        }
        None => render_lesson_error(
            app,
            &make_unknown_name_error("lesson", name, site_content.site.lesson_names()),
        ),
    }
}

#[component]
pub fn LearnPage() -> impl IntoView {
    let (app, site_content) = (AppState::from_context(), RwSignal::new(None));
    spawn_abortable_effect(move || {
        Some(async move {
            site_content.set(Some(SiteContent::fetch_all().await.map(IdentityArc::new)));
            app.has_result.set(true);
        })
    });
    let name = Memo::new(move |_| app.router.route.read().lesson.clone());
    let selected_figure =
        app.router.create_query_memo(Page::Learn, |query| query.get::<String>(FIGURE_KEY));
    let main = NodeRef::<leptos::html::Main>::new();
    // Navigating to another lesson resets focus and scroll position, as a page load would.
    Effect::watch(
        move || name.track(),
        move |(), _, _| {
            main.get_untracked().map(|main| main.focus());
            window().scroll_to_with_x_and_y(0.0, 0.0);
        },
        false,
    );
    let content = move || match (site_content.get(), (name.get(), selected_figure.get())) {
        (Some(Ok(site_content)), (name, selected_figure)) => {
            untrack(|| render_route(app, &site_content, &name, selected_figure))
        }
        (Some(Err(error)), _) => render_placeholder(vec![render_error(&error)]),
        (None, _) => render_placeholder(vec![render_paragraph("hint", "Loading the lessons…")]),
    };
    view! {
        <main class="learn" tabindex="-1" node_ref=main>
            {content}
        </main>
    }
}
