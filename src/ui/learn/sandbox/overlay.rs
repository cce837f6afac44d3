//! The sandbox's input layer: pointer and key handlers, and one button per node.

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent, MouseEvent, PointerEvent};

use super::editor::{SandboxEditor, UndoMode};
use super::toolbar::format_colour_name;
use crate::layout::Point;
use crate::lesson::{DIAGRAM_SIZE, GraphDrawing, SandboxTool};

/// Distance that an arrow key moves a node, in diagram units.
const KEY_STEP: f32 = 14.0;
const ARROW_KEYS: [&str; 4] = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];

#[derive(Clone, Copy)]
struct SandboxOverlay {
    editor: SandboxEditor,
    container: NodeRef<Div>,
    /// `Some` while a pointer is down, with the node that was pressed, if any.
    pressed_node: StoredValue<Option<Option<u8>>>,
    /// The node whose button is in the tab order.
    focused_node: RwSignal<u8>,
}

impl SandboxOverlay {
    /// Returns the pointer's position in diagram units, and the node at that position.
    fn hit_test(self, event: &MouseEvent) -> Option<(Point, Option<u8>)> {
        let bounds = self.container.get_untracked()?.get_bounding_client_rect();
        let offset = [
            f64::from(event.client_x()) - bounds.left(),
            f64::from(event.client_y()) - bounds.top(),
        ];
        let point = offset.map(|delta| (delta / bounds.width()) as f32 * DIAGRAM_SIZE[0]);
        Some((point, self.editor.drawing.get_untracked()?.find_node_at(point)))
    }

    fn handle_pointer_down(self, event: &PointerEvent) -> Option<()> {
        let (_, node) = self.hit_test(event).filter(|_| event.button() == 0)?;
        _ = self.container.get_untracked()?.set_pointer_capture(event.pointer_id());
        self.pressed_node.set_value(Some(node));
        self.editor.undo_mode.set_value(UndoMode::StrokeStarted);
        node.filter(|_| self.editor.active_tool() == SandboxTool::Paint)
            .map(|node| self.editor.apply_tool(node))
    }

    fn handle_pointer_move(self, event: &PointerEvent) -> Option<()> {
        let (editor, pressed_node, (point, node)) =
            (self.editor, self.pressed_node.get_value()?, self.hit_test(event)?);
        match editor.active_tool() {
            SandboxTool::Paint => node.map(|node| editor.apply_tool(node)),
            SandboxTool::Move => pressed_node
                .map(|node| editor.edit_drawing(&|drawing| drawing.move_node(node, point))),
            SandboxTool::Add if pressed_node != node => {
                pressed_node.map(|node| editor.edge_start.set(Some(node)))
            }
            SandboxTool::Add | SandboxTool::Erase => None,
        }
    }

    fn end_stroke(self) -> Option<Option<u8>> {
        self.editor.undo_mode.set_value(UndoMode::PerEdit);
        self.pressed_node.write_value().take()
    }

    fn handle_pointer_up(self, event: &PointerEvent) -> Option<()> {
        let (editor, pressed_node, (point, node)) =
            (self.editor, self.end_stroke()?, self.hit_test(event)?);
        match (editor.active_tool(), node) {
            (SandboxTool::Add, Some(node)) => editor.apply_tool(node),
            (SandboxTool::Add, None) => editor.add_node(point),
            (SandboxTool::Erase, Some(node)) if pressed_node == Some(node) => {
                editor.apply_tool(node)
            }
            (SandboxTool::Erase, None) => {
                let endpoints = editor.drawing.get()?.find_edge_at(point)?;
                editor.edit_drawing(&|drawing| drawing.toggle_edge(endpoints));
            }
            _ => {}
        }
        Some(())
    }

    fn focus_node(self, node: u8) -> Option<()> {
        self.focused_node.set(node);
        let button =
            self.container.get_untracked()?.query_selector(&format!("[value='{node}']")).ok()??;
        button.unchecked_into::<HtmlElement>().focus().ok()
    }

    fn handle_key_down(self, event: &KeyboardEvent) -> Option<()> {
        let (editor, node_count) = (self.editor, self.editor.drawing.get()?.node_count() as u8);
        let node: u8 = event_target::<HtmlElement>(event).get_attribute("value")?.parse().ok()?;
        match &*event.key() {
            "Escape" => editor.edge_start.set(None),
            "Enter" | " " => {
                // Erasing any node removes the last button, which would lose the focus.
                let removes_last_node =
                    editor.active_tool() == SandboxTool::Erase && node + 1 == node_count;
                self.focus_node(node.saturating_sub(removes_last_node.into()));
                editor.apply_tool(node);
            }
            key => {
                let arrow = ARROW_KEYS.iter().position(|&arrow| arrow == key)?;
                let (axis, is_forward) = (arrow / 2, arrow % 2 == 1);
                if !(event.shift_key() && editor.active_tool() == SandboxTool::Move) {
                    return self.focus_node(
                        (node + if is_forward { 1 } else { node_count - 1 }) % node_count,
                    );
                }
                editor.edit_drawing(&|drawing| {
                    let mut position = drawing.node_position(node);
                    position[axis] += if is_forward { KEY_STEP } else { -KEY_STEP };
                    drawing.move_node(node, position);
                });
            }
        }
        Some(())
    }

    fn render_node_buttons(self, drawing: &GraphDrawing) -> Vec<impl IntoView + use<>> {
        let (graph, node_count, edge_start) =
            (drawing.to_graph(), drawing.node_count() as u8, self.editor.edge_start.get());
        let focused_node = self.focused_node.get().min(node_count.saturating_sub(1));
        let render_button = |node: u8| {
            let [x, y] =
                [0, 1].map(|axis| 100.0 * drawing.node_position(node)[axis] / DIAGRAM_SIZE[axis]);
            let neighbour_list: String =
                graph.neighbours(node.into()).iter().map(|n| format!(" {}", n + 1)).collect();
            let neighbour_list = if neighbour_list.is_empty() { " none" } else { &neighbour_list };
            let colour_name = format_colour_name(drawing.node_colour(node));
            view! {
                <button
                    type="button"
                    value=node.to_string()
                    style=format!("left:{x}%;top:{y}%")
                    tabindex=if node == focused_node { "0" } else { "-1" }
                    aria-label=format!("Node {}, {colour_name}, linked to{neighbour_list}", node + 1)
                    aria-pressed=(edge_start == Some(node)).then_some("true")
                ></button>
            }
        };
        (0..node_count).map(render_button).collect()
    }
}

impl SandboxEditor {
    pub fn render_overlay(self) -> AnyView {
        let (container, pressed_node, focused_node) =
            (NodeRef::new(), StoredValue::default(), RwSignal::new(0));
        let overlay = SandboxOverlay { editor: self, container, pressed_node, focused_node };
        view! {
            <div
                class="overlay"
                role="group"
                aria-label="Nodes. Arrow keys select one, and Enter applies the tool"
                node_ref=container
                on:pointerdown=move |event| _ = overlay.handle_pointer_down(&event)
                on:pointermove=move |event| _ = overlay.handle_pointer_move(&event)
                on:pointerup=move |event| _ = overlay.handle_pointer_up(&event)
                on:pointercancel=move |_| _ = overlay.end_stroke()
                on:keydown=move |event| _ = overlay.handle_key_down(&event).map(|()| event.prevent_default())
            >
                {move || self.drawing.read().as_ref().map(|drawing| overlay.render_node_buttons(drawing))}
            </div>
        }
        .into_any()
    }
}
