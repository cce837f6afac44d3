//! Marker shapes, which all chart types share.

use serde::{Deserialize, Serialize};

/// The shape of a marker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MarkerShape {
    /// A filled circle.
    Dot,
    /// A small circle, for dense plots.
    SmallDot,
    /// A hollow circle.
    Ring,
    /// A filled diamond.
    Diamond,
    /// A vertical line.
    Tick,
    /// In a row, a bar from 0; in a legend, a short line.
    Bar,
}
