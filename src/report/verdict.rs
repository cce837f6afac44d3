//! The text of the verdict: the recommendation, then both answers with their effect sizes.

use std::fmt;

use crate::study::{
    ComparisonQuestion, DetectorTest, EffectEstimate, QuestionResult, ResultRow, Results, RowKind,
    TestOutcome, VERDICT_METHOD_VERSION,
};
use crate::task::RequiredData;
use crate::util::text::{
    capitalize_first_letter, compute_precision, format_conjunction_list, format_thousands,
};

const LEGACY_METHOD_WARNING: &str = "An earlier method judged these results. Its controls did \
    not account for degree, and its test had less power, so the verdict can be wrong. Run the \
    study again, with the default variants and non-edges, for a current one.";
/// Longer lists of detectors are given as a count.
const MAX_LISTED_DETECTORS: usize = 4;

/// One paragraph of the verdict.
pub(crate) struct VerdictParagraph {
    /// The question that the paragraph answers, if it has one.
    pub question: Option<String>,
    pub answer: String,
}

impl VerdictParagraph {
    fn from_statement(answer: String) -> Self {
        Self { question: None, answer }
    }
}

impl fmt::Display for VerdictParagraph {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.question {
            Some(question) => write!(formatter, "{question} {}", self.answer),
            None => formatter.write_str(&self.answer),
        }
    }
}

impl Results {
    /// Formats a score or a gain with enough decimals to show the margin.
    pub fn format_score(&self, value: f64) -> String {
        let text =
            format!("{value:.*}", compute_precision(self.verdict.margin.unwrap_or_default()));
        if text.parse() == Ok(0.0) { text.replace('-', "") } else { text }
    }

    /// Formats a gain with its sign, which is that of the unrounded value.
    pub fn format_gain(&self, gain: f64) -> String {
        let sign = if gain < 0.0 {
            "-"
        } else if gain > 0.0 {
            "+"
        } else {
            ""
        };
        format!("{sign}{}", self.format_score(gain.abs()))
    }

    /// Formats the confidence interval of `effect`, as `+0.231 to +0.279`.
    pub fn format_interval(&self, effect: EffectEstimate) -> String {
        format!("{} to {}", self.format_gain(effect.low), self.format_gain(effect.high))
    }

    /// Returns the recommendation as a short phrase.
    pub fn format_headline(&self) -> String {
        let verdict = &self.verdict;
        if verdict.method < VERDICT_METHOD_VERSION {
            return "Judged by an earlier method".to_owned();
        }
        let outcomes = [verdict.direct.outcome, verdict.incremental.outcome];
        let is_ruled_out =
            verdict.recommended.is_none() && !outcomes.contains(&TestOutcome::Inconclusive);
        let baseline = verdict.better_baseline.as_ref().and_then(|id| self.find_row(id));
        let is_strong_model = baseline.is_some_and(|row| row.kind == RowKind::NoCommunities);
        match (
            verdict.outcome,
            baseline.map(|row| self.format_method_name(row)),
            &verdict.recommended,
        ) {
            (TestOutcome::Unfinished, ..) => String::new(),
            (TestOutcome::Untested, ..) => "No detector could be tested".to_owned(),
            _ if self.has_test_edge_leakage() => {
                "No recommendation: the detectors have seen the test edges".to_owned()
            }
            (_, Some(method), _) if is_ruled_out => {
                format!("Communities do not help here; use {method}")
            }
            (_, Some(method), Some(detector)) if is_strong_model => {
                format!(
                    "Use {method}; if you need a detector, use {}",
                    self.format_detector_name(detector)
                )
            }
            (_, Some(method), None) if is_strong_model => {
                format!("Use {method}; no detector is shown to improve it")
            }
            (_, Some(method), _) => format!("Use {method}; no detector reaches it alone"),
            (_, None, Some(detector)) => self.format_recommendation(detector),
            _ if is_ruled_out => "Communities do not help here".to_owned(),
            _ => "Inconclusive: no detector is shown to help".to_owned(),
        }
    }

    /// Recommends `detector`, beside a community-free method if that scores about as well or
    /// higher.
    fn format_recommendation(&self, detector: &str) -> String {
        let (detector, margin) =
            (self.format_detector_name(detector), self.verdict.margin.unwrap_or_default());
        let alternative = self.verdict.baseline.as_ref().and_then(|test| {
            Some((self.format_method_name(self.find_row(&test.row)?), test.effect.gain))
        });
        match alternative {
            Some((method, gain)) if gain >= margin => {
                format!("Use {detector} if you need a detector; {method} may score higher")
            }
            Some((method, gain)) if gain > -margin => {
                format!("Use {detector}, or {method}, which scores about as well")
            }
            _ => format!("Use {detector}"),
        }
    }

    /// Returns the paragraphs of the verdict that follow its [headline](Self::format_headline).
    pub fn format_verdict_paragraphs(&self) -> Vec<String> {
        self.build_verdict_paragraphs().iter().map(ToString::to_string).collect()
    }

    /// As [`Self::format_verdict_paragraphs`], with each question separate from its answer.
    pub(crate) fn build_verdict_paragraphs(&self) -> Vec<VerdictParagraph> {
        let verdict = &self.verdict;
        if verdict.method < VERDICT_METHOD_VERSION {
            let statements = [LEGACY_METHOD_WARNING.to_owned(), verdict.text.clone()];
            return statements.map(VerdictParagraph::from_statement).into();
        }
        if verdict.outcome == TestOutcome::Untested {
            return vec![VerdictParagraph::from_statement(self.format_untested_reason())];
        }
        let questions = verdict.list_questions();
        let answers =
            questions.iter().filter_map(|&question| self.build_question_paragraph(question));
        let [warning, baseline_test] =
            [self.format_id_mismatch_warning(), self.format_baseline_test()]
                .map(|text| text.map(VerdictParagraph::from_statement));
        warning.into_iter().chain(answers).chain(baseline_test).collect()
    }

    /// Returns the whole verdict as one paragraph.
    pub(super) fn format_verdict(&self) -> String {
        format!("{}. {}", self.format_headline(), self.format_verdict_paragraphs().join(" "))
    }

    /// Returns a detector's name in a sentence, with the settings that differ from its defaults.
    fn format_detector_name(&self, name: &str) -> String {
        const PROPER_NAMES: [&str; 3] = ["louvain", "leiden", "infomap"];
        let spec = self.find_detector(name).and_then(|detector| detector.spec.as_ref());
        let Some(descriptor) =
            spec.and_then(|spec| crate::detect::find_descriptor(spec.name()).ok())
        else {
            return name.to_owned();
        };
        let about = descriptor.about;
        let is_proper_noun = PROPER_NAMES.contains(&about.name)
            || about.title.matches(char::is_uppercase).count() > 1;
        let title =
            if is_proper_noun { about.title.to_owned() } else { about.title.to_lowercase() };
        match self.format_detector_label(name).split_once(':') {
            Some((_, settings)) => format!("{title} ({})", settings.replace(',', ", ")),
            None => title,
        }
    }

    /// Returns the title of a row's variant or baseline.
    fn find_method_title(&self, row: &ResultRow) -> String {
        let (name, task) = (row.variant.as_ref().unwrap_or(&row.name), self.task_descriptor());
        let methods = if row.kind == RowKind::Baseline { task.baselines } else { task.variants };
        methods
            .iter()
            .find(|method| method.name == name)
            .map_or(&**name, |method| method.title)
            .to_owned()
    }

    /// Returns the name of a community-free row in a sentence.
    fn format_method_name(&self, row: &ResultRow) -> String {
        match row.kind {
            RowKind::NoCommunities => format!(
                "the {} model without communities",
                row.variant.as_deref().unwrap_or_default()
            ),
            _ => self.find_method_title(row),
        }
    }

    /// Returns the subject and verb of a sentence about `tests`, or `None` if there are none.
    fn format_detector_clause(
        &self,
        tests: &[&DetectorTest],
        [singular, plural]: [&str; 2],
    ) -> Option<String> {
        let names: Vec<String> =
            tests.iter().map(|test| self.format_detector_name(&test.name)).collect();
        match names.len() {
            0 => None,
            1 => Some(format!("{} {singular}", names[0])),
            2..=MAX_LISTED_DETECTORS => {
                Some(format!("{} {plural}", format_conjunction_list(&names)))
            }
            count => Some(format!("{count} {plural}")),
        }
    }

    fn format_effect(&self, effect: EffectEstimate) -> String {
        format!("{} (95% interval {})", self.format_gain(effect.gain), self.format_interval(effect))
    }

    fn build_question_paragraph(&self, question: ComparisonQuestion) -> Option<VerdictParagraph> {
        let result = self.verdict.question_result(question);
        let improving_tests =
            || result.tests.iter().filter(|test| test.outcome == TestOutcome::Helps);
        let recommended = improving_tests()
            .find(|test| test.best && Some(&test.name) == self.verdict.recommended.as_ref());
        let selected = recommended.or(improving_tests().next()).or(result.tests.first())?;
        let (name, model) = (
            self.format_detector_name(&selected.name),
            self.find_method_title(self.find_row(&selected.row)?),
        );
        let metric = self.format_metric_title(self.primary_metric());
        let [score, no_communities, shuffled] =
            [selected.score, selected.no_communities, selected.shuffled]
                .map(|value| self.format_score(value));
        let scores = format!(
            "scores {metric} {score}, against {no_communities} without communities and \
             {shuffled} with shuffled ones: a gain of {}.",
            self.format_effect(selected.effect)
        );
        let margin = self.format_score(result.margin.unwrap_or_default());
        let is_incremental = question == ComparisonQuestion::Incremental
            || !self.task_descriptor().has_incremental_variant;
        let prefix = match (is_incremental, result.outcome) {
            (false, TestOutcome::Helps) => {
                let is_preferred = selected.best && result.tests[0].name != selected.name;
                let reason = if is_preferred {
                    ", preferred among those tied for its speed and stability"
                } else {
                    ""
                };
                format!("{}{reason}. With {model} it", capitalize_first_letter(&name))
            }
            (false, outcome) => {
                let conclusion = match outcome {
                    TestOutcome::Inconclusive => "None is shown to help".to_owned(),
                    _ => format!("None gains as much as the margin of {margin}"),
                };
                format!("{conclusion}. At best, {name} with {model}")
            }
            (true, outcome) => {
                let conclusion = match outcome {
                    TestOutcome::Helps => "Yes:".to_owned(),
                    TestOutcome::Inconclusive => "That is not shown. At best,".to_owned(),
                    TestOutcome::NoDifference => {
                        format!("No: each changes it by less than the margin of {margin}. At best,")
                    }
                    _ => format!("No: none gains as much as the margin of {margin}. At best,"),
                };
                format!("{conclusion} {name}")
            }
        };
        let is_inconclusive = |test: &&DetectorTest| test.outcome == TestOutcome::Inconclusive;
        let suffix = match result.outcome {
            TestOutcome::Helps => self.describe_other_detectors(result, selected),
            TestOutcome::Inconclusive
                if result
                    .tests
                    .iter()
                    .find(is_inconclusive)
                    .is_some_and(|test| test.varies_by_seed) =>
            {
                format!(
                    " Scores vary between runs, so a gain of {margin} is not ruled out; more \
                     repeats may settle it."
                )
            }
            TestOutcome::Inconclusive => format!(
                " With {} test cases, a gain of {margin} is not ruled out.",
                format_thousands((self.cases_per_fold * f64::from(self.study.folds)).round() as u64)
            ),
            _ => String::new(),
        };
        let question = match is_incremental {
            true => format!("Do communities improve a strong model ({model})?"),
            false => "Which detector?".to_owned(),
        };
        Some(VerdictParagraph {
            question: Some(question),
            answer: format!("{prefix} {scores}{suffix}"),
        })
    }

    fn describe_other_detectors(&self, result: &QuestionResult, selected: &DetectorTest) -> String {
        let select = |matches: fn(&DetectorTest) -> bool| -> Vec<&DetectorTest> {
            result.tests.iter().filter(|test| test.name != selected.name && matches(test)).collect()
        };
        let clauses = [
            self.format_detector_clause(
                &select(|test| test.outcome == TestOutcome::Helps && test.best),
                ["is statistically tied for best", "are statistically tied for best"],
            ),
            self.format_detector_clause(
                &select(|test| test.outcome == TestOutcome::Helps && !test.best),
                ["helps significantly less", "help significantly less"],
            ),
            self.format_detector_clause(
                &select(|test| test.outcome == TestOutcome::Inconclusive && test.varies_by_seed),
                ["varies too much between runs to judge", "vary too much between runs to judge"],
            ),
            self.format_detector_clause(
                &select(|test| match test.outcome {
                    TestOutcome::Helps => false,
                    TestOutcome::Inconclusive => !test.varies_by_seed,
                    _ => true,
                }),
                ["is not shown to help", "are not shown to help"],
            ),
        ];
        let clauses: Vec<String> = clauses.into_iter().flatten().collect();
        if clauses.is_empty() {
            String::new()
        } else {
            format!(" Of the others, {}.", clauses.join("; "))
        }
    }

    fn format_baseline_test(&self) -> Option<String> {
        let test = self.verdict.baseline.as_ref()?;
        if test.effect.high < 0.0 {
            let (method, score) =
                (self.format_method_name(self.find_row(&test.row)?), self.format_score(test.score));
            let sentence = format!(
                "{} scores significantly worse, {score}.",
                capitalize_first_letter(&method)
            );
            // Where no detector helps, its lead over a baseline is the model's and not the
            // communities'.
            return self.verdict.recommended.is_some().then_some(sentence);
        }
        let detector_row = self.find_row(&test.detector_row)?;
        let detector = format!(
            "{} with {}",
            self.format_detector_name(&detector_row.name),
            self.find_method_title(detector_row)
        );
        let relation = match test.effect {
            _ if self.verdict.better_baseline.is_some() => "significantly better than",
            EffectEstimate { low, .. } if low > 0.0 => "only slightly better than",
            _ => "not significantly different from",
        };
        Some(format!(
            "{} scores {}, {relation} {detector}: {}.",
            capitalize_first_letter(&self.format_method_name(self.find_row(&test.row)?)),
            self.format_score(test.score),
            self.format_effect(test.effect),
        ))
    }

    /// Warns if most ids do not match the graph's, which would otherwise look like a lack of gain.
    fn format_id_mismatch_warning(&self) -> Option<String> {
        let data = &self.data;
        let (connected_count, total, entity_label) = match self.task_descriptor().required_data {
            RequiredData::Graph => return None,
            RequiredData::Ratings => (data.raters_with_edge, data.raters, "users with a rating"),
            RequiredData::Labels => {
                (data.labelled_with_edge, data.count_labelled_nodes(), "labelled nodes")
            }
        };
        (connected_count.saturating_mul(4) < total).then(|| {
            let [connected_count, total] = [connected_count, total].map(format_thousands);
            format!(
                "Only {connected_count} of the {total} {entity_label} have an edge, so check \
                that the files' ids match."
            )
        })
    }

    fn format_untested_reason(&self) -> String {
        let failure = self.rows.iter().find_map(|row| Some((&row.name, row.error.as_ref()?)));
        let reason = match failure {
            Some((name, error)) => format!("{name} failed: {error}"),
            None if self.has_test_edge_leakage() && self.detectors.iter().all(|d| d.imported) => {
                "the only communities have seen the test edges".to_owned()
            }
            None => {
                format!(
                    "{} is defined in fewer than two folds",
                    self.format_metric_title(self.primary_metric())
                )
            }
        };
        format!("There is no verdict, because {reason}.")
    }
}
