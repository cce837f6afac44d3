//! Renders a [`FigureSpec`], and caches the intermediate results.

use std::rc::Rc;
use std::sync::Arc;

use super::animation::Animation;
use super::figure_spec::{FigureKind, ResolvedFigureSpec, SANDBOX_PREFIX};
use super::figures::{communities, compare, prediction, sandbox};
use super::render_cache::RenderCache;
use super::scene::{FigureScene, MAX_DIAGRAM_GRAPH_SIZE, check_graph_size};
use super::{
    CURRENT_DATASET, ControlValues, DRAWING_KEY, FigureSpec, FigureValue, GraphDrawing, LAST_STEP,
    RenderedFigure, SITE_PREFIX, STEP_KEY, steps,
};
use crate::data::{self, Dataset, Limits, SAMPLE_PREFIX, add_synthetic_suffix};
use crate::io::Request;
use crate::progress::Progress;
use crate::report::chart::DataSeries;
use crate::util::text::format_count;
use crate::{Error, ErrorKind, Result};

const DRAWN_PREFIX: &str = "drawn:";

/// Renders figures. Reuse one instance: its caches make each further step of an animation cheap.
#[derive(Default)]
pub struct FigureRenderer {
    samples: RenderCache<HashedDataset>,
    /// The most recently provided dataset, kept so that it is hashed only once.
    provided_dataset: Option<Rc<HashedDataset>>,
    scenes: RenderCache<FigureScene>,
    animations: RenderCache<Animation>,
    curves: RenderCache<Vec<DataSeries>>,
    comparisons: RenderCache<RenderedFigure>,
}

/// A dataset with a hash of its contents, which serves as a cache key.
struct HashedDataset {
    key: String,
    data: Arc<Dataset>,
}

impl HashedDataset {
    fn new(data: Arc<Dataset>) -> Self {
        let bytes = postcard::to_stdvec(&data).expect("a dataset is serializable");
        Self { key: xxhash_rust::xxh3::xxh3_128(&bytes).to_string(), data }
    }
}

/// The resolved `data` of a figure.
enum FigureDataSource {
    Dataset(Rc<HashedDataset>),
    Drawing(GraphDrawing),
}

impl FigureDataSource {
    fn to_cache_key(&self) -> String {
        match self {
            Self::Dataset(hashed) => hashed.key.clone(),
            Self::Drawing(drawing) => drawing.to_string(),
        }
    }

    fn to_dataset(&self) -> Arc<Dataset> {
        match self {
            Self::Dataset(hashed) => hashed.data.clone(),
            Self::Drawing(drawing) => FigureScene::from_drawing(drawing).data,
        }
    }
}

impl FigureSpec {
    /// Returns the dataset that the caller must provide for rendering, if any: [`CURRENT_DATASET`],
    /// or the name of a site dataset with its [`SITE_PREFIX`].
    ///
    /// # Errors
    ///
    /// Returns an error if the figure's TOML is invalid with these `control_values`.
    pub fn resolve_required_dataset(
        &self,
        control_values: &ControlValues,
    ) -> Result<Option<String>> {
        let data = self.sandbox.as_deref().unwrap_or(self).resolve_controls(control_values)?.data;
        Ok((data == CURRENT_DATASET || data.starts_with(SITE_PREFIX)).then_some(data))
    }
}

/// The arguments of one [`FigureRenderer::render_figure`] call.
struct RenderContext<'a> {
    figure: &'a FigureSpec,
    control_values: &'a ControlValues,
    provided_dataset: Option<&'a Arc<Dataset>>,
}

impl FigureRenderer {
    /// Renders `figure` with `control_values`. `provided_dataset` is the dataset that
    /// [`FigureSpec::resolve_required_dataset`] names.
    ///
    /// # Errors
    ///
    /// Returns an error if a key of the figure is invalid, if the dataset is unsuitable or too
    /// large, or if `progress` cancels.
    pub fn render_figure(
        &mut self,
        figure: &FigureSpec,
        control_values: &ControlValues,
        provided_dataset: Option<&Arc<Dataset>>,
        progress: &mut dyn Progress,
    ) -> Result<RenderedFigure> {
        let result = self.render_figure_by_kind(
            &RenderContext { figure, control_values, provided_dataset },
            progress,
        );
        let mut rendered = result.map_err(|error| match error.kind() {
            // The reader may have opened or drawn the data, so the lesson's line would mislead.
            ErrorKind::Data => error,
            _ => figure.add_error_location(error),
        })?;
        for control in &figure.controls {
            let (value, label) = figure.find_selected_option(control, control_values);
            let number = value.parse().ok();
            rendered.values.retain(|value| value.name != control.name);
            rendered
                .values
                .insert(0, FigureValue { number, ..FigureValue::from_text(&control.name, label) });
        }
        Ok(rendered)
    }

    fn render_figure_by_kind(
        &mut self,
        context: &RenderContext,
        progress: &mut dyn Progress,
    ) -> Result<RenderedFigure> {
        let figure_spec = context.figure.resolve_controls(context.control_values)?;
        let data_source = self.resolve_data_source(context, &figure_spec, progress)?;
        let (key, mut data) = (
            format!("{}\n{}", data_source.to_cache_key(), figure_spec.text),
            data_source.to_dataset(),
        );
        let mut rendered = match context.figure.kind {
            FigureKind::Communities => {
                let mut rendered = communities::render_figure(
                    &*self.get_or_build_scene(&data_source)?,
                    &figure_spec,
                )?;
                rendered.chart = self.render_curve_chart(context, &figure_spec, progress)?;
                rendered
            }
            FigureKind::Steps | FigureKind::Prediction => {
                if context.figure.kind == FigureKind::Steps {
                    steps::validate_animation_graph(&data.graph)?;
                }
                let scene = self.get_or_build_scene(&data_source)?;
                let animation =
                    self.animations.get_or_try_insert_with(key, || match context.figure.kind {
                        FigureKind::Steps => steps::build_animation(
                            scene,
                            &figure_spec.detector(),
                            figure_spec.seed(),
                        ),
                        _ => prediction::build_animation(scene, &figure_spec, progress),
                    })?;
                animation.render_frame(resolve_step(context, &figure_spec))
            }
            FigureKind::Sandbox => {
                let initial_drawing = self.build_initial_drawing(data_source)?;
                let drawing = parse_edited_drawing(context)?.unwrap_or(initial_drawing.clone());
                data = if drawing.to_graph() == data.graph {
                    data
                } else {
                    FigureScene::from_drawing(&drawing).data
                };
                sandbox::render_figure(initial_drawing, &drawing, &figure_spec)?
            }
            FigureKind::Compare => {
                let compare = || compare::render_figure(data.clone(), &figure_spec, progress);
                RenderedFigure::clone(&*self.comparisons.get_or_try_insert_with(key, compare)?)
            }
        };
        rendered.data_description = describe_dataset(&data);
        rendered.values.push(FigureValue::from_count("nodes", data.graph.node_count()));
        rendered.values.push(FigureValue::from_count("edges", data.graph.edge_count()));
        Ok(rendered)
    }

    fn resolve_data_source(
        &mut self,
        context: &RenderContext,
        figure_spec: &ResolvedFigureSpec,
        progress: &mut dyn Progress,
    ) -> Result<FigureDataSource> {
        if let Some(figure) = &context.figure.sandbox {
            let context = RenderContext { figure, ..*context };
            let sandbox_source = self.resolve_data_source(
                &context,
                &figure.resolve_controls(context.control_values)?,
                progress,
            )?;
            return parse_edited_drawing(&context)?
                .map_or_else(|| self.build_initial_drawing(sandbox_source), Ok)
                .map(FigureDataSource::Drawing);
        }
        if let Some(code) = figure_spec.data.strip_prefix(DRAWN_PREFIX) {
            return code.parse().map(FigureDataSource::Drawing);
        }
        if let Some(spec) = Request::new(&figure_spec.data).parse_sample_spec()? {
            let generate_sample =
                || Ok(HashedDataset::new(data::sample(&spec, &Limits::BROWSER, progress)?.into()));
            return self
                .samples
                .get_or_try_insert_with(figure_spec.data.clone(), generate_sample)
                .map(FigureDataSource::Dataset);
        }
        let required = context.figure.resolve_required_dataset(context.control_values)?;
        let data = required.and(context.provided_dataset).ok_or_else(|| {
            Error::Setting(format!(
                "data is \"{}\", but must be {CURRENT_DATASET} or start with {SAMPLE_PREFIX}, \
                 {SITE_PREFIX}, {DRAWN_PREFIX} or {SANDBOX_PREFIX}. A file must be listed in the \
                 manifest first",
                figure_spec.data
            ))
        })?;
        self.provided_dataset.take_if(|cached| !Arc::ptr_eq(&cached.data, data));
        let hashed =
            self.provided_dataset.get_or_insert_with(|| HashedDataset::new(data.clone()).into());
        Ok(FigureDataSource::Dataset(hashed.clone()))
    }

    fn get_or_build_scene(&mut self, data_source: &FigureDataSource) -> Result<Rc<FigureScene>> {
        match data_source {
            FigureDataSource::Dataset(_) => {
                self.scenes.get_or_try_insert_with(data_source.to_cache_key(), || {
                    FigureScene::new(data_source.to_dataset())
                })
            }
            FigureDataSource::Drawing(drawing) => Ok(FigureScene::from_drawing(drawing).into()),
        }
    }

    fn build_initial_drawing(&mut self, data_source: FigureDataSource) -> Result<GraphDrawing> {
        match data_source {
            FigureDataSource::Drawing(drawing) => Ok(drawing),
            FigureDataSource::Dataset(ref hashed) => {
                check_graph_size(
                    &hashed.data.graph,
                    [GraphDrawing::MAX_NODES, MAX_DIAGRAM_GRAPH_SIZE[1]],
                    "a sandbox",
                )?;
                sandbox::convert_scene_to_drawing(&*self.get_or_build_scene(&data_source)?)
            }
        }
    }

    /// Plots the figure's `curve` value at every position of its slider.
    fn render_curve_chart(
        &mut self,
        context: &RenderContext,
        figure_spec: &ResolvedFigureSpec,
        progress: &mut dyn Progress,
    ) -> Result<Option<crate::report::figures::ReportFigure>> {
        let Some(curve) = &figure_spec.curve else { return Ok(None) };
        let sliders = || context.figure.controls.iter().filter(|control| control.is_slider);
        let slider =
            sliders().find(|slider| slider.name == curve.slider_name).ok_or_else(|| {
                crate::error::make_unknown_name_error(
                    "slider",
                    &curve.slider_name,
                    sliders().map(|control| &*control.name),
                )
            })?;
        let mut resolve_at_value = |renderer: &mut Self, value: &String| {
            let mut control_values = context.control_values.clone();
            control_values.insert(context.figure.format_control_key(&slider.name), value.clone());
            let figure_spec = context.figure.resolve_controls(&control_values)?;
            let data_source = renderer.resolve_data_source(
                &RenderContext { control_values: &control_values, ..*context },
                &figure_spec,
                progress,
            )?;
            Ok::<_, Error>((data_source, figure_spec))
        };
        let (data_source, first_spec) = resolve_at_value(self, &slider.options[0].0)?;
        let mut curves = std::mem::take(&mut self.curves);
        let series = curves.get_or_try_insert_with(
            format!("{}\n{}", data_source.to_cache_key(), first_spec.text),
            || {
                let mut series = Vec::new();
                for (value, _) in &slider.options {
                    let (data_source, figure_spec) = resolve_at_value(self, value)?;
                    communities::add_curve_points(
                        &mut series,
                        &data_source.to_dataset(),
                        &figure_spec,
                        &slider.label,
                        value,
                    )?;
                }
                Ok(series)
            },
        );
        self.curves = curves;
        let current_value = &context.figure.find_selected_option(slider, context.control_values).0;
        Ok(Some(communities::plot_curves(&series?, &curve.value, &slider.label, current_value)))
    }
}

/// Returns the reader's edited drawing of a sandbox, if there is one.
fn parse_edited_drawing(context: &RenderContext) -> Result<Option<GraphDrawing>> {
    context
        .control_values
        .get(&context.figure.format_control_key(DRAWING_KEY))
        .map(|code| code.parse())
        .transpose()
}

fn resolve_step(context: &RenderContext, figure_spec: &ResolvedFigureSpec) -> u32 {
    let initial_step = figure_spec.initial_step();
    match context
        .control_values
        .get(&context.figure.format_control_key(STEP_KEY))
        .or(initial_step.as_ref())
    {
        Some(step) if step == LAST_STEP => u32::MAX,
        step => step.and_then(|step| step.parse().ok()).unwrap_or(0),
    }
}

/// Returns the dataset's title and size, and the source if it is a real sample.
fn describe_dataset(data: &Dataset) -> String {
    let name = data.name.split(':').next().unwrap_or_default();
    let sample = data::list_samples().into_iter().find(|sample| sample.about.name == name);
    let title = sample.map_or(&*data.name, |sample| sample.about.title);
    let title = add_synthetic_suffix(title, data.synthetic);
    let credit = sample.filter(|sample| !sample.synthetic).map_or("", |sample| sample.about.source);
    let nodes = format_count(data.graph.node_count(), "node", "nodes");
    let edges = format_count(data.graph.edge_count(), "edge", "edges");
    format!("{title}: {nodes}, {edges}. {credit}").trim_end().to_owned()
}
