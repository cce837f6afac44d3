//! The JSON output of `commlab detect`. Keys are written in field order.

use serde::{Serialize, Serializer};

use super::outcome::{DetectOutcome, DiagnosticValue};
use crate::cli::json::{MetricsJson, SerializeIter};
use crate::detect::{ClusterMerge, Detection};
use crate::graph::{Communities, Ids};
use crate::measure::{Agreement, CommunityQuality, Quality};
use crate::settings::Spec;

#[derive(Serialize)]
pub struct DetectJson<'a> {
    dataset: &'a str,
    synthetic: bool,
    nodes: usize,
    edges: usize,
    /// The detector with all its settings, including the defaults.
    detector: Spec,
    seed: u64,
    seconds: f64,
    #[serde(serialize_with = "serialize_entries")]
    diagnostics: Vec<(&'a str, DiagnosticValue)>,
    notes: &'a [String],
    quality: MetricsJson<'a, Quality>,
    communities: MemberIdsJson<'a>,
    community_quality: MetricsJson<'a, [CommunityQuality]>,
    /// Membership strengths, aligned with `communities`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    strengths: Vec<Vec<f64>>,
    #[serde(serialize_with = "serialize_entries", skip_serializing_if = "Vec::is_empty")]
    centralities: Vec<(&'static str, CentralityJson<'a>)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    centrality_seconds: Option<f64>,
    /// Agreement with the ground truth.
    #[serde(skip_serializing_if = "Option::is_none")]
    agreement: Option<MetricsJson<'a, Agreement>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stability: Option<StabilityJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dendrogram: Option<DendrogramJson<'a>>,
}

#[derive(Serialize)]
struct CentralityJson<'a> {
    sampled: bool,
    /// Aligned with [`DetectJson::communities`].
    values: Vec<&'a [f64]>,
}

#[derive(Serialize)]
struct StabilityJson<'a> {
    runs: usize,
    mean: f64,
    agreement: MetricsJson<'a, Agreement>,
    /// The stability of each node, keyed by id.
    #[serde(serialize_with = "serialize_entries")]
    nodes: Vec<(&'a str, f64)>,
}

#[derive(Serialize)]
struct DendrogramJson<'a> {
    /// Node ids, in the order of the leaf indexes in `merges`.
    leaves: Vec<&'a str>,
    merges: &'a [ClusterMerge],
}

/// Serializes each community as an array of node ids, without collecting them.
struct MemberIdsJson<'a>(&'a Communities, &'a Ids);

impl Serialize for MemberIdsJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(communities, ids) = self;
        serializer.collect_seq(
            communities
                .iter()
                .map(|members| SerializeIter(members.iter().map(|&node| ids.get(node)))),
        )
    }
}

/// Serializes `entries` as an object, in slice order.
fn serialize_entries<S: Serializer>(
    entries: &[(&str, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
}

impl<'a> DetectJson<'a> {
    pub fn new(
        outcome: &'a DetectOutcome,
        quality: &'a Quality,
        agreement: Option<&'a Agreement>,
    ) -> Self {
        let (dataset, ids) = (outcome.dataset, &outcome.dataset.ids);
        let Detection { communities, diagnostics, notes, dendrogram } = &outcome.detection;
        let strengths = (0..communities.len() as u32)
            .map_while(|community| communities.strengths(community))
            .map(|strengths| strengths.iter().copied().map(f64::from).collect());
        Self {
            dataset: &dataset.name,
            synthetic: dataset.synthetic,
            nodes: dataset.graph.node_count(),
            edges: dataset.graph.edge_count(),
            detector: outcome.settings.to_full_spec(),
            seed: outcome.seed,
            seconds: outcome.seconds,
            diagnostics: diagnostics
                .iter()
                .map(|(name, value)| (&**name, (*value).into()))
                .collect(),
            notes,
            quality: MetricsJson(quality),
            communities: MemberIdsJson(communities, ids),
            community_quality: MetricsJson(&quality.communities[..]),
            strengths: strengths.collect(),
            centralities: collect_centralities(outcome),
            centrality_seconds: (!outcome.centralities.is_empty())
                .then_some(outcome.centrality_seconds),
            agreement: agreement.map(MetricsJson),
            stability: outcome.stability.as_ref().map(|stability| StabilityJson {
                runs: stability.runs,
                mean: stability.compute_mean(),
                agreement: MetricsJson(&stability.agreement),
                nodes: ids.iter().zip(stability.nodes.iter().copied()).collect(),
            }),
            dendrogram: dendrogram.as_ref().map(|dendrogram| DendrogramJson {
                leaves: ids.iter().collect(),
                merges: &dendrogram.merges,
            }),
        }
    }
}

/// Returns one entry per distinct centrality, since `--centrality` can repeat a name.
fn collect_centralities<'a>(outcome: &'a DetectOutcome) -> Vec<(&'static str, CentralityJson<'a>)> {
    let communities = &outcome.detection.communities;
    let mut entries = Vec::new();
    for (centrality, scores) in &outcome.centralities {
        if entries.iter().all(|&(name, _)| name != centrality.name()) {
            let values = (0..communities.len() as u32)
                .map(|community| &scores.values[communities.member_lists().item_range(community)]);
            let json = CentralityJson { sampled: scores.sampled, values: values.collect() };
            entries.push((centrality.name(), json));
        }
    }
    entries
}
