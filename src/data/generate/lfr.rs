//! The LFR benchmark: power-law degrees and community sizes, with a given mixing parameter.
//!
//! The last step differs from the original algorithm. Stubs (half-edges) that rewiring cannot match
//! are dropped, and then internal or external edges are removed until the mixing matches `mixing`.

use std::cmp::Reverse;

use foldhash::HashSet;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::{
    DatasetBuilder, MAX_NODES, SEED_SETTING, apply_stochastic_rounding, define_degree_setting,
    define_mixing_setting, define_nodes_setting, estimate_graph_size,
};
use crate::data::{Dataset, SampleContents, SampleDescriptor};
use crate::graph::Csr;
use crate::progress::Progress;
use crate::settings::{Descriptor, Setting, SettingType, Settings};
use crate::util::random::Rng;
use crate::{Error, Result};

const fn define_count_setting(
    name: &'static str,
    help: &'static str,
    default: &'static str,
) -> Setting {
    Setting { name, help, kind: SettingType::Count { min: 2, max: MAX_NODES }, default }
}

const fn define_exponent_setting(
    name: &'static str,
    help: &'static str,
    default: &'static str,
) -> Setting {
    Setting { name, help, kind: SettingType::Number { min: 1.0, max: 5.0 }, default }
}

pub const SAMPLE: SampleDescriptor = SampleDescriptor {
    about: &Descriptor {
        name: "lfr",
        title: "LFR benchmark",
        summary: "The standard synthetic benchmark: degrees and community sizes follow power laws, \
                  and every node has the same fraction of its edges outside its community.",
        source: "A. Lancichinetti, S. Fortunato and F. Radicchi, Benchmark graphs for testing \
                 community detection algorithms, 2008.",
        settings: &[
            define_nodes_setting("1000"),
            define_degree_setting("15"),
            define_mixing_setting("0.1"),
            define_count_setting("max-degree", "The maximum degree.", "50"),
            define_count_setting("min-size", "The minimum community size.", "20"),
            define_count_setting("max-size", "The maximum community size.", "100"),
            define_exponent_setting(
                "degree-exponent",
                "The power-law exponent of the degrees. Higher values make hubs rarer.",
                "2",
            ),
            define_exponent_setting(
                "size-exponent",
                "The power-law exponent of community sizes. Higher values make large ones rarer.",
                "1",
            ),
            SEED_SETTING,
        ],
    },
    contents: SampleContents::LABELS_AND_TRUTH,
    synthetic: true,
    estimate_size: estimate_graph_size,
    generate: generate_dataset,
};

/// The maximum difference between the fraction of external edges and the setting `mixing`.
const MIXING_TOLERANCE: f64 = 0.02;
const MAX_REWIRING_ATTEMPTS: u32 = 50;

/// A continuous power-law distribution on `min..=max`.
struct PowerLaw {
    min: f64,
    max: f64,
    exponent: f64,
}

impl PowerLaw {
    fn compute_quantile(&self, probability: f64) -> f64 {
        let power = 1.0 - self.exponent;
        if power.abs() < 1e-6 {
            return self.min * libm::pow(self.max / self.min, probability);
        }
        let (min_power, max_power) = (libm::pow(self.min, power), libm::pow(self.max, power));
        libm::pow(min_power + probability * (max_power - min_power), 1.0 / power)
    }

    /// Finds by bisection the distribution whose `min` gives the mean closest to `mean`.
    fn with_mean(mean: f64, max: f64, exponent: f64) -> Self {
        const QUADRATURE_POINT_COUNT: u32 = 500;
        let (mut lower_bound, mut upper_bound) = (1.0, max);
        for _ in 0..30 {
            let distribution = Self { min: (lower_bound + upper_bound) / 2.0, max, exponent };
            let probabilities = (0..QUADRATURE_POINT_COUNT)
                .map(|index| (f64::from(index) + 0.5) / f64::from(QUADRATURE_POINT_COUNT));
            let actual_mean = probabilities
                .map(|probability| distribution.compute_quantile(probability))
                .sum::<f64>()
                / f64::from(QUADRATURE_POINT_COUNT);
            *(if actual_mean < mean { &mut lower_bound } else { &mut upper_bound }) =
                distribution.min;
        }
        Self { min: lower_bound, max, exponent }
    }

    fn sample_integer(&self, rng: &mut Rng) -> u32 {
        apply_stochastic_rounding(
            self.compute_quantile(rng.random()).clamp(self.min, self.max),
            rng,
        )
    }
}

fn build_infeasibility_error(message: String) -> Error {
    Error::Setting(format!("lfr: {message}"))
}

fn generate_dataset(settings: &Settings, progress: &mut dyn Progress) -> Result<Dataset> {
    let mut builder = DatasetBuilder::new(settings);
    let (node_count, rng) = (settings.get::<u32>("nodes"), &mut builder.rng);
    let (mean_degree, mixing): (f64, f64) = (settings.get("degree"), settings.get("mixing"));
    let max_degree = f64::from(settings.get::<u32>("max-degree").min(node_count - 1));
    if mean_degree > max_degree {
        return Err(build_infeasibility_error(format!(
            "degree is {mean_degree}, but the maximum degree is {max_degree}; increase max-degree \
             or nodes"
        )));
    }
    let distribution =
        PowerLaw::with_mean(mean_degree, max_degree, settings.get("degree-exponent"));
    let mut degrees: Vec<(u32, u32)> = (0..node_count)
        .map(|_| {
            let degree = distribution.sample_integer(rng);
            let internal_degree =
                apply_stochastic_rounding(f64::from(degree) * (1.0 - mixing), rng);
            (internal_degree, degree - internal_degree)
        })
        .collect();
    degrees.sort_unstable_by_key(|&degree| Reverse(degree));
    let sizes = sample_community_sizes(settings, rng)?;
    let node_communities = assign_communities(&mut degrees, &sizes, rng);

    let mut internal_edges = Vec::new();
    let members = Csr::from_entries(sizes.len(), || node_communities.iter().copied().zip(0..));
    for (community, members) in members.iter().enumerate() {
        progress.report(0.7 * community as f64 / sizes.len() as f64)?;
        let stubs = members.iter().map(|&node| (node, degrees[node as usize].0));
        internal_edges.extend(match_stubs(stubs, |a, b| a != b, rng));
    }
    let stubs = (0..).zip(degrees.iter().map(|degree| degree.1));
    let mut external_edges = match_stubs(
        stubs,
        |a, b| node_communities[a as usize] != node_communities[b as usize],
        rng,
    );
    trim_edges_to_mixing_ratio(&mut internal_edges, &mut external_edges, mixing, rng)?;
    internal_edges.append(&mut external_edges);
    builder.attach_ground_truth(builder.build_dataset(internal_edges, false)?, node_communities)
}

/// Samples community sizes that sum to the node count, in descending order.
fn sample_community_sizes(settings: &Settings, rng: &mut Rng) -> Result<Vec<u32>> {
    let (node_count, min_size): (u32, u32) = (settings.get("nodes"), settings.get("min-size"));
    // A community of more than half the nodes would have too few targets for its external stubs.
    let max_size = settings.get::<u32>("max-size").min(node_count.div_ceil(2));
    if min_size > max_size || node_count.div_ceil(max_size) > node_count / min_size {
        return Err(build_infeasibility_error(format!(
            "{node_count} nodes cannot be partitioned into communities of size {min_size} to \
             {max_size}; decrease min-size, or increase max-size or nodes"
        )));
    }
    let exponent = settings.get("size-exponent");
    let distribution = PowerLaw { min: min_size.into(), max: max_size.into(), exponent };
    let (mut sizes, mut total) = (Vec::new(), 0);
    while total < node_count && (sizes.len() as u32) < node_count / min_size {
        sizes.push(distribution.sample_integer(rng));
        total += sizes[sizes.len() - 1];
    }
    let mut adjustable: Vec<usize> = (0..sizes.len()).collect();
    while total != node_count {
        adjustable.retain(|&index| {
            let new_size =
                (sizes[index] + u32::from(total < node_count)) - u32::from(total > node_count);
            let is_in_range = (min_size..=max_size).contains(&new_size);
            if is_in_range {
                total = total + new_size - std::mem::replace(&mut sizes[index], new_size);
            }
            is_in_range
        });
    }
    sizes.sort_unstable_by_key(|&size| Reverse(size));
    Ok(sizes)
}

/// Assigns each node to a free slot in a community larger than its internal degree. If there is
/// none, the node joins the largest community with a free slot, and its degrees are scaled down.
///
/// `degrees` holds `(internal, external)` pairs. It and `sizes` must be in descending order.
fn assign_communities(degrees: &mut [(u32, u32)], sizes: &[u32], rng: &mut Rng) -> Vec<u32> {
    let (mut free_slots, mut next_community) = (Vec::new(), 0);
    let node_communities = degrees.iter_mut().map(|(internal_degree, external_degree)| {
        while next_community < sizes.len()
            && (sizes[next_community] > *internal_degree || free_slots.is_empty())
        {
            free_slots.extend((0..sizes[next_community]).map(|_| next_community as u32));
            next_community += 1;
        }
        let community =
            free_slots.swap_remove(rng.random_range(0..free_slots.len() as u32) as usize);
        let max_internal_degree = sizes[community as usize] - 1;
        if *internal_degree > max_internal_degree {
            let scaled = f64::from(*external_degree) * f64::from(max_internal_degree)
                / f64::from(*internal_degree);
            (*internal_degree, *external_degree) =
                (max_internal_degree, apply_stochastic_rounding(scaled, rng));
        }
        community
    });
    node_communities.collect()
}

/// Matches stubs at random, given each `(node, stub count)`. A pair that duplicates an edge or
/// fails `is_allowed` is rewired by swapping endpoints with an accepted edge.
fn match_stubs(
    stub_counts: impl Iterator<Item = (u32, u32)>,
    is_allowed: impl Fn(u32, u32) -> bool,
    rng: &mut Rng,
) -> Vec<[u32; 2]> {
    let mut stubs: Vec<u32> = stub_counts.flat_map(|(node, n)| (0..n).map(move |_| node)).collect();
    stubs.shuffle(rng);
    let to_edge_key = |a: u32, b: u32| [a.min(b), a.max(b)];
    let mut edge_set = HashSet::default();
    let pairs = stubs.as_chunks().0.iter();
    let (mut edges, rejected_pairs): (Vec<[u32; 2]>, Vec<_>) =
        pairs.partition(|&&[a, b]| is_allowed(a, b) && edge_set.insert(to_edge_key(a, b)));
    if edges.is_empty() {
        return edges;
    }
    for [mut a, mut b] in rejected_pairs {
        for _ in 0..MAX_REWIRING_ATTEMPTS {
            let index = rng.random_range(0..edges.len() as u32) as usize;
            let endpoint_index = usize::from(rng.random::<bool>());
            let (c, d) = (edges[index][endpoint_index], edges[index][1 - endpoint_index]);
            if is_allowed(a, c) && edge_set.insert(to_edge_key(a, c)) {
                edge_set.remove(&to_edge_key(c, d));
                (edges[index], a) = ([a, c], d);
                if is_allowed(a, b) && edge_set.insert(to_edge_key(a, b)) {
                    edges.push([a, b]);
                    break;
                }
            }
            (a, b) = (b, a);
        }
    }
    edges
}

fn trim_edges_to_mixing_ratio(
    internal_edges: &mut Vec<[u32; 2]>,
    external_edges: &mut Vec<[u32; 2]>,
    mixing: f64,
    rng: &mut Rng,
) -> Result<()> {
    let min_edge_count = (internal_edges.len() + external_edges.len()) / 2;
    while internal_edges.len() + external_edges.len() > min_edge_count {
        let excess = external_edges.len() as f64
            / (internal_edges.len() + external_edges.len()) as f64
            - mixing;
        if excess.abs() <= MIXING_TOLERANCE / 2.0 {
            return Ok(());
        }
        let surplus_edges = if excess > 0.0 { &mut *external_edges } else { &mut *internal_edges };
        surplus_edges.swap_remove(rng.random_range(0..surplus_edges.len() as u32) as usize);
    }
    Err(build_infeasibility_error(format!(
        "mixing {mixing} is infeasible with these degrees and community sizes; increase nodes or \
         max-size, or decrease degree"
    )))
}
