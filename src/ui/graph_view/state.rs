//! The graph, layout and camera that any number of graph views share.

use std::time::Duration;

use leptos::prelude::*;
use web_time::Instant;

use super::camera::Camera;
use super::gl::has_gpu;
use super::render_data::{GraphGeometry, NodeSizes};
use crate::Result;
use crate::layout::Point;
use crate::measure::Centrality;
use crate::ui::browser::{IdentityArc, sleep, spawn_abortable_effect};
use crate::ui::state::AppState;
use crate::ui::workers::{WorkerClient, send_request};
use crate::worker::{
    CentralityRequest, LayoutStepRequest, NamedBlob, SceneRequest, SceneScope, WasmModule,
};

/// Minimum interval between frames of a layout animation.
const MIN_FRAME_INTERVAL: Duration = Duration::from_millis(16);

/// Nodes plus edges drawn per millisecond without a GPU. This rate leaves most of the CPU time to
/// the main thread and the layout.
const SOFTWARE_ELEMENTS_PER_MS: usize = 20;

/// A serialized dataset and the part of it to draw.
pub type SceneSource = (NamedBlob, IdentityArc<SceneScope>);

/// A [`SceneSource`] with its geometry.
#[derive(Clone, PartialEq)]
pub struct GraphScene {
    pub source: SceneSource,
    pub geometry: IdentityArc<GraphGeometry>,
    /// The default size of each node, used unless another centrality is selected.
    weights: IdentityArc<Vec<f32>>,
}

impl GraphScene {
    /// Converts a scene node index to a dataset node index. Not meaningful for a community map.
    pub fn to_dataset_node(&self, scene_node: u32) -> u32 {
        match &*self.source.1 {
            SceneScope::Subgraph(members) => members[scene_node as usize],
            _ => scene_node,
        }
    }

    /// Converts a dataset node index to a scene node index, if the node is drawn.
    pub fn to_scene_node(&self, node: u32) -> Option<u32> {
        match &*self.source.1 {
            SceneScope::FullGraph => {
                Some(node).filter(|&node| (node as usize) < self.geometry.names.len())
            }
            SceneScope::Subgraph(members) => {
                members.binary_search(&node).ok().map(|index| index as u32)
            }
            SceneScope::CommunityMap(..) => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct GraphViewState {
    /// The scene of the current source, once it is built.
    pub scene: Memo<Option<GraphScene>>,
    latest_scene: RwSignal<Option<GraphScene>>,
    pub positions: RwSignal<IdentityArc<Vec<Point>>>,
    pub sizes: RwSignal<IdentityArc<NodeSizes>>,
    /// The layout's progress from 0 to 1, or `None` once it has converged.
    pub layout_progress: RwSignal<Option<f64>>,
    pub camera: RwSignal<Camera>,
    pub hovered: RwSignal<Option<u32>>,
    /// The positions of the nodes that the user has dragged.
    pinned_positions: StoredValue<Vec<(u32, Point)>>,
}

impl GraphViewState {
    /// Creates a state that restarts the layout when `source` changes. `centrality` sizes the
    /// nodes.
    pub fn new(
        app: AppState,
        source: Memo<Option<SceneSource>>,
        centrality: Signal<Centrality>,
    ) -> Self {
        let latest_scene = RwSignal::new(None::<GraphScene>);
        let is_current = move |scene: &GraphScene| source.read().as_ref() == Some(&scene.source);
        let view_state = Self {
            scene: Memo::new(move |_| latest_scene.get().filter(is_current)),
            latest_scene,
            positions: RwSignal::default(),
            sizes: RwSignal::default(),
            layout_progress: RwSignal::default(),
            camera: RwSignal::new(Camera::FIT),
            hovered: RwSignal::default(),
            pinned_positions: StoredValue::default(),
        };
        spawn_abortable_effect(move || {
            latest_scene.set(None);
            view_state.layout_progress.set(source.read().as_ref().map(|_| 0.0));
            let source = source.get()?;
            Some(async move {
                app.report_error(
                    view_state.run_layout(source, !app.reduced_motion.get_untracked()).await,
                );
                view_state.layout_progress.set(None);
            })
        });
        spawn_abortable_effect(move || {
            let (scene, centrality) = (view_state.scene.get()?, centrality.get());
            Some(async move {
                _ = app.report_error(view_state.update_node_sizes(scene, centrality).await)
            })
        });
        view_state
    }

    async fn run_layout(self, source: SceneSource, animated: bool) -> Result<()> {
        let (dataset, scope) = ([source.0.clone()], (*source.1).clone());
        let mut worker = WorkerClient::spawn(WasmModule::for_dataset(&source.0))?;
        let (scene_graph, _) = worker.send_request(&SceneRequest(scope), &dataset, &|_| ()).await?;
        let geometry = IdentityArc::new(GraphGeometry::new(scene_graph.graph, scene_graph.names));
        let element_count = geometry.names.len() + geometry.iter_edges(true).len();
        let redraw_interval = Duration::from_millis(if has_gpu() {
            0
        } else {
            (element_count / SOFTWARE_ELEMENTS_PER_MS) as u64
        });
        let mut last_redraw = Instant::now();
        let mut scene =
            Some(GraphScene { source, geometry, weights: IdentityArc::new(scene_graph.weights) });
        self.pinned_positions.set_value(Vec::new());
        self.hovered.set(None);
        loop {
            let (request, progress) = (LayoutStepRequest { animated }, |fraction| {
                self.layout_progress.set(Some(fraction))
            });
            let (response, ()) = futures::join!(
                worker.send_request(&request, &[], &progress),
                sleep(MIN_FRAME_INTERVAL)
            );
            let (layout_step, _) = response?;
            if scene.is_some()
                || layout_step.progress.is_none()
                || last_redraw.elapsed() >= redraw_interval
            {
                self.set_positions(layout_step.positions);
                last_redraw = Instant::now();
            }
            if let Some(scene) = scene.take() {
                self.sizes.set(IdentityArc::new(NodeSizes::new(&scene.weights)));
                self.latest_scene.set(Some(scene));
            }
            match layout_step.progress {
                Some(fraction) => progress(fraction),
                None => return Ok(()),
            }
        }
    }

    async fn update_node_sizes(self, scene: GraphScene, centrality: Centrality) -> Result<()> {
        let (dataset, scope) = &scene.source;
        let values = match (&**scope, centrality) {
            (SceneScope::CommunityMap(..), _) | (_, Centrality::Degree) => scene.weights.to_vec(),
            _ => {
                send_request(&CentralityRequest((**scope).clone(), centrality), dataset, &|_| ())
                    .await?
            }
        };
        self.sizes.set(IdentityArc::new(NodeSizes::new(&values)));
        Ok(())
    }

    fn set_positions(self, mut positions: Vec<Point>) {
        self.pinned_positions
            .read_value()
            .iter()
            .for_each(|&(node, position)| positions[node as usize] = position);
        self.positions.set(IdentityArc::new(positions));
    }

    pub fn move_node(self, node: u32, position: Point) {
        self.pinned_positions.update_value(|pinned_positions| {
            pinned_positions.retain(|&(other, _)| other != node);
            pinned_positions.push((node, position));
        });
        let positions = self.positions.read_untracked().to_vec();
        self.set_positions(positions);
    }
}
