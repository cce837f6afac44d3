//! The application shell: the header, the current page, the dialogs and the toast.

use std::time::Duration;

use leptos::prelude::*;

use crate::ui::browser::{create_element, set_document_title, spawn_task};
use crate::ui::compare::{ComparePage, CompareState};
use crate::ui::data::DatasetDialog;
use crate::ui::embed_dialog::EmbedDialog;
use crate::ui::explore::{ExplorePage, ExploreState};
use crate::ui::learn::LearnPage;
use crate::ui::route::Page;
use crate::ui::site::precache_site_content;
use crate::ui::state::{AppState, DatasetContext, FIGURE_KEY, Toast};
use crate::ui::widgets::{IconButton, format_error, render_hint};

/// Delay between the first result and the offline download, so that they do not share bandwidth.
const OFFLINE_CACHE_DELAY: Duration = Duration::from_millis(500);

/// Shows a panic message by direct DOM access, since signals are unreliable after a panic.
pub fn show_panic_message(reason: &str) {
    leptos::logging::error!("{reason}");
    let banner: web_sys::Element = create_element("p");
    banner.set_id("starting");
    _ = banner.set_attribute("role", "alert");
    banner
        .set_text_content(Some(&format!("Internal error in commlab. Reload the page. ({reason})")));
    document().body().map(|body| body.prepend_with_node_1(&banner));
}

#[component]
pub fn AppShell() -> impl IntoView {
    let app = AppState::new();
    let data = DatasetContext::new(app);
    provide_context(app);
    provide_context(data);
    // These outlive their pages, so a comparison keeps running while another page is open.
    let (explore, compare) = (ExploreState::new(app, data), CompareState::new(app, data));
    compare.run_study_on_setup_change();
    // An embedded view does not download the whole site for offline use.
    let should_cache = Memo::new(move |_| app.has_result.get() && !app.embed.is_enabled());
    Effect::new(move |_| {
        let start_caching = || spawn_task(async { _ = precache_site_content().await });
        should_cache.get().then(|| set_timeout(start_caching, OFFLINE_CACHE_DELAY))
    });
    Effect::new(move |_| {
        document().document_element()?.set_attribute("data-theme", app.theme_name()).ok()
    });
    Effect::new(move |_| set_document_title(app.router.page.get().title()));
    view! {
        <AppHeader />
        {move || match app.router.page.get() {
            Page::Explore => view! { <ExplorePage explore /> }.into_any(),
            Page::Compare => view! { <ComparePage compare /> }.into_any(),
            Page::Learn => view! { <LearnPage /> }.into_any(),
        }}
        <DatasetDialog />
        <EmbedDialog />
        <ToastRegion />
    }
}

#[component]
fn AppHeader() -> impl IntoView {
    let (app, data) = (AppState::from_context(), DatasetContext::from_context());
    let render_link = move |page: Page| {
        let aria_current = move || (app.router.page.get() == page).then_some("page");
        let hash = move || match app.router.route.read() {
            route if [page, route.page] == [Page::Learn; 2] => route.format_lesson_hash(""),
            route => route.format_hash(page),
        };
        view! {
            <a href=hash aria-current=aria_current>
                {page.title()}
            </a>
        }
    };
    let copy_link = move |()| {
        let confirmation = match untrack(|| data.is_local()) {
            true => {
                "Link copied. It does not include your files: the recipient needs the same files."
            }
            false => "Link copied. It opens this view.",
        };
        app.copy_to_clipboard(app.router.current_url(), confirmation.to_owned());
    };
    let full_site_hash = move || {
        let mut route = app.router.route.get();
        route.embed = None;
        route.query_mut(Page::Learn).remove(&[FIGURE_KEY]);
        route.format_hash(route.page)
    };
    view! {
        <header class="app-header">
            <span class="brand">
                <img src="icon.svg" alt="" />
                <span>"commlab"</span>
            </span>
            <nav aria-label="Pages">{Page::ALL.into_iter().map(render_link).collect_view()}</nav>
            <p class="tagline">
                "Which community detector should I use, and is the difference real?"
            </p>
            <a class="full-site-link" href=full_site_hash target="_blank" rel="noopener">
                "Open in commlab"
            </a>
            <IconButton
                icon="link"
                label="Copy a link to this view"
                on_press=Callback::new(copy_link)
            />
            <IconButton
                icon="embed"
                label="Embed this view in another page"
                on_press=Callback::new(move |()| app.embed.open_dialog(None))
            />
            <IconButton
                icon="theme"
                label="Switch between light and dark"
                on_press=Callback::new(move |()| app.toggle_theme())
            />
        </header>
    }
}

#[component]
fn ToastRegion() -> impl IntoView {
    let toast = AppState::from_context().toast;
    let render_toast = move |content: Toast| {
        let (is_error, message, hint) = match content {
            Toast::Message(text) => (false, text, None),
            Toast::Error(error) => (true, format_error(&error), render_hint(&error, None)),
        };
        view! {
            <div class="toast" class:error=is_error>
                <p>{message}{hint}</p>
                <IconButton
                    icon="close"
                    label="Close"
                    on_press=Callback::new(move |()| toast.set(None))
                />
            </div>
        }
    };
    view! {
        <div class="toasts" role="status">
            {move || toast.get().map(render_toast)}
        </div>
    }
}
