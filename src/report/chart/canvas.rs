//! Shared chart primitives: colours, text, axes, legends and tooltips.

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use serde::{Deserialize, Serialize};

use super::MarkerShape;
use crate::report::markup::escape_html;
use crate::util::text::strip_control_chars;

const INFALLIBLE_DRAW_MESSAGE: &str = "drawing into a string cannot fail";
const FONT: &str = "Inter, system-ui, sans-serif";
/// plotters-svg divides a font's size by 1.24, so this is 12.5 pixels.
const FONT_SIZE: f64 = 15.5;
/// An upper estimate of the mean character width, in pixels.
const CHARACTER_WIDTH: f64 = 6.9;
pub(super) const LINE_HEIGHT: i32 = 20;

/// The colours of a chart. It has no background of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChartTheme {
    /// The colour behind the chart, for hollow markers and the light end of a heatmap.
    pub background: [u8; 3],
    /// Labels.
    pub foreground: [u8; 3],
    /// Ticks, controls and baselines.
    pub muted: [u8; 3],
    /// Grid lines.
    pub grid: [u8; 3],
    /// Series, ordered so that adjacent colours are distinguishable with colour-vision deficiency.
    pub series: [[u8; 3]; 8],
}

const fn unpack_rgb(hex: u32) -> [u8; 3] {
    [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8]
}

impl ChartTheme {
    /// The theme for a white background.
    pub const LIGHT: Self = Self {
        background: unpack_rgb(0xffffff),
        foreground: unpack_rgb(0x1f2430),
        muted: unpack_rgb(0x646b7a),
        grid: unpack_rgb(0xe5e7ec),
        series: [
            unpack_rgb(0x2563c9),
            unpack_rgb(0xd9730d),
            unpack_rgb(0x0f9177),
            unpack_rgb(0xc2408a),
            unpack_rgb(0x7a5cd6),
            unpack_rgb(0x2f9fd0),
            unpack_rgb(0x9a7b0a),
            unpack_rgb(0xc53d32),
        ],
    };
    /// The theme for a dark background.
    pub const DARK: Self = Self {
        background: unpack_rgb(0x171a21),
        foreground: unpack_rgb(0xe6e8ee),
        muted: unpack_rgb(0x9aa2b2),
        grid: unpack_rgb(0x2d323d),
        series: [
            unpack_rgb(0x6ea4ff),
            unpack_rgb(0xf5a24b),
            unpack_rgb(0x3cc9a7),
            unpack_rgb(0xee82bd),
            unpack_rgb(0xab94f5),
            unpack_rgb(0x74d0f2),
            unpack_rgb(0xdcc04a),
            unpack_rgb(0xf27d72),
        ],
    };
}

/// The rendering options of a chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChartStyle {
    /// The colours.
    pub theme: ChartTheme,
    /// The width in pixels. Text has a fixed size, so render at the displayed width.
    pub width: u32,
}

impl ChartStyle {
    pub(super) fn clamped_width(&self) -> i32 {
        self.width.clamp(260, 4000) as i32
    }
}

/// A semantic colour, which a [`ChartTheme`] resolves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ColourRole {
    /// [`ChartTheme::foreground`].
    Foreground,
    /// [`ChartTheme::muted`].
    Muted,
    /// [`ChartTheme::grid`].
    Grid,
    /// [`ChartTheme::background`].
    Background,
    /// One of [`ChartTheme::series`], which repeat.
    Series(usize),
    /// An interpolation from the background (0) to the first series' colour (255).
    Shade(u8),
}

pub(super) type PixelPosition = (i32, i32);

pub(super) fn estimate_text_width(text: &str) -> i32 {
    (text.chars().count() as f64 * CHARACTER_WIDTH).ceil() as i32
}

/// Elides the middle of `text` if it exceeds `width` pixels. Names often differ only at the end.
pub(super) fn elide_text(text: &str, width: i32) -> String {
    let (max_length, characters) =
        (((f64::from(width) / CHARACTER_WIDTH) as usize).max(3), Vec::from_iter(text.chars()));
    if characters.len() <= max_length {
        return text.to_owned();
    }
    let (start, end) =
        (&characters[..max_length / 2], &characters[characters.len() - (max_length - 1) / 2..]);
    start.iter().chain(&['…']).chain(end).collect()
}

/// A linear mapping from a range of values to the pixels from `start` to `end`.
pub(super) struct ChartAxis {
    range: RangedCoordf64,
    pub start: i32,
    pub end: i32,
}

impl ChartAxis {
    /// Creates an axis that spans `values`, with 4% padding.
    pub fn from_values(values: impl Iterator<Item = f64>, start: i32, end: i32) -> Self {
        let finite = values.filter(|value| value.abs() < 1e100);
        let (low, high) = finite
            .map(|v| (v, v))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or((0.0, 1.0));
        let padding = ((high - low) * 0.04).max(high.abs() * 1e-4).max(1e-6);
        Self { range: (low - padding..high + padding).into(), start, end }
    }

    pub fn to_pixel(&self, value: f64) -> i32 {
        let range = self.range.range();
        self.range.map(&value.clamp(range.start, range.end), (self.start, self.end))
    }

    pub fn contains(&self, value: f64) -> bool {
        self.range.range().contains(&value)
    }

    /// Returns round tick values at least `spacing` pixels apart, with their labels.
    pub fn compute_ticks(&self, spacing: i32) -> Vec<(f64, String)> {
        let values =
            self.range.key_points(((self.end - self.start).abs() / spacing).max(3) as usize);
        let step = values.windows(2).map(|pair| pair[1] - pair[0]).next().unwrap_or(0.001);
        let decimals = (-libm::log10(step * 1.0001).floor()).max(0.0) as usize;
        values
            .into_iter()
            .map(|value| (value, format!("{:.decimals$}", value + step * 1e-9)))
            .collect()
    }
}

/// A drawing area, and the SVG of its tooltips.
pub(super) struct SvgCanvas<'a> {
    area: DrawingArea<SVGBackend<'a>, Shift>,
    theme: ChartTheme,
    tooltips: String,
}

/// Returns the SVG that `draw` produces on a canvas of `height` pixels.
pub(super) fn render_canvas(
    style: &ChartStyle,
    height: i32,
    description: &str,
    draw: impl FnOnce(&mut SvgCanvas),
) -> String {
    let mut svg = String::new();
    let tooltips = {
        let area = SVGBackend::with_string(&mut svg, (style.clamped_width() as u32, height as u32))
            .into_drawing_area();
        let mut canvas = SvgCanvas { area, theme: style.theme, tooltips: String::new() };
        draw(&mut canvas);
        canvas.area.present().expect(INFALLIBLE_DRAW_MESSAGE);
        canvas.tooltips
    };
    let labelled = format!(
        "<svg role=\"img\" aria-label=\"{}\"",
        escape_html(&strip_control_chars(description))
    );
    svg.replacen("<svg", &labelled, 1).replace("</svg>", &format!("{tooltips}</svg>"))
}

impl SvgCanvas<'_> {
    fn resolve_colour(&self, role: ColourRole) -> RGBColor {
        let theme = &self.theme;
        let [red, green, blue] = match role {
            ColourRole::Foreground => theme.foreground,
            ColourRole::Muted => theme.muted,
            ColourRole::Grid => theme.grid,
            ColourRole::Background => theme.background,
            ColourRole::Series(index) => theme.series[index % theme.series.len()],
            ColourRole::Shade(shade) => std::array::from_fn(|channel| {
                let (background, saturated) =
                    (i32::from(theme.background[channel]), i32::from(theme.series[0][channel]));
                (background + (saturated - background) * i32::from(shade) / 255) as u8
            }),
        };
        RGBColor(red, green, blue)
    }

    pub fn draw_text(&self, text: &str, position: PixelPosition, anchor: HPos, role: ColourRole) {
        let style = (FONT, FONT_SIZE)
            .into_font()
            .color(&self.resolve_colour(role))
            .pos(Pos::new(anchor, VPos::Center));
        self.area
            .draw_text(&strip_control_chars(text), &style, position)
            .expect(INFALLIBLE_DRAW_MESSAGE);
    }

    pub fn draw_line(&self, points: &[PixelPosition], role: ColourRole, width: u32) {
        self.area
            .draw(&PathElement::new(points, self.resolve_colour(role).stroke_width(width)))
            .expect(INFALLIBLE_DRAW_MESSAGE);
    }

    pub fn draw_dashed_line(&self, points: &[PixelPosition], role: ColourRole) {
        let style = self.resolve_colour(role).stroke_width(1);
        self.area
            .draw(&plotters::element::DashedPathElement::new(points.to_vec(), 5, 4, style))
            .expect(INFALLIBLE_DRAW_MESSAGE);
    }

    pub fn fill_rectangle(&self, corners: [PixelPosition; 2], role: ColourRole) {
        self.area
            .draw(&Rectangle::new(corners, self.resolve_colour(role).filled()))
            .expect(INFALLIBLE_DRAW_MESSAGE);
    }

    pub fn draw_marker(&self, (x, y): PixelPosition, shape: MarkerShape, role: ColourRole) {
        let colour = self.resolve_colour(role);
        let circle = |radius: i32, style: ShapeStyle| {
            self.area.draw(&Circle::new((x, y), radius, style)).expect(INFALLIBLE_DRAW_MESSAGE)
        };
        match shape {
            MarkerShape::Dot => circle(5, colour.filled()),
            MarkerShape::SmallDot => circle(3, colour.mix(0.75).filled()),
            MarkerShape::Ring => {
                circle(4, self.resolve_colour(ColourRole::Background).filled());
                circle(4, colour.stroke_width(2));
            }
            MarkerShape::Diamond => {
                let corners = [(x - 6, y), (x, y - 6), (x + 6, y), (x, y + 6)];
                self.area
                    .draw(&Polygon::new(corners, colour.filled()))
                    .expect(INFALLIBLE_DRAW_MESSAGE);
            }
            MarkerShape::Tick => self.draw_line(&[(x, y - 8), (x, y + 8)], role, 2),
            MarkerShape::Bar => self.fill_rectangle([(x - 6, y - 2), (x + 6, y + 1)], role),
        }
    }

    /// Adds `text` as the tooltip of the rectangle with the given corners.
    pub fn add_tooltip(&mut self, [(left, top), (right, bottom)]: [PixelPosition; 2], text: &str) {
        self.tooltips += &format!(
            "<rect class=\"hint\" x=\"{left}\" y=\"{top}\" width=\"{}\" height=\"{}\" fill=\"none\" \
             pointer-events=\"all\"><title>{}</title></rect>\n",
            (right - left).max(0),
            (bottom - top).max(0),
            escape_html(&strip_control_chars(text))
        );
    }

    pub fn add_point_tooltip(&mut self, (x, y): PixelPosition, text: &str) {
        self.add_tooltip([(x - 7, y - 7), (x + 7, y + 7)], text);
    }

    /// Draws grid lines from `top` to `bottom`, with the tick labels and `title` below.
    pub fn draw_bottom_axis(
        &self,
        axis: &ChartAxis,
        ticks: &[(f64, String)],
        (top, bottom): (i32, i32),
        title: &str,
    ) {
        for (value, label) in ticks {
            let x = axis.to_pixel(*value);
            self.draw_line(&[(x, top), (x, bottom)], ColourRole::Grid, 1);
            self.draw_text(label, (x, bottom + 13), HPos::Center, ColourRole::Muted);
        }
        let width = self.area.dim_in_pixel().0 as i32;
        let title = elide_text(title, width);
        let middle = axis.start.midpoint(axis.end).min(width - estimate_text_width(&title) / 2);
        self.draw_text(
            &title,
            (middle, bottom + 13 + LINE_HEIGHT),
            HPos::Center,
            ColourRole::Muted,
        );
    }
}

/// The height that [`SvgCanvas::draw_bottom_axis`] takes under the plot.
pub(super) const AXIS_HEIGHT: i32 = 2 * LINE_HEIGHT + 4;

/// The legend above a chart, wrapped to its width.
pub(super) struct ChartLegend(Vec<(PixelPosition, String, MarkerShape, ColourRole)>);

impl ChartLegend {
    pub fn new<'a>(
        style: &ChartStyle,
        entries: impl Iterator<Item = (&'a str, MarkerShape, ColourRole)>,
    ) -> Self {
        const MARKER_WIDTH: i32 = 30;
        let (mut x, mut y) = (0, LINE_HEIGHT / 2);
        let positioned = entries.map(|(name, shape, role)| {
            let name = elide_text(name, style.clamped_width() - MARKER_WIDTH);
            let width = estimate_text_width(&name) + MARKER_WIDTH;
            if x > 0 && x + width > style.clamped_width() {
                (x, y) = (0, y + LINE_HEIGHT);
            }
            x += width;
            ((x - width + 8, y), name, shape, role)
        });
        Self(positioned.collect())
    }

    pub fn height(&self) -> i32 {
        self.0.last().map_or(4, |((_, y), ..)| y + LINE_HEIGHT)
    }

    pub fn draw(&self, canvas: &SvgCanvas) {
        for ((x, y), name, shape, role) in &self.0 {
            canvas.draw_marker((*x, *y), *shape, *role);
            canvas.draw_text(name, (x + 11, *y), HPos::Left, ColourRole::Muted);
        }
    }
}
