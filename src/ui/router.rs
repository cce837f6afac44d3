//! Synchronizes the [`Route`] with the URL and the browser history.
//!
//! Controls write to the route and views read from it, so links, reloads and Back all work.

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::JsValue;

use crate::ui::browser::EventListener;
use crate::ui::route::{Page, QueryParams, Route};

/// Debounce delay of `replaceState`, which browsers reject if it is called on every slider event.
const REPLACE_STATE_DELAY: Duration = Duration::from_millis(120);

/// Returns the absolute URL of `route`.
pub fn build_url(route: &Route) -> String {
    let href = window().location().href().unwrap_or_default();
    format!("{}{}", href.split('#').next().unwrap_or_default(), route.format_hash(route.page))
}

fn is_in_iframe() -> bool {
    window().parent().is_ok_and(|parent| parent.is_some_and(|parent| parent != window()))
}

#[derive(Clone, Copy)]
pub struct Router {
    pub route: RwSignal<Route>,
    pub page: Memo<Page>,
    /// The name of the control that created the newest history entry.
    last_control: StoredValue<String>,
    replace_timer: StoredValue<Option<TimeoutHandle>>,
}

impl Router {
    pub fn new() -> Self {
        let route = RwSignal::new(Route::default());
        let router = Self {
            route,
            page: Memo::new(move |_| route.read().page),
            last_control: StoredValue::default(),
            replace_timer: StoredValue::default(),
        };
        router.sync_from_location();
        EventListener::new(&window(), "hashchange", move |_: JsValue| router.sync_from_location())
            .attach_to_owner();
        router
    }

    fn sync_from_location(self) {
        self.cancel_pending_replace();
        self.last_control.set_value(String::new());
        self.route
            .write()
            .apply_hash(&window().location().hash().unwrap_or_default(), is_in_iframe());
    }

    /// Returns a memo of `selector` applied to the query of `page`.
    pub fn create_query_memo<T: PartialEq + Send + Sync + 'static>(
        self,
        page: Page,
        selector: impl Fn(&QueryParams) -> T + Send + Sync + 'static,
    ) -> Memo<T> {
        let query = Memo::new(move |_| self.route.read().query(page).clone());
        Memo::new(move |_| selector(&query.get()))
    }

    /// Applies `change` to the route. Consecutive changes by the same `control`, such as a slider,
    /// share one history entry. If `control` is empty, each change adds an entry.
    pub fn update_route(self, control: &str, change: impl FnOnce(&mut Route)) {
        let mut route = self.route.get_untracked();
        change(&mut route);
        self.navigate(control, route);
    }

    /// [`Self::update_route`] for one page's query.
    pub fn update_query(self, page: Page, control: &str, edit: impl FnOnce(&mut QueryParams)) {
        self.update_route(control, |route| edit(route.query_mut(page)));
    }

    fn navigate(self, control: &str, route: Route) {
        if route == *self.route.read_untracked() {
            return;
        }
        // An iframe shares its history with the parent page, so it must not add entries.
        let replaces_entry =
            is_in_iframe() || !control.is_empty() && *self.last_control.read_value() == control;
        if self.cancel_pending_replace() && !replaces_entry {
            self.replace_history_entry();
        }
        if replaces_entry {
            let timer =
                set_timeout_with_handle(move || self.replace_history_entry(), REPLACE_STATE_DELAY);
            self.replace_timer.set_value(timer.ok());
        } else if let Ok(history) = window().history() {
            _ = history.push_state_with_url(
                &JsValue::NULL,
                "",
                Some(&route.format_hash(route.page)),
            );
        }
        self.last_control.set_value(control.to_owned());
        self.route.set(route);
    }

    fn cancel_pending_replace(self) -> bool {
        self.replace_timer.write_value().take().map(|timer| timer.clear()).is_some()
    }

    fn replace_history_entry(self) {
        if let Ok(history) = window().history() {
            _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&self.current_url()));
        }
    }

    /// The absolute URL of the current view.
    pub fn current_url(self) -> String {
        build_url(&self.route.read_untracked())
    }
}
