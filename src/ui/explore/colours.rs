//! The colour of each node in a panel.

use leptos::prelude::*;

use super::panel_state::{ColourMode, PanelState};
use super::state::{ExploreState, ViewScope};
use crate::layout::{
    CommunityColouring, Rgb, find_colour_mismatches, format_css_hex, get_palette_colour,
};
use crate::ui::browser::IdentityArc;
use crate::ui::graph_view::{NodeColours, build_node_colours};
use crate::ui::state::CanvasTheme;
use crate::worker::SceneScope;

/// The colour of a node whose community differs for every seed.
const UNSTABLE_COLOUR: Rgb = [0xe0, 0x4a, 0x1f];

/// For each node, whether the panels colour it differently. `None` in the other colour modes.
pub type DisagreementMemo = Memo<Option<IdentityArc<Vec<bool>>>>;

pub fn create_disagreement_memo(explore: ExploreState) -> DisagreementMemo {
    Memo::new(move |_| {
        let panels = (explore.colour_mode.get() == ColourMode::Disagreement)
            .then(|| explore.visible_panels())?;
        let panel_results =
            panels.iter().filter_map(|panel| Some((panel.result.get()?, panel.colouring.get())));
        let panel_results: Vec<_> = panel_results.collect();
        let results: Vec<_> = panel_results
            .iter()
            .map(|(result, colours)| (&result.detection.communities, colours))
            .collect();
        (results.len() > 1).then(|| IdentityArc::new(find_colour_mismatches(&results)))
    })
}

pub fn format_swatch_colour(
    colouring: &CommunityColouring,
    community: u32,
    theme: CanvasTheme,
) -> String {
    format_css_hex(colouring.get_palette_index(community).map_or(theme.muted, get_palette_colour))
}

/// Interpolates from the muted colour, at `stability` 1, to [`UNSTABLE_COLOUR`].
fn interpolate_stability_colour(stability: f64, theme: CanvasTheme) -> Rgb {
    let fraction = ((1.0 - stability) * 1.6).min(1.0);
    let interpolate =
        |from: u8, to: u8| (f64::from(from) * (1.0 - fraction) + f64::from(to) * fraction) as u8;
    [0, 1, 2].map(|channel| interpolate(theme.muted[channel], UNSTABLE_COLOUR[channel]))
}

pub fn compute_node_colours(
    explore: ExploreState,
    panel: PanelState,
    disagreement: DisagreementMemo,
) -> Option<Vec<NodeColours>> {
    let (scene, theme) = (explore.view_state.scene.get()?, explore.app.canvas_theme());
    let scene_nodes = scene.geometry.graph.nodes();
    let Some(result) = panel.result.get() else {
        return Some(scene_nodes.map(|_| build_node_colours([], false, theme)).collect());
    };
    let colouring = panel.colouring.get();
    let slots = (0..).map_while(|community| colouring.get_palette_index(community));
    let colours: Vec<Rgb> = slots.map(get_palette_colour).collect();
    let colour_for_community = |community: u32| colours.get(community as usize).copied();
    if matches!(*scene.source.1, SceneScope::CommunityMap(..)) {
        return Some(
            scene_nodes
                .map(|community| build_node_colours(colour_for_community(community), false, theme))
                .collect(),
        );
    }

    let selected =
        explore.community.get().filter(|_| explore.view_scope.get() == ViewScope::FullGraph);
    let selected =
        selected.and_then(|community| Some((community, explore.focused_panel().result.get()?)));
    let (disagreement, stability) = (disagreement.get(), panel.stability.get());
    let colours_for_node = |node: u32| {
        let is_outside_selection = selected.as_ref().is_some_and(|(community, focused)| {
            !focused.detection.communities.of_node(node).contains(community)
        });
        let faded = is_outside_selection
            || disagreement.as_ref().is_some_and(|nodes| !nodes[node as usize]);
        let memberships = result.detection.communities.of_node(node).iter();
        match stability.as_ref().and_then(|stability| stability.nodes.get(node as usize)) {
            Some(&stability) => {
                build_node_colours([interpolate_stability_colour(stability, theme)], faded, theme)
            }
            None => build_node_colours(
                memberships.filter_map(|&community| colour_for_community(community)),
                faded,
                theme,
            ),
        }
    };
    Some(scene_nodes.map(|node| colours_for_node(scene.to_dataset_node(node))).collect())
}
