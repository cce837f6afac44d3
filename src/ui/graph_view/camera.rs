//! The camera, and the projection between layout and screen coordinates.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::layout::Point;

const ZOOM_RANGE: RangeInclusive<f32> = 0.4..=200.0;
/// Fraction of a panel's shorter side that the layout fills at zoom 1.
const FILL_FRACTION: f32 = 0.9;
/// Radii scale as `zoom` to this power, more slowly than distances, so zooming separates nodes.
const RADIUS_ZOOM_EXPONENT: f32 = 0.55;
/// Range of a node's radius, in CSS pixels.
pub const NODE_RADIUS_RANGE: RangeInclusive<f32> = 1.0..=30.0;

/// A centre in layout coordinates and a zoom factor, independent of the panel size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub centre: Point,
    pub zoom: f32,
}

impl Camera {
    pub const FIT: Self = Self { centre: [0.0; 2], zoom: 1.0 };

    pub fn zoom_by(self, factor: f32) -> Self {
        Self { zoom: (self.zoom * factor).clamp(*ZOOM_RANGE.start(), *ZOOM_RANGE.end()), ..self }
    }
}

impl fmt::Display for Camera {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.4},{:.4},{:.2}", self.centre[0], self.centre[1], self.zoom)
    }
}

impl FromStr for Camera {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let numbers = text.split(',').map(|part| part.parse().ok().filter(|n: &f32| n.is_finite()));
        match numbers.collect::<Option<Vec<f32>>>().as_deref() {
            Some(&[x, y, zoom]) => Ok(Self { centre: [x, y], zoom: 1.0 }.zoom_by(zoom)),
            _ => Err(()),
        }
    }
}

/// A camera on a panel of a given size, in CSS pixels.
#[derive(Clone, Copy)]
pub struct Viewport {
    pub camera: Camera,
    pub size: [f32; 2],
}

impl Viewport {
    /// CSS pixels per layout unit.
    pub fn scale(&self) -> f32 {
        self.size[0].min(self.size[1]).max(1.0) / 2.0 * FILL_FRACTION * self.camera.zoom
    }

    /// CSS pixels per unit of node radius.
    pub fn radius_scale(&self) -> f32 {
        self.scale() / self.camera.zoom.max(1.0).powf(1.0 - RADIUS_ZOOM_EXPONENT)
    }

    /// Returns the layout-to-screen projection, with its coefficients precomputed.
    pub fn to_projection(self) -> Projection {
        let scale = self.scale();
        let origin = [0, 1].map(|axis| self.size[axis] / 2.0 - self.camera.centre[axis] * scale);
        Projection { origin, scale, radius_scale: self.radius_scale(), size: self.size }
    }

    /// Converts `pixel` to layout coordinates.
    pub fn unproject_pixel(&self, pixel: Point) -> Point {
        [0, 1].map(|axis| {
            self.camera.centre[axis] + (pixel[axis] - self.size[axis] / 2.0) / self.scale()
        })
    }

    /// Returns the camera that moves the point at pixel `from` to `to` and zooms by `factor`.
    pub fn pan_and_zoom(&self, from: Point, to: Point, factor: f32) -> Camera {
        let zoomed = Self { camera: self.camera.zoom_by(factor), ..*self };
        let (anchor, unadjusted) = (self.unproject_pixel(from), zoomed.unproject_pixel(to));
        let centre = [0, 1].map(|axis| self.camera.centre[axis] + anchor[axis] - unadjusted[axis]);
        Camera { centre: centre.map(|value| value.clamp(-2.0, 2.0)), ..zoomed.camera }
    }
}

pub struct Projection {
    origin: Point,
    scale: f32,
    radius_scale: f32,
    size: [f32; 2],
}

impl Projection {
    #[inline]
    pub fn project_point(&self, [x, y]: Point) -> Point {
        [self.origin[0] + x * self.scale, self.origin[1] + y * self.scale]
    }

    #[inline]
    pub fn project_radius(&self, radius: f32) -> f32 {
        (radius * self.radius_scale).clamp(*NODE_RADIUS_RANGE.start(), *NODE_RADIUS_RANGE.end())
    }

    /// Whether a point is inside the panel or within `margin` pixels of it.
    #[inline]
    pub fn is_visible(&self, [x, y]: Point, margin: f32) -> bool {
        x >= -margin && y >= -margin && x <= self.size[0] + margin && y <= self.size[1] + margin
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn url_value_round_trips_and_rejects_malformed_input() {
        let camera = Camera { centre: [-0.25, 0.5], zoom: 3.0 };
        assert_eq!(camera.to_string().parse(), Ok(camera));
        assert_eq!("0,0,1e9".parse::<Camera>().unwrap().zoom, *ZOOM_RANGE.end());
        for text in ["", "1,2", "1,2,3,4", "nan,0,1", "0,inf,1", "a,b,c"] {
            assert_eq!(text.parse::<Camera>(), Err(()), "{text:?}");
        }
    }
}
