//! Frames for ego-splitting: each ego-net, its personas, and the persona graph.

use super::label_colours::LabelColours;
use super::{RecordedRun, StepFrames};
use crate::detect::Step;
use crate::graph::{Communities, Csr, Graph};
use crate::lesson::FigureValue;
use crate::lesson::animation::{
    AnimationChart, AnimationFrame, LONG_FRAME_MS, MEDIUM_FRAME_MS, SHORT_FRAME_MS,
};
use crate::lesson::diagram::{DiagramEdge, EmphasisLevel, GraphDiagram};
use crate::lesson::node_layout::compute_node_positions;
use crate::lesson::scene::FigureScene;
use crate::util::text::format_count;

/// A diagram with one node per persona. Only a node's first persona is visible until it is split.
struct PersonaDiagram<'a> {
    scene: &'a FigureScene,
    persona_nodes: &'a [u32],
    diagram: GraphDiagram,
}

impl<'a> PersonaDiagram<'a> {
    fn new(scene: &'a FigureScene, persona_nodes: &'a [u32], edges: &[[u32; 2]]) -> Self {
        let nodes = persona_nodes.iter().enumerate().map(|(persona, &original_node)| {
            let mut diagram_node = scene.base_diagram.nodes[original_node as usize].clone();
            diagram_node.emphasis = if persona_nodes[..persona].last() == Some(&original_node) {
                EmphasisLevel::Hidden
            } else {
                diagram_node.emphasis
            };
            diagram_node
        });
        let diagram_edges = edges.iter().map(|&endpoints| {
            let persona_nodes = endpoints.map(|persona| persona_nodes[persona as usize]);
            let index =
                scene.base_diagram.edges.partition_point(|edge| edge.endpoints < persona_nodes);
            DiagramEdge { endpoints, ..scene.base_diagram.edges[index] }
        });
        let diagram = GraphDiagram {
            nodes: nodes.collect(),
            edges: diagram_edges.collect(),
            ..GraphDiagram::default()
        };
        Self { scene, persona_nodes, diagram }
    }

    fn get_original_node(&self, persona: u32) -> u32 {
        self.persona_nodes[persona as usize]
    }

    fn first_persona_index(&self, node: u32) -> usize {
        self.persona_nodes.partition_point(|&original_node| original_node < node)
    }

    fn count_visible_nodes(&self) -> usize {
        self.diagram
            .nodes
            .iter()
            .filter(|diagram_node| diagram_node.emphasis != EmphasisLevel::Hidden)
            .count()
    }

    /// Shows the personas of `ego`, each offset toward the centroid of its group of neighbours.
    fn split_ego(&mut self, ego: u32, groups: &[Vec<u32>]) {
        let (ego_node, first) =
            (&self.scene.base_diagram.nodes[ego as usize], self.first_persona_index(ego));
        for (diagram_node, group) in self.diagram.nodes[first..].iter_mut().zip(groups) {
            let positions =
                || group.iter().map(|&node| self.scene.base_diagram.nodes[node as usize].position);
            let [x, y] = [0, 1].map(|axis| {
                positions().map(|position| position[axis]).sum::<f32>() / group.len() as f32
                    - ego_node.position[axis]
            });
            let scale = ego_node.radius / (x * x + y * y).sqrt().max(1.0);
            (diagram_node.position, diagram_node.radius) = (
                [ego_node.position[0] + scale * x, ego_node.position[1] + scale * y],
                0.75 * ego_node.radius,
            );
            diagram_node.emphasis = EmphasisLevel::Normal;
        }
    }

    /// Colours the neighbours of `ego` by group, and also its personas if `has_split` is set.
    fn highlight_ego_net(&self, ego: u32, groups: &[Vec<u32>], has_split: bool) -> GraphDiagram {
        let group_of = |persona: u32| match self.get_original_node(persona) {
            original_node if original_node == ego => {
                has_split.then(|| persona - self.first_persona_index(ego) as u32)
            }
            original_node => groups
                .iter()
                .position(|group| group.contains(&original_node))
                .map(|index| index as u32),
        };
        let node_emphasis = |persona| match self.get_original_node(persona) == ego {
            true => EmphasisLevel::Highlighted,
            false if group_of(persona).is_some() => EmphasisLevel::Normal,
            false => EmphasisLevel::Faded,
        };
        let edge_emphasis = |endpoints: [u32; 2]| match endpoints.map(node_emphasis) {
            [EmphasisLevel::Normal, EmphasisLevel::Normal] if !has_split => {
                EmphasisLevel::Highlighted
            }
            [EmphasisLevel::Highlighted, _] | [_, EmphasisLevel::Highlighted] if has_split => {
                EmphasisLevel::Highlighted
            }
            _ => EmphasisLevel::Faded,
        };
        self.diagram
            .clone()
            .with_colours(|persona| Vec::from_iter(group_of(persona)))
            .with_emphasis(node_emphasis, edge_emphasis)
    }

    /// Returns the diagram with a layout computed on the persona graph.
    fn lay_out_persona_graph(&self, edges: &[[u32; 2]]) -> GraphDiagram {
        let graph = Graph::from_pairs(self.persona_nodes.len(), edges.iter().copied());
        let mut diagram = self.diagram.clone();
        let radius_scale =
            (self.scene.base_diagram.nodes.len() as f32 / self.persona_nodes.len() as f32).sqrt();
        for (diagram_node, &original_node) in diagram.nodes.iter_mut().zip(self.persona_nodes) {
            diagram_node.radius = self.scene.base_diagram.nodes[original_node as usize].radius
                * radius_scale.max(0.75);
        }
        let radii: Vec<f32> =
            diagram.nodes.iter().map(|diagram_node| diagram_node.radius).collect();
        let positions =
            compute_node_positions(&graph.expect("edge endpoints are persona indexes"), &radii);
        diagram
            .nodes
            .iter_mut()
            .zip(positions)
            .for_each(|(diagram_node, position)| diagram_node.position = position);
        diagram
    }
}

fn add_persona_metrics(mut frame: AnimationFrame, count: usize) -> AnimationFrame {
    frame.metrics.push(FigureValue::from_count("personas", count));
    frame.metrics.push(FigureValue::from_overlap_count(&frame.communities));
    frame
}

/// Builds one frame for an ego that is not split, two for one that is, and none if it is isolated.
fn build_ego_frames(
    run: &RecordedRun,
    personas: &mut PersonaDiagram,
    ego: u32,
    groups: &[Vec<u32>],
) -> Vec<AnimationFrame> {
    let (name, count) = (run.scene.format_node_name(ego), groups.len());
    let build_frame = |personas: &PersonaDiagram, has_split, explanation, duration_ms| {
        let frame = AnimationFrame {
            duration_ms,
            ..run.build_intro_frame(personas.highlight_ego_net(ego, groups, has_split), explanation)
        };
        add_persona_metrics(frame, personas.count_visible_nodes())
    };
    let explanation = match (run.scene.graph().degree(ego), count) {
        (0, _) => return Vec::new(),
        (1, _) => format!("With only one neighbour, {name} is not split."),
        (degree, 1) => {
            format!("The {degree} neighbours of {name} form one group, so it is not split.")
        }
        (degree, _) => {
            format!("Without {name}, its {degree} neighbours form {count} groups.")
        }
    };
    let mut frames = vec![build_frame(
        personas,
        false,
        explanation,
        if count > 1 { MEDIUM_FRAME_MS } else { SHORT_FRAME_MS },
    )];
    if count > 1 {
        personas.split_ego(ego, groups);
        let explanation =
            format!("So {name} is split into {count} personas, each with the edges to one group.");
        frames.push(build_frame(personas, true, explanation, MEDIUM_FRAME_MS));
    }
    frames
}

pub fn build_frames(run: &RecordedRun) -> StepFrames {
    let Some(Step::Personas { owners: persona_nodes, edges, labels }) = run.steps.last() else {
        unreachable!("the last step of ego-splitting is `Step::Personas`")
    };
    let (mut personas, node_count) =
        (PersonaDiagram::new(run.scene, persona_nodes, edges), run.node_count());
    let initial_diagram = personas.diagram.clone();
    let introduction = "A node can belong to several communities. To count them, ego-splitting \
                        clusters each node's ego-net: its neighbours and the edges among them.";
    let mut frames = vec![add_persona_metrics(
        run.build_intro_frame(initial_diagram.clone(), introduction.to_owned()),
        node_count,
    )];
    for step in &run.steps {
        if let Step::Split { ego, groups } = step {
            frames.extend(build_ego_frames(run, &mut personas, *ego, groups));
        }
    }
    let (persona_layout, colours) =
        (personas.lay_out_persona_graph(edges), LabelColours::new([labels].into_iter()));
    let groups = Csr::from_entries(persona_nodes.len(), || {
        labels.iter().copied().zip(persona_nodes.iter().copied())
    });
    let communities =
        Communities::from_groups(node_count, groups.iter()).expect("node indexes are in range");
    let persona_graph_text = format!(
        "The {node_count} nodes have become {} personas. The persona graph keeps every edge, but \
         communities that shared a node are now separated.",
        persona_nodes.len()
    );
    let partition_text = format!(
        "A non-overlapping detector now partitions the persona graph, and finds {}.",
        format_count(communities.len(), "group", "groups")
    );
    let final_communities = &run.detection.communities;
    let colour_index = |community: u32| {
        let matches_community = |persona_nodes: &[u32]| {
            persona_nodes
                .chunk_by(u32::eq)
                .map(|chunk| &chunk[0])
                .eq(final_communities.members(community))
        };
        colours.get_colour_index(
            groups.iter().position(matches_community).expect("each community matches a group")
                as u32,
        )
    };
    let merged = initial_diagram.with_colours(|persona| {
        final_communities
            .of_node(personas.get_original_node(persona))
            .iter()
            .map(|&c| colour_index(c))
            .collect()
    });
    let min_size = run.detection.diagnostic("min_size").unwrap_or(0.0);
    let reason = format!(
        "The personas are merged back, and each node joins the groups of all its personas. Groups \
         of fewer than {min_size} nodes are dropped."
    );
    let final_frames = [
        AnimationFrame {
            duration_ms: LONG_FRAME_MS,
            ..run.build_intro_frame(persona_layout.clone(), persona_graph_text)
        },
        run.build_frame(
            colours.apply_to_diagram(persona_layout, labels),
            partition_text,
            communities,
            LONG_FRAME_MS,
        ),
        run.build_final_frame(merged, &reason),
    ];
    frames.extend(final_frames.map(|frame| add_persona_metrics(frame, persona_nodes.len())));
    let split_count = persona_nodes.chunk_by(u32::eq).filter(|chunk| chunk.len() > 1).count();
    (
        frames,
        Some(AnimationChart::Metric("personas")),
        vec![FigureValue::from_count("split", split_count)],
    )
}
