//! Frames for spectral clustering: eigenvectors, the spectral embedding, and k-means iterations.

use super::label_colours::LabelColours;
use super::{RecordedRun, StepFrames};
use crate::detect::Step;
use crate::graph::Communities;
use crate::layout::CommunityColouring;
use crate::lesson::FigureValue;
use crate::lesson::animation::{
    AnimationChart, AnimationFrame, LONG_FRAME_MS, MEDIUM_FRAME_MS, build_scatter_series,
};
use crate::lesson::diagram::{DIAGRAM_SIZE, EmphasisLevel, GraphDiagram};
use crate::lesson::node_layout::PcaProjection;
use crate::lesson::number_format::format_decimal;
use crate::report::chart::{AxisScale, ColourRole, DataPoint, DataSeries, LineStyle, XyPlot};
use crate::report::figures::{ChartData, ReportFigure};
use crate::util::text::format_count;

/// The maximum number of eigenvectors, after the first, that get their own frame.
const MAX_EIGENVECTOR_FRAMES: usize = 4;
const EMBEDDED_RADIUS: f32 = 6.0;

fn plot_eigenvalues(eigenvalues: &[f64]) -> ReportFigure {
    let points = (0..).zip(eigenvalues).map(|(index, &y): (u32, _)| {
        let tooltip = format!("eigenvalue {}: {}", index + 1, format_decimal(y, 3));
        DataPoint { x: index.into(), y, interval: None, tooltip }
    });
    let plot = XyPlot {
        x_title: "eigenvector".into(),
        y_title: "eigenvalue".into(),
        scale: AxisScale::Categorical(
            (1..=eigenvalues.len()).map(|index| index.to_string()).collect(),
        ),
        series: vec![DataSeries {
            line_style: LineStyle::Dashed,
            ..build_scatter_series(points.collect(), ColourRole::Series(0))
        }],
    };
    ReportFigure::new("The leading eigenvalues", "", ChartData::XyPlot(plot))
}

/// Shows each node's coordinate on `axis`, with its sign as colour and its magnitude as size.
fn build_eigenvector_frame(
    run: &RecordedRun,
    positions: &[Vec<f32>],
    axis: usize,
    eigenvalue: f64,
) -> AnimationFrame {
    let value = |node: u32| positions[node as usize].get(axis).copied();
    let sign = |node| Vec::from_iter(value(node).map(|value| u32::from(value < 0.0)));
    let mut diagram = run.scene.base_diagram.clone().with_colours(sign);
    for (node, diagram_node) in (0..).zip(&mut diagram.nodes) {
        diagram_node.radius *= 0.3 + 0.9 * value(node).map_or(0.0, f32::abs).sqrt();
        diagram_node.text = if diagram_node.radius < 9.0 && !diagram_node.text.is_empty() {
            " ".into()
        } else {
            diagram_node.text.clone()
        };
    }
    let explanation = format!(
        "Eigenvector {}, with eigenvalue {}, assigns each node a value: blue is positive, orange \
         is negative, and size shows the magnitude. Neighbours have similar values, so the sign \
         splits the graph where few edges are cut.",
        axis + 1,
        format_decimal(eigenvalue, 3)
    );
    AnimationFrame { duration_ms: LONG_FRAME_MS, ..run.build_intro_frame(diagram, explanation) }
}

/// Places the nodes at their projected coordinates. Nodes of small components are not embedded, and
/// are drawn in a corner.
fn build_embedding_diagram(
    run: &RecordedRun,
    positions: &[Vec<f32>],
    projection: &PcaProjection,
) -> GraphDiagram {
    let mut diagram = run
        .scene
        .base_diagram
        .clone()
        .with_emphasis(|_| EmphasisLevel::Normal, |_| EmphasisLevel::Faded);
    for (diagram_node, position) in diagram.nodes.iter_mut().zip(positions) {
        (diagram_node.radius, diagram_node.text) =
            (diagram_node.radius.min(EMBEDDED_RADIUS), " ".to_owned());
        if position.is_empty() {
            (diagram_node.position, diagram_node.emphasis) =
                ([EMBEDDED_RADIUS, DIAGRAM_SIZE[1] - EMBEDDED_RADIUS], EmphasisLevel::Faded);
        } else {
            diagram_node.position = projection.project_point(position);
        }
    }
    diagram
}

fn describe_embedding(dimension_count: usize) -> String {
    let projection_text =
        if dimension_count > 2 { " and projected onto two principal components" } else { "" };
    format!(
        "Each node moves to its point in the spectral embedding: its values in the {}, normalised \
         to unit length{projection_text}. Nodes of one community are now close together.",
        format_count(dimension_count, "eigenvector", "eigenvectors")
    )
}

fn describe_k_means_step(
    previous_labels: Option<&Vec<u32>>,
    labels: &[u32],
    centre_count: usize,
) -> String {
    let Some(previous_labels) = previous_labels else {
        let centre_count_text = format_count(centre_count, "centre", "centres");
        return format!(
            "k-means picks {centre_count_text} far apart, and assigns each node to the nearest."
        );
    };
    let change_text =
        match previous_labels.iter().zip(labels).filter(|(old, new)| old != new).count() {
            0 => "No assignment changes.".to_owned(),
            count => format!(
                "{} to another centre.",
                format_count(count, "node is reassigned", "nodes are reassigned")
            ),
        };
    format!("Each centre moves to the mean of its nodes. {change_text}")
}

pub fn build_frames(run: &RecordedRun) -> StepFrames {
    let (scene, k) = (run.scene, run.detection.diagnostic("k").unwrap_or(0.0) as usize);
    let introduction = format!(
        "Spectral clustering looks for {}. It starts with the leading eigenvectors of the \
         normalised adjacency matrix, whose eigenvalues the chart shows. The first mostly reflects \
         the degrees, and does not split the graph.",
        format_count(k, "community", "communities")
    );
    let (mut frames, values) = (
        vec![run.build_intro_frame(scene.base_diagram.clone(), introduction)],
        vec![FigureValue::from_count("k", k)],
    );
    let Some(Step::Embedded { eigenvalues, positions }) = run.steps.first() else {
        let communities = &run.detection.communities;
        let reason =
            "The graph has at least that many large components, so no embedding is computed.";
        frames.push(run.build_final_frame(
            scene.build_coloured_diagram(
                communities,
                &CommunityColouring::from_size_order(communities),
            ),
            reason,
        ));
        return (frames, None, values);
    };
    let axes = eigenvalues.iter().enumerate().skip(1).take(MAX_EIGENVECTOR_FRAMES);
    frames.extend(
        axes.map(|(axis, &eigenvalue)| build_eigenvector_frame(run, positions, axis, eigenvalue)),
    );
    let embedded_positions = positions.iter().filter(|position| !position.is_empty());
    let projection =
        PcaProjection::fit(&Vec::from_iter(embedded_positions.map(Vec::as_slice)), 1.0);
    let embedding_diagram = build_embedding_diagram(run, positions, &projection);
    frames.push(AnimationFrame {
        duration_ms: LONG_FRAME_MS,
        ..run.build_intro_frame(embedding_diagram.clone(), describe_embedding(eigenvalues.len()))
    });

    let rounds = run.steps.iter().filter_map(|step| match step {
        Step::Clustered { centres, labels } => Some((centres, labels)),
        _ => None,
    });
    let (colours, mut previous_labels) =
        (LabelColours::new(rounds.clone().map(|round| round.1)), None);
    let mut last_round = None;
    for (centres, labels) in rounds {
        if last_round.replace((centres, labels)) == Some((centres, labels)) {
            continue;
        }
        let mut diagram = colours.apply_to_diagram(embedding_diagram.clone(), labels);
        let projected_centres = (0..).zip(centres).map(|(label, centre)| {
            (projection.project_point(centre), colours.get_colour_index(label))
        });
        diagram.centres = projected_centres.collect();
        let explanation =
            describe_k_means_step(previous_labels.replace(labels), labels, centres.len());
        frames.push(run.build_frame(
            diagram,
            explanation,
            Communities::from_labels(labels),
            MEDIUM_FRAME_MS,
        ));
    }
    let final_diagram = colours.apply_to_diagram(
        scene.base_diagram.clone(),
        previous_labels.expect("k-means takes at least one step"),
    );
    frames.push(run.build_final_frame(
        final_diagram,
        "k-means has converged, and its clusters are the communities.",
    ));
    (frames, Some(AnimationChart::Static(plot_eigenvalues(eigenvalues))), values)
}
