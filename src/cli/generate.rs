//! `commlab generate`: writes a generated dataset, or any other sample, to files.

use super::GlobalArgs;
use super::export_target::ExportTargetArgs;
use super::message::print_message;
use super::progress_bar::TerminalProgressBar;
use crate::Result;
use crate::data::{GENERATORS, Limits, SAMPLE_PREFIX, add_synthetic_suffix, sample};
use crate::io::export::{Export, Form};
use crate::settings::Spec;
use crate::util::text::format_thousands;

#[derive(clap::Args)]
pub struct GenerateArgs {
    /// Generator and its settings, such as lfr:nodes=5000,mixing=0.3; see `commlab list samples`
    model: String,
    #[command(flatten)]
    destination: ExportTargetArgs,
}

pub fn run_generate(arguments: &GenerateArgs, global_args: &GlobalArgs) -> Result<()> {
    let form = arguments.destination.resolve_export_format(&global_args.output, Form::Edges)?;
    let mut spec: Spec = arguments.model.trim_start_matches(SAMPLE_PREFIX).parse()?;
    let is_generator = GENERATORS.iter().any(|generator| generator.about.name == spec.name());
    if let Some(seed) =
        global_args.seed.filter(|_| is_generator && spec.get_value("seed").is_none())
    {
        spec = spec.with_value("seed", seed);
    }
    let dataset = sample(&spec, &Limits::NATIVE, &mut TerminalProgressBar::new(spec.name()))?;
    arguments.destination.write_export(&Export::of(&dataset), form, &global_args.output)?;
    print_message(format_args!(
        "{SAMPLE_PREFIX}{}: {} nodes, {} edges",
        add_synthetic_suffix(&dataset.name, dataset.synthetic),
        format_thousands(dataset.graph.node_count() as u64),
        format_thousands(dataset.graph.edge_count() as u64),
    ));
    Ok(())
}
