//! The state of the Compare page.

use leptos::prelude::*;

use crate::settings::{AUTO, Spec};
use crate::study::{MemoryJobCache, Plan, Results, Study, StudyProgress};
use crate::ui::browser::IdentityArc;
use crate::ui::route::{Page, QueryParams};
use crate::ui::state::{AppState, DatasetContext, LoadedDataset};
use crate::{Result, task};

/// Capacity of the cache of finished jobs, which lets an edited study rerun only the changed jobs.
const JOB_CACHE_BYTES: usize = 128 << 20;
/// The URL value of `detector` for a study that has only imported communities.
const NO_DETECTOR: &str = "none";

/// A study and its dataset.
#[derive(Clone, PartialEq)]
pub(super) struct StudySetup {
    pub(super) dataset: IdentityArc<LoadedDataset>,
    pub(super) study: Study,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RunPhase {
    /// Looking up stored results, or about to start.
    Preparing,
    /// The dataset exceeds the auto-run threshold, so the user must start the run.
    AwaitingStart,
    Running,
    Cancelled,
    Finished,
}

/// The state of the Compare page.
#[derive(Clone, Copy)]
pub struct CompareState {
    pub(super) app: AppState,
    pub(super) data: DatasetContext,
    pub(super) study: Memo<Result<Study>>,
    /// The most recently displayed setup, or the reason that it cannot run.
    pub(super) setup: Memo<Option<Result<StudySetup>>>,
    /// The name of the results file that is displayed instead of the setup's results.
    pub(super) results_file: Memo<Option<String>>,
    /// The name and text of the last opened results file, so that it displays without IndexedDB.
    pub(super) opened_file: RwSignal<Option<(String, String)>>,
    pub(super) phase: RwSignal<RunPhase>,
    pub(super) status: RwSignal<StudyProgress>,
    pub(super) results: RwSignal<Option<IdentityArc<Results>>>,
    /// The setup that the user last started (`true`) or cancelled (`false`).
    pub(super) run_request: RwSignal<Option<(StudySetup, bool)>>,
    pub(super) job_cache: StoredValue<MemoryJobCache>,
}

fn parse_study_query(query: &QueryParams) -> Result<Study> {
    let defaults = Study::default();
    let detector_specs = query.get_all("detector");
    let detectors =
        detector_specs.iter().filter(|&name| name != NO_DETECTOR).map(|spec| spec.parse());
    Ok(Study {
        task: query
            .get_all("task")
            .first()
            .map_or(Ok(defaults.task.clone()), |spec| spec.parse())?,
        detectors: if detector_specs.is_empty() {
            defaults.detectors.clone()
        } else {
            detectors.collect::<Result<_>>()?
        },
        variants: query.get_all("variant"),
        folds: query.get("folds").unwrap_or(defaults.folds),
        repeats: query.get("repeats").unwrap_or(defaults.repeats),
        seed: query.get("seed").unwrap_or(defaults.seed),
        ..defaults
    })
}

impl CompareState {
    pub fn new(app: AppState, data: DatasetContext) -> Self {
        let router = app.router;
        let requested = router.create_query_memo(Page::Compare, |query| {
            let study = parse_study_query(query);
            let is_automatic = study.as_ref().is_ok_and(|study| study.task.name() == AUTO);
            (study, is_automatic || query.get_all("task").is_empty())
        });
        // If the URL names no task, the default is one that the dataset supports.
        let default_task =
            Memo::new(move |previous: Option<&Option<&str>>| match data.dataset.get() {
                Some(dataset) => Some(
                    task::choose_default_task(&dataset.info.summary, Study::default().folds)
                        .about
                        .name,
                ),
                None => previous.copied().flatten(),
            });
        let study = Memo::new(move |_| match (requested.get(), default_task.get()) {
            ((Ok(study), true), Some(task)) => Ok(Study { task: Spec::from_name(task), ..study }),
            ((study, _), _) => study,
        });
        let results_file = router.create_query_memo(Page::Compare, |query| query.get("results"));
        let setup = Memo::new(move |previous: Option<&Option<Result<StudySetup>>>| {
            if router.page.get() != Page::Compare || results_file.read().is_some() {
                return previous.cloned().flatten();
            }
            let dataset = data.dataset.get()?;
            Some(study.get().and_then(|study| {
                let setup = StudySetup {
                    study: Study { data: Some(dataset.to_request()), ..study },
                    dataset,
                };
                setup.build_plan().map(|_| setup)
            }))
        });
        Self {
            app,
            data,
            study,
            setup,
            results_file,
            opened_file: RwSignal::default(),
            phase: RwSignal::new(RunPhase::Preparing),
            status: RwSignal::default(),
            results: RwSignal::default(),
            run_request: RwSignal::default(),
            job_cache: StoredValue::new(MemoryJobCache::new(JOB_CACHE_BYTES)),
        }
    }

    pub(super) fn update_query(self, control: &str, edit: impl FnOnce(&mut QueryParams)) {
        // Write the displayed task to the URL, so that the edit means the same on another dataset.
        let task = self.study.get_untracked().map(|study| study.task);
        self.app.router.update_query(Page::Compare, control, |query| {
            query.remove(&["results", "study"]);
            _ = task.map(|task| query.set("task", task));
            edit(query);
        });
    }

    /// Applies `edit` to the study and writes its detector list to the URL.
    pub(super) fn update_detectors(self, control: &str, edit: impl FnOnce(&mut Study)) {
        let mut study = self.study.get_untracked().unwrap_or_default();
        edit(&mut study);
        let mut specs: Vec<String> = study.detectors.iter().map(Spec::to_string).collect();
        specs.extend(study.detectors.is_empty().then(|| NO_DETECTOR.to_owned()));
        self.update_query(control, |query| query.set_all("detector", specs));
    }

    pub(super) fn runnable_setup(self) -> Option<StudySetup> {
        self.setup.get()?.ok()
    }

    pub(super) fn request_run(self, should_run: bool) {
        self.run_request.set(untrack(|| self.runnable_setup()).map(|setup| (setup, should_run)));
    }
}

impl StudySetup {
    pub(super) fn build_plan(&self) -> Result<Plan> {
        Plan::new(&self.study, self.dataset.info.summary.clone())
    }
}
