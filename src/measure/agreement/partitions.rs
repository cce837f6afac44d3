//! NMI, AMI and ARI, as scikit-learn defines them.

use super::{IntersectionCounter, adjust_for_chance, compute_entropy_term, count_pairs};
use crate::graph::Communities;
use crate::measure::Undefined;

#[derive(Clone, Copy)]
pub struct PartitionScores {
    pub nmi: f64,
    pub ami: f64,
    pub ari: f64,
}

pub fn compute_partition_scores(
    a: &Communities,
    b: &Communities,
) -> Result<PartitionScores, Undefined> {
    let (a, b) = (build_complete_partition(a)?, build_complete_partition(b)?);
    if a == b {
        return Ok(PartitionScores { nmi: 1.0, ami: 1.0, ari: 1.0 });
    }
    let node_count = a.node_count() as f64;
    let (mut information, mut pairs_in_both) = (0.0, 0);
    let mut intersections = IntersectionCounter::new(&b);
    for members in a.iter() {
        intersections.count_intersections(members);
        for (intersection_size, other) in intersections
            .iter_intersecting_communities()
            .map(|other| intersections.get_sizes(other))
        {
            information += compute_information_term(
                intersection_size,
                members.len() as f64,
                other,
                node_count,
            );
            pairs_in_both += count_pairs(intersection_size as usize);
        }
    }
    let sizes = [&a, &b].map(compute_size_histogram);
    let sum = |sizes: &[(f64, f64)], term: &dyn Fn(f64) -> f64| -> f64 {
        sizes.iter().map(|&(size, count)| count * term(size)).sum()
    };
    let entropies =
        sizes.each_ref().map(|sizes| sum(sizes, &|size| compute_entropy_term(size / node_count)));
    let pairs = sizes.each_ref().map(|sizes| sum(sizes, &|size| size * (size - 1.0) / 2.0));
    let expected_mutual_information =
        sum(&sizes[0], &|a| sum(&sizes[1], &|b| compute_expected_information(a, b, node_count)));
    let (entropy, total_pairs) =
        (entropies[0].midpoint(entropies[1]), node_count * (node_count - 1.0) / 2.0);
    let expected_pairs = pairs[0] * pairs[1] / total_pairs;
    Ok(PartitionScores {
        nmi: information.max(0.0) / entropy,
        ami: adjust_for_chance(information, expected_mutual_information, entropy),
        ari: adjust_for_chance(pairs_in_both as f64, expected_pairs, pairs[0].midpoint(pairs[1])),
    })
}

/// Returns the partition in which each uncovered node is a singleton community.
fn build_complete_partition(communities: &Communities) -> Result<Communities, Undefined> {
    let labels =
        (0..).zip(communities.membership_lists().iter()).map(
            |(node, memberships)| match memberships {
                [] => Ok(node),
                [community] => Ok(communities.members(*community)[0]),
                _ => Err(Undefined::Overlapping),
            },
        );
    Ok(Communities::from_labels(&labels.collect::<Result<Vec<u32>, _>>()?))
}

/// Returns `(size, count)` for each distinct community size. There are at most sqrt(2n) sizes.
fn compute_size_histogram(communities: &Communities) -> Vec<(f64, f64)> {
    let sizes: Vec<usize> = communities.iter().map(<[u32]>::len).collect();
    sizes.chunk_by(usize::eq).map(|ties| (ties[0] as f64, ties.len() as f64)).collect()
}

fn compute_information_term(intersection_size: f64, a: f64, b: f64, node_count: f64) -> f64 {
    if intersection_size > 0.0 {
        intersection_size / node_count * libm::log(intersection_size * node_count / (a * b))
    } else {
        0.0
    }
}

/// Returns the expected mutual information term of two random sets of sizes `a` and `b`. Their
/// intersection size is hypergeometric. Its probabilities are computed by recurrence from the mode,
/// in both directions, until they are negligible.
fn compute_expected_information(a: f64, b: f64, node_count: f64) -> f64 {
    const MIN_RELATIVE_PROBABILITY: f64 = 1e-20;
    let probability_ratio = |intersection_size: f64| {
        (a - intersection_size) * (b - intersection_size)
            / ((intersection_size + 1.0) * (node_count - a - b + intersection_size + 1.0))
    };
    let mode = ((a + 1.0) * (b + 1.0) / (node_count + 2.0)).floor();
    let (mut total, mut sum) = (1.0, compute_information_term(mode, a, b, node_count));
    for (step, end) in [(1.0, a.min(b)), (-1.0, (a + b - node_count).max(0.0))] {
        let (mut intersection_size, mut relative_probability) = (mode, 1.0);
        while intersection_size != end && relative_probability > MIN_RELATIVE_PROBABILITY {
            relative_probability *= if step > 0.0 {
                probability_ratio(intersection_size)
            } else {
                1.0 / probability_ratio(intersection_size - 1.0)
            };
            intersection_size += step;
            total += relative_probability;
            sum += relative_probability
                * compute_information_term(intersection_size, a, b, node_count);
        }
    }
    sum / total
}
