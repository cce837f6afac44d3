//! The web app. Its workers run the same WebAssembly module, so their builds cannot differ.

mod app;
mod browser;
mod compare;
mod data;
mod embed_dialog;
mod explore;
mod graph_view;
mod indexed_db;
mod learn;
mod route;
mod router;
mod site;
mod state;
mod widgets;
mod workers;

/// Mounts the web app, or starts its worker when called outside a window.
pub fn main() {
    if web_sys::window().is_none() {
        return crate::worker::start_ui_worker();
    }
    std::panic::set_hook(Box::new(|panic| app::show_panic_message(&panic.to_string())));
    leptos::prelude::document()
        .get_element_by_id("loading-status")
        .inspect(|placeholder| placeholder.remove());
    leptos::mount::mount_to_body(app::AppShell);
}
