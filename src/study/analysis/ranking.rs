//! Ranking detectors over several datasets and tasks.

use serde::Serialize;

use crate::stats::estimates::SIGNIFICANCE_LEVEL;
use crate::stats::rank_tests::FriedmanTest;
use crate::study::{Results, RowKind};

/// The detectors' mean ranks over several studies, with Friedman's test.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DetectorRanking {
    /// The number of studies.
    #[serde(rename = "comparisons")]
    pub comparison_count: usize,
    /// The detectors that every study scored, and the no-communities control, best first.
    #[serde(rename = "places")]
    pub entries: Vec<RankingEntry>,
    /// Friedman's chi-squared statistic.
    pub statistic: f64,
    /// The p-value of Friedman's test, whose null hypothesis is that no detector ranks higher.
    pub p: f64,
    /// The least difference in mean rank that is significant, by Nemenyi's post-hoc test. It
    /// applies only if [`Self::is_significant`].
    pub critical_difference: f64,
    /// The detectors that are not ranked, because some study has no score for them.
    #[serde(skip)]
    pub excluded: Vec<String>,
}

/// One entry of a [`DetectorRanking`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RankingEntry {
    /// The detector's name, or `no-communities`.
    pub name: String,
    /// Its mean rank, from 1 for the best. In each study, its best direct variant counts.
    pub mean_rank: f64,
    /// The number of studies in which it helps.
    #[serde(rename = "helps_in")]
    pub improvement_count: usize,
}

/// Returns the score of the best direct variant of `name`, signed so that smaller is better. A
/// study without direct variants uses its incremental one.
fn compute_best_loss(results: &Results, name: &str) -> Option<f64> {
    let rows = results.rows.iter().filter(|row| {
        row.name == name && (row.comparison.is_some() || row.kind == RowKind::NoCommunities)
    });
    let best = results.find_best_direct_row(rows)?;
    Some(
        results
            .primary_metric()
            .compute_gain(0.0, best.metric_mean(results.primary_metric().name)?),
    )
}

impl DetectorRanking {
    /// Ranks the detectors that all `studies` share; `None` with fewer than three studies.
    /// Repeating a task on the same data adds no evidence, so only the first such study counts.
    pub fn from_results(studies: &[Results]) -> Option<Self> {
        let study_key = |results: &'_ Results| {
            (results.data.hash.clone(), results.study.task.name().to_owned())
        };
        let mut seen = std::collections::BTreeSet::new();
        let studies: Vec<&Results> =
            studies.iter().filter(|results| seen.insert(study_key(results))).collect();
        // With two studies, the critical difference spans about the whole range of ranks.
        if studies.len() < 3 {
            return None;
        }
        let mut names = vec![RowKind::NoCommunities.name()];
        for detector in studies.iter().flat_map(|results| &results.detectors) {
            names.extend(
                (!names.contains(&detector.name.as_str())).then_some(detector.name.as_str()),
            );
        }
        let (names, excluded): (Vec<&str>, Vec<&str>) = names.into_iter().partition(|name| {
            studies.iter().all(|results| compute_best_loss(results, name).is_some())
        });
        let block =
            |results| names.iter().filter_map(|name| compute_best_loss(results, name)).collect();
        let FriedmanTest { mean_ranks, statistic, p_value: p, critical_difference } =
            FriedmanTest::from_blocks(&Vec::from_iter(studies.iter().copied().map(block)))?;
        let entries = names.iter().zip(mean_ranks).map(|(&name, mean_rank)| {
            let improvement_count = studies
                .iter()
                .filter(|results| {
                    results.verdict.helps.iter().any(|detector_name| detector_name == name)
                })
                .count();
            RankingEntry { name: name.to_owned(), mean_rank, improvement_count }
        });
        let mut entries: Vec<RankingEntry> = entries.collect();
        entries.sort_by(|a, b| a.mean_rank.total_cmp(&b.mean_rank));
        let excluded = excluded.into_iter().map(str::to_owned).collect();
        Some(Self {
            comparison_count: studies.len(),
            entries,
            statistic,
            p,
            critical_difference,
            excluded,
        })
    }

    /// Whether Friedman's test, the omnibus test, finds that the detectors' ranks differ.
    pub fn is_significant(&self) -> bool {
        self.p < SIGNIFICANCE_LEVEL
    }

    /// Whether `mean_rank` is significantly worse than the best one: the omnibus test is
    /// significant, and the two differ by at least the critical difference.
    pub fn is_significantly_worse(&self, mean_rank: f64) -> bool {
        self.is_significant() && mean_rank - self.entries[0].mean_rank >= self.critical_difference
    }
}
