//! Initialisation of the communities from low-conductance neighbourhoods.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::RngExt;

use super::affiliation_matrix::{Affiliation, AffiliationMatrix};
use crate::graph::Csr;
use crate::measure::count_triangles_per_node;
use crate::util::random::Rng;
use crate::util::sort_key::encode_descending_key;

/// Nodes of lower degree are the last choice for a seed, because their conductance is mostly noise.
const MIN_SEED_DEGREE: usize = 5;

/// Initialises each of `k` communities with a node and its neighbours. It greedily selects the
/// neighbourhood with the lowest cost: its conductance plus the fraction of its nodes that are
/// already in a seed.
pub fn seed_affiliations(adjacency: &Csr, k: usize, rng: &mut Rng) -> AffiliationMatrix {
    let costs = (0..).zip(count_triangles_per_node(adjacency)).map(|(node, triangle_count)| {
        compute_neighbourhood_conductance(adjacency, node, triangle_count)
            + f32::from(adjacency.item_range(node).len() < MIN_SEED_DEGREE)
    });
    let costs: Vec<f32> = costs.collect();
    // The heap yields the lowest cost first, and breaks ties randomly.
    let candidates = (0..)
        .zip(&costs)
        .map(|(node, &cost)| (encode_descending_key(cost), Reverse((rng.random::<u32>(), node))));
    let mut candidates: BinaryHeap<_> = candidates.collect();
    let (mut affiliations, mut community) = (AffiliationMatrix::new(adjacency, k), 0);
    while community < k as u32
        && let Some((queued_key, Reverse((tie_breaker, centre)))) = candidates.pop()
    {
        let members = adjacency.get(centre).iter().copied().chain([centre]);
        let assigned_count =
            members.clone().filter(|&node| !affiliations.row(node).is_empty()).count();
        let cost = costs[centre as usize]
            + assigned_count as f32 / (adjacency.item_range(centre).len() + 1) as f32;
        if encode_descending_key(cost) < queued_key {
            candidates.push((encode_descending_key(cost), Reverse((tie_breaker, centre))));
        } else {
            members
                .for_each(|node| affiliations.push(node, Affiliation { community, strength: 1.0 }));
            community += 1;
        }
    }
    affiliations
}

/// Returns the unweighted conductance of the set of `node` and its neighbours.
fn compute_neighbourhood_conductance(adjacency: &Csr, node: u32, triangle_count: f64) -> f32 {
    let degree = |node: u32| adjacency.item_range(node).len() as f64;
    let volume = degree(node) + adjacency.get(node).iter().map(|&other| degree(other)).sum::<f64>();
    let cut = volume - 2.0 * (degree(node) + triangle_count);
    let min_volume = volume.min(adjacency.items().len() as f64 - volume);
    if min_volume > 0.0 { (cut / min_volume) as f32 } else { 1.0 }
}
