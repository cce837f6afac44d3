//! Rank correlations between the properties of communities and the scores that they achieve.

use super::properties::{
    COMMUNITY_PROPERTIES, CommunityProperty, CorrelationAnalysis, PropertyCorrelation,
};
use crate::measure::Properties;
use crate::settings::Spec;
use crate::stats::estimates::compute_mean;
use crate::stats::rank_tests::{compute_spearman_correlation, compute_spearman_interval};
use crate::study::{Results, Study};

/// With fewer detectors or sweep points, even a strong rank correlation is not significant.
pub const MIN_DETECTORS_FOR_CORRELATION: usize = 8;

/// The properties and the gain of one run of one detector.
#[derive(Clone, Debug, PartialEq)]
pub struct RunObservation<'a> {
    /// The index in [`Results::detectors`].
    pub detector: usize,
    /// The properties of the run's communities.
    pub properties: &'a Properties,
    /// The gain over the no-communities control on the run's folds, which removes their difficulty.
    pub gain: f64,
}

impl Study {
    /// Adds a sweep of Louvain's resolution, unless there is one, so that the communities vary
    /// enough for the correlation analysis.
    pub(crate) fn add_granularity_sweep(&mut self) {
        let is_resolution_sweep = |spec: &Spec| {
            spec.name() == "louvain"
                && spec.get_value("resolution").is_some_and(|values| values.contains('|'))
        };
        if !self.detectors.iter().any(is_resolution_sweep) {
            self.detectors
                .push(Spec::from_name("louvain").with_value("resolution", "0.25|0.5|1|2|4|8|16"));
        }
    }
}

impl Results {
    /// Returns each run of each tested detector, with its gain under `variant`.
    pub fn collect_observations(&self, variant: &str) -> Vec<RunObservation<'_>> {
        let metric = self.primary_metric();
        let rows = self
            .rows
            .iter()
            .filter(|row| row.comparison.is_some() && row.variant.as_deref() == Some(variant));
        let row_observations = rows.filter_map(|row| {
            let detector = self.detectors.iter().position(|detector| detector.name == row.name)?;
            let (scores, control_scores) = (
                &row.metrics.get(metric.name)?.folds,
                &self.find_no_communities_control(row)?.metrics.get(metric.name)?.folds,
            );
            let runs = &self.detectors[detector].runs;
            Some(runs.iter().enumerate().filter_map(move |(run_index, run)| {
                let folds = run_index * scores.len() / runs.len()
                    ..(run_index + 1) * scores.len() / runs.len();
                let gain = compute_mean(folds.filter_map(|fold| {
                    Some(metric.compute_gain(scores[fold]?, (*control_scores.get(fold)?)?))
                }))?;
                Some(RunObservation { detector, properties: &run.properties, gain })
            }))
        });
        row_observations.flatten().collect()
    }
}

/// Correlates each property with the gain of the top row's variant, leaving `text` empty. Returns
/// `None` with fewer than [`MIN_DETECTORS_FOR_CORRELATION`] tested detectors.
pub fn analyse_correlations(results: &Results) -> Option<CorrelationAnalysis> {
    let variant = results.find_row(results.verdict.top.as_ref()?)?.variant.clone()?;
    let observations = results.collect_observations(&variant);
    let mut correlations: Vec<PropertyCorrelation> =
        COMMUNITY_PROPERTIES.iter().filter_map(|p| correlate_property(p, &observations)).collect();
    correlations.sort_by(|a, b| b.rho.abs().total_cmp(&a.rho.abs()));
    (!correlations.is_empty()).then(|| CorrelationAnalysis {
        variant,
        correlations,
        text: String::new(),
    })
}

fn correlate_property(
    property: &CommunityProperty,
    observations: &[RunObservation],
) -> Option<PropertyCorrelation> {
    let samples: Vec<_> = observations
        .iter()
        .filter_map(|observation| Some((observation, (property.extract)(observation.properties)?)))
        .collect();
    let (gains, values): (Vec<f64>, Vec<f64>) =
        samples.iter().map(|(observation, value)| (observation.gain, *value)).unzip();
    let rho = compute_spearman_correlation(&values, &gains)?;
    let detector_count = samples.chunk_by(|a, b| a.0.detector == b.0.detector).count();
    let (low, high) = compute_spearman_interval(rho, detector_count)
        .filter(|_| detector_count >= MIN_DETECTORS_FOR_CORRELATION)?;
    Some(PropertyCorrelation { property: property.name.to_owned(), rho, low, high })
}
