//! Predictions drawn on the graph: the score of one node pair, or the outcome of each node.

use leptos::prelude::*;

use super::state::{CompareState, StudySetup};
use crate::layout::{CommunityColouring, Rgb, format_css_hex, get_palette_colour};
use crate::measure::Centrality;
use crate::task::{self, PredictionTarget};
use crate::ui::browser::{IdentityArc, spawn_abortable_effect};
use crate::ui::graph_view::{
    GraphScene, GraphView, GraphViewState, Highlights, NodeColours, NodeSearch, build_node_colours,
    render_panels_svg,
};
use crate::ui::route::Page;
use crate::ui::widgets::{
    Button, Card, ExportMenu, ProgressBar, build_image_export_actions, render_paragraph,
};
use crate::ui::workers::send_request_to_module;
use crate::util::text::format_count;
use crate::worker::{
    PairPredictionRequest, PredictionOutcome, PredictionOutcomesRequest, RowCommunitiesRequest,
    SceneScope, WasmModule, is_drawable,
};

const BLUE: Rgb = [0x2f, 0x7f, 0xd1];
const RED: Rgb = [0xd5, 0x3e, 0x00];
const AMBER: Rgb = [0xe6, 0xb4, 0x22];

/// Returns the legend label and colour of `outcome`. Outcomes without a colour are drawn faded.
fn describe_outcome(outcome: PredictionOutcome) -> (&'static str, Option<Rgb>) {
    match outcome {
        PredictionOutcome::TruePositive => ("anomalies found (true positives)", Some(BLUE)),
        PredictionOutcome::FalseNegative => ("anomalies missed (false negatives)", Some(RED)),
        PredictionOutcome::FalsePositive => ("falsely flagged (false positives)", Some(AMBER)),
        PredictionOutcome::TrueNegative => ("correctly not flagged (true negatives)", None),
        PredictionOutcome::Correct => ("classified correctly", Some(BLUE)),
        PredictionOutcome::Incorrect => ("misclassified", Some(RED)),
        PredictionOutcome::Unlabelled => ("unlabelled", None),
    }
}

/// State shared by the node view and the pair view.
#[derive(Clone, Copy)]
struct PredictionViewState {
    compare: CompareState,
    setup: StoredValue<StudySetup>,
    row: Memo<String>,
    view_state: GraphViewState,
    progress: RwSignal<Option<f64>>,
}

impl PredictionViewState {
    /// Returns a signal of the output of the request that `build_request` creates from the study
    /// and the row id.
    fn watch_request<R: crate::worker::WorkerRequest<Output: Send + Sync> + 'static>(
        self,
        build_request: impl Fn(crate::study::Study, String) -> Option<R> + 'static,
    ) -> ReadSignal<Option<IdentityArc<R::Output>>> {
        let output = RwSignal::new(None);
        spawn_abortable_effect(move || {
            output.set(None);
            let StudySetup { dataset, study } = self.setup.get_value();
            let request = build_request(study, self.row.get())?;
            self.progress.set(Some(0.0));
            Some(async move {
                let on_progress = |fraction| self.progress.set(Some(fraction));
                let result = send_request_to_module(
                    WasmModule::Engine,
                    &request,
                    Some(&dataset.serialized),
                    &on_progress,
                )
                .await;
                self.progress.set(None);
                output.set(
                    self.compare
                        .app
                        .report_error(result)
                        .map(|(output, _)| IdentityArc::new(output)),
                );
            })
        });
        output.read_only()
    }

    fn create_colour_memo(
        self,
        compute_colours: impl Fn(&GraphScene) -> Option<Vec<NodeColours>> + Send + Sync + 'static,
    ) -> Memo<IdentityArc<Vec<NodeColours>>> {
        let default_colours = move |scene: &GraphScene| {
            vec![
                build_node_colours([], false, self.compare.app.canvas_theme());
                scene.geometry.names.len()
            ]
        };
        let compute_or_default = move |scene: GraphScene| {
            compute_colours(&scene).unwrap_or_else(|| default_colours(&scene))
        };
        Memo::new(move |_| {
            IdentityArc::new(
                self.view_state.scene.get().map(&compute_or_default).unwrap_or_default(),
            )
        })
    }

    fn render_card(
        self,
        node_colours: Memo<IdentityArc<Vec<NodeColours>>>,
        body: AnyView,
    ) -> AnyView {
        let export_svg = Callback::new(move |()| {
            let svg = render_panels_svg(
                self.view_state,
                &[(self.row.get(), node_colours.get())],
                self.compare.app.canvas_theme(),
            )?;
            Some((self.row.get(), svg))
        });
        let tools = view! {
            <ExportMenu
                content_name="the predictions on the graph"
                actions=build_image_export_actions(self.compare.app, export_svg)
            />
        };
        let progress =
            Signal::derive(move || self.progress.get().or(self.view_state.layout_progress.get()));
        view! {
            <Card title=CARD_TITLE class="wide prediction-view" tools=tools.into_any()>
                {body}
                <ProgressBar label="Preparing the graph" fraction=progress />
            </Card>
        }
        .into_any()
    }
}

const CARD_TITLE: &str = "Predictions on the graph";

fn render_node_outcomes(state: PredictionViewState) -> AnyView {
    let (view_state, app) = (state.view_state, state.compare.app);
    let outcomes = state.watch_request(|study, row| Some(PredictionOutcomesRequest(study, row)));
    let node_colours = state.create_colour_memo(move |_| {
        let theme = app.canvas_theme();
        let to_node_colours =
            |colour: Option<Rgb>| build_node_colours(colour, colour.is_none(), theme);
        Some(
            outcomes
                .get()?
                .iter()
                .map(|&outcome| to_node_colours(describe_outcome(outcome).1))
                .collect(),
        )
    });
    let render_legend = move || {
        let outcomes = outcomes.get()?;
        let render_entry = |outcome: PredictionOutcome| {
            let (count, (label, colour)) = (
                outcomes.iter().filter(|&&other| other == outcome).count(),
                describe_outcome(outcome),
            );
            let style = format!(
                "background:{}",
                format_css_hex(colour.unwrap_or(app.canvas_theme().muted))
            );
            (count > 0).then(|| {
                view! {
                    <span>
                        <i class="swatch" style=style></i>
                        {format_count(count, label, label)}
                    </span>
                }
            })
        };
        Some(PredictionOutcome::ALL.into_iter().filter_map(render_entry).collect_view())
    };
    let selected_node = RwSignal::new(None::<u32>);
    let highlights = Signal::derive(move || Highlights {
        nodes: selected_node.get().map(|node| (node, String::new())).into_iter().collect(),
        ..Highlights::default()
    });
    let description = move || {
        let (node, scene) =
            (view_state.hovered.get().or(selected_node.get())?, view_state.scene.get()?);
        Some(format!(
            "{} is in the group \"{}\".",
            scene.geometry.names[node as usize],
            describe_outcome(outcomes.get()?[node as usize]).0
        ))
    };
    let label = Signal::stored("The graph, coloured by each node's prediction outcome.".to_owned());
    let body = view! {
        {render_paragraph("hint", "Each node's prediction comes from the fold in which it was a test node.")}
        <div class="row">
            <NodeSearch
                view_state
                label="Find a node"
                placeholder="Find a node…"
                on_select=Callback::new(move |node| selected_node.set(Some(node)))
            />
            <p aria-live="polite">{description}</p>
        </div>
        <div class="legend">{render_legend}</div>
        <GraphView
            zoom_requires_focus=true
            view_state
            node_colours
            highlights
            label
            on_select=Callback::new(move |node| selected_node.set(node))
        />
    };
    state.render_card(node_colours, body.into_any())
}

/// One row of predictions, accessed by column name.
struct PredictionRow<'a>(&'static task::TaskDescriptor, &'a [f64]);

impl PredictionRow<'_> {
    fn column_value(&self, column: &str) -> Option<f64> {
        self.1
            .get(self.0.columns.iter().position(|candidate| candidate.0 == column)?)
            .copied()
            .filter(|value| !value.is_nan())
    }

    fn centre_nodes(&self) -> Option<[u32; 2]> {
        Some([
            self.column_value("source_centre")? as u32,
            self.column_value("target_centre")? as u32,
        ])
    }

    /// Renders the path from `source` through both centres to `target`, with each segment's
    /// similarity.
    fn render_path(&self, [source, target]: [u32; 2], scene: &GraphScene) -> AnyView {
        let render_node = |node: u32, role: &'static str| {
            view! { <span class="path-node">{scene.geometry.names[node as usize].clone()}<small>{role}</small></span> }
        };
        let render_segment = |column: &str| {
            self.column_value(column)
                .map(|value| view! { <span class="path-segment">{format!("{value:.3}")}</span> })
        };
        let score = self
            .column_value("score")
            .map_or("no score".to_owned(), |score| format!("a score of {score:.3}"));
        let link_verb =
            if scene.geometry.graph.has_edge(source, target) { "are" } else { "are not" };
        let cosines = ["source_to_centre", "centre_to_centre", "target_to_centre"]
            .map(|column| self.column_value(column));
        let mean = cosines.into_iter().sum::<Option<f64>>().map(|sum| sum / 3.0);
        let explanation =
            match mean.zip(self.column_value("score")).filter(|_| self.centre_nodes().is_some()) {
                Some((mean, score)) if (mean - score).abs() < 1e-6 => {
                    ", the mean of these three rating similarities"
                }
                Some(_) => {
                    ", from a model that has the mean of these three similarities as one feature"
                }
                None => "",
            };
        let path = self.centre_nodes().map(|[first, second]| {
            view! {
                <div class="node-path">
                    {render_node(source, "first")}{render_segment("source_to_centre")}{render_node(first, "its centre")}
                    {render_segment("centre_to_centre")} {render_node(second, "its centre")}{render_segment("target_to_centre")}
                    {render_node(target, "second")}
                </div>
            }
        });
        view! {
            {path}
            <p>{format!("The pair gets {score}{explanation}. The two {link_verb} linked in the data.")}</p>
        }
        .into_any()
    }
}

/// Returns the endpoints of the longest edge in the layout, whose path is easy to see.
fn find_default_pair(view_state: GraphViewState) -> Option<[u32; 2]> {
    let (scene, positions) = (
        view_state.scene.get().filter(|_| view_state.layout_progress.read().is_none())?,
        view_state.positions.get_untracked(),
    );
    let edge_length = |edge: &&[u32; 2]| {
        let [a, b] = edge.map(|node| positions[node as usize]);
        ((a[0] - b[0]).hypot(a[1] - b[1]) * 1e6) as u32
    };
    scene.geometry.edges.iter().max_by_key(edge_length).copied()
}

fn render_pair_score(state: PredictionViewState, task: &'static task::TaskDescriptor) -> AnyView {
    let (view_state, app) = (state.view_state, state.compare.app);
    let node_count = state.setup.read_value().dataset.info.summary.nodes;
    let requested_pair = app.router.create_query_memo(Page::Compare, move |query| {
        let parse_node = |key| {
            query.get::<u32>(key)?.checked_sub(1).filter(|&node| u64::from(node) < node_count)
        };
        Some([parse_node("first")?, parse_node("second")?])
    });
    let pair = Memo::new(move |_| requested_pair.get().or_else(|| find_default_pair(view_state)));
    let set_endpoint = move |endpoint: usize, node: u32| {
        let mut endpoints = pair.get_untracked().unwrap_or([node; 2]);
        endpoints[endpoint] = node;
        app.router.update_query(Page::Compare, "pair", |query| {
            query.set("first", endpoints[0] + 1);
            query.set("second", endpoints[1] + 1);
        });
    };
    let communities = state.watch_request(|study, row| Some(RowCommunitiesRequest(study, row)));
    let prediction = state.watch_request(move |study, row| {
        Some(PairPredictionRequest { study, row_id: row, pairs: vec![pair.get()?] })
    });
    let node_colours = state.create_colour_memo(move |scene| {
        let (memberships, theme) = (communities.get()?, app.canvas_theme());
        let colouring = CommunityColouring::from_size_order(&memberships);
        let colours = |node| {
            memberships
                .of_node(node)
                .iter()
                .filter_map(|&community| colouring.get_palette_index(community))
                .map(get_palette_colour)
        };
        Some(
            scene
                .geometry
                .graph
                .nodes()
                .map(|node| build_node_colours(colours(node), false, theme))
                .collect(),
        )
    });
    let highlights = Memo::new(move |_| {
        let Some([source, target]) = pair.get() else { return Highlights::default() };
        let centres =
            prediction.get().and_then(|values| PredictionRow(task, &values).centre_nodes());
        let path_nodes: Vec<u32> =
            [source].into_iter().chain(centres.into_iter().flatten()).chain([target]).collect();
        let mut nodes: Vec<(u32, String)> = Vec::new();
        for &path_node in &path_nodes {
            let suffix = if centres.is_some_and(|centres| centres.contains(&path_node)) {
                " (centre)"
            } else {
                ""
            };
            nodes.extend(
                nodes
                    .iter()
                    .all(|entry| entry.0 != path_node)
                    .then(|| (path_node, suffix.to_owned())),
            );
        }
        Highlights {
            nodes,
            links: path_nodes.windows(2).map(|endpoints| [endpoints[0], endpoints[1]]).collect(),
            focus: None,
        }
    });
    let next_endpoint = StoredValue::new(0);
    let on_select = Callback::new(move |node: Option<u32>| {
        if let Some(node) = node {
            set_endpoint(next_endpoint.get_value(), node);
            next_endpoint.update_value(|endpoint| *endpoint = 1 - *endpoint);
        }
    });
    let render_search = move |endpoint: usize, label: &'static str| {
        let name = move || {
            Some(view_state.scene.get()?.geometry.names[pair.get()?[endpoint] as usize].clone())
        };
        let placeholder =
            Signal::derive(move || format!("{label}: {}", name().unwrap_or_default()));
        view! {
            <NodeSearch
                view_state
                label
                placeholder
                on_select=Callback::new(move |node| set_endpoint(endpoint, node))
            />
        }
    };
    let render_path = move || {
        Some(
            PredictionRow(task, &prediction.get()?)
                .render_path(pair.get()?, &view_state.scene.get()?),
        )
    };
    let label = Signal::stored("The graph, with the chosen pair marked.".to_owned());
    let body = view! {
        {render_paragraph(
            "hint",
            "Click two nodes, or find them by name. The score comes from the whole graph, with no edge held out.",
        )}
        <div class="row">{render_search(0, "First node")}{render_search(1, "Second node")}</div>
        <div class="pair-details" aria-live="polite">
            {render_path}
        </div>
        <GraphView zoom_requires_focus=true view_state node_colours highlights=highlights.into() label on_select />
    };
    state.render_card(node_colours, body.into_any())
}

/// Draws the predictions of node and node-pair tasks. A large dataset is drawn only on request.
#[component]
pub fn PredictionView(compare: CompareState, row: Memo<String>) -> impl IntoView {
    let setup = untrack(|| compare.runnable_setup())
        .filter(|setup| is_drawable(&setup.dataset.info.summary))?;
    let task = task::find_descriptor(setup.study.task.name()).ok()?;
    let (is_requested, setup) =
        (RwSignal::new(setup.is_within_auto_run_limit()), StoredValue::new(setup));
    let render_graph = move || {
        let source = Memo::new(move |_| {
            Some((
                setup.read_value().dataset.serialized.clone(),
                IdentityArc::new(SceneScope::FullGraph),
            ))
        });
        let view_state =
            GraphViewState::new(compare.app, source, Signal::stored(Centrality::Degree));
        let state =
            PredictionViewState { compare, setup, row, view_state, progress: RwSignal::new(None) };
        if task.prediction_target == PredictionTarget::Nodes {
            render_node_outcomes(state)
        } else {
            render_pair_score(state, task)
        }
    };
    let render_placeholder = move || {
        let tools =
            view! { <Button label="Draw the graph" on_press=Callback::new(move |()| is_requested.set(true)) /> }
                .into_any();
        view! {
            <Card title=CARD_TITLE class="wide" tools>
                {render_paragraph("hint", "Shows this row's predictions for individual nodes.")}
            </Card>
        }
        .into_any()
    };
    matches!(task.prediction_target, PredictionTarget::Nodes | PredictionTarget::NodePairs)
        .then_some(
            move || if is_requested.get() { untrack(render_graph) } else { render_placeholder() },
        )
}
