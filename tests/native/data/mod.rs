//! Reading, writing and generating datasets.

mod auxiliary_tables;
mod datasets;
mod formats;
mod generators;
mod graph_formats;
mod inference;
mod invalid_files;
mod json;
mod limits;
mod null_model;
mod pajek;
mod producers;
mod tables;
mod writers;

use commlab::data::{
    ALL_FILES, Dataset, Files, Limits, LoadResult, NamedFile, Refusal, Request, TableRole, load,
};
use commlab::graph::Communities;
use commlab::progress::Unwatched;

fn get_fixture_path(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn build_request(graph: &str, options: &[(&str, &str)]) -> Request {
    options
        .iter()
        .fold(Request::new(graph), |request, (key, value)| request.with(key, value).unwrap())
}

fn load_dataset_and_check_invariants(
    request: &Request,
    files: Files,
) -> Result<LoadResult, Refusal> {
    let loaded = load(request, files, &Limits::NATIVE, &mut Unwatched)?;
    for part in &loaded.account.parts {
        assert!(part.kept > 0 || part.merged == 0, "rows were merged into no kept row: {part:?}");
        assert!(part.shared_id_count <= part.id_count, "{part:?}");
        if part.role == TableRole::Graph {
            let graph = &loaded.dataset.graph;
            assert_eq!(part.kept, (graph.edges().count() + graph.loops().len()) as u64, "{part:?}");
        }
    }
    Ok(loaded)
}

/// Loads files as the page does when they are dropped on it.
fn load_dataset_from_memory(
    files: &[(&str, impl AsRef<[u8]>)],
    options: &[(&str, &str)],
) -> Result<LoadResult, Refusal> {
    let files: Vec<_> =
        files.iter().map(|(name, bytes)| NamedFile::new(*name, bytes.as_ref())).collect();
    load_dataset_and_check_invariants(&build_request(ALL_FILES, options), Files::Memory(&files))
}

fn load_dataset_from_disk(graph: &str, options: &[(&str, &str)]) -> LoadResult {
    load_dataset_and_check_invariants(&build_request(graph, options), Files::Disk("".as_ref()))
        .unwrap_or_else(|error| panic!("{error}"))
}

fn load_sample(spec: &str) -> Dataset {
    load_dataset_from_disk(&format!("sample:{spec}"), &[]).dataset
}

/// The edges as `a-b`, or `a-b:weight`, between spaces.
fn format_edges(Dataset { ids, graph, .. }: &Dataset) -> String {
    let edges = graph.nodes().flat_map(|a| {
        graph.weighted_neighbours(a).filter(move |&(b, _)| a < b).map(move |(b, weight)| {
            let weight = if weight == 1.0 { String::new() } else { format!(":{weight}") };
            format!("{}-{}{weight}", ids.get(a), ids.get(b))
        })
    });
    edges.collect::<Vec<_>>().join(" ")
}

/// The members of each community, between bars.
fn format_communities(dataset: &Dataset, communities: &Communities) -> String {
    let get_member_ids =
        |members: &[u32]| members.iter().map(|&node| dataset.ids.get(node)).collect::<Vec<_>>();
    communities
        .iter()
        .map(|members| get_member_ids(members).join(" "))
        .collect::<Vec<_>>()
        .join("|")
}

fn create_zip(members: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in members {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut archive, content.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn compress_gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut encoder, content.as_ref()).unwrap();
    encoder.finish().unwrap()
}
