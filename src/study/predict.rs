//! Computes the predictions of a result row.

use super::job::SHARED_CONTROL_METHOD;
use super::plan::PlannedRow;
use super::{CommunitySource, Job, JobAssignment, JobCache, JobOutput, RowKind, Runner};
use crate::error::make_unknown_name_error;
use crate::graph::{Communities, NONE};
use crate::progress::{Progress, map_progress_step};
use crate::task::{EdgeProtocol, EvaluationContext, PredictionTarget, Predictions, Split};
use crate::{Error, Result};

impl Runner {
    /// Returns the row id of the first detector's first variant.
    ///
    /// # Panics
    /// Never: every plan has a detector.
    pub fn find_first_detector_row_id(&self) -> String {
        self.find_first_row_id(RowKind::Detector).expect("a plan has a detector")
    }

    /// Returns the id of the first row of `kind`.
    pub fn find_first_row_id(&self, kind: RowKind) -> Option<String> {
        self.plan().list_rows().into_iter().find(|row| row.kind == kind).map(|row| row.id)
    }

    /// Returns the row id of the first detector's variant with the best cross-validated score. It
    /// scores no control, and stores the detections in `cache`.
    ///
    /// # Errors
    /// If a job fails or `progress` cancels.
    ///
    /// # Panics
    /// If a job returns the wrong kind of output, which is a bug.
    pub fn find_best_variant(
        &mut self,
        cache: &mut dyn JobCache,
        progress: &mut dyn Progress,
    ) -> Result<String> {
        let plan = self.plan().clone();
        let (source, metric) =
            (CommunitySource::Detector(0), plan.task_descriptor.primary_metric());
        let mut losses = vec![0.0; plan.variants.len()];
        // Leakage would favour the variant that exploits it most, so the first one is used then.
        let can_choose = plan.variants.len() > 1 && !plan.has_leakage(0);
        for run in (0..plan.run_count).filter(|_| can_choose) {
            let progress = &mut map_progress_step(progress, run as usize, plan.run_count as usize);
            let job = Job::Detect { run, detector: 0 };
            let detected = self.run_job(
                JobAssignment { job, communities: None },
                &mut map_progress_step(progress, 0, 2),
            )?;
            plan.compute_cache_key(job).inspect(|&key| cache.put(key, &detected));
            let JobOutput::Detected(communities, _) = detected else {
                unreachable!("a detect job returns communities")
            };
            let assignment =
                JobAssignment { job: Job::Score { run, source }, communities: Some(communities) };
            let JobOutput::Scored(scores, _) =
                self.run_job(assignment, &mut map_progress_step(progress, 1, 2))?
            else {
                unreachable!("a score job returns scores")
            };
            for (loss, &variant) in losses.iter_mut().zip(&plan.variants) {
                let values =
                    scores[variant].iter().filter_map(|score| score.metric_value(metric.name));
                *loss += metric.compute_gain(0.0, values.sum());
            }
        }
        let rows = plan.list_rows().into_iter().zip(losses);
        Ok(rows.min_by(|a, b| a.1.total_cmp(&b.1)).expect("a plan has a variant").0.id)
    }

    /// Returns the predictions of the row whose id is `row`.
    ///
    /// Each case with a known value is predicted by the fold that held it out, exactly as it was
    /// scored. Unlabelled nodes and top-n lists come from a model of all the data. So do
    /// `requested_pairs`, which replace the held-out pairs unless empty.
    ///
    /// # Errors
    /// If `row` is unknown, a pair is invalid for the task, a job fails or `progress` cancels.
    pub fn predict(
        &mut self,
        row: &str,
        requested_pairs: Vec<[u32; 2]>,
        progress: &mut dyn Progress,
    ) -> Result<Predictions> {
        let mut predictions = Predictions::new(self.plan().task_descriptor);
        predictions.requested_pairs = requested_pairs;
        self.append_predictions(row, &mut predictions, &mut (), progress).map(|()| predictions)
    }

    /// Returns the communities of `row` on the whole graph, which its predictions of requested
    /// pairs use.
    ///
    /// # Errors
    /// If `row` is unknown, detection fails or `progress` cancels.
    pub fn detect_row_communities(
        &mut self,
        row: &str,
        progress: &mut dyn Progress,
    ) -> Result<Communities> {
        let prepared_task =
            self.get_or_prepare_task(Split::without_test_set(self.plan().study.seed))?;
        let levels = self.context.load_or_detect_communities(
            &*prepared_task,
            self.find_planned_row(row)?.source,
            0,
            &mut (),
            progress,
        )?;
        Ok(levels
            .into_iter()
            .next()
            .unwrap_or_else(|| Communities::single(prepared_task.graph().node_count())))
    }

    fn find_planned_row(&self, id: &str) -> Result<PlannedRow> {
        let rows = self.plan().list_rows();
        let matching_row = rows.iter().find(|row| row.id == id).cloned();
        matching_row.ok_or_else(|| {
            make_unknown_name_error("row", id, rows.iter().map(|row| row.id.as_str()))
        })
    }

    /// As [`Self::predict`], but appends to `predictions` and reuses the detections in `cache`.
    pub(crate) fn append_predictions(
        &mut self,
        row: &str,
        predictions: &mut Predictions,
        cache: &mut dyn JobCache,
        progress: &mut dyn Progress,
    ) -> Result<()> {
        let context = self.context.clone();
        let (plan, row) = (&context.plan, self.find_planned_row(row)?);
        self.check_requested_pairs(&predictions.requested_pairs)?;
        let (held_out_fold_count, needs_full_model) = match plan.task_descriptor.prediction_target {
            PredictionTarget::Nodes => {
                (plan.study.folds, plan.data.count_labelled_nodes() < plan.data.nodes)
            }
            PredictionTarget::NodePairs | PredictionTarget::UserItemPairs
                if predictions.requested_pairs.is_empty() =>
            {
                (plan.study.folds, false)
            }
            _ => (0, true),
        };
        let splits_of_run = |run| {
            plan.split_indexes(run)
                .zip(plan.build_splits(run))
                .filter(|&(index, _)| index < held_out_fold_count)
        };
        let mut batches: Vec<(u32, Vec<Split>)> = (0..plan.run_count)
            .map(|run| (run, splits_of_run(run).map(|s| s.1).collect()))
            .collect();
        match (needs_full_model, plan.edge_protocol) {
            (true, EdgeProtocol::HeldOut) => {
                batches.push((0, vec![Split::without_test_set(plan.study.seed)]))
            }
            (true, _) => batches[0].1.push(Split::without_test_set(plan.study.seed)),
            (false, _) => {}
        }
        batches.retain(|(_, splits)| !splits.is_empty());

        for (batch_index, (run, splits)) in batches.iter().enumerate() {
            let progress = &mut map_progress_step(progress, batch_index, batches.len());
            let prepared_task = self.get_or_prepare_task(splits[0])?;
            // The cached detections exclude the held-out edges, so they do not apply to all edges.
            let uses_held_out_edges =
                splits[0].has_no_test_set() && plan.edge_protocol == EdgeProtocol::HeldOut;
            let cache: &mut dyn JobCache = if uses_held_out_edges { &mut () } else { &mut *cache };
            let communities = context.load_or_detect_communities(
                &*prepared_task,
                row.source,
                *run,
                cache,
                &mut map_progress_step(progress, 0, 3),
            )?;
            let evaluators = context.build_evaluators(
                &*prepared_task,
                row.source,
                &communities,
                *run,
                &mut map_progress_step(progress, 1, 3),
            )?;
            let (_, evaluator) = evaluators
                .iter()
                .find(|(name, _)| [row.method, SHARED_CONTROL_METHOD].contains(name))
                .expect("every planned row has an evaluator");
            for &split in splits {
                evaluator(EvaluationContext {
                    split,
                    predictions: Some(predictions),
                    progress: &mut map_progress_step(progress, 2, 3),
                })?;
            }
        }
        Ok(())
    }

    fn check_requested_pairs(&self, requested_pairs: &[[u32; 2]]) -> Result<()> {
        let (task, node_count) = (self.plan().task_descriptor, self.data().graph.node_count());
        let item_count = self.data().ratings.as_ref().map_or(0, |ratings| ratings.item_ids().len());
        let is_valid = |&[first, second]: &[u32; 2]| match task.prediction_target {
            PredictionTarget::NodePairs => (first.max(second) as usize) < node_count,
            PredictionTarget::UserItemPairs => {
                (first as usize) < node_count && (second == NONE || (second as usize) < item_count)
            }
            PredictionTarget::Nodes | PredictionTarget::RankedLists => false,
        };
        match requested_pairs.iter().find(|pair| !is_valid(pair)) {
            Some(pair) => Err(Error::Setting(format!(
                "the {} task cannot predict the pair {pair:?}",
                task.about.name
            ))),
            None => Ok(()),
        }
    }
}
