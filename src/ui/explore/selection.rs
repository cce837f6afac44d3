//! The card for the selected node or community.

use leptos::prelude::*;

use super::colours::format_swatch_colour;
use super::measure_help::describe_measure;
use super::panel_state::PanelState;
use super::state::{ExploreState, ViewScope};
use crate::report::table::TableCell;
use crate::ui::graph_view::GraphScene;
use crate::ui::widgets::{Button, Card, HelpPopover, IconButton, render_paragraph};
use crate::util::text::{capitalize_first_letter, format_count, format_thousands};

const INITIAL_NODE_COUNT: usize = 30;
const NODE_PAGE_SIZE: usize = 200;

/// Renders a button that selects `community` in a panel.
pub fn render_community_chip(explore: ExploreState, panel_index: usize, community: u32) -> AnyView {
    let colouring = explore.find_panel(panel_index).colouring;
    let style = move || {
        format!(
            "background:{}",
            format_swatch_colour(&colouring.read(), community, explore.app.canvas_theme())
        )
    };
    view! {
        <button
            type="button"
            class="chip"
            aria-label=format!("Community {}", community + 1)
            on:click=move |_| explore.select_community(panel_index, community, false)
        >
            <i class="swatch" style=style></i>
            {(community + 1).to_string()}
        </button>
    }
    .into_any()
}

/// Renders buttons that select the scene nodes `nodes`, in descending order of degree.
fn render_node_chips(explore: ExploreState, scene: GraphScene, mut nodes: Vec<u32>) -> AnyView {
    nodes.sort_by_key(|&node| std::cmp::Reverse(scene.geometry.graph.degree(node)));
    let (node_count, visible_count) = (nodes.len(), RwSignal::new(INITIAL_NODE_COUNT));
    let chips = move || {
        let render_chip = |&scene_node: &u32| {
            let (label, node) = (
                scene.geometry.names[scene_node as usize].clone(),
                scene.to_dataset_node(scene_node),
            );
            view! {
                <Button
                    class="chip"
                    label
                    on_press=Callback::new(move |()| explore.select_node(Some(node)))
                />
            }
        };
        nodes.iter().take(visible_count.get()).map(render_chip).collect_view()
    };
    let on_show_more = Callback::new(move |()| *visible_count.write() += NODE_PAGE_SIZE);
    let render_more_button = move || {
        (visible_count.get() < node_count).then(
            || view! { <Button class="button-link" label="Show more" on_press=on_show_more /> },
        )
    };
    view! { <div class="chips">{chips}{render_more_button}</div> }.into_any()
}

fn render_node_details(explore: ExploreState, node: u32) -> Option<(String, AnyView)> {
    let scene = explore.view_state.scene.get()?;
    let scene_node = scene.to_scene_node(node)?;
    let render_row = |(panel_index, panel): (usize, PanelState)| {
        let memberships = panel.result.get()?.detection.communities.of_node(node).to_vec();
        let empty_label = memberships.is_empty().then_some("none");
        let chips = memberships
            .into_iter()
            .map(|community| render_community_chip(explore, panel_index, community))
            .collect_view();
        Some(view! {
            <dt>{panel.title.get()}</dt>
            <dd class="chips">{chips}{empty_label}</dd>
        })
    };
    let rows =
        explore.visible_panels().into_iter().enumerate().filter_map(render_row).collect_view();
    let neighbours = scene.geometry.graph.neighbours(scene_node).to_vec();
    let scope_suffix =
        if explore.view_scope.get() == ViewScope::FullGraph { "" } else { " in this community" };
    let heading = format_count(neighbours.len(), "neighbour", "neighbours") + scope_suffix;
    let name = scene.geometry.names[scene_node as usize].clone();
    let body = view! {
        <h3>"Communities"</h3>
        <dl>{rows}</dl>
        <h3>{heading}</h3>
        {render_node_chips(explore, scene, neighbours)}
    };
    Some((name, body.into_any()))
}

fn render_community_details(explore: ExploreState, community: u32) -> Option<(String, AnyView)> {
    let (panel_index, result) =
        (explore.focused_index.get(), explore.focused_panel().result.get()?);
    let render_property = |term: String, help: &'static str, value: String| {
        let help =
            (!help.is_empty()).then(|| view! { <HelpPopover term=term.clone() text=help /> });
        view! {
            <dt>{term}{help}</dt>
            <dd>{value}</dd>
        }
        .into_any()
    };
    let statistics = result
        .quality
        .communities
        .get(community as usize)
        .zip(result.centres.get(community as usize));
    let properties = statistics.map(|(quality, (_, centre))| {
        let mut properties = vec![
            render_property(
                "Centre".into(),
                "The member with the most neighbours inside the community.",
                centre.clone(),
            ),
            render_property(
                "Internal edges".into(),
                "",
                format_thousands(quality.internal_edge_count as u64),
            ),
            render_property(
                "Cut edges".into(),
                "",
                format_thousands(quality.cut_edge_count as u64),
            ),
            render_property(
                "Connected components".into(),
                "",
                format_thousands(quality.component_count as u64),
            ),
        ];
        properties.extend(quality.named_metrics().map(|metric| {
            let value = metric.value.map_or_else(
                |reason| format!("undefined: {reason}"),
                |value| TableCell::from(value).to_string(),
            );
            render_property(
                capitalize_first_letter(metric.title),
                describe_measure(metric.key),
                value,
            )
        }));
        properties
    });
    let members = result.detection.communities.members(community);
    let chips = explore.view_state.scene.get().map(|scene| {
        let scene_nodes = members.iter().filter_map(|&node| scene.to_scene_node(node)).collect();
        render_node_chips(explore, scene, scene_nodes)
    });
    let on_isolate =
        Callback::new(move |()| explore.select_community(panel_index, community, true));
    let isolate_button = (explore.view_scope.get() == ViewScope::FullGraph)
        .then(|| view! { <Button label="Draw only this community" on_press=on_isolate /> });
    let body = view! {
        {render_paragraph("hint", explore.focused_panel().title.get())}
        <dl>{properties}</dl>
        {isolate_button}
        <h3>{format_count(members.len(), "member", "members")}</h3>
        {chips}
    };
    Some((format!("Community {}", community + 1), body.into_any()))
}

#[component]
pub fn SelectionCard(explore: ExploreState) -> impl IntoView {
    let content = move || match explore.node.get() {
        Some(node) => render_node_details(explore, node),
        None => render_community_details(explore, explore.community.get()?),
    };
    let on_close =
        move |()| match (explore.node.get_untracked(), explore.view_scope.get_untracked()) {
            (None, ViewScope::SingleCommunity(_)) => {
                explore.set_map_view(!explore.is_drawable_graph.get_untracked())
            }
            _ => explore.select_node(None),
        };
    let host = NodeRef::<leptos::html::Div>::new();
    // The clicked button is about to be removed, so move keyboard focus to the container.
    let retain_focus = move |event: web_sys::MouseEvent| {
        if event_target::<web_sys::Element>(&event).class_list().contains("chip") {
            host.get_untracked().map(|host| host.focus());
        }
    };
    let render_card = move |(title, body): (String, AnyView)| {
        let tools = view! { <IconButton icon="close" label="Close the selection" on_press=Callback::new(on_close) /> };
        view! {
            <Card title tools=tools.into_any()>
                {body}
            </Card>
        }
    };
    view! {
        <div
            class="selection"
            node_ref=host
            tabindex="-1"
            role="region"
            aria-label="Selection"
            aria-live="polite"
            on:click=retain_focus
        >
            {move || content().map(render_card)}
        </div>
    }
}
