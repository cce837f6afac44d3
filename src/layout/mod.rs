//! Node positions, and matching colours between results.

mod colours;
mod force;
mod overlap_removal;
mod subgraph;

pub(crate) use colours::{
    CommunityColouring, Rgb, find_colour_mismatches, format_css_hex, get_palette_colour,
};
pub use force::Layout;
pub(crate) use overlap_removal::{compute_radii, reduce_overlaps};
pub(crate) use subgraph::{build_quotient_graph, extract_subgraph};

/// A 2D position. A [`Layout`] keeps both coordinates within ±1.
pub type Point = [f32; 2];
