//! `commlab detect`: runs one detector and prints its communities and their quality.

mod json;
mod outcome;

use std::io::{self, Write};

use web_time::Instant;

use super::GlobalArgs;
use super::input::DatasetArgs;
use super::message::print_notes;
use super::metric_tables::{format_agreement_coverage, format_dataset_heading};
use super::output::{OutputDocument, OutputFormat};
use super::progress_bar::TerminalProgressBar;
use crate::detect;
use crate::measure::{
    Agreement, Centrality, DEFAULT_MAX_EXACT_NODES, Quality, Sampling, centralities, most_central,
};
use crate::report::table::{Table, TableCell};
use crate::settings::Spec;
use crate::util::csv::escape_csv_field;
use crate::util::text::format_thousands;
use crate::{Error, Result};
use json::DetectJson;
use outcome::{DetectOutcome, DiagnosticValue};

#[derive(clap::Args)]
pub struct DetectArgs {
    /// Detector and its settings, such as louvain:resolution=2; see `commlab list`
    #[arg(short, long, value_name = "SPEC", default_value = "louvain")]
    detector: Spec,
    /// Also compute each member's centrality within its community: degree, in-degree, out-degree,
    /// betweenness, closeness or eigenvector
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    centrality: Vec<Centrality>,
    /// Largest community for exact betweenness and closeness; larger ones use sampling
    #[arg(long, value_name = "NODES", default_value_t = DEFAULT_MAX_EXACT_NODES)]
    exact_up_to: usize,
    /// Also run with this many seeds, and report the stability of the result and of each node
    #[arg(long, value_name = "RUNS", value_parser = clap::value_parser!(u16).range(2..=1000))]
    stability: Option<u16>,
    /// List all communities in the table, not only the largest
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    data: DatasetArgs,
}

pub fn run_detect(arguments: &DetectArgs, global_args: &GlobalArgs) -> Result<()> {
    let descriptor = detect::find_descriptor(arguments.detector.name())?;
    let (settings, seed) =
        (descriptor.about.validate_spec(&arguments.detector)?, global_args.seed());
    if !arguments.data.build_request()?.communities.is_empty() {
        return Err(Error::Setting(
            "--communities applies to `commlab score` and `commlab compare`, not to detect".into(),
        ));
    }
    let (detector, dataset) = ((descriptor.build)(&settings), arguments.data.load_dataset()?);
    let graph = &dataset.graph;

    let start = Instant::now();
    let mut detection =
        detector.detect(graph, seed, &mut TerminalProgressBar::new(descriptor.about.name))?;
    let seconds = start.elapsed().as_secs_f64();

    let (sampling, start) = (Sampling { exact_up_to: arguments.exact_up_to, seed }, Instant::now());
    let (communities, requested) = (&detection.communities, &arguments.centrality);
    let scores = centralities(
        graph,
        communities,
        requested,
        sampling,
        &mut TerminalProgressBar::new("centralities"),
    )?;
    let centrality_seconds = start.elapsed().as_secs_f64();
    let centralities: Vec<_> = requested.iter().copied().zip(scores).collect();
    let max_exact_size = format_thousands(arguments.exact_up_to as u64);
    for (centrality, _) in centralities.iter().filter(|(_, scores)| scores.sampled) {
        detection.notes.push(format!(
            "The {} is estimated by sampling in communities of more than {max_exact_size} nodes; \
             --exact-up-to sets that limit.",
            centrality.name()
        ));
    }

    let stability = arguments.stability.map(|runs| {
        detect::stability(
            &*detector,
            graph,
            seed,
            runs.into(),
            &mut TerminalProgressBar::new("stability"),
        )
    });
    let (dataset, stability) = (&dataset, stability.transpose()?);
    DetectOutcome {
        dataset,
        settings,
        seed,
        detection,
        seconds,
        centralities,
        centrality_seconds,
        stability,
    }
    .write_output(global_args, arguments.all)
}

impl DetectOutcome<'_> {
    fn write_output(&self, global_args: &GlobalArgs, show_all: bool) -> Result<()> {
        if matches!(global_args.output.resolve_format(), OutputFormat::Csv | OutputFormat::Json) {
            print_notes(&self.detection.notes);
        }
        if global_args.output.resolve_format() == OutputFormat::Csv {
            return global_args.output.write_output(|writer| self.write_memberships(writer));
        }
        let communities = &self.detection.communities;
        let quality = Quality::of(&self.dataset.graph, communities);
        let truth = self.dataset.truth.as_ref();
        let agreement = truth.map(|truth| Agreement::with_truth(communities, truth));
        let json = DetectJson::new(self, &quality, agreement.as_ref());
        global_args
            .output
            .write_document(&json, || self.build_document(&quality, agreement.as_ref(), show_all))
    }

    /// Writes one CSV row per membership, and a row with an empty community per uncovered node.
    fn write_memberships(&self, writer: &mut dyn Write) -> io::Result<()> {
        let communities = &self.detection.communities;
        let has_strengths = !communities.is_empty() && communities.strengths(0).is_some();
        let mut header = vec!["node", "community"];
        header.extend(has_strengths.then_some("strength"));
        header.extend(self.centralities.iter().map(|(centrality, _)| centrality.name()));
        let values_per_member = header.len() - 1;
        header.extend(self.stability.as_ref().map(|_| "stability"));
        header.extend(self.dataset.names.as_ref().map(|_| "name"));
        writeln!(writer, "{}", header.join(","))?;
        let mut member_cursors = vec![0; communities.len()];
        for (node, id) in (0..).zip(self.dataset.ids.iter()) {
            let stability =
                self.stability.as_ref().map(|stability| stability.nodes[node as usize].to_string());
            let mut write_row = |mut values: Vec<String>| {
                values.extend(stability.clone());
                let name = self.dataset.names.as_ref().map(|_| self.dataset.display_name(node));
                values.extend(name.map(|name| escape_csv_field(name).into_owned()));
                writeln!(writer, "{},{}", escape_csv_field(id), values.join(","))
            };
            if communities.of_node(node).is_empty() {
                write_row(vec![String::new(); values_per_member])?;
            }
            for &community in communities.of_node(node) {
                let member_index = member_cursors[community as usize];
                member_cursors[community as usize] += 1;
                let membership_index =
                    communities.member_lists().item_range(community).start + member_index;
                let mut values = vec![community.to_string()];
                values.extend(
                    communities
                        .strengths(community)
                        .map(|strengths| strengths[member_index].to_string()),
                );
                values.extend(
                    self.centralities
                        .iter()
                        .map(|(_, scores)| scores.values[membership_index].to_string()),
                );
                write_row(values)?;
            }
        }
        Ok(())
    }

    fn build_document(
        &self,
        quality: &Quality,
        agreement: Option<&Agreement>,
        show_all: bool,
    ) -> OutputDocument {
        let mut document = OutputDocument {
            paragraphs: self.detection.notes.clone(),
            ..OutputDocument::default()
        };
        let title = format!(
            "{} on {}",
            self.settings.to_short_spec(),
            format_dataset_heading(self.dataset)
        );
        let mut summary = Table::new(title, ["measure", "value"]);
        summary.rows = document.build_quality_rows(quality, &quality.named_metrics(), "");
        for (name, value) in &self.detection.diagnostics {
            let cell = match DiagnosticValue::from(*value) {
                DiagnosticValue::Count(count) => TableCell::Count(count.into()),
                DiagnosticValue::Number(number) => number.into(),
            };
            summary.rows.push(vec![name.replace('_', " ").into(), cell]);
        }
        summary.rows.push(vec!["seconds".into(), self.seconds.into()]);
        document.tables.push(summary);
        document.add_community_tables(self.dataset, &self.detection.communities, quality, show_all);
        let listed_count = document.tables.get(1).map_or(0, |table| table.rows.len());
        document.tables.extend(
            (!self.centralities.is_empty()).then(|| self.build_central_members_table(listed_count)),
        );
        if let Some(agreement) = agreement {
            let rows = document.build_metric_rows(&agreement.named_metrics(), "");
            document.tables.push(Table {
                rows,
                ..Table::new("Agreement with the ground truth", ["measure", "value"])
            });
            document.add_unique_paragraph(format_agreement_coverage(agreement, self.dataset));
        }
        if let Some(stability) = &self.stability {
            let mut table = Table::new(
                format!("Agreement between {} seeds", stability.runs),
                ["measure", "mean"],
            );
            table.rows = document.build_metric_rows(&stability.agreement.named_metrics(), "");
            table.rows.push(vec!["node stability".into(), stability.compute_mean().into()]);
            document.tables.push(table);
        }
        document
    }

    /// Tabulates the most central member of each of the first `community_count` communities.
    fn build_central_members_table(&self, community_count: usize) -> Table {
        let header =
            self.centralities.iter().flat_map(|(centrality, _)| [centrality.name(), "value"]);
        let mut table = Table::new(
            "Most central member by each centrality",
            ["community"].into_iter().chain(header),
        );
        let member_lists = self.detection.communities.member_lists();
        for community in 0..community_count as u32 {
            let mut row = vec![TableCell::Count(community.into())];
            for (_, scores) in &self.centralities {
                let values = &scores.values[member_lists.item_range(community)];
                let central_index = most_central(values);
                row.push(
                    self.dataset.display_name(member_lists.get(community)[central_index]).into(),
                );
                row.push(values[central_index].into());
            }
            table.rows.push(row);
        }
        table
    }
}
