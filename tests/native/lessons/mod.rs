//! Lessons, their figures, and the site manifest.

mod animations;
mod drawings;
mod files;
mod markup;

use commlab::Result;
use commlab::internals::{FigureRenderer, Lesson, LessonPart, RenderedFigure};
use commlab::progress::Unwatched;

/// Renders a figure named `f`, declared by `figure_toml`, with `control_values`.
fn render_figure(
    renderer: &mut FigureRenderer,
    figure_toml: &str,
    control_values: &[(&str, &str)],
) -> Result<RenderedFigure> {
    let lesson = Lesson::parse("test.md", &format!("# Test\n```figure f\n{figure_toml}\n```"))?;
    let control_values =
        control_values.iter().map(|(key, value)| (format!("f.{key}"), value.to_string()));
    match &lesson.parts[0] {
        LessonPart::Figure(figure) => {
            renderer.render_figure(figure, &control_values.collect(), None, &mut Unwatched)
        }
        other => panic!("{other:?}"),
    }
}

fn get_numeric_value(rendered: &RenderedFigure, name: &str) -> f64 {
    rendered.find_value(name).unwrap_or_else(|| panic!("no value {name}")).number.unwrap()
}
