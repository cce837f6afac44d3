//! Runs jobs on a dataset.

use std::sync::Arc;

use lru::LruCache;
use web_time::Instant;

use super::job::{MethodScores, SHARED_CONTROL_METHOD};
use super::plan::DetectorOrigin;
use super::{
    CommunitySource, DataSummary, DetectorRun, Job, JobAssignment, JobCache, JobOutput, Plan,
    SerializedCommunities, Study,
};
use crate::data::Dataset;
use crate::detect::{Detection, Detector, ProgressOnlyObserver};
use crate::graph::{Communities, Graph};
use crate::measure::Properties;
use crate::progress::{self, Progress, map_progress_step};
use crate::task::{
    EdgeProtocol, EvaluationContext, FoldScore, NamedEvaluators, PreparedTask, Split, prepare_task,
};
use crate::util::random::{create_rng, derive_seed};
use crate::{Error, Result};

/// The fraction of a score job's progress that is assigned to computing centralities or features.
const PREPARATION_PROGRESS_FRACTION: f64 = 0.3;
/// The permutations per fold are this budget divided by the count of nodes, edges and ratings.
const PERMUTATION_BUDGET: u64 = 4000;
const MAX_PERMUTATIONS: u64 = 8;
/// The last score jobs of one run overlap with the first detect jobs of the next.
const MAX_PREPARED_TASKS: usize = 2;

/// The immutable inputs of every job of one study.
pub(super) struct JobContext {
    pub plan: Plan,
    pub data: Arc<Dataset>,
    custom_detectors: Vec<Arc<dyn Detector>>,
}

/// Runs the jobs of one study. It caches the latest prepared tasks, which the jobs of a run share.
pub struct Runner {
    pub(super) context: Arc<JobContext>,
    /// Keyed by split if the task holds out edges; otherwise one entry, `None`, serves all splits.
    prepared_tasks: LruCache<Option<Split>, Arc<dyn PreparedTask>>,
}

impl Runner {
    /// Plans `study` for `data`.
    ///
    /// # Errors
    /// If `study` is invalid, or `data` is inconsistent or does not support the task.
    pub fn new(study: &Study, data: Arc<Dataset>) -> Result<Self> {
        Self::with_custom_detectors(study, data, &[])
    }

    pub(crate) fn with_custom_detectors(
        study: &Study,
        data: Arc<Dataset>,
        custom_detectors: &[(String, Arc<dyn Detector>)],
    ) -> Result<Self> {
        check_node_counts(&data)?;
        let (names, custom_detectors): (Vec<_>, _) = custom_detectors
            .iter()
            .map(|(name, detector)| (name.as_str(), detector.clone()))
            .unzip();
        let plan = Plan::with_custom_detectors(study, DataSummary::from_dataset(&data), &names)?;
        Ok(Self {
            context: Arc::new(JobContext { plan, data, custom_detectors }),
            prepared_tasks: LruCache::unbounded(),
        })
    }

    /// The study's plan.
    pub fn plan(&self) -> &Plan {
        &self.context.plan
    }

    /// The study's dataset.
    pub fn data(&self) -> &Dataset {
        &self.context.data
    }

    /// Runs a job on this thread.
    ///
    /// # Errors
    /// If the job fails or `progress` cancels.
    pub fn run_job(
        &mut self,
        assignment: JobAssignment,
        progress: &mut dyn Progress,
    ) -> Result<JobOutput> {
        self.prepare_job(assignment)?.run(progress)
    }

    /// Prepares the job's task, so that the job can run on any thread without waiting for another.
    ///
    /// # Errors
    /// If the task's preparation fails.
    pub fn prepare_job(&mut self, assignment: JobAssignment) -> Result<PreparedJob> {
        let prepared_task =
            self.get_or_prepare_task(self.plan().build_splits(assignment.job.run_index())[0])?;
        Ok(PreparedJob { context: self.context.clone(), prepared_task, assignment })
    }

    pub(super) fn get_or_prepare_task(&mut self, split: Split) -> Result<Arc<dyn PreparedTask>> {
        let key = (self.plan().edge_protocol == EdgeProtocol::HeldOut).then_some(split);
        // `peek` retains the insertion order, so a late job of an old run cannot evict a newer one.
        if let Some(prepared_task) = self.prepared_tasks.peek(&key) {
            return Ok(prepared_task.clone());
        }
        // Evicting before preparing lowers the peak memory.
        if self.prepared_tasks.len() == MAX_PREPARED_TASKS {
            self.prepared_tasks.pop_lru();
        }
        let JobContext { plan, data, .. } = &*self.context;
        let prepared_task =
            Arc::from(prepare_task(plan.task_descriptor, &plan.settings, data.clone(), split)?);
        self.prepared_tasks.put(key, Arc::clone(&prepared_task));
        Ok(prepared_task)
    }
}

/// Rejects a dataset whose fields have different node counts, which a library user can construct.
fn check_node_counts(data: &Dataset) -> Result<()> {
    let node_count = data.graph.node_count();
    let component_sizes = [
        ("ids", Some(data.ids.len())),
        ("ratings", data.ratings.as_ref().map(|ratings| ratings.rated_items().len())),
        ("labels", data.labels.as_ref().map(|labels| labels.of_nodes().len())),
    ];
    match component_sizes.into_iter().find_map(|(component, count)| {
        Some((component, count.filter(|&count| count != node_count)?))
    }) {
        Some((component, count)) => Err(Error::Data(format!(
            "the graph has {node_count} nodes, but the {component} are for {count}"
        ))),
        None => Ok(()),
    }
}

/// A job whose task is prepared.
pub struct PreparedJob {
    context: Arc<JobContext>,
    prepared_task: Arc<dyn PreparedTask>,
    assignment: JobAssignment,
}

impl PreparedJob {
    /// Runs the job.
    pub fn run(self, progress: &mut dyn Progress) -> Result<JobOutput> {
        let (context, start_time) = (&self.context, Instant::now());
        match self.assignment.job {
            Job::Detect { run, detector } => {
                let (communities, record) =
                    context.detect_communities(&*self.prepared_task, run, detector, progress)?;
                Ok(JobOutput::Detected(SerializedCommunities::new(&communities), record))
            }
            Job::Score { run, source } => {
                let detected = self
                    .assignment
                    .communities
                    .as_ref()
                    .map(SerializedCommunities::decode)
                    .transpose()?;
                let permutation_count = context.count_permutations(source);
                let score_permutation = |permutation: usize| {
                    let communities = context.build_source_communities(
                        &*self.prepared_task,
                        source,
                        (run, permutation),
                        detected.clone(),
                    );
                    context.score_communities(
                        &*self.prepared_task,
                        source,
                        run,
                        &communities,
                        &mut map_progress_step(progress, permutation, permutation_count),
                    )
                };
                let permutations =
                    (0..permutation_count).map(score_permutation).collect::<Result<Vec<_>>>()?;
                Ok(JobOutput::Scored(
                    average_permutation_scores(permutations),
                    start_time.elapsed().as_secs_f64(),
                ))
            }
        }
    }
}

/// Averages the scores, by method and fold, of the permutations of a permutation control.
fn average_permutation_scores(mut permutations: Vec<MethodScores>) -> MethodScores {
    if permutations.len() == 1 {
        return permutations.remove(0);
    }
    let average_method = |(method, folds): (&String, &Vec<FoldScore>)| {
        let average_fold = |fold: usize| {
            FoldScore::compute_mean(&Vec::from_iter(
                permutations.iter().map(|permutation| &permutation[method][fold]),
            ))
        };
        (method.clone(), (0..folds.len()).map(average_fold).collect())
    };
    permutations[0].iter().map(average_method).collect()
}

impl JobContext {
    /// Derives a seed from `purpose` and `run` alone, so that a row does not depend on other rows.
    fn derive_run_seed(&self, purpose: &str, run: u32) -> u64 {
        derive_seed(self.plan.study.seed, purpose, run.into())
    }

    /// Returns the number of permutations of `source` to score. On small data the variance of one
    /// permutation can mask a large gain, and several are cheap.
    fn count_permutations(&self, source: CommunitySource) -> usize {
        let DataSummary { nodes, edges, ratings, .. } = self.plan.data;
        match source {
            CommunitySource::Shuffled(_) => {
                (PERMUTATION_BUDGET / (nodes + edges + ratings)).clamp(1, MAX_PERMUTATIONS) as usize
            }
            _ => 1,
        }
    }

    /// Returns the score of each method of `source` on each fold of `run`.
    fn score_communities(
        &self,
        prepared_task: &dyn PreparedTask,
        source: CommunitySource,
        run: u32,
        communities: &[Communities],
        progress: &mut dyn Progress,
    ) -> Result<MethodScores> {
        let evaluators = self.build_evaluators(
            prepared_task,
            source,
            communities,
            run,
            &mut progress::map_progress_range(progress, 0.0, PREPARATION_PROGRESS_FRACTION),
        )?;
        let (mut scores, splits) = (MethodScores::new(), self.plan.build_splits(run));
        let evaluations =
            splits.iter().flat_map(|&split| evaluators.iter().map(move |entry| (split, entry)));
        for (step, (split, (method, evaluator))) in evaluations.enumerate() {
            let scoring_progress =
                &mut progress::map_progress_range(progress, PREPARATION_PROGRESS_FRACTION, 1.0);
            let progress =
                &mut map_progress_step(scoring_progress, step, splits.len() * evaluators.len());
            progress.report(0.0)?;
            let score = evaluator(EvaluationContext { split, predictions: None, progress })?;
            scores.entry((*method).to_owned()).or_default().push(score);
        }
        Ok(scores)
    }

    /// Returns the graphs that detectors run on: the task's, then its inner graph if that is
    /// needed.
    fn list_graphs<'a>(&self, prepared_task: &'a dyn PreparedTask) -> Vec<&'a Graph> {
        let inner_graph = self.plan.needs_inner_detection().then(|| prepared_task.inner_graph());
        [prepared_task.graph()].into_iter().chain(inner_graph.flatten()).collect()
    }

    /// Returns the communities of each of [`Self::list_graphs`], and the record of the first
    /// detection.
    fn detect_communities(
        &self,
        prepared_task: &dyn PreparedTask,
        run: u32,
        detector: u32,
        progress: &mut dyn Progress,
    ) -> Result<(Vec<Communities>, DetectorRun)> {
        let (graphs, start_time) = (self.list_graphs(prepared_task), Instant::now());
        let mut detect_level = |level: usize| {
            self.run_detector(
                graphs[level],
                run,
                detector,
                &mut map_progress_step(progress, level, graphs.len()),
            )
        };
        let Detection { communities, diagnostics, notes, .. } = detect_level(0)?;
        let record = DetectorRun {
            seconds: start_time.elapsed().as_secs_f64(),
            properties: Properties::of(graphs[0], &communities),
            diagnostics: diagnostics.into_iter().filter(|(_, value)| value.is_finite()).collect(),
            notes,
        };
        let inner = (1..graphs.len()).map(|level| Ok(detect_level(level)?.communities));
        Ok(([Ok(communities)].into_iter().chain(inner).collect::<Result<_>>()?, record))
    }

    fn run_detector(
        &self,
        graph: &Graph,
        run: u32,
        detector: u32,
        progress: &mut dyn Progress,
    ) -> Result<Detection> {
        let (seed, observer) =
            (self.derive_run_seed("detector", run), &mut ProgressOnlyObserver(progress));
        let detection = match &self.plan.detectors[detector as usize].origin {
            DetectorOrigin::BuiltIn(descriptor, settings) => {
                (descriptor.build)(settings).detect(graph, seed, observer)?
            }
            DetectorOrigin::Custom(index) => {
                self.custom_detectors[*index].detect(graph, seed, observer)?
            }
            DetectorOrigin::Imported(index) => {
                self.data.imported[*index].communities.clone().into()
            }
        };
        match (detection.communities.node_count(), graph.node_count()) {
            (detected_count, node_count) if detected_count == node_count => Ok(detection),
            (detected_count, node_count) => Err(Error::Data(format!(
                "the communities are for {detected_count} nodes, but the graph has {node_count}"
            ))),
        }
    }

    /// Returns the communities of `source`, from `cache` or else by running the detector.
    pub fn load_or_detect_communities(
        &self,
        prepared_task: &dyn PreparedTask,
        source: CommunitySource,
        run: u32,
        cache: &mut dyn JobCache,
        progress: &mut dyn Progress,
    ) -> Result<Vec<Communities>> {
        let detected = source.detector_index().map(|detector| {
            match self
                .plan
                .compute_cache_key(Job::Detect { run, detector })
                .and_then(|key| cache.get(key))
            {
                Some(JobOutput::Detected(cached, _)) => cached.decode(),
                _ => Ok(self.detect_communities(prepared_task, run, detector, progress)?.0),
            }
        });
        Ok(self.build_source_communities(prepared_task, source, (run, 0), detected.transpose()?))
    }

    /// Returns the communities of `source`, given those that its detector `detected`.
    fn build_source_communities(
        &self,
        prepared_task: &dyn PreparedTask,
        source: CommunitySource,
        (run, permutation): (u32, usize),
        detected: Option<Vec<Communities>>,
    ) -> Vec<Communities> {
        match (source, detected) {
            (CommunitySource::Baselines, _) => Vec::new(),
            (CommunitySource::Shuffled(_), Some(detected)) => {
                let rng = &mut create_rng(derive_seed(
                    self.derive_run_seed("shuffle", run),
                    "draw",
                    permutation as u64,
                ));
                let levels = detected.iter().zip(self.list_graphs(prepared_task));
                levels
                    .map(|(communities, graph)| {
                        communities.permuted(&graph.permute_within_degree_strata(rng))
                    })
                    .collect()
            }
            (_, Some(detected)) => detected,
            (_, None) => {
                vec![
                    Communities::single(prepared_task.graph().node_count());
                    self.list_graphs(prepared_task).len()
                ]
            }
        }
    }

    /// Returns the evaluators of a score job. A no-communities control that all variants share is
    /// the only entry, named [`SHARED_CONTROL_METHOD`].
    pub fn build_evaluators<'a>(
        &self,
        prepared_task: &'a dyn PreparedTask,
        source: CommunitySource,
        communities: &'a [Communities],
        run: u32,
        progress: &mut dyn Progress,
    ) -> Result<NamedEvaluators<'a>> {
        if source == CommunitySource::Baselines {
            return Ok(prepared_task.build_baseline_evaluators());
        }
        if let Some(control) = prepared_task
            .build_no_communities_evaluator()
            .filter(|_| source == CommunitySource::NoCommunities)
        {
            return Ok(vec![(SHARED_CONTROL_METHOD, control)]);
        }
        let (task, outer) = (self.plan.task_descriptor, &communities[0]);
        let nested = communities.get(1).and_then(|inner| {
            Some((
                task.incremental_variant()?.name,
                prepared_task.build_nested_evaluator([outer, inner])?,
            ))
        });
        let mut variants = self.plan.variants.clone();
        variants.retain(|variant| nested.as_ref().is_none_or(|(name, _)| name != variant));
        let mut evaluators = if variants.is_empty() {
            Vec::new()
        } else {
            let seed = self.derive_run_seed("task", run);
            prepared_task.build_evaluators(outer, &variants, seed, progress)?
        };
        evaluators.extend(nested);
        if let (CommunitySource::Detector(_), Some(baseline)) = (source, task.detector_baseline) {
            let evaluator = prepared_task.build_detector_baseline_evaluator(outer);
            evaluators.extend(evaluator.map(|evaluator| (baseline.name, evaluator)));
        }
        Ok(evaluators)
    }
}
