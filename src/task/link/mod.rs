//! Link prediction: a block model on the communities, and boosted trees with and without them.

mod block_model;
mod features;
pub(super) mod model;
pub(super) mod pair_set;

use std::sync::Arc;

use self::model::{ExtraFeatures, PairModel, PairModelParams, TRAINING_FRACTION_SETTING};
use self::pair_set::{ADAMIC_ADAR, DEGREE_PRODUCT, PAGERANK, PairSet, STRUCTURAL_BASELINES};
use super::edge_sampling::{self, LabelledPairs, NegativeSampling, PairSampler};
use super::evaluation::{build_variant_error, collect_metric_values};
use super::metric::{AUC, AVERAGE_PRECISION};
use super::shared_settings::{
    DEPTH_SETTING, build_learning_rate_setting, build_negatives_setting, build_rounds_setting,
};
use super::{
    DataSummary, DetailTable, EdgeProtocol, EquivalenceMargin, EvaluationContext, Evaluator,
    FoldScore, NamedEvaluators, PredictionColumnKind, PredictionTarget, PreparedTask, RequiredData,
    Split, Task, TaskDescriptor, TaskNote, VariantInfo,
};
use crate::Result;
use crate::data::Dataset;
use crate::graph::{Communities, Graph};
use crate::ml::roc::RocCurve;
use crate::progress::Progress;
use crate::settings::{Descriptor, Settings};

/// The task's registry entry.
pub static DESCRIPTOR: TaskDescriptor = TaskDescriptor {
    about: &Descriptor {
        name: "link",
        title: "Link prediction",
        summary: "Predicts missing edges from the edge density between communities, and tests \
            whether communities add anything to shared neighbours and PageRank. It needs only a \
            graph.",
        source: "Karrer and Newman's degree-corrected block model; supervised link prediction with \
                 boosted trees",
        settings: &[
            build_negatives_setting("degree-matched"),
            TRAINING_FRACTION_SETTING,
            build_rounds_setting("50"),
            DEPTH_SETTING,
            build_learning_rate_setting("0.15"),
        ],
    },
    required_data: RequiredData::Graph,
    sample: "lfr",
    variant_label: "model",
    variants: &[
        VariantInfo {
            name: "block-model",
            title: "the block model",
            summary: "The edges between the two nodes' communities, divided by the number that \
                degrees alone predict.",
        },
        VariantInfo {
            name: "boosted",
            title: "boosted trees on pair features",
            summary: "Boosted trees on shared neighbours, degrees and personalised PageRank, plus \
                      community features.",
        },
    ],
    has_incremental_variant: true,
    baselines: &[ADAMIC_ADAR, DEGREE_PRODUCT, PAGERANK],
    detector_baseline: None,
    metrics: &[AUC, AVERAGE_PRECISION],
    margin: EquivalenceMargin::Absolute(0.01),
    prediction_target: PredictionTarget::NodePairs,
    columns: &[
        ("source", PredictionColumnKind::Node),
        ("target", PredictionColumnKind::Node),
        ("edge", PredictionColumnKind::Number),
        ("score", PredictionColumnKind::Rank),
    ],
    version: 2,
    build: |settings| Box::new(LinkTask::new(settings)),
};

struct LinkTask {
    negatives: NegativeSampling,
    model: PairModelParams,
}

impl LinkTask {
    fn new(settings: &Settings) -> Self {
        let negatives = NegativeSampling::from_settings(settings, NegativeSampling::DegreeMatched);
        Self { negatives, model: PairModelParams::new(settings) }
    }
}

impl Task for LinkTask {
    fn edge_protocol(&self) -> EdgeProtocol {
        EdgeProtocol::HeldOut
    }

    fn check_data(&self, data: &DataSummary, fold_count: u32) -> Result<Vec<TaskNote>> {
        edge_sampling::check_graph(data, fold_count).map(|()| Vec::new())
    }
}

pub(super) fn prepare_task(
    settings: &Settings,
    data: Arc<Dataset>,
    split: Split,
) -> Result<Box<dyn PreparedTask>> {
    let task = LinkTask::new(settings);
    let held_out = edge_sampling::select_held_out_edges(&data.graph, split);
    let graph = Arc::new(data.graph.without_edges(&held_out));
    let sampler = PairSampler {
        training_graph: &graph,
        full_graph: &data.graph,
        negatives: task.negatives,
        negative_ratio: 1.0,
    };
    let test_pairs = sampler.sample_pairs(&held_out, &mut split.derive_rng("pairs"));
    Ok(Box::new(PreparedLinkTask {
        model: PairModel::new(task.model, task.negatives, split, graph.clone()),
        test_set: Arc::new(PairSet::new(graph, test_pairs)),
        data,
    }))
}

struct PreparedLinkTask {
    data: Arc<Dataset>,
    test_set: Arc<PairSet>,
    model: PairModel,
}

impl PreparedLinkTask {
    /// Builds an evaluator from `score_pairs`, which returns the scores and an optional detail
    /// table.
    fn build_evaluator<'a>(
        &'a self,
        score_pairs: impl Fn(&PairSet, &mut dyn Progress) -> Result<(Vec<f32>, Option<DetailTable>)>
        + 'a,
    ) -> Evaluator<'a> {
        Box::new(move |context: EvaluationContext| {
            let set = match context.predictions.as_ref().filter(|_| context.split.has_no_test_set())
            {
                Some(predictions) => {
                    let pairs =
                        LabelledPairs::from_requested_pairs(predictions.requested_pairs.clone());
                    Arc::new(PairSet::new(self.test_set.graph.clone(), pairs))
                }
                None => self.test_set.clone(),
            };
            let (scores, details) = score_pairs(&set, context.progress)?;
            if let Some(predictions) = context.predictions {
                for (&[a, b], &score) in set.pairs.endpoints.iter().zip(&scores) {
                    let edge = u8::from(self.data.graph.has_edge(a, b));
                    predictions.push_row([
                        ("source", a.into()),
                        ("target", b.into()),
                        ("edge", edge.into()),
                        ("score", score.into()),
                    ]);
                }
            }
            let ranking = RocCurve::new(&scores, |index| set.pairs.is_edge(index));
            Ok(FoldScore {
                values: collect_metric_values([
                    (AUC, ranking.compute_auc()),
                    (AVERAGE_PRECISION, ranking.compute_average_precision()),
                ]),
                influence: set.pairs.compute_auc_influence(&ranking, &scores),
                details: [DetailTable::from_ranking(&ranking)].into_iter().chain(details).collect(),
                cases: scores.len() as u64,
                notes: Vec::from_iter(set.pairs.build_dropped_edges_note()),
            })
        })
    }
}

impl PreparedTask for PreparedLinkTask {
    fn graph(&self) -> &Graph {
        &self.test_set.graph
    }

    fn build_evaluators<'a>(
        &'a self,
        communities: &'a Communities,
        variants: &[&'static str],
        _: u64,
        _: &mut dyn Progress,
    ) -> Result<NamedEvaluators<'a>> {
        let score_by_block_model = |set: &PairSet, _: &mut dyn Progress| {
            // The density is the odds of an edge against a degree-matched non-edge.
            let odds = block_model::score_pairs(&set.graph, communities, &set.pairs.endpoints);
            Ok((odds.into_iter().map(|odds| odds / (1.0 + odds)).collect(), None))
        };
        let build_variant = |&variant: &&'static str| match variant {
            "block-model" => Ok((variant, self.build_evaluator(score_by_block_model))),
            _ => Err(build_variant_error(variant)),
        };
        variants.iter().map(build_variant).collect()
    }

    fn inner_graph(&self) -> Option<&Graph> {
        Some(&self.model.training_set().graph)
    }

    fn build_nested_evaluator<'a>(
        &'a self,
        communities: [&'a Communities; 2],
    ) -> Option<Evaluator<'a>> {
        Some(self.build_evaluator(move |set, progress| {
            let extra = ExtraFeatures { names: &[], compute: &|_, _| Ok(Vec::new()) };
            let (scores, importance) =
                self.model.predict_pairs(set, communities, &extra, progress)?;
            Ok((scores, Some(importance)))
        }))
    }

    fn build_baseline_evaluators(&self) -> NamedEvaluators<'_> {
        let evaluators = STRUCTURAL_BASELINES.map(|(name, score)| {
            let evaluator = self.build_evaluator(move |set, progress| {
                Ok((set.load_base_features(progress)?.iter().map(score).collect(), None))
            });
            (name, evaluator)
        });
        evaluators.into()
    }
}
