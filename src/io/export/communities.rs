//! Writers of communities: a membership table, one community per line, and CDlib's JSON.

use std::io::{self, Write};

use serde_json::json;

use super::{escape_csv_field, format_json_id};
use crate::graph::{Communities, Ids};

/// Returns whether any node belongs to more than one community.
pub fn has_overlap(communities: &Communities) -> bool {
    communities.overlapping_count() > 0
}

pub fn write_membership_table(
    ids: &Ids,
    communities: &Communities,
    writer: &mut dyn Write,
) -> io::Result<()> {
    writeln!(writer, "node,community")?;
    let mut memberships = communities.membership_lists().entries();
    memberships.try_for_each(|(node, community)| {
        writeln!(writer, "{},{community}", escape_csv_field(ids.get(node)))
    })
}

pub fn write_member_lists(
    ids: &Ids,
    communities: &Communities,
    writer: &mut dyn Write,
) -> io::Result<()> {
    communities.iter().try_for_each(|members| {
        let fields: Vec<_> = members.iter().map(|&node| escape_csv_field(ids.get(node))).collect();
        writeln!(writer, "{}", fields.join("\t"))
    })
}

/// Writes the keys that CDlib's `read_community_json` requires.
pub fn write_cdlib_json(
    ids: &Ids,
    (algorithm, communities): (&str, &Communities),
    writer: &mut dyn Write,
) -> io::Result<()> {
    write!(writer, "{{\"communities\": [")?;
    for (index, members) in communities.iter().enumerate() {
        let members: Vec<_> = members.iter().map(|&node| format_json_id(ids.get(node))).collect();
        write!(writer, "{}\n[{}]", if index == 0 { "" } else { "," }, members.join(", "))?;
    }
    let covered_count = communities.covered_count();
    writeln!(
        writer,
        "\n], \"algorithm\": {}, \"params\": {{}}, \"overlap\": {}, \"coverage\": {}}}",
        json!(algorithm),
        has_overlap(communities),
        json!(covered_count as f64 / ids.len().max(1) as f64)
    )
}
