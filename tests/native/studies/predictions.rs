//! Exported predictions, which use the dataset's ids.

use crate::support::{TempDirectory, assert_rejected, run_commlab_text};

/// Writes two cliques of six, `a0..a5` and `b0..b5`, joined by one edge. The id `=b5` tests the
/// escaping of spreadsheet formulas.
fn write_two_cliques(directory: &TempDirectory) -> String {
    let clique = |prefix| {
        (0..6).flat_map(move |a| (a + 1..6).map(move |b| format!("{prefix}{a},{prefix}{b}\n")))
    };
    let edges: String = clique("a").chain(clique("b")).collect();
    directory.write_file("edges.csv", format!("source,target\n{edges}a0,b0\n").replace("b5", "=b5"))
}

fn split_csv_rows(text: &str) -> Vec<Vec<&str>> {
    text.lines().map(|line| line.split(',').collect()).collect()
}

#[test]
fn predicts_class_and_score_for_unlabelled_nodes() {
    let directory = TempDirectory::new();
    let graph = write_two_cliques(&directory);
    let labels = directory.write_file(
        "labels.csv",
        "node,label\na0,red\na1,red\na2,red\nb0,blue\nb1,blue\nb2,blue\nb3,blue\n",
    );
    let predict =
        |task| run_commlab_text(&["predict", task, &graph, "--labels", &labels, "--folds", "3"]);
    let classified = predict("classify");
    assert_eq!(
        split_csv_rows(&classified)[..3],
        [
            ["node", "label", "predicted", "vote_share"],
            ["'=b5", "", "blue", "1"],
            ["a0", "red", "red", "1"]
        ]
    );
    let ranked = predict("anomaly:label=red");
    let scores: Vec<f64> =
        split_csv_rows(&ranked)[1..].iter().map(|row| row[3].parse().unwrap()).collect();
    assert!(scores.len() == 12 && scores.is_sorted_by(|a, b| a >= b));
}

#[test]
fn predicts_pairs_in_input_order() {
    let directory = TempDirectory::new();
    let graph = write_two_cliques(&directory);
    let rows = (0..5).flat_map(|user| {
        [format!("a{user},film,5\na{user},opera,1\n"), format!("b{user},film,1\nb{user},opera,5\n")]
    });
    let ratings = directory
        .write_file("ratings.csv", format!("user,item,rating\n{}", rows.collect::<String>()));
    let predict = |task, variant, pairs: &str| {
        run_commlab_text(&[
            "predict",
            task,
            &graph,
            "--variant",
            variant,
            "--ratings",
            &ratings,
            "--pairs",
            &directory.write_file("pairs.csv", pairs),
        ])
    };

    let rating_output = predict(
        "rating:vector-penalty=0.1,community-penalty=0,epochs=200",
        "degree",
        "User;Item\r\na5;opera\r\na5;film\r\na5;new play\r\n",
    );
    let rating_output = split_csv_rows(&rating_output);
    assert_eq!(
        rating_output.iter().map(|row| row[1]).collect::<Vec<_>>(),
        ["item", "opera", "film", "\"new play\""]
    );
    assert!(
        rating_output[1][3].parse::<f64>().unwrap() < 2.5
            && rating_output[2][3].parse::<f64>().unwrap() > 3.5,
        "{rating_output:?}"
    );

    let trust_output = predict("trust", "max-degree", "b1 a1\na2 a1\n");
    let trust_output = split_csv_rows(&trust_output);
    assert_eq!(
        [&trust_output[1][..3], &trust_output[2][..3]],
        [["b1", "a1", "0"], ["a2", "a1", "1"]]
    );
    assert!(trust_output[1][3].parse::<f64>().unwrap() < trust_output[2][3].parse().unwrap());
    for (task, variant) in [("link", "block-model"), ("link", "boosted"), ("trust", "stacked")] {
        assert_eq!(split_csv_rows(&predict(task, variant, "a1,b1\n")).len(), 2);
    }

    let pairs = directory.write_file("unknown.csv", "a1,a2\na1,zed\n");
    assert_rejected(
        &["predict", "link", &graph, "--pairs", &pairs],
        &["unknown.csv, line 2", "zed"],
    );
    assert_rejected(
        &["predict", "top-n", &graph, "--ratings", &ratings, "--pairs", &pairs],
        &["--pairs"],
    );
}

#[test]
fn predict_defaults_to_highest_scoring_variant() {
    for (task, graph) in
        [("anomaly", "sample:fraud:nodes=400"), ("link", "sample:lfr:nodes=300,mixing=0.4")]
    {
        let results: commlab::study::Results =
            serde_json::from_value(crate::support::run_commlab_json(&[
                "compare", task, graph, "-d", "louvain",
            ]))
            .unwrap();
        let variant = results.find_default_row().unwrap().variant.clone().unwrap();
        assert_eq!(
            run_commlab_text(&["predict", task, graph]),
            run_commlab_text(&["predict", task, graph, "--variant", &variant])
        );
    }
}

#[test]
fn predict_supports_recommended_baseline() {
    let (directory, graph) = (TempDirectory::new(), "sample:lfr:nodes=300");
    let file = directory.join_path("labels.csv");
    let arguments = ["compare", "classify", graph, "-d", "spectral:k=2", "--predictions", &file];
    let verdict = &crate::support::run_commlab_json(&arguments)["verdict"];
    let baseline = verdict["better_baseline"].as_str().unwrap().strip_prefix("baseline/").unwrap();
    let predicted = run_commlab_text(&["predict", "classify", graph, "--baseline", baseline]);
    assert_eq!(std::fs::read_to_string(&file).unwrap(), predicted);
    let output = crate::support::run_commlab(&["predict", "classify", graph, "-d", "none"]);
    assert!(String::from_utf8_lossy(&output.stderr).contains("no-communities/stacked"));
    assert_rejected(
        &["predict", "classify", graph, "--baseline", "spreading"],
        &["label-spreading"],
    );
}

#[test]
fn compare_writes_predictions_of_default_row() {
    let directory = TempDirectory::new();
    let file = directory.join_path("labels.csv");
    run_commlab_text(&[
        "compare",
        "classify",
        "sample:karate",
        "-d",
        "louvain",
        "--predictions",
        &file,
    ]);
    assert_eq!(std::fs::read_to_string(file).unwrap().lines().count(), 1 + 34);
}

#[test]
fn cached_and_recomputed_communities_produce_equal_predictions() {
    let directory = TempDirectory::new();
    let file = directory.join_path("predictions.csv");
    for task in ["classify", "link"] {
        let predictions = |flags: &[&str]| {
            let arguments = ["compare", task, "sample:lfr:nodes=300,mixing=0.5", "-d", "louvain"];
            run_commlab_text(
                &[&arguments, &["--seed", "41", "--predictions", &file][..], flags].concat(),
            );
            std::fs::read_to_string(&file).unwrap()
        };
        assert_eq!(predictions(&[]), predictions(&["--no-resume"]), "{task}");
    }
}
