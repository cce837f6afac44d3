//! The `sandbox` figure: the quality of a user-coloured drawing, beside a reference detector's.

use super::communities::{compute_community_values, require_value};
use crate::graph::Communities;
use crate::layout::CommunityColouring;
use crate::lesson::figure_spec::ResolvedFigureSpec;
use crate::lesson::number_format::format_decimal;
use crate::lesson::scene::FigureScene;
use crate::lesson::{FigureValue, GraphDrawing, RenderedFigure, SandboxConfig, SandboxTool};
use crate::progress::Unwatched;
use crate::util::text::format_count;
use crate::{Error, Result, detect};

const PANEL_METRICS: [&str; 3] = ["communities", "modularity", "edge-coverage"];

/// Converts the scene's nodes and edges to a drawing, without names and weights.
pub fn convert_scene_to_drawing(scene: &FigureScene) -> Result<GraphDrawing> {
    let mut drawing = GraphDrawing::default();
    scene
        .base_diagram
        .nodes
        .iter()
        .try_for_each(|node| drawing.add_node(node.position).map(drop))?;
    scene
        .graph()
        .edges()
        .for_each(|endpoints| drawing.toggle_edge(endpoints.map(|node| node as u8)));
    Ok(drawing)
}

/// Returns `drawing` coloured by `communities`, matching the current colours where possible.
fn recolour_drawing(drawing: &GraphDrawing, communities: &Communities) -> GraphDrawing {
    let current_communities = drawing.to_communities();
    let community_colours =
        current_communities.iter().map(|members| drawing.node_colour(members[0] as u8));
    let colours = CommunityColouring::from_slots(
        community_colours.map(|colour| colour.checked_sub(1).map(u32::from)),
    );
    let (colours, mut recoloured) = (
        CommunityColouring::match_to_reference(communities, &current_communities, &colours),
        drawing.clone(),
    );
    for node in 0..drawing.node_count() as u8 {
        let colour_index = communities
            .of_node(node.into())
            .first()
            .and_then(|&community| colours.get_palette_index(community));
        // A colour must fit in one Base64 digit of the encoding.
        recoloured.set_colour(
            node,
            colour_index
                .map_or(GraphDrawing::NO_COLOUR, |colour_index| 1 + (colour_index % 63) as u8),
        );
    }
    recoloured
}

/// Appends a panel for `drawing`, and returns its modularity.
fn add_panel(
    rendered: &mut RenderedFigure,
    scene: &FigureScene,
    title: &str,
    drawing: &GraphDrawing,
) -> Result<Option<f64>> {
    let (communities, panel_index) = (drawing.to_communities(), rendered.panels.len());
    let colour_index = |node: u32| drawing.node_colour(node as u8).checked_sub(1).map(u32::from);
    let diagram =
        scene.base_diagram.clone().with_colours(|node| Vec::from_iter(colour_index(node)));
    let values = compute_community_values(&scene.data, &communities);
    let metrics =
        PANEL_METRICS.iter().map(|name| require_value(&values, name)).collect::<Result<_>>()?;
    rendered.panels.push(scene.build_panel(title, &diagram, &communities, metrics));
    rendered.values.extend(values.iter().map(|value| value.clone().with_panel_suffix(panel_index)));
    Ok(require_value(&values, "modularity")?.number)
}

pub fn render_figure(
    initial_drawing: GraphDrawing,
    drawing: &GraphDrawing,
    figure_spec: &ResolvedFigureSpec,
) -> Result<RenderedFigure> {
    let (scene, mut rendered, mut reference_solution) =
        (FigureScene::from_drawing(drawing), RenderedFigure::default(), None);
    let drawing_modularity = add_panel(&mut rendered, &scene, "Your communities", drawing)?;
    let nodes = 0..drawing.node_count() as u8;
    let uncoloured_count =
        nodes.filter(|&node| drawing.node_colour(node) == GraphDrawing::NO_COLOUR).count();
    rendered.values.push(FigureValue::from_count("unpainted", uncoloured_count));
    if let Some(spec) = &figure_spec.detector {
        let descriptor = detect::find_descriptor(spec.name())?;
        if descriptor.overlapping {
            return Err(Error::Setting(format!(
                "a sandbox cannot show the overlapping communities of {}; choose another detector",
                descriptor.about.title
            )));
        }
        let detection =
            detect::build(spec)?.detect(scene.graph(), figure_spec.seed(), &mut Unwatched)?;
        let (name, recoloured) =
            (descriptor.about.title, recolour_drawing(drawing, &detection.communities));
        let modularity_difference = drawing_modularity
            .zip(add_panel(&mut rendered, &scene, name, &recoloured)?)
            .map(|(a, b)| a - b);
        rendered.values.push(FigureValue::with_decimals("lead", modularity_difference, 4));
        rendered.explanation = match modularity_difference {
            None => "Modularity needs at least one edge.".to_owned(),
            Some(difference) if difference.abs() < 1e-9 => {
                format!("Your modularity equals that of {name}.")
            }
            Some(difference) => format!(
                "Your modularity is {} than that of {name} by {}.",
                if difference > 0.0 { "higher" } else { "lower" },
                format_decimal(difference.abs(), 4)
            ),
        };
        reference_solution = Some((name.to_owned(), recoloured));
    }
    let tools = figure_spec.tools.clone().filter(|tools| !tools.is_empty());
    let tools = tools.unwrap_or(vec![
        SandboxTool::Paint,
        SandboxTool::Add,
        SandboxTool::Move,
        SandboxTool::Erase,
    ]);
    if !tools.contains(&SandboxTool::Paint) && uncoloured_count == drawing.node_count() {
        rendered.panels[0].title = "Your graph".to_owned();
        rendered.panels[0].metrics.clear();
    } else if uncoloured_count > 0 {
        let uncoloured_text = format_count(uncoloured_count, "node is", "nodes are");
        rendered.explanation +=
            &format!(" {uncoloured_text} grey; each grey node is a singleton community.");
    }
    Ok(RenderedFigure {
        sandbox: Some(SandboxConfig { initial_drawing, tools, reference_solution }),
        ..rendered
    })
}
