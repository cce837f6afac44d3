//! One fold of trust prediction: its test pairs, and the methods that score them.

use std::sync::Arc;

use rand::RngExt;

use super::TrustTask;
use super::similarity::{CentrePath, MAX_CENTRES, NodeCentres, RatingVectors};
use crate::Result;
use crate::data::Dataset;
use crate::graph::{Communities, Graph};
use crate::measure::{Centrality, Sampling, centralities, most_central};
use crate::ml::roc::{RocCurve, argsort_descending};
use crate::progress::{Progress, Unwatched};
use crate::settings::Settings;
use crate::task::cache::SplitCache;
use crate::task::edge_sampling::{self, LabelledPairs, PairSampler};
use crate::task::evaluation::{build_variant_error, collect_metric_values};
use crate::task::link::model::{ExtraFeatures, PairModel};
use crate::task::link::pair_set::{PairSet, STRUCTURAL_BASELINES};
use crate::task::metric::{AUC, F1, PRECISION, RECALL};
use crate::task::predictions::encode_index;
use crate::task::{
    DetailTable, EvaluationContext, Evaluator, FoldScore, NamedEvaluators, PreparedTask, Split,
    TaskNote, shared_settings,
};
use crate::util::random::create_rng;

/// Returns the centrality by which `variant` selects centres; `None` if it samples them at random.
fn find_centre_centrality(variant: &str) -> Result<Option<Centrality>> {
    Ok(match variant {
        "betweenness" => Some(Centrality::Betweenness),
        "eigenvector" => Some(Centrality::Eigenvector),
        "max-degree" => Some(Centrality::Degree),
        "max-trustor" => Some(Centrality::InDegree),
        "max-trustee" => Some(Centrality::OutDegree),
        "random" => None,
        _ => return Err(build_variant_error(variant)),
    })
}

/// The numbers of edges and non-edges that the paper samples.
const PAPER_PAIR_COUNTS: (usize, usize) = (67_000, 33_000);
/// The thresholds of the detail table are the multiples of `1 / THRESHOLD_STEP_COUNT`.
const THRESHOLD_STEP_COUNT: u8 = 20;

pub fn prepare_task(
    settings: &Settings,
    data: Arc<Dataset>,
    split: Split,
) -> Result<Box<dyn PreparedTask>> {
    let task = TrustTask::new(settings);
    let ratings = data.ratings.as_ref().expect("the plan checked the required data");
    let removed_edges = if task.uses_paper_protocol {
        data.graph
            .edges()
            .filter(|endpoints| endpoints.iter().any(|&u| ratings.rated_items().get(u).is_empty()))
            .collect()
    } else {
        edge_sampling::select_held_out_edges(&data.graph, split)
    };
    let graph = Arc::new(data.graph.without_edges(&removed_edges));
    Ok(Box::new(PreparedTrustTask {
        task,
        rating_vectors: RatingVectors::new(ratings),
        model: PairModel::new(task.model, task.negatives, split, graph.clone()),
        test_sets: SplitCache::default(),
        data,
        graph,
    }))
}

struct PreparedTrustTask {
    task: TrustTask,
    data: Arc<Dataset>,
    graph: Arc<Graph>,
    rating_vectors: RatingVectors,
    model: PairModel,
    test_sets: SplitCache<PairSet>,
}

/// Returns the centre of each community: its member with the highest of `centralities`.
fn find_centres(communities: &Communities, centralities: &[f64]) -> Vec<u32> {
    let find_centre = |(community, members): (u32, &[u32])| {
        members[most_central(&centralities[communities.member_lists().item_range(community)])]
    };
    (0..).zip(communities.iter()).map(find_centre).collect()
}

impl PreparedTrustTask {
    /// Returns the test pairs, or the requested pairs if the split has no test set.
    fn load_test_set(&self, context: &EvaluationContext) -> Arc<PairSet> {
        let split = context.split;
        if split.has_no_test_set() {
            let endpoints =
                context.predictions.iter().flat_map(|p| &p.requested_pairs).copied().collect();
            return Arc::new(PairSet::new(
                self.graph.clone(),
                LabelledPairs::from_requested_pairs(endpoints),
            ));
        }
        self.test_sets.get_or_insert_with(split, || {
            let rng = &mut split.derive_rng("pairs");
            let (edges, negative_ratio) = match self.task.uses_paper_protocol {
                true => (
                    edge_sampling::sample_edges(&self.graph, PAPER_PAIR_COUNTS.0, rng),
                    PAPER_PAIR_COUNTS.1 as f64 / PAPER_PAIR_COUNTS.0 as f64,
                ),
                false => (edge_sampling::select_held_out_edges(&self.data.graph, split), 0.5),
            };
            let negatives = self.task.negatives;
            let sampler = PairSampler {
                training_graph: &self.graph,
                full_graph: &self.data.graph,
                negatives,
                negative_ratio,
            };
            PairSet::new(self.graph.clone(), sampler.sample_pairs(&edges, rng))
        })
    }

    /// Returns each pair's best path through the max-degree centres of `communities`.
    fn find_max_degree_paths(
        &self,
        set: &PairSet,
        communities: &Communities,
    ) -> Result<Vec<CentrePath>> {
        let sampling = Sampling { exact_up_to: self.task.max_exact_nodes, seed: 0 };
        let degrees =
            centralities(&set.graph, communities, &[Centrality::Degree], sampling, &mut Unwatched)?;
        let centres = find_centres(communities, &degrees[0].values);
        Ok(NodeCentres::new(&self.rating_vectors, communities, &centres)
            .find_best_paths(&self.rating_vectors, &set.pairs.endpoints))
    }

    /// Adds the predictions if they are requested. `paths` is empty for a baseline.
    fn record_predictions(
        &self,
        context: EvaluationContext,
        pairs: &LabelledPairs,
        scores: &[f32],
        paths: &[CentrePath],
    ) {
        let Some(predictions) = context.predictions else { return };
        for (index, (&[a, b], &score)) in pairs.endpoints.iter().zip(scores).enumerate() {
            let edge = u8::from(self.data.graph.has_edge(a, b)).into();
            let pair_fields = [
                ("source", a.into()),
                ("target", b.into()),
                ("edge", edge),
                ("score", score.into()),
            ];
            let path_fields = paths.get(index).map(|path| {
                [
                    ("source_centre", encode_index(path.centres[0])),
                    ("target_centre", encode_index(path.centres[1])),
                    ("source_to_centre", path.cosines[0].into()),
                    ("centre_to_centre", path.cosines[1].into()),
                    ("target_to_centre", path.cosines[2].into()),
                ]
            });
            predictions.push_row(pair_fields.into_iter().chain(path_fields.into_iter().flatten()));
        }
    }

    fn build_centre_evaluator<'a>(
        &'a self,
        node_centres: NodeCentres,
        sampling_note: Option<TaskNote>,
    ) -> Evaluator<'a> {
        let truncation_note = node_centres
            .is_truncated
            .then_some(TaskNote::TruncatedCentres { max_centres: MAX_CENTRES });
        Box::new(move |context| {
            let pairs = &self.load_test_set(&context).pairs;
            let paths = node_centres.find_best_paths(&self.rating_vectors, &pairs.endpoints);
            let scores: Vec<f32> = paths.iter().map(CentrePath::compute_score).collect();
            self.record_predictions(context, pairs, &scores, &paths);
            let notes = sampling_note
                .iter()
                .chain(&truncation_note)
                .cloned()
                .chain(pairs.build_dropped_edges_note())
                .collect();
            Ok(FoldScore { notes, ..evaluate_pair_scores(pairs, &scores, self.task.threshold) })
        })
    }

    /// Builds a baseline's evaluator. Its scores have their own scale, so its threshold is always
    /// fitted.
    fn build_baseline_evaluator<'a>(
        &'a self,
        score_pairs: impl Fn(&PairSet, &mut dyn Progress) -> Result<Vec<f32>> + 'a,
    ) -> Evaluator<'a> {
        Box::new(move |context| {
            let set = self.load_test_set(&context);
            let scores = score_pairs(&set, context.progress)?;
            self.record_predictions(context, &set.pairs, &scores, &[]);
            Ok(evaluate_pair_scores(&set.pairs, &scores, None))
        })
    }
}

impl PreparedTask for PreparedTrustTask {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn build_evaluators<'a>(
        &'a self,
        communities: &'a Communities,
        variants: &[&'static str],
        seed: u64,
        progress: &mut dyn Progress,
    ) -> Result<NamedEvaluators<'a>> {
        let rules = variants.iter().map(|variant| find_centre_centrality(variant));
        let rules = rules.collect::<Result<Vec<_>>>()?;
        let requested: Vec<Centrality> = rules.iter().flatten().copied().collect();
        let sampling = Sampling { exact_up_to: self.task.max_exact_nodes, seed };
        let mut computed =
            centralities(&self.graph, communities, &requested, sampling, progress)?.into_iter();
        let build_variant = |rule: Option<Centrality>| {
            let scores = rule.and_then(|_| computed.next());
            let mut rng = create_rng(seed);
            let sample_member =
                |members: &[u32]| members[rng.random_range(0..members.len() as u32) as usize];
            let centres: Vec<u32> = match &scores {
                Some(scores) => find_centres(communities, &scores.values),
                None => communities.iter().map(sample_member).collect(),
            };
            let note = scores.and_then(|scores| {
                shared_settings::build_sampling_note(&scores, sampling.exact_up_to)
            });
            self.build_centre_evaluator(
                NodeCentres::new(&self.rating_vectors, communities, &centres),
                note,
            )
        };
        Ok(variants.iter().copied().zip(rules.into_iter().map(build_variant)).collect())
    }

    fn inner_graph(&self) -> Option<&Graph> {
        Some(&self.model.training_set().graph)
    }

    fn build_nested_evaluator<'a>(
        &'a self,
        communities: [&'a Communities; 2],
    ) -> Option<Evaluator<'a>> {
        let compute_columns = |set: &PairSet, communities: &Communities| {
            let paths = self.find_max_degree_paths(set, communities)?;
            Ok(vec![
                self.rating_vectors.compute_cosines(&set.pairs.endpoints),
                paths.iter().map(CentrePath::compute_score).collect(),
            ])
        };
        Some(Box::new(move |context| {
            let set = self.load_test_set(&context);
            let names = &["rating cosine", "similarity through centres"];
            let extra = ExtraFeatures { names, compute: &compute_columns };
            let (scores, importance) =
                self.model.predict_pairs(&set, communities, &extra, context.progress)?;
            if context.predictions.is_some() {
                let paths = self.find_max_degree_paths(&set, communities[0])?;
                self.record_predictions(context, &set.pairs, &scores, &paths);
            }
            let mut score = evaluate_pair_scores(&set.pairs, &scores, None);
            score.details.push(importance);
            Ok(FoldScore { notes: Vec::from_iter(set.pairs.build_dropped_edges_note()), ..score })
        }))
    }

    fn build_baseline_evaluators(&self) -> NamedEvaluators<'_> {
        let constant =
            self.build_baseline_evaluator(|set, _| Ok(vec![1.0; set.pairs.endpoints.len()]));
        let cosine = self.build_baseline_evaluator(|set, _| {
            Ok(self.rating_vectors.compute_cosines(&set.pairs.endpoints))
        });
        let mut evaluators = vec![("always-trust", constant), ("rating-cosine", cosine)];
        evaluators.extend(STRUCTURAL_BASELINES.map(|(name, score)| {
            let evaluator = self.build_baseline_evaluator(move |set, progress| {
                Ok(set.load_base_features(progress)?.iter().map(score).collect())
            });
            (name, evaluator)
        }));
        evaluators
    }

    fn build_detector_baseline_evaluator<'a>(
        &'a self,
        communities: &'a Communities,
    ) -> Option<Evaluator<'a>> {
        let score_pair = |&[a, b]: &[u32; 2]| {
            let mut score = 0.0;
            edge_sampling::for_each_common_value(
                communities.of_node(a),
                communities.of_node(b),
                |_| score = 1.0,
            );
            score
        };
        Some(self.build_baseline_evaluator(move |set, _| {
            Ok(set.pairs.endpoints.iter().map(score_pair).collect())
        }))
    }
}

/// Computes AUC from the raw `scores`, and the other metrics at `threshold`. With `None`, each half
/// of the pairs uses the threshold fitted on the other half, so no pair influences its own
/// threshold.
fn evaluate_pair_scores(
    pairs: &LabelledPairs,
    scores: &[f32],
    threshold: Option<f32>,
) -> FoldScore {
    let order = argsort_descending(scores);
    let build_ranking = |predicate: &dyn Fn(u32) -> bool| {
        let selected = order.iter().filter(|&&index| predicate(index));
        RocCurve::from_sorted(
            selected.map(|&index| (scores[index as usize], pairs.is_edge(index as usize))),
        )
    };
    let full_ranking = build_ranking(&|_| true);
    let counts = threshold.map_or_else(
        || {
            let [even, odd] = [0, 1].map(|parity| build_ranking(&|index| index % 2 == parity));
            even.compute_counts_at_threshold(odd.find_best_threshold())
                + odd.compute_counts_at_threshold(even.find_best_threshold())
        },
        |threshold| full_ranking.compute_counts_at_threshold(threshold),
    );
    let mut threshold_table =
        DetailTable::new(DetailTable::THRESHOLDS, &["precision", "recall", "f1"]);
    for threshold in
        (1..THRESHOLD_STEP_COUNT).map(|step| f32::from(step) / f32::from(THRESHOLD_STEP_COUNT))
    {
        let counts = full_ranking.compute_counts_at_threshold(threshold);
        threshold_table
            .push_row(threshold, [counts.precision(), counts.recall(), counts.f1_score()]);
    }
    FoldScore {
        values: collect_metric_values([
            (AUC, full_ranking.compute_auc()),
            (PRECISION, counts.precision()),
            (RECALL, counts.recall()),
            (F1, counts.f1_score()),
        ]),
        influence: pairs.compute_auc_influence(&full_ranking, scores),
        details: vec![DetailTable::from_ranking(&full_ranking), threshold_table],
        cases: scores.len() as u64,
        notes: Vec::new(),
    }
}
