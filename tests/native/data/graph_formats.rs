//! METIS, UCINET DL, DOT, GDF, LGL, multiline adjacency lists, Infomap trees, and the formats that
//! are rejected by name.

use super::{create_zip, format_communities, format_edges, load_dataset_from_memory};

pub fn load_edges(name: &str, content: impl AsRef<[u8]>) -> String {
    let text = String::from_utf8_lossy(content.as_ref()).into_owned();
    let loaded = load_dataset_from_memory(&[(name, content)], &[]);
    format_edges(&loaded.unwrap_or_else(|error| panic!("{text}: {error}")).dataset)
}

pub fn assert_load_error(name: &str, content: impl AsRef<[u8]>, expected: &str) {
    let message =
        load_dataset_from_memory(&[(name, content)], &[]).map(|_| ()).unwrap_err().to_string();
    assert!(message.contains(expected), "expected {expected:?} in {message:?}");
}

#[test]
fn metis_skips_vertex_values_and_validates_header() {
    assert_eq!(load_edges("g", "4 2\n3\n\n1 4\n3\n"), "1-3 3-4");
    assert_eq!(load_edges("g", "3 2 111 2\n9 8 7 2 5\n9 8 7 1 5 3 6\n9 8 7 2 6\n"), "1-2:5 2-3:6");
    assert_load_error("g.graph", "4 3\n2\n1 3\n", "declares 3 edges, found 2");
    assert_load_error("g.graph", "3 2\n2 3\n1\n2\n", "both endpoints");
    assert_load_error("g.graph", "3 2\n2\n1 9\n2\n", "line 3: \"9\" is not a METIS vertex");
    assert_eq!(load_edges("g.graph", "1 2\n2 3\n3 4\n"), "1-2 2-3 3-4");
}

#[test]
fn ucinet_layouts_give_same_graph() {
    for text in [
        "dl n=3 labels:\na,b,c\ndata:\n0 1 0\n0 0 1\n0 0 0",
        "DL N=3 LABELS EMBEDDED DATA:\nc b a\na 0 1 0\nb 1 0 0\nc 0 0 0",
        "dl n=3 format=upperhalf diagonal=absent\nlabels: a b c\ndata: 1 0\n1",
        "dl n=3 format=edgelist1\nlabels embedded:\ndata:\nb c\na b 1",
        "dl n=3 format=nodelist1\nlabels:\na\nb\nc\ndata:\n2 1 3",
        "dl n=3 format=nodelist1b\nlabels: a b c\ndata:\n1 2\n1 3\n0",
        "dl nr=3 nc=3\nrow labels:\na b c\ncolumn labels:\na b c\ndata:\n0 1 0 1 0 1 0 1 0",
        "dl n=3 nm=2 format=el1 labels: a b c matrix labels: x y data:\n1 2\n!\n2 3",
    ] {
        assert_eq!(load_edges("g", text), "a-b b-c", "{text}");
    }
    assert_eq!(load_edges("g", "dl nr=2 nc=1\ndata:\n1\n4"), "1-3 2-3:4");
    assert_load_error("g", "dl n=2\ndata:\n0 1 1", "truncated");
    assert_load_error("g", "dl n=2\ndata:\n0 1\n1 0\n1", "line 5: the 2 by 2 matrix has too many");
    assert_load_error("g", "dl n=2 format=el1\ndata:\n1 3", "line 3: \"3\" is not one of the 2");
    assert_load_error("g", "dl n=2 format=blockmatrix\ndata:\n", "unsupported DL format");
}

#[test]
fn dot_expands_subgraphs_and_scopes_defaults() {
    for (text, expected) in [
        ("digraph{a->{b c}->d}", "a-b a-c b-d c-d"),
        ("graph { a -- b [weight=2]; b -- a [weight=3] }", "a-b:5"),
        ("strict graph { a -- b [weight=2]; b -- a [weight=3] }", "a-b:3"),
        ("graph { { edge [weight=4] a -- b } b -- c }", "a-b:4 b-c"),
        (
            "# 1\nGRAPH g { \"node\" -- \"x \\\"y\\\"\"; nodes -- \"node\" }",
            "node-nodes node-x \"y\"",
        ),
        ("graph { 1--2.5 }", "1-2.5"),
    ] {
        assert_eq!(load_edges("g", text), expected, "{text}");
    }
    assert_load_error("g", "graph {\na -- b", "found the end of the file");
    assert_load_error("g", "graph {\na -> b }", "line 2: expected an id");
}

#[test]
fn gdf_unquotes_values_and_reads_direction() {
    let text = "nodedef> name\n'a,1'\n\"b \"\"2\"\"\"\nedgedef> node1,node2,directed\n\
                'a,1',\"b \"\"2\"\"\",true\n";
    let dataset = load_dataset_from_memory(&[("g", text)], &[]).unwrap().dataset;
    assert_eq!(format_edges(&dataset), "a,1-b \"2\"");
    assert!(dataset.graph.directions().is_some());
    assert_load_error("g", "nodedef>name\na,b\n", "line 2: has more values");
}

#[test]
fn commented_edge_lists_are_not_lgl_or_multiline_adjacency_lists() {
    assert_eq!(load_edges("g", "# monday\n1 2\n# tuesday\n2 3\n"), "1-2 2-3");
    assert_eq!(load_edges("g", "# 1\n1 2\n# 2\n2 3\n"), "1-2 2-3");
    assert_eq!(load_edges("g", "1 0\n2 0\n"), "0-1 0-2");
    assert_eq!(load_edges("g.lgl", "# a\nb 2\n"), "a-b:2");
    assert_eq!(load_edges("g", "a 2\nb\nc\nd 1\nc\n"), "a-b a-c c-d");
    assert_load_error("g", "a 2\nb {}\n", "truncated");
}

#[test]
fn infomap_tree_uses_node_ids_of_states_and_numeric_names() {
    for tree in [
        "# path flow name state_id node_id\n1:1 0.4 \"a\" 8 10\n1:2 0.3 \"b\" 9 20\n2:1 0.3 \"c\" 7 30\n",
        "1:1 0.4 \"10\" 1\n1:2 0.3 \"20\" 2\n2:1 0.3 \"30\" 3\n",
    ] {
        let files = [("edges.txt", "10 20\n20 30\n"), ("t.tree", tree)];
        let dataset = load_dataset_from_memory(&files, &[("truth", "t.tree")]).unwrap().dataset;
        assert_eq!(format_communities(&dataset, dataset.truth.as_ref().unwrap()), "10 20|30");
    }
}

#[test]
fn rejects_unsupported_formats_by_name() {
    for (name, content, expected) in [
        ("g", &b"ARROW1\0\0"[..], "Arrow"),
        ("g", b"SQLite format 3\0", "SQLite"),
        ("g", b"X\n\0\0\0\x03", "RDS"),
        ("g", b"\xe2\x9b\xbe gt\x01", "graph-tool"),
        ("g", b">>graph6<<Bw", "graph6"),
        ("g.g6", b"Bw\nBW\n", "graph6"),
        ("g", b"(tlp \"2.3\"\n(nodes 0 1))", "Tulip"),
        ("g", b"# header\nLEDA.GRAPH\nstring\nint\n", "LEDA"),
        ("g", b"PAR1\0PAR1", "Parquet"),
        ("g", b"<gxl xmlns:xlink='x'></gxl>", "\"gxl\""),
        ("g", &create_zip(&[("g/data.pkl", ""), ("g/data/0", "")]), "PyTorch"),
    ] {
        assert_load_error(name, content, expected);
    }
}
