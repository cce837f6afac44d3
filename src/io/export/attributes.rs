//! The node attributes and edges that every graph format writes.

use std::borrow::Cow;
use std::fmt;
use std::io;

use super::Export;
use super::communities::has_overlap;
use crate::data::add_synthetic_suffix;
use crate::graph::{Communities, Graph, NONE, OUTGOING};
use crate::io::table::quote_truncated_value;

/// The value of an attribute for one node.
pub enum AttributeValue<'a> {
    Text(Cow<'a, str>),
    Integer(u32),
    Float(f64),
}

impl fmt::Display for AttributeValue<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => formatter.write_str(text),
            Self::Integer(number) => write!(formatter, "{number}"),
            Self::Float(number) => write!(formatter, "{number:?}"),
        }
    }
}

#[derive(Clone, Copy)]
pub enum AttributeType {
    Text,
    Integer,
    Float,
}

/// A named node attribute. `get_value` returns `None` for a node that has no value.
pub struct NodeAttribute<'a> {
    pub name: &'a str,
    pub value_type: AttributeType,
    pub get_value: Box<dyn Fn(u32) -> Option<AttributeValue<'a>> + 'a>,
}

fn create_attribute<'a>(
    name: &'a str,
    value_type: AttributeType,
    get_value: impl Fn(u32) -> Option<AttributeValue<'a>> + 'a,
) -> NodeAttribute<'a> {
    NodeAttribute { name, value_type, get_value: Box::new(get_value) }
}

fn create_primary_community_attribute<'a>(
    name: &'a str,
    communities: &'a Communities,
) -> NodeAttribute<'a> {
    create_attribute(name, AttributeType::Integer, |node| {
        communities.of_node(node).first().map(|&community| AttributeValue::Integer(community))
    })
}

fn create_membership_list_attribute<'a>(
    name: &'a str,
    communities: &'a Communities,
) -> NodeAttribute<'a> {
    create_attribute(name, AttributeType::Text, |node| {
        let community_ids: Vec<String> =
            communities.of_node(node).iter().map(u32::to_string).collect();
        (!community_ids.is_empty()).then(|| AttributeValue::Text(community_ids.join(";").into()))
    })
}

impl<'a> Export<'a> {
    /// Returns the attributes for class labels, ground truth, communities and node metrics.
    pub(super) fn collect_attributes(&self) -> Vec<NodeAttribute<'a>> {
        let mut attributes = Vec::new();
        attributes.extend(self.dataset.labels.as_ref().map(|labels| {
            create_attribute("class", AttributeType::Text, |node| {
                let class = labels.of_nodes()[node as usize];
                (class != NONE).then(|| AttributeValue::Text(labels.classes().get(class).into()))
            })
        }));
        attributes.extend(self.dataset.truth.as_ref().map(|truth| match has_overlap(truth) {
            true => create_membership_list_attribute("true_communities", truth),
            false => create_primary_community_attribute("truth", truth),
        }));
        let Some((_, communities)) = self.communities else { return attributes };
        attributes.push(create_primary_community_attribute("community", communities));
        attributes.extend(
            has_overlap(communities)
                .then(|| create_membership_list_attribute("communities", communities)),
        );
        attributes.extend(self.node_metrics.iter().map(|&(name, values)| {
            create_attribute(name, AttributeType::Float, move |node| {
                let &community = communities.of_node(node).first()?;
                let member_index = communities.members(community).binary_search(&node).ok()?;
                let value =
                    values[communities.member_lists().item_range(community).start + member_index];
                value.is_finite().then_some(AttributeValue::Float(value))
            })
        }));
        attributes
    }

    /// As [`Self::collect_attributes`], plus display names and positions, for formats that have no
    /// dedicated fields for those.
    pub(super) fn collect_all_attributes(&self) -> Vec<NodeAttribute<'a>> {
        let (dataset, mut attributes) = (self.dataset, Vec::new());
        if dataset.names.is_some() {
            attributes.push(create_attribute("label", AttributeType::Text, |node| {
                Some(AttributeValue::Text(dataset.display_name(node).into()))
            }));
        }
        attributes.extend(self.collect_attributes());
        for (name, axis) in [("x", 0), ("y", 1)] {
            attributes.extend(self.positions.map(|positions| {
                create_attribute(name, AttributeType::Float, move |node| {
                    Some(AttributeValue::Float(scale_position(positions, node)[axis]))
                })
            }));
        }
        attributes
    }

    /// Returns the dataset's name for the file's metadata.
    pub(super) fn format_description(&self) -> String {
        add_synthetic_suffix(&self.dataset.name, self.dataset.synthetic)
    }
}

/// Returns the position of `node`, scaled to leave room for Gephi's default node size of 10.
pub fn scale_position(positions: &[[f32; 2]], node: u32) -> [f64; 2] {
    let radius = 40.0 * (positions.len() as f64).sqrt();
    positions[node as usize].map(|value| (f64::from(value) * radius * 100.0).round() / 100.0)
}

pub fn is_weighted(graph: &Graph) -> bool {
    graph.weights().is_some() || graph.loops().iter().any(|&(_, weight)| weight != 1.0)
}

/// Returns each undirected edge once, or each direction of a directed edge, then the self-loops.
pub fn iter_export_edges(graph: &Graph) -> impl Iterator<Item = ([u32; 2], f64)> + '_ {
    let entries = graph.adjacency().entries().enumerate();
    let exported = entries.filter(|&(index, (source, target))| match graph.directions() {
        Some(directions) => directions[index] & OUTGOING != 0,
        None => source < target,
    });
    let weighted_edges = exported.map(|(index, endpoints)| {
        (endpoints.into(), graph.weights().map_or(1.0, |weights| weights[index]))
    });
    weighted_edges.chain(graph.loops().iter().map(|&(node, weight)| ([node, node], weight)))
}

/// Escapes `text` for XML content or attributes. Fails on characters that XML 1.0 forbids.
pub fn escape_xml(text: &str) -> io::Result<Cow<'_, str>> {
    let is_forbidden = |character| match character {
        '\t' | '\n' | '\r' => false,
        other => matches!(other, '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}'),
    };
    if text.contains(is_forbidden) {
        let quoted_text = quote_truncated_value(&text.escape_debug().to_string());
        return Err(io::Error::other(format!(
            "XML cannot represent a character in {quoted_text}; export as JSON instead"
        )));
    }
    let escaped = quick_xml::escape::escape(text);
    Ok(match escaped.contains(['\t', '\n', '\r']) {
        true => escaped.replace('\t', "&#9;").replace('\n', "&#10;").replace('\r', "&#13;").into(),
        false => escaped,
    })
}
