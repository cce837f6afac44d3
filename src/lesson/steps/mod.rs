//! The `steps` figure. It runs the real detector once, and converts each step that the observer
//! records into a frame with a diagram and an explanation.

mod bigclam;
mod ego_splitting;
mod label_colours;
mod label_propagation;
mod louvain;
mod spectral;

use std::rc::Rc;

use super::FigureValue;
use super::animation::{Animation, AnimationChart, AnimationFrame, MEDIUM_FRAME_MS};
use super::diagram::GraphDiagram;
use super::scene::{FigureScene, check_graph_size};
use crate::detect::{self, Detection, Observer, Step};
use crate::error::make_unknown_name_error;
use crate::graph::{Communities, Graph};
use crate::measure::modularity;
use crate::progress::Progress;
use crate::settings::{Settings, Spec};
use crate::util::text::{format_count, format_thousands};
use crate::{Error, Result};

/// The maximum node and edge counts for which an animation is still readable.
const MAX_ANIMATED_GRAPH_SIZE: [usize; 2] = [120, 1_000];
const MAX_STEPS: usize = 2_000;

/// A finished detector run with its recorded steps.
struct RecordedRun<'a> {
    scene: &'a FigureScene,
    settings: Settings,
    steps: Vec<Step>,
    detection: Detection,
}

/// A run's frames, its chart, and the values that are the same for all frames.
type StepFrames = (Vec<AnimationFrame>, Option<AnimationChart>, Vec<FigureValue>);

type FrameBuilder = fn(&RecordedRun) -> StepFrames;

const FRAME_BUILDERS: [(&str, FrameBuilder); 5] = [
    ("louvain", louvain::build_frames),
    ("label-propagation", label_propagation::build_frames),
    ("spectral", spectral::build_frames),
    ("ego-splitting", ego_splitting::build_frames),
    ("bigclam", bigclam::build_frames),
];

struct StepRecorder(Vec<Step>);

impl Progress for StepRecorder {
    fn report(&mut self, _fraction: f64) -> Result<()> {
        if self.0.len() <= MAX_STEPS {
            return Ok(());
        }
        Err(Error::Data(format!(
            "the run exceeds the limit of {} steps for an animation; choose a smaller graph",
            format_thousands(MAX_STEPS as u64)
        )))
    }
}

impl Observer for StepRecorder {
    fn wants_steps(&self) -> bool {
        true
    }

    fn step(&mut self, step: Step) {
        self.0.push(step);
    }
}

pub fn validate_animation_graph(graph: &Graph) -> Result<()> {
    if graph.edge_count() == 0 {
        return Err(Error::Data(
            "the graph has no edges, so there are no steps to show".to_owned(),
        ));
    }
    check_graph_size(graph, MAX_ANIMATED_GRAPH_SIZE, "an animation")
}

pub fn build_animation(scene: Rc<FigureScene>, spec: &Spec, seed: u64) -> Result<Animation> {
    let frame_builder = FRAME_BUILDERS.iter().find(|frame_builder| frame_builder.0 == spec.name());
    let unknown_error = || {
        make_unknown_name_error(
            "animated detector",
            spec.name(),
            FRAME_BUILDERS.map(|entry| entry.0),
        )
    };
    let (_, build_frames) = frame_builder.ok_or_else(unknown_error)?;
    let (descriptor, mut recorder) =
        (detect::find_descriptor(spec.name())?.about, StepRecorder(Vec::new()));
    let detection = detect::build(spec)?.detect(scene.graph(), seed, &mut recorder)?;
    let run = RecordedRun {
        scene: &scene,
        settings: descriptor.validate_spec(spec)?,
        steps: recorder.0,
        detection,
    };
    let (frames, chart, values) = build_frames(&run);
    Ok(Animation { title: descriptor.title.to_owned(), frames, chart, values, scene })
}

impl RecordedRun<'_> {
    fn node_count(&self) -> usize {
        self.scene.graph().node_count()
    }

    /// Returns the modularity of `communities`, at the run's resolution for Louvain, else at 1.
    fn compute_modularity(&self, communities: &Communities) -> Option<f64> {
        let is_louvain = self.settings.to_short_spec().name() == "louvain";
        let resolution = if is_louvain { self.settings.get("resolution") } else { 1.0 };
        modularity(self.scene.graph(), communities, resolution)
    }

    fn build_frame(
        &self,
        diagram: GraphDiagram,
        explanation: String,
        communities: Communities,
        duration_ms: u32,
    ) -> AnimationFrame {
        let score = self.compute_modularity(&communities).filter(|_| !communities.is_empty());
        let metrics = vec![
            FigureValue::from_count("communities", communities.len()),
            FigureValue::from_metric("modularity", score).with_placeholder(),
        ];
        AnimationFrame { diagram, explanation, communities, metrics, duration_ms }
    }

    /// Builds a frame for a step before any communities exist.
    fn build_intro_frame(&self, diagram: GraphDiagram, explanation: String) -> AnimationFrame {
        let unassigned = Communities::from_labels(&vec![crate::graph::NONE; self.node_count()]);
        self.build_frame(diagram, explanation, unassigned, MEDIUM_FRAME_MS)
    }

    /// Builds the frame of the detector's result. `stop_reason` explains why the run ended.
    fn build_final_frame(&self, diagram: GraphDiagram, stop_reason: &str) -> AnimationFrame {
        let communities = self.detection.communities.clone();
        let count = format_count(communities.len(), "community", "communities");
        let overlap_text = match communities.overlapping_count() {
            0 => String::new(),
            nodes => {
                format!(", with {}", format_count(nodes, "overlapping node", "overlapping nodes"))
            }
        };
        let notes: String = self.detection.notes.iter().map(|note| format!(" {note}")).collect();
        let explanation = format!("{stop_reason} The result is {count}{overlap_text}.{notes}");
        self.build_frame(diagram, explanation, communities, MEDIUM_FRAME_MS)
    }
}
