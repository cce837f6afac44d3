//! An interactive graph view with pan, zoom, hover and selection.

mod backend;
mod camera;
mod draw;
mod export;
mod gestures;
mod gl;
mod render_data;
mod search;
mod snapshot;
mod state;
mod surface;

use leptos::ev::{KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};
use leptos::html::Div;
use leptos::prelude::*;

pub use camera::Camera;
pub use export::render_panels_svg;
pub use render_data::{Highlights, NodeColours, build_node_colours};
pub use search::NodeSearch;
pub use state::{GraphScene, GraphViewState, SceneSource};

use crate::ui::browser::{IdentityArc, watch_element_size};
use crate::ui::state::AppState;
use crate::ui::widgets::IconButton;
use camera::Viewport;
use gestures::{DragAction, GestureOutcome, GestureTracker, ZOOM_STEP};
use gl::DirtyFlags;
use snapshot::RenderSnapshot;
use surface::CanvasSurface;

/// Hit-test tolerance around a node in pixels, for mouse and for touch input.
const HIT_TOLERANCES: [f32; 2] = [3.0, 12.0];

/// Creates the effects that redraw the canvases in `host` when `snapshot` changes.
fn create_render_effects(
    host: NodeRef<Div>,
    view_state: GraphViewState,
    snapshot: Memo<Option<RenderSnapshot>>,
    highlights: Signal<Highlights>,
) {
    let use_gpu = RwSignal::new(true);
    let sample_edges = Memo::new(move |previous| match view_state.scene.get() {
        Some(scene) => scene.geometry.needs_edge_sampling() && !gl::has_gpu(),
        None => previous == Some(&true),
    });
    // Software WebGL blocks the main thread for about 200 ms on its first large frame. Up to this
    // many nodes, the 2D canvas is fast enough to use instead.
    const MAX_CANVAS_2D_NODES: usize = 10_000;
    let use_canvas_2d = Memo::new(move |previous| match view_state.scene.get() {
        Some(scene) => {
            scene.geometry.needs_edge_sampling()
                && scene.geometry.names.len() <= MAX_CANVAS_2D_NODES
                && gl::is_gpu_emulated()
        }
        None => previous == Some(&true),
    });
    let surface = RwSignal::new_local(None::<CanvasSurface>);
    let rendered_snapshot = StoredValue::new(None::<RenderSnapshot>);
    Effect::new(move |_| {
        let new_surface = host.get().map(|host| {
            CanvasSurface::new(
                &host,
                use_gpu.get() && !use_canvas_2d.get(),
                sample_edges.get(),
                move || use_gpu.set(false),
            )
        });
        rendered_snapshot.set_value(None);
        surface.set(new_surface);
    });
    Effect::new(move |_| {
        let (current, surface) = (snapshot.get()?, surface.read());
        // Skip a surface that is about to be replaced, which would block on the unsampled graph.
        let surface =
            surface.as_ref().filter(|surface| surface.sample_edges == sample_edges.get())?;
        let dirty = rendered_snapshot
            .read_value()
            .as_ref()
            .map_or(DirtyFlags::ALL, |previous| current.compute_dirty_flags(previous));
        surface.draw_graph(&current.as_render_data(), dirty);
        rendered_snapshot.set_value(Some(current));
        Some(())
    });
    Effect::new(move |_| {
        let (current, mut highlights, hovered) =
            (snapshot.get()?, highlights.get(), view_state.hovered.get());
        highlights.focus = hovered.or(highlights.focus);
        if let Some(node) =
            hovered.filter(|&node| highlights.nodes.iter().all(|entry| entry.0 != node))
        {
            highlights.nodes.insert(0, (node, String::new()));
        }
        if highlights.nodes.iter().all(|entry| (entry.0 as usize) < current.node_colours.len()) {
            surface.read().as_ref()?.draw_overlay(&current.as_render_data(), &highlights);
        }
        Some(())
    });
}

/// One view of a [`GraphViewState`].
#[component]
pub fn GraphView(
    view_state: GraphViewState,
    /// The colours of each node.
    node_colours: Memo<IdentityArc<Vec<NodeColours>>>,
    highlights: Signal<Highlights>,
    /// The accessible name.
    label: Signal<String>,
    /// Called with the clicked node, or with `None` for the background.
    on_select: Callback<Option<u32>>,
    /// Called when the user moves the camera.
    #[prop(optional)]
    on_camera_move: Option<Callback<()>>,
    /// Whether the wheel scrolls the page, instead of zooming, until the view has focus.
    #[prop(optional)]
    zoom_requires_focus: bool,
) -> impl IntoView {
    let (app, host) = (AppState::from_context(), NodeRef::<Div>::new());
    let size = watch_element_size(host);
    let snapshot = Memo::new(move |_| {
        RenderSnapshot::from_view(view_state, node_colours.get(), size.get(), app.canvas_theme())
    });
    create_render_effects(host, view_state, snapshot, highlights);

    let gesture = StoredValue::new(GestureTracker::default());
    let viewport =
        move || Viewport { camera: view_state.camera.get_untracked(), size: size.get_untracked() };
    let event_position = |event: &MouseEvent| [event.offset_x() as f32, event.offset_y() as f32];
    let is_touch = |event: &PointerEvent| event.pointer_type() == "touch";
    let hit_test = move |event: &PointerEvent| {
        let tolerance = HIT_TOLERANCES[usize::from(is_touch(event))];
        snapshot.get_untracked()?.as_render_data().find_node_at(event_position(event), tolerance)
    };
    let set_camera = move |camera: Camera| {
        view_state.camera.set(camera);
        on_camera_move.inspect(|on_camera_move| on_camera_move.run(()));
    };
    let set_hovered = move |node: Option<u32>| {
        if view_state.hovered.get_untracked() != node {
            view_state.hovered.set(node);
        }
    };
    let on_pointer_down = move |event: PointerEvent| {
        if let Some(host) = host.get_untracked().filter(|_| event.button() == 0) {
            _ = host.set_pointer_capture(event.pointer_id());
            let (node, drags_node) = (hit_test(&event), !is_touch(&event));
            gesture.write_value().handle_pointer_down(
                event.pointer_id(),
                event_position(&event),
                node,
                drags_node,
            );
        }
    };
    let on_pointer_move = move |event: PointerEvent| {
        let motion = gesture.write_value().handle_pointer_move(
            event.pointer_id(),
            event_position(&event),
            viewport(),
        );
        match motion {
            Some(DragAction::Camera(camera)) => set_camera(camera),
            Some(DragAction::Node(node, position)) => view_state.move_node(node, position),
            None if gesture.read_value().is_idle() => set_hovered(hit_test(&event)),
            None => (),
        }
    };
    let on_pointer_up = move |event: PointerEvent| {
        let release = gesture.write_value().handle_pointer_up(event.pointer_id());
        if let Some(GestureOutcome::Click(node)) = release {
            on_select.run(node);
        }
    };
    let on_wheel = move |event: WheelEvent| {
        let has_focus = host.get_untracked().is_some_and(|host| host.matches(":focus") == Ok(true));
        let requires_focus = zoom_requires_focus || untrack(|| app.embed.is_enabled());
        if !requires_focus || has_focus || event.ctrl_key() {
            event.prevent_default();
            set_camera(gestures::handle_wheel(&event, event_position(&event), viewport()));
        }
    };
    let on_keydown = move |event: KeyboardEvent| {
        let has_no_modifier = !(event.ctrl_key() || event.meta_key() || event.alt_key());
        if let Some(camera) =
            gestures::handle_key(&event.key(), viewport()).filter(|_| has_no_modifier)
        {
            event.prevent_default();
            set_camera(camera);
        } else if event.key() == "Escape" {
            on_select.run(None);
        }
    };
    let create_zoom_callback =
        move |factor: f32| Callback::new(move |()| set_camera(viewport().camera.zoom_by(factor)));
    view! {
        <div class="viewport" class:empty=move || snapshot.read().is_none()>
            <div
                node_ref=host
                class="canvas-stack"
                class:node-hovered=move || view_state.hovered.read().is_some()
                tabindex="0"
                role="img"
                aria-label=move || format!("{} Arrow keys pan, plus and minus zoom.", label.get())
                on:pointerdown=on_pointer_down
                on:pointermove=on_pointer_move
                on:pointerup=on_pointer_up
                on:pointercancel=move |event| _ = gesture.write_value().handle_pointer_up(event.pointer_id())
                on:pointerleave=move |_| set_hovered(None)
                on:wheel=on_wheel
                on:keydown=on_keydown
            ></div>
            <div class="zoom-controls">
                <IconButton icon="plus" label="Zoom in" on_press=create_zoom_callback(ZOOM_STEP) />
                <IconButton icon="minus" label="Zoom out" on_press=create_zoom_callback(1.0 / ZOOM_STEP) />
                <IconButton
                    icon="fit"
                    label="Fit"
                    on_press=Callback::new(move |()| set_camera(Camera::FIT))
                />
            </div>
        </div>
    }
}
