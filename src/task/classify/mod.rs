//! Node classification: predicts a node's label by a vote of its communities' labelled members.

mod stacked;
mod votes;

use std::sync::Arc;

use self::stacked::{ClassifierGraphContext, StackingFolds};
use self::votes::{CommunityVotes, count_labels};
use super::cache::SplitCache;
use super::evaluation::{build_variant_error, collect_metric_values};
use super::metric::ACCURACY;
use super::predictions::encode_index;
use super::split::check_case_count;
use super::{
    DataSummary, DetailTable, EquivalenceMargin, EvaluationContext, Evaluator, FoldScore, Metric,
    NamedEvaluators, PredictionColumnKind, PredictionTarget, PreparedTask, RequiredData, Split,
    StructuralFeatures, Task, TaskDescriptor, TaskNote, VariantInfo,
};
use crate::Result;
use crate::data::Dataset;
use crate::graph::sparse_sums::SparseSums;
use crate::graph::{Communities, Graph, NONE};
use crate::ml::confusion::MulticlassCounts;
use crate::ml::label_spreading::LabelSpreading;
use crate::progress::Progress;
use crate::settings::{Descriptor, Settings};
use crate::stats::influence::InfluenceSums;

pub(super) const MAJORITY_BASELINE: VariantInfo = VariantInfo {
    name: "majority",
    title: "the majority class",
    summary: "Always predicts the most common training label.",
};
pub(super) const NEIGHBOUR_VOTE_BASELINE: VariantInfo = VariantInfo {
    name: "neighbours",
    title: "the neighbours' vote",
    summary: "The labelled neighbours of the node vote.",
};
const MACRO_F1: Metric =
    Metric::new_fraction("macro_f1", "macro-F1", "The unweighted mean of the classes' F1 scores.");

/// The task's registry entry.
pub static DESCRIPTOR: TaskDescriptor = TaskDescriptor {
    about: &Descriptor {
        name: "classify",
        title: "Node classification",
        summary: "Predicts a node's label by a vote among the labelled members of its communities.",
        source: "Plurality vote; label spreading by Zhou and others",
        settings: &[],
    },
    required_data: RequiredData::Labels,
    sample: "lfr",
    variant_label: "model",
    variants: &[
        VariantInfo {
            name: "vote",
            title: "the community vote",
            summary: "Each of the node's communities has one vote, divided in proportion to its \
                members' labels.",
        },
        VariantInfo {
            name: "stacked",
            title: "boosted trees on label spreading",
            summary: "Boosted trees on label spreading, the neighbours' vote and the node's \
                structure, plus the community vote.",
        },
    ],
    has_incremental_variant: true,
    baselines: &[
        MAJORITY_BASELINE,
        NEIGHBOUR_VOTE_BASELINE,
        VariantInfo {
            name: "degree",
            title: "degree alone",
            summary: "The labelled nodes of nearly equal degree vote.",
        },
        VariantInfo {
            name: "label-spreading",
            title: "label spreading",
            summary: "Known labels diffuse along the edges, and the class with the highest score \
                is predicted.",
        },
    ],
    detector_baseline: None,
    metrics: &[ACCURACY, MACRO_F1],
    margin: EquivalenceMargin::Absolute(0.02),
    prediction_target: PredictionTarget::Nodes,
    columns: &[
        ("node", PredictionColumnKind::Node),
        ("label", PredictionColumnKind::Class),
        ("predicted", PredictionColumnKind::Class),
        ("vote_share", PredictionColumnKind::Number),
    ],
    version: 2,
    build: |_| Box::new(ClassificationTask),
};

struct ClassificationTask;

impl Task for ClassificationTask {
    fn check_data(&self, data: &DataSummary, fold_count: u32) -> Result<Vec<TaskNote>> {
        check_case_count(data.count_labelled_nodes(), "labelled nodes", fold_count)?;
        let classes: Vec<_> =
            data.classes.iter().filter(|(_, size)| *size < fold_count.into()).cloned().collect();
        Ok(Vec::from_iter(
            (!classes.is_empty()).then_some(TaskNote::SmallClasses { classes, fold_count }),
        ))
    }
}

pub(super) fn prepare_task(
    _: &Settings,
    data: Arc<Dataset>,
    _: Split,
) -> Result<Box<dyn PreparedTask>> {
    let graph = &data.graph;
    let context = ClassifierGraphContext {
        spreading: LabelSpreading::new(graph),
        degree_strata: Communities::from_groups(
            graph.node_count(),
            graph.compute_degree_strata().iter(),
        )?,
        structure: StructuralFeatures::new(graph),
    };
    Ok(Box::new(PreparedClassificationTask { data, context, folds: SplitCache::default() }))
}

struct PreparedClassificationTask {
    data: Arc<Dataset>,
    context: ClassifierGraphContext,
    folds: SplitCache<StackingFolds>,
}

/// Each test node's predicted class with its fraction of the votes, and an optional detail table.
type ClassPredictions = (Vec<(u32, f32)>, Option<DetailTable>);

/// Predicts each test node's class from the votes that `count_votes` writes to its second argument.
fn predict_classes_by_vote(
    fold: &StackingFolds,
    count_votes: impl Fn(u32, &mut SparseSums),
) -> ClassPredictions {
    let mut votes = SparseSums::new(fold.priors.class_count());
    let predict = |&node: &u32| {
        count_votes(node, &mut votes);
        fold.priors.find_plurality_class(&votes)
    };
    (fold.outer_labels().test_nodes.iter().map(predict).collect(), None)
}

impl PreparedClassificationTask {
    fn build_evaluator<'a>(
        &'a self,
        predict: impl Fn(&StackingFolds) -> ClassPredictions + 'a,
    ) -> Evaluator<'a> {
        Box::new(move |mut evaluation: EvaluationContext| {
            let labels = self.data.labels.as_ref().expect("the plan checked the required data");
            let (classes, true_labels, split) =
                (labels.classes(), labels.of_nodes(), evaluation.split);
            let fold = self.folds.try_get_or_insert_with(split, || {
                let outer = (split, split.stratify_labels(true_labels));
                StackingFolds::new(
                    self.graph(),
                    &self.context,
                    outer,
                    classes.len(),
                    evaluation.progress,
                )
            })?;
            let (predicted, importance) = predict(&fold);
            let (mut cases, mut hits) = (Vec::new(), Vec::new());
            for (&node, (class, fraction)) in fold.outer_labels().test_nodes.iter().zip(predicted) {
                let label = true_labels[node as usize];
                if label != NONE {
                    cases.push([label, class]);
                    hits.push((node, f64::from(u8::from(label == class))));
                }
                if let Some(predictions) = &mut evaluation.predictions {
                    predictions.push_row([
                        ("node", node.into()),
                        ("label", encode_index(label)),
                        ("predicted", class.into()),
                        ("vote_share", fraction.into()),
                    ]);
                }
            }
            let counts = MulticlassCounts::new(classes.len(), &cases);
            let details = [
                DetailTable::from_class_counts(classes, counts.per_class_counts(), &[]),
                DetailTable::from_confusion_cases(classes, &cases),
                importance,
            ];
            Ok(FoldScore {
                values: collect_metric_values([
                    (ACCURACY, counts.compute_accuracy()),
                    (MACRO_F1, counts.compute_macro_f1()),
                ]),
                influence: InfluenceSums::from_mean(&hits),
                details: details.into_iter().flatten().collect(),
                cases: cases.len() as u64,
                notes: Vec::new(),
            })
        })
    }

    fn build_vote_evaluator<'a>(&'a self, communities: &'a Communities) -> Evaluator<'a> {
        self.build_evaluator(move |fold| {
            let votes =
                CommunityVotes::new(communities, &fold.outer_labels().known_labels, &fold.priors);
            predict_classes_by_vote(fold, |node, counts| votes.count_votes(node, counts))
        })
    }
}

impl PreparedTask for PreparedClassificationTask {
    fn graph(&self) -> &Graph {
        &self.data.graph
    }

    fn build_evaluators<'a>(
        &'a self,
        communities: &'a Communities,
        variants: &[&'static str],
        _: u64,
        _: &mut dyn Progress,
    ) -> Result<NamedEvaluators<'a>> {
        let build_variant = |&variant: &&'static str| {
            let evaluator = match variant {
                "vote" => self.build_vote_evaluator(communities),
                "stacked" => self.build_evaluator(move |fold| {
                    let (predictions, importance) =
                        fold.predict_classes_by_stacking(self.graph(), &self.context, communities);
                    (predictions, Some(importance))
                }),
                _ => return Err(build_variant_error(variant)),
            };
            Ok((variant, evaluator))
        };
        variants.iter().map(build_variant).collect()
    }

    fn build_baseline_evaluators(&self) -> NamedEvaluators<'_> {
        let neighbour_vote = self.build_evaluator(|fold| {
            predict_classes_by_vote(fold, |node, votes| {
                count_labels(
                    votes,
                    self.graph().neighbours(node),
                    &fold.outer_labels().known_labels,
                );
            })
        });
        vec![
            (
                MAJORITY_BASELINE.name,
                self.build_evaluator(|fold| predict_classes_by_vote(fold, |_, _| {})),
            ),
            (NEIGHBOUR_VOTE_BASELINE.name, neighbour_vote),
            ("degree", self.build_vote_evaluator(&self.context.degree_strata)),
            (
                "label-spreading",
                self.build_evaluator(|fold| (fold.predict_classes_by_spreading(), None)),
            ),
        ]
    }
}
