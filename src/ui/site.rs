//! Fetches the site's editable content (manifest, lessons, datasets) and caches it for offline use.

use futures::future::join_all;
use leptos::prelude::window;
use wasm_bindgen::JsCast;

use crate::error::ErrorCause;
use crate::lesson::{Lesson, MANIFEST_FILE, SiteManifest};
use crate::ui::browser::fetch_blob;
use crate::ui::workers::send_request_to_module;
use crate::worker::{LessonParseRequest, ManifestParseRequest, NamedBlob, WasmModule};
use crate::{Error, Result};

/// The manifest, and each lesson with its name.
pub struct SiteContent {
    pub site: SiteManifest,
    pub lessons: Vec<(String, Result<Lesson>)>,
    /// The URL of every file that the lessons need.
    file_urls: Vec<String>,
}

fn encode_file_url(file: &str) -> String {
    String::from(js_sys::encode_uri_component(file)).replace("%2F", "/")
}

/// Fetches the file at the path `name`, relative to the site's root.
pub async fn fetch_site_file(name: &str) -> Result<NamedBlob> {
    const NETWORK_ERROR_MESSAGE: &str =
        "cannot be fetched. Check the connection, and reload the page";
    const NOT_FOUND: ErrorCause = ErrorCause::HttpStatus(404);
    const NOT_FOUND_MESSAGE: &str =
        "not found (HTTP 404). Copy the file into the site under exactly this case-sensitive name";
    match fetch_blob(&encode_file_url(name), name, NETWORK_ERROR_MESSAGE).await {
        Ok(blob) => Ok(NamedBlob { name: name.to_owned(), blob }),
        Err(error) if error.root_cause() == Some(&NOT_FOUND) => {
            Err(Error::in_file(name, NOT_FOUND_MESSAGE).with_cause(NOT_FOUND))
        }
        Err(error) => Err(error),
    }
}

pub async fn fetch_manifest() -> Result<SiteManifest> {
    let file = fetch_site_file(MANIFEST_FILE).await?;
    Ok(send_request_to_module(WasmModule::Engine, &ManifestParseRequest, Some(&file), &|_| ())
        .await?
        .0)
}

async fn fetch_lesson(name: &str) -> Result<(Lesson, Vec<String>)> {
    let file = fetch_site_file(&SiteManifest::build_lesson_path(name)).await?;
    Ok(send_request_to_module(WasmModule::Engine, &LessonParseRequest, Some(&file), &|_| ())
        .await?
        .0)
}

impl SiteContent {
    pub async fn fetch_all() -> Result<Self> {
        let site = fetch_manifest().await?;
        let (mut lessons, mut file_urls) = (Vec::new(), vec![MANIFEST_FILE.to_owned()]);
        for (name, result) in
            site.lesson_names().zip(join_all(site.lesson_names().map(fetch_lesson)).await)
        {
            let result = result.map(|(lesson, datasets)| {
                let site_datasets = datasets.iter().filter_map(|name| site.find_dataset(name).ok());
                file_urls.extend(
                    site_datasets.flat_map(|dataset| dataset.list_files()).map(encode_file_url),
                );
                file_urls.extend(lesson.images.iter().chain([&lesson.file]).cloned());
                lesson
            });
            lessons.push((name.to_owned(), result));
        }
        Ok(Self { site, lessons, file_urls })
    }
}

/// Registers the service worker and sends it the content URLs. Returns `None` if a step fails, in
/// which case the site still works online.
pub async fn precache_site_content() -> Option<()> {
    let navigator = window().navigator();
    js_sys::Reflect::has(&navigator, &"serviceWorker".into())
        .ok()
        .filter(|&is_supported| is_supported)?;
    navigator.service_worker().register("sw.js").await.ok()?;
    let registration = navigator.service_worker().ready().ok()?.await.ok()?;
    let service_worker =
        registration.unchecked_into::<web_sys::ServiceWorkerRegistration>().active()?;
    service_worker
        .post_message(&SiteContent::fetch_all().await.ok()?.file_urls.join("\n").into())
        .ok()
}
