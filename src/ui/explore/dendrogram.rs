//! The top of a hierarchical detector's dendrogram, with an interactive cut.

use std::fmt::Display;

use leptos::html::Div;
use leptos::prelude::*;

use super::colours::format_swatch_colour;
use super::panel_state::ColourMode;
use super::state::ExploreState;
use crate::detect::Dendrogram;
use crate::layout::format_css_hex;
use crate::report::svg::SvgWriter;
use crate::ui::browser::watch_element_size;
use crate::ui::widgets::{Card, ExportMenu, IMAGE_EXPORT_WIDTH, build_image_export_actions};
use crate::util::text::format_count;
use crate::worker::DetectionResponse;

/// Maximum number of splits drawn, counted from the root.
const MAX_SPLITS: usize = 33;
const ROW_HEIGHT: f32 = 14.0;
/// Height of the modularity curve above the dendrogram, in pixels.
const CURVE_HEIGHT: f32 = 96.0;
/// Width of the leaf labels, in pixels.
const LABEL_WIDTH: f32 = 96.0;
const MARGIN: f32 = 8.0;

/// The horizontal axis: the community count, from `min_k` on the left to `max_k` on the right.
#[derive(Clone, Copy, PartialEq)]
struct CutAxis {
    min_k: usize,
    max_k: usize,
    width: f32,
}

impl CutAxis {
    fn from_dendrogram(tree: &Dendrogram, width: f32) -> Self {
        Self {
            min_k: tree.min_community_count(),
            max_k: tree.leaf_count.min(tree.min_community_count() + MAX_SPLITS),
            width,
        }
    }

    fn step_width(self) -> f32 {
        (self.width - LABEL_WIDTH - MARGIN) / (self.max_k - self.min_k + 1) as f32
    }

    fn convert_k_to_x(self, k: usize) -> f32 {
        MARGIN + self.step_width() * ((k.clamp(self.min_k, self.max_k) - self.min_k) as f32 + 0.5)
    }

    fn convert_x_to_k(self, x: f32) -> usize {
        (self.min_k + ((x - MARGIN) / self.step_width()) as usize).min(self.max_k)
    }
}

struct DendrogramRenderer<'a> {
    tree: &'a Dendrogram,
    axis: CutAxis,
    /// The x coordinate of the cut.
    cut_x: f32,
    /// Returns a node's CSS colour and name.
    describe_node: &'a dyn Fn(u32) -> (String, String),
    muted: String,
    row_count: usize,
    svg: SvgWriter,
}

impl DendrogramRenderer<'_> {
    /// Draws the subtree `cluster`, whose branch starts at `start_x`. Returns its y and its colour.
    fn draw_branch(&mut self, cluster: u32, start_x: f32) -> (f32, String) {
        let merge = (cluster as usize).checked_sub(self.tree.leaf_count);
        // `k` is the number of communities after merge `merge_index`.
        let split = merge
            .map(|merge_index| (merge_index, self.tree.leaf_count - merge_index - 1))
            .filter(|&(_, k)| k < self.axis.max_k);
        let (end_x, y, colour) = match split {
            Some((merge_index, k)) => {
                let x = self.axis.convert_k_to_x(k) + self.axis.step_width() / 2.0;
                let [(top, colour), (bottom, _)] =
                    self.tree.merges[merge_index].children.map(|child| self.draw_branch(child, x));
                let stroke = if x > self.cut_x { &colour } else { &self.muted };
                draw_path(&mut self.svg, &format_args!("M{x} {top}V{bottom}"), stroke);
                (x, top.midpoint(bottom), colour)
            }
            None => self.draw_leaf(cluster),
        };
        let cut_x = self.cut_x.clamp(start_x, end_x);
        for (start, end, stroke) in [(start_x, cut_x, &self.muted), (cut_x, end_x, &colour)] {
            if start < end {
                draw_path(&mut self.svg, &format_args!("M{start} {y}H{end}"), stroke);
            }
        }
        (y, colour)
    }

    fn draw_leaf(&mut self, cluster: u32) -> (f32, f32, String) {
        let find_merge = |cluster: u32| {
            Some(self.tree.merges[(cluster as usize).checked_sub(self.tree.leaf_count)?])
        };
        let node =
            std::iter::successors(Some(cluster), |&parent| Some(find_merge(parent)?.children[0]))
                .last();
        let (colour, name) = (self.describe_node)(node.unwrap_or(cluster));
        let name = find_merge(cluster)
            .map_or(name, |merge| format_count(merge.size as usize, "node", "nodes"));
        let (x, y) = (
            self.axis.width - LABEL_WIDTH,
            CURVE_HEIGHT + ROW_HEIGHT * (self.row_count as f32 + 1.0),
        );
        draw_label(&mut self.svg, x + 6.0, y, &name);
        self.row_count += 1;
        (x, y, colour)
    }

    /// Draws the modularity of each cut above the dendrogram.
    fn draw_modularity_curve(&mut self) {
        let point_for_k = |k: usize| {
            Some((
                k,
                self.tree.merges.get(self.tree.leaf_count.checked_sub(k + 1)?)?.modularity as f32,
            ))
        };
        let points: Vec<_> = (self.axis.min_k..=self.axis.max_k).filter_map(point_for_k).collect();
        let max_modularity = points.iter().map(|point| point.1).fold(1e-6, f32::max);
        let to_y = |modularity: f32| {
            CURVE_HEIGHT - 10.0 - (CURVE_HEIGHT - 34.0) * modularity.max(0.0) / max_modularity
        };
        let path: Vec<_> = points
            .iter()
            .map(|&(k, modularity)| format!("{} {}", self.axis.convert_k_to_x(k), to_y(modularity)))
            .collect();
        let (x, last_y) =
            (self.axis.width - LABEL_WIDTH + 6.0, to_y(points.last().map_or(0.0, |point| point.1)));
        self.svg
            .start_element("polyline")
            .add_attribute("points", &path.join(" "))
            .add_attributes(&[
                ("fill", "none"),
                ("stroke", "currentColor"),
                ("stroke-width", "1.25"),
            ])
            .end_element();
        draw_label(&mut self.svg, x, last_y, "modularity");
    }
}

fn draw_path(svg: &mut SvgWriter, path: &dyn Display, stroke: &str) {
    svg.start_element("path")
        .add_attribute("d", path)
        .add_attribute("stroke", &stroke)
        .end_element();
}

fn draw_label(svg: &mut SvgWriter, x: f32, y: f32, label: &str) {
    svg.start_element("text")
        .add_attribute("x", &x)
        .add_attribute("y", &y)
        .add_attribute("dy", &".35em")
        .add_text(label)
        .end_element();
}

fn render_dendrogram(
    explore: ExploreState,
    panel_index: usize,
    result: &DetectionResponse,
    width: f32,
) -> Option<String> {
    let (tree, communities) =
        (result.detection.dendrogram.as_ref()?, &result.detection.communities);
    let (colouring, theme, scene) = (
        explore.find_panel(panel_index).colouring.get(),
        explore.app.canvas_theme(),
        explore.view_state.scene.get(),
    );
    let describe_node = |node: u32| {
        let colour = communities
            .of_node(node)
            .first()
            .map(|&community| format_swatch_colour(&colouring, community, theme));
        let name = scene.as_ref().and_then(|scene| {
            Some(scene.geometry.names[scene.to_scene_node(node)? as usize].clone())
        });
        (colour.unwrap_or(format_css_hex(theme.muted)), name.unwrap_or("1 node".into()))
    };
    let axis = CutAxis::from_dendrogram(tree, width);
    let (cut_x, muted) = (axis.convert_k_to_x(communities.len()), format_css_hex(theme.muted));
    let mut renderer = DendrogramRenderer {
        tree,
        axis,
        cut_x,
        describe_node: &describe_node,
        muted,
        row_count: 0,
        svg: SvgWriter::default(),
    };
    let visible_merges = tree.leaf_count - axis.max_k..tree.merges.len();
    let is_child = |cluster: u32| {
        tree.merges[visible_merges.clone()].iter().any(|merge| merge.children.contains(&cluster))
    };
    for root in visible_merges
        .clone()
        .rev()
        .map(|merge_index| (tree.leaf_count + merge_index) as u32)
        .filter(|&cluster| !is_child(cluster))
    {
        renderer.draw_branch(root, MARGIN);
    }
    renderer.draw_modularity_curve();
    let (height, body) =
        (CURVE_HEIGHT + ROW_HEIGHT * (renderer.row_count as f32 + 1.0), renderer.svg);
    let (background, text) = (format_css_hex(theme.background), format_css_hex(theme.text));
    let mut svg = SvgWriter::new_document();
    svg.add_attributes(&[("role", "img"), ("aria-label", "Dendrogram")])
        .add_attribute("width", &width)
        .add_attribute("height", &height)
        .add_attribute("style", &format_args!("background:{background};color:{text}"))
        .add_attributes(&[
            ("fill", &text),
            ("font-family", "Inter, system-ui, sans-serif"),
            ("font-size", "11"),
            ("stroke-width", "2"),
            ("stroke-linecap", "round"),
        ])
        .add_fragment(body);
    svg.start_element("path")
        .add_attribute("d", &format_args!("M{cut_x} 18V{height}"))
        .add_attributes(&[("stroke", &text), ("stroke-width", "1"), ("stroke-dasharray", "4")])
        .end_element();
    svg.start_element("text")
        .add_attribute("x", &cut_x)
        .add_attributes(&[("y", "11"), ("text-anchor", "middle"), ("font-weight", "600")])
        .add_text(&communities.len().to_string())
        .end_element();
    Some(svg.finish())
}

#[component]
fn DendrogramCard(explore: ExploreState, panel_index: usize) -> impl IntoView {
    let (panel, host) = (explore.find_panel(panel_index), NodeRef::<Div>::new());
    let size = watch_element_size(host);
    let width = Memo::new(move |_| size.get()[0].max(2.0 * LABEL_WIDTH));
    let axis = Memo::new(move |_| {
        Some(CutAxis::from_dendrogram(
            panel.result.get()?.detection.dendrogram.as_ref()?,
            width.get(),
        ))
    });
    let set_cut = move |k: usize| {
        explore.update_specs(&format!("cut {panel_index}"), |specs| {
            specs[panel_index] = specs[panel_index].clone().with_value("k", k)
        })
    };
    let on_click = move |event: web_sys::MouseEvent| {
        _ = axis.get_untracked().map(|axis| set_cut(axis.convert_x_to_k(event.offset_x() as f32)))
    };
    let community_count =
        move || panel.result.get().map_or(0, |result| result.detection.communities.len());
    let summary = move || panel.format_summary(ColourMode::Communities);
    let title = Signal::derive(move || format!("Dendrogram of {}", panel.title.get()));
    let export_svg = Callback::new(move |()| {
        Some((
            title.get(),
            render_dendrogram(
                explore,
                panel_index,
                &*panel.result.get()?,
                IMAGE_EXPORT_WIDTH as f32,
            )?,
        ))
    });
    let tools = view! { <ExportMenu content_name="the dendrogram" actions=build_image_export_actions(explore.app, export_svg) /> }
        .into_any();
    view! {
        <Card title tools>
            <p class="hint">
                "From left to right, each step splits one community in two. Click to cut the dendrogram there."
            </p>
            <label class="labelled-control threshold">
                "Cut"
                <input
                    type="range"
                    min=move || axis.get().map(|axis| axis.min_k)
                    max=move || axis.get().map(|axis| axis.max_k)
                    prop:value=community_count
                    aria-valuetext=summary
                    on:input=move |event| _ = event_target_value(&event).parse().map(set_cut)
                /> <span class="summary-text">{summary}</span>
            </label>
            <div
                class="chart hierarchy-chart"
                node_ref=host
                on:click=on_click
                inner_html=move || {
                    panel
                        .result
                        .get()
                        .and_then(|result| render_dendrogram(explore, panel_index, &result, width.get()))
                        .unwrap_or_default()
                }
            ></div>
        </Card>
    }
}

/// One card for each panel whose detector returns a dendrogram.
#[component]
pub fn DendrogramCards(explore: ExploreState) -> impl IntoView {
    let has_dendrogram = move |&panel_index: &usize| {
        explore
            .find_panel(panel_index)
            .result
            .get()
            .is_some_and(|result| result.detection.dendrogram.is_some())
    };
    let panels = Memo::new(move |_| {
        (0..explore.specs.read().len()).filter(has_dendrogram).collect::<Vec<_>>()
    });
    move || {
        panels
            .get()
            .into_iter()
            .map(|panel_index| view! { <DendrogramCard explore panel_index /> })
            .collect_view()
    }
}
