//! Tables of quality and agreement metrics, with the reason for each undefined value.

use super::output::OutputDocument;
use crate::data::Dataset;
use crate::graph::Communities;
use crate::measure::{Agreement, Centrality, NamedMetric, Quality, Sampling, centralities};
use crate::progress::Unwatched;
use crate::report::table::{Table, TableCell};
use crate::util::text::format_thousands;

/// Maximum number of communities in a table, unless `--all` is given.
const MAX_LISTED_COMMUNITIES: usize = 20;
const MAX_LISTED_MEMBERS: usize = 5;

/// Formats the dataset's name and size as a table title.
pub fn format_dataset_heading(dataset: &Dataset) -> String {
    let [node_count, edge_count] = [dataset.graph.node_count(), dataset.graph.edge_count()];
    let synthetic = if dataset.synthetic { "synthetic, " } else { "" };
    let (node_count, edge_count) =
        (format_thousands(node_count as u64), format_thousands(edge_count as u64));
    format!("{} ({synthetic}{node_count} nodes, {edge_count} edges)", dataset.name)
}

/// Returns a sentence that states how many nodes `agreement` was computed on.
pub fn format_agreement_coverage(agreement: &Agreement, dataset: &Dataset) -> String {
    match (
        format_thousands(agreement.nodes as u64),
        format_thousands(dataset.graph.node_count() as u64),
    ) {
        (scored_count, total_count) if scored_count == total_count => {
            format!("Agreement with the ground truth is computed on all {total_count} nodes.")
        }
        (scored_count, total_count) => format!(
            "Agreement with the ground truth is computed on the {scored_count} of {total_count} \
             nodes that have a ground-truth community."
        ),
    }
}

impl OutputDocument {
    /// Appends `paragraph` unless the document already contains it.
    pub fn add_unique_paragraph(&mut self, paragraph: String) {
        if !self.paragraphs.contains(&paragraph) {
            self.paragraphs.push(paragraph);
        }
    }

    /// Returns one cell per metric, and appends a paragraph with the reason for each undefined
    /// value. `qualifier` follows the word "Undefined" in that paragraph.
    pub fn build_metric_cells(
        &mut self,
        metrics: &[NamedMetric],
        qualifier: &str,
    ) -> Vec<TableCell> {
        for group in metrics.chunk_by(|a, b| a.value.err() == b.value.err()) {
            if let Err(reason) = group[0].value {
                let titles: Vec<&str> = group.iter().map(|metric| metric.title).collect();
                self.add_unique_paragraph(format!(
                    "Undefined{qualifier} ({}): {reason}.",
                    titles.join(", ")
                ));
            }
        }
        metrics.iter().map(|metric| metric.value.ok().into()).collect()
    }

    /// As [`Self::build_metric_cells`], but returns one `[title, value]` row per metric.
    pub fn build_metric_rows(
        &mut self,
        metrics: &[NamedMetric],
        qualifier: &str,
    ) -> Vec<Vec<TableCell>> {
        let cells = metrics.iter().zip(self.build_metric_cells(metrics, qualifier));
        cells.map(|(metric, cell)| vec![metric.title.into(), cell]).collect()
    }

    /// Returns the rows of `metrics`, which are those of `quality`, and its community counts.
    pub fn build_quality_rows(
        &mut self,
        quality: &Quality,
        metrics: &[NamedMetric],
        qualifier: &str,
    ) -> Vec<Vec<TableCell>> {
        let mut rows = vec![vec!["communities".into(), quality.communities.len().into()]];
        rows.extend(self.build_metric_rows(metrics, qualifier));
        rows.push(vec!["disconnected communities".into(), quality.disconnected.into()]);
        rows
    }

    /// Appends two tables of the largest communities, or of all if `show_all` is set: their sizes
    /// and most central members, and their quality metrics.
    pub fn add_community_tables(
        &mut self,
        dataset: &Dataset,
        communities: &Communities,
        quality: &Quality,
        show_all: bool,
    ) {
        let Some(first) = quality.communities.first() else { return };
        let listed_count = if show_all { communities.len() } else { MAX_LISTED_COMMUNITIES };
        let title = match format_thousands(communities.len() as u64) {
            count if listed_count < communities.len() => {
                format!("The {listed_count} largest of {count} communities (--all lists all)")
            }
            _ => "Communities".to_owned(),
        };
        let mut members_table = Table::new(
            title,
            ["community", "size", "internal edges", "cut edges", "most central members"],
        );
        let metric_titles = first.named_metrics().map(|metric| metric.title);
        let mut quality_table = Table::new(
            "Quality of each community",
            ["community", "components"].into_iter().chain(metric_titles),
        );
        let degrees = centralities(
            &dataset.graph,
            communities,
            &[Centrality::Degree],
            Sampling::default(),
            &mut Unwatched,
        )
        .expect("Unwatched never cancels")
        .remove(0)
        .values;
        for (index, (members, community_quality)) in
            communities.iter().zip(&quality.communities).enumerate().take(listed_count)
        {
            let member_degrees = &degrees[communities.member_lists().item_range(index as u32)];
            let central = select_central_members(members, member_degrees);
            let names: Vec<&str> = central.map(|node| dataset.display_name(node)).collect();
            let counts = [
                index,
                community_quality.size,
                community_quality.internal_edge_count,
                community_quality.cut_edge_count,
            ]
            .map(TableCell::from);
            members_table.rows.push(counts.into_iter().chain([names.join(", ").into()]).collect());
            let metric_cells = self
                .build_metric_cells(&community_quality.named_metrics(), " for some communities");
            quality_table.rows.push(
                [index.into(), community_quality.component_count.into()]
                    .into_iter()
                    .chain(metric_cells)
                    .collect(),
            );
        }
        self.tables.extend([members_table, quality_table]);
    }
}

/// Returns the [`MAX_LISTED_MEMBERS`] `members` with the highest `degrees`, in descending order.
/// Ties go to the lower node index.
fn select_central_members(members: &[u32], degrees: &[f64]) -> impl Iterator<Item = u32> {
    let mut top: Vec<(u32, f64)> = Vec::with_capacity(MAX_LISTED_MEMBERS + 1);
    for (&node, &degree) in members.iter().zip(degrees) {
        top.insert(top.partition_point(|&(_, other)| other >= degree), (node, degree));
        top.truncate(MAX_LISTED_MEMBERS);
    }
    top.into_iter().map(|(node, _)| node)
}
