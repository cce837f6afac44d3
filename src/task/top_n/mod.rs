//! Top-n recommendation: rank each user's unseen items, with and without their communities.

mod collaborative;
mod evaluate;
mod hybrid;
mod interactions;
mod min_rating;
mod popularity;
mod prepared;
mod ranked_lists;
mod validation;

use std::sync::Arc;

use min_rating::MinRating;
use prepared::PreparedTopNTask;

use super::{
    DataSummary, EquivalenceMargin, Metric, PredictionColumnKind, PredictionTarget, PreparedTask,
    RequiredData, Split, Task, TaskDescriptor, TaskNote, VariantInfo,
};
use crate::Result;
use crate::data::Dataset;
use crate::settings::{AUTO, Descriptor, Setting, SettingType, Settings};

/// The name of the detail table of a `hybrid` row. It has the column `weight`, and a row for each
/// term of the score: `item-knn`, `ease`, `popularity` and `community`.
pub const WEIGHTS_TABLE: &str = "weights";

const RECALL_AT_N: Metric = Metric::new_fraction(
    "recall",
    "Recall@n",
    "The fraction of a user's held-out items that are in their list.",
);
const NDCG_AT_N: Metric = Metric::new_fraction(
    "ndcg",
    "NDCG@n",
    "Normalised discounted cumulative gain: like recall, but higher ranks count more.",
);

/// The task's registry entry.
pub static DESCRIPTOR: TaskDescriptor = TaskDescriptor {
    about: &Descriptor {
        name: "top-n",
        title: "Top-n recommendation",
        summary: "Recommends to each user the items that are most often rated in their \
            communities, alone or added to collaborative filtering, and checks how many of their \
            held-out items are on the list.",
        source: "Popularity within communities, smoothed toward global popularity; EASE by Steck \
            (2019)",
        settings: &[
            Setting {
                name: "n",
                help: "The length of each list.",
                kind: SettingType::Count { min: 1, max: 200 },
                default: "20",
            },
            Setting {
                name: "smoothing",
                help: "The number of average users added to each community as a prior. A higher \
                    value gives global popularity more weight.",
                kind: SettingType::Number { min: 0.01, max: 1e6 },
                default: "50",
            },
            Setting {
                name: "min-rating",
                help: "The lowest rating that counts as positive feedback. With auto, every \
                    rating above 0 counts.",
                kind: SettingType::Number { min: -1e9, max: 1e9 },
                default: AUTO,
            },
        ],
    },
    required_data: RequiredData::Ratings,
    sample: "social-ratings",
    variant_label: "ranking",
    variants: &[
        VariantInfo {
            name: "popularity",
            title: "community popularity",
            summary: "The fraction of a community's members who rated the item, averaged over \
                the user's communities.",
        },
        VariantInfo {
            name: "hybrid",
            title: "collaborative filtering",
            summary: "The better of ease and item-knn, plus the item's excess popularity in the \
                user's communities, with a weight fitted on training ratings.",
        },
    ],
    has_incremental_variant: true,
    baselines: &[
        VariantInfo {
            name: "neighbours",
            title: "popularity among neighbours",
            summary: "The popularity ranking among the user's neighbours in the graph.",
        },
        VariantInfo {
            name: "item-knn",
            title: "item-kNN",
            summary: "The sum of the item's cosine similarities to the user's items, over \
                nearest neighbours.",
        },
        VariantInfo {
            name: "ease",
            title: "EASE",
            summary: "A ridge regression that predicts each item from the user's other items.",
        },
    ],
    detector_baseline: None,
    metrics: &[RECALL_AT_N, NDCG_AT_N],
    margin: EquivalenceMargin::Relative(0.05),
    prediction_target: PredictionTarget::RankedLists,
    columns: &[
        ("user", PredictionColumnKind::Node),
        ("rank", PredictionColumnKind::Number),
        ("item", PredictionColumnKind::Item),
        ("score", PredictionColumnKind::Number),
    ],
    version: 2,
    build: |settings| Box::new(TopNTask::new(settings)),
};

#[derive(Clone, Copy)]
struct TopNTask {
    length: usize,
    smoothing: f32,
    min_rating: MinRating,
}

impl TopNTask {
    fn new(settings: &Settings) -> Self {
        Self {
            length: settings.get("n"),
            smoothing: settings.get("smoothing"),
            min_rating: MinRating(settings.get_optional("min-rating")),
        }
    }
}

impl Task for TopNTask {
    fn check_data(&self, data: &DataSummary, fold_count: u32) -> Result<Vec<TaskNote>> {
        self.min_rating.check_data(data, fold_count)
    }
}

pub(super) fn prepare_task(
    settings: &Settings,
    data: Arc<Dataset>,
    _: Split,
) -> Result<Box<dyn PreparedTask>> {
    let task = TopNTask::new(settings);
    Ok(Box::new(PreparedTopNTask::new(task, data)?))
}
