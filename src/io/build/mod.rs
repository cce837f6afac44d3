//! Builds a dataset: each table follows its [`ImportPlan`](super::ImportPlan), and all are joined by id.

mod assemble;
mod context;
mod edge_rows;
mod edges;
mod id_interner;
mod id_normalisation;
mod join;
mod memberships;
mod node_table;
mod pairs;
mod ratings;

pub use pairs::read_pairs;

use super::infer::file_name::extract_file_stem;
use super::source::TableReader;
use super::{ALL_FILES, Account, Files, LoadResult, Refusal, Request, WeightPolicy};
use crate::Error;
use crate::data::{Dataset, Limits, sample};
use crate::graph::{EdgeList, Graph};
use crate::io::infer::table_roles;
use crate::io::plan::ColumnKey;
use crate::progress::Progress;
use crate::util::text::{format_count, format_thousands};
use assemble::{AuxiliaryTables, assemble_dataset};
use context::LoadContext;

/// The fraction of a load that is spent scanning rows; the rest builds the graph.
const SCAN_PROGRESS_FRACTION: f64 = 0.7;

/// Loads the data that `request` names, and reports what became of every row.
///
/// # Errors
/// If a file is unreadable, invalid or past `limits`, or `progress` cancels. If a file is ambiguous,
/// the [`Refusal`] holds a question.
///
/// # Examples
///
/// ```
/// use commlab::data::{Files, Limits, NamedFile, Request, load};
/// let files = [NamedFile::new("friends.csv", "From;To\nAna;Bo\nBo;Ana\nBo;Cy\n")];
/// let request = Request::new("friends.csv");
/// let loaded = load(&request, Files::Memory(&files), &Limits::NATIVE, &mut |_| Ok(()))?;
/// assert_eq!(loaded.dataset.graph.edge_count(), 2);
/// assert_eq!((loaded.account.parts[0].read, loaded.account.parts[0].merged), (3, 1));
/// # Ok::<(), commlab::Error>(())
/// ```
pub fn load(
    request: &Request,
    files: Files,
    limits: &Limits,
    progress: &mut dyn Progress,
) -> Result<LoadResult, Refusal> {
    load_dataset_with_source_paths(request, files, limits, progress).map(|(loaded, _)| loaded)
}

/// Like [`load`], and also returns the path of each file on disk that the dataset was read from.
pub fn load_dataset_with_source_paths(
    request: &Request,
    files: Files,
    limits: &Limits,
    progress: &mut dyn Progress,
) -> Result<(LoadResult, Vec<std::path::PathBuf>), Refusal> {
    if request.graph.trim().is_empty() {
        return Err(Error::Setting(
            "no graph is given; give a file, a directory or sample:NAME".into(),
        )
        .into());
    }
    let mut reader = TableReader::new(request, limits);
    let mut context = LoadContext {
        request,
        limits,
        account: Account::default(),
        progress,
        progress_step: 0.0,
        completed_fraction: 0.0,
    };
    let read_requested_tables = |reader: &mut TableReader| {
        let read_table = |(role, file)| {
            Ok((
                role,
                table_roles::select_table_for_role(reader.read_source(files, file)?, role, file)?,
            ))
        };
        request.auxiliary_files().map(read_table).collect::<Result<Vec<_>, Error>>()
    };
    let (dataset, parts) = if let Some(spec) = request.parse_sample_spec()? {
        let tables = read_requested_tables(&mut reader)?;
        let mut dataset = sample(&spec, limits, context.progress)?;
        context.completed_fraction = 1.0;
        apply_graph_overrides(&mut dataset.graph, request)?;
        let parts = AuxiliaryTables::from_tables(tables, &dataset.ids, "", &mut context)?
            .populate_sample_dataset(&mut dataset, &mut context)?;
        (dataset, parts)
    } else {
        let tables = reader.read_source(files, &request.graph)?;
        context.account.notes.append(&mut reader.notes);
        let mut assignment = table_roles::assign_roles(tables, request, &mut context.account)?;
        assignment.auxiliary.extend(read_requested_tables(&mut reader)?);
        context.progress_step = SCAN_PROGRESS_FRACTION / (1 + assignment.auxiliary.len()) as f64;
        let name = derive_dataset_name(&request.graph, &assignment.graph.raw.file);
        let (dataset, parts) = assemble_dataset(assignment, &mut context)?;
        (Dataset { name, ..dataset }, parts)
    };
    for part in &parts {
        for reason_count in part.dropped.iter().filter(|reason_count| !reason_count.has_note) {
            let (count, read) =
                (format_thousands(reason_count.count), format_count(part.read, "row", "rows"));
            context.account.add_note(
                &part.file,
                format!("left out {count} of {read} {}", reason_count.reason),
                None,
            );
        }
    }
    context.progress.report(1.0)?;
    context.account.notes.append(&mut reader.notes);
    // A file in a directory may be opened and then skipped. A part's name is its file's name,
    // followed by any sheet, variable or archive member.
    let is_used = |name: &str| {
        let mut suffixes = parts.iter().filter_map(|part| part.file.strip_prefix(name));
        suffixes.any(|suffix| suffix.is_empty() || suffix.starts_with([' ', '/', ':']))
    };
    let used_files = reader.opened_files.into_iter().filter(|(name, _)| is_used(name));
    let source_paths = used_files.map(|(_, path)| path).collect();
    Ok((LoadResult { dataset, account: Account { parts, ..context.account } }, source_paths))
}

/// Removes the weights or the directions of a sample's `graph`, if `request` disables them.
fn apply_graph_overrides(graph: &mut Graph, request: &Request) -> Result<(), Error> {
    let unweighted = request.is_column_disabled(ColumnKey::Weight)
        || request.weights == Some(WeightPolicy::Ignore);
    if unweighted || request.directed == Some(false) {
        let (endpoints, weights) = super::export::iter_export_edges(graph).unzip();
        let directed = graph.directions().is_some() && request.directed != Some(false);
        *graph = Graph::build(
            graph.node_count(),
            &EdgeList { endpoints, weights: (!unweighted).then_some(weights), directed },
        )?;
    }
    Ok(())
}

/// Returns the dataset's name. A file that is named only for its role takes its directory's name.
fn derive_dataset_name(requested: &str, graph_file: &str) -> String {
    let path = if [ALL_FILES, "-"].contains(&requested) { graph_file } else { requested };
    let file_stem = extract_file_stem(path);
    let is_generic = file_stem.chars().all(char::is_alphabetic)
        && super::infer::file_role::infer_role_from_name(file_stem).is_some();
    let directory =
        path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).nth(1).map(extract_file_stem);
    directory
        .filter(|directory| is_generic && !directory.trim_matches('.').is_empty())
        .unwrap_or(file_stem)
        .to_owned()
}
