//! A comparable snapshot of a graph view's signals, from which a frame is drawn.

use leptos::prelude::*;

use super::camera::{Camera, Viewport};
use super::gl::DirtyFlags;
use super::render_data::{GraphGeometry, NodeColours, NodeSizes, RenderData};
use super::state::GraphViewState;
use crate::layout::Point;
use crate::ui::browser::IdentityArc;
use crate::ui::state::CanvasTheme;

/// An owned snapshot of the inputs of [`RenderData`].
#[derive(Clone, PartialEq)]
pub struct RenderSnapshot {
    geometry: IdentityArc<GraphGeometry>,
    positions: IdentityArc<Vec<Point>>,
    sizes: IdentityArc<NodeSizes>,
    pub node_colours: IdentityArc<Vec<NodeColours>>,
    camera: Camera,
    size: Point,
    theme: CanvasTheme,
}

impl RenderSnapshot {
    /// Returns `None` unless the scene is loaded, the array lengths match and `size` is positive.
    pub fn from_view(
        view_state: GraphViewState,
        node_colours: IdentityArc<Vec<NodeColours>>,
        size: Point,
        theme: CanvasTheme,
    ) -> Option<Self> {
        let (positions, sizes) = (view_state.positions.get(), view_state.sizes.get());
        let (geometry, camera) = (view_state.scene.get()?.geometry, view_state.camera.get());
        let lengths = [positions.len(), sizes.radii.len(), node_colours.len()];
        (lengths == [geometry.names.len(); 3] && size[0] > 0.0 && size[1] > 0.0).then_some(Self {
            geometry,
            positions,
            sizes,
            node_colours,
            camera,
            size,
            theme,
        })
    }

    fn viewport(&self) -> Viewport {
        Viewport { camera: self.camera, size: self.size }
    }

    pub fn as_render_data(&self) -> RenderData<'_> {
        let Self { geometry, positions, sizes, node_colours, theme, .. } = self;
        RenderData {
            geometry,
            positions,
            sizes,
            node_colours,
            viewport: self.viewport(),
            theme: *theme,
        }
    }

    pub fn compute_dirty_flags(&self, previous: &Self) -> DirtyFlags {
        DirtyFlags {
            geometry: self.geometry != previous.geometry,
            positions: self.positions != previous.positions,
            appearance: self.sizes != previous.sizes || self.node_colours != previous.node_colours,
        }
    }
}
