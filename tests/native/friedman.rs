//! The p-value of Friedman's test, and the pairwise claims that depend on it.

use commlab::internals::{
    ChartData, DetectorRanking, FriedmanTest, RankingEntry, create_rng, plot_critical_difference,
};
use rand::RngExt;
use serde_json::json;

use crate::support::run_oracle;

/// Returns random blocks with values below `level_count`, in which the first method tends to be
/// higher.
fn generate_blocks(
    method_count: u32,
    block_count: u32,
    level_count: u32,
    seed: u64,
) -> Vec<Vec<f64>> {
    let mut rng = create_rng(seed);
    let mut sample_value = |method| {
        let sample_count = if method == 0 { 3 } else { 1 };
        f64::from((0..sample_count).map(|_| rng.random_range(0..level_count)).max().unwrap())
    };
    (0..block_count).map(|_| (0..method_count).map(&mut sample_value).collect()).collect()
}

/// Returns our p-value and SciPy's permutation p-value for each `(method_count, block_count)`, with
/// and without many ties.
fn compute_p_value_pairs(shapes: &[(u32, u32)], resample_count: u32) -> Vec<(f64, f64)> {
    let designs = shapes.iter().flat_map(|&shape| [(shape, 3), (shape, 1000)]).zip(0..);
    let designs: Vec<_> = designs
        .map(|(((methods, blocks), levels), seed)| generate_blocks(methods, blocks, levels, seed))
        .collect();
    let cases =
        designs.iter().map(|blocks| json!({ "blocks": blocks, "resample_count": resample_count }));
    let request = json!({ "function": "friedman_permutation_p", "cases": Vec::from_iter(cases) });
    let expected: Vec<f64> = serde_json::from_value(run_oracle("learning", &request)).unwrap();
    assert_eq!(expected.len(), designs.len());
    designs
        .iter()
        .map(|blocks| FriedmanTest::from_blocks(blocks).unwrap().p_value)
        .zip(expected)
        .collect()
}

#[test]
fn matches_sign_test_for_two_methods() {
    for (win_count, expected) in [(4, 0.125), (5, 0.0625), (6, 0.03125)] {
        let mut blocks = vec![vec![0.0, 1.0]; win_count];
        assert_eq!(FriedmanTest::from_blocks(&blocks).unwrap().p_value, expected);
        blocks.push(vec![1.0, 1.0]);
        assert_eq!(FriedmanTest::from_blocks(&blocks).unwrap().p_value, expected);
    }
    assert_eq!(FriedmanTest::from_blocks(&vec![vec![1.0; 3]; 4]).unwrap().p_value, 1.0);
}

#[test]
fn small_designs_match_full_enumeration() {
    for (actual, expected) in
        compute_p_value_pairs(&[(2, 9), (3, 3), (3, 5), (4, 3), (5, 2)], 20_000)
    {
        assert!((actual - expected).abs() < 1e-12, "{actual}, expected {expected}");
    }
}

#[test]
fn large_designs_match_monte_carlo_reference() {
    let shapes = [(3, 20), (4, 7), (6, 5), (6, 18), (16, 4), (16, 18)];
    for (actual, expected) in compute_p_value_pairs(&shapes, 10_000) {
        let tolerance = 0.001 + 0.06 * (expected * (1.0 - expected)).sqrt();
        assert!((actual - expected).abs() < tolerance, "{actual}, expected {expected}");
    }
}

#[test]
fn monte_carlo_estimate_is_invariant_to_method_and_block_order() {
    let mut blocks = generate_blocks(9, 6, 5, 0);
    let expected = FriedmanTest::from_blocks(&blocks).unwrap().p_value;
    blocks.reverse();
    blocks.iter_mut().for_each(|block| block.rotate_left(4));
    assert_eq!(FriedmanTest::from_blocks(&blocks).unwrap().p_value, expected);
}

#[test]
fn pairwise_significance_requires_significant_omnibus_test() {
    let entries = [("louvain", 1.0), ("no-communities", 2.0)].map(|(name, mean_rank)| {
        RankingEntry { name: name.into(), mean_rank, improvement_count: 0 }
    });
    for (p, is_significant) in [(0.125, false), (0.03, true)] {
        let ranking = DetectorRanking {
            comparison_count: 4,
            entries: entries.to_vec(),
            statistic: 4.0,
            p,
            critical_difference: 0.98,
            excluded: Vec::new(),
        };
        assert_eq!(ranking.is_significantly_worse(2.0), is_significant);
        assert!(!ranking.is_significantly_worse(1.5));
        let ChartData::DotPlot(dot_plot) = plot_critical_difference(&ranking).chart else {
            panic!("not a dot plot")
        };
        let [best, worst] = [0, 1].map(|index| &dot_plot.rows[index].marks[0]);
        assert_eq!(best.colour != worst.colour, is_significant);
        assert_eq!(worst.interval.is_some(), is_significant);
    }
}
