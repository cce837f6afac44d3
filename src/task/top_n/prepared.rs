//! The evaluators of the task, and the per-split state that they share.

use std::sync::Arc;

use super::collaborative::CollaborativeModels;
use super::evaluate::evaluate_lists;
use super::interactions::Interactions;
use super::{TopNTask, WEIGHTS_TABLE, hybrid, popularity};
use crate::Result;
use crate::data::{Dataset, Ratings};
use crate::graph::{Communities, Graph};
use crate::progress::{Progress, map_progress_range};
use crate::task::cache::{LazyValue, SplitCache};
use crate::task::evaluation::build_variant_error;
use crate::task::{
    DetailTable, EvaluationContext, Evaluator, FoldScore, NamedEvaluators, PreparedTask, Split,
};

/// The fraction of an evaluator's progress that is assigned to fitting the shared models.
const FITTING_FRACTION: f64 = 0.9;

/// How an evaluator ranks items.
#[derive(Clone, Copy)]
enum RankingMethod<'a> {
    Popularity(&'a Communities),
    Hybrid(&'a Communities),
    Neighbours,
    ItemKnn,
    Ease,
}

struct TopNFold {
    test: Interactions,
    /// Fitted by the first row that needs them, so rows that use no model do not wait for the fit.
    models: LazyValue<CollaborativeModels>,
}

pub struct PreparedTopNTask {
    task: TopNTask,
    data: Arc<Dataset>,
    folds: SplitCache<TopNFold>,
}

impl PreparedTopNTask {
    pub fn new(task: TopNTask, data: Arc<Dataset>) -> Result<Self> {
        let prepared = Self { task, data, folds: SplitCache::default() };
        // The summary behind `Task::check_data` only bounds this count for continuous ratings.
        let (values, threshold) = (prepared.ratings().values(), task.min_rating.threshold());
        let excluded = values.iter().filter(|&&value| value < threshold).count();
        task.min_rating.check_remaining_count(values.len() as u64, excluded as u64, 2)?;
        Ok(prepared)
    }

    fn ratings(&self) -> &Ratings {
        self.data.ratings.as_ref().expect("the plan checked the required data")
    }

    /// Returns the models of `fold`, fitting them on first use. A cancelled fit is not cached.
    fn get_or_fit_models(
        &self,
        fold: &TopNFold,
        split: Split,
        progress: &mut dyn Progress,
    ) -> Result<Arc<CollaborativeModels>> {
        fold.models.get_or_try_init(|| {
            let progress = &mut map_progress_range(progress, 0.0, FITTING_FRACTION);
            progress.report(0.0)?;
            let threshold = self.task.min_rating.threshold();
            let validation = Interactions::from_validation_split(self.ratings(), threshold, split);
            CollaborativeModels::fit(&fold.test, validation, self.task.length, progress)
        })
    }

    fn score_row(&self, ranking: RankingMethod, context: EvaluationContext) -> Result<FoldScore> {
        let (EvaluationContext { split, predictions, progress }, task) = (context, self.task);
        let fold = self.folds.get_or_insert_with(split, || TopNFold {
            test: Interactions::from_test_split(self.ratings(), task.min_rating.threshold(), split),
            models: LazyValue::default(),
        });
        let (test, graph, mut details) = (&fold.test, self.graph(), Vec::new());
        let lists = match ranking {
            RankingMethod::Popularity(communities) => {
                popularity::recommend_items(task, test, graph, Some(communities), progress)?
            }
            RankingMethod::Neighbours => {
                popularity::recommend_items(task, test, graph, None, progress)?
            }
            RankingMethod::ItemKnn => {
                self.get_or_fit_models(&fold, split, progress)?.knn_lists.clone()
            }
            RankingMethod::Ease => {
                self.get_or_fit_models(&fold, split, progress)?.ease_lists.clone()
            }
            RankingMethod::Hybrid(communities) => {
                let models = self.get_or_fit_models(&fold, split, progress)?;
                let progress = &mut map_progress_range(progress, FITTING_FRACTION, 1.0);
                let (lists, weight) =
                    hybrid::recommend_items(task, test, &models, communities, progress)?;
                details.push(tabulate_weights(&models, weight));
                lists
            }
        };
        Ok(FoldScore { details, ..evaluate_lists(test, &lists, task.length, predictions) })
    }

    fn build_evaluator<'a>(&'a self, ranking: RankingMethod<'a>) -> Evaluator<'a> {
        Box::new(move |context| self.score_row(ranking, context))
    }
}

fn tabulate_weights(models: &CollaborativeModels, community_weight: f32) -> DetailTable {
    let ease_weight = f32::from(!models.uses_knn);
    let mut table = DetailTable::new(WEIGHTS_TABLE, &["weight"]);
    for (name, weight) in [
        ("item-knn", 1.0 - ease_weight),
        ("ease", ease_weight),
        ("popularity", ease_weight * models.popularity_weight),
        ("community", community_weight),
    ] {
        table.push_row(name, [Some(weight.into())]);
    }
    table
}

impl PreparedTask for PreparedTopNTask {
    fn graph(&self) -> &Graph {
        &self.data.graph
    }

    fn build_evaluators<'a>(
        &'a self,
        communities: &'a Communities,
        variants: &[&'static str],
        _: u64,
        _: &mut dyn Progress,
    ) -> Result<NamedEvaluators<'a>> {
        let build_variant = |&variant: &&'static str| {
            let ranking = match variant {
                "popularity" => RankingMethod::Popularity(communities),
                "hybrid" => RankingMethod::Hybrid(communities),
                _ => return Err(build_variant_error(variant)),
            };
            Ok((variant, self.build_evaluator(ranking)))
        };
        variants.iter().map(build_variant).collect()
    }

    fn build_baseline_evaluators(&self) -> NamedEvaluators<'_> {
        let rankings = [
            ("neighbours", RankingMethod::Neighbours),
            ("item-knn", RankingMethod::ItemKnn),
            ("ease", RankingMethod::Ease),
        ];
        rankings.map(|(name, ranking)| (name, self.build_evaluator(ranking))).into()
    }
}
