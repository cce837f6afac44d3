//! Trust prediction: predicts edges from the similarity of users' ratings to those of their
//! communities' centres. It follows section 5 of the paper, but scores held-out edges by default.

mod prepared;
mod similarity;

pub(super) use self::prepared::prepare_task;

use super::edge_sampling::{self, NegativeSampling};
use super::link::model::{PairModelParams, TRAINING_FRACTION_SETTING};
use super::link::pair_set::{ADAMIC_ADAR, DEGREE_PRODUCT, PAGERANK};
use super::metric::{AUC, F1, PRECISION, RECALL};
use super::shared_settings::{
    self, DEPTH_SETTING, MAX_EXACT_NODES_SETTING, build_learning_rate_setting,
    build_negatives_setting, build_rounds_setting,
};
use super::{
    DataSummary, EdgeProtocol, EquivalenceMargin, PredictionColumnKind, PredictionTarget,
    RequiredData, Task, TaskDescriptor, TaskNote, VariantInfo,
};
use crate::Result;
use crate::settings::{AUTO, Descriptor, Setting, SettingType, Settings};

/// The task's registry entry.
pub static DESCRIPTOR: TaskDescriptor = TaskDescriptor {
    about: &Descriptor {
        name: "trust",
        title: "Trust prediction",
        summary: "Predicts who trusts whom. Each community's centre represents its members' \
            ratings. A pair scores high if both users are similar to their centres and the \
            centres are similar to each other.",
        source: "Beigi and others, as section 5 of the paper describes it",
        settings: &[
            Setting {
                name: "protocol",
                help: "held-out hides each fold's edges from the detector. paper detects on all \
                    edges and scores 67,000 of them, which inflates every detector's score.",
                kind: SettingType::Choice(&["held-out", "paper"]),
                default: "held-out",
            },
            build_negatives_setting(AUTO),
            Setting {
                name: "threshold",
                help: "The score from which a centre rule predicts trust, for precision, recall \
                    and F1. With auto, it is fitted on one half of the pairs and used on the \
                    other.",
                kind: SettingType::Number { min: -1.0, max: 1.0 },
                default: AUTO,
            },
            MAX_EXACT_NODES_SETTING,
            TRAINING_FRACTION_SETTING,
            build_rounds_setting("50"),
            DEPTH_SETTING,
            build_learning_rate_setting("0.15"),
        ],
    },
    required_data: RequiredData::Ratings,
    sample: "social-ratings",
    variant_label: "variant",
    variants: &[
        VariantInfo {
            name: "betweenness",
            title: "betweenness centres",
            summary: "The member on the most shortest paths between members.",
        },
        VariantInfo {
            name: "eigenvector",
            title: "eigenvector centres",
            summary: "The member with the highest eigenvector centrality: the best-connected \
                neighbours.",
        },
        VariantInfo {
            name: "max-degree",
            title: "max-degree centres",
            summary: "The member with the most neighbours in the community.",
        },
        VariantInfo {
            name: "max-trustor",
            title: "max-trustor centres",
            summary: "The member whom the most members trust (in-degree).",
        },
        VariantInfo {
            name: "max-trustee",
            title: "max-trustee centres",
            summary: "The member who trusts the most members (out-degree).",
        },
        VariantInfo {
            name: "random",
            title: "random centres",
            summary: "A member sampled uniformly at random.",
        },
        VariantInfo {
            name: "stacked",
            title: "boosted trees on pair features",
            summary: "Boosted trees on shared neighbours, degrees, personalised PageRank and \
                rating cosine, plus the max-degree score and community features.",
        },
    ],
    has_incremental_variant: true,
    baselines: &[
        VariantInfo {
            name: "always-trust",
            title: "a constant prediction",
            summary: "Predicts trust for every pair.",
        },
        VariantInfo {
            name: "rating-cosine",
            title: "rating cosine",
            summary: "The cosine similarity of the two users' ratings.",
        },
        ADAMIC_ADAR,
        DEGREE_PRODUCT,
        PAGERANK,
    ],
    detector_baseline: Some(VariantInfo {
        name: "same-community",
        title: "shared membership",
        summary: "Predicts trust if two users share a community. It uses no ratings.",
    }),
    metrics: &[AUC, PRECISION, RECALL, F1],
    margin: EquivalenceMargin::Absolute(0.01),
    prediction_target: PredictionTarget::NodePairs,
    columns: &[
        ("source", PredictionColumnKind::Node),
        ("target", PredictionColumnKind::Node),
        ("edge", PredictionColumnKind::Number),
        ("score", PredictionColumnKind::Rank),
        ("source_centre", PredictionColumnKind::Node),
        ("target_centre", PredictionColumnKind::Node),
        ("source_to_centre", PredictionColumnKind::Number),
        ("centre_to_centre", PredictionColumnKind::Number),
        ("target_to_centre", PredictionColumnKind::Number),
    ],
    version: 2,
    build: |settings| Box::new(TrustTask::new(settings)),
};

#[derive(Clone, Copy)]
struct TrustTask {
    uses_paper_protocol: bool,
    negatives: NegativeSampling,
    threshold: Option<f32>,
    max_exact_nodes: usize,
    model: PairModelParams,
}

impl TrustTask {
    fn new(settings: &Settings) -> Self {
        let uses_paper_protocol = settings.get_text("protocol") == "paper";
        let default_negatives = if uses_paper_protocol {
            NegativeSampling::Uniform
        } else {
            NegativeSampling::DegreeMatched
        };
        Self {
            uses_paper_protocol,
            negatives: NegativeSampling::from_settings(settings, default_negatives),
            model: PairModelParams::new(settings),
            threshold: settings.get_optional("threshold"),
            max_exact_nodes: shared_settings::read_max_exact_nodes(settings),
        }
    }
}

impl Task for TrustTask {
    fn edge_protocol(&self) -> EdgeProtocol {
        if self.uses_paper_protocol { EdgeProtocol::Leaked } else { EdgeProtocol::HeldOut }
    }

    /// Under the paper's protocol the features of a test edge would include that edge.
    fn supports_incremental_variant(&self) -> bool {
        !self.uses_paper_protocol
    }

    fn check_data(&self, data: &DataSummary, fold_count: u32) -> Result<Vec<TaskNote>> {
        edge_sampling::check_graph(data, fold_count)?;
        Ok(Vec::from_iter((!data.directed).then_some(TaskNote::UndirectedGraph)))
    }
}
