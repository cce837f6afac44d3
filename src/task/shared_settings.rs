//! Settings that several tasks share.

use super::TaskNote;
use crate::measure::{CentralityScores, DEFAULT_MAX_EXACT_NODES};
use crate::ml::boost::BoostingParams;
use crate::settings::{AUTO, Setting, SettingType, Settings};

pub const MAX_EXACT_NODES_SETTING: Setting = Setting {
    name: "exact-up-to",
    help: "The largest community in which betweenness and closeness are exact. Larger ones are \
        sampled, which is much faster.",
    kind: SettingType::Count { min: 1, max: u32::MAX },
    default: AUTO,
};

pub const fn build_negatives_setting(default: &'static str) -> Setting {
    let help = "How non-edges are sampled. Degree-matched ones, the default except under the \
        paper's protocol, have nearly the same degrees as the test edges. Uniform ones reward \
        any method that favours high-degree nodes.";
    Setting {
        name: "negatives",
        help,
        kind: SettingType::Choice(&["degree-matched", "uniform"]),
        default,
    }
}

pub const fn build_rounds_setting(default: &'static str) -> Setting {
    let help = "The number of boosted trees. More trees fit the training data more closely and \
        take longer.";
    Setting { name: "rounds", help, kind: SettingType::Count { min: 1, max: 10_000 }, default }
}

pub const DEPTH_SETTING: Setting = Setting {
    name: "depth",
    help: "The depth of each tree. Deeper trees combine more features and overfit sooner.",
    kind: SettingType::Count { min: 1, max: 16 },
    default: "4",
};

pub const fn build_learning_rate_setting(default: &'static str) -> Setting {
    let help =
        "The fraction of each tree's correction that is applied. A lower rate needs more rounds.";
    Setting {
        name: "learning-rate",
        help,
        kind: SettingType::Number { min: 0.001, max: 1.0 },
        default,
    }
}

pub fn read_boosting_params(settings: &Settings) -> BoostingParams {
    BoostingParams {
        round_count: settings.get("rounds"),
        max_depth: settings.get("depth"),
        learning_rate: settings.get("learning-rate"),
    }
}

pub fn read_max_exact_nodes(settings: &Settings) -> usize {
    settings.get_optional(MAX_EXACT_NODES_SETTING.name).unwrap_or(DEFAULT_MAX_EXACT_NODES)
}

/// Returns a note if `scores` were sampled instead of computed exactly.
pub fn build_sampling_note(scores: &CentralityScores, max_exact_nodes: usize) -> Option<TaskNote> {
    scores.sampled.then_some(TaskNote::SampledCentrality { max_exact_nodes })
}
