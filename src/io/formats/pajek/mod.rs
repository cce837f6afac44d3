//! Pajek networks (`.net`, and the first network of a `.paj` project) and partitions (`.clu`).

mod syntax;

use super::format::{FileFormat, FormatReader, ParseError, ParseResult};
use super::graph_builder::{GraphTablesBuilder, ID_COLUMN, SOURCE_COLUMN, TARGET_COLUMN};
use crate::io::TableRole;
use crate::io::table::{RawTable, RowBuffer, quote_truncated_value};
use syntax::{
    enumerate_content_lines, parse_edge_value, parse_heading, parse_vertex_attributes,
    tokenize_line,
};

pub const FORMAT: FileFormat = FileFormat {
    name: "Pajek",
    extensions: &["net", "paj", "clu"],
    requires_signature: false,
    reader: FormatReader::Text {
        is_match: |text, _| is_pajek(text),
        parse: |text, _| parse_pajek(&text),
    },
};

/// The section that a heading starts. The `bool` of an edge section is true for directed edges.
#[derive(Clone, Copy, PartialEq)]
enum PajekSection {
    Start,
    Vertices,
    EdgeList(bool),
    AdjacencyLists(bool),
    /// Holds the number of values read so far.
    Matrix(u64),
}

struct PajekParser<'a> {
    builder: GraphTablesBuilder,
    section: PajekSection,
    /// `None` if the file declares no count, which Infomap allows. Any integer is then a vertex.
    vertex_count: Option<u64>,
    /// The vertex number, line number and text of each line under `*Vertices`.
    vertex_lines: Vec<(u64, u64, &'a str)>,
    /// The vertex count of the first mode of a two-mode network.
    first_mode_size: Option<u64>,
    /// Whether a vertex line has more than one token, which rules out a partition.
    has_labels: bool,
    /// The number of the first relation of a multi-relational network.
    relation: Option<String>,
}

fn is_pajek(text: &str) -> bool {
    let first = enumerate_content_lines(text).next().and_then(|(_, line)| parse_heading(line));
    first.is_some_and(|(keyword, _)| {
        matches!(&*keyword, "vertices" | "network" | "partition" | "links" | "bipartite")
    })
}

fn parse_pajek(text: &str) -> ParseResult {
    let mut parser = PajekParser {
        builder: GraphTablesBuilder::new(false),
        section: PajekSection::Start,
        vertex_count: None,
        vertex_lines: Vec::new(),
        first_mode_size: None,
        has_labels: false,
        relation: None,
    };
    let mut partition_rows = RowBuffer::default();
    for (line_number, line) in enumerate_content_lines(text) {
        let result = match (parse_heading(line), parser.section) {
            (Some((keyword, _)), section)
                if section != PajekSection::Start && is_object_keyword(&keyword) =>
            {
                let hint = match &*keyword {
                    "partition" => "; to use a partition as ground truth, save it as a .clu file",
                    _ => "",
                };
                parser.builder.add_note(&format!(
                    "skipped the content from line {line_number} on ({}){hint}",
                    quote_truncated_value(line)
                ));
                break;
            }
            (Some((keyword, rest)), _) => parser.begin_section(&keyword, rest),
            (None, PajekSection::Start) => Ok(()),
            (None, PajekSection::Vertices)
                if !parser.has_labels && tokenize_line(line).count() == 1 =>
            {
                partition_rows.push_row(line_number, &[line]);
                Ok(())
            }
            (None, _) => parser.parse_line(line_number, line),
        };
        result.map_err(|message| ParseError::at_line(line_number, message))?;
    }
    parser.check_matrix_complete()?;
    parser.write_vertices()?;
    let PajekParser { mut builder, vertex_count, section, has_labels, .. } = parser;
    if section == PajekSection::Vertices && !has_labels && partition_rows.len() > 0 {
        return Ok(vec![
            RawTable::new("Pajek partition", &["community"], partition_rows)
                .with_role(TableRole::Truth),
        ]);
    }
    let listed_count = builder.nodes.rows.len() as u64;
    if let Some(vertex_count) = vertex_count
        && section == PajekSection::Vertices
        && (1..vertex_count).contains(&listed_count)
    {
        return Err(format!(
            "truncated file: *Vertices declares {vertex_count} vertices, found {listed_count}"
        )
        .into());
    }
    let uses_label_ids = vertex_count == Some(listed_count) && builder.use_numeric_labels_as_ids();
    let mut tables = builder.build(FORMAT.name);
    if let Some(count) = vertex_count.filter(|_| !uses_label_ids) {
        tables[0].metadata.declared_id_range = 1..count.saturating_add(1);
    }
    (tables[1].metadata.label_is_name, tables[1].metadata.has_partial_node_list) = (true, true);
    Ok(tables)
}

/// Returns whether `keyword` starts a top-level object of a project file.
fn is_object_keyword(keyword: &str) -> bool {
    ["network", "vertices", "partition", "vector", "permutation", "cluster", "hierarchy"]
        .contains(&keyword)
}

impl<'a> PajekParser<'a> {
    fn begin_section(&mut self, keyword: &str, rest: &str) -> Result<(), String> {
        self.check_matrix_complete()?;
        self.section = match keyword {
            "description" => return Ok(()),
            "network" | "partition" => PajekSection::Start,
            "vertices" if rest.is_empty() => PajekSection::Vertices,
            "vertices" => {
                let mut counts = tokenize_line(rest).map(|count| count.parse().ok());
                let count =
                    counts.next().flatten().ok_or("*Vertices needs the number of vertices")?;
                self.vertex_count = Some(count);
                self.first_mode_size =
                    counts.next().flatten().filter(|first| (1..count).contains(first));
                PajekSection::Vertices
            }
            // Infomap's sections, which need no `*Vertices`.
            "links" => PajekSection::EdgeList(true),
            "bipartite" => PajekSection::EdgeList(false),
            _ if self.section == PajekSection::Start => {
                return Err("*Vertices must come first".into());
            }
            "matrix" if self.vertex_count.is_none() => {
                return Err("*Matrix needs the number of vertices after *Vertices".into());
            }
            "arcs" | "edges" => PajekSection::EdgeList(keyword != "edges"),
            "arcslist" | "edgeslist" => PajekSection::AdjacencyLists(keyword == "arcslist"),
            "matrix" => PajekSection::Matrix(0),
            _ => {
                return Err(format!(
                    "unknown section {}; expected *Edges, *Arcs, *Edgeslist, *Arcslist or *Matrix",
                    quote_truncated_value(&format!("*{keyword}"))
                ));
            }
        };
        if let Some(number) = rest.strip_prefix(':').and_then(|rest| tokenize_line(rest).next()) {
            self.record_relation(number);
        }
        Ok(())
    }

    fn record_relation(&mut self, relation: &str) {
        if self.relation.get_or_insert_with(|| relation.to_owned()) != relation {
            self.builder.add_note("has several relations, which are read as one graph");
        }
    }

    /// The row count and column count of a `*Matrix`, and the vertex offset of its columns.
    fn matrix_shape(&self) -> (u64, u64, u64) {
        let (offset, count) = (self.first_mode_size.unwrap_or(0), self.vertex_count.unwrap_or(0));
        (self.first_mode_size.unwrap_or(count), (count - offset).max(1), offset)
    }

    fn check_matrix_complete(&self) -> Result<(), String> {
        let (rows, columns, _) = self.matrix_shape();
        match self.section {
            PajekSection::Matrix(count) if count < rows.saturating_mul(columns) => Err(format!(
                "truncated file: the {rows} by {columns} matrix has only {count} values"
            )),
            _ => Ok(()),
        }
    }

    fn parse_vertex(&self, token: Option<&str>) -> Result<u64, String> {
        let token = token.ok_or("the edge has only one endpoint; the file may be truncated")?;
        let number = token.strip_prefix('-').unwrap_or(token).parse().ok();
        let range = self.vertex_count.map_or(0..=u64::MAX, |count| 1..=count);
        number.filter(|number| range.contains(number)).ok_or_else(|| {
            let (token, (first, last)) = (quote_truncated_value(token), range.into_inner());
            format!("{token} is not a vertex; expected a number from {first} to {last}")
        })
    }

    /// Writes the node table in the order of the vertex numbers, which is the order of a `.clu`
    /// file.
    fn write_vertices(&mut self) -> ParseResult<()> {
        self.vertex_lines.sort_by_key(|&(number, ..)| number);
        for &(number, line_number, line) in &self.vertex_lines {
            let mut tokens = tokenize_line(line).skip(1);
            let (id, label) = (number.to_string(), tokens.next().unwrap_or_default());
            self.builder.record_node_label(&id, label);
            let nodes = &mut self.builder.nodes;
            nodes.rows.push_text(ID_COLUMN, &id);
            // igraph escapes a quote this way.
            nodes.set_attribute("label", &label.replace("&#34;", "\""))?;
            parse_vertex_attributes(tokens)
                .try_for_each(|(name, value)| nodes.set_attribute(name, value))
                .map_err(|message| ParseError::at_line(line_number, message))?;
            nodes.rows.end_row(line_number);
        }
        Ok(())
    }

    fn parse_line(&mut self, line_number: u64, line: &'a str) -> Result<(), String> {
        let mut tokens = tokenize_line(line);
        match self.section {
            PajekSection::Start => {}
            PajekSection::Vertices => {
                self.vertex_lines.push((self.parse_vertex(tokens.next())?, line_number, line));
                self.has_labels = true;
            }
            PajekSection::EdgeList(directed) => {
                let mut first = tokens.next();
                if let Some(relation) = first.and_then(|token| token.strip_suffix(':')) {
                    self.record_relation(relation);
                    first = tokens.next();
                }
                let endpoints = [self.parse_vertex(first)?, self.parse_vertex(tokens.next())?];
                let (mut weight, is_curve) = parse_edge_value(tokens);
                if is_curve && let Some(magnitude) = weight.strip_prefix('-') {
                    self.builder.add_note(
                        "a negative value with curve parameters denotes a dotted line, and is read as positive",
                    );
                    weight = magnitude;
                }
                self.push_edge(line_number, endpoints, directed, weight)?;
            }
            PajekSection::AdjacencyLists(directed) => {
                let source = self.parse_vertex(tokens.next())?;
                tokens.try_for_each(|token| {
                    self.push_edge(
                        line_number,
                        [source, self.parse_vertex(Some(token))?],
                        directed,
                        "",
                    )
                })?;
            }
            PajekSection::Matrix(mut count) => {
                let (rows, columns, offset) = self.matrix_shape();
                for value in tokens {
                    if count / columns >= rows {
                        return Err(format!("the matrix has more than {rows} by {columns} values"));
                    }
                    let endpoints = [count / columns + 1, count % columns + offset + 1];
                    if value.parse() != Ok(0.0) {
                        self.push_edge(
                            line_number,
                            endpoints,
                            self.first_mode_size.is_none(),
                            value,
                        )?;
                    }
                    count += 1;
                }
                self.section = PajekSection::Matrix(count);
            }
        }
        Ok(())
    }

    fn push_edge(
        &mut self,
        line: u64,
        endpoints: [u64; 2],
        directed: bool,
        weight: &str,
    ) -> Result<(), String> {
        let builder = &mut self.builder;
        builder.edges.rows.push_integer(SOURCE_COLUMN, endpoints[0]);
        builder.edges.rows.push_integer(TARGET_COLUMN, endpoints[1]);
        if directed {
            builder.set_direction(true);
        }
        if !weight.is_empty() {
            builder.edges.set_attribute("weight", weight)?;
        }
        builder.edges.rows.end_row(line);
        Ok(())
    }
}
