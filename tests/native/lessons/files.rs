//! `commlab lessons` on the bundled site, and on valid and invalid custom sites.

use serde_json::Value;

use crate::support::{TempDirectory, assert_rejected, run_commlab_json};

const PUBLIC_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/public");
const MANIFEST: &str =
    "[[section]]\nlessons = ['mine']\n\n[[dataset]]\nname = 'class'\ngraph = 'class.csv'\n";
const LESSON: &str = "# Mine

It has {{f.communities}}.

```figure f
kind = 'communities'
data = 'site:class'
detectors = ['louvain:resolution={zoom}']
controls = [{ name = 'zoom', from = 1, to = 9 }]
```

```question
ask = 'Break it up.'
goal = ['f.communities > 2']
solution = ['f.zoom = 9']
```
";

fn create_test_site(manifest: impl AsRef<[u8]>, lesson: impl AsRef<[u8]>) -> TempDirectory {
    let temp_directory = TempDirectory::new();
    for directory in ["lessons", "data"] {
        std::fs::create_dir(temp_directory.join_path(directory)).unwrap();
    }
    temp_directory.write_file("site.toml", manifest);
    temp_directory.write_file("lessons/mine.md", lesson);
    temp_directory.write_file("data/class.csv", "a,b\nb,c\nc,a\nc,d\nd,e\ne,f\nf,d\n");
    temp_directory.write_file("data/survey.csv", "Student,Studies with\na,b\nb,c\nc,a\nc,d\n");
    temp_directory
}

fn run_lesson_values(directory: &str, lesson: &str, control_values: &[&str]) -> Value {
    let set_flags = control_values.iter().flat_map(|&assignment| ["--set", assignment]);
    let arguments: Vec<&str> =
        ["lessons", directory, "--lesson", lesson].into_iter().chain(set_flags).collect();
    run_commlab_json(&arguments)["values"].take()
}

#[test]
fn bundled_lessons_are_valid_and_have_questions_and_figures() {
    let report = run_commlab_json(&["lessons", PUBLIC_DIRECTORY]);
    let lessons = report["lessons"].as_array().unwrap();
    assert_eq!(
        lessons.len(),
        std::fs::read_dir(format!("{PUBLIC_DIRECTORY}/lessons")).unwrap().count()
    );
    for lesson in &lessons[..10] {
        let counts = ["questions", "figures"].map(|key| lesson[key].as_u64().unwrap());
        assert!(counts.iter().all(|&count| count > 0), "{lesson}");
    }
}

#[test]
fn bundled_figure_values_match_lesson_text() {
    let load_values = |lesson, control_values: &[&str]| {
        let values = run_lesson_values(PUBLIC_DIRECTORY, lesson, control_values);
        move |name: &str| values[name].as_str().unwrap().parse::<f64>().unwrap()
    };
    let failures = load_values("failures", &[]);
    assert!(failures("ring.communities-2") < failures("ring.communities"));
    assert!(failures("ring.modularity-2") > failures("ring.modularity"));
    let real = load_values("real-difference", &[]);
    assert!(real("leak.score") > 0.6 && real("twin.score") > 2.0 * real("twin.shuffled"));
    assert!(
        (load_values("real-difference", &["leak.protocol=held-out"])("leak.score") - 0.5).abs()
            < 0.03
    );
    let modularity =
        |k: u32| load_values("spectral", &[&format!("guess.k={k}")])("guess.modularity");
    assert!(modularity(7) > modularity(6).max(modularity(8)));
    let overlap = load_values("bigclam", &[]);
    assert!(overlap("shared.omega-2") > overlap("shared.omega-3"));
}

#[test]
fn values_are_invariant_to_encoding_and_line_endings() {
    let expected =
        run_lesson_values(&create_test_site(MANIFEST, LESSON).join_path(""), "mine", &[]);
    assert_eq!(expected["f.communities"], "2");
    let to_bom_crlf = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let to_utf16 =
        |text: &str| Vec::from_iter(to_bom_crlf(text).encode_utf16().flat_map(u16::to_le_bytes));
    let explicit_paths_manifest = MANIFEST
        .replace("'mine'", "'lessons/mine.md'")
        .replace("'class.csv'", "'.\\data\\class.csv'");
    for variant_site in [
        create_test_site(to_bom_crlf(MANIFEST), to_bom_crlf(LESSON)),
        create_test_site(to_utf16(MANIFEST), to_utf16(LESSON)),
        create_test_site(MANIFEST.replace('\n', "\r"), LESSON.replace('\n', "\r")),
        create_test_site(
            explicit_paths_manifest,
            format!("---\nauthor: unknown\n---\n{}", LESSON.replace("```figure", "``` Figure")),
        ),
    ] {
        assert_eq!(run_lesson_values(&variant_site.join_path(""), "mine", &[]), expected);
    }
}

#[test]
fn accepts_scalar_goal_and_literal_answer() {
    let scalar_goal_lesson =
        LESSON.replace("['f.communities > 2']", "'f.communities > 2'").replace("= 9']", "= 9.0']");
    let literal_answer_question =
        "```question\nask = 'How many?'\noptions = [2, 3]\nanswer = 3\n```";
    let report = run_commlab_json(&[
        "lessons",
        &create_test_site(MANIFEST, scalar_goal_lesson + literal_answer_question).join_path(""),
    ]);
    assert_eq!(report["lessons"][0]["questions"], 2);
}

#[test]
fn reports_manifest_errors_with_location() {
    for (original, replacement, expected) in [
        ("['mine']", "[mine]", &["site.toml, line 2", "quote"][..]),
        ("lessons =", "lesons =", &["site.toml, line 2", "unknown field \"lesons\""]),
        ("'mine'", "'mine', 'mine'", &["line 2", "listed twice"]),
        ("'mine'", "'other'", &["other.md", "cannot be read"]),
        ("graph =", "grahp =", &["line 4", "Did you mean \"graph\""]),
        ("name = 'class'", "", &["line 4", "has no name"]),
        ("class.csv", "../secret.csv", &["line 4", "copy it there"]),
        ("class.csv", "https://elsewhere.test/a.csv", &["line 4", "copy it there"]),
        ("class.csv", "survey.csv", &["data/survey.csv", "header = \"yes\""]),
        ("class.csv", "lost.csv", &["data/lost.csv"]),
        ("[[section]]", "format-version = 2\n[[section]]", &["line 1", "Update commlab"]),
    ] {
        assert_rejected(
            &[
                "lessons",
                &create_test_site(MANIFEST.replace(original, replacement), LESSON).join_path(""),
            ],
            expected,
        );
    }
}

#[test]
fn reports_lesson_errors_with_location() {
    for (original, replacement, expected) in [
        ("# Mine", "Mine", &["mine.md", "has no title"][..]),
        ("{{f.communities}}", "{{f.comunities}}", &["line 3", "Did you mean \"communities\""]),
        ("{{f.communities}}", "{{g.communities}}", &["line 3", "unknown figure \"g\""]),
        ("It has", "$\\frac{1}$", &["line 3", "invalid formula"]),
        ("It has", "![map](map.png)", &["lessons/map.png is missing"]),
        ("'communities'", "'comunities'", &["line 6", "unknown kind"]),
        ("data = 'site:class'\n", "", &["line 6: missing field \"data\"\n"]),
        ("'site:class'", "3", &["line 7", "expected a string, in: data = 3"]),
        ("detectors =", "detector =", &["line 8", "Did you mean \"detectors\""]),
        ("site:class", "class.csv", &["line 5", "listed in the manifest first"]),
        ("site:class", "site:clas", &["unknown dataset \"clas\""]),
        ("site:class", "sample:lfr", &["line 5", "choose a smaller graph"]),
        ("louvain:", "luvain:", &["line 5", "Did you mean \"louvain\""]),
        ("from = 1", "from = -1", &["line 5", "resolution"]),
        ("to = 9", "to = 0", &["line 9", "set step"]),
        ("{zoom}", "2", &["line 9", "control is unused"]),
        ("It has", "{{communities}}", &["line 3", "must name its figure"]),
        ("It has", "$Q = {{f.modularity}}$", &["line 3", "end the formula"]),
        ("It has", "[more](mien.md#top)", &["line 3", "Did you mean \"mine\""]),
        ("It has", "[more](#below)", &["line 3", "unsupported link target"]),
        ("It has", "1. Look\n   ```figure g\n   ```\n", &["line 4", "unindent"]),
        ("'Break it up.'", r#""Is it $\frac12$?""#, &["line 12", "single quotes"]),
        ("> 2", "> 2 and f.nodes > 1", &["line 14", "one comparison"]),
        ("> 2", "> 1", &["line 12", "already satisfy the goal"]),
        ("zoom = 9", "zoom = 1", &["line 12", "does not satisfy the goal"]),
        ("zoom = 9", "zom = 9", &["line 12", "Did you mean \"f.zoom\""]),
    ] {
        assert_rejected(
            &[
                "lessons",
                &create_test_site(MANIFEST, LESSON.replace(original, replacement)).join_path(""),
            ],
            expected,
        );
    }
}
