//! The state that all pages share: the router, the theme and the toast.

use std::time::Duration;

use leptos::prelude::*;

use super::embed::EmbedState;
use super::theme::CanvasTheme;
use crate::ui::browser::{open_local_storage, spawn_task, watch_media_query};
use crate::ui::router::Router;
use crate::{Error, Result};

const THEME_KEY: &str = "commlab-theme";
const TOAST_DURATION: Duration = Duration::from_secs(8);

#[derive(Clone, PartialEq)]
pub enum Toast {
    Message(String),
    Error(Error),
}

#[derive(Clone, Copy)]
pub struct AppState {
    pub router: Router,
    pub embed: EmbedState,
    pub is_dark: Memo<bool>,
    pub reduced_motion: Signal<bool>,
    /// Set by a page when it displays its first result.
    pub has_result: RwSignal<bool>,
    pub toast: RwSignal<Option<Toast>>,
    dark_preference: RwSignal<Option<bool>>,
}

impl AppState {
    pub fn new() -> Self {
        let stored_theme = open_local_storage().and_then(|store| store.get_item(THEME_KEY).ok()?);
        let dark_preference = RwSignal::new(stored_theme.map(|theme| theme == "dark"));
        let prefers_dark = watch_media_query("(prefers-color-scheme: dark)");
        let router = Router::new();
        let embed = EmbedState::new(router);
        let is_dark = move |_: Option<&bool>| {
            embed
                .dark_theme_override()
                .or(dark_preference.get())
                .unwrap_or_else(|| prefers_dark.get())
        };
        Self {
            router,
            embed,
            is_dark: Memo::new(is_dark),
            reduced_motion: watch_media_query("(prefers-reduced-motion: reduce)"),
            has_result: RwSignal::new(false),
            toast: RwSignal::new(None),
            dark_preference,
        }
    }

    pub fn from_context() -> Self {
        expect_context()
    }

    pub fn canvas_theme(self) -> CanvasTheme {
        CanvasTheme::new(self.is_dark.get())
    }

    pub fn theme_name(self) -> &'static str {
        if self.is_dark.get() { "dark" } else { "light" }
    }

    /// Switches the theme and stores it as the user's preference, unless an embed forces one.
    pub fn toggle_theme(self) {
        if untrack(|| self.embed.dark_theme_override()).is_some() {
            return;
        }
        self.dark_preference.set(Some(!self.is_dark.get_untracked()));
        open_local_storage().map(|store| store.set_item(THEME_KEY, untrack(|| self.theme_name())));
    }

    /// Shows `text` for [`TOAST_DURATION`].
    pub fn show_toast(self, text: &str) {
        let toast = Some(Toast::Message(text.to_owned()));
        self.toast.set(toast.clone());
        let dismiss = move || {
            if self.toast.get_untracked() == toast {
                self.toast.set(None);
            }
        };
        set_timeout(dismiss, TOAST_DURATION);
    }

    /// Returns the `Ok` value. An error is shown in a toast until the user dismisses it.
    pub fn report_error<T>(self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.toast.set(Some(Toast::Error(error)))).ok()
    }

    /// Copies `text` to the clipboard, then shows `confirmation` in a toast.
    pub fn copy_to_clipboard(self, text: String, confirmation: String) {
        spawn_task(async move {
            // The Clipboard API is available only in secure contexts.
            let clipboard = window().is_secure_context().then(|| window().navigator().clipboard());
            match clipboard.map(|clipboard| clipboard.write_text(&text)) {
                Some(write_promise) if write_promise.clone().await.is_ok() => {
                    self.show_toast(&confirmation)
                }
                _ => _ = window().prompt_with_message_and_default("Copy this:", &text),
            }
        });
    }
}
