//! Missing, empty, cut-off and wrong files each get a message that names the cause.

use std::fs;

use super::{compress_gzip, create_zip, format_edges, get_fixture_path, load_dataset_from_memory};
use crate::support::{TempDirectory, assert_rejected};

#[test]
fn rejects_invalid_graph_with_line_number_and_value() {
    let matlab_v73_header = [&b"MATLAB 7.3 MAT-file"[..], &[b' '; 105], b"\0\x02IM"].concat();
    let temp_directory = TempDirectory::new();
    for (content, expected) in [
        (&b""[..], "g: is empty"),
        (b"# only a comment\n", "has no rows"),
        (b"source,target\n", "has no rows"),
        (b"1\n2\n", "has too few columns"),
        (b"1,2\n2,3\n4", "line 3: the target is missing"),
        (b"a,b\r\nb,c\r\nc,d,e\r\n", "line 3: has 3 cells"),
        (b"a,b\rb,\"c\rc,d", "line 2: unterminated quote"),
        (b"1 2 3\n2 3 -0.5\n", "line 2: the weight -0.5 is negative"),
        (b"1 2 3\n2 3 NaN\n3 4 1\n", "line 2: the weight \"NaN\" is missing"),
        (b"1 2 NaN\n", "line 1: the weight \"NaN\" is missing"),
        (b"from,to,weight\na,b,heavy\n", "line 2: the weight \"heavy\" is not a number"),
        (b"from\tto\tweight\na\tb\t1,234\n", "as thousands"),
        (b"1 2\n1.23457E+11 2\n", "lost digits"),
        (b"Ana Berg Bo Lund\nBo Lund Cy Dee\n", "put them in quotes"),
        (b"source,target,weight\n1,2,1,5\n2,3,2,5\n", "line 2: has 4 cells"),
        (b"source,target\n1,2\n2,NA\n", "--missing-values NA"),
        (b"(1, 2)\n(2, 3)\n", "parentheses"),
        (b"1: 2 3 4\n2: 3 1 4\n3: 4\n", "colons"),
        (b"c a remark\np edge 2 1\ne 1 2\n", "DIMACS"),
        (b"user,item,rating\n1,2,3\n", "holds ratings and no edges"),
        (b"a,b\nb,Zo\xeb\n", "line 2: is not UTF-8 text"),
        (b"\x89PNG\r\n\x1a\n\0\0", "neither text nor"),
        (b"<!DOCTYPE html><html></html>", "is a web page"),
        (b"digraph G {\n a -> b\n", "found the end of the file"),
        (b"{\"name\": \"x\"}", "no \"links\""),
        (b"<gexf><graph>\n<edge source='a'/></graph></gexf>", "line 2: <edge> has no target"),
        (b"*Vertices 2\n*Edges\n1 3\n", "line 3: \"3\" is not a vertex"),
        (
            b"<graphml>\n<edge source='R&D' target='b'/>",
            "line 2: the source \"R&D\" has an unescaped &",
        ),
        (b"source,target\na,b\nb,#N/A\n", "the spreadsheet error #N/A"),
        (b"*Vertices 2\n*Edge\n1 2\n", "line 2: unknown section \"*edge\""),
        (b"*Vertices 2\n*Edges\n1 2 NA\n", "line 3: the weight \"NA\" is missing"),
        (b"*Vertices 2\n*Edges\n1 2 -1\n", "--weights positive"),
        (
            b"%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 3\n",
            "declares only nodes 1 to 2",
        ),
        (b"%%MatrixMarket matrix coordinate pattern general\n2 2 2\n1 2\n", "truncated"),
        (&matlab_v73_header, "'-v7'"),
        (&create_zip(&[("readme.md", "x"), ("logo.png", "x")]), "contains no data files"),
    ] {
        assert_rejected(&["inspect", &temp_directory.write_file("g", content)], &[expected]);
    }
    assert_rejected(
        &["inspect", &temp_directory.write_file("g.gml", "Creator x\ngra ph")],
        &["does not start as a .gml"],
    );
    assert_rejected(
        &["inspect", &temp_directory.write_file("g.mat", [0, 0, 0, 0, 3, 0, 0, 0])],
        &["MATLAB v4"],
    );
    assert_rejected(
        &["inspect", &temp_directory.join_path("absent.csv")],
        &["absent.csv: no such file"],
    );
    assert_rejected(&["inspect", "karate"], &["sample:karate"]);
    assert_rejected(&["inspect", "sample:karte"], &["Did you mean \"karate\""]);
    assert_rejected(&["inspect", "sample:lfr:degree=80"], &["increase max-degree"]);
    assert_rejected(&["inspect"], &["name a graph"]);
}

#[test]
fn rejects_invalid_auxiliary_table() {
    let temp_directory = TempDirectory::new();
    let graph = temp_directory.write_file("g.csv", "1,2\n2,3\n");
    for (flag, content, expected) in [
        ("--ratings", "u7,a,3\nu8,a,4\n", "has no user in common with the graph"),
        ("--ratings", "1,a,3\n2,a,4\n3,a,good\n", "line 3: the rating \"good\" is not a number"),
        ("--ratings", "user,item,rating\n", "has no ratings"),
        ("--labels", "1,a\n2,b\n1,b\n", "gives node \"1\" both"),
        ("--labels", "label,node\na,1\nb,#NUM!\n", "the spreadsheet error #NUM!"),
        ("--labels", "1\n3\n", "has one column"),
        ("--communities", "x y z\n", "has no node in common"),
    ] {
        assert_rejected(
            &["inspect", &graph, flag, &temp_directory.write_file("side.csv", content)],
            &["side.csv", expected],
        );
    }
    assert_rejected(&["inspect", &graph, "--weight-column", "cost"], &["has no column \"cost\""]);
    assert_rejected(&["inspect", &graph, "--label-column", "club"], &["no such attribute"]);
    assert_rejected(
        &["inspect", &graph, "--ratings", &get_fixture_path("club.gml")],
        &["is given as the ratings"],
    );
}

#[test]
fn truncated_file_fails_or_loads_identical_graph() {
    let names = [
        "club.gml",
        "club.graphml",
        "club.gexf",
        "club-d3.json",
        "club-sparse.mat",
        "club-dense.mat",
        "club-csr.npz",
        "club.xlsx",
    ];
    let mut files = names.map(|name| (name, fs::read(get_fixture_path(name)).unwrap())).to_vec();
    files
        .push(("club.txt.gz", compress_gzip(fs::read(get_fixture_path("club.edgelist")).unwrap())));
    for (name, bytes) in files {
        let expected =
            format_edges(&load_dataset_from_memory(&[(name, &bytes)], &[]).unwrap().dataset);
        for length in 0..bytes.len() {
            match load_dataset_from_memory(&[(name, &bytes[..length])], &[]) {
                Ok(loaded) => {
                    assert_eq!(format_edges(&loaded.dataset), expected, "{name} at {length}")
                }
                Err(error) => assert!(error.to_string().starts_with(name), "{error}"),
            }
        }
    }
}

#[test]
fn decodes_non_utf8_text_with_encoding_option() {
    let loaded =
        load_dataset_from_memory(&[("g", b"a,Zo\xeb\n")], &[("encoding", "latin1")]).unwrap();
    assert_eq!(format_edges(&loaded.dataset), "Zoë-a");
}

#[test]
fn ambiguous_first_row_requires_header_option() {
    let temp_directory = TempDirectory::new();
    let pairs = ["a,b", "b,c", "c,a", "c,d"];
    let timestamped_rows =
        (1..).zip(pairs).map(|(day, pair)| format!("2026/10/0{day} 10:45:00,{pair}\n"));
    for text in [
        format!("Student,Studies with\n{}", pairs.join("\n")),
        format!(
            "Timestamp,Your name,Who do you study with?\n{}",
            timestamped_rows.collect::<String>()
        ),
    ] {
        let file = temp_directory.write_file("survey.csv", text);
        assert_rejected(&["inspect", &file], &["first row", "--header yes", "--header no"]);
        assert_eq!(
            crate::support::run_commlab_json(&["inspect", &file, "--header", "yes"])["nodes"],
            4
        );
    }
}
