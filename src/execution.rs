//! Runs a whole study in this process on rayon's thread pool, and has `report` add the text.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use crate::data::Dataset;
use crate::detect::Detector;
use crate::progress::Progress;
use crate::report::results::render_results;
use crate::study::{
    Job, JobCache, JobOutput, PreparedJob, Results, Runner, Scheduler, Study, StudyProgress,
};
use crate::{Error, Result};

/// The maximum time between calls of the progress callback, so that it can cancel an idle loop.
const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(100);
/// The minimum increase in a job's progress that is forwarded to the callback.
const MIN_PROGRESS_STEP: f64 = 0.02;

impl Study {
    /// Runs the study on all threads. The results do not depend on the thread count.
    ///
    /// # Errors
    /// If the study is invalid, or `data` does not support its task.
    pub fn run(&self, data: impl Into<Arc<Dataset>>) -> Result<Results> {
        Execution::new(self, data).run()
    }
}

type ProgressCallback<'a> = Box<dyn FnMut(&StudyProgress) -> Result<()> + 'a>;

/// A builder that runs a study with custom detectors, a job cache or a progress callback.
pub struct Execution<'a> {
    study: &'a Study,
    data: Arc<Dataset>,
    custom_detectors: Vec<(String, Arc<dyn Detector>)>,
    cache: Option<&'a mut dyn JobCache>,
    progress_callback: ProgressCallback<'a>,
}

impl<'a> Execution<'a> {
    /// Creates an execution of `study` on `data`.
    pub fn new(study: &'a Study, data: impl Into<Arc<Dataset>>) -> Self {
        Self {
            study,
            data: data.into(),
            custom_detectors: Vec::new(),
            cache: None,
            progress_callback: Box::new(|_| Ok(())),
        }
    }

    /// Adds a custom detector. Like a built-in one, it receives only each fold's training graph,
    /// and gets a permutation control and a test in the verdict.
    #[must_use]
    pub fn with_detector(mut self, name: &str, detector: impl Detector + 'static) -> Self {
        self.custom_detectors.push((name.to_owned(), Arc::new(detector)));
        self
    }

    /// Reuses the job outputs in `cache`, and stores new ones there.
    #[must_use]
    pub fn with_store(self, cache: &'a mut dyn JobCache) -> Self {
        Self { cache: Some(cache), ..self }
    }

    /// Reports progress to `progress_callback`. If that returns an error, such as
    /// [`Error::Cancelled`], the study stops with that error.
    #[must_use]
    pub fn with_watcher(
        self,
        progress_callback: impl FnMut(&StudyProgress) -> Result<()> + 'a,
    ) -> Self {
        Self { progress_callback: Box::new(progress_callback), ..self }
    }

    fn build_runner(&self) -> Result<Runner> {
        Runner::with_custom_detectors(self.study, self.data.clone(), &self.custom_detectors)
    }

    /// Runs the study. A job that fails or panics gives rows with an error message.
    ///
    /// # Errors
    /// If the study is invalid, the data does not support its task, or the progress callback fails.
    pub fn run(self) -> Result<Results> {
        let (mut runner, mut no_cache) = (self.build_runner()?, ());
        runner.run_all_jobs(self.cache.map_or(&mut no_cache, |cache| cache), self.progress_callback)
    }
}

impl Scheduler {
    /// Returns the results so far, with their text. Until every job has finished, rows hold only
    /// the complete folds and there is no verdict.
    pub fn build_results(&self) -> Results {
        render_results(self.aggregate_outputs())
    }
}

impl Runner {
    /// Runs every job of the plan whose output is not in `cache`.
    pub(crate) fn run_all_jobs(
        &mut self,
        cache: &mut dyn JobCache,
        progress_callback: ProgressCallback,
    ) -> Result<Results> {
        let scheduler = Scheduler::new(self.plan().clone());
        let mut executor = JobExecutor { runner: self, scheduler, cache, progress_callback };
        // Blocking a pool thread on the pool could deadlock, so a call from one runs sequentially.
        match rayon::current_thread_index().map_or_else(rayon::current_num_threads, |_| 1) {
            1 => executor.run_jobs_sequentially()?,
            thread_count => executor.run_jobs_in_parallel(thread_count)?,
        }
        executor.notify_progress()?;
        Ok(executor.scheduler.build_results())
    }
}

struct JobExecutor<'a, 'callback> {
    runner: &'a mut Runner,
    scheduler: Scheduler,
    cache: &'a mut dyn JobCache,
    progress_callback: ProgressCallback<'callback>,
}

enum JobEvent {
    Progress(f64),
    Finished(Result<JobOutput>),
}

impl JobExecutor<'_, '_> {
    fn notify_progress(&mut self) -> Result<()> {
        (self.progress_callback)(&self.scheduler.compute_progress())
    }

    /// Returns the next job that can start. One whose preparation fails is finished with that
    /// error.
    fn prepare_next_job(&mut self) -> Option<(Job, PreparedJob)> {
        loop {
            let assignment = self.scheduler.assign_next_job(self.cache)?;
            let job = assignment.job;
            match catch_panic(|| self.runner.prepare_job(assignment)) {
                Ok(prepared_job) => return Some((job, prepared_job)),
                Err(error) => self.scheduler.finish_job(job, Err(error), self.cache),
            }
        }
    }

    fn run_jobs_sequentially(&mut self) -> Result<()> {
        while let Some((job, prepared_job)) = self.prepare_next_job() {
            let mut callback_result = self.notify_progress();
            callback_result.clone()?;
            let outcome = try_run_job(prepared_job, &mut |fraction| {
                self.scheduler.report_progress(job, fraction);
                callback_result = callback_result.clone().and_then(|()| self.notify_progress());
                callback_result.clone()
            });
            callback_result?;
            self.scheduler.finish_job(job, outcome, self.cache);
        }
        Ok(())
    }

    fn run_jobs_in_parallel(&mut self, thread_count: usize) -> Result<()> {
        let (sender, receiver) = mpsc::channel::<(Job, JobEvent)>();
        let cancelled = &AtomicBool::new(false);
        rayon::in_place_scope(|scope| {
            let mut active_count = 0;
            let mut run_event_loop = || loop {
                while active_count < thread_count
                    && let Some((job, prepared_job)) = self.prepare_next_job()
                {
                    let sender = sender.clone();
                    scope.spawn(move |_| {
                        run_job_with_events(prepared_job, cancelled, |event| {
                            drop(sender.send((job, event)))
                        })
                    });
                    active_count += 1;
                }
                if active_count == 0 {
                    return Ok(());
                }
                self.notify_progress()?;
                match receiver.recv_timeout(HEARTBEAT_INTERVAL) {
                    Ok((job, JobEvent::Progress(fraction))) => {
                        self.scheduler.report_progress(job, fraction)
                    }
                    Ok((job, JobEvent::Finished(outcome))) => {
                        self.scheduler.finish_job(job, outcome, self.cache);
                        active_count -= 1;
                    }
                    Err(_) => {}
                }
            };
            let result = run_event_loop();
            cancelled.store(true, Ordering::Relaxed);
            result
        })
    }
}

fn run_job_with_events(prepared_job: PreparedJob, cancelled: &AtomicBool, emit: impl Fn(JobEvent)) {
    let mut last_reported = 0.0;
    let outcome = try_run_job(prepared_job, &mut |fraction| {
        if fraction >= last_reported + MIN_PROGRESS_STEP {
            last_reported = fraction;
            emit(JobEvent::Progress(fraction));
        }
        if cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    });
    emit(JobEvent::Finished(outcome));
}

fn try_run_job(prepared_job: PreparedJob, progress: &mut dyn Progress) -> Result<JobOutput> {
    catch_panic(|| prepared_job.run(progress))
}

fn catch_panic<T>(run: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Error::Failed(format!("the job panicked: {}", message.unwrap_or("no message"))))
    })
}
