//! Community colours, matched between results so that similar communities get the same colour.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::graph::sparse_sums::SparseSums;
use crate::graph::{Communities, NONE};

/// Red, green and blue.
pub type Rgb = [u8; 3];

/// The colours of the largest communities, for light and dark backgrounds. The first six follow
/// Okabe and Ito's colour-blind-safe palette; each of the others differs in lightness from the
/// adjacent entries.
const BASE_PALETTE: [u32; 12] = [
    0x2f7fd1, 0xe69f00, 0x12a47c, 0xcc79a7, 0xd55e00, 0x6cc5f0, 0xdfd43a, 0x6f52b8, 0xa3354f,
    0x86d6b4, 0x7d7a24, 0xf2b0a0,
];

/// Returns the colour with palette index `slot`. Beyond [`BASE_PALETTE`], the hue advances by the
/// golden angle and the lightness cycles through three values, so any index is valid.
pub fn get_palette_colour(slot: u32) -> Rgb {
    if let Some(colour) = BASE_PALETTE.get(slot as usize) {
        let [_, red, green, blue] = colour.to_be_bytes();
        return [red, green, blue];
    }
    let hue = f64::from(slot) * 0.381_966_011;
    let lightness = [0.50, 0.72, 0.61][slot as usize % 3];
    [0.0, 1.0, 2.0].map(|channel| {
        let wave = libm::cos(std::f64::consts::TAU * (hue - channel / 3.0));
        (255.0 * (lightness + 0.24 * wave)) as u8
    })
}

/// Formats a colour as `#rrggbb`.
pub fn format_css_hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The [`get_palette_colour`] slot of each community of one result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommunityColouring(Vec<u32>);

/// Counts the communities that are large enough to be coloured. They are a prefix of the canonical
/// order.
fn count_coloured_communities(communities: &Communities) -> usize {
    let min_size = match communities.node_count() {
        0..20 => 1,
        20..200 => 2,
        200..5_000 => 3,
        _ => 5,
    };
    communities.iter().take_while(|members| members.len() >= min_size).count()
}

impl CommunityColouring {
    /// Assigns palette slots in descending order of community size.
    pub fn from_size_order(communities: &Communities) -> Self {
        Self((0..count_coloured_communities(communities) as u32).collect())
    }

    /// Creates a colouring from the slot of each community, in order.
    pub fn from_slots(slots: impl IntoIterator<Item = Option<u32>>) -> Self {
        Self(slots.into_iter().map(|slot| slot.unwrap_or(NONE)).collect())
    }

    /// Gives each community the colour, in `colours`, of the `reference` community that it overlaps
    /// most. Matching is greedy by intersection size and one-to-one. Unmatched communities get
    /// slots that `colours` does not use.
    pub fn match_to_reference(
        communities: &Communities,
        reference: &Communities,
        colours: &Self,
    ) -> Self {
        let mut slots = vec![NONE; count_coloured_communities(communities)];
        let mut overlaps = Vec::new();
        let mut overlap_counts = SparseSums::<u32>::with_key_count(colours.0.len());
        for community in 0..slots.len() {
            let members = communities.members(community as u32).iter();
            let others = members.flat_map(|&node| reference.of_node(node));
            for &other in others.filter(|&&other| colours.get_palette_index(other).is_some()) {
                overlap_counts.add(other, 1);
            }
            let counts = overlap_counts.entries();
            overlaps
                .extend(counts.map(|(other, count)| (Reverse(count), community, other as usize)));
            overlap_counts.clear();
        }
        overlaps.sort_unstable();
        let mut is_assigned = vec![false; colours.0.len()];
        for (_, community, other) in overlaps {
            if slots[community] == NONE && !std::mem::replace(&mut is_assigned[other], true) {
                slots[community] = colours.0[other];
            }
        }
        let mut used = colours.0.clone();
        used.sort_unstable();
        let unused_slots = (0..).filter(|slot| used.binary_search(slot).is_err());
        slots
            .iter_mut()
            .filter(|slot| **slot == NONE)
            .zip(unused_slots)
            .for_each(|(slot, unused_slot)| *slot = unused_slot);
        Self(slots)
    }

    /// Returns the slot of `community`, or `None` if it is too small to be coloured.
    pub fn get_palette_index(&self, community: u32) -> Option<u32> {
        self.0.get(community as usize).copied().filter(|&slot| slot != NONE)
    }
}

/// Returns, for each node, whether its set of colours differs between any two of `results`.
pub fn find_colour_mismatches(results: &[(&Communities, &CommunityColouring)]) -> Vec<bool> {
    let Some((first, others)) = results.split_first() else { return Vec::new() };
    let get_slots = |(communities, colouring): &(&Communities, &CommunityColouring), node| {
        let mut slots: Vec<u32> = communities
            .of_node(node)
            .iter()
            .filter_map(|&community| colouring.get_palette_index(community))
            .collect();
        slots.sort_unstable();
        slots
    };
    let differs = |node| {
        let first_slots = get_slots(first, node);
        others.iter().any(|other| get_slots(other, node) != first_slots)
    };
    (0..first.0.node_count() as u32).map(differs).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_colours_by_overlap_regardless_of_index() {
        let first = Communities::from_labels(&[0, 0, 0, 0, 0, 1, 1, 1, 1]);
        let second = Communities::from_labels(&[0, 0, 0, 2, 2, 1, 1, 1, 1]);
        let colours = CommunityColouring::from_size_order(&first);
        let matched = CommunityColouring::match_to_reference(&second, &first, &colours);
        assert_eq!(matched, CommunityColouring(vec![1, 0, 2]));
        let differing = find_colour_mismatches(&[(&first, &colours), (&second, &matched)]);
        assert_eq!((0..9).filter(|&node| differing[node]).collect::<Vec<_>>(), [3, 4]);
    }

    #[test]
    fn communities_below_min_size_have_no_colour() {
        let labels: Vec<u32> = (0..30).map(|node| if node < 28 { 0 } else { node }).collect();
        let colours = CommunityColouring::from_size_order(&Communities::from_labels(&labels));
        assert_eq!((colours.get_palette_index(0), colours.get_palette_index(1)), (Some(0), None));
    }

    #[test]
    fn first_300_palette_colours_are_distinct() {
        let colours: std::collections::HashSet<Rgb> = (0..300).map(get_palette_colour).collect();
        assert_eq!(colours.len(), 300);
    }
}
