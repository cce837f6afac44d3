//! Requests that parse a site's manifest and lessons, and render figures.

use serde::{Deserialize, Serialize};

use super::dispatch::WorkerRequest;
use super::message::NamedBlob;
use super::state::{WorkerState, read_blob};
use crate::io::read_text;
use crate::lesson::{ControlValues, FigureSpec, Lesson, RenderedFigure, SITE_PREFIX, SiteManifest};
use crate::progress::Progress;
use crate::{Error, Result};

fn read_blob_text(file: &NamedBlob) -> Result<String> {
    let text = read_text(&read_blob(file)?.to_vec()[..]);
    text.map_err(|error| Error::from_io(&file.name, "cannot be read", &error))
}

/// Parses the attached manifest.
#[derive(Serialize, Deserialize)]
pub struct ManifestParseRequest;

impl WorkerRequest for ManifestParseRequest {
    const NAME: &str = "parse-site-manifest";
    type Output = SiteManifest;

    fn run(self, state: &mut WorkerState, _: &mut dyn Progress) -> Result<SiteManifest> {
        let file = state.first_attachment()?;
        SiteManifest::parse(&file.name, &read_blob_text(file)?)
    }
}

/// Parses the attached lesson.
#[derive(Serialize, Deserialize)]
pub struct LessonParseRequest;

impl WorkerRequest for LessonParseRequest {
    const NAME: &str = "parse-lesson";
    /// The lesson, and the names of the site datasets that its figures use by default.
    type Output = (Lesson, Vec<String>);

    fn run(self, state: &mut WorkerState, _: &mut dyn Progress) -> Result<Self::Output> {
        let file = state.first_attachment()?;
        let lesson = Lesson::parse(&file.name, &read_blob_text(file)?)?;
        let required_datasets = lesson
            .figures()
            .filter_map(|figure| figure.resolve_required_dataset(&ControlValues::new()).ok()?);
        let names =
            required_datasets.filter_map(|name| name.strip_prefix(SITE_PREFIX).map(str::to_owned));
        let names = names.collect();
        Ok((lesson, names))
    }
}

/// Renders a lesson figure.
#[derive(Serialize, Deserialize)]
pub struct FigureRenderRequest {
    pub figure: FigureSpec,
    /// The control values in the student's URL.
    pub control_values: ControlValues,
    /// The figure's name for the attached dataset, if one is attached.
    pub dataset_name: Option<String>,
}

/// The output of [`FigureRenderRequest`].
#[derive(Serialize, Deserialize)]
pub enum FigureRenderResponse {
    Rendered(Box<RenderedFigure>),
    /// The request must be resent with this dataset attached, or with none for `None`.
    DatasetRequired(Option<String>),
}

impl WorkerRequest for FigureRenderRequest {
    const NAME: &str = "render-figure";
    type Output = FigureRenderResponse;

    fn run(
        self,
        state: &mut WorkerState,
        progress: &mut dyn Progress,
    ) -> Result<FigureRenderResponse> {
        let required_dataset = self.figure.resolve_required_dataset(&self.control_values)?;
        if required_dataset != self.dataset_name {
            return Ok(FigureRenderResponse::DatasetRequired(required_dataset));
        }
        let dataset = required_dataset.map(|_| state.load_dataset()).transpose()?;
        let rendered = state.renderer.render_figure(
            &self.figure,
            &self.control_values,
            dataset.as_ref(),
            progress,
        )?;
        Ok(FigureRenderResponse::Rendered(rendered.into()))
    }
}
