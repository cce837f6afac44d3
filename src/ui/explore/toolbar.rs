//! The controls above the panels: search, node size, colour mode and export.

use leptos::prelude::*;

use super::colours::{self, DisagreementMemo};
use super::exports;
use super::panel_state::{ColourMode, PanelState};
use super::state::{ExploreState, ViewScope};
use crate::measure::Centrality;
use crate::ui::browser::IdentityArc;
use crate::ui::graph_view::{Camera, NodeSearch, render_panels_svg};
use crate::ui::widgets::{
    Button, ExportMenu, HelpPopover, ProgressBar, Select, build_image_export_actions,
};
use crate::util::text::{format_count, humanize_name};
use crate::worker::{MAX_MAP_COMMUNITIES, STABILITY_RUN_COUNT};

const SIZE_HELP: &str = "A centrality measures a node's importance.\n\n\
    Degree: how many neighbours it has. In-degree and out-degree count only the edges to it or from it.\n\n\
    Betweenness: how many shortest paths run through it.\n\n\
    Closeness: how near it is to all the others.\n\n\
    Eigenvector: how well connected its neighbours are.";

/// Returns the legend text for the current scope and colour mode.
fn format_view_hint(explore: ExploreState, disagreement: DisagreementMemo) -> String {
    let title = explore.focused_panel().title.get();
    match (explore.view_scope.get(), explore.colour_mode.get(), disagreement.get()) {
        (ViewScope::CommunityMap, ..) => {
            let reason = if explore.is_drawable_graph.get() { "" } else { "The graph is too large to draw whole. " };
            format!("{reason}Each disc is a community (the {MAX_MAP_COMMUNITIES} largest at most), named after its centre. Click one to open it.")
        }
        (_, ColourMode::Disagreement, Some(nodes)) => {
            let count = nodes.iter().filter(|&&differs| differs).count();
            format!("The panels colour {} of {} differently. Those are highlighted.", count, format_count(nodes.len(), "node", "nodes"))
        }
        (_, ColourMode::Disagreement, None) => "Add a second panel to see where the two disagree.".to_owned(),
        (_, ColourMode::Stability, _) => format!(
            "Over {STABILITY_RUN_COUNT} seeds, grey nodes stay with the same community members, and orange nodes do not. A stability of 1 means no change."
        ),
        (ViewScope::SingleCommunity(community), ..) => format!("Community {} of {title} alone, as each panel divides it.", community + 1),
        (ViewScope::FullGraph, ..) => "A colour is a community. A pie marks a node in overlapping communities, and grey a node in a very small one or none. Click a node for details.".to_owned(),
    }
}

fn export_panels_svg(
    explore: ExploreState,
    disagreement: DisagreementMemo,
) -> Option<(String, String)> {
    let panels = match explore.view_scope.get() {
        ViewScope::CommunityMap => vec![explore.focused_panel()],
        _ => explore.visible_panels(),
    };
    let colour_panel = |panel: PanelState| {
        Some((
            panel.title.get(),
            IdentityArc::new(colours::compute_node_colours(explore, panel, disagreement)?),
        ))
    };
    let panels = panels.into_iter().map(colour_panel).collect::<Option<Vec<_>>>()?;
    let svg = render_panels_svg(explore.view_state, &panels, explore.app.canvas_theme())?;
    Some((format!("{} communities", explore.data.dataset.get()?.title()), svg))
}

#[component]
pub fn ExploreToolbar(explore: ExploreState, disagreement: DisagreementMemo) -> impl IntoView {
    let view_state = explore.view_state;
    let on_select = Callback::new(move |node: u32| {
        let Some(scene) = view_state.scene.get_untracked() else { return };
        if explore.view_scope.get_untracked() == ViewScope::CommunityMap {
            return explore.select_community(explore.focused_index.get_untracked(), node, true);
        }
        explore.select_node(Some(scene.to_dataset_node(node)));
        let zoom = view_state.camera.get_untracked().zoom;
        if zoom > 1.0 {
            view_state
                .camera
                .set(Camera { centre: view_state.positions.read_untracked()[node as usize], zoom });
            *explore.camera_move_count.write() += 1;
        }
    });
    let create_setter = move |key: &'static str| {
        Callback::new(move |value: String| explore.update_query("", |query| query.set(key, value)))
    };
    let to_options = |names: &[&str]| {
        names.iter().map(|&name| (name.to_owned(), humanize_name(name))).collect::<Vec<_>>()
    };
    let size = Signal::derive(move || explore.size_centrality.get().name().to_owned());
    let colour = Signal::derive(move || explore.colour_mode.get().name().to_owned());
    let is_map = Memo::new(move |_| explore.view_scope.get() == ViewScope::CommunityMap);
    let render_scope_buttons = move || {
        let render_button = |label: &'static str, show_map: bool| view! { <Button label on_press=Callback::new(move |()| explore.set_map_view(show_map)) /> };
        let scope = explore.view_scope.get();
        let full_graph_button = (scope != ViewScope::FullGraph && explore.is_drawable_graph.get())
            .then(|| render_button("Whole graph", false));
        view! {
            {full_graph_button}
            {(scope != ViewScope::CommunityMap).then(|| render_button("Map", true))}
        }
    };
    let mut actions = build_image_export_actions(
        explore.app,
        Callback::new(move |()| export_panels_svg(explore, disagreement)),
    );
    actions.extend(exports::build_export_actions(explore));
    view! {
        <div class="toolbar">
            <NodeSearch view_state label="Find a node" placeholder="Find a node…" on_select=on_select />
            <span class="labelled-control" hidden=is_map>
                "Colour"
                <Select
                    label="Colour by"
                    options=to_options(&ColourMode::ALL.map(ColourMode::name))
                    value=colour
                    on_change=create_setter("colour")
                />
            </span>
            <span class="labelled-control" hidden=is_map>
                "Size"
                <Select
                    label="Size by"
                    options=to_options(&Centrality::ALL.map(Centrality::name))
                    value=size
                    on_change=create_setter("size")
                />
                <HelpPopover term="Size" text=SIZE_HELP />
            </span>
            <span class="actions">{render_scope_buttons}<ExportMenu content_name="the graph" actions /></span>
        </div>
        <div class="status-bar">
            <p class="hint">{move || format_view_hint(explore, disagreement)}</p>
            <ProgressBar label="Laying out the graph" fraction=view_state.layout_progress />
        </div>
    }
}
