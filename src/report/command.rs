//! The shell command line that reproduces a study.

use crate::Result;
use crate::settings::{Descriptor, Spec};
use crate::study::Study;

impl Study {
    /// Returns the `commlab compare` command, for a POSIX shell, that reproduces this study.
    ///
    /// # Panics
    /// Never: serializing the data request cannot fail.
    pub fn to_command(&self) -> String {
        let defaults = Self::default();
        let graph = self.data.as_ref().map_or("GRAPH", |data| &data.graph);
        let graph = if graph.starts_with('-') && graph != "-" {
            format!("./{graph}")
        } else {
            graph.to_owned()
        };
        let mut flags: Vec<(String, String)> = Vec::new();
        let data = serde_json::to_value(&self.data).expect("a request is plain data");
        for (key, value) in
            data.as_object().into_iter().flatten().filter(|(key, _)| *key != "graph")
        {
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let texts = values
                .iter()
                .filter(|v| !v.is_null())
                .map(|v| v.as_str().map_or_else(|| v.to_string(), str::to_owned));
            flags.extend(texts.map(|text| (key.clone(), text)));
        }
        let detectors = self.detectors.iter().map(|spec| {
            format_spec_without_defaults(
                spec,
                crate::detect::find_descriptor(spec.name()).map(|e| e.about),
            )
        });
        let detectors: Vec<String> = detectors.collect();
        if detectors != crate::detect::PAPER_DETECTORS {
            let specs = if detectors.is_empty() { vec!["none".to_owned()] } else { detectors };
            flags.extend(specs.into_iter().map(|spec| ("detector".to_owned(), spec)));
        }
        let task = crate::task::find_descriptor(self.task.name());
        let has_all_variants = task.as_ref().is_ok_and(|task| {
            let mut variants = task.list_variants(&self.task).iter();
            variants.all(|variant| self.variants.iter().any(|name| name == variant.name))
        });
        if !has_all_variants {
            flags.extend(self.variants.iter().map(|name| ("variant".to_owned(), name.clone())));
        }
        let numeric_flags = [
            ("folds", (self.folds != defaults.folds).then(|| self.folds.to_string())),
            ("repeats", (self.repeats != defaults.repeats).then(|| self.repeats.to_string())),
            ("detector-runs", self.detector_runs.map(|runs| runs.to_string())),
            ("seed", (self.seed != defaults.seed).then(|| self.seed.to_string())),
            ("margin", self.margin.map(|margin| margin.to_string())),
        ];
        flags.extend(
            numeric_flags.into_iter().filter_map(|(flag, value)| Some((flag.to_owned(), value?))),
        );
        let flags = flags.iter().map(|(flag, v)| {
            format!(
                " --{flag}{}{}",
                if v.starts_with('-') { '=' } else { ' ' },
                quote_shell_argument(v)
            )
        });
        let task = format_spec_without_defaults(&self.task, task.map(|task| task.about));
        format!(
            "commlab compare {} {}{}",
            quote_shell_argument(&task),
            quote_shell_argument(&graph),
            flags.collect::<String>()
        )
    }
}

/// Formats `spec` without its default values, or unchanged if its name has no `descriptor`.
fn format_spec_without_defaults(spec: &Spec, descriptor: Result<&Descriptor>) -> String {
    descriptor.map_or_else(|_| spec.clone(), |about| about.remove_defaults(spec)).to_string()
}

fn quote_shell_argument(argument: &str) -> String {
    let is_shell_safe =
        |character: char| character.is_ascii_alphanumeric() || "-_./:=,+@".contains(character);
    if !argument.is_empty() && argument.chars().all(is_shell_safe) {
        argument.to_owned()
    } else {
        format!("'{}'", argument.replace('\'', r"'\''"))
    }
}
