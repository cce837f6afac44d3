//! The state of a lesson's figures: their control values from the URL, and the worker's output.

use leptos::prelude::*;

use crate::lesson::{CURRENT_DATASET, ControlValues, FigureSpec, FigureValue, RenderedFigure};
use crate::ui::browser::{IdentityArc, spawn_abortable_effect};
use crate::ui::route::{Page, QueryParams};
use crate::ui::state::{AppState, DatasetContext, LoadedDataset};
use crate::ui::workers::send_request_to_module;
use crate::worker::{FigureRenderRequest, FigureRenderResponse, WasmModule};
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub struct FigureState {
    pub app: AppState,
    pub spec: StoredValue<FigureSpec>,
    /// The control values that this figure depends on.
    pub control_values: Memo<ControlValues>,
    pub rendered: RwSignal<Option<IdentityArc<RenderedFigure>>>,
    pub error: RwSignal<Option<Error>>,
    /// Whether `rendered` is out of date with respect to the inputs.
    pub is_busy: Memo<bool>,
    pub progress: RwSignal<Option<f64>>,
    /// Whether the figure uses the dataset that the student has opened.
    pub uses_current_dataset: RwSignal<bool>,
    /// The most recently required dataset, with its name in the figure's spec.
    provided_dataset: StoredValue<Option<(String, IdentityArc<LoadedDataset>)>>,
}

impl FigureState {
    pub fn new(app: AppState, spec: &FigureSpec) -> Self {
        let (data, spec) = (DatasetContext::from_context(), StoredValue::new(spec.clone()));
        let control_values = app.router.create_query_memo(Page::Learn, move |query| {
            let depends_on_key =
                |key: &str| spec.try_read_value().is_some_and(|spec| spec.depends_on_key(key));
            let mut control_values = ControlValues::new();
            control_values
                .extend(query.pairs().iter().filter(|pair| depends_on_key(&pair.0)).cloned());
            control_values
        });
        let (uses_current_dataset, progress) = (RwSignal::new(false), RwSignal::new(None));
        let desired_inputs = Memo::new(move |_| {
            (control_values.get(), uses_current_dataset.get().then(|| data.dataset.get()))
        });
        let is_running = RwSignal::new(true);
        // Let a fast render finish first, so that a dragged slider shows frames and terminates no
        // worker.
        let requested_inputs =
            Memo::new(move |previous: Option<&(ControlValues, _)>| match previous {
                Some(previous) if is_running.get() && progress.read().is_none() => previous.clone(),
                _ => desired_inputs.get(),
            });
        let state = Self {
            app,
            spec,
            control_values,
            rendered: RwSignal::default(),
            error: RwSignal::default(),
            is_busy: Memo::new(move |_| {
                is_running.get() || requested_inputs.get() != desired_inputs.get()
            }),
            progress,
            uses_current_dataset,
            provided_dataset: StoredValue::default(),
        };
        spawn_abortable_effect(move || {
            let (control_values, current_dataset) = requested_inputs.get();
            is_running.set(true);
            Some(async move {
                let result = state.request_render(control_values, current_dataset.flatten()).await;
                state.error.set(result.as_ref().err().cloned());
                state.rendered.set(result.ok().flatten().map(IdentityArc::new));
                progress.set(None);
                is_running.set(false);
            })
        });
        state
    }

    /// Renders the figure in a worker. Returns `Ok(None)` while the student's dataset is loading.
    async fn request_render(
        self,
        control_values: ControlValues,
        current_dataset: Option<IdentityArc<LoadedDataset>>,
    ) -> Result<Option<RenderedFigure>> {
        let mut provided_dataset =
            current_dataset.map(|dataset| (CURRENT_DATASET.to_owned(), dataset));
        provided_dataset = provided_dataset.or(self.provided_dataset.get_value());
        loop {
            let (name, dataset) = provided_dataset.unzip();
            let request = FigureRenderRequest {
                figure: self.spec.get_value(),
                control_values: control_values.clone(),
                dataset_name: name,
            };
            let progress = |fraction| self.progress.set(Some(fraction));
            let serialized = dataset.as_ref().map(|dataset| &dataset.serialized);
            let required_name =
                match send_request_to_module(WasmModule::Engine, &request, serialized, &progress)
                    .await?
                    .0
                {
                    FigureRenderResponse::DatasetRequired(required_name) => required_name,
                    FigureRenderResponse::Rendered(mut rendered) => {
                        let site_dataset =
                            dataset.as_ref().and_then(|dataset| dataset.site_dataset());
                        rendered.data_description.extend(
                            site_dataset.map(|site_dataset| format!(" {}", site_dataset.credit)),
                        );
                        return Ok(Some(*rendered));
                    }
                };
            self.uses_current_dataset.set(required_name.as_deref() == Some(CURRENT_DATASET));
            provided_dataset = match required_name {
                Some(name) if name == CURRENT_DATASET => return Ok(None),
                Some(name) => {
                    Some((name.clone(), IdentityArc::new(LoadedDataset::from_site(&name).await?)))
                }
                None => None,
            };
            self.provided_dataset.set_value(provided_dataset.clone());
        }
    }

    /// Applies `selector` to the rendered figure, if there is one.
    pub fn with_rendered_figure<T>(
        self,
        selector: impl FnOnce(&RenderedFigure) -> Option<T>,
    ) -> Option<T> {
        self.rendered.read().as_deref().and_then(selector)
    }

    /// The URL's value for `control`.
    pub fn control_value(self, control: &str) -> Option<String> {
        self.control_values.read().get(&self.spec.read_value().format_control_key(control)).cloned()
    }

    pub fn set_control_value(self, control: &str, value: String) {
        let key = self.spec.read_value().format_control_key(control);
        self.app.router.update_query(Page::Learn, &key, |query| query.set(&key, value));
    }

    /// Removes this figure's control values from `query`.
    pub fn clear_control_values(self, query: &mut QueryParams) {
        let (control_values, prefix) =
            (self.control_values.get_untracked(), self.spec.read_value().format_control_key(""));
        let figure_keys =
            control_values.keys().map(String::as_str).filter(|key| key.starts_with(&prefix));
        query.remove(&Vec::from_iter(figure_keys));
    }
}

/// All the figures of a lesson.
#[derive(Clone, Copy)]
pub struct FigureStates(StoredValue<Vec<FigureState>>);

impl FigureStates {
    pub fn new(states: Vec<FigureState>) -> Self {
        Self(StoredValue::new(states))
    }

    pub fn to_vec(self) -> Vec<FigureState> {
        self.0.get_value()
    }

    /// Returns the figure whose name prefixes `name`, a URL key or a value name.
    pub fn find_figure(self, name: &str) -> Option<FigureState> {
        self.to_vec()
            .into_iter()
            .find(|state| name.starts_with(&state.spec.read_value().format_control_key("")))
    }

    /// Returns the value whose `name` has the form `figure.value`.
    pub fn find_value(self, name: &str) -> Option<FigureValue> {
        self.find_figure(name)?
            .with_rendered_figure(|rendered| rendered.find_value(name.split_once('.')?.1).cloned())
    }

    /// Returns the text that replaces the placeholder `name` in a lesson.
    pub fn format_value(self, name: &str) -> String {
        match self.find_value(name) {
            Some(value) => value.text,
            None if self.find_figure(name).is_some_and(|state| state.rendered.read().is_none()) => {
                "…".to_owned()
            }
            None => format!("[unknown value {name}]"),
        }
    }
}
