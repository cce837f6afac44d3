//! Frames for Louvain: local moves with their modularity gains, and aggregation into super-nodes.

use std::collections::BTreeMap;

use super::label_colours::LabelColours;
use super::{RecordedRun, StepFrames};
use crate::detect::Step;
use crate::graph::{Communities, NONE};
use crate::layout::Point;
use crate::lesson::FigureValue;
use crate::lesson::animation::{AnimationChart, MEDIUM_FRAME_MS, SHORT_FRAME_MS};
use crate::lesson::diagram::{EmphasisLevel, GraphDiagram};
use crate::lesson::node_layout::remove_overlaps;
use crate::lesson::number_format::format_decimal;
use crate::lesson::scene::FigureScene;
use crate::util::text::format_count;

/// Returns each node's label before the first step and after each step. A community keeps its
/// label, and so its colour, when the detector renumbers it.
fn replay_label_history(run: &RecordedRun) -> Vec<Vec<u32>> {
    let mut labels: Vec<u32> = run.scene.graph().nodes().collect();
    // `stable_labels` maps the detector's current labels to the persistent ones.
    let (mut stable_labels, mut history) = (labels.clone(), vec![labels.clone()]);
    for step in &run.steps {
        match step {
            Step::Moved { nodes, to, .. } => {
                if stable_labels[*to as usize] == NONE {
                    let unused_label = (0..).find(|label| !stable_labels.contains(label));
                    stable_labels[*to as usize] =
                        unused_label.expect("there are as many labels as nodes");
                }
                nodes.iter().for_each(|&node| labels[node as usize] = stable_labels[*to as usize]);
            }
            Step::Collapsed { labels: renumbered, .. } => {
                stable_labels.fill(NONE);
                renumbered
                    .iter()
                    .zip(&labels)
                    .for_each(|(&new, &old)| stable_labels[new as usize] = old);
            }
            _ => {}
        }
        history.push(labels.clone());
    }
    history
}

/// Draws the members of each super-node as one circle at their centroid.
fn build_aggregated_diagram(scene: &FigureScene, super_nodes: &[u32]) -> GraphDiagram {
    const MAX_RADIUS: f32 = 44.0;
    let (groups, mut diagram) = (Communities::from_labels(super_nodes), scene.base_diagram.clone());
    let member_nodes = |members: &'_ [u32]| {
        Vec::from_iter(members.iter().map(|&n| &scene.base_diagram.nodes[n as usize]))
    };
    let centroid = |members: &[u32]| {
        [0, 1].map(|axis| {
            member_nodes(members)
                .iter()
                .map(|diagram_node| diagram_node.position[axis])
                .sum::<f32>()
                / members.len() as f32
        })
    };
    let radius = |members: &[u32]| {
        let area: f32 = member_nodes(members)
            .iter()
            .map(|diagram_node| diagram_node.radius * diagram_node.radius)
            .sum();
        area.sqrt().clamp(12.0, MAX_RADIUS)
    };
    let mut positions: Vec<Point> = groups.iter().map(centroid).collect();
    let radii: Vec<f32> = groups.iter().map(radius).collect();
    remove_overlaps(&mut positions, &radii);
    for (members, (position, radius)) in groups.iter().zip(positions.into_iter().zip(radii)) {
        for &node in members {
            let diagram_node = &mut diagram.nodes[node as usize];
            (diagram_node.position, diagram_node.radius) = (position, radius);
            if members.len() > 1 {
                diagram_node.text = format!("×{}", members.len());
                diagram_node.name = format_count(members.len(), "node", "nodes");
                diagram_node.emphasis =
                    if node == members[0] { EmphasisLevel::Normal } else { EmphasisLevel::Hidden };
            }
        }
    }
    let super_edge = |endpoints: [u32; 2]| {
        let [a, b] = endpoints.map(|node| super_nodes[node as usize]);
        (a.min(b), a.max(b))
    };
    let mut widths = BTreeMap::new();
    diagram
        .edges
        .iter()
        .for_each(|edge| *widths.entry(super_edge(edge.endpoints)).or_insert(0.0) += edge.width);
    diagram
        .edges
        .iter_mut()
        .for_each(|edge| edge.width = 1.4 * f32::sqrt(widths[&super_edge(edge.endpoints)]));
    diagram
}

/// Describes a local move. After aggregation (`has_collapsed`), the diagram has no node names, so
/// the target community is described by its size.
fn describe_move(
    scene: &FigureScene,
    moved_nodes: &[u32],
    labels: &[u32],
    gain: f64,
    has_collapsed: bool,
) -> String {
    let graph = scene.graph();
    let is_target_member = |node: &u32| {
        labels[*node as usize] == labels[moved_nodes[0] as usize] && !moved_nodes.contains(node)
    };
    let subject = match moved_nodes {
        [node] => scene.format_node_name_with_prefix("Node", *node),
        _ => format!("A super-node of {} nodes", moved_nodes.len()),
    };
    let edge_count = moved_nodes
        .iter()
        .flat_map(|&node| graph.neighbours(node))
        .filter(|n| is_target_member(n))
        .count();
    let (edge_count_text, target_members) =
        (format_count(edge_count, "edge", "edges"), graph.nodes().filter(is_target_member));
    let action = match (
        target_members.clone().count(),
        target_members.max_by_key(|&node| graph.degree(node)),
    ) {
        (_, None) => "leaves its community and becomes a singleton".to_owned(),
        (1, Some(member)) => format!("joins {}", scene.format_node_name(member)),
        (size, _) if has_collapsed => {
            format!("joins a community of {size} nodes, to which it has {edge_count_text}")
        }
        (size, Some(hub)) => {
            format!(
                "joins the {size} nodes around {}, to which it has {edge_count_text}",
                scene.format_node_name(hub)
            )
        }
    };
    format!(
        "{subject} {action}. Modularity increases by {}, the largest gain among its moves.",
        format_decimal(gain, 4)
    )
}

pub fn build_frames(run: &RecordedRun) -> StepFrames {
    let (scene, history) = (run.scene, replay_label_history(run));
    let (colours, mut level_diagram) =
        (LabelColours::new(history.iter()), scene.base_diagram.clone());
    let introduction = "Every node starts as a singleton community. Louvain visits the nodes in \
                        random order, and moves one whenever that increases modularity.";
    let singletons = Communities::from_labels(&history[0]);
    let mut frames = vec![run.build_frame(
        level_diagram.clone(),
        introduction.to_owned(),
        singletons,
        MEDIUM_FRAME_MS,
    )];
    let (mut move_count, mut aggregation_count) = (0, 0);
    for (step, labels) in run.steps.iter().zip(&history[1..]) {
        let communities = Communities::from_labels(labels);
        match step {
            Step::Moved { nodes, gain, .. } => {
                move_count += 1;
                let is_moved = |node| nodes.contains(&node);
                let is_new_internal_edge = |[a, b]: [u32; 2]| {
                    is_moved(a) != is_moved(b) && labels[a as usize] == labels[b as usize]
                };
                let diagram =
                    colours.apply_to_diagram(level_diagram.clone(), labels).with_emphasis(
                        |node| {
                            if is_moved(node) {
                                EmphasisLevel::Highlighted
                            } else {
                                EmphasisLevel::Normal
                            }
                        },
                        |endpoints| {
                            if is_new_internal_edge(endpoints) {
                                EmphasisLevel::Highlighted
                            } else {
                                EmphasisLevel::Normal
                            }
                        },
                    );
                let (explanation, duration_ms) = (
                    describe_move(scene, nodes, labels, *gain, aggregation_count > 0),
                    if aggregation_count > 0 { MEDIUM_FRAME_MS } else { SHORT_FRAME_MS },
                );
                frames.push(run.build_frame(diagram, explanation, communities, duration_ms));
            }
            Step::Collapsed { super_nodes, .. } => {
                aggregation_count += 1;
                level_diagram = build_aggregated_diagram(scene, super_nodes);
                let explanation = format!(
                    "A pass over the nodes gave no further gain, so each community is aggregated \
                     into a super-node. Local moving continues on the {} that remain.",
                    communities.len()
                );
                frames.push(run.build_frame(
                    colours.apply_to_diagram(level_diagram.clone(), labels),
                    explanation,
                    communities,
                    MEDIUM_FRAME_MS,
                ));
            }
            _ => {}
        }
    }
    let final_diagram =
        colours.apply_to_diagram(scene.base_diagram.clone(), &history[history.len() - 1]);
    frames.push(run.build_final_frame(
        final_diagram,
        "No move increases modularity at this level, so Louvain stops.",
    ));
    let values = vec![
        FigureValue::from_count("moves", move_count),
        FigureValue::from_count("collapses", aggregation_count),
    ];
    (frames, Some(AnimationChart::Metric("modularity")), values)
}
