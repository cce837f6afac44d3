//! `commlab predict`: writes one detector's predictions on one task, using the input's ids.

use std::path::{Path, PathBuf};

use super::GlobalArgs;
use super::message::{HintSyntax, print_note, print_notes};
use super::output::{OutputDocument, OutputFormat};
use super::output_file::validate_input_path;
use super::progress_bar::TerminalProgressBar;
use super::study::{StudyArgs, load_study_dataset};
use crate::data::Dataset;
use crate::graph::NONE;
use crate::io::{Files, read_pairs};
use crate::report::table::{Table, TableCell};
use crate::settings::{Spec, find_registry_entry};
use crate::study::{MemoryJobCache, RowKind, Runner, Study};
use crate::task::{self, PredictionColumnKind, Predictions};
use crate::{Error, Result};

/// Capacity of the cache that reuses detections from variant selection for the predictions.
const DETECTION_CACHE_BYTES: usize = 256 << 20;

#[derive(clap::Args)]
pub struct PredictArgs {
    #[command(flatten)]
    study_args: StudyArgs,
    /// Detector, as name[:key=value,...]; "none" uses the task's strong community-free model
    /// [default: louvain, or the --communities file]
    #[arg(short, long, value_name = "SPEC")]
    detector: Option<Spec>,
    /// Task variant [default: the one with the best cross-validated score]
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// Predict with one of the task's baselines, such as label-spreading, instead of a detector
    #[arg(long, value_name = "NAME", conflicts_with_all = ["detector", "variant"])]
    baseline: Option<String>,
    /// For rating, trust and link: a table of pairs (user and item, or two nodes) to predict with a
    /// model trained on all the data [default: out-of-fold predictions of the known pairs]
    #[arg(long, value_name = "FILE")]
    pairs: Option<PathBuf>,
}

pub fn run_predict(arguments: &PredictArgs, global_args: &GlobalArgs) -> Result<()> {
    let study = arguments.study_args.build_study(global_args)?;
    let has_imported_communities =
        study.data.as_ref().is_some_and(|data| !data.communities.is_empty());
    let is_community_free =
        !has_imported_communities && arguments.detector == Some(Spec::from_name("none"));
    // A study requires a detector, although its community-free rows never run it.
    let detector = arguments.detector.clone().filter(|_| !is_community_free);
    let study = Study {
        detectors: Vec::from_iter(
            detector.or((!has_imported_communities).then(|| Spec::from_name("louvain"))),
        ),
        variants: Vec::from_iter(arguments.variant.clone()),
        ..study
    };
    if study.detectors.iter().any(|spec| matches!(spec.expand_sweep(), Ok(Some(_)))) {
        return Err(Error::Setting(
            "predict does not accept a parameter sweep; select one value with compare first".into(),
        ));
    }
    study.check()?;
    let data = load_study_dataset(&study, Path::new(""), HintSyntax::Flags)?;
    let mut runner = Runner::new(&study, data.clone())?;
    let descriptor = task::find_descriptor(runner.plan().study().task.name())?;
    if arguments.pairs.is_some()
        && matches!(
            descriptor.prediction_target,
            task::PredictionTarget::Nodes | task::PredictionTarget::RankedLists
        )
    {
        return Err(Error::Setting(format!(
            "--pairs does not apply to {}, which predicts for every node",
            descriptor.about.name
        )));
    }
    let mut predictions = Predictions::new(descriptor);
    if let Some(path) = &arguments.pairs {
        load_query_pairs(&mut predictions, path, descriptor.prediction_target, &data)?;
    }
    let detection_cache = &mut MemoryJobCache::new(DETECTION_CACHE_BYTES);
    let row_id = match (&arguments.baseline, runner.plan().study().variants.last()) {
        (Some(name), _) => {
            let baseline =
                find_registry_entry("baseline", name, descriptor.baselines, |baseline| {
                    baseline.name
                })?;
            format!("{}/{}", RowKind::Baseline.name(), baseline.name)
        }
        (None, Some(variant)) if is_community_free => {
            format!("{}/{variant}", RowKind::NoCommunities.name())
        }
        _ => runner.find_best_variant(
            detection_cache,
            &mut TerminalProgressBar::new("choosing the variant"),
        )?,
    };
    runner.append_predictions(
        &row_id,
        &mut predictions,
        detection_cache,
        &mut TerminalProgressBar::new("predicting"),
    )?;
    print_notes(runner.plan().notes());
    print_note(format_args!("these are the predictions of {row_id}"));
    write_predictions(&predictions, &data, global_args)
}

/// Adds the pairs in the file at `path` to `predictions.requested_pairs`. Unknown items are
/// allowed; an unknown node is an error.
fn load_query_pairs(
    predictions: &mut Predictions,
    path: &Path,
    target: task::PredictionTarget,
    data: &Dataset,
) -> Result<()> {
    validate_input_path(path)?;
    let file = path.display().to_string();
    let items = data
        .ratings
        .as_ref()
        .filter(|_| target == task::PredictionTarget::UserItemPairs)
        .map(|ratings| ratings.item_ids());
    let resolve_node = |id: &str| {
        let format_error = || {
            format!(
                "\"{id}\" is not a node of {}. Remove the row, or add the node to the dataset",
                data.name
            )
        };
        data.ids.position(id).ok_or_else(format_error)
    };
    read_pairs(Files::Disk(Path::new("")), &file, &mut |[first, second]| {
        let pair = [
            resolve_node(first)?,
            items.map_or_else(
                || resolve_node(second),
                |items| Ok(items.position(second).unwrap_or(NONE)),
            )?,
        ];
        if pair[1] == NONE {
            predictions.new_items.insert(predictions.requested_pairs.len(), second.to_owned());
        }
        predictions.requested_pairs.push(pair);
        Ok(())
    })?;
    if predictions.requested_pairs.is_empty() {
        Err(Error::in_file(file, "contains no pairs"))
    } else {
        Ok(())
    }
}

/// Writes `predictions` as CSV, unless another format is selected.
fn write_predictions(
    predictions: &Predictions,
    data: &Dataset,
    global_args: &GlobalArgs,
) -> Result<()> {
    if global_args.output.resolve_explicit_format().is_none_or(|format| format == OutputFormat::Csv)
    {
        return global_args.output.write_output(|writer| predictions.write_csv(data, writer));
    }
    let columns = predictions.columns();
    let mut table = Table::new("", columns.iter().map(|(name, _)| name));
    let mut records = Vec::new();
    for fields in predictions.iter_records(data) {
        let mut record = serde_json::Map::new();
        let cells = fields.into_iter().zip(columns).map(|(field, (name, column_type))| {
            let number = field
                .as_deref()
                .filter(|_| {
                    matches!(column_type, PredictionColumnKind::Number | PredictionColumnKind::Rank)
                })
                .and_then(|text| text.parse::<f64>().ok());
            record.insert(
                (*name).to_owned(),
                number.map_or_else(|| field.as_deref().into(), Into::into),
            );
            number.map_or_else(
                || TableCell::from(field.unwrap_or_default().into_owned()),
                TableCell::from,
            )
        });
        table.rows.push(cells.collect());
        records.push(record);
    }
    global_args.output.write_document(&records, || OutputDocument {
        tables: vec![table],
        ..OutputDocument::default()
    })
}
