//! Wrappers around browser APIs: tasks, event listeners, downloads, `fetch` and storage.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, abortable};
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{
    Blob, BlobPropertyBag, CanvasRenderingContext2d, EventTarget, HtmlAnchorElement,
    HtmlCanvasElement, ResizeObserver, Url,
};

use crate::error::ErrorCause;
use crate::worker::check_input_size;
use crate::{Error, Result};

/// An `Arc` compared by pointer identity, so that cloning and comparing are O(1).
#[derive(Default)]
pub struct IdentityArc<T>(Arc<T>);

impl<T> IdentityArc<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Clone for IdentityArc<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for IdentityArc<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for IdentityArc<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Spawns the future that `create_future` returns, and respawns it when a signal that
/// `create_future` read changes. The stale future is dropped, which terminates its workers.
pub fn spawn_abortable_effect<F: Future<Output = ()> + 'static>(
    create_future: impl Fn() -> Option<F> + 'static,
) {
    fn spawn_boxed_effect(create_future: Box<dyn Fn() -> Option<LocalBoxFuture<'static, ()>>>) {
        Effect::new(move |_| {
            if let Some((future, handle)) = create_future().map(abortable) {
                on_cleanup(move || handle.abort());
                spawn_task(future.map(drop));
            }
        });
    }
    spawn_boxed_effect(Box::new(move || create_future().map(FutureExt::boxed_local)));
}

pub fn spawn_task(future: impl Future<Output = ()> + 'static) {
    wasm_bindgen_futures::spawn_local(future.boxed_local());
}

pub async fn sleep(duration: Duration) {
    let (sender, receiver) = futures::channel::oneshot::channel();
    set_timeout(move || _ = sender.send(()), duration);
    _ = receiver.await;
}

/// An event handler that is removed when dropped.
pub struct EventListener {
    target: EventTarget,
    event: &'static str,
    handler: Closure<dyn FnMut(JsValue)>,
}

impl EventListener {
    pub fn new<E: JsCast>(
        target: &EventTarget,
        event: &'static str,
        mut callback: impl FnMut(E) + 'static,
    ) -> Self {
        let callback: Box<dyn FnMut(JsValue)> =
            Box::new(move |event| callback(event.unchecked_into()));
        let handler = Closure::wrap(callback);
        _ = target.add_event_listener_with_callback(event, handler.as_ref().unchecked_ref());
        Self { target: target.clone(), event, handler }
    }

    /// Ties the listener's lifetime to the current reactive owner.
    pub fn attach_to_owner(self) {
        StoredValue::new_local(self);
    }
}

impl Drop for EventListener {
    fn drop(&mut self) {
        let handler = self.handler.as_ref().unchecked_ref();
        _ = self.target.remove_event_listener_with_callback(self.event, handler);
    }
}

/// Returns a signal of whether the media query `query` matches.
pub fn watch_media_query(query: &str) -> Signal<bool> {
    let is_match = RwSignal::new(false);
    if let Ok(Some(list)) = window().match_media(query) {
        is_match.set(list.matches());
        EventListener::new(&list.clone(), "change", move |_: JsValue| is_match.set(list.matches()))
            .attach_to_owner();
    }
    is_match.into()
}

/// Returns a signal of the size of `host` in CSS pixels.
pub fn watch_element_size(host: NodeRef<Div>) -> RwSignal<[f32; 2]> {
    let size = RwSignal::new([0.0; 2]);
    Effect::new(move |_| {
        let host = host.get()?;
        let observed = host.clone();
        let on_resize = Closure::<dyn FnMut()>::new(move || {
            size.try_set([observed.client_width() as f32, observed.client_height() as f32]);
        });
        let observer = ResizeObserver::new(on_resize.as_ref().unchecked_ref()).ok()?;
        observer.observe(&host);
        on_cleanup(move || observer.disconnect());
        Some(on_resize)
    });
    size
}

pub fn create_text_blob(text: &str, media_type: &str) -> Blob {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    Blob::new_with_str_sequence_and_options(&js_sys::Array::of1(&text.into()), &options)
        .expect("a string is a valid blob part")
}

/// Downloads `blob` as `file_name`.
pub fn download_blob(file_name: &str, blob: &Blob) {
    let Ok(url) = Url::create_object_url_with_blob(blob) else { return };
    let link: HtmlAnchorElement = create_element("a");
    link.set_href(&url);
    link.set_download(file_name);
    link.click();
    set_timeout(move || _ = Url::revoke_object_url(&url), Duration::from_secs(60));
}

pub fn download_text(file_name: &str, text: &str) {
    download_blob(file_name, &create_text_blob(text, "application/octet-stream"));
}

pub fn create_element<T: JsCast>(tag: &str) -> T {
    document().create_element(tag).expect("the tag is valid").unchecked_into()
}

/// Returns `text` as lowercase words joined by hyphens, for use in a file name.
pub fn slugify(text: &str) -> String {
    let words =
        text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

/// Returns the site's build version.
pub fn read_site_version() -> String {
    document().body().and_then(|body| body.get_attribute("data-version")).unwrap_or_default()
}

/// Fetches `url`, revalidating any cached copy. Other hosts receive no cookie and no referrer.
///
/// Errors are reported for `file_name`. A network or CORS failure has `network_error_message`, and
/// an unsuccessful response has the cause [`ErrorCause::HttpStatus`].
pub async fn fetch_blob(url: &str, file_name: &str, network_error_message: &str) -> Result<Blob> {
    let options = web_sys::RequestInit::new();
    options.set_referrer_policy(web_sys::ReferrerPolicy::NoReferrer);
    options.set_cache(web_sys::RequestCache::NoCache);
    let to_network_error = |_| Error::in_file(file_name, network_error_message);
    let response =
        window().fetch_with_str_and_init(url, &options).await.map_err(to_network_error)?;
    let response: web_sys::Response = response.unchecked_into();
    if !response.ok() {
        let status = response.status();
        let message = format!("the server returned HTTP {status} {}", response.status_text());
        let error = Error::in_file(file_name, message.trim_end());
        return Err(error.with_cause(ErrorCause::HttpStatus(status)));
    }
    let length = response.headers().get("content-length").ok().flatten();
    check_input_size(file_name, length.and_then(|length| length.parse().ok()).unwrap_or(0.0))?;
    Ok(response.blob().map_err(to_network_error)?.await.map_err(to_network_error)?.unchecked_into())
}

pub fn acquire_2d_context(canvas: &HtmlCanvasElement) -> CanvasRenderingContext2d {
    canvas.get_context("2d").ok().flatten().expect("a new canvas has a 2D context").unchecked_into()
}

pub fn set_document_title(title: &str) {
    document().set_title(&format!("{title} · commlab"));
}

/// Returns `localStorage`, or `None` if the browser denies access.
pub fn open_local_storage() -> Option<web_sys::Storage> {
    window().local_storage().ok()?
}

pub async fn read_blob_text(blob: &Blob) -> Option<String> {
    blob.text().await.ok()?.as_string()
}

/// Returns a unique element id.
pub fn generate_element_id() -> String {
    use std::sync::atomic::{AtomicU32, Ordering};
    static NEXT_ID: AtomicU32 = AtomicU32::new(0);
    format!("part-{}", NEXT_ID.fetch_add(1, Ordering::Relaxed))
}
