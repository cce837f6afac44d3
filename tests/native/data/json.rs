//! JSON graph dialects.

use super::{format_communities, format_edges, load_dataset_from_memory};

fn load_json_edges(text: &str) -> String {
    format_edges(
        &load_dataset_from_memory(&[("g", text)], &[])
            .unwrap_or_else(|error| panic!("{text}: {error}"))
            .dataset,
    )
}

#[test]
fn parses_edges_and_weights_in_every_dialect() {
    for text in [
        r#"[["a", "b", {}], ["b", "c", {"weight": 3}]]"#,
        r#"{"links": [["a", "b", 0, {"weight": 1}], ["b", "c", 3, {"kind": 0}]]}"#,
        r#"[{"from": "a", "to": "b", "data": {"weight": 1}, "properties": {"source": "survey"}},
            {"from": "b", "to": "c", "data": {"weight": 3}}]"#,
        "{\"from\": \"a\", \"to\": \"b\"}\n{\"from\": \"b\", \"to\": \"c\", \"weight\": 3}\n",
        r#"[{"data": {"id": "a"}}, {"data": {"source": "a", "target": "b"}},
            {"data": {"source": "b", "target": "c", "weight": 3}}]"#,
        r#"{"elements": [{"data": {"source": "a", "target": "b"}}, {"data": {"id": "c"}},
            {"data": {"source": "b", "target": "c", "weight": 3}}]}"#,
        r#"{"graph": {"edges": [{"source": "a", "target": "b"},
            {"source": "b", "target": "c", "metadata": {"weight": 3}}]}}"#,
        r#"{"links": [{"source": ["a"], "target": ["b"]},
            {"source": ["b"], "target": ["c"], "weight": [3]}]}"#,
        r#"{"nodes": [{"id": "a", "key": 1}, {"id": "b", "key": 1}, {"id": "c", "key": 2}],
            "links": [["a", "b"], ["b", "c", 3]]}"#,
        r#"{"nodes": [{"key": "a", "attributes": {"id": 7}}], "edges": [["a", "b"], ["b", "c", 3]]}"#,
        r#"{"directed": false, "multigraph": true,
            "links": [["a", "b"], ["b", "c", 1], ["c", "b", 2]]}"#,
    ] {
        assert_eq!(load_json_edges(text), "a-b b-c:3", "{text}");
    }
}

#[test]
fn treats_endpoints_as_indexes_only_when_ids_do_not_match() {
    let load_edges = |key: &str, nodes: [u32; 4], links: &str| {
        let nodes = nodes.map(|node| format!(r#"{{"{key}": {node}}}"#)).join(", ");
        load_json_edges(&format!(r#"{{"nodes": [{nodes}], "links": {links}}}"#))
    };
    // Node 3 was filtered out, but its edge was not.
    assert_eq!(load_edges("id", [1, 2, 4, 5], "[[1, 2], [2, 3]]"), "1-2 2-3");
    assert_eq!(load_edges("id", [1, 2, 4, 5], "[[0, 1], [1, 2]]"), "1-2 2-4");
    assert_eq!(load_edges("id", [0, 1, 3, 4], "[[0, 1], [1, 2], [2, 3]]"), "0-1 1-3 3-4");
    assert_eq!(load_edges("id", [10, 20, 30, 40], "[[1, 2], [2, 3]]"), "20-30 30-40");
    assert_eq!(load_edges("name", [3, 1, 2, 0], "[[0, 1], [1, 2]]"), "1-2 1-3");
}

#[test]
fn parses_community_array_as_overlapping_memberships() {
    let nodes = ["[0]", "[0]", "[0, 1]", "[1]", "[1]", "[0]"].into_iter().zip(1..);
    let nodes = Vec::from_iter(
        nodes.map(|(memberships, id)| format!(r#"{{"id": {id}, "community": {memberships}}}"#)),
    );
    let text = format!(r#"{{"nodes": [{}], "links": [[1, 6]]}}"#, nodes.join(", "));
    let dataset = load_dataset_from_memory(&[("g", text)], &[]).unwrap().dataset;
    assert_eq!(format_communities(&dataset, dataset.truth.as_ref().unwrap()), "1 2 3 6|3 4 5");
}
