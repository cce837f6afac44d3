//! Lessons: Markdown with interactive figures and questions, and the manifest of their site.
//!
//! [`SiteManifest`] and [`Lesson`] parse the files. A [`FigureRenderer`] turns a [`FigureSpec`] and
//! the reader's [`ControlValues`] into a [`RenderedFigure`], which the web app displays.
//!
//! ```
//! use commlab::internals::{FigureRenderer, Lesson};
//! let text = "# Clubs\n\n```figure club\nkind = 'steps'\ndata = 'sample:karate'\n```";
//! let lesson = Lesson::parse("clubs.md", text)?;
//! let figure = lesson.figures().next().unwrap();
//! let values = [("club.step".into(), "last".into())].into();
//! let rendered = FigureRenderer::default().render_figure(figure, &values, None, &mut |_| Ok(()))?;
//! assert_eq!(rendered.find_value("communities").unwrap().text, "4");
//! # Ok::<(), commlab::Error>(())
//! ```

mod animation;
mod control;
mod diagram;
mod document;
mod drawing;
mod figure_spec;
mod figures;
mod formula;
mod manifest;
mod markdown;
mod names;
mod node_layout;
mod number_format;
mod question;
mod render_cache;
mod rendered_figure;
mod renderer;
mod scene;
mod steps;
mod toml_block;
mod validate;

pub use control::{ControlValues, DRAWING_KEY, FigureControl, LAST_STEP, STEP_KEY};
pub use diagram::DIAGRAM_SIZE;
pub use document::{Lesson, LessonPart};
pub use drawing::GraphDrawing;
pub use figure_spec::{CURRENT_DATASET, DEFAULT_LESSON_SAMPLE, FigureSpec, SandboxTool};
pub use manifest::{MANIFEST_FILE, SITE_PREFIX, SiteDataset, SiteManifest};
pub use question::{AnswerResult, LessonQuestion};
pub use rendered_figure::{FigureValue, GraphPanel, PlaybackState, RenderedFigure, SandboxConfig};
pub use renderer::FigureRenderer;
pub use validate::LessonValidator;
