//! Tables and text about a dataset and its import.

use super::table::{Table, TableCell};
use crate::data::{DatasetStatistics, add_synthetic_suffix};
use crate::io::{
    Account, DecimalSeparator, ImportPlan, MissingWeightPolicy, ReasonCount, TableReport,
    TableRole, TableShape,
};
use crate::util::text::{format_count, format_thousands};

impl DatasetStatistics {
    /// Returns a row for each statistic that applies.
    pub fn to_table(&self) -> Table {
        let title = add_synthetic_suffix(&self.name, self.synthetic);
        let mut table = Table::new(title, ["what", "count", "details"]);
        let mut add_row = |label: &str, count: usize, details: String| {
            if count > 0 || matches!(label, "nodes" | "edges") {
                table.rows.push(vec![label.into(), count.into(), details.into()]);
            }
        };
        let format_count = |count: usize| format_thousands(count as u64);
        add_row(
            "nodes",
            self.node_count,
            format!("{} isolated", format_count(self.isolated_node_count)),
        );
        add_row(
            "edges",
            self.edge_count,
            format!(
                "{}, {}; mean degree {:.1}, largest {}",
                if self.directed { "directed" } else { "undirected" },
                if self.weighted { "weighted" } else { "unweighted" },
                2.0 * self.edge_count as f64 / self.node_count.max(1) as f64,
                format_count(self.max_degree)
            ),
        );
        add_row("self-loops", self.self_loop_count, "not counted among the edges".into());
        add_row(
            "components",
            self.component_count,
            format!("the largest has {} nodes", format_count(self.largest_component_size)),
        );
        let [min_rating, max_rating] = self.rating_range.unwrap_or_default();
        let (rater_count, item_count) =
            (format_count(self.rater_count), format_count(self.item_count));
        add_row(
            "ratings",
            self.rating_count,
            format!(
                "from {min_rating} to {max_rating}, by {rater_count} users of {item_count} items"
            ),
        );
        let largest_classes = self
            .class_sizes
            .iter()
            .take(5)
            .map(|(name, size)| format!("{name} ({})", format_count(*size)));
        let largest_classes: Vec<String> =
            largest_classes.chain((self.class_count > 5).then(|| "…".into())).collect();
        add_row(
            "labels",
            self.labelled_node_count,
            format!("{} classes: {}", format_count(self.class_count), largest_classes.join(", ")),
        );
        add_row(
            "ground-truth communities",
            self.true_community_count,
            format!("cover {} nodes", format_count(self.true_community_node_count)),
        );
        for (name, count) in &self.imported {
            add_row("imported communities", *count, name.clone());
        }
        table
    }
}

impl Account {
    /// Returns the row counts of each table; `None` if no file was read.
    pub(crate) fn to_table(&self) -> Option<Table> {
        let header = ["role", "read", "kept", "merged", "dropped", "ids", "in the graph"];
        let rows = self.parts.iter().map(|part| {
            let counts = [
                part.read,
                part.kept,
                part.merged,
                part.dropped_count(),
                part.id_count,
                part.shared_id_count,
            ];
            [part.role.key().into()].into_iter().chain(counts.map(TableCell::Count)).collect()
        });
        (!self.parts.is_empty())
            .then(|| Table { rows: rows.collect(), ..Table::new("Rows", header) })
    }
}

impl TableReport {
    /// Describes the file, its format, its plan and the rows left out.
    pub fn format_description(&self) -> String {
        let columns = self.preview.columns.iter().filter_map(|role| {
            let (position, role_name) = (role.position?, role.key.trim_end_matches("-column"));
            Some(match self.preview.header.get(position - 1).filter(|name| !name.is_empty()) {
                Some(name) => format!("{role_name} \"{name}\""),
                None => format!("{role_name} in column {position}"),
            })
        });
        let format_reason_counts = |verb: &str, reason_counts: &[ReasonCount]| {
            let counts = reason_counts.iter().map(|reason_count| {
                format!("{}: {}", reason_count.reason, format_thousands(reason_count.count))
            });
            (!reason_counts.is_empty())
                .then(|| format!("{verb} {}", counts.collect::<Vec<_>>().join(", ")))
        };
        let columns = Some(columns.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty());
        let details = [
            columns,
            Some(describe_import_conventions(&self.plan).join(", "))
                .filter(|text| !text.is_empty()),
            format_reason_counts("dropped rows", &self.dropped),
            format_reason_counts("skipped", &self.skipped),
        ];
        let details: String =
            details.into_iter().flatten().map(|text| format!("; {text}")).collect();
        let role = if self.role == TableRole::Graph { "edges" } else { self.role.key() };
        format!("The {role} came from {} ({}){details}.", self.file, self.format)
    }
}

/// Returns a phrase for each part of `plan` other than its format and its column roles.
fn describe_import_conventions(plan: &ImportPlan) -> Vec<String> {
    let header = if plan.has_header { "a header row" } else { "no header row" };
    let phrases = [
        plan.profile.as_ref().map(|profile| format!("the layout of {profile}")),
        (plan.skipped_rows > 0).then(|| format_count(plan.skipped_rows, "title row", "title rows")),
        plan.is_inferred.then(|| header.into()),
        (plan.shape == TableShape::Wide)
            .then(|| "one row per node and one column per item or group".into()),
        (plan.shape == TableShape::Vector).then(|| "one value per node in file order".into()),
        (plan.decimal == Some(DecimalSeparator::Comma)).then(|| "decimal commas".into()),
        (!plan.missing_values.is_empty())
            .then(|| format!("{} as missing", plan.missing_values.join(" and "))),
        (plan.missing_weights == Some(MissingWeightPolicy::One))
            .then(|| "1 for a missing weight".into()),
        plan.list_separator.map(|separator| format!("\"{separator}\" between targets")),
        plan.is_two_mode.then(|| "two modes".into()),
        plan.drops_self_loops.then(|| "no self-loops".into()),
        (!plan.unused_columns.is_empty())
            .then(|| format_count(plan.unused_columns.len(), "unused column", "unused columns")),
    ];
    phrases.into_iter().flatten().collect()
}
