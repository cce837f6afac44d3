//! `commlab export`: writes communities, or the graph with node attributes, for other programs.

use super::GlobalArgs;
use super::export_target::ExportTargetArgs;
use super::input::DatasetArgs;
use super::message::{print_note, print_notes};
use super::progress_bar::TerminalProgressBar;
use crate::data::Dataset;
use crate::graph::{Communities, Graph};
use crate::io::export::{Export, Form};
use crate::layout::Layout;
use crate::measure::{Centrality, Sampling, centralities};
use crate::progress::Progress;
use crate::settings::Spec;
use crate::util::text::format_thousands;
use crate::{Error, Result, detect};

/// Maximum node count for which a layout is computed without `--layout yes`.
const MAX_AUTO_LAYOUT_NODES: usize = 50_000;

#[derive(clap::Args)]
pub struct ExportArgs {
    /// Detector and its settings, or "none" [default: louvain, unless --communities is given]
    #[arg(short, long, value_name = "SPEC", conflicts_with = "communities")]
    detector: Option<Spec>,
    /// Centralities to write, each computed within the node's largest community
    #[arg(
        long,
        value_name = "NAME",
        value_delimiter = ',',
        default_value = "degree,betweenness,closeness,eigenvector"
    )]
    centrality: Vec<Centrality>,
    /// Whether to write layout coordinates for each node [default: yes, up to 50,000 nodes]
    #[arg(
        long,
        value_name = "yes|no",
        value_parser = clap::builder::BoolishValueParser::new(),
        hide_possible_values = true
    )]
    layout: Option<bool>,
    #[command(flatten)]
    destination: ExportTargetArgs,
    #[command(flatten)]
    data: DatasetArgs,
}

pub fn run_export(arguments: &ExportArgs, global_args: &GlobalArgs) -> Result<()> {
    let spec = arguments.detector.clone().unwrap_or_else(|| Spec::from_name("louvain"));
    let detector = (spec.name() != "none").then(|| detect::build(&spec)).transpose()?;
    let csv_form = if detector.is_some() { Form::Table } else { Form::Edges };
    let form = arguments.destination.resolve_export_format(&global_args.output, csv_form)?;
    let dataset = arguments.data.load_dataset()?;
    let named_communities = match (&dataset.imported[..], &detector) {
        (_, None) => None,
        _ if form == Form::Edges => None,
        ([imported], _) if arguments.detector.is_none() => {
            Some((imported.name.clone(), imported.communities.clone()))
        }
        ([_, _, ..], _) if arguments.detector.is_none() => {
            return Err(Error::Setting(
                "export writes one set of communities; give --communities once".into(),
            ));
        }
        (_, Some(detector)) => {
            let detection = detector.detect(
                &dataset.graph,
                global_args.seed(),
                &mut TerminalProgressBar::new(spec.name()),
            )?;
            print_notes(&detection.notes);
            Some((spec.to_string(), detection.communities))
        }
    };
    let communities =
        named_communities.as_ref().map(|(name, communities)| (name.as_str(), communities));
    let mut export = Export { communities, ..Export::of(&dataset) };
    if !form.has_attributes() {
        return arguments.destination.write_export(&export, form, &global_args.output);
    }
    let values = communities.map(|(_, communities)| {
        arguments.compute_centralities(&dataset, communities, global_args.seed())
    });
    let values = values.transpose()?.unwrap_or_default();
    let node_metrics: Vec<(&str, &[f64])> =
        values.iter().map(|(name, values)| (*name, &values[..])).collect();
    let positions = arguments.compute_positions(&dataset.graph)?;
    (export.node_metrics, export.positions) = (&node_metrics, positions.as_deref());
    arguments.destination.write_export(&export, form, &global_args.output)
}

impl ExportArgs {
    fn compute_centralities(
        &self,
        dataset: &Dataset,
        communities: &Communities,
        seed: u64,
    ) -> Result<Vec<(&'static str, Vec<f64>)>> {
        let requested: Vec<Centrality> = Centrality::ALL
            .into_iter()
            .filter(|centrality| self.centrality.contains(centrality))
            .collect();
        let sampling = Sampling { seed, ..Sampling::default() };
        let scores = centralities(
            &dataset.graph,
            communities,
            &requested,
            sampling,
            &mut TerminalProgressBar::new("centralities"),
        )?;
        if scores.iter().any(|scores| scores.sampled) {
            let max_exact_size = format_thousands(sampling.exact_up_to as u64);
            print_note(format_args!(
                "betweenness and closeness are estimated by sampling in communities of more than \
                 {max_exact_size} nodes"
            ));
        }
        Ok(requested
            .into_iter()
            .zip(scores)
            .map(|(centrality, scores)| (centrality.name(), scores.values))
            .collect())
    }

    fn compute_positions(&self, graph: &Graph) -> Result<Option<Vec<[f32; 2]>>> {
        if !self.layout.unwrap_or(graph.node_count() <= MAX_AUTO_LAYOUT_NODES) {
            if self.layout.is_none() {
                print_note(format_args!(
                    "the layout is skipped above {} nodes; add --layout yes to compute it",
                    format_thousands(MAX_AUTO_LAYOUT_NODES as u64)
                ));
            }
            return Ok(None);
        }
        let (mut layout, mut progress_bar) =
            (Layout::new(graph), TerminalProgressBar::new("layout"));
        while !layout.is_settled() {
            layout.step();
            progress_bar.report(layout.progress())?;
        }
        Ok(Some(layout.finish()))
    }
}
