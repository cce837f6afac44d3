//! The state of one panel: its detector spec, its result and its colours.

use std::time::Duration;

use leptos::prelude::*;

use crate::data::GROUND_TRUTH_NAME;
use crate::layout::CommunityColouring;
use crate::measure::Stability;
use crate::settings::Spec;
use crate::ui::browser::{IdentityArc, sleep, spawn_abortable_effect};
use crate::ui::state::{AppState, LoadedDataset};
use crate::ui::workers::send_request;
use crate::util::text::format_count;
use crate::worker::{DetectionRequest, DetectionResponse, IMPORTED, StabilityRequest};
use crate::{Error, detect};

/// Detections slower than this are debounced by [`SLIDER_DEBOUNCE`]. Faster ones run immediately.
const DEBOUNCE_THRESHOLD_SECONDS: f64 = 0.04;
const SLIDER_DEBOUNCE: Duration = Duration::from_millis(200);

/// What the node colours encode.
#[derive(Clone, Copy, PartialEq)]
pub enum ColourMode {
    Communities,
    Disagreement,
    Stability,
}

impl ColourMode {
    pub const ALL: [Self; 3] = [Self::Communities, Self::Disagreement, Self::Stability];

    pub fn name(self) -> &'static str {
        match self {
            Self::Communities => "communities",
            Self::Disagreement => "disagreement",
            Self::Stability => "stability",
        }
    }
}

#[derive(Clone, Copy)]
pub struct PanelState {
    pub spec: Memo<Option<Spec>>,
    pub title: Memo<String>,
    /// The latest result on the current dataset. It stays displayed while a newer one is computed.
    pub result: Memo<Option<IdentityArc<DetectionResponse>>>,
    pub colouring: Memo<CommunityColouring>,
    pub stability: RwSignal<Option<IdentityArc<Stability>>>,
    pub progress: RwSignal<Option<f64>>,
    pub error: RwSignal<Option<Error>>,
}

fn is_detector(spec: &Spec) -> bool {
    ![GROUND_TRUTH_NAME, IMPORTED].contains(&spec.name())
}

pub fn format_panel_title(spec: &Spec, dataset: Option<&LoadedDataset>) -> String {
    let imported_name = || {
        let index = spec.get_value("number")?.parse::<usize>().ok()?.checked_sub(1)?;
        Some(dataset?.info.summary.imported.get(index)?.0.as_str())
    };
    let name = match spec.name() {
        GROUND_TRUTH_NAME => "Ground truth",
        IMPORTED => return imported_name().unwrap_or("Imported").to_owned(),
        name => detect::find_descriptor(name).map_or(name, |detector| detector.about.title),
    };
    spec.values().fold(name.to_owned(), |title, (key, value)| format!("{title}, {key} {value}"))
}

impl PanelState {
    /// Creates a panel whose colours match those of `first_panel`, or those of the dataset's
    /// reference communities if it is the first panel.
    pub fn new(
        app: AppState,
        dataset: Memo<Option<IdentityArc<LoadedDataset>>>,
        spec: Memo<Option<Spec>>,
        seed: Memo<u64>,
        colour_mode: Memo<ColourMode>,
        first_panel: Option<Self>,
    ) -> Self {
        let latest = RwSignal::new(
            None::<(IdentityArc<LoadedDataset>, Spec, IdentityArc<DetectionResponse>)>,
        );
        let result = Memo::new(move |_| {
            let (result_dataset, result_spec, result) = latest.get()?;
            (result_dataset == dataset.get()? && result_spec.name() == spec.get()?.name())
                .then_some(result)
        });
        let colouring = Memo::new(move |_| {
            let (result, dataset) = (result.get()?, dataset.get()?);
            let (communities, reference) =
                (&result.detection.communities, &dataset.info.reference_communities);
            Some(
                match first_panel.and_then(|first_panel| {
                    Some((first_panel.result.get()?, first_panel.colouring.get()))
                }) {
                    Some((first_panel, colours)) => CommunityColouring::match_to_reference(
                        communities,
                        &first_panel.detection.communities,
                        &colours,
                    ),
                    None => CommunityColouring::match_to_reference(
                        communities,
                        reference,
                        &CommunityColouring::from_size_order(reference),
                    ),
                },
            )
        });
        let panel = Self {
            spec,
            title: Memo::new(move |_| {
                spec.get()
                    .map(|spec| format_panel_title(&spec, dataset.get().as_deref()))
                    .unwrap_or_default()
            }),
            result,
            colouring: Memo::new(move |_| colouring.get().unwrap_or_default()),
            stability: RwSignal::default(),
            progress: RwSignal::default(),
            error: RwSignal::default(),
        };
        let on_progress = move |fraction| panel.progress.set(Some(fraction));
        spawn_abortable_effect(move || {
            panel.progress.set(None);
            panel.error.set(None);
            let (dataset, request) = (dataset.get()?, DetectionRequest(spec.get()?, seed.get()));
            on_progress(0.0);
            Some(async move {
                if result
                    .get_untracked()
                    .is_some_and(|previous| previous.seconds > DEBOUNCE_THRESHOLD_SECONDS)
                {
                    sleep(SLIDER_DEBOUNCE).await;
                }
                let response = send_request(&request, &dataset.serialized, &on_progress).await;
                panel.progress.set(None);
                panel.error.set(response.as_ref().err().cloned());
                latest.set(
                    response.ok().map(|result| (dataset, request.0, IdentityArc::new(result))),
                );
                app.has_result.set(true);
            })
        });
        spawn_abortable_effect(move || {
            panel.stability.set(None);
            result.get().filter(|_| colour_mode.get() == ColourMode::Stability)?;
            let (dataset, spec, _) = latest.get().filter(|latest| is_detector(&latest.1))?;
            let request = StabilityRequest(DetectionRequest(spec, seed.get_untracked()));
            Some(async move {
                let stability =
                    app.report_error(send_request(&request, &dataset.serialized, &|_| ()).await);
                panel.stability.set(stability.map(IdentityArc::new));
            })
        });
        panel
    }

    /// Returns the community count with the modularity or the stability.
    pub fn format_summary(self, colour_mode: ColourMode) -> Option<String> {
        let result = self.result.get()?;
        let count = format_count(result.detection.communities.len(), "community", "communities");
        let metric_text = match (self.stability.get(), result.quality.modularity) {
            (Some(stability), _) => format!(" · stability {:.2}", stability.compute_mean()),
            _ if colour_mode == ColourMode::Stability && is_detector(&self.spec.get()?) => {
                " · computing stability…".into()
            }
            (_, Ok(modularity)) => format!(" · modularity {modularity:.3}"),
            _ => String::new(),
        };
        Some(count + &metric_text)
    }
}
