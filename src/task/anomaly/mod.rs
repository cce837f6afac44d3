//! Anomaly detection: classifies nodes from features of their communities, as in section 6 of the
//! paper.

mod features;
mod target_class;

use std::rc::Rc;
use std::sync::Arc;

pub use self::features::{AnomalyFeatureExtractor, PAPER_FEATURES};

use self::features::STRUCTURE_FEATURES;
use self::target_class::choose_target_class;
use super::cache::SplitCache;
use super::classify::{MAJORITY_BASELINE, NEIGHBOUR_VOTE_BASELINE};
use super::evaluation::{build_variant_error, collect_metric_values};
use super::metric::{ACCURACY, AUC, AVERAGE_PRECISION, F1, PRECISION, RECALL};
use super::predictions::encode_index;
use super::shared_settings::{
    self, DEPTH_SETTING, build_learning_rate_setting, build_rounds_setting,
};
use super::split::{LabelSplit, suggest_fold_count};
use super::{
    DataSummary, DetailTable, EquivalenceMargin, EvaluationContext, Evaluator, FoldScore,
    NamedEvaluators, PredictionColumnKind, PredictionTarget, PreparedTask, RequiredData, Split,
    StructuralFeatures, Task, TaskDescriptor, TaskNote, VariantInfo,
};
use crate::data::{Dataset, Labels};
use crate::graph::{Communities, Graph, NONE};
use crate::ml::boost::BoostingParams;
use crate::ml::confusion::MulticlassCounts;
use crate::ml::features::{FeatureMatrix, FitResult};
use crate::ml::roc::RocCurve;
use crate::ml::threshold_model;
use crate::progress::Progress;
use crate::settings::{AUTO, Descriptor, Setting, SettingType, Settings, Spec};
use crate::stats::estimates::compute_mean;
use crate::stats::influence::InfluenceSums;
use crate::{Error, Result};

/// The task's registry entry.
pub static DESCRIPTOR: TaskDescriptor = TaskDescriptor {
    about: &Descriptor {
        name: "anomaly",
        title: "Anomaly detection",
        summary: "Detects anomalous nodes, such as fraudsters, from community features: how many \
            communities they are adjacent to, and whether their neighbourhood is a clique or a \
            star.",
        source: "Keyvanpour and others, as section 6 of the paper describes it",
        settings: &[
            Setting {
                name: "label",
                help: "The label that marks an anomaly. With auto, it is a label such as fraud \
                    or spam, or else a class that is clearly the rarest.",
                kind: SettingType::Text,
                default: AUTO,
            },
            build_rounds_setting("100"),
            DEPTH_SETTING,
            build_learning_rate_setting("0.1"),
        ],
    },
    required_data: RequiredData::Labels,
    sample: "fraud",
    variant_label: "model",
    variants: &[
        VariantInfo {
            name: "paper",
            title: "boosted trees on the paper's features",
            summary: "Boosted trees on the paper's six features.",
        },
        VariantInfo {
            name: "linear",
            title: "the paper's linear model",
            summary: "A weighted sum of six indicators, each of which says whether a feature \
                exceeds its threshold.",
        },
        VariantInfo {
            name: "extended",
            title: "boosted trees on structural features",
            summary: "Boosted trees that also use degree, core number, PageRank and their means \
                over the neighbours, plus the size and density of the communities at and around \
                the node.",
        },
    ],
    has_incremental_variant: true,
    baselines: &[
        MAJORITY_BASELINE,
        VariantInfo {
            name: "degree",
            title: "degree alone",
            summary: "Boosted trees on degree alone.",
        },
        NEIGHBOUR_VOTE_BASELINE,
    ],
    detector_baseline: None,
    metrics: &[AUC, PRECISION, RECALL, F1, AVERAGE_PRECISION, ACCURACY],
    margin: EquivalenceMargin::Absolute(0.01),
    prediction_target: PredictionTarget::Nodes,
    columns: &[
        ("node", PredictionColumnKind::Node),
        ("label", PredictionColumnKind::Class),
        ("predicted", PredictionColumnKind::Class),
        ("score", PredictionColumnKind::Rank),
    ],
    version: 2,
    build: |settings| Box::new(AnomalyTask::new(settings)),
};

/// The task fits one model per class, so labels with more classes are left to `classify`.
const MAX_CLASS_COUNT: usize = 50;

struct AnomalyTask {
    label: Option<String>,
    boosting: BoostingParams,
}

/// Returns the class of `labels` that the settings in `task` select as the anomaly.
///
/// # Errors
/// If `task` is invalid, its `label` is unknown, or no class is clearly the anomaly.
pub fn find_anomaly_class(task: &Spec, labels: &Labels) -> Result<u32> {
    AnomalyTask::new(&DESCRIPTOR.about.validate_spec(task)?).find_anomaly_class(labels)
}

impl AnomalyTask {
    fn new(settings: &Settings) -> Self {
        Self {
            label: settings.get_optional("label"),
            boosting: shared_settings::read_boosting_params(settings),
        }
    }

    fn find_anomaly_class(&self, labels: &Labels) -> Result<u32> {
        let sizes = labels.class_sizes().into_iter().map(|size| size as u64);
        let classes: Vec<_> = labels.classes().iter().zip(sizes).collect();
        Ok(choose_target_class(&classes, self.label.as_deref())?.0 as u32)
    }
}

impl Task for AnomalyTask {
    fn check_data(&self, data: &DataSummary, fold_count: u32) -> Result<Vec<TaskNote>> {
        let classes: Vec<_> =
            data.classes.iter().map(|(name, size)| (name.as_str(), *size)).collect();
        if classes.len() > MAX_CLASS_COUNT {
            return Err(Error::Data(format!(
                "the labels have {} classes, and the anomaly task takes at most \
                 {MAX_CLASS_COUNT}. Use the classify task, or check that the right column holds \
                 the labels",
                classes.len()
            )));
        }
        if let Some((name, size)) =
            classes.iter().min_by_key(|c| c.1).filter(|c| c.1 < fold_count.into())
        {
            return Err(Error::Data(format!(
"the class \"{name}\" has fewer nodes ({size}) than there are folds ({fold_count}), \
                 so some folds could not test it. Label more of its nodes, or merge it into \
                 another class"
)).with_hint(suggest_fold_count(*size)));
        }
        let (index, reason) = choose_target_class(&classes, self.label.as_deref())?;
        let (label, size) = (classes[index].0.to_owned(), classes[index].1);
        let labelled_count = data.count_labelled_nodes();
        Ok(vec![TaskNote::AnomalyClass { label, size, labelled_count, reason }])
    }
}

pub(super) fn prepare_task(
    settings: &Settings,
    data: Arc<Dataset>,
    _: Split,
) -> Result<Box<dyn PreparedTask>> {
    let task = AnomalyTask::new(settings);
    let labels = data.labels.as_ref().expect("the plan checked the required data");
    let anomaly_class = task.find_anomaly_class(labels)?;
    let structure = StructuralFeatures::new(&data.graph);
    Ok(Box::new(PreparedAnomalyTask {
        data,
        anomaly_class,
        boosting: task.boosting,
        structure,
        folds: SplitCache::default(),
    }))
}

struct PreparedAnomalyTask {
    data: Arc<Dataset>,
    anomaly_class: u32,
    boosting: BoostingParams,
    structure: StructuralFeatures,
    folds: SplitCache<LabelSplit>,
}

/// A method's output for the test nodes.
struct AnomalyClassScores {
    /// The scores by class, then by test node. The class with the highest score is predicted.
    scores: Vec<Vec<f32>>,
    importance: Option<DetailTable>,
}

#[derive(Clone, Copy)]
enum AnomalyModelKind {
    BoostedTrees,
    Threshold,
}

impl PreparedAnomalyTask {
    fn labels(&self) -> &Labels {
        self.data.labels.as_ref().expect("the plan checked the required data")
    }

    /// Fits one binary model for two classes, and one-vs-rest models for more.
    fn fit_models(
        &self,
        model_kind: AnomalyModelKind,
        (features, names): (&FeatureMatrix, &[&str]),
        fold: &LabelSplit,
        progress: &mut dyn Progress,
    ) -> Result<AnomalyClassScores> {
        let class_count = self.labels().classes().len();
        let mut class_scores =
            AnomalyClassScores { scores: vec![Vec::new(); class_count], importance: None };
        for class in
            (0..class_count as u32).filter(|&class| class_count > 2 || class == self.anomaly_class)
        {
            progress.report(f64::from(class) / class_count as f64)?;
            let label_of = |node: usize| {
                Some(fold.known_labels[node]).filter(|&c| c != NONE).map(|c| c == class)
            };
            let FitResult { probabilities, importance } = match model_kind {
                AnomalyModelKind::BoostedTrees => {
                    self.boosting.fit(features, label_of, &fold.test_nodes)
                }
                AnomalyModelKind::Threshold => threshold_model::fit_threshold_model(
                    features,
                    fold.known_labels.len(),
                    label_of,
                    &fold.test_nodes,
                ),
            };
            if class_count == 2 {
                class_scores.scores[1 - class as usize] =
                    probabilities.iter().map(|probability| 1.0 - probability).collect();
            }
            class_scores.scores[class as usize] = probabilities;
            if class == self.anomaly_class {
                class_scores.importance =
                    Some(DetailTable::from_importances(names.iter().copied(), &importance));
            }
        }
        Ok(class_scores)
    }

    /// Scores each class by its fraction of the labelled nodes among a node's `voters`. One extra
    /// vote is distributed as the class prior, which breaks ties and covers nodes without labelled
    /// voters.
    fn score_classes_by_vote<'a>(
        &self,
        fold: &LabelSplit,
        voters: impl Fn(u32) -> &'a [u32],
    ) -> AnomalyClassScores {
        let sizes = fold.compute_class_sizes(self.labels().classes().len());
        let total: u32 = sizes.iter().sum();
        let mut scores = vec![Vec::new(); sizes.len()];
        let mut votes = Vec::new();
        for &node in &fold.test_nodes {
            votes.clear();
            votes.extend(sizes.iter().map(|&size| f64::from(size) / f64::from(total)));
            let voter_labels = voters(node)
                .iter()
                .map(|&voter| fold.known_labels[voter as usize])
                .filter(|&c| c != NONE);
            let count = voter_labels.map(|class| votes[class as usize] += 1.0).count() as f64 + 1.0;
            scores
                .iter_mut()
                .zip(&votes)
                .for_each(|(scores, votes)| scores.push((votes / count) as f32));
        }
        AnomalyClassScores { scores, importance: None }
    }

    fn build_evaluator<'a>(
        &'a self,
        score_classes: impl Fn(&LabelSplit, &mut dyn Progress) -> Result<AnomalyClassScores> + 'a,
    ) -> Evaluator<'a> {
        Box::new(move |context: EvaluationContext| {
            let fold = self.folds.get_or_insert_with(context.split, || {
                context.split.stratify_labels(self.labels().of_nodes())
            });
            if fold.test_nodes.is_empty() {
                return Ok(FoldScore::default());
            }
            let class_scores = score_classes(&fold, context.progress)?;
            // Ties are broken against the anomaly class.
            let sort_key = |index: usize, class: u32| {
                (class_scores.scores[class as usize][index].to_bits(), class != self.anomaly_class)
            };
            let cases = fold.test_nodes.iter().enumerate().map(|(index, &node)| {
                let predicted = (0..class_scores.scores.len() as u32)
                    .max_by_key(|&class| sort_key(index, class));
                [self.labels().of_nodes()[node as usize], predicted.unwrap_or(0)]
            });
            let cases: Vec<[u32; 2]> = cases.collect();
            if let Some(predictions) = context.predictions {
                let scores = &class_scores.scores[self.anomaly_class as usize];
                for ((&node, &[label, predicted]), &score) in
                    fold.test_nodes.iter().zip(&cases).zip(scores)
                {
                    predictions.push_row([
                        ("node", node.into()),
                        ("label", encode_index(label)),
                        ("predicted", predicted.into()),
                        ("score", score.into()),
                    ]);
                }
            }
            Ok(if context.split.has_no_test_set() {
                FoldScore::default()
            } else {
                self.score_fold(&fold.test_nodes, &cases, class_scores)
            })
        })
    }

    fn score_fold(
        &self,
        nodes: &[u32],
        cases: &[[u32; 2]],
        class_scores: AnomalyClassScores,
    ) -> FoldScore {
        let classes = self.labels().classes();
        let rankings = (0..)
            .zip(&class_scores.scores)
            .map(|(class, s)| RocCurve::new(s, |index| cases[index][0] == class));
        let rankings: Vec<RocCurve> = rankings.collect();
        let aucs: Vec<_> = rankings.iter().map(RocCurve::compute_auc).collect();
        let (mut influence, class_weight) =
            (InfluenceSums::default(), 1.0 / aucs.iter().flatten().count().max(1) as f64);
        for ((class, ranking), scores) in (0..).zip(&rankings).zip(&class_scores.scores) {
            let values = ranking.compute_auc_influences(scores, |index| cases[index][0] == class);
            let class_influence = InfluenceSums::from_clusters(nodes.iter().copied().zip(values));
            influence.add_scaled_sums(&class_influence, class_weight);
        }
        let counts = MulticlassCounts::new(classes.len(), cases);
        let (ranking, anomaly_counts) = (
            &rankings[self.anomaly_class as usize],
            counts.per_class_counts()[self.anomaly_class as usize],
        );
        let details = [
            Some(DetailTable::from_ranking(ranking)),
            DetailTable::from_class_counts(classes, counts.per_class_counts(), &aucs),
            DetailTable::from_confusion_cases(classes, cases),
            class_scores.importance,
        ];
        FoldScore {
            values: collect_metric_values([
                (AUC, compute_mean(aucs.iter().flatten().copied())),
                (PRECISION, anomaly_counts.precision()),
                (RECALL, anomaly_counts.recall()),
                (F1, anomaly_counts.f1_score()),
                (AVERAGE_PRECISION, ranking.compute_average_precision()),
                (ACCURACY, counts.compute_accuracy()),
            ]),
            influence,
            details: details.into_iter().flatten().collect(),
            cases: cases.len() as u64,
            notes: Vec::new(),
        }
    }
}

impl PreparedTask for PreparedAnomalyTask {
    fn graph(&self) -> &Graph {
        &self.data.graph
    }

    fn build_evaluators<'a>(
        &'a self,
        communities: &'a Communities,
        variants: &[&'static str],
        _: u64,
        progress: &mut dyn Progress,
    ) -> Result<NamedEvaluators<'a>> {
        let extractor =
            AnomalyFeatureExtractor::new(self.graph(), &self.structure, communities, progress)?;
        let paper_features = std::cell::OnceCell::new();
        let build_paper_evaluator = |model_kind| {
            let features = Rc::clone(
                paper_features.get_or_init(|| Rc::new(extractor.compute_paper_features())),
            );
            self.build_evaluator(move |fold, progress| {
                self.fit_models(model_kind, (&features, &PAPER_FEATURES), fold, progress)
            })
        };
        let build_extended_evaluator = || {
            let features = extractor.compute_extended_features();
            let names = [&PAPER_FEATURES[..], &STRUCTURE_FEATURES].concat();
            self.build_evaluator(move |fold, progress| {
                self.fit_models(AnomalyModelKind::BoostedTrees, (&features, &names), fold, progress)
            })
        };
        let build_variant = |&variant: &&'static str| {
            let evaluator = match variant {
                "paper" => build_paper_evaluator(AnomalyModelKind::BoostedTrees),
                "linear" => build_paper_evaluator(AnomalyModelKind::Threshold),
                "extended" => build_extended_evaluator(),
                _ => return Err(build_variant_error(variant)),
            };
            Ok((variant, evaluator))
        };
        variants.iter().map(build_variant).collect()
    }

    fn build_baseline_evaluators(&self) -> NamedEvaluators<'_> {
        let graph = self.graph();
        let degrees = FeatureMatrix::from_fn(graph.node_count(), 1, |node, row| {
            row.push(graph.degree(node as u32) as f32)
        });
        let majority =
            self.build_evaluator(|fold, _| Ok(self.score_classes_by_vote(fold, |_| &[])));
        let degree = self.build_evaluator(move |fold, progress| {
            self.fit_models(AnomalyModelKind::BoostedTrees, (&degrees, &["degree"]), fold, progress)
        });
        let neighbour_vote = self.build_evaluator(|fold, _| {
            Ok(self.score_classes_by_vote(fold, |node| graph.neighbours(node)))
        });
        vec![
            (MAJORITY_BASELINE.name, majority),
            ("degree", degree),
            (NEIGHBOUR_VOTE_BASELINE.name, neighbour_vote),
        ]
    }
}
