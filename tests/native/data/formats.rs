//! Every format, from the fixtures and as other libraries write it.

use std::fs;

use commlab::graph::{EdgeList, Graph};
use commlab::internals::create_rng;
use rand::RngExt;
use serde_json::json;

use super::{
    compress_gzip, create_zip, format_communities, format_edges, get_fixture_path,
    load_dataset_from_disk, load_dataset_from_memory,
};
use crate::support::{TempDirectory, resolve_real_data_path, run_commlab_json, run_oracle};

const EXPECTED_CLUB_EDGES: &str = "1-2:2 1-3 2-3 3-4:0.5 4-5 4-6 5-6:3";
const FIXTURES_WITH_ATTRIBUTES: [&str; 5] =
    ["club.gml", "club.graphml", "club.gexf", "club-networkx.json", "club.xlsx"];
#[rustfmt::skip]
const FIXTURES_WITHOUT_ATTRIBUTES: [&str; 21] = [
    "club.net", "club.mtx", "club-array.mtx", "club-d3.json", "club-graphology.json", "club-gephi.csv",
    "club-matrix.csv", "club.edgelist", "out.club", "club-sparse.mat", "club-dense.mat", "club-struct.mat",
    "club-rows.json", "club-objects.json", "club-vosviewer.json", "club.graph", "club.dl", "club.dot",
    "club.gdf", "club.lgl", "club.multiline",
];

#[test]
fn loads_same_graph_from_plain_and_compressed_fixtures() {
    for name in FIXTURES_WITH_ATTRIBUTES.into_iter().chain(FIXTURES_WITHOUT_ATTRIBUTES) {
        let bytes = fs::read(get_fixture_path(name)).unwrap();
        let archive = create_zip(&[("directory/data.gz", compress_gzip(&bytes))]);
        // The file name does not identify the format.
        for content in [compress_gzip(&bytes), archive, bytes] {
            let dataset = load_dataset_from_memory(&[("data", content)], &[]).unwrap().dataset;
            assert_eq!(
                (format_edges(&dataset).as_str(), dataset.ids.len()),
                (EXPECTED_CLUB_EDGES, 7),
                "{name}"
            );
            assert_eq!(
                dataset.graph.directions().is_some(),
                ["club-d3.json", "club.multiline", "club-rows.json", "club-objects.json"]
                    .contains(&name),
                "{name}"
            );
        }
    }
}

#[test]
fn reads_names_labels_and_ground_truth_from_attributes() {
    for name in FIXTURES_WITH_ATTRIBUTES {
        let dataset = load_dataset_from_disk(&get_fixture_path(name), &[]).dataset;
        assert_eq!([0, 1].map(|node| dataset.display_name(node)), ["Ana & Co", "Zoë"], "{name}");
        assert_eq!(dataset.labels.as_ref().unwrap().of_nodes(), [0, 0, 0, 1, 1, 1, 1], "{name}");
        assert_eq!(
            format_communities(&dataset, dataset.truth.as_ref().unwrap()),
            "4 5 6 7|1 2 3",
            "{name}"
        );
        let without_attributes = load_dataset_from_disk(
            &get_fixture_path(name),
            &[("label-column", "none"), ("truth-column", "none")],
        )
        .dataset;
        assert_eq!((without_attributes.labels, without_attributes.truth), (None, None), "{name}");
    }
}

#[test]
fn aligns_labels_from_every_format_with_node_indexes() {
    for name in [
        "club-sparse.mat",
        "club-dense.mat",
        "club-dgraph.npz",
        "club-labels.csv",
        "club.clu",
        "club.gml",
    ] {
        let dataset = load_dataset_from_disk(
            &get_fixture_path("club.mtx"),
            &[("labels", &get_fixture_path(name))],
        )
        .dataset;
        assert_eq!(dataset.labels.unwrap().of_nodes(), [0, 0, 0, 1, 1, 1, 1], "{name}");
    }
    let dgraph = load_dataset_from_disk(&get_fixture_path("club-dgraph.npz"), &[]).dataset;
    assert_eq!(format_edges(&dgraph), "0-1 0-2 1-2 2-3 3-4 3-5 4-5");
    assert_eq!(dgraph.labels.unwrap().class_sizes(), [3, 4]);
}

#[test]
fn loads_communities_from_every_format() {
    for name in [
        "club-cdlib.json",
        "club-memberships.json",
        "club.tree",
        "club.cmty",
        "club-labels.csv",
        "club.clu",
        "club-struct.mat",
        "club.gexf",
    ] {
        let file = get_fixture_path(name);
        let options = [("truth", &*file), ("communities", &*file), ("communities", &*file)];
        let dataset = load_dataset_from_disk(&get_fixture_path("club.net"), &options).dataset;
        assert_eq!(
            format_communities(&dataset, dataset.truth.as_ref().unwrap()),
            "4 5 6 7|1 2 3",
            "{name}"
        );
        assert_eq!(Some(&dataset.imported[1].communities), dataset.truth.as_ref());
        assert_eq!(dataset.imported[1].name, format!("{}-2", dataset.imported[0].name));
    }
}

#[test]
fn loads_networkx_igraph_scipy_and_numpy_files() {
    let (temp_directory, mut rng) = (TempDirectory::new(), create_rng(1));
    let mut edges: Vec<(u32, u32, f64)> = (1..40).map(|node| (node - 1, node, 1.5)).collect();
    for a in 0..40 {
        edges.extend(
            (a + 2..40).filter(|_| rng.random_ratio(1, 8)).map(|b| (a, b, f64::from(a + b) / 4.0)),
        );
    }
    run_oracle(
        "files",
        &json!({ "directory": temp_directory.join_path(""), "nodes": 40, "edges": edges }),
    );
    let (endpoints, weights): (Vec<_>, Vec<_>) =
        edges.iter().map(|&(a, b, weight)| ([a, b], weight)).unzip();
    let files: Vec<_> = fs::read_dir(temp_directory.join_path(""))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert_eq!(files.len(), 24);
    for file in files.iter().map(|path| path.to_str().unwrap()) {
        let unweighted =
            ["adjlist", "by-rows", "by-columns", "wide"].iter().any(|name| file.contains(name));
        let edge_list = EdgeList {
            endpoints: endpoints.clone(),
            weights: (!unweighted).then(|| weights.clone()),
            directed: false,
        };
        let actual = load_dataset_from_disk(file, &[("directed", "no")]).dataset.graph;
        assert!(actual == Graph::build(40, &edge_list).unwrap(), "{file}");
    }
}

#[test]
fn bipartite_node_sets_get_distinct_ids() {
    for text in [
        "% bip unweighted\n1 1\n2 1\n",
        "%%MatrixMarket matrix coordinate pattern general\n2 1 2\n1 1\n2 1\n",
    ] {
        assert_eq!(
            format_edges(&load_dataset_from_memory(&[("g", text)], &[]).unwrap().dataset),
            "a1-b1 a2-b1"
        );
    }
    let two_mode =
        load_dataset_from_memory(&[("g.net", "*Vertices 3 2\n*Matrix\n1\n4\n")], &[]).unwrap();
    assert_eq!(format_edges(&two_mode.dataset), "1-3 2-3:4");
}

#[test]
fn sums_parallel_edge_weights_regardless_of_endpoint_order() {
    for text in [
        "% sym positive\n1 2 2\n2 1 3\n",
        "graph [ multigraph 1 edge [ source 1 target 2 weight 2 ] edge [ source 2 target 1 weight 3 ] ]",
    ] {
        assert_eq!(
            format_edges(&load_dataset_from_memory(&[("g", text)], &[]).unwrap().dataset),
            "1-2:5"
        );
    }
}

#[test]
fn parses_gml_numeric_names_and_per_edge_direction() {
    let text = r#"graph [ node [ id 0 name "7" ] node [ id 1 name "0" ]
                          edge [ source 0 target 1 directed 1 ] ]"#;
    let dataset = load_dataset_from_memory(&[("g", text)], &[]).unwrap().dataset;
    assert_eq!(
        (format_edges(&dataset).as_str(), dataset.graph.directions().is_some()),
        ("0-7", true)
    );
}

#[test]
fn loads_big_endian_matlab_file() {
    let encode_big_endian =
        |values: &[u32]| values.iter().flat_map(|value| value.to_be_bytes()).collect::<Vec<u8>>();
    // A 3 by 2 double matrix named A, stored as 16-bit integers.
    let mut file = [&[b' '; 124][..], b"\x01\x00MI"].concat();
    file.extend(encode_big_endian(&[
        14,
        64,
        6,
        8,
        6,
        0,
        5,
        8,
        3,
        2,
        0x0001_0001,
        0x4100_0000,
        4,
        12,
    ]));
    file.extend(encode_big_endian(&[0x0001_0002, 0x0003_0002, 0x0003_012c, 0]));
    assert_eq!(
        format_edges(&load_dataset_from_memory(&[("old.mat", file)], &[]).unwrap().dataset),
        "1-2 2-3 3-300"
    );
}

#[test]
#[ignore = "needs COMMLAB_DATA"]
fn real_datasets_match_published_counts() {
    for (directory, options, expected) in [
        ("ciao", "", [7375, 85_205, 282_650, 0]),
        ("epinions", "", [22_165, 287_032, 912_441, 0]),
        ("lastfm-hetrec2011", "", [1892, 12_717, 92_834, 0]),
        ("tolokers", "", [11_758, 519_000, 0, 11_758]),
        ("yelp-hotel", "", [5026, 416_320, 0, 5026]),
        ("reddit", "", [10_984, 78_516, 0, 10_984]),
        ("gad-facebook", "", [1081, 27_552, 0, 1081]),
        ("bitcoin-otc", "--weights ignore", [5881, 21_492, 0, 316]),
        ("karate", "", [34, 78, 0, 34]),
        ("football", "", [115, 613, 0, 115]),
        ("email-eu-core", "", [1005, 16_064, 0, 1005]),
        ("lastfm-asia", "", [7624, 27_806, 0, 7624]),
        ("blogcatalog", "", [10_312, 333_983, 0, 0]),
        ("com-dblp", "", [317_080, 1_049_866, 0, 0]),
    ] {
        let path = resolve_real_data_path(directory);
        let statistics = run_commlab_json(&Vec::from_iter(
            ["inspect", &path].into_iter().chain(options.split_whitespace()),
        ));
        assert_eq!(
            ["nodes", "edges", "ratings", "labels"].map(|key| statistics[key].as_u64().unwrap()),
            expected,
            "{directory}"
        );
    }
}
