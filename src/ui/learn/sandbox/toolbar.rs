//! The tools and colours of a sandbox.

use leptos::prelude::*;

use super::editor::SandboxEditor;
use crate::layout::{format_css_hex, get_palette_colour};
use crate::lesson::{GraphDrawing, SandboxTool};
use crate::ui::widgets::{Button, IconButton, render_paragraph};

const COLOUR_COUNT: u8 = 8;

/// Returns the label and the usage text of `tool`.
fn describe_tool(tool: SandboxTool) -> (&'static str, &'static str) {
    match tool {
        SandboxTool::Paint => ("Paint", "Pick a colour, then click nodes or drag over them."),
        SandboxTool::Add => (
            "Add",
            "Click the background to add a node. Click two nodes to add or remove their edge.",
        ),
        SandboxTool::Move => ("Move", "Drag a node, or press Shift and an arrow key."),
        SandboxTool::Erase => ("Erase", "Click a node or an edge."),
    }
}

pub fn format_colour_name(colour: u8) -> String {
    if colour == GraphDrawing::NO_COLOUR {
        "no colour".to_owned()
    } else {
        format!("colour {colour}")
    }
}

fn render_toggle_button(
    label: String,
    style: String,
    is_pressed: Signal<bool>,
    on_select: Callback<()>,
) -> AnyView {
    view! {
        <button
            type="button"
            style=style
            aria-pressed=move || is_pressed.get().to_string()
            on:click=move |_| on_select.run(())
        >
            <span>{label}</span>
        </button>
    }
    .into_any()
}

impl SandboxEditor {
    fn select_tool(self, tool: SandboxTool) {
        self.edge_start.set(None);
        self.selected_tool.set(Some(tool));
    }

    pub fn render_toolbar(self) -> AnyView {
        let Some(sandbox) = self.sandbox_config() else { return ().into_any() };
        let tools = sandbox.tools.iter().map(|&tool| {
            let is_pressed = Signal::derive(move || self.active_tool() == tool);
            render_toggle_button(
                describe_tool(tool).0.into(),
                String::new(),
                is_pressed,
                Callback::new(move |()| self.select_tool(tool)),
            )
        });
        let can_paint = sandbox.tools.contains(&SandboxTool::Paint);
        let colour_buttons = (1..=COLOUR_COUNT)
            .chain([GraphDrawing::NO_COLOUR])
            .filter(|_| can_paint)
            .map(|colour| {
                let style = colour.checked_sub(1).map(|colour_index| {
                    format!(
                        "--swatch-colour:{}",
                        format_css_hex(get_palette_colour(colour_index.into()))
                    )
                });
                let is_pressed = Signal::derive(move || {
                    (self.active_tool(), self.colour.get()) == (SandboxTool::Paint, colour)
                });
                let on_select = Callback::new(move |()| {
                    self.colour.set(colour);
                    self.select_tool(SandboxTool::Paint);
                });
                render_toggle_button(
                    format_colour_name(colour),
                    style.unwrap_or_default(),
                    is_pressed,
                    on_select,
                )
            });
        let render_button = |label: String, action: fn(Self)| {
            view! { <Button label on_press=Callback::new(move |()| untrack(|| action(self))) /> }
                .into_any()
        };
        let add = |editor: Self| {
            _ = editor.drawing.get().map(|current| editor.add_node(current.find_free_position()))
        };
        let copy_reference_solution = |editor: Self| {
            editor.sandbox_config().and_then(|current| current.reference_solution).inspect(
                |reference_solution| {
                    editor.edit_drawing(&|current| current.clone_from(&reference_solution.1))
                },
            );
        };
        let clear =
            |editor: Self| editor.edit_drawing(&|current| *current = GraphDrawing::default());
        let can_clear =
            [SandboxTool::Add, SandboxTool::Erase].iter().all(|tool| sandbox.tools.contains(tool));
        let buttons = [
            can_clear.then(|| render_button("Clear".to_owned(), clear)),
            sandbox
                .tools
                .contains(&SandboxTool::Add)
                .then(|| render_button("New node".to_owned(), add)),
            (sandbox.reference_solution.as_ref().filter(|_| can_paint)).map(|reference_solution| {
                render_button(
                    format!("Start from {}", reference_solution.0),
                    copy_reference_solution,
                )
            }),
        ];
        view! {
            <div class="sandbox-toolbar">
                <div class="segmented-control" role="group" aria-label="Tool">{tools.collect_view()}</div>
                <div class="palette" role="group" aria-label="Colour">{colour_buttons.collect_view()}</div>
                <div class="row">
                    <IconButton icon="undo" label="Undo" on_press=Callback::new(move |()| self.navigate_history(false)) />
                    <IconButton icon="redo" label="Redo" on_press=Callback::new(move |()| self.navigate_history(true)) />
                    {buttons.into_iter().flatten().collect_view()}
                </div>
                {move || render_paragraph("hint", describe_tool(self.active_tool()).1)}
            </div>
        }
        .into_any()
    }
}
