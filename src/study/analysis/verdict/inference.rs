//! Testing one hypothesis per detector and question, and choosing the recommendation.

use super::selection::{CrossValidatedSelection, FoldScores};
use super::{
    BaselineTest, ComparisonQuestion, ControlComparison, DetectorTest, EffectEstimate,
    QuestionResult, TestOutcome, Verdict,
};
use crate::detect::PREFERENCE_ORDER;
use crate::stats::estimates::{MeanEstimate, SIGNIFICANCE_LEVEL, apply_holm_correction};
use crate::study::{Plan, ResultRow, Results, RowKind};
use crate::task::{EdgeProtocol, EquivalenceMargin, FoldScore};

/// A detector's test, with the further inputs of the recommendation.
struct DetectorCandidate<'a> {
    test: DetectorTest,
    selection: CrossValidatedSelection<'a>,
    /// Whether its score is within one standard error, or the margin, of the top one.
    is_near_top: bool,
}

/// The tests of one question, best score first.
#[derive(Default)]
struct QuestionTestResults<'a> {
    candidates: Vec<DetectorCandidate<'a>>,
    margin: f64,
    /// The comparison of each tested row with its controls, by row index.
    comparisons: Vec<(usize, ControlComparison)>,
}

struct ComparisonInference<'a> {
    results: &'a Results,
    scores: FoldScores<'a>,
    edge_protocol: EdgeProtocol,
}

/// Sets the verdict of the finished `results`, except its text, and the comparison of each detector
/// row. `row_scores` holds the scores of each row on each fold.
pub fn compute_verdict(results: &mut Results, plan: &Plan, row_scores: &[Vec<&FoldScore>]) {
    let scores = FoldScores::new(plan, row_scores, results.cases_per_fold);
    let inference = ComparisonInference { results, scores, edge_protocol: plan.edge_protocol };
    let [direct, incremental] = [ComparisonQuestion::Direct, ComparisonQuestion::Incremental]
        .map(|question| inference.run_question_tests(question));
    let primary = if direct.candidates.is_empty() { &incremental } else { &direct };
    // Scores with leakage reward memorising the test edges, so they support no recommendation.
    let recommended = inference
        .recommend_detector(&direct, &incremental)
        .filter(|_| plan.edge_protocol != EdgeProtocol::Leaked);
    let compared = recommended.or(primary.candidates.first().map(|top| (top, primary)));
    let baseline =
        compared.and_then(|(detector, tests)| inference.compare_with_baseline(detector, tests));
    let QuestionResult { outcome, helps, best, margin, tests } = primary.to_result();
    let verdict = Verdict {
        outcome,
        helps,
        best,
        margin,
        top: tests.first().map(|test| test.row.clone()),
        better_baseline: baseline
            .as_ref()
            .filter(|baseline_test| baseline_test.1)
            .map(|baseline_test| baseline_test.0.row.clone()),
        recommended: recommended.map(|(candidate, _)| candidate.test.name.clone()),
        direct: direct.to_result(),
        incremental: incremental.to_result(),
        baseline: baseline.map(|baseline_test| baseline_test.0),
        ..results.verdict.clone()
    };
    let comparisons = [direct.comparisons, incremental.comparisons].concat();
    results.verdict = verdict;
    for (index, comparison) in comparisons {
        results.rows[index].comparison = Some(comparison);
    }
}

impl QuestionTestResults<'_> {
    fn to_result(&self) -> QuestionResult {
        let tests: Vec<DetectorTest> = self.candidates.iter().map(|c| c.test.clone()).collect();
        let list_names = |predicate: fn(&&DetectorTest) -> bool| {
            tests.iter().filter(predicate).map(|test| test.name.clone()).collect()
        };
        let outcome = [
            TestOutcome::Helps,
            TestOutcome::Inconclusive,
            TestOutcome::NoGain,
            TestOutcome::NoDifference,
        ]
        .into_iter()
        .find(|&outcome| tests.iter().any(|test| test.outcome == outcome));
        QuestionResult {
            outcome: outcome.unwrap_or(TestOutcome::Untested),
            helps: list_names(|test| test.outcome == TestOutcome::Helps),
            best: list_names(|test| test.best),
            margin: (!tests.is_empty()).then_some(self.margin),
            tests,
        }
    }
}

/// Returns the gain over the stronger control: the element-wise minimum of two gains.
fn select_smaller_effect(a: EffectEstimate, b: EffectEstimate) -> EffectEstimate {
    EffectEstimate {
        gain: a.gain.min(b.gain),
        low: a.low.min(b.low),
        high: a.high.min(b.high),
        p: a.p.max(b.p),
    }
}

fn is_relevant_gain(effect: EffectEstimate, margin: f64) -> bool {
    effect.low > 0.0 && effect.gain >= margin
}

fn classify_outcome(
    over_no_communities: EffectEstimate,
    over_shuffled: EffectEstimate,
    margin: f64,
) -> TestOutcome {
    let effect = select_smaller_effect(over_no_communities, over_shuffled);
    if is_relevant_gain(effect, margin) {
        TestOutcome::Helps
    } else if -margin <= over_no_communities.low && over_no_communities.high <= margin {
        TestOutcome::NoDifference
    } else if effect.high <= margin {
        TestOutcome::NoGain
    } else {
        TestOutcome::Inconclusive
    }
}

impl<'a> ComparisonInference<'a> {
    fn find_rows(&self, matches: impl Fn(&ResultRow) -> bool) -> Vec<usize> {
        (0..self.results.rows.len()).filter(|&index| matches(&self.results.rows[index])).collect()
    }

    /// Returns the detectors' names in groups that are one hypothesis each: a sweep, or one
    /// detector.
    fn group_detectors(&self) -> Vec<Vec<&'a str>> {
        let mut groups: Vec<Vec<&str>> =
            self.results.detectors.iter().map(|detector| vec![detector.name.as_str()]).collect();
        for sweep in &self.results.sweeps {
            let is_swept =
                |group: &Vec<&str>| sweep.names.iter().any(|name| group.contains(&&**name));
            let Some(position) = groups.iter().position(is_swept) else { continue };
            let merged = groups.extract_if(.., |group| is_swept(group)).flatten().collect();
            groups.insert(position, merged);
        }
        groups
    }

    /// Converts `estimate` to an effect whose interval is one of `interval_count`.
    fn to_effect(&self, estimate: MeanEstimate, interval_count: usize) -> EffectEstimate {
        let limit = if self.results.primary_metric().is_error { f64::INFINITY } else { 1.0 };
        let (low, high) = estimate.compute_confidence_interval(interval_count);
        EffectEstimate {
            gain: estimate.mean,
            low: low.max(-limit),
            high: high.min(limit),
            p: estimate.compute_one_sided_p_value(),
        }
    }

    /// Compares `detector` with its no-communities and permutation `controls`.
    fn compare_with_controls(
        &self,
        detector: &CrossValidatedSelection,
        controls: [&CrossValidatedSelection; 2],
        (detector_count, margin): (usize, f64),
    ) -> Option<ControlComparison> {
        let [over_no_communities, over_shuffled] = controls.map(|control| {
            Some(self.to_effect(self.scores.estimate_gain(detector, control)?, detector_count))
        });
        let effect = select_smaller_effect(over_no_communities?, over_shuffled?);
        Some(ControlComparison {
            over_no_communities: over_no_communities?,
            over_shuffled: over_shuffled?,
            p: (2.0 * effect.p * detector_count as f64).min(1.0),
            helps: is_relevant_gain(effect, margin),
            best: false,
        })
    }

    /// Compares the detector row at `index` with the controls of its own variant.
    fn compare_row(&self, index: usize, correction: (usize, f64)) -> Option<ControlComparison> {
        let row = &self.results.rows[index];
        let select =
            |other: &ResultRow| self.scores.select_rows(&self.find_rows(|r| r.id == other.id));
        let controls = [
            &select(self.results.find_no_communities_control(row)?)?,
            &select(self.results.find_permutation_control(row)?)?,
        ];
        self.compare_with_controls(&select(row)?, controls, correction)
    }

    fn run_question_tests(&self, question: ComparisonQuestion) -> QuestionTestResults<'a> {
        let (results, metric) = (self.results, self.results.primary_metric());
        let find_rows_of_kind = |kind: RowKind, names: &[&str]| {
            // Where all detectors have seen the test edges, none has an advantage over another.
            let is_comparable =
                |row: &ResultRow| !row.has_leakage || self.edge_protocol == EdgeProtocol::Leaked;
            self.find_rows(|row| {
                row.kind == kind
                    && names.contains(&&*row.name)
                    && results.is_row_in_question(row, question)
                    && is_comparable(row)
            })
        };
        let select =
            |kind, names: &[&str]| self.scores.select_rows(&find_rows_of_kind(kind, names));
        let Some(control) = select(RowKind::NoCommunities, &[RowKind::NoCommunities.name()]) else {
            return QuestionTestResults::default();
        };
        let margin = results.study.margin.unwrap_or(match results.task_descriptor().margin {
            EquivalenceMargin::Absolute(margin) => margin,
            EquivalenceMargin::Relative(fraction) => fraction * control.score,
        });
        let hypotheses = self.group_detectors().into_iter().filter_map(|names| {
            Some((select(RowKind::Detector, &names)?, select(RowKind::Shuffled, &names)?, names))
        });
        let hypotheses: Vec<_> = hypotheses.collect();
        let correction = (hypotheses.len(), margin);
        let mut tests = QuestionTestResults { margin, ..QuestionTestResults::default() };
        for (selection, shuffled, names) in hypotheses {
            let controls = [&control, &shuffled];
            let Some(comparison) = self.compare_with_controls(&selection, controls, correction)
            else {
                continue;
            };
            tests.comparisons.extend(
                find_rows_of_kind(RowKind::Detector, &names).into_iter().filter_map(|index| {
                    let row_comparison = match index == selection.best_row {
                        true => comparison,
                        false => self.compare_row(index, correction)?,
                    };
                    Some((
                        index,
                        ControlComparison {
                            helps: row_comparison.helps && comparison.helps,
                            p: row_comparison.p.max(comparison.p),
                            ..row_comparison
                        },
                    ))
                }),
            );
            let row = &results.rows[selection.best_row];
            let test = DetectorTest {
                name: row.name.clone(),
                row: row.id.clone(),
                score: selection.score,
                no_communities: control.score,
                shuffled: shuffled.score,
                effect: select_smaller_effect(
                    comparison.over_no_communities,
                    comparison.over_shuffled,
                ),
                outcome: classify_outcome(
                    comparison.over_no_communities,
                    comparison.over_shuffled,
                    margin,
                ),
                best: true,
                varies_by_seed: (self.scores.estimate_gain(&selection, &control))
                    .is_some_and(|estimate| estimate.between_run_fraction > 0.5),
            };
            let position = tests
                .candidates
                .partition_point(|c| metric.compute_gain(c.test.score, test.score) >= 0.0);
            tests
                .candidates
                .insert(position, DetectorCandidate { test, selection, is_near_top: true });
        }
        self.mark_statistical_ties(&mut tests);
        tests
    }

    /// Tests each detector against the top one. That was selected after the fact, so the tests are
    /// two-sided.
    fn mark_statistical_ties(&self, tests: &mut QuestionTestResults) {
        let Some((top, others)) = tests.candidates.split_first_mut() else { return };
        let differences: Vec<Option<MeanEstimate>> = others
            .iter()
            .map(|other| self.scores.estimate_gain(&top.selection, &other.selection))
            .collect();
        let p_values = differences.iter().map(|difference| {
            difference.map_or(1.0, |difference| 2.0 * difference.compute_one_sided_p_value())
        });
        for ((other, difference), p) in others
            .iter_mut()
            .zip(&differences)
            .zip(apply_holm_correction(&Vec::from_iter(p_values)))
        {
            other.test.best = p >= SIGNIFICANCE_LEVEL;
            other.is_near_top = other.test.best
                && difference.is_some_and(|difference| {
                    difference.mean <= difference.standard_error.max(tests.margin)
                });
        }
        for (index, comparison) in &mut tests.comparisons {
            comparison.best =
                tests.candidates.iter().any(|c| c.test.best && c.selection.best_row == *index);
        }
    }

    /// Returns the test of the detector to use, with the tests of its question.
    ///
    /// The question is the one whose best helping detector scores higher. Of the detectors that
    /// help there and are near the top, those that are also tied for best in the direct method come
    /// first, and then [`PREFERENCE_ORDER`] decides.
    fn recommend_detector<'t>(
        &self,
        direct: &'t QuestionTestResults<'a>,
        incremental: &'t QuestionTestResults<'a>,
    ) -> Option<(&'t DetectorCandidate<'a>, &'t QuestionTestResults<'a>)> {
        let helps = |candidate: &&DetectorCandidate| candidate.test.outcome == TestOutcome::Helps;
        let top_candidates =
            [direct, incremental].map(|tests| Some((tests, tests.candidates.iter().find(helps)?)));
        let loss = |top_candidate: &DetectorCandidate| {
            self.results.primary_metric().compute_gain(0.0, top_candidate.test.score)
        };
        let (tests, top_candidate) =
            top_candidates.into_iter().flatten().min_by(|a, b| loss(a.1).total_cmp(&loss(b.1)))?;
        let preference = |candidate: &&DetectorCandidate| {
            let name = &candidate.test.name;
            let is_direct_best =
                direct.candidates.iter().any(|c| c.test.best && c.test.name == *name);
            let spec = self.results.find_detector(name).and_then(|detector| detector.spec.as_ref());
            let rank = PREFERENCE_ORDER
                .iter()
                .position(|&preferred| spec.is_some_and(|s| s.name() == preferred));
            (!is_direct_best, rank.unwrap_or(usize::MAX))
        };
        let near_top =
            tests.candidates.iter().filter(helps).filter(|candidate| candidate.is_near_top);
        Some((near_top.min_by_key(preference).unwrap_or(top_candidate), tests))
    }

    /// Tests the best community-free method against `detector`, one of `tests`. It is better if
    /// its gain is relevant and it also outscores the top detector.
    ///
    /// A simple baseline is preferred to the no-communities model unless that leads by the margin.
    fn compare_with_baseline(
        &self,
        detector: &DetectorCandidate,
        tests: &QuestionTestResults,
    ) -> Option<(BaselineTest, bool)> {
        let (margin, top_score) = (tests.margin, tests.candidates[0].test.score);
        let (results, metric) = (self.results, self.results.primary_metric());
        let select_row =
            |row: &ResultRow| self.scores.select_rows(&self.find_rows(|other| other.id == row.id));
        let mut methods = Vec::from_iter(results.find_best_baseline().and_then(select_row));
        // The detector's own control has been tested already.
        let detector_row = &results.rows[detector.selection.best_row];
        if !results.is_row_in_question(detector_row, ComparisonQuestion::Incremental)
            && let Some(model) = self.scores.select_rows(&self.find_rows(|row| {
                row.kind == RowKind::NoCommunities
                    && results.is_row_in_question(row, ComparisonQuestion::Incremental)
            }))
        {
            let exceeds_margin = methods
                .iter()
                .all(|simple| metric.compute_gain(model.score, simple.score) >= margin);
            methods.insert(if exceeds_margin { 0 } else { methods.len() }, model);
        }
        let tests = methods.iter().filter_map(|method| {
            let effect = self.to_effect(self.scores.estimate_gain(method, &detector.selection)?, 1);
            let (row, detector_row) =
                (results.rows[method.best_row].id.clone(), detector_row.id.clone());
            Some((
                BaselineTest { row, score: method.score, detector_row, effect },
                is_relevant_gain(effect, margin)
                    && metric.compute_gain(method.score, top_score) > 0.0,
            ))
        });
        tests.min_by_key(|(_, is_better)| !is_better)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classifies_outcome_by_interval_and_margin() {
        let effect =
            |low: f64, high: f64| EffectEstimate { gain: low.midpoint(high), low, high, p: 0.5 };
        for (low, high, expected) in [
            (0.001, 0.03, TestOutcome::Helps),
            (0.001, 0.009, TestOutcome::NoDifference),
            (0.001, 0.012, TestOutcome::Inconclusive),
            (-0.02, 0.06, TestOutcome::Inconclusive),
            (-0.2, -0.1, TestOutcome::NoGain),
        ] {
            assert_eq!(classify_outcome(effect(low, high), effect(low, high), 0.01), expected);
        }
        // A gain that the permutation control also has is no gain.
        assert_eq!(
            classify_outcome(effect(0.1, 0.2), effect(-0.005, 0.005), 0.01),
            TestOutcome::NoGain
        );
    }
}
