//! The state of the Explore page.

use std::time::Duration;

use leptos::prelude::*;

use super::panel_state::{ColourMode, PanelState};
use crate::data::GROUND_TRUTH_NAME;
use crate::measure::Centrality;
use crate::settings::Spec;
use crate::ui::browser::{IdentityArc, sleep, spawn_abortable_effect};
use crate::ui::graph_view::{Camera, GraphViewState, SceneSource};
use crate::ui::route::{Page, QueryParams};
use crate::ui::state::{AppState, DatasetContext};
use crate::worker::{SceneScope, is_drawable};

/// Six detectors and the ground truth.
pub(super) const MAX_PANELS: usize = 7;
/// Debounce delay before the camera is written to the URL.
const CAMERA_DEBOUNCE: Duration = Duration::from_millis(250);

/// The part of the graph that is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ViewScope {
    FullGraph,
    CommunityMap,
    /// One community of the focused panel.
    SingleCommunity(u32),
}

/// The state of the Explore page. Every user choice is derived from the URL.
#[derive(Clone, Copy)]
pub struct ExploreState {
    pub(super) app: AppState,
    pub(super) data: DatasetContext,
    pub(super) specs: Memo<Vec<Spec>>,
    pub(super) seed: Memo<u64>,
    pub(super) size_centrality: Memo<Centrality>,
    pub(super) colour_mode: Memo<ColourMode>,
    pub(super) view_scope: Memo<ViewScope>,
    /// Whether the whole graph is small enough to draw.
    pub(super) is_drawable_graph: Memo<bool>,
    /// The panel whose communities are listed, mapped and selected.
    pub(super) focused_index: Memo<usize>,
    pub(super) node: Memo<Option<u32>>,
    pub(super) community: Memo<Option<u32>>,
    panels: StoredValue<Vec<PanelState>>,
    pub(super) view_state: GraphViewState,
    /// Incremented whenever the user moves the camera.
    pub(super) camera_move_count: RwSignal<u32>,
}

/// Parses the URL's panel specs, omitting the ground truth if the dataset has none.
fn parse_panel_specs(spec_strings: Vec<String>, has_truth: Option<bool>) -> Vec<Spec> {
    let specs =
        spec_strings.iter().map(|text| text.parse().unwrap_or_else(|_| Spec::from_name(text)));
    let specs: Vec<Spec> = specs
        .filter(|spec| has_truth != Some(false) || spec.name() != GROUND_TRUTH_NAME)
        .take(MAX_PANELS)
        .collect();
    if specs.is_empty() {
        return [
            "louvain",
            if has_truth == Some(true) { GROUND_TRUTH_NAME } else { "ego-splitting" },
        ]
        .map(Spec::from_name)
        .into();
    }
    specs
}

impl ExploreState {
    pub fn new(app: AppState, data: DatasetContext) -> Self {
        let router = app.router;
        let create_string_memo = |key: &'static str| {
            router.create_query_memo(Page::Explore, move |query| query.get::<String>(key))
        };
        let create_integer_memo = |key: &'static str| {
            router.create_query_memo(Page::Explore, move |query| query.get::<u32>(key))
        };
        // Nothing is computed until the page is first displayed.
        let dataset = Memo::new(move |previous: Option<&Option<_>>| {
            let dataset = data.dataset.get();
            dataset
                .clone()
                .filter(|_| router.page.get() == Page::Explore || previous == Some(&dataset))
        });
        // While a dataset is loading, the previous value keeps the panels unchanged.
        let has_truth = Memo::new(move |previous: Option<&Option<bool>>| {
            dataset
                .read()
                .as_ref()
                .map(|dataset| dataset.info.has_truth)
                .or(previous.copied().flatten())
        });
        let spec_strings = router.create_query_memo(Page::Explore, |query| query.get_all("panel"));
        let specs = Memo::new(move |_| parse_panel_specs(spec_strings.get(), has_truth.get()));
        let seed = router.create_query_memo(Page::Explore, |query| query.get("seed").unwrap_or(0));
        let size_centrality = router.create_query_memo(Page::Explore, |query| {
            query.get("size").unwrap_or(Centrality::Degree)
        });
        let (colour_mode, scope, focused_index) = (
            create_string_memo("colour"),
            create_string_memo("scope"),
            create_integer_memo("focus"),
        );
        let colour_mode = Memo::new(move |_| {
            let is_selected = |mode: &ColourMode| colour_mode.get().as_deref() == Some(mode.name());
            ColourMode::ALL.into_iter().find(is_selected).unwrap_or(ColourMode::Communities)
        });
        let focused_index = Memo::new(move |_| {
            (focused_index.get().unwrap_or(1) as usize).clamp(1, specs.read().len()) - 1
        });

        let mut panels: Vec<PanelState> = Vec::new();
        for index in 0..MAX_PANELS {
            let spec = Memo::new(move |_| specs.read().get(index).cloned());
            panels.push(PanelState::new(
                app,
                dataset,
                spec,
                seed,
                colour_mode,
                panels.first().copied(),
            ));
        }
        let panels = StoredValue::new(panels);
        let result = Memo::new(move |_| panels.read_value()[focused_index.get()].result.get());

        // Node and community numbers are 1-based in the URL, as they are on screen.
        let (node, community) = (create_integer_memo("node"), create_integer_memo("community"));
        let node = Memo::new(move |_| {
            let count = dataset.read().as_ref()?.info.summary.nodes;
            node.get()?.checked_sub(1).filter(|&node| u64::from(node) < count)
        });
        let community = Memo::new(move |_| {
            let count = result.read().as_ref()?.detection.communities.len();
            community.get()?.checked_sub(1).filter(|&community| (community as usize) < count)
        });
        let is_drawable_graph = Memo::new(move |_| {
            dataset.read().as_ref().is_none_or(|dataset| is_drawable(&dataset.info.summary))
        });
        let view_scope = Memo::new(move |_| match (scope.get().as_deref(), community.get()) {
            (Some("inside"), Some(community)) => ViewScope::SingleCommunity(community),
            (None, _) if is_drawable_graph.get() => ViewScope::FullGraph,
            _ => ViewScope::CommunityMap,
        });
        let source: Memo<Option<SceneSource>> = Memo::new(move |_| {
            let scope = match view_scope.get() {
                ViewScope::FullGraph => SceneScope::FullGraph,
                ViewScope::CommunityMap => {
                    let result = result.get()?;
                    let centres = result.centres.iter().map(|centre| centre.0).collect();
                    SceneScope::CommunityMap(result.detection.communities.clone(), centres)
                }
                ViewScope::SingleCommunity(community) => SceneScope::Subgraph(
                    result.get()?.detection.communities.members(community).to_vec(),
                ),
            };
            Some((dataset.get()?.serialized.clone(), IdentityArc::new(scope)))
        });
        let (view_state, camera_move_count) =
            (GraphViewState::new(app, source, size_centrality.into()), RwSignal::new(0));
        let explore = Self {
            app,
            data,
            specs,
            seed,
            size_centrality,
            colour_mode,
            view_scope,
            is_drawable_graph,
            focused_index,
            node,
            community,
            panels,
            view_state,
            camera_move_count,
        };
        explore.sync_camera_with_url();
        explore
    }

    fn sync_camera_with_url(self) {
        let url_camera =
            self.app.router.create_query_memo(Page::Explore, |query| query.get("camera"));
        Effect::new(move |_| self.view_state.camera.set(url_camera.get().unwrap_or(Camera::FIT)));
        spawn_abortable_effect(move || {
            (self.camera_move_count.get() > 0).then_some(async move {
                sleep(CAMERA_DEBOUNCE).await;
                self.update_query("camera", |query| match self.view_state.camera.get_untracked() {
                    Camera::FIT => query.remove(&["camera"]),
                    camera => query.set("camera", camera),
                });
            })
        });
    }

    pub(super) fn update_query(self, control: &str, edit: impl FnOnce(&mut QueryParams)) {
        self.app.router.update_query(Page::Explore, control, edit);
    }

    pub(super) fn find_panel(self, index: usize) -> PanelState {
        self.panels.read_value()[index]
    }

    pub(super) fn visible_panels(self) -> Vec<PanelState> {
        self.panels.read_value()[..self.specs.read().len()].to_vec()
    }

    pub(super) fn focused_panel(self) -> PanelState {
        self.find_panel(self.focused_index.get())
    }

    /// Applies a change that alters the detected communities, and clears the stale community
    /// number.
    pub(super) fn update_detection_query(self, control: &str, edit: impl FnOnce(&mut QueryParams)) {
        let was_single_community =
            matches!(self.view_scope.get_untracked(), ViewScope::SingleCommunity(_));
        self.update_query(control, |query| {
            query.remove(if was_single_community {
                &["community", "camera"]
            } else {
                &["community"]
            });
            edit(query);
        });
    }

    pub(super) fn update_specs(self, control: &str, update: impl FnOnce(&mut Vec<Spec>)) {
        let mut specs = self.specs.get_untracked();
        update(&mut specs);
        self.update_detection_query(control, |query| {
            query.set_all("panel", specs.iter().map(Spec::to_string).collect())
        });
    }

    pub(super) fn select_node(self, node: Option<u32>) {
        let is_full_graph = self.view_scope.get_untracked() == ViewScope::FullGraph;
        self.update_query("selection", |query| {
            query.remove(if is_full_graph { &["node", "community"] } else { &["node"] });
            node.inspect(|node| query.set("node", node + 1));
        });
    }

    /// Selects a community. It is drawn alone if `isolate` is set or the scope is not the full
    /// graph.
    pub(super) fn select_community(self, panel_index: usize, community: u32, isolate: bool) {
        let isolate = isolate || self.view_scope.get_untracked() != ViewScope::FullGraph;
        self.update_query(if isolate { "" } else { "selection" }, |query| {
            query.remove(if isolate { &["node", "camera"] } else { &["node"] });
            query.set("focus", panel_index + 1);
            query.set("community", community + 1);
            if isolate {
                query.set("scope", "inside");
            }
        });
    }

    pub(super) fn set_map_view(self, show_map: bool) {
        self.update_query("", |query| {
            query.remove(&["scope", "camera", "community", "node"]);
            if show_map {
                query.set("scope", "map");
            }
        });
    }

    pub(super) fn set_focused_panel(self, panel_index: usize) {
        self.update_detection_query("", |query| query.set("focus", panel_index + 1));
    }
}
