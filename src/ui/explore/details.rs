//! The tables and charts under the panels.

use leptos::prelude::*;

use super::dendrogram::DendrogramCards;
use super::measure_help::describe_measure;
use super::selection::render_community_chip;
use super::state::ExploreState;
use crate::data::GROUND_TRUTH_NAME;
use crate::measure::Agreement;
use crate::report::chart::{
    AxisScale, ColourRole, DataPoint, DataSeries, Heatmap, HeatmapScale, LineStyle, MarkerShape,
    XyPlot,
};
use crate::report::figures::{self, ChartData};
use crate::report::table::{Table, TableCell};
use crate::ui::browser::{IdentityArc, spawn_abortable_effect};
use crate::ui::widgets::{
    Card, DataTable, ExportMenu, FigureCard, HelpPopover, Select, build_table_export_actions,
};
use crate::ui::workers::send_request;
use crate::util::text::{capitalize_first_letter, format_count};
use crate::worker::{AgreementRequest, DetectionResponse, MAX_DETAILED_COMMUNITIES};

/// Minimum ratio between the ranks of consecutive points in the size chart.
const RANK_GROWTH_FACTOR: f64 = 1.08;
const INITIAL_COMMUNITY_ROWS: usize = 10;

/// Returns the title and the result of each visible panel that has a result.
fn collect_panel_results(explore: ExploreState) -> Vec<(String, IdentityArc<DetectionResponse>)> {
    let panels = explore.visible_panels().into_iter();
    panels.filter_map(|panel| Some((panel.title.get(), panel.result.get()?))).collect()
}

/// Returns the quality table and the measure key of each row.
fn build_quality_table(explore: ExploreState) -> (Table, Vec<&'static str>) {
    let results = collect_panel_results(explore);
    let build_column = |result: &DetectionResponse| {
        let mut cells = vec![("", "communities", result.detection.communities.len().into())];
        cells.extend(result.quality.named_metrics().map(|metric| {
            let title = if metric.key == "modularity" { metric.key } else { metric.title };
            (metric.key, title, TableCell::from(metric.value.ok()))
        }));
        cells.push((
            "disconnected",
            "disconnected communities",
            result.quality.disconnected.into(),
        ));
        cells.push(("seconds", "seconds", result.seconds.into()));
        cells
    };
    let columns: Vec<_> = results.iter().map(|(_, result)| build_column(result)).collect();
    let mut table =
        Table::new("Quality", ["Measure"].into_iter().chain(results.iter().map(|entry| &*entry.0)));
    let measures = columns.first().into_iter().flatten();
    for (index, (_, title, _)) in measures.clone().enumerate() {
        let cells = columns.iter().map(|column| column[index].2.clone());
        table.rows.push([capitalize_first_letter(title).into()].into_iter().chain(cells).collect());
    }
    (table, measures.map(|measure| measure.0).collect())
}

#[component]
fn QualityCard(explore: ExploreState) -> impl IntoView {
    let render_table = move || {
        let (table, keys) = build_quality_table(explore);
        let names: Vec<String> = table.rows.iter().map(|row| row[0].to_string()).collect();
        let render_first_cell = Callback::new(move |index: usize| {
            let (term, text) = (names[index].clone(), describe_measure(keys[index]));
            view! {
                {term.clone()}
                {(!text.is_empty()).then(|| view! { <HelpPopover term text /> })}
            }
            .into_any()
        });
        view! { <DataTable table render_first_cell /> }
    };
    let actions =
        build_table_export_actions(Callback::new(move |()| build_quality_table(explore).0));
    view! {
        <Card title="Quality" tools=view! { <ExportMenu content_name="quality" actions /> }.into_any()>
            {render_table}
        </Card>
    }
}

fn build_community_table(explore: ExploreState) -> Table {
    let header = [
        "Community",
        "Nodes",
        "Centre",
        "Density",
        "Conductance",
        "Clustering",
        "Modularity",
        "Components",
    ];
    let mut table =
        Table::new(format!("Communities of {}", explore.focused_panel().title.get()), header);
    let Some(result) = explore.focused_panel().result.get() else { return table };
    for (index, (quality, (_, centre))) in
        result.quality.communities.iter().zip(&result.centres).enumerate()
    {
        let mut cells = vec![(index + 1).into(), quality.size.into(), centre.as_str().into()];
        let scores =
            [quality.density, quality.conductance, Ok(quality.clustering), quality.modularity];
        cells.extend(scores.map(|score| TableCell::from(score.ok())));
        cells.push(quality.component_count.into());
        table.rows.push(cells);
    }
    table
}

#[component]
fn CommunitiesCard(explore: ExploreState) -> impl IntoView {
    let options = Signal::derive(move || {
        let panels = explore.visible_panels().into_iter().enumerate();
        panels.map(|(index, panel)| (index.to_string(), panel.title.get())).collect::<Vec<_>>()
    });
    let value = Signal::derive(move || explore.focused_index.get().to_string());
    let on_change =
        Callback::new(move |index: String| explore.set_focused_panel(index.parse().unwrap_or(0)));
    let actions =
        build_table_export_actions(Callback::new(move |()| build_community_table(explore)));
    let tools = view! {
        <Select label="Panel whose communities are listed" options value on_change />
        <ExportMenu content_name="the table of communities" actions />
    };
    let render_table = move || {
        let panel_index = explore.focused_index.get();
        let render_first_cell = Callback::new(move |index: usize| {
            render_community_chip(explore, panel_index, index as u32)
        });
        view! { <DataTable table=build_community_table(explore) initial_row_count=INITIAL_COMMUNITY_ROWS render_first_cell /> }
    };
    let truncation_note = move || {
        let count = explore.focused_panel().result.get()?.detection.communities.len();
        (count > MAX_DETAILED_COMMUNITIES).then(|| {
            format!(
                "The {MAX_DETAILED_COMMUNITIES} largest of {}.",
                format_count(count, "community", "communities")
            )
        })
    };
    view! {
        <Card title="Communities" class="wide" tools=tools.into_any()>
            <p class="hint">{truncation_note}</p>
            {render_table}
        </Card>
    }
}

fn build_size_figure(explore: ExploreState) -> Option<figures::ReportFigure> {
    let results = collect_panel_results(explore);
    let max_count = results.iter().map(|(_, result)| result.detection.communities.len()).max()?;
    let build_series =
        |(index, (name, result)): (usize, &(String, IdentityArc<DetectionResponse>))| {
            let communities = &result.detection.communities;
            let ranks = std::iter::successors(Some(1), |&rank| {
                Some((rank as f64 * RANK_GROWTH_FACTOR).ceil() as usize)
            });
            let ranks =
                ranks.take_while(|&rank| rank < communities.len()).chain([communities.len()]);
            let build_point = |rank: usize| {
                let size = communities.members(rank.checked_sub(1)? as u32).len();
                let tooltip =
                    format!("{name}: community {rank} has {}", format_count(size, "node", "nodes"));
                Some(DataPoint { x: rank as f64, y: size as f64, interval: None, tooltip })
            };
            let (points, shape) =
                (ranks.filter_map(build_point).collect(), Some(MarkerShape::SmallDot));
            DataSeries {
                name: name.clone(),
                colour: ColourRole::Series(index),
                line_style: LineStyle::Solid,
                shape,
                points,
            }
        };
    let plot = XyPlot {
        x_title: "community rank by size".into(),
        y_title: "nodes".into(),
        scale: if max_count > 30 { AxisScale::Logarithmic } else { AxisScale::Linear },
        series: results.iter().enumerate().map(build_series).collect(),
    };
    let caption = "A flat line means equal sizes. A steep line means a few large communities and many small ones.";
    Some(figures::ReportFigure {
        title: "Sizes".into(),
        caption: caption.into(),
        chart: ChartData::XyPlot(plot),
    })
}

type AgreementMatrix = (Vec<String>, Vec<Vec<Agreement>>);

fn build_agreement_figure((names, rows): &AgreementMatrix, key: &str) -> figures::ReportFigure {
    let score_at = |a: usize, b: usize| {
        let metrics = rows[a.max(b)][a.min(b)].named_metrics();
        metrics.into_iter().find(|metric| metric.key == key).map(|metric| metric.value)
    };
    let pairs = || (0..rows.len()).map(|a| (0..rows.len()).map(move |b| score_at(a, b)));
    let mut caption =
        "The similarity of two panels' communities: 1 is identical, and 0 is unrelated.".to_owned();
    if let Some(reason) = pairs().flatten().find_map(|score| score?.err()) {
        caption += &format!(" An empty cell is undefined: {reason}.");
    }
    let counts = rows.iter().flatten().map(|agreement| agreement.nodes);
    if let Some(min_count) =
        counts.clone().min().filter(|&min_count| Some(min_count) != counts.max())
    {
        caption += &format!(
            " Against the ground truth, only the {} that it covers are scored.",
            format_count(min_count, "node", "nodes")
        );
    }
    let values = pairs().map(|row| row.map(|score| score?.ok()).collect()).collect();
    let heatmap = Heatmap {
        rows: names.clone(),
        columns: names.clone(),
        values,
        shading: HeatmapScale::Linear(0.0, 1.0),
        decimals: 2,
    };
    figures::ReportFigure { title: "Agreement".into(), caption, chart: ChartData::Heatmap(heatmap) }
}

#[component]
fn AgreementCard(explore: ExploreState) -> impl IntoView {
    let (agreements, selected_key) =
        (RwSignal::new(None::<AgreementMatrix>), RwSignal::new(None::<String>));
    spawn_abortable_effect(move || {
        let (mut names, mut request) = (Vec::new(), AgreementRequest(Vec::new()));
        for panel in explore.visible_panels() {
            if let Some((result, spec)) = panel.result.get().zip(panel.spec.get_untracked()) {
                names.push(panel.title.get_untracked());
                request
                    .0
                    .push((result.detection.communities.clone(), spec.name() == GROUND_TRUTH_NAME));
            }
        }
        let dataset = explore.data.dataset.get_untracked()?;
        Some(async move {
            let rows = explore
                .app
                .report_error(send_request(&request, &dataset.serialized, &|_| ()).await);
            agreements.set(rows.filter(|rows| rows.len() > 1).map(|rows| (names, rows)));
        })
    });
    let options = Memo::new(move |_| {
        let metrics = agreements.read().as_ref().map(|(_, rows)| rows[0][0].named_metrics());
        metrics
            .into_iter()
            .flatten()
            .map(|metric| (metric.key.to_owned(), metric.title.to_owned()))
            .collect::<Vec<_>>()
    });
    // NMI is the best-known measure, but it is defined only for partitions.
    let value = Memo::new(move |_| {
        let has_overlap =
            collect_panel_results(explore).iter().any(|(_, result)| result.quality.overlapping);
        selected_key.get().unwrap_or(if has_overlap { "onmi_mcdaid" } else { "nmi" }.to_owned())
    });
    let figure =
        Memo::new(move |_| Some(build_agreement_figure(agreements.read().as_ref()?, &value.get())));
    let on_change = Callback::new(move |key| selected_key.set(Some(key)));
    view! {
        <FigureCard
            figure
            tools=move || view! { <Select label="Measure of agreement" options value on_change /> }
        />
    }
}

#[component]
pub fn ExploreDetails(explore: ExploreState) -> impl IntoView {
    view! {
        <div class="cards">
            <DendrogramCards explore />
            <CommunitiesCard explore />
            <QualityCard explore />
            <FigureCard figure=Memo::new(move |_| build_size_figure(explore)) />
            <AgreementCard explore />
        </div>
    }
}
