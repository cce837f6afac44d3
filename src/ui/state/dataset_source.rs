//! A dataset's files with their import options, and their representation in IndexedDB.

use leptos::prelude::window;
use serde::{Deserialize, Serialize};
use web_sys::Url;

use crate::io::{ALL_FILES, Account, Refusal, Request, TableRole};
use crate::lesson::SiteDataset;
use crate::ui::browser::fetch_blob;
use crate::ui::indexed_db::ObjectStore;
use crate::ui::site;
use crate::ui::workers::WorkerClient;
use crate::worker::{DatasetInfo, DatasetLoadRequest, NamedBlob, WasmModule};
use crate::{Error, Result};

#[derive(Clone, Default, PartialEq)]
pub struct DatasetSource {
    pub request: Request,
    pub files: Vec<NamedBlob>,
    /// The URL from which the first file was downloaded.
    pub url: Option<String>,
    /// The manifest entry, for a site dataset.
    pub site_dataset: Option<SiteDataset>,
}

fn resolve_url(url: &str) -> Option<Url> {
    Url::new_with_base(url, &window().location().href().ok()?).ok()
}

pub fn is_same_origin(url: &str) -> bool {
    resolve_url(url).is_some_and(|url| Ok(url.origin()) == window().location().origin())
}

impl DatasetSource {
    /// Creates a source whose file roles the importer infers.
    pub fn from_files(files: Vec<NamedBlob>) -> Self {
        let graph = if let [file] = &files[..] { &file.name } else { ALL_FILES };
        Self { request: Request::new(graph), files, ..Self::default() }
    }

    /// Fetches the files of the site dataset `name`.
    pub async fn from_site(name: &str) -> Result<Self> {
        let (site_dataset, mut files) =
            (site::fetch_manifest().await?.find_dataset(name)?.clone(), Vec::new());
        for file in site_dataset.list_files() {
            files.push(site::fetch_site_file(file).await?);
        }
        Ok(Self {
            request: site_dataset.request.clone(),
            files,
            url: None,
            site_dataset: Some(site_dataset),
        })
    }

    pub async fn from_url(url: &str) -> Result<Self> {
        let parsed_url =
            resolve_url(url).filter(|url| matches!(&*url.protocol(), "http:" | "https:"));
        let path = parsed_url
            .ok_or_else(|| Error::in_file(url, "is not an HTTP or HTTPS URL"))?
            .pathname();
        let name =
            path.rsplit('/').find(|segment| !segment.is_empty()).unwrap_or("download").to_owned();
        let network_error_message = "cannot be fetched: the server is unreachable, or does not \
            allow cross-origin requests (CORS). Download the file, then open it here";
        let blob = fetch_blob(url, url, network_error_message).await?;
        Ok(Self { url: Some(url.to_owned()), ..Self::from_files(vec![NamedBlob { name, blob }]) })
    }

    /// The download URL, if it reproduces this dataset without further files or options.
    pub fn shareable_url(&self) -> Option<&str> {
        self.url.as_deref().filter(|_| self.request == Self::from_files(self.files.clone()).request)
    }

    /// Returns this source with the import option `key` set to `value`.
    pub fn with_option(&self, key: &str, value: &str) -> Result<Self> {
        Ok(Self { request: self.request.with(key, value)?, ..self.clone() })
    }

    /// Returns this source with `file` added, replacing any file of the same name.
    pub fn with_file(&self, role: &str, file: NamedBlob) -> Result<Self> {
        let mut source = self.clone();
        source.files.retain(|existing| existing.name != file.name);
        source.request.communities.retain(|existing| *existing != file.name);
        source.request = source.request.with(role, &file.name)?;
        source.files.push(file);
        Ok(source)
    }

    /// Imports the files in a dedicated worker, whose memory is freed when it terminates.
    pub async fn read_dataset(
        &self,
        progress: &dyn Fn(f64),
    ) -> Result<(DatasetInfo, NamedBlob), Refusal> {
        let request = DatasetLoadRequest(self.request.clone(), self.site_dataset.clone());
        let (info, serialized) = WorkerClient::spawn(WasmModule::Engine)?
            .send_request(&request, &self.files, progress)
            .await?;
        Ok((info?, serialized.expect("the response has the dataset attached")))
    }

    /// Returns the request with each file assigned to the role that `report` inferred.
    pub fn build_explicit_request(&self, report: &Account) -> Request {
        let find_file_name = |file_report: &crate::io::TableReport| {
            let names = self.files.iter().map(|file| &file.name);
            names.filter(|name| file_report.file.starts_with(*name)).max_by_key(|name| name.len())
        };
        let graph = report
            .parts
            .iter()
            .find(|file_report| file_report.role == TableRole::Graph)
            .and_then(find_file_name);
        let Some(graph) = graph.filter(|_| self.request.graph == ALL_FILES) else {
            return self.request.clone();
        };
        let mut request =
            Request { graph: graph.clone(), communities: Vec::new(), ..self.request.clone() };
        for file_report in &report.parts {
            if let Some(file) = find_file_name(file_report).filter(|&file| file != graph) {
                request = request.with(file_report.role.key(), file).unwrap_or(request);
            }
        }
        request
    }
}

/// A [`DatasetSource`] in IndexedDB. It holds the original files, which later builds can import.
#[derive(Clone, Serialize, Deserialize)]
pub struct StoredDataset {
    pub key: String,
    pub title: String,
    /// The [`Request`] as JSON.
    request: String,
    pub files: Vec<NamedBlob>,
}

impl StoredDataset {
    pub fn new(key: &str, title: &str, source: &DatasetSource) -> Self {
        let request = serde_json::to_string(&source.request).expect("a request serializes to JSON");
        Self { key: key.to_owned(), title: title.to_owned(), request, files: source.files.clone() }
    }

    pub fn into_source(self) -> Option<DatasetSource> {
        Some(DatasetSource {
            request: serde_json::from_str(&self.request).ok()?,
            files: self.files,
            ..DatasetSource::default()
        })
    }

    pub async fn save_record(&self) -> Option<()> {
        ObjectStore::Files.put(&self.key, &serde_wasm_bindgen::to_value(self).ok()?).await
    }

    pub async fn load_record(key: &str) -> Option<Self> {
        serde_wasm_bindgen::from_value(ObjectStore::Files.get(key).await?).ok()
    }

    pub async fn load_all_records() -> Vec<Self> {
        let values = ObjectStore::Files.get_all().await.unwrap_or_default();
        values.into_iter().filter_map(|value| serde_wasm_bindgen::from_value(value).ok()).collect()
    }
}
