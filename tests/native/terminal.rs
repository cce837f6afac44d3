//! Terminal output fits the line width without splitting words.

use std::collections::BTreeMap;

use unicode_width::UnicodeWidthStr;

use crate::support::{
    TempDirectory, build_command, create_cache_directory, resolve_real_data_path, run_commlab_text,
};

const SPEC: &str = "leiden:objective=cpm,resolution=0.01";

fn run_command_with_columns(arguments: &[&str], columns: &str) -> String {
    let cache = create_cache_directory();
    let output = build_command(arguments, cache.path()).env("COLUMNS", columns).output().unwrap();
    assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn assert_max_width(text: &str, width: usize) {
    for line in text.lines() {
        assert!(line.width() <= width, "wider than {width}: {line}\n{text}");
    }
}

/// Counts the words of `text`. A detector spec counts as its segments, at which it may wrap.
fn count_words(text: &str) -> BTreeMap<&str, usize> {
    let mut counts = BTreeMap::new();
    for word in text.split_whitespace() {
        let separators: &[char] = if word.contains('=') { &[':', ','] } else { &[] };
        word.split_inclusive(separators).for_each(|word| *counts.entry(word).or_default() += 1);
    }
    counts
}

/// Returns the text of the Markdown output without markup.
fn strip_markdown(markdown: &str) -> String {
    let lines = markdown.lines().filter(|line| !line.starts_with("|-"));
    let text = lines.collect::<Vec<_>>().join("\n").replace("**", "");
    let (mut plain, mut characters) = (String::new(), text.chars());
    while let Some(character) = characters.next() {
        plain.extend(match character {
            '\\' => characters.next(),
            '|' => Some(' '),
            other => Some(other),
        });
    }
    plain
}

/// Asserts that the command's output fits each width and has every word of its Markdown output.
fn assert_wraps_without_splitting_words(arguments: &[&str]) {
    let markdown = run_commlab_text(&[arguments, &["--format", "markdown"]].concat());
    // The running time of `detect` differs between runs.
    let lines = markdown.lines().filter(|line| !line.starts_with("| seconds |"));
    let expected = strip_markdown(&lines.collect::<Vec<_>>().join("\n"));
    let arguments = [arguments, &["--format", "table"]].concat();
    for (text, width) in
        [(run_commlab_text(&arguments), 80), (run_command_with_columns(&arguments, "60"), 60)]
    {
        assert_max_width(&text, width);
        let counts = count_words(&text);
        for (word, expected_count) in count_words(&expected) {
            assert!(counts.get(word) >= Some(&expected_count), "{word:?} is split:\n{text}");
        }
    }
}

#[test]
fn graph_commands_fit_terminal_width() {
    assert_wraps_without_splitting_words(&[
        "detect",
        "sample:les-miserables",
        "--centrality",
        "degree,closeness,betweenness",
    ]);
    assert_wraps_without_splitting_words(&[
        "detect",
        "sample:overlapping",
        "-d",
        "bigclam",
        "--stability",
        "2",
    ]);
    assert_wraps_without_splitting_words(&[
        "score",
        "sample:karate",
        "-d",
        SPEC,
        "-d",
        "label-propagation",
        "-d",
        "infomap",
    ]);
    assert_wraps_without_splitting_words(&["score", "sample:lfr"]);
    assert_wraps_without_splitting_words(&["inspect", "sample:null"]);
}

#[test]
fn list_and_lessons_commands_fit_terminal_width() {
    assert_wraps_without_splitting_words(&["list"]);
    for name in ["trust", "anomaly", "leiden", "null"] {
        assert_wraps_without_splitting_words(&["list", name]);
    }
    assert_wraps_without_splitting_words(&[
        "lessons",
        concat!(env!("CARGO_MANIFEST_DIR"), "/public"),
    ]);
}

#[test]
fn comparisons_fit_terminal_width() {
    let temp_directory = TempDirectory::new();
    let results = temp_directory.join_path("results.json");
    for task in ["trust", "rating"] {
        let graph = "sample:social-ratings:nodes=300";
        let detectors = ["-d", "label-propagation", "-d", "leiden", "-d", SPEC];
        let arguments = [&["compare", task, graph, "--explain"][..], &detectors].concat();
        assert_max_width(&run_commlab_text(&arguments), 80);
        // Saved results have fixed running times.
        run_commlab_text(&[&arguments[..], &["-o", &results]].concat());
        for layout in [&[][..], &["--paper-layout"]] {
            assert_wraps_without_splitting_words(
                &[&["report", &results, "--all"][..], layout].concat(),
            );
        }
    }
}

#[test]
fn wide_characters_count_as_two_columns() {
    let temp_directory = TempDirectory::new();
    let names = (0..12).map(|index| format!("東京都千代田区 丸の内{index}"));
    let edges: String = names.map(|name| format!("大阪府 大阪市,{name}\n")).collect();
    let graph = temp_directory.write_file("graph.csv", format!("source,target\n{edges}"));
    assert_max_width(&run_commlab_text(&["detect", &graph]), 80);
}

#[test]
#[ignore = "needs COMMLAB_DATA"]
fn long_display_names_fit_terminal_width() {
    assert_wraps_without_splitting_words(&[
        "detect",
        &resolve_real_data_path("asoiaf"),
        "--centrality",
        "betweenness,closeness",
    ]);
}

#[test]
fn help_fits_terminal_width() {
    assert_max_width(&run_commlab_text(&["--help"]), 80);
    for command in
        "detect score inspect compare predict run report export generate lessons list".split(' ')
    {
        for flag in ["-h", "--help"] {
            assert_max_width(&run_commlab_text(&[command, flag]), 80);
        }
    }
}

#[test]
fn uses_default_width_for_files_and_invalid_columns_values() {
    let (temp_directory, expected) = (TempDirectory::new(), run_commlab_text(&["list", "tasks"]));
    for columns in ["0", "wide", "-5", ""] {
        assert_eq!(run_command_with_columns(&["list", "tasks"], columns), expected);
    }
    assert!(
        run_command_with_columns(&["list", "tasks"], "120").lines().any(|line| line.width() > 100)
    );
    run_commlab_text(&["list", "tasks", "-o", &temp_directory.join_path("tasks.txt")]);
    assert_eq!(std::fs::read_to_string(temp_directory.join_path("tasks.txt")).unwrap(), expected);
}

#[test]
fn sorts_members_by_internal_degree() {
    let temp_directory = TempDirectory::new();
    // `a` has the highest degree in the graph, but only one neighbour in its own community.
    let edges = "g a\ng b\ng c\ng d\ng e\ng f\nf e\nf d\na u\na v\na w\na x\na y\na z\n";
    let graph = temp_directory.write_file("graph.txt", edges);
    let communities = temp_directory.write_file(
        "found.json",
        r#"{"communities": [["a", "b", "c", "d", "e", "f", "g"], ["u", "v", "w", "x", "y", "z"]]}"#,
    );
    let nodes = temp_directory.write_file("nodes.csv", "id,name\ng,Grace\n");
    let text =
        run_commlab_text(&["score", &graph, "--communities", &communities, "--nodes", &nodes]);
    assert!(text.contains("  Grace, f, d, e, a\n") && text.contains("  u, v, w, x, y\n"), "{text}");
}
