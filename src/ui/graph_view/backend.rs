//! The [`DrawingBackend`] trait, with implementations for a 2D canvas and for SVG.

use std::f32::consts::TAU;

use web_sys::CanvasRenderingContext2d;

use crate::layout::{Point, Rgb, format_css_hex};
use crate::report::svg::SvgWriter;
use crate::ui::state::CanvasTheme;

pub const FONT_SIZE: f32 = 12.0;
const FONT_FAMILY: &str = "Inter, system-ui, sans-serif";
/// Maximum lines per path. A canvas strokes one long path far more slowly than many short ones.
const MAX_LINES_PER_PATH: usize = 64;

#[derive(Clone, Copy)]
pub struct StrokeStyle {
    pub colour: Rgb,
    pub opacity: f32,
    pub width: f32,
    pub dashed: bool,
}

impl StrokeStyle {
    pub fn new_solid(colour: Rgb, opacity: f32, width: f32) -> Self {
        Self { colour, opacity, width, dashed: false }
    }
}

pub trait DrawingBackend {
    fn draw_lines(&mut self, lines: &[[Point; 2]], stroke: StrokeStyle);
    /// Draws pie slice `index` of `count`, clockwise from the top. A `count` of 1 gives a disc.
    fn draw_slice(&mut self, centre: Point, radius: f32, index: usize, count: usize, rgba: [u8; 4]);
    fn draw_ring(&mut self, centre: Point, radius: f32, stroke: StrokeStyle);
    /// Draws `text` with a halo in the background colour. `start` is the middle of its left edge.
    fn draw_text(&mut self, start: Point, text: &str, theme: CanvasTheme);
}

fn compute_slice_angle(index: usize, count: usize) -> f32 {
    TAU * (index as f32 / count as f32 - 0.25)
}

pub struct CanvasBackend<'a> {
    context: &'a CanvasRenderingContext2d,
    /// The current fill style. Setting it costs more than drawing a disc, so it is cached.
    fill: Option<[u8; 4]>,
}

impl<'a> CanvasBackend<'a> {
    /// Clears the canvas. `pixel_ratio` is the number of canvas pixels per CSS pixel.
    pub fn from_cleared_context(
        context: &'a CanvasRenderingContext2d,
        size: [f32; 2],
        pixel_ratio: f32,
    ) -> Self {
        _ = context.set_transform(pixel_ratio.into(), 0.0, 0.0, pixel_ratio.into(), 0.0, 0.0);
        context.clear_rect(0.0, 0.0, size[0].into(), size[1].into());
        context.set_font(&format!("500 {FONT_SIZE}px {FONT_FAMILY}"));
        context.set_text_baseline("middle");
        context.set_line_join("round");
        Self { context, fill: None }
    }

    /// Dims the layers below this canvas.
    pub fn draw_backdrop(&mut self, size: [f32; 2], [red, green, blue]: Rgb) {
        self.set_fill([red, green, blue, 170]);
        self.context.fill_rect(0.0, 0.0, size[0].into(), size[1].into());
    }

    fn set_fill(&mut self, rgba: [u8; 4]) {
        if self.fill.replace(rgba) != Some(rgba) {
            self.context.set_fill_style_str(&format!("#{:08x}", u32::from_be_bytes(rgba)));
        }
    }

    fn set_stroke(&self, stroke: StrokeStyle) {
        let opacity = (stroke.opacity * 255.0) as u8;
        self.context
            .set_stroke_style_str(&format!("{}{opacity:02x}", format_css_hex(stroke.colour)));
        self.context.set_line_width(stroke.width.into());
    }

    fn add_arc(&self, [x, y]: Point, radius: f32, start_angle: f32, end_angle: f32) {
        _ = self.context.arc(
            x.into(),
            y.into(),
            radius.into(),
            start_angle.into(),
            end_angle.into(),
        );
    }
}

impl DrawingBackend for CanvasBackend<'_> {
    fn draw_lines(&mut self, lines: &[[Point; 2]], stroke: StrokeStyle) {
        self.context.save();
        self.set_stroke(stroke);
        if stroke.dashed {
            _ = self.context.set_line_dash(&js_sys::Array::of1(&5.into()));
        }
        for path in lines.chunks(MAX_LINES_PER_PATH) {
            self.context.begin_path();
            for &[[x, y], [to_x, to_y]] in path {
                self.context.move_to(x.into(), y.into());
                self.context.line_to(to_x.into(), to_y.into());
            }
            self.context.stroke();
        }
        self.context.restore();
    }

    fn draw_slice(
        &mut self,
        centre: Point,
        radius: f32,
        index: usize,
        count: usize,
        rgba: [u8; 4],
    ) {
        self.set_fill(rgba);
        self.context.begin_path();
        if count > 1 {
            self.context.move_to(centre[0].into(), centre[1].into());
        }
        self.add_arc(
            centre,
            radius,
            compute_slice_angle(index, count),
            compute_slice_angle(index + 1, count),
        );
        self.context.fill();
    }

    fn draw_ring(&mut self, centre: Point, radius: f32, stroke: StrokeStyle) {
        self.set_stroke(stroke);
        self.context.begin_path();
        self.add_arc(centre, radius, 0.0, TAU);
        self.context.stroke();
    }

    fn draw_text(&mut self, [x, y]: Point, text: &str, theme: CanvasTheme) {
        let [red, green, blue] = theme.text;
        self.set_stroke(StrokeStyle::new_solid(theme.background, 0.9, 3.0));
        self.set_fill([red, green, blue, u8::MAX]);
        _ = self.context.stroke_text(text, x.into(), y.into());
        _ = self.context.fill_text(text, x.into(), y.into());
    }
}

fn add_stroke_attributes(svg: &mut SvgWriter, stroke: StrokeStyle) -> &mut SvgWriter {
    svg.add_attributes(&[("fill", "none"), ("stroke", &format_css_hex(stroke.colour))])
        .add_attribute("stroke-opacity", &format_args!("{:.3}", stroke.opacity))
        .add_attribute("stroke-width", &stroke.width);
    if stroke.dashed {
        svg.add_attribute("stroke-dasharray", &"5");
    }
    svg
}

fn start_circle(svg: &mut SvgWriter, [x, y]: Point, radius: f32) -> &mut SvgWriter {
    svg.start_element("circle").add_length("cx", x).add_length("cy", y).add_length("r", radius)
}

impl DrawingBackend for SvgWriter {
    fn draw_lines(&mut self, lines: &[[Point; 2]], stroke: StrokeStyle) {
        add_stroke_attributes(self.start_element("g"), stroke);
        for chunk in lines.chunks(MAX_LINES_PER_PATH) {
            let path = std::fmt::from_fn(|formatter| {
                chunk.iter().try_for_each(|[[x, y], [to_x, to_y]]| {
                    write!(formatter, "M{x:.1} {y:.1}L{to_x:.1} {to_y:.1}")
                })
            });
            self.start_element("path").add_attribute("d", &path).end_element();
        }
        self.end_element();
    }

    fn draw_slice(
        &mut self,
        [x, y]: Point,
        radius: f32,
        index: usize,
        count: usize,
        rgba: [u8; 4],
    ) {
        let format_arc_point = |index: usize| {
            let (sine, cosine) = compute_slice_angle(index, count).sin_cos();
            format!("{:.1} {:.1}", x + radius * cosine, y + radius * sine)
        };
        if count == 1 {
            start_circle(self, [x, y], radius);
        } else {
            let [start, end] = [index, index + 1].map(format_arc_point);
            self.start_element("path").add_attribute(
                "d",
                &format_args!("M{x:.1} {y:.1}L{start}A{radius:.1} {radius:.1} 0 0 1 {end}Z"),
            );
        }
        self.add_attribute("fill", &format_css_hex([rgba[0], rgba[1], rgba[2]]))
            .add_attribute("fill-opacity", &format_args!("{:.2}", f32::from(rgba[3]) / 255.0))
            .end_element();
    }

    fn draw_ring(&mut self, centre: Point, radius: f32, stroke: StrokeStyle) {
        add_stroke_attributes(start_circle(self, centre, radius), stroke).end_element();
    }

    fn draw_text(&mut self, [x, y]: Point, text: &str, theme: CanvasTheme) {
        self.start_element("text")
            .add_length("x", x)
            .add_length("y", y)
            .add_attribute("font-size", &FONT_SIZE)
            .add_attributes(&[
                ("dy", ".35em"),
                ("font-family", FONT_FAMILY),
                ("font-weight", "500"),
                ("fill", &format_css_hex(theme.text)),
                ("stroke", &format_css_hex(theme.background)),
                ("stroke-width", "3"),
                ("stroke-linejoin", "round"),
                ("paint-order", "stroke"),
            ])
            .add_text(text)
            .end_element();
    }
}
