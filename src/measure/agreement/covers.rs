//! Agreement scores for covers, which match each community with the most similar one on the other
//! side: overlapping NMI and average F1.

use super::{IntersectionCounter, compute_entropy_term};
use crate::graph::Communities;
use crate::measure::Undefined;

#[derive(Clone, Copy)]
pub struct CoverScores {
    pub lfk: f64,
    pub mcdaid: f64,
    pub f1: f64,
}

pub fn compute_cover_scores(a: &Communities, b: &Communities) -> Result<CoverScores, Undefined> {
    if a.is_empty() || b.is_empty() {
        return Err(Undefined::NoCommunities);
    }
    let (a, b) = (DirectedCoverScores::from_covers(a, b), DirectedCoverScores::from_covers(b, a));
    let information =
        (a.entropy - a.conditional_entropy).midpoint(b.entropy - b.conditional_entropy);
    let entropy = a.entropy.max(b.entropy);
    Ok(CoverScores {
        lfk: 1.0 - a.normalised_conditional_entropy.midpoint(b.normalised_conditional_entropy),
        mcdaid: if entropy > 0.0 { information / entropy } else { 1.0 },
        f1: a.f1.midpoint(b.f1),
    })
}

/// The scores of one cover X given the other cover Y.
#[derive(Default)]
struct DirectedCoverScores {
    /// H(X): the sum of the entropies of the communities' membership indicators.
    entropy: f64,
    /// H(X|Y): the sum of their conditional entropies, each given its best match.
    conditional_entropy: f64,
    /// The mean over the communities of the conditional entropy divided by the entropy.
    normalised_conditional_entropy: f64,
    f1: f64,
}

impl DirectedCoverScores {
    fn from_covers(communities: &Communities, others: &Communities) -> Self {
        let node_count = communities.node_count() as f64;
        let term = |count: f64| compute_entropy_term(count / node_count);
        let entropy_of = |size: f64| term(size) + term(node_count - size);
        let (mut totals, mut intersections) = (Self::default(), IntersectionCounter::new(others));
        for members in communities.iter() {
            intersections.count_intersections(members);
            let size = members.len() as f64;
            // A match requires `agreeing > differing`, which two disjoint sets satisfy only if
            // together they contain more than half of the nodes.
            let large_communities = (0..others.len() as u32)
                .take_while(|&c| size + intersections.get_sizes(c).1 > node_count / 2.0);
            let entropy = entropy_of(size);
            let (mut min_conditional_entropy, mut f1) = (entropy, 0.0);
            for (intersection_size, other_size) in intersections
                .iter_intersecting_communities()
                .chain(large_communities)
                .map(|c| intersections.get_sizes(c))
            {
                let agreeing = term(intersection_size)
                    + term(node_count - size - other_size + intersection_size);
                let differing =
                    term(size - intersection_size) + term(other_size - intersection_size);
                if agreeing > differing {
                    min_conditional_entropy = min_conditional_entropy
                        .min(agreeing + differing - entropy_of(other_size))
                        .max(0.0);
                }
                f1 = (2.0 * intersection_size / (size + other_size)).max(f1);
            }
            totals.entropy += entropy;
            totals.conditional_entropy += min_conditional_entropy;
            // A community of all nodes has entropy 0. It scores 0 if it has an identical match,
            // else 1.
            totals.normalised_conditional_entropy +=
                if entropy > 0.0 { min_conditional_entropy / entropy } else { f64::from(f1 < 1.0) };
            totals.f1 += f1;
        }
        let count = communities.len() as f64;
        Self {
            normalised_conditional_entropy: totals.normalised_conditional_entropy / count,
            f1: totals.f1 / count,
            ..totals
        }
    }
}
