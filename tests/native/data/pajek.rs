//! Pajek files as Pajek, Infomap, igraph and NetworkX write them.

use commlab::data::LoadResult;

use super::{format_communities, format_edges, load_dataset_from_memory};

fn load_pajek(text: &str) -> LoadResult {
    load_dataset_from_memory(&[("g.net", text)], &[])
        .unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn has_note(loaded: &LoadResult, substring: &str) -> bool {
    loaded.account.notes.iter().any(|note| note.contains(substring))
}

#[test]
fn parses_every_edge_section_syntax() {
    for edges in [
        "*Links 2\n1 2 1\n2 3 4\n",
        "*Arcs:1 \"knows\"\n1 2\n2 3 4\n",
        "*Description a path\n*Edges\n1 2 c Red\n2 3 4 c Blue\n",
        "*Arcs\n1: 1 2 [1-5]\n1: 2 3 4 [2-*]\n\x1a",
    ] {
        let loaded = load_pajek(&format!("*Vertices 3\n1 a\n2 b\n3 c\n{edges}"));
        assert_eq!(format_edges(&loaded.dataset), "1-2 2-3:4", "{edges}");
        let default_weight_note =
            (!edges.contains("1 2 1")).then_some("g.net: the weight is 1 for 1 edge without one");
        assert_eq!(loaded.account.notes, default_weight_note.as_slice(), "{edges}");
    }
    let large = load_pajek("*Vertices 3\n1 1000000007\n2 5\n3 9\n*Edges\n1 2\n");
    assert_eq!(format_edges(&large.dataset), "5-1000000007");
}

#[test]
fn warns_about_merged_relations_and_skipped_sections() {
    let relations = load_pajek("*Vertices 3\n*Arcs :1 \"a\"\n1 2\n*Arcs :2 \"b\"\n2 3\n");
    assert!(has_note(&relations, "several relations"));
    let project = load_pajek("*Vertices 2\n*Edges\n1 2\n*Partition p\n*Vertices 2\n1\n2\n");
    assert!(has_note(&project, "from line 4 on (\"*Partition p\")"));
}

#[test]
fn treats_negative_weight_as_line_style_only_with_curve_parameters() {
    assert_eq!(format_edges(&load_pajek("*Vertices 2\n*Arcs\n1 2 -3 w 1 k1 2\n").dataset), "1-2:3");
    let signed = [("g.net", "*Vertices 3\n*Edges\n1 2 -1 w 1\n2 3 2 w 2\n")];
    assert_eq!(
        format_edges(
            &load_dataset_from_memory(&signed, &[("weights", "positive")]).unwrap().dataset
        ),
        "2-3:2"
    );
}

#[test]
fn parses_quoted_labels_and_class_attributes() {
    let loaded = load_pajek(
        "*vertices 4\n\
         1 \"Ana \"Nina\" Berg\" 0.0 0.0 ellipse club \"Old town\"\n\
         2 \"Bo &#34;B&#34;\" 0.0 0.0 ellipse club \"Old town\"\n\
         3 \"Cy \" 0.0 0.0 ellipse club docks\n\
         4 Di 0.0 0.0 ellipse club docks\n*edges\n1 2\n",
    );
    let dataset = &loaded.dataset;
    let names: Vec<_> = (0..4).map(|node| dataset.display_name(node).trim()).collect();
    assert_eq!(names, ["Ana \"Nina\" Berg", "Bo \"B\"", "Cy", "Di"]);
    assert_eq!(format_communities(dataset, dataset.truth.as_ref().unwrap()), "1 2|3 4");
    let two_mode = load_pajek("*Vertices 4 2\n1 1\n2 2\n3 1\n4 2\n*Edges\n1 3\n2 4\n");
    assert!(two_mode.dataset.labels.is_none());
}
