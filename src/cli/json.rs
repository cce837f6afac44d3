//! `Serialize` adapters for the JSON output of the commands.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::measure::{Agreement, CommunityQuality, NamedMetric, Quality};

/// Serializes metrics as an object of numbers and nulls, with the reasons under `undefined`.
pub struct MetricsJson<'a, T: ?Sized>(pub &'a T);

/// Serializes an iterator as an array without collecting it.
pub struct SerializeIter<I>(pub I);

/// Serializes an iterator of `(key, value)` pairs as an object, in iteration order.
pub struct SerializeMapIter<I>(pub I);

impl<K: Serialize, V: Serialize, I: Iterator<Item = (K, V)> + Clone> Serialize
    for SerializeMapIter<I>
{
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

impl<I: Iterator<Item: Serialize> + Clone> Serialize for SerializeIter<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

fn serialize_metrics<S: Serializer>(
    serializer: S,
    counts: &[(&str, usize)],
    metrics: &[NamedMetric],
    text_fields: &[(&str, &str)],
) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    counts.iter().try_for_each(|(key, count)| map.serialize_entry(key, count))?;
    metrics.iter().try_for_each(|metric| map.serialize_entry(metric.key, &metric.value.ok()))?;
    text_fields.iter().try_for_each(|(key, text)| map.serialize_entry(key, text))?;
    let reasons =
        metrics.iter().filter_map(|metric| Some((metric.key, metric.value.err()?.to_string())));
    if reasons.clone().next().is_some() {
        map.serialize_entry("undefined", &SerializeMapIter(reasons))?;
    }
    map.end()
}

impl Serialize for MetricsJson<'_, Quality> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let counts = [("count", self.0.communities.len()), ("disconnected", self.0.disconnected)];
        let modularity_form = if self.0.overlapping { "shen-eq" } else { "newman" };
        serialize_metrics(
            serializer,
            &counts,
            &self.0.named_metrics(),
            &[("modularity_form", modularity_form)],
        )
    }
}

fn collect_community_counts(community_quality: &CommunityQuality) -> [(&'static str, usize); 4] {
    [
        ("size", community_quality.size),
        ("edges_inside", community_quality.internal_edge_count),
        ("edges_leaving", community_quality.cut_edge_count),
        ("pieces", community_quality.component_count),
    ]
}

impl Serialize for MetricsJson<'_, CommunityQuality> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_metrics(
            serializer,
            &collect_community_counts(self.0),
            &self.0.named_metrics(),
            &[],
        )
    }
}

impl Serialize for MetricsJson<'_, [CommunityQuality]> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(MetricsJson))
    }
}

impl Serialize for MetricsJson<'_, Agreement> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_metrics(
            serializer,
            &[("nodes_scored", self.0.nodes)],
            &self.0.named_metrics(),
            &[],
        )
    }
}
