//! The state of the sandbox editor: the drawing, the active tool and the undo history.

use leptos::prelude::*;

use crate::layout::Point;
use crate::lesson::{DRAWING_KEY, GraphDrawing, SandboxConfig, SandboxTool};
use crate::ui::learn::figure_state::FigureState;

/// How the next change of the drawing is recorded in the undo history.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum UndoMode {
    PerEdit,
    /// A pointer is down, and all edits until its release form one undo step.
    StrokeStarted,
    StrokeRecorded,
    /// The change is itself an undo or a redo.
    Restoring,
}

#[derive(Clone, Copy)]
pub struct SandboxEditor {
    state: FigureState,
    pub(super) drawing: Memo<Option<GraphDrawing>>,
    pub(super) selected_tool: RwSignal<Option<SandboxTool>>,
    pub(super) colour: RwSignal<u8>,
    /// The first endpoint of the edge that is being added.
    pub(super) edge_start: RwSignal<Option<u8>>,
    /// The undo stack and the redo stack.
    history: StoredValue<[Vec<GraphDrawing>; 2]>,
    pub(super) undo_mode: StoredValue<UndoMode>,
}

impl SandboxEditor {
    pub fn new(state: FigureState) -> Self {
        let drawing = Memo::new(move |_| {
            let initial_drawing = state.with_rendered_figure(|rendered| {
                Some(rendered.sandbox.as_ref()?.initial_drawing.clone())
            })?;
            state.control_value(DRAWING_KEY).map_or(Some(initial_drawing), |code| code.parse().ok())
        });
        let editor = Self {
            state,
            drawing,
            selected_tool: RwSignal::default(),
            colour: RwSignal::new(1),
            edge_start: RwSignal::default(),
            history: StoredValue::default(),
            undo_mode: StoredValue::new(UndoMode::PerEdit),
        };
        // Observing the drawing instead of the tools makes a reset undoable too.
        Effect::new(move |previous: Option<Option<GraphDrawing>>| {
            let current = drawing.get();
            if let Some(Some(previous)) = previous {
                editor.push_undo_state(previous);
            }
            current
        });
        editor
    }

    pub fn is_enabled(self) -> bool {
        self.drawing.read().is_some()
    }

    pub(super) fn sandbox_config(self) -> Option<SandboxConfig> {
        self.state.with_rendered_figure(|rendered| rendered.sandbox.clone())
    }

    pub(super) fn active_tool(self) -> SandboxTool {
        self.selected_tool
            .get()
            .or_else(|| Some(self.sandbox_config()?.tools[0]))
            .unwrap_or(SandboxTool::Paint)
    }

    fn push_undo_state(self, previous: GraphDrawing) {
        self.edge_start.set(None);
        let next = match self.undo_mode.get_value() {
            UndoMode::StrokeRecorded => return,
            UndoMode::Restoring => return self.undo_mode.set_value(UndoMode::PerEdit),
            UndoMode::StrokeStarted => UndoMode::StrokeRecorded,
            UndoMode::PerEdit => UndoMode::PerEdit,
        };
        self.undo_mode.set_value(next);
        let [undo_stack, redo_stack] = &mut *self.history.write_value();
        undo_stack.push(previous);
        redo_stack.clear();
    }

    /// Undoes one step, or redoes one if `is_redo` is set.
    pub(super) fn navigate_history(self, is_redo: bool) {
        let Some(drawing) = self.history.write_value()[usize::from(is_redo)].pop() else { return };
        let current = self.drawing.get_untracked();
        if current.as_ref() == Some(&drawing) {
            return self.navigate_history(is_redo);
        }
        self.history.write_value()[usize::from(!is_redo)].extend(current);
        self.undo_mode.set_value(UndoMode::Restoring);
        self.state.set_control_value(DRAWING_KEY, drawing.to_string());
    }

    /// Handles Ctrl+Z (undo) and Ctrl+Shift+Z (redo).
    pub fn handle_undo_shortcut(self, event: &web_sys::KeyboardEvent) {
        if event.key().eq_ignore_ascii_case("z") && (event.ctrl_key() || event.meta_key()) {
            event.prevent_default();
            self.navigate_history(event.shift_key());
        }
    }

    pub(super) fn edit_drawing(self, mutate: &dyn Fn(&mut GraphDrawing)) {
        if let Some(mut drawing) = self.drawing.get_untracked() {
            mutate(&mut drawing);
            self.state.set_control_value(DRAWING_KEY, drawing.to_string());
        }
    }

    /// Adds a node at `point`, with an edge to `edge_start` if that is set.
    pub(super) fn add_node(self, point: Point) {
        self.edit_drawing(&|drawing| {
            let endpoints = self
                .edge_start
                .get_untracked()
                .zip(self.state.app.report_error(drawing.add_node(point)));
            endpoints.inspect(|&(edge_start, new)| drawing.toggle_edge([edge_start, new]));
        });
    }

    /// Applies the active tool to `node`.
    pub(super) fn apply_tool(self, node: u8) {
        match (untrack(|| self.active_tool()), self.edge_start.get_untracked()) {
            (SandboxTool::Paint, _) => {
                self.edit_drawing(&|drawing| drawing.set_colour(node, self.colour.get_untracked()))
            }
            (SandboxTool::Erase, _) => self.edit_drawing(&|drawing| drawing.remove_node(node)),
            (SandboxTool::Add, Some(edge_start)) if edge_start != node => {
                self.edit_drawing(&|drawing| drawing.toggle_edge([edge_start, node]))
            }
            (SandboxTool::Add, edge_start) => self.edge_start.set(edge_start.xor(Some(node))),
            (SandboxTool::Move, _) => {}
        }
    }
}
