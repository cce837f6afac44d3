//! Frames for label propagation: each node's votes and tie-breaks.

use super::label_colours::LabelColours;
use super::{RecordedRun, StepFrames};
use crate::detect::Step;
use crate::graph::Communities;
use crate::lesson::FigureValue;
use crate::lesson::animation::{AnimationChart, MEDIUM_FRAME_MS, SHORT_FRAME_MS};
use crate::lesson::diagram::EmphasisLevel;
use crate::lesson::number_format::format_rounded;
use crate::lesson::scene::FigureScene;
use crate::util::text::format_count;

/// Formats a vote total, which is an integer unless the graph is weighted.
fn format_vote_count(votes: f64) -> String {
    format_rounded(votes, 2)
}

fn describe_vote(
    scene: &FigureScene,
    node: u32,
    votes: &[(u32, f64)],
    tied: bool,
    [from, to]: [u32; 2],
) -> String {
    let (subject, label) =
        (scene.format_node_name_with_prefix("Node", node), scene.data.display_name(to));
    let Some(&(_, winning_votes)) = votes.iter().find(|vote| vote.0 == to) else {
        return format!("{subject} has no neighbours, so it keeps its label.");
    };
    let total = format_vote_count(votes.iter().map(|vote| vote.1).sum());
    if !tied {
        let action = if from == to { "keeps" } else { "takes" };
        let winning_votes = format_vote_count(winning_votes);
        return format!(
            "{subject} {action} the label \"{label}\", which has the most votes: {winning_votes} \
             of {total}."
        );
    }
    let tied_label_count = votes
        .iter()
        .filter(|vote| format_vote_count(vote.1) == format_vote_count(winning_votes))
        .count();
    let votes_text = if winning_votes == 1.0 {
        "1 vote".to_owned()
    } else {
        format!("{} votes", format_vote_count(winning_votes))
    };
    let action = match from == to {
        true => format!("Its current label, \"{label}\", is one of them, so it keeps it."),
        false => format!("The tie is broken at random, and it takes \"{label}\"."),
    };
    format!("{subject} has a tie: {tied_label_count} labels have {votes_text} each. {action}")
}

pub fn build_frames(run: &RecordedRun) -> StepFrames {
    let (scene, graph) = (run.scene, run.scene.graph());
    let mut history = vec![Vec::from_iter(graph.nodes())];
    for step in &run.steps {
        let mut labels = history[history.len() - 1].clone();
        if let Step::Voted { node, to, .. } = step {
            labels[*node as usize] = *to;
        }
        history.push(labels);
    }
    let colours = LabelColours::new(history.iter());
    let introduction = "Every node starts with a unique label, its own name. In random order, each \
                        node takes the most frequent label among its neighbours.";
    let singletons = Communities::from_labels(&history[0]);
    let mut frames = vec![run.build_frame(
        scene.base_diagram.clone(),
        introduction.to_owned(),
        singletons,
        MEDIUM_FRAME_MS,
    )];
    let mut tie_count = 0;
    for (step, labels) in run.steps.iter().zip(&history[1..]) {
        let &Step::Voted { node, ref votes, tied, from, to } = step else { continue };
        tie_count += usize::from(tied);
        let node_emphasis = |other| match other == node {
            true => EmphasisLevel::Highlighted,
            false if graph.has_edge(node, other) => EmphasisLevel::Normal,
            false => EmphasisLevel::Faded,
        };
        let edge_emphasis = |endpoints: [u32; 2]| {
            if endpoints.contains(&node) {
                EmphasisLevel::Highlighted
            } else {
                EmphasisLevel::Faded
            }
        };
        let diagram = colours
            .apply_to_diagram(scene.base_diagram.clone(), labels)
            .with_emphasis(node_emphasis, edge_emphasis);
        let explanation = describe_vote(scene, node, votes, tied, [from, to]);
        frames.push(run.build_frame(
            diagram,
            explanation,
            Communities::from_labels(labels),
            SHORT_FRAME_MS,
        ));
    }
    let rounds =
        format_count(run.detection.diagnostic("rounds").unwrap_or(0.0) as usize, "round", "rounds");
    let reason =
        format!("Propagation ends after {rounds}, and each remaining label is a community.");
    frames.push(run.build_final_frame(
        colours.apply_to_diagram(scene.base_diagram.clone(), &history[history.len() - 1]),
        &reason,
    ));
    let values = vec![
        FigureValue::from_count("votes", run.steps.len()),
        FigureValue::from_count("ties", tie_count),
    ];
    (frames, Some(AnimationChart::Metric("communities")), values)
}
