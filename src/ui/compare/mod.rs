//! The Compare page: the study form, the run status and the results.

mod correlations;
mod prediction_view;
mod results;
mod run;
mod saved;
mod setup;
mod state;

use leptos::prelude::*;

pub use state::CompareState;

use crate::study::StudyProgress;
use crate::task;
use crate::ui::data::{DatasetCard, DatasetPlaceholder};
use crate::ui::widgets::{Button, ProgressBar, render_error, render_paragraph};
use state::RunPhase;

/// Shows the run's progress. One button starts, cancels and resumes, so it retains keyboard focus.
#[component]
fn RunStatusBar(compare: CompareState) -> impl IntoView {
    let phase = Memo::new(move |_| compare.phase.get());
    let has_failures =
        Memo::new(move |_| compare.results.read().as_deref().is_some_and(run::has_failures));
    let status_text = move || {
        let StudyProgress { finished_count, job_count, running, remaining_time, .. } =
            compare.status.get();
        match phase.get() {
            RunPhase::Preparing => "Starting…".to_owned(),
            RunPhase::AwaitingStart => {
                "Ready. The comparison runs in this browser, and shows scores as folds finish."
                    .to_owned()
            }
            RunPhase::Running => {
                let remaining = remaining_time
                    .map(|remaining| {
                        format!(", {}", crate::util::text::format_remaining_time(remaining))
                    })
                    .unwrap_or_default();
                let current_job =
                    running.first().map(|job| format!(" Running {job}.")).unwrap_or_default();
                format!("{finished_count} of {job_count} jobs done{remaining}.{current_job}")
            }
            RunPhase::Cancelled => {
                format!(
                    "Cancelled after {finished_count} of {job_count} jobs. Finished jobs are cached."
                )
            }
            RunPhase::Finished => {
                "Some jobs failed; the notes give the reasons. Finished jobs are cached.".to_owned()
            }
        }
    };
    let label = Signal::derive(move || match phase.get() {
        RunPhase::Preparing | RunPhase::Running => "Cancel".to_owned(),
        RunPhase::AwaitingStart => "Run the comparison".to_owned(),
        RunPhase::Cancelled => "Resume".to_owned(),
        RunPhase::Finished => "Retry failed jobs".to_owned(),
    });
    let toggle_run = move |()| {
        compare
            .request_run(!matches!(phase.get_untracked(), RunPhase::Preparing | RunPhase::Running))
    };
    let progress = Signal::derive(move || {
        (phase.get() == RunPhase::Running).then(|| compare.status.read().fraction)
    });
    view! {
        <section
            class="card run-status"
            hidden=move || phase.get() == RunPhase::Finished && !has_failures.get()
        >
            <p>{status_text}</p>
            <Button class="primary" label on_press=Callback::new(toggle_run) />
            <ProgressBar label="The comparison" fraction=progress />
        </section>
    }
}

#[component]
fn LiveResults(compare: CompareState) -> impl IntoView {
    let setup_error = Memo::new(move |_| compare.setup.get().and_then(Result::err));
    let is_runnable = Memo::new(move |_| compare.runnable_setup().is_some());
    let render_setup_error = move |error| {
        let task = compare
            .study
            .get()
            .ok()
            .and_then(|study| task::find_descriptor(study.task.name()).ok());
        let lacks_required_data = |task: &&task::TaskDescriptor| {
            compare.data.dataset.get().is_some_and(|dataset| dataset.lacks_required_data(task))
        };
        let actions = task
            .filter(lacks_required_data)
            .map(|task| setup::render_missing_data_actions(compare, task));
        view! {
            <section class="card empty-state">
                {render_paragraph("lead", "This comparison cannot run yet.")}{render_error(&error)}{actions}
            </section>
        }
    };
    let results = Memo::new(move |_| compare.results.get());
    view! {
        <DatasetPlaceholder />
        {move || setup_error.get().map(render_setup_error)}
        {move || {
            is_runnable
                .get()
                .then(|| {
                    view! {
                        <RunStatusBar compare />
                        <results::ResultsView compare results is_live=true />
                    }
                })
        }}
    }
}

#[component]
pub fn ComparePage(compare: CompareState) -> impl IntoView {
    let shows_file = Memo::new(move |_| compare.results_file.read().is_some());
    let render_setup_cards = move || {
        view! {
            <DatasetCard />
            <setup::TaskCard compare />
            <setup::DetectorsCard compare />
            <setup::FoldsCard compare />
        }
    };
    view! {
        <main class="page compare">
            <h1 class="visually-hidden">"Compare detectors on a task"</h1>
            <div class="sidebar">
                {move || (!shows_file.get()).then(render_setup_cards)} <saved::SavedResultsCard compare />
            </div>
            <div class="content">
                {move || match shows_file.get() {
                    true => view! { <saved::SavedResultsView compare /> }.into_any(),
                    false => view! { <LiveResults compare /> }.into_any(),
                }}
            </div>
        </main>
    }
}
