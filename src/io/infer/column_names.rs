//! The common names of columns, by role.

/// The [normalised](normalize_name) names of one kind of column, from the most to the least specific.
pub type NameList = &'static [&'static str];

#[rustfmt::skip]
pub const SOURCE: NameList = &[
    "source", "src", "from", "start", "origin", "sender", "trustor", "truster", "follower", "citing",
    "ego", "person", "parent", "node1", "nodea", "id1", "user1", "vertex1", "v1", "u", "i",
];
#[rustfmt::skip]
pub const TARGET: NameList = &[
    "target", "dst", "dest", "destination", "tgt", "to", "end", "receiver", "recipient", "trustee",
    "followee", "followed", "friend", "cited", "reference", "alter", "node2", "nodeb", "id2", "user2", "vertex2",
    "v2", "knows", "contact", "child", "neighbor", "neighbour", "v", "j",
];
#[rustfmt::skip]
pub const WEIGHT: NameList = &[
    "weight", "weights", "edgeweight", "w", "value", "strength", "count", "frequency", "freq",
];
#[rustfmt::skip]
pub const TIME: NameList = &[
    "time", "timestamp", "date", "datetime", "year", "ts", "t", "unixts", "createdat", "timeset",
];
/// Gephi's column that holds `Directed` or `Undirected`.
pub const DIRECTION: NameList = &["type"];
pub const USER: NameList = &["user", "uid", "customer", "reviewer", "rater"];
#[rustfmt::skip]
pub const ITEM: NameList = &[
    "item", "iid", "product", "movie", "film", "artist", "book", "song", "track", "business", "asin",
    "isbn",
];
#[rustfmt::skip]
pub const RATING: NameList = &[
    "rating", "ratings", "stars", "score", "overall", "rate", "plays", "playcount", "weight",
    "count", "value",
];
pub const NODE: NameList = &["id", "node", "vertex", "user", "key", "account", "member", "name"];
pub const NAME: NameList = &["label", "name", "displayname", "title"];
#[rustfmt::skip]
pub const LABEL: NameList = &[
    "label", "labels", "class", "target", "y", "fraud", "isfraud", "anomaly", "isanomaly", "category",
];
#[rustfmt::skip]
pub const COMMUNITY: NameList = &[
    "truth", "truecommunities", "groundtruth", "gt", "community", "communities", "cluster", "partition", "membership",
    "module", "modularityclass", "group", "block", "club", "faction", "department",
];

const ALL_NAME_LISTS: [NameList; 12] =
    [SOURCE, TARGET, WEIGHT, TIME, DIRECTION, USER, ITEM, RATING, NODE, NAME, LABEL, COMMUNITY];

/// Things that people belong to or act on, other than [`ITEM`]s: the second mode of a two-mode network.
#[rustfmt::skip]
const SECOND_MODE: NameList = &[
    "event", "group", "club", "paper", "article", "company", "board", "course", "project", "team", "tag",
    "organisation", "organization", "venue", "location", "merchant", "device", "repo", "repository", "page",
];

/// Returns `name` in lower case, with only its letters and digits, and without the type that RecBole
/// and Neo4j append (`user_id:token`).
pub fn normalize_name(name: &str) -> String {
    const TYPES: [&str; 8] =
        ["token", "token_seq", "float", "float_seq", "int", "long", "double", "string"];
    let untyped = name
        .rsplit_once(':')
        .filter(|(_, suffix)| TYPES.contains(suffix))
        .map_or(name, |parts| parts.0);
    untyped.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Returns the index of `name` in `candidates`. `FromNodeId` matches `from`, and `Weight (kg)` `weight`.
pub fn find_name_rank(name: &str, candidates: NameList) -> Option<usize> {
    let name = normalize_name(name.split(['(', '[']).next().unwrap_or_default());
    let mut stem = name.as_str();
    for suffix in ["", "id", "name", "node", "user"] {
        stem = stem.strip_suffix(suffix).unwrap_or(stem);
        // Single letters and measurements take no suffix: `uid` is not `u`, nor `rating_id` a rating.
        let allows_suffix = stem.len() > 1 && !WEIGHT.contains(&stem) && !RATING.contains(&stem);
        let rank = candidates
            .iter()
            .position(|&candidate| candidate == stem && (allows_suffix || candidate == name));
        if rank.is_some() {
            return rank;
        }
    }
    None
}

/// Whether `name` is a common name of any kind of column.
pub fn is_known_name(name: &str) -> bool {
    ALL_NAME_LISTS.iter().any(|candidates| find_name_rank(name, candidates).is_some())
}

/// Returns the kind of non-person node that the column `name` refers to, such as `event`.
pub fn find_node_kind(name: &str) -> Option<&'static str> {
    let name = normalize_name(name);
    ITEM.iter().chain(SECOND_MODE).copied().find(|kind| kind.len() > 3 && name.contains(kind))
}

/// Returns the index and the stem of the first of two columns named like `Person A, Person B` or
/// `Friend 1, Friend 2`, among the first three.
pub fn find_numbered_pair(names: &[String]) -> Option<(usize, String)> {
    names.windows(2).take(2).enumerate().find_map(|(index, pair)| {
        let (first, second) = (normalize_name(&pair[0]), normalize_name(&pair[1]));
        let mut stems =
            [('1', '2'), ('a', 'b')].into_iter().filter_map(|(first_suffix, second_suffix)| {
                first
                    .strip_suffix(first_suffix)
                    .filter(|&stem| second.strip_suffix(second_suffix) == Some(stem))
            });
        stems
            .find(|stem| stem.len() > 2 && stem.parse::<u64>().is_err())
            .map(|stem| (index, stem.to_owned()))
    })
}

/// Returns the column whose name comes first in `candidates`, other than the `excluded` ones.
pub fn find_column(header: &[String], candidates: NameList, excluded: &[usize]) -> Option<usize> {
    let ranked = header
        .iter()
        .enumerate()
        .filter_map(|(index, name)| Some((find_name_rank(name, candidates)?, index)));
    ranked.filter(|(_, index)| !excluded.contains(index)).min().map(|(_, index)| index)
}
