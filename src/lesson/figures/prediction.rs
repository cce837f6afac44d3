//! The `prediction` figure: one example per frame, for the rating, trust and anomaly tasks.

use std::rc::Rc;

use rand::RngExt;

use super::compare;
use crate::graph::Communities;
use crate::layout::CommunityColouring;
use crate::lesson::FigureValue;
use crate::lesson::animation::{Animation, AnimationChart, AnimationFrame, LONG_FRAME_MS};
use crate::lesson::diagram::{EmphasisLevel, GraphDiagram};
use crate::lesson::figure_spec::ResolvedFigureSpec;
use crate::lesson::number_format::format_decimal;
use crate::lesson::scene::FigureScene;
use crate::progress::{Progress, Unwatched};
use crate::study::{RowKind, Runner, Study};
use crate::task::NamedPredictionRow;
use crate::task::anomaly::find_anomaly_class;
use crate::util::random::{create_rng, derive_seed, sample_permutation};
use crate::util::text::format_count;
use crate::{Error, Result, detect};

const MAX_CASES: usize = 30;

/// A single-detector study, and the communities and diagram that all frames share.
struct PredictionContext<'a> {
    scene: &'a FigureScene,
    study: &'a Study,
    runner: Runner,
    communities: Communities,
    base_diagram: GraphDiagram,
}

type PredictionFrameBuilder =
    fn(&mut PredictionContext, &mut dyn Progress) -> Result<Vec<AnimationFrame>>;

pub fn build_animation(
    scene: Rc<FigureScene>,
    figure_spec: &ResolvedFigureSpec,
    progress: &mut dyn Progress,
) -> Result<Animation> {
    let mut study =
        Study { detectors: vec![figure_spec.detector()], ..compare::build_study(figure_spec)? };
    // With one detector run for all folds, the displayed communities are those used to predict.
    let (build_frames, chart, detector_runs): (PredictionFrameBuilder, _, _) =
        match study.task.name() {
            "rating" => (build_rating_frames, None, Some(1)),
            "trust" => (build_trust_frames, None, None),
            "anomaly" => (build_anomaly_frames, Some(AnimationChart::Metric("precision")), Some(1)),
            other => {
                let message = format!("the task is {other}, but must be rating, trust or anomaly");
                return Err(Error::Setting(message));
            }
        };
    study.detector_runs = detector_runs;
    let mut runner = Runner::new(&study, scene.data.clone())?;
    let communities =
        runner.detect_row_communities(&runner.find_first_detector_row_id(), &mut Unwatched)?;
    let base_diagram = scene
        .build_coloured_diagram(&communities, &CommunityColouring::from_size_order(&communities));
    let values = vec![FigureValue::from_count("communities", communities.len())];
    let mut context =
        PredictionContext { scene: &scene, study: &study, runner, communities, base_diagram };
    let frames = build_frames(&mut context, progress)?;
    if frames.is_empty() {
        return Err(Error::Data("the dataset has no predictions to show".to_owned()));
    }
    let title = detect::find_descriptor(figure_spec.detector().name())?.about.title.to_owned();
    Ok(Animation { scene, title, frames, chart, values })
}

impl PredictionContext<'_> {
    fn predict(
        &mut self,
        row_kind: RowKind,
        query_pairs: Vec<[u32; 2]>,
        progress: &mut dyn Progress,
    ) -> Result<Vec<NamedPredictionRow>> {
        let row =
            self.runner.find_first_row_id(row_kind).expect("a study has detector and control rows");
        let predictions = self.runner.predict(&row, query_pairs, progress)?;
        Ok(predictions.collect_named_rows())
    }

    fn has_common_community(&self, a: u32, b: u32) -> bool {
        self.communities
            .of_node(a)
            .iter()
            .any(|community| self.communities.of_node(b).contains(community))
    }

    /// Emphasizes the nodes in `highlighted`, and fades other nodes unless `is_related`.
    fn highlight_nodes(
        &self,
        highlighted: &[u32],
        is_related: impl Fn(u32) -> bool,
    ) -> GraphDiagram {
        let node_emphasis = |node| match highlighted.contains(&node) {
            true => EmphasisLevel::Highlighted,
            false if is_related(node) => EmphasisLevel::Normal,
            false => EmphasisLevel::Faded,
        };
        let edge_emphasis = |endpoints: [u32; 2]| match endpoints
            .map(node_emphasis)
            .contains(&EmphasisLevel::Faded)
        {
            true => EmphasisLevel::Faded,
            false => EmphasisLevel::Normal,
        };
        self.base_diagram.clone().with_emphasis(node_emphasis, edge_emphasis)
    }

    fn build_frame(
        &self,
        diagram: GraphDiagram,
        explanation: String,
        metrics: Vec<FigureValue>,
    ) -> AnimationFrame {
        AnimationFrame {
            diagram,
            explanation,
            metrics,
            communities: self.communities.clone(),
            duration_ms: LONG_FRAME_MS,
        }
    }
}

/// Builds one frame per randomly sampled rating, with its out-of-fold prediction.
fn build_rating_frames(
    context: &mut PredictionContext,
    progress: &mut dyn Progress,
) -> Result<Vec<AnimationFrame>> {
    let community_predictions = context.predict(RowKind::Detector, Vec::new(), progress)?;
    let control_predictions = context.predict(RowKind::NoCommunities, Vec::new(), progress)?;
    let (scene, rng) =
        (context.scene, &mut create_rng(derive_seed(context.study.seed, "cases", 0)));
    let items = scene.data.ratings.as_ref().expect("the task has ratings").item_ids();
    let order = sample_permutation(community_predictions.len(), rng);
    let frames = order.into_iter().take(MAX_CASES).map(|index| {
        let (row, control_prediction) = (
            &community_predictions[index as usize],
            control_predictions[index as usize]["predicted"],
        );
        let (user, item, rating, predicted) =
            (row["user"] as u32, items.get(row["item"] as u32), row["rating"], row["predicted"]);
        let is_related = |node| context.has_common_community(user, node);
        let others = community_predictions
            .iter()
            .filter(|other| other["item"] == row["item"] && other["user"] != row["user"]);
        let community_ratings: Vec<f64> = others
            .filter(|other| is_related(other["user"] as u32))
            .map(|other| other["rating"])
            .collect();
        let community_text = match community_ratings.len() {
            0 => "No other user in the same community rated it.".to_owned(),
            count => format!(
                "In the same community, {} rated it, with a mean of {}.",
                format_count(count, "other user", "other users"),
                format_decimal(community_ratings.iter().sum::<f64>() / count as f64, 1)
            ),
        };
        let gain = (control_prediction - rating).abs() - (predicted - rating).abs();
        let explanation = format!(
            "{} gave item {item} a rating of {rating}, which is held out from training. \
             {community_text} The prediction is {} with communities and {} without, so here they \
             {}.",
            scene.format_node_name_with_prefix("User", user),
            format_decimal(predicted, 2),
            format_decimal(control_prediction, 2),
            match gain {
                0.005.. => "reduce the error",
                ..=-0.005 => "increase the error",
                _ => "make no difference",
            }
        );
        let metrics = vec![
            FigureValue::with_decimals("rating", Some(rating), 1).with_label("true rating"),
            FigureValue::with_decimals("predicted", Some(predicted), 2)
                .with_label("with communities"),
            FigureValue::with_decimals("without", Some(control_prediction), 2)
                .with_label("without communities"),
            FigureValue::with_decimals("gain", Some(gain), 2).with_label("error reduction"),
        ];
        context.build_frame(context.highlight_nodes(&[user], is_related), explanation, metrics)
    });
    Ok(frames.collect())
}

/// Builds frames for alternating edges and random pairs, each with its path via the two centres.
fn build_trust_frames(
    context: &mut PredictionContext,
    progress: &mut dyn Progress,
) -> Result<Vec<AnimationFrame>> {
    let (scene, graph) = (context.scene, context.scene.graph());
    let (edges, rng) = (
        Vec::from_iter(graph.edges()),
        &mut create_rng(derive_seed(context.study.seed, "cases", 0)),
    );
    let mut query_pairs = Vec::new();
    for index in sample_permutation(edges.len(), rng).into_iter().take(MAX_CASES / 2) {
        let [a, b] = [(); 2].map(|()| rng.random_range(graph.nodes()));
        query_pairs.extend([edges[index as usize]].into_iter().chain((a != b).then_some([a, b])));
    }
    let rows = context.predict(RowKind::Detector, query_pairs, progress)?;
    let frames = rows.iter().map(|row| {
        let node = |column: &str| (!row[column].is_nan()).then(|| row[column] as u32);
        let ([a, b], score) = ([row["source"] as u32, row["target"] as u32], row["score"]);
        let [first, between, second] = ["source_to_centre", "centre_to_centre", "target_to_centre"]
            .map(|column| format_decimal(row[column], 2));
        let user = |node| scene.format_node_name_with_prefix("user", node);
        let route_text = match (node("source_centre"), node("target_centre")) {
            (Some(centre_a), Some(centre_b)) if centre_a == centre_b => format!(
                "They have the same community centre, {}, with rating similarities of {first} \
                 and {second} to it. Its similarity to itself is {between}.",
                user(centre_a)
            ),
            (Some(centre_a), Some(centre_b)) => format!(
                "Their community centres are {} and {}, with rating similarities of {first} and \
                 {second} to them. The similarity between the centres is {between}.",
                user(centre_a),
                user(centre_b)
            ),
            _ => "One of them belongs to no community, so it has no centre.".to_owned(),
        };
        let (is_linked, score_text) = (graph.has_edge(a, b), format_decimal(score, 3));
        let truth = if is_linked { "are linked" } else { "are not linked" };
        let explanation = format!(
            "Consider {} and {}. {route_text} The score is {score_text}, and they {truth}.",
            user(a),
            user(b)
        );
        let route_nodes: Vec<u32> =
            [Some(a), node("source_centre"), node("target_centre"), Some(b)]
                .into_iter()
                .flatten()
                .collect();
        let is_related =
            |node| context.has_common_community(a, node) || context.has_common_community(b, node);
        let diagram = GraphDiagram {
            route: route_nodes.clone(),
            ..context.highlight_nodes(&route_nodes, is_related)
        };
        let format_bool = |condition| if condition { "yes" } else { "no" };
        let metrics = vec![
            FigureValue::from_metric("score", Some(score)),
            FigureValue::from_text("together", format_bool(context.has_common_community(a, b)))
                .with_label("same community"),
            FigureValue::from_text("linked", format_bool(is_linked)),
        ];
        context.build_frame(diagram, explanation, metrics)
    });
    Ok(frames.collect())
}

/// Builds one frame per labelled node, in descending order of out-of-fold anomaly score.
fn build_anomaly_frames(
    context: &mut PredictionContext,
    progress: &mut dyn Progress,
) -> Result<Vec<AnimationFrame>> {
    let rows = context.predict(RowKind::Detector, Vec::new(), progress)?;
    let (scene, graph) = (context.scene, context.scene.graph());
    let labels = scene.data.labels.as_ref().expect("the task has labels");
    let (anomaly, mut true_positive_count) = (find_anomaly_class(&context.study.task, labels)?, 0);
    let labelled = rows.iter().filter(|row| !row["label"].is_nan()).take(MAX_CASES);
    let frames = labelled.zip(1..).map(|(row, rank): (_, usize)| {
        let (node, label, score) = (row["node"] as u32, row["label"] as u32, row["score"]);
        true_positive_count += usize::from(label == anomaly);
        let adjacent_communities =
            graph.neighbours(node).iter().flat_map(|&n| context.communities.of_node(n));
        let adjacent_community_count =
            std::collections::BTreeSet::from_iter(adjacent_communities).len();
        let explanation = format!(
            "Next in the ranking is {}, which has {} in {}. With its label held out, its anomaly \
             score is {}. The label is \"{}\": {}.",
            scene.format_node_name(node),
            format_count(graph.degree(node), "neighbour", "neighbours"),
            format_count(adjacent_community_count, "community", "communities"),
            format_decimal(score, 2),
            labels.classes().get(label),
            if label == anomaly { "a true positive" } else { "a false positive" }
        );
        let mut diagram = context.highlight_nodes(&[node], |other| graph.has_edge(node, other));
        for edge in &mut diagram.edges {
            edge.emphasis = if edge.endpoints.contains(&node) {
                EmphasisLevel::Highlighted
            } else {
                EmphasisLevel::Faded
            };
        }
        let metrics = vec![
            FigureValue::from_count("rank", rank),
            FigureValue::from_count("touched", adjacent_community_count)
                .with_label("adjacent communities"),
            FigureValue::from_count("caught", true_positive_count).with_label("true positives"),
            FigureValue::from_count("false-alarms", rank - true_positive_count)
                .with_label("false positives"),
            FigureValue::with_decimals(
                "precision",
                Some(true_positive_count as f64 / rank as f64),
                2,
            )
            .with_label("precision at this rank"),
        ];
        context.build_frame(diagram, explanation, metrics)
    });
    Ok(frames.collect())
}
