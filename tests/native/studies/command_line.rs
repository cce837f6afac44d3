//! The `compare` and `list` commands.

use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{
    TempDirectory, assert_rejected, collapse_whitespace, run_commlab, run_commlab_json,
    run_commlab_text,
};

#[test]
fn compare_without_arguments_outputs_documented_json() {
    let results = run_commlab_json(&["compare"]);
    assert_eq!(results["format_version"], 1);
    let rows = results["rows"].as_array().unwrap();
    let count = |role: &str| rows.iter().filter(|row| row["role"] == role).count();
    assert_eq!(["detector", "shuffled", "no-communities", "baseline"].map(count), [35, 35, 7, 10]);
    let row = rows.iter().find(|row| row["id"] == "louvain/max-degree").unwrap();
    assert_eq!((&row["name"], &row["variant"]), (&"louvain".into(), &"max-degree".into()));
    let auc = &row["metrics"]["auc"];
    let [low, mean, high] = ["low", "mean", "high"].map(|key| auc[key].as_f64().unwrap());
    assert!(low < mean && mean < high);
    assert_eq!(auc["folds"].as_array().unwrap().len(), 5);
    let verdict = &results["verdict"];
    assert!(
        verdict["metric"] == "auc"
            && verdict["helps"].as_array().unwrap().contains(&"louvain".into())
    );
    assert_eq!(verdict["recommended"], "louvain");
    assert!(verdict["incremental"]["helps"].is_array() && verdict.get("better_baseline").is_some());
    let stdout = run_commlab_text(&["compare", "--threads", "1"]);
    let (_title, rest) = stdout.split_once("\n\n").unwrap();
    assert!(collapse_whitespace(rest).starts_with(verdict["text"].as_str().unwrap()), "{stdout}");
}

#[test]
fn compare_prints_one_row_per_detector_and_analysis_with_full_name() {
    const DETECTOR: &str = "leiden:objective=cpm,resolution=0.01";
    let arguments = ["compare", "trust", "sample:social-ratings:nodes=300", "-d", DETECTOR];
    let count_rows = |text: &str| text.lines().filter(|line| line.starts_with("leiden:")).count();
    let summary = run_commlab_text(&arguments);
    assert_eq!(count_rows(&summary), 2, "{summary}");
    assert!(collapse_whitespace(&summary).contains("Leiden (objective=cpm, resolution=0.01)"));
    assert!(summary.contains("\npagerank ") && !summary.contains("same-community"));
    let all = run_commlab_text(&[&arguments[..], &["--all"]].concat());
    assert!(count_rows(&all) >= 2 + 7 && all.contains("same-community"), "{all}");
    assert!(run_commlab_text(&[&arguments[..], &["--format", "html"]].concat()).contains(DETECTOR));
}

#[test]
fn infers_default_task_from_dataset() {
    let directory = TempDirectory::new();
    let edges = directory.write_file(
        "ring.csv",
        (0..30).map(|node| format!("{node},{}\n", (node + 1) % 30)).collect::<String>(),
    );
    for (graph, task) in [
        ("sample:social-ratings:nodes=200", "trust"),
        ("sample:fraud:nodes=200", "anomaly"),
        ("sample:karate", "classify"),
        (&edges, "link"),
    ] {
        let results = run_commlab_json(&["compare", graph, "-d", "louvain", "--folds", "2"]);
        assert!(results["study"]["task"].as_str().unwrap().starts_with(task), "{graph}");
        assert!(results["notes"].to_string().contains(&format!("{task} was chosen")));
    }
    let study =
        directory.write_file("study.toml", "task = \"auto\"\ndata.graph = \"sample:karate\"\n");
    assert_eq!(run_commlab_json(&["run", &study])["study"]["task"], "classify");
}

#[test]
fn rejects_invalid_task_input_with_hint() {
    let directory = TempDirectory::new();
    let ring: String = (0..30).map(|node| format!("{node},{}\n", (node + 1) % 30)).collect();
    let graph = directory.write_file("ring.csv", ring);
    let write_labels = |name: &str, class: fn(u32) -> &'static str| {
        directory.write_file(
            name,
            (0..30).map(|node| format!("{node},{}\n", class(node))).collect::<String>(),
        )
    };
    let unmatched_ratings = directory.write_file(
        "ratings.csv",
        (0..9).map(|user| format!("u{user},film,4\n")).collect::<String>(),
    );
    let (single_class_labels, rare_class_labels) = (
        write_labels("one.csv", |_| "ok"),
        write_labels("rare.csv", |node| if node < 3 { "bad" } else { "ok" }),
    );
    for (arguments, expected) in [
        (&["rating", &graph][..], &["needs ratings", "--ratings"][..]),
        (&["anomaly", &graph], &["needs labels", "--labels"]),
        (&["trust", &graph, "--ratings", &unmatched_ratings], &["in common", "same ids"]),
        (&["classify", &graph, "--labels", &single_class_labels], &["two classes", "\"ok\""]),
        (&["anomaly", &graph, "--labels", &rare_class_labels], &["\"bad\"", "--folds 3"]),
        (&["anomaly:label=fraud", &graph, "--labels", &rare_class_labels], &["folds"]),
        (
            &["anomaly:label=fraud", &graph, "--labels", &rare_class_labels, "--folds", "3"],
            &["\"fraud\"", "bad, ok"],
        ),
        (&["link", &graph, "--folds", "31"], &["--folds 30"]),
        (&["link", &graph, "--folds", "1"], &["folds is 1"]),
        (&["link", &graph, "--variant", "paper"], &["boosted"]),
        (&["link:rounds=0", &graph], &["rounds", "from 1"]),
        (&["lnk", &graph], &["Did you mean \"link\""]),
        (&[&graph, "--variant", "boosted"], &["name the task"]),
        (&["lnk"], &["Did you mean \"link\""]),
        (&["absent.csv"], &["absent.csv"]),
        (&["anomaly", "sample:karate"], &["clearly rare", "label="]),
        (&["link", &graph, "-d", "none"], &["nothing to compare"]),
        (&["link", &graph, "--output", &graph], &["this command reads it"]),
        (
            &[
                "link",
                &graph,
                "-o",
                &directory.join_path("a.json"),
                "--predictions",
                &directory.join_path("./a.json"),
            ],
            &["two results"],
        ),
        (&["link", &graph, "-o", &directory.join_path("a.xlsx")], &[".csv"]),
        (
            &[
                "rating",
                &graph,
                "--ratings",
                &directory.write_file(
                    "same.csv",
                    (0..9).map(|user| format!("{user},film,4\n")).collect::<String>(),
                ),
            ],
            &["same value", "top-n"],
        ),
        (
            &["link", &graph, "--output", &directory.join_path("absent/out.json")],
            &["does not exist"],
        ),
    ] {
        assert_rejected(&[&["compare"], arguments].concat(), expected);
    }
    assert!(
        collapse_whitespace(&run_commlab_text(&[
            "compare",
            "classify",
            &graph,
            "--labels",
            &rare_class_labels
        ]))
        .contains("use fewer folds")
    );
    let notes = |task| {
        run_commlab_json(&[
            "compare",
            task,
            &graph,
            "--labels",
            &rare_class_labels,
            "--folds",
            "3",
            "-d",
            "louvain",
        ])["notes"]
            .to_string()
    };
    assert!(
        notes("anomaly").contains("label \\\"bad\\\"")
            && notes("anomaly:label=OK").contains("label \\\"ok\\\"")
    );
}

#[test]
fn killed_run_resumes_and_clears_job_cache() {
    let directory = TempDirectory::new();
    let (cache, output) =
        (directory.join_path("cache"), directory.write_file("results.json", "earlier results"));
    let arguments = ["compare", "rating", "-d", "louvain", "--repeats", "8", "--threads", "1"];
    let command = || {
        let mut command = Command::new(env!("CARGO_BIN_EXE_commlab"));
        command.args(arguments).args(["--output", &output]).env("COMMLAB_CACHE", &cache);
        command
    };
    let count_cached_jobs =
        || std::fs::read_dir(format!("{cache}/jobs")).map_or(0, Iterator::count);
    let mut child = command().stderr(Stdio::null()).spawn().unwrap();
    while count_cached_jobs() < 4 {
        assert!(child.try_wait().unwrap().is_none(), "the run ended before it could be killed");
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(std::fs::read_to_string(&output).unwrap(), "earlier results");

    let resumed = command().output().unwrap();
    assert!(String::from_utf8_lossy(&resumed.stderr).contains("of 200 jobs were already finished"));
    let resumed: Value = serde_json::from_str(&std::fs::read_to_string(&output).unwrap()).unwrap();
    assert_eq!(resumed["rows"][0]["metrics"], run_commlab_json(&arguments)["rows"][0]["metrics"]);
    assert!(
        count_cached_jobs() <= 1,
        "only a job that was being written when the run was killed may stay"
    );
}

#[test]
fn list_prints_all_registries_and_entry_settings() {
    let all = run_commlab_json(&["list"]);
    assert_eq!(all["tasks"].as_array().unwrap().len(), 6);
    assert!(
        all["detectors"].to_string().contains("bigclam")
            && all["samples"].to_string().contains("karate")
    );
    assert!(run_commlab_text(&["list", "Trust"]).contains("max-trustor"));
    assert!(run_commlab_text(&["list", "louvain"]).contains("resolution"));
    assert_eq!(run_commlab(&["list", "nothing"]).status.code(), Some(2));
}
