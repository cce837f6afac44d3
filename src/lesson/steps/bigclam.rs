//! Frames for BIGCLAM: affiliation strengths and the log-likelihood after each iteration.

use super::{RecordedRun, StepFrames};
use crate::detect::Step;
use crate::graph::Communities;
use crate::lesson::FigureValue;
use crate::lesson::animation::{AnimationChart, AnimationFrame, MEDIUM_FRAME_MS};
use crate::lesson::diagram::GraphDiagram;
use crate::lesson::number_format::format_decimal;
use crate::util::text::format_count;

/// Each `(node, community, strength)`.
type AffiliationStrengths = [(u32, u32, f32)];

/// Draws each node as a pie whose area is its total strength, with one slice per community.
fn build_pie_diagram(
    run: &RecordedRun,
    strengths: &AffiliationStrengths,
    threshold: f32,
    max_total_strength: f32,
) -> GraphDiagram {
    let node_strengths = |node: u32| strengths.iter().filter(move |entry| entry.0 == node);
    let memberships = |node| {
        node_strengths(node).filter(|entry| entry.2 >= threshold).map(|entry| entry.1).collect()
    };
    let mut diagram = run.scene.base_diagram.clone().with_colours(memberships);
    for (node, diagram_node) in (0..).zip(&mut diagram.nodes) {
        diagram_node.slices =
            node_strengths(node).map(|&(_, community, strength)| (community, strength)).collect();
        diagram_node.slices.sort_by_key(|slice| slice.0);
        let total: f32 = diagram_node.slices.iter().map(|slice| slice.1).sum();
        diagram_node.radius = (17.0 * (total / max_total_strength).sqrt())
            .clamp(3.0, 1.6 * diagram_node.radius.max(7.0));
        diagram_node.text = if diagram_node.radius < 8.5 && !diagram_node.text.is_empty() {
            " ".into()
        } else {
            diagram_node.text.clone()
        };
    }
    diagram
}

fn apply_membership_threshold(
    run: &RecordedRun,
    strengths: &AffiliationStrengths,
    threshold: f32,
) -> Communities {
    let mut groups = vec![Vec::new(); run.node_count()];
    for &(node, community, _) in strengths.iter().filter(|entry| entry.2 >= threshold) {
        groups[community as usize].push(node);
    }
    groups.retain(|group| group.len() > 1);
    Communities::from_groups(run.node_count(), groups).expect("node indexes are in range")
}

fn add_likelihood_metrics(mut frame: AnimationFrame, likelihood: Option<f64>) -> AnimationFrame {
    frame.metrics.extend([
        FigureValue::with_decimals("likelihood", likelihood, 1)
            .with_label("log-likelihood")
            .with_placeholder(),
        FigureValue::from_overlap_count(&frame.communities),
    ]);
    frame
}

/// Draws the final communities, each in the colour of the best-matching column of `strengths`.
fn build_final_diagram(
    run: &RecordedRun,
    strengths: &AffiliationStrengths,
    k: u32,
) -> GraphDiagram {
    let communities = &run.detection.communities;
    let colour_indices = (0..).zip(communities.iter()).map(|(index, members): (u32, _)| {
        let match_score = |community: u32| {
            let entries = strengths.iter().filter(|entry| entry.1 == community);
            let (inside, total) =
                entries.fold((0.0, 0.0), |(inside, total), &(node, _, strength)| {
                    (
                        inside + if members.contains(&node) { strength } else { 0.0 },
                        total + strength,
                    )
                });
            inside * inside / f32::max(total, f32::MIN_POSITIVE)
        };
        let best = (0..k)
            .filter(|&community| match_score(community) > 0.0)
            .max_by(|&a, &b| match_score(a).total_cmp(&match_score(b)));
        best.unwrap_or(k + index)
    });
    let colour_indices: Vec<u32> = colour_indices.collect();
    let get_colour_indices = |node| {
        communities
            .of_node(node)
            .iter()
            .map(|&community| colour_indices[community as usize])
            .collect()
    };
    run.scene.base_diagram.clone().with_colours(get_colour_indices)
}

pub fn build_frames(run: &RecordedRun) -> StepFrames {
    let k = run.detection.diagnostic("k").unwrap_or(0.0) as usize;
    let introduction = format!(
        "BIGCLAM fits {}. Each node has an affiliation strength for each community, and two nodes \
         with high strengths in the same community are likely to be linked.",
        format_count(k, "community", "communities")
    );
    let mut frames = vec![add_likelihood_metrics(
        run.build_intro_frame(run.scene.base_diagram.clone(), introduction),
        None,
    )];
    let fits = run.steps.iter().filter_map(|step| match step {
        Step::Fitted { strengths, threshold, log_likelihood } => {
            Some((&strengths[..], *threshold, *log_likelihood))
        }
        _ => None,
    });
    let last_fit = fits.clone().next_back();
    let strengths = last_fit.map_or(&[][..], |fit| fit.0);
    let totals =
        strengths.chunk_by(|a, b| a.0 == b.0).map(|row| row.iter().map(|entry| entry.2).sum());
    let (max_total_strength, mut previous_likelihood) =
        (totals.fold(f32::MIN_POSITIVE, f32::max), None);
    for (round, (strengths, threshold, likelihood)) in fits.enumerate() {
        let explanation = match previous_likelihood.replace(likelihood) {
            None => "Each community is initialised with a node and its neighbours, chosen for low \
                     conductance. A node's area is its total strength, and its slices are the \
                     communities."
                .to_owned(),
            Some(previous_likelihood) => format!(
                "In iteration {round}, each node gains strength in its neighbours' communities, \
                 and loses it in those of mostly non-neighbours. The log-likelihood increases by \
                 {}.",
                format_decimal(likelihood - previous_likelihood, 2)
            ),
        };
        let (diagram, communities) = (
            build_pie_diagram(run, strengths, threshold, max_total_strength),
            apply_membership_threshold(run, strengths, threshold),
        );
        frames.push(add_likelihood_metrics(
            run.build_frame(diagram, explanation, communities, MEDIUM_FRAME_MS),
            Some(likelihood),
        ));
    }
    let reason = match last_fit {
        Some((_, threshold, _)) => format!(
            "Fitting ends. A node joins each community in which its strength is at least {}.",
            format_decimal(threshold.into(), 2)
        ),
        None => {
            "The graph has at least that many large components, so no model is fitted.".to_owned()
        }
    };
    frames.push(add_likelihood_metrics(
        run.build_final_frame(build_final_diagram(run, strengths, k as u32), &reason),
        previous_likelihood,
    ));
    let rounds = frames.len().saturating_sub(3);
    (
        frames,
        last_fit.map(|_| AnimationChart::Metric("likelihood")),
        vec![FigureValue::from_count("k", k), FigureValue::from_count("rounds", rounds)],
    )
}
