//! Writes a dataset as CSV files whose names identify their roles on import.

use std::cell::OnceCell;
use std::io::{self, BufWriter, Write};

use zip::write::SimpleFileOptions;

use super::{Export, attributes, communities, escape_csv_field};
use crate::data::Dataset;
use crate::graph::NONE;

/// Above this edge count, a CSV file may exceed 4 GiB, so the archive uses ZIP64.
const ZIP64_EDGE_THRESHOLD: usize = 20_000_000;

/// The name of one file of a dataset, and the function that writes its contents.
type DatasetFile<'a> = (&'static str, Box<dyn Fn(&mut dyn Write) -> io::Result<()> + 'a>);

impl<'a> Export<'a> {
    /// Returns the name and writer of each file of a directory that loads as the same dataset.
    pub fn list_files(&self) -> Vec<DatasetFile<'a>> {
        let (dataset, description) = (self.dataset, self.format_description());
        let Dataset { ids, graph, .. } = dataset;
        let mut files: Vec<DatasetFile> = vec![
            (
                "README.txt",
                Box::new(move |writer| writeln!(writer, "{description}, written by commlab.")),
            ),
            ("edges.csv", Box::new(|writer| write_edges(dataset, true, writer))),
        ];
        if dataset.names.is_some() || graph.nodes().any(|node| graph.degree(node) == 0) {
            files.push(("nodes.csv", Box::new(|writer| write_nodes(dataset, writer))));
        }
        if dataset.ratings.is_some() {
            files.push(("ratings.csv", Box::new(|writer| write_ratings(dataset, writer))));
        }
        if dataset.labels.is_some() {
            files.push(("labels.csv", Box::new(|writer| write_labels(dataset, writer))));
        }
        let detected = self.communities.map(|(_, detected)| detected);
        for (name, node_sets) in
            [("truth.csv", dataset.truth.as_ref()), ("detected-communities.csv", detected)]
        {
            if let Some(node_sets) = node_sets {
                files.push((
                    name,
                    Box::new(|writer| communities::write_membership_table(ids, node_sets, writer)),
                ));
            }
        }
        files
    }
}

/// A writer that stores its first error instead of returning it, and then discards all input.
///
/// A `ZipWriter` whose writer has failed prints a debug message on standard error when dropped.
struct DeferredErrorWriter<'a> {
    inner: &'a mut dyn Write,
    error: &'a OnceCell<io::Error>,
}

impl DeferredErrorWriter<'_> {
    fn try_io_operation(&mut self, operation: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if self.error.get().is_none()
            && let Err(error) = operation(self.inner)
        {
            self.error.get_or_init(|| error);
        }
    }
}

impl Write for DeferredErrorWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.try_io_operation(|inner| inner.write_all(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.try_io_operation(|inner| inner.flush());
        Ok(())
    }
}

pub fn write_zip(export: &Export, writer: &mut dyn Write) -> io::Result<()> {
    let error = OnceCell::new();
    let mut archive =
        zip::ZipWriter::new_stream(DeferredErrorWriter { inner: writer, error: &error });
    let options = SimpleFileOptions::default().compression_level(Some(3));
    let is_large = export.dataset.graph.edge_count() > ZIP64_EDGE_THRESHOLD;
    for (name, write) in export.list_files().into_iter().take_while(|_| error.get().is_none()) {
        archive.start_file(name, options.large_file(is_large))?;
        let mut buffered = BufWriter::new(&mut archive);
        write(&mut buffered)?;
        buffered.flush()?;
    }
    archive.finish()?;
    error.into_inner().map_or(Ok(()), Err)
}

/// Writes the edge list. `include_type_column` adds Gephi's `type` column (directed or undirected).
pub fn write_edges(
    Dataset { ids, graph, .. }: &Dataset,
    include_type_column: bool,
    writer: &mut dyn Write,
) -> io::Result<()> {
    let weighted = attributes::is_weighted(graph);
    let (type_header, type_field) = match (include_type_column, graph.directions()) {
        (false, _) => ("", ""),
        (true, Some(_)) => (",type", ",directed"),
        (true, None) => (",type", ",undirected"),
    };
    writeln!(writer, "source,target{}{type_header}", if weighted { ",weight" } else { "" })?;
    attributes::iter_export_edges(graph).try_for_each(|(endpoints, weight)| {
        let [source, target] = endpoints.map(|node| escape_csv_field(ids.get(node)));
        match weighted {
            true => writeln!(writer, "{source},{target},{weight:?}{type_field}"),
            false => writeln!(writer, "{source},{target}{type_field}"),
        }
    })
}

fn write_nodes(dataset: &Dataset, writer: &mut dyn Write) -> io::Result<()> {
    writeln!(writer, "id,name")?;
    dataset.graph.nodes().try_for_each(|node| {
        writeln!(
            writer,
            "{},{}",
            escape_csv_field(dataset.ids.get(node)),
            escape_csv_field(dataset.display_name(node))
        )
    })
}

fn write_ratings(Dataset { ids, ratings, .. }: &Dataset, writer: &mut dyn Write) -> io::Result<()> {
    writeln!(writer, "user,item,rating")?;
    for ratings in ratings.iter() {
        for (user, item, value) in ratings.iter() {
            writeln!(
                writer,
                "{},{},{value}",
                escape_csv_field(ids.get(user)),
                escape_csv_field(ratings.item_ids().get(item))
            )?;
        }
    }
    Ok(())
}

fn write_labels(Dataset { ids, labels, .. }: &Dataset, writer: &mut dyn Write) -> io::Result<()> {
    writeln!(writer, "node,label")?;
    for labels in labels.iter() {
        for (id, &class) in ids.iter().zip(labels.of_nodes()).filter(|&(_, &class)| class != NONE) {
            writeln!(
                writer,
                "{},{}",
                escape_csv_field(id),
                escape_csv_field(labels.classes().get(class))
            )?;
        }
    }
    Ok(())
}
