//! The conventions of known producers of datasets, as a table. A new layout is a new row.

use super::column_names::normalize_name;
use super::file_name::extract_file_name;
use crate::io::plan::ColumnKey::{self, Item, Label, Node, Rating, Source, Target, User, Weight};
use crate::io::table::RawTable;
use crate::io::{TableRole, TableShape};

/// The value in [`Profile::columns`] that selects the last column.
pub const LAST_COLUMN: &str = "last";

/// The conventions of one kind of file.
pub struct LayoutProfile {
    /// The producer.
    pub name: &'static str,
    /// Lower-case names of the file or sheet, without `.gz`. A leading `*` matches any prefix.
    file_names: &'static [&'static str],
    /// Normalised column names that the header must all have.
    header: &'static [&'static str],
    /// The table's role; `None` for a table that commlab has no use for.
    pub role: Option<TableRole>,
    pub shape: Option<TableShape>,
    /// The default of a column's option: a name, a 1-based position or [`LAST_COLUMN`].
    pub columns: &'static [(ColumnKey, &'static str)],
}

impl LayoutProfile {
    const fn new(
        name: &'static str,
        file_names: &'static [&'static str],
        role: Option<TableRole>,
    ) -> Self {
        Self { name, file_names, header: &[], role, shape: None, columns: &[] }
    }

    fn matches_name(&self, name: &str) -> bool {
        let name = extract_file_name(name).to_lowercase();
        let name = name.trim_end_matches(".gz");
        self.file_names.iter().any(|pattern| {
            pattern.strip_prefix('*').map_or(name == *pattern, |suffix| name.ends_with(suffix))
        })
    }
}

const GRAPH: Option<TableRole> = Some(TableRole::Graph);
const LABELS: Option<TableRole> = Some(TableRole::Labels);
const RATINGS: Option<TableRole> = Some(TableRole::Ratings);

static MOVIELENS_RATINGS: LayoutProfile = LayoutProfile {
    columns: &[(User, "1"), (Item, "2"), (Rating, "3")],
    ..LayoutProfile::new("MovieLens", &["u.data"], RATINGS)
};

#[rustfmt::skip]
static PROFILES: &[&LayoutProfile] = &[
    // Each row names the cited paper first.
    &LayoutProfile { columns: &[(Source, "2"), (Target, "1")], ..LayoutProfile::new("Cora", &["*.cites"], GRAPH) },
    &LayoutProfile { columns: &[(Node, "1"), (Label, LAST_COLUMN)], ..LayoutProfile::new("Cora", &["*.content"], LABELS) },
    &LayoutProfile::new("OGB", &[
        "node-feat.csv", "edge-feat.csv", "num-node-list.csv", "num-edge-list.csv", "graph-label.csv",
        "node_year.csv", "node_species.csv", "edge_year.csv", "edge_weight.csv", "release_v1.txt", "release_v2.txt",
    ], None),
    &LayoutProfile::new("TU", &["*_a.txt"], GRAPH),
    &LayoutProfile::new("TU", &["*_edge_labels.txt", "*_graph_labels.txt", "*_graph_indicator.txt"], None),
    &LayoutProfile::new("RecBole", &["*.inter"], RATINGS),
    &MOVIELENS_RATINGS,
    &LayoutProfile { header: &["movieid", "imdbid"], ..LayoutProfile::new("MovieLens", &[], None) },
    &LayoutProfile { header: &["userid", "movieid", "tag"], ..LayoutProfile::new("MovieLens", &[], None) },
    &LayoutProfile { shape: Some(TableShape::NodeLists), ..LayoutProfile::new("LFR", &["community.dat"], Some(TableRole::Truth)) },
    &LayoutProfile::new("LFR", &["statistics.dat", "time_seed.dat"], None),
    &LayoutProfile::new("Netzschleuder", &["gprops.csv"], None),
    &LayoutProfile::new("NodeXL", &["group vertices", "group edges", "overall metrics"], None),
    &LayoutProfile { header: &["group", "vertexcolor"], ..LayoutProfile::new("NodeXL", &["groups"], None) },
    &LayoutProfile {
        header: &["officialsymbolinteractora", "officialsymbolinteractorb"],
        columns: &[(Source, "Official Symbol Interactor A"), (Target, "Official Symbol Interactor B")],
        ..LayoutProfile::new("BioGRID", &[], GRAPH)
    },
    &LayoutProfile { header: &["combinedscore"], columns: &[(Weight, "combined_score")], ..LayoutProfile::new("STRING", &[], GRAPH) },
];

/// Returns the profile that a table's own name and its `header` match.
pub fn find_profile(
    table: &RawTable,
    header: &[String],
    has_double_colons: bool,
) -> Option<&'static LayoutProfile> {
    let names: Vec<String> = header.iter().take(100).map(|name| normalize_name(name)).collect();
    let is_match = |profile: &&LayoutProfile| {
        (profile.file_names.is_empty()
            || profile.matches_name(table.section_name.as_ref().unwrap_or(&table.file)))
            && profile.header.iter().all(|required| names.iter().any(|name| name == required))
    };
    let is_movielens = has_double_colons
        && header.is_empty()
        && extract_file_name(&table.file).to_lowercase().contains("rating");
    let profile = if is_movielens {
        Some(&MOVIELENS_RATINGS)
    } else {
        PROFILES.iter().copied().find(is_match)
    };
    profile.filter(|_| table.metadata.is_schemaless)
}

/// Returns whether the file at `path` has a role, if its name alone matches a profile.
pub fn has_role_by_name(path: &str) -> Option<bool> {
    let mut profiles = PROFILES.iter().filter(|profile| profile.header.is_empty());
    profiles.find(|profile| profile.matches_name(path)).map(|profile| profile.role.is_some())
}
