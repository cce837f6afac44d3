//! A sequence of frames, which `steps` and `prediction` figures play.

use std::rc::Rc;

use super::diagram::GraphDiagram;
use super::scene::FigureScene;
use super::{FigureValue, PlaybackState, RenderedFigure};
use crate::graph::Communities;
use crate::report::chart::{ColourRole, DataPoint, DataSeries, LineStyle, MarkerShape, XyPlot};
use crate::report::figures::{ChartData, ReportFigure};
use crate::util::text::capitalize_first_letter;

/// Duration of a repetitive frame, in milliseconds.
pub const SHORT_FRAME_MS: u32 = 650;
/// Duration of a frame with large movements, in milliseconds.
pub const MEDIUM_FRAME_MS: u32 = 1_700;
/// Duration of a frame with a long explanation, in milliseconds.
pub const LONG_FRAME_MS: u32 = 3_500;

pub struct AnimationFrame {
    pub diagram: GraphDiagram,
    pub explanation: String,
    /// The communities at this step.
    pub communities: Communities,
    /// Every frame of an animation has the same metric names.
    pub metrics: Vec<FigureValue>,
    pub duration_ms: u32,
}

/// The chart beside an animation.
pub enum AnimationChart {
    /// Plots the frame metric with this name against the step.
    Metric(&'static str),
    Static(ReportFigure),
}

pub struct Animation {
    pub scene: Rc<FigureScene>,
    pub title: String,
    pub frames: Vec<AnimationFrame>,
    pub chart: Option<AnimationChart>,
    /// Values that are the same for all frames.
    pub values: Vec<FigureValue>,
}

/// Builds an unnamed series of dots without a connecting line.
pub fn build_scatter_series(points: Vec<DataPoint>, colour_role: ColourRole) -> DataSeries {
    DataSeries {
        name: String::new(),
        colour: colour_role,
        line_style: LineStyle::None,
        shape: Some(MarkerShape::Dot),
        points,
    }
}

impl Animation {
    /// Renders the frame at index `step`, or the last frame if `step` is out of range.
    pub fn render_frame(&self, step: u32) -> RenderedFigure {
        let last_step = self.frames.len() as u32 - 1;
        let (step, last_frame) = (step.min(last_step), &self.frames[last_step as usize]);
        let AnimationFrame { diagram, explanation, communities, metrics, duration_ms } =
            &self.frames[step as usize];
        let final_values = last_frame.metrics.iter().cloned();
        let final_values = final_values
            .map(|value| FigureValue { name: format!("final-{}", value.name), ..value });
        let step_values = [
            FigureValue::from_count("step", step as usize),
            FigureValue::from_count("steps", last_step as usize),
        ];
        RenderedFigure {
            panels: vec![self.scene.build_panel(
                &self.title,
                diagram,
                communities,
                metrics.clone(),
            )],
            explanation: explanation.clone(),
            chart: self.chart.as_ref().map(|chart| match chart {
                AnimationChart::Metric(name) => self.plot_metric_history(name, step),
                AnimationChart::Static(figure) => figure.clone(),
            }),
            values: metrics
                .iter()
                .chain(&self.values)
                .cloned()
                .chain(final_values)
                .chain(step_values)
                .collect(),
            playback: Some(PlaybackState { step, last_step, duration_ms: *duration_ms }),
            ..RenderedFigure::default()
        }
    }

    fn plot_metric_history(&self, name: &str, step: u32) -> ReportFigure {
        let metrics = self.frames.iter().map(|frame| frame.metrics.iter().find(|v| v.name == name));
        let label = metrics.clone().flatten().next().map_or(name, |value| &value.label);
        let points = (0..).zip(metrics).filter_map(|(index, value): (u32, _)| {
            let tooltip = format!("step {index}: {label} {}", value?.text);
            Some(DataPoint { x: index.into(), y: value?.number?, interval: None, tooltip })
        });
        let all_points: Vec<DataPoint> = points.collect();
        let past_points = all_points.iter().filter(|point| point.x <= step.into());
        let past_points: Vec<DataPoint> =
            past_points.map(|point| DataPoint { tooltip: String::new(), ..*point }).collect();
        let current_point = past_points.last().filter(|point| point.x == f64::from(step)).cloned();
        let build_line_series = |points, colour_role, line_style| DataSeries {
            line_style,
            shape: None,
            ..build_scatter_series(points, colour_role)
        };
        let series = vec![
            build_line_series(all_points, ColourRole::Muted, LineStyle::Dashed),
            build_line_series(past_points, ColourRole::Series(0), LineStyle::Solid),
            build_scatter_series(Vec::from_iter(current_point), ColourRole::Series(0)),
        ];
        let plot =
            XyPlot { x_title: "step".into(), y_title: label.into(), series, ..XyPlot::default() };
        ReportFigure::new(
            format!("{} by step", capitalize_first_letter(label)),
            "",
            ChartData::XyPlot(plot),
        )
    }
}
