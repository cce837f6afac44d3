//! Cosine similarities of rating vectors, and the trust score through community centres.

use crate::data::Ratings;
use crate::graph::{Communities, Csr, NONE};

/// A node with more centres uses only the most similar ones, which avoids quadratic time at hubs.
pub const MAX_CENTRES: usize = 256;

/// Each user's sparse rating vector, indexed by item and normalised to unit length.
pub struct RatingVectors {
    /// One list per user, then an empty sentinel list that represents a missing centre.
    items: Csr,
    values: Vec<f32>,
    item_count: usize,
    has_ratings: Vec<bool>,
}

impl RatingVectors {
    pub fn new(ratings: &Ratings) -> Self {
        // An item with one rater contributes to no dot product, and most items have one rater.
        let mut rater_counts = vec![0u32; ratings.item_ids().len()];
        ratings.rated_items().items().iter().for_each(|&item| rater_counts[item as usize] += 1);
        let mut item_count = 0;
        let item_indices: Vec<u32> = rater_counts
            .iter()
            .map(|&count| if count > 1 { (item_count, item_count += 1).0 } else { NONE })
            .collect();
        let (mut items, mut values, mut has_ratings) = (Csr::default(), Vec::new(), Vec::new());
        for user in 0..ratings.rated_items().len() as u32 {
            let (rated_items, rating_values) = ratings.user_ratings(user);
            let norm =
                rating_values.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt();
            let shared = rated_items
                .iter()
                .zip(rating_values)
                .filter(|(item, _)| item_indices[**item as usize] != NONE);
            items.push(shared.map(|(&item, &value)| {
                values.push(crate::task::divide_or_zero(value.into(), norm) as f32);
                item_indices[item as usize]
            }));
            has_ratings.push(norm > 0.0);
        }
        items.push([]);
        has_ratings.push(false);
        Self { items, values, item_count: item_count as usize, has_ratings }
    }

    fn sentinel_user(&self) -> u32 {
        self.items.len() as u32 - 1
    }

    #[inline]
    fn iter_user_vector(&self, user: u32) -> impl Iterator<Item = (usize, f32)> + '_ {
        let items = self.items.get(user).iter().map(|&item| item as usize);
        items.zip(self.values[self.items.item_range(user)].iter().copied())
    }

    /// Returns the cosine similarity of each pair's two users.
    pub fn compute_cosines(&self, pairs: &[[u32; 2]]) -> Vec<f32> {
        let mut cache = CosineCache::new(self);
        let by_first =
            Csr::from_entries(self.items.len(), || pairs.iter().map(|pair| pair[0]).zip(0..));
        let mut cosines = vec![0.0; pairs.len()];
        for (first, index) in by_first.entries() {
            cache.set_user(first);
            cosines[index as usize] = cache.compute_cosine(pairs[index as usize][1]);
        }
        cosines
    }
}

/// One user's vector in dense form, with the cosines that have been computed against it.
struct CosineCache<'a> {
    vectors: &'a RatingVectors,
    user: u32,
    dense_vector: Vec<f32>,
    /// For each other user: the value of `user` when their cosine was last computed, and that
    /// cosine.
    cached: Vec<(u32, f32)>,
}

impl<'a> CosineCache<'a> {
    fn new(vectors: &'a RatingVectors) -> Self {
        let cached = vec![(NONE, 0.0); vectors.items.len()];
        Self {
            vectors,
            user: vectors.sentinel_user(),
            dense_vector: vec![0.0; vectors.item_count],
            cached,
        }
    }

    fn set_user(&mut self, user: u32) {
        if user != self.user {
            self.vectors
                .iter_user_vector(self.user)
                .for_each(|(item, _)| self.dense_vector[item] = 0.0);
            self.vectors
                .iter_user_vector(user)
                .for_each(|(item, value)| self.dense_vector[item] = value);
            self.cached[user as usize] =
                (user, f32::from(u8::from(self.vectors.has_ratings[user as usize])));
            self.user = user;
        }
    }

    #[inline]
    fn compute_cosine(&mut self, other: u32) -> f32 {
        let cached = &mut self.cached[other as usize];
        if cached.0 != self.user {
            let products = self
                .vectors
                .iter_user_vector(other)
                .map(|(item, value)| self.dense_vector[item] * value);
            *cached = (self.user, products.fold(0.0, |sum, product| sum + product));
        }
        cached.1
    }
}

/// A path from one user through a centre of each to the other user.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CentrePath {
    /// The centres of the first and the second user; [`NONE`] for a user in no community.
    pub centres: [u32; 2],
    /// The cosines of the first user with their centre, of the two centres, and of the second user
    /// with theirs.
    pub cosines: [f32; 3],
}

impl CentrePath {
    /// Returns the paper's Eq. 3: the mean of the three cosines.
    pub fn compute_score(&self) -> f32 {
        (self.cosines[0] + self.cosines[2] + self.cosines[1]) / 3.0
    }
}

/// For each node, the centres of its communities and its cosine with each.
pub struct NodeCentres {
    centres: Csr,
    cosines: Vec<f32>,
    /// Whether some node had more than [`MAX_CENTRES`].
    pub is_truncated: bool,
}

impl NodeCentres {
    /// Builds the lists from `centres`, which holds the centre node of each community.
    pub fn new(vectors: &RatingVectors, communities: &Communities, centres: &[u32]) -> Self {
        let memberships = communities.membership_lists();
        let pairs: Vec<[u32; 2]> =
            memberships.entries().map(|(node, c)| [centres[c as usize], node]).collect();
        let cosines = vectors.compute_cosines(&pairs);
        let mut node_centres =
            Self { centres: Csr::default(), cosines: Vec::new(), is_truncated: false };
        let mut entries: Vec<(u32, f32)> = Vec::new();
        for node in 0..memberships.len() as u32 {
            entries.clear();
            entries.extend(
                memberships.item_range(node).map(|index| (pairs[index][0], cosines[index])),
            );
            entries.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            entries.dedup();
            node_centres.is_truncated |= entries.len() > MAX_CENTRES;
            entries.truncate(MAX_CENTRES);
            if entries.is_empty() {
                entries.push((vectors.sentinel_user(), 0.0));
            }
            node_centres.centres.push(entries.iter().map(|entry| entry.0));
            node_centres.cosines.extend(entries.iter().map(|entry| entry.1));
        }
        node_centres
    }

    /// Returns the path with the highest score for each of `pairs`.
    ///
    /// The work is grouped by the first user's centre, so that each cosine of two centres is
    /// computed once and no centre-by-centre matrix is stored.
    pub fn find_best_paths(&self, vectors: &RatingVectors, pairs: &[[u32; 2]]) -> Vec<CentrePath> {
        let node_count = self.centres.len();
        let pairs_by_node =
            Csr::from_entries(node_count, || pairs.iter().map(|pair| pair[0]).zip(0..));
        let entries_by_centre =
            Csr::from_entries(node_count + 1, || self.centres.items().iter().copied().zip(0..));
        let entry_nodes: Vec<u32> = self.centres.entries().map(|(node, _)| node).collect();
        let decode_centre =
            |centre: u32| if centre == vectors.sentinel_user() { NONE } else { centre };
        let initial_path = CentrePath { centres: [NONE; 2], cosines: [f32::NEG_INFINITY; 3] };
        let (mut paths, mut cache) = (vec![initial_path; pairs.len()], CosineCache::new(vectors));
        for (centre, entry) in entries_by_centre.entries() {
            for &index in pairs_by_node.get(entry_nodes[entry as usize]) {
                cache.set_user(centre);
                let best = &mut paths[index as usize];
                for other in self.centres.item_range(pairs[index as usize][1]) {
                    let other_centre = self.centres.items()[other];
                    let path = CentrePath {
                        centres: [decode_centre(centre), decode_centre(other_centre)],
                        cosines: [
                            self.cosines[entry as usize],
                            cache.compute_cosine(other_centre),
                            self.cosines[other],
                        ],
                    };
                    if path.compute_score() > best.compute_score() {
                        *best = path;
                    }
                }
            }
        }
        paths
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::graph::Ids;
    use crate::util::random::create_rng;

    fn compute_reference_cosine(ratings: &Ratings, a: Option<u32>, b: Option<u32>) -> f32 {
        let dense = |user: Option<u32>| {
            let mut vector = [0.0; 40];
            ratings
                .iter()
                .filter(|r| Some(r.0) == user)
                .for_each(|r| vector[r.1 as usize] = f64::from(r.2));
            vector
        };
        let dot = |a: [f64; 40], b: [f64; 40]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let (a, b) = (dense(a), dense(b));
        crate::task::divide_or_zero(dot(a, b), (dot(a, a) * dot(b, b)).sqrt()) as f32
    }

    #[test]
    fn centre_path_scores_match_brute_force() {
        for seed in 0..30 {
            let mut rng = create_rng(seed);
            let mut sample_below = |limit: u32| rng.random_range(0..limit);
            let rows: Vec<_> = (0..70)
                .map(|_| (sample_below(13), sample_below(40), sample_below(7) as f32 - 2.0))
                .collect();
            let ratings = Ratings::new(15, Ids::numbered(0, 40), &rows).unwrap();
            let groups: Vec<Vec<u32>> =
                (0..5).map(|_| (0..4).map(|_| sample_below(15)).collect()).collect();
            let communities = Communities::from_groups(15, groups).unwrap();
            let centres: Vec<u32> =
                communities.iter().map(|members| members[members.len() / 2]).collect();
            let pairs: Vec<[u32; 2]> =
                (0..60).map(|_| [sample_below(15), sample_below(15)]).collect();

            let vectors = RatingVectors::new(&ratings);
            let paths = NodeCentres::new(&vectors, &communities, &centres)
                .find_best_paths(&vectors, &pairs);
            let centres_of = |node: u32| match communities.of_node(node) {
                [] => vec![None],
                memberships => {
                    memberships.iter().map(|&community| Some(centres[community as usize])).collect()
                }
            };
            let cosine = |a, b| compute_reference_cosine(&ratings, a, b);
            for ((&[i, j], path), direct) in
                pairs.iter().zip(paths).zip(vectors.compute_cosines(&pairs))
            {
                let mut best = f32::NEG_INFINITY;
                for a in centres_of(i) {
                    for b in centres_of(j) {
                        best = best
                            .max((cosine(Some(i), a) + cosine(Some(j), b) + cosine(a, b)) / 3.0);
                    }
                }
                assert!((path.compute_score() - best).abs() < 1e-6, "seed {seed}, pair {i} {j}");
                assert!((direct - cosine(Some(i), Some(j))).abs() < 1e-6);
            }
        }
    }
}
