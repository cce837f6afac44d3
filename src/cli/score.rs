//! `commlab score`: measures the quality of given communities, and their agreement with the ground
//! truth and with each other.

use serde::Serialize;

use super::GlobalArgs;
use super::input::DatasetArgs;
use super::json::MetricsJson;
use super::message::print_notes;
use super::metric_tables::{format_agreement_coverage, format_dataset_heading};
use super::output::OutputDocument;
use super::progress_bar::TerminalProgressBar;
use crate::data::{Dataset, ImportedCommunities};
use crate::graph::Communities;
use crate::measure::{Agreement, CommunityQuality, NamedMetric, Quality};
use crate::report::table::Table;
use crate::settings::Spec;
use crate::{Error, Result, detect};

#[derive(clap::Args)]
pub struct ScoreArgs {
    /// Also run this detector and score its communities; can be repeated
    #[arg(short, long, value_name = "SPEC")]
    detector: Vec<Spec>,
    /// List all communities in the table, not only the largest
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    data: DatasetArgs,
}

struct ScoredCommunities {
    name: String,
    communities: Communities,
    quality: Quality,
    /// Agreement with the ground truth, if the dataset has one.
    agreement: Option<Agreement>,
}

/// The agreement between two sets of communities.
struct PairwiseAgreement<'a> {
    names: [&'a str; 2],
    agreement: Agreement,
}

#[derive(Serialize)]
struct ScoreJson<'a> {
    dataset: &'a str,
    synthetic: bool,
    /// This and `agreement` repeat the first result's, at the keys that `commlab detect` uses.
    quality: MetricsJson<'a, Quality>,
    agreement: Option<MetricsJson<'a, Agreement>>,
    pairs: Vec<PairwiseAgreementJson<'a>>,
    results: Vec<ScoredCommunitiesJson<'a>>,
}

#[derive(Serialize)]
struct PairwiseAgreementJson<'a> {
    a: &'a str,
    b: &'a str,
    agreement: MetricsJson<'a, Agreement>,
}

#[derive(Serialize)]
struct ScoredCommunitiesJson<'a> {
    name: &'a str,
    quality: MetricsJson<'a, Quality>,
    agreement: Option<MetricsJson<'a, Agreement>>,
    community_quality: MetricsJson<'a, [CommunityQuality]>,
}

pub fn run_score(arguments: &ScoreArgs, global_args: &GlobalArgs) -> Result<()> {
    let detectors = arguments.detector.iter().map(detect::build).collect::<Result<Vec<_>>>()?;
    let mut dataset = arguments.data.load_dataset()?;
    let mut candidates = std::mem::take(&mut dataset.imported);
    for (spec, detector) in arguments.detector.iter().zip(detectors) {
        let detection = detector.detect(
            &dataset.graph,
            global_args.seed(),
            &mut TerminalProgressBar::new(spec.name()),
        )?;
        print_notes(detection.notes.iter().map(|note| format!("{spec}: {note}")));
        candidates.push(ImportedCommunities {
            name: spec.to_string(),
            communities: detection.communities,
        });
    }
    if candidates.is_empty() {
        let message = "no communities to score; add --communities FILE or --detector SPEC";
        let communities = dataset.truth.take().ok_or(Error::Setting(message.into()))?;
        candidates.push(ImportedCommunities { name: "truth".into(), communities });
    }
    let results =
        candidates.into_iter().map(|ImportedCommunities { name, communities }| ScoredCommunities {
            name,
            quality: Quality::of(&dataset.graph, &communities),
            agreement: dataset
                .truth
                .as_ref()
                .map(|truth| Agreement::with_truth(&communities, truth)),
            communities,
        });
    let results: Vec<ScoredCommunities> = results.collect();
    let pairs = results.iter().enumerate().flat_map(|(index, a)| {
        results[index + 1..].iter().map(move |b| PairwiseAgreement {
            names: [&a.name, &b.name],
            agreement: Agreement::between(&a.communities, &b.communities),
        })
    });
    let pairs: Vec<PairwiseAgreement> = pairs.collect();
    let create_document = || build_document(&dataset, &results, &pairs, arguments.all);
    global_args.output.write_document(&build_json(&dataset, &results, &pairs), create_document)
}

fn build_json<'a>(
    dataset: &'a Dataset,
    results: &'a [ScoredCommunities],
    pairs: &'a [PairwiseAgreement],
) -> ScoreJson<'a> {
    let pairs = pairs.iter().map(|PairwiseAgreement { names: [a, b], agreement }| {
        PairwiseAgreementJson { a, b, agreement: MetricsJson(agreement) }
    });
    let results_json =
        results.iter().map(|ScoredCommunities { name, quality, agreement, .. }| {
            ScoredCommunitiesJson {
                name,
                quality: MetricsJson(quality),
                agreement: agreement.as_ref().map(MetricsJson),
                community_quality: MetricsJson(&quality.communities[..]),
            }
        });
    ScoreJson {
        dataset: &dataset.name,
        synthetic: dataset.synthetic,
        quality: MetricsJson(&results[0].quality),
        agreement: results[0].agreement.as_ref().map(MetricsJson),
        pairs: pairs.collect(),
        results: results_json.collect(),
    }
}

fn build_document(
    dataset: &Dataset,
    results: &[ScoredCommunities],
    pairs: &[PairwiseAgreement],
    show_all: bool,
) -> OutputDocument {
    let mut document = OutputDocument::default();
    let names = results.iter().map(|result| result.name.as_str());
    let mut table =
        Table::new(format_dataset_heading(dataset), ["measure"].into_iter().chain(names));
    for ScoredCommunities { name, quality, agreement, .. } in results {
        let qualifier = format!(" for {name}");
        // Partitions and overlapping communities share one modularity row.
        let metrics = quality.named_metrics().map(|metric| match metric.key {
            "modularity" => NamedMetric { title: "modularity", ..metric },
            _ => metric,
        });
        let mut rows = document.build_quality_rows(quality, &metrics, &qualifier);
        if quality.overlapping {
            document.add_unique_paragraph(format!(
                "The modularity of {name} is the overlapping form EQ of Shen et al."
            ));
        }
        if let Some(agreement) = agreement {
            rows.extend(document.build_metric_rows(&agreement.named_metrics(), &qualifier));
            document.add_unique_paragraph(format_agreement_coverage(agreement, dataset));
        }
        if table.rows.is_empty() {
            table.rows = rows;
        } else {
            table
                .rows
                .iter_mut()
                .zip(rows)
                .for_each(|(row, mut new_row)| row.extend(new_row.pop()));
        }
    }
    document.tables.push(table);
    if let [result] = results {
        document.add_community_tables(dataset, &result.communities, &result.quality, show_all);
    }
    if let Some(first) = pairs.first() {
        let titles = first.agreement.named_metrics().map(|metric| metric.title);
        let mut table =
            Table::new("Pairwise agreement", ["result", "with"].into_iter().chain(titles));
        for PairwiseAgreement { names, agreement } in pairs {
            let cells = document.build_metric_cells(&agreement.named_metrics(), " for some pairs");
            table.rows.push(names.iter().map(|&name| name.into()).chain(cells).collect());
        }
        document.tables.push(table);
    }
    document
}
