//! The WebGL2 renderer. The graph stays in GPU buffers, so a frame takes two draw calls.

use std::cell::Cell;

use js_sys::{Function, Reflect};
use wasm_bindgen::JsCast;
use web_sys::{
    HtmlCanvasElement, WebGl2RenderingContext as Gl, WebGlBuffer, WebGlContextAttributes,
    WebGlProgram,
};

use super::camera::NODE_RADIUS_RANGE;
use super::render_data::{MAX_PIE_SLICES, NodeColours, RenderData};

/// The buffers that must be uploaded before the next frame.
#[derive(Clone, Copy, Default)]
pub struct DirtyFlags {
    pub geometry: bool,
    pub positions: bool,
    pub appearance: bool,
}

impl DirtyFlags {
    pub const ALL: Self = Self { geometry: true, positions: true, appearance: true };
}

pub struct GlRenderer {
    gl: Gl,
    edge_program: WebGlProgram,
    node_program: WebGlProgram,
    positions: WebGlBuffer,
    radii: WebGlBuffer,
    colours: WebGlBuffer,
    edges: WebGlBuffer,
    draw_order: WebGlBuffer,
    sample_edges: bool,
}

thread_local! {
    /// `None` until the first renderer is created.
    static HAS_GPU: Cell<Option<bool>> = const { Cell::new(None) };
}

/// Whether a renderer has detected a hardware GPU. Without one, every edge costs CPU time.
pub fn has_gpu() -> bool {
    HAS_GPU.get() == Some(true)
}

/// Whether a renderer has detected software WebGL.
pub fn is_gpu_emulated() -> bool {
    HAS_GPU.get() == Some(false)
}

fn is_software_renderer(gl: &Gl) -> bool {
    const UNMASKED_RENDERER: u32 = 0x9246;
    let unmasked = gl.get_extension("WEBGL_debug_renderer_info").ok().flatten();
    let name = gl.get_parameter(unmasked.map_or(Gl::RENDERER, |_| UNMASKED_RENDERER));
    let name = name.ok().and_then(|name| name.as_string()).unwrap_or_default();
    ["SwiftShader", "llvmpipe", "Basic Render"]
        .iter()
        .any(|software_name| name.contains(software_name))
}

fn compile_program(gl: &Gl, vertex: &str, fragment: &str) -> Option<WebGlProgram> {
    let program = gl.create_program()?;
    for (shader_type, source) in [(Gl::VERTEX_SHADER, vertex), (Gl::FRAGMENT_SHADER, fragment)] {
        let shader = gl.create_shader(shader_type)?;
        gl.shader_source(&shader, source);
        gl.compile_shader(&shader);
        gl.attach_shader(&program, &shader);
    }
    gl.link_program(&program);
    gl.get_program_parameter(&program, Gl::LINK_STATUS).is_truthy().then_some(program)
}

/// Creates the buffer of the vertex attribute at `location`, with `size` floats per node.
fn create_float_attribute(gl: &Gl, location: u32, size: i32) -> Option<WebGlBuffer> {
    let buffer = gl.create_buffer()?;
    gl.bind_buffer(Gl::ARRAY_BUFFER, Some(&buffer));
    gl.enable_vertex_attrib_array(location);
    gl.vertex_attrib_pointer_with_i32(location, size, Gl::FLOAT, false, 0, 0);
    Some(buffer)
}

fn create_colour_attribute(gl: &Gl, first_location: u32) -> Option<WebGlBuffer> {
    let buffer = gl.create_buffer()?;
    gl.bind_buffer(Gl::ARRAY_BUFFER, Some(&buffer));
    for slice in 0..MAX_PIE_SLICES as i32 {
        let (location, stride) = (first_location + slice as u32, size_of::<NodeColours>() as i32);
        gl.enable_vertex_attrib_array(location);
        gl.vertex_attrib_pointer_with_i32(location, 4, Gl::UNSIGNED_BYTE, true, stride, 4 * slice);
    }
    Some(buffer)
}

impl GlRenderer {
    /// Returns `None` if WebGL2 is unavailable. With `sample_edges`, the renderer draws a sample of
    /// the edges without antialiasing.
    pub fn new(canvas: &HtmlCanvasElement, sample_edges: bool) -> Option<Self> {
        let options = WebGlContextAttributes::new();
        options.set_depth(false);
        options.set_antialias(!sample_edges);
        let context = canvas.get_context_with_context_options("webgl2", &options).ok()??;
        let gl: Gl = context.unchecked_into();
        HAS_GPU.set(Some(!is_software_renderer(&gl)));
        gl.enable(Gl::BLEND);
        gl.blend_func(Gl::ONE, Gl::ONE_MINUS_SRC_ALPHA);
        Some(Self {
            edge_program: compile_program(
                &gl,
                include_str!("edges.vert"),
                include_str!("edges.frag"),
            )?,
            node_program: compile_program(
                &gl,
                include_str!("nodes.vert"),
                include_str!("nodes.frag"),
            )?,
            positions: create_float_attribute(&gl, 0, 2)?,
            radii: create_float_attribute(&gl, 1, 1)?,
            colours: create_colour_attribute(&gl, 2)?,
            edges: gl.create_buffer()?,
            draw_order: gl.create_buffer()?,
            sample_edges,
            gl,
        })
    }

    fn upload_buffer<T: bytemuck::NoUninit>(
        &self,
        target: u32,
        buffer: &WebGlBuffer,
        values: &[T],
    ) {
        self.gl.bind_buffer(target, Some(buffer));
        self.gl.buffer_data_with_u8_array(target, bytemuck::cast_slice(values), Gl::DYNAMIC_DRAW);
    }

    fn update_buffers(&self, render_data: &RenderData, dirty: DirtyFlags) {
        if dirty.geometry {
            let edges: Vec<_> = render_data.geometry.iter_edges(self.sample_edges).collect();
            self.upload_buffer(Gl::ELEMENT_ARRAY_BUFFER, &self.edges, &edges);
        }
        if dirty.positions {
            self.upload_buffer(Gl::ARRAY_BUFFER, &self.positions, render_data.positions);
        }
        if dirty.appearance {
            self.upload_buffer(Gl::ARRAY_BUFFER, &self.radii, &render_data.sizes.radii);
            self.upload_buffer(Gl::ARRAY_BUFFER, &self.colours, render_data.node_colours);
            let draw_order: Vec<u32> = render_data.iter_nodes_in_draw_order().collect();
            self.upload_buffer(Gl::ELEMENT_ARRAY_BUFFER, &self.draw_order, &draw_order);
        }
    }

    /// Draws one frame. `pixel_ratio` is the number of canvas pixels per CSS pixel.
    pub fn draw_frame(&self, render_data: &RenderData, dirty: DirtyFlags, pixel_ratio: f32) {
        let (gl, viewport) = (&self.gl, render_data.viewport);
        self.update_buffers(render_data, dirty);
        let [width, height] = viewport.size.map(|side| (side * pixel_ratio).round() as i32);
        let [red, green, blue] =
            render_data.theme.background.map(|channel| f32::from(channel) / 255.0);
        gl.viewport(0, 0, width, height);
        gl.clear_color(red, green, blue, 1.0);
        gl.clear(Gl::COLOR_BUFFER_BIT);
        let bind_program = |program: &WebGlProgram, indices: &WebGlBuffer| {
            let ([x, y], [scale_x, scale_y]) =
                (viewport.camera.centre, viewport.size.map(|side| 2.0 * viewport.scale() / side));
            gl.use_program(Some(program));
            gl.uniform4f(
                gl.get_uniform_location(program, "view").as_ref(),
                x,
                y,
                scale_x,
                -scale_y,
            );
            gl.bind_buffer(Gl::ELEMENT_ARRAY_BUFFER, Some(indices));
        };

        bind_program(&self.edge_program, &self.edges);
        let edge_count = render_data.geometry.iter_edges(self.sample_edges).len();
        // A line is one device pixel wide, so a high-density screen needs a higher opacity.
        let opacity = (render_data.compute_edge_opacity(edge_count) * pixel_ratio).min(0.9);
        gl.uniform1f(gl.get_uniform_location(&self.edge_program, "opacity").as_ref(), opacity);
        gl.draw_elements_with_i32(Gl::LINES, 2 * edge_count as i32, Gl::UNSIGNED_INT, 0);

        bind_program(&self.node_program, &self.draw_order);
        let uniform_location = |name: &str| gl.get_uniform_location(&self.node_program, name);
        let (min_radius, max_radius) = NODE_RADIUS_RANGE.into_inner();
        gl.uniform4f(
            uniform_location("radius_params").as_ref(),
            viewport.radius_scale(),
            min_radius,
            max_radius,
            pixel_ratio,
        );
        gl.uniform3f(uniform_location("background").as_ref(), red, green, blue);
        gl.draw_elements_with_i32(
            Gl::POINTS,
            render_data.positions.len() as i32,
            Gl::UNSIGNED_INT,
            0,
        );
    }
}

/// Releases the context. Browsers limit live contexts, and would otherwise evict one in use.
impl Drop for GlRenderer {
    fn drop(&mut self) {
        if let Ok(Some(extension)) = self.gl.get_extension("WEBGL_lose_context")
            && let Ok(lose_context) = Reflect::get(&extension, &"loseContext".into())
        {
            _ = lose_context.unchecked_into::<Function>().call0(&extension);
        }
    }
}
