//! The text of task notes, study notes and job activities.

use std::fmt;

use crate::study::{JobActivity, StudyNote};
use crate::task::{TargetClassReason, TaskNote};
use crate::util::text::format_thousands;

const MAX_LISTED_CLASSES: usize = 5;

impl fmt::Display for TaskNote {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AnomalyClass { label, size, labelled_count, reason } => {
                let reason = match reason {
                    TargetClassReason::Setting => "",
                    TargetClassReason::Name => {
                        ", by its name; the task setting label chooses another"
                    }
                    TargetClassReason::Rarity => {
                        ", the rarest; the task setting label chooses another"
                    }
                };
                let [size, labelled_count] = [*size, *labelled_count].map(format_thousands);
                write!(
                    formatter,
                    "The anomaly is the label \"{label}\" ({size} of {labelled_count} labelled \
                     nodes){reason}."
                )
            }
            Self::SmallClasses { classes, fold_count } => write!(
                formatter,
                "Some classes have fewer nodes than the {fold_count} folds ({}), so some folds \
                 cannot test them. To test every class in every fold, use fewer folds or merge the \
                 small classes.",
                format_class_sizes(classes)
            ),
            Self::ExcludedRatings { min_rating, count_bounds: (lower, upper), total } => {
                let condition = match min_rating {
                    Some(minimum) => format!("below min-rating={minimum}"),
                    None => "0 or negative (min-rating=auto)".to_owned(),
                };
                let [lower, upper, total] = [*lower, *upper, *total].map(format_thousands);
                let count = if lower == upper { lower } else { format!("{lower} to {upper}") };
                write!(
                    formatter,
                    "Ratings that are {condition} do not count as positive feedback: {count} of \
                     {total}. They are neither trained on nor tested, and a user is not \
                     recommended an item that they gave such a rating."
                )
            }
            Self::UndirectedGraph => formatter.write_str(
                "The graph is undirected, so max-trustor and max-trustee equal max-degree.",
            ),
            Self::DroppedTestEdges { min_fraction } => write!(
                formatter,
                "Over {:.0}% of the held-out edges are not scored, because removing them isolates \
                 a node, which would leak the answer.",
                100.0 * min_fraction
            ),
            Self::SampledCentrality { max_exact_nodes } => write!(
                formatter,
                "Betweenness and closeness are sampled in communities of more than {} nodes, and \
                 exact in the rest. The task setting exact-up-to changes that size.",
                format_thousands(*max_exact_nodes as u64)
            ),
            Self::TruncatedCentres { max_centres } => write!(
                formatter,
                "A user with more than {max_centres} centres is scored through the {max_centres} \
                 most similar ones."
            ),
        }
    }
}

/// Formats the first [`MAX_LISTED_CLASSES`] of `classes`, and the number of the others.
fn format_class_sizes(classes: &[(String, u64)]) -> String {
    let (listed, others) = classes.split_at(classes.len().min(MAX_LISTED_CLASSES));
    let mut parts: Vec<_> =
        listed.iter().map(|(label, size)| format!("\"{label}\" has {size}")).collect();
    parts.extend((!others.is_empty()).then(|| format!("and {} more", others.len())));
    parts.join(", ")
}

impl fmt::Display for StudyNote {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DefaultTask(name) => {
                write!(formatter, "No task was named, so {name} was chosen to suit the data.")
            }
            Self::Task(note) => note.fmt(formatter),
            Self::SyntheticData => formatter.write_str(
                "The data is synthetic, so these scores say nothing about any real network.",
            ),
            Self::TestEdgeLeakage => formatter.write_str(
                "These results are scored on seen edges: the detectors and the baselines read the \
                 test edges. That leakage inflates their scores.",
            ),
            Self::ImportedLeakage => formatter.write_str(
                "Imported communities have seen the held-out edges. Their rows are marked as \
                 leakage, and excluded from the verdict.",
            ),
            Self::DetectorRunsIgnored => formatter.write_str(
                "Each fold holds out different edges, so every detector runs once per fold and \
                 detector-runs is ignored.",
            ),
            Self::UniformNegatives => formatter.write_str(
                "Uniform non-edges reward any method that favours high-degree nodes, as the degree \
                 baseline shows. Degree-matched ones, the default, isolate what communities \
                 contribute.",
            ),
            Self::SingleDetectorRun => formatter.write_str(
                "All folds share one run of each detector, so the intervals exclude the \
                 detector's seed variance.",
            ),
            Self::Unfinished { complete_count, split_count } => write!(
                formatter,
                "Unfinished: every score is a mean over the same {complete_count} of \
                 {split_count} folds, and nothing is tested yet."
            ),
        }
    }
}

impl fmt::Display for JobActivity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Detecting(name) => write!(formatter, "running {name}"),
            Self::ScoringDetector(name) => write!(formatter, "scoring {name}"),
            Self::ScoringShuffled(name) => write!(formatter, "scoring shuffled {name}"),
            Self::ScoringNoCommunities => formatter.write_str("scoring no communities"),
            Self::ScoringBaselines => formatter.write_str("scoring the baselines"),
        }
    }
}
