//! Aggregation of job outputs into result rows.

use std::collections::BTreeMap;

use super::analysis::{correlation, verdict};
use super::job::{MethodScores, SHARED_CONTROL_METHOD};
use super::plan::{DetectorOrigin, PlannedRow};
use super::{
    CommunitySource, DetectorResult, DetectorRun, FORMAT_VERSION, MetricSummary, Plan, ResultRow,
    Results, RowKind, StudyNote, VERDICT_METHOD_VERSION, Verdict,
};
use crate::Result;
use crate::stats::estimates::{MeanEstimate, compute_mean};
use crate::task::{DetailTable, FoldScore, Metric, TaskNote};

/// The scores of a job, and its duration in seconds.
type ScoreJobOutput = (MethodScores, f64);

/// Results whose text fields are empty, with the notes from which `report` fills them.
pub(crate) struct AggregatedResults {
    pub results: Results,
    pub notes: Vec<StudyNote>,
    /// The notes of all folds, by row id.
    pub row_notes: BTreeMap<String, Vec<TaskNote>>,
    pub is_finished: bool,
}

/// The outputs of the finished jobs, without the communities.
#[derive(Default)]
pub struct JobOutputs {
    /// By detector index and run index.
    pub runs: BTreeMap<(u32, u32), DetectorRun>,
    /// By source and run index.
    pub scores: BTreeMap<(CommunitySource, u32), Result<ScoreJobOutput>>,
}

impl JobOutputs {
    pub fn aggregate_results(&self, plan: &Plan, is_finished: bool) -> AggregatedResults {
        let detectors = (0..).zip(&plan.detectors).map(|(index, detector)| DetectorResult {
            name: detector.name.clone(),
            spec: if let DetectorOrigin::BuiltIn(_, settings) = &detector.origin {
                Some(settings.to_full_spec())
            } else {
                None
            },
            imported: matches!(detector.origin, DetectorOrigin::Imported(_)),
            runs: self
                .runs
                .range((index, 0)..=(index, u32::MAX))
                .map(|(_, run)| run.clone())
                .collect(),
        });
        let baselines =
            self.scores.iter().filter(|((source, _), _)| *source == CommunitySource::Baselines);
        let baselines =
            baselines.filter_map(|(_, job)| job.as_ref().ok()?.0.values().next()).flatten();
        let runs = self.list_complete_runs(plan);
        let (rows, row_scores): (Vec<ResultRow>, Vec<Vec<&FoldScore>>) =
            plan.list_rows().into_iter().map(|row| self.build_row(plan, row, &runs)).unzip();
        let mut results = Results {
            format_version: FORMAT_VERSION,
            commlab: env!("CARGO_PKG_VERSION").to_owned(),
            study: plan.study.clone(),
            data: plan.data.clone(),
            verdict: Verdict {
                metric: plan.task_descriptor.primary_metric().name.to_owned(),
                method: VERDICT_METHOD_VERSION,
                ..Verdict::default()
            },
            cases_per_fold: compute_mean(baselines.map(|score| score.cases as f64))
                .unwrap_or_default(),
            explanation: None,
            notes: Vec::new(),
            detectors: detectors.collect(),
            sweeps: plan.sweeps.clone(),
            rows,
        };
        let mut notes = plan.notes.clone();
        if is_finished {
            verdict::compute_verdict(&mut results, plan, &row_scores);
            results.explanation = correlation::analyse_correlations(&results);
        } else {
            let complete_count = runs.iter().map(|&run| plan.split_indexes(run).len()).sum();
            notes.push(StudyNote::Unfinished { complete_count, split_count: plan.split_count() });
        }
        let row_notes = results.rows.iter().zip(&row_scores).map(|(row, scores)| {
            (row.id.clone(), scores.iter().flat_map(|score| &score.notes).cloned().collect())
        });
        AggregatedResults { row_notes: row_notes.collect(), results, notes, is_finished }
    }

    /// Returns the runs whose score jobs have all finished. Rows are compared on these alone.
    fn list_complete_runs(&self, plan: &Plan) -> Vec<u32> {
        let is_complete = |&run: &u32| {
            plan.list_community_sources().all(|source| self.scores.contains_key(&(source, run)))
        };
        (0..plan.run_count).filter(is_complete).collect()
    }

    /// Returns a row over `runs`, with its score on each of their folds.
    fn build_row(
        &self,
        plan: &Plan,
        PlannedRow { id, kind, name, variant, source, method }: PlannedRow,
        runs: &[u32],
    ) -> (ResultRow, Vec<&FoldScore>) {
        let jobs = runs.iter().map(|&run| self.scores[&(source, run)].as_ref());
        // A mean over only the successful folds would not be comparable with other rows.
        let (jobs, error) = match jobs.collect::<Result<Vec<&ScoreJobOutput>, _>>() {
            Ok(jobs) => (jobs, None),
            Err(error) => (Vec::new(), Some(error.to_string())),
        };
        let scores: Vec<&FoldScore> = jobs
            .iter()
            .flat_map(|(scores, _)| {
                scores.get(method).unwrap_or_else(|| &scores[SHARED_CONTROL_METHOD])
            })
            .collect();
        let metrics =
            plan.task_descriptor.metrics.iter().filter(|_| !scores.is_empty()).map(|metric| {
                let folds = scores.iter().map(|score| score.metric_value(metric.name)).collect();
                (metric.name.to_owned(), summarise_metric(metric, folds, plan.study.folds))
            });
        let row = ResultRow {
            has_leakage: matches!(source, CommunitySource::Detector(index) if plan.has_leakage(index)),
            metrics: metrics.collect(),
            comparison: None,
            seconds: (!scores.is_empty())
                .then(|| jobs.iter().map(|job| job.1).sum::<f64>() / scores.len() as f64),
            details: if kind == RowKind::Shuffled {
                Vec::new()
            } else {
                average_detail_tables(&scores)
            },
            error,
            notes: Vec::new(),
            id,
            kind,
            name,
            variant,
        };
        (row, scores)
    }
}

fn summarise_metric(metric: &Metric, folds: Vec<Option<f64>>, fold_count: u32) -> MetricSummary {
    let defined: Vec<f64> = folds.iter().flatten().copied().collect();
    let interval = MeanEstimate::from_fold_scores(&defined, fold_count)
        .map(|estimate| estimate.compute_confidence_interval(1));
    MetricSummary {
        mean: compute_mean(defined.iter().copied()),
        low: interval.map(|(low, _)| low.max(0.0)),
        high: interval.map(|(_, high)| if metric.is_error { high } else { high.min(1.0) }),
        undefined_reason: defined.is_empty().then(|| metric.undefined_when.to_owned()),
        folds,
    }
}

/// Returns each detail table's mean over the folds, rounded to keep results files small.
fn average_detail_tables(scores: &[&FoldScore]) -> Vec<DetailTable> {
    const PRECISION: f64 = 1e6;
    let mut details = scores.first().map_or_else(Vec::new, |score| score.details.clone());
    for (table_index, table) in details.iter_mut().enumerate() {
        for (row, values) in table.values.iter_mut().enumerate() {
            for (column, value) in values.iter_mut().enumerate() {
                let fold_values = scores
                    .iter()
                    .filter_map(|score| score.details[table_index].values[row][column]);
                *value =
                    compute_mean(fold_values).map(|mean| (mean * PRECISION).round() / PRECISION);
            }
        }
    }
    details
}
