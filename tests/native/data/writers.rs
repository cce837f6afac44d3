//! Exported files round-trip through commlab's importer, NetworkX and igraph.

use commlab::data::write::{Export, Form};
use commlab::data::{Dataset, Labels};
use commlab::graph::{Communities, EdgeList, Graph, Ids};
use commlab::internals::create_rng;
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::json;

use super::{load_dataset_from_disk, load_dataset_from_memory, load_sample};
use crate::support::{
    TempDirectory, assert_rejected, run_commlab_json, run_commlab_text, run_oracle,
};

#[rustfmt::skip]
const EDGE_CASE_IDS: [&str; 22] = [
    "0", "7", "007", "-1", "+1", "12345678901234567890", "source", "target", "Ana Berg", "Zoë", "a,b", "a;b",
    "a\tb", "a\nb", "say \"hi\"", "=1+1", "@user", "#tag", "%", "<img src=x>", "a&amp;b", "\\",
];

fn generate_random_dataset(seed: u64) -> (Dataset, Communities) {
    let mut rng = create_rng(seed);
    let node_count = rng.random_range(2..=EDGE_CASE_IDS.len());
    let (ids, _) = Ids::arrange(&EDGE_CASE_IDS.sample(&mut rng, node_count).collect::<Vec<_>>());
    let mut sample_node = || rng.random_range(0..node_count as u32);
    let mut endpoints: Vec<[u32; 2]> =
        (0..node_count).map(|_| [sample_node(), sample_node()]).collect();
    endpoints.push([0, 1]);
    let groups: Vec<Vec<u32>> =
        (0..4).map(|size| (0..=size).map(|_| sample_node()).collect()).collect();
    let weights =
        endpoints.iter().map(|_| *[1.0, 0.1, 1e-30, 1234.5, 3e20].choose(&mut rng).unwrap());
    let edge_list = EdgeList {
        weights: seed.is_multiple_of(2).then(|| weights.collect()),
        endpoints,
        directed: seed % 4 < 2,
    };
    let graph = Graph::build(node_count, &edge_list).unwrap();
    (
        Dataset { ids, graph, ..Dataset::default() },
        Communities::from_groups(node_count, groups).unwrap(),
    )
}

fn serialize_export(export: &Export, form: Form) -> Vec<u8> {
    let mut bytes = Vec::new();
    export.write(form, &mut bytes).unwrap();
    bytes
}

#[test]
fn graph_and_communities_round_trip_in_every_format() {
    for seed in 0..400 {
        let (dataset, communities) = generate_random_dataset(seed);
        let export = Export { communities: Some(("test", &communities)), ..Export::of(&dataset) };
        for form in [Form::Gexf, Form::Graphml, Form::Json, Form::Zip] {
            let reloaded = load_dataset_from_memory(&[("g", serialize_export(&export, form))], &[]);
            let reloaded =
                reloaded.unwrap_or_else(|error| panic!("{form:?}, seed {seed}: {error}")).dataset;
            assert_eq!(
                (&reloaded.ids, &reloaded.graph),
                (&dataset.ids, &dataset.graph),
                "{form:?}, seed {seed}"
            );
        }
        for form in [Form::Table, Form::Lines, Form::Cdlib] {
            let name = format!("c.{}", form.extension());
            let files = [
                ("g", serialize_export(&export, Form::Json)),
                (&name, serialize_export(&export, form)),
            ];
            let reloaded = load_dataset_from_memory(&files, &[("communities", &name)]);
            let reloaded =
                reloaded.unwrap_or_else(|error| panic!("{form:?}, seed {seed}: {error}")).dataset;
            assert_eq!(reloaded.imported[0].communities, communities, "{form:?}, seed {seed}");
        }
    }
}

#[test]
fn csv_export_escapes_spreadsheet_formulas() {
    let (ids, _) = Ids::arrange(&["=cmd()", "@x", "+a", "-b"]);
    let dataset = Dataset {
        ids,
        graph: Graph::from_pairs(4, [[0, 1], [2, 3]]).unwrap(),
        names: Some(vec!["=name".into(); 4]),
        labels: Some(Labels::from_names(&[Some("=class"); 4])),
        truth: Some(Communities::single(4)),
        ..Dataset::default()
    };
    let export = Export::of(&dataset);
    let mut bytes = [Form::Edges, Form::Table, Form::Lines]
        .map(|form| serialize_export(&export, form))
        .concat();
    export.list_files().iter().for_each(|(_, write)| write(&mut bytes).unwrap());
    let text = String::from_utf8(bytes).unwrap();
    assert!(text.contains("'=name") && text.contains("'=class"));
    assert!(
        !text.split([',', '\t', '\n', '"']).any(|cell| cell.starts_with(['=', '@', '+', '-'])),
        "{text}"
    );
}

#[test]
fn generate_output_matches_sample() {
    let temp_directory = TempDirectory::new();
    for (model, flag, name) in [
        ("social-ratings", "--folder", "a/b"),
        ("fraud", "--output", "f.zip"),
        ("lfr", "--output", "g.gexf.gz"),
    ] {
        run_commlab_text(&[
            "generate",
            model,
            "--seed",
            "3",
            flag,
            &temp_directory.join_path(name),
        ]);
        let (reloaded, expected) = (
            load_dataset_from_disk(&temp_directory.join_path(name), &[]).dataset,
            load_sample(&format!("{model}:seed=3")),
        );
        assert_eq!(
            (reloaded.fingerprint(), reloaded.truth),
            (expected.fingerprint(), expected.truth),
            "{model}"
        );
    }
    assert_rejected(
        &["generate", "lfr", "--folder", &temp_directory.join_path("a")],
        &["new or empty directory"],
    );
    assert_rejected(
        &["generate", "lfr", "--output", &temp_directory.join_path("g.dot")],
        &["--as"],
    );
    assert_eq!(run_commlab_text(&["generate", "karate"]).lines().count(), 79);
}

#[test]
fn networkx_and_igraph_parse_exported_attributes() {
    let temp_directory = TempDirectory::new();
    let graph = temp_directory
        .write_file("g.csv", "from,to,weight\n<a> b,Zoë,2\nZoë,c,0.5\nc,<a> b,1\nd,e,4\ne,d,4\n");
    for extension in ["gexf", "graphml", "json"] {
        run_commlab_text(&[
            "export",
            &graph,
            "--output",
            &temp_directory.join_path(&format!("out.{extension}")),
        ]);
    }
    let oracle_results = run_oracle("files", &json!({ "directory": temp_directory.join_path("") }));
    for (reader, actual) in oracle_results.as_object().unwrap() {
        assert_eq!(
            (&actual["edges"], &actual["weight"], &actual["directed"]),
            (&json!(5), &json!(11.5), &json!(true)),
            "{reader}"
        );
        for (id, community, degree) in [("<a> b", 0.0, 2.0), ("Zoë", 0.0, 2.0), ("e", 1.0, 1.0)] {
            let node = &actual["nodes"][id];
            assert_eq!(
                (node["community"].as_f64(), node["degree"].as_f64()),
                (Some(community), Some(degree)),
                "{reader}"
            );
            let x = if reader == "gexf" { &node["viz"]["position"]["x"] } else { &node["x"] };
            assert_eq!(
                x.as_f64().unwrap(),
                oracle_results["json"]["nodes"][id]["x"].as_f64().unwrap()
            );
        }
    }
}

#[test]
fn exported_communities_match_detect_output() {
    let temp_directory = TempDirectory::new();
    let arguments = ["sample:overlapping", "--detector", "ego-splitting", "--seed", "2"];
    let detected = temp_directory.write_file(
        "detected.json",
        run_commlab_json(&[&["detect"], &arguments[..]].concat()).to_string(),
    );
    for form in ["table", "lines", "cdlib"] {
        let file = temp_directory.write_file(
            form,
            run_commlab_text(&[&["export", "--as", form], &arguments[..]].concat()),
        );
        let imported = load_dataset_from_disk(
            arguments[0],
            &[("communities", &file), ("communities", &detected)],
        )
        .dataset
        .imported;
        assert_eq!(imported[0].communities, imported[1].communities, "{form}");
    }
}

#[test]
fn failed_write_preserves_existing_file() {
    let temp_directory = TempDirectory::new();
    let (graph, existing_path) = (
        temp_directory.write_file("g.csv", "a,b\nb,c\u{1}\n"),
        temp_directory.write_file("out.gexf", "old"),
    );
    assert_rejected(&["export", &graph, "--output", &existing_path], &["XML cannot represent"]);
    assert_eq!(std::fs::read_to_string(existing_path).unwrap(), "old");
    assert_eq!(std::fs::read_dir(temp_directory.join_path("")).unwrap().count(), 2);
}

#[test]
fn detect_rejects_graph_formats_and_round_trips_csv() {
    let temp_directory = TempDirectory::new();
    let graph = temp_directory.write_file("g.csv", "source,target\n\"//a\",b\nb,\"#c\"\n");
    assert_rejected(
        &["detect", &graph, "-o", &temp_directory.join_path("g.gexf")],
        &["commlab export"],
    );
    let communities_path = temp_directory.write_file(
        "found.csv",
        run_commlab_text(&["detect", &graph, "-o", "-", "--format", "csv"]),
    );
    let dataset = load_dataset_from_disk(&graph, &[("communities", &communities_path)]).dataset;
    assert_eq!(dataset.imported[0].communities.covered_count(), 3);
}

#[cfg(target_os = "linux")]
#[test]
fn export_does_not_overwrite_stdin_file() {
    let temp_directory = TempDirectory::new();
    let graph = temp_directory.write_file("g.csv", "1,2\n2,3\n");
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_commlab"));
    command.args(["export", "-", "-o", &graph]).stdin(std::fs::File::open(&graph).unwrap());
    assert_eq!(command.output().unwrap().status.code(), Some(2));
    assert_eq!(std::fs::read_to_string(graph).unwrap(), "1,2\n2,3\n");
}
