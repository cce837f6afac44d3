//! Adds the text fields of the stored results format to the engine's output.

use serde::Serialize;

use super::analysis::format_correlation_summary;
use crate::study::{AggregatedResults, DetectorRanking, FORMAT_VERSION, Results, ResultsFile};

/// Returns the final results: `aggregated` with its notes, verdict and correlations as text.
pub(crate) fn render_results(aggregated: AggregatedResults) -> Results {
    let AggregatedResults { mut results, notes, row_notes, is_finished } = aggregated;
    results.notes = notes.iter().map(ToString::to_string).collect();
    for row in &mut results.rows {
        row.notes = row_notes[&row.id].iter().map(ToString::to_string).collect();
        row.notes.sort();
        row.notes.dedup();
    }
    if is_finished {
        results.verdict.text = results.format_verdict();
    }
    if let (Some(text), Some(explanation)) =
        (format_correlation_summary(&results), &mut results.explanation)
    {
        explanation.text = text;
    }
    results
}

/// The JSON layout of several studies.
#[derive(Serialize)]
struct MultiStudyJson<'a> {
    format_version: u32,
    /// It is derived from `studies`, so it is written for scripts and never read back.
    #[serde(rename = "league")]
    ranking: Option<RankingJson>,
    studies: &'a [Results],
}

#[derive(Serialize)]
struct RankingJson {
    #[serde(flatten)]
    ranking: DetectorRanking,
    text: String,
}

impl Serialize for ResultsFile {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let [results] = self.0.as_slice() {
            return results.serialize(serializer);
        }
        let ranking = DetectorRanking::from_results(&self.0)
            .map(|ranking| RankingJson { text: ranking.format_summary(), ranking });
        MultiStudyJson { format_version: FORMAT_VERSION, ranking, studies: &self.0 }
            .serialize(serializer)
    }
}
