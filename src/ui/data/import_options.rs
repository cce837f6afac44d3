//! A control for each import option that changes the plan of a table.

use leptos::prelude::*;

use crate::io::Request;
use crate::ui::widgets::{Disclosure, Select};

/// Reimports the files with one `(key, value)` import option changed. An empty value is the default.
pub type ReloadCallback = Callback<(String, String)>;

const YES_OR_NO: &[&str] = &["yes", "no"];

/// The key, the label and the values of each option. One without values has a text field.
#[rustfmt::skip]
const OPTIONS: &[(&str, &str, &[&str])] = &[
    ("encoding", "Encoding", &[
        "utf-8", "windows-1252", "windows-1250", "windows-1251", "macintosh", "utf-16le", "shift_jis",
        "gbk", "big5", "euc-kr",
    ]),
    ("separator", "Separator", &["comma", "semicolon", "tab", "bar", "space"]),
    ("skip-rows", "Rows to skip", &[]),
    ("header", "Header", YES_OR_NO),
    ("graph-part", "Graph file, sheet or variable", &[]),
    ("graph-form", "Graph rows", &["edges", "adjacency-lists", "matrix", "two-mode-matrix"]),
    ("time-column", "Time column", &[]),
    ("list-separator", "Separator between targets", &[]),
    ("directed", "Directed", YES_OR_NO),
    ("two-mode", "Two-mode", YES_OR_NO),
    ("self-loops", "Self-loops", YES_OR_NO),
    ("weights", "Weights", &["positive", "ignore"]),
    ("missing-weights", "Missing weights", &["one", "drop"]),
    ("missing-values", "Missing values", &[]),
    ("decimal", "Decimal separator", &["point", "comma"]),
    ("ratings-form", "Rating rows", &["table", "wide"]),
    ("community-form", "Community rows", &["table", "lines", "wide"]),
];

/// Renders the import options of `request`, collapsed. A column option has a field once it is set or
/// `column_key` names it, since no preview may be there to change it.
pub fn render_import_options(
    request: &Request,
    column_key: Option<String>,
    reload: ReloadCallback,
) -> AnyView {
    let serde_json::Value::Object(values) = serde_json::to_value(request).unwrap_or_default()
    else {
        return ().into_any();
    };
    let render_controls = move || {
        let get_value = |key: &str| match &values[key] {
            serde_json::Value::Bool(is_set) => YES_OR_NO[usize::from(!is_set)].to_owned(),
            serde_json::Value::String(text) => text.clone(),
            serde_json::Value::Null => String::new(),
            number => number.to_string(),
        };
        let is_shown = |key: &&String| {
            let is_listed = OPTIONS.iter().any(|option| option.0 == *key);
            !is_listed
                && key.ends_with("-column")
                && (!values[*key].is_null() || column_key.as_ref() == Some(key))
        };
        let columns = values.keys().filter(is_shown).map(|key| {
            render_option(key, &crate::util::text::humanize_name(key), &[], get_value(key), reload)
        });
        let options = OPTIONS.iter().map(|(key, label, choices)| {
            render_option(key, label, choices, get_value(key), reload)
        });
        view! { <div class="import-options">{columns.chain(options).collect::<Vec<_>>()}</div> }
    };
    view! { <Disclosure summary="Import options">{render_controls()}</Disclosure> }.into_any()
}

fn render_option(
    key: &str,
    label: &str,
    choices: &[&str],
    value: String,
    reload: ReloadCallback,
) -> AnyView {
    const DEFAULT_LABEL: &str = "automatic";
    let key = key.to_owned();
    let on_change = Callback::new(move |value| reload.run((key.clone(), value)));
    let control = if choices.is_empty() {
        let handle_change = move |event| on_change.run(event_target_value(&event));
        view! { <input type="text" aria-label=label.to_owned() placeholder=DEFAULT_LABEL value=value on:change=handle_change /> }.into_any()
    } else {
        let mut options = vec![(String::new(), DEFAULT_LABEL.to_owned())];
        options.extend(choices.iter().map(|&choice| (choice.to_owned(), choice.replace('-', " "))));
        view! { <Select label=label.to_owned() options value on_change /> }.into_any()
    };
    view! { <div><span>{label.to_owned()}</span>{control}</div> }.into_any()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_option_has_a_control_whose_choices_are_valid() {
        let request = Request::default();
        for (key, _, choices) in OPTIONS {
            for choice in choices.iter().chain(choices.is_empty().then_some(&"1")) {
                let changed = request.with(key, choice).unwrap();
                assert_ne!(changed, request, "{key}");
                assert_eq!(changed.with(key, "").unwrap(), request, "{key}");
            }
        }
        let file_keys = ["graph", "ratings", "labels", "truth", "communities", "nodes"];
        for key in serde_json::to_value(request).unwrap().as_object().unwrap().keys() {
            let has_control =
                OPTIONS.iter().any(|option| option.0 == key) || key.ends_with("-column");
            assert!(has_control || file_keys.contains(&key.as_str()), "{key}");
        }
    }
}
