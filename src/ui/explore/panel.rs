//! The view of one panel: its header, graph and community size bar.

use leptos::prelude::*;

use super::colours::{self, DisagreementMemo, format_swatch_colour};
use super::state::{ExploreState, ViewScope};
use crate::ui::browser::IdentityArc;
use crate::ui::graph_view::{GraphView, Highlights};
use crate::ui::widgets::{ProgressBar, render_error};
use crate::util::text::format_count;
use crate::worker::SceneScope;

/// A community gets a segment if it has at least `1 / MAX_SIZE_BAR_SEGMENTS` of all memberships.
const MAX_SIZE_BAR_SEGMENTS: usize = 120;

/// Returns the highlight of the selected node, or of the selected community's centre.
fn compute_highlights(explore: ExploreState, panel_index: usize) -> Option<Highlights> {
    let scene = explore.view_state.scene.get()?;
    let (node, suffix) = match explore.node.get() {
        Some(node) => (node, ""),
        None => {
            let community =
                explore.community.get().filter(|_| explore.focused_index.get() == panel_index)?;
            (explore.focused_panel().result.get()?.centres.get(community as usize)?.0, " (centre)")
        }
    };
    let node = scene.to_scene_node(node)?;
    Some(Highlights {
        nodes: vec![(node, suffix.into())],
        links: Vec::new(),
        focus: explore.node.get().map(|_| node),
    })
}

/// Renders a bar with one segment per community, proportional to its size. The community table is
/// its keyboard-accessible equivalent.
fn render_size_bar(explore: ExploreState, panel_index: usize) -> Option<AnyView> {
    let panel = explore.find_panel(panel_index);
    let (result, colouring, theme) =
        (panel.result.get()?, panel.colouring.get(), explore.app.canvas_theme());
    let communities = &result.detection.communities;
    let membership_count = communities.member_lists().items().len();
    let is_wide = |members: &&[u32]| members.len() >= membership_count / MAX_SIZE_BAR_SEGMENTS;
    let visible_count = communities.iter().take_while(is_wide).count();
    let render_segment = |(community, members): (u32, &[u32])| {
        let style = format!(
            "flex:{};background:{}",
            members.len(),
            format_swatch_colour(&colouring, community, theme)
        );
        let title = format!(
            "Community {}: {}",
            community + 1,
            format_count(members.len(), "node", "nodes")
        );
        view! {
            <span
                style=style
                title=title
                on:click=move |_| explore.select_community(panel_index, community, false)
            ></span>
        }
    };
    let segments =
        (0..).zip(communities.iter()).take(visible_count).map(render_segment).collect_view();
    let visible_memberships: usize = communities.iter().take(visible_count).map(<[u32]>::len).sum();
    let uncovered_count = communities.node_count() - communities.covered_count();
    let remainder = membership_count - visible_memberships + uncovered_count;
    let remainder = (remainder > 0).then(|| view! { <i style=format!("flex:{remainder}") title="In a smaller community, or in none"></i> });
    Some(
        view! {
            {segments}
            {remainder}
        }
        .into_any(),
    )
}

#[component]
pub fn PanelView(
    explore: ExploreState,
    panel_index: usize,
    disagreement: DisagreementMemo,
) -> impl IntoView {
    let (panel, view_state) = (explore.find_panel(panel_index), explore.view_state);
    let node_colours = Memo::new(move |_| {
        IdentityArc::new(
            colours::compute_node_colours(explore, panel, disagreement).unwrap_or_default(),
        )
    });
    let highlights =
        Memo::new(move |_| compute_highlights(explore, panel_index).unwrap_or_default());
    let summary =
        Signal::derive(move || panel.format_summary(explore.colour_mode.get()).unwrap_or_default());
    let label = Signal::derive(move || {
        format!("The graph, coloured by {}: {}.", panel.title.get(), summary.get())
    });
    let on_select = Callback::new(move |node: Option<u32>| {
        let Some(scene) = view_state.scene.get_untracked() else { return };
        match (&*scene.source.1, node) {
            (SceneScope::CommunityMap(..), Some(community)) => {
                explore.select_community(panel_index, community, true)
            }
            _ => explore.select_node(node.map(|node| scene.to_dataset_node(node))),
        }
    });
    let on_camera_move = Callback::new(move |()| *explore.camera_move_count.write() += 1);
    let tooltip_text = move || {
        let (scene, result) = (view_state.scene.get()?, panel.result.get()?);
        let node = view_state
            .hovered
            .get()
            .filter(|&node| (node as usize) < scene.geometry.names.len())?;
        let communities = &result.detection.communities;
        if explore.view_scope.get() == ViewScope::CommunityMap {
            let size = communities.iter().nth(node as usize)?.len();
            return Some(format!(
                "Community {}: {}. Click to open it.",
                node + 1,
                format_count(size, "node", "nodes")
            ));
        }
        let community_numbers: Vec<String> = communities
            .of_node(scene.to_dataset_node(node))
            .iter()
            .map(|community| (community + 1).to_string())
            .collect();
        let membership_text = match community_numbers.len() {
            0 => "no community".to_owned(),
            1 => format!("community {}", community_numbers[0]),
            _ => format!("communities {}", community_numbers.join(", ")),
        };
        Some(format!("{} is in {membership_text}", scene.geometry.names[node as usize]))
    };
    view! {
        <section class="panel" aria-busy=move || panel.progress.read().is_some().to_string()>
            <header>
                <h2>{panel.title}</h2>
                <p class="summary-text">{summary}</p>
            </header>
            <ProgressBar label="Detecting communities" fraction=panel.progress />
            <GraphView view_state node_colours highlights=highlights.into() label on_select on_camera_move />
            {move || panel.error.read().as_ref().map(render_error)}
            {move || tooltip_text().map(|text| view! { <p class="tooltip">{text}</p> })}
            <div class="community-size-bar" aria-hidden="true">
                {move || render_size_bar(explore, panel_index)}
            </div>
        </section>
    }
}
