//! The text of the analyses other than the verdict: correlations and the ranking across studies.

use crate::study::{DetectorRanking, PropertyCorrelation, Results};
use crate::util::text::format_conjunction_list;

/// Summarises the strongest correlation of `results`; `None` if there is no correlation.
pub(super) fn format_correlation_summary(results: &Results) -> Option<String> {
    let correlations = &results.explanation.as_ref()?.correlations;
    let strongest = correlations.first()?;
    let metric = results.format_metric_title(results.primary_metric());
    let PropertyCorrelation { rho, low, high, .. } = strongest;
    let (title, statistics) = (
        strongest.find_property()?.title,
        format!("rank correlation {rho:.2}, 95% interval {low:.2} to {high:.2}"),
    );
    let summary = if *low > 0.0 || *high < 0.0 {
        format!(
            "Better {metric} goes most clearly with a {} {title} ({statistics}).",
            if *rho > 0.0 { "higher" } else { "lower" }
        )
    } else {
        format!(
            "No property of the communities goes clearly with {metric}; the nearest is the \
             {title} ({statistics})."
        )
    };
    Some(format!(
        "{summary} This is correlation, not cause: the properties are correlated with each other, \
         and this is the strongest of {}.",
        correlations.len()
    ))
}

impl DetectorRanking {
    /// Summarises the ranking and its significance tests in a few sentences.
    pub fn format_summary(&self) -> String {
        /// With fewer studies, two methods cannot differ significantly, and more rarely do.
        const MIN_COUNT_FOR_POWER: usize = 6;
        let (first, count) = (&self.entries[0], self.comparison_count);
        let p = if self.p < 0.001 { "p < 0.001".to_owned() } else { format!("p = {:.3}", self.p) };
        let worse =
            self.entries.iter().filter(|entry| self.is_significantly_worse(entry.mean_rank));
        let worse: Vec<&str> = worse.map(|entry| entry.name.as_str()).collect();
        let test = match (self.is_significant(), worse.is_empty()) {
            (false, _) => {
                format!("but the mean ranks are not significantly different (Friedman test, {p})")
            }
            (true, true) => format!(
                "and the mean ranks differ (Friedman test, {p}), but none is significantly worse \
                 than the best (Nemenyi post-hoc test)"
            ),
            (true, false) => format!(
                "and is significantly ahead of {} (Friedman test, {p}; Nemenyi post-hoc test)",
                format_conjunction_list(&worse)
            ),
        };
        let mut text = format!(
            "Over {count} comparisons, {} has the best mean rank, {:.1}, {test}.",
            first.name, first.mean_rank
        );
        text += match count < MIN_COUNT_FOR_POWER {
            true => " With so few comparisons, the test has low statistical power.",
            false => {
                " The test assumes independent comparisons; those on the same graph are correlated."
            }
        };
        if !self.excluded.is_empty() {
            text += &format!(
                " Excluded for a missing score in some comparison: {}.",
                format_conjunction_list(&self.excluded)
            );
        }
        text
    }
}
