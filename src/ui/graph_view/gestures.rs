//! Translates pointer, wheel and key events into camera and node movements.

use super::camera::{Camera, Viewport};
use crate::layout::Point;

/// Maximum pointer movement in pixels for a press to count as a click.
const DRAG_THRESHOLD: f32 = 4.0;
const KEY_PAN_STEP: f32 = 60.0;
pub const ZOOM_STEP: f32 = 1.4;

pub enum DragAction {
    Camera(Camera),
    Node(u32, Point),
}

pub enum GestureOutcome {
    /// A click on a node, or on the background.
    Click(Option<u32>),
    Drag,
}

/// Tracks the pressed pointers of one gesture.
#[derive(Default)]
pub struct GestureTracker {
    pointers: Vec<(i32, Point)>,
    start: Point,
    pressed_node: Option<u32>,
    drags_node: bool,
    is_dragging: bool,
}

fn compute_distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

impl GestureTracker {
    pub fn is_idle(&self) -> bool {
        self.pointers.is_empty()
    }

    /// Registers a press on `node`. A drag moves that node if `drags_node` is set, or else the
    /// camera.
    pub fn handle_pointer_down(
        &mut self,
        pointer_id: i32,
        position: Point,
        node: Option<u32>,
        drags_node: bool,
    ) {
        if self.is_idle() {
            *self = Self { start: position, pressed_node: node, drags_node, ..Self::default() };
        } else {
            (self.drags_node, self.is_dragging) = (false, true);
        }
        self.pointers.push((pointer_id, position));
    }

    pub fn handle_pointer_move(
        &mut self,
        pointer_id: i32,
        to: Point,
        viewport: Viewport,
    ) -> Option<DragAction> {
        let index = self.pointers.iter().position(|&(id, _)| id == pointer_id)?;
        self.is_dragging |= compute_distance(self.start, to) > DRAG_THRESHOLD;
        if !self.is_dragging {
            return None;
        }
        let from = std::mem::replace(&mut self.pointers[index].1, to);
        let other = self.pointers.iter().find(|&&(id, _)| id != pointer_id);
        Some(match (other, self.pressed_node.filter(|_| self.drags_node)) {
            (Some(&(_, other)), _) => {
                let midpoint_with =
                    |point: Point| [0, 1].map(|axis| point[axis].midpoint(other[axis]));
                let zoom_factor =
                    compute_distance(to, other).max(1.0) / compute_distance(from, other).max(1.0);
                DragAction::Camera(viewport.pan_and_zoom(
                    midpoint_with(from),
                    midpoint_with(to),
                    zoom_factor,
                ))
            }
            (None, Some(node)) => DragAction::Node(node, viewport.unproject_pixel(to)),
            (None, None) => DragAction::Camera(viewport.pan_and_zoom(from, to, 1.0)),
        })
    }

    /// Returns the gesture's outcome when its last pointer is released.
    pub fn handle_pointer_up(&mut self, pointer_id: i32) -> Option<GestureOutcome> {
        self.pointers.remove(self.pointers.iter().position(|&(id, _)| id == pointer_id)?);
        let outcome = if self.is_dragging {
            GestureOutcome::Drag
        } else {
            GestureOutcome::Click(self.pressed_node)
        };
        self.is_idle().then_some(outcome)
    }
}

/// Returns the camera after a wheel or touchpad pinch event at pixel `position`.
pub fn handle_wheel(event: &web_sys::WheelEvent, position: Point, viewport: Viewport) -> Camera {
    let is_line_mode = event.delta_mode() != web_sys::WheelEvent::DOM_DELTA_PIXEL;
    let pixels = event.delta_y() as f32 * if is_line_mode { 30.0 } else { 1.0 };
    let rate = if event.ctrl_key() { 0.01 } else { 0.002 };
    viewport.pan_and_zoom(position, position, (-pixels * rate).clamp(-0.5, 0.5).exp())
}

/// Returns the camera after `key`, or `None` if the key does not pan or zoom.
pub fn handle_key(key: &str, viewport: Viewport) -> Option<Camera> {
    let pan =
        |x: f32, y: f32| viewport.pan_and_zoom([0.0; 2], [x * KEY_PAN_STEP, y * KEY_PAN_STEP], 1.0);
    Some(match key {
        "ArrowLeft" => pan(1.0, 0.0),
        "ArrowRight" => pan(-1.0, 0.0),
        "ArrowUp" => pan(0.0, 1.0),
        "ArrowDown" => pan(0.0, -1.0),
        "+" | "=" => viewport.camera.zoom_by(ZOOM_STEP),
        "-" => viewport.camera.zoom_by(1.0 / ZOOM_STEP),
        "0" => Camera::FIT,
        _ => return None,
    })
}
