//! Several files as one dataset, and the questions that they raise.

use std::io::Write;
use std::process::{Command, Stdio};

use commlab::data::{Files, LoadResult, NamedFile, Request, TableRole};
use commlab::graph::NONE;
use commlab::internals::read_pairs;

use super::{
    create_zip, format_edges, get_fixture_path, load_dataset_from_disk, load_dataset_from_memory,
    load_sample,
};
use crate::support::{TempDirectory, run_commlab_json, run_commlab_text};

const EDGES: &str = "1 2\n2 3\n3 1\n";

#[test]
fn loads_same_dataset_from_directory_zip_and_memory() {
    let files = [
        (
            "ciao/trust.txt",
            "  1.0000000e+000  2.0000000e+000\r\n  2.0000000e+000  3.0000000e+000\r\n",
        ),
        ("ciao/rating.txt", "1 x 4\n1 x 5\n9 y 2\n"),
        ("ciao/readme.txt", "Some words about it.\n"),
        ("ciao/gt.csv", "1,-1\n2,+1\n3,\n"),
        ("ciao/nodes.csv", "Id,Label\n1,Ana\n"),
        ("ciao/truth.txt", "1 2 3\n3 8\n"),
        ("ciao/louvain.csv", "node,community\n1,0\n2,0\n"),
        ("__MACOSX/ciao/._trust.txt", "\0\0"),
    ];
    let temp_directory = TempDirectory::new();
    std::fs::create_dir(temp_directory.join_path("ciao")).unwrap();
    files[..7].iter().for_each(|(name, text)| _ = temp_directory.write_file(name, text));
    let LoadResult { dataset, account: report } =
        load_dataset_from_disk(&temp_directory.join_path("ciao"), &[]);
    assert_eq!(
        load_dataset_from_disk(&temp_directory.write_file("ciao.zip", create_zip(&files)), &[])
            .dataset,
        dataset
    );
    assert_eq!(load_dataset_from_memory(&files, &[]).unwrap().dataset, dataset);

    assert_eq!(
        (dataset.name.as_str(), dataset.display_name(0), dataset.display_name(3)),
        ("ciao", "Ana", "9")
    );
    assert_eq!(dataset.ratings.unwrap().iter().collect::<Vec<_>>(), [(0, 0, 4.5), (3, 1, 2.0)]);
    assert_eq!(dataset.labels.unwrap().of_nodes(), [1, 0, NONE, NONE]);
    assert_eq!((dataset.truth.unwrap().len(), dataset.imported[0].name.as_str()), (2, "louvain"));
    let ratings = report.parts.iter().find(|part| part.role == TableRole::Ratings).unwrap();
    assert_eq!(
        (ratings.read, ratings.merged, ratings.id_count, ratings.shared_id_count),
        (3, 1, 2, 1)
    );
}

#[test]
fn every_suggested_resolution_loads_successfully() {
    let with_edges = |name, text| vec![("edges.txt", EDGES), (name, text)];
    for (files, key, expected_count) in [
        (vec![("g.txt", "1 2 1289241911\n2 3 1289241941\n")], "weight-column", 2),
        (vec![("g.txt", "1 2 5 7.5\n2 3 1 9\n")], "weight-column", 3),
        (vec![("g.csv", "1,2,4,1289241911\n2,3,-1,1289241941\n")], "weights", 2),
        (vec![("g.txt", "5 10\n1 2\n1 3\n1 4\n1 5\n2 3\n2 4\n2 5\n3 4\n3 5\n4 5\n")], "header", 2),
        (vec![("one.txt", EDGES), ("two.txt", EDGES)], "graph-part", 2),
        (with_edges("ratings.txt", "1 7 3 5 1\n2 7 3 4 2\n"), "rating-column", 4),
        (with_edges("ratings.txt", "1 7\n2 7\n"), "rating-column", 1),
        (with_edges("labels.txt", "1 a x\n2 b y\n"), "label-column", 2),
        (with_edges("truth.txt", "1 2\n3 4\n"), "community-form", 2),
        (
            [with_edges("a-ratings.txt", "1 7 3\n"), vec![("b-ratings.txt", "1 7 4\n")]].concat(),
            "ratings",
            2,
        ),
    ] {
        let error = load_dataset_from_memory(&files, &[]).unwrap_err();
        assert!(error.to_string().contains(&format!("{key} = ")), "{error}");
        let resolutions = error.question.unwrap().answers;
        assert_eq!(resolutions.len(), expected_count, "{resolutions:?}");
        for resolution in resolutions {
            assert_eq!(resolution.key, key);
            load_dataset_from_memory(&files, &[(key, &resolution.value)]).unwrap();
        }
    }
}

#[test]
fn infers_rating_column_by_name_or_by_excluding_timestamps() {
    let with_header = std::fs::read_to_string(get_fixture_path("club-ratings.csv")).unwrap();
    let headerless = "1::b::4.5::978300760\n1::a::3::978300761\n2::a::3.5::978300762\n";
    let reordered = "Stars;Product;Customer\n4,5;b;1\n3;a;1\n3,5;a;2\n";
    for text in [&with_header, headerless, reordered] {
        let dataset = load_dataset_from_memory(&[("g", EDGES), ("r", text)], &[("ratings", "r")])
            .unwrap()
            .dataset;
        assert_eq!(dataset.ratings.unwrap().values(), [3.0, 4.5, 3.5], "{text}");
    }
}

#[test]
fn matches_nodes_by_display_name_with_unicode_normalization() {
    let gml = std::fs::read_to_string(get_fixture_path("club.gml")).unwrap();
    let files = [("g.gml", gml.as_str()), ("labels.csv", "node,label\nZoe\u{308},x\nGus,y\n")];
    let labels = load_dataset_from_memory(&files, &[]).unwrap().dataset.labels.unwrap();
    assert_eq!(labels.of_nodes(), [NONE, 0, NONE, NONE, NONE, NONE, 1]);
}

#[test]
fn missing_value_markers_are_not_classes() {
    for (text, class_count) in
        [("1,a\n2,NA\n3,null\n", 1), ("1,0\n2,NaN\n3,N/A\n", 1), ("1,EU\n2,NA\n3,\n", 2)]
    {
        let loaded =
            load_dataset_from_memory(&[("edges.txt", EDGES), ("labels.csv", text)], &[]).unwrap();
        assert_eq!(loaded.dataset.labels.unwrap().classes().len(), class_count, "{text}");
        assert!(loaded.account.notes.concat().contains("rows without a label"));
    }
}

#[test]
fn inspect_reads_graph_from_stdin() {
    let mut child = Command::new(env!("CARGO_BIN_EXE_commlab"));
    let child = child
        .args(["inspect", "-", "--format", "json"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut child = child.spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"1 2\n2 1\n2 2\n3 4\n").unwrap();
    let statistics: serde_json::Value =
        serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    let keys = ["nodes", "edges", "self_loops", "components", "ratings", "labels"];
    assert_eq!(keys.map(|key| statistics[key].as_u64().unwrap()), [4, 2, 1, 2, 0, 0]);
}

#[test]
fn sample_ignores_seed_flag_and_accepts_auxiliary_files() {
    let inspect_with_seed = |seed| run_commlab_json(&["inspect", "sample:planted", "--seed", seed]);
    assert_eq!(inspect_with_seed("1"), inspect_with_seed("2"));
    assert_ne!(inspect_with_seed("1")["fingerprint"], load_sample("planted:seed=1").fingerprint());
    let text = run_commlab_text(&[
        "inspect",
        "sample:karate",
        "--communities",
        &get_fixture_path("club.cmty"),
    ]);
    assert!(text.contains("imported communities") && text.contains("Mr. Hi (17)"), "{text}");
    let unweighted =
        load_dataset_from_disk("sample:les-miserables", &[("weights", "ignore")]).dataset;
    assert_eq!(
        (unweighted.graph.edge_count(), format_edges(&unweighted).contains(':')),
        (254, false)
    );
}

#[test]
fn request_and_load_result_round_trip_through_serialization() {
    let request: Request = toml::from_str("graph = 'sample:karate'\nweight-column = 3").unwrap();
    assert_eq!(request, super::build_request("sample:karate", &[("weight-column", "3")]));
    assert_eq!(toml::from_str(&toml::to_string(&request).unwrap()), Ok(request.clone()));
    let expected =
        super::build_request("", &[("directed", "no"), ("header", "yes"), ("communities", "c")]);
    assert_eq!(toml::from_str("directed = 'No'\nheader = true\ncommunities = 'c'"), Ok(expected));
    assert!(toml::from_str::<Request>("wieght-column = 3").is_err());
    let request_and_result = (request, load_dataset_from_disk(&get_fixture_path("club.gml"), &[]));
    assert_eq!(
        postcard::from_bytes(&postcard::to_stdvec(&request_and_result).unwrap()),
        Ok(request_and_result)
    );
}

#[test]
fn read_pairs_reports_line_number_on_error() {
    let files = [NamedFile::new("p.csv", "item;user\n\n7.0;1\n8.0;2\n")];
    let mut pairs = Vec::new();
    let result = read_pairs(Files::Memory(&files), "p.csv", &mut |pair| {
        pairs.push(pair.join(" "));
        if pair[0] == "2" { Err("is unknown".into()) } else { Ok(()) }
    });
    assert_eq!(
        (pairs.join(","), result.unwrap_err().to_string()),
        ("1 7,2 8".into(), "p.csv, line 4: is unknown".into())
    );
}
