//! Cross-validation splits.

use crate::graph::NONE;
use crate::util::random::{Rng, create_rng, derive_seed, sample_permutation};
use crate::util::text::format_thousands;
use crate::{Error, Hint, Result};

/// One fold of one repeat of cross-validation. Every row of a study gets the same splits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Split {
    repeat_seed: u64,
    fold_count: u32,
    test_fold: Option<u32>,
}

impl Split {
    /// Creates split `index` of a study, which is fold `index % fold_count` of repeat `index /
    /// fold_count`.
    pub fn from_index(seed: u64, fold_count: u32, index: u32) -> Self {
        let repeat_seed = derive_seed(seed, "repeat", (index / fold_count).into());
        Self { repeat_seed, fold_count, test_fold: Some(index % fold_count) }
    }

    /// Creates the split that trains on all the data, for predicting unknown values.
    pub fn without_test_set(seed: u64) -> Self {
        Self { test_fold: None, ..Self::from_index(seed, 1, 0) }
    }

    /// Whether the split trains on all the data.
    pub fn has_no_test_set(&self) -> bool {
        self.test_fold.is_none()
    }

    /// Derives a seed that is unique to this split and `purpose`.
    pub(super) fn derive_seed(&self, purpose: &str) -> u64 {
        derive_seed(self.repeat_seed, purpose, self.test_fold.unwrap_or(NONE).into())
    }

    pub(super) fn derive_rng(&self, purpose: &str) -> Rng {
        create_rng(self.derive_seed(purpose))
    }

    /// Assigns the cases in `order` to the folds round-robin, and marks those of the test fold.
    fn mask_test_fold(&self, count: usize, order: impl Iterator<Item = u32>) -> Vec<bool> {
        let mut is_held_out = vec![false; count];
        if let Some(fold) = self.test_fold {
            order
                .skip(fold as usize)
                .step_by(self.fold_count as usize)
                .for_each(|case| is_held_out[case as usize] = true);
        }
        is_held_out
    }

    /// Returns, for each of `count` cases, whether it is in the test set.
    pub(super) fn compute_test_mask(&self, count: usize) -> Vec<bool> {
        self.mask_test_fold(
            count,
            sample_permutation(count, &mut create_rng(self.repeat_seed)).into_iter(),
        )
    }

    /// Holds out the same fraction of each class. `labels` has [`NONE`] for an unlabelled node.
    pub(super) fn stratify_labels(&self, labels: &[u32]) -> LabelSplit {
        let mut order = sample_permutation(labels.len(), &mut create_rng(self.repeat_seed));
        order.retain(|&node| labels[node as usize] != NONE);
        order.sort_by_key(|&node| labels[node as usize]);
        let is_held_out = self.mask_test_fold(labels.len(), order.into_iter());
        let is_test_node = |&node: &u32| {
            if self.has_no_test_set() {
                labels[node as usize] == NONE
            } else {
                is_held_out[node as usize]
            }
        };
        LabelSplit {
            known_labels: labels
                .iter()
                .zip(&is_held_out)
                .map(|(&label, &is_held_out)| if is_held_out { NONE } else { label })
                .collect(),
            test_nodes: (0..labels.len() as u32).filter(is_test_node).collect(),
        }
    }
}

/// The training labels and the test nodes of a split.
pub(super) struct LabelSplit {
    /// Each node's label, or [`NONE`] if it is held out or has none.
    pub known_labels: Vec<u32>,
    /// The held-out nodes, or the unlabelled ones if the split has no test set.
    pub test_nodes: Vec<u32>,
}

impl LabelSplit {
    /// Returns the number of training nodes of each class.
    pub fn compute_class_sizes(&self, class_count: usize) -> Vec<u32> {
        let mut sizes = vec![0; class_count];
        self.known_labels
            .iter()
            .filter(|&&class| class != NONE)
            .for_each(|&class| sizes[class as usize] += 1);
        sizes
    }
}

/// Rejects a `count` of cases below `fold_count`. `case_name` is the plural noun in the message.
pub(super) fn check_case_count(count: u64, case_name: &str, fold_count: u32) -> Result<()> {
    if count >= fold_count.into() {
        return Ok(());
    }
    let message = format!(
        "{fold_count} folds need at least {fold_count} {case_name}, and there are {}",
        format_thousands(count)
    );
    Err(Error::Data(message).with_hint(suggest_fold_count(count)))
}

/// Returns the hint to use one fold per case, if `case_count` is a valid number of folds.
pub(super) fn suggest_fold_count(case_count: u64) -> Option<Hint> {
    (case_count >= 2).then(|| Hint::set_option("folds", case_count))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_out_each_case_once_per_repeat() {
        let splits: Vec<_> =
            (0..10).map(|index| Split::from_index(3, 5, index).compute_test_mask(103)).collect();
        for repeat in splits.chunks(5) {
            assert!(
                (0..103)
                    .all(|case| repeat.iter().filter(|is_held_out| is_held_out[case]).count() == 1)
            );
        }
        assert_ne!(splits[0], splits[5]);
        assert!(!Split::without_test_set(3).compute_test_mask(103).contains(&true));
    }

    #[test]
    fn stratifies_rare_class_and_excludes_unlabelled_nodes() {
        let labels: Vec<u32> =
            (0..100).map(|node| [1, NONE, 0, 0, 0, 0, 0, 0, 0, 0][node % 10]).collect();
        for index in 0..5 {
            let split = Split::from_index(9, 5, index).stratify_labels(&labels);
            assert_eq!((split.test_nodes.len(), split.compute_class_sizes(2)), (18, vec![64, 8]));
            assert!(split.test_nodes.iter().all(|&node| split.known_labels[node as usize] == NONE));
        }
        assert_eq!(Split::without_test_set(9).stratify_labels(&labels).test_nodes.len(), 10);
    }
}
