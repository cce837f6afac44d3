//! The value of a text setting survives every serialization of a spec.

use commlab::data::Request;
use commlab::internals::{StudyFile, find_descriptor};
use commlab::settings::{Settings, Spec};
use commlab::study::Study;

use crate::support::{TempDirectory, assert_rejected, run_commlab_json};

const LABELS: [&str; 12] = [
    "fraud, confirmed",
    "1,000",
    "a|b",
    "a=b",
    "a,rounds=5",
    "say \"no\", twice",
    "\"quoted\"",
    "it's",
    "auto",
    "\"auto\"",
    " padded ",
    "",
];

fn validate_spec(spec: &Spec) -> Settings {
    find_descriptor("anomaly").unwrap().about.validate_spec(spec).unwrap()
}

fn parse_label(text: &str) -> Option<String> {
    validate_spec(&text.parse().unwrap()).get_optional("label")
}

#[test]
fn quoted_and_unquoted_values_parse_to_same_label() {
    for (text, expected) in [
        ("anomaly:label=fraud, confirmed", Some("fraud, confirmed")),
        ("anomaly:depth=2, Label = fraud, confirmed , rounds=5,", Some("fraud, confirmed")),
        ("anomaly:label= \"fraud, confirmed\" ,rounds=5", Some("fraud, confirmed")),
        ("anomaly:label=\"a,b=\"\"c\"\"\"", Some("a,b=\"c\"")),
        ("anomaly:label=a|b=c", Some("a|b=c")),
        ("anomaly:label=\"a\" or b", Some("\"a\" or b")),
        ("anomaly:label=\"auto\"", Some("auto")),
        ("anomaly:label=AUTO,rounds=5", None),
    ] {
        assert_eq!(parse_label(text).as_deref(), expected, "{text}");
        assert_eq!(text.parse::<Spec>().unwrap().expand_sweep().unwrap(), None, "{text}");
    }
    assert_rejected(&["compare", "anomaly:label=a,b=c"], &["quote the value"]);
}

#[test]
fn short_strings_round_trip_through_display() {
    let fragments = ["", "a", ",", "=", "|", "\"", " ", "auto", ",depth="];
    let mut labels = vec![String::new()];
    for _ in 0..4 {
        labels = labels
            .iter()
            .flat_map(|label| fragments.map(|suffix| format!("{label}{suffix}")))
            .collect();
    }
    for label in labels {
        let spec = Spec::from_name("anomaly").with_text("label", &label).with_value("rounds", 5);
        assert_eq!(spec.to_string().parse::<Spec>().unwrap(), spec, "{label:?}");
        let settings = validate_spec(&spec);
        assert_eq!(settings.to_short_spec(), spec, "{label:?}");
        assert_eq!(parse_label(&settings.to_full_spec().to_string()), Some(label));
        // A form passes its displayed value back to `with_value`.
        assert_eq!(spec.clone().with_value("label", spec.get_value("label").unwrap()), spec);
    }
}

#[test]
fn labels_round_trip_through_toml_json_and_command_line() {
    for label in LABELS {
        let task = Spec::from_name("anomaly").with_text("label", label);
        let study = Study { task, data: Some(Request::new("sample:fraud")), ..Study::default() };
        let from_toml = StudyFile::parse("study.toml", &study.to_toml().unwrap()).unwrap();
        assert_eq!(from_toml.0[0].task, study.task);
        let from_json: Study = serde_json::from_value(serde_json::json!(study)).unwrap();
        assert_eq!(from_json.task, study.task);
        if cfg!(unix) {
            let script = format!("commlab() {{ printf %s \"$2\"; }}; {}", study.to_command());
            let output = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
            let argument = String::from_utf8(output.stdout).unwrap();
            assert_eq!(parse_label(&argument).as_deref(), Some(label));
        }
    }
}

#[test]
fn compare_accepts_label_with_comma_or_named_auto() {
    let temp_directory = TempDirectory::new();
    let rows = (0..600).map(|node| {
        let label = ["rare", "fraud, confirmed", "fraud, confirmed", "auto", "auto"][node % 5];
        format!("{node},\"{label}\"\n")
    });
    let labels = temp_directory
        .write_file("labels.csv", format!("node,label\n{}", rows.collect::<String>()));
    for (value, expected) in
        [("fraud, confirmed", "fraud, confirmed"), ("\"auto\"", "auto"), ("auto", "rare")]
    {
        let task = format!("anomaly:label={value},rounds=2");
        let results = run_commlab_json(&[
            "compare",
            &task,
            "sample:null",
            "--labels",
            &labels,
            "-d",
            "louvain",
        ]);
        let notes = results["notes"].to_string();
        assert!(notes.contains(&format!("label \\\"{expected}\\\"")), "{task}: {notes}");
    }
}
