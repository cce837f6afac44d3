//! The parts of a file's path.

/// The extensions of the formats that commlab reads.
#[rustfmt::skip]
pub const DATA_EXTENSIONS: &[&str] = &[
    "csv", "tsv", "tab", "txt", "dat", "data", "edges", "edgelist", "el", "ncol", "adjlist", "nodes",
    "labels", "ratings", "clusters", "cmty", "clu", "gml", "graphml", "gexf", "xml", "net", "paj",
    "mtx", "json", "jsonl", "mat", "npz", "npy", "xlsx", "gz", "zip", "cites", "content", "inter",
    "graph", "metis", "dl", "dot", "gv", "gdf", "lgl", "tree", "ftree",
];

/// Returns `path` without its directories.
pub fn extract_file_name(path: &str) -> &str {
    path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Returns `path` without its file name.
pub fn extract_parent_directory(path: &str) -> &str {
    path.strip_suffix(extract_file_name(path)).unwrap_or_default()
}

/// Returns the file name of `path` without the extensions of data formats.
pub fn extract_file_stem(path: &str) -> &str {
    let mut name = extract_file_name(path);
    while let Some((rest, extension)) = name.rsplit_once('.')
        && !rest.is_empty()
        && DATA_EXTENSIONS.contains(&extension.to_lowercase().as_str())
    {
        name = rest;
    }
    name
}

/// Returns the lower-case words of the file name of `path`.
pub fn tokenize_file_name(path: &str) -> Vec<String> {
    extract_file_name(path).split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase).collect()
}
