//! The stacked classifier: boosted trees that choose among a few candidate classes per node.
//!
//! One binary model scores (node, candidate) pairs, so the cost does not grow with the number of
//! classes. Features that read labels are computed out of fold: a training node's features come
//! from an inner fold that hides its label, as the outer fold hides those of the test nodes.

use std::ops::Range;

use super::votes::{ClassPriors, CommunityVotes, count_labels};
use crate::Result;
use crate::graph::sparse_sums::SparseSums;
use crate::graph::{Communities, Graph, NONE};
use crate::ml::boost::BoostingParams;
use crate::ml::features::FeatureMatrix;
use crate::ml::label_spreading::{LabelSpreading, TopClasses};
use crate::progress::{Progress, map_progress_step};
use crate::task::split::{LabelSplit, Split};
use crate::task::structure::StructuralFeatures;
use crate::task::{DetailTable, divide_or_zero};

const INNER_FOLD_COUNT: u32 = 5;
/// Inner folds are added until they total this many nodes, and each is subsampled to this size.
const MAX_TRAINING_NODES: usize = 10_000;
const BOOSTING: BoostingParams =
    BoostingParams { round_count: 40, max_depth: 3, learning_rate: 0.15 };

const FEATURE_NAMES: [&str; 15] = [
    "label spreading",
    "lead in label spreading",
    "label spreading total",
    "neighbours' vote",
    "labelled neighbours",
    "vote at equal degree",
    "class size",
    "degree",
    "strength",
    "neighbours' degree",
    "clustering coefficient",
    "core number",
    "community vote",
    "lead in community vote",
    "labelled community members",
];

/// The precomputed data that depends on the graph alone, not on the labels.
pub struct ClassifierGraphContext {
    pub spreading: LabelSpreading,
    pub degree_strata: Communities,
    pub structure: StructuralFeatures,
}

/// Nodes whose labels are held out, with the result of spreading the remaining labels.
struct QueryBatch {
    labels: LabelSplit,
    top_classes: Vec<TopClasses>,
}

/// The state of one split that all rows share: a batch per inner fold, then one of the test nodes.
pub struct StackingFolds {
    batches: Vec<QueryBatch>,
    pub priors: ClassPriors,
}

impl StackingFolds {
    pub fn new(
        graph: &Graph,
        context: &ClassifierGraphContext,
        (split, outer): (Split, LabelSplit),
        class_count: usize,
        progress: &mut dyn Progress,
    ) -> Result<Self> {
        let (mut splits, mut training_count) = (Vec::new(), 0);
        for index in 0..INNER_FOLD_COUNT {
            if training_count < MAX_TRAINING_NODES {
                let inner_split =
                    Split::from_index(split.derive_seed("stacking"), INNER_FOLD_COUNT, index);
                let mut inner = inner_split.stratify_labels(&outer.known_labels);
                let stride = inner.test_nodes.len().div_ceil(MAX_TRAINING_NODES).max(1);
                inner.test_nodes = inner.test_nodes.into_iter().step_by(stride).collect();
                training_count += stride * inner.test_nodes.len();
                splits.push(inner);
            }
        }
        let priors = ClassPriors::new(outer.compute_class_sizes(class_count));
        splits.push(outer);
        let batch_count = splits.len();
        let batches = splits.into_iter().enumerate().map(|(index, labels)| {
            let progress = &mut map_progress_step(progress, index, batch_count);
            let top_classes = context.spreading.spread_labels(
                graph,
                &labels.known_labels,
                &labels.test_nodes,
                progress,
            )?;
            Ok(QueryBatch { labels, top_classes })
        });
        Ok(Self { batches: batches.collect::<Result<_>>()?, priors })
    }

    fn test_batch(&self) -> &QueryBatch {
        self.batches.last().expect("the outer fold is the last batch")
    }

    pub fn outer_labels(&self) -> &LabelSplit {
        &self.test_batch().labels
    }

    /// Returns label spreading's class for each test node, with its fraction of the node's scores.
    pub fn predict_classes_by_spreading(&self) -> Vec<(u32, f32)> {
        let fallback = self.priors.find_plurality_class(&SparseSums::new(0));
        let predict = |top: &TopClasses| match top.classes[0].0 {
            NONE => fallback,
            class => (class, top.get_score_fraction(class)),
        };
        self.test_batch().top_classes.iter().map(predict).collect()
    }

    /// Returns the class of each test node with its fraction of the candidates' probabilities, and
    /// the features' importance.
    pub fn predict_classes_by_stacking(
        &self,
        graph: &Graph,
        context: &ClassifierGraphContext,
        communities: &Communities,
    ) -> (Vec<(u32, f32)>, DetailTable) {
        let mut table = CandidateFeatures::default();
        for batch in &self.batches {
            table.add_batch(batch, graph, context, communities, &self.priors);
        }
        let CandidateFeatures { rows, candidates, node_ranges } = table;
        let features = FeatureMatrix::from_fn(rows.len(), FEATURE_NAMES.len(), |case, row| {
            row.extend(rows[case])
        });
        let outer = self.outer_labels();
        let test_ranges = &node_ranges[node_ranges.len() - outer.test_nodes.len()..];
        let training_count = test_ranges.first().map_or(rows.len(), |range| range.start);
        let label_of = |case: usize| {
            let (node, class) = candidates[case];
            (case < training_count).then(|| outer.known_labels[node as usize] == class)
        };
        let test_cases: Vec<u32> = (training_count as u32..rows.len() as u32).collect();
        let fitted = BOOSTING.fit(&features, label_of, &test_cases);
        let probability = |case: usize| fitted.probabilities[case - training_count];
        let choose_class = |range: &Range<usize>| {
            // `max_by_key` returns the last maximum, and label spreading's order must break ties.
            let best = range.clone().rev().max_by_key(|&case| probability(case).to_bits());
            let best = best.expect("the vote at equal degree always gives a candidate");
            (candidates[best].1, probability(best) / range.clone().map(probability).sum::<f32>())
        };
        let predictions = test_ranges.iter().map(choose_class).collect();
        (predictions, DetailTable::from_importances(FEATURE_NAMES, &fitted.importance))
    }
}

#[derive(Default)]
struct CandidateFeatures {
    rows: Vec<[f32; FEATURE_NAMES.len()]>,
    /// The `(node, class)` of each row.
    candidates: Vec<(u32, u32)>,
    /// The rows of each queried node.
    node_ranges: Vec<Range<usize>>,
}

impl CandidateFeatures {
    fn add_batch(
        &mut self,
        batch: &QueryBatch,
        graph: &Graph,
        context: &ClassifierGraphContext,
        communities: &Communities,
        priors: &ClassPriors,
    ) {
        let known_labels = &batch.labels.known_labels;
        let by_degree = CommunityVotes::new(&context.degree_strata, known_labels, priors);
        let by_community = CommunityVotes::new(communities, known_labels, priors);
        let [mut neighbour_votes, mut degree_votes, mut community_votes] =
            [(); 3].map(|()| SparseSums::new(priors.class_count()));
        for (&node, top_classes) in batch.labels.test_nodes.iter().zip(&batch.top_classes) {
            let labelled_neighbours =
                count_labels(&mut neighbour_votes, graph.neighbours(node), known_labels);
            by_degree.count_votes(node, &mut degree_votes);
            by_community.count_votes(node, &mut community_votes);
            let community_count = communities.of_node(node).len().max(1) as f32;
            let community_winner = priors.find_plurality_class(&community_votes).0;
            let winners = [community_winner, priors.find_plurality_class(&degree_votes).0];
            let start = self.rows.len();
            for class in top_classes.classes.iter().map(|entry| entry.0).chain(winners) {
                if class == NONE || self.candidates[start..].contains(&(node, class)) {
                    continue;
                }
                let competing_class =
                    top_classes.classes[usize::from(top_classes.classes[0].0 == class)].0;
                let community_vote = community_votes.get(class) / community_count;
                self.candidates.push((node, class));
                self.rows.push([
                    top_classes.get_score_fraction(class),
                    top_classes.get_score_fraction(class)
                        - top_classes.get_score_fraction(competing_class),
                    top_classes.total,
                    divide_or_zero(neighbour_votes.get(class).into(), labelled_neighbours.into())
                        as f32,
                    labelled_neighbours,
                    degree_votes.get(class),
                    priors.class_size(class) as f32,
                    graph.degree(node) as f32,
                    context.structure.strength[node as usize],
                    context.structure.neighbour_degree[node as usize],
                    context.structure.clustering[node as usize],
                    context.structure.core_numbers[node as usize] as f32,
                    community_vote,
                    community_vote - community_votes.get(community_winner) / community_count,
                    by_community.count_voters(node),
                ]);
            }
            self.node_ranges.push(start..self.rows.len());
        }
    }
}
