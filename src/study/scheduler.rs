//! Assigns jobs and collects their outputs. It does no I/O or heavy computation, so it can run on
//! the web app's main thread.

use std::collections::{BTreeMap, VecDeque};

use serde::Serialize;
use web_time::Instant;

use super::aggregate::{AggregatedResults, JobOutputs};
use super::{Job, JobActivity, JobAssignment, JobCache, JobOutput, Plan, SerializedCommunities};
use crate::progress::estimate_remaining_time;
use crate::{Error, Result};

/// The progress of a study.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct StudyProgress {
    /// The number of finished jobs, including failed ones.
    pub finished_count: usize,
    /// The number of finished jobs whose output came from the cache.
    pub cached_count: usize,
    /// The total number of jobs.
    pub job_count: usize,
    /// The completed fraction, from 0 to 1, including the progress of running jobs.
    pub fraction: f64,
    /// The activity of each running job.
    pub running: Vec<JobActivity>,
    /// The estimated remaining time, once there is enough progress to estimate it.
    pub remaining_time: Option<std::time::Duration>,
}

/// The state of one study. To cancel the study, drop it.
pub struct Scheduler {
    plan: Plan,
    pending: VecDeque<Job>,
    running: BTreeMap<Job, f64>,
    /// The output of each detect job that score jobs still need, with the number of those jobs.
    detections: BTreeMap<Job, (Result<SerializedCommunities>, u8)>,
    outputs: JobOutputs,
    progress: StudyProgress,
    start_time: Instant,
}

impl Scheduler {
    /// Creates a scheduler in which every job of `plan` is pending.
    pub fn new(plan: Plan) -> Self {
        let pending = VecDeque::from(plan.list_jobs());
        let progress = StudyProgress { job_count: pending.len(), ..StudyProgress::default() };
        Self {
            plan,
            pending,
            running: BTreeMap::new(),
            detections: BTreeMap::new(),
            outputs: JobOutputs::default(),
            progress,
            start_time: Instant::now(),
        }
    }

    /// The study's plan.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Returns the next job that can start, or `None` if all are waiting or finished. Jobs whose
    /// output is in `cache` are marked finished instead of returned.
    pub fn assign_next_job(&mut self, cache: &mut dyn JobCache) -> Option<JobAssignment> {
        loop {
            let is_ready = |job: &Job| {
                job.dependency().is_none_or(|detection| self.detections.contains_key(&detection))
            };
            let job = self.pending.remove(self.pending.iter().position(is_ready)?)?;
            let communities =
                job.dependency().map(|detection| self.take_communities(detection)).transpose();
            match (self.plan.compute_cache_key(job).and_then(|key| cache.get(key)), communities) {
                (Some(cached), _) => {
                    self.progress.cached_count += 1;
                    self.record_outcome(job, Ok(cached));
                }
                (None, Err(error)) => self.record_outcome(job, Err(error)),
                (None, Ok(communities)) => {
                    self.running.insert(job, 0.0);
                    return Some(JobAssignment { job, communities });
                }
            }
        }
    }

    fn take_communities(&mut self, detection: Job) -> Result<SerializedCommunities> {
        let (communities, remaining_uses) =
            self.detections.remove(&detection).expect("the job was ready");
        if remaining_uses > 1 {
            self.detections.insert(detection, (communities.clone(), remaining_uses - 1));
        }
        communities
    }

    /// Records that the running `job` has completed `fraction`, from 0 to 1.
    pub fn report_progress(&mut self, job: Job, fraction: f64) {
        self.running
            .entry(job)
            .and_modify(|previous| *previous = fraction.clamp(0.0, 1.0).max(*previous));
    }

    /// Records the `outcome` of the running `job`. An error fails only the rows that depend on it.
    pub fn finish_job(&mut self, job: Job, outcome: Result<JobOutput>, cache: &mut dyn JobCache) {
        if self.running.remove(&job).is_none() {
            return;
        }
        if let (Ok(output), Some(key)) = (&outcome, self.plan.compute_cache_key(job)) {
            cache.put(key, output);
        }
        self.record_outcome(job, outcome);
    }

    fn record_outcome(&mut self, job: Job, outcome: Result<JobOutput>) {
        /// Each detection is scored twice: unchanged, and as its permutation control.
        const DETECTION_USE_COUNT: u8 = 2;
        self.progress.finished_count += 1;
        let mismatch_error = || Error::Failed("a job returned the wrong kind of output".to_owned());
        match job {
            Job::Detect { run, detector } => {
                let communities = outcome.and_then(|output| {
                    let JobOutput::Detected(communities, record) = output else {
                        return Err(mismatch_error());
                    };
                    self.outputs.runs.insert((detector, run), record);
                    Ok(communities)
                });
                self.detections.insert(job, (communities, DETECTION_USE_COUNT));
            }
            Job::Score { run, source } => {
                let scores = outcome.and_then(|output| match output {
                    JobOutput::Scored(scores, seconds) => Ok((scores, seconds)),
                    JobOutput::Detected(..) => Err(mismatch_error()),
                });
                self.outputs.scores.insert((source, run), scores);
            }
        }
    }

    /// Whether every job has finished.
    pub fn is_finished(&self) -> bool {
        self.progress.finished_count == self.progress.job_count
    }

    /// Returns the current progress.
    pub fn compute_progress(&self) -> StudyProgress {
        let completed = self.progress.finished_count as f64 + self.running.values().sum::<f64>();
        let running = self.running.keys().map(|&job| self.plan.describe_job(job)).collect();
        let (total, cached) = (self.progress.job_count as f64, self.progress.cached_count as f64);
        let remaining_time = estimate_remaining_time(
            self.start_time.elapsed(),
            completed - cached,
            total - completed,
        );
        StudyProgress {
            fraction: completed / total,
            running,
            remaining_time,
            ..self.progress.clone()
        }
    }

    /// Aggregates the outputs of the finished jobs.
    pub(crate) fn aggregate_outputs(&self) -> AggregatedResults {
        self.outputs.aggregate_results(&self.plan, self.is_finished())
    }
}
