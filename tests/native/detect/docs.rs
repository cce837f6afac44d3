//! Checks that the setting tables in `docs/detectors.md` match the descriptors.

use commlab::detect::REGISTRY;

#[test]
fn docs_list_source_and_settings_of_each_detector() {
    let markdown = include_str!("../../../docs/detectors.md");
    let mut outdated_sections = Vec::new();
    for about in REGISTRY.iter().map(|descriptor| descriptor.about) {
        let mut expected = format!("Source: {}.\n\n", about.source);
        expected += "| Setting | Default | Values | Description |\n|---|---|---|---|\n";
        for setting in about.settings {
            let (name, default, range, help) =
                (setting.name, setting.default, setting.describe_range(), setting.help);
            expected += &format!("| `{name}` | {default} | {range} | {help} |\n");
        }
        let section =
            markdown.split("\n## ").find(|text| text.starts_with(&format!("{}\n", about.name)));
        if !section.is_some_and(|text| text.ends_with(&expected)) {
            outdated_sections.push(format!("## {}\n\n{expected}", about.name));
        }
    }
    assert!(
        outdated_sections.is_empty(),
        "these sections of docs/detectors.md must end with:\n\n{}",
        outdated_sections.join("\n")
    );
}
