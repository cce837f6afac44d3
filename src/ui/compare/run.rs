//! Runs a study's jobs on workers and stores its results.

use std::cell::RefCell;
use std::pin::pin;
use std::time::Duration;

use futures::StreamExt;
use futures::future::{Either, select};
use futures::stream::FuturesUnordered;
use leptos::prelude::*;
use web_time::Instant;

use super::state::{CompareState, RunPhase, StudySetup};
use crate::Result;
use crate::study::{Job, JobAssignment, JobOutput, Results, ResultsFile, Scheduler};
use crate::ui::browser::{IdentityArc, read_site_version, sleep, spawn_abortable_effect};
use crate::ui::indexed_db::ObjectStore;
use crate::ui::workers::{WorkerClient, compute_worker_count};
use crate::worker::{JobRequest, WasmModule};

/// Maximum number of edges plus ratings at which a comparison starts automatically.
const AUTO_RUN_THRESHOLD: u64 = 30_000;
/// Debounce delay of an automatic run, so that dragging a slider starts only one study.
const AUTO_RUN_DEBOUNCE: Duration = Duration::from_millis(120);
/// Minimum interval between redraws of partial results.
const REDRAW_INTERVAL: Duration = Duration::from_millis(400);

pub fn has_failures(results: &Results) -> bool {
    results.rows.iter().any(|row| row.error.is_some())
}

pub fn serialize_results(studies: Vec<Results>) -> String {
    serde_json::to_string(&ResultsFile(studies)).expect("results serialize to JSON")
}

impl StudySetup {
    pub fn is_within_auto_run_limit(&self) -> bool {
        let summary = &self.dataset.info.summary;
        summary.edges + summary.ratings <= AUTO_RUN_THRESHOLD
    }

    /// Returns the IndexedDB key, which includes the build version because scores may differ by
    /// build.
    fn compute_cache_key(&self) -> String {
        let study = serde_json::to_string(&self.study).expect("a study serializes to JSON");
        format!("{} {} {study}", read_site_version(), self.dataset.serialized.name)
    }

    async fn load_cached_results(&self) -> Option<Results> {
        ResultsFile::from_json(
            "",
            &ObjectStore::Results.get(&self.compute_cache_key()).await?.as_string()?,
        )
        .ok()?
        .0
        .pop()
    }

    /// Runs one job on `worker`, or on a new worker, and returns the worker unless it crashed.
    async fn run_job(
        &self,
        worker: Option<WorkerClient>,
        assignment: JobAssignment,
        progress: &dyn Fn(Job, f64),
    ) -> (Option<WorkerClient>, Job, Result<JobOutput>) {
        let job = assignment.job;
        let spawn_worker = || WorkerClient::spawn(WasmModule::Engine);
        let mut worker = match worker.map_or_else(spawn_worker, Ok) {
            Ok(worker) => worker,
            Err(error) => return (None, job, Err(error)),
        };
        let (request, attachments) =
            (JobRequest(self.study.clone(), assignment), [self.dataset.serialized.clone()]);
        let result =
            worker.send_request(&request, &attachments, &|fraction| progress(job, fraction)).await;
        (Some(worker).filter(|worker| !worker.has_crashed()), job, result.map(|(output, _)| output))
    }
}

impl CompareState {
    /// Reruns the study when the setup changes. A change drops the current run and its workers.
    pub fn run_study_on_setup_change(self) {
        spawn_abortable_effect(move || {
            let setup = self.runnable_setup()?;
            let run_request = self
                .run_request
                .get()
                .filter(|run_request| run_request.0 == setup)
                .map(|run_request| run_request.1);
            if run_request == Some(false) {
                self.phase.set(RunPhase::Cancelled);
                return None;
            }
            self.phase.set(RunPhase::Preparing);
            self.status.set(Default::default());
            self.results.set(None);
            Some(async move {
                if let Some(results) = setup.load_cached_results().await {
                    return self.publish_results(results);
                }
                match run_request {
                    None if !setup.is_within_auto_run_limit() => {
                        return self.phase.set(RunPhase::AwaitingStart);
                    }
                    None => sleep(AUTO_RUN_DEBOUNCE).await,
                    Some(_) => (),
                }
                let start_time = Instant::now();
                let Some(results) = self.app.report_error(self.run_study(&setup).await) else {
                    return;
                };
                // A small sample's results are cheap to recompute, so they are not stored.
                let is_quick =
                    setup.dataset.find_sample().is_some() && start_time.elapsed().as_secs() < 3;
                if !is_quick && !has_failures(&results) {
                    self.store_results(
                        &setup.compute_cache_key(),
                        serialize_results(vec![results.clone()]),
                    )
                    .await;
                }
                self.publish_results(results);
            })
        });
    }

    pub(super) async fn store_results(self, key: &str, json: String) {
        if ObjectStore::Results.put(key, &json.into()).await.is_none() {
            self.app.show_toast(
                "The browser could not store these results. Export them before you reload.",
            );
        }
    }

    fn publish_results(self, results: Results) {
        self.results.set(Some(IdentityArc::new(results)));
        self.phase.set(RunPhase::Finished);
        self.app.has_result.set(true);
    }

    /// Publishes partial results every [`REDRAW_INTERVAL`] until the future is dropped.
    async fn publish_partial_results(self, scheduler: &RefCell<Scheduler>) {
        let mut published_count = None;
        loop {
            let completed_count = scheduler.borrow().compute_progress().finished_count;
            if published_count.replace(completed_count) != Some(completed_count) {
                self.results.set(Some(IdentityArc::new(scheduler.borrow().build_results())));
            }
            sleep(REDRAW_INTERVAL).await;
        }
    }

    async fn run_study(self, setup: &StudySetup) -> Result<Results> {
        let scheduler = RefCell::new(Scheduler::new(setup.build_plan()?));
        let update_status = || self.status.set(scheduler.borrow().compute_progress());
        let progress = |job, fraction| {
            scheduler.borrow_mut().report_progress(job, fraction);
            update_status();
        };
        let mut redraw = pin!(self.publish_partial_results(&scheduler));
        let (mut idle_workers, mut running_jobs) = (Vec::new(), FuturesUnordered::new());
        self.phase.set(RunPhase::Running);
        loop {
            while running_jobs.len() < compute_worker_count(&setup.dataset.serialized) {
                let next =
                    scheduler.borrow_mut().assign_next_job(&mut *self.job_cache.write_value());
                let Some(assignment) = next else { break };
                running_jobs.push(setup.run_job(idle_workers.pop(), assignment, &progress));
            }
            update_status();
            let Either::Left((Some((worker, job, result)), _)) =
                select(running_jobs.next(), &mut redraw).await
            else {
                return Ok(scheduler.borrow().build_results());
            };
            idle_workers.extend(worker);
            scheduler.borrow_mut().finish_job(job, result, &mut *self.job_cache.write_value());
        }
    }
}
