//! `commlab inspect`: prints a dataset's statistics and its import report.

use std::path::Path;

use serde::Serialize;

use super::GlobalArgs;
use super::input::{DatasetArgs, load_dataset_with_report};
use super::message::HintSyntax;
use super::output::OutputDocument;
use crate::Result;
use crate::data::DatasetStatistics;
use crate::io::{Account, LoadResult};

#[derive(clap::Args)]
pub struct InspectArgs {
    #[command(flatten)]
    data: DatasetArgs,
}

#[derive(Serialize)]
struct InspectJson<'a> {
    #[serde(flatten)]
    statistics: &'a DatasetStatistics,
    account: &'a Account,
}

pub fn run_inspect(arguments: &InspectArgs, global_args: &GlobalArgs) -> Result<()> {
    let LoadResult { dataset, account } = load_dataset_with_report(
        &arguments.data.build_request()?,
        Path::new(""),
        HintSyntax::Flags,
    )?;
    let statistics = DatasetStatistics::from_dataset(&dataset);
    global_args.output.write_document(
        &InspectJson { statistics: &statistics, account: &account },
        || OutputDocument {
            tables: [statistics.to_table()].into_iter().chain(account.to_table()).collect(),
            paragraphs: account.parts.iter().map(|part| part.format_description()).collect(),
        },
    )
}
