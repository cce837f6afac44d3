//! The two canvases of a graph view: the graph, and an overlay with labels and highlights.

use leptos::prelude::window;
use wasm_bindgen::JsValue;
use web_sys::{CanvasRenderingContext2d, Element, HtmlCanvasElement};

use super::backend::CanvasBackend;
use super::draw::GraphPainter;
use super::gl::{DirtyFlags, GlRenderer};
use super::render_data::{Highlights, RenderData};
use crate::layout::Point;
use crate::ui::browser::{EventListener, acquire_2d_context, create_element};

/// A higher ratio gives no visible gain, and exceeds the maximum point size of some GPUs.
const MAX_PIXEL_RATIO: f32 = 2.0;

enum SurfaceRenderer {
    WebGl(GlRenderer),
    Canvas2d(CanvasRenderingContext2d),
}

pub struct CanvasSurface {
    _context_loss_listener: EventListener,
    pub sample_edges: bool,
    graph_canvas: HtmlCanvasElement,
    overlay_canvas: HtmlCanvasElement,
    surface_renderer: SurfaceRenderer,
    overlay: CanvasRenderingContext2d,
}

/// Resizes the canvas to `size` CSS pixels and returns the pixel ratio.
fn resize_canvas(canvas: &HtmlCanvasElement, size: Point) -> f32 {
    let pixel_ratio = (window().device_pixel_ratio() as f32).min(MAX_PIXEL_RATIO);
    let [width, height] = size.map(|side| (side * pixel_ratio).round() as u32);
    if (canvas.width(), canvas.height()) != (width, height) {
        canvas.set_width(width);
        canvas.set_height(height);
    }
    pixel_ratio
}

pub fn measure_text_width(context: &CanvasRenderingContext2d, text: &str) -> f32 {
    context.measure_text(text).map_or(0.0, |metrics| metrics.width() as f32)
}

impl CanvasSurface {
    /// Prepends the canvases to `host`. `on_context_loss` is called if the WebGL context is lost.
    pub fn new(
        host: &Element,
        use_gpu: bool,
        sample_edges: bool,
        on_context_loss: impl Fn() + 'static,
    ) -> Self {
        let graph_canvas: HtmlCanvasElement = create_element("canvas");
        let (graph_canvas, surface_renderer, context_name) =
            match use_gpu.then(|| GlRenderer::new(&graph_canvas, sample_edges)).flatten() {
                Some(renderer) => (graph_canvas, SurfaceRenderer::WebGl(renderer), "webgl2"),
                None => {
                    // A canvas that has had a WebGL context cannot provide a 2D context.
                    let fallback_canvas = create_element("canvas");
                    let context = acquire_2d_context(&fallback_canvas);
                    (fallback_canvas, SurfaceRenderer::Canvas2d(context), "2d")
                }
            };
        let overlay_canvas: HtmlCanvasElement = create_element("canvas");
        _ = graph_canvas.set_attribute("data-renderer", context_name);
        _ = host.prepend_with_node_2(&graph_canvas, &overlay_canvas);
        let _context_loss_listener =
            EventListener::new(&graph_canvas, "webglcontextlost", move |_: JsValue| {
                on_context_loss()
            });
        Self {
            _context_loss_listener,
            sample_edges,
            overlay: acquire_2d_context(&overlay_canvas),
            graph_canvas,
            overlay_canvas,
            surface_renderer,
        }
    }

    pub fn draw_graph(&self, render_data: &RenderData, dirty: DirtyFlags) {
        let pixel_ratio = resize_canvas(&self.graph_canvas, render_data.viewport.size);
        match &self.surface_renderer {
            SurfaceRenderer::WebGl(renderer) => {
                renderer.draw_frame(render_data, dirty, pixel_ratio)
            }
            SurfaceRenderer::Canvas2d(context) => {
                let mut backend = CanvasBackend::from_cleared_context(
                    context,
                    render_data.viewport.size,
                    pixel_ratio,
                );
                GraphPainter::new(render_data).draw_graph(&mut backend, true);
            }
        }
    }

    /// Draws the labels and highlights, and the focused neighbourhood over a dimmed graph.
    pub fn draw_overlay(&self, render_data: &RenderData, highlights: &Highlights) {
        let (size, painter) = (render_data.viewport.size, GraphPainter::new(render_data));
        let mut backend = CanvasBackend::from_cleared_context(
            &self.overlay,
            size,
            resize_canvas(&self.overlay_canvas, size),
        );
        if highlights.focus.is_some() || !highlights.links.is_empty() {
            backend.draw_backdrop(size, render_data.theme.background);
        }
        if let Some(node) = highlights.focus {
            painter.draw_neighbourhood(&mut backend, node);
        }
        painter.draw_highlights(&mut backend, highlights);
        painter.draw_labels(&mut backend, highlights, highlights.focus, &|text| {
            measure_text_width(&self.overlay, text)
        });
    }
}

impl Drop for CanvasSurface {
    fn drop(&mut self) {
        self.graph_canvas.remove();
        self.overlay_canvas.remove();
    }
}
