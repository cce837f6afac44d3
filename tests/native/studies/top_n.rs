//! The top-n task: its models, its fitted weights, and which ratings it and the rating task accept.

use std::collections::BTreeSet;
use std::sync::Arc;

use commlab::Error;
use commlab::data::{Dataset, Ratings};
use commlab::graph::{Communities, Csr, Graph, Ids};
use commlab::internals::{
    EaseModel, EvaluationContext, Evaluator, FoldScore, ImplicitFeedback, ItemKnn, ItemScores,
    Predictions, PreparedTask, Recommender, Rng, Split, Task, create_rng, find_descriptor,
    prepare_task, sample_standard_normal,
};
use commlab::progress::Unwatched;
use commlab::study::Study;
use commlab::task::DataSummary;
use rand::RngExt;
use serde_json::json;

use super::{build_small_dataset, get_mean_score, load_sample, run_study};
use crate::support::run_oracle;

/// Indices into the rows of [`predict_rows`].
const POPULARITY: usize = 0;
const HYBRID: usize = 1;
const ITEM_KNN: usize = 3;
const EASE: usize = 4;

/// A row's score and its `[user, rank, item, score]` predictions.
type RowOutput = (FoldScore, Vec<Vec<f64>>);

fn build_task(spec: &str) -> Box<dyn Task> {
    let spec: commlab::settings::Spec = spec.parse().unwrap();
    let descriptor = find_descriptor(spec.name()).unwrap();
    (descriptor.build)(&descriptor.about.validate_spec(&spec).unwrap())
}

fn run_evaluator(task: &str, evaluator: &Evaluator, split: Split) -> RowOutput {
    let mut predictions = Predictions::new(find_descriptor(task).unwrap());
    let context =
        EvaluationContext { split, predictions: Some(&mut predictions), progress: &mut Unwatched };
    let score = evaluator(context).unwrap();
    (score, predictions.collect_sorted_rows().into_iter().map(<[f64]>::to_vec).collect())
}

fn prepare_task_from_spec(spec: &str, data: &Dataset, split: Split) -> Box<dyn PreparedTask> {
    let spec: commlab::settings::Spec = spec.parse().unwrap();
    let descriptor = find_descriptor(spec.name()).unwrap();
    prepare_task(
        descriptor,
        &descriptor.about.validate_spec(&spec).unwrap(),
        Arc::new(data.clone()),
        split,
    )
    .unwrap()
}

/// Returns the output of both variants and then of the three baselines.
fn predict_rows(
    spec: &str,
    data: &Dataset,
    communities: &Communities,
    split: Split,
) -> Vec<RowOutput> {
    let prepared = prepare_task_from_spec(spec, data, split);
    let mut evaluators = prepared
        .build_evaluators(communities, &["popularity", "hybrid"], 0, &mut Unwatched)
        .unwrap();
    evaluators.extend(prepared.build_baseline_evaluators());
    evaluators.iter().map(|(_, evaluator)| run_evaluator("top-n", evaluator, split)).collect()
}

fn get_weight(hybrid: &FoldScore, term: &str) -> f64 {
    let table = &hybrid.details[0];
    table.find_value(table.rows.iter().position(|row| row == term).unwrap(), "weight").unwrap()
}

fn replace_ratings(data: &Dataset, item_count: usize, rows: &[(u32, u32, f32)]) -> Dataset {
    let ratings = Ratings::new(data.ids.len(), Ids::numbered(0, item_count), rows).unwrap();
    Dataset { ratings: Some(ratings), ..data.clone() }
}

/// Builds a path graph of `user_count` users with the ratings `rows`.
fn build_dataset(user_count: u32, item_count: usize, rows: &[(u32, u32, f32)]) -> Dataset {
    let edges: Vec<_> = (1..user_count).map(|user| [user - 1, user]).collect();
    let graph = Graph::from_pairs(user_count as usize, edges).unwrap();
    replace_ratings(&Dataset::from_graph("path", graph), item_count, rows)
}

/// Builds three overlapping communities that leave some of 300 nodes uncovered.
fn build_cover() -> Communities {
    let groups: [Vec<u32>; 3] =
        [(0..120).collect(), (100..200).collect(), (110..280).step_by(3).collect()];
    Communities::from_groups(300, &groups).unwrap()
}

/// Counts the `users` who rated `item`, those with any rating, and all their ratings.
fn count_ratings(ratings: &Ratings, users: &[u32], item: u32) -> [f64; 3] {
    let lists = || users.iter().map(|&user| ratings.user_ratings(user).0);
    [
        lists().filter(|items| items.contains(&item)).count(),
        lists().filter(|items| !items.is_empty()).count(),
        lists().map(<[u32]>::len).sum(),
    ]
    .map(|count| count as f64)
}

#[test]
fn popularity_lists_match_brute_force() {
    let (data, communities) = (build_small_dataset(), build_cover());
    let (ratings, all_users) = (data.ratings.as_ref().unwrap(), Vec::from_iter(0..300));
    let compute_score = |user: u32, item: u32| {
        let [count, rater_count, _] = count_ratings(ratings, &all_users, item);
        let (global, memberships) = (count / rater_count, communities.of_node(user));
        let smoothed = memberships.iter().map(|&community| {
            let [count, rater_count, _] =
                count_ratings(ratings, communities.members(community), item);
            (count + 7.0 * global) / (rater_count + 7.0) / memberships.len() as f64
        });
        if memberships.is_empty() { global } else { smoothed.sum() }
    };
    let outputs =
        predict_rows("top-n:n=5,smoothing=7", &data, &communities, Split::without_test_set(0));
    let rows = &outputs[POPULARITY].1;
    assert_eq!(rows.len(), 300 * 5);
    for (user, list) in (0..).zip(rows.chunks(5)).step_by(11) {
        let unseen = (0..ratings.item_ids().len() as u32)
            .filter(|item| !ratings.user_ratings(user).0.contains(item));
        let mut scores: Vec<f64> = unseen.map(|item| compute_score(user, item)).collect();
        scores.sort_by(|a, b| b.total_cmp(a));
        for (row, expected) in list.iter().zip(scores) {
            assert!((row[3] - expected).abs() < 1e-6);
            assert!((compute_score(user, row[2] as u32) - expected).abs() < 1e-6);
        }
        assert_eq!(list.iter().map(|row| row[2] as u32).collect::<BTreeSet<_>>().len(), 5);
    }
}

#[test]
fn item_knn_and_ease_scores_match_numpy() {
    let data = load_sample("social-ratings:nodes=200,items=90");
    let ratings = data.ratings.as_ref().unwrap();
    let (mut user_items, item_count) =
        (ratings.rated_items().clone(), ratings.item_ids().len() + 1);
    // One user has no item, and one has an item of their own.
    user_items.push([]);
    user_items.push([0, item_count as u32 - 1]);
    let (feedback, _) = ImplicitFeedback::new(&user_items, item_count);
    let user_items: Vec<_> = feedback.user_items.iter().collect();
    for (neighbour_count, head_size) in [(12, 37), (200, feedback.count_shared_items())] {
        let knn = ItemKnn::fit(&feedback, neighbour_count, &mut Unwatched).unwrap();
        let ease = EaseModel::fit(&feedback, &knn, head_size, &mut Unwatched).unwrap();
        let request = json!({
            "user_items": user_items, "item_count": item_count,
            "neighbour_count": neighbour_count, "head_size": head_size,
        });
        let expected: [Vec<Vec<f32>>; 2] =
            serde_json::from_value(run_oracle("recommenders", &request)).unwrap();
        let mut scores = ItemScores::new(item_count);
        for (model, expected) in [&knn as &dyn Recommender, &ease].into_iter().zip(expected) {
            for (items, expected) in user_items.iter().zip(expected) {
                model.score_items(items, &mut scores);
                for (item, expected) in (0..).zip(expected) {
                    let actual = scores.get(item);
                    assert!((actual - expected).abs() < 1e-4, "item {item}: {actual}, {expected}");
                }
                scores.clear();
            }
        }
    }
}

#[test]
fn hybrid_score_equals_model_score_plus_weighted_community_term() {
    let data = load_sample("social-ratings:nodes=600,items=90");
    let (ratings, all_users) = (data.ratings.as_ref().unwrap(), Vec::from_iter(0..600));
    let mut groups: Vec<_> = data.truth.as_ref().unwrap().iter().map(<[u32]>::to_vec).collect();
    *groups.last_mut().unwrap() = (0..100).collect();
    let communities = Communities::from_groups(600, &groups).unwrap();
    assert!(communities.overlapping_count() > 0 && communities.covered_count() < 600);
    let outputs =
        predict_rows("top-n:smoothing=7", &data, &communities, Split::without_test_set(0));
    let (hybrid, rows) = &outputs[HYBRID];
    let weight = get_weight(hybrid, "community");
    let model = &outputs[if get_weight(hybrid, "ease") == 1.0 { EASE } else { ITEM_KNN }].1;
    let mut compared_count = 0;
    for row in rows.iter().step_by(13) {
        let Some(base) = model.iter().find(|base| [base[0], base[2]] == [row[0], row[2]]) else {
            continue;
        };
        let (user, item) = (row[0] as u32, row[2] as u32);
        let [global_count, _, global_total] = count_ratings(ratings, &all_users, item);
        let (user_total, memberships) =
            (ratings.user_ratings(user).0.len() as f64, communities.of_node(user));
        let terms = memberships.iter().map(|&community| {
            let [count, rater_count, total] =
                count_ratings(ratings, communities.members(community), item);
            let expected = global_count * (total - user_total) / (global_total - user_total);
            (count - expected) / (rater_count + 7.0) / memberships.len() as f64
        });
        assert!((row[3] - base[3] - weight * terms.sum::<f64>()).abs() < 1e-4, "{row:?}");
        compared_count += 1;
    }
    assert!(weight > 0.0 && compared_count > 100, "{weight}, {compared_count}");
}

#[test]
fn hybrid_with_single_community_equals_base_model() {
    for split in [Split::from_index(0, 5, 1), Split::without_test_set(0)] {
        let outputs =
            predict_rows("top-n", &build_small_dataset(), &Communities::single(300), split);
        let (hybrid, rows) = &outputs[HYBRID];
        let model = &outputs[if get_weight(hybrid, "ease") == 1.0 { EASE } else { ITEM_KNN }];
        assert_eq!((&hybrid.values, rows), (&model.0.values, &model.1));
        assert!(outputs.iter().all(|(score, _)| score.cases == hybrid.cases));
    }
}

#[test]
fn hybrid_gain_requires_community_dependent_ratings() {
    let compute_gain = |spec: &str| {
        let results = run_study("top-n", &["louvain"], load_sample(spec));
        get_mean_score(&results, "louvain/hybrid")
            - get_mean_score(&results, "no-communities/hybrid")
    };
    assert!(compute_gain("social-ratings") > 0.05);
    assert!(compute_gain("social-ratings:taste=0").abs() < 0.002);
}

#[test]
fn lists_and_weights_are_independent_of_held_out_ratings() {
    let (data, split) = (load_sample("social-ratings"), Split::from_index(0, 5, 2));
    let (ratings, communities) = (data.ratings.as_ref().unwrap(), data.truth.as_ref().unwrap());
    // The rating task has the same folds, and its predictions list the held-out pairs.
    let (_, held_out) = run_evaluator(
        "rating",
        &prepare_task_from_spec("rating", &data, split).build_baseline_evaluators()[0].1,
        split,
    );
    let held_out: BTreeSet<_> = held_out.iter().map(|row| (row[0] as u32, row[1] as u32)).collect();
    // Item 2i is replaced by 2i + 1, which preserves the order of the ratings and thus the folds.
    let [before, after] = [0, 1].map(|offset| {
        let replace = |(user, item, value)| match held_out.contains(&(user, item)) {
            true => (user, 2 * item + offset, value + 90.0 * offset as f32),
            false => (user, 2 * item, value),
        };
        let rows: Vec<_> = ratings.iter().map(replace).collect();
        let data = replace_ratings(&data, 2 * ratings.item_ids().len(), &rows);
        predict_rows("top-n", &data, communities, split)
    });
    assert!(get_weight(&before[HYBRID].0, "community") > 0.0);
    for (before, after) in before.iter().zip(&after) {
        assert!(before.1 == after.1 && before.0.details == after.0.details);
        assert!(
            before.0.metric_value("recall") > Some(0.1)
                && after.0.metric_value("recall") == Some(0.0)
        );
    }
}

#[test]
fn models_have_high_recall_with_uniform_item_popularity() {
    // Each of 200 groups of 15 users chooses from 25 items of its own: 5,000 items in all.
    let mut rng = create_rng(1);
    let rows: Vec<_> = (0..30_000)
        .map(|index| (index / 10, index / 150 * 25 + rng.random_range(0..25), 1.0))
        .collect();
    let (data, split) = (build_dataset(3000, 5000, &rows), Split::from_index(0, 5, 0));
    let outputs = predict_rows("top-n", &data, &Communities::single(3000), split);
    for row in [HYBRID, ITEM_KNN, EASE] {
        assert!(
            outputs[row].0.metric_value("recall") > Some(0.9),
            "{row}: {:?}",
            outputs[row].0.values
        );
    }
}

#[test]
fn item_knn_subsamples_users_above_sample_size() {
    let mut user_items = Csr::default();
    (0..2).for_each(|_| user_items.push(0..20_000));
    let (feedback, _) = ImplicitFeedback::new(&user_items, 20_000);
    let mut scores = ItemScores::new(20_000);
    ItemKnn::fit(&feedback, 1000, &mut Unwatched).unwrap().score_items(&[0], &mut scores);
    assert_eq!(scores.iter_sparse().count(), 499);
    assert!(scores.get(19_960) > 0.0);
}

#[test]
fn ranks_items_for_minimal_datasets_and_users_without_ratings() {
    let data = build_dataset(4, 3, &[(0, 0, 1.0), (1, 0, 1.0), (1, 1, 1.0), (2, 2, 0.0)]);
    let communities = Communities::from_groups(4, [[0, 1]]).unwrap();
    for (_, rows) in predict_rows("top-n", &data, &communities, Split::without_test_set(0)) {
        let pairs: Vec<_> = rows.iter().map(|row| [row[0] as u32, row[2] as u32]).collect();
        assert_eq!(pairs, [[0, 1], [2, 0], [2, 1], [3, 0], [3, 1]]);
    }
    for fold in 0..4 {
        for (score, _) in predict_rows("top-n", &data, &communities, Split::from_index(0, 4, fold))
        {
            assert_eq!(score.metric_value("recall").is_some_and(f64::is_finite), score.cases > 0);
        }
    }
}

#[test]
fn cancelled_fit_is_not_cached() {
    let (data, split) = (build_small_dataset(), Split::from_index(0, 5, 0));
    let prepared = prepare_task_from_spec("top-n", &data, split);
    let (_, ease) = prepared.build_baseline_evaluators().pop().unwrap();
    let progress = &mut |fraction| if fraction > 0.6 { Err(Error::Cancelled) } else { Ok(()) };
    assert_eq!(
        ease(EvaluationContext { split, predictions: None, progress }),
        Err(Error::Cancelled)
    );
    let expected = &predict_rows("top-n", &data, &build_cover(), split)[EASE];
    assert!(&run_evaluator("top-n", &ease, split) == expected);
}

#[test]
fn excludes_ratings_below_minimum_from_feedback_and_recommendations() {
    // Everyone rates item 0 low, except user 0. Items 1 to 3 are rated high by a third each.
    for (spec, low, high) in
        [("top-n", 0.0, 1.0), ("top-n", -1.0, 1.0), ("top-n:min-rating=4", 3.5, 4.0)]
    {
        let rows: Vec<_> = (0..30)
            .flat_map(|user| {
                [(user, 0, if user == 0 { high } else { low }), (user, 1 + user % 3, high)]
            })
            .collect();
        let (data, communities) = (build_dataset(31, 4, &rows), Communities::single(31));
        let notes = build_task(spec).check_data(&DataSummary::from_dataset(&data), 5).unwrap();
        assert!(notes[0].to_string().contains("29 of 60"), "{notes:?}");
        for (_, rows) in predict_rows(spec, &data, &communities, Split::without_test_set(0)) {
            let item_0 = rows.iter().filter(|row| row[2] == 0.0).map(|row| [row[0], row[1]]);
            assert_eq!(item_0.collect::<Vec<_>>(), [[30.0, 4.0]]);
        }
        let count_cases = |fold| {
            predict_rows(spec, &data, &communities, Split::from_index(0, 60, fold))[HYBRID].0.cases
        };
        assert_eq!((0..60).map(count_cases).sum::<u64>(), 31);
    }
}

/// Summarises 2,000 ratings from `sample_value`, of which `outlier_count` are replaced by 999.
fn build_rating_summary(outlier_count: u32, sample_value: fn(&mut Rng) -> f64) -> DataSummary {
    let mut rng = create_rng(3);
    let rows: Vec<_> = (0..2000)
        .map(|i| {
            (i / 50, i % 50, if i < outlier_count { 999.0 } else { sample_value(&mut rng) as f32 })
        })
        .collect();
    DataSummary::from_dataset(&build_dataset(40, 50, &rows))
}

#[test]
fn rejects_too_few_ratings_above_minimum() {
    let check = |spec, summary: &DataSummary| build_task(spec).check_data(summary, 5);
    let (zeros, star_ratings) =
        (build_rating_summary(4, |_| 0.0), DataSummary::from_dataset(&build_small_dataset()));
    let message = check("top-n", &zeros).unwrap_err().to_string();
    assert!(message.contains("1,996 of the 2,000") && message.contains("min-rating"), "{message}");
    assert_eq!(check("top-n:min-rating=0", &zeros), Ok(Vec::new()));
    assert_eq!(check("top-n", &star_ratings), Ok(Vec::new()));
    assert!(check("top-n:min-rating=6", &star_ratings).is_err());

    let continuous = build_rating_summary(0, sample_standard_normal);
    let (lower, upper) = continuous.count_ratings_below(f32::MIN_POSITIVE);
    assert!(lower == upper && continuous.rating_values.len() <= 103);
    let (lower, upper) = continuous.count_ratings_below(1.0);
    assert!(lower > 1600 && upper - lower <= 20, "{lower}, {upper}");
}

#[test]
fn rating_task_rejects_counts_and_accepts_rating_scales() {
    let counts: [fn(&mut Rng) -> f64; 3] = [
        |rng| (5.5 + 1.4 * sample_standard_normal(rng)).exp().ceil(),
        |rng| (1.0 - rng.random::<f64>()).powf(-0.7).floor(),
        |rng| (1.5 * sample_standard_normal(rng)).exp().floor(),
    ];
    for sample_value in counts {
        let error =
            build_task("rating").check_data(&build_rating_summary(0, sample_value), 5).unwrap_err();
        assert!(["range from", "skewed", "top-n"].iter().all(|s| error.to_string().contains(s)));
    }
    let scales: [fn(&mut Rng) -> f64; 9] = [
        |rng| (4.2 + sample_standard_normal(rng)).round().clamp(1.0, 5.0),
        |rng| (0.5 + 2.0 * sample_standard_normal(rng)).round().clamp(1.0, 5.0),
        |rng| f64::from(rng.random_range(1..=8)) / 2.0,
        |rng| (7.0 + 2.0 * sample_standard_normal(rng)).round().clamp(0.0, 10.0),
        |rng| (6.0 * sample_standard_normal(rng) - 2.0).round().clamp(0.0, 10.0),
        |rng| f64::from(rng.random_range(0..=100)),
        |rng| (100.0 * rng.random::<f64>().powi(2)).round(),
        |rng| rng.random_range(-10.0..10.0),
        |rng| f64::from(rng.random_bool(0.07)),
    ];
    for (index, sample_value) in scales.into_iter().enumerate() {
        for outlier_count in [0, 3, 40] {
            let result = build_task("rating")
                .check_data(&build_rating_summary(outlier_count, sample_value), 5);
            assert!(result.is_ok(), "scale {index} with {outlier_count} outliers: {result:?}");
        }
    }
}

fn assert_recalls(name: &str, tolerance: f64, references: &[(&str, f64)]) {
    let results = run_study("top-n", &["louvain"], super::load_real_data(name));
    for (id, expected) in references {
        let actual = get_mean_score(&results, id);
        assert!((actual - expected).abs() <= tolerance, "{id}: {actual}, expected {expected}");
    }
}

#[test]
#[ignore = "needs COMMLAB_DATA"]
fn recall_on_ciao_matches_references() {
    let references = [
        ("louvain/popularity", 0.048),
        ("shuffled/louvain/popularity", 0.041),
        ("no-communities/popularity", 0.042),
        ("baseline/item-knn", 0.059),
        ("baseline/ease", 0.067),
        ("no-communities/hybrid", 0.067),
    ];
    assert_recalls("ciao", 0.003, &references);
}

#[test]
#[ignore = "needs COMMLAB_DATA"]
fn recall_on_lastfm_matches_references_and_rating_task_rejects_counts() {
    let references =
        [("baseline/item-knn", 0.238), ("baseline/ease", 0.272), ("louvain/hybrid", 0.272)];
    assert_recalls("lastfm-hetrec2011", 0.01, &references);
    let study = Study::new("rating", &["louvain"]).unwrap();
    let error = study.run(super::load_real_data("lastfm-hetrec2011")).unwrap_err();
    assert!(error.to_string().contains("from 1 to 352698"), "{error}");
}
