//! The dataset that the URL names: a sample, a site dataset, local files or a remote file.

use leptos::prelude::*;

use super::app::AppState;
use super::dataset_source::{DatasetSource, StoredDataset, is_same_origin};

use crate::data::SAMPLE_PREFIX;
use crate::io::Request;
use crate::lesson::{DEFAULT_LESSON_SAMPLE, SITE_PREFIX, SiteDataset};
use crate::settings::Spec;
use crate::study::Study;
use crate::task::{self, TaskDescriptor};
use crate::ui::browser::{IdentityArc, spawn_abortable_effect};
use crate::ui::route::{Page, QueryParams, Route};
use crate::ui::workers::send_request_with_attachment;
use crate::worker::{DatasetInfo, NamedBlob, SampleGenerationRequest};
use crate::{Error, Result};

pub const LOCAL_PREFIX: &str = "local:";
const URL_PREFIX: &str = "url:";
const DEFAULT_EXPLORE_SAMPLE: &str = "les-miserables";

/// A dataset that workers can use.
pub struct LoadedDataset {
    /// The value of `data` in the URL.
    name: String,
    pub source: DatasetSource,
    /// The postcard-serialized dataset that is sent to workers.
    pub serialized: NamedBlob,
    pub info: DatasetInfo,
}

impl LoadedDataset {
    async fn read_source(
        name: String,
        source: DatasetSource,
        progress: &dyn Fn(f64),
    ) -> Result<Self> {
        let (info, serialized) =
            source.read_dataset(progress).await.map_err(|import_error| import_error.error)?;
        Ok(Self { name, source, serialized, info })
    }

    /// Loads the site dataset `name`, which includes the `site:` prefix.
    pub async fn from_site(name: &str) -> Result<Self> {
        let source = DatasetSource::from_site(name.trim_start_matches(SITE_PREFIX)).await?;
        Self::read_source(name.to_owned(), source, &|_| ()).await
    }

    pub fn site_dataset(&self) -> Option<&SiteDataset> {
        self.source.site_dataset.as_ref()
    }

    /// Returns the request with which the CLI would load the same dataset.
    pub fn to_request(&self) -> Request {
        self.source.build_explicit_request(&self.info.import_report)
    }

    pub fn find_sample(&self) -> Option<&'static crate::data::SampleDescriptor> {
        let spec = self
            .source
            .request
            .parse_sample_spec()
            .ok()?
            .filter(|_| self.site_dataset().is_none())?;
        crate::data::list_samples().into_iter().find(|sample| sample.about.name == spec.name())
    }

    pub fn lacks_required_data(&self, task: &TaskDescriptor) -> bool {
        task.check_required_data(&self.info.summary).is_err()
    }

    pub fn title(&self) -> String {
        self.find_sample().map_or(&*self.info.summary.name, |sample| sample.about.title).to_owned()
    }
}

/// The reason that no dataset is available.
#[derive(Clone, PartialEq)]
pub enum DatasetLoadStatus {
    Loading,
    /// The URL names local files that this browser has not stored.
    MissingFiles,
    /// The URL names a file on another host, which is fetched only with the user's consent.
    AwaitingConsent(String),
    /// The files were fetched but could not be imported. The source allows a retry with a hint.
    ImportFailed(Box<DatasetSource>, Error),
    Failed(Error),
}

/// The open tab of the dataset dialog.
#[derive(Clone, Copy, PartialEq)]
pub enum DatasetDialogTab {
    Samples,
    Import,
}

#[derive(Clone, Copy)]
pub struct DatasetContext {
    pub app: AppState,
    /// The dataset that the URL names, once it is loaded.
    pub dataset: Memo<Option<IdentityArc<LoadedDataset>>>,
    pub name: Memo<String>,
    pub last_loaded: RwSignal<Option<IdentityArc<LoadedDataset>>>,
    pub load_status: RwSignal<DatasetLoadStatus>,
    pub progress: RwSignal<Option<f64>>,
    /// The sources opened in this session, so that Back works even if IndexedDB is unavailable.
    session_sources: StoredValue<Vec<(String, DatasetSource)>>,
    pub allowed_url: RwSignal<Option<String>>,
    pub dialog_tab: RwSignal<Option<DatasetDialogTab>>,
    /// The source that the dialog is importing.
    pub pending_source: RwSignal<Option<DatasetSource>>,
    /// Whether an import option was edited since the dialog opened, which keeps the dialog open.
    pub is_reviewing: StoredValue<bool>,
}

/// Returns the name of the default sample of the task in `query`.
fn select_sample_for_task(query: &QueryParams) -> &'static str {
    let task = query.get::<Spec>("task").unwrap_or_else(|| Study::default().task);
    task::find_descriptor(task.name()).unwrap_or(task::CATALOGUE[0]).sample
}

/// Returns the `data` value of `route`, or the default sample of its page.
fn resolve_dataset_name(route: &Route) -> String {
    let default_sample = || match route.page {
        Page::Explore => DEFAULT_EXPLORE_SAMPLE,
        Page::Learn => DEFAULT_LESSON_SAMPLE,
        Page::Compare => select_sample_for_task(route.query(Page::Compare)),
    };
    route.data.clone().unwrap_or_else(|| format!("{SAMPLE_PREFIX}{}", default_sample()))
}

impl DatasetContext {
    pub fn new(app: AppState) -> Self {
        let name = Memo::new(move |_| resolve_dataset_name(&app.router.route.read()));
        let last_loaded = RwSignal::new(None::<IdentityArc<LoadedDataset>>);
        let data = Self {
            app,
            dataset: Memo::new(move |_| {
                last_loaded.get().filter(|dataset| dataset.name == *name.read())
            }),
            name,
            last_loaded,
            load_status: RwSignal::new(DatasetLoadStatus::Loading),
            progress: RwSignal::new(None),
            session_sources: StoredValue::default(),
            allowed_url: RwSignal::default(),
            dialog_tab: RwSignal::default(),
            pending_source: RwSignal::default(),
            is_reviewing: StoredValue::default(),
        };
        spawn_abortable_effect(move || {
            let (name, allowed_url) = (name.get(), data.allowed_url.get());
            data.load_status.set(DatasetLoadStatus::Loading);
            data.progress.set(Some(0.0));
            data.dataset.get_untracked().is_none().then_some(async move {
                match data.load_dataset(name, allowed_url).await {
                    Ok(dataset) => last_loaded.set(Some(IdentityArc::new(dataset))),
                    Err(load_status) => data.load_status.set(load_status),
                }
            })
        });
        data
    }

    pub fn from_context() -> Self {
        expect_context()
    }

    pub fn is_local(self) -> bool {
        self.name.read().starts_with(LOCAL_PREFIX)
    }

    pub fn select_sample(self, control: &str, spec: &str) {
        self.app
            .router
            .update_route(control, |route| route.set_data(Some(format!("{SAMPLE_PREFIX}{spec}"))));
    }

    async fn load_dataset(
        self,
        name: String,
        allowed_url: Option<String>,
    ) -> Result<LoadedDataset, DatasetLoadStatus> {
        let progress = |fraction| self.progress.set(Some(fraction));
        let session_entry =
            self.session_sources.read_value().iter().find(|entry| entry.0 == name).cloned();
        let source = if let Some((_, source)) = session_entry {
            source
        } else if let Some(key) = name.strip_prefix(LOCAL_PREFIX) {
            StoredDataset::load_record(key)
                .await
                .and_then(StoredDataset::into_source)
                .ok_or(DatasetLoadStatus::MissingFiles)?
        } else if let Some(url) = name.strip_prefix(URL_PREFIX) {
            if !is_same_origin(url) && allowed_url.as_deref() != Some(url) {
                return Err(DatasetLoadStatus::AwaitingConsent(url.to_owned()));
            }
            DatasetSource::from_url(url).await.map_err(DatasetLoadStatus::Failed)?
        } else if let Some(site_name) = name.strip_prefix(SITE_PREFIX) {
            DatasetSource::from_site(site_name).await.map_err(DatasetLoadStatus::Failed)?
        } else {
            return load_sample(name, &progress).await.map_err(DatasetLoadStatus::Failed);
        };
        LoadedDataset::read_source(name, source.clone(), &progress)
            .await
            .map_err(|error| DatasetLoadStatus::ImportFailed(Box::new(source), error))
    }

    /// Makes an imported source the URL's dataset, and stores local files in IndexedDB.
    pub async fn activate_dataset(
        self,
        source: DatasetSource,
        info: DatasetInfo,
        serialized: NamedBlob,
    ) {
        let local_name = format!("{LOCAL_PREFIX}{}", serialized.name);
        let name = source.shareable_url().map_or(local_name, |url| format!("{URL_PREFIX}{url}"));
        let stored = StoredDataset::new(&serialized.name, &info.summary.name, &source);
        if name.starts_with(LOCAL_PREFIX) && stored.save_record().await.is_none() {
            self.app.show_toast(
                "The browser could not store these files, so they will be lost on reload.",
            );
        }
        self.session_sources.write_value().insert(0, (name.clone(), source.clone()));
        self.last_loaded.set(Some(IdentityArc::new(LoadedDataset {
            name: name.clone(),
            source,
            serialized,
            info,
        })));
        self.app.router.update_route("", |route| route.set_data(Some(name)));
    }

    /// Reimports the current dataset with `file` added. `role` is a key of [`Request`].
    pub fn add_file(self, role: &str, file: NamedBlob) {
        let source =
            self.dataset.get_untracked().map(|dataset| dataset.source.with_file(role, file));
        if let Some(source) = source.and_then(|source| self.app.report_error(source)) {
            self.start_import(source);
        }
    }

    /// Reimports `source` with the [`Request`] option `key` set to `value`.
    pub fn reimport_dataset_with_option(self, source: &DatasetSource, key: &str, value: &str) {
        if let Some(source) = self.app.report_error(source.with_option(key, value)) {
            self.start_import(source);
        }
    }

    pub fn start_import(self, source: DatasetSource) {
        self.pending_source.set(Some(source));
        self.dialog_tab.set(Some(DatasetDialogTab::Import));
    }
}

async fn load_sample(name: String, progress: &dyn Fn(f64)) -> Result<LoadedDataset> {
    let request = Request::new(&name);
    let spec = request.parse_sample_spec()?.ok_or_else(|| {
        Error::Setting(format!(
            "the URL's data value \"{name}\" must start with sample:, site:, url: or local:"
        ))
    })?;
    let (info, serialized) =
        send_request_with_attachment(&SampleGenerationRequest(spec), None, progress).await?;
    let serialized = serialized.expect("the response has the dataset attached");
    Ok(LoadedDataset {
        name,
        source: DatasetSource { request, ..DatasetSource::default() },
        serialized,
        info,
    })
}
