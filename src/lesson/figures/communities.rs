//! The `communities` figure: detectors side by side, and optionally a value against a slider.

use crate::data::{Dataset, GROUND_TRUTH_NAME};
use crate::error::make_unknown_name_error;
use crate::graph::Communities;
use crate::layout::CommunityColouring;
use crate::lesson::animation::build_scatter_series;
use crate::lesson::figure_spec::ResolvedFigureSpec;
use crate::lesson::scene::FigureScene;
use crate::lesson::{FigureValue, RenderedFigure};
use crate::measure::{Agreement, Quality};
use crate::progress::Unwatched;
use crate::report::chart::{ColourRole, DataPoint, DataSeries, LineStyle, XyPlot};
use crate::report::figures::{ChartData, ReportFigure};
use crate::settings::Spec;
use crate::util::text::humanize_name;
use crate::{Error, Result, detect};

const MAX_PANELS: usize = 6;

struct DetectorPanelData {
    title: &'static str,
    communities: Communities,
    notes: Vec<String>,
    values: Vec<FigureValue>,
}

/// Returns the counts, quality metrics and ground-truth agreement of `communities`.
pub fn compute_community_values(data: &Dataset, communities: &Communities) -> Vec<FigureValue> {
    let (node_count, covered) = (data.graph.node_count(), communities.covered_count());
    let largest = communities.iter().next().map_or(0, <[u32]>::len);
    let mut values = vec![
        FigureValue::from_count("communities", communities.len()),
        FigureValue::from_count("largest", largest),
        FigureValue::from_overlap_count(communities),
        FigureValue::from_count("uncovered", node_count - covered).with_label("uncovered nodes"),
    ];
    let quality = Quality::of(&data.graph, communities).named_metrics();
    let agreement = data.truth.as_ref().map(|truth| Agreement::with_truth(communities, truth));
    // Every dataset yields the same value names, so that a lesson's text can rely on them.
    let undefined_agreement = Agreement::between(&Communities::default(), &Communities::default());
    let agreement = agreement.unwrap_or(undefined_agreement).named_metrics();
    for metric in quality.into_iter().chain(agreement) {
        values
            .push(FigureValue::from_metric(metric.key, metric.value.ok()).with_label(metric.title));
    }
    values
}

pub fn require_value(values: &[FigureValue], name: &str) -> Result<FigureValue> {
    let result = values.iter().find(|value| value.name == name).cloned();
    result.ok_or_else(|| {
        make_unknown_name_error("value", name, values.iter().map(|value| &*value.name))
    })
}

fn run_detector(data: &Dataset, spec: &Spec, seed: u64) -> Result<DetectorPanelData> {
    let (title, detection) = if spec.name() == GROUND_TRUTH_NAME {
        let missing_truth_error = || Error::Data("the dataset has no ground truth".to_owned());
        ("Ground truth", data.truth.clone().ok_or_else(missing_truth_error)?.into())
    } else {
        let detection = detect::build(spec)?.detect(&data.graph, seed, &mut Unwatched)?;
        (detect::find_descriptor(spec.name())?.about.title, detection)
    };
    let detect::Detection { communities, notes, .. } = detection;
    Ok(DetectorPanelData {
        title,
        values: compute_community_values(data, &communities),
        communities,
        notes,
    })
}

/// Runs each detector. A panel's title includes the settings if the detector is listed twice.
fn run_detectors(
    data: &Dataset,
    figure_spec: &ResolvedFigureSpec,
) -> Result<Vec<(String, DetectorPanelData)>> {
    let specs = if figure_spec.detectors.is_empty() {
        &[figure_spec.detector()][..]
    } else {
        &figure_spec.detectors
    };
    if specs.len() > MAX_PANELS {
        let count = specs.len();
        return Err(Error::Setting(format!(
            "a figure can show at most {MAX_PANELS} detectors, found {count}"
        )));
    }
    let results = specs.iter().map(|spec| {
        let result = run_detector(data, spec, figure_spec.seed())?;
        let has_duplicate_name =
            specs.iter().filter(|other| other.name() == spec.name()).count() > 1;
        let settings = spec.values().filter(|_| has_duplicate_name);
        let settings: String = settings.map(|(key, value)| format!(", {key} {value}")).collect();
        Ok((format!("{}{settings}", result.title), result))
    });
    results.collect()
}

pub fn render_figure(
    scene: &FigureScene,
    figure_spec: &ResolvedFigureSpec,
) -> Result<RenderedFigure> {
    let results = run_detectors(&scene.data, figure_spec)?;
    let value_names =
        figure_spec.value_names.clone().unwrap_or(vec!["communities".into(), "modularity".into()]);
    // Matching colours to the ground truth keeps them stable while a slider moves.
    let reference = scene.data.truth.as_ref().unwrap_or(&results[0].1.communities);
    let (mut rendered, reference_colours) =
        (RenderedFigure::default(), CommunityColouring::from_size_order(reference));
    for (panel_index, (title, DetectorPanelData { communities, values, notes, .. })) in
        results.iter().enumerate()
    {
        let metrics =
            value_names.iter().map(|name| require_value(values, name)).collect::<Result<_>>()?;
        let diagram = scene.build_coloured_diagram(
            communities,
            &CommunityColouring::match_to_reference(communities, reference, &reference_colours),
        );
        rendered.panels.push(scene.build_panel(title, &diagram, communities, metrics));
        rendered
            .values
            .extend(values.iter().map(|value| value.clone().with_panel_suffix(panel_index)));
        rendered.explanation.extend(notes.iter().map(|note| format!("{title}: {note} ")));
    }
    Ok(rendered)
}

/// Appends to each detector's series its point at `slider_value`. `label` is the slider's label.
pub fn add_curve_points(
    series: &mut Vec<DataSeries>,
    data: &Dataset,
    figure_spec: &ResolvedFigureSpec,
    label: &str,
    slider_value: &str,
) -> Result<()> {
    let (Some(curve), Ok(x)) = (&figure_spec.curve, slider_value.parse()) else { return Ok(()) };
    for (index, (name, result)) in run_detectors(data, figure_spec)?.into_iter().enumerate() {
        let value = require_value(&result.values, &curve.value)?;
        let tooltip = format!(
            "{name}, {} {slider_value}: {} {}",
            label.to_lowercase(),
            value.label,
            value.text
        );
        if index == series.len() {
            let (colour_role, line_style) = match figure_spec
                .detectors
                .get(index)
                .is_some_and(|spec| spec.name() == GROUND_TRUTH_NAME)
            {
                true => (ColourRole::Muted, LineStyle::Dashed),
                false => (
                    ColourRole::Series(
                        series.iter().filter(|curve| curve.colour != ColourRole::Muted).count(),
                    ),
                    LineStyle::Solid,
                ),
            };
            series.push(DataSeries {
                name,
                colour: colour_role,
                line_style,
                shape: None,
                points: Vec::new(),
            });
        }
        series[index].points.extend(value.number.map(|y| DataPoint {
            x,
            y,
            interval: None,
            tooltip,
        }));
    }
    Ok(())
}

/// Plots `series`, the curves of `value_name`, with a marker at `slider_value`.
pub fn plot_curves(
    series: &[DataSeries],
    value_name: &str,
    label: &str,
    slider_value: &str,
) -> ReportFigure {
    let markers = series.iter().map(|curve| {
        let current_points =
            curve.points.iter().filter(|point| slider_value.parse() == Ok(point.x));
        build_scatter_series(
            current_points.map(|point| DataPoint { tooltip: String::new(), ..*point }).collect(),
            curve.colour,
        )
    });
    let metric = require_value(
        &compute_community_values(&Dataset::default(), &Communities::default()),
        value_name,
    );
    let (x, y) = (label.to_lowercase(), metric.map_or(value_name.to_owned(), |value| value.label));
    let title = format!("{} against {x}", humanize_name(&y));
    let series = series.iter().cloned().chain(markers).collect();
    ReportFigure::new(
        title,
        "",
        ChartData::XyPlot(XyPlot { x_title: x, y_title: y, series, ..XyPlot::default() }),
    )
}
