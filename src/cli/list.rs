//! `commlab list`: prints the registries, or one entry with its settings.

use serde::Serialize;

use super::GlobalArgs;
use super::output::OutputDocument;
use crate::report::table::Table;
use crate::settings::{Descriptor, find_registry_entry};
use crate::study::StudyFile;
use crate::task::{self, Metric, RequiredData, VariantInfo};
use crate::{Result, data, detect};

#[derive(clap::Args)]
pub struct ListArgs {
    /// detectors, tasks, samples or studies; or the name of an entry, to print its settings
    name: Option<String>,
}

/// The registries, of which those that were not requested are omitted.
#[derive(Serialize)]
struct ListJson<'a> {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    detectors: Vec<DescriptorJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tasks: Vec<DescriptorJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    samples: Vec<DescriptorJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    studies: Vec<BuiltInStudyJson>,
}

#[derive(Serialize)]
struct BuiltInStudyJson {
    name: &'static str,
    /// The contents of the study file.
    text: &'static str,
}

#[derive(Serialize)]
struct DescriptorJson<'a> {
    #[serde(flatten)]
    descriptor: &'a Descriptor,
    #[serde(flatten)]
    task: Option<TaskJson>,
}

/// The keys that only a task has.
#[derive(Serialize)]
struct TaskJson {
    needs: RequiredData,
    variants: &'static [VariantInfo],
    baselines: &'static [VariantInfo],
    metrics: &'static [Metric],
}

pub fn run_list(arguments: &ListArgs, global_args: &GlobalArgs) -> Result<()> {
    let groups: [(&str, Vec<&Descriptor>); 3] = [
        ("detectors", detect::REGISTRY.iter().map(|entry| entry.about).collect()),
        ("tasks", task::CATALOGUE.iter().map(|entry| entry.about).collect()),
        ("samples", data::list_samples().iter().map(|sample| sample.about).collect()),
    ];
    let entries = || groups.iter().flat_map(|(_, descriptors)| descriptors.iter().copied());
    let names: Vec<&'static str> = ["detectors", "tasks", "samples", "studies"]
        .into_iter()
        .chain(entries().map(|descriptor| descriptor.name))
        .collect();
    let requested = arguments.name.as_deref().map(|name| {
        find_registry_entry("name", name.trim_start_matches(data::SAMPLE_PREFIX), &names, |name| {
            name
        })
    });
    let requested = requested.transpose()?.copied();
    if let Some(descriptor) = entries().find(|descriptor| Some(descriptor.name) == requested) {
        return global_args.output.write_document(&build_descriptor_json(descriptor), || {
            build_descriptor_document(descriptor)
        });
    }

    let is_requested = |group: &str| requested.is_none_or(|requested| requested == group);
    let mut document = OutputDocument::default();
    for (group, descriptors) in groups.iter().filter(|(group, _)| is_requested(group)) {
        let mut table =
            Table::new(group[..1].to_uppercase() + &group[1..], ["name", "settings", "what it is"]);
        table.rows.extend(descriptors.iter().map(|descriptor| {
            let settings: Vec<_> = descriptor.settings.iter().map(|setting| setting.name).collect();
            vec![descriptor.name.into(), settings.join(", ").into(), descriptor.summary.into()]
        }));
        document.tables.push(table);
    }
    let mut studies = Vec::new();
    if is_requested("studies") {
        studies.extend(StudyFile::BUILT_IN.map(|(name, text)| BuiltInStudyJson { name, text }));
        let mut table = Table::new("Built-in studies, for `commlab run`", ["name", "what it is"]);
        let extract_summary =
            |text: &str| text.lines().next().unwrap_or_default().trim_start_matches("# ").into();
        table.rows.extend(
            StudyFile::BUILT_IN
                .iter()
                .map(|&(name, text)| vec![name.into(), extract_summary(text)]),
        );
        document.tables.push(table);
    }
    document.paragraphs.push(
        "`commlab list NAME` prints an entry's settings. Specify a sample as sample:NAME."
            .to_owned(),
    );
    let [detectors, tasks, samples] = groups.map(|(group, descriptors)| {
        descriptors.into_iter().filter(|_| is_requested(group)).map(build_descriptor_json).collect()
    });
    global_args.output.write_document(&ListJson { detectors, tasks, samples, studies }, || document)
}

fn build_descriptor_json(descriptor: &Descriptor) -> DescriptorJson<'_> {
    let task = task::find_descriptor(descriptor.name).ok().map(|task| TaskJson {
        needs: task.required_data,
        variants: task.variants,
        baselines: task.baselines,
        metrics: task.metrics,
    });
    DescriptorJson { descriptor, task }
}

fn build_descriptor_document(descriptor: &Descriptor) -> OutputDocument {
    let mut settings = Table::new(
        format!("Settings, specified as {}:key=value,...", descriptor.name),
        ["key", "default", "values", "what it does"],
    );
    settings.rows.extend(
        descriptor.settings.iter().map(|s| {
            vec![s.name.into(), s.default.into(), s.describe_range().into(), s.help.into()]
        }),
    );
    let mut tables = vec![settings];
    if let Ok(task) = task::find_descriptor(descriptor.name) {
        let metrics = task.metrics.iter().map(|metric| VariantInfo {
            name: metric.name,
            title: metric.title,
            summary: metric.summary,
        });
        let baselines = task.baselines.iter().copied().chain(task.detector_baseline);
        let lists = [
            ("Variants", task.variants.to_vec()),
            ("Baselines", baselines.collect()),
            ("Metrics", metrics.collect()),
        ];
        tables.extend(lists.map(|(title, list)| Table {
            rows: list.iter().map(|item| vec![item.name.into(), item.summary.into()]).collect(),
            ..Table::new(title, ["name", "what it is"])
        }));
    }
    tables.retain(|table| !table.rows.is_empty());
    OutputDocument {
        tables,
        paragraphs: vec![
            format!("{}. {}", descriptor.title, descriptor.summary),
            format!("Source: {}", descriptor.source),
        ],
    }
}
