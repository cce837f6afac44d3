//! Stored results, study files and reports.

use commlab::data::{Dataset, ImportedCommunities, Labels, Request};
use commlab::internals::{ResultsFile, StudyFile, build_all_figures, build_row_figures};
use commlab::report::page;
use commlab::study::Study;
use serde_json::Value;

use super::{build_small_dataset, load_sample, run_study};
use crate::support::{TempDirectory, assert_rejected, run_commlab_json, run_commlab_text};

/// Whether everything in `old` is in `new` too. Later versions may add keys.
fn is_json_superset(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| is_json_superset(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len()
                && new.iter().zip(old).all(|(new, old)| is_json_superset(new, old))
        }
        _ => new == old,
    }
}

/// The files in `tests/stored` were written by a released version, and are never rewritten.
#[test]
fn loads_format_version_1_without_data_loss() {
    let text = include_str!("../../stored/results-1.json");
    let results_file = ResultsFile::from_json("results-1.json", text).unwrap();
    assert!(is_json_superset(
        &serde_json::to_value(&results_file).unwrap(),
        &serde_json::from_str(text).unwrap()
    ));
    let report = page::report(&results_file.0);
    assert!(report.contains("Confusion matrix") && report.contains("An earlier method judged"));
    assert!(
        results_file
            .0
            .iter()
            .all(|results| results.format_verdict_paragraphs().contains(&results.verdict.text))
    );
    let StudyFile(studies) =
        StudyFile::parse("study-1.toml", include_str!("../../stored/study-1.toml")).unwrap();
    assert_eq!(
        studies
            .iter()
            .map(|study| (study.task.name(), study.folds, study.seed))
            .collect::<Vec<_>>(),
        [("classify", 3, 7), ("link", 2, 7)]
    );
}

#[test]
fn results_round_trip_through_json_and_study_through_toml() {
    for descriptor in commlab::task::CATALOGUE {
        let data = Some(Request { ratings: Some("it's.csv".into()), ..Request::new("graph.csv") });
        let study = Study {
            data,
            folds: 2,
            ..Study::new(descriptor.about.name, &["louvain:resolution=1|2"]).unwrap()
        };
        let results_file = ResultsFile(vec![study.run(build_small_dataset()).unwrap()]);
        assert_eq!(
            ResultsFile::from_json("r", &serde_json::to_string(&results_file).unwrap()).unwrap(),
            results_file
        );
        let study = &results_file.0[0].study;
        assert_eq!(
            StudyFile::parse("s", &study.to_toml().unwrap()).unwrap().0,
            std::slice::from_ref(study)
        );
        let command = format!(
            "commlab compare {} graph.csv --ratings 'it'\\''s.csv' --detector \
             'louvain:resolution=1|2' --folds 2",
            descriptor.about.name
        );
        assert_eq!(study.to_command(), command);
    }
}

#[test]
fn command_retains_variant_subset_with_duplicates() {
    let study =
        Study { variants: vec!["vote".into(); 2], ..Study::new("classify", &["louvain"]).unwrap() };
    assert!(study.to_command().contains("--variant vote"));
}

#[test]
fn boundary_seeds_round_trip_through_toml() {
    for seed in [0, i64::MAX as u64, u64::MAX] {
        let study = Study { seed, data: Some(Request::new("graph.csv")), ..Study::default() };
        assert_eq!(StudyFile::parse("s", &study.to_toml().unwrap()).unwrap().0, [study]);
    }
}

#[test]
fn report_includes_task_specific_figures() {
    let expected: [(&str, &[&str]); 4] = [
        (
            "rating",
            &[
                "by detector and propensity",
                "Error by user activity",
                "against the resolution",
                "run time",
            ],
        ),
        ("trust", &["ROC", "Precision and recall"]),
        ("anomaly:rounds=5", &["ROC", "Confusion matrix", "Feature importance"]),
        ("link:rounds=5", &["ROC", "Feature importance"]),
    ];
    for (task, titles) in expected {
        let results = run_study(task, &["louvain:resolution=1|2"], build_small_dataset());
        let mut figures = build_all_figures(&results);
        figures.extend(
            results
                .find_row("louvain/boosted")
                .into_iter()
                .flat_map(|row| build_row_figures(&results, row, None)),
        );
        for title in titles {
            let figure = figures
                .iter()
                .find(|figure| figure.title.contains(title))
                .unwrap_or_else(|| panic!("{task}: {title}"));
            assert!(!figure.to_table().rows.is_empty());
        }
    }
}

#[test]
fn report_escapes_user_supplied_html() {
    const MARKUP: &str = "<img src=x onerror=alert(1)></svg>\"&";
    let data = load_sample("karate");
    let labels: Vec<_> =
        data.graph.nodes().map(|node| Some(if node < 17 { MARKUP } else { "b" })).collect();
    let imported =
        vec![ImportedCommunities { name: MARKUP.into(), communities: data.truth.clone().unwrap() }];
    let data = Dataset {
        name: MARKUP.into(),
        labels: Some(Labels::from_names(&labels)),
        imported,
        ..data
    };
    let html = page::report(&[run_study("anomaly:rounds=5,label=b", &["louvain"], data)]);
    assert!(html.contains("&lt;img src=x") && !html.contains("<img") && !html.contains("<script"));
    assert_eq!(html.matches("<svg").count(), html.matches("</svg>").count());
    assert!(!html.replace("http://www.w3.org/2000/svg", "").contains("http:"));
}

#[test]
fn study_file_resolves_relative_paths_and_renders_every_format() {
    let directory = TempDirectory::new();
    let edges: String =
        load_sample("karate").graph.edges().map(|[a, b]| format!("{a} {b}\n")).collect();
    directory.write_file("club.txt", edges);
    let study = directory.write_file("study.toml", "\u{feff}task = \"link\"\r\ndetectors = [\"louvain\"]\r\n[data]\r\ngraph = \"club.txt\"\r\n");
    for input in ["club.txt", "study.toml"] {
        assert_rejected(
            &["run", &study, "--output", &directory.join_path(input)],
            &["this command reads it"],
        );
    }
    let results = directory.join_path("results.json");
    assert_eq!(run_commlab_text(&["run", &study, "--output", &results]), "");
    assert_eq!(run_commlab_json(&["report", &results])["data"]["hash"].as_str().unwrap().len(), 32);
    assert!(run_commlab_text(&["report", &results]).starts_with("<!doctype html>"));
    for (format, expected) in [
        ("csv", "link,louvain/boosted,detector"),
        ("markdown", "| louvain |"),
        ("latex", "louvain & "),
        ("table", "louvain"),
    ] {
        assert!(
            run_commlab_text(&["report", &results, "--format", format]).contains(expected),
            "{format}"
        );
    }
}

#[test]
fn preset_studies_use_paper_table_layout() {
    let directory = TempDirectory::new();
    let expected = [
        "| kind | detector | propensity | RMSE | paper's RMSE | MAE | paper's MAE |",
        "| precision | recall | F1 | paper's F1 | AUC | paper's AUC | fixed threshold |",
        "| class | precision | recall | F1 | support | AUC | paper's AUC | accuracy |",
        "| class | precision | recall | F1 | support | AUC | paper's AUC | accuracy |",
    ];
    for ((name, text), header) in StudyFile::BUILT_IN.into_iter().zip(expected) {
        let mut study = StudyFile::parse(name, text).unwrap().0.remove(0);
        let is_anomaly = study.task.name() == "anomaly";
        study.data = Some(Request::new(if is_anomaly {
            "sample:fraud:nodes=200"
        } else {
            "sample:social-ratings:nodes=200"
        }));
        (study.task, study.folds) =
            (if is_anomaly { "anomaly:rounds=5".parse().unwrap() } else { study.task }, 2);
        let stdout = run_commlab_text(&[
            "run",
            &directory.write_file("s.toml", study.to_toml().unwrap()),
            "--format",
            "markdown",
        ]);
        assert!(
            stdout.contains(header) && stdout.contains("| overlapping | ego-splitting |"),
            "{stdout}"
        );
        assert_eq!(stdout.contains("| 2.22 |"), name == "paper-table-2");
        assert!(!stdout.contains("stacked"));
        assert_eq!(stdout.contains("| 0.45 |"), name == "paper-table-4");
    }
}

#[test]
fn rejects_invalid_study_and_results_files_with_cause() {
    let directory = TempDirectory::new();
    let data = "[data]\ngraph = \"sample:karate\"\n";
    for (text, expected) in [
        (format!("task = \"link\"\nfold = 3\n{data}"), &["line 2", "Did you mean \"folds\""][..]),
        (format!("task = \"link\"\nfolds = \"many\"\n{data}"), &["line 2", "folds", "many"]),
        (format!("task = link\n{data}"), &["line 1", "is not TOML"]),
        (
            format!("task = \"link\"\ndetectors = [\"luvain\"]\n{data}"),
            &["Did you mean \"louvain\""],
        ),
        (format!("format-version = 99\ntask = \"link\"\n{data}"), &["version 99", "Update"]),
        ("task = \"link\"\n".to_owned(), &["names no graph"]),
        (String::new(), &["names no task"]),
    ] {
        assert_rejected(
            &["run", &directory.write_file("study.toml", text)],
            &[&["study.toml"], expected].concat(),
        );
    }
    let complete_json = include_str!("../../stored/results-1.json");
    assert_rejected(
        &["report", &directory.write_file("cut.json", &complete_json[..2000])],
        &["cut.json", "not a whole results file"],
    );
    assert_rejected(
        &["report", &directory.write_file("new.json", "{\"format_version\": 99}")],
        &["version 99"],
    );
    assert_rejected(
        &["report", &directory.join_path("absent.json")],
        &["absent.json", "cannot be read"],
    );
}
