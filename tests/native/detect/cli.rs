//! `commlab detect` and `commlab score`.

use commlab::detect::REGISTRY;
use commlab::internals::create_rng;
use rand::seq::SliceRandom;
use serde_json::json;

use super::load_sample;
use crate::support::{
    TempDirectory, assert_rejected, collapse_whitespace, run_commlab_json, run_commlab_text,
};

const TWO_TRIANGLES: &str = "ann bob\nbob cy\ncy ann\ncy dee\ndee eve\neve fay\nfay dee\n";

#[test]
fn output_is_independent_of_row_order_and_thread_count() {
    let (temp_directory, dataset) = (TempDirectory::new(), load_sample("les-miserables"));
    let rows = dataset.graph.nodes().flat_map(|a| {
        let forward_edges = dataset.graph.weighted_neighbours(a).filter(move |edge| edge.0 > a);
        forward_edges.map(move |(b, weight)| format!("n{a},n{b},{}\n", weight / 7.0))
    });
    let mut rows: Vec<String> = rows.collect();
    let sorted =
        temp_directory.write_file("sorted.csv", format!("source,target,weight\n{}", rows.concat()));
    rows.shuffle(&mut create_rng(0));
    let shuffled = temp_directory
        .write_file("shuffled.csv", format!("source,target,weight\n{}", rows.concat()));
    for name in REGISTRY.iter().map(|descriptor| descriptor.about.name) {
        let [a, b] = [(&sorted, "1"), (&shuffled, "2")].map(|(file, threads)| {
            run_commlab_text(&[
                "detect",
                file,
                "-d",
                name,
                "--seed",
                "9",
                "--threads",
                threads,
                "--format",
                "csv",
            ])
        });
        assert!(a.lines().count() > 40 && a == b, "{name}");
    }
}

#[test]
fn json_contains_original_ids_and_undefined_metric_reasons() {
    let temp_directory = TempDirectory::new();
    let file = temp_directory.write_file("graph.txt", TWO_TRIANGLES);
    let output = run_commlab_json(&[
        "detect",
        &file,
        "--centrality",
        "degree,betweenness",
        "--stability",
        "3",
    ]);
    assert_eq!(output["communities"], json!([["ann", "bob", "cy"], ["dee", "eve", "fay"]]));
    assert!((output["quality"]["modularity"].as_f64().unwrap() - 5.0 / 14.0).abs() < 1e-12);
    assert_eq!(output["centralities"]["degree"]["values"][1], json!([2.0, 2.0, 2.0]));
    assert_eq!(output["stability"]["nodes"]["cy"], 1.0);
    assert!(output["seconds"].as_f64().unwrap() > 0.0);

    let single_community = run_commlab_json(&["detect", &file, "-d", "agglomerative:k=1"]);
    assert!(single_community["quality"]["conductance"].is_null());
    assert_eq!(
        single_community["quality"]["undefined"]["conductance"],
        "the rest of the graph has volume 0"
    );
    assert_eq!(single_community["dendrogram"]["merges"][4]["size"], 6);
    assert!(
        collapse_whitespace(&run_commlab_text(&["detect", &file, "-d", "agglomerative:k=1"]))
            .contains("the rest of the graph has volume 0")
    );
}

#[test]
fn score_reads_csv_output_of_detect() {
    let temp_directory = TempDirectory::new();
    for detector in ["louvain", "bigclam", "ego-splitting"] {
        let (file, graph) =
            (temp_directory.join_path(&format!("{detector}.csv")), "sample:les-miserables");
        run_commlab_text(&[
            "detect",
            graph,
            "-d",
            detector,
            "--centrality",
            "closeness",
            "--output",
            &file,
        ]);
        let scored = run_commlab_json(&["score", graph, "--communities", &file, "-d", detector]);
        assert_eq!(
            scored["quality"],
            run_commlab_json(&["detect", graph, "-d", detector])["quality"]
        );
        assert_eq!(scored["pairs"][0]["agreement"]["f1"], 1.0);
    }
}

#[test]
fn score_reports_partial_ground_truth_coverage() {
    let temp_directory = TempDirectory::new();
    let graph = temp_directory.write_file("graph.txt", TWO_TRIANGLES);
    let communities_path = temp_directory.write_file("found.txt", "ann bob cy\ndee eve fay\n");
    let truth =
        temp_directory.write_file("truth.csv", "node,community\nann,x\nbob,x\neve,y\nfay,y\n");
    let arguments = ["score", &graph, "--communities", &communities_path, "--truth", &truth];
    let agreement = &run_commlab_json(&arguments)["agreement"];
    assert_eq!((&agreement["nodes_scored"], &agreement["nmi"]), (&json!(4), &json!(1.0)));
    assert!(collapse_whitespace(&run_commlab_text(&arguments)).contains("on the 4 of 6 nodes"));
}

#[test]
fn csv_output_escapes_formula_ids() {
    let temp_directory = TempDirectory::new();
    let file = temp_directory.write_file("graph.csv", "source,target\n=1+1,b\n");
    assert_eq!(
        run_commlab_text(&["detect", &file, "--format", "csv"]),
        "node,community\n'=1+1,0\nb,0\n"
    );
}

#[test]
fn rejects_invalid_arguments_with_specific_errors() {
    let assert_flag_rejected = |flag, value, expected| {
        assert_rejected(&["detect", "sample:karate", flag, value], &[expected])
    };
    assert_flag_rejected("-d", "louvian", "Did you mean \"louvain\"?");
    assert_flag_rejected("-d", "louvain:resolution=-1", "must be a number from 0");
    assert_flag_rejected("-d", "louvain:k=3", "unknown louvain setting \"k\"");
    assert_flag_rejected("-d", "spectral:k=0", "an integer from 1");
    assert_flag_rejected("--centrality", "pagerank", "Choose from: degree");
    assert_rejected(&["detect"], &["name a graph"]);
    assert_rejected(&["score", "sample:les-miserables"], &["--communities FILE"]);
}
