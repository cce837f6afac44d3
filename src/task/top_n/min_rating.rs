//! The `min-rating` setting: which ratings count as positive feedback.

use crate::task::split::check_case_count;
use crate::task::{DataSummary, TaskNote};
use crate::util::text::format_thousands;
use crate::{Error, Result};

/// The lowest rating that counts as positive feedback. `None` is `auto`: any rating above 0, which
/// excludes a non-click, a downvote and a play count of 0.
#[derive(Clone, Copy)]
pub struct MinRating(pub Option<f32>);

impl MinRating {
    /// The value that a rating must reach.
    pub fn threshold(self) -> f32 {
        self.0.unwrap_or(f32::MIN_POSITIVE)
    }

    fn describe_excluded_ratings(self) -> String {
        match self.0 {
            Some(minimum) => format!("below min-rating={minimum}"),
            None => "0 or negative (min-rating=auto)".to_owned(),
        }
    }

    /// Rejects data in which fewer than `required_count` ratings remain.
    pub fn check_remaining_count(
        self,
        total: u64,
        excluded: u64,
        required_count: u32,
    ) -> Result<()> {
        if total - excluded >= required_count.into() {
            return Ok(());
        }
        Err(Error::Data(format!(
            "top-n needs at least {required_count} ratings that count as positive feedback, one \
             per fold, but {} of the {} ratings are {}. Lower the minimum with \
             top-n:min-rating=VALUE, or check that the right column holds the ratings",
            format_thousands(excluded),
            format_thousands(total),
            self.describe_excluded_ratings()
        )))
    }

    /// Checks that enough ratings remain, and returns a note if any is excluded.
    pub fn check_data(self, data: &DataSummary, fold_count: u32) -> Result<Vec<TaskNote>> {
        check_case_count(data.ratings, "ratings", fold_count)?;
        let (lower, upper) = data.count_ratings_below(self.threshold());
        self.check_remaining_count(data.ratings, lower, fold_count)?;
        let note = TaskNote::ExcludedRatings {
            min_rating: self.0,
            count_bounds: (lower, upper),
            total: data.ratings,
        };
        Ok(Vec::from_iter((upper > 0).then_some(note)))
    }
}
