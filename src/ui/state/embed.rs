//! Embed mode, in which the stylesheet hides every part that the URL's `embed` does not list.

use leptos::prelude::*;

use crate::ui::route::{Page, Route};
use crate::ui::router::Router;

/// The URL key that restricts a lesson to one figure.
pub const FIGURE_KEY: &str = "figure";

#[derive(Clone, Copy)]
pub struct EmbedState {
    parts: Memo<Option<String>>,
    /// The route for which the embed dialog is open.
    pub dialog_route: RwSignal<Option<Route>>,
    router: Router,
}

impl EmbedState {
    pub fn new(router: Router) -> Self {
        let parts = Memo::new(move |_| router.route.read().embed.clone());
        Effect::new(move |_| {
            let root = document().document_element()?;
            match parts.get() {
                Some(parts) => root.set_attribute("data-embed", &parts.replace(',', " ")).ok(),
                None => root.remove_attribute("data-embed").ok(),
            }
        });
        Self { parts, dialog_route: RwSignal::default(), router }
    }

    pub fn is_enabled(self) -> bool {
        self.parts.read().is_some()
    }

    /// The theme that the embed forces, if any: `true` for dark.
    pub fn dark_theme_override(self) -> Option<bool> {
        let parts = self.parts.get()?;
        let theme = parts.split(',').find(|part| ["dark", "light"].contains(part));
        theme.map(|theme| theme == "dark")
    }

    /// Opens the embed dialog for the current view, or for the lesson figure named `figure`.
    pub fn open_dialog(self, figure: Option<&str>) {
        let mut route = self.router.route.get_untracked();
        figure.inspect(|name| route.query_mut(Page::Learn).set(FIGURE_KEY, name));
        self.dialog_route.set(Some(route));
    }
}
